"""Fill: read a message as a call to one tool, and see which words that leaves unexplained."""

from dataclasses import dataclass, field
from typing import Any

from . import spans, weights
from .lexicon import Keys, fold, tags
from .literals import DAYS_AHEAD
from .offers import Offer, listed_offers, span_offers
from .schema import placeholder
from .spans import Message
from .tools import Slot, Tool
from .words import FILLERS, GLUE, LOGIC, OPERATORS, Word, any_has, keys_of

COMPARING = "most least soonest or"


@dataclass
class Reading:
    tool: Tool
    message: Message
    values: dict[Slot, list[Any]] = field(default_factory=dict)
    used: set[int] = field(default_factory=set)  # the positions of the words that are values
    guessed: list[str] = field(default_factory=list)

    @property
    def missing(self) -> list[Slot]:
        return [slot for slot in self.tool.slots if slot.required and slot not in self.values]

    @property
    def rest(self) -> list[Word]:
        """The words that are not values."""
        return [word for at, word in enumerate(self.message.words) if at not in self.used]

    @property
    def unexplained(self) -> list[Word]:
        words = self.message.words
        return [w for at, w in enumerate(words) if at not in self.used and not self._explains(at)]

    @property
    def score(self) -> int:
        tool, total = self.tool, weights.IN_ARGUMENT * len(self.values)
        for word in self.rest:
            total += max(
                weights.IN_NAME * word.among(tool.named),
                weights.IN_DESCRIPTION * word.among(tool.described),
                weights.IN_ARGUMENT * word.among(tool.arguments),
            )
            total += weights.AS_SPELT * (
                word.is_content and fold(word.text) in tool.name.split("_")
            )
        return total

    def inputs(self, *, complete: bool = False) -> list[dict[str, Any]]:
        """One input for each of the things named; `complete` makes up what is required."""
        count = max([1, *(len(found) for slot, found in self.values.items() if not slot.many)])
        inputs = []
        for n in range(count):
            arguments: dict[str, Any] = {}
            for slot in filter(self.values.__contains__, self.tool.slots):
                parent, found = arguments, self.values[slot]
                for key in slot.path[:-1]:
                    parent = parent.setdefault(key, {})
                parent[slot.path[-1]] = found if slot.many else found[min(n, len(found) - 1)]
            inputs.append(_completed(self.tool.schema, arguments, complete))
        return inputs

    def _explains(self, at: int) -> bool:
        tool, word = self.tool, self.message.words[at]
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
            return at + 1 in self.used
        if word.kind == "date":  # one that it cannot place in the calendar is asked for again
            today = DAYS_AHEAD.get(fold(word.text)) == 0 and "#current" in tool.described
            return today or any(slot.kind == "date" for slot in self.missing)
        if word.has("percent") and at - 1 in self.used:
            return any(slot.has("percent") or "100" in slot.description for slot in self.values)
        if word.has("new create" if tool.writes else "current get search list"):
            return True
        return word.among(tool.named | tool.described | tool.arguments)


def fill(
    tool: Tool,
    message: Message,
    taken: Keys = frozenset(),
    *,
    wanted: list[Slot] | None = None,
    forced: bool = False,
) -> Reading:
    """`taken` holds other tools' words, which are no names. `wanted` limits the arguments."""
    reading, words, slots = Reading(tool, message), message.words, wanted or tool.slots
    known = tool.named | tool.described | tool.arguments
    stated = spans.stated(words, known)
    offers = [*listed_offers(tool, slots, message)]
    free = set(range(len(words))) - {at for offer in offers for at in offer.span.positions}
    loose = [*spans.phrase(words, free, known)]
    if not forced and not any_has(words, "how_to"):
        free -= {at for span in stated for at in span.positions}
        loose += spans.guesses(words, free, known | taken)
    offers += span_offers(tool, slots, message, [*spans.tails(words), *stated, *loose])
    _assign(reading, offers)
    if not tool.writes:  # a look-up's extras are off until they are asked for
        reading.values |= {slot: [False] for slot in reading.missing if slot.kind == "flag"}
    return reading


def _assign(reading: Reading, offers: list[Offer]) -> None:
    """Give out the values, the surest first. One that is a toss-up goes to no argument."""
    left = offers
    while left := [
        offer
        for offer in left
        if offer.slot not in reading.values and reading.used.isdisjoint(offer.span.positions)
    ]:
        best = max(map(_sureness, left))
        top = sorted((o for o in left if _sureness(o) == best), key=lambda o: o.span.first)
        if not (offer := _settled(top, reading.tool)):
            left = [other for other in left if other.span != top[0].span]
            continue
        listed = _listed_with(offer, left, reading)
        reading.values[offer.slot] = [item.value for item in listed]
        for item in listed:
            reading.used.update(item.span.positions)
            led = reading.message.words[item.span.first - 1].among(reading.tool.leads)
            if item.span.kind == "guess" and item.evidence < weights.EXAMPLE and not led:
                reading.guessed.append(item.value)
        _join_place(offer, offers, reading)


def _sureness(offer: Offer) -> tuple[int, bool, bool, int]:
    length = len(offer.span.positions) if offer.slot.kind == "text" else 1
    return offer.evidence, offer.slot.required, offer.span.kind != "guess", length


def _settled(top: list[Offer], tool: Tool) -> Offer | None:
    """Among offers with equal evidence, one that is not a matter of luck."""
    first = top[0]
    if not first.evidence and not first.slot.required:
        alike = [slot for slot in tool.slots if slot.kind == first.slot.kind or not slot.required]
        return first if len(alike) == 1 else None
    names = [slot for slot in tool.slots if slot.kind == "name"]
    if tool.writes and len(names) > 1 and sum(o.slot is first.slot for o in top) > 1:
        return first if first.slot.many or first.slot not in names else None
    for offer in top:
        if not any(other.span == offer.span and other.slot is not offer.slot for other in top):
            return offer
    rivals = [offer for offer in top if offer.span == first.span]
    if all(offer.slot.kind == "text" for offer in rivals):  # a title in quotes, and then a body
        return rivals[-1 if first.span.kind == "tail" else 0]
    # The numbers of a calculation come in the order of its arguments.
    return first if first.span.kind == "number" and not tool.writes else None


def _listed_with(offer: Offer, offers: list[Offer], reading: Reading) -> list[Offer]:
    """The offer with its fellows in "A, B and C", unless other arguments are waiting for them."""
    words, slot = reading.message.words, offer.slot
    fellows = [o for o in offers if o.slot is slot and o.span.kind == offer.span.kind]
    if offer.span.kind == "name" and not reading.tool.slots[1:] and any_has(words, COMPARING):
        return fellows
    chains: list[list[Offer]] = []
    for item in sorted(fellows, key=lambda o: o.span.first):
        gap = words[chains[-1][-1].span.last + 1 : item.span.first] if chains else ()
        joins = any(word.text == "," or word.has("and") for word in gap[:1])
        if joins and all(word.among(GLUE) for word in gap[1:]):
            chains[-1].append(item)
        else:
            chains.append([item])
    [chain] = [chain for chain in chains if any(item is offer for item in chain)]
    closed = any_has(words[chain[0].span.last : chain[-1].span.first], "and")
    # Lists in two arguments could be paired or crossed.
    crossed = any(len(found) > 1 and not s.many for s, found in reading.values.items())
    crossed |= any(s.kind == slot.kind for s in reading.missing if s is not slot)
    crossed |= reading.tool.writes and not slot.has("id") and slot.kind in ("number", "text")
    return chain if slot.many or (closed and not crossed) else [offer]


def _join_place(offer: Offer, offers: list[Offer], reading: Reading) -> None:
    """In "Paris, France" the second name is part of the place, if no argument asks for it."""
    words, after = reading.message.words, offer.span.last + 2
    following = [o for o in offers if o.span.first == after and o.span.kind == "name"]
    if not following or after in reading.used or words[after - 1].text != ",":
        return
    wanted = any(o.slot.name & tags("country status") for o in following)
    if offer.slot.has("place") and offer.span.kind == "name" and not wanted:
        last = following[0].span.last
        reading.values[offer.slot] = [reading.message.between(offer.span.first, last)]
        reading.used.update(range(after, last + 1))


def _completed(schema: dict[str, Any], arguments: dict[str, Any], invent: bool) -> dict[str, Any]:
    for key, child in schema.get("properties", {}).items():
        needed = key in schema.get("required", []) and key not in arguments
        if isinstance(arguments.get(key), dict):
            _completed(child, arguments[key], invent)
        elif needed and (invent or child["nullable"] or child["type"] == "object"):
            arguments[key] = placeholder(child)
    return arguments
