"""Which tool a question is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from .arguments import Filling
from .lexicon import Senses, group, suggested
from .question import Question
from .tools import FREE_TEXT, IN_DESCRIPTION, IN_NAME, Tool
from .words import Word, negated, senses_of

ENOUGH = 2.0  # the score below which no tool is called
SHORTLIST = 4  # how many tools have their arguments tried
SUGGESTED = 0.7  # the worth of a wider sense, against that of the word itself
PLAIN_VERBS = {"create", "add", "modify", "delete", "cancel", "close", "enable", "disable", "move"}
# Verbs that can stand for a tool's own.
STAND_INS = {
    "create": {"add", "reserve", "remind", "modify", "send"},
    "add": {"create", "modify", "buy"},
    "modify": {"move", "enable", "disable", "add", "assign", "close"},
    "move": {"modify"},
    "delete": {"cancel"},
    "cancel": {"delete"},
    "reserve": {"create", "add"},
    "pay": {"send", "move", "create"},
    "buy": {"create"},
    "enable": {"disable"},
    "remind": {"create", "add"},
}


@dataclass(frozen=True)
class Match:
    filling: Filling
    score: float
    allowed: bool


def ranked(question: Question, tools: Sequence[Tool], today: date | None) -> list[Match]:
    """The likeliest tools, best first, with the arguments that the question gives them."""
    overlaps = sorted(((_overlap(question, t), t) for t in tools), key=lambda pair: -pair[0])
    matches = []
    for position, (overlap, tool) in enumerate(overlaps[:SHORTLIST]):
        if position and (overlap <= 0 or overlap < overlaps[0][0] - 7) and not _has_pattern(tool):
            continue
        filling = Filling(tool, question, today).complete()
        matches.append(Match(filling, overlap + _fit(filling), allowed(filling)))
    return sorted(matches, key=lambda match: -match.score)


def best(question: Question, tools: Sequence[Tool], today: date | None) -> Filling | None:
    """The tool to use, if any is worth using."""
    if question.social:
        return None
    for position, match in enumerate(ranked(question, tools, today)):
        # When the question is mostly about a tool that it may not use, a faint second is wrong.
        if match.allowed and match.score >= ENOUGH + bool(position):
            return match.filling
    return None


def weight(word: Word, tool: Tool) -> float:
    """How much of the tool's vocabulary the word touches."""
    if word.quoted or not (
        word.content or word.kind == "mark" or word.means("who", "when", "where")
    ):
        return 0
    if word.senses & tool.examples:
        return IN_NAME
    weights = tool.weights
    direct = max((weights.get(sense, 0) for sense in word.senses), default=0)
    wider = max((weights.get(sense, 0) for sense in suggested(word.senses)), default=0)
    if word.senses & group("reads"):
        return direct * (0.15 if word.means("get") else 0.4)
    return max(direct, wider * SUGGESTED) * (1 if word.kind != "grammar" else 0.6)


def _has_pattern(tool: Tool) -> bool:
    return any(slot.role in ("pattern", "expression") for slot in tool.slots)


def _overlap(question: Question, tool: Tool) -> float:
    score, seen = 0.0, set()
    for word in question.head:
        if word.senses not in seen:
            seen.add(word.senses)
            score += weight(word, tool)
            if word.senses & tool.against and not (word.quoted or word.participle or word.capital):
                score -= 2.5 * word.content
    if tool.action:
        score += 2 if question.orders & _verbs_of(tool) else -2
    if tool.searches_documents:
        score += 5 if question.how_to else -1.5 if question.means("my") else 0
    subject = [word for word in question.head if word.senses & tool.subject and not word.quoted]
    several = question.means("which", "all", "list") or any(w.plain[-1] == "s" for w in subject[:1])
    several = several or any(
        word.plain in ("algun", "alguna", "any", "cap") for word in question.head
    )
    if subject and tool.lists:
        score += 1.5 if several else -1
    elif tool.lists and not tool.slots:
        score -= 1
    return score


def _fit(filling: Filling) -> float:
    """What the arguments add: a tool is likelier when the question has what it needs, and no more."""
    tool, score = filling.tool, 0.0
    for slot, values in filling.values.items():
        if slot.role not in FREE_TEXT:
            score += min(values[0].score, 6) / (
                2.5 if slot.role in ("pattern", "expression") else 4
            )
    score -= min(len(filling.missing), 2) * 0.75
    head = filling.question.head
    spare = [w for w in head if filling.is_free(w) and not w.quoted and not weight(w, tool)]
    values = [
        w for w in spare if w.kind == "number" or (w.capital and w.plain not in tool.own_names)
    ]
    topics = [word for word in spare if word.senses & group("things")]
    unknown = [word for word in spare if word.kind == "unknown" and word not in values]
    score -= 1.5 * min(len(values), 2) + min(0.7 * len(topics) + 0.3 * len(unknown), 1.2)
    # "Tell me about X" fits any tool that says it has the details of an X.
    asks_details = filling.question.means("get") or filling.question.compares
    if asks_details and not (topics or tool.thin or tool.action or filling.missing):
        score += any(slot.role == "name" for slot in filling.values)
    return score


def _verbs_of(tool: Tool) -> Senses:
    stand_ins = (STAND_INS.get(sense, set()) for sense in tool.action)
    described = {sense for sense in group("writes") if tool.weights.get(sense, 0) >= IN_DESCRIPTION}
    return tool.action.union(*stand_ins, described - {"buy", "reserve", "create"})


def allowed(filling: Filling) -> bool:
    tool, question = filling.tool, filling.question
    if tool.searches_documents:
        return not question.orders or question.means("docs", "web", "get", "search")
    if any(
        word.senses & (tool.action or tool.subject) and negated(question.head, position)
        for position, word in enumerate(question.head)
        if position in question.verbs
        or tool.action & word.senses
        or not tool.action
        and not question.asks
    ):
        return False
    if tool.action:
        return _may_write(filling)
    if _orders_other(question, tool):
        return False
    named = any(values[0].score >= 4 for values in filling.values.values())
    if question.how_to and not question.means("define", "translate", "recipe", "convert"):
        # Nothing tells a model that a tool with a thin description is not for this.
        searches = any(slot.role == "query" for slot in tool.slots) or "recipe" in tool.subject
        return not tool.refuses_how_to and (named or searches or (tool.thin and bool(tool.slots)))
    return True


def _orders_other(question: Question, tool: Tool) -> bool:
    """Whether the user orders a change that this tool, which only reads, cannot make."""
    orders = question.orders & group("writes")
    loose = orders & {"create", "move", "play"} or question.means("status", "get")
    return bool(orders) and not loose and not any(tool.weights.get(s) for s in question.orders)


def _may_write(filling: Filling) -> bool:
    """A change needs an order for it, or a plain statement of all that it records."""
    tool, question = filling.tool, filling.question
    if question.asks and not (question.says("polite") and senses_of(question.head) & tool.action):
        return False
    if question.how_to or question.says("wondering") and not question.orders:
        return False
    words = [word for word in question.head if not word.quoted]
    nouns = tool.subject - tool.action
    on_subject = any((word.senses | suggested(word.senses)) & nouns for word in words)
    given = [slot for slot, values in filling.values.items() if values[0].score >= 3]
    destroys = bool(tool.action & {"delete", "cancel"})
    verbs = question.orders | {
        s for w in words if not w.participle for s in w.senses if s[0] == "~"
    }
    if verbs & _verbs_of(tool):
        first = question.verbs[0] if question.verbs else 0
        target = next((w for w in question.head[first + 1 :] if w.content and not w.quoted), None)
        foreign = target and target.senses & group("things") and filling.is_free(target)
        if destroys and target and not (target.senses | suggested(target.senses)) & nouns:
            return bool(given) and not foreign or (on_subject and not foreign)
        if foreign and target and weight(target, tool) < IN_NAME * SUGGESTED and not on_subject:
            return False
        described = any(
            weight(w, tool) >= IN_NAME and not w.senses & group("writes") for w in words
        )
        specific = bool(verbs & tool.action & group("writes") - PLAIN_VERBS) or not (
            nouns and tool.action & group("writes")
        )
        return on_subject or bool(given) or specific or described or destroys
    if destroys or question.orders & group("writes") - {"create", "add", "buy", "reserve"}:
        return False
    if question.means("not") and not any(slot.role in FREE_TEXT for slot in filling.values):
        return False
    if question.means("get", "list", "search") and not question.orders:
        return False
    wanted = question.says("polite") and on_subject
    return wanted or (
        not filling.missing and (bool(given) or (on_subject and bool(filling.values)))
    )
