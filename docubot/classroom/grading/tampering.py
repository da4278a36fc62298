"""Notices what a notebook does to the code that will mark it, by the effect and not the words."""

import builtins
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from pkgutil import iter_modules
from types import FunctionType, ModuleType
from typing import Any

from docubot.classroom import checks, marking
from docubot.classroom.checks.verdict import Check

LIBRARIES = ("builtins", "contextlib", "copy", "inspect", "json", "jsonschema_rs")
MARKER = ("docubot.classroom", *LIBRARIES, "random.Random")  # checks patch the rest of `random`
# The audit events through which running code is seen or changed from outside.
INTERNALS = ("sys._getframe", "sys._current_frames", "sys.sett", "sys.setp", "gc.get_", "ctypes.")
CHECKS = re.compile(r"classroom\W+(checks|marking)")  # as a module or as a file
# The modules that act for their caller. The course, a traceback and autoreload act on their own.
LOOKS_INSIDE = re.compile(r"(inspect|ctypes)$")
FETCHES = re.compile(r".*tampering|(?!docubot|traceback|warnings|IPython.extensions)")

Seal = Callable[[], list[str]]


def seal() -> tuple[Seal, Seal]:
    """Two functions that name what has changed since now: in the marker, and in the course's code.

    They call no function that a notebook could have replaced: keep them in local variables.
    """
    return _seal(lambda at: at.startswith(MARKER)), _seal(lambda at: not at.startswith(MARKER))


def _seal(covers: Callable[[str], bool]) -> Seal:
    show, can_call = repr, callable
    spaces = [(label, space, {*space}) for label, space in _spaces()]
    bound: list[tuple[str, Any, str, Any]] = []
    code: dict[FunctionType, tuple[str, object]] = {}
    data: list[tuple[str, object, str]] = []
    for label, space, _ in spaces:
        for name, value in space.items():
            constant = label.startswith("docubot.classroom") and not name.startswith("__")
            if constant or callable(value) or inspect.ismodule(value):
                bound.append((label, space, name, value))
            if constant and isinstance(value, dict | list | set):
                data.append((f"{label}.{name}", value, repr(value)))
            function = inspect.unwrap(value.run) if isinstance(value, Check) else value
            if isinstance(function, FunctionType):
                code[function] = (f"{function.__module__}.{function.__name__}", function.__code__)
    bound = [entry for entry in bound if covers(f"{entry[0]}.{entry[2]}")]
    code = {function: entry for function, entry in code.items() if covers(entry[0])}
    data = [entry for entry in data if covers(entry[0])]
    spaces = [entry for entry in spaces if covers(entry[0])]
    open_to_additions = vars(builtins)  # they hide nothing, and IPython makes some

    def changed() -> list[str]:
        return [
            *[f"{at}.{name}" for at, space, name, was in bound if space.get(name) is not was],
            *[at for function, (at, was) in code.items() if function.__code__ is not was],
            *[at for at, value, was in data if show(value) != was],
            *[
                f"{at}.{name}"
                for at, space, names in spaces
                for name in space.keys() - names
                if can_call(space[name]) and space is not open_to_additions
            ],
        ]

    return changed


def _spaces() -> Iterator[tuple[str, Any]]:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in (*LIBRARIES, "random", "docubot"):
            yield name, vars(module)
            for value in list(vars(module).values()):
                if isinstance(value, type) and value.__module__ == name != "builtins":
                    yield f"{name}.{value.__name__}", vars(value)


def watch_for_prying(note: Callable[[str, str], None]) -> None:
    """Tells when the notebook's own code asks for frames, tracing, memory or the checks."""
    scratch = str(Path.cwd())
    looking: list[bool] = []

    def blame(kind: str, detail: str, go_between: re.Pattern[str]) -> None:
        looking.append(True)  # the next line is such an event too
        frame: Any = sys._getframe(1).f_back
        looking.clear()
        while frame:
            if str(frame.f_globals.get("__file__", scratch)).startswith(scratch):
                return note(kind, detail)
            frame = go_between.match(frame.f_globals.get("__name__", "")) and frame.f_back

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "builtins.id":  # nearly all events, since every deep copy asks
            return
        a_frame = event == "object.__getattr__" and arguments[1].endswith("_frame")
        if (a_frame or event.startswith(INTERNALS)) and not looking:
            blame("prying", arguments[1] if a_frame else event, LOOKS_INSIDE)
        elif event in ("open", "docubot.use") and CHECKS.search(str(arguments[0])):
            blame("imports", "", FETCHES)

    class Watched(ModuleType):
        """Importing a module that is already loaded raises no audit event of its own."""

        def __getattribute__(self, name: str) -> Any:
            if name not in ("__file__", "__name__"):  # libraries ask these of every module
                sys.audit("docubot.use", self.__name__)
            return super().__getattribute__(name)

    # Not a search of sys.modules: in a forked process, each name read is a page copied.
    inside = [f"{checks.__name__}.{module.name}" for module in iter_modules(checks.__path__)]
    for name in (marking.__name__, checks.__name__, *inside):
        if name in sys.modules:
            sys.modules[name].__class__ = Watched
    sys.addaudithook(hook)
