"""`docubot init`: a student's own copy of the course, in which nothing is ever deleted."""

import json
import os
import shlex
import subprocess
import sys
from hashlib import sha256
from itertools import count
from pathlib import Path

from docubot import editions
from docubot.classroom import material
from docubot.editions import _
from docubot.errors import ErrorDocuBot

RECORD = ".originals.json"  # the hash of each original, to tell an untouched file from work
UNRECORDED = Path(__file__).with_name("originals-0.1.0.json")  # that release wrote no record
SET_ASIDE = "anteriors"
LITTER = {".ipynb_checkpoints", "__pycache__"}


def run(folder: Path, own: bool = False) -> int:
    """`own` is start.py's folder, which begins with any work saved among the masters."""
    if folder.resolve() == material.course_root():
        raise ErrorDocuBot(
            _("A {folder} hi ha els originals del curs. Tria una altra carpeta.").format(
                folder=folder
            )
        )
    originals = material.originals()
    try:
        news = _carry_over(folder) if own and not (folder / RECORD).exists() else {}
        news |= _update(folder, originals)
        editions.remember(folder)
    except OSError as error:
        raise ErrorDocuBot(
            _("No puc copiar el curs a {folder}: {material}").format(
                folder=folder, material=material.cause(error)
            )
        ) from error

    print(_("El teu curs és a {folder}.").format(folder=folder))
    for heading, names in news.items():
        if names:
            print(heading, *(f"  {name}" for name in names), sep="\n")
    if any(news.values()):
        print(material.HOW_TO_RESTORE)
    if not own:
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        print(
            _("Per començar, executa això i obre {originals}:").format(
                originals=next(iter(originals))
            )
        )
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
        given, record[name.as_posix()] = record.get(name.as_posix()), latest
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


def put(folder: Path, name: Path, content: bytes, mode: int = 0o666) -> Path | None:
    """Write a file whole or not at all. Returns where the one that it replaces is kept."""
    target, kept = folder / name, None
    if target.exists() and target.read_bytes() == content:
        return None
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.part")
    draft.touch(mode | 0o600)
    draft.write_bytes(content)
    if target.exists():
        places = (folder / SET_ASIDE / name.with_stem(f"{name.stem}-{n}") for n in count(1))
        kept = next(place for place in places if not place.exists())
        kept.parent.mkdir(parents=True, exist_ok=True)
        target.rename(kept)
    draft.replace(target)
    return kept
