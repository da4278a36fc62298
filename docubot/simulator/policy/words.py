"""Text as a sequence of words, each with the keys by which it matches others."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

Keys = frozenset[str]  # stems, and the lexicon's rows as "#row"

LANGUAGES = ("ca", "es", "en")
DATA = Path(__file__).with_name("data")
LEXICON = tomllib.loads((DATA / "words.toml").read_text("utf-8"))
LONGEST_IDIOM = 6
_SPELLING = str.maketrans({"·": None, "k": "c", "z": "c", "y": "i", "j": "g"})


def tags(names: str | Iterable[str]) -> Keys:
    return frozenset(f"#{name}" for name in (names.split() if isinstance(names, str) else names))


GLUE = tags("the glue a in wish mine to of from by and polite could_you hello thanks called")
ASKING = tags("what who when where how how_many can how_to")
FILLERS = GLUE | ASKING | tags("filler show")
LOGIC = tags("not if most least or than scale logic stop again")
READS, WRITES = tags(LEXICON["reads"]), tags(LEXICON["writes"])
OPERATORS = tags(LEXICON["between_numbers"])
GRAMMAR = tags(LEXICON["grammar"]) - tags("how_to")
MEANINGS, CODES = tags(LEXICON["meanings"]), tags(LEXICON["codes"])


@lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """Lower case and no accents, letter for letter, so that positions still hold."""
    return "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in text)


def series(name: str) -> dict[str, int]:
    """The position of each word in an ordered row of the lexicon, in any language."""
    return {
        fold(form).replace("_", " "): position
        for row in LEXICON["series"][name].split("|")
        for position, forms in enumerate(row.split())
        for form in forms.split("/")
    }


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    kind: str  # word, mark, or a kind of literal: see _TOKEN
    keys: Keys = frozenset()

    def has(self, names: str) -> bool:
        return not self.keys.isdisjoint(tags(names))

    def among(self, keys: Keys) -> bool:
        return not self.keys.isdisjoint(keys)

    @property
    def is_content(self) -> bool:
        return self.kind != "mark" and not self.among(FILLERS)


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
    words, at = [], 0
    while at < len(tokens):
        word, length = _longest_entry(tokens[at : at + LONGEST_IDIOM], text, language)
        words.append(word)
        at += length
    for at in range(1, len(words) - 1):
        operator = _BETWEEN_NUMBERS.get(fold(words[at].text))
        if operator and words[at - 1].kind == words[at + 1].kind == "number":
            words[at] = replace(words[at], keys=tags([operator]))
    return tuple(words)


def read_prose(text: str, language: str) -> tuple[Word, ...]:
    return read(re.sub(r"(?i)\b(?:e\. ?g|p\. ?e[xj]|ex)[.:]", "example", text), language)


def read_name(name: str, language: str) -> tuple[Word, ...]:
    """An identifier in snake or camel case, as words."""
    return read(re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", name).lower(), language)


def keys_of(words: Iterable[Word]) -> Keys:
    """What these words can explain."""
    return frozenset(key for word in words for key in word.keys) - GRAMMAR


def topics(words: Sequence[Word]) -> Keys:
    """What a message is about: its words, and money or arithmetic if its values show that."""
    keys = keys_of(words)
    currencies = tags(code for code in LEXICON["codes"] if code.isupper())
    return keys | tags(
        ["currency"] * bool(keys & currencies) + ["compute"] * bool(keys & OPERATORS)
    )


def any_has(words: Sequence[Word], names: str) -> bool:
    return any(word.has(names) for word in words)


def sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?;])(?<!\b\w\.)(?<!\be[xj]\.)\s+|\n+", text) if part]


def language_of(text: str, default: str) -> str:
    votes = Counter({default: 0.5})
    found = re.findall(r"[\w·]{2,}|\b[ay]\b", fold(text[:2000]))
    for language in LANGUAGES:
        known = _lexicon(language).words
        votes[language] += sum(word in known or word.rstrip("s") in known for word in found)
    return votes.most_common(1)[0][0]


def translation(word: Word, language: str) -> list[str]:
    """The word that heads each of this word's rows in a language."""
    rows = LEXICON["writes"] | LEXICON["meanings"] | LEXICON["values"]
    cells = [row.split("|")[LANGUAGES.index(language)] for n, row in rows.items() if word.has(n)]
    return [cell.split()[0].replace("_", " ") for cell in cells]


@lru_cache(maxsize=8192)
def stems(word: str) -> Keys:
    """The word and what is left of it without each ending, spelt alike in the three languages."""
    plain = re.sub(r"(.)\1", r"\1", fold(word).translate(_SPELLING))
    plain = plain.replace("qu", "c").replace("gue", "ge")
    cut = [plain[: -len(e)] for e in _ENDINGS["short"] if plain.endswith(e)]
    cut_more = [plain[: -len(e)] for e in _ENDINGS["long"] if plain.endswith(e)]
    return frozenset([plain, *(s for s in cut if len(s) > 2), *(s for s in cut_more if len(s) > 3)])


def is_order_form(word: Word) -> bool:
    form = fold(word.text)
    listed = any(form in _lexicon(language).verbs for language in LANGUAGES)
    return listed or not form.endswith(_ENDINGS["no_order"])


_BETWEEN_NUMBERS = {
    fold(form): name for name, row in LEXICON["between_numbers"].items() for form in row.split()
}
_ENDINGS = {kind: tuple(row.split()) for kind, row in LEXICON["endings"].items()}


@dataclass
class _Lexicon:
    grammar: dict[str, set[str]]
    forms: dict[str, set[str]]
    stems: dict[str, set[str]]
    verbs: set[str]
    words: set[str]


@cache
def _lexicon(language: str) -> _Lexicon:
    def entries(*tables: str) -> Iterable[tuple[str, str]]:
        for table in tables:
            for name, row in LEXICON[table].items():
                for form in row.split("|")[LANGUAGES.index(language)].split():
                    yield form.replace("_", " "), f"#{name}"

    found = _Lexicon(defaultdict(set), defaultdict(set), defaultdict(set), set(), set())
    for form, tag in entries("reads", "writes", "meanings", "values", "codes"):
        found.forms[fold(form)].add(tag)
        for stem in stems(form) if " " not in form else ():
            found.stems[stem].add(tag)
    for form, tag in entries("grammar"):
        found.grammar[form].add(tag)
    # People leave accents out, but "mes" is still not "més".
    for form in list(found.grammar):
        if " " in form or fold(form) not in found.forms:
            found.grammar.setdefault(fold(form), found.grammar[form])
    found.verbs = {fold(form) for form, _ in entries("writes")}
    found.words = {fold(form) for form in (*found.grammar, *found.forms)}
    found.words |= {word for form in found.words for word in form.split() if len(word) > 2}
    return found


def _longest_entry(tokens: list[Word], text: str, language: str) -> tuple[Word, int]:
    first = tokens[0]
    if first.kind != "word":
        return replace(first, keys=stems(first.text) if first.kind == "code" else frozenset()), 1
    for length in range(len(tokens), 1, -1):
        if keys := _idiom(" ".join(token.text.lower() for token in tokens[:length]), language):
            end = tokens[length - 1].end
            return Word(text[first.start : end], first.start, end, "word", keys), length
    form = first.text.lower()
    if form in _numerals(language):
        return replace(first, kind="number"), 1
    return replace(first, keys=_keys(form, language)), 1


@lru_cache(maxsize=8192)
def _idiom(form: str, language: str) -> Keys:
    own = _lexicon(language)
    return frozenset([*own.grammar.get(form, ()), *own.forms.get(fold(form), ())])


@cache
def _numerals(language: str) -> set[str]:
    return set(
        re.findall(r"\w+", LEXICON["series"]["numbers"].split("|")[LANGUAGES.index(language)])
    )


@lru_cache(maxsize=8192)
def _keys(form: str, language: str) -> Keys:
    """A word's rows: as written before as inflected, and in its own language before the others."""
    if form in _lexicon(language).grammar:
        keys = _idiom(form, language)
        return keys | stems(form) if "#logic" in keys else keys
    rows: Any = ()
    for lexicon in map(_lexicon, sorted(LANGUAGES, key=lambda other: other != language)):
        rows = rows or lexicon.forms.get(fold(form))
        rows = rows or {tag for stem in stems(form) for tag in lexicon.stems.get(stem, ())}
    return stems(form) | frozenset(rows)
