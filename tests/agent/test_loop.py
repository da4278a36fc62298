import asyncio
import json
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, repeat

import pytest
from anthropic import AsyncAnthropic
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot import nubelia
from docubot.agent import EINES_AGENT, Agent, asincron
from docubot.client import crear_client
from docubot.errors import ErrorDocuBot
from docubot.flux import AVISOS
from docubot.guarda import Guarda, Usuari
from docubot.guarda.proves import Rellotge
from docubot.guio import crida, fallada, pensament, torn
from docubot.nubelia.documentacio import WIKI
from docubot.nubelia.eines import CONSULTAR_PROJECTE, CREAR_TIQUET, EINES_NUBELIA, crear_guarda
from docubot.nubelia.eines.documentacio import eina_documentacio
from docubot.views.transcript import transcript_text

QUESTION = "el meu projecte Atlas supera el límit de tasques del meu pla?"
ATLAS = crida("consultar_projecte", nom="Atlas")
TICKET = crida("crear_tiquet", titol="No carrega")
LIST = crida("llistar_tiquets")
CANCEL = crida("cancellar_subscripcio")
ORDER = crida("modificar_comanda", numero=1042, quantitat=8)
OUTAGE = [fallada(529)] * 3


def scripted(script, guard=None, **options):
    log = []
    return Agent(crear_client(guio=script, registre=log), guard, **options), log


def results(message):
    return [json.loads(block["content"]) for block in message["content"]]


def states(message):
    return [result["estat"] for result in results(message)]


def new_tickets():
    return sum(ticket["titol"] == "No carrega" for ticket in nubelia.tiquets())


def cancelled():
    return nubelia.subscripcio()["estat"] != "activa"


def test_the_answer_compares_the_wiki_with_the_data_and_follows_both(tmp_path):
    wiki = shutil.copytree(WIKI, tmp_path / "wiki")

    def ask():
        agent = Agent(guarda=crear_guarda([eina_documentacio(wiki), *EINES_NUBELIA]))
        answer = agent.preguntar(QUESTION)
        used = {action.crida.name for step in agent.passos for action in step.accions}
        assert used == {"cercar_documentacio", "consultar_projecte"}
        assert "plans.md" in answer
        return answer

    answer = ask()
    assert answer.startswith("Sí") and "57" in answer and "50" in answer
    page = wiki / "plans.md"
    page.write_text(page.read_text("utf-8").replace("a 50 ", "a 75 "), "utf-8")
    answer = ask()
    assert answer.startswith("No") and "57" in answer and "75" in answer
    with nubelia.connexio_escriptura() as connection:
        connection.execute("UPDATE projectes SET tasques_obertes = 91 WHERE nom = 'Atlas'")
    answer = ask()
    assert answer.startswith("Sí") and "91" in answer and "75" in answer


def test_a_follow_up_leans_on_the_conversation():
    agent = Agent()
    agent.preguntar(QUESTION)
    answer = agent.preguntar("i Boreal?")
    assert answer.startswith("No") and "12" in answer and "50" in answer


def test_every_call_is_answered_in_one_message_and_thinking_is_replayed():
    turn = torn(
        pensament(), "Ho miro.", ATLAS, crida("inventada"), crida("consultar_tiquet", numero=502)
    )
    agent, log = scripted([turn, "Fet."])
    assert agent.preguntar("?") == "Fet."
    _, assistant, answers = log[1]["peticio"]["messages"]
    assert assistant["content"][0] == log[0]["resposta"]["content"][0]
    assert states(answers) == ["completat", "no_autoritzat", "no_trobat"]


def test_reads_run_together_and_keep_their_order():
    meeting = threading.Barrier(3, timeout=30)  # lets nobody through unless all three are in

    def read(arguments, context):
        meeting.wait()
        return nubelia.obtenir_projecte(arguments.nom)

    names = ["Cierzo", "Atlas", "Boreal"]
    turn = torn(*(crida("consultar_projecte", nom=name) for name in names))
    agent, _ = scripted([turn, "Fet."], crear_guarda([replace(CONSULTAR_PROJECTE, executar=read)]))
    agent.preguntar("?")
    assert [result["dades"]["nom"] for result in results(agent.messages[2])] == names


def test_writes_keep_their_order_and_a_later_read_sees_them():
    second = crida("crear_tiquet", titol="Segon")
    agent, _ = scripted([torn(LIST, LIST, TICKET, second, LIST, LIST), "Fet."])
    agent.preguntar("?")
    data = [result["dades"] for result in results(agent.messages[2])]
    assert [d.get("total") or d["numero"] for d in data] == [2, 2, 504, 505, 4, 4]


def test_the_limit_ends_with_no_tool_choice_and_the_same_tools():
    step = torn(pensament(), ATLAS)
    agent, log = scripted([step, step, "Prou.", step, "Una altra."], max_passos=2)
    assert agent.preguntar("?") == "Prou."
    assert agent.preguntar("i ara?") == "Una altra."
    choices = [exchange["peticio"].get("tool_choice") for exchange in log]
    assert choices == [None, None, {"type": "none"}, None, None]
    assert all(exchange["peticio"]["tools"] == log[0]["peticio"]["tools"] for exchange in log)


def test_a_model_that_ignores_none_runs_nothing_more():
    agent, log = scripted(repeat(TICKET), max_passos=1)
    assert agent.preguntar("?") == f"{AVISOS['tool_use']} Ja s'ha executat crear_tiquet."
    assert (len(log), new_tickets(), agent.ha_respost) == (2, 1, False)


def test_each_confirmation_of_a_turn_waits_for_its_own_answer():
    agent, log = scripted([torn(ORDER, LIST, LIST, CANCEL, TICKET), "Fet."])
    assert "de 5 a 8 unitats" in agent.preguntar("?")
    first = agent.pendent
    assert [action.atesa for action in agent.passos[0].accions] == [True] + [False] * 4
    assert "Cancel·lar el pla" in agent.confirmar(first)
    with pytest.raises(ErrorDocuBot, match="no espera cap confirmació"):
        agent.confirmar(first)  # a double click
    assert (len(log), new_tickets()) == (1, 0)
    assert agent.rebutjar(agent.pendent) == "Fet."
    assert states(agent.messages[2]) == ["completat"] * 3 + ["no_autoritzat", "completat"]
    assert (nubelia.obtenir_comanda(1042)["quantitat"], cancelled()) == (8, False)


def test_saying_yes_in_the_chat_confirms_nothing():
    agent, _ = scripted([torn(CANCEL, TICKET), "D'acord."])
    agent.preguntar("dona'm de baixa")
    pending = agent.pendent
    assert agent.preguntar("sí, ho confirmo") == "D'acord."
    assert states(agent.messages[2]) == ["no_autoritzat", "no_valid"]
    assert agent.guarda.confirmar(agent.sessio, pending).estat == "no_autoritzat"
    assert (agent.pendent, cancelled(), new_tickets()) == (None, False, 0)


def test_an_expired_confirmation_reaches_the_model_as_not_done():
    clock = Rellotge()
    agent, _ = scripted([CANCEL, "No."], crear_guarda(EINES_AGENT, rellotge=clock))
    agent.preguntar("?")
    clock.avancar(3600)
    agent.confirmar(agent.pendent)
    assert "caducat" in results(agent.messages[2])[0]["missatge"]
    assert not cancelled()


def test_after_an_outage_a_write_is_named_and_not_repeated():
    agent, _ = scripted([TICKET, *OUTAGE, "Obert."])
    with pytest.raises(ErrorDocuBot, match="529.*Ja s'ha executat crear_tiquet"):
        agent.preguntar("?")
    assert agent.continuar() == "Obert."
    assert new_tickets() == 1
    with pytest.raises(ErrorDocuBot, match="cap pregunta a mitges"):
        agent.continuar()


def test_a_question_that_never_got_a_turn_is_not_acted_on_later():
    agent, log = scripted([*OUTAGE, "Hola."])
    with pytest.raises(ErrorDocuBot):
        agent.preguntar("obre un tiquet")
    agent.preguntar("bon dia")
    assert log[-1]["peticio"]["messages"] == [{"role": "user", "content": "bon dia"}]


@pytest.mark.parametrize("reason", sorted(AVISOS.keys() - {"tool_use"}))
def test_a_broken_turn_runs_nothing_and_leaves_the_conversation(reason):
    agent, _ = scripted([ATLAS, torn(TICKET, stop_reason=reason), "Hola."])
    assert agent.preguntar("?") == AVISOS[reason]
    assert agent.preguntar("hola") == "Hola."
    assert new_tickets() == 0


@pytest.mark.parametrize(
    ("go_on", "state"),
    [(Agent.continuar, "completat"), (lambda agent: agent.preguntar("hola"), "desconegut")],
)
def test_an_interrupted_write_is_neither_repeated_nor_denied(monkeypatch, go_on, state):
    agent, _ = scripted([torn(TICKET, LIST), "Fi."], crear_guarda([CREAR_TIQUET]))
    attend = agent.guarda.atendre

    def interrupted(*arguments):
        attend(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(agent.guarda, "atendre", interrupted)
        agent.preguntar("?")
    go_on(agent)
    assert (states(agent.messages[2])[0], new_tickets()) == (state, 1)


def test_an_interrupt_does_not_wait_for_parallel_reads():
    release, finished = threading.Event(), []

    def read(arguments, context):
        if arguments.nom == "Boreal":
            release.wait(30)
            finished.append(arguments.nom)
        return nubelia.obtenir_projecte(arguments.nom)

    def interrupt(action):
        raise KeyboardInterrupt

    guard = crear_guarda([replace(CONSULTAR_PROJECTE, executar=read, temps_limit=60)])
    turn = torn(ATLAS, crida("consultar_projecte", nom="Boreal"))
    agent, _ = scripted([turn], guard, observar=interrupt)
    with pytest.raises(KeyboardInterrupt):
        agent.preguntar("?")
    assert finished == []
    release.set()


def foreign_guard(*tools):
    user = Usuari("laia", 1, {tool.permis for tool in tools})
    return Guarda(tools, usuaris=lambda _: user, auditoria=None)


@pytest.mark.parametrize(
    "arguments", [(None, None), (crear_guarda(), None), (foreign_guard(),), (None, "laia")]
)
def test_only_nubelias_guard_has_a_default_user_and_none_is_not_it(arguments):
    with pytest.raises(ErrorDocuBot, match="necessita una sessió"):
        Agent(crear_client(), *arguments)


def test_another_domain_is_not_told_that_it_is_nubelia():
    guard = foreign_guard()
    agent, log = scripted(["Hola."], guard, sessio=guard.obrir_sessio("laia"))
    agent.preguntar("qui ets?")
    assert not any(name in json.dumps(log[0]["peticio"]) for name in ("Nubelia", "DocuBot"))


def test_the_options_reach_every_request_and_cannot_lift_the_limit():
    one_call = {"type": "auto", "disable_parallel_tool_use": True}
    options = {"system": "Ets un altre.", "model": "claude-sonnet-5", "max_tokens": 999}
    agent, log = scripted([ATLAS, "Fi."], max_passos=1, tool_choice=one_call, **options)
    agent.preguntar("?")
    sent = [exchange["peticio"] for exchange in log]
    assert [{name: request[name] for name in options} for request in sent] == [options] * 2
    assert [request["tool_choice"] for request in sent] == [one_call, {"type": "none"}]


@pytest.mark.parametrize("again", [ORDER, {**ORDER, "input": {**ORDER["input"], "usuari": "x"}}])
def test_a_rejected_action_is_put_to_the_user_once_a_question(again):
    agent, _ = scripted([ORDER, again, again, "No s'ha fet.", ORDER])
    agent.preguntar("?")
    assert agent.rebutjar(agent.pendent) == "No s'ha fet."
    assert "de 5 a 8" in agent.preguntar("m'ho he repensat")


def test_a_rejection_does_not_answer_for_another_action():
    agent, _ = scripted([ORDER, crida("modificar_comanda", numero=1042, quantitat=6)])
    agent.preguntar("?")
    assert "de 5 a 6" in agent.rebutjar(agent.pendent)


def test_a_turn_with_too_many_calls_runs_none():
    calls = [crida("crear_tiquet", titol=f"Tiquet {n}") for n in range(21)]
    agent, _ = scripted([torn(*calls), torn(*calls[:20]), "Fi."])
    before = len(nubelia.tiquets())
    agent.preguntar("?")
    assert states(agent.messages[2]) == ["no_valid"] * 21
    assert "20 crides" in results(agent.messages[2])[0]["missatge"]
    assert len(nubelia.tiquets()) == before + 20


def test_the_history_is_cut_at_questions_seldom_and_without_stale_thinking():
    agent, log = scripted([torn(pensament(), ATLAS), torn(pensament(), "Bé.")] * 30)
    agent.max_historia = 8000
    assert [agent.preguntar(f"pregunta {n}") for n in range(30)] == ["Bé."] * 30
    sent = [exchange["peticio"]["messages"] for exchange in log]
    assert max(len(json.dumps(messages, ensure_ascii=False)) for messages in sent) < 9500
    assert 2 < len({messages[0]["content"] for messages in sent}) < 10
    assert sent[-1][-7]["content"] == "pregunta 28"


def test_a_conversation_outlives_a_change_of_prompt():
    guard, client = crear_guarda(), crear_client(guio=[torn(pensament(), ORDER), "Fet."])
    Agent(client, guard, conversa="c", system="Avui és dilluns.").preguntar("?")
    tomorrow = Agent(client, guard, conversa="c", system="Avui és dimarts.")
    assert tomorrow.confirmar(tomorrow.pendent.id) == "Fet."


def test_events_are_json_and_tell_the_whole_story():
    answer = "La comanda ja té vuit unitats, tal com has demanat."
    agent, _ = scripted([torn(pensament(), "Ho miro.", ATLAS, ORDER), answer, "Adeu."])
    asked = list(agent.en_preguntar("?"))
    decided = list(agent.en_decidir(asked[-1]["id"], aprovada=True))
    kinds = [kind for kind, _ in groupby(event["tipus"] for event in asked + decided)]
    assert kinds == ["text", "crida", "resultat", "pendent", "resultat", "text", "resposta"]
    pieces = [event["text"] for event in decided if event["tipus"] == "text"]
    assert len(pieces) > 1 and "".join(pieces) == answer == decided[-1]["text"]
    assert json.loads(json.dumps(asked + decided)) == asked + decided
    assert agent.preguntar("adeu") == "Adeu."  # streamed turns can be sent back


def test_async_tools_and_hooks_run_on_the_handlers_loop():
    loops = []

    async def note(*_):
        loops.append(asyncio.get_running_loop())
        return nubelia.obtenir_projecte("Atlas")

    async def handler():
        guard = crear_guarda([replace(CONSULTAR_PROJECTE, executar=note)])
        agent, _ = scripted([torn(ATLAS, ATLAS), "Bé.", fallada(401)], guard, observar=note)
        events = [event async for event in asincron(agent.en_preguntar("?"))]
        assert (events[-1]["tipus"], events[-1]["text"]) == ("resposta", "Bé.")
        assert loops == [asyncio.get_running_loop()] * 4
        with pytest.raises(ErrorDocuBot, match="clau"):
            await anext(asincron(agent.en_preguntar("?")))

    asyncio.run(handler())


def test_a_listener_that_leaves_does_not_stop_an_async_run():
    async def handler():
        agent, _ = scripted([TICKET, "Obert."])
        events = asincron(agent.en_preguntar("?"))
        await anext(events)
        await events.aclose()
        async with asyncio.timeout(30):
            while not agent.ha_respost:
                await asyncio.sleep(0.01)

    asyncio.run(handler())
    assert new_tickets() == 1


CALLS = st.lists(st.sampled_from([ATLAS, TICKET, LIST, CANCEL, ORDER, crida("x")]), max_size=4)
REASONS = st.sampled_from([None, None, None, "end_turn", "max_tokens", "refusal", "pause_turn"])
TURNS = st.builds(lambda calls, why: torn(pensament(), *calls, stop_reason=why), CALLS, REASONS)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(TURNS | st.just("Fet.") | st.just(fallada(401)), max_size=8),
    st.lists(st.sampled_from(["preguntar", "confirmar", "rebutjar", "continuar"]), max_size=6),
)
def test_whatever_happens_the_api_accepts_it_and_no_write_is_hidden(script, moves):
    with nubelia.dades_noves():
        agent, log = scripted([*script, *["Fet."] * 9], max_passos=2)
        for move in ["preguntar", *moves]:
            arguments = {"preguntar": ["?"], "continuar": []}.get(move, [agent.pendent])
            with suppress(ErrorDocuBot):
                getattr(agent, move)(*arguments)
        agent.max_passos = 0
        with suppress(ErrorDocuBot):
            agent.preguntar("adeu")
        assert [e["resposta"] for e in log if e["estat"] == 400] == []
        told = [
            result["dades"]
            for message in agent.messages
            if message["role"] == "user" and isinstance(message["content"], list)
            for result in results(message)
            if "dades" in result
        ]
        assert sum(data.get("titol") == "No carrega" for data in told) == new_tickets()
        assert any("pagada_fins" in data for data in told) == cancelled()
        assert "confirmar" in moves or not cancelled()


def test_an_async_client_is_refused_by_name():
    with pytest.raises(ErrorDocuBot, match="asincron"):
        Agent(AsyncAnthropic(api_key="none", base_url="http://mock.invalid"))


def test_a_turn_with_no_blocks_is_shown_as_such():
    assert "(cap bloc)" in transcript_text([{"role": "assistant", "content": []}])
