"""Which values each argument could take from a message, and on what evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import weights
from .lexicon import ROWS, fold, tags
from .literals import value_of
from .schema import accepts
from .spans import Message, Span
from .tools import Slot, Tool
from .words import GLUE, NOTHING, READS, WRITES, Word, any_has, read_name

LABELLED = weights.DESCRIPTION_BESIDE

# The kinds of span that each kind of argument takes.
TAKES = {
    "number": ("number", "time", "one"),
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


@dataclass(frozen=True)
class Offer:
    slot: Slot
    span: Span
    evidence: int
    value: Any = field(compare=False)


def listed_offers(tool: Tool, slots: Sequence[Slot], message: Message) -> Iterator[Offer]:
    """For the arguments whose values are known beforehand: enums and booleans."""
    for slot in slots:
        find = {"choice": _choices, "flag": _flags}.get(slot.kind)
        for span, value in find(slot, tool, message.words) if find else ():
            yield Offer(slot, span, weights.SHAPE + _beside(slot, span, message.words), value)


def span_offers(
    tool: Tool, slots: Sequence[Slot], message: Message, spans: list[Span]
) -> Iterator[Offer]:
    words = message.words
    for slot, span in ((s, v) for s in slots for v in spans if v.kind in TAKES.get(s.kind, ())):
        value, evidence = value_of(span, slot, message), _beside(slot, span, words)
        if value is None:
            continue
        # Without `strict`, a labelled number out of range is passed on as the user said it.
        as_said = slot.kind == "number" and evidence >= LABELLED and not tool.strict
        if fold(str(value)) in map(fold, slot.examples):
            yield Offer(slot, span, evidence + weights.EXAMPLE, value)
        elif (as_said or accepts(slot.schema, value)) and _fits(slot, span, evidence, tool, words):
            yield Offer(slot, span, evidence + _shape(slot, span, str(value)), value)


def _fits(slot: Slot, span: Span, evidence: int, tool: Tool, words: Sequence[Word]) -> bool:
    """Whether a span with no quotes around it stands where this argument's value would."""
    labelled = evidence >= LABELLED
    second_last, last = [NOTHING, NOTHING, *words[: span.first]][-2:]
    follows_noun = last.kind == "word" and last.is_content and not last.among(tool.verbs | READS)
    if slot.kind == "name" and span.kind == "number":
        return slot.has("id") or labelled
    if span.kind == "tail":
        kinds = {words[at].kind for at in span.positions if last.text != ":"}
        swallows = any(other.kind in kinds for other in tool.slots)  # another argument's value
        return not swallows and (slot.kind != "name" or last.has("called") or slot.has("topic"))
    if span.kind not in ("name", "guess", "phrase"):
        return True
    authored = any_has(words[span.first : span.last], "of by")
    if slot.kind == "text" and authored and any(other.has("author") for other in tool.slots):
        return False  # it may be a title, or a title and its author
    if slot.kind != "name" and tool.writes:  # free text has no telling end
        to_do = tool.language != "en" and re.search("([aei]r|re)$", words[span.first].text)
        introduced = labelled or last.among(tool.verbs | tool.subject)
        introduced |= span.kind == "name" and "#create" not in tool.verbs  # a title that exists
        return introduced and (span.kind == "name" or bool(to_do))
    if span.kind == "phrase":
        return slot.required
    if span.kind == "guess":
        # Next to a noun it may only describe it: "the old file", "tasques urgents".
        after = [*words[span.last + 1 :], NOTHING][0]
        beside_noun = follows_noun or after.among(tool.subject | slot.described)
        if last.has("the") and second_last.among(tool.verbs & WRITES):
            return False  # "stop the container" does not say which
        if beside_noun and (tool.writes or (follows_noun and last.text.endswith("s"))):
            return last.among(slot.name - tool.subject)
        if not slot.required and evidence in (0, weights.DESCRIPTION_BESIDE):
            return False
    # In "the plan Pro", Pro is a plan, whatever this argument is.
    return labelled or not (follows_noun and second_last.has("the"))


def _shape(slot: Slot, span: Span, text: str) -> int:
    if span.kind == "tail":  # it outranks whatever lies inside it
        return weights.WHOLE_TEXT
    if "pattern" in slot.schema or slot.has("email" if "@" in text else "file" * ("." in text)):
        return weights.EXAMPLE if span.kind == "code" else weights.SHAPE
    if slot.kind == "name":  # a code is for an identifier, and capitals for somebody's name
        wanted = {"code": "id", "name": NAMED if text[0].isupper() else ""}.get(span.kind, "")
        return weights.SHAPE * slot.has(wanted)
    return weights.SHAPE * (span.kind not in ("guess", "number"))


def _beside(slot: Slot, span: Span, words: Sequence[Word]) -> int:
    """How surely the neighbouring words point to this argument."""
    before, link = [NOTHING, *words[: span.first]], list[Word]()
    while before[-1].among(GLUE | tags("filler")):
        link.append(before.pop())
    last = before[-1]
    # "A task in X" does not make X a task.
    apart = any_has(link, "to from in of") or last.among(READS | WRITES)
    labels = [] if any_has(link, "and") or (apart and not last.among(slot.name)) else [last]
    if span.kind in ("choice", "number"):  # a unit follows its number
        labels += words[span.last + 1 : span.last + 2]
    elif span.kind == "name":  # "Louvre Museum" holds its own label
        labels += [word for word in words[span.first : span.last + 1] if word.among(slot.name)]
    evidence = [
        weights.NAME_BESIDE * any(word.among(slot.head) for word in labels),
        weights.NAME_BESIDE * (slot.has("name title") and any_has(link, "called")),
        weights.DESCRIPTION_BESIDE * any(word.among(slot.described) for word in labels),
    ]
    role = next((r for keys in (slot.name, slot.described) for r in ROLES if f"#{r}" in keys), "")
    if link or span.kind == "number":
        closes_a_between = role == "target" and any_has(before, "between") and any_has(link, "and")
        led = any_has(link, ROLES.get(role, "")) or closes_a_between
    else:  # "how many miles are 42 km?"
        led = {"origin": last.kind == "number", "target": last.has("how_many")}.get(role, False)
    return max(evidence) + weights.PREPOSITION * led


def _choices(slot: Slot, tool: Tool, words: Sequence[Word]) -> Iterator[tuple[Span, Any]]:
    content = [at for at, word in enumerate(words) if word.is_content]
    for value in slot.schema["enum"]:
        wanted = [word for word in read_name(str(value), tool.language) if word.is_content]
        for n, at in enumerate(content):
            ahead = content[n : n + len(wanted)]
            spelt = fold(words[at].text.strip("«»\"'“”")) == fold(str(value))
            meant = [words[i].among(w.keys) for i, w in zip(ahead, wanted, strict=False)]
            if spelt or (str(value) in ROWS["codes"] and words[at].has(value)):
                yield Span(at, at, "choice"), value
            elif wanted and sum(meant) == len(wanted) and not re.search(r"\d", str(value)):
                yield Span(at, ahead[-1], "choice"), value


def _flags(slot: Slot, tool: Tool, words: Sequence[Word]) -> Iterator[tuple[Span, bool]]:
    """A flag is set by the last word of its name, and cleared by a "not" before that."""
    name = read_name(slot.path[-1], tool.language)
    own = [word for word in name if word.is_content and not word.among(tool.named | WRITES)][-1:]
    for at, word in enumerate(words):
        if word.has("on off") and slot.required:
            yield Span(at, at, "flag"), word.has("on")
        elif own and word.among(own[0].keys):
            first = next((n for n in range(at - 1, -1, -1) if words[n].is_content), at)
            denied = words[first].has("not")
            yield Span(first if denied else at, at, "flag"), denied == any_has(name, "not")
