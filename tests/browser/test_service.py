"""Lesson 15's service and page, on two uvicorn workers."""

import sys
import threading

import browsing
import pytest
from loopback import serve
from playwright.sync_api import expect

from docubot.guio import crida
from docubot.simulator import Simulator

sys.path.append(str(browsing.ROOT / "notebooks"))
from sales.laboratori import Laboratori

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def running():
    """The workers share one scripted model, which a test swaps as it goes."""
    model = {}
    with (
        serve(lambda request: model["now"](request)) as (url, _),
        pytest.MonkeyPatch.context() as m,
    ):
        m.setenv("DOCUBOT_BACKEND", url)
        lab = Laboratori()
        try:
            [server] = lab.engegar(1, magatzem="store.db", workers=2, simulador=False)
            yield lab, server, lambda handler: model.update(now=handler)
        finally:
            lab.tancar()


@pytest.fixture
def service(running):
    running[0].api.reiniciar()
    return running


@pytest.fixture
def page(browser, service):
    with browsing.tab(browser) as page:
        page.goto(service[0].enllac("anna"))
        expect(page.locator("#qui")).to_contain_text("anna")
        yield page


def booking(hour, room="Montseny"):
    return crida("reservar_sala", sala=room, dia="2027-03-02", hora=hour)


def ask(page):
    page.get_by_label("Missatge").fill("una sala, si us plau")
    page.get_by_role("button", name="Envia").click()
    expect(page.get_by_role("button", name="Aprova")).to_be_visible()


def test_one_booking_across_a_restart_while_pending_and_a_kill_in_the_write(page, service):
    lab, server, play = service
    play(Simulator(script=[booking("10:00"), "Ja la tens."]))
    ask(page)
    server.reiniciar()
    page.reload()
    expect(page.locator("#resum")).to_contain_text("10:00")
    assert lab.api.noves() == []

    lab.api.en_desar = server.matar
    page.get_by_role("button", name="Aprova").click()
    expect(page.get_by_role("log")).to_contain_text("S'ha perdut la connexió")
    server.reiniciar()
    page.reload()
    page.get_by_role("button", name="Continua").click()
    expect(page.get_by_role("log")).to_contain_text("reservar_sala: completat")
    expect(page.get_by_role("log")).to_contain_text("Ja la tens.")
    assert lab.api.noves() == [("anna", "Montseny", "2027-03-02", "10:00")]


def test_what_the_model_writes_is_text_and_a_refusal_books_nothing(page, service):
    lab, _, play = service
    play(Simulator(script=[booking("11:00", MARKUP), f"D'acord {MARKUP}"]))
    ask(page)
    expect(page.locator("#resum")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Rebutja").click()
    expect(page.get_by_role("log")).to_contain_text("reservar_sala: no_autoritzat")
    expect(page.get_by_role("log")).to_contain_text(f"D'acord {MARKUP}")
    assert page.locator("img").count() == 0
    assert lab.api.noves() == []


def test_events_show_before_the_request_ends(page, service):
    lab, _, play = service
    play(Simulator(script=[booking("13:00")]))
    seen = threading.Event()
    ask(page)
    answer = Simulator(script=["Per fi."])
    play(lambda request: seen.wait(100) and answer(request))
    page.get_by_role("button", name="Aprova").dblclick()
    expect(page.get_by_role("log")).to_contain_text("reservar_sala: completat")
    seen.set()
    expect(page.get_by_role("log")).to_contain_text("Per fi.")
    assert len(lab.api.noves()) == 1


@pytest.mark.parametrize(
    ("user", "path", "sent", "status"),
    [
        (None, "preguntar", {"json": {"text": "hola"}}, 401),
        ("no_member", "preguntar", {"json": {"text": "hola"}}, 401),
        ("biel", "preguntar", {"data": {"text": "hola"}}, 415),
        ("biel", "preguntar", {"json": {"text": " "}}, 422),
        ("biel", "preguntar", {"json": ["hola"]}, 422),
        ("biel", "preguntar", {"json": {"text": "a" * 30_000}}, 413),
        ("biel", "decidir", {"json": {"id": "x", "aprovada": "false"}}, 422),
        ("biel", "decidir", {"json": {"id": "x", "aprovada": True}}, 409),
        ("biel", "continuar", {"json": {}}, 409),
    ],
)
def test_a_bad_request_is_refused(service, user, path, sent, status):
    lab, server, _ = service
    assert lab.navegador(user).post(f"{server.url}/{path}", **sent).status_code == status


def test_a_link_that_was_not_signed_opens_no_session(service):
    lab, server, _ = service
    visitor = lab.navegador()
    assert visitor.get(f"{server.url}/entrar/anna").status_code == 401
    assert visitor.get(f"{server.url}/estat").status_code == 401
