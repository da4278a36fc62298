"""What the words around a value say about which argument it is for."""

from . import literals
from .lexicon import Senses, group, suggested
from .literals import Found
from .names import PEOPLE, PROPER
from .question import Question
from .tools import IN_NAME, Slot, Tool
from .words import Word


def support(question: Question, tool: Tool, slot: Slot, found: Found) -> float:
    """How much the words around a value tie it to this argument."""
    words = question.words
    before = [word for word in words if word.end <= found.start][-4:][::-1]
    after = [word for word in words if word.start >= found.end][:2]
    inside = [word for word in words if found.start <= word.start < found.end]
    own = slot.senses - group("reads") - group("writes")
    score = 0.0
    noun = next((word for word in before if word.content or word.kind == "number"), None)
    plural = noun and noun.plain.endswith("s") and slot.role == "name" and not slot.many
    if plural and not any(word.capital for word in inside) and not question.means("and"):
        noun = None  # "my projects today" names none
    if noun and (noun.senses & own or (slot.role != "name" and _refers(noun, own))):
        score += (2.5 if noun is before[0] else 1.2) + bool(noun.senses & slot.label) / 2
    elif before and before[0].plain in ("dic", "llamo", "soc", "soy") and not own & PEOPLE:
        score -= 2  # the speaker's own name
    elif any(word.means("named") for word in before[:2]):
        titled = slot.role == "name" and any(other.role == "title" for other in tool.slots)
        score += 0 if titled else 2 + ("named" in slot.label)
    elif (
        (slot.role == "name" or "id" in slot.label)
        and noun
        and noun is before[0]
        and _names_another(before, tool)
        and not (slot.role == "number" and tool.weights.get(min(noun.senses), 0) > IN_NAME)
    ):
        score -= 4
    if (
        "id" in slot.label
        and after
        and after[0].senses & tool.subject
        and after[0].plain[-1] == "s"
    ):
        score -= 4  # "two orders" counts them
    elif slot.role == "number" and after and _refers(after[0], own - {"id"}):
        score += 3.5
    elif slot.role == "number" and after and after[0].content and "id" in slot.label:
        score -= 1.5
    english = question.language == "en" and slot.role == "name" and before and after
    if (
        english
        and _names_another([after[0], before[0]], tool)
        and not after[0].means("status", "task", "deadline", "team", "money")
    ):
        score -= 4  # "the X plan"
    if slot.role == "name" and any(word.means("a_person") for word in inside):
        score += 1.5 if own & PEOPLE else -2.5 * bool(own & PROPER)
    if slot.role == "name" and before and before[0].means("not"):
        score -= 2
    if any(word.means("instead") for word in before[:3]) and not (noun and noun.kind == "number"):
        score -= 2.5
    if slot.role == "name" and any(suggested(word.senses) & slot.label for word in inside):
        score += 2.5  # "kitchen" is a room
    if (
        slot.role in ("enum", "code")
        and before
        and _is_origin(slot)
        and _is_amount(before[0], question)
    ):
        score += 2.5  # "50 euros" is what is converted
    link = next((word for word in before[:2] if word.means("from", "to", "in", "of")), None)
    if link and slot.role != "boolean":
        score += _preposition_fit(link, slot)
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
        return 1.5 if link.means("from") else -0.5
    if "target" in slot.senses or slot.label & {"to"} or slot.senses & {"contact", "person"}:
        return (
            1.5
            if link.means("to") or (link.means("in") and slot.role in ("enum", "code"))
            else -0.5
        )
    if slot.role == "name":
        return 0.5
    return 0.9 if slot.role == "number" and link.means("to") and "id" not in slot.label else 0
