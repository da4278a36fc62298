"""Filling a tool's arguments from one question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from . import choices, literals
from .amounts import amounts
from .likeness import PEOPLE, PLACES, PROPER
from .literals import Found
from .names import names, quotations
from .neighbours import support
from .question import Question
from .schema import accepts
from .slots import FREE_TEXT, Slot
from .texts import free_text
from .tools import Tool
from .words import Word

# Roles take their words in this order, so that a date's digits are not read as a quantity.
ROUNDS = (
    ("email", "url", "phone", "date", "time", "pattern", "expression"),
    ("enum", "code", "boolean"),
    ("number", "id", "address"),
    ("name",),
)
ENOUGH_IF_REQUIRED, ENOUGH_IF_OPTIONAL = 1.0, 3.8
MAX_VALUES = 20
TRIED = 8  # values for each argument, and ways to share them out


@dataclass
class Filling:
    """The values that a question gives for each argument; several mean a list, or several calls."""

    tool: Tool
    question: Question
    today: date | None = None
    values: dict[Slot, list[Found]] = field(default_factory=dict)

    @property
    def missing(self) -> list[Slot]:
        return [slot for slot in self.tool.slots if slot.required and slot not in self.values]

    def is_free(self, word: Word) -> bool:
        return self._untaken(*word.span)

    def complete(self) -> "Filling":
        for roles in ROUNDS:
            self._assign([slot for slot in self.tool.slots if slot.role in roles])
        texts = [slot for slot in self.tool.slots if slot.role in FREE_TEXT]
        for slot in sorted(texts, key=lambda slot: (not slot.required, slot.role != "title")):
            if found := free_text(self.question, self.tool, slot, self.is_free):
                self.values[slot] = [found]
        written = [self.values[slot][0] for slot in texts if slot in self.values]
        for slot in self.missing:
            if slot.role in FREE_TEXT and written:  # one phrase is both title and text
                self.values[slot] = [written[0]._replace(score=0)]
            elif slot.role == "boolean":
                told = bool(self.tool.action) and choices.is_told(self.question, slot)
                self.values[slot] = [Found(told, 0, 0, 0)]
            elif slot.role == "enum" and (value := choices.catch_all(slot)) is not None:
                self.values[slot] = [Found(value, 0, 0, 0)]
        return self

    def forget_guesses(self) -> None:
        self.values = {s: v for s, v in self.values.items() if s.role != "name" or v[0].score > 3.2}

    def _untaken(self, start: int, end: int) -> bool:
        taken = (found for values in self.values.values() for found in values)
        return not any(found.overlaps(start, end) for found in taken)

    def _assign(self, slots: list[Slot]) -> None:
        """Shares out stretches of the question so that, together, they fit the arguments best."""
        offers = {slot: self._offers(slot) for slot in slots if slot not in self.values}
        shares: list[tuple[float, dict[Slot, Found]]] = [(0, {})]
        for slot in offers:
            enough = self._enough(slot, slots)
            good = [f._replace(score=score) for score, f in offers[slot] if score >= enough]
            shares += [
                (total + _worth(slot, found, share), share | {slot: found})
                for total, share in shares
                for found in good[:TRIED]
                if not any(other.overlaps(found.start, found.end) for other in share.values())
            ]
            shares = sorted(shares, key=lambda pair: -pair[0])[:TRIED]
        self.values |= {slot: [found] for slot, found in shares[0][1].items()}
        for slot in shares[0][1]:
            if slot.role != "boolean":
                self._extend(slot, [f for score, f in offers[slot] if min(score, f.score) > 0])

    def _offers(self, slot: Slot) -> list[tuple[float, Found]]:
        offers = [
            (found.score + support(self.question, self.tool, slot, found), found)
            for found in self._candidates(slot)
        ]
        return sorted(offers, key=lambda offer: (-offer[0], offer[1].start))

    def _enough(self, slot: Slot, slots: list[Slot]) -> float:
        if slot.required:
            return ENOUGH_IF_REQUIRED
        if sum(not other.required for other in slots) == 1:  # what is left can be nothing else
            return {"number": 2.5, "name": 2.9}.get(slot.role, ENOUGH_IF_OPTIONAL)
        return ENOUGH_IF_OPTIONAL

    def _extend(self, slot: Slot, others: list[Found]) -> None:
        """Adds the values listed beside the chosen one: "X, Y and Z"."""
        chosen = self.values[slot]
        for _ in range(MAX_VALUES):
            for found in others:
                beside = self._listed(slot, chosen[-1], found) or self._listed(
                    slot, found, chosen[0]
                )
                beside = beside or (found.score >= 2.3 and self._takes_any_name(slot))
                floor = 2 if slot.senses & PROPER or chosen[0].score >= 4 else 1.2
                alike = slot.many or found.score >= min(chosen[0].score - 2, floor)
                alike = alike and (slot.many or self._ends_item(found))
                repeats = slot.many and slot.role == "number"
                new = repeats or all(found.value != other.value for other in chosen)
                if beside and alike and new and self._untaken(*found[1:3]):
                    chosen.append(found)
                    chosen.sort(key=lambda value: value.start)
                    break
            else:
                return

    def _ends_item(self, found: Found) -> bool:
        """Not a verb after a comma: "about X, what do I say?"."""
        before = [word for word in self.question.words if word.end <= found.start][-2:]
        interrupted = any(word.means("filler", "what") for word in before)
        return found.score >= 3 or not (interrupted and "," in self.question.text[: found.start])

    def _takes_any_name(self, slot: Slot) -> bool:
        """A look-up by name is made for every name: "is X further on than Y?"."""
        alone = (
            len(self.tool.slots) == 1 and not self.tool.action and not self.question.means("not")
        )
        return alone and slot.role == "name" and self.question.compares

    def _listed(self, slot: Slot, first: Found, second: Found) -> bool:
        if first.end > second.start or second.start - first.end > 40:
            return False
        between = [w for w in self.question.words if first.end <= w.start < second.start]
        joins = any(word.text == "," or word.means("and") for word in between)
        together = slot.many or self.question.compares
        joins = joins or (together and any(word.means("with") for word in between))
        joins = joins or (slot.many and slot.role != "name" and not between)
        same = slot.senses | self.tool.subject
        return joins and all(
            word.kind in ("grammar", "mark") or word.senses & same for word in between
        )

    def _candidates(self, slot: Slot) -> Iterator[Found]:
        for found in self._raw_candidates(slot):
            if found.value is not None and self._untaken(*found[1:3]):
                yield found

    def _raw_candidates(self, slot: Slot) -> Iterator[Found]:
        question = self.question
        others = self.tool.subject.union(*(o.senses for o in self.tool.slots if o is not slot))
        match slot.role:
            case "enum":
                yield from choices.options(question, slot, self.tool.subject, others)
            case "code":
                yield from choices.codes(question, slot)
            case "boolean":
                yield from choices.truth(question, slot, others)
            case "number":
                for found in amounts(question, slot.senses):
                    whole = isinstance(found.value, int) or slot.schema["type"] == "number"
                    # Out of range, it is still what the user said: the application must check it.
                    fits = accepts(slot.schema, found.value)
                    whole = fits if "enum" in slot.schema else whole
                    if whole and not (found.score < 0 and "id" in slot.senses):
                        yield found._replace(score=found.score - (not fits))
            case "date":
                yield from self._dates(slot)
            case "time":
                yield from literals.times(question)
            case "pattern":
                yield from literals.patterned(question, slot.schema)
            case "address":
                yield from literals.addresses(question)
                yield from quotations(question)
            case "name":
                yield from names(question, self.tool, slot, self.is_free)
                if slot.senses & PEOPLE:
                    yield from literals.shaped(question, "email")
                if slot.senses & PLACES:
                    yield from literals.addresses(question)
            case _:
                yield from list(literals.shaped(question, slot.role)) or self._names_instead(slot)

    def _names_instead(self, slot: Slot) -> Iterator[Found]:
        """A required address, formula or code may be given as a name: "Anna", "NaCl", "VIP"."""
        if slot.role in ("email", "expression", "id") and slot.required:
            for found in names(self.question, self.tool, slot, self.is_free):
                fits = found.value.isupper() if slot.role == "id" else "format" not in slot.schema
                if fits and found.score >= 4:
                    yield found

    def _dates(self, slot: Slot) -> Iterator[Found]:
        exact = "format" in slot.schema or re.search("(?i)-MM|ISO", slot.description)
        timed = slot.schema.get("format") == "date-time" or "time" in slot.label
        timed = timed or bool(re.search("(?i)HH:MM|ISO.*T", slot.description))
        hour = next((found.value for found in literals.times(self.question)), "00:00")
        days = list(literals.dates(self.question, self.today))
        if "when" in slot.label and not exact:  # a moment, in the user's own words
            if parts := [*days[:1], *list(literals.times(self.question))[:1]]:
                start, end = min(part.start for part in parts), max(part.end for part in parts)
                yield Found(self.question.text[start:end], start, end, 5)
            return
        for found in days:
            if found.value:
                zone = "Z" if "format" in slot.schema else ""
                yield found._replace(
                    value=f"{found.value}T{hour}:00{zone}" if timed else str(found.value)
                )
            elif not exact:
                yield found._replace(value=self.question.text[found.start : found.end])


def _worth(slot: Slot, found: Found, earlier: dict[Slot, Found]) -> float:
    """Required arguments come first, and values tend to be said in the schema's order."""
    in_order = all(other.start < found.start for other in earlier.values())
    return found.score + (4 if slot.required else -1.5) + 0.3 * in_order
