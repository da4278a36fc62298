"""The policy's own sentences, and data as a person would write it, in one language."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from docubot.ordres import ordre

from .lexicon import DATA, LANGUAGES, ROWS, fold, forms
from .tools import Tool
from .words import Word

PHRASES = tomllib.loads((DATA / "phrases.toml").read_text("utf-8"))
MARK = "[Simulador]"
LONGEST_VALUE = 2000
MOST_ITEMS = 20
MOST_EXAMPLES = 4


@dataclass(frozen=True)
class Voice:
    language: str
    wording: int = 0

    def say(self, key: str, **values: Any) -> str:
        wordings = PHRASES[key][LANGUAGES.index(self.language)].split("|")
        return str(wordings[self.wording % len(wordings)].format(**values))

    def quote(self, text: str) -> str:
        short = text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"
        return self.say("quote", text=short)

    def join(self, items: list[str]) -> str:
        if len(items) > MOST_ITEMS:
            items = [*items[:MOST_ITEMS], self.say("more", count=len(items) - MOST_ITEMS)]
        first = ", ".join(items[:-1])
        return self.say("and", first=first, last=items[-1]) if items[1:] else "".join(items)

    def quotes(self, texts: list[str]) -> str:
        return self.join([self.quote(text) for text in dict.fromkeys(texts)])

    def marked(self, *sentences: str) -> str:
        said = " ".join(dict.fromkeys(filter(None, sentences)))
        advice = self.say("real_model", command=ordre("model"))
        return f"{MARK} {said}\n\n{advice}"

    def not_understood(self, words: list[Word]) -> str:
        texts = [word.text.strip('«»"“”') for word in words]
        return self.say("not_understood", words=self.quotes(texts)) if words else ""

    def examples(self, tools: list[Tool]) -> str:
        """What can be asked, in the words of the tools' own descriptions."""
        examples = [tool.examples[0] for tool in tools if tool.examples]
        shown = self.quotes((examples or [tool.summary for tool in tools])[:MOST_EXAMPLES])
        return self.say("examples" if examples else "summaries", items=shown) if shown else ""

    def label(self, key: str) -> str:
        plain = re.sub(r"[-_.]+|(?<=[a-z])(?=[A-Z])", " ", key).strip().lower()
        return _glossary(self.language).get(fold(plain), plain)

    def field(self, key: str, value: Any, depth: int = 0) -> str:
        return f"{self.label(key)}: {self.value(value, depth)}"

    def value(self, value: Any, depth: int = 0) -> str:
        if value is None or value in ("", [], {}):
            return self.say("nothing")
        if isinstance(value, bool):
            return self.say("true" if value else "false")
        if isinstance(value, list | dict) and depth > 4:
            return "…"
        if isinstance(value, list):
            return self.join([self.value(item, depth + 1) for item in value])
        if isinstance(value, dict):
            return f"({'; '.join(self.field(key, v, depth + 1) for key, v in value.items())})"
        if not isinstance(value, str):
            return str(value) if self.language == "en" else str(value).replace(".", ",")
        if day := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", value):
            months = forms(ROWS["series"]["months"], self.language)
            text = self.say("date", day=int(day[3]), month=months[int(day[2]) - 1], year=day[1])
            return re.sub(" de (?=[ao])", " d'", text) if self.language == "ca" else text
        if value.islower() and fold(value) in _glossary(self.language):
            return self.label(value)
        return self.quote(value) if len(value.split()) > 3 else value


@cache
def _glossary(language: str) -> dict[str, str]:
    rows = [row.split(" | ") for row in PHRASES["glossary"].strip().splitlines()]
    column = LANGUAGES.index(language)
    own = {fold(row[column]): row[column] for row in rows}
    keyed = {fold(cell).replace(" de ", " "): row[column] for row in reversed(rows) for cell in row}
    return keyed | own
