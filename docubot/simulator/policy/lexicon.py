"""What the policy knows of a word: its stems, and the rows of `data/words.toml` that hold it."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

Keys = frozenset[str]  # stems, and rows as "#row"

LANGUAGES = ("ca", "es", "en")
DATA = Path(__file__).with_name("data")
ROWS = tomllib.loads((DATA / "words.toml").read_text("utf-8"))
ENDINGS = {kind: tuple(row.split()) for kind, row in ROWS["endings"].items()}
_SPELLING = str.maketrans({"·": None, "k": "c", "y": "i", "j": "g"})


@cache
def tags(names: str) -> Keys:
    return frozenset(f"#{name}" for name in names.split())


def table(name: str) -> Keys:
    return tags(" ".join(ROWS[name]))


def forms(row: str, language: str) -> list[str]:
    return [form.replace("_", " ") for form in row.split("|")[LANGUAGES.index(language)].split()]


@cache
def series(name: str, languages: tuple[str, ...] = LANGUAGES) -> dict[str, int]:
    """The position of each word in an ordered row."""
    rows = [enumerate(forms(ROWS["series"][name], language)) for language in languages]
    return {fold(form): n for row in rows for n, cell in row for form in cell.split("/")}


@lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """Lower case and no accents, letter for letter, so that positions still hold."""
    return "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in text)


@lru_cache(maxsize=8192)
def stems(word: str) -> Keys:
    """The word and what is left of it without each ending, spelt alike in the three languages."""
    plain = re.sub(r"(.)\1", r"\1", fold(word).translate(_SPELLING))
    plain = plain.replace("qu", "c").replace("gue", "ge")
    cuts = [(ending, 3) for ending in ENDINGS["short"]] + [(e, 4) for e in ENDINGS["long"]]
    left = [(plain.removesuffix(ending), shortest) for ending, shortest in cuts]
    return frozenset([plain, *(stem for stem, shortest in left if len(stem) >= shortest)])


class Lexicon:
    """One language's columns."""

    def __init__(self, language: str) -> None:
        self.language, self.numerals = language, series("numbers", (language,))
        self.grammar, self.forms, self.stems = (defaultdict[str, set[str]](set) for _ in range(3))
        for form, tag in self._entries("reads writes meanings values codes"):
            self.forms[fold(form)].add(tag)
            for stem in stems(form) if " " not in form else ():
                self.stems[stem].add(tag)
        for form, tag in self._entries("reads writes"):  # "reserva" is a noun, and also an order
            if form.endswith("ar") and language != "en":
                self.forms[fold(form[:-1])].add(tag)
        for form, tag in self._entries("grammar"):
            self.grammar[form].add(tag)
        for form in list(self.grammar):  # people leave accents out, but "mes" is still not "més"
            if " " in form or fold(form) not in self.forms:
                self.grammar.setdefault(fold(form), self.grammar[form])
        self.verbs = {fold(form) for form, _ in self._entries("writes")}
        self.words = {fold(form) for form in (*self.grammar, *self.forms)}
        self.words |= {word for form in self.words for word in form.split() if len(word) > 2}

    def exactly(self, form: str) -> Keys:
        return frozenset([*self.grammar.get(form, ()), *self.forms.get(fold(form), ())])

    def _entries(self, tables: str) -> Iterator[tuple[str, str]]:
        rows = [item for name in tables.split() for item in ROWS[name].items()]
        return ((form, f"#{name}") for name, row in rows for form in forms(row, self.language))


lexicon = cache(Lexicon)


@lru_cache(maxsize=8192)
def keys_for(form: str, language: str) -> Keys:
    """A word's rows: as written before as inflected, and in its own language before the others."""
    if form in lexicon(language).grammar:
        keys = lexicon(language).exactly(form)
        return keys | stems(form) if "#logic" in keys else keys
    if fold(form) in series("months"):  # "març" is no form of "marcar"
        return tags(f"month{series('months')[fold(form)]}")
    for known in map(lexicon, sorted(LANGUAGES, key=lambda other: other != language)):
        inflected = {tag for stem in stems(form) for tag in known.stems.get(stem, ())}
        if rows := known.forms.get(fold(form)) or inflected:
            return stems(form) | rows
    # Catalan and Spanish speakers mix the two, most of all in their small words.
    mixed = lexicon({"ca": "es", "es": "ca"}.get(language, language)).exactly(form)
    return mixed or stems(form)


@lru_cache(maxsize=1024)
def language_of(text: str, default: str) -> str:
    found = re.findall(r"[\w·]{2,}|\b[ay]\b", fold(text[:2000]))

    def votes(language: str) -> tuple[int, bool]:
        known = lexicon(language).words
        hits = sum(w in known or (len(w) > 3 and w.removesuffix("s") in known) for w in found)
        return hits, language == default

    return max(LANGUAGES, key=votes)
