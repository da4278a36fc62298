from answers import Answer

RETURN = "return validar_contracte(crida.input)"
FORCED = 'tool_choice={"type": "tool", "name": "extreure_consulta"},'

RIGHT = [
    Answer(
        "as-the-statement-suggests",
        edit={RETURN: 'return validar_contracte(crida.input, ["Atlas", "Boreal", "Cierzo"])'},
    ),
    Answer(
        "strict-and-nullable",
        start="starter",
        code="""
import docubot.client, docubot.flux
from docubot.nubelia import projectes

EINA_EXTREURE_CONSULTA = {
    "name": "extreure_consulta",
    "description": "Classifica una consulta.",
    "strict": True,
    "input_schema": {
        "type": "object",
        "properties": {
            "categoria": {"type": "string", "enum": CATEGORIES},
            "projecte": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["categoria", "projecte"],
        "additionalProperties": False,
    },
}

def extreure_consulta(c, text):
    r = docubot.client.cridar_amb_reintents(
        c,
        max_tokens=300,
        tools=[EINA_EXTREURE_CONSULTA],
        tool_choice={"type": "any"},
        messages=[{"role": "user", "content": [{"type": "text", "text": f"Consulta: {text}"}]}],
    )
    assert r.stop_reason not in ("max_tokens", "refusal")
    (crida,) = docubot.flux.crides_de(r)
    return validar_contracte(crida.input, [p["nom"] for p in projectes()])

SUBSTITUEIX = {"netejar_json", "prompt_classificacio"}
""",
    ),
    Answer(
        "pydantic-and-streaming",
        start="starter",
        code="""
from typing import Literal
from pydantic import BaseModel

class Consulta(BaseModel):
    categoria: Literal[CATEGORIES]
    projecte: str | None = None

EINA_EXTREURE_CONSULTA = {"name": "extreure_consulta", "input_schema": Consulta.model_json_schema()}

def extreure_consulta(client, pregunta):
    with client.messages.stream(
        model=MODEL,
        max_tokens=500,
        tools=[EINA_EXTREURE_CONSULTA],
        tool_choice={"type": "tool", "name": EINA_EXTREURE_CONSULTA["name"]},
        messages=[{"role": "user", "content": pregunta}],
    ) as flux:
        final = flux.get_final_message()
    for bloc in final.content:
        if bloc.type == "tool_use" and final.stop_reason == "tool_use":
            return Consulta(**bloc.input).model_dump()
    raise ValueError(final.stop_reason)

SUBSTITUEIX = "el prompt JSON i netejar_json"
""",
    ),
]

WRONG = [
    Answer(
        "tools-without-a-list",
        edit={"tools=[EINA_EXTREURE_CONSULTA]": "tools=EINA_EXTREURE_CONSULTA"},
        points=5,
        hint="ha de ser una llista",
    ),
    Answer(
        "hard-coded",
        edit={RETURN: 'return {"categoria": "facturacio", "projecte": "Boreal"}'},
        points=8,
        hint="l'`input` del bloc `tool_use`",
    ),
    Answer(
        "lesson-code",
        """
import json
from docubot.contracte import netejar_json
from docubot.flux import text_de
from docubot.prompts import prompt_classificacio

def extreure_consulta(client, pregunta):
    messages = [{"role": "user", "content": prompt_classificacio(pregunta)}]
    resposta = client.messages.create(model=MODEL, max_tokens=1024, messages=messages)
    return validar_contracte(json.loads(netejar_json(text_de(resposta))))
""",
        points=5,
        hint="no es demana al prompt",
    ),
    Answer("not-forced", edit={FORCED: ""}, points=8, hint="podria no cridar"),
    Answer(
        "choice-as-text",
        edit={FORCED: 'tool_choice="extreure_consulta",'},
        points=5,
        hint="L'API ha rebutjat la petició",
    ),
    Answer("no-enum", edit={'"enum": list(CATEGORIES),': ""}, points=8, hint="amb un `enum`"),
    Answer(
        "project-required",
        edit={'["categoria"]': '["categoria", "projecte"]'},
        points=9,
        hint="obliga a dir un projecte",
    ),
    Answer(
        "assumes-a-project",
        edit={RETURN: 'return {k: crida.input[k] for k in ("categoria", "projecte")}'},
        points=9,
        hint="KeyError: 'projecte'",
    ),
    Answer(
        "global-client",
        edit={"def extreure_consulta(client, ": "def extreure_consulta(_, "},
        points=5,
        hint="Fes servir el paràmetre `client`",
    ),
    Answer(
        "lists-everything",
        'SUBSTITUEIX += ["validar_contracte", "cridar_amb_reintents"]',
        points=8,
        hint="i cap més",
    ),
    Answer("drops-validation", 'SUBSTITUEIX += ["validar_contracte"]', points=8, hint="i cap més"),
]

STOP = 'resposta.stop_reason != "tool_use"'
CALL = 'next(bloc for bloc in resposta.content if bloc.type == "tool_use")'
PROJECT = '"description": "Nom del projecte'
WRONG += [
    Answer(name, edit={old: new}, points=points, hint=hint)
    for name, old, new, points, hint in [
        ("no-stop-reason", STOP, "False", 9, "per `max_tokens`"),
        ("trusts-a-refusal", STOP, 'resposta.stop_reason == "max_tokens"', 9, "per `refusal`"),
        ("returns-the-failure", "raise RuntimeError(", "return str(", 9, "llança una excepció"),
        ("raises-a-text", "raise RuntimeError(", "raise (", 9, "per accident"),
        ("no-room-for-the-call", "max_tokens=1024", "max_tokens=5", 8, "no hi cap"),
        ("no-filter-on-type", ' if bloc.type == "tool_use"', "", 9, "ThinkingBlock"),
        ("last-block", CALL, "resposta.content[-1]", 9, "TextBlock"),
        ("cuts-the-question", '"content": pregunta', '"content": pregunta[:200]', 8, "`pregunta`"),
        (
            "lowers-the-question",
            '"content": pregunta',
            '"content": pregunta.lower()',
            8,
            "`pregunta`",
        ),
        ("another-model", "model=MODEL", 'model="claude-haiku-4-5"', 8, "`model=MODEL`"),
        ("seventh-category", "list(CATEGORIES)", '[*CATEGORIES, "cap"]', 8, "`'cap'`"),
        ("closed-projects", PROJECT, f'"enum": ["Atlas", "Montseny"], {PROJECT}', 9, "qualsevol"),
        ("third-argument", '"projecte": {', '"urgent": {}, "projecte": {', 9, "hi afegeix"),
        (
            "drops-unknown-projects",
            RETURN,
            'return {k: v for k, v in crida.input.items() if " " not in v}',
            9,
            "l'`input` del bloc",
        ),
        ("unknown-piece", '"netejar_json"]', '"netejar_json", "tool_choice"]', 8, "cap opció"),
    ]
]
WRONG += [
    Answer(name, edit={'"content": pregunta': f'"content": {sent}'}, points=8, hint="`pregunta`")
    for name, sent in [("cuts-a-long-question", "pregunta[:500]"), ("escapes-it", "repr(pregunta)")]
]
