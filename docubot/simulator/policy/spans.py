"""The stretches of a message that could be the value of an argument."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .lexicon import Keys
from .weights import LONGEST_GUESS, LONGEST_PHRASE
from .words import ASKING, CODES, FILLERS, LOGIC, MEANINGS, OPERATORS, READS, WRITES, Word


class Span(NamedTuple):
    words: tuple[Word, ...]
    kind: str  # a literal's, or: sum, name, tail, phrase, guess, choice, flag


def stated(words: Sequence[Word], known: Keys) -> Iterator[Span]:
    """Values that their form gives away: literals, sums, and capitals that are not the tool's."""
    yield from (Span((word,), word.kind) for word in words if word.kind not in ("word", "mark"))
    numbers = [word for word in words if word.kind == "number"]
    terms = numbers[0].through(numbers[-1]) if numbers[1:] else ()
    if terms and list(terms[::2]) == numbers and all(w.among(OPERATORS) for w in terms[1::2]):
        yield Span(terms, "sum")
    shouted = all(word.text.isupper() for word in words if word.kind == "word")
    for run in _runs([] if shouted else filter(_is_capital, words), "of the"):
        if not all(word.among(known | FILLERS) for word in run):
            yield Span(run, "name")


def tail(words: Sequence[Word]) -> list[Span]:
    """Free text that a colon, "saying" or "called" introduces."""
    for at, word in enumerate(words):
        if word.text != ":" and not word.has("saying called"):
            continue
        rest = tuple(words[at + 1 :])
        while rest and (rest[-1].kind == "mark" or rest[-1].has("polite thanks")):
            rest = rest[:-1]
        # Without a colon, a condition or a second clause would be swallowed with the text.
        plain = not any(w.kind == "mark" or w.has("if when and logic") for w in rest)
        if word.has("called") and any(w.has("glue in to") for w in rest[1:]):
            return []  # a name may end where the next preposition starts
        if (plain or word.text == ":") and any(w.is_content for w in rest):
            return [] if rest[0].kind == "quoted" else [Span(rest, "tail")]
    return []


def guesses(free: list[Word], known: Keys) -> Iterator[Span]:
    """Short runs of words that mean nothing to the policy, and so may be a name in lower case."""
    meant = known | LOGIC | MEANINGS | READS | WRITES | OPERATORS
    for run in _runs((word for word in free if word.is_content and not word.among(meant)), "of"):
        is_verb = run[0].before.has("who when where how can pronoun wish could_you")
        if len(run) <= LONGEST_GUESS and not is_verb:
            yield Span(run, "guess")


def phrase(free: list[Word], known: Keys) -> Iterator[Span]:
    """From the first word that the tool does not explain to the last: a title, or a search."""
    plain = [word for word in free if word.kind != "number" and not word.among(known)]
    others = [word for word in plain if word.is_content or _is_capital(word)]
    inner = others[0].through(others[-1]) if others else ()
    broken = any(word.kind == "mark" or word.among(LOGIC | ASKING) for word in inner)
    if 0 < len(inner) <= LONGEST_PHRASE and inner[0].before.text and not broken:
        yield Span(inner, "phrase")


def _runs(members: Iterable[Word], particles: str) -> list[tuple[Word, ...]]:
    """The members that stand together, with the particles between them: "Bank of Spain"."""
    runs: list[tuple[Word, ...]] = []
    for word in members:
        last, *gap = runs[-1][-1].through(word.before) if runs else [word]
        if runs and not last.among(CODES) and all(other.has(particles) for other in gap):
            runs[-1] += (*gap, word)
        else:
            runs.append((word,))
    return runs


def _is_capital(word: Word) -> bool:
    """A capital that opens a sentence shows a name only on an unknown word, before a verb."""
    if word.kind != "word" or not word.text[0].isupper() or word.text.split()[0] == "I":
        return False
    unknown = not any(key.startswith("#") for key in word.keys)
    return word.before.text not in ".?!\n" or (unknown and word.after.has("filler and exceed"))
