"""The language that this process speaks, and its messages in that language.

The source is Catalan, and marks what people read with `_()`, as gettext does. A constant is
translated when its module loads, so a process keeps to one language.
"""

import gettext
import os
import re
import warnings
from pathlib import Path

from docubot.editions.catalogues import CATALOGUES, SOURCE, catalogue, messages
from docubot.errors import ErrorDocuBot

__all__ = ["CATALOGUES", "PACKAGE", "SOURCE", "_", "language", "ngettext"]

VARIABLE = "DOCUBOT_LLENGUA"
REMEMBERED = ".docubot-llengua"  # in a working folder
PACKAGE = Path(__file__).resolve().parents[1]

_spoken: str | None = None


def _(message: str) -> str:
    return translations().gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return translations().ngettext(singular, plural, count)


def translations() -> gettext.NullTranslations:
    """For Jinja's `install_gettext_translations`."""
    return messages(language())


def wordings(text: str) -> set[str]:
    """One of Nubelia's messages, given in this process's language, in every language."""
    nubelia = {code: catalogue(code, "package/nubelia").get("", {}) for code in languages()}
    source = next((old for old, new in nubelia[language()].items() if new == text), text)
    return {texts.get(source, source) for texts in nubelia.values()}


def languages() -> list[str]:
    return [SOURCE, *sorted(path.name for path in CATALOGUES.iterdir() if path.is_dir())]


def language() -> str:
    """The one chosen, or else the variable's, or else the working folder's, or else Catalan."""
    global _spoken
    if _spoken is None:
        name = os.environ.get(VARIABLE) or remembered(Path(os.path.realpath("."))) or SOURCE
        _spoken = code_of(name) or SOURCE
        if not code_of(name):  # it must not stop a program that merely imports the package
            warnings.warn(f"{_unknown(name)} See {VARIABLE} and {REMEMBERED}.", stacklevel=2)
    return _spoken


def triar_llengua(llengua: str) -> None:
    """Choose `ca`, `en` or `es` for this process, before importing anything else of DocuBot."""
    global _spoken
    if not (code := code_of(llengua)):
        raise ErrorDocuBot(_unknown(llengua))
    if _spoken not in (None, code):
        raise ErrorDocuBot(
            f"DocuBot has already loaded texts in {_spoken!r}. Call triar_llengua({llengua!r}) "
            "before importing anything else from docubot; in a notebook, restart the kernel."
        )
    _spoken = code


def code_of(name: str) -> str | None:
    """The edition for a locale's name, such as `en` or `en_US.UTF-8`, if there is one."""
    code = re.split(r"[-_.@]", name.strip().lower())[0]
    return code if code in languages() else None


def _unknown(name: str) -> str:
    return f"DocuBot has no edition in {name!r}, only in {', '.join(languages())}."


def remembered(folder: Path) -> str | None:
    """The language of the working folder that this one is, or is in."""
    marks = (parent / REMEMBERED for parent in (folder, *folder.parents))
    mark = next(filter(os.path.isfile, marks), None)
    return mark.read_text("utf-8-sig", "replace").strip() if mark else None


def remember(folder: Path) -> None:
    if (remembered(folder.resolve()) or SOURCE) != language():
        (folder / REMEMBERED).write_text(f"{language()}\n", "utf-8")
