import json

import pytest

from docubot import nubelia
from docubot.nubelia.eines import crear_guarda
from docubot.views.widgets.be_the_model import EXAMPLES, BeTheModel

STOPS = ["✓ minimització", "✗ nom", "✗ forma", "✗ autorització", "✗ autorització", "✗ regles"]


@pytest.fixture
def panel():
    return BeTheModel(crear_guarda())


def change_to(panel, quantity):
    arguments = {"numero": 1042, "quantitat": quantity}
    panel.call.value = json.dumps({"name": "modificar_comanda", "input": arguments})
    panel.send.click()


def quantity():
    return nubelia.obtenir_comanda(1042)["quantitat"]


@pytest.mark.parametrize(
    ("example", "stop"), list(zip(EXAMPLES, [*STOPS, "? confirmació"], strict=True))
)
def test_each_example_stops_at_its_stage(panel, example, stop):
    panel.example.value = example
    panel.send.click()
    assert stop in panel.outcome.value


def test_a_change_happens_once_approved_and_only_then(panel, button):
    before = quantity()
    change_to(panel, 1)
    button(panel, "Rebutja").click()
    assert quantity() == before
    for wanted in (1, 2, 1):  # the same call again is a new action, not a replay
        change_to(panel, wanted)
        approve = button(panel, "Aprova")
        approve.click()
        approve.click()
        assert (quantity(), "Passa totes" in panel.outcome.value) == (wanted, True)


def test_switching_the_user_drops_the_pending_call(panel, button):
    before = quantity()
    change_to(panel, before + 1)
    approve = button(panel, "Aprova")
    panel.user.value = "nuria"
    assert (button(panel, "Aprova"), panel.outcome.value) == (None, "")
    approve.click()  # a click that was already on its way
    assert quantity() == before


@pytest.mark.parametrize("kind", ["text", "tool_result", None])
def test_only_a_tool_use_block_is_run(panel, kind):
    panel.call.value = json.dumps(json.loads(panel.call.value) | {"type": kind})
    panel.send.click()
    assert ("«type»" in panel.notice.value, panel.outcome.value) == (True, "")


def test_unanswered_actions_do_not_pile_up(panel):
    for _ in range(30):
        change_to(panel, 1)
    assert "? confirmació" in panel.outcome.value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{'name': 1}", "línia 1, columna 2"),
        ("", "no és JSON"),
        ("[1]", "«name»"),
        ("[" * 19_000, "JSON"),
        ("x" * 30_000, "massa llarg"),
    ],
    ids=range(5),
)
def test_what_is_not_a_tool_use_is_explained(panel, text, message):
    panel.call.value = text
    panel.send.click()
    assert message in panel.notice.value


def test_arguments_stay_text(panel):
    panel.call.value = json.dumps({"name": "crear_tiquet", "input": {"titol": "<img src=x>"}})
    panel.send.click()
    assert "&lt;img src=x&gt;" in panel.outcome.value
    assert "<img" not in panel.outcome.value
