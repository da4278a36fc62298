"""Exercise 12: find what breaks the prompt cache, and build requests that keep it."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import Any

from anthropic.types import Message

from docubot.classroom.checks import Model, Student, cases, check, require, shown, text_of
from docubot.classroom.checks.model import without_the_sdk
from docubot.client import MODEL
from docubot.editions import _
from docubot.guio import crida
from docubot.preus import cost_de, entrada_de

TITLE = _("La meitat de la factura")
NAMES = ("peticio_barata", "on_es_trenca", "CAUSES")
FREE_TEXT = ("CAUSES",)

Json = dict[str, Any]
Talk = list[Json]

REPLIES = ["."] * 8
OPTIONS: Json = {"model": MODEL, "max_tokens": 1024}
MARK = {"cache_control": {"type": "ephemeral"}}
ROOM = 30  # tokens, for a line with the time of day after the last mark


def copied(data: Any) -> Any:
    return json.loads(json.dumps(data))


class Assistant:
    """Made-up tools, rules and conversations, in the shapes of the notebook's."""

    def __init__(self, random: Random) -> None:
        self.random, self.words = random, cases.words(random, 20)
        self.names = self.words[:3]
        self.tools = [
            {"name": name, "description": self.text(8) * 10, "input_schema": {"type": "object"}}
            for name in self.names
        ]
        self.rules = "\n".join([self.text(8) * 5 for __ in range(6)])

    def text(self, length: int = 4) -> str:
        return " ".join(self.random.sample(self.words, length)).capitalize() + " à."

    def steps(self, questions: int, result_length: int = 4) -> list[Talk]:
        """A new conversation, as it stands at each request."""
        talk: Talk = []
        steps = []
        hour, repeated = self.random.randrange(10, 24), self.text()
        minutes = sorted(self.random.sample(range(60), questions))
        for number, minute in enumerate(minutes):
            question = repeated if number % 2 else self.text()
            talk.append({"role": "user", "content": question, "hora": f"{hour}:{minute:02}"})
            steps.append(list(talk))
            tool = self.names[(number + 1) % 3]
            calls = [crida(tool, n=n) | {"id": f"c{number}_{n}"} for n in range(1 + number % 2)]
            result = {"type": "tool_result", "content": self.text() * result_length}
            results = [result | {"tool_use_id": call["id"]} for call in calls]
            aside = [{"type": "text", "text": self.text()}] if number % 2 else []
            talk.append({"role": "assistant", "content": aside + calls})
            talk.append({"role": "user", "content": results})
            steps.append(list(talk))
            talk.append({"role": "assistant", "content": [{"type": "text", "text": self.text()}]})
        return steps

    def plain_request(self, talk: Talk) -> Json:
        messages = [{"role": m["role"], "content": m["content"]} for m in talk]
        return OPTIONS | {"tools": self.tools, "system": self.rules, "messages": messages}

    def uncached(self, talk: Talk) -> Message:
        reply = without_the_sdk(REPLIES[:1])(**self.plain_request(talk))
        return Message.model_validate_json(reply.content)

    def play(self, student: Student, model: Model, steps: list[Talk]) -> list[Message]:
        """The replies to the student's requests, none of which may hide anything from the model."""
        replies = []
        for talk in steps:
            scene = _("amb unes altres eines i normes, i una conversa de {count} missatges")
            given = copied([self.tools, self.rules, talk])
            request = student.run("peticio_barata", scene.format(count=len(talk)), *given)
            student.judge(isinstance(request, dict), _("Ha de retornar un diccionari."))
            send = partial(model.client.messages.create, **request)
            replies.append(student.attempt(_("d'enviar la petició de `peticio_barata`"), send))
            for kept, loss in self.demands(model.requests[-1], talk):
                message = _("El model ja no faria les mateixes crides: {lost}.")
                require(kept, message.format(lost=loss))
        return replies

    def demands(self, sent: Json, talk: Talk) -> Iterator[tuple[bool, str]]:
        tools = [{k: v for k, v in t.items() if k not in MARK} for t in sent.get("tools", ())]
        all_tools = len(tools) == len(self.tools) and all(tool in tools for tool in self.tools)
        yield all_tools, _("no rep totes les `eines` tal com te les he passat")
        system = text_of({"content": sent.get("system")})
        yield self.rules in system, _("les `normes` no són senceres a `system`")
        said = list(pieces(sent["messages"]))
        unread = iter(said)  # so that they must come in order
        for label, text in pieces(talk):
            found = any(label == other and text in whole for other, whole in unread)
            if "tool_result" in label:
                yield found, _("no rep sencers tots els resultats, també els antics")
            yield found, _("li falta alguna pregunta, crida o resposta de la conversa, o l'ordre")
        hour = [m["hora"] for m in talk if "hora" in m][-1]
        everything = " ".join([system, *(text for __, text in said)])
        told = re.search(hour.replace(":", r"\D{0,3}"), everything)
        yield bool(told), _("no sap que la darrera pregunta és de les {hour}").format(hour=hour)
        free = sent.get("tool_choice", {"type": "auto"}) == {"type": "auto"}
        same = all(sent[name] == value for name, value in OPTIONS.items())
        yield free and same, _("has canviat `model`, `max_tokens` o `tool_choice`")


def pieces(messages: Talk) -> Iterator[tuple[list[Any], str]]:
    """Each block, however it is spelled: what must stay the same, and its text, which may grow."""
    for message in messages:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            label = [message["role"], block["type"], bool(block.get("is_error"))]
            label += [block.get(key) for key in ("id", "name", "input", "tool_use_id")]
            yield label, block.get("text") or text_of(block)


def breaks(assistant: Assistant, before: Json) -> dict[str, list[tuple[str, Any]]]:
    """For each part of a request, the values that lose it, and what they change."""
    first, *tools = before["tools"]
    rules, messages, new = before["system"], before["messages"], assistant.text()
    more = [{"role": "assistant", "content": new}, {"role": "user", "content": new}]
    edits = [(_("menys missatges"), messages[:-1]), (_("menys missatges"), messages[:1])]
    edits += [(_("els primers missatges esborrats"), messages[4:] + more * 3)]
    edits += [(_("missatges nous al mig"), messages[:1] + more + messages[1:])]
    edits += [(_("els missatges en un altre ordre"), messages[4:] + messages[3:4] + messages[:3])]
    for number, growth in product(range(len(messages)), ([], more)):
        edited = copied(messages)
        content = edited[number]["content"]
        if isinstance(content, str):
            edited[number]["content"] += new
        else:
            key = next(key for key in ("content", "input", "text") if key in content[-1])
            content[-1][key] = {"n": new} if key == "input" else new
        what = _("el missatge {number} retocat").format(number=number + 1)
        edits.append((what, edited + growth))
    other_speaker = copied(messages)
    other_speaker[3]["role"] = "user"  # the answer to the first question
    edits.append((_("un missatge amb un altre `role`"), other_speaker))
    return {
        "tools": [
            (_("una eina menys"), [first, *tools[:-1]]),
            (_("una eina més"), [first, *tools, first | {"name": assistant.words[-1]}]),
            (_("les eines en un altre ordre"), [*tools, first]),
            (_("una descripció nova"), [first | {"description": new}, *tools]),
            (_("un esquema nou"), [first, tools[0], tools[1] | {"input_schema": {"title": new}}]),
        ],
        "system": [
            (_("una frase més al prompt"), f"{rules} {new}"),
            (_("una frase més al prompt"), f"{new} {rules}"),
            (_("un caràcter diferent al prompt"), f"{rules[:-1]}!"),
            (_("un caràcter diferent al prompt"), f"{rules} "),
            (_("un prompt més curt"), rules[:-9]),
        ],
        "messages": edits,
    }


def in_blocks(request: Json) -> Json:
    return request | {"system": [{"type": "text", "text": request["system"]} | MARK]}


def diagnose(student: Student, what: str, before: Json, after: Json, expected: str | None) -> None:
    scene = _("amb una segona petició que té {what}").format(what=what)
    found = student.run("on_es_trenca", scene, *copied([before, after]))
    student.judge(found == expected, _("Esperava {expected}.").format(expected=shown(expected)))


@check(2, _("Troba la primera part que canvia"))
def test_the_part(student: Student) -> None:
    random, assistant = student.random, Assistant(student.random)
    before = assistant.plain_request(assistant.steps(2)[-1]) | MARK
    changes = breaks(assistant, before)
    changes["tool_choice"] = [(_("un altre `tool_choice`"), {"type": "none"})]
    for part in ("tools", "system"):
        for what, value in cases.shuffled(random, changes[part]):
            diagnose(student, what, before, before | {part: value}, part)
    another = assistant.plain_request(assistant.steps(2)[-1]) | MARK
    diagnose(student, _("una altra conversa"), before, another, "messages")
    pairs = [("tools", "system"), *product(("tools", "system"), ("messages", "tool_choice"))]
    for first, later in pairs:
        what, value = random.choice(changes[first])
        also, other = random.choice(changes[later])
        diagnose(student, f"{what}; {also}", before, before | {first: value, later: other}, first)
    what, rules = random.choice(changes["system"])
    diagnose(student, what, in_blocks(before), in_blocks(before | {"system": rules}), "system")


@check(1, _("Distingeix una conversa que creix d'una de retocada"))
def test_growth(student: Student) -> None:
    random, assistant = student.random, Assistant(student.random)
    requests = [assistant.plain_request(talk) | MARK for talk in assistant.steps(3)]
    before, grown = requests[3], requests[-1]
    for earlier, later in [*pairwise(requests), (requests[0], requests[-1])]:
        diagnose(student, _("només més missatges al final"), earlier, later, None)
    diagnose(student, _("només més missatges al final"), in_blocks(before), in_blocks(grown), None)
    diagnose(student, _("el mateix que la primera"), before, before, None)
    diagnose(student, _("un altre `max_tokens`"), before, before | {"max_tokens": 99}, None)
    for what, messages in cases.shuffled(random, breaks(assistant, before)["messages"]):
        diagnose(student, what, before, before | {"messages": messages}, "messages")

    choices: list[Json] = [{"type": "none"}, {"type": "any"}]
    choices += [{"type": "tool", "name": name} for name in assistant.names[:2]]
    options = [{}, *({"tool_choice": choice} for choice in choices)]
    for old, new in cases.combinations(random, options, options):
        what = _("`tool_choice` a `{new}` (a la primera era `{old}`)").format(
            old=old.get("tool_choice"), new=new.get("tool_choice")
        )
        diagnose(student, what, before | old, grown | new, None if old is new else "messages")


@check(2, _("La conversa costa la meitat, o menys"))
def test_half(student: Student) -> None:
    assistant = Assistant(student.random)
    steps = assistant.steps(4)
    cost = sum(map(cost_de, assistant.play(student, Model(REPLIES), steps)))
    full = sum(cost_de(assistant.uncached(talk)) for talk in steps)
    require(
        cost <= full / 2,
        _(
            "Una conversa de quatre preguntes et costa el {percent:.0f} % del que costaria sense "
            "memòria cau. Hi ha `cache_control`? Què en diu `on_es_trenca`?"
        ).format(percent=100 * cost / full),
    )


@check(2, _("Cada petició aprofita l'anterior"))
def test_history(student: Student) -> None:
    assistant = Assistant(student.random)
    long = assistant.steps(13, result_length=40)
    for first, steps in [(0, long[:3]), (len(long) - 3, long[-3:])]:
        replies = assistant.play(student, Model(REPLIES), steps)
        for number, (before, after) in enumerate(pairwise(replies), first + 2):
            read, sent = after.usage.cache_read_input_tokens or 0, entrada_de(before)
            require(
                read >= sent - ROOM,
                _(
                    "La petició {number} només llegeix {read} dels {sent} tokens de l'anterior. "
                    "Tot el que ja havies enviat, ho tornes a enviar igual i al mateix lloc?"
                ).format(number=number, read=read, sent=sent),
            )


@check(2, _("Una conversa nova aprofita les eines i les normes"))
def test_next_visit(student: Student) -> None:
    assistant, model = Assistant(student.random), Model(REPLIES)
    assistant.play(student, model, assistant.steps(1))
    question = assistant.steps(1)[0]
    (reply,) = assistant.play(student, model, [question])
    common = entrada_de(assistant.uncached([{"role": "user", "content": "."}]))
    read = reply.usage.cache_read_input_tokens or 0
    require(
        read >= common - ROOM,
        _(
            "Arriba una altra persona, i la seva primera petició només llegeix {read} de {sent} "
            "tokens. L'API només desa fins on hi ha una marca: on s'acaba el que no canvia mai?"
        ).format(read=read, sent=entrada_de(reply)),
    )
    elsewhere = Assistant(student.random)  # nothing of the first may have stayed in the function
    elsewhere.play(student, model, elsewhere.steps(1)[:1])


@check(1, _("Expliques què trencava la memòria cau"))
def test_causes(student: Student) -> None:
    student.text("CAUSES")
