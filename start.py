"""Prepara l'entorn del curs (.venv) i l'obre.

python start.py              obre el curs a JupyterLab (admet opcions com --no-browser)
python start.py test         executa totes les proves
python start.py ORDRE ...    qualsevol ordre de docubot: ask, check, grade, book, init
"""

from __future__ import annotations  # an old Python must get far enough to be told so

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
TEST_STEPS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["pytest", "--numprocesses=auto", "--dist=loadscope"],
]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install(requirements: str) -> None:
    """Install a requirements file, unless it is already in: a stamp marks each finished install."""
    stamp = VENV / f"{requirements}.installed"
    recipe = (ROOT / requirements).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    fingerprint = hashlib.sha256(recipe + os.fsencode(ROOT)).digest()  # a moved folder reinstalls
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == fingerprint:
        return
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    if not PYTHON.exists() or subprocess.call([*pip, "--version"], stdout=subprocess.DEVNULL):
        say("Creant l'entorn .venv...")
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit("No he pogut crear .venv. A Debian o Ubuntu, instal·la python3-venv.")
    say(f"Instal·lant {requirements}. Només cal el primer cop, i pot trigar uns minuts...")
    command = [*pip, "install", "--requirement", requirements, "--editable", "."]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("La instal·lació ha fallat; el motiu és més amunt. Pots tornar-ho a provar.")
    stamp.write_bytes(fingerprint)


def hand_over(module: str, arguments: list[str]) -> int:
    """Run a module of the environment in this process's place, Ctrl-C included."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def open_course(options: list[str]) -> int:
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # our kernel, not another one called python3
    first_lesson = min((ROOT / "notebooks").glob("*.ipynb"))
    in_a_container = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    say("Obrint el curs al navegador. Per aturar-lo, prem Ctrl+C aquí.")
    return hand_over(
        "jupyterlab",
        [
            f"--ServerApp.root_dir={ROOT}",
            f"--LabApp.default_url=/lab/tree/notebooks/{first_lesson.name}",
            *in_a_container,
            *options,
        ],
    )


def run_tests() -> int:
    install("requirements-dev.txt")
    return max(subprocess.call([str(PYTHON), "-m", *step], cwd=ROOT) for step in TEST_STEPS)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"El curs necessita Python 3.11 o més nou, i aquest és el {sys.version.split()[0]}."
        )
    if arguments in (["-h"], ["--help"]):
        say(__doc__)
        return 0
    install("requirements.txt")
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    if arguments == ["test"]:
        return run_tests()
    if not arguments or arguments[0].startswith("-"):
        return open_course(arguments)
    return hand_over("docubot", arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nInterromput. Torna a executar l'ordre per continuar.")
