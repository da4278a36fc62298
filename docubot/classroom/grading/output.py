"""Puts new results in the output folder without losing anything that was there."""

import secrets
import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from docubot import editions
from docubot.editions import _
from docubot.errors import ErrorDocuBot

RESULTS, GRADES, ASSIGNMENTS = "resultats.csv", "notes.csv", "assignacions.csv"
CLASS_PAGE, STUDENT_PAGES, ANSWER_PAGES, RETURNS = "index.html", "informes", "respostes", "retorn"
WORKBOOK = "notes.xlsx"
OURS = (WORKBOOK, RESULTS, GRADES, ASSIGNMENTS, CLASS_PAGE, STUDENT_PAGES, ANSWER_PAGES, RETURNS)
RESULTS_MARK, MEMORY, CACHE = ".docubot-grade", ".docubot-memoria.json", ".docubot-cau.json"
FORMAT = b"format 3"
SEED = ".docubot-llavor"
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
        problem = _("A {out}, els resultats es barrejarien amb els lliuraments. Canvia --out.")
        raise ErrorDocuBot(problem.format(out=out))
    foreign = [] if is_results_folder(out) else [name for name in OURS if (out / name).exists()]
    if (out / WORKBOOK).exists() and contents(out / RESULTS_MARK).strip() != FORMAT:
        foreign.append(WORKBOOK)  # the instructor's own, in a folder of an earlier format
    if (out / CLASS_PAGE).is_file() and CLASS_TITLE not in (out / CLASS_PAGE).read_bytes():
        foreign.append(CLASS_PAGE)
    if foreign:
        problem = _("{path} no és meu, i no el toco. Tria un altre --out.")
        raise ErrorDocuBot(problem.format(path=out / foreign[0]))


def is_results_folder(folder: Path) -> bool:
    return (folder / RESULTS_MARK).exists()


def written_by_us(path: Path) -> bool:
    ours = path.name in (*OURS, EARLIER, UNFINISHED) or path.name.startswith((DRAFT, ".docubot-"))
    return ours and is_results_folder(path.parent)


def contents(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def begin(out: Path) -> str:
    """Returns the private seed. Until `publish` ends, the folder says that it is not current."""
    out.mkdir(parents=True, exist_ok=True)
    if contents(out / RESULTS_MARK).strip() != FORMAT:
        (out / RESULTS_MARK).write_bytes(FORMAT + b"\n")
    editions.remember(out)
    (out / UNFINISHED).write_text(WARNING, "utf-8")
    if not contents(out / SEED):
        (out / SEED).write_text(secrets.token_hex(16), "utf-8")
    return (out / SEED).read_text("utf-8").strip()


def publish(out: Path, files: dict[str, bytes], workbook: bytes) -> Path | None:
    """Returns where the earlier results went, if they differed from these.

    `workbook` is the one that these results were made from.
    """
    with TemporaryDirectory(prefix=DRAFT, dir=out, ignore_cleanup_errors=True) as folder:
        draft = Path(folder)
        for name, content in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)
        is_same = _results(draft) == _results(out)
        if contents(out / WORKBOOK) != workbook:
            problem = _("Acabes de desar {workbook}, i no el toco. Torna a corregir.")
            raise ErrorDocuBot(problem.format(workbook=WORKBOOK))
        archive = out / EARLIER / f"{datetime.now():%Y-%m-%d_%H.%M.%S.%f}"
        for name in (MEMORY,) if is_same else (MEMORY, *OURS):
            _replace(out / name, draft / name, None if is_same else archive)
    (out / UNFINISHED).unlink(missing_ok=True)
    return archive if archive.exists() else None


def _results(folder: Path) -> dict[Path, bytes]:
    paths = (path for name in OURS for path in (folder / name, *(folder / name).glob("*")))
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def _replace(old: Path, new: Path, archive: Path | None) -> None:
    """A file is never missing, even for an instant, so a run that is killed loses no decision."""
    if archive and old.exists():
        archive.mkdir(parents=True, exist_ok=True)
        if old.is_dir():
            old.replace(archive / old.name)
        else:
            shutil.copy2(old, archive)
    if new.exists():
        new.replace(old)  # Windows refuses while a spreadsheet has the file open
