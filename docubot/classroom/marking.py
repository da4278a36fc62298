"""Runs an exercise's checks through pytest, on the names that a student has defined."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest
from _pytest.config import default_plugins, essential_plugins

from docubot.classroom.catalog import CHECKS, Exercise, exercises, find
from docubot.classroom.checks import Model, Student
from docubot.classroom.isolation import Namespace, borrowed, sealed, snapshot
from docubot.classroom.report import CheckResult, Result, Status
from docubot.classroom.watchdog import Watchdog
from docubot.errors import ErrorDocuBot
from docubot.flux import respondre_amb_eina

# The other built-in plugins only cost time: capture, garbage collections, a cache, a terminal.
UNUSED_PLUGINS = sorted({*default_plugins} - {*essential_plugins, "python"})
OPTIONS = [
    f"--config-file={CHECKS / 'pytest.ini'}",
    f"--rootdir={CHECKS}",
    "--noconftest",
    "--import-mode=importlib",
    *(f"-pno:{plugin}" for plugin in UNUSED_PLUGINS),
]
UNREADABLE = (
    "No he sabut llegir el que ha donat el teu codi ({}). "
    "Compara'n la forma amb la que demana l'enunciat."
)
STOPPED = "El teu codi s'hi encalla, gasta massa recursos o fa caure Python, i l'he aturat."

Gate = Callable[[str], bool]


def mark(exercise_id: str | int, namespace: Namespace, begin: Gate = lambda _: True) -> Result:
    """The mark that the globals of a notebook earn. They are left as they were.

    `begin` is told each check's name before it runs. If it says no, that check fails unrun.
    """
    exercise = find(exercise_id)
    checks = _run_checks(exercise, namespace, begin)
    return {
        "exercise": exercise.id,
        "student": _text(namespace.get("ALUMNE")),
        "points": sum(check["points"] for check in checks),
        "maximum": exercise.maximum,
        "checks": checks,
        "free_text": {name: _text(namespace.get(name)) for name in exercise.free_text},
    }


def warm_up(*exercise_ids: str) -> None:
    """Pays the first-time costs of these exercises (or all), in a process that will then fork."""
    for exercise_id in exercise_ids or exercises():
        mark(exercise_id, {})
    with sealed(), borrowed({}, lambda: None):
        respondre_amb_eina("com va Atlas?", client=Model().client)


class Collector:
    """The pytest plugin that lends each check the student's work and notes how it went."""

    def __init__(
        self, namespace: Namespace, watchdog: Watchdog, faults: list[str], begin: Gate
    ) -> None:
        self.namespace, self.watchdog, self.begin = namespace, watchdog, begin
        self.restore = snapshot(namespace)
        self.results: list[CheckResult] = []
        self.faults = faults  # the course's own, which leave no mark at all

    @pytest.fixture
    def student(self) -> Iterator[Student]:
        with borrowed(self.namespace, self.restore):
            yield Student(self.namespace, self.watchdog)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.faults.append(str(report.longrepr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Function) -> None:
        if not self.begin(item.name):
            pytest.fail(STOPPED)

    def pytest_runtest_makereport(
        self, item: pytest.Function, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        error = call.excinfo.value if call.excinfo else None
        if call.when == "call":
            self.results.append(_result(item, error))
        elif error:
            self.faults.append(repr(error))
        # Reported as passed, so that pytest spends no time on a traceback that nobody sees.
        phase: Any = call.when  # never "collect" here
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, "passed", None, phase)


def _run_checks(exercise: Exercise, namespace: Namespace, begin: Gate) -> list[CheckResult]:
    with sealed() as faults, Watchdog() as watchdog:
        collector = Collector(namespace, watchdog, faults, begin)
        exit_code = pytest.main([*OPTIONS, str(exercise.checks)], plugins=[collector])
    if exit_code == pytest.ExitCode.INTERRUPTED and not faults:
        raise KeyboardInterrupt
    if exit_code != pytest.ExitCode.OK or faults:
        raise ErrorDocuBot(
            f"Les comprovacions de l'exercici {exercise.id} no s'han pogut executar: "
            f"{faults[0] if faults else repr(exit_code)}"
        )
    return collector.results


def _result(item: pytest.Function, error: BaseException | None) -> CheckResult:
    status: Status = "failed" if error else "passed"
    message = ""
    if isinstance(error, pytest.skip.Exception):
        status, message = "pending", str(error)
    elif isinstance(error, pytest.fail.Exception):
        message = str(error)
    elif error:
        message = UNREADABLE.format(type(error).__name__)
    points, title = item.function.check
    return {
        "id": item.name.removeprefix("test_"),
        "title": title,
        "points": 0 if error else points,
        "maximum": points,
        "status": status,
        "message": _text(message),
    }


def _text(value: Any) -> str:
    """What a student wrote, as text that any file can hold. Anything else reads as nothing."""
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""
