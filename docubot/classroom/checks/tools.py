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
from docubot.editions import _
from docubot.flux import crides_de, demanar_torn


def tool_definition(student: Student, variable: str, name: str | None = None) -> dict[str, Any]:
    """The student's tool as it travels in JSON, once the API has accepted it."""
    value = student.value(variable)
    require(
        isinstance(value, dict),
        _(
            "`{variable}` ha de ser un diccionari amb `name`, `description` i `input_schema`, i és "
            "{value}."
        ).format(variable=variable, value=shown(value)),
    )
    try:
        tool: dict[str, Any] = json.loads(json.dumps(value))
    except (TypeError, ValueError) as error:
        fail(
            _("`{variable}` no es pot enviar, perquè no tot el que conté és JSON: {error}.").format(
                variable=variable, error=quote(error)
            )
        )
    require(
        name in (None, tool.get("name")),
        _("El `name` de `{variable}` ha de ser `{name}`, i és {name2}.").format(
            variable=variable, name=name, name2=shown(tool.get("name"))
        ),
    )
    request: Any = {"tools": [tool], "messages": [{"role": "user", "content": _("Hola")}]}
    try:
        Model([_("Hola")]).client.messages.create(model=MODEL, max_tokens=99, **request)
    except anthropic.APIStatusError as error:
        fail(
            _(
                "He enviat `{variable}` i l'API l'ha rebutjada: «{api_message}». Una eina té "
                "`name`, `description` i un `input_schema` de tipus `object`."
            ).format(variable=variable, api_message=quote(error.api_message))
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
        did = (
            _("ha triat `{chosen}`").format(chosen=_("` i `").join(chosen))
            if chosen
            else _("no ha triat cap eina")
        )
        require(
            chosen == ([name] if name else []),
            _("Amb «{question}» el model {did}.\n{advice}").format(
                question=question, did=did, advice=advice
            ),
        )
