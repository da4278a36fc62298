"""What a tool's definition says about it: its vocabulary, its effect and its arguments."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from .lexicon import Senses, cue, fold, group, suggested
from .schema import Schema, simplified
from .slots import FREE_TEXT, Slot, slots_of
from .words import MAX_TEXT, QUOTED, Word, language_of, name_words, read, senses_of, sentences

IN_NAME, IN_DESCRIPTION, IN_ARGUMENTS = 1.5, 2.0, 1.0  # how much a shared word weighs

JUDGES = {"rate", "approve", "refund"}  # verbs that change nothing when they only give a verdict
WORKS = {"music", "film", "book"}  # things whose names are phrases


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
    opening: Senses  # the verb that its description starts with, when it changes something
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
    slots = tuple(slots_of(schema, (), True, language))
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
    weights.pop("day", None)  # "today" in a description says nothing of February
    verb = _verb(named, list(read(when, language)[:1]), language)
    if not verb:  # a look-up takes a title as a name, and a search takes a text as its query
        roles = {"title": "name"} | ({"text": "query"} if "search" in weights else {})
        slots = tuple(replace(slot, role=roles.get(slot.role, slot.role)) for slot in slots)
    else:  # and so does a change, unless it is the one that gives the title
        a_work = senses_of(named) & WORKS or verb.means("buy", "play", "renew", "rate")
        titled = [s for s in slots if "title" in s.label and not verb.means("modify")]
        titled = list(slots) if verb.means("create", "add") else titled
        slots = tuple(
            replace(s, role="name") if s.role == "title" and (a_work or s not in titled) else s
            for s in slots
        )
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
        opening=senses_of(told[:1]) if verb and told and _changes(told[0]) else frozenset(),
        samples=tuple(senses_of(read(quote[0][1:-1], language)) for quote in QUOTED.finditer(when)),
        explains=bool(
            any(cue(name).search(fold(when)) for name in ("how_to", "possible"))
            or cue("explains").match(fold(when))
        ),
        always=bool(cue("always").search(fold(when))),
        against=senses_of(read(when_not, language)).difference(weights, ["get", "search"]),
        examples=senses_of(
            [word for word in proper if word.quoted] + [w for w in given if not w.quoted][:5]
        ),
        own_names=frozenset(w.plain for w in proper if not (w.quoted or examples)),
        lists="list" in senses_of(named + told[:1]) or any(w.plural for w in named[-1:]),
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


def _verb(named: list[Word], opening: list[Word], language: str) -> Word | None:
    """The word that says what the tool changes, if any; `opening` is the description's first."""
    if not named or ((first := named[0]).senses & group("reads")):
        return None
    answers = any(map(_only_answers, [first, *opening]))
    nominal = first.senses & group("things") - {"convert"}  # `agenda`, which "shows" something
    computes = any(word.means("calculate") for word in opening)
    if answers and (nominal or computes or not first.senses & group("writes") - JUDGES):
        return None
    if named[-1].means("status", "history") and len(named) > 1 and not first.means("modify"):
        return None
    if _changes(first) and not re.search("[^s]s$", first.plain):
        return first
    if any(word.means("get", "search") for word in named):
        return None
    infinitive = language != "en" and first.kind == "unknown" and first.plain[-2:] in ("ar", "ir")
    if infinitive and "verb" not in first.parts:
        return first
    later = [word for word in named[1:] if language == "en" or word.plain[-1] == "r"]
    later = [word for word in later if not word.senses & group("things")]
    return next((w for w in opening + later if _changes(w) and not w.means("rate")), None)


def _only_answers(verb: Word) -> bool:
    converts = verb.means("convert") and not verb.means("modify")
    computes = converts or verb.means("calculate", "translate")
    return bool(computes or verb.senses & group("reads") or cue("gives").match(verb.plain))


def _changes(word: Word) -> bool:
    """Whether it is a verb that changes something, and not the noun or adjective made from one."""
    acts = word.kind == "unknown" and word.parts & {"action", "noun"} == {"action"}
    return bool(acts or word.senses & group("writes")) and not word.participle


def _vocabulary(slot: Slot) -> Senses:
    values = [str(value) for value in slot.schema.get("enum", [])[:100]]
    return slot.senses.union(*(senses_of(name_words(value, slot.language)) for value in values))
