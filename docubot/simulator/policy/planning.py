"""The calls to make in this turn, given the whole conversation."""

from dataclasses import dataclass, field

from . import followups, routing
from .arguments import Filling
from .context import STATES, borrow, each_listed, recall
from .conversation import Conversation
from .question import Question
from .slots import FREE_TEXT
from .steering import named_tool, with_search
from .tools import Tool


@dataclass
class Plan:
    """Calls that are ready and, if one is not, the argument that it lacks."""

    fillings: list[Filling] = field(default_factory=list)

    @property
    def lacking(self) -> Filling | None:
        return next((filling for filling in self.fillings if filling.missing), None)


def plan(conversation: Conversation, tools: list[Tool], turn: int | None = None) -> Plan:
    """What the user's last message asks for, or the one of exchange `turn`."""
    turn = len(conversation.questions) - 1 if turn is None else turn
    question, today = conversation.questions[turn], conversation.today
    if named := named_tool(conversation, question, tools):
        return Plan([named])
    before = conversation.exchanges[turn - 1].results if turn else []
    used = {result.name for result in before}
    topic = frozenset(s for tool in tools if tool.name in used for s in tool.subject) - {"status"}
    whole = routing.best(question, tools, today, topic)
    alone = whole[0] if whole else None
    if turn:
        if continued := followups.continued(
            conversation, turn, alone, lambda: plan(conversation, tools, turn - 1).fillings
        ):
            return Plan(continued)
        if not alone or alone.missing:
            whole = followups.finished(conversation, turn, tools) or whole
    clauses = question.clauses()
    parts = (routing.best(clause, tools, today) for clause in clauses if len(clauses) > 1)
    fillings = [filling for part in parts for filling in part]
    ready = any(not filling.missing for filling in fillings)
    if whole and (len(fillings) < 2 or not ready) and not (ready and whole[0].missing):
        fillings = whole
    if len(fillings) == 1:
        fillings = _in_pairs(fillings[0])
    for filling in fillings:
        borrow(filling, fillings)
        if before and question.says("it"):  # a guessed name yields to the one just talked about
            filling.forget_guesses()
        if filling.missing and filling.question.refers_back and not _selects(filling):
            recall(filling, conversation, turn)
    lacks = len(fillings) == 1 and fillings[0].missing
    if lacks and question.means("more", "less", "all", "which"):
        fillings = [each_listed(question, tools, before) or fillings[0]]
    if lacks and fillings[0].missing and (question.means("all") or _selects(fillings[0])):
        # "of each X" and "which X" start with the list of them.
        listers = [t for t in tools if t.lists and t.subject & fillings[0].tool.subject]
        listings = [Filling(tool, question, today).complete() for tool in listers]
        usable = [
            f for f in listings if not (f.missing or f.tool.action or fillings[0].tool.action)
        ]
        fillings = usable[:1] or fillings
    if len(fillings) == 1 and fillings[0].tool.lists:
        fillings += filter(
            None, [each_listed(question, tools, conversation.exchanges[turn].results)]
        )
    return Plan(with_search(question, fillings, tools, today))


def forced(conversation: Conversation, tools: list[Tool]) -> list[Filling]:
    """The best that can be done when some tool must be called."""
    question = conversation.subject
    if question is conversation.question and (fillings := plan(conversation, tools).fillings):
        return fillings
    matches = routing.ranked(question, tools, conversation.today)
    safe = [match for match in matches if match.allowed or not match.filling.tool.action]
    harmless = [Filling(tool, question, conversation.today) for tool in tools if not tool.action]
    return [safe[0].filling if safe else harmless[0].complete() if harmless else matches[0].filling]


def _in_pairs(whole: Filling) -> list[Filling]:
    """Two calls for "3 h on X and 4 h on Y", where more than one argument changes."""
    question = whole.question
    joins = [word for word in question.head if word.means("and") and not word.quoted]
    for word in joins[:3] if len(whole.tool.slots) > 1 and not whole.missing else ():
        first, second = (
            Filling(whole.tool, Question(text, question.language), whole.today).complete()
            for text in (question.text[: word.start], question.text[word.end :])
        )
        changed = [
            slot
            for slot, values in second.values.items()
            if slot.role not in FREE_TEXT
            and not slot.many
            and slot in first.values
            and values[0].value != first.values[slot][0].value
            and min(values[0].score, first.values[slot][0].score) >= 2
        ]
        if len(changed) > 1:
            first.values, second.values = second.values | first.values, first.values | second.values
            return [first, second]
    return [whole]


def _selects(filling: Filling) -> bool:
    """Whether the question describes the thing instead of naming it: "the X that is paused"."""
    head = filling.question.head
    return any(
        (at and head[at - 1].means("what", "which"))
        or any(w.plain in ("que", "that") or w.means(*STATES) for w in head[at + 1 : at + 3])
        for at, word in enumerate(head)
        if word.senses & filling.tool.subject - {"status"}
    )
