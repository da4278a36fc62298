"""What kind of message this is: an order, a question about how, or a question for a thing."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from .fill import Reading
from .lexicon import ENDINGS, LANGUAGES, fold, lexicon, tags
from .words import GLUE, NOTHING, WRITES, Word, any_has, keys_of


def opening(words: Sequence[Word]) -> tuple[list[Word], Word]:
    """The courtesies and particles that it starts with, and the first word that is neither."""
    lead = list(takewhile(lambda word: word.kind == "mark" or word.among(GLUE), words))
    return lead, [*words, NOTHING][len(lead)]


def is_order(words: Sequence[Word]) -> bool:
    """Whether it opens with a verb that changes something, such as "delete"."""
    _, verb = opening(words)
    return verb.among(WRITES) and not verb.has("show") and _commands(words)


def orders(reading: Reading) -> bool:
    """Whether it opens with this tool's verb, as an order, and says what it is about."""
    words, tool = reading.message.words, reading.tool
    lead, verb = opening(words)
    sets_a_value = verb.among(WRITES) and verb in reading.used  # as "turn on" does
    # "Open" and "make" say too little: "open Madrid" is no order to open a ticket.
    nouns = keys_of(word for word in reading.rest if word is not verb)
    has_values = len(reading.values) > verb.has("create")
    about = has_values or nouns & (tool.subject | tool.described | tool.arguments)
    if not tool.slots:  # no value will show what is meant, so its subject must be named
        about = keys_of(words) & tool.subject
    makes_one = verb.has("create") and opening(words[len(lead) + 1 :])[1].among(tool.verbs)
    if verb.among(tool.verbs) or sets_a_value or makes_one:
        return bool(about or not tool.subject) and _commands(words)
    # "I want a table" asks for one as plainly as "book a table" does.
    wants_one = any_has(lead, "wish") and (verb.before.has("a") or verb.kind == "number")
    return bool(wants_one and tool.verbs & tags("book buy create") and words[-1].text != "?")


def asks_how(words: Sequence[Word]) -> bool:
    """How to do something. A bare "how" counts when a verb follows it."""
    return any(w.has("how_to") or (w.has("how") and w.after.among(WRITES)) for w in words)


def asks_which(reading: Reading) -> bool:
    """In "which project has X?" the project is the answer, so X cannot be its name."""
    tool = reading.tool
    words = [word for word in reading.message.words if not word.among(GLUE)]
    asked = any(a.has("what how_many any") and b.among(tool.subject) for a, b in pairwise(words))
    named = [slot for slot in tool.slots if slot.required and slot.name & tags("name id")]
    return asked and any(slot.described & tool.subject for slot in named)


def _commands(words: Sequence[Word]) -> bool:
    """Not a question, nor "the order", "cancelled", "cancellation" or "cancel·lo"."""
    lead, verb = opening(words)
    listed = any(fold(verb.text) in lexicon(language).verbs for language in LANGUAGES)
    in_order_form = listed or not fold(verb.text).endswith(ENDINGS["no_order"])
    sentence_end = next((w.text for w in words[len(lead) :] if w.text in ".?!:"), "")
    asks = sentence_end == "?" and not any_has(lead, "could_you")
    return in_order_form and not asks and not verb.before.has("the mine of")
