"""How a check states its worth, and how it tells the student what went wrong."""

import re
import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from docubot.editions import _

MAX_QUOTE = 240
# Whatever differs from one run to the next: absolute paths, addresses in a repr, and UUIDs.
PATH = re.compile(
    r"""(?<=['"(])(?:[A-Za-z]:\\|/)[^'"()\n]*[\\/][^'"()\n]*"""
    r"""|(?<![\w:/])(?:[A-Za-z]:\\|/)[^\s'"]+[\\/][^\s'"]+"""
)
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
UUID = re.compile(r"\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}\b")

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 10 * MAX_QUOTE
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = 8


class Check(NamedTuple):
    id: str
    title: str
    points: int
    run: Callable[[Any], None]


class Verdict(BaseException):
    """Ends a check. A student's `except Exception` around a callback does not catch it."""

    def __init__(self, status: str, text: str) -> None:
        self.status, self.text = status, text


def check(points: int, title: str) -> Callable[[Callable[[Any], None]], Check]:
    """Makes a function of the `Student` worth `points`, all or nothing. They read `title`."""
    return lambda run: Check(run.__name__.removeprefix("test_"), title, points, run)


def fail(message: str) -> NoReturn:
    """Ends the check. The message says what was tried, what happened and what to look at."""
    raise Verdict("failed", message)


def require(condition: object, message: str) -> None:
    """Used instead of `assert`, which `python -O` would turn into full marks."""
    if not condition:
        fail(message)


def pending(message: str) -> NoReturn:
    """Ends the check without points or blame: this part has not been attempted."""
    raise Verdict("pending", message)


def state_of(result: Any, name: str) -> Any:
    """The `estat` of what the student's function `name` returned."""
    if not isinstance(result, dict) or not isinstance(result.get("estat"), str):
        fail(
            _(
                "`{name}` ha retornat {result}. Ha de retornar un diccionari amb la clau `estat`."
            ).format(name=name, result=shown(result))
        )
    return result["estat"]


def quote(text: object) -> str:
    """A student's text, short and on one line, to put in a message."""
    line = " ".join(str(text)[: 10 * MAX_QUOTE].replace("`", "'").split())
    line = PATH.sub("<ruta>", line)
    line = UUID.sub("<uuid>", ADDRESS.sub("", line))
    return line if len(line) <= MAX_QUOTE else f"{line[:MAX_QUOTE]}…"


def shown(value: object) -> str:
    """A student's value as code, to put in a message."""
    return f"`{quote(_short.repr(value))}`"
