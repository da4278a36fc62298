"""Puts new results in the output folder without losing anything that was there."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from docubot import editions
from docubot.editions import _
from docubot.errors import ErrorDocuBot

RESULTS, GRADES, ASSIGNMENTS = "resultats.csv", "notes.csv", "assignacions.csv"
CLASS_PAGE, STUDENT_PAGES, ANSWER_PAGES, RETURNS = "index.html", "informes", "respostes", "retorn"
OURS = (RESULTS, GRADES, ASSIGNMENTS, CLASS_PAGE, STUDENT_PAGES, ANSWER_PAGES, RETURNS)
RESULTS_MARK, MEMORY, CACHE = ".docubot-grade", ".docubot-memoria.json", ".docubot-cau.json"
CLASS_TITLE = " · DocuBot</title>".encode()  # how it ends, in any language
EARLIER = "anteriors"
DRAFT = ".esborrany-"
UNFINISHED = "CORRECCIO_INACABADA.txt"
WARNING = _(
    "L'última correcció no ha acabat. Si en aquesta carpeta hi ha resultats, són d'abans.\n"
    "Torna a executar «docubot grade»: quan acabi, aquest fitxer desapareixerà.\n"
)


def refuse_overlap(source: Path, out: Path) -> None:
    """Results may go in a folder of their own among the submissions, but never on top of them."""
    source, out = source.resolve(), out.resolve()
    if out.exists() and not out.is_dir():
        raise ErrorDocuBot(_("{out} és un fitxer, i --out ha de ser una carpeta.").format(out=out))
    in_use = out.is_dir() and any(out.iterdir()) and not is_results_folder(out)
    if (
        out == source
        or (out.is_relative_to(source) and in_use)
        or any(source.is_relative_to(out / name) for name in OURS)
    ):
        raise ErrorDocuBot(
            _(
                "No deso els resultats a {out}, perquè es barrejarien amb els lliuraments. Posa "
                "una carpeta nova a --out."
            ).format(out=out)
        )
    foreign = [] if is_results_folder(out) else [name for name in OURS if (out / name).exists()]
    if (out / CLASS_PAGE).is_file() and CLASS_TITLE not in (out / CLASS_PAGE).read_bytes():
        foreign.append(CLASS_PAGE)
    if foreign:
        raise ErrorDocuBot(
            _("{out} no és meu, i no el toco. Tria un altre --out.").format(out=out / foreign[0])
        )


def is_results_folder(folder: Path) -> bool:
    return (folder / RESULTS_MARK).exists()


def written_by_us(path: Path) -> bool:
    ours = path.name in (*OURS, EARLIER, UNFINISHED) or path.name.startswith((DRAFT, ".docubot-"))
    return ours and is_results_folder(path.parent)


def begin(out: Path) -> None:
    """From here until `publish` ends, the folder itself says that its results are not current."""
    out.mkdir(parents=True, exist_ok=True)
    (out / RESULTS_MARK).write_text("format 2\n", "utf-8")
    editions.remember(out)
    (out / UNFINISHED).write_text(WARNING, "utf-8")


def publish(out: Path, files: Iterable[tuple[str, bytes]]) -> Path | None:
    """Returns where the earlier results went, if they differed from these."""
    with TemporaryDirectory(prefix=DRAFT, dir=out, ignore_cleanup_errors=True) as folder:
        draft = Path(folder)
        for name, content in files:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)
        archive = None if _contents(draft) == _contents(out) else _swap(draft, out)
    (out / UNFINISHED).unlink(missing_ok=True)
    return archive


def _contents(folder: Path) -> dict[Path, bytes]:
    paths = (p for name in (*OURS, MEMORY) for p in (folder / name, *(folder / name).glob("*")))
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def _swap(draft: Path, out: Path) -> Path | None:
    """Old files leave and new ones arrive, or else everything goes back where it was."""
    earlier = [name for name in (*OURS, MEMORY) if (out / name).exists()]
    archive = out / EARLIER / f"{datetime.now():%Y-%m-%d_%H.%M.%S.%f}"
    moves = [(out / name, archive / name) for name in earlier]
    moves += [(draft / name, out / name) for name in (MEMORY, *OURS) if (draft / name).exists()]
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
