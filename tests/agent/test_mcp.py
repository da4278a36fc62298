"""Lesson 13's own server, as stored in the notebook, against the official client over stdio."""

import json
import sys
from pathlib import Path

import anyio
import nbformat
import pytest

from docubot.nubelia.eines import EINES_NUBELIA

mcp = pytest.importorskip("mcp")
LESSON = Path(__file__).parents[2] / "notebooks" / "13_l_ecosistema.ipynb"
CALLS = [
    ("consultar_estat_comanda", {"numero": 1042}, "completat"),
    ("consultar_estat_comanda", {"numero": 2077, "usuari": "oriol"}, "no_trobat"),
    ("consultar_estat_comanda", {"numero": "1042; --"}, "no_valid"),
    ("confirmar", {}, "no_autoritzat"),
    ("cancellar_subscripcio", {"confirmat": True}, "no_valid"),
    ("cancellar_subscripcio", None, "pendent_confirmacio"),
    ("cancellar_subscripcio", {}, "pendent_confirmacio"),  # had it run, this would be no_valid
]


def test_the_tools_stay_guarded(tmp_path):
    cells = nbformat.read(LESSON, as_version=4).cells
    (source,) = [cell.source for cell in cells if cell.source.startswith("def servir")]
    server = tmp_path / "el servidor català.py"
    server.write_text(f"{source}\n\nservir()\n", "utf-8")

    async def talk():
        command = mcp.StdioServerParameters(command=sys.executable, args=[str(server)])
        with anyio.fail_after(120), (tmp_path / "log").open("w", encoding="utf-8") as log:
            async with mcp.Client(mcp.stdio_client(command, errlog=log)) as client:
                listed = await client.list_tools()
                return listed.tools, [await client.call_tool(*call[:2]) for call in CALLS]

    tools, results = anyio.run(talk)
    assert {tool.name: tool.input_schema for tool in tools} == {
        tool.nom: tool.definicio["input_schema"] for tool in EINES_NUBELIA
    }
    bodies = [json.loads(result.content[0].text) for result in results]
    assert [body["estat"] for body in bodies] == [state for *_, state in CALLS]
    assert [result.is_error for result in results] == [False, True, True, True, True, False, False]
    assert bodies[0]["dades"].keys() == {"numero", "estat", "data_lliurament"}
