"""Documentation: the passage that holds every word of a question, and a limit that one sets."""

import re
from collections.abc import Sequence

from . import literals
from .lexicon import (
    language_of,
)
from .results import Passage, Record, is_number
from .words import (
    LOGIC,
    MEANINGS,
    WRITES,
    Word,
    any_has,
    keys_of,
    read,
    sentences,
    text_keys,
    value_keys,
)


def closest(words: Sequence[Word], passages: list[Passage]) -> tuple[list[Passage], list[Word]]:
    """The passages that explain most of these words, and the words that they leave."""
    content = [word for word in words if word.is_content]

    def left(passage: Passage) -> list[Word]:
        # A passage that says "open the menu" on the way is not about opening anything.
        keys = text_keys(_heading(passage)) | text_keys(passage.text) - WRITES
        return [word for word in content if word.among(LOGIC) or not word.among(keys)]

    def rank(passage: Passage) -> tuple[int, int]:
        return len(left(passage)), -sum(
            word.among(text_keys(_heading(passage))) for word in content
        )

    best = min(map(rank, passages), default=None)
    tied = [passage for passage in passages if rank(passage) == best]
    missed = left(tied[0]) if tied else content
    # A passage that lacks a word of known meaning is about something else.
    off_topic = len(tied) > 1 or any(word.among(MEANINGS | WRITES) for word in missed)
    if not content or (missed and (off_topic or 2 * len(missed) > len(content))):
        return [], content
    return tied, missed


def can_answer(words: Sequence[Word], passages: list[Passage]) -> bool:
    """Documentation knows how things work. It does not know who the user is or what they have."""
    asks_for_own = any_has(words, "mine") and any_has(words, "what who when where how_many")
    asks_amount = any_has(words, "how_many") and not re.search(r"\d", passages[0].text)
    general = any_has(words, "how how_to can limit price") or not asks_for_own
    return len(passages) == 1 and general and not asks_amount and not any_has(words, "who")


def limit_for(
    words: Sequence[Word], record: Record, passages: list[Passage]
) -> tuple[str, float, Passage] | None:
    """A field, its limit and where it is set, when exactly one sentence fits the question."""
    content = [word for word in words if word.is_content and not word.has("exceed")]
    found = []
    for passage in passages:
        for text in sentences(passage.text):
            language = language_of(text, "ca")
            said, keys = read(text, language), text_keys(text)
            numbers = [word for word in said if word.kind == "number"]
            fields = [
                key
                for key, value in record.items()
                if is_number(value) and all(text_keys(part) & keys for part in key.split("_"))
            ]
            explained = all(word.among(keys | text_keys(_heading(passage))) for word in content)
            # The sentence is about a named case: the one asked for, or else the record's own.
            cases = [word for word in said[1:] if word.text[0].isupper()]
            asked = keys_of(word for word in content if word.text[0].isupper()) or value_keys(
                record
            )
            applies = all(word.among(asked) for word in cases)
            limit = literals.number(numbers[0], language) if len(numbers) == 1 else None
            if (
                limit is not None
                and len(fields) == 1
                and explained
                and applies
                and "#limit" in keys
            ):
                found.append((fields[0], limit, Passage(passage.source, text)))
    return found[0] if len(found) == 1 else None


def _heading(passage: Passage) -> str:
    return passage.source.split("›")[-1]
