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

from docubot.classroom.grading.limits import PATROL_SECONDS, Limits
from docubot.editions import _


class Stopped(BaseException):
    """Ends a student's call, for the reason in its text. `except Exception` does not catch it."""


class Endless(Stopped):
    def __str__(self) -> str:
        return _("no acaba mai, i l'he aturat. Busca-hi un bucle que no arribi a sortir")


class Watchdog:
    """Within its `with` block, `run` calls a function under the limits."""

    def __init__(self, after_each: Callable[[], None]) -> None:
        self._caller, self._after_each = threading.get_ident(), after_each
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._patrol, daemon=True)
        self._lock = threading.Lock()
        self._fired = False
        self._restart_clock()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()

    def run(self, function: Callable[[], Any]) -> Any:
        with self._lock:
            self._fired = False
            self._restart_clock()
        try:
            return _watched(function)
        finally:
            with self._lock:
                fired = self._fired
            if fired:  # even if a bare `except` swallowed it
                self._stop()  # replaces one on its way: withdrawing it hangs 3.11's tracing
                while True:  # until it lands
                    pass
            self._after_each()

    def _restart_clock(self) -> None:
        self._cpu, self._patrols, self._objects = time.process_time(), 0, 0

    def _exceeded(self) -> bool:
        self._patrols += 1  # unlike a clock, it stands still while the process cannot run
        objects = sys.getallocatedblocks()
        self._objects = self._objects or objects  # too slow to count at the start of each call
        return (
            time.process_time() - self._cpu > Limits.call_cpu
            or self._patrols * PATROL_SECONDS > Limits.call_wait
            or objects - self._objects > Limits.call_objects
        )

    def _patrol(self) -> None:
        # Once fired it insists, until an exception lands outside the student's `try`.
        while not self._closed.wait(0.001 if self._fired else PATROL_SECONDS):
            with self._lock:  # the call cannot end between the look and the shot
                self._look()

    def _look(self) -> None:
        frames = traceback.walk_stack(sys._current_frames()[self._caller])
        stack = [frame.f_code for frame, _ in frames]
        if _watched.__code__ not in stack:
            return
        if any(code.co_name == "exec_module" for code in stack[: stack.index(_watched.__code__)]):
            self._restart_clock()  # a slow first import is nobody's endless loop
        elif self._fired or self._exceeded():
            self._fired = True
            self._stop()

    def _stop(self) -> None:
        exception = ctypes.py_object(Endless)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._caller), exception)


def _watched(function: Callable[[], Any]) -> Any:
    """Marks the part of the stack that may be interrupted."""
    return function()
