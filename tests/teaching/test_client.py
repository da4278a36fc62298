import json
import os
import subprocess
import sys
from pathlib import Path
from typing import get_args

import anthropic
import httpx2
import pytest
from anthropic._data.deprecated_models import DEPRECATED_MODELS
from loopback import serve

from docubot import MODEL, crear_client, respondre_amb_eina
from docubot.client import cridar_amb_reintents, es_simulador, qui_respon
from docubot.errors import ErrorDocuBot
from docubot.guio import fallada
from docubot.simulator import Simulator

HELLO = {"max_tokens": 100, "messages": [{"role": "user", "content": "hola"}]}


@pytest.fixture(autouse=True)
def unconfigured(monkeypatch, tmp_path):
    monkeypatch.delenv("DOCUBOT_BACKEND")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["claude", "url"])
def go_live(request, monkeypatch):
    def point_at(url):
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("DOCUBOT_BACKEND", "claude" if request.param == "claude" else url)

    return point_at


def test_the_sdk_lists_the_model_and_has_not_deprecated_it():
    assert MODEL in get_args(get_args(anthropic.types.Model)[0])
    assert MODEL not in DEPRECATED_MODELS


def test_a_key_in_the_environment_turns_nothing_on(monkeypatch):
    with serve(Simulator()) as (url, received):
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        client = crear_client()
        assert type(client) is anthropic.Anthropic
        assert "57" in respondre_amb_eina("quantes tasques obertes té Atlas?", client=client)
    assert received == []
    assert "no és Claude" in qui_respon(client)


def test_a_live_back_end_answers_over_http(go_live):
    with serve(Simulator()) as (url, received):
        go_live(url)
        client = crear_client()
        assert "57" in respondre_amb_eina("quantes tasques obertes té Atlas?", client=client)
    assert [request.url.path for request in received] == ["/v1/messages"] * 2
    assert url.removeprefix("http://") in qui_respon(client)


def test_a_script_stays_on_the_simulator(go_live):
    with serve(Simulator()) as (url, received):
        go_live(url)
        assert respondre_amb_eina("hola", client=crear_client(guio=["Ei"])) == "Ei"
    assert received == []


def test_a_script_works_whatever_model_is_configured():
    code = (
        "from docubot import MODEL, crear_client, respondre_amb_eina\n"
        "print(MODEL, respondre_amb_eina('hola', client=crear_client(guio=['Ei'])))"
    )
    Path(".env").write_text("DOCUBOT_MODEL=un-model-local\n")
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.split() == ["un-model-local", "Ei"], run.stderr


@pytest.mark.parametrize(
    "saved",
    [
        b"DOCUBOT_BACKEND=claude\nANTHROPIC_API_KEY=from-file\n",
        b"\xef\xbb\xbfDOCUBOT_BACKEND=claude\r\nANTHROPIC_API_KEY=from-file\r\n",
        b'export DOCUBOT_BACKEND = "Claude" # pagament\nANTHROPIC_API_KEY=" from-file"',
    ],
)
def test_dotenv_as_people_save_it(saved, monkeypatch):
    Path(".env").write_bytes(saved)
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    with serve(Simulator()) as (url, received):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        cridar_amb_reintents(crear_client(), **HELLO)
    assert received[0].headers["authorization"] == "Bearer from-file"
    assert "ANTHROPIC_API_KEY" not in os.environ


def test_the_environment_wins_over_dotenv(monkeypatch):
    Path(".env").write_text("DOCUBOT_BACKEND=claude\n")
    monkeypatch.setenv("DOCUBOT_BACKEND", "simulador")
    assert es_simulador(crear_client())


def test_dotenv_in_another_encoding_says_so():
    Path(".env").write_text("DOCUBOT_BACKEND=claude\n", encoding="utf-16")
    with pytest.raises(ErrorDocuBot, match="UTF-8"):
        crear_client()


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
def test_a_url_back_end_is_never_sent_a_credential(suffix, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-1")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "secret-2")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: secret-3\nX-Own: secret-4")
    with serve(Simulator()) as (url, received):
        monkeypatch.setenv("DOCUBOT_BACKEND", url + suffix)
        cridar_amb_reintents(crear_client().with_options(max_retries=0), **HELLO)
    assert received[0].url.path == "/v1/messages"
    assert "secret" not in str(received[0].headers.raw)


@pytest.mark.parametrize(
    ("backend", "cause"),
    [
        ("claude", "Falta la clau"),
        ("localhost:11434", "No entenc DOCUBOT_BACKEND"),
        ("http://", "No entenc DOCUBOT_BACKEND"),
        ("http://localhost:port", "No entenc DOCUBOT_BACKEND"),
    ],
)
def test_a_bad_setting_is_named(backend, cause, monkeypatch):
    monkeypatch.setenv("DOCUBOT_BACKEND", backend)
    with pytest.raises(ErrorDocuBot, match=cause):
        crear_client()


def test_a_retired_model_is_named(go_live):
    with serve(Simulator()) as (url, _), pytest.raises(ErrorDocuBot, match="claude-2.*retirat"):
        go_live(url)
        cridar_amb_reintents(crear_client(), model="claude-2", **HELLO)


def test_a_refused_key_is_named(go_live):
    with serve(Simulator(script=[fallada(401)])) as (url, _):
        go_live(url)
        with pytest.raises(ErrorDocuBot, match="no accepta la clau"):
            respondre_amb_eina("hola")


def test_a_server_that_is_down_is_named(go_live):
    with serve(Simulator()) as (url, _):
        go_live(url)
    with pytest.raises(ErrorDocuBot, match="No puc connectar amb el servidor 127.0.0.1"):
        respondre_amb_eina("hola")


def test_a_server_that_speaks_something_else_is_named(go_live):
    with serve(lambda _: httpx2.Response(200, html="<h1>Hola</h1>")) as (url, _):
        go_live(url)
        with pytest.raises(ErrorDocuBot, match="no parla l'API de missatges"):
            respondre_amb_eina("hola")


@pytest.mark.parametrize(("options", "attempts"), [({}, 3), ({"max_retries": 0}, 1)])
def test_three_attempts_unless_the_client_says_otherwise(options, attempts):
    exchanges = []
    client = crear_client(guio=[fallada(529)] * 9, registre=exchanges)
    with pytest.raises(ErrorDocuBot, match="529"):
        cridar_amb_reintents(client.with_options(**options), **HELLO)
    assert [exchange["estat"] for exchange in exchanges] == [529] * attempts


def test_a_clients_own_timeout_is_kept():
    limits = []

    def handler(request):
        limits.append(request.extensions["timeout"]["read"])
        return Simulator(["Ei"])(request)

    http = httpx2.Client(transport=httpx2.MockTransport(handler))
    cridar_amb_reintents(crear_client().with_options(timeout=7, http_client=http), **HELLO)
    assert limits == [7]


def test_the_time_limit_can_be_raised(go_live, monkeypatch):
    go_live("http://127.0.0.1:1")
    assert crear_client().timeout == 120
    Path(".env").write_text("DOCUBOT_TEMPS_LIMIT=900\n")
    assert crear_client().timeout == 900
    monkeypatch.setenv("DOCUBOT_TEMPS_LIMIT", "10 min")
    with pytest.raises(ErrorDocuBot, match="DOCUBOT_TEMPS_LIMIT='10 min'"):
        crear_client()


def test_a_passing_fault_is_survived():
    client = crear_client(guio=[fallada(429), fallada(529), "Ara sí"])
    assert cridar_amb_reintents(client, **HELLO).content[0].text == "Ara sí"


def test_a_long_retry_after_is_not_waited_for(go_live):
    with serve(lambda _: httpx2.Response(429, headers={"retry-after": "30"})) as (url, received):
        go_live(url)
        with pytest.raises(ErrorDocuBot, match="429"):
            respondre_amb_eina("hola")
    assert len(received) == 1


def refusal(message):
    return {"json": {"error": {"type": "not_found_error", "message": message}}}


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (404, {"text": "404 page not found"}, "Revisa l'URL"),
        (404, refusal("File Not Found"), "Revisa l'URL"),
        (404, {"json": {"detail": "Not Found"}}, "Revisa l'URL"),
        (404, refusal("model 'petit:1b' not found"), "DOCUBOT_MODEL"),
        (405, {"html": "<h1>No</h1>"}, "no parla l'API"),
        (200, {"html": "<h1>Hola</h1>"}, "no parla l'API"),
        (200, {"json": {"choices": []}}, "no parla l'API"),
        (503, refusal("Loading\nmodel"), "error 503: Loading model"),
        (502, {"html": "<h1>Bad gateway</h1>"}, r"\(error 502\)"),
    ],
)
@pytest.mark.parametrize("en_text", [None, print])
def test_a_failure_is_blamed_on_its_cause(status, reply, cause, en_text, monkeypatch):
    with serve(lambda _: httpx2.Response(status, **reply)) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        client = crear_client().with_options(max_retries=0)
        with pytest.raises(ErrorDocuBot, match=cause) as caught:
            cridar_amb_reintents(client, en_text=en_text, **HELLO)
    assert "None" not in str(caught.value)


def test_ollamas_null_content_is_an_empty_list_even_in_a_bare_call(monkeypatch):
    def handler(request):
        return httpx2.Response(200, json=Simulator(["Ei"])(request).json() | {"content": None})

    with serve(handler) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        assert crear_client().messages.create(model=MODEL, **HELLO).content == []
        own = anthropic.Anthropic(
            api_key="x", base_url=url, http_client=httpx2.Client(trust_env=False)
        )
        assert "no ha respost" in respondre_amb_eina("hola", client=own)


@pytest.mark.parametrize(
    ("context", "words", "fits"), [(4096, 1000, True), (4096, 5000, False), (16384, 5000, True)]
)
def test_a_conversation_that_ollama_would_cut_is_refused(context, words, fits, monkeypatch):
    loaded = {"models": [{"name": f"{MODEL}:latest", "context_length": context}]}
    with serve(Simulator(["Ei"]), {"/api/ps": loaded}) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        if fits:
            assert respondre_amb_eina("mot " * words) == "Ei"
        else:
            with pytest.raises(ErrorDocuBot, match="OLLAMA_CONTEXT_LENGTH=16384"):
                respondre_amb_eina("mot " * words)


def test_text_arrives_in_pieces_and_the_exchange_is_logged():
    pieces, exchanges, text = [], [], "Una resposta prou llarga per arribar en uns quants trossos."
    client = crear_client(guio=[text], registre=exchanges)
    reply = cridar_amb_reintents(client, en_text=pieces.append, **HELLO)
    assert len(pieces) > 1
    assert "".join(pieces) == reply.content[0].text == text
    assert exchanges[0]["peticio"]["stream"]


@pytest.mark.parametrize("length", [{}, {"content-length": "99999"}])
@pytest.mark.parametrize("ending", ["", "error"])
def test_a_stream_that_breaks_off_is_no_answer(length, ending, monkeypatch):
    error = json.dumps({"type": "error", "error": {"type": "api_error", "message": "Ai"}})

    def handler(request):
        start = Simulator(["Ei"])(request).read().decode().partition("event: message_delta")[0]
        body = start + (ending and f"event: error\ndata: {error}\n\n")
        return httpx2.Response(
            200, text=body, headers={"content-type": "text/event-stream"} | length
        )

    with serve(handler) as (url, _), pytest.raises(ErrorDocuBot, match="mitja|connectar"):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        cridar_amb_reintents(crear_client(), en_text=print, **HELLO)
