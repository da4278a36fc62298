"""Checks judge plain data, so that no method of a student's decides what is equal or true."""

import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

from docubot.editions import _

SCALARS: dict[type, Any] = {
    bool: bool,
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
    Decimal: Decimal,
    Fraction: Fraction,
    UUID: lambda key: UUID(str(key)),
}


class Foreign:
    """Stands for any other object, and is equal to nothing."""

    def __init__(self, kind: type) -> None:
        self.name = kind.__name__

    def __repr__(self) -> str:
        return _("<objecte {name}>").format(name=self.name)


def plain(value: Any) -> Any:
    """A copy in Python's exact types. The SDK's and the course's own objects pass as they are."""
    kind = type(value)
    if kind is str or kind is int or value is None:  # nearly all values
        return value
    for base, exact in SCALARS.items():
        if issubclass(kind, base):
            return exact(value)
    if issubclass(kind, dict):
        return {plain(key): plain(item) for key, item in dict.items(value)}
    for collection in (list, tuple, set, frozenset):
        if issubclass(kind, collection):
            return collection(map(plain, collection.__iter__(value)))
    if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
        return plain(value.tolist())
    ours = kind.__module__.startswith(("docubot.", "anthropic."))
    ours = ours and getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    return value if ours else Foreign(kind)
