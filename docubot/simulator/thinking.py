"""Thinking signatures. Each carries all that is needed to check it, so any client's is good."""

import hashlib
import json
import logging
from base64 import b64decode, b64encode
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from docubot.editions import _
from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import SIGNED, Json, Rejection
from docubot.simulator.models import Model

BINDING_BETA = "thinking-binding-controls-2026-08-01"
SIZE = 6  # bytes in each part of a signature; it guards against mistakes, not forgers
INVALID = "Invalid `signature` in `thinking` block"
UNBOUND = (
    f"{INVALID}. The block is bound to a different conversation. Remove the block, or set "
    '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block". That setting requires '
    f"the `{BINDING_BETA}` value in the `anthropic-beta` header."
)
DIFFERENCES = (
    "The `system` prompt differs from the one this block was created with.",
    "The `tools` list differs from the one this block was created with.",
    "An earlier message differs from the one this block was created with.",
)
MODIFIED = (
    "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. "
    "These blocks must remain as they were in the original response."
)
ADVICE = _(
    "La documentació de l'API demana reenviar el torn de l'assistent tal com ha arribat "
    "(resposta.to_param()), encara que ara la petició s'accepti."
)

log = logging.getLogger("docubot.simulator")
_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Seal(NamedTuple):
    """What a signature says about its block."""

    reply: bytes
    position: bytes
    text: bytes
    system: bytes
    tools: bytes
    history: bytes


def digest(value: Any) -> bytes:
    return hashlib.sha256(_canonical(value).encode()).digest()[:SIZE]


def essence(blocks: list[Json]) -> list[Any]:
    """What some content says, however it is spelled, and leaving thinking out."""
    said: list[Any] = []
    for block in blocks:
        if block["type"] == "text":
            said.append(block["text"])
        elif block["type"] == "tool_use":
            said.append([block["id"], block["name"], block["input"]])
        elif block["type"] == "tool_result":
            failed = block.get("is_error") or block.get("status") == "failed"
            said.append([block["tool_use_id"], failed, essence(block.get("content") or [])])
        elif block["type"] != "thinking":
            said.append({k: v for k, v in block.items() if k not in ("cache_control", "caller")})
    return said


def _thoughts(request: Json) -> Iterator[tuple[int, int, Json, tuple[bytes, bytes, bytes]]]:
    """Each thinking block: its message, its position, itself, and what came before the message."""
    if not any(blocks_of(request["messages"], "thinking")):
        return
    system = digest(essence(request["system"]))
    tools = digest([tool | {"cache_control": None} for tool in request["tools"]])
    history = hashlib.sha256()
    for index, message in enumerate(request["messages"]):
        for position, block in enumerate(message["content"]):
            if block["type"] == "thinking":
                yield index, position, block, (system, tools, history.digest()[:SIZE])
        for said in essence(message["content"]):
            history.update(_canonical([message["role"], said]).encode())


def sign(reply: Json, request: Json) -> None:
    """Gives each thinking block of a reply its signature."""
    messages = [*request["messages"], reply] if any(blocks_of([reply], "thinking")) else []
    for index, position, block, prefix in _thoughts(request | {"messages": messages}):
        if messages[index] is reply:
            text = block.setdefault("thinking", "")
            seal = Seal(digest(reply["id"]), position.to_bytes(SIZE), digest(text), *prefix)
            block["signature"] = _signature(b"".join(seal))


def _signature(seal: bytes) -> str:
    return b64encode(hashlib.sha256(seal).digest()[:SIZE] + seal).decode()


def _open(signature: str, path: str) -> Seal:
    try:
        seal = b64decode(signature)[SIZE:]
    except ValueError:
        seal = b""
    if len(seal) != SIZE * len(Seal._fields) or _signature(seal) != signature:
        raise Rejection(f"{path}: {INVALID}")
    return Seal(*(seal[start : start + SIZE] for start in range(0, len(seal), SIZE)))


def check_thinking(request: Json, model: Model, betas: str, after_thinking: Container[str]) -> None:
    """Checks the thinking blocks that came back, and warns of what the API only frowns on."""
    messages, config = request["messages"], request["thinking"]
    if (binding := config.get("block_binding") or {}) and BINDING_BETA not in betas:
        raise Rejection(f"thinking.{config['type']}.block_binding: Extra inputs are not permitted")
    bound = model.binding and binding.get("prefix_mismatch_behavior") != "drop_block"
    latest = max((at for at, m in enumerate(messages) if m["role"] == "assistant"), default=0)
    seals: list[Seal] = []  # those of the latest assistant message
    for index, position, block, prefix in _thoughts(request):
        path = f"messages.{index}.content.{position}"
        seal = _open(block["signature"], path)
        if seals and (seal in seals or seal.reply != seals[0].reply):
            raise Rejection(f"{path}: {MODIFIED}")
        for then, now, difference in zip(seal[-3:], prefix, DIFFERENCES, strict=True):
            if bound and then != now:
                raise Rejection(f"{path}: {UNBOUND} {difference}")
        if index == latest:
            seals.append(seal)
            if position > int.from_bytes(seal.position) or digest(block["thinking"]) != seal.text:
                log.warning(_("%s Has editat o mogut un bloc de pensament. %s"), SIGNED, ADVICE)
    calls = blocks_of([messages[latest]], "tool_use")
    if not seals and any(call["id"] in after_thinking for call in calls):
        log.warning(_("%s Has tret el bloc de pensament d'un torn amb eines. %s"), SIGNED, ADVICE)
