"""All that a notebook's process tells its parent: lines of JSON, in a file outside its folder.

Each line is written before the step that it announces, so it outlives a crash.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from docubot.classroom.catalog import MAXIMUM
from docubot.classroom.report import SIGNS, CheckResult, Result

# A code cell, from 1, and a top-level statement in it (0 while it is being compiled); or a check.
Step = tuple[int, int] | str
LOADING_CHECKS = "loading the checks"

MAX_BYTES = 4 * 2**20
MAX_TEXT = 5000
MAX_EVENTS = 50


@dataclass(frozen=True)
class Event:
    kind: str
    step: Step | None
    detail: str = ""


class Writer:
    def __init__(self, path: Path) -> None:
        self._file = path.open("ab", buffering=0)
        self._noted: set[str] = set()

    def step(self, step: Step) -> None:
        self._noted.clear()
        self.write("step", step)

    def note(self, kind: str, detail: str = "") -> None:
        if kind not in self._noted:
            self._noted.add(kind)
            self.write("note", [kind, detail[:300]])

    def abandon(self, kind: str, detail: str = "") -> NoReturn:
        """Ends the process, which no `except` can prevent."""
        self.write("abandoned", [kind, detail[:300]])
        os._exit(1)

    def result(self, result: Result) -> None:
        self.write("result", _checked(result))

    def write(self, key: str, value: object) -> None:
        self._file.write(json.dumps([key, value]).encode() + b"\n")


@dataclass
class Journal:
    step: Step | None = None  # the last one begun; None until the student's code starts
    notes: list[Event] = field(default_factory=list)
    abandoned: Event | None = None
    result: Result | None = None
    gaps: list[str] | None = None  # from the probe


def read(path: Path) -> Journal:
    """Student code ran in the process that wrote this, so no line is taken on trust."""
    journal = Journal()
    with path.open("rb") as file:
        lines = file.read(MAX_BYTES).splitlines()
    for line in lines:
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            match json.loads(line):
                case ["step", [int(cell), int(statement)]]:
                    journal.step = (cell, statement)
                case ["step", str(check)]:
                    journal.step = _text(check)
                case ["note", [str(kind), str(detail)]] if len(journal.notes) < MAX_EVENTS:
                    journal.notes.append(Event(kind, journal.step, _text(detail)))
                case ["abandoned", [str(kind), str(detail)]]:
                    journal.abandoned = Event(kind, journal.step, _text(detail))
                case ["result", result] if isinstance(journal.step, str):
                    journal.result = _checked(result)
                case ["gaps", list(gaps)]:
                    journal.gaps = list(map(_text, gaps))
    return journal


def _checked(result: Any) -> Result:
    checks = list(map(_check, result["checks"][:MAX_EVENTS]))
    if sum(check["maximum"] for check in checks) != MAXIMUM:
        raise ValueError("the checks do not add up")
    free_text = list(result["free_text"].items())[:MAX_EVENTS]
    return {
        "exercise": _text(result["exercise"]),
        "student": _text(result["student"]),
        "points": sum(check["points"] for check in checks),
        "maximum": MAXIMUM,
        "checks": checks,
        "free_text": {_text(name): _text(text) for name, text in free_text},
    }


def _check(check: Any) -> CheckResult:
    if check["status"] not in SIGNS or check["maximum"] not in range(MAXIMUM + 1):
        raise ValueError("not a check")
    return {
        "id": _text(check["id"]),
        "title": _text(check["title"]),
        "points": int(check["maximum"]) if check["status"] == "passed" else 0,
        "maximum": int(check["maximum"]),
        "status": check["status"],
        "message": _text(check["message"]),
    }


def _text(text: str) -> str:
    cut = text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 1]}…"
    return cut.encode(errors="replace").decode()
