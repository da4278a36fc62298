"""A tool's definition, read as words: what it explains, what it rules out and what it takes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, takewhile
from typing import Any

from .lexicon import ROWS, Keys, language_of, tags
from .schema import Schema, simplified
from .words import (
    GRAMMAR,
    MEANINGS,
    READS,
    WRITES,
    Word,
    any_has,
    keys_of,
    read,
    read_name,
    sentences,
)

MAX_DESCRIPTION = 4000
MAX_SLOTS = 40
VERBS = READS | WRITES | tags("show")
ROLE_NAMES = {"from current": "origin", "to new": "target"}  # as in `from_city`
QUOTED_MESSAGE = re.compile("[«“]([^«»“”]+ [^«»“”]+)[»”]")


@dataclass(frozen=True, eq=False)
class Slot:
    """One argument; those of a nested object have a longer path."""

    path: tuple[str, ...]
    schema: Schema  # of one item, if it takes many
    many: bool
    required: bool
    kind: str  # choice, flag, number, date, time, sum, query, text or name
    description: str
    name: Keys
    described: Keys
    examples: tuple[str, ...]

    def has(self, names: str) -> bool:
        return not tags(names).isdisjoint(self.name | self.described)


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    language: str
    schema: Schema
    strict: bool
    slots: tuple[Slot, ...]
    summary: str
    examples: tuple[str, ...]  # the messages that its description quotes
    writes: bool
    verbs: Keys  # those that order it
    subject: Keys  # what its name says that it is about
    named: Keys
    described: Keys
    arguments: Keys
    ruled_out: Keys
    leads: Keys  # the words that come before a name in its examples

    @cached_property
    def known(self) -> Keys:
        return self.named | self.described | self.arguments

    @cached_property
    def attracts(self) -> Keys:
        """A message must have one of these. A name is not enough: the description is the prompt."""
        choices = [str(value) for slot in self.slots for value in slot.schema.get("enum", ())]
        listed = keys_of(word for value in choices for word in read_name(value, self.language))
        # One that agrees with the name, or has a verb of its own, vouches for the name and values.
        agrees = self.described & (self.named | READS | WRITES)
        return (self.described | (self.named | listed if agrees else set())) - {"#get"}

    @property
    def searches_docs(self) -> bool:
        wanted = [slot.kind for slot in self.slots if slot.required]
        return wanted == ["query"] and "#docs" in self.named | self.described and not self.writes


def tool_from(definition: dict[str, Any]) -> Tool:
    return _tool(json.dumps(definition))


def vocabulary(tools: list[Tool]) -> Keys:
    return frozenset().union(*(tool.named | tool.described for tool in tools))


def unknown(words: Sequence[Word], tools: list[Tool]) -> list[Word]:
    """The words that it can truly blame: no names, numbers or grammar, and in no definition."""
    known = GRAMMAR.union(*(tool.known for tool in tools))
    plain = [word for word in words if word.kind == "word" and word.text.islower()]
    return [word for word in plain if word.is_content and not word.among(known)]


@lru_cache(maxsize=1024)
def _tool(definition_json: str) -> Tool:
    definition = json.loads(definition_json)
    name = definition["name"]
    description = (definition.get("description") or name.replace("_", " "))[:MAX_DESCRIPTION]
    language = language_of(f"{description} {name.replace('_', ' ')}", default="en")
    schema = simplified(definition["input_schema"])
    slots = tuple(_slots(schema, (), language))[:MAX_SLOTS]
    name_words = read_name(name, language)
    said, denied = _clauses(description, language)
    opening = said[0] if said else []
    verbs = _verbs(name_words, opening)
    writes = any(verb.among(WRITES) or not verb.among(VERBS) for verb in verbs[:1])
    writes |= any(word.text in ROWS["names"]["writes"].split() for word in name_words[:1])
    if writes:  # its side effects and its result are not things that one can order
        first_clause = list(takewhile(lambda word: word.text != ",", opening))
        said = [first_clause, *(part for part in said[1:] if any_has(part, "use"))]
    words = [word for part in said for word in part]
    named, described = keys_of(name_words), keys_of(words) - tags("use tool")
    # "Use it to open a ticket" adds a verb, as it is spelt. "Cancels an order" adds none.
    other_verbs = keys_of(w for w in chain(*said[1:]) if w.among(WRITES) and not w.among(MEANINGS))
    # Only its own verbs count: "open tasks" does not explain "create", nor "asks" an "order".
    described = described - WRITES | keys_of(verbs if writes else [])
    examples = tuple(QUOTED_MESSAGE.findall(" ".join(sentences(description)[:2])))
    shown = [word for text in examples for word in read(text, language)]
    return Tool(
        name=name,
        language=language,
        schema=schema,
        strict=bool(definition.get("strict")),
        slots=slots,
        summary=re.split(r"[,:;.]\s|\.$", description)[0],
        examples=examples,
        leads=keys_of(word.before for word in shown if word.text.istitle()),
        writes=writes,
        verbs=keys_of(verbs) - READS | {key for key in other_verbs if not key.startswith("#")},
        subject=keys_of([word for word in name_words if word not in verbs]),
        named=named,
        described=described,
        arguments=frozenset().union(*(slot.name | slot.described for slot in slots)),
        ruled_out=keys_of([w for w in denied if not w.among(named | described | tags("use tool"))]),
    )


def _clauses(description: str, language: str) -> tuple[list[list[Word]], list[Word]]:
    """The sentences that say what the tool is for, and the words that follow a "not"."""
    said, denied = [], []
    for sentence in sentences(description):
        words = [part for word in _prose(sentence, language) for part in _unquoted(word, language)]
        said.append(list(takewhile(lambda word: not word.has("not"), words)))
        denied += words[len(said[-1]) :]
    return [words for words in said if words], denied


def _prose(text: str, language: str) -> tuple[Word, ...]:
    return read(re.sub(r"(?i)\b(?:e\. ?g|p\. ?e[xj]|ex)[.:]", "example", text), language)


def _unquoted(word: Word, language: str) -> list[Word]:
    """An example's words count as the description's, but for the values in it."""
    inner = read(word.text[1:-1], language) if word.kind == "quoted" else ()
    return [w for w in inner if w.start == 0 or not w.text[0].isupper()] if inner else [word]


def _verbs(name: tuple[Word, ...], opening: list[Word]) -> list[Word]:
    """The words that say what the tool does, the most telling first; none for a mere noun."""
    first = [word for word in opening if not word.has("tool the glue a")][:1]
    leading, later = [*name[:1], *first], [word for word in name[1:] if word.among(VERBS)][:1]
    # "Order" may be a noun, so a plain verb comes before it: `order_status` gets, or it orders.
    known = sorted((w for w in leading if w.among(VERBS)), key=_may_be_a_noun)
    if known and known[0].has("create"):  # to make a booking is to book
        known += later
    if known and not known[0].among(WRITES):
        return known
    # An unknown word is a verb if an object follows it, or if it is an infinitive.
    has_object = any(word.is_content and word.after.has("the a") for word in first)
    unknown = leading if has_object else [w for w in name[:1] if re.search("[aei]r$", w.text)]
    return [*(known or [word for word in later if not word.among(MEANINGS)]), *unknown]


def _may_be_a_noun(word: Word) -> bool:
    return word.among(MEANINGS) or word.text.endswith(("ing", "ment", "miento"))


def _slots(schema: Schema, path: tuple[str, ...], language: str) -> Iterator[Slot]:
    for key, child in schema.get("properties", {}).items():
        needed = key in schema.get("required", [])
        # Half of an optional object would need the other half made up.
        if child.get("properties") and (needed or not child.get("required")):
            yield from _slots(child, (*path, key), language)
            continue
        item = child["items"] if child["type"] == "array" else child
        description = str(child.get("description", ""))[:MAX_DESCRIPTION]
        words, name = _prose(description, language), read_name(key, language)
        cut = next((n for n, word in enumerate(words) if word.has("example")), len(words))
        said = [word for word in words[:cut] if word.is_content]
        examples = [word.text[1:-1] for word in words if word.kind == "quoted"]
        examples += [word.text for word in words[cut + 1 :] if word.text[0].isupper()]
        roles = [role for lead, role in ROLE_NAMES.items() if any_has(name, lead)]
        roles += ["origin" for word in name[:1] if word.has("of")]
        named = keys_of(name) | tags(" ".join(roles))
        yield Slot(
            path=(*path, key),
            schema=item,
            many=item is not child,
            required=needed and not child["nullable"],
            kind=_kind(item, named, keys_of(said[:1]), description),
            description=description,
            name=named,
            described=keys_of(said),
            examples=tuple(examples),
        )


def _kind(schema: Schema, name: Keys, described_as: Keys, description: str) -> str:
    if "enum" in schema:
        return "choice"
    if schema["type"] != "string":
        return {"boolean": "flag", "integer": "number", "number": "number"}.get(schema["type"], "")
    if schema.get("format") in ("date", "time") or re.search("(?i)[ay]{4}-mm-dd", description):
        return "time" if schema.get("format") == "time" else "date"
    kinds = {"date": "date", "time": "time", "expression": "sum", "query": "query", "name": "name"}
    kinds |= dict.fromkeys(["title", "text", "message", "error"], "text")
    for keys in (name, described_as):
        if found := [kind for row, kind in kinds.items() if f"#{row}" in keys]:
            return found[0]
    return "name"
