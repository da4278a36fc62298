"""Starts the process of a notebook: forked from a warm server on Linux, fresh elsewhere."""

import json
import os
import select
import signal
import site
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from docubot import editions
from docubot.editions import _

CAN_FORK = sys.platform == "linux"  # macOS has fork, but its system libraries do not survive it

NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")
FIXED = {
    "DOCUBOT_BACKEND": "simulador",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PATH": os.defpath,
    "LOGNAME": "alumne",
    "MPLBACKEND": "agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # each arena reserves 64 MB of the limited address space
}


def folder_variables(folder: Path) -> dict[str, str]:
    names = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR", "MPLCONFIGDIR")
    return dict.fromkeys(names, str(folder))


def make_home(folder: Path) -> None:
    folder.mkdir()
    (folder / ".env").touch()  # ends the search for the nearest one, which could be the user's


class Launcher:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._log = home.with_name("log")
        self._server: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        make_home(home)

    def warm(self, libraries: list[str], exercises: list[str]) -> None:
        """Starts the server, where there can be one."""
        if CAN_FORK:
            root = str(self._home.parent)
            self._server = self._python("serve", (root, libraries, exercises), subprocess.PIPE)

    def start(self, folder: Path) -> "subprocess.Popen[bytes] | Fork":
        if self._server:
            return Fork(self, self.ask("start", str(folder)))
        return self._python("run_fresh", (str(folder), os.getpid()), subprocess.DEVNULL)

    def close(self) -> None:
        if self._server:
            self._server.kill()
            with suppress(OSError):
                self._server.communicate()

    def ask(self, *request: object) -> Any:
        assert self._server and self._server.stdin and self._server.stdout
        with self._lock:
            try:
                self._server.stdin.write(json.dumps(request).encode() + b"\n")
                self._server.stdin.flush()
                return json.loads(self._server.stdout.readline())
            except (OSError, ValueError):
                self._server.wait()
                raise OSError(self.last_words() or _("un procés auxiliar ha caigut")) from None

    def last_words(self) -> str:
        """The end of what an interpreter said as it failed."""
        return self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2][:300]

    def _python(self, entry: str, arguments: object, pipes: int) -> "subprocess.Popen[bytes]":
        environment = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
        environment |= FIXED | folder_variables(self._home)
        environment["PYTHONUSERBASE"] = site.getuserbase()
        environment[editions.VARIABLE] = editions.language()
        # The added path finds this very package, whichever one is installed.
        script = (
            f"import gc, sys; gc.disable(); sys.path.insert(0, {str(editions.PACKAGE.parent)!a}); "
            f"from docubot.classroom.grading.child import {entry}; {entry}(*{arguments!a})"
        )
        with self._log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", script],
                cwd=self._home,
                env=environment,
                stdin=pipes,
                stdout=pipes,
                stderr=log,
                start_new_session=True,  # Ctrl+C is for the parent, which then ends the others
            )


@dataclass
class Fork:
    """The part of `Popen` that the runner uses."""

    launcher: Launcher
    pid: int
    returncode: int | None = None

    def poll(self) -> int | None:
        if self.returncode is None:
            self.returncode = self.launcher.ask("poll", self.pid)
        return self.returncode


def wait(process: "subprocess.Popen[bytes] | Fork", seconds: float) -> None:
    """Until it ends, or for at most this long."""
    try:
        handle = os.pidfd_open(process.pid)
    except (AttributeError, OSError):  # only Linux, since 5.3, can tell without being asked
        return time.sleep(0.005)
    select.select([handle], [], [], seconds)
    os.close(handle)


def kill(process: "subprocess.Popen[bytes] | Fork") -> None:
    """Ends the process, if it has not ended, and any that it has started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    if process.returncode is None:
        with suppress(psutil.Error):
            main = psutil.Process(process.pid)
            for member in [*main.children(recursive=True), main]:
                member.kill()
