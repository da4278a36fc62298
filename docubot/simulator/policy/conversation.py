"""The parts of a request that the policy reads."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from . import literals
from .lexicon import language_of
from .results import Outcome, blocks_in, text_of
from .tools import Tool
from .weights import REMEMBERED
from .words import Message, read, sentences

MAX_DOCUMENTS = 200_000  # characters
MAX_SYSTEM = 8_000
_TAGS = "documentaci[oó]n?|documentation|documents?|docs|context|wiki"
_DOCUMENTS = re.compile(rf"<({_TAGS})>([^<]*(?:<(?!/?\1>)[^<]*)*)</\1>")  # the innermost pair
_TODAY = re.compile(r"(?i)\b(?:avui|hoy|today|data actual|fecha actual|current date)\b(.{0,60})")


@dataclass
class Exchange:
    """What the user said, and all that followed until they spoke again."""

    text: str = ""
    language: str = "ca"
    results: list[Outcome] = field(default_factory=list)
    cut_short: bool = False  # the user spoke again before hearing how the calls went


@dataclass(frozen=True)
class Conversation:
    system: str
    documents: str
    exchanges: list[Exchange]
    today: date | None
    confined: bool  # the system prompt allows the documentation and nothing else

    @classmethod
    def of(cls, request: dict[str, Any], tools: list[Tool]) -> "Conversation":
        messages = request["messages"]
        notes = [text_of(message["content"]) for message in messages if message["role"] == "system"]
        system, documents = _without_documents("\n".join([text_of(request.get("system")), *notes]))
        exchanges, language = _exchanges(messages, tools), language_of(system, default="ca")
        for exchange in exchanges:
            text, more = _without_documents(exchange.text)
            documents = f"{more}\n{documents}"
            exchange.text = unicodedata.normalize("NFC", text).strip()
            exchange.language = language = language_of(text, default=language)
        system, documents = system[:MAX_SYSTEM], documents.strip()[:MAX_DOCUMENTS]
        return cls(system, documents, exchanges, _today(system), _is_confined(system))

    @property
    def last(self) -> Exchange:
        return self.exchanges[-1]

    @property
    def untold_failures(self) -> list[Outcome]:
        """What went wrong in the last exchange, if the user spoke before hearing of it."""
        earlier = [exchange for exchange in self.exchanges[-2:-1] if exchange.cut_short]
        return [outcome for e in earlier for outcome in e.results if outcome.state != "done"]


def _exchanges(messages: list[dict[str, Any]], tools: list[Tool]) -> list[Exchange]:
    """The last few exchanges, read backwards so that a long history costs nothing."""
    exchanges = [Exchange()]
    answers: dict[str, dict[str, Any]] = {}
    for message in reversed(messages):
        blocks = blocks_in(message["content"])
        if message["role"] == "assistant":
            calls = [block for block in blocks if block["type"] == "tool_use"]
            if exchanges[-1].text and len(exchanges) == REMEMBERED:
                break
            if exchanges[-1].text:
                exchanges.append(Exchange(cut_short=bool(calls)))
            answered = [(call, answers[call["id"]]) for call in calls if call["id"] in answers]
            exchanges[-1].results[:0] = [Outcome.of(*pair, tools) for pair in answered]
        elif message["role"] == "user":
            results = {b["tool_use_id"]: b for b in blocks if b["type"] == "tool_result"}
            answers.update(results)
            # Text beside results is the application's own, unless it asks something.
            if not results or "?" in text_of(blocks):
                exchanges[-1].text = f"{text_of(blocks)}\n{exchanges[-1].text}".strip()
    return exchanges[::-1]


def _without_documents(text: str) -> tuple[str, str]:
    """The text outside the documentation tags, and the text inside them."""
    parts = _DOCUMENTS.split(text)
    return "".join(parts[::3]), "\n".join(parts[2::3])


def _is_confined(system: str) -> bool:
    about_docs = "documenta" in system.lower()  # most prompts need not be read
    said = [Message(text, language_of(system, "ca")) for text in sentences(system) if about_docs]
    only_docs = any(sentence.has("always") and sentence.has("docs") for sentence in said)
    return only_docs and not any(sentence.has("tool") for sentence in said)


def _today(system: str) -> date | None:
    words = [word for said in _TODAY.findall(system) for word in read(said, "ca")]
    days = [literals.day(word, "ca", None) for word in words if word.kind == "date"]
    return next(filter(None, days), None)
