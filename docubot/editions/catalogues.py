"""Reads the gettext catalogues, `locale/LANGUAGE/SHELF/PART.po`, as they are in the repository."""

import gettext
import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from docubot.errors import ErrorDocuBot

if TYPE_CHECKING:
    from babel.messages import Message

SOURCE = "ca"
CATALOGUES = Path(__file__).resolve().with_name("locale")

Catalogue = dict[str, dict[str, str]]  # by context ("" for none), then by Catalan text


@cache
def messages(code: str) -> gettext.NullTranslations:
    """The package's messages, compiled in memory so that no .mo file can be out of date."""
    if code == SOURCE:
        return gettext.NullTranslations()
    from babel.messages import Catalog  # Catalan never waits for Babel to load
    from babel.messages.mofile import write_mo

    merged = Catalog(locale=code, fuzzy=False)
    for entry in entries(code, "package/*"):
        merged[entry.id] = entry
    compiled = io.BytesIO()
    write_mo(compiled, merged)
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


@cache
def catalogue(code: str, *patterns: str) -> Catalogue:
    """The texts of the catalogues that match, such as `course/lesson-01`."""
    texts: Catalogue = {}
    for entry in (entry for pattern in patterns for entry in entries(code, pattern)):
        texts.setdefault(entry.context or "", {})[str(entry.id)] = str(entry.string)
    return texts


def entries(code: str, pattern: str) -> Iterator["Message"]:
    """An entry that is empty or fuzzy is left out, and its text stays in Catalan."""
    from babel.messages.pofile import PoFileError, read_po

    for path in sorted((CATALOGUES / code).glob(f"{pattern}.po")):
        if path.name.startswith("."):  # an editor's or an archiver's litter
            continue
        try:
            found = read_po(path.read_text("utf-8-sig").split("\n"), abort_invalid=True)
        except (PoFileError, ValueError) as error:
            raise ErrorDocuBot(f"Cannot read {path}: {error}") from error
        yield from (entry for entry in found if entry.id and entry.string and not entry.fuzzy)
