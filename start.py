"""Sets up the course's environment and opens it. `python start.py --help` lists the commands."""

from __future__ import annotations  # an old Python must get far enough to be told so

import argparse
import ast
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HANDED_OUT = ROOT.name == ".docubot"  # where the one-file handout unpacks itself, with a wheel
WORK = (ROOT.parent if HANDED_OUT else ROOT) / "el_meu_curs"
PINS = ROOT / "requirements.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UV = PYTHON.with_name("uv.exe" if os.name == "nt" else "uv")
OLDEST_PYTHON = (3, 11)
LANGUAGE = "DOCUBOT_LLENGUA"

# pip itself says what its files and variables add up to.
READ_PIP_SETTINGS = """
import json, sys
sys.path += sys.argv[1:]
from pip._internal.commands import create_command
print(json.dumps(vars(create_command("install").parse_args([])[0]), default=str))
"""
# pip's settings may send packages elsewhere than .venv, and only its command line outranks them.
INTO_THE_VENV = ["--no-user", "--target=", f"--prefix={VENV}", f"--root={VENV.anchor}"]


def _(message: str) -> str:
    """Nothing is installed yet, so this file reads its own catalogue."""
    wheel = next(ROOT.glob("*.whl"), None) if HANDED_OUT else None
    name = f"docubot/editions/locale/{os.environ.get(LANGUAGE)}/package/start.po"
    catalogue = zipfile.Path(wheel, name) if wheel else ROOT / name
    text = catalogue.read_text(encoding="utf-8") if catalogue.is_file() else ""
    for old, new in re.findall(r'msgid (".+")\nmsgstr (".+")', text.replace('"\n"', "")):
        if ast.literal_eval(old).strip() == message.strip():
            return str(ast.literal_eval(new))
    return message


def usage() -> str:
    return _("""Prepara l'entorn del curs i l'obre.

python start.py              obre el teu curs a JupyterLab (admet opcions com --no-browser)
python start.py ORDRE ...    una ordre de docubot: ask, model, check, grade, book, init
python start.py handout      fa el fitxer per repartir als alumnes, sense solucions
python start.py test         executa les proves del curs (amb --quick, només les ràpides)

--language en    in English       --language es    en español       --llengua ca    en català""")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def choose_language(arguments: list[str], command: str) -> list[str]:
    """Sets the language of what follows. Returns the arguments that are still to be passed on."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--language", "--llengua", nargs="?", const="?")
    given, others = parser.parse_known_args(arguments)
    if given.language:
        os.environ[LANGUAGE] = given.language
        return arguments if command == "book" else others  # a book may have several
    mark = WORK / ".docubot-llengua"
    if mark.is_file() and command not in ("init", "grade", "test"):
        os.environ.setdefault(LANGUAGE, mark.read_text("utf-8-sig").strip())
    return arguments


def quietly(*command: str | Path, **variables: str) -> bytes:
    """A command's output. If it fails, the error that is raised holds what it said."""
    environment = os.environ | variables
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True)
    return done.stdout


def needs(command: str) -> set[str]:
    """What every student uses, and the extras of this command."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    package = set(settings["project"]["dependencies"])
    plots = {line for line in package if line.startswith("matplotlib")}  # only marking needs it
    book = set(settings["project"]["optional-dependencies"]["book"])
    sheets = set(settings["project"]["optional-dependencies"]["grade"])
    extras = {
        "check": plots,
        "grade": plots | sheets,
        "book": book,
        "handout": {"hatchling"},
        "test": {*plots, *book, *sheets, *settings["dependency-groups"]["dev"]},
    }
    return (package - plots) | {"pip"} | extras.get(command, set())  # pip, for %pip install


def make_venv() -> None:
    """One that still works is kept: a student may have added libraries to it."""
    try:
        quietly(PYTHON, "-c", "import sys; sys.exit(sys.prefix == sys.base_prefix)")
    except (OSError, subprocess.CalledProcessError):
        quietly(sys.executable, "-m", "venv", "--clear", "--without-pip", VENV)


def find_pip() -> tuple[str | Path, list[str]]:
    """A Python that has pip, and where it keeps it. Putting pip in .venv takes seconds."""
    from importlib.metadata import version

    spec = find_spec("pip")
    if spec and spec.origin and int(version("pip").split(".")[0]) >= 23:  # it has --python
        return sys.executable, [str(Path(spec.origin).parents[1])]
    try:
        quietly(PYTHON, "-m", "ensurepip")
    except subprocess.CalledProcessError:
        sys.exit(_("Aquest Python no té pip. A Debian o Ubuntu, instal·la python3-venv."))
    return PYTHON, []


def uv_settings(pip_location: list[str]) -> dict[str, str]:
    """uv ignores pip's settings, and a school's own index is set there."""
    pip = json.loads(quietly(PYTHON, "-c", READ_PIP_SETTINGS, *pip_location))
    if pip["no_index"]:
        raise LookupError("Only pip is sure to keep off every index.")
    variables = {
        "UV_DEFAULT_INDEX": pip["index_url"],
        "UV_INDEX": " ".join(pip["extra_index_urls"]),
        "UV_INDEX_STRATEGY": "unsafe-best-match",  # as pip does: no index outranks another
        "UV_FIND_LINKS": ",".join(pip["find_links"]),
        "UV_INSECURE_HOST": " ".join(pip["trusted_hosts"]),
        "UV_NO_CACHE": "" if pip["cache_dir"] else "1",
        "UV_NO_CONFIG": "1",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_SYSTEM_CERTS": "1",
        "SSL_CERT_FILE": pip["cert"],
        "SSL_CLIENT_CERT": pip["client_cert"],
        "HTTP_PROXY": pip["proxy"],
        "HTTPS_PROXY": pip["proxy"],
    }
    return {name: value for name, value in variables.items() if value}


def install_packages(*steps: list[str]) -> None:
    """With uv, which is several times faster; with pip wherever that does not work."""
    python, pip_location = find_pip()
    pinned = ["install", "--constraint", PINS.name]
    pip = [python, "-m", "pip", "--python", PYTHON, "--disable-pip-version-check", *pinned]
    pip += INTO_THE_VENV
    try:
        if not UV.exists():
            quietly(*pip, "--only-binary=uv", "--no-compile", "uv")
        settings = uv_settings(pip_location)
        for step in steps:
            quietly(UV, "pip", *pinned, "--python", PYTHON, *step, **settings)
    except (subprocess.CalledProcessError, OSError, LookupError, ValueError):
        say(_("Amb uv no he pogut. Ho provo amb pip, que pot trigar uns minuts..."))
        for step in steps:
            quietly(*pip, *step)


def install(command: str) -> None:
    """Install what a command needs, unless the stamp of a finished install says that it is in."""
    wheels = [wheel.name for wheel in ROOT.glob("*.whl") if HANDED_OUT]
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    course = hashlib.sha256(recipe + ascii([ROOT, wheels]).encode()).hexdigest()
    stamp = VENV / "installed.txt"
    done = set(stamp.read_text().splitlines()) if PYTHON.exists() and stamp.exists() else set()
    if course not in done:  # new, updated or moved
        done = set()
    if not (missing := needs(command) - done):
        return
    say(_("Instal·lant el que cal. Només passa el primer cop, i sol trigar menys d'un minut..."))
    try:
        if done:
            install_packages(sorted(missing))
        else:
            make_venv()
            install_packages(sorted(missing), ["--no-deps", *(wheels or ["--editable", "."])])
    except subprocess.CalledProcessError as error:
        say(error.stderr.decode(errors="replace").strip())
        advice = _(
            "La instal·lació ha fallat; el motiu és més amunt. Comprova que tens xarxa i, si fas "
            "servir l'índex de paquets del teu centre, que està al dia. Després, torna-ho a provar."
        )
        sys.exit(advice)
    # Python 3.11 reads this file in the locale's encoding, so it must not spell our folder's name.
    packages = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    for link in VENV.glob(f"{packages}/*docubot*.pth"):
        link.unlink()  # it may be a hard link into the cache of uv
        link.write_text(os.path.relpath(ROOT, link.parent))
    stamp.write_text("\n".join({course, *done, *missing}))
    say(_("Fet."))


def hand_over(module: str, arguments: list[str]) -> int:
    """Run a module of the environment in this process's place, Ctrl-C included."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command)


def open_course(options: list[str]) -> int:
    say(_("Obrint el curs al navegador. Per aturar-lo, prem Ctrl+C aquí."))
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # our kernel, not another one called python3
    os.environ.pop(LANGUAGE, None)  # from here on, the folder says
    in_a_container = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    return hand_over(
        "jupyterlab",
        [
            f"--ServerApp.root_dir={WORK}",
            "--LabApp.default_url=/lab/tree/notebooks/00_comenca_aqui.ipynb",
            "--JupyterApp.log_level=WARN",  # its address is still shown
            *in_a_container,
            *options,
        ],
    )


def run_tests(arguments: list[str]) -> int:
    """Every step runs, so that one run shows all that is wrong."""
    pytest = ["pytest", "--numprocesses=auto", "--dist=loadscope", *arguments]  # it knows --quick
    steps = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], pytest]
    failed = [subprocess.call([PYTHON, "-m", *step], cwd=ROOT) != 0 for step in steps]
    return int(any(failed))


def main(arguments: list[str]) -> int:
    arguments = choose_language(arguments, "".join(arguments[:1]))
    if sys.version_info < OLDEST_PYTHON:
        too_old = _("El curs necessita Python 3.11 o més nou, i aquest és el {}.")
        sys.exit(too_old.format(sys.version.split()[0]))
    if arguments in (["-h"], ["--help"]):
        say(usage())
        return 0
    command = "lab" if not arguments or arguments[0].startswith("-") else arguments[0]
    if HANDED_OUT and command in ("handout", "test"):
        sys.exit(_("L'ordre {} només funciona al repositori del curs.").format(command))
    install(command)
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    if command == "test":
        return run_tests(arguments[1:])
    if command == "handout":
        return subprocess.call([PYTHON, ROOT / "scripts/handout.py", *arguments[1:]])
    if command == "lab":
        prepare = [str(PYTHON), "-P", "-m", "docubot", "init", "--propi", str(WORK)]
        return subprocess.call(prepare) or open_course(arguments)
    for name in arguments[1:] if command == "check" and WORK.is_dir() else []:
        if (path := Path(name).resolve()).parent == ROOT / "exercises":
            own = WORK / "exercises" / path.name
            say(_("Compte: {} és l'original. El teu és {}.").format(name, own))
    return hand_over("docubot", arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(_("\nInterromput. Torna a executar l'ordre per continuar."))
