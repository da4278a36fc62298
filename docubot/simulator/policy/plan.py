"""What a message asks for, and the calls that follow from it."""

from dataclasses import dataclass, field, replace
from typing import Any

from .fill import Reading, fill
from .lexicon import ROWS, forms
from .results import Outcome
from .tools import Tool
from .weights import MOST_LOOKUPS
from .words import LOGIC, content

TOPICS = ROWS["writes"] | ROWS["meanings"] | ROWS["values"]

Call = tuple[str, dict[str, Any]]


@dataclass
class Plan:
    readings: list[Reading] = field(default_factory=list)
    nearest: Reading | None = None  # with none: the one that came closest
    rivals: list[Tool] = field(default_factory=list)  # or the tools that fit equally well


def calls_for(reading: Reading, outcomes: list[Outcome]) -> list[Call]:
    """The search and the list that a reading rests on, and its own calls once it has its values."""
    search, lister = reading.search, reading.lister
    calls = [(search.name, _query(reading, search))] if search else []
    if lister:
        calls.append((lister.name, fill(lister, reading.message).inputs()[0]))
        [slot] = reading.missing
        rows = [row for outcome in outcomes if outcome.tool is lister for row in outcome.rows]
        if items := [row[slot.path[-1]] for row in rows if slot.path[-1] in row]:
            reading = replace(reading, values=reading.values | {slot: items})
    if not reading.missing and len(inputs := reading.inputs()) <= MOST_LOOKUPS:
        calls += [(reading.tool.name, arguments) for arguments in inputs]
    return calls


def _query(reading: Reading, search: Tool) -> dict[str, Any]:
    """The content words, and their usual forms in the language of the documentation."""
    terms: list[str] = []
    for word in content(reading.rest):
        if not word.among(LOGIC) and not word.has("exceed search docs"):
            usual = [
                forms(row, search.language)[0] for name, row in TOPICS.items() if word.has(name)
            ]
            if reading.message.language == search.language or not usual:
                usual = [word.text, *(form for form in usual if form[:3] != word.text[:3])]
            terms += usual
    [slot] = [slot for slot in search.slots if slot.required]
    return {slot.path[-1]: " ".join(dict.fromkeys(terms)) or reading.message.text}
