"""What a person should look at before signing the marks. None of it changes a mark."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from docubot.classroom.catalog import Exercise, find
from docubot.classroom.grading.files import File
from docubot.classroom.grading.gradebook import Gradebook, Student
from docubot.classroom.grading.names import words
from docubot.classroom.grading.notebook import DEFINITION, read_cells
from docubot.classroom.grading.tables import number, parse_number
from docubot.classroom.material import handout
from docubot.editions import _, languages
from docubot.editions.files import translated


def review(book: Gradebook) -> None:
    for student in book.students:
        student.doubts += dict.fromkeys([*_files(student, book), *_changes(student, book)])
    for id in sorted(book.starters):
        book.same_answers += [(id, same) for same in _same_answers(book.students, find(id))]


def _files(student: Student, book: Gradebook) -> Iterator[str]:
    person = student.person
    for file in student.files:
        marks = [student.marks[id] for id in book.stands_for(file)]
        if any(m.typed is None and (m.points or 0) < m.exercise.maximum for m in marks):
            yield _("No he pogut corregir `{path}`: {problem}.").format(
                path=file.path, problem=file.problem
            )
        signed = set(words(file.signature))
        is_login = " " not in person.name and not person.name.istitle()
        is_own = signed & {*words(person.name), *words(person.signs if is_login else "")}
        if signed and not (is_own or person.anonymous or len(book.who.owners[file]) > 1):
            yield _("A `{path}`, `ALUMNE` diu un altre nom: «{signature}».").format(
                path=file.path, signature=file.signature
            )
        for id, verdict in book.verdicts[file].items():
            yield from (
                _("Exercici {id}: {doubt}{doubt2}").format(
                    id=id, doubt=doubt[0].lower(), doubt2=doubt[1:]
                )
                for doubt in verdict.doubts
            )


def _changes(student: Student, book: Gradebook) -> Iterator[str]:
    """Compares with the last run, and leaves the record ready for the next."""
    record, marks, counted = student.record, student.marks, book.counted
    untyped = replace(student, marks={id: replace(m, typed=None) for id, m in marks.items()})
    computed = {id: number(mark.points) for id, mark in untyped.marks.items()}
    computed["nota"] = number(untyped.score(counted))
    work = [f"{id} {file.digest}" for file in student.files for id in sorted(book.started(file))]
    work += [f"nota {id}" for id in counted]
    for column, cell in computed.items():
        what = _("La nota") if column == "nota" else _("L'exercici {column}").format(column=column)
        before = record.computed.get(column, "")
        if column not in record.typed:
            if (parse_number(cell) or 0) < (parse_number(before) or 0):
                yield _("{what} tenia un {before}, i ara {valor}.").format(
                    what=what,
                    before=before,
                    valor=_("un {cell}").format(cell=cell) if cell else _("és en blanc"),
                )
            continue
        if (seen := record.seen.get(column)) is None:  # format 1 kept only the points
            seen = record.seen[column] = work if cell == before else []
        watched = ("nota", *counted) if column == "nota" else column
        if any(item.startswith(watched) and item not in seen for item in work):
            yield (
                _(
                    "{what} té un {typed} teu, i després hi ha hagut feina nova. Sense els teus "
                    "canvis tindria un {cell}."
                ).format(what=what, typed=record.typed[column], cell=cell or "?")
            )
    record.computed, record.work = computed, work
    record.files = [file.path for file in student.files] or record.files


def _same_answers(students: Sequence[Student], exercise: Exercise) -> list[list[Student]]:
    """Unusual: shared by under half of the hand-ins, where most of the others are unlike any."""
    holders: dict[str, dict[File, Student]] = defaultdict(dict)  # a group hands in one file
    for student in students:
        if (file := student.marks[exercise.id].file) and (shape := _shape(file, exercise)):
            holders[shape][file] = student
    total, unique = sum(map(len, holders.values())), sum(len(h) == 1 for h in holders.values())
    shared = [[*same.values()] for same in holders.values() if 1 < len(same) < total / 2]
    return [same for same in shared if 2 * unique > total - len(same)]


def _shape(file: File, exercise: Exercise) -> str:
    """The answer's syntax, with no comments or docstrings, and its names numbered."""
    names = set(exercise.names) - set(exercise.free_text)
    code = answer_code(file, exercise)
    cells = [c for c in code if any(names & set(found) for found in DEFINITION.findall(c))]
    try:
        tree = ast.parse("\n".join(cells))
        numbers: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                del node.body[0]
            for field in {"id", "name", "arg"} & set(node._fields):
                setattr(node, field, numbers.setdefault(getattr(node, field), str(len(numbers))))
        return ast.dump(tree) if cells else ""
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""


def answer_code(file: File, exercise: Exercise) -> list[str]:
    """The cells that are not as they were handed out, but for the signature."""
    cells = file.notebook.cells if file.notebook else ()
    signed = [cell for cell in cells if cell.startswith("ALUMNE") and "\n" not in cell.strip()]
    return [cell for cell in cells if cell.strip() and cell not in (*_given(exercise), *signed)]


@cache
def _given(exercise: Exercise) -> tuple[str, ...]:
    """The cells of every edition."""
    try:
        starter = handout(name := Path("exercises", f"{exercise.slug}.ipynb"))
    except FileNotFoundError:  # a new exercise, with no notebook yet
        return ()
    starters = (translated(name, starter, code) for code in languages())
    return tuple(cell for content in starters for cell in read_cells(content)[0])
