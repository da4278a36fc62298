"""Exercise 03: structured output through a forced tool."""

import json
import re
from typing import Any
from zlib import crc32

from docubot.classroom.checks import (
    Model,
    Student,
    accepts,
    cases,
    check,
    pending,
    require,
    shown,
    tool_definition,
)
from docubot.classroom.checks.student import is_accident
from docubot.client import MODEL, MODEL_DEL_CURS
from docubot.contracte import ContracteInvalid
from docubot.editions import _
from docubot.guio import crida, pensament, torn
from docubot.prompts import CATEGORIES

TITLE = _("Extreure dades amb una eina forçada")
NAMES = ("EINA_EXTREURE_CONSULTA", "extreure_consulta", "SUBSTITUEIX")

TOOL = "extreure_consulta"
PROJECTS = ("Atlas", "Boreal", "Cierzo")  # an answer may refuse any other
CALL_TOKENS = 30  # a scripted reply is never cut short, as a real one would be
LONG_EMAIL = 60  # lines
NOT_TEXT = (7, 1.5, True, ["Atlas"], {"nom": "Atlas"})
# Each option, and how it is recognised in a list or in a sentence.
OPTIONS = {
    "cridar_amb_reintents": "reintents",
    "netejar_json": "netejar",
    "prompt_classificacio": "prompt",
    "validar_contracte": "validar",
}
RIGHT_CHOICE = 3368438346  # a checksum, so that reading this file does not give the answer away


def fresh_question(student: Student, lines: int = 1) -> str:
    """With capitals, accents, quotes and line breaks, so that any change to it shows."""
    line = f'Això d\'ahir: "{cases.sentence(student.random)}"'
    return "\n".join([line] * lines)


def extract(student: Student, model: Model, question: str) -> Any:
    try:
        scene = _("amb una consulta nova")
        return student.run("extreure_consulta", scene, model.client, question)
    finally:
        if model.exchanges:  # not offering the tool is the cause of whatever went wrong after it
            require_offered(model.requests[0].get("tools") or [])


def require_offered(tools: Any) -> None:
    require(
        isinstance(tools, list) and all(isinstance(tool, dict) for tool in tools),
        _("`tools` ha de ser una llista de definicions, encara que sigui d'una sola: `[eina]`."),
    )
    require(
        TOOL in [tool.get("name") for tool in tools],
        _(
            "La petició no duu l'eina `{tool}` a `tools`. Aquí el JSON no es demana al "
            "prompt: són els arguments de la crida."
        ).format(tool=TOOL),
    )


def answering(*content: Any, stop_reason: str | None = None) -> Model:
    """A model that gives this reply, also to an answer that tries again."""
    return Model([torn(*content, stop_reason=stop_reason)] * 5)


def judge_returned(student: Student, result: Any, arguments: dict[str, Any]) -> None:
    student.judge(
        isinstance(result, dict)
        and {"projecte": None, **result} == {"projecte": None, **arguments},
        _("Ha de retornar l'`input` del bloc `tool_use`, que era {arguments}.").format(
            arguments=shown(arguments)
        ),
    )


def require_returned(
    student: Student, arguments: dict[str, Any], among_others: bool = False
) -> None:
    content: list[Any] = [crida(TOOL, **arguments)]
    if among_others:
        content = [pensament(), cases.sentence(student.random), *content, _("Fet.")]
    model = answering(*content)
    result = extract(student, model, fresh_question(student))
    model.require_called()
    judge_returned(student, result, arguments)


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
    schema = json.dumps(tool["input_schema"], ensure_ascii=False)
    written = re.findall(r'"([^"]*)"', schema)  # an `enum` is somewhere among these
    others = [*written, cases.word(student.random), CATEGORIES[0].upper(), None, *NOT_TEXT]
    for other in others:
        require(
            other in CATEGORIES or not accepts(tool, {"categoria": other, "projecte": "Atlas"}),
            _(
                "El teu esquema admet la categoria {other}, que no és a `CATEGORIES`. Limita "
                "`categoria` amb un `enum` que tingui exactament aquests sis valors."
            ).format(other=shown(other)),
        )
    require(
        not accepts(tool, {"projecte": "Atlas"}),
        _("El teu esquema admet una crida sense `categoria`. Mira què hi ha a `required`."),
    )


@check(1, _("`projecte` és un text opcional"))
def test_project(student: Student) -> None:
    tool = tool_definition(student, "EINA_EXTREURE_CONSULTA", TOOL)
    base = {"categoria": "altres"}
    word = cases.word(student.random)
    for text in (word.capitalize(), word[0], f"{word} d'Àger 2", " ".join([word] * 9)):
        require(
            accepts(tool, {**base, "projecte": text}),
            _(
                "El teu esquema no admet el projecte {text}. `projecte` ha de ser una propietat de "
                "tipus `string`, amb un text qualsevol."
            ).format(text=shown(text)),
        )
    for value in NOT_TEXT:
        require(
            not accepts(tool, {**base, "projecte": value}),
            _(
                "El teu esquema admet el projecte {value}. `projecte` ha de ser una propietat de "
                "tipus `string`."
            ).format(value=shown(value)),
        )
    extra = sorted(tool["input_schema"].get("properties", {}).keys() - {"categoria", "projecte"})
    require(
        not extra,
        _("L'eina només té dos arguments, i el teu esquema hi afegeix {extra}.").format(
            extra=shown(extra)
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
    question = fresh_question(student, LONG_EMAIL)
    model = answering(crida(TOOL, categoria="error_tecnic", projecte="Cierzo"))
    extract(student, model, question)
    request = model.requests[0]
    model.require_asked(question)
    require(request["model"] in (MODEL, MODEL_DEL_CURS), _("La petició ha de dur `model=MODEL`."))
    require(request["max_tokens"] >= CALL_TOKENS, _("En aquest `max_tokens` no hi cap la crida."))
    schema = tool_definition(student, "EINA_EXTREURE_CONSULTA")["input_schema"]
    sent = next(tool for tool in request["tools"] if tool["name"] == TOOL)
    require(
        schema.items() <= sent["input_schema"].items(),
        _("L'eina que envies no té l'esquema d'`EINA_EXTREURE_CONSULTA`. Envia la teva."),
    )
    choice = request.get("tool_choice") or {"type": "auto"}
    require(
        choice.get("name") == TOOL or (choice["type"] == "any" and len(request["tools"]) == 1),
        _(
            "Amb aquesta petició, `tool_choice` val {choice}: el model podria no cridar l'eina. "
            "Quin valor l'hi obliga?"
        ).format(choice=shown(choice)),
    )


@check(1, _("Retorna el que ha extret el model"))
def test_returns_the_arguments(student: Student) -> None:
    *categories, last = cases.shuffled(student.random, CATEGORIES)
    for number, category in enumerate(categories):
        arguments = {"categoria": category, "projecte": PROJECTS[number % len(PROJECTS)]}
        require_returned(student, arguments, among_others=number == 1)
    arguments = {"categoria": last, "projecte": cases.name(student.random) + " del Món"}
    model = answering(crida(TOOL, **arguments))
    result, error = student.outcome("extreure_consulta", model.client, fresh_question(student))
    if error is None:
        judge_returned(student, result, arguments)
    require(
        error is None or isinstance(error, ContracteInvalid),
        _(
            "Amb {arguments} has llançat {error}. Un projecte desconegut es retorna igualment, "
            "si no el rebutja `validar_contracte`."
        ).format(arguments=shown(arguments), error=shown(error)),
    )


@check(1, _("Funciona quan no hi ha cap projecte"))
def test_absent_project(student: Student) -> None:
    student.function("extreure_consulta")
    tool = tool_definition(student, "EINA_EXTREURE_CONSULTA")
    absent = {"categoria": student.random.choice(CATEGORIES)}
    forms = [form for form in (absent, {**absent, "projecte": None}) if accepts(tool, form)]
    for arguments in forms or [{**absent, "projecte": None}]:
        require_returned(student, arguments)


@check(1, _("No es refia d'una resposta tallada o declinada"))
def test_unfinished_reply(student: Student) -> None:
    call = crida(TOOL, categoria="compte", projecte="Atlas")
    question = _("no puc entrar al meu compte")
    model = answering(call)
    extract(student, model, question)  # raising always is no merit
    model.require_called()
    for reason, content in [("max_tokens", [call]), ("refusal", [call]), ("refusal", [])]:
        model = answering(*content, stop_reason=reason)
        result, error = student.outcome("extreure_consulta", model.client, question)
        require(
            error is not None,
            _(
                "La resposta s'ha aturat per `{reason}`, i has retornat {result}. Mira "
                "l'`stop_reason` abans de llegir-la, i llança una excepció."
            ).format(reason=reason, result=shown(result)),
        )
        require(
            error is None or not is_accident(error),
            _(
                "Amb `{reason}` falla per accident: {error}. Ha de llançar l'excepció "
                "expressament, amb `raise RuntimeError(...)`."
            ).format(reason=reason, error=shown(error)),
        )


@check(2, _("Saps quines peces substitueix"))
def test_what_it_replaces(student: Student) -> None:
    answer = student.value("SUBSTITUEIX")
    if not answer:
        pending(_("Encara has d'escriure `SUBSTITUEIX`."))
    chosen = [option for option, word in OPTIONS.items() if word in str(answer).lower()]
    items = answer if isinstance(answer, list | tuple | set) else [answer]
    for item in items:
        require(
            any(word in str(item).lower() for word in OPTIONS.values()),
            _(
                "A `SUBSTITUEIX` hi ha {answer}, i no hi reconec cap opció. Escriu-hi una llista "
                "amb els noms tal com surten a l'enunciat."
            ).format(answer=shown(item)),
        )
    require(
        crc32(" ".join(chosen).encode()) == RIGHT_CHOICE,
        _(
            "Has triat {chosen}, i no és ben bé això: hi han de ser totes les peces que sobren, i "
            "cap més. Per a cadascuna, pregunta't quin problema resolia i si encara pot passar amb "
            "l'eina forçada."
        ).format(chosen=shown(chosen)),
    )
