"""Which values each argument could take from a message, and on what evidence."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import weights
from .lexicon import ROWS, fold, tags
from .literals import value_of
from .schema import accepts
from .spans import Span
from .tools import Slot, Tool
from .words import (
    GLUE,
    MEANINGS,
    READS,
    WRITES,
    Message,
    Word,
    any_has,
    content,
    keys_of,
    read_name,
)

LABELLED = weights.DESCRIPTION_BESIDE

# The kinds of span that each kind of argument takes.
TAKES = {
    "number": ("number", "time"),
    "date": ("date",),
    "time": ("time",),
    "sum": ("sum", "quoted"),
    "name": ("name", "quoted", "code", "guess", "number", "tail"),
    "text": ("quoted", "tail", "phrase", "name", "guess"),
    "query": ("quoted", "tail", "phrase"),
}
# The prepositions that lead to each kind of argument.
ROLES = {"origin": "from of between", "target": "to in", "place": "in to of", "author": "by of"}
NAMED = "person student author user customer place"


class Offer(NamedTuple):
    slot: Slot
    span: Span
    evidence: int
    value: Any


def listed_offers(tool: Tool, slot: Slot, message: Message) -> Iterator[Offer]:
    """For an argument whose values are known beforehand: an enum or a boolean."""
    find = {"choice": _choices, "flag": _flags}.get(slot.kind)
    for span, value in find(slot, tool, message.words) if find else ():
        yield Offer(slot, span, weights.SHAPE + _beside(slot, span), value)


def span_offers(tool: Tool, slot: Slot, message: Message, spans: list[Span]) -> Iterator[Offer]:
    for span in spans:
        if span.kind not in TAKES.get(slot.kind, ()):
            continue
        value, evidence = value_of(span, slot, message), _beside(slot, span)
        if value is None:
            continue
        # Without `strict`, a labelled number out of range is passed on as the user said it.
        as_said = slot.kind == "number" and evidence >= LABELLED and not tool.strict
        if fold(str(value)) in map(fold, slot.examples):
            yield Offer(slot, span, evidence + weights.EXAMPLE, value)
        elif (as_said or accepts(slot.schema, value)) and _fits(slot, span, evidence, tool):
            yield Offer(slot, span, evidence + _shape(slot, span, str(value)), value)


def _fits(slot: Slot, span: Span, evidence: int, tool: Tool) -> bool:
    """Whether a span with no quotes around it stands where this argument's value would."""
    labelled, last = evidence >= LABELLED, span.words[0].before
    follows_noun = last.kind == "word" and last.is_content and not last.among(tool.verbs | READS)
    if slot.kind == "name" and span.kind == "number":
        return slot.has("id") or (labelled and not span.words[0].text.isalpha())
    if span.kind == "tail":
        kinds = {word.kind for word in span.words if last.text != ":"}
        swallows = any(other.kind in kinds for other in tool.slots)  # another argument's value
        return not swallows and (slot.kind != "name" or last.has("called") or slot.has("topic"))
    if span.kind not in ("name", "guess", "phrase"):
        return True
    authored = any_has(span.words[:-1], "of by")
    if slot.kind == "text" and authored and any(other.has("author") for other in tool.slots):
        return False  # it may be a title, or a title and its author
    if slot.kind != "name" and tool.writes:  # free text has no telling end, but a title has
        introduced = labelled or last.among(tool.verbs | tool.subject)
        return span.kind == "name" and (introduced or "#create" not in tool.verbs)
    if span.kind != "name" and not slot.required:
        return False
    if span.kind == "guess":
        if last.has("the") and last.before.among(tool.verbs & WRITES):
            return False  # "stop the container" does not say which
        # Next to a noun it may only describe it: "the old file", "tasques urgents".
        beside_noun = follows_noun or span.words[-1].after.among(tool.subject | slot.described)
        if beside_noun and (tool.writes or (follows_noun and last.text.endswith("s"))):
            return last.among(slot.name - tool.subject)
    # In "the plan Pro" and "the Pro plan", Pro is a plan, whatever this argument is.
    following = span.words[-1].after
    before_noun = following.among(MEANINGS) and not following.among(tool.subject | slot.described)
    qualifies = (follows_noun and last.before.has("the")) or (before_noun and last.has("the"))
    return labelled or span.kind == "phrase" or not qualifies


def _shape(slot: Slot, span: Span, text: str) -> int:
    if span.kind == "tail":  # it outranks whatever lies inside it
        return weights.WHOLE_TEXT
    if "pattern" in slot.schema or slot.has("email" if "@" in text else "file" * ("." in text)):
        return weights.EXAMPLE if span.kind == "code" else weights.SHAPE
    if slot.kind == "name":  # a code is for an identifier, and capitals for somebody's name
        wanted = {"code": "id", "name": NAMED if text[0].isupper() else ""}.get(span.kind, "")
        return weights.SHAPE * slot.has(wanted)
    return weights.SHAPE * (span.kind not in ("guess", "number"))


def _beside(slot: Slot, span: Span) -> int:
    """How surely the neighbouring words point to this argument."""
    last, link = span.words[0].before, list[Word]()
    while last.among(GLUE | tags("filler")):
        link.append(last)
        last = last.before
    # "A task in X" does not make X a task.
    apart = any_has(link, "to from in of") or last.among(READS | WRITES)
    labels = [] if any_has(link, "and") or (apart and not last.among(slot.name)) else [last]
    if span.kind in ("choice", "number"):  # a unit follows its number
        labels.append(span.words[-1].after)
    elif span.kind == "name":  # "Louvre Museum" holds its own label
        labels += [word for word in span.words if word.among(slot.name)]
    role = next((r for keys in (slot.name, slot.described) for r in ROLES if f"#{r}" in keys), "")
    # "How many miles are 42 km?" has no preposition to tell its units apart.
    bare = {"origin": last.kind == "number", "target": last.has("how_many")}
    led = any_has(link, ROLES.get(role, "")) if link else span.kind != "number" and bare.get(role)
    evidence = weights.PREPOSITION if led else 0
    if keys_of(labels) & slot.name or (slot.has("name title") and any_has(link, "called")):
        return evidence + weights.NAME_BESIDE
    return evidence + (LABELLED if keys_of(labels) & slot.described else 0)


def _choices(slot: Slot, tool: Tool, words: Sequence[Word]) -> Iterator[tuple[Span, Any]]:
    said = content(words)
    for value in slot.schema["enum"]:
        wanted = content(read_name(str(value), tool.language))
        for at, word in enumerate(said):
            meant = [a for a, b in zip(said[at:], wanted, strict=False) if a.among(b.keys)]
            spelt = fold(word.text.strip("«»\"'“”")) == fold(str(value))
            if spelt or (str(value) in ROWS["codes"] and word.has(value)):
                yield Span((word,), "choice"), value
            elif wanted and len(meant) == len(wanted) and not re.search(r"\d", str(value)):
                yield Span(word.through(meant[-1]), "choice"), value


def _flags(slot: Slot, tool: Tool, words: Sequence[Word]) -> Iterator[tuple[Span, bool]]:
    """A flag is set by the last word of its name, and cleared by a "not" before that."""
    name = read_name(slot.path[-1], tool.language)
    own = [word for word in content(name) if not word.among(tool.named | WRITES)]
    for at, word in enumerate(words):
        if word.has("on off") and slot.required:
            yield Span((word,), "flag"), word.has("on")
        elif own and word.among(own[-1].keys):
            denial = [before for before in content(words[:at])[-1:] if before.has("not")]
            yield Span((*denial, word), "flag"), bool(denial) == any_has(name, "not")
