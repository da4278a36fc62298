"""Word: the answer that the results support, or what they hold under the simulator's mark."""

import re
from dataclasses import dataclass, field
from typing import Any

from . import passages as documentation
from .conversation import Conversation
from .facts import describe, enumerate_items, field_keys, is_number, title_of, value_keys
from .fill import Reading
from .plan import Plan, Request
from .results import Outcome, Passage, Record, passages_in
from .spans import Message
from .tools import Tool, is_write
from .voice import MARK, Voice
from .words import ASKING, LOGIC, Keys, Word, any_has, read_name

OPERATIONS: dict[str, Any] = {"most": max, "least": min, "total": sum}


@dataclass
class Answer:
    text: str
    unexplained: list[Word] = field(default_factory=list)
    doubt: str = ""  # a sentence that says why the text may not answer the question


class Writer:
    def __init__(self, conversation: Conversation, tools: list[Tool], voice: Voice) -> None:
        self.conversation, self.voice = conversation, voice
        self.tools = {tool.name: tool for tool in tools}

    def answer(self, plan: Plan, outcomes: list[Outcome]) -> str:
        """Every write and every failure is told, whether or not the message asked for it."""
        answers, untold = [], list(outcomes)
        every_call = [call for request in plan.requests for call in request.calls(outcomes)]
        for request in plan.requests:
            planned = request.calls(outcomes)
            # A script may have called the same tool in other words.
            others = [call for call in every_call if call not in planned]
            own = [
                o for o in outcomes if o.name in dict(planned) and (o.name, o.input) not in others
            ]
            untold = [outcome for outcome in untold if outcome not in own]
            answer = self._answer(request, own)
            if (
                len(own) < len(planned)
                and not request.search
                and all(o.state == "done" for o in own)
            ):
                answer.doubt = self.voice.say("incomplete")
            answers.append(answer)
        answers += [Answer(self.tell(outcome)) for outcome in untold]
        if not plan.requests and any(self._is_data(outcome) for outcome in outcomes):
            answers[0].doubt = self.voice.say("unsure_of_question")
        return self.marked(answers)

    def from_documents(self, message: Message) -> Answer:
        return self._from_passages(message, list(passages_in(self.conversation.documents)))

    def tell(self, outcome: Outcome) -> str:
        """One result, whole."""
        say, action = self.voice.say, f"`{outcome.name}`"
        if outcome.state != "done":
            cause = (
                outcome.data if isinstance(outcome.data, str) else self.voice.value(outcome.data)
            )
            if self._writes(outcome):
                opening = say(
                    f"write_{outcome.state}".replace("absent", "failed"),
                    action=action + self._arguments(outcome),
                )
            else:
                opening = say("read_failed" if outcome.has_cause else "bare_error")
            return f"{opening} {cause.strip()[:2000]}" if outcome.has_cause else opening
        if self._writes(outcome):
            data = outcome.data if isinstance(outcome.data, dict) else {say("result"): outcome.data}
            return f"{say('write_done', action=action)} {describe(data, '', self.voice)}".strip()
        if outcome.passages:
            return " ".join(documentation.cite(passage, self.voice) for passage in outcome.passages)
        if outcome.listing:
            return enumerate_items(outcome, outcome.listing[1], self._noun(outcome), self.voice)
        if isinstance(outcome.data, dict) and outcome.data:
            return self._fields(outcome, list(outcome.data))
        return say("value", value=self.voice.value(outcome.data), asked=self._arguments(outcome))

    def _answer(self, request: Request, outcomes: list[Outcome]) -> Answer:
        reading, say = request.reading, self.voice.say
        found = [o for o in outcomes if request.search and o.name == request.search.name]
        passages = [
            p for o in found for p in o.passages or passages_in(str(o.data) * (o.state == "done"))
        ]
        if not reading:
            if failed := [o for o in found if o.state not in ("done", "absent")]:
                return Answer(" ".join(dict.fromkeys(map(self.tell, failed))))
            return self._from_passages(request.message, passages)
        looked_up = [o for o in outcomes if o.name == reading.tool.name]
        told = " ".join(self.tell(o) for o in (outcomes if found else looked_up or outcomes))
        if reading.tool.writes or not all(map(self._is_data, outcomes)):
            guessed = self.voice.join([self.voice.quote(text) for text in reading.guessed])
            doubt = say("guessed", words=guessed) if guessed and not reading.tool.writes else ""
            return Answer(told, reading.unexplained, doubt)
        records = [o for o in looked_up if isinstance(o.data, dict) and not o.listing]
        if found:
            compared = [self._against_limit(request, reading, o, passages) for o in records]
            if compared and all(compared):
                return Answer(" ".join(compared))
            return Answer(told, doubt=say("cannot_reason"))
        if records and len(records) == len(looked_up):
            return self._from_records(request, reading, records) or Answer(
                told, doubt=say("cannot_reason")
            )
        if len(looked_up) == 1 and looked_up[0].rows:
            return self._from_list(reading, looked_up[0])
        return Answer(told, reading.unexplained)

    def _from_records(
        self, request: Request, reading: Reading, records: list[Outcome]
    ) -> Answer | None:
        words = reading.rest
        fields = frozenset().union(*(field_keys(key) for o in records for key in o.data))
        left = [word for word in reading.unexplained if not word.among(fields) or word.among(LOGIC)]
        asked = _asked_fields(
            [w for w in words if not w.among(reading.tool.subject)], records[0].data
        )
        if any_has(words, "most least total") and len(records) > 1:
            if not all(word.has("most least than total or") for word in left):
                return None
            return self._worked_out(words, records, asked)
        if request.lister:
            matching = [o for o in records if all(_holds(o.data, word) for word in left)]
            records, left = (matching, []) if matching else (records, left)
        else:  # "is it paused?" is answered by the whole record, which has the word
            left = [word for word in left if not any(_holds(o.data, word) for o in records)]
        if left or not any(word.among(ASKING) for word in words) or any_has(words, "status"):
            asked = []
        if not _fits(words, [records[0].data[key] for key in asked or records[0].data]):
            return None
        return Answer(" ".join(self._fields(o, asked or list(o.data)) for o in records), left)

    def _from_list(self, reading: Reading, outcome: Outcome) -> Answer:
        rows = outcome.rows
        fields = frozenset().union(*map(field_keys, rows[0]))
        content = [
            w for w in reading.rest if w.is_content and not w.among(reading.tool.named | fields)
        ]
        filters = [word for word in content if any(_holds(row, word) for row in rows)]
        left = [
            word
            for word in reading.unexplained
            if word in content and word not in filters and not word.has("total")
        ]
        kept = [row for row in rows if all(_holds(row, word) for word in filters)]
        if left or not kept or len(kept) == len(rows):
            return Answer(self.tell(outcome), left or (filters if not kept else []))
        asked = " ".join(word.text for word in filters)
        narrowed = Outcome(
            outcome.name, outcome.input | {self.voice.say("filter"): asked}, "done", outcome.data
        )
        return Answer(enumerate_items(narrowed, kept, self._noun(outcome), self.voice))

    def _from_passages(self, message: Message, passages: list[Passage]) -> Answer:
        best, left = documentation.closest(message.words, passages)
        text = " ".join(documentation.cite(passage, self.voice) for passage in best)
        if not best:
            words = self.voice.join([self.voice.quote(word.text) for word in left])
            return Answer("", doubt=self.voice.say("undocumented", words=words))
        sure = left or documentation.can_answer(message.words, best)
        return Answer(text, left, "" if sure else self.voice.say("unsure_of_passage"))

    def _worked_out(
        self, words: list[Word], records: list[Outcome], asked: list[str]
    ) -> Answer | None:
        """The largest, the smallest or the sum of one field."""
        amounts = [o.data.get(asked[0]) for o in records] if len(asked) == 1 else [None]
        operations = [name for name in OPERATIONS if any_has(words, name)]
        if not all(map(is_number, amounts)) or len(operations) > 1:
            return None
        result = OPERATIONS[operations[0]](amounts)
        titles = [
            self._title(o) for o, amount in zip(records, amounts, strict=True) if amount == result
        ]
        label, value = self.voice.label(asked[0]), self.voice.value(result)
        verdict = self.voice.say(
            operations[0], label=label, value=value, titles=self.voice.join(titles)
        )
        return Answer(" ".join([verdict, *(self._fields(o, asked) for o in records)]))

    def _against_limit(
        self, request: Request, reading: Reading, outcome: Outcome, passages: list[Passage]
    ) -> str:
        words = reading.rest
        about = [word for word in words if not word.among(reading.tool.subject)]
        limit = any_has(words, "exceed") and documentation.limit_for(about, outcome.data, passages)
        if not limit:
            return ""
        key, maximum, passage = limit
        amount = f"{self.voice.value(outcome.data[key])} {self.voice.label(key)}"
        verdict = "over" if outcome.data[key] > maximum else "under"
        said = self.voice.say(verdict, title=self._title(outcome), amount=amount, limit=maximum)
        return f"{said} {documentation.cite(passage, self.voice)}"

    def marked(self, answers: list[Answer]) -> str:
        text = "\n\n".join(dict.fromkeys(answer.text for answer in answers if answer.text))
        words = [word for answer in answers for word in answer.unexplained]
        doubts = [self.voice.not_understood(words), *(answer.doubt for answer in answers)]
        if not any(doubts):
            return text
        found = (
            self.voice.say("found", text=text) if text else self.voice.examples(self.tools.values())
        )
        opening = " ".join(filter(None, [MARK, *dict.fromkeys(doubts), found]))
        return f"{opening}\n\n{self.voice.say('real_model')}"

    def _fields(self, outcome: Outcome, keys: list[str]) -> str:
        title = title_of(outcome.data, outcome.input)
        shown = {key: outcome.data[key] for key in keys if key in outcome.data and key != title}
        return describe(shown, self._title(outcome), self.voice)

    def _title(self, outcome: Outcome) -> str:
        key = title_of(outcome.data, outcome.input)
        values = [outcome.data[key]] if key else list(outcome.input.values())[:1]
        if len(outcome.input) > 1 and not key or not values or not isinstance(values[0], str | int):
            return self._arguments(outcome).strip(" ()")
        is_name = isinstance(values[0], str) and not any(map(str.isdigit, values[0]))
        return (
            str(values[0])
            if is_name
            else f"{self.voice.label(self._noun(outcome)).capitalize()} {values[0]}".strip()
        )

    def _arguments(self, outcome: Outcome) -> str:
        return f" {self.voice.value(outcome.input)}" if outcome.input else ""

    def _noun(self, outcome: Outcome) -> str:
        """The last word of a tool's name, after its verb, is usually what it returns."""
        words = read_name(outcome.name, self.voice.language)
        return words[-1].text if len(words) > 1 else ""

    def _writes(self, outcome: Outcome) -> bool:
        tool = self.tools.get(outcome.name)
        return tool.writes if tool else is_write(outcome.name)

    def _is_data(self, outcome: Outcome) -> bool:
        return outcome.state == "done" and not self._writes(outcome)


def _holds(record: Record, word: Word) -> bool:
    return not word.among(LOGIC) and word.among(value_keys(record))


def _asked_fields(words: list[Word], record: Record) -> list[str]:
    """The fields that a word names, less those that another field matches better."""
    hits: dict[str, Keys] = {
        key: frozenset(
            word.text for word in words if word.is_content and word.among(field_keys(key))
        )
        for key in record
    }
    return [
        key for key, own in hits.items() if own and not any(own < other for other in hits.values())
    ]


def _fits(words: list[Word], values: list[Any]) -> bool:
    """Whether there is a value of the kind that the question word asks for."""
    texts = [value for value in values if isinstance(value, str)]
    kinds = {
        "how_many": any(re.search(r"\d", str(v)) or isinstance(v, list) for v in values),
        "when": any(re.search(r"\d[-:/]\d", text) for text in texts),
        "who": bool(texts),
    }
    return all(found for name, found in kinds.items() if any_has(words, name))
