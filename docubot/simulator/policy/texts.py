"""Free text arguments: titles, messages and search terms."""

from collections.abc import Sequence

from .lexicon import group, translation
from .literals import Found
from .names import IsFree, quotations, stretch
from .question import ASKING, SOCIAL, Question
from .slots import Slot
from .tools import Tool
from .words import Word


def free_text(question: Question, tool: Tool, slot: Slot, is_free: IsFree) -> Found | None:
    """A title, a message or a query: what is quoted, what follows a cue, or what is left."""
    words = question.words
    if slot.role == "query" and tool.searches_documents:
        return Found(_query(question, tool), 0, 0, 1)
    free_at = {word.start for word in words if is_free(word)}
    quoted = [found for found in quotations(question) if free_at & {found.start, found.start + 1}]
    cues = ("named",) if slot.role == "title" else ()
    for position, word in enumerate(words[:-1]):
        labels = word.senses & slot.label - group("grammar") and not word.senses & tool.subject
        if not word.quoted and is_free(word) and (word.means(*cues) or labels):
            rest = _run(words, position + 1, is_free, tool)
            introduced = position and words[position - 1].means("with")
            if rest and (words[position + 1].kind == "mark" or slot.role == "title" or introduced):
                return next(
                    (q for q in quoted if 0 <= rest[0].start - q.start <= 1), None
                ) or stretch(question, rest, 4)
    if quoted:
        return quoted[0]
    for position, word in enumerate(words[:-1]):
        says = word.text == ":" or word.means("saying", "about")
        ordered = any(verb < position for verb in question.verbs)
        says = says or (ordered and word.plain in ("que", "that"))
        rest = _run(words, position + 1, is_free, tool) if says and not word.quoted else ()
        if any(other.content or other.kind == "number" for other in rest):
            return stretch(question, rest, 3)
    if not (slot.required or slot.role == "query"):
        return _reason(question, tool, is_free) if slot.label & {"reason", "text"} else None
    runs = [
        _leftover(question, at, is_free, tool)
        for at in range(len(words))
        if at == 0 or not is_free(words[at - 1]) or words[at - 1].text in ",.;"
    ]
    longest = max(reversed(runs), key=lambda run: sum(word.content for word in run), default=())
    while longest[1:] and longest[0].means("of", "in", "to", "with"):
        longest = longest[1:]
    return stretch(question, longest, 1) if longest else None


def _reason(question: Question, tool: Tool, is_free: IsFree) -> Found | None:
    """What is left after a last "for": "... per vent", "... for dinner"."""
    words = question.words
    for position in range(len(words) - 1, 0, -1):
        if not is_free(words[position]):
            break
        link = words[position - 1]
        if link.kind == "grammar" and link.plain in ("per", "pel", "por", "for"):
            rest = _run(words, position, is_free, tool)
            return stretch(question, rest, 2) if any(word.content for word in rest) else None
    return None


def _run(words: Sequence[Word], first: int, is_free: IsFree, tool: Tool) -> Sequence[Word]:
    """The words from `first` until another argument's, without loose ends."""
    while first < len(words) and (words[first].kind == "mark" or words[first].means("idiom")):
        first += 1
    last = first
    labels = frozenset(sense for slot in tool.slots for sense in slot.label) - group("grammar")
    while last < len(words) and is_free(words[last]):
        if (
            last > first
            and words[last].senses & labels
            and [w.text for w in words[last + 1 : last + 2]] == [":"]
        ):
            break  # "... description: ..." starts another argument
        last += 1
    cut = last < len(words)
    while last > first:
        word = words[last - 1]
        loose = cut and (not word.content or any(word.senses & slot.label for slot in tool.slots))
        if word.means("idiom") or not (
            word.text in ".,;:!?"
            or word.plain in ("please", "sisplau")
            or (loose and word.kind != "number")
        ):
            break
        last -= 1
    return words[first:last]


def _leftover(question: Question, first: int, is_free: IsFree, tool: Tool) -> Sequence[Word]:
    """A run less the words that only make the request."""
    run = list(_run(question.words, first, is_free, tool))
    own = tool.subject | tool.action | group("reads") | {"translate", "define"}
    own |= {sense for at in question.verbs[:1] for sense in question.words[at].senses}
    asking = next((at for at, word in enumerate(run) if word.senses & own), None)
    if asking is None and not question.asks and sum(word.content for word in run) > 1:
        return run
    if asking is not None and sum(word.content for word in run[:asking]) > 1:
        del run[asking:]  # "the board is blank, open a ticket"
    elif asking is not None or question.asks:
        del run[: asking or 0]
        while run and (not run[0].content or run[0].senses & own) and not run[0].means("not"):
            run.pop(0)
    while run and (run[-1].kind in ("grammar", "mark") or run[-1].senses & own):
        if run[-1].means("idiom"):
            break
        run.pop()
    return run if any(word.content and not word.senses & own for word in run) else ()


def _query(question: Question, tool: Tool) -> str:
    """The question's key words, in the language that the search is described in."""
    skipped = {"docs", "web", *group("reads"), *SOCIAL, *ASKING}
    as_said = tool.language == question.language or "web" in tool.weights
    words, kept = [], False
    for word in question.words:
        if word.means("idiom"):  # the rest of "còpia de seguretat"
            kept = kept and as_said
        else:
            kept = (word.content or word.kind == "number") and not word.senses & skipped
        words += [word] * kept
    if as_said:
        return " ".join(word.text for word in words) or question.text
    translated = (
        None if word.capital else translation(word.senses, tool.language) for word in words
    )
    return (
        " ".join(new or word.text for new, word in zip(translated, words, strict=True))
        or question.text
    )
