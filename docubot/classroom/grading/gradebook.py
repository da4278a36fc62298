"""Turns files, verdicts and the instructor's decisions into each student's marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from docubot.classroom.catalog import exercises
from docubot.classroom.grading import memory as kept
from docubot.classroom.grading.attribution import SAME_PERSON, Attribution, Question
from docubot.classroom.grading.files import File, Parts
from docubot.classroom.grading.lists import ClassList, Person
from docubot.classroom.grading.marks import Mark, Student
from docubot.classroom.grading.memory import EXERCISES, MARKS, QUESTIONS, Memory, Record
from docubot.classroom.grading.names import key
from docubot.classroom.grading.notebook import exercise_named
from docubot.classroom.grading.verdicts import Verdicts
from docubot.editions import _
from docubot.errors import ErrorDocuBot


class Gradebook:
    def __init__(
        self, who: Attribution, verdicts: Verdicts, lists: Sequence[ClassList], memory: Memory
    ) -> None:
        self.who, self.verdicts, self.lists, self.memory = who, verdicts, lists, memory
        self.notices = memory.notices  # for the top of the class page
        self.same_answers: list[tuple[str, list[Student]]] = []
        self.changes: dict[str, str] = {}  # what happened to a mark, by its row in the workbook
        self.returned: dict[str, str] = {}  # the files made for a platform, and what each holds
        late = [entry for found in lists for entry in found.entries if entry.late]
        self._late = {key(entry.groups[0]) if entry.groups else entry.participant for entry in late}
        self._answering = {sender for file, sender in who.senders.items() if file.may_be_an_answer}
        self._found: dict[Parts, set[str]] = defaultdict(set)
        self.all = {p: Student(p, label) for p, label in who.roster.labels().items()}
        named = [student for student in self.all.values() if not student.person.anonymous]
        self.students = sorted(named or self.all.values(), key=lambda student: key(student.name))
        # An untouched notebook changes no mark, whoever's it is.
        self.questions = {f: q for f, q in who.questions.items() if f.problem or self.started(f)}
        for file, sender in who.senders.items():
            self._found[sender.place] |= self.started(file)
            for person in who.owners.get(file, ()):
                self.all[person].files.append(file)
                if person.anonymous and named:  # it is one of them
                    self.questions[file] = Question(_("és anònim"), [], sender.label)
        self.left: dict[str, list[Person]] = {}  # who has left the lists, and who they may be now
        self._hand_back()
        for student in self.all.values():
            student.marks = {id: self._decided(student, id) for id in exercises()}
        self._leave_open()
        self.starters = self._starters()
        self.counted = self._count()  # the exercises that make up the grade
        typed = {column[:2] for row in memory.rows(MARKS).values() for column in row}
        self.shown = [id for id in exercises() if id in (*self.counted, *self.starters, *typed)]

    def _hand_back(self) -> None:
        """Gives each student what was typed and recorded under any name that their row has had."""
        memory, roster = self.memory, self.who.roster
        named = {student.name: [student.person] for student in self.all.values()}
        in_doubt = {file.path for file in self.questions}
        before = memory.typed.pop(MARKS, {})
        for name in sorted({*before, *memory.records}, key=lambda name: (name in named, name)):
            record, typed = memory.records.get(name, Record()), before.get(name, {})
            numbered = roster.participants.get(name.rpartition("(")[2].removesuffix(")"))
            clues = (
                roster.with_id(record.email),
                named.get(name) or roster.called(name),
                [numbered] if numbered else [],
            )
            person = next((person for clue in clues if len(clue) == 1 for person in clue), None)
            if person:
                self._give(self.all[person], name, typed, record)
            elif typed:
                memory.rows(MARKS)[name] = typed
            if not person and (typed or in_doubt & set(record.files)):
                self.left[name] = [p for p, s in self.all.items() if s.name not in memory.records]
        self.left |= {self.all[gone].name: new for gone, new in roster.replaced().items()}
        for name in [n for n in self.left if memory.text(QUESTIONS, n + SAME_PERSON, "answer")]:
            del self.left[name]

    def _give(self, student: Student, name: str, typed: kept.Row, record: Record) -> None:
        memory = self.memory
        for column, cell in typed.items():
            is_in_workbook = (MARKS, name, column) in memory.places
            if student.typed.get(column, cell) == cell:
                student.typed[column] = cell
            elif is_in_workbook:
                problem = _("és la mateixa persona que una altra fila, on hi diu «{cell}».")
                raise memory.fault(MARKS, name, column, problem.format(cell=student.typed[column]))
        if student.typed:
            memory.rows(MARKS)[student.name] = student.typed
        memory.rename(name, student.name)
        if name in memory.records:
            student.record = record

    def started(self, file: File) -> set[str]:
        return {id for id, verdict in self.verdicts[file].items() if verdict.started}

    def stands_for(self, file: File) -> set[str]:
        """What an unreadable file may answer: what its name says, or what came along with it."""
        sender = self.who.senders[file]
        is_answer = file.may_be_an_answer or sender not in self._answering
        if not file.problem or not is_answer or file.lacking:
            return set()
        beside = self._found[sender.place] if sender.place else set()
        asked = beside or set().union(*self._found.values()) or {*exercises()}
        named = {exercise_named(file.parts[-1]) or ""} - {""}
        return named & asked or named | asked

    def mark(self, files: Sequence[File], id: str) -> Mark:
        """The best attempt among these files."""
        mark = Mark(exercises()[id], weight=Decimal(self.memory.text(EXERCISES, id, "weight") or 1))
        tries = {file: self.verdicts[file][id] for file in files if id in self.started(file)}
        if tries:
            late = {file: self._is_late(file) for file in tries}
            best = max(
                tries, key=lambda f: (tries[f].points, not late[f], not tries[f].interrupted)
            )
            mark.file, mark.verdict, mark.late = best, tries[best], late[best]
            mark.state = "interromput" if tries[best].interrupted else "corregit"
            if mark.points != mark.exercise.maximum and not all(v.result for v in tries.values()):
                mark.state = "illegible"
        elif unread := [file for file in files if file.problem and id in self.stands_for(file)]:
            mark.state, mark.file = "illegible", unread[0]
        return mark

    def _decided(self, student: Student, id: str) -> Mark:
        mark, typed = self.mark(student.files, id), student.typed.get(id)
        mark.excused = typed == kept.EXCUSED
        mark.typed = Decimal(str(typed)) if isinstance(typed, float) else None
        mark.comment = str(student.typed.get(f"{id} comment", ""))
        return mark

    def _is_late(self, file: File) -> bool:
        sender = self.who.senders[file]
        return sender.late or sender.participant in self._late or key(sender.name) in self._late

    def _leave_open(self) -> None:
        """An open question makes provisional the marks that its answer could raise."""
        for file in self.questions:
            self._could_raise([file], self.candidates(file))
        for student in (student for student in self.students if student.name in self.left):
            for other in (self.all[person] for person in self.left[student.name]):
                self._could_raise(student.files, [other])
                self._could_raise(other.files, [student])

    def candidates(self, file: File) -> list[Student]:
        """Whose a file that is asked about may be."""
        people = self.questions[file].candidates
        return [self.all[p] for p in people if p in self.all] if people else self.students

    def _could_raise(self, files: Iterable[File], students: Sequence[Student]) -> None:
        for file in files:
            could = {id: exercises()[id].maximum for id in self.stands_for(file)}
            for id, verdict in self.verdicts[file].items():
                could[id] = verdict.points if verdict.result else exercises()[id].maximum
            for mark in (student.marks[id] for student in students for id in could):
                if could[mark.exercise.id] > (mark.computed or 0):
                    mark.state = "sense_assignar"

    def asked(self) -> Iterator[tuple[str, str, str]]:
        """Each open question's label, its reason and a hint."""
        why = _("ja no és a totes les llistes: és la mateixa persona que una altra?")
        questions = {name + SAME_PERSON: Question(why, new) for name, new in self.left.items()}
        questions |= {question.label: question for question in self.questions.values()}
        for label, question in questions.items():
            names = sorted({self.all[p].name for p in question.candidates if p in self.all})
            yield label, question.why.replace("`", ""), " / ".join(names if len(names) < 5 else ())

    def _starters(self) -> Counter[str]:
        """How many have started each exercise. Each unassigned hand-in is one more."""
        hand_ins = defaultdict(list)
        for file, question in self.questions.items():
            hand_ins[question.label].append(file)
        sent = [*(student.files for student in self.students), *hand_ins.values()]
        return Counter(id for files in sent for id in set().union(*map(self._begun, files)))

    def _begun(self, file: File) -> set[str]:
        """An unreadable file counts only if it is clear what it answers."""
        unread = {file.lacking} if file.lacking else self.stands_for(file)
        return self.started(file) | (unread if len(unread) == 1 else set())

    def _count(self) -> list[str]:
        """The instructor's choice or else what half the class has started."""
        memory, started, size = self.memory, self.starters, len(self.students)
        half = {id for id, n in started.items() if 2 * n >= size}
        usual = {id for id in half if started[id] > 1} or half  # in a class of two
        usual |= set(memory.counted) - exercises().keys()
        stated = {id: memory.text(EXERCISES, id, "counts") for id in memory.rows(EXERCISES)}
        counted = {id for id in usual if stated.get(id) != kept.NO}
        counted |= {id for id in stated if stated[id] == kept.YES}
        for id in sorted(counted - exercises().keys()):
            problem = _(
                "L'exercici {id} compta per a la nota, però aquesta instal·lació no el té. "
                "Corregeix amb la que vas repartir, o deixa'l fora amb --exercicis."
            )
            raise ErrorDocuBot(problem.format(id=id))
        return sorted(counted)
