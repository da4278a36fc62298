"""`docubot init`: a student's own copy of the course, in which no work is ever deleted."""

import json
import os
import shlex
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from docubot import editions
from docubot.classroom import material
from docubot.editions import _
from docubot.errors import ErrorDocuBot

RECORD = ".originals.json"  # the hash of each original, to tell an untouched file from work
UNRECORDED = Path(__file__).with_name("originals-0.1.0.json")  # that release wrote no record
SET_ASIDE = "anteriors"
PYTEST_FILES = ("*pytest.ini", "*pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
PYTEST_SETTINGS = f"[pytest]\ntestpaths = exercises\nnorecursedirs = .* {SET_ASIDE}\n"
LITTER = {".ipynb_checkpoints", "__pycache__"}


def run(folder: Path, own: bool = False) -> int:
    """`own` is start.py's folder, which begins with any work saved among the masters."""
    if folder.resolve() == material.course_root():
        refusal = _("A {folder} hi ha els originals del curs. Tria una altra carpeta.")
        raise ErrorDocuBot(refusal.format(folder=folder))
    originals = material.originals()
    try:
        news = _carry_over(folder) if own and not (folder / RECORD).exists() else {}
        news |= _update(folder, originals)
        editions.remember(folder)
        # With no settings here, pytest would take those of a folder above, such as the checkout.
        if not any(any(folder.glob(pattern)) for pattern in PYTEST_FILES):
            (folder / ".pytest.ini").write_text(PYTEST_SETTINGS, "utf-8")
    except OSError as error:
        failure = _("No puc copiar el curs a {folder}: {cause}")
        raise ErrorDocuBot(failure.format(folder=folder, cause=material.cause(error))) from error

    print(_("El teu curs és a {folder}.").format(folder=folder))
    for heading, names in news.items():
        if names:
            print(heading, *(f"  {name}" for name in names), sep="\n")
    if any(news.values()):
        print(material.HOW_TO_RESTORE)
    if not own:
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        first = next(iter(originals))
        print(_("Per començar, executa això i obre {lesson}:").format(lesson=first))
        print(" ", quote([sys.executable, "-m", "jupyterlab", str(folder)]))  # it may be off PATH
    return 0


def _carry_over(folder: Path) -> dict[str, list[Path]]:
    root, masters, carried = material.course_root(), material.masters(), []
    for path in sorted(p for part in material.FOR_STUDENTS for p in (root / part).rglob("*")):
        name = path.relative_to(root)
        if not path.is_file() or LITTER & {*name.parts} or (folder / name).exists():
            continue
        if (work := path.read_bytes()) != masters.get(name):
            put(folder, name, work, mode=path.stat().st_mode)  # a .env stays private
            carried.append(name)
    return {_("Hi he portat la feina que ja tenies:"): carried}


def _update(folder: Path, originals: dict[Path, bytes]) -> dict[str, list[Path]]:
    try:
        record = dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        record = json.loads(UNRECORDED.read_bytes())
    outdated, broken, lost = [], [], []
    for name, original in originals.items():
        if material.is_damaged(name, original):
            lost.append(name)
            continue
        target, latest = folder / name, sha256(original).hexdigest()
        given = record.get(name.as_posix())
        record[name.as_posix()] = latest
        if not target.exists() or sha256(work := target.read_bytes()).hexdigest() == given:
            put(folder, name, original)
        elif material.is_damaged(name, work):
            broken.append(name)
        elif given != latest and work != original:
            outdated.append(name)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RECORD).write_text(json.dumps(record, indent=1), "utf-8")
    return {
        _("Aquests no són com l'original d'ara, i no els he tocat:"): outdated,
        _("Aquests estan malmesos, i no els he tocat:"): broken,
        _("D'aquests, l'original està malmès i no l'he copiat. Torna a baixar el curs:"): lost,
    }


def put(folder: Path, name: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file whole or not at all."""
    target = folder / name
    if target.exists() and target.read_bytes() == content:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.part")
    draft.touch(mode | 0o600)
    draft.write_bytes(content)
    draft.replace(target)
