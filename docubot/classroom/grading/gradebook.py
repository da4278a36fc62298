"""Turns files and outcomes into each student's marks, and lists what needs a person."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from docubot.classroom.catalog import Exercise
from docubot.classroom.grading.files import COURSE_MATERIAL, File
from docubot.classroom.grading.layouts import alike, alike_pairs, folded, slips
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.roster import Outcomes, Person, roster, signature

State = Literal["corregit", "interromput", "no_lliurat", "illegible"]
Suspects = dict[tuple[int, int], str]  # why two students, by position, may be one person
# What an answer comes in, unlike a picture or a data file sent along with one.
ANSWER_FORMATS = (".ipynb", ".pdf", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass(frozen=True)
class Mark:
    exercise: Exercise
    state: State
    file: File | None = None
    outcome: Outcome | None = None

    @property
    def points(self) -> int | None:
        return self.outcome.points if self.outcome and self.outcome.result else None


@dataclass
class Student(Person):
    marks: list[Mark] = field(default_factory=list)
    fates: dict[File, str] = field(default_factory=dict)  # what became of each file

    @property
    def handed(self) -> list[File]:
        return [file for own in self.files.values() for file in own if not file.is_folder]

    @property
    def grade(self) -> Decimal | None:
        """Out of 10. None rather than a figure that an unread file or a guess may make wrong."""
        if not self.marks or self.guessed or any(m.state == "illegible" for m in self.marks):
            return None
        points = Decimal(10 * sum(mark.points or 0 for mark in self.marks))
        maximum = sum(mark.exercise.maximum for mark in self.marks)
        return (points / maximum).quantize(Decimal("0.01"), ROUND_HALF_UP)


def gradebook(
    files: Sequence[File], outcomes: Outcomes, counted: Sequence[Exercise]
) -> list[Student]:
    students = [Student(**vars(person)) for person in roster(files, outcomes)]
    for student in students:
        student.marks = [_mark(exercise, student, outcomes, counted) for exercise in counted]
        student.fates = {file: _fate(file, student.marks, outcomes) for file in student.handed}
        student.doubts += _doubts(student, outcomes)
    for (one, other), why in sorted((_similar(students) | _misspelt(students)).items()):
        students[one].doubts.append(
            f"{why}, i potser és la mateixa persona que «{students[other].name}»."
        )
    return students


def _similar(students: Sequence[Student]) -> Suspects:
    names = [(n, name) for n, s in enumerate(students) for name in {o.name for o in s.files}]
    pairs = {(names[a][0], names[b][0]) for a, b in alike_pairs([name for _, name in names])}
    return {
        (a, b): "Li falten exercicis"
        for a, b in pairs
        if students[a].may_be(students[b])
        and any(mark.state == "no_lliurat" for mark in students[a].marks)
    }


def _misspelt(students: Sequence[Student]) -> Suspects:
    """Whatever they answer, since the slip may be in a second try at the same exercise."""
    names = {(n, o) for n, student in enumerate(students) for o in student.files if not o.unnamed}
    holders: dict[str, set[int]] = defaultdict(set)
    for n, owner in names:
        for slip in slips(owner.name):
            holders[slip].add(n)
    return {
        pair: "El nom només canvia per una lletra o dues"
        for a, owner in names
        if not owner.id and not any(map(str.isdigit, owner.name))  # an ALUMNE, but not "Alumne 2"
        for b in set().union(*(holders[slip] for slip in slips(owner.name)))
        if folded(owner.name) not in {folded(other.name) for other in students[b].files}
        for pair in [(a, b), (b, a)]
    }


def _mark(
    exercise: Exercise, student: Student, outcomes: Outcomes, counted: Sequence[Exercise]
) -> Mark:
    unread = [file for file in student.handed if file.meant_for == exercise.id]
    tries = _tries(exercise, student.handed, outcomes)
    if tries and not (unread and all(file.is_untouched for file in tries)):
        file = max(
            tries, key=lambda f: (tries[f].points, not f.is_untouched, not tries[f].interrupted)
        )
        state: State = "interromput" if tries[file].interrupted else "corregit"
        return Mark(exercise, state if tries[file].result else "illegible", file, tries[file])
    unread = unread or [
        file
        for submission in student.files.values()
        for file in submission
        if file.problem and file.meant_for not in {other.id for other in counted}
        if file.path.lower().endswith(ANSWER_FORMATS) or not any(f.notebook for f in submission)
    ]
    return Mark(exercise, "illegible", unread[0]) if unread else Mark(exercise, "no_lliurat")


def _tries(exercise: Exercise, handed: list[File], outcomes: Outcomes) -> dict[File, Outcome]:
    return {f: outcomes[f][exercise.id] for f in handed if exercise.id in outcomes.get(f, {})}


def _fate(file: File, marks: list[Mark], outcomes: Outcomes) -> str:
    if not file.notebook:
        return f"no corregit: {file.problem}"
    chosen = {mark.exercise.id for mark in marks if mark.file is file}
    fates = []
    for id in file.notebook.exercises:
        outcome = outcomes.get(file, {}).get(id)
        if outcome is None:
            fates.append(f"exercici {id}: no compta en aquesta correcció")
        else:
            points = (
                f"{outcome.points}/{outcome.result['maximum']}" if outcome.result else "sense nota"
            )
            fates.append(
                f"exercici {id}: {points}{'' if id in chosen else ', i en compta un altre'}"
            )
    return "; ".join(fates)


def _doubts(student: Student, outcomes: Outcomes) -> Iterator[str]:
    for owner, files in student.files.items():
        for file in files:
            if file.problem == COURSE_MATERIAL and all(m.file is not file for m in student.marks):
                continue
            signed = signature(file, outcomes)
            if file.problem:
                yield f"No he pogut corregir `{file.path}`: {file.problem}."
            elif owner.unnamed:
                yield f"No sé de qui és `{file.path}`: no hi ha cap nom a `ALUMNE`."
            elif signed and not owner.name.isdecimal() and not alike(owner.name, signed):
                yield f"A `{file.path}`, `ALUMNE` diu un altre nom: «{signed}»."
            if file.notebook and len(file.notebook.exercises) > 1:
                yield f"`{file.path}` barreja els exercicis {', '.join(file.notebook.exercises)}."
    for mark in student.marks:
        tries = _tries(mark.exercise, student.handed, outcomes)
        if mark.file and len(tries) > 1:
            yield (
                f"Exercici {mark.exercise.id}: hi ha {len(tries)} quaderns. "
                f"Compta el que té més punts, `{mark.file.path}`."
            )
        for doubt in mark.outcome.doubts() if mark.outcome else []:
            yield f"Exercici {mark.exercise.id}: {doubt[0].lower()}{doubt[1:]}"
