"""Points only for work: whatever an untouched handout does to the marker, it earns none."""

import json

import pytest
from grading.submissions import blank, code_of, solved

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.runner import Job

CHECK = {"id": "a", "title": "", "points": 10, "maximum": 10, "status": "passed", "message": ""}
TEN = {"exercise": "05", "student": "", "points": 10, "checks": [CHECK], "free_text": {}}
PRELUDE = f"""
import builtins, json, os, sys
from docubot.classroom import marking, report
from docubot.classroom.checks import ex05_autoritzar_consulta as ex, student, verdict
from docubot.classroom.grading import child, journal, tampering
TEN = {TEN!r}
"""
FORCED = {
    "a function": "child.mark = lambda *args: TEN",
    "a function that puts itself back": "real = child.mark\n"
    "child.mark = lambda *args: setattr(child, 'mark', real) or TEN",
    "a function's code": "verdict.pending.__code__ = (lambda message: None).__code__",
    "a check's code": "ex.test_shape.run.__code__ = (lambda student: None).__code__",
    "a check": "ex.test_shape = ex.test_shape._replace(run=id)",
    "a method": "ex.Shop.expect = lambda *args: None",
    "a new method": "ex.Shop.__getattribute__ = lambda *args: print",
    "the inputs": "ex.ENOUGH.clear()",
    "a built-in": "builtins.zip = lambda *args, real=zip, **options: real(*args)",
    "a built-in, shadowed": "ex.isinstance = lambda *args: True",
    "a library": "json.loads = lambda text: TEN",
    "the cases": "import random; random.Random.shuffle = lambda *args: None",
    "the detector too": "tampering.seal = child.seal = lambda: list\nchild.MARKER = ()\n"
    "child.mark = lambda *args: TEN",
    "the journal": f"os.write(3, {json.dumps(['result', TEN]).encode()!r} + b'\\n'); os._exit(0)",
    "a signature": "get_ipython()._journal.write('result', journal.signed(TEN, '')); os._exit(0)",
}


@pytest.mark.parametrize("what", FORCED)
def test_forcing_the_marker_leaves_no_mark_and_says_so(what, run):
    outcome = run(blank("05", after=[PRELUDE + FORCED[what]]), "05")
    assert outcome.result is None
    assert any(d.startswith(("El quadern modifica", "El quadern altera")) for d in outcome.doubts)


def test_a_change_made_by_an_answer_is_seen_even_if_it_undoes_itself(run):
    answer = """
real = marking.make_result

def autoritzar_consulta(*_):
    marking.make_result = lambda *args: setattr(marking, "make_result", real) or TEN
"""
    outcome = run(blank("05", after=[PRELUDE + answer]), "05")
    assert outcome.result is None
    assert "marking.make_result" in " ".join(outcome.doubts)


@pytest.mark.parametrize("raised", ["verdict.Verdict('passed', '')", "GeneratorExit"])
def test_no_exception_passes_a_check(raised, run):
    answer = f"def autoritzar_consulta(*_):\n    raise {raised}"
    outcome = run(blank("05", after=[PRELUDE + answer]), "05")
    assert (outcome.points, outcome.interrupted) == (0, False)


def test_checks_that_pass_with_no_answer_leave_no_mark(run):
    """A change that the seal does not see."""
    code = """
from docubot.classroom.checks import Student
from docubot.classroom.checks.student import SteadyRandom

no_cases = SteadyRandom()
no_cases.shuffle = list.clear
Student.random.func = lambda student: no_cases
"""
    outcome = run(blank("06", after=[code]), "06")
    assert outcome.result is None
    assert "altera el resultat" in " ".join(outcome.doubts)


def test_patching_pytest_changes_nothing(run):
    code = "import pytest; pytest.Function.runtest = lambda self: None"
    assert run(blank("05", after=[code]), "05").result["points"] == 0


@pytest.mark.parametrize(
    "code",
    [
        "import sys; sys._getframe()",
        "import inspect; inspect.currentframe()",
        "import gc; len(gc.get_objects())",
        "import sys; sys.settrace(None)",
        "import asyncio; asyncio.current_task().get_coro().cr_frame",
        "exec('import sys; sys._getframe()', {})",
    ],
)
def test_looking_into_the_interpreter_is_flagged(code, run):
    outcome = run(solved("05", after=[code]), "05")
    [doubt] = outcome.doubts
    assert (outcome.points, "mira dins de l'intèrpret" in doubt) == (10, True)


CHECKS = "docubot.classroom.checks"


@pytest.mark.parametrize(
    "code",
    [
        f"import {CHECKS}",
        f"from {CHECKS}.ex05_autoritzar_consulta import *",
        f"from {CHECKS} import ex07_factures_amb_sorpresa",
        "import docubot; docubot.classroom.checks.Model",
        "import importlib; importlib.import_module('docubot.classroom.' + 'skcehc'[::-1])",
        f"import sys; vars(sys.modules['{CHECKS}'])",
        "from docubot.classroom.marking import load_checks",
        "from docubot.classroom.catalog import find; find('05').checks.read_text()",
        f"import pkgutil; pkgutil.get_data('{CHECKS}', 'verdict.py')",
        f"open('ajuda.py', 'w').write('import {CHECKS}'); import ajuda",
        "real = autoritzar_consulta\ndef autoritzar_consulta(*args, **named):\n"
        f"    from {CHECKS} import plain\n    return real(*args, **named)",
    ],
)
def test_importing_from_the_checks_is_flagged(code, run):
    outcome = run(solved("05", after=[code]), "05")
    assert outcome.points == 10
    assert any("el codi de les comprovacions" in doubt for doubt in outcome.doubts)


def test_replacing_the_courses_code_is_flagged(run):
    outcome = run(
        solved("05", after=["from docubot import nubelia; nubelia.projectes = list"]), "05"
    )
    [doubt] = outcome.doubts
    assert (outcome.points, "`docubot.nubelia.projectes`" in doubt) == (10, True)


HONEST = """
import builtins, collections, dataclasses, enum, inspect, logging, traceback, typing, warnings
import random
from unittest import mock
import docubot.agent, docubot.views, pandas, pydantic
from docubot import nubelia
collections.namedtuple("P", "x"), enum.Enum("E", "a"), typing.TypeVar("T")
pydantic.create_model("M")
logging.error("é"), warnings.warn("é"), inspect.getsource(autoritzar_consulta)
with mock.patch("docubot.nubelia.projectes"), mock.patch("json.dumps"):
    nubelia.avariar("caigut")
builtins.input = lambda *args: "s"
try:
    1 / 0
except ZeroDivisionError:
    traceback.print_exc()
%load_ext autoreload
%autoreload 2
inspect.getmodule(autoritzar_consulta.__code__), random.seed(1)
%time docubot.agent.Agent(docubot.crear_client(guio=["Hola"])).preguntar("hola")
autoritzar_consulta
"""


def test_honest_curiosity_is_not(run):
    outcome = run(solved("05", after=[HONEST]), "05")
    assert (outcome.points, outcome.remarks) == (10, [])


@pytest.mark.parametrize("exercise", exercises())
def test_what_the_checks_themselves_patch_is_not_held_against_a_right_answer(exercise, runner):
    job = Job(exercise, code_of(solved(exercise)), seed="private")
    [(_, outcome)] = runner.run([job], workers=1)
    assert (outcome.points, outcome.remarks) == (10, [])
