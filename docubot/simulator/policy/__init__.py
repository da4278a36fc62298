"""What the simulated model does with a request. It compares words; it is not a language model."""

import json
from typing import Any

from . import planning, replies, structured
from .calls import inputs, not_yet_made
from .conversation import Conversation
from .lexicon import cue, fold
from .phrasing import Voice
from .tools import Tool, tool_from

__all__ = ["decide"]

Block = dict[str, Any]


def decide(request: dict[str, Any], *, wording: int = 0) -> list[Block]:
    """The text or tool_use blocks (without ids) that answer a valid Messages request."""
    conversation = Conversation.of(request)
    voice = Voice(conversation.question.language, wording)
    definitions = [tool for tool in request.get("tools") or [] if "input_schema" in tool]
    tools = [tool_from(definition) for definition in definitions]
    choice = request.get("tool_choice") or {"type": "auto"}
    if choice["type"] == "tool":
        tools = [tool for tool in tools if tool.name == choice["name"]]

    is_forced = bool(tools) and choice["type"] in ("any", "tool")
    plan = planning.Plan()
    if is_forced:
        plan = planning.Plan(planning.forced(conversation, tools))
    elif tools and not _confined(conversation):
        plan = planning.plan(conversation, tools)
    strict = {definition["name"] for definition in definitions if definition.get("strict")}
    calls = [
        (filling.tool.name, arguments)
        for filling in plan.fillings
        if is_forced
        or not plan.lacking
        or (filling.tool.thin and filling.question.how_to and not filling.tool.action)
        for arguments in inputs(filling, strict=filling.tool.name in strict)
    ]
    calls = not_yet_made(calls, conversation.results) or calls[:is_forced]
    documented = None if is_forced else replies.from_documents(conversation, voice)
    if documented and (conversation.question.how_to or plan.lacking):
        calls = []
    if calls and choice["type"] != "none":
        calls = calls[:1] if choice.get("disable_parallel_tool_use") else calls
        return [{"type": "tool_use", "name": name, "input": arguments} for name, arguments in calls]

    if output := (request.get("output_config") or {}).get("format"):
        text = json.dumps(structured.to_schema(conversation, output["schema"]), ensure_ascii=False)
    elif described := structured.asked_in_prose(conversation):
        fenced = json.dumps(described, ensure_ascii=False, indent=2)
        text = f"{voice.say('json')}\n\n```json\n{fenced}\n```"
    else:
        if conversation.results:
            text = replies.from_results(conversation, tools, voice)
        elif documented:
            text = documented
        elif plan.lacking:
            text = replies.ask_for(plan.lacking, voice)
        else:
            why = _why_not(conversation, tools, bool(calls))
            text = replies.without_results(conversation, tools, voice, why)
        text = "\n\n".join([*replies.untold_failures(conversation, tools, voice), text])
    return [{"type": "text", "text": text}]


def _confined(conversation: Conversation) -> bool:
    """Whether the system prompt allows the documentation and nothing else."""
    system = fold(conversation.system)
    return bool(cue("confined").search(system)) and not cue("mentions_tools").search(system)


def _why_not(conversation: Conversation, tools: list[Tool], wanted_a_tool: bool) -> str:
    if wanted_a_tool:
        return "tools_off"
    if _confined(conversation) and (tools or not conversation.documents):
        return "confined"
    return "undocumented" if conversation.documents else "no_tool" if tools else "unknown"
