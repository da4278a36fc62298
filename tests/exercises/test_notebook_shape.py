"""Every exercise has the same shape, and is what its solution generates."""

import re
import subprocess
import sys

import nbformat
import pytest
from answers import (
    ROOT,
    SOLUTION,
    STARTER,
    Case,
    execute,
    names_bound_by,
    namespace,
    notebook,
    stored,
)

from docubot.classroom.catalog import exercises, find
from docubot.classroom.marking import mark
from docubot.classroom.report import as_text
from docubot.classroom.starters import make_starter, without_answers
from docubot.errors import ErrorDocuBot

each_exercise = pytest.mark.parametrize("exercise", exercises().values(), ids=lambda e: e.id)


def code_cells(folder, exercise):
    return [cell for cell in stored(folder, exercise.id).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("folder", ["solutions", "exercises"])
def test_each_notebook_has_checks(folder):
    slugs = {path.stem for path in (ROOT / folder).glob("*.ipynb")}
    assert slugs == {exercise.slug for exercise in exercises().values()}


@each_exercise
def test_the_exercise_has_not_drifted(exercise):
    generated = nbformat.reads(make_starter(ROOT / "solutions" / f"{exercise.slug}.ipynb"), 4)
    assert stored("exercises", exercise.id) == generated, "run scripts/make_exercises.py"
    for cell in code_cells("exercises", exercise):
        assert (cell.outputs, cell.execution_count) == ([], None)


@each_exercise
def test_the_solution_shows_todays_feedback(exercise):
    (output,) = code_cells("solutions", exercise)[-1].outputs
    result = mark(exercise.id, namespace(Case(exercise.id, SOLUTION)))
    assert output.data["text/plain"] == as_text(result)


@each_exercise
def test_the_shape(exercise):
    cells = stored("exercises", exercise.id).cells
    code = [cell.source for cell in code_cells("exercises", exercise)]
    assert re.match(rf"# {re.escape(exercise.heading)}\n\n\*\*\d+ minuts\*\*", cells[0].source)
    assert code[0].startswith('ALUMNE = ""')
    assert code[-1] == f'comprovar("{exercise.id}")'
    assert any(cell.source.startswith("## Prova-ho") for cell in cells)
    assert cells[-1].source.startswith("## Pistes") and cells[-1].source.count("<details>") >= 2
    statement = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for name in exercise.names:
        assert name in statement
        assert re.search(rf"^(def |class )?{name}\b", "\n".join(code), re.MULTILINE)


@each_exercise
def test_no_course_cell_binds_a_name_below_an_answer(exercise):
    code = [cell.source for cell in code_cells("solutions", exercise)]
    first = next(n for n, source in enumerate(code) if "# SOLUCIÓ" in source)
    given = "\n".join(source for source in code[first:] if "# SOLUCIÓ" not in source)
    assert names_bound_by(given) <= {"_"}


@each_exercise
def test_the_first_name_identifies_the_exercise(exercise):
    assert [e for e in exercises().values() if exercise.names[0] in e.names] == [exercise]


@each_exercise
def test_an_untouched_exercise_runs_to_its_end(exercise, capsys):
    names = {"__name__": "__main__"}
    for cell in notebook(Case(exercise.id, STARTER)).cells:
        if cell.cell_type == "code":
            execute(cell.source, names)
    assert "pendent (0 de 10 punts)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("solution", "starter"),
    [
        ("def f():\n    # SOLUCIÓ\n    return 1\n    # FI", "def f():\n    ...  # Escriu aquí el"),
        ("# SOLUCIÓ\nX = [\n    1,\n]\n# FI", "X = ...  # Escriu aquí la"),
        (
            "# SOLUCIÓ\nx = 1\n# ENUNCIAT\n# if x:\n#     y = 2\n#\n# z\n# FI",
            "if x:\n    y = 2\n\nz",
        ),
    ],
)
def test_an_answer_leaves_a_gap(solution, starter):
    generated = without_answers(solution)
    assert generated.startswith(starter) and "1" not in generated


@pytest.mark.parametrize(
    "source",
    [
        "# SOLUCIÓ\nx = 1",
        "x = 1\n# FI",
        "# SOLUCIO\nx = 1\n# FI",
        "x = 1  # SOLUCIÓ\n# FI",
        "# SOLUCIÓ\nx = 1\ny = 2\n# SOLUCIÓ\nz = 3\n# FI",
    ],
)
def test_misplaced_markers_are_refused(source):
    with pytest.raises(ValueError, match="Misplaced"):
        without_answers(source)


def test_an_exercise_is_found_however_it_is_named():
    assert find("01") == find(1) == find("1") == find("01_llistar_projectes")
    with pytest.raises(ErrorDocuBot, match="No hi ha cap exercici '99'.*01, 02"):
        find("99")


def test_the_catalogue_and_the_report_load_nothing_heavy():
    code = (
        "import sys, docubot.classroom.report, docubot.classroom.catalog as c; c.exercises();"
        "sys.exit(bool({'anthropic'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
