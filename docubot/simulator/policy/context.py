"""Values that a question leaves out because they were just said."""

from .arguments import Filling
from .conversation import Conversation
from .literals import Found
from .results import Outcome
from .tools import FREE_TEXT, Slot, Tool
from .words import read, senses_of, topics


def borrow(filling: Filling, others: list[Filling]) -> None:
    """Takes a missing value from another part of the same question."""
    for slot in filling.missing:
        for other in (other for other in others if other is not filling):
            for source, values in other.values.items():
                if _same_thing(slot, filling.tool, source, other.tool):
                    filling.values.setdefault(slot, values)


def recall(filling: Filling, conversation: Conversation, turn: int) -> None:
    """Takes a missing value from the latest call about the same kind of thing."""
    for slot in filling.missing:
        for result in (r for e in reversed(conversation.exchanges[:turn]) for r in e.results[::-1]):
            outcome = Outcome.of(result)
            known = (outcome.data if isinstance(outcome.data, dict) else {}) | result.input
            about = senses_of(read(result.name.replace("_", " "), slot.language))
            value = known.get(slot.path[-1])
            if value is None and slot.role == "name" and about & slot.label:
                value = next((v for v in result.input.values() if isinstance(v, str)), None)
            related = topics(about) & (filling.tool.subject | slot.senses) - {"status"}
            wanted = int | float if slot.role == "number" else str
            identifies = slot.role in ("name", "id", "pattern") or "id" in slot.senses
            if outcome.state == "done" and related and identifies and isinstance(value, wanted):
                filling.values[slot] = [Found(value, 0, 0, 2)]
                break


def _same_thing(slot: Slot, tool: Tool, other: Slot, other_tool: Tool) -> bool:
    related = (slot.senses | tool.subject) & (other.senses | other_tool.subject)
    same_kind = slot.role == other.role not in FREE_TEXT and (
        slot.role != "number" or slot.label == other.label
    )
    return same_kind and bool(topics(related) - {"id", "status"})
