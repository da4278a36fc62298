"""Context editing: what is cleared from the prompt before the model reads it."""

from docubot.editions import _
from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import Json, Lacking, Rejection
from docubot.simulator.tokens import input_tokens

BETA = "context-management-2025-06-27"
CLEAR_TOOLS, CLEAR_THINKING = "clear_tool_uses_20250919", "clear_thinking_20251015"
TRIGGER = {"type": "input_tokens", "value": 100_000}
KEEP_USES = 3
PLACEHOLDER = [{"type": "text", "text": "[Tool result cleared]"}]


def edited(prompt: Json, betas: str) -> tuple[Json, list[Json]]:
    """The prompt after its edits, and a report of each that changed it."""
    if BETA not in betas:
        raise Rejection("context_management: Extra inputs are not permitted")
    applied = []
    for position, edit in enumerate(prompt["context_management"].get("edits", ())):
        if edit["type"] == CLEAR_TOOLS:
            messages, report = _clear_tool_uses(prompt, edit)
        elif edit["type"] != CLEAR_THINKING:
            raise Lacking(_("la compactació de la conversa"))
        elif position:
            raise Rejection(f"context_management: `{CLEAR_THINKING}` must be the first edit")
        else:
            messages, report = _clear_thinking(prompt, edit)
        shorter = prompt | {"messages": messages}
        saved = input_tokens(prompt) - input_tokens(shorter)
        at_least = edit.get("clear_at_least") or {"value": 1}
        if any(report.values()) and saved >= at_least["value"]:
            applied.append({"type": edit["type"], **report, "cleared_input_tokens": saved})
            prompt = shorter
    return prompt, applied


def _clear_tool_uses(prompt: Json, edit: Json) -> tuple[list[Json], Json]:
    calls = list(blocks_of(prompt["messages"], "tool_use"))
    trigger = edit.get("trigger", TRIGGER)
    size = len(calls) if trigger["type"] == "tool_uses" else input_tokens(prompt)
    keep = edit["keep"]["value"] if "keep" in edit else KEEP_USES
    old = calls[: max(len(calls) - keep, 0)] if size > trigger["value"] else []
    excluded = edit.get("exclude_tools") or ()
    ids = {call["id"] for call in old if call["name"] not in excluded}
    inputs = edit.get("clear_tool_inputs") or ()

    def cleared(block: Json) -> Json:
        if block.get("tool_use_id") in ids:
            return block | {"content": PLACEHOLDER}
        if block.get("id") in ids and (inputs is True or block["name"] in inputs):
            return block | {"input": {}}
        return block

    messages = [m | {"content": [cleared(b) for b in m["content"]]} for m in prompt["messages"]]
    return messages, {"cleared_tool_uses": len(ids)}


def _clear_thinking(prompt: Json, edit: Json) -> tuple[list[Json], Json]:
    messages = list(prompt["messages"])
    keep = edit.get("keep", {"value": 1})
    turns = [at for at, message in enumerate(messages) if any(blocks_of([message], "thinking"))]
    old = turns[: -keep["value"]] if isinstance(keep, dict) and "value" in keep else []
    for at in old:
        rest = [block for block in messages[at]["content"] if block["type"] != "thinking"]
        messages[at] = messages[at] | {"content": rest}
    return messages, {"cleared_thinking_turns": len(old)}
