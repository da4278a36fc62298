"""The solutions of db834fc, in all three editions, are still worth 10."""

import json

import pytest
from answers import ROOT

from docubot.classroom.grading.runner import Job, Runner

pytestmark = pytest.mark.slow

# The code cells of each solved notebook, by exercise and language.
SOLVED = json.loads((ROOT / "tests/answers/released/editions.json").read_text("utf-8"))


def test_a_released_solution_keeps_its_mark_under_a_private_seed():
    jobs = [Job(name[:2], cells, seed=name) for name, cells in SOLVED.items()]
    with Runner() as runner:
        runner.prepare(jobs)
        outcomes = dict(runner.run(jobs, workers=2))
    marks = {name: (outcomes[n].points, outcomes[n].doubts) for n, name in enumerate(SOLVED)}
    assert marks == dict.fromkeys(SOLVED, (10, []))
