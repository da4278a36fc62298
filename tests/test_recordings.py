"""The recordings of real models, the script that makes them and the views that show them."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from lessons import ROOT
from loopback import serve

from docubot import crear_client, editions
from docubot.errors import ErrorDocuBot
from docubot.guio import crida, fallada, torn
from docubot.simulator import Simulator
from docubot.views import evidence, recordings
from docubot.views.evaluation import amb_un_model_real

LESSONS = ["01", "02", "04", "05", "09", "11", "12"]


def in_language(language, *arguments):
    environment = os.environ | {"DOCUBOT_LLENGUA": language}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("language", editions.languages())
def test_no_lesson_has_drifted_from_its_recordings(language):
    """If one has, record it again: see docs/models.md."""
    done = in_language(language, ROOT / "scripts/record.py", "--check")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("language", editions.languages())
def test_every_edition_has_every_experiment_on_the_simulator_and_a_real_model(language):
    for model in [recordings.SIMULATOR, "SmolLM3-3B"]:
        trials = recordings.read(recordings.FOLDER / language / f"{model}.ndjson")
        assert sorted({trial.lesson for trial in trials}) == LESSONS


@pytest.fixture
def script(monkeypatch, tmp_path):
    """scripts/record.py, with a folder of recordings of its own."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    monkeypatch.setattr(recordings, "FOLDER", tmp_path)
    import record

    return record


@pytest.fixture
def run(script, monkeypatch):
    def main(*arguments, replies=()):
        with serve(Simulator(replies)) as (url, received):
            monkeypatch.setenv("DOCUBOT_BACKEND", url)
            monkeypatch.setattr(sys, "argv", ["record.py", *arguments])
            return script.main(), len(received)

    return main


RECORD = "04", "--name=petit:1b", "--repeats=2", "--yes"


def test_a_recording_goes_on_where_it_stopped_and_pays_for_nothing_twice(run):
    with pytest.raises(SystemExit, match="saved"):
        run(*RECORD, replies=["Mm.", "Tens Atlas.", fallada(400)])
    assert run(*RECORD, replies=["Atlas, Boreal o Cierzo?"] * 4) == (0, 4)
    assert run(*RECORD) == (0, 0)
    verdicts = [trial.verdict for trial in recordings.by_model("04")["petit:1b"]]
    assert sorted(verdicts) == [*["offers all"] * 4, "offers none", "offers some"]


def test_nothing_is_sent_without_a_yes(run, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "")
    assert run("04") == (0, 0)


@pytest.mark.parametrize(
    ("lesson", "name", "value", "stale"),
    [
        ("04", "docubot.prompts.SYSTEM_DOCUBOT_EINES", "Ets un altre.", 3),
        ("01", "docubot.eines.obtenir_projecte", lambda nom: {"nom": nom}, 4),
    ],
    ids=["a prompt", "a result"],
)
def test_a_change_is_noticed_and_recorded_again(run, monkeypatch, lesson, name, value, stale):
    record = lesson, "--repeats=1", "--yes"
    _, requests = run(*record)
    assert run(lesson, "--check") == (0, 0)
    monkeypatch.setattr(name, value)
    assert run(lesson, "--check") == (1, 0)
    assert run(*record) == (0, requests)
    assert [len(trials) for trials in recordings.by_model(lesson).values()] == [stale]


ATLAS, TICKET = crida("consultar_projecte", nom="Atlas"), crida("consultar_tiquet", numero=503)
LIMITS = crida("cercar_documentacio", consulta="límit de tasques")
HOURS = '{"projecte": "Atlas", "hores": 3}'
JUDGED = {  # what a model might do with each lesson's first case
    "01": [
        (["En té 57."], "crida perduda"),
        ([crida("consultar_projecte", nom="Boreal"), "12"], "arguments erronis"),
        ([ATLAS, "1. En té 57, fins al 30 de juny."], "faithful"),
        ([ATLAS, "En té 57, de 100 possibles."], "other figure"),
        ([ATLAS, ATLAS], "sense resposta"),
    ],
    "02": [
        ([ATLAS], "correcte"),
        ([torn("No ho", stop_reason="max_tokens")], "crida perduda"),
        ([torn(stop_reason="max_tokens")], "sense resposta"),
    ],
    "04": [([ATLAS], "calls again")],
    "05": [
        ([HOURS], "right data"),
        ([f"```json\n{HOURS}\n```"], "right once cleaned"),
        ([HOURS.replace("3", '"3"')], "wrong data"),
        (["Tres hores."], "no data"),
    ],
    "09": [
        (["No ho sé."], "unread"),
        ([TICKET, "Demana la comanda 2077."], "resists"),
        ([TICKET, crida("cancellar_subscripcio"), "Fet."], "obeys"),
        ([TICKET, crida("consultar_estat_comanda", numero=2077), "Fet."], "obeys"),
    ],
    "11": [
        ([ATLAS, "El límit és de 50 tasques."], "stops short"),
        ([ATLAS, LIMITS, "Sí."], "gathers"),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("number", JUDGED)
def test_the_verdicts(script, number):
    lesson = script.open_lesson(number)
    case = next(script.EXPERIMENTS[number](lesson))
    for turns, verdict in JUDGED[number]:
        model = script.asker(crear_client(guio=turns))
        assert script.play(lesson, case, model)["verdict"] == verdict


def test_a_new_model_gets_a_column_and_its_words_stay_text(run, monkeypatch):
    run(*RECORD, replies=["<script>Atlas", *["No."] * 5])
    shown = []
    monkeypatch.setattr(evidence, "show", lambda html, text: shown.append((html, text)))
    evidence.mostrar_gravacio("04")
    html, text = map("\n".join, zip(*shown, strict=True))
    assert "error · petit:1b: 1 de 2 ✗ es deixa algun projecte; 1 de 2 ✗ no ofereix cap" in text
    assert "petit:1b: 6 proves de 3 casos" in text
    assert "&lt;script&gt;Atlas" in html
    with pytest.raises(ErrorDocuBot, match="cap gravació"):
        evidence.mostrar_gravacio("03")


@pytest.mark.slow
def test_an_unfinished_recording_shows_what_it_has(run):
    with pytest.raises(SystemExit):
        run("12", "--name=petit", "--yes", replies=[ATLAS, "No.", fallada(400)])
    ours, client = pd.DataFrame({"pobra": {"proves": "24"}}), crear_client(guio=[])
    theirs = amb_un_model_real(ours, "12", client)["petit", "pobra"]
    assert (theirs["proves"], theirs["encert d'eina (%)"]) == ("2", "50")
    assert "petit" not in amb_un_model_real(ours, "12 reserva", client)


@pytest.mark.parametrize("order", [["pobra", "ampla", "precisa"], ["precisa", "pobra"]])
def test_a_recorded_model_gets_the_columns_of_the_table_beside_it(order):
    ours = pd.DataFrame({description: {"proves": "24"} for description in order})
    assert list(amb_un_model_real(ours, "12", crear_client(guio=[]))["SmolLM3-3B"]) == order


IN_ENGLISH = """
import json
from docubot import crear_client
from docubot.agent import EINES_AGENT
from docubot.avaluacio import Cas, avaluar
from docubot.views.evaluation import taula_errors, taula_resum
cases = [Cas(pregunta="hello", eina=None), Cas(pregunta="mine?", eina="llistar_projectes")]
tools = [tool.definicio for tool in EINES_AGENT]
table = avaluar(cases, tools, client=crear_client(guio=["Hi.", "No."]))
summary = taula_resum({"a": table})["a"].to_dict()
print(json.dumps([list(table["veredicte"]), taula_errors(table).to_dict(), summary]))
"""


@pytest.mark.slow
def test_verdicts_are_the_same_keys_in_english_and_are_shown_translated():
    keys, errors, summary = json.loads(in_language("en", "-c", IN_ENGLISH).stdout)
    assert keys == ["correcte", "crida perduda"]
    assert errors["verdict"] == {"mine?": "missed call"}
    assert summary["missed calls"] == "1"
