"""The value that a span gives to an argument, or None where it could be read in two ways."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from .lexicon import ROWS, fold, series
from .spans import Span
from .tools import Slot
from .words import Message, Word

NUMBERS, MONTHS = series("numbers"), series("months")
SYMBOLS = {name: row.split()[0] for name, row in ROWS["between_numbers"].items()}
WEEKDAYS, DAYS_AHEAD = series("weekdays"), series("days_ahead")


def value_of(span: Span, slot: Slot, message: Message) -> Any:
    word, text = span.words[0], message.text_of(span.words)
    if slot.kind == "number" and span.kind == "time":
        hour, _, minute = (clock(word) or "").partition(":")
        return int(hour) if minute == "00" and "#time" in slot.name else None
    if slot.kind == "number":
        found = number(word, message.language)
        fraction = slot.schema["type"] == "integer" and isinstance(found, float)
        scaled = word.after.has("percent") and "decimal" in slot.description
        return None if fraction or scaled else found
    if slot.kind == "date":
        shape = re.search("(?i)[amdy]{2,4}[-/][amdy]{2}[-/][amdy]{2,4}", slot.description)
        iso = not shape or re.fullmatch("(?i)[ay]{4}-mm-dd", shape[0])
        as_said = None if shape or "format" in slot.schema else text
        when = day(word, message.language, message.today) if iso else None
        return str(when) if when else as_said
    if slot.kind == "time":
        return clock(word)
    if span.kind == "sum":
        return expression(message.text, span.words, message.language)
    code = next((code for code in ROWS["codes"] if word.has(code) and len(span.words) == 1), "")
    if code and (slot.has("id") or "ISO" in slot.description or code.isupper()):
        return code
    # "In the format 'City, State'" asks for knowledge that the policy does not have.
    in_two_parts = "format" in slot.description and any("," in shown for shown in slot.examples)
    text = text[1:-1] if span.kind == "quoted" else text
    return None if in_two_parts and "," not in text else text


def number(word: Word, language: str) -> int | float | None:
    text = fold(word.text)
    if text in NUMBERS:
        return NUMBERS[text]
    thousands = "," if language == "en" else "."
    if re.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[.,]\d+)?", text):
        text = text.replace(thousands, "")
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text.replace(",", "."))
    except ValueError:
        return None


def day(word: Word, language: str, today: date | None) -> date | None:
    """A date without its year, or named by its weekday, is the next such day."""
    text = fold(word.text)
    if text in DAYS_AHEAD:
        return today and today + timedelta(DAYS_AHEAD[text])
    if text in WEEKDAYS:
        ahead = today and (WEEKDAYS[text] - today.weekday()) % 7
        return today + timedelta(ahead) if today and ahead else None  # today, or in a week?
    parts = [int(part) for part in re.findall(r"\d+", text)]
    month = next((MONTHS[name] + 1 for name in re.findall("[a-z]+", text) if name in MONTHS), 0)
    with suppress(ValueError):
        if "-" in text:
            return date(*parts)
        if "/" in text:
            return None if language == "en" else date(*parts[::-1])
        if today and len(parts) == 1:
            parts.append(today.year + ((month, parts[0]) < (today.month, today.day)))
        return date(parts[1], month, parts[0]) if parts[1:] else None
    return None


def expression(text: str, words: Sequence[Word], language: str) -> str:
    """Numbers and operators as a program writes them, with the brackets around them."""
    written, position = "", len(text[: words[0].start].rstrip("("))
    for word in words:
        symbol = next((sign for name, sign in SYMBOLS.items() if word.has(name)), None)
        written += text[position : word.start] + (symbol or str(number(word, language)))
        position = word.end
    return written + text[position : len(text) - len(text[position:].lstrip(")"))]


def clock(word: Word) -> str | None:
    text = fold(word.text)
    hour, minute = [*(map(int, re.findall(r"\d+", text))), 0, 0][:2]
    hour = NUMBERS.get(text.split()[0], hour)
    if re.search("pm|tard|vespre|nit|noche", text) and hour < 12:
        hour += 12
    elif hour == 12 and re.search("am|nit|noche", text):
        hour = 0
    return f"{hour:02}:{minute:02}" if hour < 24 and minute < 60 else None
