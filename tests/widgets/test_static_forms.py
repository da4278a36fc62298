import pytest
from loopback import serve

from docubot import crear_client, nubelia, respondre_amb_eina
from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.simulator import Simulator
from docubot.views.widgets import fes_de_model, laboratori_descripcions, pas_a_pas, xat


def step_through(client):
    record = []
    respondre_amb_eina("com va Atlas?", client=crear_client(guio=[], registre=record))
    pas_a_pas(record)


def lab(client):
    laboratori_descripcions(client, EINA_CONSULTAR_PROJECTE, {"com va Atlas?": True})


WIDGETS = {
    step_through: "tool_use_id",
    lab: "✓ crida",
    (lambda client: fes_de_model()): "✗ autorització",
    xat: "[Aprova] [Rebutja]",
}
IDS = ["step_through", "lab", "be_the_model", "chat"]


@pytest.mark.parametrize(("widget", "content"), WIDGETS.items(), ids=IDS)
def test_a_reader_gets_the_same_meaningful_sample_every_time(widget, content, shown):
    widget(crear_client())
    widget(crear_client())
    first, second = shown
    assert "application/vnd.jupyter.widget-view+json" in first
    assert content in first["text/html"]
    assert (first["text/html"], first["text/plain"]) == (second["text/html"], second["text/plain"])


@pytest.mark.parametrize("widget", WIDGETS, ids=IDS)
def test_showing_a_widget_sends_nothing_to_a_live_back_end_and_changes_no_data(
    widget, shown, monkeypatch
):
    def data():
        with nubelia.connexio_lectura() as connection:
            return list(connection.iterdump())

    before = data()
    with serve(Simulator()) as (url, received):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        widget(crear_client())
    assert (len(shown), received, data()) == (1, [], before)
