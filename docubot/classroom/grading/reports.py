"""The spreadsheets and pages, as bytes. The same marks always give the same bytes."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from docubot.classroom.catalog import Exercise
from docubot.classroom.grading.gradebook import Student
from docubot.classroom.grading.layouts import unaccented
from docubot.classroom.grading.output import CLASS_PAGE, GRADES, RESULTS, STUDENT_PAGES

MOST_FAILED = 10


def reports(
    students: Sequence[Student], counted: Sequence[Exercise], gaps: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. `gaps` are the reasons why confinement was off."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(code=_with_code, number=number)

    def page(template: str, **values: object) -> bytes:
        return templates.get_template(template).render(values).encode(errors="replace")

    pages = dict(zip((s.name for s in students), _page_paths(students), strict=True))
    for student in students:
        yield pages[student.name], page("student.html", student=student)
    summary = _summary(students, counted)
    yield CLASS_PAGE, page("class.html", students=students, pages=pages, gaps=gaps, **summary)
    yield GRADES, _csv(_grades(students, counted))
    yield RESULTS, _csv(_results(students))


def number(value: Decimal | float | None) -> str:
    """With a decimal comma, and no decimals that say nothing."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".").replace(".", ",")


def _results(students: Sequence[Student]) -> Iterator[list[object]]:
    yield ["alumne", "exercici", "punts", "maxim", "estat"]
    for student in students:
        for mark in student.marks:
            yield [student.name, mark.exercise.id, mark.points, mark.exercise.maximum, mark.state]
        if not student.marks:  # nobody handed in anything that could be read
            yield [student.name, "", "", "", "illegible" if student.fates else "no_lliurat"]


def _grades(students: Sequence[Student], counted: Sequence[Exercise]) -> Iterator[list[object]]:
    yield ["alumne", *(exercise.id for exercise in counted), "nota"]
    for student in students:
        yield [student.name, *(mark.points for mark in student.marks), number(student.grade)]


def _csv(rows: Iterable[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([_inert(str(name)), *rest] for name, *rest in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(name: str) -> str:
    """No formula, even where a spreadsheet splits the line at its commas."""
    return re.sub(r'(^|[,;])(?=[ "]*[-=+@－＝＋＠])', r"\1'", name)


def _page_paths(students: Sequence[Student]) -> Iterator[str]:
    used: Counter[str] = Counter()
    for student in students:
        slug = "-".join(re.findall("[a-z0-9]+", unaccented(student.name)))[:60] or "alumne"
        used[slug] += 1
        # The prefix keeps off the names that Windows reserves, such as "con".
        yield f"{STUDENT_PAGES}/informe-{slug}{f'_{used[slug]}' * (used[slug] > 1)}.html"


def _summary(students: Sequence[Student], counted: Sequence[Exercise]) -> dict[str, Any]:
    grades = [grade for student in students if (grade := student.grade) is not None]
    spread = Counter(min(int(grade), 9) for grade in grades)
    marked: Counter[str] = Counter()
    failed: Counter[tuple[str, str]] = Counter()
    answers: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for student in students:
        for mark in student.marks:
            if mark.outcome and (result := mark.outcome.result):
                id = mark.exercise.id
                marked[id] += 1
                failed.update((id, c["title"]) for c in result["checks"] if c["status"] != "passed")
                for name in mark.exercise.free_text:
                    if text := result["free_text"].get(name):
                        answers.setdefault((id, name), []).append((student.name, text))
    shares = [(count, marked[id], id, title) for (id, title), count in failed.items()]
    return {
        "counted": counted,
        "mean": statistics.mean(grades) if grades else None,
        "median": statistics.median(grades) if grades else None,
        "spread": [spread[low] for low in range(10)],
        "most_failed": sorted(shares, key=lambda s: (-s[0] / s[1], s[2]))[:MOST_FAILED],
        "answers": sorted(answers.items()),
    }


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
