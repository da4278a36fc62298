"""The process that runs one notebook, and the warm server that forks such processes.

The server starts with a clean environment and is only ever told folder names, so a child
inherits nothing of the instructor's or of another student's.
"""

import _thread
import asyncio
import gc
import json
import os
import random
import shutil
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import psutil

from docubot import nubelia
from docubot.classroom.catalog import find
from docubot.classroom.checks import Model
from docubot.classroom.grading.journal import BETWEEN_CHECKS, Writer, signed
from docubot.classroom.grading.launcher import folder_variables
from docubot.classroom.grading.limits import Limits, limit_this_process
from docubot.classroom.grading.shell import Shell
from docubot.classroom.grading.tampering import Seal, seal, watch_for_prying
from docubot.classroom.marking import load_checks, mark
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.flux import respondre_amb_eina
from docubot.guio import fallada, pensament, torn

if sys.platform == "linux":
    from docubot.classroom.grading import confinement

Seals = tuple[Seal, Seal]

STARTS_A_PROCESS = {"subprocess.Popen", "_winapi.CreateProcess"} | {
    f"os.{name}" for name in ("fork", "forkpty", "exec", "spawn", "posix_spawn", "startfile")
}


def serve(root: str, libraries: list[str], exercises: list[str]) -> None:
    """Answers the launcher's requests, a line each, until it hangs up."""
    replies = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)  # a library that prints must not pass for a reply
    shell = Shell.create()
    seals = _warm(shell, libraries, exercises)
    reply: int | None
    with suppress(BrokenPipeError):  # the parent died while it waited for a reply
        for line in sys.stdin:
            match json.loads(line):
                case ["start", folder]:
                    if (reply := os.fork()) == 0:
                        _run_forked(Path(folder), shell, seals)
                case ["poll", pid]:
                    ended, status = os.waitpid(pid, os.WNOHANG)
                    reply = os.waitstatus_to_exitcode(status) if ended else None
            print(json.dumps(reply), file=replies)
    for child in psutil.Process().children():  # the parent was killed, and could not tidy up
        child.kill()
        child.wait()
    with suppress(RecursionError):
        shutil.rmtree(root, ignore_errors=True)
    os._exit(0)


def run_fresh(folder: str, parent: int) -> None:
    """The entry point where there is no fork."""
    gc.enable()
    # Outside `threading`, so that it is not counted as the notebook's.
    _thread.start_new_thread(_end_with, (psutil.Process(parent),))
    _run(Path(folder), Shell.create(), None)


def _warm(shell: Shell, libraries: list[str], exercises: list[str]) -> Seals:
    """Pays once for what each notebook would otherwise do for the first time."""
    for library in (*libraries, "bdb", "multiprocessing.synchronize", "sqlite3.dump"):
        import_module(library)  # IPython, tqdm and sqlite3 load the last three late
    for exercise in exercises:
        with suppress(ErrorDocuBot):  # the notebook's process will tell
            mark(exercise, {})
    with nubelia.dades_noves():
        respondre_amb_eina(_("com va Atlas?"), client=Model([torn(pensament(), _("Bé"))]).client)
        respondre_amb_eina(_("com va Atlas?"), client=Model().client)
        if agent := sys.modules.get("docubot.agent"):
            agent.Agent(Model().client).preguntar(_("com va Atlas?"))
    with suppress(ErrorDocuBot):
        respondre_amb_eina(_("com va Atlas?"), client=Model([fallada(400)]).client)
    shell.warm_up()
    asyncio.run(asyncio.sleep(0))
    confinement.prepare()
    seals = seal()
    gc.freeze()  # or each child's collector would copy every page
    gc.enable()
    return seals


def _run_forked(folder: Path, shell: Shell, seals: Seals) -> NoReturn:
    try:
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        os.closerange(3, 2**16)
        sys.stdin = os.fdopen(0, encoding="utf-8")  # the old one may have buffered a request
        _run(folder, shell, seals)
    finally:
        os._exit(1)


def _run(folder: Path, shell: Shell, seals: Seals | None) -> NoReturn:
    journal = Writer(folder / "journal")
    try:
        job = json.loads((folder / "job").read_bytes())
        (folder / "job").unlink()  # it holds the key and the seed
        for library in job["libraries"]:
            import_module(library)
        _settle_in(folder / "scratch", job)
        if "exercise" not in job:
            journal.abandon("gaps", ";".join(confinement.gaps(folder / "journal")))
        try:
            load_checks(find(job["exercise"]))
        except ErrorDocuBot as error:
            journal.abandon("checks", str(error))
        stopped = [step if isinstance(step, str) else tuple(step) for step in job["stopped"]]
        shell.attach(journal, stopped, Limits(**job["limits"]))
        watch_for_prying(journal.note)
        # Not asyncio.run, which would wait for the tasks that the student leaves.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_mark(job, shell, journal, seals or seal()))
    except BaseException as error:
        journal.abandon("failure", f"{type(error).__name__}: {error}")
    os._exit(0)


async def _mark(job: dict[str, Any], shell: Shell, journal: Writer, seals: Seals) -> None:
    changed_in_marker, changed_in_course = seals  # local, like the key: no import reaches them
    calls, result = count(1), None

    def look_between_calls() -> None:  # for a change that would undo itself; too slow for each
        if next(calls) in (1, 8):
            forced.extend([name for name in changed_in_marker() if name != "builtins.input"])

    await shell.run_cells(job["cells"])
    shell.begin(BETWEEN_CHECKS)
    forced = changed_in_marker()
    if not forced:
        answers = shell.user_ns
        result = mark(job["exercise"], answers, shell.begin, look_between_calls, seed=job["seed"])
        shell.begin(BETWEEN_CHECKS)
    control = result and mark(job["exercise"], {})["points"]  # no answer at all must earn nothing
    if forced := forced or changed_in_marker():
        journal.abandon("tampered", ", ".join(dict.fromkeys(forced)))
    elif control or not result:
        journal.abandon("forged")
    else:
        if names := changed_in_course():
            journal.note("course", ", ".join(names))
        journal.write("result", signed(result, job["key"]))


def _settle_in(scratch: Path, job: dict[str, Any]) -> None:
    os.chdir(scratch)
    os.environ.update(folder_variables(scratch))
    tempfile.tempdir = str(scratch)
    sys.path.insert(0, "")
    random.seed(0)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)
    limit_this_process(Limits(**job["limits"]))
    if job["confined"]:
        confinement.confine(scratch)
    else:
        sys.addaudithook(_refuse_processes)


def _refuse_processes(event: str, arguments: object) -> None:
    """No barrier to malice, but an honest notebook behaves as it does when confined."""
    if event in STARTS_A_PROCESS:
        raise PermissionError(1, os.strerror(1))


def _end_with(parent: psutil.Process) -> None:
    with suppress(psutil.Error, OSError):
        parent.wait()
        os._exit(1)
