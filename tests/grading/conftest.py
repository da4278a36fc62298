import threading

import pytest
from grading.submissions import code_of

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.limits import Limits
from docubot.classroom.grading.runner import Job, Runner


@pytest.fixture(scope="session")
def runner():
    with Runner() as runner:
        runner.gaps = runner.prepare([Job(id, ["pandas"]) for id in exercises()])
        yield runner


@pytest.fixture
def run(runner, monkeypatch):
    """Runs one notebook. A test of a limit lowers that one, to reach it sooner."""
    monkeypatch.setattr(runner, "_cancelled", threading.Event())

    def outcome_of(node, exercise="01", **limits):
        monkeypatch.setattr(runner, "_limits", Limits(**limits))
        [(_, outcome)] = runner.run([Job(exercise, code_of(node))], workers=1)
        return outcome

    return outcome_of
