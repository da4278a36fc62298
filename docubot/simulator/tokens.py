"""Token estimates, and where a reply ends when it runs out of them or meets a stop sequence."""

import json
from math import ceil
from typing import Any

from pydantic_core import from_json, to_json

from docubot.simulator.errors import Json
from docubot.simulator.script import Draft

# Round figures of a plausible size. There is no tokenizer here.
CHARACTERS_PER_TOKEN = 3
MESSAGE_TOKENS = 4
TOOL_PROMPT_TOKENS = 300  # the instructions that the API adds when there are tools
FRAME_TOKENS = {"text": 0, "thinking": 40, "tool_use": 30, "tool_result": 15}


def input_text(block: Json) -> str:
    """A call's arguments as the model writes them."""
    return json.dumps(block["input"], ensure_ascii=False)


def block_tokens(block: Json) -> int:
    kind = block["type"]
    if kind == "tool_result":
        return FRAME_TOKENS[kind] + sum(map(block_tokens, block.get("content") or ()))
    text = input_text(block) if kind == "tool_use" else block.get("text", "")
    return FRAME_TOKENS[kind] + ceil(len(text) / CHARACTERS_PER_TOKEN)


def input_tokens(request: Json) -> int:
    total = sum(map(block_tokens, request.get("system", ())))
    for message in request["messages"]:
        total += MESSAGE_TOKENS + sum(map(block_tokens, message["content"]))
    if tools := request.get("tools"):
        total += TOOL_PROMPT_TOKENS + _json_tokens(tools)
    if output_format := request.get("output_config", {}).get("format"):
        total += _json_tokens(output_format)
    return total


def _json_tokens(value: Any) -> int:
    return ceil(len(to_json(value)) / CHARACTERS_PER_TOKEN)


def cut_short(content: list[Json], request: Json) -> Draft:
    """The part of `content` that the request lets the model write."""
    draft = _until_stop_sequence(content, request.get("stop_sequences", []))
    left = request["max_tokens"]
    for index, block in enumerate(draft.content):
        if (cost := block_tokens(block)) > left:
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
    if not left:
        return Draft(written, "max_tokens")
    if block["type"] == "text":
        return Draft(written + _text_blocks(block["text"][:room]), "max_tokens")
    if block["type"] == "thinking":
        return Draft([*written, block], "max_tokens")
    cut = input_text(block)[:room]
    finished_arguments = from_json(cut or "{", allow_partial=True)
    return Draft([*written, block | {"input": finished_arguments}], "max_tokens", cut_input=cut)


def _text_blocks(text: str) -> list[Json]:
    # A blank block would be refused when the reply is sent back.
    return [{"type": "text", "text": text}] if text.strip() else []
