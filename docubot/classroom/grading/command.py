"""`docubot grade`: from what a class handed in to its marks and reports."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from docubot.classroom.grading import decisions, output
from docubot.classroom.grading.attribution import Attribution
from docubot.classroom.grading.files import File, find_files
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.layouts import senders
from docubot.classroom.grading.legacy import migrate
from docubot.classroom.grading.lists import class_lists
from docubot.classroom.grading.memory import Memory
from docubot.classroom.grading.reports import reports
from docubot.classroom.grading.review import review
from docubot.classroom.grading.roster import Roster
from docubot.classroom.grading.runner import default_workers
from docubot.classroom.grading.tasks import find_tasks
from docubot.classroom.grading.verdicts import verdicts
from docubot.classroom.grading.workbook import workbook
from docubot.editions import _
from docubot.errors import ErrorDocuBot

DOUBTS_SHOWN = 15


def run(
    path: Path,
    out: Path,
    counted: Sequence[str] | None = None,
    workers: int | None = None,
    agreed: bool = False,
    class_list: Path | None = None,
) -> int:
    try:
        if workers is not None and workers < 1:
            raise ErrorDocuBot(_("--processos ha de ser 1 o més."))
        output.refuse_overlap(path, out)
        files = find_files(path)
        typed = output.contents(out / output.WORKBOOK)
        memory = _decisions(out, typed, files, counted)
        memory.class_list = str(class_list.resolve()) if class_list else memory.class_list
        lists = class_lists(path, files, memory.class_list, memory.notices)
        listed = {found.file.text for found in lists}
        holders = {found.file.parts[:-1] for found in lists}  # such a folder is no student's
        files = [file for file in files if file.text not in listed and file.parts not in holders]
        if all(file.is_folder for file in files):
            raise ErrorDocuBot(_("No hi ha cap lliurament a {path}.").format(path=path))
        who = Attribution(files, Roster(lists), memory)
        seed = output.begin(out)
        found = verdicts(files, seed, out / output.CACHE, workers or default_workers(), agreed)
        if output.contents(out / output.WORKBOOK) != typed:  # it was saved while the notebooks ran
            return run(path, out, counted, workers, agreed, class_list)
        book = Gradebook(who, found, lists, memory)
        archive = output.publish(out, _results(book, out), typed)
    except BaseException as error:
        if (out / output.RESULTS).exists():
            warning = _("Compte: els resultats que hi ha a {out} són d'abans.")
            print(warning.format(out=out), file=sys.stderr)
        if isinstance(error, OSError):
            problem = _("No puc desar a {out}: {error}. Si en tens cap fitxer obert, tanca'l.")
            raise ErrorDocuBot(problem.format(out=out, error=error.strerror)) from None
        raise
    for line in _summary(book, out, archive):
        print("".join(c if c.isprintable() else " " for c in line))  # no escape codes
    return 0


def _decisions(out: Path, typed: bytes, files: list[File], counted: Sequence[str] | None) -> Memory:
    memory = decisions.recall(out) or migrate(out, senders(files, None))
    if (out / output.WORKBOOK).exists():
        decisions.refuse_other_formats(out / output.WORKBOOK)
        decisions.read_workbook(typed, memory)
    if counted:
        lacking = {file.lacking for file in files} - {""}
        decisions.choose_exercises(" ".join(counted), lacking, memory)
    return memory


def _results(book: Gradebook, out: Path) -> dict[str, bytes]:
    memory, tasks = book.memory, find_tasks(book)
    review(book)
    files = dict(reports(book, tasks))
    memory.note_version()
    files[output.WORKBOOK] = workbook(book, tasks)
    memory.note_tables(out, files)
    return files | {output.MEMORY: json.dumps(asdict(memory)).encode()}


def _summary(book: Gradebook, out: Path, archive: Path | None) -> Iterator[str]:
    marks = [student.marks[id] for student in book.students for id in book.counted]
    started = Counter(mark.exercise.id for mark in marks if mark.file)
    handed_in = ", ".join(f"{id} ({started[id]})" for id in book.counted) or "–"
    provisional = sum(student.is_provisional(book.counted) for student in book.students)
    line = _("Alumnes: {count} · amb nota provisional: {provisional}")
    yield line.format(count=len(book.students), provisional=provisional)
    yield _("Exercicis que compten (i quants alumnes els han lliurat): {ids}").format(ids=handed_in)
    for found in book.lists:
        yield _("Llista de la classe: {path}").format(path=found.file.path)
    for notice in book.notices:
        yield _("Atenció: {notice}").format(notice=notice)
    doubts = [f"{student.name}: {doubt}" for student in book.students for doubt in student.doubts]
    for id, same in book.same_answers:
        doubt = _("Exercici {id}, gairebé el mateix codi: {names}.")
        doubts.append(doubt.format(id=id, names=", ".join(student.name for student in same)))
    if doubts:
        yield _("Per revisar ({count}):").format(count=len(doubts))
        yield from (f"  - {doubt}" for doubt in doubts[:DOUBTS_SHOWN])
    if doubts[DOUBTS_SHOWN:]:
        yield _("La resta és a l'informe de la classe.")
    yield from (f"{name}: {what}" for name, what in book.returned.items())
    yield _("Notes i decisions: {path}").format(path=out / output.WORKBOOK)
    yield _("Informe de la classe: {path}").format(path=out / output.CLASS_PAGE)
    if archive:
        yield _("Els resultats anteriors són a {archive}").format(archive=archive)
