"""Turns to play instead of the policy. Teachers write them, so the messages are in Catalan."""

import json
import reprlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, get_args

import httpx2
from anthropic.types import StopReason

from docubot.editions import _
from docubot.simulator.errors import SIGNED, Broken, Json, Rejection
from docubot.simulator.server_tools import RESULTS

STOP_REASONS = get_args(StopReason)
# The fields that a block needs, then those that it may have.
BLOCK_FIELDS: dict[str, tuple[dict[str, type], dict[str, type]]] = {
    "text": ({"text": str}, {}),
    "thinking": ({}, {"thinking": str}),
    "tool_use": ({"name": str, "input": dict}, {"id": str, "caller": dict}),
    "server_tool_use": ({"name": str, "input": dict}, {"id": str}),
    **dict.fromkeys(RESULTS, ({"content": object}, {"tool_use_id": str})),
}
FAULT = _("{signed} Fallada prevista al guió.").format(signed=SIGNED)
TURN_FIELDS = {"content", "stop_reason", "stop_sequence", "stop_details"}


class Draft(NamedTuple):
    """A reply before it gets ids, signatures and usage."""

    content: list[Json]
    stop_reason: str | None = None
    stop_sequence: str | None = None
    stop_details: Json | None = None
    cut_input: str | None = None  # the unfinished JSON of a last call that ran out of tokens


class Script:
    def __init__(self, turns: Iterable[Any]) -> None:
        if isinstance(turns, str | bytes | Mapping) or not isinstance(turns, Iterable):
            raise ValueError(
                _("El guió ha de ser una llista de torns, i és {turns}.").format(
                    turns=reprlib.repr(turns)
                )
            )
        if isinstance(turns, list | tuple):  # so that the mistake shows where it was written
            for number, turn in enumerate(turns, 1):
                if not callable(turn):
                    _read_turn(number, turn)
        self._turns: Iterator[tuple[int, Any]] = enumerate(turns, 1)
        self._lock = threading.Lock()  # a generator cannot run in two threads at once

    def next_turn(self, body: Json) -> Draft | Exception | None:
        """What to answer to this request, or None once the script has ended."""
        try:
            with self._lock:
                number, turn = next(self._turns, (0, None))
            turn = turn(body) if callable(turn) else turn
        except Exception as error:
            raise Broken(_("El codi del guió ha fallat: {error!r}").format(error=error)) from error
        try:
            return _read_turn(number, turn) if number else None
        except ValueError as error:
            raise Broken(str(error)) from None


def _read_turn(number: int, turn: Any) -> Draft | Exception:
    try:
        if isinstance(turn, dict) and "fault" in turn:
            return _read_fault(turn["fault"])
        if isinstance(turn, dict) and "content" in turn and "type" not in turn:
            return _read_draft(turn)
        return _read_draft({"content": turn})
    except ValueError as error:
        raise ValueError(
            _("El torn {number} del guió no és vàlid: {error}.").format(number=number, error=error)
        ) from None


def _read_fault(fault: Any) -> Exception:
    if fault == "timeout":
        return httpx2.ReadTimeout(FAULT)
    if not isinstance(fault, int) or not 400 <= fault <= 599:
        raise ValueError(
            _('una fallada és un codi HTTP de 400 a 599 o "timeout", i no {fault!r}').format(
                fault=fault
            )
        )
    rejection = Rejection(FAULT, fault)
    rejection.headers = {"retry-after-ms": "1"}
    return rejection


def _read_draft(turn: Json) -> Draft:
    if unknown := turn.keys() - TURN_FIELDS:
        raise ValueError(
            _("hi sobra {fields}").format(fields=", ".join(sorted(map(repr, unknown))))
        )
    content, reason = turn["content"], turn.get("stop_reason")
    if reason is not None and reason not in STOP_REASONS:
        raise ValueError(
            _("stop_reason és {reason!r}, i ha de ser un de {stop_reasons}").format(
                reason=reason, stop_reasons=", ".join(STOP_REASONS)
            )
        )
    blocks = content if isinstance(content, list | tuple) else [content]
    if not isinstance(given := turn.get("stop_details") or {}, dict):
        raise ValueError(_("stop_details ha de ser un diccionari"))
    usual = {"type": "refusal", "category": "general_harms", "explanation": None}
    details = usual | given if reason == "refusal" else None
    fields = [[_read_block(block) for block in blocks], reason, turn.get("stop_sequence"), details]
    try:  # a copy, too: one block may be played many times
        return Draft(*json.loads(json.dumps(fields)))
    except (TypeError, ValueError) as error:
        raise ValueError(
            _("conté un valor que no es pot escriure en JSON ({error})").format(error=error)
        ) from None


def _read_block(block: Any) -> Json:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    kind = str(block.get("type")) if isinstance(block, dict) else None
    if kind not in BLOCK_FIELDS:
        raise ValueError(
            _("{block} no és un text ni un bloc d'aquests tipus: {kinds}").format(
                block=reprlib.repr(block), kinds=", ".join(BLOCK_FIELDS)
            )
        )
    required, optional = BLOCK_FIELDS[kind]
    fields = required | {name: expected for name, expected in optional.items() if name in block}
    for name, expected in fields.items():
        if name not in block or not isinstance(block[name], expected):
            raise ValueError(
                _("un bloc {kind} necessita `{name}`, de tipus {expected}").format(
                    kind=kind, name=name, expected=expected.__name__
                )
            )
    return {"type": kind} | {name: block[name] for name in fields}
