"""Which tool a question is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from .arguments import Filling
from .lexicon import Senses, group, neutral, suggested
from .likeness import PEOPLE, PLACES, PROPER
from .permission import allowed, verbs_of
from .question import Question
from .slots import FREE_TEXT
from .tools import Tool
from .words import Word, senses_of

ENOUGH = 2.0  # the score below which no tool is called
FAINT = 0.2  # or this one, for a guess
SHORTLIST = 4  # how many tools have their arguments tried
SUGGESTED = 0.7  # the worth of a wider sense, against that of the word itself
TELLING = (
    "pattern",
    "expression",
    "url",
    "email",
    "date",
)  # roles whose value alone points to a tool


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
    vague = bool(overlaps) and overlaps[0][0] < ENOUGH  # then only the values can tell
    for position, (overlap, tool) in enumerate(overlaps[: SHORTLIST * (1 + vague)]):
        hopeless = overlap < overlaps[0][0] - (7 if overlap > 0 else 4)
        if position and hopeless and not (_has_pattern(tool) or tool.subject & topic):
            continue
        filling = Filling(tool, question, today).complete()
        on_topic = 1.5 * bool(
            tool.subject & topic
            and (filling.values or (filling.missing and overlap > 1))
            and not question.how_to
        )
        matches.append(Match(filling, overlap + _fit(filling, rivals) + on_topic, allowed(filling)))
    return sorted(matches, key=lambda match: 0.8 * bool(match.filling.missing) - match.score)


def best(
    question: Question, tools: Sequence[Tool], today: date | None, topic: Senses = frozenset()
) -> list[Filling]:
    """The tool worth using, or two for "the Xs and the Ys". `topic` is what came before."""
    if question.social and not any(tool.always for tool in tools):
        return []
    matches = ranked(question, tools, today, topic)
    # When the question is mostly about a tool that it may not use, a faint second is wrong.
    good = [
        m.filling
        for at, m in enumerate(matches)
        if m.allowed and m.score >= ENOUGH + bool(at) - bool(m.filling.missing) / 2
    ]
    # A tool that writes is no rival unless its verb was said; "do" is too vague to count.
    said = senses_of(question.head) - {"create"}
    guesses = [m for m in matches if not m.filling.tool.action or m.filling.tool.action & said][:1]
    faint = FAINT - 0.7 * (len(tools) == 1)  # a lone tool is what the conversation is about
    good = good or [m.filling for m in guesses if m.score >= faint and _is_guessable(m)]
    good = good or [m.filling for m in matches[:1] if m.score >= FAINT and _is_evident(m)]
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


def _is_guessable(match: Match) -> bool:
    """A harmless look-up that has all it needs, and no when-not clause to mark its limits."""
    tool, question = match.filling.tool, match.filling.question
    excluded = (
        not match.allowed or tool.action or tool.thin or tool.against or tool.searches_documents
    )
    # A well-known place or first name is no guess at a project.
    foreign = any(
        word.senses & group("names") and slot.senses & PROPER - PLACES - PEOPLE
        for slot, found in match.filling.values.items()
        for word in question.head
        if found[0].start <= word.start < found[0].end
    )
    general = question.says("who_is") or question.means("why")
    unfit = excluded or foreign or general or match.filling.missing
    return (question.asks or question.compares) and not unfit


def _is_evident(match: Match) -> bool:
    """The question spells out every argument, which is unlikely by chance."""
    filling, tool = match.filling, match.filling.tool
    told = [v[0] for s, v in filling.values.items() if s.role not in ("name", *FREE_TEXT)]
    doubtful = filling.missing or tool.thin or tool.against or tool.destroys
    return match.allowed and not doubtful and any(found.score >= 3 for found in told)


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
    both = 0.1 * bool(direct and wider)  # breaks a tie with a tool that is only suggested
    return (max(direct, wider * SUGGESTED) + both) * (1 if word.kind != "grammar" else 0.6)


def _has_pattern(tool: Tool) -> bool:
    return any(slot.role in (*TELLING, "time") for slot in tool.slots)


def _overlap(question: Question, tool: Tool) -> float:
    score, seen = 0.0, set()
    for word in question.head:
        if (meaning := word.senses & group("things") or word.senses) not in seen:
            seen.add(meaning)
            score += weight(word, tool) + 0.5 * (word.plain in tool.nouns)
            # "Can I still change order 7?" is about the order, whatever its verb.
            aside = word.senses & group("writes") and question.asks and not question.how_to
            if word.senses & tool.against and not (
                word.quoted or word.participle or word.capital or aside
            ):
                score -= 2.5 * word.content
    if tool.action:
        stands_in = 1.3 if question.orders & verbs_of(tool) else -1.2 if question.orders else -1
        named = question.orders & tool.action or any(
            word.senses & tool.action and "action" in word.parts for word in question.head[:3]
        )
        score += 2 if named else stands_in
    if question.how_to and (tool.searches_documents or tool.explains):
        score += 5 if tool.searches_documents else 2
    score += 1.2 * any(word.senses & tool.opening - tool.action for word in question.head[:3])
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
    several = question.means("which", "all", "list", "team") or any(w.plural for w in subject[:1])
    several = several or any(
        word.plain in ("algun", "alguna", "any", "cap") for word in question.head
    )
    if tool.lists:
        score += (
            1.5
            if subject and several
            else -1
            if subject or not any(s.required for s in tool.slots)
            else 0
        )
    elif subject and (subject[0].plural or question.means("all")) and not question.means("and"):
        score -= 1
    return score


def _fit(filling: Filling, rivals: Senses) -> float:
    """What the arguments add: a tool is likelier when given what it needs, and no more."""
    tool, score = filling.tool, 0.0
    for slot, found in filling.values.items():
        if slot.role not in FREE_TEXT:
            score += min(found[0].score, 6) / (
                2.5 if slot.role in TELLING else 3.3 if slot.role == "enum" else 4
            )
        if slot.role == "name" and slot.required and found[0].score < 2:
            score -= 0.8  # any word would have done
    score += 0.5 * max(len(filling.values) - 1, 0)
    head = filling.question.head
    score -= min(len(filling.missing), 2) * 0.75
    spare = [w for w in head if filling.is_free(w) and not w.quoted and not weight(w, tool)]
    loose = [
        w for w in spare if w.kind == "number" or (w.capital and w.plain not in tool.own_names)
    ]
    loose = [word for word in loose if not word.means("day", "a_person")]
    topics = [
        word for word in spare if word.senses & group("things") and not word.senses & neutral()
    ]
    unknown = [word for word in spare if word.kind == "unknown" and word not in loose]
    score -= tool.lists * any(word.kind == "number" for word in loose)
    score -= 1.2 * any(word.senses & rivals for word in topics)  # another tool is about that
    score -= 1.5 * min(len(loose), 2) + min(0.45 * len(topics) + 0.3 * len(unknown), 1.2)
    if filling.missing:
        unnamed = tool.nouns and not any(word.senses & tool.subject - {"status"} for word in head)
        score -= 1.5 * bool(loose or ((unknown or topics) and unnamed))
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
            score += 1.5 if named[0].score >= 3.5 or filling.question.means("get") else 0.8
    return score
