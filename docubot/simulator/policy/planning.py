"""The calls to make in this turn, given the whole conversation."""

from dataclasses import dataclass, field

from . import routing
from .arguments import Filling
from .context import STATES, borrow, each_listed, recall
from .conversation import Conversation
from .literals import Found
from .steering import named_tool, with_search
from .tools import FREE_TEXT, Tool
from .words import QUOTED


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
    if turn and (continued := _continued(conversation, tools, turn, whole[0] if whole else None)):
        return Plan(continued)
    clauses = question.clauses()
    parts = (routing.best(clause, tools, today) for clause in clauses if len(clauses) > 1)
    fillings = [filling for part in parts for filling in part]
    ready = any(not filling.missing for filling in fillings)
    if whole and (len(fillings) < 2 or not ready) and not (ready and whole[0].missing):
        fillings = whole
    for filling in fillings:
        borrow(filling, fillings)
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


def _selects(filling: Filling) -> bool:
    """Whether the question describes the thing instead of naming it: "the X that is paused"."""
    head = filling.question.head
    return any(
        (at and head[at - 1].means("what", "which"))
        or any(w.plain in ("que", "that") or w.means(*STATES) for w in head[at + 1 : at + 3])
        for at, word in enumerate(head)
        if word.senses & filling.tool.subject - {"status"}
    )


def _continued(
    conversation: Conversation, tools: list[Tool], turn: int, alone: Filling | None
) -> list[Filling] | None:
    """The previous request with new values: "and X?", or the answer to our own question."""
    question, before = conversation.questions[turn], conversation.exchanges[turn - 1]
    we_asked = before.reply.rstrip().endswith("?")
    if not (question.elliptical or (we_asked and not question.asks)) or question.declines:
        return None
    if question.social or (alone and not alone.missing and not (we_asked or question.links)):
        return None
    earlier = plan(conversation, tools, turn - 1).fillings
    earlier.sort(key=lambda filling: (not filling.missing, filling.tool.searches_documents))
    if not earlier:
        return None
    old = earlier[0]
    if alone and alone.tool is not old.tool and not (alone.tool.searches_documents and old.missing):
        return None
    new = Filling(old.tool, question, conversation.today)
    if old.missing and we_asked:
        new.values = {s: [f._replace(start=0, end=0) for f in v] for s, v in old.values.items()}
        if not question.bare and not alone and old.missing[0].role == "name":
            return None
        new.complete()
        if new.missing == old.missing and old.missing[0].role == "name" and question.bare:
            new.values[old.missing[0]] = [Found(question.text.strip(".!? "), 0, 0, 3)]
        if (
            old.missing[0].role in FREE_TEXT
            and len(old.missing) == 1
            and not QUOTED.search(question.text)
        ):
            new.values[old.missing[0]] = [Found(question.text.strip(". "), 0, 0, 3)]
        return [*earlier[1:], new] if new.missing != old.missing else None
    if not question.elliptical:
        return None
    fresh = {s: v for s, v in new.complete().values.items() if v[0].score >= 2}
    new.values = old.values | fresh
    return [new] if fresh and not (old.tool.action and not question.means("and")) else None
