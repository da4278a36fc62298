"""Token estimates, and where a reply ends when it runs out of them or meets a stop sequence."""

import json
from itertools import accumulate
from math import ceil
from typing import Any

from pydantic_core import to_json

from docubot.simulator.errors import Json
from docubot.simulator.script import Draft
from docubot.simulator.server_tools import RESULTS

# Round figures of a plausible size. There is no tokenizer here.
CHARACTERS_PER_TOKEN = 3
MESSAGE_TOKENS = 4
TOOL_PROMPT_TOKENS = 300  # the instructions that the API adds when there are tools
FRAME_TOKENS = {"text": 0, "thinking": 40, "tool_use": 30, "tool_result": 15}
FRAME_TOKENS |= {"server_tool_use": 30, "tool_search_tool_result": 15, "search_result": 20}
FRAME_TOKENS |= dict.fromkeys(RESULTS, 15)
MEDIA_TOKENS = {"image": 1000, "document": 2000}  # whatever their size, unless they are plain text
THINKING_TOKENS = {"low": 10, "medium": 40, "high": 160, "xhigh": 320, "max": 640}  # by effort
_encode = json.JSONEncoder(ensure_ascii=False).encode  # json.dumps would build one each time


def input_text(block: Json) -> str:
    """A call's arguments as the model writes them."""
    return _encode(block["input"])


def argument_texts(block: Json) -> list[str]:
    """The same text without its closing brace, cut after each value."""
    pairs = (_encode({name: value})[1:-1] for name, value in block["input"].items())
    return [f", {pair}" if at else f"{{{pair}" for at, pair in enumerate(pairs)]


def unmarked(tool: Json) -> Json:
    return {name: value for name, value in tool.items() if name != "cache_control"}


def block_tokens(block: Json) -> int:
    kind = block["type"]
    if kind in MEDIA_TOKENS:
        source = block["source"]
        return _json_tokens(source["data"]) if source["type"] == "text" else MEDIA_TOKENS[kind]
    if kind in RESULTS:
        return FRAME_TOKENS[kind] + _json_tokens(block["content"])
    if kind not in FRAME_TOKENS:  # a tool's definition
        return _json_tokens(unmarked(block) if "cache_control" in block else block)
    if isinstance(parts := block.get("content"), list):
        return FRAME_TOKENS[kind] + sum(map(block_tokens, parts))
    text = input_text(block) if "input" in block else block.get("text", "")
    return FRAME_TOKENS[kind] + ceil(len(text) / CHARACTERS_PER_TOKEN)


def output_tokens(block: Json, request: Json) -> int:
    effort = request["output_config"].get("effort") or "medium"
    return THINKING_TOKENS[effort] if block["type"] == "thinking" else block_tokens(block)


def input_tokens(request: Json) -> int:
    total = sum(map(block_tokens, request["system"]))
    for message in request["messages"]:
        total += MESSAGE_TOKENS + sum(map(block_tokens, message["content"]))
    if tools := request["tools"]:
        total += TOOL_PROMPT_TOKENS + sum(map(block_tokens, tools))
    if output_format := request["output_config"].get("format"):
        total += _json_tokens(output_format)
    return total


def _json_tokens(value: Any) -> int:
    return ceil(len(to_json(value)) / CHARACTERS_PER_TOKEN)


def cut_short(content: list[Json], request: Json) -> Draft:
    """The part of `content` that the request lets the model write."""
    draft = _until_stop_sequence(content, request["stop_sequences"])
    left = request["max_tokens"]
    for index, block in enumerate(draft.content):
        if (cost := output_tokens(block, request)) > left:
            return _out_of_tokens(draft.content[:index], block, left)
        left -= cost
    return draft if request["max_tokens"] else Draft([], "max_tokens")


def _until_stop_sequence(content: list[Json], sequences: list[str]) -> Draft:
    for index, block in enumerate(content):
        text = block.get("text", "")
        if found := [sequence for sequence in sequences if sequence in text]:
            first = min(found, key=lambda sequence: text.index(sequence) + len(sequence))
            kept = _text_blocks(text[: text.index(first)])
            return Draft(content[:index] + kept, "stop_sequence", first)
    return Draft(content)


def _out_of_tokens(written: list[Json], block: Json, left: int) -> Draft:
    room = max(left - FRAME_TOKENS[block["type"]], 0) * CHARACTERS_PER_TOKEN
    if not left or block["type"] == "text":
        return Draft(written + _text_blocks(block.get("text", "")[:room]), "max_tokens")
    if "input" not in block:
        return Draft([*written, block], "max_tokens")
    ends = zip(block["input"].items(), accumulate(map(len, argument_texts(block))), strict=True)
    finished = block | {"input": dict(argument for argument, end in ends if end <= room)}
    return Draft([*written, finished], "max_tokens", cut_input=input_text(block)[:room])


def _text_blocks(text: str) -> list[Json]:
    # A blank block would be refused when the reply is sent back.
    return [{"type": "text", "text": text}] if text.strip() else []
