"""Turns files and verdicts into each student's marks, and says which exercises count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from docubot.classroom.catalog import Exercise, exercises
from docubot.classroom.grading.attribution import Attribution, Question
from docubot.classroom.grading.files import File, Parts
from docubot.classroom.grading.lists import ClassList, Person
from docubot.classroom.grading.names import key
from docubot.classroom.grading.notebook import exercise_named
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.output import ASSIGNMENTS
from docubot.classroom.grading.tables import parse_number, rounded
from docubot.classroom.grading.verdicts import Verdicts
from docubot.editions import _

Cells = dict[str, str]


@dataclass
class Record:
    """What is kept of a student from one run to the next."""

    typed: Cells = field(default_factory=dict)  # the instructor's cells of notes.csv
    seen: dict[str, list[str] | None] = field(default_factory=dict)  # `work`, as each was typed
    work: list[str] | None = None  # the notebooks that there were
    computed: Cells = field(default_factory=dict)  # the marks, with nothing typed
    row: Cells = field(default_factory=dict)
    files: list[str] = field(default_factory=list)


@dataclass
class Mark:
    exercise: Exercise
    state: str = "no_lliurat"  # or corregit, interromput, illegible, sense_assignar
    file: File | None = None
    verdict: Outcome | None = None
    late: bool = False
    typed: Decimal | None = None  # the instructor's points

    @property
    def points(self) -> Decimal | None:
        if self.typed is None and self.verdict and self.state in ("corregit", "interromput"):
            return Decimal(self.verdict.points)
        return self.typed

    @property
    def is_open(self) -> bool:
        return self.points is None and self.state != "no_lliurat"


@dataclass(eq=False)
class Student:
    person: Person
    name: str  # unique in the class
    files: list[File] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    doubts: list[str] = field(default_factory=list)

    def score(self, ids: Collection[str], out_of: Decimal = Decimal(10)) -> Decimal | None:
        """None rather than a figure that an unread or unassigned file may make wrong."""
        marks = [self.marks[id] for id in ids]
        if not marks or any(mark.is_open for mark in marks):
            return None
        points = sum(mark.points or 0 for mark in marks)
        return rounded(out_of * points / sum(mark.exercise.maximum for mark in marks))

    def grade(self, counted: Collection[str]) -> Decimal | None:
        typed = self.record.typed.get("nota")
        return parse_number(typed) if typed else self.score(counted)


class Gradebook:
    def __init__(self, who: Attribution, verdicts: Verdicts, lists: Sequence[ClassList]) -> None:
        self.who, self.verdicts, self.lists = who, verdicts, lists
        self.notices: list[str] = []  # for the top of the class page
        self.counted: list[str] = []  # the exercises that make up `nota`
        self.same_answers: list[tuple[str, list[Student]]] = []
        self.returned: Cells = {}  # the files made for a platform, and what each holds
        self._late = {
            key(entry.groups[0]) if entry.groups else entry.participant
            for found in lists
            for entry in found.entries
            if entry.late
        }
        self.all = {p: Student(p, label) for p, label in who.roster.labels().items()}
        self.students = [s for s in self.all.values() if not s.person.anonymous]
        self.questions = dict(who.questions)
        self._answering = {sender for file, sender in who.senders.items() if file.may_be_an_answer}
        for file, sender in who.senders.items():
            for person in who.owners.get(file, ()):
                self.all[person].files.append(file)
                if person.anonymous and self.students:  # it is one of them
                    self.questions[file] = Question(sender.label, _("és anònim"), [])
        self.students = sorted(self.students or self.all.values(), key=lambda s: key(s.name))
        # A download asks for the exercises that are in half of its hand-ins, if any are.
        self._found: dict[Parts, Counter[str]] = defaultdict(Counter)
        hand_ins: Counter[Parts] = Counter()
        for sender, files in who.sent.items():
            answered = {id for file in files for id in self.started(file)}
            self._found[sender.place].update(answered)
            hand_ins[sender.place] += bool(answered)
        self.asked = {
            place: {id for id, n in found.items() if 2 * n >= hand_ins[place]} or set(found)
            for place, found in self._found.items()
        }
        for student in self.all.values():
            student.marks = {id: self._mark(student, e) for id, e in exercises().items()}
        self._leave_open()
        self.starters = self._starters()
        if not who.roster.is_closed and any(map(self._is_joined_by_name, self.students)):
            self.notices.append(
                _(
                    "He ajuntat baixades diferents només pel nom: si dos alumnes es diuen igual, "
                    "poden compartir fila. Afegeix la llista de la classe per distingir-los."
                )
            )

    def _is_joined_by_name(self, student: Student) -> bool:
        senders = {self.who.senders[file] for file in student.files}
        return len({sender.user or sender.place for sender in senders}) > 1

    def started(self, file: File) -> set[str]:
        return {id for id, verdict in self.verdicts[file].items() if verdict.started}

    def _starters(self) -> Counter[str]:
        """How many have started each exercise. Each unassigned hand-in is one more."""
        hand_ins = defaultdict(list)
        for file, question in self.questions.items():
            hand_ins[question.label].append(file)
        sent = [*(student.files for student in self.students), *hand_ins.values()]
        return Counter(id for files in sent for id in set().union(*map(self._begun, files)))

    def count(self, chosen: list[str], before: list[str]) -> None:
        """The instructor's choice or else what half the class has started."""
        started, size = self.starters, len(self.students)
        half = {id for id, n in started.items() if 2 * n >= size}
        usual = {id for id in half if started[id] > 1} or half  # in a class of two
        self.counted = counted = [id for id in exercises() if id in (chosen or usual)]
        if before and counted != before:
            self.notices.append(
                _("Han canviat els exercicis que compten. Eren: {before}.").format(
                    before=" ".join(before)
                )
            )
        for id in sorted(started.keys() - counted):
            self.notices.append(
                _(
                    "L'exercici {id} (començat per {started} de {size}) no compta per a la nota. "
                    "Per comptar-lo: `--exercicis {valor}`."
                ).format(
                    id=id, started=started[id], size=size, valor=" ".join(sorted([*counted, id]))
                )
            )

    def _begun(self, file: File) -> set[str]:
        """An unreadable file counts only if it is clear what it answers."""
        unread = self.stands_for(file)
        return self.started(file) | (unread if len(unread) == 1 else set())

    def stands_for(self, file: File) -> set[str]:
        """What an unreadable file may answer: what its name says, or what its download asks for."""
        sender = self.who.senders[file]
        if not file.problem or not (file.may_be_an_answer or sender not in self._answering):
            return set()
        by_hand = sender.kind in ("folder", "loose")  # such a folder may hold the whole term
        asked = (self._found if by_hand else self.asked)[sender.place] or exercises()
        named = {exercise_named(file.parts[-1]) or ""} - {""}
        return named & {*asked} or named | {*asked}

    def _mark(self, student: Student, exercise: Exercise) -> Mark:
        id = exercise.id
        tries = {f: self.verdicts[f][id] for f in student.files if id in self.started(f)}
        unread = [f for f in student.files if f.problem and id in self.stands_for(f)]
        if not tries:
            return Mark(exercise, "illegible", unread[0]) if unread else Mark(exercise)
        late = {file: self._is_late(file) for file in tries}
        best = max(tries, key=lambda f: (tries[f].points, not late[f], not tries[f].interrupted))
        state = "interromput" if tries[best].interrupted else "corregit"
        unmarked = not all(verdict.result for verdict in tries.values())
        if unmarked and tries[best].points < exercise.maximum:
            state = "illegible"
        return Mark(exercise, state, best, tries[best], late[best])

    def _is_late(self, file: File) -> bool:
        sender = self.who.senders[file]
        return sender.late or sender.participant in self._late or key(sender.name) in self._late

    def _leave_open(self) -> None:
        """An unassigned file blanks the marks that it would raise."""
        if labels := {question.label for question in self.questions.values()}:
            self.notices.append(
                _(
                    "Lliuraments que no sé de qui són: {n}. Les notes que podrien canviar són en "
                    "blanc fins que ho escriguis a `{assignments}`."
                ).format(n=len(labels), assignments=ASSIGNMENTS)
            )
        for file, question in self.questions.items():
            could = {id: exercises()[id].maximum for id in self.stands_for(file)} | {
                id: verdict.points if verdict.result else exercises()[id].maximum
                for id, verdict in self.verdicts[file].items()
            }
            candidates = [self.all[p] for p in question.candidates if p in self.all]
            for student in candidates if question.candidates else self.students:
                for id, points in could.items():
                    if points > (student.marks[id].points or 0):
                        student.marks[id].state = "sense_assignar"
