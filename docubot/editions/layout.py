"""Reads a language's catalogues, and writes the package through them."""

import json
import os
from pathlib import Path

from babel.messages.pofile import PoFileError, read_po

from docubot.editions import CATALOGUES, PACKAGE, UNTRANSLATED, Catalogue, package_files
from docubot.editions.files import translate


def read_catalogues(code: str) -> Catalogue:
    """An entry that is empty or fuzzy is left out, and its text stays in Catalan."""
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


def lay_out(code: str, folder: Path, stamp: bytes) -> None:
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
