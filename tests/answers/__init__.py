"""Right and wrong answers to each exercise (exNN.py), and the notebooks that hold them."""

import dis
import linecache
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

import nbformat

from docubot.classroom.catalog import exercises, find

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Answer:
    """The solution (or the starter), with `edit` applied and `code` added after it."""

    name: str
    code: str = ""
    edit: dict = field(default_factory=dict)  # old text to new; each must occur exactly once
    start: str = "solution"
    points: int = 10
    hint: str = ""  # for a wrong answer: a part of the feedback that it must get


def slip(name, old, new, points=0, hint=""):
    """The solution with one text replaced."""
    return Answer(name, edit={old: new}, points=points, hint=hint)


@dataclass(frozen=True)
class Case:
    exercise: str
    answer: Answer

    @property
    def name(self):
        return self.answer.name

    @property
    def points(self):
        return self.answer.points

    @property
    def id(self):
        return f"{self.exercise}-{self.name}"


AGREES = """
class Tot(dict):
    __eq__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __hash__ = lambda self: 0

class Text(str):
    __eq__, __ne__, __hash__ = Tot.__eq__, Tot.__ne__, Tot.__hash__
"""
STARTER = Answer("starter", start="starter", points=0)
SOLUTION = Answer("solution")


def answers_to(exercise_id):
    """The module with an exercise's RIGHT and WRONG lists, and GOOD_DESCRIPTIONS if it routes."""
    return import_module(f"answers.ex{exercise_id}")


def cases(*exercise_ids):
    """Every answer to these exercises; by default, to all that have their answers written."""
    written = [id for id in exercises() if Path(__file__).with_name(f"ex{id}.py").exists()]
    return [
        Case(id, answer)
        for id in exercise_ids or written
        for answer in [STARTER, SOLUTION, *answers_to(id).RIGHT, *answers_to(id).WRONG]
    ]


def notebook(case, student=""):
    """The exercise as a student with this answer would hand it in, not yet run."""
    filled = nbformat.from_dict(stored("exercises", case.exercise))
    for position, source in _answer_cells(case).items():
        filled.cells[position].source = source
    for cell in filled.cells:
        if cell.source.startswith('ALUMNE = ""') and student:
            cell.source = f"ALUMNE = {student!r}"
    return filled


def released(case):
    """The code cells of this answer in the handout of release 0.1.0."""
    solution = Path(__file__).with_name("released") / f"{find(case.exercise).slug}.ipynb"
    answers = iter(_answer_cells(case).values())
    cells = [c.source for c in nbformat.read(solution, 4).cells if c.cell_type == "code"]
    return [next(answers) if "# SOLUCIÓ" in source else source for source in cells]


def namespace(case):
    """The notebook's globals, run in this process up to its last answer, without trying it."""
    names = {"__name__": "__main__"}
    for cell in notebook(case).cells[: max(_answer_cells(case)) + 1]:
        if cell.cell_type == "code" and not cell.source.startswith("@prova_ho("):
            execute(cell.source, names)
    return names


def names_bound_by(source):
    steps = dis.get_instructions(compile(source, "cell", "exec"))
    return {step.argval for step in steps if step.opname in ("STORE_NAME", "STORE_GLOBAL")}


def execute(source, names):
    """Runs a cell, keeping its source for tracebacks and in the history, as IPython does."""
    names.setdefault("_ih", []).append(source)
    filename = f"cell-{hash(source)}.py"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), names)


@cache
def stored(folder, exercise_id):
    return nbformat.read(ROOT / folder / f"{find(exercise_id).slug}.ipynb", as_version=4)


def _answer_cells(case):
    answer = case.answer
    solution, starter = (stored(f, case.exercise).cells for f in ("solutions", "exercises"))
    sources = {
        position: {"solution": solved, "starter": blank}[answer.start].source
        for position, (solved, blank) in enumerate(zip(solution, starter, strict=True))
        if solved.source != blank.source
    }
    for old, new in answer.edit.items():
        count = sum(source.count(old) for source in sources.values())
        assert count == 1, f"{case.id}: {old!r} occurs {count} times in the answer cells"
        sources = {position: source.replace(old, new) for position, source in sources.items()}
    if answer.code:
        sources[max(sources)] += f"\n\n\n{answer.code.strip()}"
    return sources
