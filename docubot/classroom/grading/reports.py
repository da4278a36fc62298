"""The spreadsheets and pages, as bytes. The same marks always give the same bytes."""

import hashlib
import json
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from docubot.classroom.catalog import exercises, find
from docubot.classroom.grading import output
from docubot.classroom.grading.decisions import Memory
from docubot.classroom.grading.gradebook import Cells, Gradebook, Mark, Student
from docubot.classroom.grading.names import words
from docubot.classroom.grading.platforms import returns
from docubot.classroom.grading.review import answer_code
from docubot.classroom.grading.tables import as_csv, inert, number
from docubot.editions import _, translations

RESULT_COLUMNS = ["alumne", "exercici", "punts", "maxim", "estat", "compta", "tard", "docent"]
ID_COLUMNS = ["correu", "id", "participant"]
SEPARATORS = _(".,")  # of thousands and decimals, in pages. The spreadsheets' format never changes.


def reports(book: Gradebook, memory: Memory) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content, and last the memory of what was written."""
    students, counted = book.students, book.counted
    typed = {column for student in students for column in student.record.typed}
    shown = sorted({*counted, *book.starters, *(typed & exercises().keys())})
    pages = dict(zip(students, _page_paths(students), strict=True))
    grades = {student: student.grade(counted) for student in students}
    known = [grade for grade in grades.values() if grade is not None]

    def page(template: str, **values: object) -> bytes:
        values |= {"book": book, "counted": counted, "pages": pages, "find": find}
        return _templates().get_template(template).render(values).encode(errors="replace")

    def report(student: Student, ids: Sequence[str]) -> bytes:
        return page("student.html", student=student, shown=ids, whole=ids in (shown, counted))

    yield from returns(book, report)
    yield from ((pages[student], report(student, shown)) for student in students)
    for id in shown:
        yield f"{output.ANSWER_PAGES}/{id}.html", page("answers.html", exercise=find(id))
    middle = (statistics.mean(known), statistics.median(known)) if known else (None, None)
    yield output.CLASS_PAGE, page("class.html", shown=shown, grades=grades, middle=middle)
    yield output.ASSIGNMENTS, _csv(list(_assignments(book, memory.settled)))
    own = sorted(typed - {*shown, "nota", "comentari"})  # columns that the instructor added
    header = ["alumne", *shown, "nota", "comentari", *own, *ID_COLUMNS, "avis"]
    rows, results = [[*header, "control"]], [RESULT_COLUMNS + ID_COLUMNS]
    for student in students:
        cells = _cells(student) | {"nota": number(grades[student])} | student.record.typed
        row = student.record.row = {column: cells.get(column, "") for column in header}
        control = "x" + hashlib.sha256(ascii(row).encode()).hexdigest()[:9]
        memory.written[control] = row
        rows.append([*row.values(), control])
        results += [_result(row, student.marks[id], id in counted) for id in shown]
    yield output.RESULTS, _csv(results)
    yield output.GRADES, _csv(rows)
    memory.counted = counted
    memory.records = {student.name: student.record for student in students}
    yield output.MEMORY, json.dumps(memory, default=vars, sort_keys=True).encode()


def _cells(student: Student) -> Cells:
    person = student.person
    blanks = [f"{id}: {mark.state}." for id, mark in student.marks.items() if mark.is_open]
    return {id: number(mark.points) for id, mark in student.marks.items()} | {
        "alumne": student.name,
        "correu": person.email,
        "id": " ".join(person.ids),
        "participant": " ".join(person.participants),
        "avis": " ".join(blanks + student.doubts).replace("`", ""),
    }


def _result(row: Cells, mark: Mark, counts: bool) -> list[str]:
    points = [mark.exercise.id, number(mark.points), str(mark.exercise.maximum), mark.state]
    said = ["sí" if fact else "no" for fact in (counts, mark.late, mark.typed is not None)]
    return [row["alumne"], *points, *said, *(row[column] for column in ID_COLUMNS)]


def _assignments(book: Gradebook, settled: Cells) -> Iterator[list[str]]:
    yield ["lliurament", "alumne", "potser", "motiu", "fitxer"]
    roster = book.who.roster
    for file, question in {q.label: (file, q) for file, q in book.questions.items()}.values():
        people = dict.fromkeys(question.candidates)
        few = people if 0 < len(people) < 5 else roster.resembling(file.signature)
        maybe = [book.all[person].name for person in few if person in book.all]
        hint = " / ".join(maybe) or ("" if roster.is_closed else file.signature)
        yield [question.label, "", hint, question.why.replace("`", ""), file.path]
    yield from ([label, name, "", "", ""] for label, name in sorted(settled.items()))


def _csv(rows: list[list[str]]) -> bytes:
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
    templates.filters.update(code=_with_code, answer_code=answer_code)
    templates.filters["number"] = partial(number, point=SEPARATORS[1])
    return templates


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
