"""A student's marks, and the grade that they make."""

from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal

from docubot.classroom.catalog import MAXIMUM, Exercise
from docubot.classroom.grading.files import File
from docubot.classroom.grading.lists import Person
from docubot.classroom.grading.memory import Record, Row
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.tables import rounded
from docubot.editions import _

OPEN = {"illegible": _("no s'ha pogut corregir"), "sense_assignar": _("hi ha un dubte obert")}


@dataclass
class Mark:
    exercise: Exercise
    state: str = "no_lliurat"  # or corregit, interromput, illegible, sense_assignar
    file: File | None = None
    verdict: Outcome | None = None
    late: bool = False
    weight: Decimal = Decimal(1)
    typed: Decimal | None = None  # the instructor's points
    excused: bool = False
    comment: str = ""
    is_overtaken: bool = False  # work came after the points were typed, and nobody has seen it

    @property
    def computed(self) -> Decimal | None:
        return Decimal(self.verdict.points) if self.verdict and self.verdict.result else None

    @property
    def is_decided(self) -> bool:
        return self.excused or self.typed is not None

    @property
    def points(self) -> Decimal | None:
        """As far as is known."""
        return self.typed if self.is_decided else self.computed

    @property
    def is_open(self) -> bool:
        """Whether an unread or unassigned file may yet raise it."""
        return self.state in OPEN and not self.is_decided


@dataclass(eq=False)
class Student:
    person: Person
    name: str  # unique in the class
    files: list[File] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    typed: Row = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    doubts: list[str] = field(default_factory=list)

    def score(self, ids: Collection[str], out_of: Decimal = Decimal(MAXIMUM)) -> Decimal | None:
        """The weighted mean of what is known, less the exercises that were excused."""
        marks = [self.marks[id] for id in ids if not self.marks[id].excused]
        earned = sum(mark.weight * (mark.points or 0) for mark in marks)
        possible = sum(mark.weight * mark.exercise.maximum for mark in marks)
        return rounded(out_of * earned / possible) if marks else None

    def is_open(self, ids: Collection[str]) -> bool:
        return any(self.marks[id].is_open for id in ids)

    def grade(self, counted: Collection[str]) -> Decimal | None:
        return Decimal(str(self.typed["grade"])) if "grade" in self.typed else self.score(counted)

    def is_provisional(self, counted: Collection[str]) -> bool:
        return "grade" not in self.typed and self.is_open(counted)

    @property
    def notice(self) -> str:
        reason = _("{id} és provisional: {why}.")
        marks = [(id, mark) for id, mark in self.marks.items() if mark.is_open]
        reasons = [reason.format(id=id, why=OPEN[mark.state]) for id, mark in marks]
        return " ".join(reasons + self.doubts).replace("`", "")
