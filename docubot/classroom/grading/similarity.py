"""Answers that are nearly the same, in a class where that is unusual."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from docubot.classroom.catalog import Exercise
from docubot.classroom.grading.files import File
from docubot.classroom.grading.marks import Student
from docubot.classroom.grading.names import words
from docubot.classroom.grading.notebook import DEFINITION, read_cells
from docubot.classroom.material import handout
from docubot.editions import languages
from docubot.editions.files import translated

RUN = 4  # answers are compared by their runs of this many tokens
NEAR = 0.8  # the share of their unusual runs that two must have in common

Runs = set[tuple[str, ...]]


def same_answers(students: Sequence[Student], exercise: Exercise) -> list[list[Student]]:
    """Groups of under half of the hand-ins, where most of the others are unlike any."""
    holders = {s.marks[exercise.id].file: s for s in students}  # a group hands in one file
    runs = {s: found for f, s in holders.items() if f and (found := _runs(f, exercise))}
    times = Counter(run for found in runs.values() for run in found)
    groups: list[tuple[Runs, list[Student]]] = []
    for student, found in runs.items():
        unusual = {run for run in found if 2 * times[run] <= len(runs)}
        for first, group in groups:
            if len(unusual & first) >= NEAR * max(len(unusual), len(first)):
                group.append(student)
                break
        else:
            groups.append((unusual, [student]))
    unique = sum(len(group) == 1 for __, group in groups)
    shared = [group for __, group in groups if 1 < len(group) < len(runs) / 2]
    return [group for group in shared if 2 * unique > len(runs) - len(group)]


def _runs(file: File, exercise: Exercise) -> Runs:
    names = set(exercise.names) - set(exercise.free_text)
    code = answer_code(file, exercise)
    cells = [c for c in code if any(names & set(found) for found in DEFINITION.findall(c))]
    try:
        tokens = list(_tokens(ast.parse("\n".join(cells))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    return {tuple(tokens[n : n + RUN]) for n in range(len(tokens) - RUN + 1)}


def _tokens(node: ast.AST) -> Iterator[str]:
    """Its syntax, without names, punctuation in texts or statements that do nothing."""
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.expr_context():
            return
        case ast.Constant(value):
            yield from words(repr(value).replace(",", " "))
        case _:
            yield getattr(node, "attr", type(node).__name__)
            for child in ast.iter_child_nodes(node):
                yield from _tokens(child)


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
