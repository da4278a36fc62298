"""The text of a turn: an answer from results or documentation, a question back, or a don't-know."""

import re

from . import passages
from .arguments import Filling
from .conversation import Conversation, Result
from .facts import Teller
from .failures import explain
from .fields import asked_fields, is_count
from .lexicon import fold, group
from .phrasing import Voice
from .question import Question
from .results import Outcome
from .slots import FREE_TEXT, Slot
from .tools import Tool, tool_from
from .words import negated, sentences

MAX_RESULTS = 20


def from_results(conversation: Conversation, tools: list[Tool], voice: Voice) -> str:
    question = _full_question(conversation)
    by_name = {tool.name: tool for tool in tools}
    found: list[passages.Passage] = []
    data, failures = [], []
    for result in _worth_telling(conversation.results):
        tool = by_name.get(result.name) or tool_from({"name": result.name})
        outcome = Outcome.of(result)
        if outcome.state != "done":
            failures.append(explain(outcome, voice, bool(tool.action)))
        elif not tool.action and (more := _passages(outcome, tool)):
            found += more
        else:
            teller = Teller(voice, question, _noun(tool), result.input, "create" in tool.action)
            data.append((tool, teller, outcome.data))
    records = [(teller, value) for _, teller, value in data if isinstance(value, dict)]
    if question.checks_limit or (found and question.means("limit")):
        rules = found or _earlier_passages(conversation) + passages.from_documents(
            conversation.documents
        )
        verdicts = [passages.compare(teller, value, rules) for teller, value in records]
        if verdicts and all(verdicts):
            told = [verdict[part] for part in (0, 1) for verdict in verdicts if verdict]
            return " ".join(dict.fromkeys(told + failures))
    detailed = {
        sense for tool, _, _ in data if not (tool.lists or tool.action) for sense in tool.subject
    }
    if not question.means("and"):
        data = [
            item for item in data if not item[0].lists or not item[0].subject & detailed
        ]  # the list was only a step
        records = [(teller, value) for _, teller, value in data if isinstance(value, dict)]
    told = _ranking(question, records)
    for tool, teller, value in data:
        told_done = value is False or (isinstance(value, dict) and teller.announces(value))
        done = [voice.say("done")] if tool.action and not told_done else []
        told.append(
            " ".join(
                done if done and value in (True, None, "", {}) else [*done, teller.tell(value)]
            )
        )
    asked = [record[key] for _, record in records for key in asked_fields(record, question)]
    labels = [value for value in asked if isinstance(value, str)]
    if found:  # "X's plan" is the one that its record names
        full = Question(" ".join([question.text, *labels]), question.language)
        told.append(passages.answer(full, found, voice, True) or voice.say("undocumented"))
    elif question.means("price") and asked and not re.search(r"\d", str(asked)):
        told.append(voice.say("no_price"))
    if question.means("exceed", "within") and (records or found) and not failures:
        failures.append(voice.say("cannot_compare"))
    parts = list(dict.fromkeys(told + failures))
    return ("\n\n" if max(map(len, parts)) > 90 else " ").join(parts)


def untold_failures(conversation: Conversation, tools: list[Tool], voice: Voice) -> list[str]:
    """The failures whose results came together with the new question."""
    writes = {tool.name for tool in tools if tool.action}
    texts = [
        explain(Outcome.of(result), voice, result.name in writes)
        for exchange in conversation.exchanges[-2:-1]
        for result in _worth_telling(exchange.results if exchange.cut_short else [])
        if Outcome.of(result).state != "done"
    ]
    return [voice.say("earlier", text=text) for text in dict.fromkeys(texts)]


def from_documents(conversation: Conversation, voice: Voice) -> str | None:
    found = passages.from_documents(conversation.documents)
    return passages.answer(conversation.question, found, voice, False)


def ask_for(filling: Filling, voice: Voice) -> str:
    items = [_wanted(slot, voice) for slot in filling.missing[:5]]
    article = items[0].split()[0]
    if len(items) == 1 and filling.missing[0].role in FREE_TEXT and article in ("el", "la", "the"):
        return voice.say("which_f" if article == "la" else "which_m", label=items[0])
    return voice.say("missing", items=voice.listing(items))


def without_results(conversation: Conversation, tools: list[Tool], voice: Voice, why: str) -> str:
    """Small talk, or why there is no answer. `why` is the reason to give for a plain question."""
    question = conversation.question
    earlier = [result for exchange in conversation.exchanges[-2:] for result in exchange.results]
    if question.bare and question.means("yes"):
        if any(Outcome.of(result).state == "pending" for result in earlier):
            return voice.say("not_mine")
        if not question.social and untold_failures(conversation, tools, voice):
            return voice.say("ask_again")
    if question.social == "abilities":
        items = [": ".join([f"- `{t.name}`", *sentences(t.description)[:1]]) for t in tools[:20]]
        return (
            "\n".join([voice.say("abilities"), "", *items]) if tools else voice.say("no_abilities")
        )
    if question.social:
        return voice.say(question.social)
    if question.declines or (
        question.verbs
        and not question.asks
        and all(negated(question.head, at) for at in question.verbs)
    ):
        return voice.say("declined")
    if question.orders and why in ("no_tool", "unknown"):
        return voice.say("cannot_do")
    if (
        question.asks
        or question.orders
        or question.means(*group("reads"))
        or why in ("confined", "tools_off")
    ):
        return voice.say(why)
    return voice.say("unclear")


def _worth_telling(results: list[Result]) -> list[Result]:
    """Each result but a failure that a later, identical call put right."""
    kept: list[Result] = []
    mended = set()
    for result in reversed(results):
        call = (result.name, repr(result.input))
        if Outcome.of(result).state == "done":
            mended.add(call)
            kept.append(result)
        elif call not in mended or Outcome.of(result).state == "unknown":
            kept.append(result)
    failed = [result for result in kept[MAX_RESULTS:] if Outcome.of(result).state != "done"]
    return (kept[:MAX_RESULTS] + failed[:MAX_RESULTS])[::-1]


def _full_question(conversation: Conversation) -> Question:
    """The question, with the earlier ones that "and X?" leans on."""
    texts = []
    for question in reversed(conversation.questions):
        texts.append(question.text)
        if not question.elliptical or any(
            word.senses & group("things") and not word.capital for word in question.words
        ):
            break
    return Question.of(" ".join(reversed(texts)), conversation.question.language)


def _passages(outcome: Outcome, tool: Tool) -> list[passages.Passage]:
    if tool.searches_documents and isinstance(outcome.data, str):
        return passages.from_documents(outcome.data)
    if (
        tool.searches_documents
        and isinstance(outcome.data, list)
        and all(isinstance(item, str) for item in outcome.data)
    ):
        return passages.from_documents("\n\n".join(outcome.data))
    return passages.from_result(outcome.data)


def _earlier_passages(conversation: Conversation) -> list[passages.Passage]:
    results: list[Result] = [
        r for e in conversation.exchanges[:-1] for r in e.results[-MAX_RESULTS:]
    ]
    return [
        passage for result in results for passage in passages.from_result(Outcome.of(result).data)
    ]


def _ranking(question: Question, records: list[tuple[Teller, dict[str, object]]]) -> list[str]:
    """Which of several records has the most, or the fewest, of what is asked."""
    if len(records) < 2 or not question.means("more", "less"):
        return []
    teller, first = records[0]
    keys = asked_fields(
        {key: value for key, value in first.items() if is_count(key, value)}, question
    )
    if not keys or not all(is_count(keys[0], record.get(keys[0])) for _, record in records):
        return []
    most = question.means("more")
    order = sorted(records, key=lambda pair: float(str(pair[1][keys[0]])), reverse=most)
    (teller, winner), (_, second) = order[:2]
    if winner[keys[0]] == second[keys[0]]:
        return []
    return [teller.voice.say("most" if most else "fewest", subject=teller.subject(winner)[0])]


def _noun(tool: Tool) -> str:
    """What the tool's name says that it deals with."""
    return tool.nouns[-1] if tool.nouns else ""


def _wanted(slot: Slot, voice: Voice) -> str:
    """An argument as the user would call it, with its options if it has few."""
    described = re.split(
        r"[,.(:;]| per ex| por ej| e\.g", "".join(sentences(slot.description)[:1])
    )[0].strip()
    if described and slot.language == voice.language and len(described.split()) <= 6:
        label = described[0].lower() + described[1:]
        has_article = re.match(r"(el|la|els|les|los|las|the|an?|una?) |l'", fold(label))
        wanted = label if has_article else voice.the(label)
    else:
        wanted = voice.the(voice.label(slot.path[-1]))
    if slot.role == "date":  # it does not know what day "tomorrow" is
        return voice.say("exact_date", label=wanted)
    options = [str(value) for value in slot.schema.get("enum", [])]
    return f"{wanted} ({voice.listing(options, 'or')})" if 0 < len(options) <= 8 else wanted
