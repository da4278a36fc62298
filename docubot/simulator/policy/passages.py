"""Answering from documentation: the passage that fits, and comparing an amount with its limit."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .facts import Teller
from .fields import asked_fields, is_count, key_senses
from .inline import amount
from .lexicon import Senses, cue, fold, suggested
from .phrasing import Voice
from .question import Question
from .results import field
from .words import Word, language_of, read, senses_of, sentences, topics

MAX_PASSAGES = 500
MAX_SENTENCES = 3
_NUMBER = re.compile(r"\d{1,3}(?:[.,]\d{3})+|\d{1,15}")


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str
    source: str = ""


def from_documents(text: str) -> list[Passage]:
    """One passage for each paragraph, under its Markdown heading."""
    passages, heading = [], ""
    for block in re.split(r"\n\s*\n|^(#.*)$", re.sub(r"</?\w{1,30}>", "\n", text), flags=re.M):
        if block and block.startswith("#"):
            heading = block.strip("# ")
        elif block and block.strip():
            passages.append(Passage(heading, block.strip()))
    return passages[:MAX_PASSAGES]


def from_result(value: Any) -> list[Passage]:
    """The passages of a search result: records with a text and a source."""
    if isinstance(value, list):
        return [passage for item in value[:MAX_PASSAGES] for passage in from_result(item)]
    if not isinstance(value, dict):
        return []
    text, source = field(value, "passage"), field(value, "source")
    if text and source and isinstance(value[text], str):
        heading = f"{value[source]} {value.get(field(value, 'name') or '', '')}"
        return [
            Passage(re.sub(r"\S+\.\w+", "", heading[:200]), value[text], str(value[source])[:200])
        ]
    return from_result(list(value.values()))


def answer(question: Question, passages: list[Passage], voice: Voice, searched: bool) -> str | None:
    """The sentences that answer, if a passage covers the question; less is asked of a search."""
    words = [
        word
        for word in question.words
        if word.content
        and topics(word.senses)
        and (word.means("recover") or not word.means("get", "search", "docs"))
    ]
    scored = [
        (_coverage(words, f"{p.heading}. {p.text}") + _coverage(words, p.heading) / 4, p)
        for p in passages
    ]
    score, passage = max(scored, key=lambda pair: pair[0], default=(0, None))
    if passage is None or score < (0.3 if searched else 0.65):
        return None
    whole = f"{passage.heading}. {passage.text}"
    verbs = [question.words[position] for position in question.verbs]
    verbs = [verb for verb in verbs if not verb.means("create", "move")]  # "do", "happen"
    if verbs and not _coverage(verbs, whole):  # how to delete is not answered by how to create
        return None
    if not searched and not question.how_to:
        # A passage that does not name the thing asked about is about things in general.
        named = [word for word in words if word.capital or word.kind == "unknown"]
        personal = question.means("status") or (question.means("my") and question.means("many"))
        if _coverage(named, whole) < bool(named) or (
            personal and not question.means("limit", "price")
        ):
            return None
    parts = [
        part for part in sentences(passage.text)[:50] if not cue("injection").search(fold(part))
    ]
    scores = [_coverage(words, part) for part in parts]
    if not question.how_to or question.means("many") or len(parts) > MAX_SENTENCES:
        parts = [part for part, score in zip(parts, scores, strict=True) if score == max(scores)]
    return cited(" ".join(parts[:MAX_SENTENCES]), passage, voice) if parts else None


def cited(text: str, passage: Passage, voice: Voice) -> str:
    if language_of(text, voice.language) == voice.language:
        text = voice.say("documented", text=text)
    else:
        text = voice.say("documented_abroad", text=voice.quoted(text))
    return voice.say("source", text=text, source=passage.source) if passage.source else text


def compare(
    teller: Teller, record: dict[str, Any], passages: list[Passage]
) -> tuple[str, str] | None:
    """An amount of the record against its limit: the verdict, and the sentence that sets it."""
    question, voice = teller.question, teller.voice
    counts = {key: value for key, value in record.items() if is_count(key, value)}
    keys = asked_fields(counts, question) or list(counts)
    labels = [fold(value) for value in record.values() if isinstance(value, str) and value.strip()]
    rules = []
    for passage in passages:
        for sentence in sentences(passage.text)[:50]:
            # "X allows 20 seats and Y, 50": each number goes with the name in its own clause.
            clauses = (
                re.split(r";|,? (?:i|y|and) |(?<=[a-z]), (?=\D)", sentence)
                if len(_NUMBER.findall(sentence)) > 1
                else [sentence]
            )
            for clause in clauses:
                words = read(clause, language_of(sentence))
                names = [word.plain for word in words if word.capital and not word.opens]
                applies = any(
                    re.search(rf"(?<!\w){re.escape(label)}(?!\w)", fold(clause)) for label in labels
                )
                numbers = _NUMBER.findall(clause)
                limits = (
                    "limit" in _senses(f"{passage.heading}. {sentence}") or "fins a" in sentence
                )
                for key in keys if len(numbers) == 1 and limits and (applies or not names) else ():
                    shared = len(key_senses(key) & _senses(sentence))
                    if shared:
                        limit = int(re.sub(r"\D", "", numbers[0]))
                        rules.append(((applies, shared), key, limit, sentence, passage))
    rules.sort(key=lambda rule: rule[0], reverse=True)
    if not rules or any(rule[0] == rules[0][0] and rule[2] != rules[0][2] for rule in rules):
        return None
    _, key, limit, sentence, passage = rules[0]
    over = record[key] > limit
    subject = teller.subject(record)[0] or voice.the(voice.label("resultat"))
    verdict = voice.sentence(
        "over" if over else "under",
        subject=subject,
        amount=amount(voice, key, record[key]),
        limit=limit,
    )
    if question.means("exceed", "within") and not question.means("many", "which", "what"):
        verdict = f"{voice.say('yes' if over == question.means('exceed') else 'no')} {verdict}"
    return verdict, cited(sentence, passage, voice)


@lru_cache(maxsize=4096)
def _senses(text: str) -> Senses:
    return senses_of(read(text, language_of(text)))


def _coverage(words: list[Word], text: str) -> float:
    """The share of the words that the text mentions."""
    senses = _senses(text)
    found = (
        1 if word.senses & senses else 0.5 * bool(suggested(word.senses) & senses) for word in words
    )
    return sum(found) / max(len(words), 1)
