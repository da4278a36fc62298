"""What a message asks for, and the calls that follow from it."""

from dataclasses import dataclass, field, replace
from typing import Any

from .fill import Reading, fill
from .lexicon import ROWS, forms
from .results import Outcome
from .spans import Message
from .tools import Tool
from .weights import MOST_LOOKUPS
from .words import LOGIC

TOPICS = ROWS["writes"] | ROWS["meanings"] | ROWS["values"]

Call = tuple[str, dict[str, Any]]


@dataclass
class Request:
    """One thing that a message asks for, and the tools that serve it."""

    message: Message
    reading: Reading | None = None
    search: Tool | None = None  # the documentation must explain what the reading leaves
    lister: Tool | None = None  # it gives the items for the reading's missing argument

    @property
    def incomplete(self) -> bool:
        return bool(self.reading and self.reading.missing)

    @property
    def lacking(self) -> bool:
        """Only the user can give what is missing."""
        return self.incomplete and not self.lister

    def calls(self, outcomes: list[Outcome]) -> list[Call]:
        calls = [(self.search.name, self._query(self.search))] if self.search else []
        reading = self.reading
        if reading and self.lister:
            calls.append((self.lister.name, fill(self.lister, self.message).inputs()[0]))
            [slot] = reading.missing
            rows = [row for o in outcomes if o.name == self.lister.name for row in o.rows]
            if items := [row[slot.path[-1]] for row in rows if slot.path[-1] in row]:
                reading = replace(reading, values=reading.values | {slot: items})
        if reading and not reading.missing and len(inputs := reading.inputs()) <= MOST_LOOKUPS:
            calls += [(reading.tool.name, arguments) for arguments in inputs]
        return calls

    def _query(self, search: Tool) -> dict[str, Any]:
        """The content words, and their usual forms in the language of the documentation."""
        terms: list[str] = []
        for word in self.reading.rest if self.reading else self.message.words:
            if word.is_content and not word.among(LOGIC) and not word.has("exceed search docs"):
                usual = [forms(r, search.language)[0] for n, r in TOPICS.items() if word.has(n)]
                if self.message.language == search.language or not usual:
                    usual = [word.text, *(form for form in usual if form[:3] != word.text[:3])]
                terms += usual
        [slot] = [slot for slot in search.slots if slot.required]
        return {slot.path[-1]: " ".join(dict.fromkeys(terms)) or self.message.text}


@dataclass
class Plan:
    requests: list[Request] = field(default_factory=list)
    nearest: Reading | None = None  # with no request: the reading that came closest
    rivals: list[Tool] = field(default_factory=list)  # or the tools that fit equally well
