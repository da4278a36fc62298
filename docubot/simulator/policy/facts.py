"""One result, told as labelled facts. A label says no more than the result does."""

from typing import Any

from .lexicon import fold, language_of
from .results import Outcome, Passage, Record, is_number
from .voice import Voice
from .words import field_keys, read_name


class Teller(Voice):
    """A voice that can also tell results."""

    def whole(self, outcome: Outcome) -> str:
        data = outcome.data
        if outcome.state != "done":
            return self._failure(outcome)
        if outcome.tool.writes:
            fields = self._labelled(data if isinstance(data, dict) else {self.say("result"): data})
            return f"{self.say('write_done', action=outcome.tool.name)} {fields}".strip()
        if outcome.passages:
            return " ".join(map(self.passage, outcome.passages))
        if outcome.listing:
            return self.items(outcome, outcome.listing[1])
        if isinstance(data, dict) and data:
            return self.fields(outcome, list(data))
        return self.say("value", value=self.value(data), asked=self._arguments(outcome.input))

    def fields(self, outcome: Outcome, keys: list[str]) -> str:
        """Counts make a sentence, and the other fields follow with their labels."""
        title = self.title(outcome)
        shown = {k: v for k, v in outcome.data.items() if k in keys and k != _naming(outcome)}
        plurals = [key for key in shown if self.label(key).endswith("s")]
        counts = [key for key in plurals if type(shown[key]) is int and shown[key] != 1]
        if not (title and counts):
            return " · ".join(filter(None, [title, self._labelled(shown)]))
        amounts = self.join([f"{shown.pop(key)} {self.label(key)}" for key in counts])
        counted = self.say("has", title=title, items=amounts)
        return f"{counted} {self._labelled(shown)}".strip()

    def items(self, outcome: Outcome, items: list[Any], filters: str = "") -> str:
        """The whole of a list, or the part of it that has the words in `filters`."""
        name, _ = outcome.listing or ("", [])
        # A list that a default has narrowed must say so.
        choices = [s for s in outcome.tool.slots if s.kind == "choice" and s.schema.get("default")]
        asked = {slot.path[-1]: slot.schema["default"] for slot in choices}
        asked |= outcome.input | ({self.say("filter"): filters} if filters else {})
        heading = (self.label(name) or self._noun(outcome)) + self._arguments(asked)
        if not items:
            return self.say("none", heading=heading)
        count, total = len(items), isinstance(outcome.data, dict) and outcome.data.get("total")
        counted = self.say("some", count=count, total=total) if total and total != count else count
        listed = self.join([self._item(item) for item in items])
        return _sentence(self.say("items", heading=heading, count=counted, items=listed))

    def passage(self, passage: Passage) -> str:
        own = language_of(passage.text, self.language) == self.language
        text = self.say("documented" if own else "abroad", text=passage.text)
        return self.say("source", text=text, source=passage.source) if passage.source else text

    def title(self, outcome: Outcome) -> str:
        """What a record is about: its name, its kind and number, or what was asked for."""
        key = _naming(outcome)
        fields = {key: outcome.data[key]} if key else outcome.input
        if len(fields) != 1:
            return self._arguments(outcome.input).strip(" ()")
        [(key, value)] = fields.items()
        if not str(value).isdecimal():
            return str(value)
        # "number" does not say what is numbered, and "account" does.
        kind = self._noun(outcome) if field_keys(key) & {"#id", "#name"} else self.label(key)
        return f"{kind.capitalize()} {value}"

    def _failure(self, outcome: Outcome) -> str:
        cause = outcome.cause
        if outcome.tool.writes:
            phrase = "write_failed" if outcome.state == "absent" else f"write_{outcome.state}"
            told = self.say(phrase, action=outcome.tool.name, asked=self._arguments(outcome.input))
            return f"{told} {cause}".strip()
        if not cause:
            return self.say("bare_error")
        # An error that does not repeat what was looked up could seem to be about anything.
        unsaid = [v for v in outcome.input.values() if is_number(v) and str(v) not in cause]
        asked = f" ({self._noun(outcome)} {self.value(unsaid)})" if unsaid else ""
        return f"{self.say('read_failed', asked=asked)} {cause}"

    def _item(self, item: Any) -> str:
        if not isinstance(item, dict) or len(item) < 2:
            return self.value(item)
        [(_, first), *others] = item.items()
        plain = {"#status", "#title", "#name"}  # these need no label
        more = [self.value(v) if field_keys(k) & plain else self.field(k, v) for k, v in others]
        return f"{self.value(first)} ({', '.join(more)})"

    def _labelled(self, record: Record) -> str:
        return " ".join(_sentence(self.field(key, value)) for key, value in record.items())

    def _arguments(self, arguments: Record) -> str:
        return f" {self.value(arguments)}" if arguments else ""

    def _noun(self, outcome: Outcome) -> str:
        """The last word of a tool's name, after its verb, is usually what it returns."""
        words = read_name(outcome.tool.name, self.language)
        return self.label(words[-1].text) if words[1:] else self.say("result")


def _naming(outcome: Outcome) -> str | None:
    """The field that names a record: the one that it was asked for by, or else its name."""
    record = outcome.data
    for key, value in outcome.input.items():
        names_it = field_keys(key) & {"#name", "#id", "#place"}
        if names_it and key in record and fold(str(record[key])) == fold(str(value)):
            return key
    return next((key for key in record if "#name" in field_keys(key)), None)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
