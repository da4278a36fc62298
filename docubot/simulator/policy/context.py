"""Values that a question leaves out because they were just said."""

from .arguments import Filling
from .conversation import Conversation, Result
from .fields import key_senses
from .lexicon import group, suggested
from .literals import Found
from .neighbours import COUNTS
from .question import Question
from .results import Outcome, field
from .slots import FREE_TEXT, Slot
from .tools import IN_DESCRIPTION, Tool
from .words import read, senses_of, topics

MAX_LISTED = 10
STATES = ("active", "paused", "done", "late")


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
            # Tools that share a telling argument, such as `tank`, are about the same thing.
            telling = slot.role == "pattern" or not slot.label & {"named", "id", *COUNTS}
            shared = telling and slot.path[-1] in result.input and slot.role not in FREE_TEXT
            same = shared or (related and identifies)
            if outcome.state == "done" and same and isinstance(value, wanted):
                filling.values[slot] = [Found(value, 0, 0, 2)]
                break


def each_listed(question: Question, tools: list[Tool], results: list[Result]) -> Filling | None:
    """A look-up of every item of a list that lacks what was asked: "which X has most Ys?"."""
    listers = {tool.name: tool for tool in tools if tool.lists and not tool.action}
    for result in (result for result in results if result.name in listers):
        lister, data = listers[result.name], Outcome.of(result).data
        lists = data.values() if isinstance(data, dict) else [data]
        items = next((items for items in lists if isinstance(items, list)), [])
        if not (0 < len(items) <= MAX_LISTED and all(isinstance(item, dict) for item in items)):
            continue
        listed = lister.subject.union(lister.weights, *map(key_senses, items[0]))
        wanted = [w for w in question.head if w.senses & group("things") and not w.senses & listed]
        wanted = [word for word in wanted if "status" not in suggested(word.senses)]
        states = senses_of(question.head).intersection(STATES)
        items = [i for i in items if states & key_senses(str(i.get(field(i, "state"))))] or items
        for tool in tools:
            if tool.action or len(tool.slots) != 1 or not tool.subject & lister.subject:
                continue
            key = tool.slots[0].path[-1]
            has_it = any(tool.weights.get(s, 0) >= IN_DESCRIPTION for w in wanted for s in w.senses)
            if has_it and all(key in item for item in items):
                values = [Found(item[key], 0, 0, 3) for item in items]
                return Filling(tool, question, values={tool.slots[0]: values})
    return None


def _same_thing(slot: Slot, tool: Tool, other: Slot, other_tool: Tool) -> bool:
    related = (slot.senses | tool.subject) & (other.senses | other_tool.subject)
    same_kind = slot.role == other.role not in FREE_TEXT and (
        slot.role != "number" or slot.label == other.label
    )
    alike = slot.role == "pattern" and slot.schema["pattern"] == other.schema.get("pattern")
    return alike or (same_kind and bool(topics(related) - {"id", "status"}))
