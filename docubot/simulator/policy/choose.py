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
from .lexicon import language_of
from .plan import Plan, Request
from .spans import Message
from .tools import Tool, vocabulary
from .weights import LEFT_FOR_THE_RESULT, LONGEST_MESSAGE, MOST_PARTS
from .words import STATES, WRITES, Word, any_has, keys_of, read, sentences, topics

INSTRUCTION = "use tool always"
KEYS = ("name", "number", "text")  # the kinds of argument that pick out one thing
REASONING = "most least soonest than exceed total or"  # what can be worked out from results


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
        content = [word for word in message.words if word.is_content]
        if any_has(content, "stop") or all(word.has("bye help") for word in content):
            return Plan()
        if all(word.has("again") for word in content):
            return self._again(at)
        if named := self._named(message):
            return Plan([Request(message, named)])
        plan = self._whole(message, readings := self._readings(message))
        if plan.requests and _stands_alone(plan.requests[0]):
            return plan
        requests = (
            self._continued(message, at)
            or self._same_thing(plan.requests, at)
            or plan.requests
            or self._parts(message, MOST_PARTS)
            or self._still_waiting(message, at)
            or ([] if plan.rivals else self._tentative(message, readings))
        )
        return replace(plan, requests=requests)

    def _readings(self, message: Message) -> list[Reading]:
        """Those of the tools whose description speaks of the message and does not rule it out."""
        words, readings = message.words, []
        said, how = topics(words), {"#how_to"} if asks_how(words) else set()
        things = keys_of(word for word in words if not word.has(f"status open {STATES}"))
        shows = any_has(words, "show")
        for tool in self.tools:
            # "What is pending?" does not say which list.
            spoken_of = (things if "#list" in tool.named else said) & tool.attracts
            if tool is self.search or not (spoken_of or (shows and "#get" in tool.described)):
                continue
            reading = fill(tool, message, self.taken)
            # "Tell me about X" has only its name to go by, and "tell me a joke" has none.
            if not spoken_of and (not reading.values or (reading.guessed and any_has(words, "a"))):
                continue
            ruled_out = (keys_of(reading.unexplained) | how) & tool.ruled_out
            if not ruled_out and (not tool.writes or orders(reading)):
                readings.append(reading)
        return readings

    def _whole(self, message: Message, readings: list[Reading]) -> Plan:
        """The one tool that explains every word."""
        whole = [r for r in readings if not r.unexplained and not asks_which(r)]
        whole = [reading for reading in whole if reading.tool.writes] or whole  # it was ordered
        if not whole:
            return Plan(nearest=min(readings, key=_distance, default=None))
        best = min(whole, key=_distance)
        if self._is_general(best):
            return Plan([Request(message, search=self.search)])
        if len(tied := [r.tool for r in whole if _distance(r) == _distance(best)]) > 1:
            return Plan(rivals=tied)
        return Plan([Request(message, best, lister=self._lister(best))])

    def _is_general(self, reading: Reading) -> bool:
        """A question that names nothing is for the documentation, if it is about how things are."""
        words = reading.message.words
        if not self.search or reading.values or reading.tool.writes:
            return False
        documented = all(word.among(self.search.described) for word in words if word.is_content)
        impersonal = not any_has(words, "mine") and not keys_of(words) & reading.tool.subject
        return asks_how(words) or (documented and impersonal)

    def _lister(self, reading: Reading) -> Tool | None:
        """The tool that lists the things of which this look-up needs one."""
        if len(reading.missing) != 1 or reading.tool.writes:
            return None
        lists = [t for t in self.tools if "#list" in t.named and t.subject & reading.tool.subject]
        return next((tool for tool in lists if not any(slot.required for slot in tool.slots)), None)

    def _parts(self, message: Message, most: int) -> list[Request]:
        """Several requests, joined by "and" or as sentences, if each of them is whole."""
        for word in message.words[1:-1] if most > 1 else ():
            if word.has("and") or word.kind == "mark":
                head = replace(message, text=message.text[: word.end])
                tail = replace(message, text=message.text[word.end :].strip())
                first = self._complete(head)
                if first and (others := self._complete(tail) or self._parts(tail, most - 1)):
                    # Before a comma, "when X is done" is a condition and not a question.
                    writes = any(r.reading and r.reading.tool.writes for r in first + others)
                    return [] if writes and word.text == "," else first + others
        return []

    def _complete(self, message: Message) -> list[Request]:
        requests = self._whole(message, self._readings(message)).requests
        return [r for r in requests if not r.incomplete and not (r.reading and r.reading.guessed)]

    def _tentative(self, message: Message, readings: list[Reading]) -> list[Request]:
        """Reading does no harm, so a few words may wait for a result or a passage."""
        if is_order(message.words):
            return []
        reads = [Reading(r.tool, message) if asks_which(r) else r for r in readings]
        for reading in sorted((r for r in reads if not r.tool.writes), key=_distance):
            lister = self._lister(reading)
            left = [word for word in reading.unexplained if not word.has(f"{REASONING} {STATES}")]
            if len(left) > LEFT_FOR_THE_RESULT or (reading.missing and not lister):
                continue
            if self.search and any_has(message.words, "exceed"):  # the limit is in a passage
                return [Request(message, reading, self.search, lister)]
            if self._result_may_explain(reading, left):
                return [Request(message, reading, lister=lister)]
        return [Request(message, search=self.search)] if self.search else []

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
        return not (keys_of(left) & documented or asks_how(words) or any_has(words, "can"))

    def _continued(self, message: Message, at: int) -> list[Request]:
        """A value that we asked for, "and in Girona?", or "who runs it?"."""
        previous = self.plan(at - 1).requests
        if len(previous) != 1 or not (before := previous[0].reading):
            return []
        asked, tool = previous[0].lacking, before.tool
        reading = fill(tool, message, self.taken, wanted=before.missing if asked else None)
        if reading.unexplained or asks_which(reading):
            return []
        values, labels = before.values | reading.values, tool.subject | tool.arguments
        if reading.values and all(w.among(labels) for w in reading.rest if w.is_content):
            expected = asked or message.words[0].has("and") or not reading.guessed
            may_write = asked and not any(word.text == "?" for word in reading.rest)
            if expected and (may_write or not tool.writes):
                merged = replace(before, values=values, guessed=reading.guessed)
                return [Request(before.message, merged, previous[0].search)]
        same_thing = reading.missing and not before.missing and not any_has(message.words, "mine")
        again = Request(message, replace(reading, values=values))
        return [again] if same_thing and not tool.writes else []

    def _same_thing(self, requests: list[Request], at: int) -> list[Request]:
        """In "change it to 4", "it" is the one thing that the last message named."""
        previous = self.plan(at - 1).requests
        if len(requests) != 1 or len(previous) != 1:
            return []
        now, before = requests[0].reading, previous[0].reading
        if not (now and before and now.tool.subject & before.tool.subject and not before.guessed):
            return []
        named = {s.path: ids for s, ids in before.values.items() if s.has("id") and not ids[1:]}
        values = now.values | {slot: named[slot.path] for slot in now.missing if slot.path in named}
        pointed = now.values and not keys_of(now.rest) & now.tool.subject
        return [Request(now.message, replace(now, values=values))] if pointed else []

    def _still_waiting(self, message: Message, at: int) -> list[Request]:
        """A loose sentence may be the text that a write lacks, or a change of mind: ask again."""
        requests = [] if "?" in message.text else self.plan(at - 1).requests
        return [r for r in requests if r.lacking and r.reading and r.reading.tool.writes]

    def _again(self, at: int) -> Plan:
        """The last request once more, but for the changes that are known to have been made."""
        requests = self.plan(at - 1).requests
        results = self.conversation.exchanges[at - 1].results if requests else []
        done = {result.name for result in results if result.state == "done"}
        made = {tool for tool in self.tools if tool.writes and tool.name in done}
        return Plan([r for r in requests if not (r.reading and r.reading.tool in made)])

    def _named(self, message: Message) -> Reading | None:
        """The tool that the message or the system prompt says to use, if its values are stated."""
        system = self.conversation.system
        for tool in (tool for tool in self.tools if tool.name in f"{message.text} {system}"):
            name = re.compile(rf"""[`«"']?\b{re.escape(tool.name)}\b[`»"']?""")
            for text in filter(name.search, [message.text, *sentences(system)]):
                words = read(name.sub("", text), language_of(text, message.language))
                if not _instructs(words, by_user=text is message.text):
                    continue
                rest = replace(message, text=name.sub("", message.text))
                reading = fill(tool, rest, keys_of(word for word in words if word.has(INSTRUCTION)))
                left = [w for w in reading.unexplained if w.is_content and not w.has(INSTRUCTION)]
                left = [w for w in left if w.kind != "date" and (tool.writes or w.kind != "word")]
                doubtful = left or (tool.writes and "?" in rest.text)
                if (text is message.text or reading.values) and not (reading.missing or doubtful):
                    return reading
        return None


def _stands_alone(request: Request) -> bool:
    """Whether it means the same whatever came before: it has the values that it needs."""
    reading = request.reading
    return not reading or (not reading.missing and any(slot.required for slot in reading.values))


def _distance(reading: Reading) -> tuple[int, bool, int]:
    return len(reading.unexplained), bool(reading.missing), -reading.score


def _instructs(words: tuple[Word, ...], *, by_user: bool) -> bool:
    """A prompt's "use X" counts if it is bare or starts "if the user says": no more is needed."""
    bare = all(word.has(INSTRUCTION) for word in words if word.is_content)
    on_being_told = any_has(words, "if when") and any_has(words, "say")
    says_use = any_has(words, "use") and not any_has(words, "not")
    return says_use and (by_user or bare or on_being_told)
