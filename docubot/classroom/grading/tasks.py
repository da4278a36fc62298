"""The platforms' tasks: which exercises each covers, and which marks go back to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.files import File
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.layouts import BY_HAND
from docubot.classroom.grading.lists import MAXIMUM, ClassList, is_canvas, is_worksheet
from docubot.classroom.grading.marks import Mark, Student
from docubot.classroom.grading.memory import NO, RESIT, TASKS
from docubot.classroom.grading.names import key
from docubot.classroom.grading.notebook import EXERCISE
from docubot.classroom.grading.tables import parse_number
from docubot.editions import _

GRADE = ("Grade", "Qualificació", "Calificación")
ASSIGNMENT = re.compile(r"(.*?) *\(\d+\) *")  # a column of Canvas, with its id
ONE_EXERCISE = re.compile(rf"(?:{EXERCISE})[ _-]?(\d\d?)", re.IGNORECASE)
TOTAL = "DocuBot"


@dataclass
class Task:
    label: str
    source: ClassList
    column: int
    top: Decimal
    files: set[File] = field(default_factory=set)  # what was handed in to it
    found: Counter[str] = field(default_factory=Counter)  # how many hand-ins hold each exercise
    covers: list[str] = field(default_factory=list)
    is_resit: bool = False
    is_stated: bool = False  # rather than deduced from its hand-ins

    def marks_of(self, student: Student, book: Gradebook) -> tuple[Student, list[str], bool]:
        """The student as this task sees them, their exercises, and whether that is certain."""
        sent = [file for file in student.files if file in self.files]
        ids = self.covers
        if self.is_resit:
            ids = sorted({id for file in sent for id in book.started(file) | book.stands_for(file)})
        here = replace(student, files=sent, marks=dict(student.marks))
        for id in ids:
            best = student.marks[id]
            if best.file and best.file not in sent and not (best.is_open or best.excused):
                here.marks[id] = book.mark(sent, id)
        if self.is_resit:
            for file in self.files & book.questions.keys() - {*sent}:
                if student in book.candidates(file):  # it could raise their mean, or lower it
                    ids = sorted({*ids, *book.started(file), *book.stands_for(file)})
                    here.marks |= {id: Mark(exercises()[id], "sense_assignar", file) for id in ids}
            return here, ids, True
        # Nobody has said that it is no resit, so only what would go back either way is certain.
        is_same = bool(sent) and here.score(ids) == student.score(ids)
        return student, ids, self.is_stated or is_same


def downloads(book: Gradebook) -> dict[str, set[File]]:
    found = defaultdict(set)
    for file, sender in book.who.senders.items():
        if sender.kind not in BY_HAND:
            found["/".join(sender.place) or "."].add(file)
    return found


def find_tasks(book: Gradebook) -> list[Task]:
    tasks: list[Task] = []
    for source in book.lists:
        if is_worksheet(source.table):
            tasks += _of_moodle(source, book)
        elif is_canvas(source.table):
            tasks += _of_canvas(source, book)
    # What was stated for a task that is gone may be meant for one that has changed its name.
    lost = sorted(book.memory.rows(TASKS).keys() - {task.label for task in tasks})
    if lost := [label for label in lost if book.memory.text(TASKS, label, "covers")]:
        notice = _("Ja no trobo {tasks}. No dedueixo cap tasca fins que ho buidis a «Tasques».")
        book.notices.append(notice.format(tasks=", ".join(lost)))
    for task in tasks:
        _settle(task, book, may_deduce=not lost)
    return tasks


def _of_moodle(sheet: ClassList, book: Gradebook) -> Iterator[Task]:
    table, entries = sheet.table, sheet.entries
    column = table.column(*GRADE)
    top = parse_number(table.rows[entries[0].line][table.column(*MAXIMUM) or 0])
    if column is None or not top:
        notice = _("No he omplert `{path}`: no puntua amb un nombre.")
        book.notices.append(notice.format(path=sheet.file.path))
        return
    numbers = {entry.participant for entry in entries}
    groups = {key(group) for entry in entries for group in entry.groups}
    files = set()
    for file, sender in book.who.senders.items():
        is_group = key(sender.name) in book.who.roster.groups
        is_ours = key(sender.name) in groups if is_group else sender.participant in numbers
        if sender.kind == "moodle" and is_ours:
            files.add(file)
    folder = sheet.file.parts[:-1]  # only this tells apart two tasks with the same groups
    beside = {file for file in files if file.parts[: len(folder)] == folder}
    # With its first number, since another task's worksheet may be saved under the same name.
    label = f"{sheet.file.path} #{min(numbers, key=lambda number: number.zfill(9))}"
    stated = (row for row in book.memory.rows(TASKS) if row.rpartition(" #")[2] in numbers)
    label = min(stated, default=label)  # the same worksheet, downloaded under another name
    yield Task(label, sheet, column, top, beside or files)


def _of_canvas(export: ClassList, book: Gradebook) -> Iterator[Task]:
    """A download does not name its assignment. Only a title such as "Exercici 3" links the two."""
    table = export.table
    tops = next((row for row in table.rows.values() if key(row[0]) == "pointspossible"), None)
    if not any(title.startswith(f"{TOTAL} (") for title in table.header):
        for row in (table.header, *table.rows.values()):
            row.append(TOTAL if row is table.header else "10" if row is tops else "")
    for column, title in enumerate(table.header):
        named = ASSIGNMENT.fullmatch(title)
        top = parse_number(tops[column]) if tops else None
        if title == TOTAL or (named and named[1] == TOTAL):
            yield Task(
                TOTAL, export, column, top or Decimal(10), covers=book.counted, is_stated=True
            )
        elif named and top:
            yield Task(title.strip(), export, column, top, _named_after(named[1], book))


def _named_after(title: str, book: Gradebook) -> set[File]:
    """The downloads that hold the exercise in this title, if none of them holds another."""
    number = ONE_EXERCISE.fullmatch(title)
    id = number[1].zfill(2) if number else ""
    holding = [f for f in downloads(book).values() if any(id in ids for ids in _hand_ins(f, book))]
    is_clear = all(_agreed(files, book) == [id] for files in holding)
    return set().union(*holding) if is_clear else set()


def _settle(task: Task, book: Gradebook, may_deduce: bool) -> None:
    memory, known = book.memory, downloads(book)
    if download := memory.text(TASKS, task.label, "download"):
        if download not in known:
            problem = _("no hi ha cap baixada «{name}».").format(name=download)
            raise memory.fault(TASKS, task.label, "download", problem)
        task.files = task.files & known[download] or known[download]
    task.found = Counter(id for ids in _hand_ins(task.files, book) for id in ids)
    if covers := memory.text(TASKS, task.label, "covers"):
        task.is_stated, task.is_resit = True, covers == RESIT
        task.covers = [] if covers in (RESIT, NO) else covers.split()
    elif may_deduce and not task.is_stated:
        task.covers = _agreed(task.files, book)
    if task.is_resit and sum(bool(task.files & files) for files in known.values()) != 1:
        problem = _("tria la baixada d'aquesta recuperació.")
        raise memory.fault(TASKS, task.label, "download", problem)


def _hand_ins(files: set[File], book: Gradebook) -> list[set[str]]:
    """The exercises in each, begun or not."""
    found: dict[object, set[str]] = defaultdict(set)
    for file in (file for file in files if file.notebook or file.lacking):
        found[book.who.senders[file]].update(book.verdicts[file] or [file.lacking])
    return list(found.values())


def _agreed(files: set[File], book: Gradebook) -> list[str]:
    """The exercises that every hand-in holds, if none holds another and each has been begun."""
    begun = {id for file in files for id in book.started(file)}
    is_agreed = all(ids == begun for ids in _hand_ins(files, book))
    return [id for id in exercises() if id in begun and is_agreed]
