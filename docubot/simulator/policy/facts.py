"""Sentences that tell what a result holds, beginning with what was asked."""

import re
from dataclasses import dataclass
from typing import Any

from .fields import Record, asked_fields, flattened, is_count, key_senses, unit_of
from .inline import MAX_FIELDS, amount, harmless, inline
from .lexicon import fold, group, suggested
from .phrasing import Voice, capitalised, closed, is_adjective, is_plural
from .question import Question
from .results import field
from .words import language_of, read, senses_of, topics


@dataclass(frozen=True)
class Teller:
    voice: Voice
    question: Question
    noun: str  # what the tool is about, as its name says it
    arguments: Record
    creates: bool = False

    def tell(self, value: Any) -> str:
        if isinstance(value, dict) and value:
            return self._record(value)
        if isinstance(value, list):
            return self._list(self.noun, value, len(value))
        if value in (None, "", {}):
            return self.voice.say("empty")
        if isinstance(value, bool):
            return self.voice.say("yes" if value else "no")
        if not isinstance(value, str) or len(value.split()) < 3:
            return self.voice.sentence("value", value=self.voice.value(value))
        text, warning = harmless(self.voice, value)
        told = closed(self.voice.say("text", value=self.voice.quoted(text))) if text else ""
        return f"{told} {warning}".strip()

    def subject(self, record: Record) -> tuple[str, str | None]:
        """What to call the record, and the field that says so."""
        numbered = next((key for key in record if key_senses(key) & {"id"}), None)
        noun = self.voice.label(self.noun, singular=True)
        if numbered and noun and isinstance(record[numbered], int | str):
            return self.voice.numbered(noun, record[numbered]), numbered
        if (key := field(record, "name")) and isinstance(record[key], str):
            return self.voice.value(record[key]), key
        for name, value in self.arguments.items():
            if key_senses(name) & {"id"} and noun and isinstance(value, int | str):
                return self.voice.numbered(noun, value), None
            if isinstance(value, str) and 0 < len(value.split()) <= 3 and len(self.arguments) < 3:
                same = (key for key in record if fold(str(record[key])[:99]) == fold(value))
                key = next(same, None)
                return (record[key] if key else value), key
        return (self.voice.the(noun) if noun and field(record, "state") else ""), None

    def announces(self, record: Record) -> bool:
        """Whether the record is of something just created, with its new number."""
        return (
            self.creates and len(record) > 1 and "id" in key_senses(self.subject(record)[1] or "")
        )

    def _record(self, record: Record) -> str:
        lists = [key for key, value in record.items() if isinstance(value, list)]
        totals = [k for k in record if k in ("total", "count") and isinstance(record[k], int)]
        if len(lists) == 1 and len(record) == 1 + len(totals):
            items = record[lists[0]]
            noun = self.noun if field(record, "payload") else lists[0]
            return self._list(noun, items, record[totals[0]] if totals else len(items))
        only, *others = record.values()
        wraps = isinstance(only, dict) or field(record, "message") or field(record, "payload")
        if wraps and not others:
            return self.tell(only)
        subject, naming = self.subject(record)
        rest = {key: value for key, value in record.items() if key != naming}
        if not rest:
            return self.voice.sentence("value", value=subject)
        asked = asked_fields(flattened(rest), self.question, key_senses(self.noun))
        broad = (
            not asked
            or not self.question.asks
            and len(asked) < 2
            or field(rest, "state") == asked[0]
        )
        fields = flattened(rest)
        keys = [*asked, *(key for key in fields if broad and key not in asked)][:MAX_FIELDS]
        if broad:
            keys.sort(key=lambda key: key != field(rest, "state"))
        fields = {key: fields[key] for key in keys}
        if self.announces(record):
            fields = dict(sorted(fields.items(), key=lambda item: item[0] == field(rest, "state")))
            told = [self.voice.say("created", subject=subject), *self._sentences("", fields)]
        elif self._is_place(subject):
            first, *told = self._sentences("", fields) or [""]
            told.insert(
                0, self.voice.say("at", subject=subject, text=first[:1].lower() + first[1:])
            )
        else:
            told = self._sentences(subject, fields)
        if not asked and self._wants_more():
            told.insert(0, self.voice.say("not_in_result"))
        return " ".join(told)

    def _is_place(self, subject: str) -> bool:
        places = (value for key, value in self.arguments.items() if "place" in key_senses(key))
        return any(fold(str(place)) == fold(subject) for place in places)

    def _wants_more(self) -> bool:
        """Whether it asks "which" or "how many" of something that the tool is not about."""
        words, own = self.question.words, key_senses(self.noun) | {"status"}
        return any(
            first.means("what", "many")
            and second.senses & group("things")
            and not (second.senses | suggested(second.senses)) & own
            and second.plain not in fold(repr(self.arguments))
            for first, second in zip(words, words[1:], strict=False)
        ) and bool(own & group("things") - {"status"})

    def _sentences(self, subject: str, fields: Record) -> list[str]:
        voice, told = self.voice, list[str]()
        state = field(fields, "state")
        counts = [key for key, value in fields.items() if is_count(key, value)]
        clauses, warnings = list[str](), list[str]()
        for key, value in fields.items():
            if key == state and subject and isinstance(value, str) and is_adjective(value):
                told.append(voice.sentence("state", subject=subject, value=voice.value(value)))
            elif key in counts[:1]:
                items = voice.listing([amount(voice, count, fields[count]) for count in counts])
                phrase = "there_are" if not subject else "also_has" if told or clauses else "has"
                told.append(voice.sentence(phrase, subject=subject, items=items))
            elif key not in counts:
                if isinstance(value, str):
                    value, warning = harmless(self.voice, value)
                    warnings += [warning] * bool(warning)
                clauses.append(self._clause(key, value, "" if told or clauses else subject))
                if subject and not told:  # the first thing asked comes first
                    told.append(closed(capitalised(clauses.pop())))
        long = [clause for clause in clauses if len(clause) > 60]
        short = [clause for clause in clauses if len(clause) <= 60]
        groups = [voice.listing(short[start : start + 3]) for start in range(0, len(short), 3)]
        return [*told, *(closed(capitalised(text)) for text in groups + long), *warnings[:1]]

    def _clause(self, key: str, value: Any, subject: str) -> str:
        voice = self.voice
        bare = voice.label(re.sub("^(is|es|esta)_", "", key))
        until = bare.split(" ")[-1] in ("fins", "hasta", "until")
        if value == []:
            return voice.say("no_items", noun=voice.label(key, singular=True), nouns=bare)
        if (
            isinstance(value, bool)
            and not is_adjective(bare)
            and not re.match("(is|es|esta)_", key)
        ):
            bare, value = voice.quoted(bare.strip("«»“”")), voice.quoted(voice.value(value))
            return voice.say("is", label=voice.the(bare), value=value)
        if isinstance(value, bool) or until:
            phrase = "until" if until else "true" if value else "false"
            text = voice.say(phrase, label=bare, value=voice.value(value)).replace(
                "fins el ", "fins al "
            )
            return voice.say("about", subject=subject, text=text) if subject else text
        unit = unit_of(key)
        number = isinstance(value, int | float) and not key_senses(key) & {"id", "year", "version"}
        bare = voice.label(key.rpartition("_")[0]) if unit and number else bare
        label = voice.the(bare)
        label = voice.say("of", label=label, subject=subject) if subject else label
        if value in (None, "", [], {}):
            return voice.say("absent", label=label)
        if isinstance(value, str) and "title" in key_senses(key):
            return voice.say("is", label=label, value=voice.quoted(value))
        if number:
            return voice.say("measures", label=label, value=f"{voice.value(value)} {unit}".strip())
        plural = is_plural(bare.split(" ")[-1 if voice.language == "en" else 0])
        reads = isinstance(value, str) and key_senses(key) & {"text", "message"}
        return voice.say(
            "reads" if reads else "are" if plural else "is",
            label=label,
            value=inline(self.voice, value),
        )

    def _list(self, noun: str, items: list[Any], total: int) -> str:
        voice = self.voice
        if not items:
            states = [value for value in self.arguments.values() if is_adjective(str(value))]
            one, many = voice.label(noun, singular=True), voice.label(noun)
            if states and is_plural(many):
                return voice.say("none_such", noun=one, nouns=many, state=voice.quoted(states[0]))
            return (
                voice.say("none", noun=one, nouns=many) if is_plural(many) else voice.say("empty")
            )
        if len(items) == total == 1 and isinstance(items[0], dict) and not is_plural(noun):
            return self._record(items[0]) if items[0] else voice.say("empty")
        noun = noun if is_plural(noun.split(" ")[0]) or is_plural(noun) else "resultats"
        wanted = topics(senses_of(self.question.words)) - group("writes") - key_senses(noun)
        states = [
            str(item.get(field(item, "state") or "", "")) if isinstance(item, dict) else ""
            for item in items[:1000]
        ]
        matching = [
            at
            for at, state in enumerate(states)
            if senses_of(read(state, language_of(state))) & wanted
        ]
        counted = amount(voice, noun, total)
        if (
            0 < len(matching) < len(items) == total and not self.arguments
        ):  # "which ones are paused?"
            state, key = states[matching[0]], field(items[matching[0]], "state")
            items = [item for item in items if isinstance(item, dict) and item.get(key) == state]
            items = [{name: item[name] for name in item if name != key} for item in items]
            counted = voice.say(
                "in_state", items=amount(voice, noun, len(items)), state=voice.quoted(state)
            )
            total = len(items)
        phrase = (
            "you_have"
            if self.question.means("my") or "i have" in fold(self.question.text)
            else "there_are"
        )
        return voice.sentence(phrase, items=f"{counted}: {inline(self.voice, items, total)}")
