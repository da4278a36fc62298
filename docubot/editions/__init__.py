"""Which language this process speaks, and the package as it reads in that language.

An edition is a translated copy of the package, laid out once and imported in the original's
place. So the source needs no marks, and tracebacks and listings show the code that runs.
Nothing here imports the rest of the package, which would load it in Catalan.
"""

import json
import os
import re
import sys
from functools import cache
from pathlib import Path
from zlib import crc32

SOURCE = "ca"
VARIABLE = "DOCUBOT_LLENGUA"
REMEMBERED = ".docubot-llengua"  # in a working folder
PACKAGE = Path(__file__).resolve().parents[1]
CATALOGUES = PACKAGE / "editions" / "locale"
UNTRANSLATED = ("editions/", "simulator/policy/", "classroom/book/static/")

Catalogue = dict[str, dict[str, str]]  # by context ("" for none), then by Catalan text


def languages() -> list[str]:
    return [SOURCE, *sorted(path.name for path in CATALOGUES.iterdir() if path.is_dir())]


def remembered(folder: Path) -> str | None:
    """The language of the working folder that this one is, or is in."""
    marks = (parent / REMEMBERED for parent in (folder, *folder.parents))
    mark = next(filter(os.path.isfile, marks), None)
    return mark.read_text("utf-8-sig", "replace").strip() if mark else None


def remember(folder: Path) -> None:
    if (remembered(folder.resolve()) or SOURCE) != language():
        (folder / REMEMBERED).write_text(f"{language()}\n", "utf-8")


@cache
def language() -> str:
    chosen = os.environ.get(VARIABLE) or remembered(Path(os.path.realpath("."))) or SOURCE
    if chosen != SOURCE and chosen not in languages():
        sys.exit(f"{VARIABLE} or {REMEMBERED} says {chosen!r}. Use: {', '.join(languages())}.")
    return chosen


def cache_folder() -> Path:
    home = Path(sys.prefix) if os.access(sys.prefix, os.W_OK) else Path.home()
    return Path(os.environ.get("DOCUBOT_CACHE") or home / ".cache" / "docubot")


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
        from docubot.editions.layout import lay_out

        lay_out(code, folder, stamp)
    return folder


@cache
def catalogue(code: str) -> Catalogue:
    return dict(json.loads(laid_out(code).with_name("catalogue.json").read_bytes()))


def translated(name: Path, content: bytes, code: str | None = None) -> bytes:
    """A file, by its path from the course's root, in this process's language or another."""
    if (code := code or language()) == SOURCE:
        return content
    from docubot.editions.files import translate

    return translate(name.as_posix(), content, catalogue(code))


def wordings(text: str) -> set[str]:
    """One of Nubelia's sentences in every language, found without waiting for Babel to load."""
    files = "".join(path.read_text("utf-8") for path in CATALOGUES.glob("*/nubelia.po"))
    entries = re.findall(r'msgid "(.+)"\nmsgstr "(.+)"', files.replace('"\n"', ""))
    source = next((old for old, new in entries if new == text), text)
    return {text, source, *(new for old, new in entries if old == source)}
