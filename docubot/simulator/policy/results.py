"""Reading a tool result: how the call went, and what it returned."""

import ast
import json
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from .conversation import Result
from .lexicon import cue, data, fold

MAX_LITERAL = 100_000  # characters; reading Python is far slower than reading JSON


@dataclass(frozen=True)
class Outcome:
    state: str  # a key of [outcomes] in data/cues.toml
    data: Any
    message: str = ""

    @classmethod
    def of(cls, result: Result) -> "Outcome":
        value = _parsed(result.text.strip())
        state = "failed" if result.is_error else "done"
        if isinstance(value, str):
            failed = result.is_error or cue("failure").search(fold(value[:80]))
            return cls("failed", None, value) if failed else cls(state, value)
        if not isinstance(value, dict):
            return cls(state, value)
        said = field(value, "state")
        stated = _states().get(fold(str(value[said]))[:40]) if said else None
        if (said and value[said] is False) or value.get("error"):
            stated = stated if stated not in (None, "done") else "failed"
        if result.is_error or stated not in (None, "done"):
            state = stated if stated and stated != "done" else "failed"
            return cls(state, value, _message(value))
        payload = field(value, "payload")
        rest = value.keys() - {said, payload, "error"}
        if payload and not rest and (stated or isinstance(value[payload], dict | list)):
            return cls(state, value[payload])
        if said and value[said] is True:
            stated = "done"
        if stated and (
            len(value) == 1
            or rest == {field(value, "message")}
            or value[said or ""] in (True, "ok", "success")
        ):
            return cls(
                state, {key: value[key] for key in value if key in rest or key == payload} or True
            )
        return cls(state, value)


def field(record: dict[str, Any], part: str) -> str | None:
    """The record's key for one of the [fields] of data/cues.toml."""
    return next((key for key in _field_names(part) if key in record), None)


@cache
def _field_names(part: str) -> list[str]:
    return str(data("cues")["fields"][part]).split()


@cache
def _states() -> dict[str, str]:
    return {word: state for state, row in data("cues")["outcomes"].items() for word in row.split()}


def _message(value: dict[str, Any]) -> str:
    texts = [value.get(key) for key in _field_names("message")]
    texts = [_message(text) if isinstance(text, dict) else text for text in texts]
    return max((text for text in texts if isinstance(text, str)), key=len, default="")


@lru_cache(maxsize=32)
def _parsed(text: str) -> Any:
    """JSON, or what `str()` makes of a Python value, or else the text itself."""
    maybe_python = text.startswith(("[", "{", "None")) and len(text) <= MAX_LITERAL
    for parse in (json.loads, ast.literal_eval) if maybe_python else (json.loads,):
        try:
            return _plain(parse(text), 0)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return text


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        items = value.items() if depth < 8 else ()
        return {str(key): _plain(item, depth + 1) for key, item in items}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value] if depth < 8 else []
    return value
