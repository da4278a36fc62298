"""The loop and the one-step flow, on what the real API and local servers can send."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anthropic
import httpx2
import pytest
from agent import shop
from agent.test_loop import ATLAS, CANCEL, TICKET, new_tickets, scripted
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot import nubelia, respondre_amb_eina
from docubot.agent import Agent, ErrorDeServei
from docubot.client import crear_client
from docubot.eines import EINES
from docubot.errors import ErrorDocuBot, ErrorEina
from docubot.guarda import NoTrobat, adjunt
from docubot.guio import (
    crida,
    crida_de_servidor,
    des_del_codi,
    fallada,
    pensament,
    resultat_de_servidor,
    torn,
)
from docubot.nubelia.eines import CONSULTAR_PROJECTE, CREAR_TIQUET, EINES_NUBELIA, crear_guarda
from docubot.preus import cost

SERVER = [
    {"type": "web_search_20250305", "name": "web_search"},
    {"type": "code_execution_20260120", "name": "code_execution"},
]
TOOLS = [*(tool.definicio for tool in EINES_NUBELIA), *SERVER]
SEARCH = crida_de_servidor("web_search", query="x")
FOUND = resultat_de_servidor("web_search", [])
CODE = crida_de_servidor("code_execution", code="...")
PNG, PDF = b"\x89PNG" + bytes(300_000), b"%PDF-1.7"


def refused(log):
    return [exchange["resposta"] for exchange in log if exchange["estat"] not in (200, 401)]


def by_agent(script, **options):
    agent, log = scripted(script, tools=TOOLS, max_passos=1, **options)
    return agent.preguntar, log


def by_flow(script):
    log, messages = [], []
    options = {"client": crear_client(guio=script, registre=log), "eines": [*EINES, *SERVER]}
    return lambda question: respondre_amb_eina(question, messages=messages, **options), log


both = pytest.mark.parametrize("start", [by_agent, by_flow])


@both
def test_a_waiting_server_call_gets_only_results(start):
    ask, log = start([torn(pensament(), SEARCH, ATLAS), torn(FOUND, "Bé."), "Adeu."])
    assert [ask("?"), ask("adeu")] == ["Bé.", "Adeu."]
    assert "web_search_tool_result" in str(log[-1]["peticio"]["messages"])


@both
def test_a_paused_turn_keeps_its_text_and_its_container(start):
    pause = torn("Ho calculo.", CODE, stop_reason="pause_turn")
    ask, log = start([pause, "Són 3."])
    assert ask("?") == "Ho calculo.\n\nSón 3."
    assert log[1]["peticio"]["container"] == log[0]["resposta"]["container"]["id"]


@both
def test_results_go_back_to_the_code_that_asked(start):
    ask, _ = start([torn(CODE, des_del_codi(ATLAS)), "Bé."])
    assert ask("?") == "Bé."


def test_a_container_survives_an_approval_but_is_not_sent_once_expired(monkeypatch):
    guard, log = crear_guarda(), []
    client = crear_client(guio=[torn(CODE, des_del_codi(CANCEL)), "Fet.", "Adeu."], registre=log)
    Agent(client, guard, conversa="c", tools=TOOLS).preguntar("?")
    later = Agent(client, guard, conversa="c", tools=TOOLS)
    assert later.confirmar(later.pendent) == "Fet."
    monkeypatch.setattr("docubot.conversa.time.time", lambda: 1e11)
    later.preguntar("adeu")
    assert ["container" in exchange["peticio"] for exchange in log] == [False, True, False]


TURNS = st.sampled_from(
    [
        *(torn(pensament(), SEARCH, call) for call in (ATLAS, CANCEL, TICKET)),
        *(torn(pensament(), CODE, des_del_codi(call)) for call in (ATLAS, CANCEL)),
        torn(pensament(), "Un moment.", SEARCH, stop_reason="pause_turn"),
        torn(pensament(), SEARCH, stop_reason="max_tokens"),
        torn(SEARCH, FOUND, pensament(), "Fet."),
        ATLAS | {"id": "call_0"},
        fallada(401),
    ]
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(TURNS, max_size=7),
    st.lists(st.sampled_from(["preguntar", "confirmar", "continuar", "withdraw"]), max_size=5),
)
def test_whatever_server_tools_do_the_api_accepts_the_next_request(script, moves):
    def if_offered(turn):
        return lambda request: turn if SERVER[0] in request["tools"] else "Fet."

    script = list(map(if_offered, script))
    with nubelia.dades_noves():
        agent, log = scripted([*script, *["Fet."] * 9], max_passos=2, tools=TOOLS)
        for move in ["preguntar", *moves, "preguntar"]:
            arguments = {"preguntar": ["?"], "confirmar": [agent.pendent]}.get(move, [])
            if move == "withdraw":
                agent.opcions["tools"] = TOOLS[: -len(SERVER)]
                continue
            with suppress(ErrorDocuBot):
                getattr(agent, move)(*arguments)
        ask, flow_log = by_flow([*script, *["Fet."] * 9])
        for _ in range(3):
            with suppress(ErrorDocuBot):
                ask("?")
    assert refused(log + flow_log) == []


def test_a_found_tool_can_be_withdrawn():
    search = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
    deferred = [tool.definicio | {"defer_loading": True} for tool in EINES_NUBELIA]
    agent, _ = scripted([], tools=[search, *deferred], thinking={"type": "adaptive"})
    agent.preguntar("com va el projecte Atlas?")
    assert "llistar_projectes" in str(agent.messages)
    agent.opcions["tools"] = [search, deferred[0]]
    assert "12" in agent.preguntar("com va el projecte Boreal?")


@pytest.mark.parametrize("same_agent", [True, False])
def test_a_reused_id_is_a_new_write(tmp_path, same_agent):
    guard = shop.open_guard(tmp_path)
    session = guard.obrir_sessio("anna")
    agent = Agent(shop.CLIENT, guard, session)
    for _ in range(2):
        agent = agent if same_agent else Agent(shop.CLIENT, guard, session)
        agent.preguntar("buy pen")  # always `toolu_pen`
        assert agent.confirmar(agent.pendent) == "completat"
    assert shop.written(tmp_path) == ["pen", "pen"]


def raw_client(*turns):
    """A server that sends what JSON forbids, as Python's own `json` writes it."""
    left = list(turns)

    def respond(request):
        json.loads(request.content, parse_constant=pytest.fail)
        reply = {"type": "message", "role": "assistant", "stop_reason": "end_turn"}
        content = json.dumps(reply | {"content": [left.pop(0)]})
        return httpx2.Response(200, content=content, headers={"content-type": "application/json"})

    http = httpx2.Client(transport=httpx2.MockTransport(respond), trust_env=False)
    return anthropic.Anthropic(api_key="none", base_url="http://mock.invalid", http_client=http)


HALF = {"type": "text", "text": "Mig \ud83d"}


@pytest.mark.parametrize("title", [float("nan"), "mig \ud83d", json.loads("[" * 300 + "]" * 300)])
def test_arguments_that_are_not_json_are_refused_and_the_conversation_goes_on(title):
    turns = [TICKET | {"id": "a"}, crida("crear_tiquet", titol=title) | {"id": "b"}, HALF, HALF]
    agent = Agent(raw_client(*turns), conversa="c")
    events = list(agent.en_preguntar("\ud83d?", directe=False))
    assert [e["estat"] for e in events if "estat" in e] == ["completat", "no_valid"]
    assert json.dumps(events, ensure_ascii=False, allow_nan=False).encode()
    assert (agent.preguntar("?"), events[-1]["cost"]) == ("Mig \ufffd", None)
    assert respondre_amb_eina("\ud83d?", client=raw_client(*turns[1:])) == "Mig \ufffd"


def test_half_a_character_from_a_tool_stops_nothing():
    def fail(error):
        raise error("mig \ud83d")

    guard = crear_guarda([replace(CONSULTAR_PROJECTE, executar=lambda *_: fail(NoTrobat))])
    assert scripted([ATLAS, "No."], guard)[0].preguntar("?") == "No."
    client = crear_client(guio=[ATLAS, "No."])
    assert respondre_amb_eina("?", client=client, executar=lambda *_: fail(ErrorEina)) == "No."


def test_any_failure_of_a_request_names_the_write():
    agent, _ = scripted([TICKET])
    agent.observar = lambda action: agent.opcions.update(temperature=0)
    with pytest.raises(ErrorDeServei, match="temperature.*crear_tiquet"):
        agent.preguntar("?")


def test_a_question_carries_files_that_the_next_one_can_still_use():
    agent, log = scripted(["Un gràfic.", "Blau."])
    agent.preguntar("què és?", adjunts=[PNG, adjunt(PDF, "Factura"), "Unes notes."])
    agent.preguntar("de quin color?")
    first = log[-1]["peticio"]["messages"][0]["content"]
    assert [block["type"] for block in first] == ["image", "document", "document", "text"]
    with pytest.raises(ErrorDocuBot, match="PNG"):
        agent.preguntar("i això?", adjunts=[b"PK\x03\x04"])
    assert len(agent.messages) == 4


@pytest.mark.parametrize(
    "file", [Path("a.png"), [{}], [{"type": "tool_result"}], [{"type": "image", "source": {}}]]
)
def test_what_is_not_a_file_is_refused_before_it_is_stored(file):
    agent, _ = scripted(["Hola."])
    with pytest.raises(ErrorDocuBot, match="bytes"):
        agent.preguntar("què és?", adjunts=file)
    assert agent.preguntar("hola") == "Hola."


def test_a_result_carries_files_and_loses_them_if_the_api_refuses_them():
    guard = crear_guarda([replace(CONSULTAR_PROJECTE, adjunts=lambda project: [PNG])])
    agent, log = scripted([ATLAS, fallada(400), "Hola."], guard, conversa="c")
    with pytest.raises(ErrorDeServei):
        agent.preguntar("?")
    agent.preguntar("hola")
    sent = [e["peticio"]["messages"][2]["content"][0]["content"] for e in log[1:]]
    assert [[part["type"] for part in parts] for parts in sent] == [["text", "image"], ["text"]]


def test_a_repeated_write_gives_its_files_again():
    guard = crear_guarda([replace(CREAR_TIQUET, adjunts=lambda ticket: [PDF])])
    session = guard.obrir_sessio("laia")
    first, again = (
        guard.proposar(session, TICKET["name"], TICKET["input"], id_crida="a") for _ in "12"
    )
    assert first.tool_result() == again.tool_result()
    assert (again.tool_result()["content"][1]["type"], new_tickets()) == ("document", 1)


def test_examples_are_sent_and_a_wrong_one_fails_at_once():
    guard = crear_guarda([replace(CONSULTAR_PROJECTE, exemples=[{"nom": "Atlas"}])])
    agent, log = scripted(["Hola."], guard)
    agent.preguntar("?")
    assert log[0]["peticio"]["tools"][0]["input_examples"] == [{"nom": "Atlas"}]
    with pytest.raises(ValueError, match="nom"):
        replace(CONSULTAR_PROJECTE, exemples=[{"nom": 7}])


@pytest.mark.parametrize("streamed", [False, True])
def test_context_editing_shrinks_the_prompt_and_keeps_the_history(streamed):
    edit = {"type": "clear_tool_uses_20250919", "trigger": {"type": "tool_uses", "value": 1}}
    script = [*[torn(pensament(), ATLAS)] * 6, "Fet."]
    tokens = []
    for options in ({}, {"context_management": {"edits": [edit]}}):
        agent, _ = scripted(script, **options)
        tokens.append(list(agent.en_preguntar("?", directe=streamed))[-1]["tokens"]["entrada"])
        assert str(agent.messages).count("tasques_obertes") == 6
    assert tokens[1] < tokens[0]


def test_events_add_up_every_request_of_the_question():
    pause = torn("Un moment.", stop_reason="pause_turn")
    agent, log = scripted(["Hola.", pause, CANCEL, "Fet."], conversa="c")
    agent.preguntar("hola")
    asked = list(agent.en_preguntar("?", directe=False))
    last = list(agent.en_decidir(agent.pendent, aprovada=True, directe=False))[-1]
    usages = [exchange["resposta"]["usage"] for exchange in log[1:]]
    read, written = (sum(u[kind] for u in usages) for kind in ("input_tokens", "output_tokens"))
    assert last["tokens"] == {"entrada": read, "sortida": written}
    assert last["cost"] == pytest.approx(cost("claude-haiku-5-5", read, written))
    assert 0 < asked[0]["cost"] == asked[-1]["cost"] < last["cost"]
