"""Reads a language's catalogues, and writes the package through them."""

import json
import os
from functools import cache
from pathlib import Path
from zlib import crc32

from docubot.editions import CATALOGUES, PACKAGE, SOURCE, cache_folder, language
from docubot.editions.files import Catalogue, translate

UNTRANSLATED = ("editions/", "simulator/policy/", "classroom/book/static/")


def package_files() -> list[str]:
    names = []
    for folder, inner, files in os.walk(PACKAGE):
        inner[:] = [name for name in inner if name not in ("__pycache__", "course")]
        prefix = Path(folder).relative_to(PACKAGE)
        names += [(prefix / name).as_posix() for name in files if not name.startswith(".")]
    return sorted(names)


@cache
def laid_out(code: str) -> Path:
    """The folder of the package in that language, brought up to date if any file has changed."""
    folder = cache_folder() / f"{code}-{crc32(bytes(PACKAGE)):08x}" / "docubot"
    stats = {name: os.stat(PACKAGE / name) for name in package_files()}  # noqa: PTH116
    stamp = ascii([(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats.items()]).encode()
    if not (record := folder.with_name("stamp")).exists() or record.read_bytes() != stamp:
        _lay_out(code, folder, stamp)
    return folder


@cache
def catalogue(code: str) -> Catalogue:
    return dict(json.loads(laid_out(code).with_name("catalogue.json").read_bytes()))


def translated(name: Path, content: bytes, code: str | None = None) -> bytes:
    """A file, by its path from the course's root, in this process's language or another."""
    if (code := code or language()) == SOURCE:
        return content
    return translate(name.as_posix(), content, catalogue(code))


def read_catalogues(code: str) -> Catalogue:
    """An entry that is empty or fuzzy is left out, and its text stays in Catalan."""
    from babel.messages.pofile import PoFileError, read_po  # slow, and needed only once

    merged: Catalogue = {}
    for path in sorted((CATALOGUES / code).glob("[!.]*.po")):
        try:
            messages = read_po(path.read_text("utf-8-sig").split("\n"), abort_invalid=True)
        except (PoFileError, ValueError) as error:
            raise SystemExit(f"Cannot read {path}: {error}") from error
        for message in messages:
            if message.id and message.string and not message.fuzzy:
                merged.setdefault(message.context or "", {})[str(message.id)] = str(message.string)
    return merged


def _lay_out(code: str, folder: Path, stamp: bytes) -> None:
    """Several processes may do this at once: each writes whole files, and the stamp last."""
    catalogue = read_catalogues(code)
    names = [name for name in package_files() if not name.startswith("editions/")]
    for name in names:
        content = (PACKAGE / name).read_bytes()
        if not name.startswith(UNTRANSLATED):
            content = translate(f"docubot/{name}", content, catalogue)
        _write(folder / name, content)
    for path in {*folder.rglob("[!.]*.*")} - {folder / name for name in names}:
        if "__pycache__" not in path.parts and path.is_file():
            path.unlink(missing_ok=True)
    _write(folder.with_name("catalogue.json"), json.dumps(catalogue).encode())
    _write(folder.with_name("stamp"), stamp)


def _write(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:  # or its bytecode would be thrown away
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(path)
