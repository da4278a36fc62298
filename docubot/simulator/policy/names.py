"""Strings that no form gives away: names, titles, messages and search terms."""

import re
from collections.abc import Callable, Iterator, Sequence

from .lexicon import group, suggested, translation
from .literals import Found, is_spelled
from .question import ASKING, SOCIAL, Question
from .tools import FREE_TEXT, Slot, Tool
from .words import QUOTED, Word

_CONNECTORS = ("de", "del", "d", "of", "the", "la", "los", "las", "les")
_INFLECTED = re.compile(
    r"..(ment|mente|ly|ing|[aei]r-\w+|ad[oa]s?|cion?|tion|[ae]nci[ae]s?|tats?|dad|ness|ions|iones|aria|eix|ed)$"
)
_INTENSIFIERS = ("molt", "muy", "very", "tan", "so", "mes", "mas", "estic", "estoy", "soc", "soy")
_COMMON_ARTICLES = ("la", "les", "els", "dels", "las", "los", "un", "una", "an", "algun", "alguna")
_INFINITIVE = re.compile("..([aei]r|re)$")

PLACES = {"place", "origin", "target", "station", "address"}
PEOPLE = {
    "owner",
    "person",
    "employee",
    "customer",
    "user",
    "author",
    "contact",
    "target",
    "student",
}
# Things whose names are not everyday words, unless the question says so: "the project web".
PROPER = {"project", "share_price", *PLACES, *PEOPLE}

CAPITALISED = 4.0
PART_OF_A_NAME = 0.1  # a number, as in "web 2"

IsFree = Callable[[Word], bool]


def quotations(question: Question, score: float = 5) -> Iterator[Found]:
    for match in QUOTED.finditer(question.text):
        yield Found(match[match.lastindex or 0].strip(), *match.span(), score)


def names(question: Question, tool: Tool, slot: Slot, is_free: IsFree) -> Iterator[Found]:
    """Runs of words that the tool's own vocabulary does not explain, the likeliest scoring most."""
    yield from quotations(question, 2 if any(s.role in FREE_TEXT for s in tool.slots) else 5)
    words = question.words
    strengths = [
        _strength(question, at, tool, slot) if is_free(w) else 0 for at, w in enumerate(words)
    ]
    first = 0
    while first < len(words):
        if strengths[first] in (0, PART_OF_A_NAME):
            first += 1
            continue
        last = first
        while (following := _continues(words, strengths, last)) is not None:
            last = following
        yield _found(question, words[first : last + 1], max(strengths[first : last + 1]))
        if last > first:  # the run may be two names: "weather london", "de Vic de Girona"
            for at in range(first, last + 1):
                if strengths[at] and words[at].kind != "number":
                    yield _found(question, words[at : at + 1], strengths[at] - 0.7)
        first = last + 1


def _strength(question: Question, position: int, tool: Tool, slot: Slot) -> float:
    """How much a word looks like part of a name; 0 if it cannot be one."""
    words = question.words
    word = words[position]
    if word.quoted or word.kind == "mark" or word.plain in tool.own_names:
        return 0
    if word.kind == "number":
        labelled = position and words[position - 1].senses & (slot.label | tool.subject) - PROPER
        return (
            4
            if word.text.count(".") > 1
            else 2
            if labelled and not slot.senses & PROPER
            else PART_OF_A_NAME
        )
    if word.senses & group("names"):
        return _familiar(word, slot)
    if word.means("day") and not (word.capital and question.language != "en"):
        return 0
    if word.capital and not word.means("my", "idiom"):
        doubtful = word.opens and not word.senses & tool.examples
        return 2.5 if word.means("app") or word.senses & tool.subject or doubtful else CAPITALISED
    if not word.content or is_spelled(word.plain, question.language):
        return 0
    if word.senses & (slot.examples | tool.examples) - tool.subject:
        return 3
    if (
        slot.senses & PLACES
        and "place" in suggested(word.senses)
        and not word.senses & tool.subject
    ):
        return 2
    if word.kind == "unknown" and re.search(r"[\d./_]", word.text):
        return 4
    explained = any(tool.weights.get(sense, 0) for sense in word.senses)
    if explained or position in question.verbs or word.senses & group("reads"):
        return 0
    proper = bool(slot.senses & PROPER)
    if word.kind == "known":
        if word.means("status") or "status" in suggested(word.senses) or word.means("open"):
            return 0
        return -1.1 if proper else 1 if word.senses & group("things") else 0.6
    before = words[position - 1] if position else word
    verb = before.plain in ("s", "es", "se", "m", "em", "me", "no") and question.language != "en"
    verb = verb or bool(_INFLECTED.search(word.plain)) or before.plain in _INTENSIFIERS
    verb = verb or (bool(_INFINITIVE.search(word.plain)) and before.means("filler", "how"))
    common = before.means("what", "which", "many", "my") or before.plain in _COMMON_ARTICLES
    if proper and (verb or (common and not slot.senses & PEOPLE)):
        return -1.1
    if verb:
        return 1.2
    # A name tends to end its phrase.
    ends = position + 1 == len(words) or not words[position + 1].content
    return (2 if word.kind == "guessed" else 2.3) + 0.2 * ends + position / 200


def _familiar(word: Word, slot: Slot) -> float:
    """A well-known place or first name suits its own kind of argument, and others less."""
    if slot.senses & (PLACES if word.means("a_place") else PEOPLE):
        return 4.5
    return 2.5 if not slot.senses & PROPER else 1.6 if word.capital else 0.4


def _continues(words: Sequence[Word], strengths: list[float], last: int) -> int | None:
    """Where the name goes on: "Laia Ferrer", "truita de patates", "web 2"."""
    following = last + 1
    while following < min(last + 3, len(words)) and words[following].plain in _CONNECTORS:
        following += 1
    if following == len(words) or not strengths[following]:
        return None
    if words[following].kind == "number":
        ends = following + 1 == len(words) or words[following + 1].kind == "mark"
        return following if following == last + 1 and ends else None
    if words[last].capital != words[following].capital:
        return None
    if words[last].capital:
        return following
    same = (strengths[last] > 1.5) == (strengths[following] > 1.5)
    return (
        following
        if same
        or (words[following].senses & group("things") or words[last].senses & group("things"))
        else None
    )


def free_text(question: Question, tool: Tool, slot: Slot, is_free: IsFree) -> Found | None:
    """A title, a message or a query: what is quoted, what follows a cue, or what is left."""
    words = question.words
    if slot.role == "query" and tool.searches_documents:
        return Found(_query(question, tool), 0, 0, 1)
    free_at = {word.start for word in words if is_free(word)}
    quoted = [found for found in quotations(question) if found.start in free_at]
    cues = ("named",) if slot.role == "title" else ()
    for position, word in enumerate(words[:-1]):
        labels = word.senses & slot.label - group("grammar") and not word.senses & tool.subject
        if not word.quoted and is_free(word) and (word.means(*cues) or labels):
            rest = _run(words, position + 1, is_free, tool)
            if rest and (words[position + 1].kind == "mark" or slot.role == "title"):
                return next(
                    (q for q in quoted if 0 <= rest[0].start - q.start <= 1), None
                ) or _found(question, rest, 4)
    if quoted:
        return quoted[0]
    for position, word in enumerate(words[:-1]):
        says = word.text == ":" or word.means("saying", "about")
        says = says or (word.plain in ("que", "that") and position > 0 and bool(question.verbs))
        if says and not word.quoted and (rest := _run(words, position + 1, is_free, tool)):
            return _found(question, rest, 3)
    if not (slot.required or slot.role == "query"):
        return None
    runs = [
        _leftover(question, at, is_free, tool)
        for at in range(len(words))
        if at == 0 or not is_free(words[at - 1]) or words[at - 1].text in ",.;"
    ]
    longest = max(runs, key=lambda run: sum(word.content for word in run), default=())
    return _found(question, longest, 1) if longest else None


def _run(words: Sequence[Word], first: int, is_free: IsFree, tool: Tool) -> Sequence[Word]:
    """The words from `first` until another argument's, without loose ends."""
    while first < len(words) and (words[first].kind == "mark" or words[first].means("idiom")):
        first += 1
    last = first
    while last < len(words) and is_free(words[last]):
        last += 1
    cut = last < len(words)
    while last > first:
        word = words[last - 1]
        loose = cut and (not word.content or any(word.senses & slot.label for slot in tool.slots))
        if word.means("idiom") or not (
            word.text in ".,;:!?"
            or word.plain in ("please", "sisplau")
            or (loose and word.kind != "number")
        ):
            break
        last -= 1
    return words[first:last]


def _leftover(question: Question, first: int, is_free: IsFree, tool: Tool) -> Sequence[Word]:
    """A run less the words that only make the request."""
    run = list(_run(question.words, first, is_free, tool))
    own = tool.subject | tool.action | group("reads") | {"translate", "define"}
    own |= {sense for at in question.verbs[:1] for sense in question.words[at].senses}
    asking = next((at for at, word in enumerate(run) if word.senses & own), None)
    if asking is None and not question.asks and sum(word.content for word in run) > 1:
        return run
    if (
        asking is not None
        and first
        and question.words[first - 1].text in ",.;"
        and question.verbs
        and question.verbs[0] < first
    ):
        return run  # "open a ticket, the app won't open"
    if asking is not None and sum(word.content for word in run[:asking]) > 1:
        del run[asking:]  # "the board is blank, open a ticket"
    elif asking is not None or question.asks:
        del run[: asking or 0]
        while run and (not run[0].content or run[0].senses & own) and not run[0].means("not"):
            run.pop(0)
    while run and (run[-1].kind in ("grammar", "mark") or run[-1].senses & own):
        if run[-1].means("idiom"):
            break
        run.pop()
    return run if any(word.content and not word.senses & own for word in run) else ()


def _query(question: Question, tool: Tool) -> str:
    """The question's key words, in the language that the search is described in."""
    skipped = {"docs", "web", *group("reads"), *SOCIAL, *ASKING}
    words = [
        w for w in question.words if (w.content or w.kind == "number") and not w.senses & skipped
    ]
    if tool.language == question.language or "web" in tool.weights:
        return " ".join(word.text for word in words) or question.text
    translated = (
        None if word.capital else translation(word.senses, tool.language) for word in words
    )
    return (
        " ".join(new or word.text for new, word in zip(translated, words, strict=True))
        or question.text
    )


def _found(question: Question, words: Sequence[Word], score: float) -> Found:
    return Found(
        question.text[words[0].start : words[-1].end], words[0].start, words[-1].end, score
    )
