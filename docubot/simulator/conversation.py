"""The rules that `messages` must follow."""

from collections.abc import Iterator
from itertools import groupby

from docubot.editions import _
from docubot.simulator.errors import Json, Lacking, Rejection
from docubot.simulator.media import MEDIA, check_media
from docubot.simulator.models import Model

ONLY_TEXT = "all content must be type `text` if `is_error` is true"
Placed = tuple[str, Json]  # a block's path in the request, and the block


def check_conversation(messages: list[Json], model: Model, *, may_continue: bool) -> None:
    """With `may_continue`, a last assistant message is no prefill (it is a paused turn)."""
    if not messages:
        raise Rejection("messages: at least one message is required")
    made: set[str] = set()
    answered: dict[str, bool] = {}  # for each call of the last assistant turn
    # The API reads consecutive messages of one role as one turn.
    for role, group in groupby(range(len(messages)), lambda index: messages[index]["role"]):
        turn = list(group)
        blocks = [placed for index in turn for placed in _checked_blocks(index, messages[index])]
        if role == "system":
            _check_system_turn(messages, turn, model)
        if role == "assistant":
            answered = _calls(blocks, made)
        else:
            _check_results(turn[0], blocks, answered)
    if role == "assistant" and blocks and not may_continue:
        _refuse_unanswered(turn[0], answered)
        if not model.prefill:
            refusal = "This model does not support assistant message prefill."
            raise Rejection(f"{refusal} The conversation must end with a user message.")
        if blocks[-1][1].get("text", "")[-1:].isspace():
            raise Rejection("messages: final assistant content cannot end with trailing whitespace")


def blocks_of(messages: list[Json], kind: str) -> Iterator[Json]:
    return (block for message in messages for block in message["content"] if block["type"] == kind)


def check_text(block: Json, field: str) -> None:
    if not block["text"]:
        raise Rejection(f"{field}: text content blocks must be non-empty")
    if block["text"].isspace():
        raise Rejection(f"{field}: text content blocks must contain non-whitespace text")


def _checked_blocks(index: int, message: Json) -> Iterator[Placed]:
    role = message["role"]
    if "output_config" in message:
        raise Lacking(_("`output_config` dins d'un missatge"))
    if role != "assistant" and not message["content"]:
        raise Rejection(f"messages.{index}: {role} messages must have non-empty content")
    for position, block in enumerate(message["content"]):
        kind, path = block["type"], f"messages.{index}.content.{position}"
        if kind == "text":
            check_text(block, "messages")
        elif role != (only := "user" if kind in ("tool_result", *MEDIA) else "assistant"):
            raise Rejection(f"messages.{index}: `{kind}` blocks can only be in `{only}` messages")
        elif kind == "tool_result":
            _check_result_block(f"{path}.tool_result", block)
        elif kind in MEDIA:
            check_media(path, block)
        yield path, block


def _check_result_block(path: str, block: Json) -> None:
    status = block.get("status")
    if status and "is_error" in block:
        raise Rejection(f"{path}: `status` and `is_error` cannot be sent together")
    if status == "running":
        raise Lacking(_("els resultats parcials (`status: running`)"))
    failed = block.get("is_error") or status == "failed"
    parts = block.get("content") or ()
    if failed and any(part["type"] != "text" for part in parts):
        raise Rejection(f"{path}: {ONLY_TEXT}")
    for position, part in enumerate(parts):
        if part["type"] in MEDIA:
            check_media(f"{path}.content.{position}", part)
    if len({part["type"] == "search_result" for part in parts}) > 1:
        mixed = "if any blocks in a tool result are of type `search_result`"
        raise Rejection(f"{path}: {mixed}, all blocks must be of that type")
    if failed and not any(part["text"] for part in parts):
        raise Rejection(f"{path}: content cannot be empty if `is_error` is true")


def _check_system_turn(messages: list[Json], turn: list[int], model: Model) -> None:
    start, end = turn[0], turn[-1] + 1
    if start == 0:
        raise Rejection(
            "messages.0: use the top-level 'system' parameter for the initial system prompt; "
            "the directive-only form (content: [] with output_config) is accepted at any position"
        )
    must = f"messages.{start}: role 'system' must"
    if messages[start - 1]["role"] != "user":
        ending = "an 'assistant' message ending in a server tool result"
        raise Rejection(f"{must} follow a 'user' message or {ending}")
    if end < len(messages) and messages[end]["role"] != "assistant":
        raise Rejection(f"{must} precede an 'assistant' message or end the array")
    if not model.system_role:
        raise Rejection("role 'system' is not supported on this model")


def _calls(blocks: list[Placed], made: set[str]) -> dict[str, bool]:
    """The ids of a turn's calls, none answered yet. They are added to those already `made`."""
    answered = {}
    for path, block in blocks:
        if block["type"] == "tool_use":
            if block["id"] in made:
                raise Rejection(f"{path}: `tool_use` ids must be unique")
            made.add(block["id"])
            answered[block["id"]] = False
    return answered


def _check_results(start: int, blocks: list[Placed], answered: dict[str, bool]) -> None:
    """A turn must start with one result for each call of the turn before, and hold no other."""
    for path, block in blocks:
        if block["type"] != "tool_result":
            _refuse_unanswered(start, answered)
        elif (call := block["tool_use_id"]) not in answered:
            raise Rejection(
                f"{path}: unexpected `tool_use_id` found in `tool_result` blocks: {call}. Each "
                "`tool_result` block must have a corresponding `tool_use` block in the previous "
                "message."
            )
        elif answered[call]:
            raise Rejection(
                f"{path}: each tool_use must have a single result. Found multiple `tool_result` "
                f"blocks with id: {call}"
            )
        else:
            answered[call] = True
    _refuse_unanswered(start, answered)


def _refuse_unanswered(index: int, answered: dict[str, bool]) -> None:
    if calls := [call for call in answered if not answered[call]]:
        raise Rejection(
            f"messages.{index}: `tool_use` ids were found without `tool_result` blocks immediately "
            f"after: {', '.join(calls)}. Each `tool_use` block must have a corresponding "
            "`tool_result` block in the next message."
        )
