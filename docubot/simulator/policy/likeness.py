"""How much a single word looks like part of a name."""

import re
from itertools import pairwise

from .lexicon import group, suggested
from .literals import is_spelled
from .question import Question
from .slots import Slot
from .tools import Tool
from .words import Word

_INFLECTED = re.compile(
    r"..(ment|mente|ly|ing|[aei]r-\w+|ad[oa]s?|cion?|tion|[ae]nci[ae]s?|tats?|dad|ness|ions|iones|aria|eix|ed)$"
)
_INTENSIFIERS = ("molt", "muy", "very", "tan", "so", "mes", "mas", "estic", "estoy", "soc", "soy")
_COMMON_ARTICLES = ("la", "les", "els", "dels", "las", "los", "un", "una", "an", "algun", "alguna")
_MODALS = ("com", "como", "vull", "puc", "pots", "pot", "cal", "quiero", "puedo", "puedes", "puede")
_INFINITIVE = re.compile("..([aei]r|re)$")

PLACES = {"place", "origin", "target", "station", "address"}
PEOPLE = {
    "owner",
    "person",
    "employee",
    "customer",
    "user",
    "author",
    "contact",
    "target",
    "student",
    "player",
    "teacher",
    "doctor",
    "patient",
}
# Things whose names are not everyday words, unless the question says so: "the project web".
PROPER = {"project", "share_price", *PLACES, *PEOPLE}

UNITS = ("eur", "usd", "kg", "gram", "km", "metre", "minute", "time", "unit")
CAPITALISED = 4.0
PART_OF_A_NAME = 0.1  # a number, as in "web 2"


def strength(question: Question, position: int, tool: Tool, slot: Slot) -> float:
    """How much a word looks like part of a name; 0 if it cannot be one."""
    words = question.words
    word = words[position]
    if word.quoted or word.kind == "mark" or word.plain in tool.own_names:
        return 0
    before = words[position - 1] if position else word
    if position and before.kind == "number" and (len(word.text) < 3 or word.means(*UNITS)):
        return 0  # a unit: "2 MW"
    if word.capital and word.plain in tool.nouns and word.text[:2].isupper():
        return 0  # "PR" for `list_prs`
    if word.kind == "number":
        labelled = position and before.senses & (slot.label | tool.subject) - PROPER
        if word.text.count(".") > 1:
            return 4
        return 2 if labelled and not slot.senses & PROPER else PART_OF_A_NAME
    if word.senses & group("names"):
        return _familiar(word, slot)
    if word.means("day") and "month" in slot.senses:
        return 3
    if word.means("day") and not (word.capital and question.language != "en"):
        return 0
    if word.capital and (not word.means("idiom") or before.capital):
        # "la Gioconda" is a famous thing; an opening word before an article is a verb.
        famous = position > 0 and before.plain in ("la", "les", "las", "los")
        if famous and not slot.senses & (PEOPLE | PLACES) and slot.senses & PROPER:
            return 1.5
        opens = word.opens and not word.senses & tool.examples
        if opens and not any(other.means("the", "my") for other in words[position + 1 :][:1]):
            return 3.5
        return 2.5 if word.means("app") or word.senses & tool.subject or opens else CAPITALISED
    if not word.content or is_spelled(word.plain, question.language) or len(word.text) == 1:
        return 0
    if word.senses & (slot.examples | tool.examples) - tool.subject:
        return 3
    if (
        slot.senses & PLACES
        and "place" in suggested(word.senses)
        and not word.senses & tool.subject
    ):
        return 2
    if word.means("relative") and slot.senses & PEOPLE:
        return 3
    if is_code(word) and all(word.plain != other.path[-1] for other in tool.slots):
        return 0 if re.fullmatch(r"[\d.,]+[a-z]{1,2}", word.text) else 4  # 120g is an amount
    explained = any(tool.weights.get(sense, 0) for sense in word.senses)
    if explained or position in question.verbs or word.senses & group("reads"):
        return 0
    ends = _ends_phrase(question, position)
    if before.means("a_person") and word.kind != "known" and (ends or not word.parts):
        return 2.3  # a surname
    proper = bool(slot.senses & PROPER)
    following = words[position + 1] if position + 1 < len(words) else word
    has_object = following.means("the", "my") and not following.means("of", "to")
    if word.kind == "known":
        if (
            (proper and has_object)
            or word.means("status", "exceed")
            or "status" in suggested(word.senses)
            or word.means("open")
        ):
            return 0
        if word.parts and word.parts <= {"verb", "action"}:
            return -1.1
        return -1.1 if proper else 1.3 if word.senses & group("things") else 0.6
    if word.parts and "noun" not in word.parts:
        return -1.1 if proper or "quality" not in word.parts else 0.6
    if word.parts and slot.senses & PEOPLE:
        return -1.1
    return _unlisted(question, position, slot, has_object)


def _unlisted(question: Question, position: int, slot: Slot, has_object: bool) -> float:
    """A lower-case word that the lexicon lacks is a name unless it looks like something else."""
    words, proper = question.words, bool(slot.senses & PROPER)
    word = words[position]
    before = words[position - 1] if position else word
    verb = before.plain in ("s", "es", "se", "m", "em", "me", "no") and question.language != "en"
    if word.parts - {"noun"} and (verb or (has_object and not before.means("the", "my", "of"))):
        return -1.1
    verb = verb or bool(_INFLECTED.search(word.plain)) or before.plain in _INTENSIFIERS
    verb = verb or (bool(_INFINITIVE.search(word.plain)) and before.plain in _MODALS)
    common = before.means("what", "which", "many", "my") or before.plain in _COMMON_ARTICLES
    verb = verb or (
        has_object and (before is word or not (before.content or before.means("idiom")))
    )
    generic = any(
        a.plain in ("un", "una", "a", "an") and b.senses & slot.senses & PROPER
        for a, b in pairwise(words)
    )
    common = common or generic  # "a project" is none in particular
    if proper and (verb or (common and not slot.senses & (PEOPLE | PLACES))):
        return -1.1
    ends = _ends_phrase(question, position)
    return (2 if word.kind == "guessed" else 2.3) + 0.2 * ends + position / 200


def _ends_phrase(question: Question, position: int) -> bool:
    """As a name tends to."""
    return not any(word.content for word in question.words[position + 1 : position + 2])


def _familiar(word: Word, slot: Slot) -> float:
    """A well-known place or first name suits its own kind of argument, and others less."""
    if slot.senses & (PLACES if word.means("a_place") else PEOPLE):
        return 4.5
    return (0.4 if slot.senses & PROPER else 2.3) + 1.2 * word.capital


def is_code(word: Word) -> bool:
    """Written as no ordinary word is: `notes.txt`, `new_menu`, `pauX`."""
    return word.kind == "unknown" and bool(re.search(r"[\d./_]|[a-z][A-Z]", word.text))
