"""Enums and booleans, chosen by what their values and descriptions mean."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .lexicon import Senses, data, fold, group, suggested
from .literals import Found, numbers, same_day
from .question import Question
from .slots import Slot
from .spelling import sound
from .words import Word, name_words, negated, read, senses_of

MAX_OPTIONS = 300
_DENIALS = ("no", "not", "t", "sense", "sin", "without", "es", "pas")
_ON, _OFF = ("enable", "approve"), ("disable", "reject", "close")
OPPOSITES = {"high": "low", "positive": "negative", "enable": "disable"}


def options(question: Question, slot: Slot, subject: Senses, others: Senses) -> Iterator[Found]:
    """Each value that the question points to, where it does so most clearly."""
    words = question.words
    for value, own, explained in _meanings(slot):
        hits = []
        if re.search(r"\w[-+#]+$", value):  # A+, C#
            written = re.finditer(rf"(?i)(?<!\w){re.escape(value)}(?![\w+])", question.text)
            yield from (Found(value, *match.span(), 6) for match in written)
        for position, word in enumerate(words):
            senses = word.senses
            # "not urgent" is low, but "I can't log in" is still about logging in.
            near = any(other.means("not") for other in words[max(0, position - 2) : position])
            denied = negated(words, position) and (
                word.means(*OPPOSITES) or (near and words[position - 1].plain in _DENIALS)
            )
            if denied:
                senses = frozenset(
                    OPPOSITES.get(s, s) for s in senses if s not in own or s in OPPOSITES
                )
            if word.plain == fold(value) and (
                len(value) > 2 or word.content or word.text == value.upper() != "I"
            ):
                score = 0.0 if denied else 5.0
            elif same_day(word.plain, fold(value)):
                score = 5.0
            elif not word.content and word.kind != "mark":
                continue
            else:
                score = 4 if senses & own else 3.5 if senses & explained else 0
                alike = not (denied or word.quoted) and _alike(
                    word.plain, value, word.kind == "known"
                )
                if alike or any(sense[0] == "~" for sense in senses & own):
                    score = 4.6 if score else 3.9  # the very word, and no mere synonym
                score = score or (2.8 if suggested(senses) & (own | explained) else 0)
            # "the project X" says where it happens, not what it is about.
            following = words[position + 1 : position + 2]
            where = following and _is_name(following[0]) and word.senses & others
            trivial = score < 4.5 and word.senses & subject  # every invoice is about billing
            if word.quoted or where or trivial:
                score /= 2
            if score:
                hits.append(Found(value, *word.span, score - position / 1000))
        if hits:
            best = _with_its_number(question, max(hits, key=lambda hit: hit.score))
            yield best._replace(score=best.score + min(len(hits) - 1, 3) * 0.4)


def _with_its_number(question: Question, found: Found) -> Found:
    """The "four" of "four cheeses" is part of the value, not a quantity."""
    spelt = Question(re.sub(r"_|(?<=[a-z])(?=\d)", " ", found.value), question.language)
    own = {number.value for number in numbers(spelt) if number.score > 0}
    for number in numbers(question) if own else ():
        if number.value in own and number.end + 1 == found.start:
            return found._replace(start=number.start)
        if number.value in own and found.end + 1 == number.start:
            return found._replace(end=number.end)
    return found


@lru_cache(maxsize=20_000)
def _alike(word: str, value: str, listed: bool) -> bool:
    """Spelt nearly as the value, as a slip or in another language."""
    if min(len(word), len(value)) < 4 or (listed and len(value) < 6):
        return False
    from rapidfuzz.distance import Levenshtein  # slow to import

    said, meant = sound(word), sound(fold(value))
    same_root = said.startswith(meant[: max(4, len(meant) - 1)])
    return same_root or Levenshtein.normalized_similarity(said, meant) >= 0.7


def _is_name(word: Word) -> bool:
    return word.capital or word.kind in ("unknown", "number")


def catch_all(slot: Slot) -> Any:
    """The value for when nothing points to one: "other", or "normal"."""
    for sense in ("other", "medium"):
        for value, own, _ in _meanings(slot):
            if sense in own and (sense == "other" or "priority" in slot.senses):
                return value
    return None


def truth(question: Question, slot: Slot, shared: Senses) -> Iterator[Found]:
    """True when the question mentions what the flag is about, false when it denies it."""
    own = (slot.label - group("grammar")) or slot.senses
    own |= slot.senses - shared - group("reads") - {"user", "message", "text", "query", "customer"}
    own = own - shared - {"price"} or own  # "cara" is a side as well as expensive
    is_switch = slot.path[-1] == "on" or slot.senses & {"active", "status", "open", *_ON}
    for position, word in enumerate(question.words):
        free = [other.plain for other in question.words[position + 1 :][:1]] == ["free"]
        wanted = not (free or negated(question.words, position))
        opens = word.means("create") and "open" in slot.label
        if is_switch and (opens or word.means(*_ON, *_OFF)):
            yield Found(wanted == (opens or word.means(*_ON)), word.start, word.start, 5)
        elif word.content and word.senses & own:
            wanted = wanted != ("not" in slot.label)  # `without_sugar`
            yield Found(wanted, word.start, word.start, 4 + bool(word.senses & slot.label))


def is_told(question: Question, slot: Slot) -> bool:
    """Whether a flag that nothing mentions is the very thing to record, as `attends` is."""
    told = any("verb" in word.parts for word in name_words(slot.path[-1], slot.language))
    return told and not question.means("not")


def codes(question: Question, slot: Slot) -> Iterator[Found]:
    """A currency or a language: as a code when the argument asks for one."""
    known = data("lexicon")["codes"]
    kind = "currency" if "currency" in slot.senses else "language"
    as_code = kind == "currency" or re.search(r"(?i)\b(iso|cod[ie]|código)\b", slot.description)
    for word in question.words:
        senses = sorted(word.senses & known.keys()) if kind in suggested(word.senses) else []
        if senses and not word.quoted:
            yield Found(known[senses[0]] if as_code else word.text, *word.span, 5)
        elif kind == "currency" and re.fullmatch("[A-Z]{3}", word.text):
            yield Found(word.text, *word.span, 5)


@lru_cache(maxsize=1024)
def _meanings(slot: Slot) -> list[tuple[str, Senses, Senses]]:
    """Each value, the senses of its words, and those of what the description says of it."""
    values = [value for value in slot.schema["enum"][:MAX_OPTIONS] if isinstance(value, str)]
    text = fold(slot.description)
    places = {value: re.search(rf"(?<!\w){re.escape(fold(value))}(?!\w)", text) for value in values}
    starts = sorted(place.start() for place in places.values() if place)
    by_code = {code.lower(): sense for sense, code in data("lexicon")["codes"].items()}
    meanings = []
    for value in values:
        words = name_words(value, slot.language)
        own = senses_of(words) - {"day", "get"}
        if value.lower() in by_code:
            own = frozenset([by_code[value.lower()]])
        own |= {"enable"} if value.lower() == "on" else set()
        explained: Senses = frozenset()
        if place := places[value]:
            end = next((start for start in starts if start > place.start()), len(text))
            explained = senses_of(read(text[place.end() : end].split(". ")[0], slot.language))
        meanings.append((value, own, explained - slot.label - group("reads")))
    # What all the values or several explanations share tells none apart.
    common = frozenset.intersection(*(own for _, own, _ in meanings)) if len(values) > 1 else set()
    return [
        (value, own - common, explained.difference(*(e for v, _, e in meanings if v != value)))
        for value, own, explained in meanings
    ]
