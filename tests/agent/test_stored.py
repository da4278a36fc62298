"""A stored conversation: read as a person saw it, opened from a release, and in a failing store."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from agent.test_loop import ATLAS, CANCEL, ORDER, TICKET, cancelled, new_tickets
from postgres import postgres_server, store  # noqa: F401

from docubot import arxiu, nubelia
from docubot.agent import Agent, ErrorDeServei
from docubot.client import crear_client
from docubot.cronica import SILENCI
from docubot.errors import ErrorDocuBot
from docubot.guarda import ErrorMagatzem
from docubot.guarda.proves import Rellotge
from docubot.guio import crida, fallada, torn
from docubot.nubelia.eines import MODIFICAR_COMANDA, crear_guarda

RELEASED = Path(__file__).parent / "released" / "store1.sql"


def named(guard, *script, name="c", **options):
    return Agent(crear_client(guio=script), guard, conversa=name, **options)


def seen(agent):
    """The situation, then each entry's text or outcome."""
    view = agent.cronica()
    return [view["situacio"], *(e.get("final") or e["text"] for e in view["entrades"])]


def test_each_write_keeps_its_summary_and_outcome_after_the_history_is_cut(store):
    clock = Rellotge()
    guard = crear_guarda(rellotge=clock, magatzem=store)
    foreign = crida("modificar_comanda", numero=2077, quantitat=1)
    script = [ORDER, "a", CANCEL, "b", CANCEL, torn(ATLAS, foreign), "c", CANCEL, "d", CANCEL]
    agent = named(guard, *script, max_historia=600)
    assert seen(agent) == ["buida"]
    agent.preguntar("1")
    summary = agent.pendent.resum
    assert agent.cronica()["entrades"][-1]["id"] == agent.pendent.id
    assert seen(agent) == ["pendent", "1", "pendent"]
    agent.confirmar(agent.pendent)
    agent.preguntar("2")
    agent.rebutjar(agent.pendent)
    for question in "345":
        agent.preguntar(question)
    clock.avancar(3600)
    assert seen(agent)[-1] == "caducada"
    agent.confirmar(agent.pendent)
    reloaded = named(guard)
    assert seen(reloaded) == [
        *["resposta", "1", "feta", "a", "2", "rebutjada", "b", "3", "abandonada"],
        *["4", "no_feta", "c", "5", "caducada", "d"],
    ]
    assert reloaded.cronica()["entrades"][1]["resum"] == summary
    assert reloaded.messages[0]["content"] != "1"


@pytest.mark.parametrize("name", ["c", None])
def test_a_slow_write_is_running_for_as_long_as_its_process_lives(monkeypatch, store, name):
    monkeypatch.setattr(arxiu, "BATEC", 0.01)
    clock, views = Rellotge(), []

    def slow(arguments, context):
        clock.avancar(SILENCI * 2)
        deadline = time.monotonic() + 5
        while seen(agent)[0] != "en_marxa" and time.monotonic() < deadline:
            time.sleep(0.01)
        views.append(seen(agent))
        return MODIFICAR_COMANDA.executar(arguments, context)

    guard = crear_guarda(
        [replace(MODIFICAR_COMANDA, executar=slow)], rellotge=clock, magatzem=store
    )
    agent = named(guard, ORDER, fallada(401), name=name)
    agent.preguntar("?")
    with pytest.raises(ErrorDeServei):
        agent.confirmar(agent.pendent)
    assert views == [["en_marxa", "?", "en_curs"]]
    assert seen(agent) == ["a_mitges", "?", "feta"]


def test_a_write_whose_process_died_becomes_unknown():
    clock = Rellotge()
    agent = named(crear_guarda(rellotge=clock), ORDER)
    agent.preguntar("?")
    state = agent.estat
    state.accions[0].comencar()
    agent.arxiu.desar(state)
    assert seen(agent) == ["en_marxa", "?", "en_curs"]
    clock.avancar(SILENCI)
    assert seen(agent) == ["a_mitges", "?", "desconeguda"]


def test_a_notice_is_shown_until_the_question_is_resumed():
    agent = named(crear_guarda(), torn("Mig", stop_reason="max_tokens"), "Sencera.")
    notice = agent.preguntar("?")
    assert seen(agent) == ["a_mitges", "?", notice]
    agent.continuar()
    assert seen(agent) == ["resposta", "?", "Sencera."]


def test_a_customer_reads_the_write_but_not_the_operators_fault():
    agent = named(crear_guarda(), TICKET, fallada(401))
    with pytest.raises(ErrorDeServei, match="ANTHROPIC_API_KEY.*crear_tiquet") as caught:
        agent.preguntar("?")
    assert "crear_tiquet" in caught.value.public
    assert "ANTHROPIC" not in caught.value.public + str(agent.cronica())


@pytest.mark.parametrize("decision", ["false", "no", "0", "true", 1, None])
def test_a_decision_that_is_not_a_boolean_decides_nothing(decision):
    agent = named(crear_guarda(), CANCEL)
    agent.preguntar("?")
    with pytest.raises(ErrorDocuBot, match="True o False"):
        list(agent.en_decidir(agent.pendent, aprovada=decision))
    assert agent.pendent and not cancelled()


@pytest.mark.parametrize("after_the_write", [False, True])
def test_a_locked_store_names_a_write_only_if_it_ran(tmp_path, after_the_write):
    guard = crear_guarda(magatzem=tmp_path / "store.db")
    guard.magatzem.executar("PRAGMA busy_timeout = 1")
    with closing(sqlite3.connect(tmp_path / "store.db", isolation_level=None)) as other:

        def lock(turn):
            return lambda request: other.execute("BEGIN IMMEDIATE") and turn

        script = [TICKET, lock("Obert.")] if after_the_write else [lock(TICKET)]
        with pytest.raises(ErrorDeServei, match="magatzem.*locked") as caught:
            named(guard, *script).preguntar("?")
    assert ("crear_tiquet" in caught.value.public) == after_the_write == new_tickets()
    named(guard, *([] if after_the_write else [TICKET]), "Obert.").continuar()
    assert new_tickets() == 1


@pytest.fixture
def released(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        db.executescript(RELEASED.read_text("utf-8"))
    return crear_guarda(magatzem=tmp_path / "store.db", rellotge=lambda: 1_800_000_100.0)


def test_a_released_conversation_is_read_whole_and_goes_on(released):
    agent = named(released, "Adeu.", name="answered")
    before, messages = seen(agent), agent.messages
    assert before == [
        *["resposta", "com va Atlas?", "Va bé.", "posa'n 6", "feta", "Canviada."],
        *["posa'n 7", "no_feta", "D'acord.", "obre un tiquet", "feta", "Obert."],
    ]
    agent.preguntar("adeu")
    assert seen(agent) == [*before, "adeu", "Adeu."]
    assert (len(messages), agent.messages[4:16]) == (16, messages[4:])


def test_a_released_approval_can_still_be_given(released):
    agent = named(released, "Fet.", name="pending")
    assert "Cancel·lar el pla" in agent.cronica()["entrades"][-1]["resum"]
    assert agent.confirmar(agent.pendent.id) == "Fet."
    assert cancelled()


@pytest.mark.parametrize(("name", "outcome"), [("failed", "feta"), ("interrupted", "desconeguda")])
def test_a_released_half_done_write_is_not_repeated(released, name, outcome):
    agent, tickets = named(released, "Obert.", name=name), len(nubelia.tiquets())
    assert seen(agent)[::2] == ["a_mitges", outcome]
    agent.continuar()
    assert seen(agent)[2:] == ["feta", "Obert."]
    assert len(nubelia.tiquets()) == tickets


def test_no_heartbeat_outlives_its_run(monkeypatch):
    monkeypatch.setattr(arxiu, "BATEC", 0.001)
    clock = Rellotge()
    agent = named(crear_guarda(rellotge=clock), "Hola.")
    agent.preguntar("?")
    time.sleep(0.05)
    clock.avancar(100)
    time.sleep(0.05)
    assert agent.estat.moment == clock() - 100


@pytest.mark.parametrize("decide", [Agent.confirmar, Agent.rebutjar])
def test_a_decision_that_the_store_missed_can_be_made_again(decide, monkeypatch):
    def locked(*_, **__):
        raise ErrorMagatzem("locked")

    agent = named(crear_guarda(), CANCEL, "a")
    agent.preguntar("1")
    pending = agent.pendent
    with monkeypatch.context() as patch:
        patch.setattr(agent.guarda.memoria.confirmacions, "decidir", locked)
        with pytest.raises(ErrorDeServei, match="locked.$"):
            decide(agent, pending)
    assert seen(agent) == ["pendent", "1", "pendent"]
    assert decide(agent, pending) == "a"
    assert (cancelled(), agent.guarda.pendents(agent.sessio)) == (decide is Agent.confirmar, [])
