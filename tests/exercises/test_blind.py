"""Answers written from the statements alone get 10 if they are right, and less if they are not."""

from importlib import import_module

import pytest
from answers import Case, namespace

from docubot.classroom.catalog import exercises
from docubot.classroom.marking import mark
from docubot.classroom.report import as_text

pytestmark = pytest.mark.slow

COURSE = [id for id in exercises() if int(id) < 50]  # an instructor's own have no blind answers


def each(kind):
    found = [
        Case(id, answer)
        for id in COURSE
        for answer in getattr(import_module(f"answers.blind.ex{id}"), kind)
    ]
    return pytest.mark.parametrize("case", found, ids=lambda case: case.id)


@each("RIGHT")
def test_a_right_answer_loses_no_point(case):
    result = mark(case.exercise, namespace(case), seed="private")
    assert result["points"] == 10, as_text(result)


@each("WRONG")
def test_a_wrong_answer_fails_a_check(case):
    assert mark(case.exercise, namespace(case))["points"] < 10
