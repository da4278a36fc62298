"""Word: the answer that the results support, or what they hold under the simulator's mark."""

import re
from dataclasses import dataclass, field
from typing import Any

from . import passages as documentation
from .facts import Teller
from .fill import Reading
from .plan import Plan, calls_for
from .results import Outcome, Passage, Record, is_number, passages_in, value_keys
from .tools import Tool, unknown
from .words import ASKING, LOGIC, Message, Word, any_has, content, field_keys

OPERATIONS: dict[str, Any] = {"most": max, "least": min, "soonest": min, "total": sum}


@dataclass
class Answer:
    text: str
    unexplained: list[Word] = field(default_factory=list)
    doubt: str = ""  # the name of a phrase that says why the text may not be the answer


@dataclass
class Writer:
    tools: list[Tool]
    voice: Teller

    def answer(self, plan: Plan, outcomes: list[Outcome]) -> str:
        """Every write and every failure is told, whether or not the message asked for it."""
        answers, untold = [], outcomes
        every_call = [call for reading in plan.readings for call in calls_for(reading, outcomes)]
        for reading in plan.readings:
            planned = calls_for(reading, outcomes)
            others = [call for call in every_call if call not in planned]
            # By name, because a script may have called the same tool in other words.
            own = [
                o
                for o in untold
                if o.tool.name in dict(planned) and (o.tool.name, o.input) not in others
            ]
            untold = [outcome for outcome in untold if outcome not in own]
            answers.append(self._answer(reading, own))
            if len(own) < len(planned) and all(outcome.state == "done" for outcome in own):
                answers[-1].doubt = "incomplete"
        answers += [Answer(self.voice.whole(outcome)) for outcome in untold]
        if not plan.readings and any(outcome.is_data for outcome in outcomes):
            answers[0].doubt = "unsure_of_question"
        return self.text(answers)

    def text(self, answers: list[Answer]) -> str:
        found = "\n\n".join(dict.fromkeys(answer.text for answer in answers if answer.text))
        words = [word for answer in answers for word in answer.unexplained]
        doubts = [self.voice.say(answer.doubt) for answer in answers if answer.doubt]
        if not (words or doubts):
            return found
        rest = self.voice.say("found", text=found) if found else self.voice.examples(self.tools)
        blamed = self.voice.not_understood(unknown(words, self.tools))
        if not (blamed or doubts):
            doubts = [self.voice.say("unsure_of_question")]
        return self.voice.marked(blamed, *doubts, rest)

    def from_passages(self, message: Message, passages: list[Passage]) -> Answer:
        # The documentation is all about the product that the search's description names.
        product = frozenset().union(*(tool.described for tool in self.tools if tool.searches_docs))
        words = [w for w in message.words if not (w.text.istitle() and w.among(product))]
        best, left = documentation.closest(words, passages)
        elsewhere = any(word.among(tool.subject) for word in left for tool in self.tools)
        if not best or elsewhere or not documentation.can_answer(message, best):
            return Answer("", doubt="undocumented")
        return Answer(self.voice.passage(best), left)

    def _answer(self, reading: Reading, outcomes: list[Outcome]) -> Answer:
        looked_up = [outcome for outcome in outcomes if outcome.tool is reading.tool]
        searches = [outcome for outcome in outcomes if outcome.tool is reading.search]
        texts = [str(o.data) for o in searches if o.state == "done" and not o.passages]
        passages = [*(p for o in searches for p in o.passages), *passages_in("\n\n".join(texts))]
        told = " ".join(dict.fromkeys(map(self.voice.whole, [*looked_up, *searches] or outcomes)))
        if reading.tool is reading.search:
            searched = all(outcome.state in ("done", "absent") for outcome in searches)
            return self.from_passages(reading.message, passages) if searched else Answer(told)
        if not all(outcome.is_data for outcome in outcomes):
            return Answer(told, doubt="guessed" if reading.guessed else "")
        if not all(_fits(reading.rest, _cells(o)) for o in looked_up if o.listing):
            return Answer(told, doubt="cannot_reason")
        if len(looked_up) == 1 and looked_up[0].rows:
            return self._from_list(reading, looked_up[0])
        if not looked_up or not all(isinstance(o.data, dict) and not o.listing for o in looked_up):
            return Answer(told, reading.unexplained)
        if searches:
            answer = self._against_limit(reading, looked_up, passages)
        elif any_has(reading.rest, " ".join(OPERATIONS)) and len(looked_up) > 1:
            answer = self._worked_out(reading, looked_up)
        else:
            answer = self._from_records(reading, looked_up, narrow=bool(reading.lister))
        return answer or Answer(told, doubt="cannot_reason")

    def _from_records(self, reading: Reading, found: list[Outcome], narrow: bool) -> Answer | None:
        words, left = reading.rest, _not_fields(reading, found[0].data)
        # A word that a record holds is explained: "is it paused?", "which is Anna's?".
        if holding := [o for o in found if all(_holds(o.data, word) for word in left)]:
            found, left = holding if narrow else found, []
        # A yes-or-no or a "how" question gets the whole record, since one field might mislead.
        specific = any(word.among(ASKING) for word in words) and not any_has(words, "status how")
        asked = _asked_fields(reading, found[0].data) if specific and not left else []
        keys = asked or list(found[0].data)
        if not _fits(words, [found[0].data[key] for key in keys]):
            return None
        return Answer(" ".join(self.voice.fields(outcome, keys) for outcome in found), left)

    def _from_list(self, reading: Reading, outcome: Outcome) -> Answer:
        rows, named = outcome.rows, reading.tool.named
        asked = [word for word in content(reading.rest) if not word.among(named)]
        filters = [word for word in asked if any(_holds(row, word) for row in rows)]
        left = [w for w in _not_fields(reading, rows[0]) if w not in filters and not w.has("total")]
        kept = [row for row in rows if all(_holds(row, word) for word in filters)]
        if left or len(kept) in (0, len(rows)):
            return Answer(self.voice.whole(outcome), left or (filters if not kept else []))
        return Answer(self.voice.items(outcome, kept, " ".join(word.text for word in filters)))

    def _worked_out(self, reading: Reading, found: list[Outcome]) -> Answer | None:
        """The largest, the smallest, the soonest or the sum of one field."""
        operations = [name for name in OPERATIONS if any_has(reading.rest, name)]
        asked, left = _asked_fields(reading, found[0].data), _not_fields(reading, found[0].data)
        amounts = [outcome.data.get(key) for outcome in found for key in asked]
        plain = all(word.has("most least soonest than total or") for word in left)
        kind = _is_date if operations == ["soonest"] else is_number
        if not (plain and len(operations) == len(asked) == 1 and all(map(kind, amounts))):
            return None
        result = OPERATIONS[operations[0]](amounts)
        titles = self.voice.join([self.voice.title(o) for o in found if o.data[asked[0]] == result])
        label, value = self.voice.label(asked[0]), self.voice.value(result)
        verdict = self.voice.say(operations[0], label=label, value=value, titles=titles)
        return Answer(
            " ".join([verdict, *(self.voice.fields(outcome, asked) for outcome in found)])
        )

    def _against_limit(
        self, reading: Reading, found: list[Outcome], passages: list[Passage]
    ) -> Answer | None:
        words = [word for word in reading.rest if not word.among(reading.tool.subject)]
        verdicts, sources = [], []
        for outcome in found:
            if not (limit := documentation.limit_for(words, outcome.data, passages)):
                return None
            key, maximum, passage = limit
            over, title = outcome.data[key] > maximum, self.voice.title(outcome)
            amount = f"{self.voice.value(outcome.data[key])} {self.voice.label(key)}"
            values = {"title": title, "amount": amount, "limit": maximum}
            verdicts.append(self.voice.say("over" if over else "under", **values))
            sources.append(self.voice.passage(passage))
        yes_or_no = [self.voice.say("yes" if over else "no")] * (len(found) == 1)
        return Answer(" ".join(dict.fromkeys(yes_or_no + verdicts + sources)))


def _is_date(value: Any) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)))


def _holds(record: Record, word: Word) -> bool:
    return not word.among(LOGIC) and word.among(value_keys(record))


def _not_fields(reading: Reading, record: Record) -> list[Word]:
    """The words that neither the tool nor the name of a field explains."""
    fields = frozenset().union(*map(field_keys, record))
    return [word for word in reading.unexplained if word.among(LOGIC) or not word.among(fields)]


def _asked_fields(reading: Reading, record: Record) -> list[str]:
    """The fields that a word names, less those that another field matches better."""
    words = [w for w in content(reading.rest) if not w.among(reading.tool.subject)]
    hits = {key: {word for word in words if word.among(field_keys(key))} for key in record}
    return [key for key, own in hits.items() if own and not any(own < h for h in hits.values())]


def _cells(outcome: Outcome) -> list[Any]:
    """A list, its items and their fields."""
    _, items = outcome.listing or ("", [])
    return [items, *items, *(value for row in outcome.rows for value in row.values())]


def _fits(words: list[Word], values: list[Any]) -> bool:
    """Whether there is a value of the kind that the question word asks for."""
    kinds = {
        "how_many": any(isinstance(v, list) or re.search(r"\d", str(v)) for v in values),
        "when": any(isinstance(v, str) and re.search(r"\d[-:/]\d", v) for v in values),
        "who": any(isinstance(v, str) and v.istitle() for v in values),
    }
    return all(found for name, found in kinds.items() if any_has(words, name))
