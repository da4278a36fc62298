"""A right answer keeps its points, in today's handouts and in those already given out."""

import shutil
import sys

import nbformat
import pytest
from answers import (
    ROOT,
    SOLUTION,
    STARTER,
    Answer,
    Case,
    answers_to,
    names_bound_by,
    notebook,
    released,
)
from grading.kernels import kernels
from grading.submissions import code_of, edited, solved, write

from docubot.classroom import check
from docubot.classroom.catalog import exercises
from docubot.classroom.feedback import LEAKY_CELLS
from docubot.classroom.grading import launcher
from docubot.classroom.grading.runner import Job
from docubot.classroom.report import as_text, untouched
from docubot.errors import ErrorDocuBot

RELEASED = sorted((ROOT / "tests/answers/released").glob("*.ipynb"))
HELPERS = {
    "04": Answer("text", "text = llegir_text\nllegir_text = lambda resposta: text(resposta)"),
    "08": Answer("camps", "camps = linies = Counter\nCounter = lambda x: camps(linies(x))"),
    "10": Answer("fila", "fila = el_projecte\nel_projecte = lambda *args: fila(*args)"),
}


def outcomes(runner, jobs):
    return [outcome for _, outcome in sorted(runner.run(jobs, workers=2), key=lambda done: done[0])]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_handout_is_marked_as_before(path, runner):
    id = path.name[:2]
    answers = [STARTER, *answers_to(id).RIGHT]
    jobs = [Job(id, released(Case(id, answer))) for answer in answers]
    blank, *right = outcomes(runner, [*jobs, Job(id, code_of(nbformat.read(path, 4)))])
    assert (untouched(blank.result), blank.remarks) == (True, [])
    assert [(outcome.points, outcome.doubts) for outcome in right] == [(10, [])] * len(right)


@pytest.mark.parametrize("id", exercises())
def test_todays_handout_runs_to_its_end(id, runner):
    answers = [STARTER, SOLUTION, *answers_to(id).RIGHT[:1]]
    blank, *right = outcomes(runner, [Job(id, code_of(notebook(Case(id, a)))) for a in answers])
    assert (untouched(blank.result), blank.remarks) == (True, [])
    assert [(outcome.points, outcome.remarks) for outcome in right] == [(10, [])] * len(right)


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_every_name_that_a_released_cell_binds_below_an_answer_is_protected(path):
    code = code_of(nbformat.read(path, 4))
    first = next(n for n, source in enumerate(code) if "# SOLUCIÓ" in source)
    for source in (source for source in code[first:] if "# SOLUCIÓ" not in source):
        bound = names_bound_by(source)
        protected = " ".join(names for sign, names in LEAKY_CELLS.items() if sign in source)
        assert bound - {"CATALEG", "GUIONS", "REGISTRE"} <= {*protected.split()}  # data to edit


@pytest.mark.skipif(sys.platform != "linux", reason="the kernels are forked")
def test_a_helper_named_like_a_course_variable_survives(runner, tmp_path):
    with kernels(tmp_path) as comprovar_after:
        for id, answer in HELPERS.items():
            for cells in (released(Case(id, answer)), code_of(notebook(Case(id, answer)))):
                [outcome] = outcomes(runner, [Job(id, cells)])
                assert outcome.points == 10, as_text(outcome.result)
                assert comprovar_after(cells, id) == as_text(outcome.result)


def test_an_only_answer_that_does_not_compile_is_not_taken_for_no_work(run):
    doubt, *_ = run(edited(solved("05"), "buscar):", "buscar)"), "05").doubts
    assert "dona un error: `SyntaxError" in doubt


def test_an_answer_turned_into_markdown_is_named(tmp_path, capsys):
    node = solved("07")
    next(c for c in node["cells"] if c["source"].startswith("def minim"))["cell_type"] = "markdown"
    check.run([write(tmp_path, {"a.ipynb": node}) / "a.ipynb"])
    said = capsys.readouterr().out
    assert "6 de 10 punts" in said
    assert "! `minimitzar_factura` és en una cel·la de text (Markdown)" in said


OWN_CHECKS = """
from docubot.classroom.checks import check, require
TITLE = "El doble"
NAMES = ("doble")

@check(10, "Dobla")
def test_doubles(student):
    require(student.call("doble", 21) == 42, "No")
"""


def test_an_instructors_exercise_is_marked_and_its_faults_named(tmp_path, monkeypatch, request):
    checks = shutil.copytree(ROOT / "docubot", tmp_path / "docubot") / "classroom/checks"
    monkeypatch.setattr(launcher.editions, "PACKAGE", tmp_path / "docubot")
    monkeypatch.setattr("docubot.classroom.catalog.CHECKS", checks)
    request.addfinalizer(exercises.cache_clear)
    cell = {"cell_type": "code", "source": "def doble(n): return 2 * n\ncomprovar('50')"}
    write(tmp_path, {"a.ipynb": {"cells": [cell]}})

    def check_with(name, source):
        (checks / name).write_text(source, "utf-8")
        exercises.cache_clear()
        return check.run([tmp_path / "a.ipynb"])

    assert check_with("ex50_doble.py", OWN_CHECKS) == 0
    with pytest.raises(ErrorDocuBot, match="^Les comprovacions de ex50_doble.py sumen 8 punts"):
        check_with("ex50_doble.py", OWN_CHECKS.replace("check(10", "check(8"))
    with pytest.raises(ErrorDocuBot, match="mateix número.*del 50 al 99"):
        check_with("ex01_doble.py", OWN_CHECKS)
