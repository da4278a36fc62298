"""Checks that any tool definition may need: is it valid, what does it accept, is it chosen?"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import jsonschema_rs

from docubot.classroom.checks.model import blocks, without_the_sdk
from docubot.classroom.checks.student import Student
from docubot.classroom.checks.verdict import fail, quote, require, shown
from docubot.editions import _
from docubot.prompts import SYSTEM_DOCUBOT_EINES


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
        _("El `name` de `{variable}` ha de ser `{name}`, i és {found}.").format(
            variable=variable, name=name, found=shown(tool.get("name"))
        ),
    )
    reply = without_the_sdk(["OK"])(tools=[tool], messages=[{"role": "user", "content": "?"}])
    if reply.is_error:
        fail(
            _(
                "He enviat `{variable}` i l'API l'ha rebutjada: «{api_message}». Una eina té "
                "`name`, `description` i un `input_schema` de tipus `object`."
            ).format(variable=variable, api_message=quote(reply.json()["error"]["message"]))
        )
    return tool


def accepts(tool: Mapping[str, Any], arguments: Mapping[str, Any]) -> bool:
    """Whether the tool's schema allows these arguments, however the schema is written."""
    return jsonschema_rs.Draft202012Validator(tool["input_schema"]).is_valid(dict(arguments))


def require_routing(tools: Sequence[Any], expected: Mapping[str, str | None], advice: str) -> None:
    """Each question must make the simulator call just that tool (None: no tool at all)."""
    send = without_the_sdk()
    for question, name in expected.items():
        messages = [{"role": "user", "content": question}]
        reply = send(system=SYSTEM_DOCUBOT_EINES, tools=list(tools), messages=messages).json()
        chosen = sorted({call["name"] for call in blocks([reply], "tool_use")})
        did = (
            _("ha triat `{chosen}`").format(chosen="`, `".join(chosen))
            if chosen
            else _("no ha triat cap eina")
        )
        require(
            chosen == ([name] if name else []),
            _("Amb «{question}» el model {did}.\n{advice}").format(
                question=question, did=did, advice=advice
            ),
        )
