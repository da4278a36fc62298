"""An edition renames no parameter that a statement names, so an answer may pass it by name."""

from pathlib import Path

import pytest
from answers import ROOT, execute

from docubot import editions
from docubot.classroom.catalog import find
from docubot.classroom.grading.notebook import read_cells
from docubot.classroom.starters import make_solution
from docubot.editions.files import translated

BY_NAME = {
    "09": """
bucle = respondre_amb_bucle

def respondre_amb_bucle(actor, question, tools, run, limit):
    def by_name(name, arguments):
        USED.append(name)
        return run(nom=name, arguments=arguments)

    return bucle(client=actor, pregunta=question, eines=tools, executar=by_name, max_passos=limit)
""",
    "11": """
clic = decidir

def decidir(table, pay, session, body):
    def by_name(user, amount, key):
        USED.append(key)
        return pay(usuari=user, euros=amount, clau=key)

    return clic(db=table, pagar=by_name, sessio=session, cos=body)
""",
}


@pytest.mark.parametrize("language", editions.languages())
@pytest.mark.parametrize(("id", "shows"), [("09", "L-17'"), ("11", "202")])
def test_the_try_out_cell_takes_an_answer_that_passes_arguments_by_name(
    id, shows, language, capsys
):
    name = Path("exercises", f"{find(id).slug}.ipynb")
    cells = read_cells(translated(name, make_solution(ROOT / "solutions" / name.name), language))[0]
    names = {"__name__": "__main__", "USED": []}
    for cell in cells[:-1]:
        if cell.startswith("@prova_ho("):
            execute(BY_NAME[id], names)
        execute(cell, names)
    assert names["USED"]
    assert shows in capsys.readouterr().out
