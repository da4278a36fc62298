"""What a results folder keeps from one run to the next."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from docubot.classroom.grading.output import WORKBOOK
from docubot.classroom.grading.sheets import Additions, Cell, Grid
from docubot.editions import _
from docubot.errors import ErrorDocuBot

MARKS, EXERCISES, TASKS, QUESTIONS, CHANGES = "marks", "exercises", "tasks", "questions", "changes"
YES, NO, NOBODY, RESIT, EXCUSED = "sí", "no", "ningú", "recuperació", "EX"
OWN = "+"  # begins the key of a column that the instructor has added

Row = dict[str, Cell]


@dataclass
class Record:
    """A student, under one of the names that their row has had."""

    email: str = ""
    files: list[str] = field(default_factory=list)
    shown: dict[str, list[float]] = field(default_factory=dict)  # every computed mark, by column
    work: list[str] | None = None  # the notebooks that there were
    seen: dict[str, list[str]] = field(default_factory=dict)  # `work`, as each mark was typed
    counted: list[str] = field(default_factory=list)  # what counted when the grade last stood


@dataclass
class Layout:
    """Where things were in one of our sheets. A gap has an empty key or label."""

    above: Grid = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass
class Memory:
    # The instructor's cells, by sheet, row and column. They outlive a deleted row or workbook.
    typed: dict[str, dict[str, Row]] = field(default_factory=dict)
    own_columns: dict[str, list[str]] = field(default_factory=dict)
    own_sheets: dict[str, Grid] = field(default_factory=dict)
    added: list[str] = field(default_factory=list)  # the formulas and notes, to tell if any goes
    version: int = 0  # of `typed`; each workbook carries the one that it was written with
    last_read: int = 0  # a workbook of an earlier version has missed some decision
    former: list[str] = field(default_factory=list)  # what cells held before they were changed
    class_list: str = ""
    counted: list[str] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    digests: dict[str, list[str]] = field(default_factory=dict)  # of the CSV files

    def __post_init__(self) -> None:
        """What lasts for one run only."""
        self.places: dict[tuple[str, str, str], str] = {}  # where each typed cell is
        self._before = self._decisions()
        self.additions = Additions()
        self.layouts: dict[str, Layout] = {}  # only if something depends on them
        self.language = ""  # of those layouts, since a formula may name a sheet
        self.notices: list[str] = []
        self.inherited: dict[str, str] = {}  # whose each file was in an earlier format

    def rows(self, sheet: str) -> dict[str, Row]:
        return self.typed.setdefault(sheet, {})

    def text(self, sheet: str, row: str, column: str) -> str:
        return str(self.rows(sheet).get(row, {}).get(column, ""))

    def state(self, sheet: str, row: str, column: str, cell: Cell) -> None:
        """Sets a cell, or clears it."""
        if (before := self.text(sheet, row, column)) not in ("", str(cell)):
            self.former.append(ascii((sheet, row, column, before)))
        cells = self.rows(sheet).pop(row, {}) | {column: cell}
        if filled := {key: value for key, value in cells.items() if value != ""}:
            self.rows(sheet)[row] = filled

    def rename(self, before: str, now: str) -> None:
        """A student keeps their row under a new name."""
        labels = self.layouts.get(MARKS, Layout()).labels
        if before != now and before in labels:
            labels[labels.index(before)] = "" if now in labels else now

    def fault(self, sheet: str, row: str, column: str, problem: str) -> ErrorDocuBot:
        return ErrorDocuBot(f"{WORKBOOK}, {self.places.get((sheet, row, column), row)}: {problem}")

    def note_version(self) -> None:
        if self._decisions() != self._before:
            self.version += 1
        self.version = max(self.version, self.last_read)

    def _decisions(self) -> str:
        filled = {sheet: rows for sheet, rows in self.typed.items() if rows}
        return json.dumps([filled, self.added], sort_keys=True)

    def refuse_edited_tables(self, out: Path) -> None:
        for name, digests in self.digests.items():
            if (out / name).is_file() and digest((out / name).read_bytes()) not in digests:
                problem = _(
                    "{table} ha canviat, però els CSV només són resultats. Escriu els teus canvis "
                    "a {workbook}, esborra aquest CSV i torna a corregir."
                )
                raise ErrorDocuBot(problem.format(table=out / name, workbook=out / WORKBOOK))

    def note_tables(self, out: Path, files: dict[str, bytes]) -> None:
        """The tables that are there stay valid until the next run, in case this one is cut."""
        tables = {name: data for name, data in files.items() if name.endswith(".csv")}
        self.digests = {name: [digest(data)] for name, data in tables.items()}
        for name in (name for name in tables if (out / name).is_file()):
            self.digests[name].append(digest((out / name).read_bytes()))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
