"""Turns files and outcomes into each student's marks, and lists what needs a person."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from docubot.classroom.catalog import Exercise
from docubot.classroom.grading.files import File
from docubot.classroom.grading.layouts import Owner, alike, folded, loose_owner, owners, unaccented
from docubot.classroom.grading.notebook import clean_name
from docubot.classroom.grading.outcome import Outcome

State = Literal["corregit", "interromput", "no_lliurat", "illegible"]
Outcomes = Mapping[File, Mapping[str, Outcome]]


@dataclass(frozen=True)
class Mark:
    exercise: Exercise
    state: State
    file: File | None = None
    outcome: Outcome | None = None

    @property
    def points(self) -> int | None:
        return self.outcome.points if self.outcome else None

    @property
    def unknown(self) -> bool:
        """Something was handed in, and nobody has seen what it is worth."""
        return self.state != "no_lliurat" and not (self.outcome and self.outcome.result)


@dataclass
class Student:
    name: str
    files: dict[Owner, list[File]]
    marks: list[Mark] = field(default_factory=list)
    fates: dict[File, str] = field(default_factory=dict)  # what became of each file
    doubts: list[str] = field(default_factory=list)

    @property
    def grade(self) -> Decimal | None:
        """Out of 10. None rather than a figure that an unread file would make too low."""
        if not self.marks or any(mark.unknown for mark in self.marks):
            return None
        points = Decimal(10 * sum(mark.points or 0 for mark in self.marks))
        maximum = sum(mark.exercise.maximum for mark in self.marks)
        return (points / maximum).quantize(Decimal("0.01"), ROUND_HALF_UP)


def gradebook(
    files: Sequence[File], outcomes: Outcomes, counted: Sequence[Exercise]
) -> list[Student]:
    students = [
        student
        for _, namesakes in sorted(_by_name(files, outcomes).items())
        for student in _tell_apart(namesakes, outcomes)
    ]
    students.sort(key=lambda student: unaccented(student.name))
    for student in students:
        handed = [file for own in student.files.values() for file in own if not file.is_folder]
        student.marks = [_mark(exercise, handed, outcomes, counted) for exercise in counted]
        student.fates = {file: _fate(file, student.marks, outcomes) for file in handed}
        student.doubts += _doubts(student, handed, outcomes)
    return students


def _by_name(files: Sequence[File], outcomes: Outcomes) -> dict[str, dict[Owner, list[File]]]:
    found: dict[str, dict[Owner, list[File]]] = defaultdict(lambda: defaultdict(list))
    first_with_code: dict[object, Owner] = {}
    for file, owner in owners(files):
        if not owner:
            owner = loose_owner(file, _signature(file, outcomes))
            if file.notebook and not owner.unnamed:  # the same signed notebook, sent twice
                owner = first_with_code.setdefault(file.notebook.cells, owner)
        found[folded(owner.name)][owner].append(file)
    return found


def _tell_apart(namesakes: dict[Owner, list[File]], outcomes: Outcomes) -> list[Student]:
    """Equal names are one person, unless their ids differ or both answer the same exercise."""

    def best_first(owner: Owner) -> tuple[bool, int]:
        points = (o.points for file in namesakes[owner] for o in outcomes.get(file, {}).values())
        return not owner.id, 0 if owner.id else -sum(points)

    def may_join(student: Student, owner: Owner) -> bool:
        if owner.id.isdecimal() and any(other.id == owner.id for other in student.files):
            return True  # the same download twice, as a zip and unpacked
        return not any(
            other.roll == owner.roll or _answered(files) & _answered(namesakes[owner])
            for other, files in student.files.items()
        )

    students: list[Student] = []
    for owner in sorted(namesakes, key=best_first):
        student = next((student for student in students if may_join(student, owner)), None)
        if student is None:
            students.append(student := Student(owner.name or "(sense nom)", {}))
        student.files[owner] = namesakes[owner]
    if len(students) > 1:
        ids = [next(iter(student.files)).id for student in students]
        if not all(map(str.isdecimal, ids)) or len(set(ids)) < len(ids):
            ids = [str(number) for number in range(1, len(ids) + 1)]
        for student, id in zip(students, ids, strict=True):
            student.name += f" ({id})"
            student.doubts.append(
                f"Hi ha {len(students)} lliuraments amb aquest nom, i els he deixat separats. "
                "Mira si són de persones diferents."
            )
    return students


def _answered(files: list[File]) -> set[str]:
    return {id for file in files if file.notebook for id in file.notebook.exercises}


def _signature(file: File, outcomes: Outcomes) -> str:
    """ALUMNE as it was when the notebook ended or, failing that, as it is written."""
    ran = [o.result["student"] for o in outcomes.get(file, {}).values() if o.result]
    return clean_name(next(iter(ran), "")) or (file.notebook.signature if file.notebook else "")


def _mark(
    exercise: Exercise, handed: list[File], outcomes: Outcomes, counted: Sequence[Exercise]
) -> Mark:
    if tries := _tries(exercise, handed, outcomes):
        file = max(tries, key=lambda file: (tries[file].points, not tries[file].interrupted))
        return Mark(
            exercise, "interromput" if tries[file].interrupted else "corregit", file, tries[file]
        )
    nothing_read = not any(file.notebook for file in handed)
    unread = [file for file in handed if file.meant_for == exercise.id] or [
        file
        for file in handed
        if file.problem and file.meant_for not in {other.id for other in counted}
        if nothing_read or file.path.lower().endswith((".ipynb", ".zip"))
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


def _doubts(student: Student, handed: list[File], outcomes: Outcomes) -> Iterator[str]:
    for owner, files in student.files.items():
        for file in files:
            signature = _signature(file, outcomes)
            if file.problem:
                yield f"No he pogut corregir `{file.path}`: {file.problem}."
            elif owner.unnamed:
                yield f"No sé de qui és `{file.path}`: no hi ha cap nom a `ALUMNE`."
            elif signature and not owner.name.isdecimal() and not alike(owner.name, signature):
                yield f"A `{file.path}`, `ALUMNE` diu un altre nom: «{signature}»."
            if file.notebook and len(file.notebook.exercises) > 1:
                yield f"`{file.path}` barreja els exercicis {', '.join(file.notebook.exercises)}."
    for mark in student.marks:
        tries = _tries(mark.exercise, handed, outcomes)
        if mark.file and len(tries) > 1:
            yield (
                f"Exercici {mark.exercise.id}: hi ha {len(tries)} quaderns. "
                f"Compta el que té més punts, `{mark.file.path}`."
            )
        for doubt in mark.outcome.doubts() if mark.outcome else []:
            yield f"Exercici {mark.exercise.id}: {doubt[0].lower()}{doubt[1:]}"
