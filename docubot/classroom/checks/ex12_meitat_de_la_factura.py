"""Exercise 12: find what breaks the prompt cache, and build requests that keep it."""

import json
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import pairwise
from typing import Any

from anthropic.types import Message

from docubot.classroom.checks import Model, Student, blocks, check, require, shown, text_of
from docubot.client import MODEL
from docubot.editions import _
from docubot.guio import crida
from docubot.preus import cost_de, entrada_de

TITLE = _("La meitat de la factura")
NAMES = ("peticio_barata", "on_es_trenca", "CAUSES")
FREE_TEXT = ("CAUSES",)

Json = dict[str, Any]
REPLIES = [_("D'acord.")] * 20
OPTIONS: Json = {"model": MODEL, "max_tokens": 1024}
TOOLS = [
    {
        "name": name,
        "description": _("Diu: {name}. ").format(name=name) * 40,
        "input_schema": {"type": "object"},
    }
    for name in ("onades", "vent", "amarradors")
]
RULES = " ".join(
    _("Al moll {number} no s'hi pot pescar.").format(number=number) for number in range(40)
)
VISIT = [("06:12", "vent"), ("06:13", "amarradors"), ("06:15", "onades"), ("06:17", "vent")]


def plain_request(tools: list[Json], rules: str, talk: list[Json]) -> Json:
    messages = [{"role": m["role"], "content": m["content"]} for m in talk]
    return OPTIONS | {"tools": tools, "system": rules, "messages": messages}


def steps(visit: list[tuple[str, str]]) -> Iterator[list[Json]]:
    """The conversation as it stands at each request: one call for each question."""
    talk: list[Json] = []
    for number, (hour, tool) in enumerate(visit):
        talk.append(
            {
                "role": "user",
                "content": _("I de {tool}, al port {number}?").format(tool=tool, number=number),
                "hora": hour,
            }
        )
        yield talk
        call = crida(tool, port=number) | {"id": f"crida_{number}"}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": f"{number}, " * 60}
        talk += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        yield talk
        talk.append(
            {"role": "assistant", "content": _("Al port {number} tot va bé.").format(number=number)}
        )


def play(student: Student, model: Model, visit: list[tuple[str, str]]) -> list[Message]:
    """The replies to the student's requests, none of which may hide anything from the model."""
    replies, scene = [], _("amb les eines, les normes i una conversa d'un port")
    for talk in steps(visit):
        request = student.run("peticio_barata", scene, *deepcopy((TOOLS, RULES, talk)))
        student.judge(isinstance(request, dict), _("Ha de retornar un diccionari."))
        send = partial(model.client.messages.create, **request)
        replies.append(student.attempt(_("d'enviar la petició de `peticio_barata`"), send))
        lost = lost_from(model.requests[-1], talk)
        require(not lost, _("El model ja no faria les mateixes crides: {lost}.").format(lost=lost))
    return replies


def lost_from(sent: Json, talk: list[Json]) -> str | None:
    messages, system = sent["messages"], text_of({"content": sent.get("system")})
    said = system + json.dumps(messages, ensure_ascii=False)
    tools = [{k: v for k, v in t.items() if k != "cache_control"} for t in sent.get("tools", ())]
    results = [[*map(text_of, blocks(turns, "tool_result"))] for turns in (talk, messages)]
    texts = [m["content"] for m in talk if isinstance(m["content"], str)]
    hour = [m["hora"] for m in talk if "hora" in m][-1]
    options = sent.get("tool_choice", {}).get("type", "auto"), sent["model"], sent["max_tokens"]
    kept = {
        _("no rep totes les `eines` tal com te les he passat"): len(tools) == len(TOOLS)
        and all(tool in tools for tool in TOOLS),
        _("les `normes` no són senceres a `system`"): RULES in system,
        _("li falta alguna pregunta o resposta de la conversa"): all(
            text in said for text in texts
        ),
        _("no rep sencers tots els resultats, també els antics"): results[0] == results[1],
        _("no sap que la darrera pregunta és de les {hour}").format(hour=hour): hour in said,
        _("has canviat `model`, `max_tokens` o `tool_choice`"): options == ("auto", MODEL, 1024),
    }
    return next((what for what, is_kept in kept.items() if not is_kept), None)


def require_diagnoses(student: Student, *cases: tuple[str, Json, str | None]) -> None:
    before = plain_request(TOOLS, RULES, next(t for t in steps(VISIT) if len(t) == 3))
    for what, change, expected in cases:
        scene = _("amb una segona petició {what}").format(what=what)
        found = student.run("on_es_trenca", scene, deepcopy(before), deepcopy(before | change))
        student.judge(found == expected, _("Esperava {expected}.").format(expected=shown(expected)))


@check(2, _("Troba la primera part que canvia"))
def test_the_part(student: Student) -> None:
    other = {"messages": [{"role": "user", "content": _("Bon dia")}]}
    require_diagnoses(
        student,
        (_("amb una eina menys"), {"tools": TOOLS[:2]}, "tools"),
        (_("amb les eines en un altre ordre"), {"tools": TOOLS[::-1]}, "tools"),
        (
            _("amb una descripció nova"),
            {"tools": [t | {"description": "?"} for t in TOOLS]},
            "tools",
        ),
        (
            _("amb una frase més al prompt"),
            {"system": _("{rules} Plou.").format(rules=RULES)},
            "system",
        ),
        (_("d'una altra conversa"), other, "messages"),
        (_("amb un altre prompt i una altra conversa"), other | {"system": _("Hola")}, "system"),
        (_("amb un altre prompt i unes altres eines"), {"system": _("Hola"), "tools": []}, "tools"),
    )


@check(1, _("Distingeix una conversa que creix d'una de retocada"))
def test_growth(student: Student) -> None:
    *__, talk = steps(VISIT)
    longer = plain_request(TOOLS, RULES, talk)["messages"]
    edited = [*longer[:2], {"role": "user", "content": "…"}, *longer[3:]]
    require_diagnoses(
        student,
        (_("idèntica"), {}, None),
        (_("que només afegeix missatges"), {"messages": longer}, None),
        (_("amb un altre `max_tokens`"), {"max_tokens": 99}, None),
        (_("més llarga i amb un resultat retocat"), {"messages": edited}, "messages"),
        (_("sense el darrer missatge"), {"messages": longer[:2]}, "messages"),
        (_("amb un altre `tool_choice`"), {"tool_choice": {"type": "none"}}, "messages"),
    )


@check(2, _("La conversa costa la meitat, o menys"))
def test_half(student: Student) -> None:
    cost = sum(map(cost_de, play(student, Model(REPLIES), VISIT)))
    create = Model(REPLIES).client.messages.create
    full = sum(cost_de(create(**plain_request(TOOLS, RULES, talk))) for talk in steps(VISIT))
    require(
        cost <= full / 2,
        _(
            "Una conversa de quatre preguntes et costa el {valor:.0f} % del que costaria sense "
            "memòria cau. Hi ha `cache_control`? Què en diu `on_es_trenca`?"
        ).format(valor=100 * cost / full),
    )


@check(2, _("Cada petició aprofita l'anterior"))
def test_history(student: Student) -> None:
    replies = play(student, Model(REPLIES), VISIT)
    for number, (before, after) in enumerate(pairwise(replies), 2):
        read, sent = after.usage.cache_read_input_tokens or 0, entrada_de(before)
        require(
            read >= sent - 30,  # room for the time of day after the last mark
            _(
                "La petició {number} només llegeix {read} dels {sent} tokens de l'anterior. Tot el "
                "que ja havies enviat, ho tornes a enviar igual i al mateix lloc?"
            ).format(number=number, read=read, sent=sent),
        )


@check(2, _("Una conversa nova aprofita les eines i les normes"))
def test_next_visit(student: Student) -> None:
    model = Model(REPLIES)
    play(student, model, VISIT)
    first, __ = play(student, model, [("06:19", "onades")])
    read, sent = first.usage.cache_read_input_tokens or 0, entrada_de(first)
    require(
        read >= 0.9 * sent,
        _(
            "Arriba una altra persona, i la seva primera petició només llegeix {read} de {sent} "
            "tokens. L'API només desa fins on hi ha una marca: on s'acaba el que no canvia mai?"
        ).format(read=read, sent=sent),
    )


@check(1, _("Expliques què trencava la memòria cau"))
def test_causes(student: Student) -> None:
    student.text("CAUSES")
