"""The calls to make in this turn, given the whole conversation."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from . import routing
from .arguments import Filling, written
from .conversation import Conversation, Result
from .lexicon import cue, fold, group, suggested
from .literals import Found
from .question import Question
from .results import Outcome
from .schema import Schema, accepts, placeholder
from .tools import FREE_TEXT, Slot, Tool
from .words import read, senses_of, sentences, topics

MAX_CALLS = 20


@dataclass
class Plan:
    """Calls that are ready and, if one is not, the argument that it lacks."""

    fillings: list[Filling] = field(default_factory=list)

    @property
    def lacking(self) -> Filling | None:
        return next((filling for filling in self.fillings if filling.missing), None)


def plan(conversation: Conversation, tools: list[Tool], turn: int | None = None) -> Plan:
    """What the user's last message asks for, or the one of exchange `turn`."""
    turn = len(conversation.questions) - 1 if turn is None else turn
    question, today = conversation.questions[turn], conversation.today
    if named := _named_tool(conversation, question, tools):
        return Plan([named])
    before = conversation.exchanges[turn - 1].results if turn else []
    used = {result.name for result in before}
    topic = frozenset(s for tool in tools if tool.name in used for s in tool.subject) - {"status"}
    whole = routing.best(question, tools, today, topic)
    if turn and (continued := _continued(conversation, tools, turn, whole[0] if whole else None)):
        return Plan([continued])
    clauses = question.clauses()
    parts = (routing.best(clause, tools, today) for clause in clauses if len(clauses) > 1)
    fillings = [filling for part in parts for filling in part]
    complete = [filling for filling in fillings if not filling.missing]
    if whole and len(fillings) < 2 and not (complete and whole[0].missing):
        fillings = whole
    elif len(complete) < len(fillings) and whole and not whole[0].missing and not complete:
        fillings = whole
    for filling in fillings:
        _borrow(filling, fillings)
        if filling.missing and filling.question.refers_back:
            _recall(filling, conversation, turn)
    return Plan(_with_search(question, fillings, tools, conversation))


def forced(conversation: Conversation, tools: list[Tool]) -> list[Filling]:
    """The best that can be done when some tool must be called."""
    question = conversation.subject
    if question is conversation.question and (fillings := plan(conversation, tools).fillings):
        return fillings
    matches = routing.ranked(question, tools, conversation.today)
    safe = [match for match in matches if match.allowed or not match.filling.tool.action]
    harmless = [Filling(tool, question, conversation.today) for tool in tools if not tool.action]
    return [safe[0].filling if safe else harmless[0].complete() if harmless else matches[0].filling]


def inputs(filling: Filling, *, strict: bool = False) -> list[dict[str, Any]]:
    """One input for each value of the argument that has several; gaps get a placeholder."""
    single = [values for slot, values in filling.values.items() if not slot.many]
    made = []
    for index in range(max(map(len, single), default=1)):
        values = {}
        for slot, found in filling.values.items():
            items = [written(slot, each.value) for each in found]
            items = [item for item in items if not strict or accepts(slot.schema, item)]
            if items:
                values[slot.path] = items if slot.many else items[min(index, len(items) - 1)]
        made.append(_assemble(filling.tool.schema, (), values))
    return made


def not_yet_made(
    calls: list[tuple[str, dict[str, Any]]], results: list[Result]
) -> list[tuple[str, dict[str, Any]]]:
    """Drops the calls already made, even reworded, and all of them after a failure or a detour."""
    planned, made = Counter(name for name, _ in calls), Counter(result.name for result in results)
    if made.keys() - planned.keys() or any(
        Outcome.of(r).state not in ("done", "not_found") for r in results
    ):
        return []
    seen = {(result.name, fold(repr(result.input))) for result in results}
    fresh = []
    for name, arguments in calls:
        key = (name, fold(repr(arguments)))
        if key not in seen and made[name] < planned[name]:
            seen.add(key)
            made[name] += 1
            fresh.append((name, arguments))
    return fresh[:MAX_CALLS]


def _assemble(
    schema: Schema, path: tuple[str, ...], values: dict[tuple[str, ...], Any]
) -> dict[str, Any]:
    made = {}
    for key, child in schema.get("properties", {}).items():
        place = (*path, key)
        if place in values:
            made[key] = values[place]
        elif any(other[: len(place)] == place for other in values):
            nested = _assemble(child.get("items", child), place, values)
            made[key] = [nested] if child["type"] == "array" else nested
        elif key in schema.get("required", []):
            made[key] = placeholder(child)
    return made


def _named_tool(
    conversation: Conversation, question: Question, tools: list[Tool]
) -> Filling | None:
    """The tool that the user or the system prompt says to use, when that applies here."""
    for text in (question.text, conversation.system):
        for tool in (tool for tool in tools if tool.name in text):
            name = re.compile(rf"`?(?<![\w-]){re.escape(tool.name)}(?![\w-])`?")
            sentence = next((part for part in sentences(text) if name.search(part)), "")
            lead = fold(name.split(sentence)[0])
            is_named = "_" in tool.name or cue("mentions_tools").search(lead)
            if not sentence or not is_named or cue("when_not").search(lead):
                continue
            if text is question.text:
                rest = Question(cue("use_tool").sub("", name.sub("", text)), question.language)
                if not cue("use_tool").search(lead) and question.asks:
                    continue
                return Filling(tool, rest, conversation.today).complete()
            filling = Filling(tool, conversation.subject, conversation.today).complete()
            if not cue("condition").search(fold(sentence)) and cue("use_tool").search(lead):
                if not (
                    question.social
                    or filling.missing
                    or len(tools) > 1
                    and routing.best(question, tools, None)
                    or tool.action & {"delete", "cancel"}
                ):
                    return filling
                continue
            condition = topics(senses_of(read(name.sub("", sentence), tool.language))) - {"user"}
            if (
                condition & senses_of(question.words)
                and not filling.missing
                and routing.allowed(filling)
            ):
                return [*routing.best(question, tools, conversation.today), filling][0]
    return None


def _continued(
    conversation: Conversation, tools: list[Tool], turn: int, alone: Filling | None
) -> Filling | None:
    """The previous request with new values: "and X?", or the answer to our own question."""
    question, before = conversation.questions[turn], conversation.exchanges[turn - 1]
    we_asked = before.reply.rstrip().endswith("?")
    if not (question.elliptical or (we_asked and not question.asks)) or question.declines:
        return None
    if question.social or (alone and not alone.missing and not (we_asked or question.links)):
        return None
    earlier = plan(conversation, tools, turn - 1).fillings
    earlier.sort(key=lambda filling: (not filling.missing, filling.tool.searches_documents))
    if not earlier:
        return None
    old = earlier[0]
    if alone and alone.tool is not old.tool and not (alone.tool.searches_documents and old.missing):
        return None
    new = Filling(old.tool, question, conversation.today)
    if old.missing and we_asked:
        new.values = {s: [f._replace(start=0, end=0) for f in v] for s, v in old.values.items()}
        if not question.bare and not alone and old.missing[0].role == "name":
            return None
        new.complete()
        if new.missing == old.missing and old.missing[0].role == "name" and question.bare:
            new.values[old.missing[0]] = [Found(question.text.strip(".!? "), 0, 0, 3)]
        return new if new.missing != old.missing else None
    if not question.elliptical:
        return None
    fresh = {s: v for s, v in new.complete().values.items() if v[0].score >= 2}
    new.values = old.values | fresh
    return new if fresh and not (old.tool.action and not question.means("and")) else None


def _borrow(filling: Filling, others: list[Filling]) -> None:
    """Takes a missing value from another part of the same question."""
    for slot in filling.missing:
        for other in (other for other in others if other is not filling):
            for source, values in other.values.items():
                if _same_thing(slot, filling.tool, source, other.tool):
                    filling.values.setdefault(slot, values)


def _recall(filling: Filling, conversation: Conversation, turn: int) -> None:
    """Takes a missing value from the latest call about the same kind of thing."""
    for slot in filling.missing:
        for result in (r for e in reversed(conversation.exchanges[:turn]) for r in e.results[::-1]):
            outcome = Outcome.of(result)
            known = (outcome.data if isinstance(outcome.data, dict) else {}) | result.input
            about = senses_of(read(result.name.replace("_", " "), slot.language))
            value = known.get(slot.path[-1])
            if value is None and slot.role == "name" and about & slot.label:
                value = next((v for v in result.input.values() if isinstance(v, str)), None)
            related = topics(about) & (filling.tool.subject | slot.senses) - {"status"}
            wanted = int | float if slot.role == "number" else str
            identifies = slot.role in ("name", "id", "pattern") or "id" in slot.senses
            if outcome.state == "done" and related and identifies and isinstance(value, wanted):
                filling.values[slot] = [Found(value, 0, 0, 2)]
                break


def _same_thing(slot: Slot, tool: Tool, other: Slot, other_tool: Tool) -> bool:
    related = (slot.senses | tool.subject) & (other.senses | other_tool.subject)
    same_kind = slot.role == other.role not in FREE_TEXT and (
        slot.role != "number" or slot.label == other.label
    )
    return same_kind and bool(topics(related) - {"id", "status"})


def _with_search(
    question: Question, fillings: list[Filling], tools: list[Tool], conversation: Conversation
) -> list[Filling]:
    """A limit is in the documentation and the amount in the data, so comparing needs both."""
    search = next((tool for tool in tools if tool.searches_documents), None)
    if search is None:
        return fillings
    others = [tool for tool in tools if not tool.searches_documents]
    if not fillings:
        things = senses_of(question.head) & group("things")
        familiar = any(
            tool.weights.get(sense, 0) > 1
            for sense in things | suggested(things) & search.weights.keys()
            for tool in tools
        )
        familiar = familiar or any(word.plain in search.own_names for word in question.head)
        familiar = familiar or (
            question.asks and any(senses_of(question.head) & tool.action for tool in tools)
        )
        specific = any(word.capital or word.kind == "number" for word in question.head)
        # "I want to export" can be helped with; "export X" is an order that no tool carries out.
        orders = question.verbs and not question.asks and (specific or not question.says("polite"))
        general = question.how_to or (
            familiar and not orders and (question.orders or question.asks or not question.verbs)
        )
        general = general or (question.asks and "web" in search.subject)
        return [Filling(search, question).complete()] if general and not question.social else []
    if not question.checks_limit or question.how_to:
        return fillings
    data = [filling for filling in fillings if filling.tool is not search]
    data = data or routing.best(question, others, conversation.today)
    if not data or data[0].tool.action or (data[0].missing and not question.means("my", "exceed")):
        return fillings
    about = " ".join(
        w.text for w in question.words if data[0].is_free(w) and not w.means("exceed", "within")
    )
    return [Filling(search, Question(about, question.language)).complete(), *data]
