"""What overrides word matching: a prompt that names a tool, and the documentation search."""

import re
from datetime import date

from . import routing
from .arguments import Filling
from .conversation import Conversation
from .lexicon import cue, fold, group, neutral, suggested
from .permission import allowed
from .question import Question
from .tools import Tool
from .words import read, senses_of, sentences, topics


def named_tool(conversation: Conversation, question: Question, tools: list[Tool]) -> Filling | None:
    """The tool that the user or the system prompt says to use, when that applies here."""
    for tool in tools:
        if _instruction(tool, question.text):
            rest = cue("use_tool").sub("", _name(tool).sub("", question.text))
            return Filling(tool, Question(rest, question.language), conversation.today).complete()
    for tool in tools:
        if not (instruction := _instruction(tool, conversation.system)):
            continue
        filling = Filling(tool, conversation.subject, conversation.today).complete()
        if filling.missing or question.social or (tool.destroys and not allowed(filling)):
            continue
        if cue("condition").search(fold(instruction)):
            condition = topics(senses_of(read(instruction, tool.language))) - {"user"}
            if not (condition & senses_of(question.words) and allowed(filling)):
                continue
        rivals = routing.best(question, tools, conversation.today)
        if not any(_instruction(rival.tool, conversation.system) for rival in rivals):
            return filling
    return None


def with_search(
    question: Question, fillings: list[Filling], tools: list[Tool], today: date | None
) -> list[Filling]:
    """Adds a search when no other tool fits, or for a limit or a price that the data lacks."""
    search = next((tool for tool in tools if tool.searches_documents), None)
    if search is None or question.social:
        return fillings
    if not fillings:
        return (
            [Filling(search, question).complete()]
            if _worth_searching(question, search, tools)
            else []
        )
    named = fillings[0].tool is not search and not fillings[0].missing
    priced = "price" in search.weights.keys() - fillings[0].tool.weights.keys()
    documented = question.means("limit") or (priced and question.means("price"))
    if question.how_to or not (question.checks_limit or (named and documented)):
        return fillings
    data = [filling for filling in fillings if filling.tool is not search]
    data = data or routing.best(question, [t for t in tools if not t.searches_documents], today)
    if not data or data[0].tool.action or (data[0].missing and not question.means("my", "exceed")):
        return fillings
    about = [
        w.text for w in question.words if data[0].is_free(w) and not w.means("exceed", "within")
    ]
    return [Filling(search, Question(" ".join(about), question.language)).complete(), *data]


def _worth_searching(question: Question, search: Tool, tools: list[Tool]) -> bool:
    if question.how_to or (question.asks and ("web" in search.subject or question.means("search"))):
        return True
    if question.says("forbids"):
        return False
    if question.verbs and not question.asks:
        # "I want to export" can be helped with; "export X" is an order that no tool carries out.
        specific = any(word.capital or word.kind == "number" for word in question.head)
        if specific or not (question.orders and question.says("polite")):
            return False
    said = senses_of(question.head)
    things = said & group("things") - neutral()
    things |= suggested(things).intersection(search.weights)
    deeds = said & group("writes") - {"create", "move", "play", "send", "complete"}
    return (
        (question.asks and bool(deeds))
        or any(tool.weights.get(sense, 0) > 1 for tool in tools for sense in things)
        or any(word.plain in search.own_names for word in question.head)
    )


def _name(tool: Tool) -> re.Pattern[str]:
    return re.compile(rf"`?(?<![\w-]){re.escape(tool.name)}(?![\w-])`?")


def _instruction(tool: Tool, text: str) -> str:
    """The sentence that says to use the tool, less the tool's name; empty if there is none."""
    for sentence in sentences(text) if tool.name in text else ():
        lead, *rest = _name(tool).split(sentence)
        # A one-word name may be an ordinary word.
        is_named = rest and ("_" in tool.name or cue("mentions_tools").search(fold(lead)))
        if (
            is_named
            and cue("use_tool").search(fold(lead))
            and not cue("when_not").search(fold(lead))
        ):
            return " ".join([lead, *rest])
    return ""
