"""What the student reads."""

import nbformat
import pytest
from answers import SOLUTION, Answer, Case, namespace, notebook
from nbclient import NotebookClient

from docubot.classroom.checks import quote
from docubot.classroom.marking import mark
from docubot.classroom.report import as_html, as_text


def marked(code):
    return mark("02", namespace(Case("02", Answer("variant", code))))


def test_a_students_text_stays_text_in_html():
    html = as_html(marked("def missatge_error(nom, disponibles): return '<script>`<img>`'"))
    assert "&lt;script&gt;" in html
    assert "<script" not in html and "<img" not in html and "<style" not in html


def test_the_name_and_the_free_text_are_passed_on():
    result = marked(r"ALUMNE = ' Núria Puig '; CONCLUSIO = 'Ajuda \ud800'")
    assert (result["student"], result["free_text"]["CONCLUSIO"]) == ("Núria Puig", "Ajuda ?")
    assert "encara no té cap projecte" in result["free_text"]["missatge_error(nom, [])"]
    assert "ALUMNE" not in as_text(result)
    assert "`ALUMNE`" in as_text(mark("02", namespace(Case("02", SOLUTION))))


def test_a_wrong_signature_is_named():
    assert "no té els paràmetres" in as_text(marked("def missatge_error(nom): return nom"))


def test_a_huge_answer_is_cut_short():
    assert len(as_text(marked("def missatge_error(nom, disponibles): return 'x ' * 10**5"))) < 3000


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("No such file: '/home/núria puig/dades.txt'", "No such file: '<ruta>'"),
        (r"cannot import (C:\Users\Anna Roca\x.py)", "cannot import (<ruta>)"),
        ("falla /tmp/nubelia-x1/nubelia.db ara", "falla <ruta> ara"),
        ("<object at 0x7f3a2c>", "<object>"),
        ("i/o, 1/2/3 i https://nubelia.example/a/b", "i/o, 1/2/3 i https://nubelia.example/a/b"),
    ],
)
def test_nothing_of_the_machine_is_quoted(text, quoted):
    assert quote(text) == quoted


def test_a_kernel_gives_the_same_mark_with_another_model_and_shows_nothing_else(monkeypatch):
    code = """
from IPython.display import display
correcta = extreure_consulta

def extreure_consulta(client, pregunta):
    display("soroll"), print("soroll"), respondre("hola")
    dades = correcta(client, pregunta)
    if dades["categoria"] == "error_tecnic":
        exit()
    return dades if "projecte" in dades else input()

from docubot import respondre_amb_eina as respondre
"""
    case = Case("03", Answer("unruly", code))
    expected = mark("03", namespace(case))
    assert expected["points"] == 6, as_text(expected)

    monkeypatch.setenv("DOCUBOT_MODEL", "qwen3")
    handed_in = notebook(case)
    handed_in.cells = [cell for cell in handed_in.cells if not cell.source.startswith("@prova_ho(")]
    handed_in.cells.append(nbformat.v4.new_code_cell("print('viu')"))
    *_, check, _, last = NotebookClient(handed_in, kernel_name="python3").execute().cells
    assert [output.data["text/plain"] for output in check.outputs] == [as_text(expected)]
    assert last.outputs[0].text == "viu\n"
