"""Whether a tool may be called for a question, however well their words match."""

from functools import lru_cache

from .arguments import Filling
from .lexicon import Senses, data, group, suggested
from .question import Question
from .slots import FREE_TEXT
from .tools import IN_NAME, Tool
from .words import Word, negated

# Verbs that go with any object, so they do not tell which tool is meant.
PLAIN_VERBS = {"create", "add", "modify", "delete", "cancel", "close", "enable", "disable", "move"}
# Verbs that a description uses in passing: "asks for confirmation".
INCIDENTAL_VERBS = {"buy", "reserve", "request", "create", "complete", "approve"}
HOW_IT_IS_ASKED = {"define", "translate", "recipe", "convert"}  # "how do I say...?" wants a call
SUMS = {"calculate", "expression", "plus", "minus", "times", "divide"}
CLEARLY_GIVEN = 3  # the score of a value that was not a guess


@lru_cache(maxsize=1024)
def verbs_of(tool: Tool) -> Senses:
    """The verbs that order what this tool does."""
    table = data("lexicon")["stand_ins"]
    stand_ins = (table.get(s, "").split() for s in tool.action | tool.subject - group("writes"))
    unlisted = () if tool.action & group("writes") else ("create", "add")
    named = tool.subject & group("writes")
    return tool.action.union(
        *stand_ins, unlisted, named, tool.opening, tool.deeds - INCIDENTAL_VERBS
    )


def allowed(filling: Filling) -> bool:
    tool, question = filling.tool, filling.question
    if tool.searches_documents:
        return not question.orders or question.means("docs", "web", "get", "search")
    if _refused(question, tool) or (question.says("opinion") and not question.means("status")):
        return False
    if question.says("arithmetic") and not tool.weights.keys() & SUMS:
        return False
    if tool.action:
        return _may_write(filling)
    if _orders_other(question, tool) and (filling.missing or _given(filling) < 2):
        return False
    if not question.how_to or question.means(*tool.weights.keys() & HOW_IT_IS_ASKED):
        return True
    if tool.thin:  # nothing tells a model that the tool is not for this
        return True
    if (
        not question.says("how_to")
        and filling.values
        and not (filling.missing or tool.refuses_how_to)
    ):
        return True  # "can X be eaten?" may be about the data
    named = any(values[0].score >= 4 for values in filling.values.values())
    explains = tool.explains or "recipe" in tool.subject
    searches = any(slot.role == "query" or explains for slot in tool.slots)
    return not tool.refuses_how_to and (named or searches)


def _refused(question: Question, tool: Tool) -> bool:
    """Whether the user says not to: "don't cancel it", "I don't want the list"."""
    if not tool.action and question.asks and not question.says("forbids"):
        return False
    if question.says("forbids") and all(len(part) < 4 for part in question.parts[1:]):
        return True
    if not tool.action and question.verbs and not (question.orders or question.means("get")):
        return not any(word.kind == "number" or word.capital for word in question.head)
    own = verbs_of(tool) if tool.action else tool.subject
    hits = [at for at, word in enumerate(question.head) if word.senses & own and not word.quoted]
    if tool.action and not tool.destroys:
        return bool(hits) and all(negated(question.head, at) for at in hits)
    return any(negated(question.head, at) for at in hits if tool.action or not tool.slots)


def _orders_other(question: Question, tool: Tool) -> bool:
    """Whether the user orders a change that this tool, which only reads, cannot make."""
    orders = question.orders & group("writes")
    loose = {"move", "play"} if question.says("creates") else {"move", "play", "create"}
    figurative = orders & loose or question.says("for_me")
    figurative = figurative or (
        "search" in tool.weights and orders <= {"buy", "reserve", "request"}
    )
    own = question.orders & (tool.deeds | tool.subject)
    return bool(orders) and not (figurative or own or question.means("status", "get"))


def _may_write(filling: Filling) -> bool:
    """A change needs an order for it, or a plain statement of all that it records."""
    tool, question = filling.tool, filling.question
    # A verb that the lexicon lacks is recognised by its root or by the dictionary.
    unlisted = (tool.action | tool.opening) - group("writes") - group("things")
    said = [w for w in question.head if w.senses & unlisted and not (w.participle or w.quoted)]
    roots = [w for w in said if not (w.senses & group("writes") or tool.destroys)]
    asks = question.asks and (tool.destroys or not question.says("reports"))
    if (
        (tool.destroys and question.says("hesitates"))
        or question.how_to
        or (asks and not (roots and question.says("polite")))
    ):
        return False
    if roots:
        return True
    if question.orders & verbs_of(tool):
        return _is_its_order(filling)
    if tool.destroys or question.orders & {"delete", "cancel"}:
        return False
    if question.orders & group("writes") - {"create", "add", "buy", "reserve"}:
        return not filling.missing and _given(filling) + _on_subject(filling) > 1
    deniable = (s.role in (*FREE_TEXT, "boolean") and "on" not in s.path for s in filling.values)
    if question.means("not") and not any(deniable):
        return False
    if question.means(*group("reads")):
        return not filling.missing and _given(filling) > 1
    if (question.says("polite") or question.orders) and _on_subject(filling):
        return True
    told = _given(filling) or (_on_subject(filling) and filling.values)
    return bool(told)


def _is_its_order(filling: Filling) -> bool:
    """The verb fits; whether its object does too."""
    tool, question = filling.tool, filling.question
    verb = next(at for at in question.verbs if question.head[at].senses & verbs_of(tool))
    after = question.head[verb + 1 :]
    objects = [w for w in after if w.content and not w.quoted and w.plain not in tool.own_names]
    foreign = any(word.senses & group("things") and filling.is_free(word) for word in objects[:1])
    described = [word for word in objects if _described(word, tool)]
    if tool.destroys:
        if not objects or _names_subject(objects[0], tool):
            return True
        goods = any("product" in slot.senses for slot in filling.values)
        if (goods or not objects[0].senses & group("things")) and not filling.is_free(objects[0]):
            return True  # its object is the argument
        return not foreign and bool(
            _given(filling) or _on_subject(filling) or (described and filling.values)
        )
    existing = [w.kind for w in after[2:3]] == ["number"] and after[0].plain in ("el", "la", "the")
    if "create" in tool.action and existing and _names_subject(after[1], tool):
        return False  # "open the ticket 12" makes none
    if _on_subject(filling) or not objects:
        return True
    particular = question.orders & tool.action - PLAIN_VERBS & group("writes") or not tool.nouns
    if foreign and objects[0] not in described:
        return _given(filling) + bool(particular) > 1 and not filling.missing
    adds = "add" in question.orders & tool.action and "play" not in question.orders
    return bool(particular or described or _given(filling) or (adds and filling.values))


def _given(filling: Filling) -> int:
    return sum(values[0].score >= CLEARLY_GIVEN for values in filling.values.values())


def _on_subject(filling: Filling) -> bool:
    return any(_names_subject(w, filling.tool) for w in filling.question.head if not w.quoted)


def _names_subject(word: Word, tool: Tool) -> bool:
    return bool((word.senses | suggested(word.senses)) & tool.subject - tool.action)


def _described(word: Word, tool: Tool) -> bool:
    senses = (word.senses | suggested(word.senses)) - group("writes") - group("reads") - {"id"}
    return any(tool.weights.get(sense, 0) >= IN_NAME for sense in senses)
