"""Which tool a question is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from .arguments import Filling
from .lexicon import Senses, data, group, suggested
from .question import Question
from .tools import FREE_TEXT, IN_NAME, Tool
from .words import Word, negated, senses_of

ENOUGH = 2.0  # the score below which no tool is called
SHORTLIST = 4  # how many tools have their arguments tried
SUGGESTED = 0.7  # the worth of a wider sense, against that of the word itself
TELLING = ("pattern", "expression", "url", "email")  # roles whose value alone points to a tool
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
    "enable": {"disable", "add", "create"},
    "complete": {"modify", "close"},
    "request": {"create", "reserve"},
    "close": {"complete"},
    "block": {"close"},
    "enrol": {"add", "reserve", "create"},
    "remind": {"create", "add"},
}


@dataclass(frozen=True)
class Match:
    filling: Filling
    score: float
    allowed: bool


def ranked(
    question: Question, tools: Sequence[Tool], today: date | None, topic: Senses = frozenset()
) -> list[Match]:
    """The likeliest tools, best first, with the arguments that the question gives them."""
    overlaps = sorted(
        ((_overlap(question, t), t) for t in tools),
        key=lambda pair: -pair[0] - bool(pair[1].subject & topic),
    )
    matches = []
    rivals = frozenset(sense for _, tool in overlaps[:SHORTLIST] for sense in tool.subject)
    for position, (overlap, tool) in enumerate(overlaps[:SHORTLIST]):
        hopeless = overlap <= 0 or overlap < overlaps[0][0] - 7
        if position and hopeless and not (_has_pattern(tool) or tool.subject & topic):
            continue
        filling = Filling(tool, question, today).complete()
        on_topic = 1.5 * bool(tool.subject & topic and filling.values and not question.how_to)
        matches.append(Match(filling, overlap + _fit(filling, rivals) + on_topic, allowed(filling)))
    return sorted(matches, key=lambda match: (-match.score, len(match.filling.missing)))


def best(
    question: Question, tools: Sequence[Tool], today: date | None, topic: Senses = frozenset()
) -> list[Filling]:
    """The tool to use, if any is worth it; two, for "the Xs and the Ys". `topic` is the last one."""
    if question.social and not any(tool.always for tool in tools):
        return []
    matches = ranked(question, tools, today, topic)
    # When the question is mostly about a tool that it may not use, a faint second is wrong.
    good = [
        m.filling
        for at, m in enumerate(matches)
        if m.allowed and m.score >= ENOUGH + bool(at) - bool(m.filling.missing) / 2
    ]
    joined = next((at for at, word in enumerate(question.head) if word.means("and")), None)
    if len(good) < 2 or joined is None:
        return good[:1]
    sides = [
        next((w for w in words if w.content), None)
        for words in (question.head[joined:], question.head[:joined][::-1])
    ]
    for other in good[1:]:
        for word in filter(None, sides):
            its_own = word.senses & other.tool.subject and not weight(word, good[0].tool)
            if its_own and good[0].is_free(word) and not (other.missing or other.tool.action):
                return [good[0], other]
    return good[:1]


def weight(word: Word, tool: Tool) -> float:
    """How much of the tool's vocabulary the word touches."""
    if word.quoted or not (
        word.content or word.kind == "mark" or word.means("who", "when", "where")
    ):
        return 0
    if word.senses & tool.examples:
        return ENOUGH + 0.5
    weights = tool.weights
    direct = max((weights.get(sense, 0) for sense in word.senses), default=0)
    wider = max((weights.get(sense, 0) for sense in suggested(word.senses)), default=0)
    if word.senses & group("reads"):
        return direct * (0.15 if word.means("get") else 0.4)
    return max(direct, wider * SUGGESTED) * (1 if word.kind != "grammar" else 0.6)


@cache
def _neutral() -> Senses:
    return frozenset(data("lexicon")["common"]["neutral"].split())


def _has_pattern(tool: Tool) -> bool:
    return any(slot.role in TELLING for slot in tool.slots)


def _overlap(question: Question, tool: Tool) -> float:
    score, seen = 0.0, set()
    for word in question.head:
        if (meaning := word.senses & group("things") or word.senses) not in seen:
            seen.add(meaning)
            score += weight(word, tool)
            # "Can I still change order 7?" is about the order, whatever its verb.
            aside = word.senses & group("writes") and question.asks and not question.how_to
            if word.senses & tool.against and not (
                word.quoted or word.participle or word.capital or aside
            ):
                score -= 2.5 * word.content
    if tool.action:
        stands_in = 1.3 if question.orders & _verbs_of(tool) else -2 if question.orders else -1
        score += 2 if question.orders & tool.action else stands_in
    if question.how_to and (tool.searches_documents or tool.explains):
        score += 5 if tool.searches_documents else 2
    elif tool.searches_documents and question.means("my"):
        score -= 1.5
    if question.means("search") and "search" in tool.weights:
        score += any(slot.role == "query" for slot in tool.slots)
    said = [word.senses for word in question.head if word.content]
    if tool.always or (
        said
        and any(
            all(s & sample for s in said)
            and len(sample) <= 3 * len(said)
            and not sample & tool.subject
            for sample in tool.samples
        )
    ):
        score += 3
    subject = [word for word in question.head if word.senses & tool.subject and not word.quoted]
    several = question.means("which", "all", "list") or any(w.plain[-1] == "s" for w in subject[:1])
    several = several or any(
        word.plain in ("algun", "alguna", "any", "cap") for word in question.head
    )
    if subject and tool.lists:
        score += 1.5 if several else -1
    elif subject and several and subject[0].plain[-1] == "s" and not question.means("and"):
        score -= 1
    elif tool.lists and not tool.slots:
        score -= 1
    return score


def _fit(filling: Filling, rivals: Senses) -> float:
    """What the arguments add: a tool is likelier when the question has what it needs, and no more."""
    tool, score = filling.tool, 0.0
    for slot, values in filling.values.items():
        if slot.role not in FREE_TEXT:
            score += min(values[0].score, 6) / (
                2.5 if slot.role in TELLING else 3.3 if slot.role == "enum" else 4
            )
    head = filling.question.head
    for slot, found in filling.values.items():
        if slot.role == "name":  # the words of a name are no topic: "United States"
            inside = [w for w in head if found[0].start <= w.start < found[0].end and w.capital]
            score -= sum(weight(word, tool) for word in inside if word.kind == "known")
    score -= min(len(filling.missing), 2) * 0.75
    spare = [w for w in head if filling.is_free(w) and not w.quoted and not weight(w, tool)]
    values = [
        w for w in spare if w.kind == "number" or (w.capital and w.plain not in tool.own_names)
    ]
    values = [word for word in values if not word.means("day", "a_person")]
    topics = [
        word for word in spare if word.senses & group("things") and not word.senses & _neutral()
    ]
    unknown = [word for word in spare if word.kind == "unknown" and word not in values]
    score -= tool.lists * any(word.kind == "number" for word in values)
    score -= 1.2 * any(word.senses & rivals for word in topics)  # another tool is about that
    score -= 1.5 * min(len(values), 2) + min(0.7 * len(topics) + 0.3 * len(unknown), 1.2)
    if filling.missing:
        unnamed = tool.nouns and not any(word.senses & tool.subject - {"status"} for word in head)
        score -= 1.5 * bool(values or (unknown and unnamed))
    elif not (topics or tool.thin or tool.action):
        # A question about nothing but X fits a tool that says it has the details of an X.
        asks = filling.question.asks or filling.question.means("get") or filling.question.compares
        asks = asks and not filling.question.says("who_is")
        named = [
            v[0] for s, v in filling.values.items() if s.role == "name" and s.senses & tool.subject
        ]
        if (
            asks
            and named
            and named[0].score >= 2.5
            and not any(w.senses & group("writes") for w in spare)
        ):
            score += 1.5 if named[0].score >= 4 or filling.question.means("get") else 0.8
    return score


def _verbs_of(tool: Tool) -> Senses:
    stand_ins = (STAND_INS.get(sense, set()) for sense in tool.action)
    unlisted = set() if tool.action & group("writes") else {"create", "add"}
    return tool.action.union(
        *stand_ins,
        unlisted,
        tool.subject & group("writes"),
        tool.deeds - {"buy", "reserve", "request", "create", "complete", "approve"},
    )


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
        searches = searches or tool.explains
        return not tool.refuses_how_to and (named or searches or (tool.thin and bool(tool.slots)))
    return True


def _orders_other(question: Question, tool: Tool) -> bool:
    """Whether the user orders a change that this tool, which only reads, cannot make."""
    orders = question.orders & group("writes")
    loose = (
        orders & {"create", "move", "play"}
        or question.means("status", "get")
        or question.says("for_me")
    )
    return bool(orders) and not loose and not question.orders & (tool.deeds | tool.subject)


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
        s for w in words if w.kind != "known" and not w.participle for s in w.senses if s[0] == "~"
    }
    if verbs & _verbs_of(tool):
        first = question.verbs[0] if question.verbs else 0
        target = next(
            (
                w
                for w in question.head[first + 1 :]
                if w.content and not w.quoted and w.plain not in tool.own_names
            ),
            None,
        )
        foreign = target and target.senses & group("things") and filling.is_free(target)
        if destroys and target and not (target.senses | suggested(target.senses)) & nouns:
            return bool(given) and not foreign or (on_subject and not foreign)
        if foreign and target and weight(target, tool) < IN_NAME * SUGGESTED and not on_subject:
            return len(given) > 1 and not filling.missing
        described = any(
            weight(w, tool) >= IN_NAME and not w.senses & group("writes") for w in words
        )
        specific = (
            bool(verbs & tool.action & group("writes") - PLAIN_VERBS)
            or not nouns
            or bool(verbs & tool.action - group("writes"))
        )
        adds = (
            "add" in tool.action & verbs
            and "play" not in verbs
            and bool(filling.values)
            and not filling.missing
        )
        return on_subject or bool(given) or adds or specific or described or destroys
    if destroys or question.orders & group("writes") - {"create", "add", "buy", "reserve"}:
        return False
    if question.means("not") and not any(
        s.role in (*FREE_TEXT, "boolean") and "on" not in s.path for s in filling.values
    ):
        return False
    if question.means("get", "list", "search") and not question.orders:
        return False
    wanted = question.says("polite") and on_subject
    return wanted or (
        not filling.missing and (bool(given) or (on_subject and bool(filling.values)))
    )
