from html import escape

import pytest

from docubot import crear_client
from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.guio import crida, fallada, torn
from docubot.views import recordings
from docubot.views.widgets import description_lab
from docubot.views.widgets.description_lab import DescriptionLab

NEEDED = {"com va Atlas?": True, "bon dia!": False}


def obedient(request):
    always = "sempre" in request["tools"][0]["description"]
    about_atlas = "Atlas" in request["messages"][0]["content"]
    return crida("consultar_projecte", nom="Atlas") if always or about_atlas else "Hola."


@pytest.fixture
def lab(monkeypatch):
    """A lab whose script stands for a real model, on which each request counts."""
    monkeypatch.setattr(description_lab, "es_simulador", lambda client: False)

    def make(script=(obedient,) * 20, record=None, draft=None):
        client = crear_client(guio=script, registre=record)
        return DescriptionLab(client, EINA_CONSULTAR_PROJECTE, NEEDED, draft)

    return make


def test_only_a_click_sends_and_never_the_same_request_twice(lab):
    record = []
    panel = lab(record=record)
    panel.description.value = "Fes-la servir sempre."
    assert record == []
    panel.try_it.click()
    panel.try_it.click()
    assert len(record) == 4
    assert panel.text.splitlines()[:3] == [
        "Encerts: 1 de 2 (amb l'original, 2). Preguntes que canvien de ruta: 1.",
        "com va Atlas?: ✓ crida → ✓ crida",
        "bon dia!: ✓ no crida → ✗ innecessària",
    ]
    assert "no és Claude" in panel.results.value


def test_going_back_loads_the_draft_drops_the_table_and_sends_nothing(lab, button):
    record = []
    panel = lab(record=record, draft="El meu esborrany.")
    panel.description.value = "Fes-la servir sempre."
    panel.try_it.click()
    sent = len(record)
    button(panel, "Torna a l'esborrany").click()
    assert panel.description.value == "El meu esborrany."
    assert ("<table" in panel.results.value, len(record)) == (False, sent)


GOOD = EINA_CONSULTAR_PROJECTE["description"]
QUESTIONS = {"com va Boreal?": True, "com puc exportar el projecte Atlas?": False}


@pytest.mark.parametrize(
    ("start", "sentence", "ignored"),
    [
        ("", "Fes-la servir sempre.", True),
        (GOOD, "No la facis servir mai per a Boreal.", True),
        (GOOD, "Fes-la servir només els <b>dilluns</b>.", True),
        ("", "Diu com va un projecte.", False),
    ],
)
def test_a_sentence_that_the_simulator_ignores_is_marked(start, sentence, ignored):
    panel = DescriptionLab(crear_client(), EINA_CONSULTAR_PROJECTE, QUESTIONS)
    panel.description.value = f"{start} {sentence}"
    panel.try_it.click()
    assert (escape(sentence) in panel.results.value) == ignored
    assert "No la facis servir per a preguntes" not in panel.text


def test_a_ready_made_description_comes_with_what_the_recorded_model_did(button):
    needed = {"com va Cierzo?": True}
    ready_made = {"sempre": "Fes-la servir sempre.", "nova": "No s'ha gravat."}
    panel = DescriptionLab(crear_client(), EINA_CONSULTAR_PROJECTE, needed, None, ready_made)
    button(panel, "sempre").click()
    trials = recordings.by_model("02")["SmolLM3-3B"]
    verdicts = [t.verdict for t in trials if (t.variant, t.question) == ("sempre", *needed)]
    assert f" {verdicts.count('correcte')} de {len(verdicts)}<" in panel.results.value
    button(panel, "nova").click()
    assert "SmolLM3" not in panel.results.value


def test_ones_own_questions_are_routed_as_text_and_not_marked(lab):
    panel = lab()
    panel.own_questions.value = "\n<script>Atlas</script>\nbon dia!"
    panel.try_it.click()
    assert "Encerts: 2 de 2" in panel.text
    assert "<script>Atlas</script>: crida → crida" in panel.text
    assert "<script" not in panel.results.value


def test_a_failure_shows_in_the_widget_and_the_next_click_goes_on(lab):
    cut_off = torn("Ara", stop_reason="max_tokens")
    panel = lab([fallada(529)] * 3 + [cut_off, obedient, obedient])
    panel.try_it.click()
    assert "error 529" in panel.notice.value
    panel.try_it.click()
    assert "tallat" in panel.notice.value
    panel.try_it.click()
    assert (panel.notice.value, "Encerts: 2 de 2" in panel.text) == ("", True)


def test_too_many_questions_are_refused_before_any_request(lab):
    record = []
    panel = lab(record=record)
    panel.own_questions.value = "\n".join(map(str, range(51)))
    panel.try_it.click()
    assert (record, "massa preguntes" in panel.notice.value) == ([], True)
