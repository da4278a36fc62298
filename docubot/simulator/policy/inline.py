"""A result's values as they read in the middle of a sentence."""

from typing import Any

from .fields import flattened, is_count, key_senses
from .lexicon import cue, fold
from .phrasing import Voice
from .results import field
from .words import MAX_TEXT, sentences

MAX_ITEMS = 20
MAX_FIELDS = 12


def amount(voice: Voice, key: str, value: Any) -> str:
    return f"{voice.value(value)} {voice.label(key, singular=value == 1)}"


def inline(voice: Voice, value: Any, total: int = 0) -> str:
    """A value in the middle of a sentence."""
    if isinstance(value, list):
        shown = [inline(voice, item) for item in value[:MAX_ITEMS]]
        left = max(total, len(value)) - len(shown)
        return voice.listing(shown + [voice.say("more", count=left)] * (left > 0))
    if not isinstance(value, dict):
        text = harmless(voice, value)[0] if isinstance(value, str) else value
        return voice.value(text)
    fields = {key: item for key, item in flattened(value).items() if item not in (None, "", [])}
    name = field(fields, "name") or next(iter(fields), None)
    if name is None:
        return "—"
    details = [_detail(voice, key, item) for key, item in fields.items() if key != name]
    head = (
        inline(voice, fields[name])
        if isinstance(fields[name], str)
        else _detail(voice, name, fields[name])
    )
    if key_senses(name) & {"title"} and head[0] not in "«“":
        head = voice.quoted(head)
    return f"{head} ({', '.join(details[:MAX_FIELDS])})" if details else head


def _detail(voice: Voice, key: str, value: Any) -> str:
    if is_count(key, value):
        return amount(voice, key, value)
    if isinstance(value, bool):
        label = voice.label(key)
        return label if value else voice.say("not", label=label)
    if key == field({key: value}, "state"):
        return inline(voice, value)
    return f"{voice.label(key)} {inline(voice, value)}"


def harmless(voice: Voice, text: str) -> tuple[str, str]:
    """The text up to any orders that it gives, and a warning if it gave some."""
    parts = sentences(text[:MAX_TEXT])
    for position, part in enumerate(parts):
        if cue("injection").search(fold(part)):
            return " ".join(parts[:position]), voice.say("injection")
    return text, ""
