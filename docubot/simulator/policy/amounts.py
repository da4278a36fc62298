"""The numbers of a question, as an argument with a unit would take them."""

import re
from collections.abc import Iterator

from .lexicon import Senses
from .literals import Found, calendar, numbers
from .question import Question

_UNITS = (
    {"second": 1, "minute": 60, "time": 3600, "date": 86_400, "week": 604_800},
    {"cm": 1, "metre": 100, "km": 100_000},
    {"gram": 1, "kg": 1000},
)
_HALF = ("mig", "mitja", "meitat", "medio", "media", "mitad", "half")

_AND_A_HALF = re.compile(r"( \w+)? (i mig|i mitja|y medi[oa]|and a half)\b")
_QUARTER_HOUR = re.compile(r"(?i)\bun (quart d.|cuarto de )hora")


def amounts(question: Question, unit: Senses) -> Iterator[Found]:
    """Each number, with a time, a length or a weight converted to the argument's own unit."""
    yield from _implied(question, unit)
    for found in [*_halves(question, unit), *numbers(question)]:
        more = _AND_A_HALF.match(question.text, found.end)
        found = found._replace(value=found.value + 0.5, score=3) if more else found
        yield _converted(question, found, unit)


def _implied(question: Question, unit: Senses) -> Iterator[Found]:
    months, ordinals = calendar("months"), calendar("ordinals")
    for word in question.words:
        if "month" in unit and word.plain in months:
            yield Found(months[word.plain] + 1, *word.span, 6)
        elif (place := ordinals.get(word.plain, ordinals.get(word.plain[:-1]))) is not None:
            yield Found(place + 1, *word.span, 0)
        elif re.fullmatch(r"\d{1,6}[xd/]\d{1,6}(x\d{1,6})?|[qt]\d", word.plain):  # 8x3, 3d6, Q4
            for part in re.finditer(r"\d+", word.text):
                yield Found(int(part[0]), word.start + part.start(), word.start + part.end(), 2.5)
    if "minute" in unit and (quarter := _QUARTER_HOUR.search(question.text)):
        yield Found(15, *quarter.span(), 6)


def _halves(question: Question, unit: Senses) -> Iterator[Found]:
    added = {match.end() for match in _AND_A_HALF.finditer(question.text)}
    for word in question.words:
        if word.plain in _HALF and word.end not in added:
            yield Found(50 if "percent" in unit else 0.5, *word.span, 1.5)


def _converted(question: Question, found: Found, unit: Senses) -> Found:
    sizes, wanted = next(((u, u[name]) for u in _UNITS for name in u if name in unit), ({}, 0))
    after = next((w for w in question.words if w.start >= found.end and w.plain != "an"), None)
    said = next((size for name, size in sizes.items() if after and after.means(name)), wanted)
    # Nobody gives minutes in days: those are the days of something else.
    if not after or said == wanted or ("second" in sizes and not 1 / 60 <= said / wanted <= 3600):
        return found
    value = found.value * said / wanted
    return Found(int(value) if value.is_integer() else value, found.start, after.end, 4)
