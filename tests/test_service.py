"""Lesson 15's service over HTTP: two servers that share a store, SQLite or PostgreSQL."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta

import httpx2
import postgres
import psutil
import pytest
from service import NOTEBOOKS, booking, running

from docubot.errors import ErrorDocuBot
from docubot.guio import crida

pytestmark = pytest.mark.slow


def new_database():
    if not postgres.programs():
        pytest.skip("PostgreSQL's server is not installed")
    return postgres.shared_server().new_database()


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def started(request):
    store = "store.db" if request.param == "sqlite" else new_database()
    with running(store, servers=2) as service:
        yield service


@pytest.fixture
def service(started):
    started.reset()
    return started


@pytest.fixture
def anna(service):
    with service.lab.navegador() as anna:
        anna.get(service.lab.enllac("anna"))
        yield anna


def post(user, server, path, **body):
    return user.post(f"{server.url}/{path}", json=body)


def state(user, server):
    return user.get(f"{server.url}/estat").json()


def ask(user, server):
    post(user, server, "preguntar", text="una sala")
    return state(user, server)["pendent"]


def test_a_yes_sent_to_both_servers_books_once(service, anna):
    service.play(booking("10:00"), "Ja la tens.")
    yes = {"id": ask(anna, service.servers[0])["id"], "aprovada": True}
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda server: post(anna, server, "decidir", **yes), service.servers * 3)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert service.api.noves() == [("anna", "Montseny", "2027-03-02", "10:00")]
    for server in service.servers:
        assert state(anna, server)["conversa"][1]["text"].endswith("✓ Feta.")


def test_an_expired_approval_says_so_and_blocks_no_question(service, anna):
    server = service.servers[0]
    service.play(booking("10:00"), "Bon dia.")
    ask(anna, server)
    stored = service.store.fila("SELECT estat FROM converses")["estat"]
    expired = re.sub(r'"caduca": ?[\d.]+', '"caduca":1', stored)
    service.store.executar("UPDATE converses SET estat = ?", expired)
    assert state(anna, server)["pendent"] is None
    assert "ha caducat" in state(anna, server)["conversa"][-1]["text"]
    assert post(anna, server, "preguntar", text="hola").status_code == 200
    assert service.api.noves() == []


def test_a_link_opens_one_session_whichever_server_gets_it(service):
    token = service.lab.enllac("anna").rpartition("/")[2]
    links = [f"{server.url}/entrar/{token}" for server in service.servers * 3]
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda link: service.lab.navegador().get(link), links)
    assert sorted(reply.status_code for reply in replies) == [307] + [401] * 5


def test_a_link_that_is_old_or_not_signed_opens_no_session(service, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "itsdangerous.TimestampSigner.get_timestamp", lambda _: int(time.time()) - 601
        )
        old = service.lab.enllac("anna")
    url = service.servers[0].url
    visitor = service.lab.navegador()
    for address in (old, f"{url}/entrar/anna", f"{url}/estat"):
        assert visitor.get(address).status_code == 401


def test_a_cookie_lasts_a_working_day_and_no_copy_of_it_outlives_signing_out(service, anna):
    first, second = service.servers
    [cookie] = anna.cookies.jar
    assert cookie.expires - time.time() == pytest.approx(8 * 3600, abs=300)
    copy = service.lab.navegador()
    copy.cookies.set("session", cookie.value)
    assert state(copy, second)["usuari"] == "anna"
    post(anna, first, "sortir")
    assert not anna.cookies
    assert copy.get(f"{second.url}/estat").status_code == 401


@pytest.mark.parametrize(
    ("user", "path", "sent", "status"),
    [
        (None, "preguntar", {"json": {"text": "hola"}}, 401),
        ("no_member", "preguntar", {"json": {"text": "hola"}}, 401),
        ("biel", "preguntar?pestanya=anna", {"json": {"text": "hola"}}, 401),
        ("biel", "preguntar", {"data": {"text": "hola"}}, 415),
        ("biel", "sortir", {"data": {"text": "hola"}}, 415),
        ("biel", "preguntar", {"json": {"text": " "}}, 422),
        ("biel", "preguntar", {"json": ["hola"]}, 422),
        ("biel", "preguntar", {"json": {"text": "a" * 30_000}}, 413),
        ("biel", "decidir", {"json": {"id": "x", "aprovada": "false"}}, 422),
        ("biel", "decidir", {"json": {"id": "x", "aprovada": True}}, 409),
        ("biel", "continuar", {"json": {}}, 409),
    ],
)
def test_a_bad_request_is_refused(service, user, path, sent, status):
    reply = service.lab.navegador(user).post(f"{service.servers[0].url}/{path}", **sent)
    assert reply.status_code == status


@pytest.mark.parametrize("kind", ["application/json; charset=utf-8", "Application/JSON"])
def test_json_is_json_however_its_type_is_written(service, anna, kind):
    service.play("Bon dia.")
    url = f"{service.servers[0].url}/preguntar"
    reply = anna.post(url, content=b'{"text": "hola\\u0000"}', headers={"Content-Type": kind})
    assert json.loads(reply.text.splitlines()[-1]) == {"tipus": "resposta", "text": "Bon dia."}


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [(401, "invalid", "ANTHROPIC_API_KEY"), (400, "credit balance is too low", "credit balance")],
)
def test_the_cause_goes_to_the_log_and_the_customer_still_sees_the_booking(
    service, anna, status, message, cause
):
    server = service.servers[0]
    service.play(booking("10:00"))
    pending = ask(anna, server)
    error = {"type": "error", "error": {"type": "api_error", "message": message}}
    service.model = lambda _: httpx2.Response(status, json=error)
    reply = post(anna, server, "decidir", id=pending["id"], aprovada=True)
    seen = reply.text + str(state(anna, server))
    assert cause not in seen
    assert "✓ Feta" in seen
    assert cause in server.registre.read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"sala": "Everest"}, "Pedraforca"),
        ({"dia": "2020-01-01"}, "ja ha passat"),
        ({"hora": "09:00"}, "ja està ocupada"),
    ],
)
def test_what_cannot_be_booked_is_not_put_up_for_approval(service, anna, change, reason):
    wanted = {"sala": "Montseny", "dia": "2027-03-02", "hora": "10:00"} | change
    service.play(crida("reservar_sala", **wanted), "Fi.")
    assert ask(anna, service.servers[0]) is None
    assert reason in state(anna, service.servers[0])["conversa"][1]["text"]


@pytest.mark.parametrize(("minutes", "booked"), [(0, 1), (1, 0)])
def test_a_room_in_lower_case_is_booked_unless_its_hour_passes_first(
    service, anna, minutes, booked
):
    service.play(booking("10:00", "montseny"), "Fi.")
    pending = ask(anna, service.servers[0])
    assert "sala Montseny" in pending["resum"]
    service.api.ara = lambda: datetime(2027, 3, 2, 10, minutes)
    post(anna, service.servers[1], "decidir", id=pending["id"], aprovada=True)
    assert len(service.api.noves()) == booked


@pytest.mark.parametrize("secret", [None, "", " " * 40, "secret"])
def test_a_weak_secret_stops_the_start(secret, monkeypatch):
    from sales.web import crear_app

    monkeypatch.delenv("SALES_SECRET", raising=False)
    if secret is not None:
        monkeypatch.setenv("SALES_SECRET", secret)
    with pytest.raises(ErrorDocuBot, match="SALES_SECRET"):
        crear_app()


def test_one_command_starts_two_workers_on_postgresql_and_leaves_nothing_behind():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    variables = os.environ | {"DOCUBOT_BACKEND": "simulador", "PYTHONUTF8": "1"}
    variables["SALES_MAGATZEM"] = new_database()
    command = [sys.executable, "-m", "sales"]
    with subprocess.Popen(command, cwd=NOTEBOOKS, env=variables, **pipes) as started:
        try:
            link = started.stdout.readline().split()[-1]
            children = psutil.Process(started.pid).children(recursive=True)
            anna = httpx2.Client(base_url=link.partition("/entrar")[0], trust_env=False, timeout=60)
            anna.get(link)
            anna.post("/preguntar", json={"text": "quines sales estan lliures demà a les 9:00?"})
            assert anna.get("/estat").json()["conversa"][-1]["text"].endswith("1. Pedraforca.")
            anna.post("/preguntar", json={"text": "reserva la sala Montseny demà a les 10:00"})
            tomorrow = date.today() + timedelta(days=1)
            pending = anna.get("/estat").json()["pendent"]
            assert str(tomorrow) in pending["resum"]
            anna.post("/decidir", json={"id": pending["id"], "aprovada": True})
            assert "✓ Feta" in anna.get("/estat").text
        finally:
            started.send_signal(getattr(signal, "SIGHUP", signal.SIGTERM))
    assert psutil.wait_procs(children, timeout=30)[1] == []
