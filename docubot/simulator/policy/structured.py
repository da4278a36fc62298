"""Answers whose shape is imposed: a forced call, an output format, or JSON asked for in prose."""

import re
from dataclasses import replace
from typing import Any

from .conversation import Conversation
from .fill import Reading, fill
from .lexicon import language_of
from .schema import Schema, accepts
from .tools import Tool, tool_from
from .weights import LONGEST_MESSAGE
from .words import Message, any_has, read_name

_TAGGED = re.compile(r"<(\w{1,30})>([^<]+)</\1>")
_FIELD = re.compile(r"""(?m)^[ \t]*[-*] *["`«]?(\w{1,40})["`»]? *:(.*)$""")
_ONE_OF = re.compile(r"(?i)\b(?:una de|uno de|one of)\b:? *(.+)")


def subject_of(conversation: Conversation) -> Message:
    """The text to take values from: the message, or the part of it between tags."""
    text = conversation.last.text[-10 * LONGEST_MESSAGE :]
    text = [text, *(inner for _, inner in _TAGGED.findall(text))][-1][-LONGEST_MESSAGE:]
    return Message(text, language_of(text, conversation.last.language), conversation.today)


def forced(tool: Tool, message: Message) -> Reading:
    """The best that can be made of a message. A required choice that nothing names is "other"."""
    reading = fill(tool, message, None)
    for slot in reading.missing:
        choices = slot.schema.get("enum", ())
        if others := [c for c in choices if any_has(read_name(str(c), tool.language), "other")]:
            reading.values[slot] = others[:1]
        elif slot.kind in ("text", "query") and accepts(slot.schema, message.text):
            reading.values[slot] = [message.text]
    return reading


def to_schema(conversation: Conversation, schema: Schema) -> Any:
    """A valid value, from the latest result where it has the field and otherwise from the text."""
    tool = replace(tool_from({"name": "", "input_schema": schema}), strict=True)
    reading = forced(tool, subject_of(conversation))
    for record in (result.data for result in conversation.last.results[-1:]):
        for slot in tool.slots if isinstance(record, dict) else ():
            kind = {"string": str, "integer": int, "number": float, "boolean": bool}
            value = record.get(slot.path[-1])
            if type(value) is kind.get(slot.schema["type"]) and accepts(slot.schema, value):
                reading.values[slot] = [value]
    return reading.inputs()[0]


def asked_in_prose(conversation: Conversation) -> Any:
    """The object whose fields the message or the system prompt lists, if it asks for JSON."""
    for text in (conversation.last.text[: 10 * LONGEST_MESSAGE], conversation.system):
        if "JSON" in text and (fields := _FIELD.findall(text)):
            properties = {key: _property(note) for key, note in fields}
            return to_schema(conversation, {"properties": properties, "required": list(properties)})
    return None


def _property(note: str) -> Schema:
    if listed := _ONE_OF.search(note):
        return {"enum": re.findall(r"\w+", re.sub(r" (o|or) ", " ", listed[1])) or [note]}
    kind = "number" if re.search(r"\b(enter|entero|integer|n[uú]mero|number)\b", note) else "string"
    return {"type": [kind, "null"], "description": note}
