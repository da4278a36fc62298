"""A finished message, retold as server-sent events."""

import json
import re
from collections.abc import Iterator

from docubot.simulator.errors import Json
from docubot.simulator.tokens import argument_texts

FRAGMENT = 7  # characters; eager tool input breaks mid-word
WORD = re.compile(r"\s*\S+|\s+")
STOP_FIELDS = ("stop_reason", "stop_sequence", "stop_details", "container")


def event_stream(message: Json, cut_input: str | None, tools: list[Json]) -> bytes:
    eager = {tool["name"] for tool in tools if tool.get("eager_input_streaming")}
    events = _events(message, cut_input, eager)
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


def _events(message: Json, cut_input: str | None, eager: set[str]) -> Iterator[Json]:
    usage, content = message["usage"], message["content"]
    nothing_yet = usage | {"output_tokens": 0, "output_tokens_details": None}
    opening: Json = message | dict.fromkeys(STOP_FIELDS) | {"content": [], "usage": nothing_yet}
    yield {"type": "message_start", "message": opening}
    yield {"type": "ping"}
    for index, block in enumerate(content):
        empty, deltas = _split(block, cut_input if index == len(content) - 1 else None, eager)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    counts = {name: value for name, value in usage.items() if "put_tokens" in name}
    delta = {field: message[field] for field in STOP_FIELDS}
    edits = {field: message[field] for field in message.keys() & {"context_management"}}
    yield {"type": "message_delta", "delta": delta, "usage": counts, **edits}
    yield {"type": "message_stop"}


def _split(block: Json, cut_input: str | None, eager: set[str]) -> tuple[Json, list[Json]]:
    """The fields of a block that start empty, and the deltas that fill them."""
    text = block.get("text") or block.get("thinking", "")
    if block["type"] == "text":
        cited = [{"type": "citations_delta", "citation": c} for c in block.get("citations", ())]
        words = [{"type": "text_delta", "text": w} for w in WORD.findall(text)]
        return {"text": "", "citations": []} if cited else {"text": ""}, [*cited, *words]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": w} for w in WORD.findall(text)]
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*deltas, signature]
    if "input" not in block:
        return {}, []
    pieces = argument_texts(block)  # a value is held back until it is whole
    if pieces and cut_input is None:
        pieces[-1] += "}"
    if block["name"] in eager:
        text = "".join(pieces) if cut_input is None else cut_input
        pieces = [text[at : at + FRAGMENT] for at in range(0, len(text), FRAGMENT)]
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": p} for p in ["", *pieces]]
