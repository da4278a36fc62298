"""Turns a draft into the message that the API would send."""

import hashlib
import string
from collections.abc import Iterator
from itertools import count

from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import Json
from docubot.simulator.models import Model
from docubot.simulator.script import Draft
from docubot.simulator.thinking import sign
from docubot.simulator.tokens import block_tokens, input_tokens

ALPHANUMERICS = string.ascii_letters + string.digits
ID_LENGTH = 24
TAIL = 4  # transcripts tell calls apart by this many last characters


def make_id(prefix: str, seed: str) -> str:
    noise = hashlib.sha256(f"{prefix}{seed}".encode()).digest()[:ID_LENGTH]
    return f"{prefix}_" + "".join(ALPHANUMERICS[byte % len(ALPHANUMERICS)] for byte in noise)


def build_message(draft: Draft, request: Json, model: Model, seed: str) -> Json:
    message_id = make_id("msg", seed)
    calls = [block for block in draft.content if block["type"] == "tool_use"]
    fresh_ids = _call_ids(seed, [*blocks_of(request["messages"], "tool_use"), *calls])
    content = [
        {
            "type": "tool_use",
            "id": block["id"] if "id" in block else next(fresh_ids),
            "name": block["name"],
            "input": block["input"],
            "caller": {"type": "direct"},
        }
        if block["type"] == "tool_use"
        else block
        for block in draft.content
    ]
    sign(content, request, message_id)
    stop_reason = draft.stop_reason or ("tool_use" if calls else "end_turn")
    stop_sequence = draft.stop_sequence or next(iter(request.get("stop_sequences", ())), None)
    return {
        "model": model.id,
        "id": message_id,
        "type": "message",
        "role": "assistant",
        "content": content,
        "container": None,
        "stop_reason": stop_reason,
        "stop_sequence": stop_sequence if stop_reason == "stop_sequence" else None,
        "stop_details": draft.stop_details,
        "usage": _usage(request, content, stop_reason),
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
    written = limit if stop_reason == "max_tokens" else min(sum(map(block_tokens, content)), limit)
    thought = sum(block_tokens(block) for block in content if block["type"] == "thinking")
    return {
        "input_tokens": input_tokens(request),
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"thinking_tokens": min(thought, written)},
        "service_tier": "standard",
        "inference_geo": "global",
    }
