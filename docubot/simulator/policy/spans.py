"""The stretches of a message that could be the value of an argument."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from .lexicon import Keys
from .weights import LONGEST_GUESS, LONGEST_PHRASE
from .words import ASKING, CODES, FILLERS, LOGIC, MEANINGS, OPERATORS, READS, WRITES, Word, read

LITERALS = ("number", "date", "time", "code", "quoted")


@dataclass(frozen=True)
class Message:
    text: str
    language: str
    today: date | None

    @property
    def words(self) -> tuple[Word, ...]:
        return read(self.text, self.language)

    def between(self, first: int, last: int) -> str:
        return self.text[self.words[first].start : self.words[last].end]


@dataclass(frozen=True)
class Span:
    first: int  # positions among the message's words
    last: int
    kind: str  # a literal's, or: one, sum, name, tail, phrase, guess, choice, flag

    @property
    def positions(self) -> range:
        return range(self.first, self.last + 1)


def stated(words: Sequence[Word], known: Keys) -> list[Span]:
    """Values that their form gives away."""
    literals = [Span(at, at, word.kind) for at, word in enumerate(words) if word.kind in LITERALS]
    ones = [Span(at, at, "one") for at, w in enumerate(words) if w.has("a") and w.text[-1] != "s"]
    numbers = [span.first for span in literals if span.kind == "number"]
    between = words[numbers[0] : numbers[-1]] if numbers else ()
    operands, operators = between[::2], between[1::2]
    if {w.kind for w in operands} == {"number"} and all(w.among(OPERATORS) for w in operators):
        literals.append(Span(numbers[0], numbers[-1], "sum"))
    return [*literals, *ones, *_names(words, known)]


def tails(words: Sequence[Word]) -> Iterator[Span]:
    """Free text that a colon, "saying" or "called" introduces."""
    for at, word in enumerate(words):
        if word.text != ":" and not word.has("saying called"):
            continue
        rest = list(words[at + 1 :])
        if word.has("called"):  # a name ends where the next preposition starts
            rest = rest[: next((n for n, w in enumerate(rest) if n and w.has("glue in to")), None)]
        while rest and (rest[-1].kind == "mark" or rest[-1].has("polite thanks")):
            rest.pop()
        # Without a colon, a condition or a second clause would be swallowed with the text.
        plain = not any(w.kind == "mark" or w.has("if when and logic") for w in rest)
        if (plain or word.text == ":") and any(w.is_content for w in rest):
            yield from [Span(at + 1, at + len(rest), "tail")] * (rest[0].kind != "quoted")
            return


def guesses(words: Sequence[Word], free: set[int], known: Keys) -> Iterator[Span]:
    """Short runs of words that mean nothing to the policy, and so may be a name in lower case."""

    def unknown(at: int) -> bool:
        means = words[at].among(known | LOGIC | MEANINGS | READS | WRITES | OPERATORS)
        return at in free and words[at].is_content and not means

    def inside(at: int) -> bool:
        particle = words[at].has("of") and 0 < at < len(words) - 1
        return unknown(at) or (particle and unknown(at - 1) and unknown(at + 1))

    for is_guess, group in groupby(range(len(words)), inside):
        run = list(group)
        before = words[max(run[0] - 1, 0)]
        is_verb = before.has("who when where how can pronoun wish could_you")
        if is_guess and len(run) <= LONGEST_GUESS and not is_verb:
            yield Span(run[0], run[-1], "guess")


def phrase(words: Sequence[Word], free: set[int], known: Keys) -> Iterator[Span]:
    """From the first word that the tool does not explain to the last: a title, or a search."""
    plain = [at for at in sorted(free) if words[at].kind != "number" and not words[at].among(known)]
    others = [at for at in plain if words[at].is_content or (at and _is_capital(words, at))]
    inner = words[others[0] : others[-1] + 1] if others else ()
    broken = any(word.kind == "mark" or word.among(LOGIC | ASKING) for word in inner)
    if 0 < len(inner) <= LONGEST_PHRASE and others[0] > 0 and not broken:
        yield Span(others[0], others[-1], "phrase")


def _names(words: Sequence[Word], known: Keys) -> Iterator[Span]:
    """Capitalised words, with the particles between them, that are not the tool's own words."""
    at = 0
    while at < len(words):
        last = at
        if _is_capital(words, at):
            for ahead in range(at + 1, len(words)):
                if _is_capital(words, ahead) and not words[last].among(CODES):
                    last = ahead
                elif not words[ahead].has("of the"):
                    break
            if not all(word.among(known | FILLERS) for word in words[at : last + 1]):
                yield Span(at, last, "name")
        at = last + 1


def _is_capital(words: Sequence[Word], at: int) -> bool:
    """A capital that opens a sentence shows a name only on an unknown word, before a verb."""
    word = words[at]
    if word.kind != "word" or not word.text[0].isupper() or word.text.split()[0] == "I":
        return False
    if at > 0 and words[at - 1].text not in ".?!\n":
        return True
    unknown = not any(key.startswith("#") for key in word.keys)
    return unknown and any(after.has("filler and exceed") for after in words[at + 1 : at + 2])
