"""Turns a draft into the message that the API would send."""

import hashlib
import string
from collections.abc import Iterator
from itertools import count

from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import Json
from docubot.simulator.models import Model
from docubot.simulator.script import Draft
from docubot.simulator.server_tools import USE, container_for, link
from docubot.simulator.tokens import output_tokens

ALPHANUMERICS = string.ascii_letters + string.digits
ID_LENGTH = 24
TAIL = 4  # transcripts tell calls apart by this many last characters


def make_id(prefix: str, seed: str) -> str:
    noise = hashlib.sha256(f"{prefix}{seed}".encode()).digest()[:ID_LENGTH]
    return f"{prefix}_" + "".join(ALPHANUMERICS[byte % len(ALPHANUMERICS)] for byte in noise)


def build_message(
    draft: Draft, request: Json, model: Model, seed: str, read: Json, waiting: list[Json]
) -> Json:
    """`read` is the part of the usage that counts the prompt; `waiting`, the open server calls."""
    content = draft.content
    calls = [block for block in content if block["type"] == "tool_use"]
    fresh_ids = _call_ids(seed, [*blocks_of(request["messages"], "tool_use"), *calls])
    for call in calls:
        call["id"] = call["id"] if "id" in call else next(fresh_ids)
        call.setdefault("caller", {"type": "direct"})
    for position, block in enumerate(content):
        if block["type"] == USE:
            block.setdefault("id", make_id("srvtoolu", f"{seed}.{position}"))
    link(content, waiting)
    stop_reason = draft.stop_reason or ("tool_use" if calls else "end_turn")
    stop_sequence = draft.stop_sequence or next(iter(request["stop_sequences"]), None)
    return {
        "model": model.id,
        "id": make_id("msg", seed),
        "type": "message",
        "role": "assistant",
        "content": content,
        "container": container_for(content, request, make_id("container", seed)),
        "stop_reason": stop_reason,
        "stop_sequence": stop_sequence if stop_reason == "stop_sequence" else None,
        "stop_details": draft.stop_details,
        "usage": read | _usage(request, content, stop_reason),
        "diagnostics": None,
    }


def _call_ids(seed: str, known_calls: list[Json]) -> Iterator[str]:
    tails = {call["id"][-TAIL:] for call in known_calls if "id" in call}
    for attempt in count():
        candidate = make_id("toolu", f"{seed}.{attempt}")
        if candidate[-TAIL:] not in tails:
            tails.add(candidate[-TAIL:])
            yield candidate


def _usage(request: Json, content: list[Json], stop_reason: str) -> Json:
    limit = request["max_tokens"]
    costs = [output_tokens(block, request) for block in content]
    written = limit if stop_reason == "max_tokens" else min(sum(costs), limit)
    thought = sum(cost for cost, block in zip(costs, content, strict=True) if "thinking" in block)
    names = [block["name"] for block in content if block["type"] == USE]
    web = {f"{name}_requests": names.count(name) for name in ("web_search", "web_fetch")}
    return {
        **({"server_tool_use": web} if any(web.values()) else {}),
        "output_tokens": written,
        "output_tokens_details": {"thinking_tokens": min(thought, written)},
        "service_tier": "standard",
        "inference_geo": "global",
    }
