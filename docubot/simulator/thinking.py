"""Thinking signatures. Each carries all that is needed to check it, so any client's is good."""

import hashlib
import json
import logging
from base64 import b64decode, b64encode
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import SIGNED, Json, Rejection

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
ADVICE = (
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


def _prefixes(request: Json) -> Iterator[tuple[bytes, bytes, bytes]]:
    """What comes before each message, and then before the reply, in one pass."""
    system = digest(essence(request.get("system", [])))
    tools = digest([tool | {"cache_control": None} for tool in request.get("tools", ())])
    history = hashlib.sha256()
    for message in request["messages"]:
        yield system, tools, history.digest()[:SIZE]
        for said in essence(message["content"]):
            history.update(_canonical([message["role"], said]).encode())
    yield system, tools, history.digest()[:SIZE]


def sign(content: list[Json], request: Json, reply_id: str) -> None:
    """Gives each thinking block of a reply its signature."""
    thoughts = [(at, block) for at, block in enumerate(content) if block["type"] == "thinking"]
    if not thoughts:
        return
    *_, prefix = _prefixes(request)
    for position, block in thoughts:
        text = block.setdefault("thinking", "")
        seal = b"".join(Seal(digest(reply_id), position.to_bytes(SIZE), digest(text), *prefix))
        block["signature"] = _signature(seal)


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


def check_thinking(request: Json, *, bound: bool, calls_after_thinking: Container[str]) -> None:
    """Checks the thinking blocks that came back, and warns of what the API only frowns on."""
    messages = request["messages"]
    latest = max((at for at, m in enumerate(messages) if m["role"] == "assistant"), default=None)
    if latest is None:
        return
    thoughts: list[tuple[int, Json, Seal]] = []
    if any(blocks_of(messages, "thinking")):
        for index, (message, prefix) in enumerate(zip(messages, _prefixes(request), strict=False)):
            opened = _open_all(index, message, prefix if bound else None, index == latest)
            thoughts = opened if index == latest else thoughts
    calls = blocks_of([messages[latest]], "tool_use")
    if not thoughts and any(call["id"] in calls_after_thinking for call in calls):
        log.warning("%s Has tret el bloc de pensament d'un torn amb eines. %s", SIGNED, ADVICE)
    if any(
        position > int.from_bytes(seal.position) or digest(block["thinking"]) != seal.text
        for position, block, seal in thoughts
    ):
        log.warning("%s Has editat o mogut un bloc de pensament. %s", SIGNED, ADVICE)


def _open_all(
    index: int, message: Json, prefix: tuple[bytes, ...] | None, is_latest: bool
) -> list[tuple[int, Json, Seal]]:
    thoughts: list[tuple[int, Json, Seal]] = []
    seen: set[Seal] = set()
    for position, block in enumerate(message["content"]):
        if block["type"] != "thinking":
            continue
        path = f"messages.{index}.content.{position}"
        seal = _open(block["signature"], path)
        if is_latest and thoughts and (seal in seen or seal.reply != thoughts[0][2].reply):
            raise Rejection(f"{path}: {MODIFIED}")
        then = (seal.system, seal.tools, seal.history)
        for before, now, difference in zip(then, prefix or then, DIFFERENCES, strict=True):
            if before != now:
                raise Rejection(f"{path}: {UNBOUND} {difference}")
        seen.add(seal)
        thoughts.append((position, block, seal))
    return thoughts
