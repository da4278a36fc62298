"""Documentation: the passage that holds every word of a question, and a limit that one sets."""

import re
from collections.abc import Sequence
from itertools import pairwise

from . import literals
from .intent import asks_how
from .lexicon import (
    language_of,
    tags,
)
from .results import Passage, Record, is_number
from .words import (
    ASKING,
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


def sought(words: Sequence[Word]) -> list[Word]:
    """What to find: "search the documentation" is not part of it."""
    return [word for word in words if word.is_content and not word.has("search docs")]


def closest(words: Sequence[Word], passages: list[Passage]) -> tuple[list[Passage], list[Word]]:
    """The passages that explain most of these words, and the words that they leave."""
    content = sought(words)

    def left(passage: Passage) -> list[Word]:
        # A passage that says "open the menu" on the way is not about opening anything.
        opening = re.match("[^,.]*", passage.text)
        keys = text_keys(f"{_heading(passage)} {opening and opening[0]}")
        keys |= text_keys(passage.text) - tags("create unlock")
        return [word for word in content if word.among(LOGIC) or not word.among(keys)]

    def rank(passage: Passage) -> tuple[int, int]:
        return len(left(passage)), -sum(
            word.among(text_keys(_heading(passage))) for word in content
        )

    best = min(map(rank, passages), default=None)
    tied = [passage for passage in passages if rank(passage) == best]
    missed = left(tied[0]) if tied else content
    # Half of the words will do, unless the other half says that it is about something else.
    unmatched = [word for word in missed if word.kind == "word"]
    spare = (
        len(content)
        - len(missed)
        - len(unmatched)
        - any(word.among(MEANINGS | WRITES) for word in missed)
    )
    worth = tied and (
        len(content) - len(missed) > 1 or rank(tied[0])[1]
    )  # two words, or its heading
    if not content or (missed and (spare < 0 or len(tied) > 1 or not worth)):
        return [], content
    return tied, missed


def can_answer(words: Sequence[Word], passages: list[Passage]) -> bool:
    """Holding a question's words is not enough: it must be about the same action or amount."""
    passage, content = passages[0], sought(words)
    language = language_of(passage.text, "ca")
    said, heading = read(passage.text, language), read(_heading(passage), language)
    action = keys_of(word for word in heading[:1] if word.among(WRITES))
    if asks_how(words):
        return len(passages) == 1 and bool(keys_of(content) & (action or keys_of(heading or said)))
    if (
        keys_of(content) & action
        and words[-1].text == "?"
        and not any(w.among(ASKING) for w in words)
    ):
        return False  # whether it has been done is not how to do it
    counted = [b for a, b in pairwise(words) if a.has("how_many") and b.is_content]
    units = keys_of(b for a, b in pairwise(said) if a.kind == "number") | tags("price")
    # The documentation does not know who the user is or what they have.
    own = any_has(words, "who") or (any_has(words, "mine") and any_has(words, "what when how_many"))
    general = not own or any_has(words, "can limit price")
    return len(passages) == 1 and general and all(word.among(units) for word in counted)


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
