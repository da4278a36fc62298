"""A result's data as labelled facts. A label says no more than the result does."""

from typing import Any

from .results import Outcome, Record
from .voice import Voice
from .words import Keys, fold, keys_of, language_of, read, read_name


def field_keys(key: str) -> Keys:
    return keys_of(read_name(key, language_of(key.replace("_", " "), "ca")))


def value_keys(record: Record) -> Keys:
    texts = [value for value in record.values() if isinstance(value, str) and len(value) < 200]
    return keys_of(word for text in texts for word in read(text, language_of(text, "ca")))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def title_of(record: Record, asked_by: Record) -> str | None:
    """The field that names a record: the one it was asked for by, or else a name or a number."""
    for key, value in asked_by.items():
        names_it = field_keys(key) & {"#name", "#id", "#place"}
        if names_it and fold(str(record.get(key))) == fold(str(value)):
            return key
    return next((key for key in record if "#name" in field_keys(key)), None)


def describe(record: Record, title: str, voice: Voice) -> str:
    """Counts make a sentence, and the other fields follow with their labels."""
    counts = {
        key: f"{voice.value(value)} {voice.label(key)}"
        for key, value in record.items()
        if title and type(value) is int and value != 1 and voice.label(key).endswith("s")
    }
    fields = [
        f"{voice.label(key)}: {voice.value(value)}"
        for key, value in record.items()
        if key not in counts
    ]
    rest = " ".join(_sentence(text) for text in fields)
    if counts:
        has = voice.say("has", title=title, items=voice.join(list(counts.values())))
        return f"{has} {rest}".strip()
    return f"{title} · {rest}" if title and rest else rest or title


def enumerate_items(outcome: Outcome, items: list[Any], noun: str, voice: Voice) -> str:
    """`items` is the whole of the result's list, or the part of it that was asked for."""
    name, everything = outcome.listing or ("", [])
    total = outcome.data.get("total") if isinstance(outcome.data, dict) else None
    filters = "; ".join(f"{voice.label(k)}: {voice.value(v)}" for k, v in outcome.input.items())
    heading = voice.label(name or noun) or voice.say("results")
    heading += f" ({filters})" if filters else ""
    if not items:
        return voice.say("none", heading=heading)
    count = str(len(items))
    if is_number(total) and total != len(everything) and items is everything:
        count = voice.say("some", count=count, total=total)
    return _sentence(
        voice.say(
            "items",
            heading=heading,
            count=count,
            items=voice.join([_item(i, voice) for i in items]),
        )
    )


def _item(item: Any, voice: Voice) -> str:
    if not isinstance(item, dict) or len(item) < 2:
        return voice.value(item)
    first, *others = item.items()
    details = [
        voice.value(value)
        if field_keys(key) & {"#status", "#title", "#name"}
        else f"{voice.label(key)}: {voice.value(value)}"
        for key, value in others
    ]
    return f"{voice.value(first[1])} ({', '.join(details)})"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
