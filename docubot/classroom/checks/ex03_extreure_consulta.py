"""Exercise 03: structured output through a forced tool."""

from typing import Any
from zlib import crc32

from docubot.classroom.checks import (
    Model,
    Student,
    accepts,
    check,
    pending,
    require,
    shown,
    tool_definition,
)
from docubot.editions import _
from docubot.guio import crida
from docubot.prompts import CATEGORIES

TITLE = _("Extreure dades amb una eina forçada")
NAMES = ("EINA_EXTREURE_CONSULTA", "extreure_consulta", "SUBSTITUEIX")

TOOL = "extreure_consulta"
QUESTION = _("des d'ahir em passa una cosa estranya a Cierzo")
# Each option, and how it is recognised in a list or in a sentence.
OPTIONS = {
    "cridar_amb_reintents": "reintents",
    "netejar_json": "netejar",
    "prompt_classificacio": "prompt",
    "validar_contracte": "validar",
}
RIGHT_CHOICE = 3368438346  # a checksum, so that reading this file does not give the answer away


def extract(student: Student, arguments: dict[str, Any]) -> tuple[Any, Model]:
    """What the student's function returns when the model calls the tool with these arguments."""
    model = Model([crida(TOOL, **arguments)] * 3)
    try:
        return student.call("extreure_consulta", model.client, QUESTION), model
    finally:
        if model.exchanges:  # not offering the tool is the cause of whatever went wrong after it
            tools = model.requests[0].get("tools") or []
            require(
                isinstance(tools, list) and all(isinstance(tool, dict) for tool in tools),
                _(
                    "`tools` ha de ser una llista de definicions, encara que sigui d'una sola: "
                    "`[eina]`."
                ),
            )
            require(
                TOOL in [tool.get("name") for tool in tools],
                _(
                    "La petició no duu l'eina `{tool}` a `tools`. Aquí el JSON no es demana al "
                    "prompt: són els arguments de la crida."
                ).format(tool=TOOL),
            )


def require_returned(student: Student, arguments: dict[str, Any]) -> None:
    result, model = extract(student, arguments)
    student.judge(
        model.requests
        and isinstance(result, dict)
        and {"projecte": None, **result} == {"projecte": None, **arguments},
        _("Ha de retornar l'`input` del bloc `tool_use`, que era {arguments}.").format(
            arguments=shown(arguments)
        ),
    )


@check(2, _("`categoria` és obligatòria i té sis valors possibles"))
def test_category(student: Student) -> None:
    tool = tool_definition(student, "EINA_EXTREURE_CONSULTA", TOOL)
    for category in CATEGORIES:
        arguments = {"categoria": category, "projecte": "Atlas"}
        require(
            accepts(tool, arguments) or accepts(tool, {"categoria": category}),
            _(
                "El teu esquema no admet {arguments}. Hi ha totes les `CATEGORIES`, i els camps es "
                "diuen com a l'enunciat?"
            ).format(arguments=shown(arguments)),
        )
    field = tool["input_schema"].get("properties", {}).get("categoria", {})
    require(
        set(field.get("enum", [])) <= set(CATEGORIES)
        and not accepts(tool, {"categoria": "queixes", "projecte": "Atlas"}),
        _(
            "El teu esquema admet categories que no són a `CATEGORIES`. Limita `categoria` amb un "
            "`enum` que tingui exactament aquests sis valors."
        ),
    )
    require(
        not accepts(tool, {"projecte": "Atlas"}),
        _("El teu esquema admet una crida sense `categoria`. Mira què hi ha a `required`."),
    )


@check(1, _("`projecte` és un text opcional"))
def test_project(student: Student) -> None:
    tool = tool_definition(student, "EINA_EXTREURE_CONSULTA", TOOL)
    base = {"categoria": "altres"}
    require(
        accepts(tool, base | {"projecte": "Montseny"})
        and not accepts(tool, {**base, "projecte": 7}),
        _(
            "He provat el teu esquema amb `'projecte': 'Montseny'`, que ha de valer, i amb "
            "`'projecte': 7`, que no. `projecte` ha de ser una propietat de tipus `string`."
        ),
    )
    require(
        accepts(tool, base) or accepts(tool, {**base, "projecte": None}),
        _(
            "El teu esquema obliga a dir un projecte. Si la consulta no n'esmenta cap, el model se "
            "l'haurà d'inventar: mira què hi ha a `required`."
        ),
    )


@check(2, _("La petició duu la pregunta i força l'eina"))
def test_forces_the_tool(student: Student) -> None:
    __, model = extract(student, {"categoria": "error_tecnic", "projecte": "Cierzo"})
    request = model.requests[0]
    model.require_asked(QUESTION)
    choice = request.get("tool_choice") or {"type": "auto"}
    require(
        choice.get("name") == TOOL or (choice["type"] == "any" and len(request["tools"]) == 1),
        _(
            "Amb aquesta petició, `tool_choice` val {choice}: el model podria no cridar l'eina. "
            "Quin valor l'hi obliga?"
        ).format(choice=shown(choice)),
    )


@check(2, _("Retorna el que ha extret el model"))
def test_returns_the_arguments(student: Student) -> None:
    require_returned(student, {"categoria": "integracions", "projecte": "Cierzo"})
    require_returned(student, {"categoria": "compte", "projecte": "Atlas"})


@check(1, _("Funciona quan no hi ha cap projecte"))
def test_absent_project(student: Student) -> None:
    student.function("extreure_consulta")
    tool = tool_definition(student, "EINA_EXTREURE_CONSULTA")
    absent = {"categoria": "compte"}
    require_returned(student, absent if accepts(tool, absent) else {**absent, "projecte": None})


@check(2, _("Saps quines peces substitueix"))
def test_what_it_replaces(student: Student) -> None:
    answer = student.value("SUBSTITUEIX")
    if not answer:
        pending(_("Encara has d'escriure `SUBSTITUEIX`."))
    chosen = [option for option, word in OPTIONS.items() if word in str(answer).lower()]
    require(
        chosen,
        _(
            "A `SUBSTITUEIX` hi ha {answer}, i no hi reconec cap opció. Escriu-hi una llista amb "
            "els noms tal com surten a l'enunciat."
        ).format(answer=shown(answer)),
    )
    require(
        crc32(" ".join(chosen).encode()) == RIGHT_CHOICE,
        _(
            "Has triat {chosen}, i no és ben bé això: hi han de ser totes les peces que sobren, i "
            "cap més. Per a cadascuna, pregunta't quin problema resolia i si encara pot passar amb "
            "l'eina forçada."
        ).format(chosen=shown(chosen)),
    )
