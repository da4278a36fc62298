from answers.blind import right, wrong

TOOL = """
EINA_EXTREURE_CONSULTA = {
    "name": "extreure_consulta",
    "description": "Classifica una consulta de suport.",
    "input_schema": {
        "type": "object",
        "properties": {
            "categoria": {"type": "string", "enum": list(CATEGORIES)},
            "projecte": {"type": "string"},
        },
        "required": ["categoria"],
    },
}
SUBSTITUEIX = ["prompt_classificacio", "netejar_json"]
"""
PLAIN = right(
    "plain",
    TOOL,
    """
def extreure_consulta(client, pregunta):
    r = client.messages.create(
        model=MODEL, max_tokens=1024, tools=[EINA_EXTREURE_CONSULTA],
        tool_choice={"type": "tool", "name": "extreure_consulta"},
        messages=[{"role": "user", "content": pregunta}],
    )
    if r.stop_reason in ("max_tokens", "refusal"):
        raise RuntimeError("Resposta incompleta")
    return next(b for b in r.content if b.type == "tool_use").input
""",
)
RIGHT = [
    PLAIN,
    right("adds an instruction", PLAIN.code.replace(": pregunta", ': f"Classifica: {pregunta}"')),
    right(
        "any, with a system prompt",
        TOOL,
        """
def extreure_consulta(client, pregunta):
    r = client.messages.create(
        model=MODEL, max_tokens=300, tools=(EINA_EXTREURE_CONSULTA,), system="Sort the query.",
        tool_choice={"type": "any", "disable_parallel_tool_use": True},
        messages=[{"role": "user", "content": [{"type": "text", "text": pregunta}]}],
    )
    assert r.stop_reason == "tool_use", r.stop_reason
    for block in r.content:
        if block.type == "tool_use":
            return {"projecte": None} | validar_contracte(block.input)
""",
    ),
    right(
        "pydantic",
        """
from typing import Literal
from pydantic import BaseModel
class Consulta(BaseModel):
    categoria: Literal[CATEGORIES]
    projecte: str | None = None
EINA_EXTREURE_CONSULTA = dict(
    name="extreure_consulta", description="Extrae los datos.",
    input_schema=Consulta.model_json_schema(),
)
def extreure_consulta(client, pregunta):
    r = client.messages.create(
        model=MODEL, max_tokens=500, tools=[EINA_EXTREURE_CONSULTA],
        tool_choice=dict(type="tool", name=EINA_EXTREURE_CONSULTA["name"]),
        messages=[dict(role="user", content=pregunta)],
    ).model_dump()
    if r["stop_reason"] in {"refusal", "max_tokens"}:
        raise ContracteInvalid("Respuesta cortada")
    [llamada] = [b for b in r["content"] if b["type"] == "tool_use"]
    return Consulta(**llamada["input"]).model_dump()
SUBSTITUEIX = ["netejar_json", "prompt_classificacio"]
""",
    ),
    right(
        "strict, streamed",
        TOOL,
        """
EINA_EXTREURE_CONSULTA["strict"] = True
esquema = EINA_EXTREURE_CONSULTA["input_schema"]
esquema.update(additionalProperties=False, required=["categoria", "projecte"])
esquema["properties"] = {
    "projecte": {"type": ["string", "null"]}, "categoria": {"type": "string", "enum": CATEGORIES}
}
def extreure_consulta(client, pregunta):
    with client.messages.stream(
        model=MODEL, max_tokens=1024, tools=[EINA_EXTREURE_CONSULTA],
        tool_choice={"type": "tool", "name": "extreure_consulta"},
        messages=[{"role": "user", "content": pregunta}],
    ) as flux:
        r = flux.get_final_message()
    if r.stop_reason == "max_tokens" or r.stop_reason == "refusal":
        raise Exception(r.stop_reason)
    return dict({b.type: b for b in r.content}["tool_use"].input)
""",
    ),
    right(
        "validates the projects",
        TOOL,
        """
from docubot.flux import crides_de
from docubot.nubelia import projectes
def extreure_consulta(client, pregunta):
    peticio = {"model": MODEL, "max_tokens": 200, "tools": [EINA_EXTREURE_CONSULTA]}
    peticio["tool_choice"] = {"type": "tool", "name": "extreure_consulta"}
    peticio["messages"] = [{"role": "user", "content": pregunta}]
    if crides := crides_de(client.with_options(max_retries=3).messages.create(**peticio)):
        return validar_contracte(crides[0].input, [p["nom"] for p in projectes()])
    raise ValueError("Cap crida sencera")
""",
    ),
]
WRONG = wrong(
    PLAIN,
    ("six categories", "list(CATEGORIES)", "list(CATEGORIES[:5])"),
    ("only the six categories", "list(CATEGORIES)", '[*CATEGORIES, "cap"]'),
    ("categoria is required", '"required": ["categoria"]', '"required": []'),
    ("projecte is optional", '["categoria"]', '["categoria", "projecte"]'),
    ("projecte is any text", '{"type": "string"}', '{"type": "string", "maxLength": 20}'),
    ("projecte is a text", '{"type": "string"}', "{}"),
    ("only two arguments", '"projecte": {', '"urgent": {"type": "boolean"}, "projecte": {'),
    ("the question in its case", '"content": pregunta', '"content": pregunta.lower()'),
    ("the whole question", '"content": pregunta', '"content": pregunta[:200]'),
    ("the client received", "client.messages", "crear_client().messages"),
    ("model is MODEL", "model=MODEL", 'model="claude-haiku-4-5"'),
    ("forces the call", '{"type": "tool", "name": "extreure_consulta"}', '{"type": "auto"}'),
    ("raises on a refusal", '("max_tokens", "refusal")', '("max_tokens",)'),
    ("raises even with a call", '"refusal"):', '"refusal") and not r.content:'),
    ("raises, not returns", "raise RuntimeError", "return RuntimeError"),
    (
        "picks by type, not last",
        'next(b for b in r.content if b.type == "tool_use")',
        "r.content[-1]",
    ),
    ("picks by type, not by not text", 'b.type == "tool_use"', 'b.type != "text"'),
    ("validation is still needed", '"netejar_json"]', '"netejar_json", "validar_contracte"]'),
)
