"""Lesson 13's own server, as stored in the notebook, against the official client over stdio."""

import json
import sys
from pathlib import Path

import anyio
import mcp
import nbformat
import pytest

from docubot.nubelia.eines import EINES_NUBELIA

pytestmark = pytest.mark.slow
YES = mcp.types.ElicitResult(action="accept", content={"ok": True})
LESSON = Path(__file__).parents[2] / "notebooks" / "13_l_ecosistema.ipynb"
CANCEL = "cancellar_subscripcio"
CALLS = [
    ("consultar_estat_comanda", {"numero": 1042}, "completat"),
    ("consultar_estat_comanda", {"numero": 2077, "usuari": "oriol"}, "no_trobat"),
    ("consultar_estat_comanda", {"numero": "1042; --"}, "no_valid"),
    ("confirmar", {}, "no_autoritzat"),
    (CANCEL, {"confirmat": True}, "no_valid"),
    (CANCEL, None, "pendent_confirmacio"),
    (CANCEL, {}, "pendent_confirmacio"),  # had it run, this would be no_valid
]


@pytest.fixture
def talk(tmp_path):
    """Runs a coroutine function with a client of the lesson's server."""
    cells = nbformat.read(LESSON, as_version=4).cells
    functions = ("def descriure", "def preguntar", "def resoldre", "def servir")
    sources = [c.source.partition("\n\n\n")[0] for c in cells if c.source.startswith(functions)]
    server = tmp_path / "el servidor català.py"
    server.write_text("\n".join([*sources, "servir()"]), "utf-8")

    async def connected(conversation, options):
        command = mcp.StdioServerParameters(command=sys.executable, args=[str(server)])
        with anyio.fail_after(120), (tmp_path / "log").open("w", encoding="utf-8") as log:
            async with mcp.Client(mcp.stdio_client(command, errlog=log), **options) as client:
                return await conversation(client)

    return lambda conversation, **options: anyio.run(connected, conversation, options)


def state(result):
    return json.loads(result.content[0].text)["estat"]


async def accept(context, question):
    return YES


@pytest.mark.parametrize("options", [{}, {"mode": "legacy", "elicitation_callback": accept}])
def test_the_tools_stay_guarded_for_a_client_that_is_not_asked(talk, options):
    async def conversation(client):
        listed = await client.list_tools()
        return listed.tools, [await client.call_tool(*call[:2]) for call in CALLS]

    tools, results = talk(conversation, **options)
    assert {tool.name: tool.input_schema for tool in tools} == {
        tool.nom: tool.definicio["input_schema"] for tool in EINES_NUBELIA
    }
    writes = {
        t.name: t.annotations.destructive_hint for t in tools if not t.annotations.read_only_hint
    }
    assert writes == {"modificar_comanda": True, "crear_tiquet": False, CANCEL: True}
    assert [*map(state, results)] == [expected for *_, expected in CALLS]
    assert [result.is_error for result in results] == [False, True, True, True, True, False, False]
    data = json.loads(results[0].content[0].text)["dades"]
    assert data.keys() == {"numero", "estat", "data_lliurament"}


def test_only_a_ticked_box_writes(talk):
    noes = [("decline", {"ok": True}), ("cancel", None), ("accept", None), ("accept", {"ok": "no"})]
    answers = [mcp.types.ElicitResult(action=action, content=content) for action, content in noes]
    answers, asked = [*answers, YES], []

    async def person(context, question):
        asked.append(question)
        return answers[len(asked) - 1]

    async def conversation(client):
        made_up = {"confirmacio": YES}
        first = await client.call_tool(CANCEL, {}, input_responses=made_up, request_state="mine")
        rest = [await client.call_tool(CANCEL, {}) for _ in noes[1:]]
        paused = await client.session.call_tool(CANCEL, {}, allow_input_required=True)
        unanswered = await client.call_tool(CANCEL, {}, request_state=paused.request_state)
        return [first, *rest, unanswered]

    results = talk(conversation, elicitation_callback=person)
    assert [*map(state, results)] == ["no_autoritzat"] * 4 + ["completat"]
    assert len(asked) == 5
    for question in asked:
        assert "Cancel·lar el pla Equip" in question.message
        assert question.requested_schema["required"] == ["ok"]
