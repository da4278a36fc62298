import json
from html import escape

import anthropic
import pytest

from docubot import MODEL, crear_client, respondre_amb_eina
from docubot.errors import ErrorDocuBot
from docubot.guio import crida
from docubot.views.widgets import pas_a_pas
from docubot.views.widgets.step_through import StepThrough


def recorded(question="com va Atlas?"):
    record, script = [], [crida("consultar_projecte", nom="Atlas"), "Va bé."]
    respondre_amb_eina(question, client=crear_client(guio=script, registre=record))
    return record


def test_each_step_shows_the_exact_json():
    first, second = record = recorded()
    panel = StepThrough(record)
    results = second["peticio"]["messages"][-1]["content"][:1]
    expected = [first["peticio"], first["resposta"], results, second["peticio"], second["resposta"]]
    assert panel.back.disabled
    for number, payload in enumerate(expected, 1):
        assert f"Pas {number} de 5" in panel.page.value
        assert escape(json.dumps(payload, ensure_ascii=False, indent=2)) in panel.page.value
        panel.forward.click()
    assert panel.forward.disabled
    panel.back.click()
    assert "Pas 4 de 5 · Envies el resultat" in panel.page.value


def test_a_question_stays_text(shown):
    pas_a_pas(recorded("<img src=x>"))
    assert "<img" not in shown[0]["text/html"]
    assert "&lt;img src=x&gt;" in shown[0]["text/html"]


def test_a_rejected_request_is_a_step_too(shown):
    record = []
    with pytest.raises(anthropic.BadRequestError):
        crear_client(registre=record).messages.create(model=MODEL, max_tokens=9, messages=[])
    pas_a_pas(record)
    assert "Pas 2 · Reps un error" in shown[0]["text/plain"]
    assert "at least one message" in shown[0]["text/html"]


@pytest.mark.parametrize("record", [[], [{"role": "user", "content": "hola"}]])
def test_anything_but_a_record_is_explained(record):
    with pytest.raises(ErrorDocuBot, match="registre="):
        pas_a_pas(record)
