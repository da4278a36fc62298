"""Names: the words of a question that nothing else explains."""

import re
from collections.abc import Callable, Iterator, Sequence

from .lexicon import cue, fold, group, neutral
from .likeness import PART_OF_A_NAME, PEOPLE, PLACES, PROPER, is_code, strength
from .literals import Found
from .question import Question
from .slots import FREE_TEXT, Slot
from .tools import WORKS, Tool
from .words import QUOTED, Word

_CONNECTORS = ("de", "del", "d", "of", "the", "la", "los", "las", "les", "l", "n", "dels")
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
        strength(question, at, tool, slot) if is_free(w) else 0 for at, w in enumerate(words)
    ]
    first = 0
    while first < len(words):
        if strengths[first] in (0, PART_OF_A_NAME):
            first += 1
            continue
        last = first
        while (following := _continues(question, strengths, last, slot)) is not None:
            last = following
        yield stretch(question, words[first : last + 1], max(strengths[first : last + 1]))
        # The run may be two names: "weather london", "Laia Ferrer de Vic".
        for piece in _pieces(words, [at for at in range(first, last + 1) if strengths[at]]):
            if len(piece) <= last - first and words[piece[0]].kind != "number":
                yield stretch(question, [words[at] for at in piece], strengths[piece[0]] - 1.2)
        first = last + 1


def _pieces(words: Sequence[Word], positions: list[int]) -> list[list[int]]:
    """Each word by itself, but for capitalised neighbours, which stay together."""
    pieces: list[list[int]] = []
    for at in positions:
        if pieces and pieces[-1][-1] == at - 1 and words[at - 1].capital and words[at].capital:
            pieces[-1].append(at)
        else:
            pieces.append([at])
    return pieces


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
        follows_kind = before.senses & WORKS and not before.plural and word.kind != "mark"
        follows_kind = follows_kind and not word.means("of", "to", "in", "filler", "what")
        announced = called and (word.capital or (word.content and before.means("named")))
        if announced or (is_work and (word.capital or follows_kind)):
            break
    else:
        return
    last = first
    while last < len(words) and is_free(word := words[last]) and not word.quoted:
        rest = [w for w in words[last + 1 : last + 3] if not w.means("the", "of")][:1]
        another = word.means("and") or (len(tool.slots) > 1 and word.means("of", "with", "to"))
        explained = word.content and (word.senses - neutral()) & {"day", *tool.weights}
        inner = word.means("of") and word.plain != "by"
        if word.kind == "mark" or (another and rest and rest[0].capital and not inner):
            break
        if another and rest and rest[0].capital and last > first:  # or the rest is its author
            yield stretch(question, words[first:last], 5.6)
        if not word.capital and (
            explained or cue("after_title").match(fold(question.text[word.start :]))
        ):
            break
        last += 1
    cut = last < len(words) and words[last].kind != "mark"
    while cut and last > first and words[last - 1].means("the", "of", "in", "to", "with", "and"):
        last -= 1
    if last > first:
        yield stretch(question, words[first:last], 5.9)


def _continues(question: Question, strengths: list[float], last: int, slot: Slot) -> int | None:
    """Where the name goes on: "Laia Ferrer", "truita de patates", "web 2"."""
    words = question.words
    following = last + 1
    if re.fullmatch("[A-Z]", words[last].text) and following < len(words):  # an initial
        following += words[following].text == "."
    while following < min(last + 3, len(words)) and words[following].plain in _CONNECTORS:
        following += 1
    if following == len(words) or not strengths[following]:
        return None
    end, more, adjacent = words[last], words[following], following == last + 1
    closes = adjacent and all(word.kind == "mark" for word in words[following + 1 :][:1])
    weaker = min(strengths[last], strengths[following])
    if more.kind == "number":
        joins = closes
    elif more.capital or is_code(end) or is_code(more):
        joins = end.capital and more.capital
    elif end.capital:  # "Amanita muscaria", "Proves finals", "Disseny del logo"
        unlisted = adjacent and more.kind == "unknown" and not (more.parts or more.participle)
        describes = question.language != "en" and ("quality" if adjacent else "noun") in more.parts
        joins = bool(unlisted or describes) and not (slot.senses & PROPER or end.means("a_person"))
    elif closes and (slot.senses & PLACES or (last and words[last - 1].senses & slot.senses)):
        joins = bool(more.parts - {"verb", "action"}) or strengths[following] > 0  # "terra alta"
    elif adjacent and "quality" in end.parts | more.parts:  # "greek yogurt", "iogurt grec"
        leads = end.parts == {"quality"} or "quality" not in more.parts
        joins = weaker > 0 and leads == (question.language == "en")
    else:
        alike = (strengths[last] > 1.5) == (strengths[following] > 1.5)
        joins = weaker > 0 and (alike or bool((end.senses | more.senses) & group("things")))
    return following if joins else None


def stretch(question: Question, words: Sequence[Word], score: float) -> Found:
    return Found(
        question.text[words[0].start : words[-1].end], words[0].start, words[-1].end, score
    )
