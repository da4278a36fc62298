"""From filled arguments to the inputs of tool calls."""

from collections import Counter
from typing import Any

from .arguments import Filling
from .conversation import Result
from .lexicon import fold
from .results import Outcome
from .schema import Schema, accepts, placeholder
from .slots import FREE_TEXT, Slot

MAX_CALLS = 20


def inputs(filling: Filling, *, strict: bool = False) -> list[dict[str, Any]]:
    """One input for each value of the argument that has several; gaps get a placeholder."""
    single = [values for slot, values in filling.values.items() if not slot.many]
    made = []
    for index in range(max(map(len, single), default=1)):
        values = {}
        for slot, found in filling.values.items():
            items = [_fitted(slot, each.value) for each in found]
            items = [item for item in items if not strict or accepts(slot.schema, item)]
            if items:
                values[slot.path] = items if slot.many else items[min(index, len(items) - 1)]
        made.append(_assemble(filling.tool.schema, (), values))
    return made


def not_yet_made(
    calls: list[tuple[str, dict[str, Any]]], results: list[Result]
) -> list[tuple[str, dict[str, Any]]]:
    """Drops the calls already made, even reworded, and all of them after a failure or a detour."""
    planned, made = Counter(name for name, _ in calls), Counter(result.name for result in results)
    if made.keys() - planned.keys() or any(
        Outcome.of(r).state not in ("done", "not_found") for r in results
    ):
        return []
    seen = {(result.name, fold(repr(result.input))) for result in results}
    fresh = []
    for name, arguments in calls:
        key = (name, fold(repr(arguments)))
        if key not in seen and made[name] < planned[name]:
            seen.add(key)
            made[name] += 1
            fresh.append((name, arguments))
    return fresh[:MAX_CALLS]


def _assemble(
    schema: Schema, path: tuple[str, ...], values: dict[tuple[str, ...], Any]
) -> dict[str, Any]:
    made = {}
    for key, child in schema.get("properties", {}).items():
        place = (*path, key)
        if place in values:
            made[key] = values[place]
        elif any(other[: len(place)] == place for other in values):
            nested = _assemble(child.get("items", child), place, values)
            made[key] = [nested] if child["type"] == "array" else nested
        elif key in schema.get("required", []):
            made[key] = placeholder(child)
    return made


def _fitted(slot: Slot, value: Any) -> Any:
    """A text cut to the length that its argument allows."""
    if slot.role in FREE_TEXT and isinstance(value, str) and "maxLength" in slot.schema:
        return value[: int(slot.schema["maxLength"])]
    return value
