"""Which language this process speaks.

An edition is a translated copy of the package, laid out once and imported in the original's
place. So the source needs no marks, and tracebacks and listings show the code that runs.
Nothing here imports the rest of the package, which would load it in Catalan.
"""

import os
import re
import sys
from functools import cache
from pathlib import Path

SOURCE = "ca"
VARIABLE = "DOCUBOT_LLENGUA"
REMEMBERED = ".docubot-llengua"  # in a working folder
PACKAGE = Path(__file__).resolve().parents[1]
CATALOGUES = PACKAGE / "editions" / "locale"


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


def wordings(text: str) -> set[str]:
    """One of Nubelia's sentences in every language, found without waiting for Babel to load."""
    files = "".join(path.read_text("utf-8") for path in CATALOGUES.glob("*/nubelia.po"))
    entries = re.findall(r'msgid "(.+)"\nmsgstr "(.+)"', files.replace('"\n"', ""))
    source = next((old for old, new in entries if new == text), text)
    return {text, source, *(new for old, new in entries if old == source)}
