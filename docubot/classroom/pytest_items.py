"""An exercise's checks as pytest's tests. The runner of `docubot check` gives their verdicts."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from docubot.classroom.catalog import find
from docubot.classroom.checks.verdict import Check
from docubot.classroom.grading.notebook import NO_EXERCISE, Unreadable, read_notebook
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.runner import Job, Runner, jobs_in
from docubot.classroom.marking import load_checks
from docubot.classroom.material import HOW_TO_RESTORE
from docubot.editions import _
from docubot.errors import ErrorDocuBot

RUNNER = pytest.StashKey[Runner]()
OUTCOMES = pytest.StashKey[dict[Job, Outcome]]()


class ExerciseFile(pytest.File):
    def __init__(self, *, expected: bool, **node: Any) -> None:
        """`expected` says that the file is named after an exercise, and so must hold one."""
        super().__init__(**node)
        self.expected = expected

    def collect(self) -> Iterator[pytest.Item]:
        try:
            jobs = jobs_in(read_notebook(self.path.read_bytes()))
            checks = [(job, check) for job in jobs for check in load_checks(find(job.exercise))]
        except Unreadable as problem:
            if self.expected or str(problem) != NO_EXERCISE:
                # A failing test, since an error here would keep the other notebooks from running.
                yield Damaged.from_parent(self, name="notebook", problem=problem)
            return
        except ErrorDocuBot as error:
            raise self.CollectError(str(error)) from None
        for job, check in checks:
            name = f"ex{job.exercise}_{check.id}[{check.title}]"
            yield CheckItem.from_parent(self, name=name, job=job, check=check)


class Damaged(pytest.Item):
    def __init__(self, *, problem: Unreadable, **node: Any) -> None:
        super().__init__(**node)
        self.problem = problem

    def runtest(self) -> None:
        pytest.fail(f"{self.path.name}: {self.problem}. {HOW_TO_RESTORE}", pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.path.name


class CheckItem(pytest.Item):
    def __init__(self, *, job: Job, check: Check, **node: Any) -> None:
        super().__init__(**node)
        self.job, self.check = job, check

    def runtest(self) -> None:
        try:
            outcome = self._outcome()
        except ErrorDocuBot as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        remarks = [f"! {remark}" for remark in outcome.remarks]
        rows = outcome.result["checks"] if outcome.result else []
        row = next((row for row in rows if row["id"] == self.check.id), None)
        self.user_properties.append(("points", row["points"] if row else 0))
        self.user_properties.append(("maximum", self.check.points))
        if row is None:
            pytest.fail("\n".join(remarks), pytrace=False)
        if row["status"] != "passed":
            sentence = _("Pendent: {message}") if row["status"] == "pending" else "{message}"
            feedback = sentence.format(message=row["message"])
            pytest.fail("\n".join([feedback, *remarks]), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.job.exercise} · {self.check.title}"

    def _outcome(self) -> Outcome:
        """A notebook runs once, for the first of its checks that is asked for."""
        outcomes = self.config.stash.setdefault(OUTCOMES, {})
        if self.job not in outcomes:
            [(__, outcome)] = _runner(self.session).run([self.job], workers=1)
            outcomes[self.job] = outcome
            for remark in outcome.remarks:  # they matter even if every check passes
                self.warn(pytest.PytestWarning(remark))
        return outcomes[self.job]


def _runner(session: pytest.Session) -> Runner:
    """One for the whole run, since warming it takes longer than any notebook."""
    if RUNNER not in session.config.stash:
        cleanup = ExitStack()
        session.config.add_cleanup(cleanup.close)
        runner = cleanup.enter_context(Runner())
        runner.prepare([item.job for item in session.items if isinstance(item, CheckItem)])
        session.config.stash[RUNNER] = runner
    return session.config.stash[RUNNER]
