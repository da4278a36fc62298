"""What a tool's definition says about it: its vocabulary, its effect and its arguments."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from .lexicon import Senses, cue, fold, group, suggested
from .schema import Schema, simplified
from .words import MAX_TEXT, QUOTED, Word, language_of, name_words, read, senses_of, sentences

IN_NAME, IN_DESCRIPTION, IN_ARGUMENTS = 1.5, 2.0, 1.0  # how much a shared word weighs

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
}
FORMAT_ROLES = {"email": "email", "uri": "url", "date": "date", "date-time": "date", "time": "time"}
FREE_TEXT = ("query", "title", "text")
WORKS = {"music", "film", "book"}  # things whose names are phrases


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


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    language: str
    schema: Schema
    slots: tuple[Slot, ...]
    weights: dict[str, float]
    nouns: tuple[str, ...]  # of its name
    subject: Senses  # of those nouns
    action: Senses  # the verb of its name, when it changes something
    deeds: Senses  # every change that its definition speaks of
    samples: tuple[Senses, ...]  # the questions that its description quotes
    against: Senses  # what only its when-not clauses mention
    examples: Senses  # the proper names in its sample questions
    own_names: frozenset[str]  # proper names that it mentions, which are context and not values
    lists: bool
    thin: bool  # its description adds next to nothing to its name
    explains: bool  # how things are done, or what they are
    always: bool
    refuses_how_to: bool

    @property
    def destroys(self) -> bool:
        return bool(self.action & {"delete", "cancel"})

    @cached_property
    def searches_documents(self) -> bool:
        if self.action or not any(slot.role in FREE_TEXT for slot in self.slots):
            return False
        return any(self.weights.get(sense, 0) >= IN_NAME for sense in ("docs", "web"))


def tool_from(definition: dict[str, Any]) -> Tool:
    fields = [definition.get(key) for key in ("name", "description", "input_schema")]
    return _tool(json.dumps(fields))


@lru_cache(maxsize=1024)
def _tool(definition: str) -> Tool:
    name, description, raw_schema = json.loads(definition)
    description = (description or "")[:MAX_TEXT]
    language = language_of(description, language_of(name.replace("_", " ")))
    schema = simplified(raw_schema or {"type": "object"})
    slots = tuple(_slots(schema, (), True, language))
    when, when_not = _split(description)
    named = [word for word in name_words(name, language) if word.content]
    told = [word for word in read(when, language) if word.content]
    examples = cue("example").search(fold(when))
    given = [w for w in told if examples and w.start > examples.start() and w.kind == "unknown"]
    proper = [word for word in told if word.capital and word.kind == "unknown" and not word.opens]
    told = [word for word in told if not (word in proper and word.quoted)]

    weights = {sense: IN_ARGUMENTS for slot in slots for sense in _vocabulary(slot)}
    weights |= dict.fromkeys(senses_of(told), IN_DESCRIPTION)
    for sense in senses_of(named):
        alone = 0 if len(told) <= 2 else 0.7  # the description may say it in other words
        weights[sense] = IN_NAME + (IN_DESCRIPTION if sense in senses_of(told) else alone)
    verb = _verb(named, told, language)
    if not verb:  # a look-up takes a title as a name, and a search takes a text as its query
        roles = {"title": "name"} | ({"text": "query"} if "search" in weights else {})
        slots = tuple(replace(slot, role=roles.get(slot.role, slot.role)) for slot in slots)
    elif senses_of(named) & WORKS:  # and so does whatever plays or lends a work
        slots = tuple(replace(s, role="name") if s.role == "title" else s for s in slots)
    nouns = [word for word in named if word is not verb and not word.senses & group("reads")]
    for sense in senses_of(w for w in nouns if w.senses & group("things")) & group("writes"):
        if not (verb and sense in verb.senses):  # the "file" of `read_file` is no verb
            weights.pop(sense)
    repeated = senses_of(named) | group("reads") | {"user"}
    news = [word for word in told if not word.senses & repeated]
    says_when = cue("condition").search(fold(when)) or QUOTED.search(when)
    about = senses_of(nouns).union(*(slot.senses for slot in slots))
    touches = any((w.senses | suggested(w.senses)) & (about | suggested(about)) for w in told)
    # Only a subject that the lexicon knows can be seen to be missing from the description.
    unrelated = bool(slots and senses_of(nouns) & group("things")) and not touches
    return Tool(
        name=name,
        description=description,
        language=language,
        schema=schema,
        slots=slots,
        weights=weights,
        nouns=tuple(word.text for word in nouns if not word.means("status")),
        subject=senses_of(nouns),
        action=verb.senses - group("things") if verb else frozenset(),
        deeds=senses_of(word for word in named + told if not word.participle) & group("writes"),
        samples=tuple(senses_of(read(quote[0][1:-1], language)) for quote in QUOTED.finditer(when)),
        explains=bool(cue("how_to").search(fold(when)) or cue("explains").match(fold(when))),
        always=bool(cue("always").search(fold(when))),
        against=senses_of(read(when_not, language)).difference(weights, ["get", "search"]),
        examples=senses_of(
            [word for word in proper if word.quoted] + [w for w in given if not w.quoted][:5]
        ),
        own_names=frozenset(w.plain for w in proper if not (w.quoted or examples)),
        lists="list" in senses_of(named + told[:1]) or any(w.plain[-1] == "s" for w in named[-1:]),
        thin=not (when_not or says_when) and (len(told) <= 2 or not news or unrelated),
        refuses_how_to=bool(cue("general").search(fold(when_not))),
    )


def _split(description: str) -> tuple[str, str]:
    """What says when to use the tool, and what says when not to."""
    when, when_not = [], []
    for sentence in sentences(description.replace("·", "")):
        for clause in sentence.split(";"):
            if found := cue("when_not").search(fold(clause)):
                when.append(clause[: found.start()])
                when_not.append(clause[found.start() :])
            elif re.search(r"\b(servir|usa|utili\w+|use|ha|hay) `?[a-z]+_[a-z]+", clause):
                when_not.append(clause)  # it points to another tool
            else:
                when.append(clause)
    return " ".join(when), " ".join(when_not)


def _verb(named: list[Word], told: list[Word], language: str) -> Word | None:
    """The word that says what the tool changes, if it changes anything."""
    first = named[:1] + [word for word in named if word.means("get", "search")] + told[:1]
    if named and told and named[0].senses & group("things") and told[0].means("get"):
        return None  # `agenda`, which "shows" something, is a noun
    for word in first + [w for w in named[1:] if not w.senses & group("things")]:
        if word.senses & group("reads") or word.means("convert", "calculate", "translate"):
            return None
        infinitive = language != "en" and word.kind == "unknown" and word.plain[-2:] in ("ar", "ir")
        if word.senses & group("writes") or (infinitive and word is named[0]):
            return word
    return None


def _vocabulary(slot: Slot) -> Senses:
    values = [str(value) for value in slot.schema.get("enum", [])[:100]]
    return slot.senses.union(*(senses_of(name_words(value, slot.language)) for value in values))


def _slots(schema: Schema, path: tuple[str, ...], required: bool, language: str) -> list[Slot]:
    slots = []
    for key, child in schema.get("properties", {}).items():
        needed = required and key in schema.get("required", []) and not child["nullable"]
        many = child["type"] == "array"
        item = child["items"] if many else child
        if item["type"] == "object":
            slots += _slots(item, (*path, key), needed, language)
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
        senses = senses_of([*named, *told])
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
        return "enum"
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
