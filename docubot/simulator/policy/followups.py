"""A message that only makes sense after the previous one."""

from collections.abc import Callable
from math import log1p

from . import routing
from .arguments import Filling
from .conversation import Conversation
from .literals import Found
from .question import Question
from .slots import FREE_TEXT, Slot
from .tools import Tool
from .words import QUOTED


def continued(
    conversation: Conversation,
    turn: int,
    alone: Filling | None,
    planned_before: Callable[[], list[Filling]],
) -> list[Filling]:
    """The previous request with new values; `alone` is what the message would mean by itself."""
    question = conversation.questions[turn]
    we_asked = conversation.exchanges[turn - 1].reply.rstrip().endswith("?")
    if not (question.elliptical or (we_asked and not question.asks)) or question.declines:
        return []
    linked = (we_asked and not question.orders) or question.links or question.says("again")
    if question.social or (alone and not alone.missing and not linked):
        return []
    earlier = sorted(planned_before(), key=lambda f: (not f.missing, f.tool.searches_documents))
    if not earlier or (alone and _changes_subject(alone, earlier[0])):
        return []
    old = earlier[0]
    new = Filling(old.tool, question, conversation.today)
    if old.missing and we_asked:
        unsure = not (question.bare or alone) and old.missing[0].role == "name"
        return [*earlier[1:], new] if not unsure and _answer(old, new) else []
    return [new] if question.elliptical and _repeat(old, new) else []


def finished(conversation: Conversation, turn: int, tools: list[Tool]) -> list[Filling]:
    """The call that a fragment makes together with a previous message that made none."""
    previous, question = conversation.questions[turn - 1 : turn + 1]
    if conversation.exchanges[turn - 1].results or not question.bare:
        return []
    if question.social or question.declines:
        return []
    both = routing.best(Question.of(f"{previous.text} {question.text}"), tools, conversation.today)
    return [filling for filling in both if not (filling.missing or filling.tool.destroys)]


def _changes_subject(alone: Filling, old: Filling) -> bool:
    if alone.tool is old.tool or (alone.tool.searches_documents and old.missing):
        return False
    question = alone.question
    asked = any(alone.is_free(word) and routing.weight(word, alone.tool) for word in question.head)
    return asked or not (question.links or (old.missing and not alone.missing))


def _answer(old: Filling, new: Filling) -> bool:
    """Fills `new` from the reply to our own question; whether it gave anything."""
    question, wanted = new.question, old.missing[0]
    new.values = {s: [f._replace(start=0, end=0) for f in v] for s, v in old.values.items()}
    new.complete()
    if new.missing == old.missing and wanted.role == "name" and question.bare:
        new.values[wanted] = [Found(question.text.strip(".!? "), 0, 0, 3)]
    if wanted.role in FREE_TEXT and len(old.missing) == 1 and not QUOTED.search(question.text):
        new.values[wanted] = [Found(question.text.strip(". "), 0, 0, 3)]
    return new.missing != old.missing


def _repeat(old: Filling, new: Filling) -> bool:
    """Fills `new` for "and X?"; whether it asks for the call again."""
    question = new.question
    fresh = {slot: found for slot, found in new.complete().values.items() if found[0].score >= 2}
    sure = {s: found for s, found in fresh.items() if s.role != "name" or found[0].score > 3}
    fresh = sure or fresh
    ends = [slot for slot in old.values if slot.senses & {"origin", "target"}]
    if len(ends) == 2 and question.says("way_back"):
        fresh = {ends[0]: old.values[ends[1]], ends[1]: old.values[ends[0]]}
    new.values = old.values | _nearest(fresh, old)
    insists = question.means("and") or (question.says("again") and not old.tool.destroys)
    return bool(fresh) and (insists or not old.tool.action)


def _nearest(fresh: dict[Slot, list[Found]], old: Filling) -> dict[Slot, list[Found]]:
    """A number that comes with no label replaces the earlier one of about its size."""
    numbers = [slot for slot in old.values if slot.role == "number"]
    if len(fresh) != 1 or not fresh.keys() & numbers:
        return fresh
    [values] = fresh.values()
    if values[0].score > 4:
        return fresh
    size = log1p(abs(values[0].value))
    return {min(numbers, key=lambda s: abs(log1p(abs(old.values[s][0].value)) - size)): values}
