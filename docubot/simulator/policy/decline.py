"""Replies that rest on no result: a greeting, a request for a value, or a refusal."""

from .fill import Reading
from .intent import is_order
from .plan import Plan
from .spans import Message
from .tools import Tool
from .voice import MARK, Voice
from .weights import LONGEST_MESSAGE
from .words import any_has


def small_talk(message: Message, tools: list[Tool], voice: Voice) -> str | None:
    words = message.words
    if not all(word.has("bye help stop") for word in words if word.is_content):
        return None
    if any_has(words, "help"):
        able = "".join(f"\n- {tool.summary} (`{tool.name}`)" for tool in tools)
        return voice.say("abilities", tools=able) if tools else None
    return next(
        (voice.say(name) for name in ("stop", "bye", "thanks", "hello") if any_has(words, name)),
        None,
    )


def ask_for(reading: Reading, voice: Voice) -> str:
    wanted = [
        slot.description.rstrip(".") or voice.label(slot.path[-1]) for slot in reading.missing
    ]
    question = voice.say("missing", items=voice.join([voice.quote(text) for text in wanted]))
    kinds = {slot.kind for slot in reading.missing}
    return " ".join(
        [question, *(voice.say(f"give_{kind}") for kind in ("text", "date") if kind in kinds)]
    )


def decline(message: Message, plan: Plan, tools: list[Tool], voice: Voice) -> str:
    if len(message.text) > LONGEST_MESSAGE:
        why = voice.say("too_long", limit=LONGEST_MESSAGE)
    elif plan.rivals:
        why = voice.say("rivals", tools=voice.join([f"`{tool.name}`" for tool in plan.rivals]))
    else:
        left = plan.nearest.unexplained if plan.nearest else []
        content = [word for word in message.words if word.is_content]
        strange = [
            w
            for w in content
            if w.kind == "word"
            and not w.text[0].isupper()
            and not any(w.among(t.named | t.described) for t in tools)
        ]
        why = voice.not_understood(left or strange or content)
        if is_order(message.words):
            why = f"{voice.say('nothing_done')} {why}"
    hint = voice.examples(tools)
    if plan.nearest and plan.nearest.tool.writes:
        takes_text = any(slot.kind == "text" for slot in plan.nearest.tool.slots)
        hint = voice.say("how_to_order", summary=plan.nearest.tool.summary)
        hint += f" {voice.say('give_text')}" * takes_text
    return " ".join(
        filter(None, [MARK, why or voice.say("unclear"), hint, voice.say("real_model")])
    )
