"""Names: the words of a question that nothing else explains."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from .lexicon import cue, fold, group, neutral, suggested
from .literals import Found, is_spelled
from .question import Question
from .tools import FREE_TEXT, WORKS, Slot, Tool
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
    yield from quotations(question, -1 if any(s.role in FREE_TEXT for s in tool.slots) else 5)
    yield from _title(question, tool, slot, is_free)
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
        yield stretch(question, words[first : last + 1], max(strengths[first : last + 1]))
        if last > first:  # the run may be two names: "weather london", "de Vic de Girona"
            for at in range(first, last + 1):
                if strengths[at] and words[at].kind != "number":
                    yield stretch(question, words[at : at + 1], strengths[at] - 0.7)
        first = last + 1


def _title(question: Question, tool: Tool, slot: Slot, is_free: IsFree) -> Iterator[Found]:
    """A name that runs to the end of its phrase: that of a work, or one after "called"."""
    words = question.words
    is_work = slot.senses & {"title", *WORKS} and not slot.senses & PEOPLE
    for first, word in enumerate(words[1:], 1):
        before = next(w for w in words[first - 1 :: -1] if not w.means("idiom"))
        called = before.means("named") and before.plain not in ("nom", "nombre", "name", "em", "me")
        called |= bool(
            "create" in tool.action and "named" in slot.label and before.senses & tool.subject
        )
        if (word.capital and (is_work or called)) or (
            is_work
            and before.senses & WORKS
            and not word.means("of", "to", "in", "filler", "what")
            and word.kind != "mark"
            and before.plain[-1] != "s"
        ):
            break
    else:
        return
    last = first
    while last < len(words) and is_free(word := words[last]) and not word.quoted:
        rest = [w for w in words[last + 1 : last + 3] if not w.means("the", "of")][:1]
        another = word.means("and") or (len(tool.slots) > 1 and word.means("of", "with", "to"))
        explained = word.content and (word.senses - neutral()) & {"day", *tool.weights}
        if word.kind == "mark" or (another and rest and rest[0].capital):
            break
        if not word.capital and (
            explained or cue("after_title").match(fold(question.text[word.start :]))
        ):
            break
        last += 1
    cut = last < len(words) and words[last].kind != "mark"
    while cut and last > first and words[last - 1].means("the", "of", "in", "to", "with", "and"):
        last -= 1
    if last > first:
        yield stretch(question, words[first:last], 5.5)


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
    if word.means("day") and "month" in slot.senses:
        return 3
    if word.means("day") and not (word.capital and question.language != "en"):
        return 0
    if word.capital and not word.means("idiom"):
        # "la Gioconda" is a famous thing; an opening word before an article is a verb.
        famous = position > 0 and words[position - 1].plain in ("la", "les", "las", "los")
        if famous and not slot.senses & (PEOPLE | PLACES) and slot.senses & PROPER:
            return 1.5
        opens = word.opens and not word.senses & tool.examples
        if opens and not any(other.means("the", "my") for other in words[position + 1 :][:1]):
            return 3.5
        return 2.5 if word.means("app") or word.senses & tool.subject or opens else CAPITALISED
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
    if word.means("relative") and slot.senses & PEOPLE:
        return 3
    if word.kind == "unknown" and re.search(r"[\d./_]", word.text):
        return 4
    explained = any(tool.weights.get(sense, 0) for sense in word.senses)
    if explained or position in question.verbs or word.senses & group("reads"):
        return 0
    proper = bool(slot.senses & PROPER)
    following = words[position + 1] if position + 1 < len(words) else word
    has_object = following.means("the", "my") and not following.means("of", "to")
    if word.kind == "known":
        if (
            (proper and has_object)
            or word.means("status", "exceed")
            or "status" in suggested(word.senses)
            or word.means("open")
        ):
            return 0
        return -1.1 if proper else 1 if word.senses & group("things") else 0.6
    return _unlisted(question, position, slot, has_object)


def _unlisted(question: Question, position: int, slot: Slot, has_object: bool) -> float:
    """A lower-case word that the lexicon lacks is a name unless it looks like something else."""
    words, proper = question.words, bool(slot.senses & PROPER)
    word = words[position]
    before = words[position - 1] if position else word
    verb = before.plain in ("s", "es", "se", "m", "em", "me", "no") and question.language != "en"
    verb = verb or bool(_INFLECTED.search(word.plain)) or before.plain in _INTENSIFIERS
    verb = verb or (bool(_INFINITIVE.search(word.plain)) and before.means("filler", "how"))
    common = before.means("what", "which", "many", "my") or before.plain in _COMMON_ARTICLES
    verb = verb or (
        has_object and (before is word or not (before.content or before.means("idiom")))
    )
    generic = any(
        a.plain in ("un", "una", "a", "an") and b.senses & slot.senses & PROPER
        for a, b in pairwise(words)
    )
    common = common or generic  # "a project" is none in particular
    if proper and (verb or (common and not slot.senses & (PEOPLE | PLACES))):
        return -1.1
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
    if min(strengths[last], strengths[following]) < 0:
        return None
    same = (strengths[last] > 1.5) == (strengths[following] > 1.5)
    return (
        following
        if same
        or (words[following].senses & group("things") or words[last].senses & group("things"))
        else None
    )


def stretch(question: Question, words: Sequence[Word], score: float) -> Found:
    return Found(
        question.text[words[0].start : words[-1].end], words[0].start, words[-1].end, score
    )
