"""Reads a notebook, and tells from its code which exercise it answers."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from docubot.classroom.catalog import exercises, find
from docubot.classroom.material import course_files, handout
from docubot.editions import _

MAX_CODE = 200_000  # characters; an exercise has some 3,000
NO_EXERCISE = _("és un quadern, però no és cap exercici del curs")

CHECK_CALL = re.compile(r"""^[ \t]*(?:docubot\.)?comprovar\([ "']*(\d\d?)""", re.MULTILINE)
DEFINITION = re.compile(r"^(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *[:=])", re.MULTILINE)
SIGNATURE = re.compile(r"""^ALUMNE *= *(["'])((?:(?!\1).)*)\1 *(?:#|\r?$)""", re.MULTILINE)
EXERCISE = "ex|exercicis?|exercises?|ej|ejercicios?"  # a task's number need not be an exercise's
NUMBERED = re.compile(rf"(?:^(?=\d\d)|(?:{EXERCISE})[ _-]?)(\d\d?)(?![a-z\d])", re.IGNORECASE)


class Unreadable(ValueError):
    """Says why a file cannot be marked."""


@dataclass(frozen=True)
class Notebook:
    cells: tuple[str, ...]  # only the code: stored outputs and metadata never count
    exercises: tuple[str, ...]  # more than one if the student has joined several
    signature: str  # ALUMNE
    texts: tuple[str, ...] = ()  # the other cells, in case an answer has become one


def read_notebook(data: bytes) -> Notebook:
    code, others = read_cells(data)
    text = "\n".join(code)
    if len(text) > MAX_CODE:
        too_long = _("el quadern té més de {thousands} mil caràcters de codi")
        raise Unreadable(too_long.format(thousands=MAX_CODE // 1000))
    if not (answered := _recognise(text)):
        raise Unreadable(NO_EXERCISE)
    signatures = [name for __, name in SIGNATURE.findall(text) if name.strip()]
    return Notebook(code, answered, clean_name(signatures[-1]) if signatures else "", others)


def read_cells(data: bytes) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The source of the code cells, and of the others."""
    if not data.strip():
        raise Unreadable(_("el fitxer és buit"))
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(data)["cells"]]
    except UnicodeDecodeError:
        raise Unreadable(_("el quadern no està desat en UTF-8")) from None
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise Unreadable(_("no és un quadern de Jupyter")) from None
        damaged = _("el quadern està tallat o malmès (línia {lineno})")
        raise Unreadable(damaged.format(lineno=error.lineno)) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Unreadable(_("no té l'estructura d'un quadern de Jupyter")) from None
    code = tuple(source for kind, source in cells if kind == "code")
    return code, tuple(source for kind, source in cells if kind != "code")


def split_at_check(cells: Sequence[str], exercise: str) -> tuple[Sequence[str], int]:
    """The cells down to the last `comprovar`, and the number of the likeliest draft below, or 0."""
    checking = [n for n, cell in enumerate(cells, 1) if exercise in _checked(cell)]
    above = cells[: max(checking, default=len(cells))]
    below = [n for n, cell in enumerate(cells, 1) if n > len(above) and cell.strip()]
    redefining = [n for n in below if _defined(cells[n - 1]) & _defined("\n".join(above))]
    return above, next(iter(redefining[-1:] or below), 0)


def exercise_named(name: str) -> str | None:
    """The exercise that a title or a file's name mentions, as in "Exercici 1" or "01_x.pdf"."""
    found = NUMBERED.findall(name) + [e.id for e in exercises().values() if e.slug in name]
    return next((number.zfill(2) for number in found if number.zfill(2) in exercises()), None)


def clean_name(text: str) -> str:
    """A name on one line, with its accents composed and nothing invisible in it."""
    words = unicodedata.normalize("NFC", text).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:120].strip()


def _recognise(code: str) -> tuple[str, ...]:
    """The exercises whose first name it defines or, failing that, those that it checks."""
    defined, checked = _defined(code), _checked(code)
    answered = {id for id, exercise in exercises().items() if exercise.names[0] in defined}
    if len(answered) > 1:  # one statement may give a helper the name that another asks for
        given = {name for id in answered for name in _helpers_of(id)}
        answered = {id for id in answered if id in checked or find(id).names[0] not in given}
    is_handout = checked or "ALUMNE" in defined  # a lesson may use an exercise's names
    return tuple(sorted(answered or checked)) if is_handout else ()


@cache
def _helpers_of(id: str) -> set[str]:
    statements = [name for name in course_files(("exercises",)) if name.stem == find(id).slug]
    cells = [cell for name in statements for cell in read_cells(handout(name))[0]]
    return _defined("\n".join(cells)) - {*find(id).names}


def _defined(code: str) -> set[str]:
    return {function or variable for function, variable in DEFINITION.findall(code)}


def _checked(code: str) -> set[str]:
    return {number.zfill(2) for number in CHECK_CALL.findall(code)} & exercises().keys()
