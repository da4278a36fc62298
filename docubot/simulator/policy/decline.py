"""Replies that rest on no result: a greeting, a request for a value, or a refusal."""

from .fill import Reading
from .intent import is_order
from .plan import Plan
from .tools import Tool, unknown
from .voice import Voice
from .weights import LONGEST_MESSAGE
from .words import Message


def small_talk(message: Message, tools: list[Tool], voice: Voice) -> str | None:
    if not message.has_only("bye help stop not"):
        return None
    if tools and message.has("help"):
        able = "".join(f"\n- {tool.summary} (`{tool.name}`)" for tool in tools)
        return voice.say("abilities", tools=able)
    if message.has("not"):  # "no, thanks"
        return voice.say("stop")
    said = [name for name in ("stop", "bye", "thanks", "hello") if message.has(name)]
    return voice.say(said[0]) if said else None


def ask_for(reading: Reading, voice: Voice) -> str:
    wanted = [s.description.rstrip(".") or voice.label(s.path[-1]) for s in reading.missing]
    kinds = sorted({slot.kind for slot in reading.missing} & {"text", "date"})
    question = voice.say("missing", items=voice.quotes(wanted))
    return " ".join([question, *(voice.say(f"give_{kind}") for kind in kinds)])


def decline(message: Message, plan: Plan, tools: list[Tool], voice: Voice) -> str:
    if len(message.text) > LONGEST_MESSAGE:
        return voice.marked(voice.say("too_long", limit=LONGEST_MESSAGE))
    if plan.rivals:
        names = voice.join([f"`{tool.name}`" for tool in plan.rivals])
        return voice.marked(voice.say("rivals", tools=names))
    left = unknown(plan.nearest.unexplained if plan.nearest else message.words, tools)
    writes = [tool for tool in tools if tool.writes]
    if not (writes and is_order(message.words)):
        why = voice.not_understood(left) or voice.say("unclear")
        return voice.marked(why, voice.examples(tools))
    able = voice.say("can_change", items=voice.quotes([tool.summary for tool in writes]))
    meant = plan.nearest.tool if plan.nearest and plan.nearest.tool.writes else None
    takes_text = meant and any(slot.kind == "text" for slot in meant.slots)
    why = voice.not_understood(left) if meant else ""
    opening = voice.say("nothing_done", order=voice.quote(message.text))
    return voice.marked(opening, why, able, voice.say("give_text") if takes_text else "")
