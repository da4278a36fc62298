"""The tables and pages, as bytes. The same marks always give the same bytes."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from docubot.classroom.catalog import find
from docubot.classroom.grading import output
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.marks import Mark, Student
from docubot.classroom.grading.memory import EXCUSED, MARKS, OWN, QUESTIONS
from docubot.classroom.grading.names import words
from docubot.classroom.grading.platforms import returns
from docubot.classroom.grading.sheets import as_text
from docubot.classroom.grading.similarity import answer_code
from docubot.classroom.grading.tables import as_csv, inert, number, shown
from docubot.classroom.grading.tasks import Task
from docubot.editions import language, translations

RESULT_COLUMNS = ["alumne", "exercici", "punts", "maxim", "estat", "compta", "tard", "docent"]
ID_COLUMNS = ["correu", "id", "participant"]


def reports(book: Gradebook, tasks: Sequence[Task]) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content."""
    students, counted = book.students, book.counted
    pages = dict(zip(students, _page_paths(students), strict=True))
    grades = {student: student.grade(counted) for student in students}
    known = [grade for grade in grades.values() if grade is not None]

    def page(template: str, **values: object) -> bytes:
        values |= {"book": book, "counted": counted, "pages": pages}
        return _templates().get_template(template).render(values).encode(errors="replace")

    def report(student: Student, ids: Sequence[str], is_whole: bool) -> bytes:
        return page("student.html", student=student, shown=ids, whole=is_whole)

    yield from returns(book, tasks, report)
    yield from ((pages[student], report(student, book.shown, True)) for student in students)
    for id in book.shown:
        yield f"{output.ANSWER_PAGES}/{id}.html", page("answers.html", exercise=find(id))
    middle = (statistics.mean(known), statistics.median(known)) if known else (None, None)
    yield output.CLASS_PAGE, page("class.html", shown=book.shown, grades=grades, middle=middle)
    yield output.ASSIGNMENTS, _csv(_assignments(book))
    yield output.RESULTS, _csv(_results(book))
    yield output.GRADES, _csv(_grades(book))


def _grades(book: Gradebook) -> Iterator[list[str]]:
    own = book.memory.own_columns.get(MARKS, [])
    titles = [column.removeprefix(OWN) for column in own]
    yield ["alumne", *book.shown, "nota", "comentari", *titles, *ID_COLUMNS, "avis", "provisional"]
    for student in book.students:
        marks = [student.marks[id] for id in book.shown]
        points = [EXCUSED if mark.excused else _final(mark) for mark in marks]
        grade = number(student.grade(book.counted))
        final, provisional = ("", grade) if student.is_provisional(book.counted) else (grade, "")
        typed = [as_text(student.typed.get(column, "")) for column in ("comment", *own)]
        yield [student.name, *points, final, *typed, *_ids(student), student.notice, provisional]


def _results(book: Gradebook) -> Iterator[list[str]]:
    yield RESULT_COLUMNS + ID_COLUMNS
    for student in book.students:
        for id in book.shown:
            mark = student.marks[id]
            state = "exempt" if mark.excused else mark.state
            points = [_final(mark), str(mark.exercise.maximum), state]
            facts = (id in book.counted and not mark.excused, mark.late, mark.is_decided)
            said = ["sí" if fact else "no" for fact in facts]
            yield [student.name, id, *points, *said, *_ids(student)]


def _final(mark: Mark) -> str:
    return "" if mark.is_open else number(mark.points)


def _ids(student: Student) -> list[str]:
    person = student.person
    return [person.email, " ".join(person.ids), " ".join(person.participants)]


def _assignments(book: Gradebook) -> Iterator[list[str]]:
    yield ["lliurament", "alumne", "potser", "motiu", "fitxer"]
    paths = {question.label: file.path for file, question in book.questions.items()}
    for label, why, hint in book.asked():
        yield [label, "", hint, why, paths.get(label, "")]
    for label in sorted(book.memory.rows(QUESTIONS)):
        if answer := book.memory.text(QUESTIONS, label, "answer"):
            yield [label, answer, "", "", ""]


def _csv(rows: Iterator[list[str]]) -> bytes:
    return as_csv([inert(cell) for cell in row] for row in rows)


def _page_paths(students: Sequence[Student]) -> Iterator[str]:
    used: Counter[str] = Counter()
    for student in students:
        slug = "-".join(re.findall("[a-z0-9]+", " ".join(words(student.name))))[:60] or "alumne"
        used[slug] += 1
        # The prefix keeps off the names that Windows reserves, such as "con".
        yield f"{output.STUDENT_PAGES}/informe-{slug}{f'_{used[slug]}' * (used[slug] > 1)}.html"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.i18n"],
    )
    templates.install_gettext_translations(translations(), newstyle=True)  # type: ignore[attr-defined]
    templates.policies["ext.i18n.trimmed"] = True
    templates.globals.update(language=language(), find=find)
    templates.filters.update(code=_with_code, answer_code=answer_code, number=shown)
    return templates


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
