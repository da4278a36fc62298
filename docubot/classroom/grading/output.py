"""Puts new results in the output folder without losing anything that was there."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path

from docubot.errors import ErrorDocuBot

RESULTS, GRADES, CLASS_PAGE, STUDENT_PAGES = "resultats.csv", "notes.csv", "index.html", "informes"
OURS = (RESULTS, GRADES, CLASS_PAGE, STUDENT_PAGES)
RESULTS_MARK = ".docubot-grade"
EARLIER = "anteriors"
DRAFT = ".esborrany-"
UNFINISHED = "CORRECCIO_INACABADA.txt"
WARNING = (
    "L'última correcció no ha acabat. Si en aquesta carpeta hi ha resultats, són d'abans.\n"
    "Torna a executar «docubot grade»: quan acabi, aquest fitxer desapareixerà.\n"
)


def refuse_overlap(source: Path, out: Path) -> None:
    """Results may go in a folder of their own among the submissions, but never on top of them."""
    source, out = source.resolve(), out.resolve()
    if out.exists() and not out.is_dir():
        raise ErrorDocuBot(f"{out} és un fitxer, i --out ha de ser una carpeta.")
    in_use = out.is_dir() and any(out.iterdir()) and not is_results_folder(out)
    if (
        out == source
        or (out.is_relative_to(source) and in_use)
        or any(source.is_relative_to(out / name) for name in OURS)
    ):
        raise ErrorDocuBot(
            f"No deso els resultats a {out}, perquè es barrejarien amb els lliuraments. "
            "Posa una carpeta nova a --out."
        )


def is_results_folder(folder: Path) -> bool:
    return (folder / RESULTS_MARK).exists()


def written_by_us(path: Path) -> bool:
    ours = path.name in (*OURS, RESULTS_MARK, EARLIER, UNFINISHED) or path.name.startswith(DRAFT)
    return ours and is_results_folder(path.parent)


def has_results(out: Path) -> bool:
    return (out / RESULTS).exists()


def begin(out: Path) -> None:
    """From here until `publish` ends, the folder itself says that its results are not current."""
    out.mkdir(parents=True, exist_ok=True)
    (out / RESULTS_MARK).write_text("format 1\n", "utf-8")
    (out / UNFINISHED).write_text(WARNING, "utf-8")


def publish(out: Path, files: Iterable[tuple[str, bytes]]) -> Path | None:
    """Returns where the earlier results went, if they differed from these."""
    draft = Path(tempfile.mkdtemp(prefix=DRAFT, dir=out))
    try:
        (draft / STUDENT_PAGES).mkdir()
        for name, content in files:
            (draft / name).write_bytes(content)
        archive = None if _same(draft, out) else _swap(draft, out)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    (out / UNFINISHED).unlink(missing_ok=True)
    return archive


def _same(draft: Path, out: Path) -> bool:
    names = {
        path.relative_to(folder)
        for folder in (draft, out)
        for path in (folder / STUDENT_PAGES).glob("*")
    } | {Path(name) for name in OURS if name != STUDENT_PAGES}
    return not any(filecmp.cmpfiles(draft, out, names, shallow=False)[1:])


def _swap(draft: Path, out: Path) -> Path | None:
    """Old files leave and new ones arrive, or else everything goes back where it was."""
    earlier = [name for name in OURS if (out / name).exists()]
    archive = _new_archive(out)
    moves = [(out / name, archive / name) for name in earlier]
    moves += [(draft / name, out / name) for name in reversed(OURS)]
    if earlier:
        archive.mkdir(parents=True)
    try:
        for origin, destination in moves:
            origin.rename(destination)  # Windows refuses while a spreadsheet has the file open
    except BaseException:
        for origin, destination in reversed(moves):
            if destination.exists() and not origin.exists():
                destination.rename(origin)
        raise
    return archive if earlier else None


def _new_archive(out: Path) -> Path:
    stamp = f"{datetime.now():%Y-%m-%d_%H.%M.%S}"
    candidates = (out / EARLIER / (f"{stamp}_{n}" if n > 1 else stamp) for n in count(1))
    return next(path for path in candidates if not path.exists())
