"""Choose: the tools that account for every word of a message, or why there are none.

In order: a tool that the prompt names; one tool that explains the whole message; the last
request, continued; several requests, each whole; and last a look-up or a search, whose result
must then explain the words that are left.
"""

import re
from dataclasses import replace
from functools import cache

from .conversation import Conversation
from .fill import Reading, fill
from .intent import asks_how, asks_which, is_order, orders
from .lexicon import ROWS, language_of, tags
from .plan import Plan
from .tools import Tool, vocabulary
from .weights import LEFT_FOR_THE_RESULT, LONGEST_MESSAGE, MOST_PARTS
from .words import OPERATORS, STATES, WRITES, Message, Word, content, keys_of, sentences

INSTRUCTION = "use tool always"
KEYS = ("name", "number", "text")  # the kinds of argument that pick out one thing
REASONING = "most least soonest than exceed total or"  # what can be worked out from results
MONEY = tags(" ".join(filter(str.isupper, ROWS["codes"])))
# What a message is about without naming it.
IMPLIED = {"#status": tags(STATES), "#currency": MONEY, "#compute": OPERATORS}


class Chooser:
    def __init__(self, conversation: Conversation, tools: list[Tool]) -> None:
        self.conversation, self.tools = conversation, tools
        self.plan = cache(self._plan)
        self.search = next((tool for tool in tools if tool.searches_docs), None)
        self.taken = vocabulary(tools)

    def _plan(self, at: int = -1) -> Plan:
        """For one exchange, counted from the end."""
        exchanges = self.conversation.exchanges
        if -at > len(exchanges) or len(exchanges[at].text) > LONGEST_MESSAGE:
            return Plan()
        message = Message(exchanges[at].text, exchanges[at].language, self.conversation.today)
        if message.has("stop") or message.has_only("bye help not"):
            return Plan()
        if message.has_only("again"):  # but for the changes that are known to have been made
            results = [result for exchange in exchanges[at - 1 : at] for result in exchange.results]
            made = [r.tool for r in results if r.tool.writes and r.state == "done"]
            return Plan([r for r in self.plan(at - 1).readings if r.tool not in made])
        if named := self._named(message):
            return Plan([named])
        plan = self._whole(readings := self._readings(message))
        if any(map(_stands_alone, plan.readings)):
            return plan
        previous = self.plan(at - 1).readings
        # A loose sentence may be the text that a write lacks, or a change of mind: ask again.
        waiting = [r for r in previous if r.lacking and r.tool.writes and "?" not in message.text]
        plan.readings = (
            self._continued(message, previous, plan.readings)
            or plan.readings
            or self._parts(message, MOST_PARTS)
            or waiting
            or ([] if plan.rivals else self._tentative(message, readings))
        )
        return plan

    def _readings(self, message: Message) -> list[Reading]:
        """Those of the tools whose description speaks of the message and does not rule it out."""
        words, readings = message.words, []
        said, how = keys_of(words), {"#how_to"} if asks_how(words) else set()
        said |= {topic for topic, signs in IMPLIED.items() if said & signs}
        things = keys_of(word for word in words if not word.has(f"status open {STATES}"))
        shows = message.has("show")
        for tool in self.tools:
            # "What is pending?" does not say which list.
            spoken_of = (things if "#list" in tool.named else said) & tool.attracts
            if tool is self.search or not (spoken_of or (shows and "#get" in tool.described)):
                continue
            reading = fill(tool, message, self.taken)
            # "Tell me about X" has only its name to go by, and "tell me a joke" has none.
            if not spoken_of and (not reading.values or (reading.guessed and message.has("a"))):
                continue
            ruled_out = (keys_of(reading.unexplained) | how) & tool.ruled_out
            if not ruled_out and (not tool.writes or orders(reading)):
                readings.append(reading)
        return readings

    def _whole(self, readings: list[Reading]) -> Plan:
        """The one tool that explains every word."""
        whole = [r for r in readings if not r.unexplained and not asks_which(r)]
        whole = [reading for reading in whole if reading.tool.writes] or whole  # it was ordered
        if not whole:
            return Plan(nearest=min(readings, key=_distance, default=None))
        best = min(whole, key=_distance)
        if self.search and _is_general(best, self.search):
            return Plan([Reading(self.search, best.message, search=self.search)])
        if len(tied := [r.tool for r in whole if _distance(r) == _distance(best)]) > 1:
            return Plan(rivals=tied)
        return Plan([self._with_lister(best)])

    def _with_lister(self, reading: Reading) -> Reading:
        """A look-up that needs one thing goes through the tool that lists those things."""
        if len(reading.missing) != 1 or reading.tool.writes:
            return reading
        lists = [t for t in self.tools if "#list" in t.named and t.subject & reading.tool.subject]
        free = (tool for tool in lists if not any(slot.required for slot in tool.slots))
        return replace(reading, lister=next(free, None))

    def _parts(self, message: Message, most: int) -> list[Reading]:
        """Several requests, joined by "and" or as sentences, if each of them is whole."""
        for word in message.words[1:-1] if most > 1 else ():
            if word.has("and") or word.kind == "mark":
                tail = replace(message, text=message.text[word.end :].strip())
                first = self._complete(replace(message, text=message.text[: word.end]))
                if first and (others := self._complete(tail) or self._parts(tail, most - 1)):
                    # Before a comma, "when X is done" is a condition and not a question.
                    writes = any(reading.tool.writes for reading in first + others)
                    return [] if writes and word.text == "," else first + others
        return []

    def _complete(self, message: Message) -> list[Reading]:
        readings = self._whole(self._readings(message)).readings
        return [r for r in readings if r.search or not (r.missing or r.guessed)]

    def _tentative(self, message: Message, readings: list[Reading]) -> list[Reading]:
        """Reading does no harm, so a few words may wait for a result or a passage."""
        if is_order(message.words):
            return []
        reads = [Reading(r.tool, message) if asks_which(r) else r for r in readings]
        for reading in sorted(map(self._with_lister, reads), key=_distance):
            left = [word for word in reading.unexplained if not word.has(f"{REASONING} {STATES}")]
            if reading.tool.writes or reading.lacking or len(left) > LEFT_FOR_THE_RESULT:
                continue
            if self.search and message.has("exceed"):  # the limit is in a passage
                return [replace(reading, search=self.search)]
            if self._result_may_explain(reading, left):
                return [reading]
        return [Reading(self.search, message, search=self.search)] if self.search else []

    def _result_may_explain(self, reading: Reading, left: list[Word]) -> bool:
        """The words left must be neither an argument that was missed nor a how-to question."""
        tool, words = reading.tool, reading.message.words
        simple = not tool.slots[1:] and all(s.required and s.kind in KEYS for s in tool.slots)
        if left and (reading.guessed or not (simple and keys_of(words) & tool.subject)):
            return False
        if not reading.missing and any(word.kind != "word" for word in left):
            return False
        if reading.values:
            return not any(word.text.istitle() for word in left)
        documented = WRITES | (self.search.described if self.search else set())
        return not (keys_of(left) & documented or asks_how(words) or reading.message.has("can"))

    def _continued(
        self, message: Message, previous: list[Reading], whole: list[Reading]
    ) -> list[Reading]:
        """A value that we asked for, "and in Girona?", "who runs it?" or "change it to 4"."""
        if len(previous) != 1 or previous[0].tool is self.search:
            return []
        before, tool = previous[0], previous[0].tool
        now = fill(tool, message, self.taken, before.missing if before.lacking else None)
        values, labels = before.values | now.values, tool.subject | tool.arguments
        if not now.unexplained and not asks_which(now):
            gives_values = now.values and all(word.among(labels) for word in content(now.rest))
            expected = before.lacking or message.words[0].has("and") or not now.guessed
            may_write = before.lacking and not any(word.text == "?" for word in now.rest)
            if gives_values and expected and (may_write or not tool.writes):
                return [replace(before, values=values, guessed=now.guessed, lister=None)]
            same_thing = now.missing and not before.missing and not message.has("mine")
            if same_thing and not tool.writes:
                return [replace(now, values=values)]
        return [_about_it(reading, before) for reading in whole]

    def _named(self, message: Message) -> Reading | None:
        """The tool that the message or the system prompt says to use, if its values are stated."""
        system = self.conversation.system
        for tool in (tool for tool in self.tools if tool.name in f"{message.text} {system}"):
            name = re.compile(rf"""[`«"']?\b{re.escape(tool.name)}\b[`»"']?""")
            for text in filter(name.search, [message.text, *sentences(system)]):
                said = Message(name.sub("", text), language_of(text, message.language))
                if not _instructs(said, by_user=text is message.text):
                    continue
                rest = replace(message, text=name.sub("", message.text))
                reading = fill(tool, rest)
                left = [word for word in content(reading.unexplained) if not word.has(INSTRUCTION)]
                left = [w for w in left if w.kind != "date" and (tool.writes or w.kind != "word")]
                doubtful = left or (tool.writes and "?" in rest.text)
                if (text is message.text or reading.values) and not (reading.missing or doubtful):
                    return reading
        return None


def _is_general(reading: Reading, search: Tool) -> bool:
    """A question that names nothing is for the documentation, if it is about how things are."""
    words = reading.message.words
    documented = all(word.among(search.described) for word in content(words))
    impersonal = not reading.message.has("mine") and not keys_of(words) & reading.tool.subject
    general = asks_how(words) or (documented and impersonal)
    names_one = any(slot.required for slot in reading.values)
    return general and not names_one and not reading.tool.writes


def _about_it(now: Reading, before: Reading) -> Reading:
    """In "change it to 4", "it" is the one thing that the last message named."""
    subject = now.tool.subject
    pointed = now.values and subject & before.tool.subject and not subject & keys_of(now.rest)
    named = {s.path: ids for s, ids in before.values.items() if s.has("id") and len(ids) == 1}
    ids = {slot: named[slot.path] for slot in now.missing if slot.path in named}
    known = ids and pointed and not before.guessed
    return replace(now, values=now.values | ids, lister=None) if known else now


def _stands_alone(reading: Reading) -> bool:
    """Whether it means the same whatever came before: it has the values that it needs."""
    whole = not reading.missing and any(slot.required for slot in reading.values)
    return whole or bool(reading.search)


def _distance(reading: Reading) -> tuple[int, bool, int]:
    return len(reading.unexplained), bool(reading.missing), -reading.score


def _instructs(said: Message, *, by_user: bool) -> bool:
    """A prompt's "use X" counts if it is bare or starts "if the user says": no more is needed."""
    plain = by_user or said.has_only(INSTRUCTION) or (said.has("if when") and said.has("say"))
    return plain and said.has("use") and not said.has("not")
