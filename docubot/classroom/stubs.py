"""Tells the gap that an exercise leaves from an attempt at filling it."""

import dis
from types import FunctionType

# What `...`, `pass` and a lone docstring compile to, in any version of Python.
IDLE = {"NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


def is_stub(value: object) -> bool:
    """True for `...`, and for a function whose body does nothing."""
    if not isinstance(value, FunctionType):
        return value is ...
    steps = (step for step in dis.get_instructions(value) if step.opname != "RESUME")
    return all(step.opname in IDLE and step.argval is None for step in steps)
