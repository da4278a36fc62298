"""The checks of every exercise give each known answer the mark and the hint that it deserves."""

import json

import pytest
from answers import SOLUTION, STARTER, Case, answers_to, cases, namespace

from docubot.classroom.catalog import exercises
from docubot.classroom.marking import UNREADABLE, mark
from docubot.classroom.report import as_text

each_exercise = pytest.mark.parametrize("exercise", exercises().values(), ids=lambda e: e.id)


def marked(exercise, answer):
    return mark(exercise.id, namespace(Case(exercise.id, answer)))


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.id)
def test_an_answer_gets_its_mark_and_its_hint(case):
    result = mark(case.exercise, namespace(case))
    feedback = as_text(result)
    assert result["points"] == case.points, feedback
    assert case.answer.hint in "\n".join(check["message"] for check in result["checks"]), feedback
    assert UNREADABLE.partition("(")[0] not in feedback
    assert all(check["message"] for check in result["checks"] if check["status"] != "passed")
    assert json.loads(json.dumps(result)) == result


def test_a_failure_that_the_check_stages_is_not_called_the_students():
    [case] = [case for case in cases("04") if case.name == "leaks-the-exception"]
    assert "error del teu codi" not in as_text(mark("04", namespace(case)))


@each_exercise
def test_there_are_enough_answers(exercise):
    answers = answers_to(exercise.id)
    assert len(answers.RIGHT) >= 2
    assert all(answer.points == exercise.maximum for answer in answers.RIGHT)
    assert len(answers.WRONG) >= 5
    assert all(answer.points < exercise.maximum and answer.hint for answer in answers.WRONG)
    assert {"hard-coded", "lesson-code"} <= {answer.name for answer in answers.WRONG}


@each_exercise
def test_the_checks_add_up(exercise):
    checks = marked(exercise, SOLUTION)["checks"]
    assert sum(check["maximum"] for check in checks) == exercise.maximum


@each_exercise
def test_an_untouched_exercise_is_pending(exercise):
    result = marked(exercise, STARTER)
    assert {check["status"] for check in result["checks"]} == {"pending"}, as_text(result)
    assert "pendent (0 de 10 punts)" in as_text(result)
    assert {check["status"] for check in mark(exercise.id, {})["checks"]} == {"pending"}


@each_exercise
@pytest.mark.parametrize("junk", [None, 7, {"a": 1}, lambda *args, **options: object()], ids=type)
def test_nonsense_earns_nothing(exercise, junk):
    names = namespace(Case(exercise.id, STARTER)) | dict.fromkeys(exercise.names, junk)
    result = mark(exercise.id, names)
    assert result["points"] == 0, as_text(result)


@pytest.mark.parametrize(
    "exercise",
    [e for e in exercises().values() if "require_routing(" in e.checks.read_text("utf-8")],
    ids=lambda e: e.id,
)
def test_routing_is_fair(exercise):
    answers = answers_to(exercise.id)
    assert len(answers.GOOD_DESCRIPTIONS) >= 10
    for answer in answers.GOOD_DESCRIPTIONS:
        result = marked(exercise, answer)
        assert result["points"] == exercise.maximum, f"{answer.name}\n{as_text(result)}"
    thin = next(answer for answer in answers.WRONG if answer.name == "thin-description")
    assert "» el model " in as_text(marked(exercise, thin))
