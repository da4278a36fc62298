"""Lists what was handed in. Zips are read in place and links are not followed."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO

from docubot.classroom.grading.limits import MB
from docubot.classroom.grading.notebook import (
    Notebook,
    Unreadable,
    guess_exercise,
    guess_signature,
    read_notebook,
)
from docubot.classroom.grading.output import is_results_folder, written_by_us
from docubot.classroom.material import course_files
from docubot.errors import ErrorDocuBot

MAX_FILE = 50 * MB
MAX_ZIP = 2000 * MB  # unpacked
MAX_INNER_ZIP = 200 * MB  # unpacked, together with the zips inside it
MAX_ENTRIES = 50_000
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 40

LITTER = re.compile(
    r"__MACOSX|__pycache__|\.ipynb_checkpoints|\.virtual_documents|\.git|\.venv"
    r"|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini"
)
READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
LINK = "és un enllaç o un fitxer especial, i no l'obro"
COURSE_MATERIAL = "és de les lliçons, no un exercici"

Parts = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class File:
    """A notebook, a file with a problem or, with neither, a folder."""

    parts: Parts
    notebook: Notebook | None = None
    problem: str = ""
    meant_for: str | None = None  # the exercise, if a file with a problem hints at one
    signed_by: str = ""  # ALUMNE, if a file with a problem still shows it

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_folder(self) -> bool:
        return not self.notebook and not self.problem

    @property
    def is_untouched(self) -> bool:
        return bool(self.notebook and self.notebook.untouched)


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
            raise ErrorDocuBot(f"No trobo cap carpeta ni cap fitxer a {path}.")
        elif _is_zip(path.name) or zipfile.is_zipfile(path):
            with path.open("rb") as stream:
                found = list(_in_zip(stream, (), Allowance(MAX_ZIP), depth=1))
        else:
            found = [read_file(path)]
    except (Unreadable, OSError) as error:
        raise ErrorDocuBot(f"No puc llegir {path}: {_why(error)}.") from None
    return sorted(found, key=lambda file: file.parts)


def answered(files: Iterable[File]) -> set[str]:
    return {id for file in files if file.notebook for id in file.notebook.exercises}


def read_file(path: Path) -> File:
    return _read_path(path, (_composed(path.name),))


def _in_folder(folder: Path, parents: Parts) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        parts = (*parents, _composed(path.name))
        try:
            if LITTER.fullmatch(path.name) or written_by_us(path):
                continue
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                raise Unreadable(LINK)
            if len(parts) > MAX_FOLDER_DEPTH:
                raise Unreadable("hi ha massa carpetes una dins l'altra")
            if path.is_dir():
                inside = list(_in_folder(path, parts))
                yield from inside if is_results_folder(path) else [File(parts), *inside]
            elif _is_zip(path.name):
                with path.open("rb") as stream:
                    yield from list(_in_zip(stream, parts, Allowance(MAX_ZIP), depth=1))
            else:
                yield _read_path(path, parts)
        except (Unreadable, OSError) as error:
            yield _failed(parts, error)


def _in_zip(stream: IO[bytes], parents: Parts, allowance: Allowance, depth: int) -> Iterator[File]:
    try:
        archive = zipfile.ZipFile(stream)
    except READ_ERRORS:
        raise Unreadable("el zip està tallat o malmès") from None
    members = _vetted(archive, allowance, depth)
    if parents and not members:
        raise Unreadable("el zip és buit")
    for inside, member in members:
        parts = (*parents, *inside)
        try:
            if member.filename.endswith(("/", "\\")):
                yield File(parts)
            elif _is_zip(parts[-1]):
                with _open_member(archive, member) as packed:
                    inner = io.BytesIO(_contents(packed))
                shared = allowance if depth > 1 else Allowance(MAX_INNER_ZIP)
                yield from list(_in_zip(inner, parts, shared, depth + 1))
            else:
                yield _read(partial(_open_member, archive, member), parts)
        except (Unreadable, *READ_ERRORS) as error:
            yield _failed(parts, error)


def _vetted(
    archive: zipfile.ZipFile, allowance: Allowance, depth: int
) -> list[tuple[Parts, zipfile.ZipInfo]]:
    """The members worth reading. The index alone is enough to refuse a zip."""
    if depth > MAX_ZIP_DEPTH:
        raise Unreadable(f"hi ha més de {MAX_ZIP_DEPTH} zips un dins l'altre")
    size = sum(member.file_size for member in archive.infolist())
    if size > allowance.size:
        raise Unreadable(f"el zip descomprimit passa del límit de {allowance.size // MB} MB")
    if len(archive.infolist()) > allowance.entries:
        raise Unreadable(f"el zip passa del límit de {MAX_ENTRIES} fitxers")
    allowance.size -= size
    allowance.entries -= len(archive.infolist())
    members = []
    for member in archive.infolist():
        name = _member_name(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match("/|[A-Za-z]:/", name) and parts:
            raise Unreadable(f"el zip té un camí que surt de la seva carpeta ({name[:100]})")
        if len(parts) > MAX_FOLDER_DEPTH:
            raise Unreadable("hi ha massa carpetes una dins l'altra")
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
        raise Unreadable("el zip té contrasenya")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods with no bound on memory.
        raise Unreadable("el zip fa servir una compressió poc habitual: descomprimeix-lo abans")
    return archive.open(member)


def _read_path(path: Path, parts: Parts) -> File:
    return _read(lambda: path.open("rb"), parts)


def _read(open_file: Callable[[], IO[bytes]], parts: Parts) -> File:
    data = b""
    try:
        with open_file() as stream:
            start = stream.read(64)
            if start.startswith(b"%PDF"):
                raise Unreadable("és un PDF, no un quadern")
            if b"{" not in start and not parts[-1].lower().endswith(".ipynb"):
                raise Unreadable("no és un quadern de Jupyter")
            data = start + _contents(stream)
        return File(parts, read_notebook(data))
    except (Unreadable, *READ_ERRORS) as error:
        return _failed(parts, error, data)


def _contents(stream: IO[bytes]) -> bytes:
    data = stream.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        raise Unreadable(f"el fitxer passa del límit de {MAX_FILE // MB} MB")
    return data


def _failed(parts: Parts, error: BaseException, data: bytes = b"") -> File:
    if re.sub(r" ?\(\d+\)|-Copy\d+", "", parts[-1]) in _lesson_files():
        return File(parts, problem=COURSE_MATERIAL)  # its number is no exercise's
    return File(parts, None, _why(error), guess_exercise(parts[-1], data), guess_signature(data))


@cache
def _lesson_files() -> set[str]:
    return {path.name for path in course_files(("notebooks",))}


def _why(error: BaseException) -> str:
    if isinstance(error, OSError):
        return f"el sistema no el deixa llegir ({error.strerror})"
    return str(error) if isinstance(error, Unreadable) else "el zip està tallat o malmès"


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
