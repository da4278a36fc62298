"""Values that their own form gives away: numbers, dates, times, addresses and codes."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import Any, NamedTuple

from .lexicon import by_language, data, fold
from .question import Question
from .schema import Schema, accepts, sample
from .spelling import LANGUAGES

ASSUMED_YEAR = 2027  # for "15 March" when the request does not say what day it is

SHAPES = {
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "url": r"https?://[^\s«»\"<>]*[\w/]|(?<![@\w.])(?:[\w-]+\.)+(?:com|org|net|cat|es|io|dev)\b\S*",
    "phone": r"\+?\d(?: ?\d){8,12}",
    "id": r"(?<![\w-])(?=[A-Za-z_-]{0,20}\d)\w+(?:-\w+)*",
    "expression": r"\d[\d.,]{0,20} ?% (?:de|of) \d+(?:[.,]\d+)*"
    r"|(?:sqrt)?[(\d][\d.,() ]*(?:(?:[-+*/^x×÷%]|\*\*)[ (]*\d[\d.,() ]*)+(?<![ .,])",
}
_DIGITS = re.compile(r"#?(\d{1,15}(?:[.,]\d{1,9}){0,4})(?:[a-zº]{0,3}|-[a-z]+)")
_ADDRESS = re.compile(
    r"(?i)\b(?:(?:carrer|calle|c/|avinguda|avenida|av\.|pla[çz]a|passeig|paseo|rambla) "
    r"(?:[^\d?!]{2,40}\d+|[^\d?!,]{2,60})|\d+ [\w ]{2,40} (?:street|road|avenue|st|rd)\b)"
    r"(?-i:(?:,| de) [A-ZÀ-Ú\d]\w+(?: [A-ZÀ-Ú]\w+){0,3}){0,2}"
)
_TIME = re.compile(
    r"(?P<lead>\b(?:a les|a las|a la|les|las|at) )?\b(?P<hour>\d{1,2}|[a-z]+)"
    r"(?:[:.h](?P<minute>\d\d))?(?P<half> (?:i mitja|y media))?(?P<quarter> (?:i quart|y cuarto))?"
    r"(?: ?(?P<part>am|pm|h|del mati|de la manana|de la tard[ae]|del vespre|de la n(?:it|oche)"
    r"|in the (?:morning|afternoon|evening)|tonight))?\b"
)


class Found(NamedTuple):
    """A value, where the question says it (in characters), and how sure that is."""

    value: Any
    start: int
    end: int
    score: float

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def shaped(question: Question, role: str) -> Iterator[Found]:
    for match in re.finditer(SHAPES[role], question.text):
        yield Found(match[0], *match.span(), 3 if role == "id" and match[0].isdigit() else 6)


def addresses(question: Question) -> Iterator[Found]:
    for match in _ADDRESS.finditer(question.text):
        yield Found(match[0].strip(), *match.span(), 5)


def patterned(question: Question, schema: Schema) -> Iterator[Found]:
    """What matches the pattern, as typed or once written as the pattern wants: 42 as `AB-42`."""
    model = sample(schema["pattern"])
    prefix = model.rstrip("0123456789")
    prefix = prefix if prefix.strip("-_") in schema["pattern"] else ""
    words = question.words
    for position, word in enumerate(words):
        for last in words[position : position + 2]:
            text = question.text[word.start : last.end].lstrip("#")
            has_digit = any(letter.isdigit() for letter in text)
            if word.kind == "mark" or not (has_digit or (word is last and word.content)):
                continue
            if word is not last and last.text.islower() and last.kind == "grammar":
                continue
            forms = [text, text.upper(), re.sub("[ -]", "", text.upper()), text.lower()]
            parts = re.fullmatch(r"([A-Za-z]*)[ -]?(\d+)", text)
            if parts and parts[1].lower() in ("", prefix.strip("-_").lower()):
                forms.append(prefix + parts[2])
            for form in forms if word is last or word.kind != "grammar" else []:
                if accepts(schema, form):
                    sure = 4 if text.isdigit() else 6 if has_digit else 1 + 2 * word.capital
                    if has_digit or word.kind != "known" or word.capital:
                        yield Found(form, word.start, last.end, sure + (word is not last))
                    break


def numbers(question: Question) -> Iterator[Found]:
    words, position = question.words, 0
    while position < len(words):
        word = words[position]
        position += 1
        digits = _DIGITS.fullmatch(word.plain)
        if digits and not re.search(r"\d[A-Z]{3}", word.text):  # 1234ABC is a code
            thousands = re.escape("," if question.language == "en" else ".")
            text = re.sub(rf"(?<!^0){thousands}(?=\d{{3}}\b)", "", digits[1]).replace(",", ".")
            sign = -1 if re.search(r"(^|\s)-$", question.text[: word.start][-2:]) else 1
            if text.count(".") < 2:
                yield Found(sign * (float(text) if "." in text else int(text)), *word.span, 3)
        elif word.capital and not word.opens:
            continue  # "Camp Nou"
        elif (value := _spelled(word.plain, question.language)) is not None:
            end = word.end
            while value > 1 and position < len(words):
                skip = words[position].plain in ("y", "and") and value >= 20
                following = words[min(position + skip, len(words) - 1)]
                more = _spelled(following.plain, question.language)
                if more is None or following.kind == "grammar" or not (value >= 20 or more >= 100):
                    break
                value, end = _combine(value, more), following.end
                position += 1 + skip
            # "una" and "nou" are more often an article and an adjective.
            rest = [other.plain for other in words[position : position + 2]]
            doubtful = not word.content or (word.means("create") and len(rest) > 1)
            doubtful = doubtful and rest[:1] not in (["sola"], ["single"])
            yield Found(value, word.start, end, -1 if doubtful else 2.5)


def dates(question: Question, today: date | None) -> Iterator[Found]:
    """Each date; its value is None when it is relative and `today` is not known."""
    text = _aligned(question.text)
    names = calendar("months")
    month, year = f"(?P<month>{'|'.join(names)})", r"(?:,? (?:del? )?(?P<year>\d{4}))?"
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        r"(?<![\d/-])(?P<day>\d\d?)[/-](?P<month>\d\d?)(?:[/-](?P<year>\d{4}))?(?![\d/-])",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:de |d'|of )?{month}\b{year}",
        rf"\b(?P<day>\d\d?)(?= (?:al|i el|y el|to) \d\d? (?:de |d'|of )?{month}\b{year})",
        rf"\b{month} (?P<day>\d\d?)(?:st|nd|rd|th)?\b{year}",
    ):
        for match in re.finditer(pattern, text):
            number = int(match["month"]) if match["month"].isdigit() else names[match["month"]] + 1
            assumed = today.year if today else ASSUMED_YEAR
            try:
                day = date(int(match["year"] or assumed), number, int(match["day"]))
            except ValueError:
                continue
            yield Found(day, *match.span(), 6)
    days, weekdays = calendar("days"), calendar("weekdays")
    relative = "|".join(sorted([*days, *weekdays], key=len, reverse=True))
    for match in re.finditer(rf"(?<!de la )(?<!por la )\b({relative})\b", text):
        value = None
        if today and today.year < date.max.year and match[0] in days:
            value = today + timedelta(days[match[0]] - 1)
        elif today and today.year < date.max.year:
            value = today + timedelta((weekdays[match[0]] - today.weekday() - 1) % 7 + 1)
        yield Found(value, *match.span(), 5)


def times(question: Question) -> Iterator[Found]:
    text = _aligned(question.text)
    for start in (word.start for word in question.words):
        match = _TIME.match(text, start)
        if not match or not (match["lead"] or ":" in match[0] or match["part"] not in (None, "h")):
            continue
        spelled = _spelled(match["hour"], question.language) if match["hour"] != "a" else None
        hour = int(match["hour"]) if match["hour"].isdigit() else spelled
        minute = int(match["minute"] or 0) + 30 * bool(match["half"]) + 15 * bool(match["quarter"])
        if hour is not None and hour < 24 and minute < 60:
            if re.search("pm|tard|vespre|nit|noche|noon|evening|night", match["part"] or ""):
                hour = hour % 12 + 12
            yield Found(f"{hour:02}:{minute:02}", *match.span(), 6 + bool(match["lead"]))


def same_day(word: str, other: str) -> bool:
    """Whether two words name the same weekday or month, in any of the languages."""
    tables = map(calendar, ("weekdays", "months"))
    return any(word in table and table[word] == table.get(other) for table in tables)


def is_spelled(word: str, language: str) -> bool:
    return _spelled(word, language) is not None


def _aligned(text: str) -> str:
    """Folded letter by letter, so that positions still hold."""
    return text.lower() if text.isascii() else "".join(fold(letter)[:1] or "·" for letter in text)


@cache
def calendar(name: str) -> dict[str, int]:
    rows = by_language(fold(data("grammar")["calendar"][name]))
    return {word.replace("_", " "): at for row in rows.values() for at, word in enumerate(row)}


@cache
def _number_words() -> dict[str, dict[str, int]]:
    rows = {int(n): by_language(fold(row)) for n, row in data("grammar")["numbers"].items()}
    return {name: {word: n for n, row in rows.items() for word in row[name]} for name in LANGUAGES}


def _spelled(word: str, language: str) -> int | None:
    """The value of "tres", "vint-i-cinc" or "dos-cents"."""
    total = 0
    parts = word.replace("-i-", "-").split("-")
    for part in parts:
        known = [
            _number_words()[name]
            for name in (LANGUAGES if len(part) > 3 and part != "once" else [language])
        ]
        value = next((table[part] for table in known if part in table), None)
        if value is None or len(parts) > 4:
            return None
        total = _combine(total, value)
    return total


def _combine(total: int, value: int) -> int:
    return total * value if value >= 100 and 0 < total < value else total + value
