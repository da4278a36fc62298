"""Documentation: the passage that holds every word of a question, and a limit that one sets."""

import re
from collections.abc import Sequence
from functools import lru_cache

from . import literals
from .facts import is_number, value_keys
from .results import Passage, Record
from .voice import Voice
from .words import LOGIC, WRITES, Keys, Word, any_has, keys_of, language_of, read, sentences


def closest(words: Sequence[Word], passages: list[Passage]) -> tuple[list[Passage], list[Word]]:
    """The passages that explain most of these words, and the words that they leave."""
    content = [word for word in words if word.is_content]

    def left(passage: Passage) -> list[Word]:
        # A passage that says "open the menu" on the way is not about opening anything.
        keys = _keys(_heading(passage)) | _keys(passage.text) - WRITES
        return [word for word in content if word.among(LOGIC) or not word.among(keys)]

    def rank(passage: Passage) -> tuple[int, int]:
        return len(left(passage)), -sum(word.among(_keys(_heading(passage))) for word in content)

    best = min(passages, key=rank, default=None)
    if not best or 2 * len(left(best)) > len(content) or not content:
        return [], content
    tied = [passage for passage in passages if rank(passage) == rank(best)]
    return ([], content) if left(best) and len(tied) > 1 else (tied, left(best))


def can_answer(words: Sequence[Word], passages: list[Passage]) -> bool:
    """Documentation knows how things work. It does not know who the user is or what they have."""
    asks_for_own = any_has(words, "mine") and any_has(words, "what who when where how_many")
    asks_amount = any_has(words, "how_many") and not re.search(r"\d", passages[0].text)
    general = any_has(words, "how how_to can limit price") or not asks_for_own
    return len(passages) == 1 and general and not asks_amount and not any_has(words, "who")


def cite(passage: Passage, voice: Voice) -> str:
    key = "documented" if language_of(passage.text, voice.language) == voice.language else "abroad"
    text = voice.say(key, text=passage.text, quoted=voice.quote(passage.text))
    return voice.say("source", text=text, source=passage.source) if passage.source else text


def limit_for(
    words: Sequence[Word], record: Record, passages: list[Passage]
) -> tuple[str, float, Passage] | None:
    """A field, its limit and where it is set, when exactly one sentence fits the question."""
    content = [word for word in words if word.is_content and not word.has("exceed")]
    found = []
    for passage in passages:
        for text in sentences(passage.text):
            language = language_of(text, "ca")
            said, keys = read(text, language), _keys(text)
            numbers = [word for word in said if word.kind == "number"]
            fields = [
                key
                for key, value in record.items()
                if is_number(value) and all(_keys(part) & keys for part in key.split("_"))
            ]
            explained = all(word.among(keys | _keys(_heading(passage))) for word in content)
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


@lru_cache(maxsize=2048)
def _keys(text: str) -> Keys:
    return keys_of(read(text, language_of(text, "ca")))
