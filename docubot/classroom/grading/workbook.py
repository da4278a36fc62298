"""What goes in each sheet of notes.xlsx."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from docubot.classroom.catalog import exercises
from docubot.classroom.grading import memory as kept
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.marks import Student
from docubot.classroom.grading.memory import (
    CHANGES,
    EXERCISES,
    MARKS,
    OWN,
    QUESTIONS,
    TASKS,
    Layout,
)
from docubot.classroom.grading.sheets import Column, Provisional, Sheet, as_xlsx
from docubot.classroom.grading.tasks import Task, downloads
from docubot.classroom.grading.wording import is_typed, wording
from docubot.editions import _, language

ADVICE = {
    MARKS: _("Escriu a les cel·les grogues. EX eximeix d'un exercici. Amb «?», és provisional."),
    EXERCISES: _("Si no hi escrius res, compta el que ha començat mitja classe, amb pes 1."),
    TASKS: _("Escriu els exercicis de cada tasca (01 02, o 01-04), «recuperació» o «no»."),
    QUESTIONS: _("Tria l'alumne, o «ningú». Si són més d'un, escriu-los amb « + » entremig."),
    CHANGES: _("Cada canvi surt als avisos fins que dius que l'has vist."),
}
NUMBERS = ("=grade", "grade", "=started", "weight")

Cells = dict[str, object]


def workbook(book: Gradebook, tasks: Sequence[Task]) -> bytes:
    memory, words = book.memory, wording(book.memory.language or language())
    yes, no, nobody, resit = words.words.values()
    choices = {
        "counts": [yes, no],
        "covers": [*book.shown, resit, no],
        "download": [*downloads(book)],
        "answer": [nobody, *(student.name for student in book.students)],
        "seen": [yes],
    }
    computed: dict[str, dict[str, Cells]] = {
        MARKS: {student.name: _marks(student, book) for student in book.students},
        EXERCISES: dict(_exercises(book)),
        TASKS: {task.label: _task(task) for task in tasks},
        QUESTIONS: {label: {"=why": why, "=hint": hint} for label, why, hint in book.asked()},
        CHANGES: {label: {"=what": what} for label, what in book.changes.items()},
    }
    sheets = {}
    for sheet, name in words.sheets.items():
        typed, layout = memory.rows(sheet), memory.layouts.get(sheet)
        # An empty row keeps the advice out of any sorting.
        layout = layout or Layout([[ADVICE[sheet]], []])
        own = {key: key.removeprefix(OWN) for key in memory.own_columns.get(sheet, [])}
        titles = words.titles(sheet, sorted({*book.shown, *filter(str.isdecimal, layout.columns)}))
        titles |= {key: f"{t}*" if t in titles.values() else t for key, t in own.items()}
        keys = _extended(layout.columns, titles)
        columns = [_column(key, titles.get(key, ""), choices.get(key, ())) for key in keys]
        rows = []
        for label in _extended(layout.labels, [*computed[sheet], *sorted(typed)]):
            row: Cells = {"=label": label, **computed[sheet].get(label, {}), **typed.get(label, {})}
            for key in row.keys() & {*choices, "=counts", "=covers"}:
                row[key] = words.words.get(str(row[key]), row[key])
            rows.append(row)
        sheets[name] = Sheet(layout.above, columns, rows)
    others = {f"{n}_" if n in sheets else n: grid for n, grid in memory.own_sheets.items()}
    return as_xlsx(sheets, others, memory.additions, str(memory.version))


def _extended(fixed: list[str], wanted: Iterable[str]) -> list[str]:
    return fixed + [each for each in dict.fromkeys(wanted) if each not in fixed]


def _column(key: str, title: str, choices: Sequence[str]) -> Column:
    is_number = key in NUMBERS or key.lstrip("=").isdecimal()
    return Column(key, title, is_typed(key), not is_number and not key.startswith(OWN), choices)


def _marks(student: Student, book: Gradebook) -> Cells:
    row: Cells = {"=email": student.person.email, "=notice": student.notice}

    def show(key: str, value: Decimal | None, is_open: bool) -> None:
        shown = student.record.shown.setdefault(key, [])
        if value is not None:
            row[key] = Provisional(value) if is_open else value
            student.record.shown[key] = sorted({*shown, float(value)})

    show("=grade", student.score(book.counted), student.is_open(book.counted))
    for id in book.shown:
        show(f"={id}", student.marks[id].computed, student.marks[id].is_open)
    return row


def _exercises(book: Gradebook) -> Iterator[tuple[str, Cells]]:
    for id in sorted({*exercises(), *book.starters}):
        title = exercises()[id].title if id in exercises() else "?"
        counts = kept.YES if id in book.counted else kept.NO
        started = min(book.starters[id], len(book.students))
        yield id, {"=title": title, "=started": started, "=counts": counts}


def _task(task: Task) -> Cells:
    found = ", ".join(f"{id} ({count})" for id, count in sorted(task.found.items()))
    return {"=found": found, "=covers": kept.RESIT if task.is_resit else " ".join(task.covers)}
