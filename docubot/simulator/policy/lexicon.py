"""What a single word means, from the word lists in data/."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .spelling import LANGUAGES, roots, stem_of

Senses = frozenset[str]
Kind = Literal["grammar", "known", "guessed", "unknown", "number", "mark"]

_CLITICS = re.compile(r"(-(me|te|se|nos|vos|li|lo|la|los|les|ho|hi|ne|m))+$")


class Entry(NamedTuple):
    """Senses are the names of word groups, or `~root` for the word itself."""

    kind: Kind
    senses: Senses
    parts: frozenset[str] = frozenset()  # of speech, if the dictionary has the word


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))


def fold(text: str) -> str:
    """Lower case, without accents, and with `l·l` as `ll`."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.lower().replace("’", "'"))
    return re.sub("[\u0300-\u036f·]", "", letters)


def by_language(row: str) -> dict[str, list[str]]:
    """The words of a "Catalan | Spanish | English" row."""
    return dict(zip(LANGUAGES, (part.split() for part in row.split("|")), strict=True))


@cache
def cue(name: str) -> re.Pattern[str]:
    """A turn of phrase of data/cues.toml, to look for in folded text."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(data('cues')[name])})(?!\w)")


@cache
def group(table: str) -> Senses:
    """The senses of one table: grammar, reads, writes, things or names."""
    return frozenset(data("grammar" if table == "grammar" else "lexicon")[table])


@cache
def vocabulary() -> dict[str, dict[str, Senses]]:
    """For each language, the senses of each listed word."""
    lexicon = data("lexicon")
    rows = data("grammar")["grammar"] | lexicon["reads"] | lexicon["writes"] | lexicon["things"]
    tables: dict[str, dict[str, Senses]] = {language: {} for language in LANGUAGES}
    for sense, row in rows.items():
        only = frozenset([sense])
        for language, words in by_language(fold(row)).items():
            table = tables[language]
            for word in words:
                table[word] = table[word] | only if word in table else only
    calendar = [
        (data("grammar")["calendar"][name], frozenset(["day"]))
        for name in ("months", "weekdays", "days")
    ]
    for row, senses in [*calendar, (lexicon["common"]["words"], frozenset())]:
        for language, words in by_language(fold(row)).items():
            for word in words:
                tables[language].setdefault(word, senses)
    for sense, row in lexicon["names"].items():
        for table in tables.values():
            table.update(dict.fromkeys(fold(row).split(), frozenset([sense])))
    return tables


@cache
def dictionary(language: str) -> dict[str, tuple[str, ...]]:
    """The rows of data/dictionary.toml that hold each word, as `~noun 12`."""
    table: dict[str, tuple[str, ...]] = {}
    for part, rows in data("dictionary").items():
        column = "\n".join(row.split("|")[LANGUAGES.index(language)] for row in rows.splitlines())
        for number, words in enumerate(fold(column).splitlines()):
            row = (f"~{part} {number}",)
            for word in words.split():
                table[word] = table.get(word, ()) + row
    return table


@lru_cache(maxsize=20_000)
def look_up(word: str, language: str) -> Entry:
    """The meaning of a folded word, trying `language` before the other two."""
    order = sorted(LANGUAGES, key=lambda other: other != language)
    entry = _listed(word, order)
    if entry and entry.kind != "known":
        return entry
    rows = _rows(word, order[: 1 if len(word) < (6 if entry else 4) else 3])
    if not (entry or rows) and (guess := _guess(word, order)):
        return Entry("guessed", guess | roots(word))
    kind, senses, _ = entry or Entry("unknown", roots(word))
    parts = frozenset(row[1:].split()[0] for row in rows)
    return Entry(kind, senses.union(rows), parts | {"noun"} if "person" in parts else parts)


def _rows(word: str, languages: list[str]) -> list[str]:
    rows: list[str] = []
    for language in languages:
        if not rows or len(word) > 5:  # a short word often means something else in another
            table = dictionary(language)
            rows += [row for form in _base_forms(word, language) for row in table.get(form, ())]
    return rows


def _listed(word: str, order: list[str]) -> Entry | None:
    language = order[0]
    for other in order:
        table = vocabulary()[other]
        forms = [form for form in _base_forms(word, other) if form in table]
        if forms and forms[0] in (word, _CLITICS.sub("", word)):
            senses = table[forms[0]]
            if senses and senses <= group("grammar"):
                return Entry("grammar", senses)
            if senses & group("names"):
                return Entry("unknown", senses | {f"~{word}"})
        elif other != language and (len(word) < 5 or _rows(word, order[:1])):
            continue
        uninflected = group("grammar") | group("names")
        if forms := [form for form in forms if not table[form] or table[form] - uninflected]:
            if forms[0] == word:  # listed as it is, though "publica" is also a verb
                forms = [
                    word,
                    *(f for f in forms if f == f"{word}r" and table[f] & group("writes")),
                ]
            senses = frozenset(sense for form in forms for sense in table[form]) - group("grammar")
            return Entry("known", senses | table[forms[0]] | roots(forms[0], bool(senses)))
    return None


def as_name(word: str, entry: Entry) -> Entry:
    """A capitalised word is a name, not a typo or an inflection of a listed word."""
    listed = any(
        form in table
        for table in vocabulary().values()
        for form in (word, word[:-1] if word[-1] == "s" else word)
    )
    return entry if listed else Entry("unknown", roots(word))


@lru_cache(maxsize=20_000)
def suggested(senses: Senses) -> Senses:
    """The wider senses that these suggest: rain suggests weather."""
    wider = data("lexicon")["suggests"]
    return frozenset(other for sense in senses for other in wider.get(sense, "").split())


@cache
def neutral() -> Senses:
    """Senses that turn up in questions about anything."""
    return frozenset(data("lexicon")["common"]["neutral"].split())


def translation(senses: Senses, language: str) -> str | None:
    for table in ("things", "writes"):
        for sense in sorted(senses & group(table)):
            if words := by_language(data("lexicon")[table][sense])[language]:
                return words[0]
    return None


def _base_forms(word: str, language: str) -> Iterator[str]:
    yield word
    yield (word := _CLITICS.sub("", word))
    for ending, replacement in _endings(language):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            yield word.removesuffix(ending) + replacement


@cache
def _endings(language: str) -> list[list[str]]:
    return [rule.split(">") for rule in data("grammar")["endings"][language].split()]


@cache
def _by_initial(language: str) -> dict[str, list[str]]:
    words = defaultdict(list)
    for word in vocabulary()[language]:
        if not vocabulary()[language][word] & group("names"):
            words[word[0]].append(word)
    return dict(words)


def _guess(word: str, languages: list[str]) -> Senses:
    """The senses of a listed word with the same stem, or one slip of the finger away."""
    if not (4 <= len(word) <= 20 and word.isalpha()):
        return frozenset()
    from rapidfuzz import process  # slow to import, and many conversations never need it
    from rapidfuzz.distance import OSA

    for language in languages[: 3 if len(word) > 6 else 1]:
        table, stem = vocabulary()[language], stem_of(word, language)
        listed = _by_initial(language).get(word[0], [])
        if len(stem) >= 5:
            for other in listed:
                if other.startswith(stem) and stem_of(other, language) == stem:
                    return table[other]
        for form in (word, word.removesuffix("s"))[: 1 + (len(word) > 5)]:
            for other, _, _ in process.extract(form, listed, scorer=OSA.distance, score_cutoff=1):
                # In a short word, another letter usually makes another word.
                if len(form) > 5 or len(other) > len(form) or sorted(other) == sorted(form):
                    return table[other]
    return frozenset()
