"""Fill: read a message as a call to one tool, and see which words that leaves unexplained."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from . import spans, weights
from .lexicon import Keys, fold, tags
from .literals import DAYS_AHEAD
from .offers import Offer, listed_offers, span_offers
from .schema import instance
from .tools import Slot, Tool
from .words import FILLERS, GLUE, LOGIC, OPERATORS, Message, Word, any_has, keys_of


@dataclass
class Reading:
    """One thing that a message asks of a tool."""

    tool: Tool
    message: Message
    values: dict[Slot, list[Any]] = field(default_factory=dict)
    used: set[Word] = field(default_factory=set)  # the words that are values
    guessed: bool = False  # one of them is only an unknown word
    lister: Tool | None = None  # it gives the items for the missing argument
    search: Tool | None = None  # the documentation must explain the words that are left

    @property
    def missing(self) -> list[Slot]:
        return [slot for slot in self.tool.slots if slot.required and slot not in self.values]

    @property
    def lacking(self) -> bool:
        """Only the user can give what is missing."""
        return bool(self.missing) and not self.lister and self.tool is not self.search

    @property
    def rest(self) -> list[Word]:
        """The words that are not values."""
        return [word for word in self.message.words if word not in self.used]

    @property
    def unexplained(self) -> list[Word]:
        return [word for word in self.rest if not self._explains(word)]

    @property
    def score(self) -> int:
        tool, total = self.tool, weights.IN_ARGUMENT * len(self.values)
        for word in self.rest:
            total += max(
                weights.IN_NAME * word.among(tool.named),
                weights.IN_DESCRIPTION * word.among(tool.described),
                weights.IN_ARGUMENT * word.among(tool.arguments),
            )
            if word.is_content and fold(word.text) in tool.name.split("_"):
                total += weights.AS_SPELT
        return total

    def inputs(self) -> list[dict[str, Any]]:
        """One input for each of the things named. What is still missing is made up."""
        lists = {s.path: [found] if s.many else found for s, found in self.values.items()}
        return [
            instance(
                self.tool.schema, {path: found[n % len(found)] for path, found in lists.items()}
            )
            for n in range(max(map(len, lists.values()), default=1))
        ]

    def _explains(self, word: Word) -> bool:
        tool = self.tool
        if word.among(LOGIC) and (tool.writes or not word.has("logic")):
            return False
        if word.among(OPERATORS) and not word.among(tool.named | tool.described):
            # "Multiply 6 by 7" says it twice, and a room of "3 per 5" is no product.
            others = keys_of(other for other in self.message.words if other is not word)
            about_its_subject = word.has("glue") and others & tool.subject - OPERATORS
            return word.among(others) or bool(about_its_subject)
        if word.kind == "mark" or word.among(GLUE if tool.writes else FILLERS):
            return True
        if word.has("saying"):
            return word.after in self.used
        if word.kind == "date":  # one that it cannot place in the calendar is asked for again
            today = DAYS_AHEAD.get(fold(word.text)) == 0 and "#current" in tool.described
            return today or any(slot.kind == "date" for slot in self.missing)
        if word.has("percent") and word.before in self.used:
            return any(slot.has("percent") or "100" in slot.description for slot in self.values)
        implied = word.has("new create" if tool.writes else "current get search list")
        return implied or word.among(tool.known)


def fill(
    tool: Tool, message: Message, taken: Keys | None = frozenset(), wanted: list[Slot] | None = None
) -> Reading:
    """`taken` holds the words that are no names; with None, no name is guessed."""
    reading, words, slots = Reading(tool, message), message.words, wanted or tool.slots
    offers = [offer for slot in slots for offer in listed_offers(tool, slot, message)]
    free = [word for word in words if not any(word in offer.span.words for offer in offers)]
    stated = [*spans.stated(words, tool.known)]
    found = [*spans.tail(words), *stated, *spans.phrase(free, tool.known)]
    if taken is not None:
        free = [word for word in free if not any(word in span.words for span in stated)]
        found += spans.guesses(free, tool.known | taken)
    offers += [offer for slot in slots for offer in span_offers(tool, slot, message, found)]
    _assign(reading, offers)
    if not tool.writes:  # a look-up's extras are off until they are asked for
        reading.values |= {slot: [False] for slot in reading.missing if slot.kind == "flag"}
    return reading


def _assign(reading: Reading, offers: list[Offer]) -> None:
    """Give out the values, the surest first. One that is a toss-up goes to no argument."""
    left = sorted(offers, key=lambda offer: offer.span.words[0].start)
    while left:
        best = max(map(_sureness, left))
        top = [offer for offer in left if _sureness(offer) == best]
        if not (offer := _settled(top, reading.tool)):
            left = [other for other in left if other.span != top[0].span]
            continue
        listed = [_with_region(item, left, reading) for item in _listed_with(offer, left, reading)]
        reading.values[offer.slot] = [item.value for item in listed]
        for _, span, evidence, _ in listed:
            reading.used.update(span.words)
            shown = evidence >= weights.EXAMPLE or span.words[0].before.among(reading.tool.leads)
            reading.guessed |= span.kind == "guess" and not shown
        left = [other for other in left if other.slot is not offer.slot]
        left = [other for other in left if reading.used.isdisjoint(other.span.words)]


def _sureness(offer: Offer) -> tuple[int, bool, bool, int]:
    return offer.evidence, offer.slot.required, offer.span.kind != "guess", len(offer.span.words)


def _settled(top: list[Offer], tool: Tool) -> Offer | None:
    """Among offers with equal evidence, one that is not a matter of luck."""
    first = top[0]
    if not first.evidence and not first.slot.required:
        alike = [slot for slot in tool.slots if slot.kind == first.slot.kind or not slot.required]
        return first if len(alike) == 1 else None
    several_names = sum(slot.kind == "name" for slot in tool.slots) > 1
    if tool.writes and several_names and sum(offer.slot is first.slot for offer in top) > 1:
        return None
    for offer in top:
        if sum(other.span == offer.span for other in top) == 1:
            return offer
    rivals = [offer for offer in top if offer.span == first.span]
    if all(offer.slot.kind == "text" for offer in rivals):  # a title in quotes, and then a body
        return rivals[-1 if first.span.kind == "tail" else 0]
    # The numbers of a calculation come in the order of its arguments.
    return first if first.span.kind == "number" and not tool.writes else None


def _listed_with(offer: Offer, offers: list[Offer], reading: Reading) -> list[Offer]:
    """The offer with its fellows in "A, B and C", unless other arguments are waiting for them."""
    tool, slot = reading.tool, offer.slot
    fellows = [o for o in offers if o.slot is slot and o.span.kind == offer.span.kind]
    compares = reading.message.has("most least soonest or")
    if compares and offer.span.kind == "name" and len(tool.slots) == 1:
        return fellows
    gaps = [a.span.words[-1].through(b.span.words[0])[1:-1] for a, b in pairwise(fellows)]
    if not gaps or not all(map(_joins, gaps)):
        return [offer]
    # Lists in two arguments could be paired or crossed.
    crossed = any(len(found) > 1 and not s.many for s, found in reading.values.items())
    crossed |= any(s.kind == slot.kind for s in reading.missing if s is not slot)
    crossed |= tool.writes and not slot.has("id") and slot.kind in ("number", "text")
    return fellows if slot.many or (any_has(gaps[-1], "and") and not crossed) else [offer]


def _joins(gap: tuple[Word, ...]) -> bool:
    opens = any(word.text == "," or word.has("and") for word in gap[:1])
    return opens and all(word.among(GLUE) for word in gap[1:])


def _with_region(offer: Offer, offers: list[Offer], reading: Reading) -> Offer:
    """In "Paris, France" the second name is part of the place, if no argument asks for it."""
    slot, (words, kind), comma = offer.slot, offer.span, offer.span.words[-1].after
    following = [o for o in offers if o.span.words[0].before is comma and o.span.kind == "name"]
    wanted = any(o.slot.name & tags("country status") for o in following)
    if wanted or not (following and comma.text == "," and kind == "name" and slot.has("place")):
        return offer
    words += (comma, *following[0].span.words)
    return Offer(slot, spans.Span(words, kind), offer.evidence, reading.message.text_of(words))
