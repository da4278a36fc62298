import pytest
from grading.submissions import code_of

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.limits import MB, Limits
from docubot.classroom.grading.runner import Job, Runner


def started(limits):
    with Runner(limits) as runner:
        runner.gaps = runner.prepare([Job(id, ["pandas"]) for id in exercises()])
        yield runner


@pytest.fixture(scope="session")
def runner():
    yield from started(Limits())


@pytest.fixture(scope="session")
def strict_runner():
    """The same limits, only reached sooner."""
    yield from started(
        Limits(step_cpu=0.5, step_wait=0.5, total_cpu=4, memory=400 * MB, output=MB, stops=3)
    )


@pytest.fixture
def run(strict_runner):
    def outcome_of(node, exercise="01", runner=strict_runner):
        [(_, outcome)] = runner.run([Job(exercise, code_of(node))], workers=1)
        return outcome

    return outcome_of
