"""The marks as Moodle and Canvas take them back, in the instructor's own files."""

import html
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import PurePosixPath

from docubot.classroom.grading.files import Parts
from docubot.classroom.grading.gradebook import Gradebook, Student
from docubot.classroom.grading.lists import MAXIMUM, ClassList, is_canvas, is_worksheet
from docubot.classroom.grading.names import key
from docubot.classroom.grading.notebook import exercise_named
from docubot.classroom.grading.output import RETURNS
from docubot.classroom.grading.tables import as_csv, number, parse_number
from docubot.editions import _

GRADE = ("Grade", "Qualificació", "Calificación")
COMMENTS = ("Feedback comments", "Comentaris de retroacció", "Comentaris de retroalimentació")
Report = Callable[[Student, Sequence[str]], bytes]


def returns(book: Gradebook, report: Report) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. What each holds goes to `book.returned`."""
    for found in book.lists:
        name = f"{RETURNS}/" + "-".join(PurePosixPath(found.file.path).with_suffix("").parts)
        if is_worksheet(found.table):
            yield from _moodle(found, name, book, report)
        elif is_canvas(found.table):
            yield f"{name}.csv", _canvas(found, name, book)


def _grade(book: Gradebook, student: Student, ids: list[str], top: Decimal) -> str:
    """With a decimal point, which both take in any language. Empty if nothing at all came."""
    if "nota" in student.record.typed:
        if ids == book.counted:
            return number((student.grade(ids) or Decimal()) * top / 10, ".")
        notice = _(
            "{name}: la teva `nota` és de tot el curs, i no va a les tasques que en són una "
            "part. Per canviar-ne una, escriu els punts de l'exercici."
        ).format(name=student.name)
        book.notices += [notice] * (notice not in book.notices)
    came = any(student.marks[id].file or student.marks[id].typed is not None for id in ids)
    came |= any(f.notebook and set(ids) & set(f.notebook.exercises) for f in student.files)
    return number(student.score(ids, top), ".") if came else ""


def _moodle(
    sheet: ClassList, name: str, book: Gradebook, report: Report
) -> Iterator[tuple[str, bytes]]:
    table, asked = sheet.table, _exercises_of(sheet, book)
    ids = [id for id in book.counted if id in asked] or sorted(asked)
    grade, top = table.column(*GRADE), table.column(*MAXIMUM)
    tops = [parse_number(row[top or 0]) for row in table.rows.values()]
    if not ids or grade is None or not tops[0]:
        why = _("no puntua amb un nombre") if ids else _("no sé de quina baixada és")
        book.notices.append(
            _("No he omplert `{path}`: {why}.").format(path=sheet.file.path, why=why)
        )
        return
    comments, packed = table.column(*COMMENTS, "Comentarios de retroalimentación"), io.BytesIO()
    numbered = book.who.roster.participants
    with zipfile.ZipFile(packed, "w") as archive:
        for entry in (entry for entry in sheet.entries if entry.participant in numbered):
            student, row = book.all[numbered[entry.participant]], table.rows[entry.line]
            if new := _grade(book, student, ids, tops[0]):
                if parse_number(row[grade]) not in (None, parse_number(new)):
                    book.notices.append(
                        _("`{name}.csv`: {name2} tenia un {row}.").format(
                            name=name, name2=student.name, row=row[grade]
                        )
                    )
                row[grade] = new
                path = f"Alumne_{entry.participant}_assignsubmission_file_informe.html"
                archive.writestr(zipfile.ZipInfo(path), report(student, ids), zipfile.ZIP_DEFLATED)
            if comments is not None and (comment := student.record.typed.get("comentari")):
                as_html = html.escape(comment).replace("\\", "&#92;").replace("\n", "<br>")
                row[comments] = f"<p>{as_html}</p>"
    book.returned[f"{name}.csv"] = _("full de Moodle amb: {ids}").format(ids=", ".join(ids))
    book.returned[f"{name}.zip"] = _("els seus fitxers de retroacció")
    yield f"{name}.csv", as_csv([table.header, *table.rows.values()], ",")
    yield f"{name}.zip", packed.getvalue()


def _exercises_of(sheet: ClassList, book: Gradebook) -> set[str]:
    """What the worksheet's download asks for. Only its folder tells two with the same groups."""
    numbers = {entry.participant for entry in sheet.entries}
    groups = {key(group) for entry in sheet.entries for group in entry.groups}
    places: set[Parts] = set()
    for sender in (s for s in book.who.senders.values() if s.kind == "moodle"):
        is_group = key(sender.name) in book.who.roster.groups
        if key(sender.name) in groups if is_group else sender.id in numbers:
            places.add(sender.place)
    folder = sheet.file.parts[:-1]
    beside = {place for place in places if place[: len(folder)] == folder} or places
    asked = {frozenset(book.asked[place]) for place in beside}
    return set(*asked) if len(asked) == 1 else set()


def _canvas(export: ClassList, name: str, book: Gradebook) -> bytes:
    """Who each row is, the assignments named after an exercise, and `nota`. No other column."""
    table = export.table
    who = (table.column("Section") or 0) + 1
    students = {e.line: book.all[e.person] for e in export.entries if e.person in book.all}
    tops = next((r for r in table.rows.values() if key(r[0]) == "pointspossible"), None)
    if not any(title.startswith("DocuBot (") for title in table.header):
        for row in (table.header, *table.rows.values()):
            row.append("DocuBot" if row is table.header else "10" if row is tops else "")
    filled = []
    for n, title in enumerate(table.header[who:], who):
        id = exercise_named(title) if re.search(r"\(\d+\) *$", title) else None
        is_total = re.fullmatch(r"DocuBot( \(\d+\))?", title)
        ids = book.counted if is_total else [id] if id and id in book.starters else []
        if ids and (top := parse_number(tops[n] if tops else "10" if is_total else "")):
            filled.append(n)
            for line, student in students.items():
                row = table.rows[line]
                row[n] = _grade(book, student, ids, top) or row[n]
    book.returned[f"{name}.csv"] = _("per a Canvas: {filled}").format(
        filled=", ".join(table.header[n] for n in filled)
    )
    rows = (table.header, *table.rows.values())
    return as_csv([[*row[:who], *(row[n] for n in filled)] for row in rows], ",")
