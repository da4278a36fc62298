"""How a check states its worth, and how it tells the student what went wrong."""

import re
import reprlib
from collections.abc import Callable
from typing import NoReturn, TypeVar

import pytest

Test = TypeVar("Test", bound=Callable[..., None])

MAX_QUOTE = 240
# Whatever differs from one machine to the next: absolute paths, and addresses in a repr.
PATH = re.compile(
    r"""(?<=['"(])(?:[A-Za-z]:\\|/)[^'"()\n]*[\\/][^'"()\n]*"""
    r"""|(?<![\w:/])(?:[A-Za-z]:\\|/)[^\s'"]+[\\/][^\s'"]+"""
)
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 10 * MAX_QUOTE
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = 8


def check(points: int, title: str) -> Callable[[Test], Test]:
    """Makes a pytest test worth `points`, all or nothing. The student reads `title`."""

    def decorate(test: Test) -> Test:
        vars(test)["check"] = (points, title)
        return test

    return decorate


def fail(message: str) -> NoReturn:
    """Ends the check. The message says what was tried, what happened and what to look at."""
    pytest.fail(message)


def require(condition: object, message: str) -> None:
    """Used instead of `assert`, which `python -O` would turn into full marks."""
    if not condition:
        fail(message)


def pending(message: str) -> NoReturn:
    """Ends the check without points or blame: this part has not been attempted."""
    pytest.skip(message)


def quote(text: object) -> str:
    """A student's text, short and on one line, to put in a message."""
    line = " ".join(str(text)[: 10 * MAX_QUOTE].replace("`", "'").split())
    line = ADDRESS.sub("", PATH.sub("<ruta>", line))
    return line if len(line) <= MAX_QUOTE else f"{line[:MAX_QUOTE]}…"


def shown(value: object) -> str:
    """A student's value as code, to put in a message."""
    return f"`{quote(_short.repr(value))}`"
