"""Reads a notebook's code, and tells from its content which exercise it answers."""

import json
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from docubot.classroom.catalog import exercises, find
from docubot.classroom.material import handout

MAX_CODE = 200_000  # characters; an exercise has some 3,000

HEADING = re.compile(r"# Exercici (\d\d)\b")
LESSON_HEADING = re.compile(r"# (Lliçó )?\d\d · ")
CHECK_CALL = re.compile(r"""^[ \t]*(?:docubot\.)?comprovar\([ "']*(\d\d?)""", re.MULTILINE)
DEFINITION = re.compile(r"^(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *[:=])", re.MULTILINE)
SIGNATURE = re.compile(r"""^ALUMNE *= *(["'])(.*?)\1""", re.MULTILINE)
UNQUOTED_SIGNATURE = re.compile(r"^ALUMNE *= *(\w+(?: \w+)+) *(?:#|$)", re.MULTILINE)
SIGNATURE_IN_JSON = re.compile(r"""ALUMNE *= *(\\"|')(.{0,500}?)\1""")
NUMBERED = re.compile(r"(?:^(?=\d\d)|ex(?:ercici|ercise)?[ _-]?)(\d\d?)(?![a-z\d])", re.IGNORECASE)


class Unreadable(Exception):
    """Says, in Catalan, why a file cannot be marked."""


@dataclass(frozen=True)
class Notebook:
    cells: tuple[str, ...]  # only the code: stored outputs and metadata never count
    exercises: tuple[str, ...]  # more than one if the student has joined several
    signature: str  # ALUMNE
    markdown: tuple[str, ...] = ()  # the other cells, in case an answer has become one

    @property
    def untouched(self) -> bool:
        """Still as it was handed out, whether or not it was run or signed."""
        return _work(self.cells) == _starter(self.exercises[0])


def read_notebook(data: bytes) -> Notebook:
    if not data.strip():
        raise Unreadable("el fitxer és buit")
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(data)["cells"]]
    except UnicodeDecodeError:
        raise Unreadable("el quadern no està desat en UTF-8") from None
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise Unreadable("no és un quadern de Jupyter") from None
        raise Unreadable(f"el quadern està tallat o malmès (línia {error.lineno})") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Unreadable("no té l'estructura d'un quadern de Jupyter") from None
    code = tuple(source for kind, source in cells if kind == "code")
    text = "\n".join(code)
    if len(text) > MAX_CODE:
        raise Unreadable(f"el quadern té més de {MAX_CODE // 1000} mil caràcters de codi")
    answered = _recognise(text, "\n".join(source for kind, source in cells if kind == "markdown"))
    if not answered:
        raise Unreadable("és un quadern, però no és cap exercici del curs")
    signatures = [name for _, name in SIGNATURE.findall(text) if name.strip()]
    signatures = signatures or UNQUOTED_SIGNATURE.findall(text)
    others = tuple(source for kind, source in cells if kind != "code")
    return Notebook(code, answered, clean_name(signatures[-1]) if signatures else "", others)


def guess_exercise(name: str, data: bytes = b"") -> str | None:
    """What an unreadable file was meant to be, from what is left of it or else from its name."""
    found = HEADING.findall(data[:4096].decode(errors="replace")) + NUMBERED.findall(name)
    found += [exercise.id for exercise in exercises().values() if exercise.slug in name]
    return next((number.zfill(2) for number in found if number.zfill(2) in exercises()), None)


def guess_signature(data: bytes) -> str:
    """ALUMNE, from what is left of a broken notebook."""
    if found := SIGNATURE_IN_JSON.search(data[:65536].decode(errors="replace")):
        with suppress(ValueError):
            return clean_name(json.loads(f'"{found[2]}"'))
    return ""


def clean_name(text: str) -> str:
    """A name on one line, with its accents composed and nothing invisible in it."""
    words = unicodedata.normalize("NFC", text).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:120].strip()


def _work(cells: tuple[str, ...]) -> list[str]:
    lines = (line.strip() for cell in cells for line in cell.splitlines())
    return [line for line in lines if line and not line.startswith(("ALUMNE", "#"))]


@cache
def _starter(id: str) -> list[str] | None:
    with suppress(FileNotFoundError):  # a new exercise, with no notebook yet
        return _work(read_notebook(handout(Path("exercises", f"{find(id).slug}.ipynb"))).cells)
    return None


def _recognise(code: str, prose: str) -> tuple[str, ...]:
    """Two signs of the three settle it. Failing that, the answers weigh more than the labels."""
    defined = {function or variable for function, variable in DEFINITION.findall(code)}
    answered = {id for id, exercise in exercises().items() if exercise.names[0] in defined}
    titled = set(HEADING.findall(prose)) & exercises().keys()
    checked = {number.zfill(2) for number in CHECK_CALL.findall(code)} & exercises().keys()
    if LESSON_HEADING.match(prose) and not checked:  # a lesson may use an exercise's names
        return ()
    signs = Counter([*answered, *titled, *checked])
    settled = {id for id, count in signs.items() if count > 1}
    if answered and not settled & answered:  # answers pasted into another exercise's notebook
        settled |= answered
    return tuple(sorted(settled or titled or checked))
