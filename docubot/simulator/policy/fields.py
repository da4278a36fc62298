"""The fields of a result: what each means, and which the question asks for."""

from typing import Any

from .lexicon import Senses, data, group, suggested
from .phrasing import is_adjective, is_plural
from .question import Question
from .results import field
from .words import language_of, name_words, senses_of, spaced, topics

Record = dict[str, Any]


def key_senses(key: str) -> Senses:
    return senses_of(name_words(key, "ca"))


def is_count(key: str, value: Any) -> bool:
    words = spaced(key).split()
    counts = isinstance(value, int | float) and not isinstance(value, bool)
    head = words[-1:] if language_of(" ".join(words)) == "en" else words[:1]
    return counts and any(is_plural(word) for word in head)


def unit_of(key: str) -> str:
    """The unit that a field's name ends in, if any: `speed_kmh`."""
    name, _, last = key.rpartition("_")
    return str(data("phrases")["glossary"]["units"].get(last, "")) if name else ""


def asked_fields(record: Record, question: Question, known: Senses = frozenset()) -> list[str]:
    """The fields that the question is about; `known` are the senses that only name the record."""
    scores = dict.fromkeys(list(record)[:200], 0.0)
    first: dict[str, int] = {}
    for word in question.words:
        if word.capital or (word.senses & known and not word.means("status")):
            continue
        if word.means("who") and question.means("more", "less"):
            continue
        own = topics(word.senses)
        hits = [key for key in scores if own & key_senses(key)]
        if (
            "status" in suggested(word.senses)
            and not question.means("many", "when", "task")
            and not word.means("delivery")
        ):
            hits = [key for key in scores if key == field(record, "state")] or hits  # "is it done?"
        first.update({key: word.start for key in hits if key not in first})
        wider = [key for key in scores if suggested(word.senses) & key_senses(key) - known]
        for key in hits or wider:
            scores[key] += 1 / len(hits) if hits else 0.3 / len(wider)
    if question.means("when") and not question.means("many"):  # "when does it end?"
        scores = {key: score for key, score in scores.items() if not is_count(key, record[key])}
    chosen: list[str] = []
    for key in sorted((key for key in scores if scores[key]), key=lambda key: -scores[key]):
        # "open tasks" asks for one of two fields about tasks; "tasks" asks for both.
        rivals = [other for other in chosen if key_senses(key) & key_senses(other)]
        weak = chosen and scores[key] < 0.35 <= scores[chosen[0]] and not question.means("and")
        if not weak and all(scores[key] == scores[other] for other in rivals):
            chosen.append(key)
    return sorted(chosen, key=lambda key: first.get(key, len(question.text)))


def flattened(record: Record) -> Record:
    """Nested fields brought to the top; one with a name of its own stays whole."""
    flat: Record = {}
    for key, value in list(record.items())[:200]:
        if isinstance(value, dict) and value and not field(value, "name"):
            wrapper = len(value) > 3 or key_senses(key) & group("reads")
            for inner, item in flattened(value).items():
                name, _, last = inner.rpartition("_")
                joined = (
                    f"{name}_de_{key}_{last}" if name and unit_of(inner) else f"{inner}_de_{key}"
                )
                if is_adjective(inner) or language_of(spaced(f"{key} {inner}")) == "en":
                    joined = f"{key}_{inner}"
                flat[inner if wrapper and inner not in record | flat else joined] = item
        else:
            flat[key] = value
    return flat
