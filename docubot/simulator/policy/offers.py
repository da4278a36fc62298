"""Which values each argument could take from a message, and on what evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import literals, weights
from .schema import accepts
from .spans import Message, Span
from .tools import Slot, Tool
from .words import GLUE, LEXICON, READS, WRITES, Word, any_has, fold, read_name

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
ROLES = {"origin": "from of", "target": "to in", "place": "in to of", "author": "by of"}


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
    for slot in slots:
        for span in (span for span in spans if span.kind in TAKES.get(slot.kind, ())):
            value, evidence = _value(slot, span, message), _beside(slot, span, message.words)
            if value is None:
                continue
            if fold(str(value)) in map(fold, slot.examples):
                yield Offer(slot, span, evidence + weights.EXAMPLE, value)
            elif _allowed(slot, value, evidence, tool) and _placed(
                slot, span, evidence, tool, message.words
            ):
                yield Offer(slot, span, evidence + _shape(slot, span, value), value)


def _allowed(slot: Slot, value: Any, evidence: int, tool: Tool) -> bool:
    """Without `strict`, a labelled number out of range is passed on as the user said it."""
    # "In the format 'City, State'" asks for knowledge that the policy does not have.
    if (
        "format" in slot.description
        and any("," in e for e in slot.examples)
        and "," not in str(value)
    ):
        return False
    as_said = slot.kind == "number" and evidence >= weights.DESCRIPTION_BESIDE and not tool.strict
    return as_said or accepts(slot.schema, value)


def _placed(slot: Slot, span: Span, evidence: int, tool: Tool, words: Sequence[Word]) -> bool:
    """Whether a span with no quotes around it stands where this argument's value would."""
    labelled, before = evidence >= weights.DESCRIPTION_BESIDE, words[: span.first]
    if slot.kind == "name" and span.kind == "number":
        return words[span.first].text.isdecimal() and (
            slot.has("id") or labelled and not before[-1].text.istitle()
        )
    if span.kind == "tail":
        return slot.kind != "name" or before[-1].has("called")
    if span.kind not in ("name", "guess", "phrase"):
        return True
    if slot.kind != "name" and tool.writes:  # free text has no telling end
        return labelled and span.kind == "name"
    if span.kind == "phrase":
        return slot.required or labelled
    if span.kind == "guess" and not slot.required and evidence in (0, weights.DESCRIPTION_BESIDE):
        return False
    if span.kind == "guess" and any(
        w.among(tool.subject | slot.described) for w in words[span.last + 1 :][:1]
    ):
        return labelled or not tool.writes and slot.required  # as in "the old file"
    if not before or not before[-1].is_content or before[-1].among(tool.verbs | READS):
        return span.kind == "name" or slot.required or evidence > 0
    if span.kind == "guess" and (tool.writes or before[-1].text.endswith("s")):
        # A word that follows a noun may only describe it.
        return before[-1].among(slot.name - tool.subject)
    # In "the plan Pro", Pro is a plan, whatever this argument is.
    return labelled or before[-1].among(tool.subject) or not any_has(before[-2:-1], "the")


def _shape(slot: Slot, span: Span, value: Any) -> int:
    if span.kind == "tail":  # it outranks whatever lies inside it
        return weights.WHOLE_TEXT
    if "pattern" in slot.schema or slot.has(
        "email" if "@" in str(value) else "file" if "." in str(value) else ""
    ):
        return weights.EXAMPLE if span.kind == "code" else weights.SHAPE
    delimited = (
        span.kind in ("quoted", "phrase")
        and slot.kind != "name"
        or span.kind == "code"
        and slot.has("id")
    )
    return weights.SHAPE * (delimited or span.kind in ("date", "time", "sum"))


def _value(slot: Slot, span: Span, message: Message) -> Any:
    word, text = message.words[span.first], message.between(span.first, span.last)
    if span.kind == "quoted":
        return text[1:-1]
    if slot.kind == "number" and span.kind == "time":
        hour, _, minute = (literals.clock(word) or "").partition(":")
        return int(hour) if minute == "00" and "#time" in slot.name else None
    if slot.kind == "number":
        found = literals.number(word, message.language)
        as_fraction = (
            any_has(message.words[span.last + 1 :][:1], "percent") and "decimal" in slot.description
        )
        whole = slot.schema["type"] == "integer"
        return None if as_fraction or (whole and isinstance(found, float)) else found
    if slot.kind == "date":
        day = literals.day(word, message.language, message.today)
        shape = re.search("(?i)[amdy]{2,4}[-/][amdy]{2}[-/][amdy]{2,4}", slot.description)
        if shape and not re.fullmatch("(?i)[ay]{4}-mm-dd", shape[0]):
            return None
        return day.isoformat() if day else None if shape or "format" in slot.schema else text
    if slot.kind == "time":
        return literals.clock(word)
    if slot.kind == "sum":
        return literals.expression(
            message.text, message.words[span.first : span.last + 1], message.language
        )
    codes = [code for code in LEXICON["codes"] if word.has(code) and span.first == span.last]
    wants_code = slot.has("id") or "ISO" in slot.description or (codes and codes[0].isupper())
    return codes[0] if codes and wants_code else text


def _beside(slot: Slot, span: Span, words: Sequence[Word]) -> int:
    """How surely the neighbouring words point to this argument."""
    before, link = list(words[: span.first]), []
    while before and (
        before[-1].among(GLUE) or before[-1].has("filler") or before[-1].text in ":="
    ):
        link.append(before.pop())
    # An identifier stands right after its label. A unit, or an English label, follows the value.
    is_id = "#id" in slot.name and span.kind == "number"
    labels = [] if any_has(link, "and") or (link and is_id) else before[-1:]
    # "A task in X" does not make X a task, but "the colour to X" makes it a colour.
    labels = [
        w
        for w in labels
        if w.among(slot.name) or not (any_has(link, "to from in of") or w.among(READS | WRITES))
    ]
    if (
        span.kind == "choice"
        or (span.kind == "number" and not is_id)
        or (span.kind == "name" and any_has(link[:1], "the"))
    ):
        labels += words[span.last + 1 : span.last + 2]
    if span.kind == "name" and span.last > span.first:  # "the Louvre Museum" is a museum
        labels += [word for word in words[span.first : span.last + 1] if word.among(slot.name)]
    evidence = [
        weights.NAME_BESIDE * any(word.among(slot.head) for word in labels),
        weights.NAME_BESIDE * (slot.has("name title") and any_has(link, "called")),
        weights.DESCRIPTION_BESIDE * any(word.among(slot.described) for word in labels),
    ]
    role = next((r for keys in (slot.name, slot.described) for r in ROLES if f"#{r}" in keys), "")
    led = any_has(link, ROLES.get(role, ""))
    if before and not link and span.kind != "number":  # "how many miles are 42 km?"
        led = {"origin": before[-1].kind == "number", "target": before[-1].has("how_many")}.get(
            role, False
        )
    return max(evidence) + weights.PREPOSITION * led


def _choices(slot: Slot, tool: Tool, words: Sequence[Word]) -> Iterator[tuple[Span, Any]]:
    content = [at for at, word in enumerate(words) if word.is_content]
    for value in slot.schema["enum"]:
        wanted = [word for word in read_name(str(value), tool.language) if word.is_content]
        for n, at in enumerate(content):
            ahead = content[n : n + len(wanted)]
            spelt = fold(words[at].text.strip("«»\"'“”")) == fold(str(value))
            if spelt or (str(value) in LEXICON["codes"] and words[at].has(value)):
                yield Span(at, at, "choice"), value
            elif (wanted and len(ahead) == len(wanted) and not re.search(r"\d", str(value))) and (
                all(words[i].among(w.keys) for i, w in zip(ahead, wanted, strict=True))
            ):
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
