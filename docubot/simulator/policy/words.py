"""Text as a sequence of words, each with the keys by which it matches others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache

from .lexicon import ROWS, Keys, fold, keys_for, language_of, lexicon, series, stems, table, tags

GLUE = tags(
    "the glue pronoun a in wish mine to of from between by and polite could_you hello thanks called"
)
ASKING = tags("what who when where how how_many can how_to")
FILLERS = GLUE | ASKING | tags("filler show any")
LOGIC = tags("not if most least soonest or than scale logic stop again")
GRAMMAR = table("grammar") - tags("how_to")
READS, WRITES, MEANINGS, CODES = map(table, ["reads", "writes", "meanings", "codes"])
OPERATORS = table("between_numbers")
STATES = "active paused done closed"
LONGEST_IDIOM = 6

_OPERATOR = {fold(s): name for name, row in ROWS["between_numbers"].items() for s in row.split()}


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    kind: str  # word, mark, or a kind of literal: see _TOKEN
    keys: Keys = frozenset()
    before: "Word" = field(init=False, repr=False)  # its neighbours, or NOTHING
    after: "Word" = field(init=False, repr=False)

    def has(self, names: str) -> bool:
        return not self.keys.isdisjoint(tags(names))

    def among(self, keys: Keys) -> bool:
        return not self.keys.isdisjoint(keys)

    @property
    def is_content(self) -> bool:
        return self.kind != "mark" and not self.among(FILLERS)

    def through(self, last: "Word") -> tuple["Word", ...]:
        """This word and those that follow it, as far as `last`."""
        words = [self]
        while words[-1].start < last.start:
            words.append(words[-1].after)
        return tuple(words)


NOTHING = Word("", 0, 0, "mark")
NOTHING.before = NOTHING.after = NOTHING


@dataclass(frozen=True)
class Message:
    text: str
    language: str
    today: date | None = None

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return read(self.text, self.language)

    def has(self, names: str) -> bool:
        return any_has(self.words, names)

    def has_only(self, names: str) -> bool:
        return all(word.has(names) for word in content(self.words))

    def text_of(self, words: Sequence[Word]) -> str:
        return self.text[words[0].start : words[-1].end]


_MONTH = "|".join(series("months"))
_DAY = "|".join(sorted(series("weekdays") | series("days_ahead"), key=len, reverse=True))
_NUMBER = "|".join(filter(str.isalpha, series("numbers")))
_CLOCK = r"(?:[:.]\d\d)?(?: ?h\b)?"
_HALF = r" ?(?:[ap]m|del? (?:la )?(?:mati|manana|tarda|tarde|vespre|nit|noche))\b"
_TOKEN = re.compile(
    rf"""(?P<quoted>«[^«»]+»|"[^"]+"|“[^“”]+”|`[^`]+`|(?<!\w)['‘][^'’]+['’](?!\w))"""
    rf"|(?P<date>\b(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{4}}|{_DAY}"
    rf"|(?:\d\d?(?:st|nd|rd|th)? (?:de |d['’]|of )?(?:{_MONTH})"
    rf"|(?:{_MONTH}) \d\d?(?:st|nd|rd|th)?)(?:,? (?:del? )?\d{{4}})?)\b)"
    rf"|(?P<time>\b(?:\d\d?{_CLOCK}{_HALF}|\d\d?:\d\d\b(?: ?h\b)?"
    rf"|(?:(?<=a les )|(?<=a las ))(?:\d\d?|{_NUMBER})\b{_CLOCK}(?:{_HALF})?"
    r"|(?<=\bat )\d\d?(?=[?!]|\.?$| (?:for|on|in|to)\b)))"
    r"|(?P<number>(?<![\w-])-?\d+(?:[.,]\d+)*(?![\w@]|-\w|[.,]\d))"
    r"|(?P<code>(?:(?<!\S)[#/](?=[a-z])|(?=[\w-]*(?:[\d_@]|://|\w[./]\w\w)))\w(?:[\w.@/:+=?&-]*\w)?)"
    r"|(?P<word>[^\W\d_]+(?:·[^\W\d_]+)*|[%€$£+*/=<>&^×]|(?<= )-(?= ))"
    r"|(?P<mark>[,.;:?!\n])"
)


@lru_cache(maxsize=1024)
def read(text: str, language: str) -> tuple[Word, ...]:
    tokens = [
        Word(text[match.start() : match.end()], *match.span(), match.lastgroup or "")
        for match in _TOKEN.finditer(fold(text))
    ]
    words: list[Word] = []
    for at, word in enumerate(tokens):
        if not words or words[-1].end <= word.start:  # or else an idiom has taken it
            words.append(_longest_entry(tokens[at : at + LONGEST_IDIOM], text, language))
    for before, word, after in zip([NOTHING, *words], words, [*words[1:], NOTHING], strict=False):
        word.before, word.after = before, after
        operator = _OPERATOR.get(fold(word.text))
        if operator and before.kind == after.kind == "number":
            word.keys = tags(operator) | word.keys & tags("glue")
    return tuple(words)


def read_name(name: str, language: str) -> tuple[Word, ...]:
    """An identifier in snake or camel case, as words."""
    return read(re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", name).lower(), language)


def keys_of(words: Iterable[Word]) -> Keys:
    """What these words can explain."""
    return frozenset(key for word in words for key in word.keys) - GRAMMAR


@lru_cache(maxsize=2048)
def text_keys(text: str) -> Keys:
    return keys_of(read(re.sub('[«»"“”]', " ", text), language_of(text, "ca")))


@lru_cache(maxsize=2048)
def field_keys(key: str) -> Keys:
    return keys_of(read_name(key, language_of(key.replace("_", " "), "ca")))


def any_has(words: Sequence[Word], names: str) -> bool:
    return any(word.has(names) for word in words)


def content(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.is_content]


def sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?;])(?<!\b\w\.)(?<!\be[xj]\.)\s+|\n+", text) if part]


def _longest_entry(tokens: list[Word], text: str, language: str) -> Word:
    """The idiom that these tokens start with, or else the first of them, with its keys."""
    word, form = tokens[0], tokens[0].text.lower()
    for length in range(len(tokens), 1, -1) if word.kind == "word" else ():
        if keys := lexicon(language).exactly(" ".join(t.text.lower() for t in tokens[:length])):
            end = tokens[length - 1].end
            return Word(text[word.start : end], word.start, end, "word", keys)
    if form.isalpha() and form in lexicon(language).numerals:
        word.kind, word.keys = "number", stems(form)
    elif word.kind in ("word", "code"):
        word.keys = keys_for(form, language) if word.kind == "word" else stems(form)
    elif fold(form) in series("weekdays"):  # the same key in every language
        word.keys = tags(str(series("weekdays")[fold(form)]))
    return word
