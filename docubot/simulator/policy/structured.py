"""JSON answers: to a schema, or to fields that the prompt describes in prose."""

import re
from typing import Any

from .arguments import Filling
from .calls import inputs
from .conversation import Conversation
from .fields import key_senses
from .lexicon import cue, fold
from .literals import Found
from .question import Question
from .results import Outcome
from .schema import Schema, accepts, placeholder, simplified
from .tools import tool_from

_FIELD = re.compile(r"""["`«](\w{1,40})["`»]|^[ \t]*[-*] *(\w{1,40})(?= *[:(])""", re.MULTILINE)
_ONE_OF = re.compile(
    r"(?i)\b(?:una? (?:de|d'aquest\w+|de est\w+)|uno de|one of|entre|valors?)\b:? *(.+)"
)
_NAMED = re.compile(
    r"(?i)\b(?:camps|claus|campos|claves|fields|keys|amb|con|with):? "
    r"((?:\w+(?:, | [iy] | and ))+\w+)"
)


def to_schema(conversation: Conversation, schema: Schema, subject: Question | None = None) -> Any:
    """A valid value, taken from the latest result if there is one and otherwise from the text."""
    if simplified(schema)["type"] != "object":
        return placeholder(simplified(schema))
    tool = tool_from({"name": "", "input_schema": schema})
    filling = Filling(tool, subject or conversation.subject, conversation.today).complete()
    for result in conversation.results[-1:]:
        record = Outcome.of(result).data
        for slot in tool.slots:
            value = record.get(slot.path[-1]) if isinstance(record, dict) else None
            kind = {"string": str, "integer": int, "number": float, "boolean": bool}.get(
                slot.schema["type"]
            )
            if (
                type(value) is kind
                and value in slot.schema.get("enum", [value])
                and accepts(slot.schema, value)
            ):
                filling.values[slot] = [Found(value, 0, 0, 5)]
    return inputs(filling, strict=True)[0]


def asked_in_prose(conversation: Conversation) -> dict[str, Any] | None:
    """The object that the message or the system prompt describes, if either asks for JSON."""
    for text in (conversation.question.text, conversation.system):
        if not (request := cue("wants_json").search(fold(text))):
            continue
        subject = conversation.subject
        instructions = text.replace(subject.text, "") if subject.text != text else text
        if properties := _described(instructions, request.start()):
            if subject.text == text:  # the text to read is the last paragraph, or follows a colon
                subject = Question.of(re.split(r"\n|: ", text.strip())[-1], subject.language)
            schema = {"type": "object", "properties": properties, "required": list(properties)}
            return dict(to_schema(conversation, schema, subject))
    return None


def _described(text: str, start: int) -> dict[str, Schema]:
    fields = [
        match
        for match in _FIELD.finditer(text)
        if not re.search(r"[|:] *$", text[: match.start()][-3:])
    ]
    keyed = [match for match in fields if re.match(r" *[:(]", text[match.end() :])] or fields
    ends = [match.start() for match in keyed[1:]] + [len(text)]
    notes = {
        m[1] or m[2]: text[m.end() : end].split("\n")[0]
        for m, end in zip(keyed, ends, strict=False)
    }
    if not notes and (named := _NAMED.search(text, start)):
        notes = dict.fromkeys(re.split(r", | [iy] | and ", named[1]), "")
    return {key: _property(key, note.strip(" :,")) for key, note in list(notes.items())[:30]}


def _property(key: str, note: str) -> Schema:
    plain = fold(note)
    listed = _ONE_OF.search(note)
    if listed or "|" in note:
        values = re.findall(r"\w+", re.sub(r" (o|or|i|y) ", " ", listed[1] if listed else note))
        return {"enum": values or [note]}
    if re.search(r"\b(bool\w*|true|cert)\b", plain) or key_senses(key) & {"high"}:
        return {"type": "boolean", "description": note}
    numeric = re.search(r"\b(enter|entero|int|integer|number|numero)\b", plain) or key_senses(
        key
    ) & {"age", "amount", "price"}
    return {"type": ["number" if numeric else "string", "null"], "description": note}
