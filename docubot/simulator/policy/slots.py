"""What a tool's schema says about each of its arguments."""

import re
from dataclasses import dataclass

from .lexicon import Senses, cue, fold
from .schema import Schema
from .words import MAX_TEXT, QUOTED, Word, language_of, name_words, read, senses_of

# What a string holds, by the first of these senses in its name or, failing that, its description.
ROLES = {
    "email": "email",
    "url": "url",
    "phone": "phone",
    "date": "date",
    "deadline": "date",
    "time": "time",
    "id": "id",
    "expression": "expression",
    "currency": "code",
    "language": "code",
    "query": "query",
    "title": "title",
    "address": "address",
    "text": "text",
    "message": "text",
    "reason": "text",
    "comment": "text",
    "note": "text",
    "summarise": "text",
    "error": "text",
}
FORMAT_ROLES = {"email": "email", "uri": "url", "date": "date", "date-time": "date", "time": "time"}
FREE_TEXT = ("query", "title", "text")


@dataclass(frozen=True, eq=False)
class Slot:
    """One argument. For an array, `schema` and `role` describe an item."""

    path: tuple[str, ...]
    schema: Schema
    role: str
    required: bool
    many: bool
    description: str
    language: str
    label: Senses  # of its name
    senses: Senses  # of its name and description
    examples: Senses  # of the sample values in its description


def slots_of(schema: Schema, path: tuple[str, ...], required: bool, language: str) -> list[Slot]:
    slots = []
    for key, child in schema.get("properties", {}).items():
        needed = required and key in schema.get("required", []) and not child["nullable"]
        many = child["type"] == "array"
        item = child["items"] if many else child
        if item["type"] == "object":
            slots += slots_of(item, (*path, key), needed, language)
            continue
        description = str(child.get("description", ""))[:MAX_TEXT]
        own_language = language_of(description, language)
        plain = QUOTED.sub("", description)
        if example := cue("example").search(fold(plain)):
            plain = plain[: example.start()]
        told = [word for word in read(plain, own_language) if word.content]
        named = name_words(key, own_language)
        label = frozenset(sense for word in named for sense in word.senses)
        role = _role(item, named, told, description)
        role = "name" if many and role == "text" else role
        senses = senses_of([*named, *told])
        someone = any("person" in word.parts for word in [*named, *told[:1]])
        if role == "name" and (someone or cue("person").search(fold(plain))):
            senses |= {"person"}
        examples = senses_of(read(description, own_language)) - senses
        place = (*path, key)
        slots.append(
            Slot(
                place, item, role, needed, many, description, own_language, label, senses, examples
            )
        )
    return slots


def _role(schema: Schema, named: tuple[Word, ...], told: list[Word], description: str) -> str:
    if "enum" in schema:
        return "number" if all(type(v) in (int, float) for v in schema["enum"]) else "enum"
    if schema["type"] != "string":
        return {"integer": "number"}.get(schema["type"], str(schema["type"]))
    if schema.get("format") in FORMAT_ROLES:
        return FORMAT_ROLES[schema["format"]]
    if re.search(r"(?i)\b(AAAA|YYYY)-MM", description):
        return "date"
    if len(named) == 1 and named[0].means("when"):
        return "date"
    if re.search(r"(?i)\bHH:MM", description):
        return "time"
    if re.search(r"\\d|\[[^^]", schema.get("pattern", "")):  # `\S` only forbids a blank text
        return "pattern"
    is_name = any(word.means("named") for word in named) or fold(description).startswith("nom")
    for words in (named, told[:2] if "email" in senses_of(told[:2]) else told[:1]):
        role = next((ROLES[key] for key in ROLES if key in senses_of(words)), None)
        if role and not (is_name and (words is not named or role == "code")):
            return role
    return (
        "text" if any(word.plain in ("resum", "resumen", "summary") for word in named) else "name"
    )
