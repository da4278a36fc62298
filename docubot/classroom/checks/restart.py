"""The student's program as if it had just been started, with a clock that stands still."""

import ast
import datetime
import os
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any, Self
from unittest.mock import patch

from docubot.classroom.checks.student import Student
from docubot.editions import _

SECONDS = 1_800_000_000
CLOCKS = ("time", "monotonic", "perf_counter")


class StillDatetime(datetime.datetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Self:
        return cls.fromtimestamp(SECONDS, tz)

    @classmethod
    def utcnow(cls) -> Self:
        return cls.now()


@contextmanager
def restarted(student: Student, name: str, luck: int) -> Iterator[None]:
    """Inside, `name` and all that it uses are defined anew, and chance follows from `luck`."""
    draw = random.Random(luck).randbytes
    stand_ins: list[tuple[object, str, object]] = [
        (os, "urandom", draw),  # for uuid
        (random, "_urandom", draw),  # for secrets
        (datetime, "datetime", StillDatetime),
        *[(time, clock, lambda: float(SECONDS)) for clock in CLOCKS],
        *[(time, f"{clock}_ns", lambda: SECONDS * 10**9) for clock in CLOCKS],
    ]
    namespace = student.namespace
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        random.seed(draw(16))
        stack.enter_context(patch.dict(namespace))
        for module, attribute, stand_in in stand_ins:
            real = getattr(module, attribute)
            namespace.update({key: stand_in for key, value in namespace.items() if value is real})
            stack.enter_context(patch.object(module, attribute, stand_in))
        student.attempt(_("de tornar a engegar el programa"), partial(_redefine, name, namespace))
        yield


def _redefine(name: str, namespace: dict[str, Any]) -> None:
    live = {key: value for key, value in namespace.items() if callable(value)}
    for code in _definitions(namespace.get("_ih", []), name):
        with suppress(Exception):  # a draft that failed when the student ran it, too
            exec(code, namespace)
    # The history does not show what an import or a magic did later: never bring back a draft.
    namespace.update({key: old for key, old in live.items() if _body(old) != _body(namespace[key])})


def _body(value: object) -> object:
    code = value.__code__ if isinstance(value, FunctionType) else None
    return code and (code.co_names, code.co_varnames)


def _definitions(history: list[str], name: str) -> list[CodeType]:
    """The statements, among the cells that IPython has run, on which `name` depends."""
    statements: list[ast.stmt] = []
    for cell in history:
        with suppress(SyntaxError, ValueError):
            statements += ast.parse(cell).body
    needed = {name, "seed"}
    chosen: dict[int, CodeType] = {}
    while new := [n for n, s in enumerate(statements) if n not in chosen and _sets(s) & needed]:
        for position in new:
            chosen[position] = _compiled(statements[position])
            needed |= _names(chosen[position])
    return [chosen[position] for position in sorted(chosen)]


def _sets(statement: ast.stmt) -> set[str]:
    """The names that a statement defines. A call such as `random.seed(42)` defines `seed`."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Expr(ast.Call(ast.Attribute(attr="seed") | ast.Name("seed"))):
            return {"seed"}
        case ast.Assign(targets=targets):
            nodes = [node for target in targets for node in ast.walk(target)]
            return {node.id for node in nodes if isinstance(node, ast.Name)}
        case ast.AnnAssign(target=ast.Name(name)):
            return {name}
    return set()


def _compiled(statement: ast.stmt) -> CodeType:
    try:
        return compile(ast.Module([statement], []), "<restart>", "exec")
    except SyntaxError:  # it parses, but never ran
        return compile("", "<restart>", "exec")


def _names(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names, inner))
