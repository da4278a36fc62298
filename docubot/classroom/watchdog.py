"""Stops a student's function that never returns, the same way on every system.

Signals would not work on Windows, and tracing would slow every request, so a thread watches
the clock and raises an exception inside the call.
"""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, Self

CPU_SECONDS = 1.0  # a right answer takes milliseconds; CPU time ignores how busy the machine is
WALL_SECONDS = 15.0  # for a call that waits instead of computing
NEW_OBJECTS = 1_000_000  # a loop that keeps appending would take gigabytes in that second
PATROL_SECONDS = 0.05


class Stopped(BaseException):
    """Ends a student's call, for the reason in its text. `except Exception` does not catch it."""


class Endless(Stopped):
    def __str__(self) -> str:
        return "no acaba mai, i l'he aturat. Busca-hi un bucle que no arribi a sortir"


class Watchdog:
    """Within its `with` block, `run` calls a function under the limits."""

    def __init__(self) -> None:
        self._caller = threading.get_ident()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._patrol, daemon=True)
        self._fired = False
        self._restart_clock()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()

    def run(self, function: Callable[[], Any]) -> Any:
        self._restart_clock()
        try:
            return _watched(function)
        finally:
            if self._fired:  # even if a bare `except` swallowed it
                self._fired = False
                raise Endless

    def _restart_clock(self) -> None:
        self._cpu, self._wall, self._objects = time.process_time(), time.monotonic(), 0

    def _exceeded(self) -> bool:
        objects = sys.getallocatedblocks()
        self._objects = self._objects or objects  # too slow to count at the start of each call
        return (
            time.process_time() - self._cpu > CPU_SECONDS
            or time.monotonic() - self._wall > WALL_SECONDS
            or objects - self._objects > NEW_OBJECTS
        )

    def _patrol(self) -> None:
        # Once fired it insists, until an exception lands outside the student's `try`.
        while not self._closed.wait(0.001 if self._fired else PATROL_SECONDS):
            exceeded = self._fired or self._exceeded()
            frames = traceback.walk_stack(sys._current_frames()[self._caller])
            stack = [frame.f_code for frame, _ in frames]
            if _watched.__code__ not in stack:
                continue
            inner = stack[: stack.index(_watched.__code__)]
            if any(code.co_filename.startswith("<frozen importlib") for code in inner):
                self._restart_clock()  # a slow first import is nobody's endless loop
            elif exceeded:
                self._fired = True
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._caller), ctypes.py_object(Endless)
                )


def _watched(function: Callable[[], Any]) -> Any:
    """Marks the part of the stack that may be interrupted."""
    return function()
