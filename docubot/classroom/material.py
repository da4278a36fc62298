"""Where the lessons and exercises are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

from docubot.errors import ErrorDocuBot

PACKAGE = Path(__file__).resolve().parents[1]
FOR_STUDENTS = ("notebooks", "exercises")


def course_root() -> Path:
    for root in (PACKAGE / "course", PACKAGE.parent):
        if all((root / folder).is_dir() for folder in FOR_STUDENTS):
            return root
    raise ErrorDocuBot("No trobo les lliçons i els exercicis. Torna a instal·lar el curs.")


def course_files(folders: tuple[str, ...] = FOR_STUDENTS) -> list[Path]:
    """The notebooks and images of these folders, relative to the course's root."""
    root = course_root()
    return [
        path.relative_to(root)
        for folder in folders
        for pattern in ("[0-9][0-9]_*.ipynb", "img/[!.]*.*")
        for path in sorted((root / folder).glob(pattern))
        if "-Copy" not in path.stem  # JupyterLab's duplicates are someone's own work
    ]


def cause(error: OSError) -> str:
    """Why a copy of the course could not be written, to end a Catalan sentence."""
    match error:
        case PermissionError():
            return f"no tinc permís per a {error.filename}."
        case FileExistsError() | NotADirectoryError():
            return f"en el camí a {error.filename} hi ha un fitxer on caldria una carpeta."
    return f"{error.strerror or error}."
