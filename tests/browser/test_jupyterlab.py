import re

import nbformat
import pytest
from browsing import ROOT, Notebook, jupyterlab, tab
from playwright.sync_api import expect

from docubot.cli import main

WELCOME = "00_comenca_aqui.ipynb"


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("lab")
    main(["init", str(scratch / "curs d'ús")])
    with jupyterlab(scratch / "curs d'ús", scratch / "home") as address:
        yield address


@pytest.fixture
def page(browser, address):
    with tab(browser, viewport={"width": 1280, "height": 1000}) as page:
        yield page


@pytest.fixture
def widget(page, address):
    """Runs all of the lesson that calls a widget, and returns the live widget."""
    opened = []

    def run(call):
        lessons = sorted(ROOT.glob("notebooks/*.ipynb"))
        lesson = next(path for path in lessons if f'"{call}(' in path.read_text("utf-8"))
        opened.append(notebook := Notebook.open(page, address, f"notebooks/{lesson.name}"))
        expect(notebook.cell(f"{call}(")).to_contain_text("Això és una mostra fixa")
        assert notebook.run_all() == []
        return notebook.cell(f"{call}(").locator(".docubot-widget")

    yield run
    for notebook in opened:
        notebook.close()


def press(widget, label):
    widget.get_by_role("button", name=label).click()


def test_a_newcomer_solves_an_exercise_and_sees_the_progress(page, address):
    page.goto(address)
    welcome = Notebook(page, WELCOME)
    assert welcome.run_all() == []
    answer = welcome.cell("print(respondre_amb_eina").locator(".jp-OutputArea-output pre")
    expect(answer).to_have_css("word-break", "normal")  # JupyterLab's own splits words
    progress = welcome.cell("mostrar_progres()")
    expect(progress).to_contain_text("Duus 0 de")
    progress.get_by_role("link", name=re.compile("^01 ·")).click()

    exercise = Notebook(page, "01_llistar_projectes.ipynb")
    assert exercise.run_all() == []
    expect(exercise.cell('comprovar("01")')).to_contain_text("pendent (0 de 10 punts)")
    starter, solution = (
        nbformat.read(ROOT / folder / "01_llistar_projectes.ipynb", 4).cells
        for folder in ("exercises", "solutions")
    )
    for stub, answer in zip(starter, solution, strict=True):
        if stub.cell_type == "code" and stub.source != answer.source:
            exercise.cell(stub.source).locator(".cm-content").click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(answer.source)
    assert exercise.run_all() == []
    expect(exercise.cell('comprovar("01")')).to_contain_text("10 de 10 punts")
    exercise.save()
    exercise.close()

    page.get_by_role("tab", name=WELCOME).click()
    assert Notebook(page, WELCOME).run_all() == []
    expect(welcome.cell("mostrar_progres()")).to_contain_text("Duus 10 de")
    welcome.close()


def test_a_lesson_that_was_run_and_saved_reopens_with_the_sample(page, address):
    lesson = Notebook.open(page, address, "notebooks/03_el_flux_complet.ipynb")
    assert lesson.run_all() == []
    lesson.save()
    expect(lesson.cell("pas_a_pas(").locator(".docubot-widget")).to_be_visible()  # still live
    lesson.close()
    lesson = Notebook.open(page, address, "notebooks/03_el_flux_complet.ipynb")
    output = lesson.cell("pas_a_pas(")
    expect(output).to_contain_text(re.compile("mostra fixa|Error displaying widget"))
    assert "Error displaying widget" not in output.inner_text()
    lesson.close()


def test_stepping_through_a_conversation(widget):
    steps = widget("pas_a_pas")
    expect(steps).to_contain_text('"input_schema"')
    press(steps, "Endavant")
    expect(steps).to_contain_text('"stop_reason": "tool_use"')
    press(steps, "Enrere")
    expect(steps).to_contain_text("Pas 1 de 5")


def test_the_description_lab(widget):
    lab = widget("laboratori_descripcions")
    lab.get_by_label("Descripció").fill("Dona la previsió del temps.")
    lab.get_by_label("Preguntes").fill("<b>plourà</b> demà?")
    press(lab, "Prova la descripció")
    expect(lab.locator("table")).to_contain_text("<b>plourà</b> demà?")
    expect(lab.locator("table")).to_contain_text("✗ perduda")
    press(lab, "Torna a l'esborrany")
    expect(lab.locator("table")).to_have_count(0)
    press(lab, "Prova la descripció")
    expect(lab).to_contain_text("canvien de ruta: 2.")


def test_being_the_model(widget):
    model = widget("fes_de_model")
    model.get_by_label("tool_use").fill("{'name': 1}")
    press(model, "Envia la crida")
    expect(model).to_contain_text("no és JSON vàlid")
    model.get_by_label("tool_use").fill('{"type": "text", "name": "a", "input": {}}')
    press(model, "Envia la crida")
    expect(model).to_contain_text("Només un bloc")
    model.get_by_label("Exemple").select_option("Un canvi correcte")
    press(model, "Envia la crida")
    expect(model).to_contain_text("? confirmació")
    user = model.get_by_label("Sessió de").input_value()
    model.get_by_label("Sessió de").select_option("ningú (sense identificar)")
    expect(model.get_by_role("button", name="Aprova")).to_have_count(0)
    model.get_by_label("Sessió de").select_option(user)
    press(model, "Envia la crida")
    expect(model).to_contain_text("? confirmació")
    press(model, "Aprova")
    expect(model).to_contain_text("Passa totes les etapes")


def test_the_chat(widget):
    chat = widget("xat")
    question = chat.get_by_placeholder("Escriu una pregunta")
    question.fill("canvia la quantitat de la comanda 1042 a 2 unitats")
    question.press("Enter")
    press(chat, "Rebutja")
    expect(chat).to_contain_text("✗ no_autoritzat")
    question.fill("canvia la quantitat de la comanda 1042 a 1 unitat")
    press(chat, "Envia")
    press(chat, "Aprova")
    expect(chat).to_contain_text("✓ completat modificar_comanda")
    chat.get_by_label("no accepta connexions").check()
    question.fill("com va Atlas?")
    press(chat, "Envia")
    expect(chat).to_contain_text("✗ no_disponible consultar_projecte")

    chat.page.set_viewport_size({"width": 800, "height": 1000})
    question.fill(f"obre un tiquet: «{'x' * 110}»")
    press(chat, "Envia")
    expect(chat).to_contain_text("crear_tiquet")
    too_wide = "e => e.clientWidth && e.scrollWidth > e.clientWidth + 1"
    assert not chat.evaluate(f"chat => [chat, ...chat.querySelectorAll('div')].some({too_wide})")
