"""What the simulated model does with a request. It compares words; it is not a language model.

It acts only on a message whose every word it can account for. `choose` finds the tools that do,
`fill` gives them their values, and `word` answers from the results. Otherwise it declines.
"""

import json
from collections import Counter
from typing import Any

from . import structured
from .choose import Chooser
from .conversation import Conversation
from .decline import ask_for, decline, small_talk
from .facts import Teller
from .plan import Call, Plan, calls_for
from .results import Outcome, passages_in
from .tools import Tool, tool_from
from .weights import LONGEST_MESSAGE
from .word import Writer
from .words import Message

Block = dict[str, Any]


def decide(request: dict[str, Any], *, wording: int = 0) -> list[Block]:
    """The text or tool_use blocks (without ids) that answer a valid Messages request."""
    tools = [tool_from(tool) for tool in request.get("tools") or [] if "input_schema" in tool]
    conversation = Conversation.of(request, tools)
    choice = request.get("tool_choice") or {"type": "auto"}
    if choice["type"] == "tool":
        tools = [tool for tool in tools if tool.name == choice["name"]]
    plan = Chooser(conversation, [] if conversation.confined else tools).plan()
    outcomes = conversation.last.results

    calls = _not_yet_made(plan, outcomes) if choice["type"] != "none" else []
    if tools and choice["type"] in ("any", "tool") and not calls:
        calls = [_forced_call(conversation, tools)]
    if calls:
        calls = calls[:1] if choice.get("disable_parallel_tool_use") else calls
        return [{"type": "tool_use", "name": name, "input": arguments} for name, arguments in calls]

    voice = Teller(conversation.last.language, wording)
    if output := (request.get("output_config") or {}).get("format"):
        text = json.dumps(structured.to_schema(conversation, output["schema"]), ensure_ascii=False)
    elif described := structured.asked_in_prose(conversation):
        fenced = json.dumps(described, ensure_ascii=False, indent=2)
        text = f"{voice.say('json')}\n\n```json\n{fenced}\n```"
    else:
        writer = Writer(tools, voice)
        said = writer.answer(plan, outcomes) if outcomes else _no_result(conversation, writer, plan)
        text = "\n\n".join([said, *map(voice.whole, conversation.untold_failures)])
    return [{"type": "text", "text": text}]


def _not_yet_made(plan: Plan, outcomes: list[Outcome]) -> list[Call]:
    """A tool that has already run as often as planned is not run again, whatever it was given."""
    planned = [call for reading in plan.readings for call in calls_for(reading, outcomes)]
    planned = [call for at, call in enumerate(planned) if call not in planned[:at]]
    made = [(outcome.tool.name, outcome.input) for outcome in outcomes]
    left = Counter(name for name, _ in planned) - Counter(name for name, _ in made)
    return [call for call in planned if left[call[0]] and call not in made]


def _forced_call(conversation: Conversation, tools: list[Tool]) -> Call:
    readings = [structured.forced(tool, structured.subject_of(conversation)) for tool in tools]
    best = max(readings, key=lambda r: (not (r.tool.writes and r.missing), r.score))
    return best.tool.name, best.inputs()[0]


def _no_result(conversation: Conversation, writer: Writer, plan: Plan) -> str:
    voice, tools, last = writer.voice, writer.tools, conversation.last
    message = Message(last.text[: LONGEST_MESSAGE + 1], last.language, conversation.today)
    if reply := small_talk(message, tools, voice):
        return reply
    documents = conversation.documents if len(last.text) <= LONGEST_MESSAGE else ""
    answer = writer.from_passages(message, list(passages_in(documents)))
    if answer.text and not (conversation.confined and (answer.unexplained or answer.doubt)):
        return writer.text([answer])
    if conversation.confined or (documents and not tools):
        return voice.say("confined")
    if not plan.readings:
        return decline(message, plan, tools, voice)
    return ask_for(plan.readings[0], voice) if plan.readings[0].lacking else voice.say("tools_off")
