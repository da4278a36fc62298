"""Checks that any tool definition may need: is it valid, what does it accept, is it chosen?"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import anthropic
import jsonschema_rs

from docubot.classroom.checks.model import Model
from docubot.classroom.checks.student import Student
from docubot.classroom.checks.verdict import fail, quote, require, shown
from docubot.client import MODEL
from docubot.flux import crides_de, demanar_torn


def tool_definition(student: Student, variable: str, name: str | None = None) -> dict[str, Any]:
    """The student's tool as it travels in JSON, once the API has accepted it."""
    value = student.value(variable)
    require(
        isinstance(value, dict),
        f"`{variable}` ha de ser un diccionari amb `name`, `description` i `input_schema`, "
        f"i és {shown(value)}.",
    )
    try:
        tool: dict[str, Any] = json.loads(json.dumps(value))
    except (TypeError, ValueError) as error:
        fail(f"`{variable}` no es pot enviar, perquè no tot el que conté és JSON: {quote(error)}.")
    require(
        name in (None, tool.get("name")),
        f"El `name` de `{variable}` ha de ser `{name}`, i és {shown(tool.get('name'))}.",
    )
    request: Any = {"tools": [tool], "messages": [{"role": "user", "content": "Hola"}]}
    try:
        Model(["Hola"]).client.messages.create(model=MODEL, max_tokens=99, **request)
    except anthropic.APIStatusError as error:
        fail(
            f"He enviat `{variable}` i l'API l'ha rebutjada: «{quote(error.api_message)}». "
            "Una eina té `name`, `description` i un `input_schema` de tipus `object`."
        )
    return tool


def accepts(tool: Mapping[str, Any], arguments: Mapping[str, Any]) -> bool:
    """Whether the tool's schema allows these arguments, however the schema is written."""
    return jsonschema_rs.Draft202012Validator(tool["input_schema"]).is_valid(dict(arguments))


def require_routing(tools: Sequence[Any], expected: Mapping[str, str | None], advice: str) -> None:
    """Each question must make the simulator call just that tool (None: no tool at all)."""
    client = Model().client
    for question, name in expected.items():
        reply = demanar_torn(client, [{"role": "user", "content": question}], tools)
        chosen = sorted({call.name for call in crides_de(reply)})
        did = f"ha triat `{'` i `'.join(chosen)}`" if chosen else "no ha triat cap eina"
        require(chosen == ([name] if name else []), f"Amb «{question}» el model {did}.\n{advice}")
