"""What kind of message this is: an order, a question about how, or a question for a thing."""

from collections.abc import Sequence
from itertools import pairwise

from .fill import Reading
from .lexicon import ENDINGS, LANGUAGES, fold, lexicon, tags
from .words import GLUE, NOTHING, WRITES, Word, any_has, keys_of


def opening(words: Sequence[Word]) -> Word:
    """The first word that is no courtesy or particle."""
    found = (word for word in words if word.kind != "mark" and not word.among(GLUE))
    return next(found, NOTHING)


def is_order(words: Sequence[Word]) -> bool:
    """Whether it opens with a verb that changes something, such as "delete"."""
    verb = opening(words)
    return verb.among(WRITES) and not verb.has("show") and _commands(verb, words)


def orders(reading: Reading) -> bool:
    """Whether it opens with this tool's verb, as an order, and says what it is about."""
    words, tool = reading.message.words, reading.tool
    verb = opening(words)
    sets_a_value = verb.among(WRITES) and verb not in reading.rest  # as "turn on" does
    # "Open" and "make" say too little: "open Madrid" is no order to open a ticket.
    nouns = keys_of(word for word in reading.rest if word is not verb)
    about = nouns & (tool.subject | tool.described | tool.arguments) or not tool.subject
    about = about or len(reading.values) > verb.has("create")
    if not tool.slots:  # no value will show what is meant, so its subject must be named
        about = not tool.subject or keys_of(words) & tool.subject
    makes_one = verb.has("create") and opening(words[words.index(verb) + 1 :]).among(tool.verbs)
    if verb.among(tool.verbs) or sets_a_value or makes_one:
        return bool(about and _commands(verb, words))
    # "I want a table" asks for one as plainly as "book a table" does.
    before = [word for word in words if word.end <= verb.start]
    wants_one = any_has(before, "wish") and (any_has(before[-1:], "a") or verb.kind == "number")
    return bool(wants_one and tool.verbs & tags("book buy create") and words[-1].text != "?")


def asks_how(words: Sequence[Word]) -> bool:
    """How to do something. A bare "how" counts when a verb follows it."""
    how_verb = any(a.has("how") and b.among(WRITES) for a, b in pairwise(words))
    return how_verb or any_has(words, "how_to")


def asks_which(reading: Reading) -> bool:
    """In "which project has X?" the project is the answer, so X cannot be its name."""
    tool = reading.tool
    words = [word for word in reading.message.words if not word.among(GLUE)]
    asked = any(a.has("what how_many any") and b.among(tool.subject) for a, b in pairwise(words))
    named = [slot for slot in tool.slots if slot.required and slot.name & tags("name id")]
    return asked and any(slot.described & tool.subject for slot in named)


def _is_order_form(verb: Word) -> bool:
    """Not "cancelled", "cancellation" or "cancel·lo"."""
    listed = any(fold(verb.text) in lexicon(language).verbs for language in LANGUAGES)
    return listed or not fold(verb.text).endswith(ENDINGS["no_order"])


def _commands(verb: Word, words: Sequence[Word]) -> bool:
    before = [word for word in words if word.end <= verb.start]
    sentence_end = next((w.text for w in words[len(before) :] if w.text in ".?!:"), "")
    asks = sentence_end == "?" and not any_has(before, "could_you")
    is_noun = any_has(before[-1:], "the mine of")
    return _is_order_form(verb) and not asks and not is_noun
