"""Documentation: the passage that holds every word of a question, and a limit that one sets."""

import re
from collections.abc import Sequence

from . import literals
from .intent import asks_how
from .lexicon import language_of, tags
from .results import Passage, Record, is_number, value_keys
from .words import ASKING, LOGIC, MEANINGS, WRITES, Message, Word, keys_of, sentences, text_keys


def sought(words: Sequence[Word]) -> list[Word]:
    """What to find: "search the documentation" is not part of it."""
    return [word for word in words if word.is_content and not word.has("search docs")]


def closest(words: Sequence[Word], passages: list[Passage]) -> tuple[Passage | None, list[Word]]:
    """The one passage that explains most of these words, and the words that it leaves."""
    content = sought(words)

    def left(passage: Passage) -> list[Word]:
        # A passage that says "open the menu" on the way is not about opening anything.
        keys = text_keys(f"{passage.heading} {re.split('[,.]', passage.text)[0]}")
        keys |= text_keys(passage.text) - tags("create unlock")
        return [word for word in content if word.among(LOGIC) or not word.among(keys)]

    def rank(passage: Passage) -> tuple[int, int]:
        heading = text_keys(passage.heading)
        return len(left(passage)), -sum(word.among(heading) for word in content)

    best = min(map(rank, passages), default=(0, 0))
    tied = [passage for passage in passages if rank(passage) == best]
    if len(tied) != 1 or not content:
        return None, content
    missed = left(tied[0])
    # Half of the words will do, unless the other half says that it is about something else.
    held = sum(word.kind != "number" for word in content if word not in missed)
    off_topic = bool(keys_of(missed) & (MEANINGS | WRITES))
    against = sum(word.kind == "word" for word in missed) + off_topic
    enough = held >= against and (held > 1 or best[1])  # or its heading
    return (tied[0], missed) if enough or not missed else (None, content)


def can_answer(message: Message, passage: Passage) -> bool:
    """Holding a question's words is not enough: it must be about the same action or amount."""
    words, language = message.words, language_of(passage.text, "ca")
    said, heading = Message(passage.text, language).words, Message(passage.heading, language).words
    asked, action = keys_of(sought(words)), keys_of(w for w in heading[:1] if w.among(WRITES))
    if asks_how(words):
        return bool(asked & (action or keys_of(heading or said)))
    if action and not asked & (action | keys_of(said) - keys_of(heading)):
        return False  # "change the plan" is not about everything that has to do with a plan
    if asked & action and words[-1].text == "?" and not any(word.among(ASKING) for word in words):
        return False  # whether it has been done is not how to do it
    counted = [word for word in words if word.before.has("how_many") and word.is_content]
    units = keys_of(word for word in said if word.before.kind == "number") | tags("price")
    # The documentation does not know who the user is or what they have.
    own = message.has("who") or (message.has("mine") and message.has("what when how_many"))
    return (not own or message.has("can limit price")) and all(w.among(units) for w in counted)


def limit_for(
    words: Sequence[Word], record: Record, passages: list[Passage]
) -> tuple[str, float, Passage] | None:
    """A field, its limit and where it is set, when exactly one sentence fits the question."""
    content = [word for word in words if word.is_content and not word.has("exceed")]
    # A sentence is about a named case: the one asked for, or else the record's own.
    asked = keys_of(word for word in content if word.text[0].isupper()) or value_keys(record)
    amounts, found = [key for key, value in record.items() if is_number(value)], []
    for passage, text in ((p, sentence) for p in passages for sentence in sentences(p.text)):
        language = language_of(text, "ca")
        said, keys = Message(text, language).words, text_keys(text)
        numbers = [literals.number(word, language) for word in said if word.kind == "number"]
        fields = [key for key in amounts if all(text_keys(part) & keys for part in key.split("_"))]
        explained = all(word.among(keys | text_keys(passage.heading)) for word in content)
        applies = all(word.among(asked) for word in said[1:] if word.text[0].isupper())
        match numbers, fields:
            case [int() | float() as limit], [key] if explained and applies and "#limit" in keys:
                found.append((key, limit, Passage(passage.source, text)))
    return found[0] if len(found) == 1 else None
