"""A slip in a solution costs points, unless tests/answers/survivors/NN.toml says why it need not.

That file holds one `[[survivors]]` table for each reason, with its `reason` and its `mutants`.
"""

import json
import tomllib

import pytest
from answers import ROOT, SOLUTION, Case, execute, names_bound_by, namespace
from answers.mutation import answer_cells, mutants

from docubot.classroom import marking
from docubot.classroom.catalog import exercises
from docubot.classroom.checks import fail
from docubot.classroom.grading.limits import Limits
from docubot.classroom.isolation import snapshot

pytestmark = pytest.mark.slow


def listed(exercise):
    path = ROOT / "tests" / "answers" / "survivors" / f"{exercise.id}.toml"
    text = path.read_text("utf-8") if path.exists() else ""
    groups = tomllib.loads(text).get("survivors", [])
    assert all(group["reason"] for group in groups)
    return [name for group in groups for name in group["mutants"]]


class Judge:
    """Marks mutants up to their first failed check, starting with the last one to fail."""

    def __init__(self, exercise, monkeypatch):
        self.exercise, self.failed = exercise, False
        self.names = namespace(Case(exercise.id, SOLUTION))
        self.checks = [self.watched(check) for check in marking.load_checks(exercise)]
        monkeypatch.setattr(marking, "load_checks", lambda __: tuple(self.checks))
        solution = answer_cells(exercise.id)
        self.answered = {name for cell in solution for name in names_bound_by(cell)}
        assert self.passes(solution)  # which also loads all that the checks need

    def watched(self, check):
        def run(student):
            if self.failed:
                fail("already caught")
            try:
                check.run(student)
            except BaseException:
                self.failed = True
                self.checks.sort(key=lambda other: other.id != check.id)
                raise

        return check._replace(run=run)

    def passes(self, cells):
        restore, self.failed = snapshot(self.names), False
        try:
            if not self.runs(cells):
                return False
            result = marking.mark(self.exercise.id, self.names, begin=lambda __: not self.failed)
            return result["points"] == self.exercise.maximum
        finally:
            restore()

    def runs(self, cells):
        for name in self.answered:
            self.names.pop(name, None)
        self.names["_ih"] = []  # a check that restarts the program reads it from the history
        try:
            for cell in cells:
                execute(cell, self.names)
        except Exception:
            return False
        return True


@pytest.mark.parametrize("exercise", exercises().values(), ids=lambda e: e.id)
def test_only_the_listed_mutants_keep_full_marks(exercise, monkeypatch, capsys):
    expected = listed(exercise)
    judge, candidates = Judge(exercise, monkeypatch), list(mutants(exercise.id))
    survivors = [m.name for m in candidates if m.name in expected and judge.passes(m.cells)]
    # Only now, so that a pause to collect garbage cannot pass for a listed mutant's endless loop.
    monkeypatch.setattr(Limits, "call_cpu", 0.3)
    survivors += [m.name for m in candidates if m.name not in expected and judge.passes(m.cells)]
    capsys.readouterr()  # what the cells print would bury the list
    assert len(survivors) < len(candidates)
    unlisted = [name for name in survivors if name not in expected]
    gone = [name for name in expected if name not in survivors]
    if unlisted or gone:
        pytest.fail(
            f"Of {len(candidates)} mutants, these keep full marks and are not listed:\n"
            f"{as_toml(unlisted)}\nThese are listed, but lose points or no longer exist:\n"
            f"{as_toml(gone)}",
            pytrace=False,
        )


def as_toml(names):
    return "".join(f"    {json.dumps(name, ensure_ascii=False)},\n" for name in names)
