"""Lists what was handed in. Zips are read in place and links are not followed."""

import hashlib
import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from docubot.classroom.grading.limits import MB
from docubot.classroom.grading.notebook import (
    CHECK_CALL,
    NO_EXERCISE,
    Notebook,
    Unreadable,
    read_cells,
    read_notebook,
)
from docubot.classroom.grading.output import is_results_folder, written_by_us
from docubot.classroom.grading.tables import MAX_TEXT
from docubot.editions import _
from docubot.errors import ErrorDocuBot

MAX_FILE = 50 * MB
MAX_ZIP = 2000 * MB  # unpacked
MAX_INNER_ZIP = 200 * MB  # unpacked, together with the zips inside it
MAX_ENTRIES = 50_000
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 40

LITTER = re.compile(
    r"__MACOSX|__pycache__|\.ipynb_checkpoints|\.virtual_documents|\.git|\.venv|entorn"
    r"|\.DS_Store|\.~lock\..*|~\$.*|\._.*|Thumbs\.db|desktop\.ini"
)
SET_ASIDE = re.compile(r"\banteriors/(exercises|notebooks)\b")  # by a student's update
VENV_MARK = "pyvenv.cfg"
READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
LINK = _("és un enllaç o un fitxer especial, i no l'obro")
ANSWER_FORMATS = (".ipynb", ".pdf", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")
SPREADSHEETS = (".xlsx", ".xls", ".ods")
TABLES = (".csv", ".tsv", *SPREADSHEETS)

Parts = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class File:
    """A notebook, a file with a problem or, with neither, a folder."""

    parts: Parts
    notebook: Notebook | None = None
    problem: str = ""
    text: bytes = b""  # of a table or a .txt, which may be a class list or a receipt
    lacking: str = ""  # the exercise that it answers, if this installation does not have it

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def label(self) -> str:
        """Another notebook at the same path has another."""
        return f"{self.path} #{self.digest}"

    @property
    def signature(self) -> str:
        return self.notebook.signature if self.notebook else ""

    @property
    def is_folder(self) -> bool:
        return not self.notebook and not self.problem

    @property
    def may_be_an_answer(self) -> bool:
        """Unlike a picture, a data file or a lesson, which come along with one."""
        suits = self.path.lower().endswith(ANSWER_FORMATS) and self.problem != NO_EXERCISE
        return bool(self.notebook) or suits

    @cached_property
    def digest(self) -> str:
        """Of its code or, if it has none, of its name: the same in every download."""
        content = self.notebook.cells if self.notebook else self.parts[-1]
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:8]


@dataclass
class Allowance:
    size: int
    entries: int = MAX_ENTRIES


def find_files(path: Path) -> list[File]:
    """Everything in a folder or a zip, or a single file, in a fixed order."""
    try:
        if path.is_dir():
            found = list(_in_folder(path, ()))
        elif not path.is_file():
            raise ErrorDocuBot(_("No trobo cap carpeta ni cap fitxer a {path}.").format(path=path))
        elif _is_zip(path.name) or zipfile.is_zipfile(path):
            found = list(_in_zip(path, (), Allowance(MAX_ZIP), depth=1))
        else:
            found = [read_file(path)]
    except READ_ERRORS as error:
        problem = _("No puc llegir {path}: {error}.")
        raise ErrorDocuBot(problem.format(path=path, error=_why(error))) from None
    found = [file for file in found if not SET_ASIDE.search(file.path)]
    return sorted(found, key=lambda file: file.parts)


def read_file(path: Path) -> File:
    parts = (_composed(path.name),)
    try:
        return _read(path.open("rb"), parts)
    except (Unreadable, OSError) as error:
        return File(parts, problem=_why(error))


def _in_folder(folder: Path, parents: Parts) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        parts = (*parents, _composed(path.name))
        try:
            if LITTER.fullmatch(path.name) or written_by_us(path) or (path / VENV_MARK).exists():
                continue
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                raise Unreadable(LINK)
            if len(parts) > MAX_FOLDER_DEPTH:
                raise Unreadable(_("hi ha massa carpetes una dins l'altra"))
            if path.is_dir():
                inside = list(_in_folder(path, parts))
                yield from inside if is_results_folder(path) else [File(parts), *inside]
            elif _is_zip(path.name):
                yield from _in_zip(path, parts, Allowance(MAX_ZIP), depth=1)
            else:
                yield _read(path.open("rb"), parts)
        except READ_ERRORS as error:
            yield File(parts, problem=_why(error))


def _in_zip(
    source: Path | IO[bytes], parents: Parts, allowance: Allowance, depth: int
) -> Iterator[File]:
    with zipfile.ZipFile(source) as archive:
        members = _vetted(archive, allowance, depth)
        if parents and not members:
            raise Unreadable(_("el zip és buit"))
        venvs = {inside[:-1] for inside, __ in members if inside[-1] == VENV_MARK}
        for inside, member in members:
            if any(inside[:length] in venvs for length in range(1, len(inside) + 1)):
                continue
            parts = (*parents, *inside)
            try:
                if member.filename.endswith(("/", "\\")):
                    yield File(parts)
                elif _is_zip(parts[-1]):
                    with _open_member(archive, member) as packed:
                        inner = io.BytesIO(_contents(packed))
                    shared = allowance if depth > 1 else Allowance(MAX_INNER_ZIP)
                    yield from _in_zip(inner, parts, shared, depth + 1)
                else:
                    yield _read(_open_member(archive, member), parts)
            except READ_ERRORS as error:
                yield File(parts, problem=_why(error))


def _vetted(
    archive: zipfile.ZipFile, allowance: Allowance, depth: int
) -> list[tuple[Parts, zipfile.ZipInfo]]:
    """The members worth reading. The index alone is enough to refuse a zip."""
    if depth > MAX_ZIP_DEPTH:
        raise Unreadable(_("hi ha més de {limit} zips un dins l'altre").format(limit=MAX_ZIP_DEPTH))
    size = sum(member.file_size for member in archive.infolist())
    if size > allowance.size:
        problem = _("el zip descomprimit passa del límit de {limit} MB")
        raise Unreadable(problem.format(limit=allowance.size // MB))
    if len(archive.infolist()) > allowance.entries:
        raise Unreadable(_("el zip passa del límit de {limit} fitxers").format(limit=MAX_ENTRIES))
    allowance.size -= size
    allowance.entries -= len(archive.infolist())
    members = []
    for member in archive.infolist():
        name = _member_name(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match("/|[A-Za-z]:/", name) and parts:
            problem = _("el zip té un camí que surt de la seva carpeta ({name})")
            raise Unreadable(problem.format(name=name[:100]))
        if len(parts) > MAX_FOLDER_DEPTH:
            raise Unreadable(_("hi ha massa carpetes una dins l'altra"))
        if parts and not any(map(LITTER.fullmatch, parts)):
            members.append((parts, member))
    return members


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # unmarked: UTF-8 from macOS and Linux, cp850 from Windows
        with suppress(UnicodeError):
            raw = name.encode("cp437")
            name = raw.decode("cp850")
            name = raw.decode("utf-8")
    return _composed(name.replace("\\", "/"))


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Unreadable(LINK)
    if member.flag_bits & 0x1:
        raise Unreadable(_("el zip té contrasenya"))
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods with no bound on memory.
        raise Unreadable(_("el zip fa servir una compressió poc habitual: descomprimeix-lo abans"))
    return archive.open(member)


def _read(stream: IO[bytes], parts: Parts) -> File:
    name = parts[-1].lower()
    with stream:
        start = stream.read(64)
        if start.startswith(b"%PDF"):
            raise Unreadable(_("és un PDF, no un quadern"))
        if (b"{" in start and not name.endswith(SPREADSHEETS)) or name.endswith(".ipynb"):
            return _as_notebook(start + _contents(stream), parts)
        text = start + stream.read(MAX_TEXT) if name.endswith((*TABLES, ".txt")) else b""
        return File(parts, problem=_("no és un quadern de Jupyter"), text=text)


def _as_notebook(data: bytes, parts: Parts) -> File:
    try:
        return File(parts, read_notebook(data))
    except Unreadable as error:
        code = "\n".join(read_cells(data)[0]) if str(error) == NO_EXERCISE else ""
        checked = CHECK_CALL.search(code)
        return File(parts, problem=str(error), lacking=checked[1].zfill(2) if checked else "")


def _contents(stream: IO[bytes]) -> bytes:
    data = stream.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        raise Unreadable(_("el fitxer passa del límit de {limit} MB").format(limit=MAX_FILE // MB))
    return data


def _why(error: BaseException) -> str:
    if isinstance(error, OSError):
        return _("el sistema no el deixa llegir ({strerror})").format(strerror=error.strerror)
    return str(error) if isinstance(error, Unreadable) else _("el zip està tallat o malmès")


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
