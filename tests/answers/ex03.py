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
import docubot.client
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
    return validar_contracte(r.content[0].input, [p["nom"] for p in projectes()])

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
        return Consulta(**flux.get_final_message().content[-1].input).model_dump()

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
        points=7,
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
