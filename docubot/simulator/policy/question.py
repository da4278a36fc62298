"""What kind of thing the user said."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .lexicon import Senses, cue, fold, group, look_up
from .words import MAX_TEXT, QUOTED, Word, language_of, negated, read

ASKING = ("what", "which", "how", "why", "who", "when", "where", "many")
SOCIAL = ("bye", "thanks", "hello")


@dataclass(frozen=True)
class Question:
    text: str
    language: str

    @classmethod
    def of(cls, text: str, language: str = "ca") -> "Question":
        text = text.strip()
        if len(text) > MAX_TEXT:  # people ask before or after what they paste
            text = f"{text[: MAX_TEXT // 2 - 1]}\n{text[-MAX_TEXT // 2 :]}"
        return _question(text, language)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return read(self.text, self.language)

    @cached_property
    def head(self) -> tuple[Word, ...]:
        """The words before any text that an order carries: "open a ticket: how do I log in?"."""
        ordered = False
        for position, word in enumerate(self.words):
            if ordered and not word.quoted and (word.text == ":" or word.means("saying", "about")):
                return self.words[:position]
            ordered = ordered or self._is_verb(position)
        return self.words

    @cached_property
    def parts(self) -> list[str]:
        """The head, folded and without quotations, cut at each punctuation mark."""
        text = fold(QUOTED.sub("x", self.text[: self.head[-1].end + 1] if self.head else ""))
        return [
            part.strip() for part in re.split(r"[,;!¿¡]|\.(?!\w)|(?<=\?)", text) if part.strip()
        ]

    def says(self, name: str) -> bool:
        return any(cue(name).search(part) for part in self.parts)

    def means(self, *senses: str) -> bool:
        return not self._senses.isdisjoint(senses)

    @cached_property
    def _senses(self) -> Senses:
        return frozenset(sense for word in self.head if not word.quoted for sense in word.senses)

    @cached_property
    def how_to(self) -> bool:
        return self.says("how_to") or self.says("possible")

    @property
    def compares(self) -> bool:
        return self.says("compares")

    @property
    def checks_limit(self) -> bool:
        """Whether it asks if something is over or under a limit."""
        return self.means("exceed", "within") or (
            self.means("limit") and not any(map(self._is_asking, self.head[:3]))
        )

    @cached_property
    def verbs(self) -> list[int]:
        """Where the verbs that would change something are, negated or not."""
        return [position for position in range(len(self.head)) if self._is_verb(position)]

    @cached_property
    def asks(self) -> bool:
        """Whether it wants information, as opposed to giving an order or stating a fact."""
        if self.how_to:
            return True
        for position, word in enumerate(self.head):
            before = self.head[position - 1] if position else None
            resumes = word.opens or (before and before.text == "," and "?" not in self.text)
            if position in self.verbs and not resumes and self.says("wondering"):
                return True
            if position in self.verbs:
                break
            leads = not before or before.kind == "mark" or before.means("of", "in", "and", *SOCIAL)
            leads = (
                leads or word.means("many", "which", "why") or bool(before and before.means("get"))
            )
            if leads and self._is_asking(word) and not self.says("wish"):
                return True
        if any(part.endswith("?") for part in self.parts[-1:]):
            return not (self.verbs and self.says("polite"))
        return not self.verbs and self.says("wondering")

    @cached_property
    def orders(self) -> Senses:
        """The changes that the user asks for."""
        wanted = [self.head[at] for at in self.verbs if not negated(self.head, at)]
        senses = frozenset(sense for word in wanted for sense in word.senses)
        return frozenset() if self.asks else senses

    @cached_property
    def social(self) -> str | None:
        """The kind of small talk, if that is all there is."""
        for name in ("identity", "abilities"):
            if self.says(name):
                return name
        rest = [w for w in self.words if not w.means(*SOCIAL) and (w.content or w.kind == "number")]
        specific = any(
            word.capital or word.kind == "number" or word.means("status", *group("reads"))
            for word in rest
        )
        wants = specific or self.asks or self.verbs or self.means("not")
        if not wants and (self.says("thanks") or self.means("bye")):
            return "bye" if self.means("bye") else "thanks"
        if len(rest) > 1 or (rest and (self.means("status") or rest[0].senses & group("reads"))):
            return None
        if rest and (self.asks or self.verbs):
            return None
        return next((sense for sense in SOCIAL if self.means(sense)), None)

    @property
    def bare(self) -> bool:
        """Little more than a value: "Girona", "el 1042"."""
        return (
            not self.verbs and not self.means(*ASKING) and sum(w.content for w in self.words) <= 3
        )

    @property
    def elliptical(self) -> bool:
        """It leans on the previous question: "and in Girona?"."""
        short = bool(self.words) and self.bare and not self.means("status", *group("reads"))
        return short or self.says("what_about")

    @property
    def links(self) -> bool:
        return self.says("what_about") or any(word.means("and") for word in self.words[:2])

    @property
    def declines(self) -> bool:
        return self.says("never_mind") and not self.says("again")

    @property
    def refers_back(self) -> bool:
        """Whether it can be about what came before: "a ticket" is a new one."""
        return not any(
            w.plain in ("un", "una", "another", "altre", "altra", "otro", "otra") for w in self.head
        )

    def clauses(self) -> list["Question"]:
        """One question for each thing asked: "how is X going and where is my order?"."""
        cuts = [0]
        for position, word in enumerate(self.head[:-1]):
            joins = word.means("and") or word.text in "?;."
            if word.quoted or not joins or position < 2:
                continue
            after = position + 1
            while after < len(self.head) - 1 and self.head[after].plain in _LINKS:
                after += 1
            first = self.head[after]
            # "ticket 5 and order 7"
            numbered = self.head[position - 1].kind == "number" and first.means("the")
            numbered = numbered and [w.kind for w in self.head[after + 1 : after + 3]] == [
                "known",
                "number",
            ]
            if (
                self._is_asking(first)
                or first.senses & group("reads")
                or after in self.verbs
                or first.parts == {"action"}
                or (numbered and not self.verbs)
            ):
                cuts += [word.end if word.kind == "mark" else word.start, first.start]
        cuts.append(len(self.text))
        spans = [(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
        texts = [self.text[start:end].strip(" ,") for start, end in spans if start < end]
        return [Question(text, self.language) for text in texts] if len(texts) > 1 else [self]

    def _is_asking(self, word: Word) -> bool:
        """Whether it is a question word, even one that opens an idiom."""
        return not look_up(word.plain, self.language).senses.isdisjoint(ASKING)

    def _is_verb(self, position: int) -> bool:
        word = self.words[position]
        if word.quoted or word.capital or word.participle or not word.senses & group("writes"):
            return False
        before = self.words[position - 1] if position else None
        if (
            before
            and before.plain == "de"
            and position > 1
            and self.words[position - 2].plain in ("he", "has")
        ):
            return True  # "has de cancel·lar"
        if (
            before
            and before.plain == "que"
            and position > 1
            and self.words[position - 2].means("filler")
        ):
            return True  # "vull que obris"
        if position > 1 and before and before.plain in ("per", "para"):
            return self.words[position - 2].means("docs")  # "el preu per enviar-ho" is no order
        coded = any(re.search(r"\d", other.text) for other in self.words[position + 1 :][:1])
        if before and coded and word.senses & group("things"):
            return False  # "matrícula 4821KLM"
        if before and before.means("the", "my", "of", "many", "what", "which"):
            # An article makes it a noun ("la reserva"), but "no la cancel·lis" has a pronoun.
            return position > 1 and self.words[position - 2].means("not")
        if word.text[-1] in "óé" or (before and before.plain in _PAST and self.language == "ca"):
            return False
        compound = self.language == "en" or word.senses & group("things")  # "climate change"
        return not (before and before.content and compound and not before.means("remind"))


@lru_cache(maxsize=256)
def _question(text: str, language: str) -> Question:
    """Each turn of a conversation is read again in every later request."""
    return Question(text, language_of(text, language))


_PAST = ("va", "van", "vaig", "vas", "vam", "vau")
_LINKS = ("¿", "i", "y", "and", "tambe", "tambien", "also", "despres", "luego", "then", "despues")
