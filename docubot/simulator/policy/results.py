"""What a tool's result holds: a state, and then records, passages or plain text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .lexicon import Keys
from .tools import Tool, tool_from
from .words import text_keys

Record = dict[str, Any]

# The envelope that the course's guard teaches: a state, with the data or a message.
STATES = {
    "completat": "done",
    "no_trobat": "absent",
    "no_autoritzat": "failed",
    "no_disponible": "failed",
    "no_valid": "failed",
    "pendent_confirmacio": "pending",
    "desconegut": "unsure",
}
SOURCES = ("font", "fuente", "source")
MAX_TEXT, MAX_CAUSE = 200_000, 2_000


@dataclass(frozen=True)
class Passage:
    source: str
    text: str

    @property
    def heading(self) -> str:
        return self.source.split("›")[-1]


@dataclass
class Outcome:
    tool: Tool
    input: Record
    state: str  # one of those in STATES
    data: Any  # the cause, if it is not done
    passages: list[Passage] = field(default_factory=list)

    @classmethod
    def of(cls, call: Record, result: Record, tools: list[Tool]) -> "Outcome":
        blocks, failed = blocks_in(result.get("content")), result.get("is_error")
        try:
            data = json.loads(text_of(blocks))
        except (ValueError, RecursionError):
            data = text_of(blocks)[:MAX_TEXT]
        state = "failed" if failed else "done"
        if isinstance(data, dict) and data.keys() <= {"estat", "dades", "missatge"}:
            if str(data.get("estat")) in STATES and (len(data) > 1 or failed):
                state = STATES[data["estat"]]
                data = data.get("dades", data.get("missatge", ""))
        elif isinstance(data, dict) and (data.get("error") or data.get("ok") is False):
            state, data = "failed", data.get("error") or data
        passages = [
            Passage(block.get("title", ""), " ".join(part["text"] for part in block["content"]))
            for block in blocks
            if block.get("type") == "search_result"
        ]
        offered = next((tool for tool in tools if tool.name == call["name"]), None)
        tool = offered or tool_from({"name": call["name"], "input_schema": {}})
        outcome = cls(tool, call["input"], state, data, passages)
        for row in outcome.rows:
            source = next((row[key] for key in SOURCES if key in row), None)
            if source and isinstance(row.get("text"), str):
                passages.append(Passage(str(source), row["text"]))
        return outcome

    @property
    def is_data(self) -> bool:
        return self.state == "done" and not self.tool.writes

    @property
    def listing(self) -> tuple[str, list[Any]] | None:
        """The name and the items of the list that this result is, a count aside."""
        if isinstance(self.data, list):
            return "", self.data
        if isinstance(self.data, dict):
            rest = [(key, value) for key, value in self.data.items() if key != "total"]
            if len(rest) == 1 and isinstance(rest[0][1], list):
                return rest[0]
        return None

    @property
    def rows(self) -> list[Record]:
        return [item for item in (self.listing or ("", []))[1] if isinstance(item, dict)]

    @property
    def cause(self) -> str:
        """Why it failed. A bare "error", an exception's name or a traceback explains nothing."""
        data = self.data
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        bare = len(text.split()) < 2 or re.match(r"\s*(Traceback|\w+Error[:(])", text)
        return "" if bare else text.strip()[:MAX_CAUSE]


def blocks_in(content: Any) -> list[Record]:
    parts = [content] if isinstance(content, str) else content or []
    return [part if isinstance(part, dict) else {"type": "text", "text": part} for part in parts]


def text_of(content: Any) -> str:
    return "\n".join(block["text"] for block in blocks_in(content) if block.get("type") == "text")


def value_keys(record: Record) -> Keys:
    """Those of a record's short texts: its names, titles and states."""
    texts = [value for value in record.values() if isinstance(value, str) and len(value) < 200]
    return frozenset().union(*map(text_keys, texts))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def passages_in(document: str) -> Iterator[Passage]:
    """The paragraphs of a Markdown text, each under its heading."""
    heading = ""
    for part in re.split(r"(?m)(^#+ .*$)|\n\s*\n", document)[:2000]:
        if part and part.startswith("#"):
            heading = part.lstrip("# ")
        elif part and part.strip():
            yield Passage(heading, " ".join(part.split()))
