"""The marks as Moodle and Canvas take them back. Each cell is right, or left as it was."""

import html
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.lists import is_worksheet
from docubot.classroom.grading.marks import Student
from docubot.classroom.grading.memory import EXCUSED
from docubot.classroom.grading.names import key
from docubot.classroom.grading.output import RETURNS
from docubot.classroom.grading.tables import as_csv, number, parse_number
from docubot.classroom.grading.tasks import Task
from docubot.editions import _

COMMENTS = ("Feedback comments", "Comentaris de retroacció", "Comentaris de retroalimentació")
UNSURE = _("té feina d'aquests exercicis en un altre lloc; omple la tasca al full «Tasques»")
PROVISIONAL = _("no hi poso les notes provisionals")
PARTIAL = _("no hi va la teva nota, que és de tot el curs; escriu els punts de l'exercici")
OVERTAKEN = _("no hi van els teus punts, que són d'abans; mira el full «Canvis»")
KEPT = _("hi deixo l'EX que hi havia, que no és a `notes.xlsx`")
REPLACED = _("substitueixo la nota que hi havia")
COMMENTED = _("substitueixo el comentari que hi havia")
NO_EXCUSE = _("Moodle no té EX, i hi deixo el que hi havia; eximeix-los allà")
ZERO = _("Moodle pot saltar-se un 0; comprova que hi arriba")

Report = Callable[[Student, Sequence[str], bool], bytes]
Told = dict[str, list[str]]  # the students that each notice names


def returns(book: Gradebook, tasks: Sequence[Task], report: Report) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. What each holds goes to `book.returned`."""
    if unknown := [task.label for task in tasks if not task.covers and not task.is_stated]:
        notice = _("No torno res a aquestes tasques fins que omplis el full «Tasques»: {tasks}.")
        book.notices.append(notice.format(tasks=", ".join(unknown)))
    for source in book.lists:
        own = [t for t in tasks if t.source is source and (t.covers or t.is_resit)]
        name = f"{RETURNS}/" + "-".join(PurePosixPath(source.file.path).with_suffix("").parts)
        table, pages = source.table, {}
        for task in own:
            pages = _fill(task, book, report)
        rows = [table.header, *table.rows.values()]
        if own and is_worksheet(table):
            covers = _("recuperació") if own[0].is_resit else ", ".join(own[0].covers)
            book.returned[f"{name}.csv"] = _("full de Moodle amb: {ids}").format(ids=covers)
            book.returned[f"{name}.zip"] = _("els seus fitxers de retroacció")
            yield f"{name}.csv", as_csv(rows, ",")
            yield f"{name}.zip", _zipped(pages)
        elif own:  # who each row is, and the columns that were filled in
            titles = ", ".join(task.label for task in own)
            book.returned[f"{name}.csv"] = _("per a Canvas: {titles}").format(titles=titles)
            columns = [*range((table.column("Section") or 0) + 1), *(task.column for task in own)]
            yield f"{name}.csv", as_csv([[row[n] for n in columns] for row in rows], ",")


def _fill(task: Task, book: Gradebook, report: Report) -> dict[str, bytes]:
    """Writes in the task's table. Returns a report for each of Moodle's participants."""
    table, pages = task.source.table, {}
    comments = table.column(*COMMENTS, "Comentarios de retroalimentación")
    told: Told = defaultdict(list)
    for entry in task.source.entries:
        person = book.who.roster.participants.get(entry.participant, entry.person)
        if person not in book.all:
            continue
        row = table.rows[entry.line]
        student, ids, is_certain = task.marks_of(book.all[person], book)
        is_whole = ids == book.counted and not task.is_resit
        new, old = _grade(task, student, ids, is_whole, told), row[task.column].strip()
        if new not in ("", EXCUSED) and not is_certain:
            told[UNSURE].append(student.name)
            continue
        if new != EXCUSED and old.upper() == EXCUSED:
            told[KEPT].append(student.name)
        elif new:
            if old not in ("", "-", new) and number(parse_number(old), ".") != new:
                told[REPLACED].append(f"{student.name} ({old} → {new})")
            row[task.column] = new
            if entry.participant:
                pages[entry.participant] = report(student, ids, is_whole)
                told[ZERO] += [student.name] if new == "0" else []
        if comments is not None and is_certain and (comment := _comment(student, ids, is_whole)):
            if _plain(row[comments]) not in ("", _plain(comment)):
                told[COMMENTED].append(student.name)
            row[comments] = comment
    for what, names in told.items():
        book.notices += [f"`{task.label}`: {what}: {'; '.join(names)}."] if names else []
    return pages


def _grade(task: Task, student: Student, ids: list[str], is_whole: bool, told: Told) -> str:
    """With a decimal point, which both take in any language. Empty if there is none to send."""
    if is_whole and "grade" in student.typed:
        return number((student.grade(ids) or 0) * task.top / 10, ".")
    marks = [student.marks[id] for id in ids]
    if marks and all(mark.excused for mark in marks):
        if not is_worksheet(task.source.table):
            return EXCUSED
        told[NO_EXCUSE].append(student.name)
        return ""
    came = any(mark.file or mark.typed is not None for mark in marks)
    sent = (file.notebook for file in student.files if file in task.files)
    if not came and not any(notebook and set(notebook.exercises) & set(ids) for notebook in sent):
        return ""
    if task.is_resit and any(mark.is_overtaken for mark in marks):
        told[OVERTAKEN].append(student.name)
        return ""
    if student.is_open(ids):
        told[PROVISIONAL].append(student.name)
        return ""
    if "grade" in student.typed:
        told[PARTIAL].append(student.name)
    return number(student.score(ids, task.top), ".")


def _comment(student: Student, ids: list[str], is_whole: bool) -> str:
    """As HTML. The comment on the whole course goes only where the whole course does."""
    texts = [student.marks[id].comment for id in ids]
    if is_whole:
        texts.append(str(student.typed.get("comment", "")))
    escaped = [html.escape(text).replace("\\", "&#92;").replace("\n", "<br>") for text in texts]
    return "".join(f"<p>{text}</p>" for text in escaped if text)


def _plain(comment: str) -> str:
    return key(html.unescape(re.sub("<[^>]*>", " ", comment)))


def _zipped(pages: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for participant, page in pages.items():
            path = f"Alumne_{participant}_assignsubmission_file_informe.html"
            archive.writestr(zipfile.ZipInfo(path), page, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
