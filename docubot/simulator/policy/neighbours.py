"""What the words around a value say about which argument it is for."""

import re
from dataclasses import dataclass

from . import literals
from .lexicon import Senses, fold, group, suggested
from .likeness import PEOPLE, PLACES, PROPER
from .literals import Found
from .question import Question
from .slots import Slot
from .tools import IN_NAME, WORKS, Tool
from .words import Word, name_words

COUNTS = {"amount", "price", "money", "unit", "person", "percent", "count", "eur", "limit"}


@dataclass(frozen=True)
class Spot:
    """A value as offered to an argument, among its neighbours."""

    tool: Tool
    slot: Slot
    found: Found
    own: Senses  # the meanings that label the argument
    before: list[Word]  # nearest first
    inside: list[Word]
    after: list[Word]


def support(question: Question, tool: Tool, slot: Slot, found: Found) -> float:
    """How much the words around a value tie it to this argument."""
    words = question.words
    before = [word for word in words if word.end <= found.start][-4:][::-1]
    after = [word for word in words if word.start >= found.end][:2]
    inside = [word for word in words if found.start <= word.start < found.end]
    spot = Spot(tool, slot, found, _labels(tool, slot, found), before, inside, after)
    noun = _noun(question, spot)
    score = _label_fit(spot, noun)
    if slot.role == "number":
        score += _number_fit(spot)
    elif slot.role == "name":
        score += _name_fit(spot, question.language)
    elif slot.role in ("enum", "code") and before and _is_origin(slot):
        score += 2.5 * _is_amount(before[0], question)  # "50 euros" is what is converted
    if [word.plain for word in before[:2]] in (["=", key := fold(slot.path[-1])], [":", key]):
        score += 4
    linked = next((word for word in before if not word.means("the", "of")), None)
    if slot.role in ("name", "number") and not slot.required and linked and linked.means("and"):
        score -= 2  # "Anna and Pere" are two of a kind
    ruled_out = (before and before[0].means("not")) or [word.plain for word in after] == ["no", ","]
    if slot.role in ("name", "number") and ruled_out:
        score -= 2.5
    if any(word.means("instead") for word in before[:3]) and not (noun and noun.kind == "number"):
        score -= 2.5
    link = next((word for word in before[:2] if word.means("from", "to", "in", "of")), None)
    if link and slot.role != "boolean":
        score += _preposition_fit(link, slot)
    return score


def _labels(tool: Tool, slot: Slot, found: Found) -> Senses:
    own = slot.senses - group("reads") - group("writes")
    if slot.role != "number":
        return own
    if found.score < 0:  # the "a" of "an invoice" is no amount
        return frozenset() if own & {"percent", "discount"} else own - (tool.subject - slot.label)
    # The noun of two numbers belongs to the one that counts: "four dice" are not four sides.
    rivals = [other for other in tool.slots if other is not slot and other.role == "number"]
    if "count" in slot.label or ("limit" in slot.label and not rivals):
        return own | tool.subject
    return own.difference(*(o.senses - slot.label for o in rivals if "count" in o.label))


def _noun(question: Question, spot: Spot) -> Word | None:
    """The word before the value that may say what it is."""
    before, slot = spot.before, spot.slot
    for position, word in enumerate(before):
        if word.content or word.kind == "number":
            counted = any(other.kind == "number" for other in before[position + 1 :][:1])
            if slot.role == "number" and position and counted:
                return None  # in "4 sets of 8", the sets are four
            one = slot.role == "name" and not (slot.many or question.means("and"))
            if one and word.plural and not any(other.capital for other in spot.inside):
                return None  # "my projects today" names none
            return word
    return None


def _label_fit(spot: Spot, noun: Word | None) -> float:
    tool, slot, before = spot.tool, spot.slot, spot.before
    if noun and (noun.senses & spot.own or (slot.role != "name" and _refers(noun, spot.own))):
        return (2.5 if noun is before[0] else 1.2) + 0.5 * bool(noun.senses & slot.label)
    if before and before[0].plain in ("dic", "llamo", "soc", "soy") and not spot.own & PEOPLE:
        return -2  # the speaker's own name
    if any(word.means("named") for word in before[:2]):
        titled = slot.role == "name" and any(other.role == "title" for other in tool.slots)
        return 0 if titled else 2 + ("named" in slot.label)
    if noun and noun is before[0] and (slot.role == "name" or "id" in slot.label):
        described = slot.role == "number" and any(
            tool.weights.get(s, 0) > IN_NAME for s in noun.senses
        )
        return -4 * (_names_another(before, tool) and not described)
    return 0


def _number_fit(spot: Spot) -> float:
    slot, found, after = spot.slot, spot.found, spot.after
    score = 2.0 * ("year" in spot.own and found.value in range(1900, 2100))
    if spot.inside and "-" in (text := spot.inside[0].plain) and text[0].isdigit():  # "3-day pass"
        after = list(name_words(text, "en")[1:])
    elif (
        after[1:] and re.fullmatch("[ckm]?[mgl]", after[0].plain) and _refers(after[1], slot.label)
    ):
        after = after[1:]  # "10 m long"
    if "id" in slot.label and after and after[0].senses & spot.tool.subject and after[0].plural:
        score -= 4  # "two orders" counts them
    elif after and _refers(after[0], spot.own - {"id"}):
        an_article = found.score < 0 and after[0].senses & spot.tool.subject and not slot.required
        score += 0 if an_article else 3.5
    elif after[1:] and after[0].means("of") and _refers(after[1], spot.own):
        score += 3.0
    elif after and after[0].content and "id" in slot.label:
        score -= 1.5
    if not slot.senses & COUNTS and found.score >= 0:
        # "la 5" is a table or a room, and "5 beers" is neither.
        score += 1.5 * any(word.plain in ("el", "la", "l", "al", "del") for word in spot.before[:1])
        counts = after and after[0].content and after[0].plural
        score -= 1.5 * bool(counts and slot.required and not _refers(after[0], spot.own))
    return score


def _name_fit(spot: Spot, language: str) -> float:
    slot, before, inside, after = spot.slot, spot.before, spot.inside, spot.after
    score = 0.0
    labelled = language == "en" and before and after
    if labelled and _names_another([after[0], before[0]], spot.tool):  # "the X plan"
        score -= 4 * (not after[0].means("status", "task", "deadline", "team", "money"))
    if any(word.means("a_person") for word in inside):
        score += 1.5 if spot.own & PEOPLE else -2.5 if spot.own & PROPER else -0.5
    elif before and before[0].plain in ("en", "la", "l") and inside[0].capital and language == "ca":
        score += 0.7 * bool(spot.own & PEOPLE)  # the article of a person's name
    if slot.senses & {"file"} and any("." in word.text[1:] for word in inside):
        score += 2
    if any(suggested(word.senses) & slot.label for word in inside):
        score += 2.5  # "kitchen" is a room
    if not slot.senses & (PROPER | WORKS):
        score += 0.5 * any("noun" in word.parts and not word.capital for word in inside)
    return score


def _names_another(before: list[Word], tool: Tool) -> bool:
    """Whether the name follows a noun that the tool is not about: "the plan X" is no project."""
    noun = before[0].senses & group("things") and len(before) > 1 and before[1].means("the", "my")
    return bool(noun) and not before[0].senses & tool.subject


def _refers(word: Word, senses: Senses) -> bool:
    return bool((word.senses | suggested(word.senses)) & senses - group("grammar"))


def _is_amount(word: Word, question: Question) -> bool:
    return word.kind == "number" or (
        word.content and literals.is_spelled(word.plain, question.language)
    )


def _is_origin(slot: Slot) -> bool:
    return "origin" in slot.senses or ("from" in slot.label and "of" not in slot.label)


def _preposition_fit(link: Word, slot: Slot) -> float:
    """From an origin, to a destination, in a place, by an author."""
    if _is_origin(slot):
        return 2 if link.means("from") else -1.5 if link.means("to") else -0.5
    if "to" in slot.label or slot.senses & {"target", "contact", "person", "player"}:
        towards = link.means("to") or (link.means("in") and slot.role in ("enum", "code"))
        return 1.5 if towards else -0.5
    if slot.role == "name":
        return 1.2 if link.means("in") and slot.senses & PLACES else 0.5
    return 0.9 if slot.role == "number" and link.means("to") and "id" not in slot.label else 0
