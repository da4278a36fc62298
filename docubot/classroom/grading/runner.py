"""The one notebook runner, behind both `docubot check` and `docubot grade`.

A statement or a check that hangs, crashes or passes a limit is handled in one way: the process is
killed, and the notebook runs again with that step failing at once. The mark then does not depend
on the moment at which it was stopped.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from docubot.classroom.catalog import find
from docubot.classroom.grading import journal, launcher
from docubot.classroom.grading.journal import BETWEEN_CHECKS, Event, Journal
from docubot.classroom.grading.limits import MB, PATROL_SECONDS, Limits, Watch
from docubot.classroom.grading.notebook import Notebook, split_at_check
from docubot.classroom.grading.outcome import CHEATS, Outcome, outcome_of
from docubot.classroom.report import Result
from docubot.editions import _
from docubot.errors import ErrorDocuBot

MIN_FREE_DISK = 16 * MB
SIGKILL = 9  # Windows has no such name
# Slow to import, so loaded before any cell runs, but only for the batches that mention them.
LIBRARIES = {
    "numpy.random": re.compile(r"numpy|pandas|matplotlib|avaluacio"),
    "pandas": re.compile(r"pandas"),
    "matplotlib.pyplot": re.compile(r"matplotlib|\.plot\b"),
    "ipywidgets": re.compile(r"ipywidgets"),
    "docubot.avaluacio": re.compile(r"avaluacio"),
}


@dataclass(frozen=True)
class Job:
    exercise: str
    cells: Sequence[str]
    texts: Sequence[str] = ()  # the other cells, in case an answer has become one
    seed: str = ""  # private to one results folder; without it, only the public cases are tried

    @property
    def libraries(self) -> list[str]:
        return [name for name, sign in LIBRARIES.items() if any(map(sign.search, self.cells))]

    def answers_in_text(self) -> list[Event]:
        return [
            Event("text", None, name)
            for name in find(self.exercise).names
            if any(re.search(rf"^(def {name}\(|{name} *=)", text, re.M) for text in self.texts)
        ]


def jobs_in(notebook: Notebook, seed: str = "") -> list[Job]:
    return [Job(id, notebook.cells, notebook.texts, seed) for id in notebook.exercises]


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, 8)  # each may take its whole memory limit


class Runner:
    """Enter it, then `prepare`, then `run`. Inside it, an `OSError` is the machine's fault."""

    def __enter__(self) -> Self:
        self._limits = Limits()
        self._cancelled = threading.Event()
        self._gaps: list[str] = []
        with _blaming_the_machine():
            self._root = Path(tempfile.mkdtemp(prefix="docubot-")).resolve()
            self._launcher = launcher.Launcher(self._root / "home")
        return self

    def __exit__(self, *_: object) -> None:
        self._launcher.close()
        _remove(self._root)

    def prepare(self, jobs: Sequence[Job]) -> list[str]:
        """Why confinement cannot be had here. If there is any reason, jobs will run without it."""
        with _blaming_the_machine():
            libraries = {name for job in jobs for name in job.libraries}
            self._launcher.warm(sorted(libraries), sorted({job.exercise for job in jobs}))
            self._gaps = self._probe()
        return self._gaps

    def run(self, jobs: Sequence[Job], workers: int) -> Iterator[tuple[int, Outcome]]:
        """Each job's position and outcome, as they finish."""
        pool = ThreadPoolExecutor(workers)
        try:
            futures = {pool.submit(self._outcome, job): n for n, job in enumerate(jobs)}
            with _blaming_the_machine():
                for future in as_completed(futures):
                    yield futures[future], future.result()
        except BaseException:
            self._cancelled.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _probe(self) -> list[str]:
        if sys.platform != "linux":
            return [_("només es poden aïllar a Linux")]
        stop = self._attempt({"libraries": []}).stop
        if stop.kind != "gaps":
            return [_("el sistema no admet Landlock i seccomp ({why})").format(why=stop.detail)]
        return stop.detail.split(";") if stop.detail else []

    def _outcome(self, job: Job) -> Outcome:
        """A draft below `comprovar` costs nothing, and an answer written there still counts."""
        result, events = self._run_to_the_end(job)
        above, draft = split_at_check(job.cells, job.exercise)
        if draft and result and result["points"] < result["maximum"]:
            seen, its_events = self._run_to_the_end(replace(job, cells=above))
            if seen and seen["points"] > result["points"]:
                result, events = seen, [*its_events, *events, Event("draft", (draft, 0))]
        return outcome_of(result, events, self._gaps)

    def _run_to_the_end(self, job: Job) -> tuple[Result | None, list[Event]]:
        stops: list[Event] = []
        while not (told := self._run_once(job, stops)).result:
            stops.append(told.stop)
            if self._hopeless(stops):
                control = self._run_once(Job(job.exercise, []), [])
                if not control.result:  # an empty notebook fails too
                    raise OSError(control.stop.detail)
                break
        events = sorted([*told.notes, *stops], key=_position)
        if told.result and any(check["status"] == "pending" for check in told.result["checks"]):
            events += job.answers_in_text()
        return told.result, events

    def _hopeless(self, stops: list[Event]) -> bool:
        """Whether the last stop ends the tries. Statements and checks are counted apart."""
        last = stops[-1]
        out_of_time = last.kind == "total" and isinstance(last.step, tuple)
        count = sum(type(stop.step) is type(last.step) for stop in stops)
        final = last.kind in CHEATS or last.step == BETWEEN_CHECKS
        return out_of_time or final or count > self._limits.stops

    def _run_once(self, job: Job, stops: list[Event]) -> Journal:
        order = {**asdict(job), "libraries": job.libraries, "stopped": [s.step for s in stops]}
        told = self._attempt(order)
        if told.killed and not told.result:
            told = self._attempt(order)
        if told.step is None:
            if told.stop.kind == "checks":
                raise ErrorDocuBot(told.stop.detail)
            said = "" if told.stop.kind == "failure" else self._launcher.last_words()
            raise OSError(said or told.stop.detail)
        return told

    def _attempt(self, order: dict[str, object]) -> Journal:
        folder = Path(tempfile.mkdtemp(dir=self._root))
        try:
            launcher.make_home(folder / "scratch")
            key = secrets.token_hex(16)
            settings = {"limits": asdict(self._limits), "confined": not self._gaps, "key": key}
            (folder / "job").write_text(json.dumps(order | settings), "utf-8")
            (folder / "journal").touch()
            told = self._supervise(folder, key)
            if shutil.disk_usage(folder).free < MIN_FREE_DISK:
                raise OSError(_("no queda espai a {folder}").format(folder=self._root.parent))
            return told
        finally:
            _remove(folder)

    def _supervise(self, folder: Path, key: str) -> Journal:
        process = self._launcher.start(folder)
        watch = Watch(process.pid, folder / "scratch", self._limits)
        limit = None
        try:
            patrolled = time.monotonic()
            while not limit and process.poll() is None and not self._cancelled.is_set():
                launcher.wait(process, PATROL_SECONDS)
                if time.monotonic() - patrolled >= PATROL_SECONDS:
                    patrolled = time.monotonic()
                    step = journal.read(folder / "journal", key).step
                    if passed := watch.patrol(step):
                        limit = Event(passed, step)
        finally:
            launcher.kill(process)
        while (exit_code := process.poll()) is None:
            launcher.wait(process, PATROL_SECONDS)
        if self._cancelled.is_set():
            raise KeyboardInterrupt
        told = journal.read(folder / "journal", key)
        if told.stop.kind == "crash":  # it gave no reason of its own
            told.stop = limit or Event("crash", told.step, _ending(exit_code))
            told.killed = not limit and exit_code == -SIGKILL
        return told


@contextmanager
def _blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ErrorDocuBot(
            _(
                "Aquest ordinador no ha pogut executar els quaderns: {error}. No és culpa de cap "
                "quadern, i no he posat cap nota."
            ).format(error=error)
        ) from None


def _ending(exit_code: int) -> str:
    if -exit_code in set(signal.Signals):
        return _("senyal {name}").format(name=signal.Signals(-exit_code).name)
    return _("codi de sortida {exit_code}").format(exit_code=exit_code)


def _position(event: Event) -> tuple[float, int]:
    return event.step if isinstance(event.step, tuple) else (float("inf"), 0)


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
    except RecursionError:  # thousands of folders, each inside the last
        if sys.platform != "win32":
            subprocess.run(["rm", "-rf", "--", folder], check=False)
