"""The rules that `messages` must follow."""

from collections.abc import Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from docubot.simulator.errors import Json, Lacking, Rejection
from docubot.simulator.models import Model

ONLY_TEXT = "all content must be type `text` if `is_error` is true"


class Turn(NamedTuple):
    """Consecutive messages of one role, which the API reads as one."""

    role: str
    start: int
    blocks: list[tuple[str, Json]]  # each with its path in the request


def check_conversation(messages: list[Json], model: Model, *, may_continue: bool) -> None:
    """With `may_continue`, a last assistant message is no prefill (it is a paused turn)."""
    if not messages:
        raise Rejection("messages: at least one message is required")
    for index, message in enumerate(messages):
        _check_message(index, message)
    turns = _merge(messages)
    _check_system_turns(turns, model)
    _check_unique_ids(turns)
    for previous, turn in zip([None, *turns], turns, strict=False):
        _check_results(previous, turn)
    if turns[-1].role == "assistant" and turns[-1].blocks and not may_continue:
        _check_prefill(turns[-1], model)


def blocks_of(messages: list[Json], kind: str) -> Iterator[Json]:
    return (block for message in messages for block in message["content"] if block["type"] == kind)


def check_text(block: Json, field: str) -> None:
    if not block["text"]:
        raise Rejection(f"{field}: text content blocks must be non-empty")
    if block["text"].isspace():
        raise Rejection(f"{field}: text content blocks must contain non-whitespace text")


def _check_message(index: int, message: Json) -> None:
    role = message["role"]
    if "output_config" in message:
        raise Lacking("`output_config` dins d'un missatge")
    if role != "assistant" and not message["content"]:
        raise Rejection(f"messages.{index}: {role} messages must have non-empty content")
    for position, block in enumerate(message["content"]):
        kind = block["type"]
        if kind == "text":
            check_text(block, "messages")
        elif role != (only := "user" if kind == "tool_result" else "assistant"):
            raise Rejection(f"messages.{index}: `{kind}` blocks can only be in `{only}` messages")
        elif kind == "tool_result":
            _check_result_block(f"messages.{index}.content.{position}.tool_result", block)


def _check_result_block(path: str, block: Json) -> None:
    status = block.get("status")
    if status and "is_error" in block:
        raise Rejection(f"{path}: `status` and `is_error` cannot be sent together")
    if status == "running":
        raise Lacking("els resultats parcials (`status: running`)")
    failed = block.get("is_error") or status == "failed"
    parts = block.get("content") or ()
    if failed and any(part["type"] != "text" for part in parts):
        raise Rejection(f"{path}: {ONLY_TEXT}")
    if len(parts) > 1 and len({part["type"] for part in parts}) > 1:
        mixed = "if any blocks in a tool result are of type `search_result`"
        raise Rejection(f"{path}: {mixed}, all blocks must be of that type")
    if failed and not any(part["text"] for part in parts):
        raise Rejection(f"{path}: content cannot be empty if `is_error` is true")


def _merge(messages: list[Json]) -> list[Turn]:
    turns: list[Turn] = []
    for index, message in enumerate(messages):
        if not turns or turns[-1].role != message["role"]:
            turns.append(Turn(message["role"], index, []))
        for position, block in enumerate(message["content"]):
            turns[-1].blocks.append((f"messages.{index}.content.{position}", block))
    return turns


def _check_system_turns(turns: list[Turn], model: Model) -> None:
    for previous, turn, following in zip_longest([None, *turns[:-1]], turns, turns[1:]):
        if turn.role != "system":
            continue
        if previous is None:
            raise Rejection(
                "messages.0: use the top-level 'system' parameter for the initial system prompt; "
                "the directive-only form (content: [] with output_config) is accepted at any "
                "position"
            )
        must = f"messages.{turn.start}: role 'system' must"
        if previous.role != "user":
            raise Rejection(
                f"{must} follow a 'user' message or an 'assistant' message ending in a server "
                "tool result"
            )
        if following and following.role != "assistant":
            raise Rejection(f"{must} precede an 'assistant' message or end the array")
        if not model.system_role:
            raise Rejection("role 'system' is not supported on this model")


def _check_unique_ids(turns: list[Turn]) -> None:
    seen = set()
    for turn in turns:
        for path, block in turn.blocks:
            if block["type"] == "tool_use":
                if block["id"] in seen:
                    raise Rejection(f"{path}: `tool_use` ids must be unique")
                seen.add(block["id"])


def _call_ids(turn: Turn | None) -> list[str]:
    return [block["id"] for _, block in turn.blocks if block["type"] == "tool_use"] if turn else []


def _check_results(previous: Turn | None, turn: Turn) -> None:
    """`turn` must start with one result for each call of the turn before, and hold no other."""
    calls = _call_ids(previous)
    answered = dict.fromkeys(calls, False)
    for path, block in turn.blocks:
        if block["type"] != "tool_result":
            continue
        call = block["tool_use_id"]
        if call not in answered:
            raise Rejection(
                f"{path}: unexpected `tool_use_id` found in `tool_result` blocks: {call}. Each "
                "`tool_result` block must have a corresponding `tool_use` block in the previous "
                "message."
            )
        if answered[call]:
            raise Rejection(
                f"{path}: each tool_use must have a single result. Found multiple `tool_result` "
                f"blocks with id: {call}"
            )
        answered[call] = True
    if calls:
        leading = takewhile(lambda placed: placed[1]["type"] == "tool_result", turn.blocks)
        in_time = {block["tool_use_id"] for _, block in leading}
        _refuse_unanswered(turn.start, [call for call in calls if call not in in_time])


def _refuse_unanswered(index: int, calls: list[str]) -> None:
    if calls:
        raise Rejection(
            f"messages.{index}: `tool_use` ids were found without `tool_result` blocks immediately "
            f"after: {', '.join(calls)}. Each `tool_use` block must have a corresponding "
            "`tool_result` block in the next message."
        )


def _check_prefill(turn: Turn, model: Model) -> None:
    _refuse_unanswered(turn.start, _call_ids(turn))
    if not model.prefill:
        refusal = "This model does not support assistant message prefill."
        raise Rejection(f"{refusal} The conversation must end with a user message.")
    if turn.blocks[-1][1].get("text", "")[-1:].isspace():
        raise Rejection("messages: final assistant content cannot end with trailing whitespace")
