"""`docubot grade`: from what a class handed in to its marks and reports."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from docubot.classroom.catalog import exercises, find
from docubot.classroom.grading import output
from docubot.classroom.grading.attribution import Attribution
from docubot.classroom.grading.decisions import hand_back, recall
from docubot.classroom.grading.files import find_files
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.layouts import senders
from docubot.classroom.grading.lists import class_lists
from docubot.classroom.grading.reports import reports
from docubot.classroom.grading.review import review
from docubot.classroom.grading.roster import Roster
from docubot.classroom.grading.runner import default_workers
from docubot.classroom.grading.verdicts import verdicts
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
        memory = recall(out)
        memory.chosen = _exercises_named(counted) if counted else memory.chosen
        memory.class_list = str(class_list.resolve()) if class_list else memory.class_list
        files = find_files(path)
        lists = class_lists(path, files, memory.class_list)
        listed = {found.file.text for found in lists}
        holders = {found.file.parts[:-1] for found in lists}  # such a folder is no student's
        files = [file for file in files if file.text not in listed and file.parts not in holders]
        if all(file.is_folder for file in files):
            raise ErrorDocuBot(_("No hi ha cap lliurament a {path}.").format(path=path))
        roster = Roster(lists)
        who = Attribution(senders(files, roster.called), roster, memory.settled)
        output.begin(out)
        found = verdicts(files, out / output.CACHE, workers or default_workers(), agreed)
        book = Gradebook(who, found, lists)
        book.count(memory.chosen, memory.counted)
        memory.records = recall(out).records  # it may have been saved while the notebooks ran
        hand_back(memory, book)
        review(book)
        archive = output.publish(out, reports(book, memory))
    except BaseException as error:
        if (out / output.RESULTS).exists():
            print(
                _("Compte: els resultats que hi ha a {out} són d'abans.").format(out=out),
                file=sys.stderr,
            )
        if isinstance(error, OSError):
            raise ErrorDocuBot(
                _(
                    "No puc desar els resultats a {out}: {strerror}. Si en tens cap fitxer obert, "
                    "tanca'l."
                ).format(out=out, strerror=error.strerror)
            ) from None
        raise
    _summarise(book)
    print(
        _("Notes: {out}\nInforme de la classe: {out2}").format(
            out=out / output.GRADES, out2=out / output.CLASS_PAGE
        )
    )
    if archive:
        print(_("Els resultats anteriors són a {archive}").format(archive=archive))
    return 0


def _exercises_named(names: Sequence[str]) -> list[str]:
    ids = set()
    for name in " ".join(names).replace(",", " ").split():
        if span := re.fullmatch(r"(\d+)-(\d+)", name):
            first, last = sorted(find(end).id for end in span.groups())
            ids |= {id for id in exercises() if first <= id <= last}
        elif name != "auto":
            ids.add(find(name).id)
    return sorted(ids)


def _summarise(book: Gradebook) -> None:
    marks = [student.marks[id] for student in book.students for id in book.counted]
    states = Counter(mark.state for mark in marks)
    counts = "".join(f" · {state}: {count}" for state, count in sorted(states.items()))
    started = Counter(mark.exercise.id for mark in marks if mark.file)
    handed_in = ", ".join(f"{id} ({started[id]})" for id in book.counted) or _("cap")
    lines = [_("Alumnes: {n}{counts}").format(n=len(book.students), counts=counts)]
    lines += [
        _("Exercicis que compten (i quants alumnes els han lliurat): {handed_in}").format(
            handed_in=handed_in
        )
    ]
    lines += [_("Llista de la classe: {path}").format(path=found.file.path) for found in book.lists]
    lines += [
        _("Atenció: {notice}").format(notice=notice) for notice in book.notices[:DOUBTS_SHOWN]
    ]
    doubts = [f"  - {s.name}: {doubt}" for s in book.students for doubt in s.doubts]
    for id, same in book.same_answers:
        doubts.append(
            _("  - Exercici {id}, el mateix codi: {same}.").format(
                id=id, same=", ".join(s.name for s in same)
            )
        )
    if doubts:
        lines += [_("Per revisar ({n}):").format(n=len(doubts)), *doubts[:DOUBTS_SHOWN]]
        lines += [_("  La resta és a l'informe de la classe.")] * (len(doubts) > DOUBTS_SHOWN)
    for line in lines + [f"{name}: {what}" for name, what in book.returned.items()]:
        print("".join(c if c.isprintable() else " " for c in line))  # no escape codes
