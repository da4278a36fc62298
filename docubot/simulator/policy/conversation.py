"""The parts of a request that the policy reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from .literals import dates
from .question import Question
from .words import MAX_TEXT

REMEMBERED = 6  # exchanges, the current one included
MAX_DOCUMENTS = 200_000  # characters
_DOCUMENTS = re.compile(r"<(documentaci[oó]n?|documentation|documents?|docs|context|wiki)>")
_TAGGED = re.compile(r"<(\w{1,30})>([^<]+)</\1>")


@dataclass(frozen=True)
class Result:
    name: str
    input: dict[str, Any]
    text: str
    is_error: bool


@dataclass
class Exchange:
    """What the user said, and all that followed until they spoke again."""

    text: str = ""
    results: list[Result] = field(default_factory=list)
    reply: str = ""
    cut_short: bool = False  # the user spoke again before hearing how the calls went


@dataclass(frozen=True)
class Conversation:
    system: str
    documents: str
    exchanges: list[Exchange]
    questions: list[Question]  # one for each exchange
    today: date | None

    @classmethod
    def of(cls, request: dict[str, Any]) -> "Conversation":
        messages = request["messages"]
        notes = [_text(message["content"]) for message in messages if message["role"] == "system"]
        system, documents = _without_documents("\n".join([_text(request.get("system")), *notes]))
        exchanges = _exchanges(messages)
        questions: list[Question] = []
        for exchange in exchanges:
            exchange.text, more = _without_documents(exchange.text)
            documents = f"{more}\n{documents}"
            questions.append(
                Question.of(exchange.text, questions[-1].language if questions else "ca")
            )
        system = system[: 4 * MAX_TEXT]
        return cls(system, documents.strip()[:MAX_DOCUMENTS], exchanges, questions, _today(system))

    @property
    def question(self) -> Question:
        return self.questions[-1]

    @property
    def results(self) -> list[Result]:
        return self.exchanges[-1].results

    @property
    def subject(self) -> Question:
        """The text to extract data from, when the message wraps it in instructions."""
        text = self.question.text
        if tagged := _TAGGED.findall(text):
            return Question.of(tagged[-1][1], self.question.language)
        start = r"(?i)\s*(classifi|clasifi|extre|extra|analit|anali|analy|tria)[^:]{0,200}:(.+)"
        instructed = re.match(start, text, re.DOTALL)
        return Question.of(instructed[2], self.question.language) if instructed else self.question


def _blocks(content: Any) -> Iterator[dict[str, Any]]:
    for block in [content] if isinstance(content, str) else content or []:
        yield block if isinstance(block, dict) else {"type": "text", "text": str(block)}


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block.get("type") == "text")


def _exchanges(messages: list[dict[str, Any]]) -> list[Exchange]:
    """The last few exchanges, read backwards so that a long history costs nothing."""
    exchanges = [Exchange()]
    answers: dict[str, dict[str, Any]] = {}
    for message in reversed(messages):
        blocks = list(_blocks(message["content"]))
        if message["role"] == "assistant":
            if exchanges[-1].text and len(exchanges) == REMEMBERED:
                break
            if exchanges[-1].text:
                calls = any(block["type"] == "tool_use" for block in blocks)
                exchanges.append(Exchange(reply=_text(blocks), cut_short=calls))
            for block in reversed(blocks):
                if block["type"] == "tool_use" and (answer := answers.get(block["id"])):
                    text, failed = _text(answer.get("content")), bool(answer.get("is_error"))
                    exchanges[-1].results.append(
                        Result(block["name"], block["input"], text, failed)
                    )
        elif message["role"] == "user":
            results = {b["tool_use_id"]: b for b in blocks if b["type"] == "tool_result"}
            answers.update(results)
            text = _text(blocks)
            if text.strip() and (not results or Question.of(text).asks):
                exchanges[-1].text = f"{text}\n{exchanges[-1].text}".strip()
    for exchange in exchanges:
        exchange.results.reverse()
    return exchanges[::-1]


def _without_documents(text: str) -> tuple[str, str]:
    """The text outside the documentation tags, and the text inside them."""
    outside, inside, position = list[str](), list[str](), 0
    while (opening := _DOCUMENTS.search(text, position)) and len(inside) < 1000:
        end = text.find(f"</{opening[1]}>", opening.end())
        if end < 0:
            break
        start = text.rfind(opening[0], 0, end)  # an earlier tag only names the block
        outside.append(text[position:start])
        inside.append(text[start + len(opening[0]) : end])
        position = end + len(opening[0]) + 1
    return "".join([*outside, text[position:]]), "\n".join(inside)


def _today(system: str) -> date | None:
    said = re.search(
        r"(?i)\b(avui|hoy|today|data actual|fecha actual|current date)\b.{0,60}", system
    )
    found = dates(Question.of(said[0]), None) if said else ()
    return next((day.value for day in found if day.value), None)
