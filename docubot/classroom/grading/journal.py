"""All that a notebook's process tells its parent: lines of JSON, in a file outside its folder.

Each line is written before the step that it announces, so it outlives a crash. The notebook can
write there too, so the result is signed with a key that it is not given.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import NoReturn

from docubot.classroom.report import Result, clean, make_result

# A code cell, from 1, and a top-level statement in it (0 while it is being compiled); or a check.
Step = tuple[int, int] | str
BETWEEN_CHECKS = "between checks"

MAX_BYTES = 4 * 2**20
MAX_EVENTS = 50


@dataclass(frozen=True)
class Event:
    kind: str
    step: Step | None = None
    detail: str = ""


def signed(result: object, key: str) -> list[str]:
    text = json.dumps(result, sort_keys=True)
    return [text, blake2b(text.encode(), key=key.encode()).hexdigest()]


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

    def write(self, key: str, value: object) -> None:
        self._file.write(json.dumps([key, value]).encode() + b"\n")


@dataclass
class Journal:
    step: Step | None = None  # the last one begun; None until the student's code starts
    notes: list[Event] = field(default_factory=list)
    stop: Event = Event("crash")  # why it ended, in case that was too soon
    result: Result | None = None
    killed: bool = False  # by the system or a person, and not for passing a limit


def read(path: Path, key: str) -> Journal:
    """Student code ran in the process that wrote this, so no line is taken on trust."""
    journal = Journal()
    with path.open("rb") as file:
        lines = file.read(MAX_BYTES).splitlines()
    for line in lines:
        with suppress(Exception):
            match json.loads(line):
                case ["step", [int(cell), int(statement)]]:
                    journal.step = (cell, statement)
                case ["step", str(check)]:
                    journal.step = clean(check)
                case ["note", [str(kind), str(detail)]]:
                    if sum(note.kind == kind for note in journal.notes) < MAX_EVENTS:
                        journal.notes.append(Event(kind, journal.step, clean(detail)))
                case ["abandoned", [str(kind), str(detail)]]:
                    journal.stop = Event(kind, journal.step, clean(detail))
                case ["result", [str(text), _] as told] if told == signed(json.loads(text), key):
                    r = json.loads(text)
                    journal.result = make_result(
                        r["exercise"], r["student"], r["checks"], r["free_text"]
                    )
                case ["result", _]:
                    return Journal(journal.step or (1, 0), journal.notes, Event("forged"))
    return journal
