"""Where the lessons and exercises are: inside the package in a wheel, beside it in a checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from docubot.classroom.starters import make_starter
from docubot.editions import PACKAGE, _
from docubot.editions.files import translated
from docubot.errors import ErrorDocuBot

FOR_STUDENTS = ("notebooks", "exercises")
HOW_TO_RESTORE = _(
    "Per recuperar l'original sense perdre el teu, executa en una cel·la de qualsevol quadern: "
    "from docubot import restaurar; restaurar()"
)


def course_root() -> Path:
    for root in (PACKAGE / "course", PACKAGE.parent):
        if all((root / folder).is_dir() for folder in FOR_STUDENTS):
            return root
    raise ErrorDocuBot(_("No trobo les lliçons i els exercicis. Torna a instal·lar el curs."))


def course_files(folders: tuple[str, ...] = FOR_STUDENTS) -> list[Path]:
    """The notebooks of these folders and the files they use, relative to the course's root."""
    root = course_root()
    sources = {"exercises": "solutions"} if (root / "solutions").is_dir() else {}
    return [
        folder / path.relative_to(source)
        for folder in folders
        for source in [root / sources.get(folder, folder)]
        for pattern in ("[0-9][0-9]_*.ipynb", "img/[!.]*.*", "sales/*.py", "sales/*.html")
        for path in sorted(source.glob(pattern))
        if "-Copy" not in path.stem  # JupyterLab's duplicates
    ]


def handout(name: Path) -> bytes:
    """A course file to give to others. In a checkout, someone may have solved the exercises."""
    solution = course_root() / "solutions" / name.name
    if name.parent.name != "exercises" or not solution.is_file():
        return (course_root() / name).read_bytes()
    try:
        return make_starter(solution)
    except (ValueError, LookupError, TypeError) as error:
        raise ErrorDocuBot(
            _("No puc fer l'enunciat a partir de {solution}: {error}").format(
                solution=solution, error=error
            )
        ) from error


def originals() -> dict[Path, bytes]:
    """Every file as a student first gets it: the one place where a master becomes their copy."""
    return {name: translated(name, content) for name, content in masters().items()}


def masters() -> dict[Path, bytes]:
    files = {name: handout(name) for name in course_files()}
    for name in uncommitted():
        if committed := _git("show", f"HEAD:{name.as_posix()}"):
            files[name] = committed
    return files


def uncommitted(*, new_files: bool = False) -> list[Path]:
    """What someone may have worked on among a checkout's lessons, as far as git knows."""
    untracked = "--untracked-files=all" if new_files else "--untracked-files=no"
    status = _git("status", "-z", "--no-renames", untracked, "--", "notebooks")
    return [Path(line[3:]) for line in os.fsdecode(status).split("\0") if line]


def _git(*arguments: str) -> bytes:
    if not (course_root() / ".git").exists() or not (git := shutil.which("git")):
        return b""
    return subprocess.run([git, *arguments], cwd=course_root(), capture_output=True).stdout


def is_damaged(name: Path, content: bytes) -> bool:
    try:
        return name.suffix == ".ipynb" and not json.loads(content)["cells"]
    except (ValueError, LookupError, TypeError):
        return True


def cause(error: OSError) -> str:
    """Why a copy of the course could not be written, to end a Catalan sentence."""
    match error:
        case PermissionError():
            return _("no tinc permís per a {filename}.").format(filename=error.filename)
        case FileExistsError() | NotADirectoryError():
            return _("en el camí a {filename} hi ha un fitxer on caldria una carpeta.").format(
                filename=error.filename
            )
    return f"{error.strerror or error}."
