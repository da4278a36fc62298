"""From text to words with their meanings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from .lexicon import (
    Entry,
    Kind,
    Senses,
    as_name,
    data,
    dictionary,
    fold,
    group,
    look_up,
    vocabulary,
)
from .spelling import LANGUAGES

MAX_TEXT = 2000  # characters of one text that are read word by word
LONGEST_IDIOM = 4

TOKEN = re.compile(
    r"https?://[^\s«»\"<>]*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\d+(?:[.,:/]\d+)+\b(?!/[^\W\d])"
    r"|(?:(?<!\w)[/#])?\w+(?:[-·./#]\w+)*|[^\w\s'’]"
)
QUOTED = re.compile(r"«([^«»]+)»|“([^“”]+)”|\"([^\"]+)\"|`([^`]+)`|(?<!\w)['‘](.+?)['’](?!\w)")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bex\.)(?<!\bej\.)(?<!\b[^\W\d]\.)\s+(?=[^\sa-z])|\s*\n\s*"
)
_BEFORE_A_NOUN = re.compile("el|la|els|les|los|las|una?|del?|al|the|of")
_PARTICIPLE = re.compile(r"..(at|ada|ats|ades|[ai]d[oa]s?|ides|its?|[^e]ed|ing|ci[oó]n?|tion)$")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    plain: str
    start: int
    end: int
    kind: Kind
    senses: Senses
    parts: frozenset[str]
    quoted: bool
    opens: bool  # it starts a sentence, so a capital letter says nothing

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def content(self) -> bool:
        return self.kind in ("known", "guessed", "unknown")

    @property
    def capital(self) -> bool:
        """Written as a proper name."""
        if self.opens:
            nominal = self.kind == "unknown" and self.parts <= {"noun", "person"}
            return self.text[0].isupper() and nominal
        return self.text[0].isupper() and self.text != "I"

    @property
    def participle(self) -> bool:
        """A verb form that tells of an action and does not ask for it."""
        return bool(_PARTICIPLE.search(self.plain)) and self.plain not in ("edit", "submit")

    @property
    def plural(self) -> bool:
        return self.plain.endswith("s")

    def means(self, *senses: str) -> bool:
        return not self.senses.isdisjoint(senses)


def language_of(text: str, default: str = "ca") -> str:
    """The language with most of the words; `default` wins a tie."""
    votes = dict.fromkeys(LANGUAGES, 0.0)
    votes[default] = 0.01
    plain = fold(QUOTED.sub(" ", text[:MAX_TEXT]))
    tables = vocabulary()
    plain, elisions = re.subn(r"(?<![\w'])[dlmnst]'(?=\w)", "", plain)  # l'hora, d'Anna
    votes["ca"] += elisions
    tokens = re.findall(r"\w+", plain)
    for word in tokens + [f"{a}_{b}" for a, b in zip(tokens, tokens[1:], strict=False)]:
        forms = (word, word[:-1]) if word.endswith("s") and len(word) > 4 else (word, f"{word}r")
        speakers = [name for name in LANGUAGES if any(form in tables[name] for form in forms)]
        speakers = speakers or [
            name for name in LANGUAGES if any(form in dictionary(name) for form in forms)
        ]
        for name in speakers:
            votes[name] += 1 / len(speakers)
    votes["es"] += bool(re.search("[¿¡ñá]", text[:MAX_TEXT]))
    votes["ca"] += bool(re.search("[àèòç·ï]", text[:MAX_TEXT])) / 2
    return max(votes, key=votes.__getitem__)


@lru_cache(maxsize=4096)
def read(text: str, language: str) -> tuple[Word, ...]:
    text = text[:MAX_TEXT]
    tokens = list(TOKEN.finditer(text))
    plains = [fold(token[0]) or token[0] for token in tokens]
    quotes = [match.span() for match in QUOTED.finditer(text)]
    shouted = text.isupper() and len(tokens) > 2
    words: list[Word] = []
    for token, plain, entry in zip(tokens, plains, _entries(plains, language), strict=True):
        quoted = any(start < token.start() < end - 1 for start, end in quotes)
        opens = shouted or not words or words[-1].text in ".?!¿¡:"
        if entry.kind in ("known", "guessed") and token[0][0].isupper() and not opens:
            entry = as_name(plain, entry)
        kind, senses, parts = entry
        if parts - {"quality"} and words and _BEFORE_A_NOUN.fullmatch(words[-1].plain):
            parts = parts & {"person"} | {"noun"}  # "la crema" is not "it burns"
        words.append(Word(token[0], plain, *token.span(), kind, senses, parts, quoted, opens))
    return tuple(words)


def spaced(identifier: str) -> str:
    """`dueDate` and `due_date` as `due date`."""
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", identifier[:200]).lower().strip()


@lru_cache(maxsize=4096)
def name_words(identifier: str, language: str) -> tuple[Word, ...]:
    """The words of a tool's or a field's name, which may be in another language than its text."""
    text = spaced(identifier)
    return read(text, language_of(text, language))


def senses_of(words: Iterable[Word]) -> Senses:
    senses = frozenset(sense for word in words if word.content for sense in word.senses)
    return senses - group("names")


def topics(senses: Senses) -> Senses:
    """The senses less those that only ask for information."""
    return senses - group("reads") - group("grammar")


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def negated(words: Sequence[Word], position: int) -> bool:
    """Whether a negation governs the word: "no vull cancel·lar", "without cheese"."""
    for word in reversed(words[max(0, position - 6) : position]):
        if word.means("not"):
            return True
        if word.kind == "mark" or word.means("and", "with") or (word.content and not _verb(word)):
            break
    return False


def _verb(word: Word) -> bool:
    return word.means("get", "create") or not word.senses & group("things")


@cache
def _idiom_starts(language: str) -> frozenset[str]:
    return frozenset(word.split("_")[0] for word in vocabulary()[language] if "_" in word)


def _entries(plains: list[str], language: str) -> list[Entry]:
    """An idiom's meaning goes to its first word; the others become fillers."""
    table = vocabulary()[language]
    entries: list[Entry] = []
    while (position := len(entries)) < len(plains):
        plain, length = plains[position], 1
        if plain in _idiom_starts(language):
            for size in range(min(LONGEST_IDIOM, len(plains) - position), 1, -1):
                if (idiom := "_".join(plains[position : position + size])) in table:
                    plain, length = idiom, size
                    break
        if re.fullmatch(r"#?\d[\d.,:/-]*", plain):
            entries.append(Entry("number", frozenset()))
        elif len(plain) == 1 and not plain.isalnum():
            entries.append(Entry("mark", table.get(plain, frozenset())))
        else:
            entries.append(look_up(plain, language))
        if position > 1 and entries[-1].kind == entries[-3].kind == "number":
            sense = data("grammar")["operators"].get(plains[position - 1])
            if sense and not "".join(plains[position + 1 :]).strip("?.!="):  # "12 per 34?"
                entries[-2] = Entry("known", entries[-2].senses | {sense})
        is_name = entries[-1].senses & group("names")
        entries += [entries[-1] if is_name else Entry("grammar", frozenset(["idiom"]))] * (
            length - 1
        )
    for size in (2, 3):  # the dictionary's idioms only add a meaning
        for first in range(len(plains) - size + 1):
            if rows := dictionary(language).get("_".join(plains[first : first + size])):
                for at in range(first, first + size):
                    if entries[at].kind != "grammar":
                        entries[at] = entries[at]._replace(senses=entries[at].senses.union(rows))
    return entries
