"""Putting sentences together in the user's language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from .lexicon import by_language, data, fold
from .spelling import LANGUAGES
from .words import language_of, spaced

MAX_QUOTE = 600  # characters of one value
_VOWEL = "h?[aeiouàèéíòóú]"


class Term(NamedTuple):
    """A glossary row: the singular and plural in each language."""

    forms: dict[str, list[str]]
    plural: bool
    adjective: bool


@dataclass(frozen=True)
class Voice:
    language: str
    wording: int = 0

    def say(self, phrase: str, **parts: Any) -> str:
        wordings = data("phrases")["say"][phrase][LANGUAGES.index(self.language)].split("|")
        template = wordings[self.wording % len(wordings)]
        # Only the template's own words contract: "de" + "el pla" is "del pla".
        for name, part in parts.items():
            if joint := re.search(rf"\b(de|a|el) \{{{name}\}}", template):
                parts[name] = self._contracted(joint[1], str(part))
                template = template.replace(joint[0], f"{{{name}}}")
        return str(template.format(**parts))

    def sentence(self, phrase: str, **parts: Any) -> str:
        return closed(capitalised(self.say(phrase, **parts)))

    def listing(self, items: Sequence[str], joiner: str = "and") -> str:
        if len(items) < 2:
            return "".join(items)
        return f"{', '.join(items[:-1])} {self.say(joiner)} {items[-1]}"

    def quoted(self, text: str) -> str:
        return self.say("quote", text=text if len(text) <= MAX_QUOTE else f"{text[:MAX_QUOTE]}…")

    def label(self, key: str, *, singular: bool = False) -> str:
        """A field name as words: `data_lliurament` as "data de lliurament" or "delivery date"."""
        words = spaced(key).split()
        terms = [_glossary().get(fold(word)) for word in words if word not in ("de", "of")]
        known = [term for term in terms if term]
        if len(known) < len(terms) or not known:
            if language_of(" ".join(words), self.language) != self.language:
                return self.quoted(" ".join(words))
            own = [_glossary().get(fold(word)) for word in words]
            return " ".join(
                self._form(t, singular) if t else w for t, w in zip(own, words, strict=True)
            )
        english = all(fold(w) in t.forms["en"] for w, t in zip(words, known, strict=False))
        if english != (self.language == "en") and known[-1].forms["en"] != ["until"]:
            known.reverse()
        text = self._form(known[0], singular)
        for term in known[1:]:
            form = self._form(term, singular)
            bare = self.language == "en" or term.adjective or known[0].adjective
            text += f" {form if bare else self._contracted('de', form)}"
        return text

    def the(self, label: str) -> str:
        """The label with its definite article."""
        if label.startswith(("«", "“")):
            return self.say("field", label=label)
        if self.language == "en":
            return f"the {label}"
        head = label.split(" ")[0]
        feminine, plural = _is_feminine(head), is_plural(head)
        if self.language == "es":
            return f"{[['el', 'la'], ['los', 'las']][plural][feminine]} {label}"
        if not plural and re.match("h?[aeoàèéòó]" if feminine else _VOWEL, head):
            return f"l'{label}"
        return f"{[['el', 'la'], ['els', 'les']][plural][feminine]} {label}"

    def numbered(self, noun: str, number: int | str) -> str:
        return f"{noun if self.language == 'en' else self.the(noun)} {number}"

    def value(self, value: Any) -> str:
        if isinstance(value, float) and self.language != "en":
            return str(value).removesuffix(".0").replace(".", ",")
        if isinstance(value, bool):
            return self.say("yes" if value else "no").lower().rstrip(".")
        text = " ".join(str(value)[: 2 * MAX_QUOTE].split())
        if term := _glossary().get(fold(text).replace(" ", "_")):
            return self._form(term, False) if term.adjective else text
        if len(text.split()) > 3 or not text:
            return self.quoted(text)
        return self.dated(text)

    def dated(self, text: str) -> str:
        """The text with its ISO dates in words."""
        return re.sub(r"(?:\b[Ee]l )?\b(\d{4}-\d\d-\d\d)\b(?!T)", self._date, text)

    def _date(self, match: re.Match[str]) -> str:
        try:
            day = date.fromisoformat(match[1])
        except ValueError:
            return match[0]
        month = by_language(data("grammar")["calendar"]["months"])[self.language][day.month - 1]
        return self.say("date", day=day.day, month=month, year=day.year)

    def _form(self, term: Term, singular: bool) -> str:
        return term.forms[self.language][-1 if term.plural and not singular else 0].replace(
            "_", " "
        )

    def _contracted(self, word: str, following: str) -> str:
        if self.language != "en" and word != "el":
            article = re.match("els? " if self.language == "ca" else "el ", following)
            if article:
                return word.rstrip("e") + following[word == "a" :]
        elides = re.match(_VOWEL, following.lower()) or following in ("1", "11")
        if self.language == "ca" and word != "a" and elides:
            return f"{'d' if word == 'de' else 'l'}'{following}"
        return f"{word} {following}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """The text, ending as a sentence does."""
    return text if re.search(r"[.!?…][»”]?$", text) else f"{text}."


def is_plural(word: str) -> bool:
    term = _glossary().get(fold(word))
    return (
        term.plural if term else word.endswith("s") and not re.search("(ss|us|és|ís|ps|rs)$", word)
    )


def is_adjective(text: str) -> bool:
    term = _glossary().get(fold(text).replace(" ", "_"))
    return (
        term.adjective
        if term
        else bool(re.search(r"^en \w+$|^\w+(ad[ao]|at|id[ao]|it|ed|ing)$", text))
    )


def _is_feminine(word: str) -> bool:
    glossary = data("phrases")["glossary"]
    term = _glossary().get(fold(word))
    singular = (
        next((forms[0] for forms in term.forms.values() if word in forms), word) if term else word
    )
    if singular in glossary["masculine"].split():
        return False
    return singular in glossary["feminine"].split() or bool(
        re.search("(as?|[cs]i[oó]n?|tat|dad|es)$", singular)
    )


@cache
def _glossary() -> dict[str, Term]:
    terms: dict[str, Term] = {}
    for kind in ("nouns", "adjectives"):
        for row in data("phrases")["glossary"][kind].strip().splitlines():
            forms = dict(zip(LANGUAGES, (cell.split("/") for cell in row.split()), strict=True))
            for cell in forms.values():
                for position, form in enumerate(cell):
                    terms.setdefault(fold(form), Term(forms, position > 0, kind == "adjectives"))
    return terms
