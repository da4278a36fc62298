"""Lesson 15's page in a browser, on two uvicorn workers."""

import threading

import browsing
import httpx2
import pytest
from playwright.sync_api import expect
from service import booking, running

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 560}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def started():
    with running("store.db", workers=2) as service:
        yield service


@pytest.fixture
def service(started):
    started.reset()
    return started


@pytest.fixture
def page(browser, service):
    with browsing.tab(browser, **PHONE) as page:
        page.goto(service.lab.enllac("anna"))
        expect(page.locator("#qui")).to_contain_text("anna")
        yield page


def button(page, name):
    return page.get_by_role("button", name=name)


def send(page, text):
    expect(button(page, "Envia")).to_be_enabled()
    page.get_by_label("Missatge").fill(text)
    page.keyboard.press("Enter")


def ask(page):
    send(page, "una sala, si us plau")
    expect(button(page, "Aprova")).to_be_enabled()


def second_tab(page, url):
    """It does not poll, like a tab that the browser has put to sleep."""
    other = page.context.new_page()
    other.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    other.goto(url)
    expect(other.locator("#qui")).to_contain_text("Sessió")
    return other


def test_one_booking_across_a_restart_while_pending_and_a_kill_in_the_write(page, service):
    [server] = service.servers
    service.play(booking("10:00"), "Ja la tens.")
    ask(page)
    server.reiniciar()
    page.reload()
    expect(page.locator("#resum")).to_contain_text("10:00")
    assert service.api.noves() == []

    service.api.en_desar = server.matar
    button(page, "Aprova").click()
    expect(page.get_by_text("S'ha perdut la connexió")).to_be_visible()
    server.reiniciar()
    expect(page.get_by_role("log")).to_contain_text("No sabem si s'ha fet")
    expect(page.get_by_text("S'ha perdut la connexió")).to_be_hidden()
    button(page, "Continua").click()
    expect(page.get_by_role("log")).to_contain_text("Ja la tens.")
    expect(page.locator(".accio")).to_contain_text("✓ Feta")
    assert service.api.noves() == [("anna", "Montseny", "2027-03-02", "10:00")]


def test_a_reload_keeps_the_conversation_and_its_text_is_text(page, service):
    service.play(booking("11:00"), f"Feta! {MARKUP}")
    expect(page.locator("#sales")).to_contain_text("Montseny, Pedraforca, Canigó")
    send(page, MARKUP)
    button(page, "Rebutja").click()
    said = [
        MARKUP,
        "Reservar la sala Montseny el 2027-03-02 a les 11:00, una hora. ✗ L'has rebutjada. "
        "No s'ha fet.",
        f"Feta! {MARKUP}",
    ]
    expect(page.locator("#conversa p")).to_have_text(said)
    page.reload()
    expect(page.locator("#conversa p")).to_have_text(said)
    assert page.locator("img").count() == 0
    assert service.api.noves() == []


def test_a_slow_model_and_a_reload_during_the_approval_show_work_going_on(page, service):
    service.play(booking("13:00"), "Per fi.")
    ask(page)
    seen = threading.Event()
    answer = service.model
    service.model = lambda request: seen.wait(100) and answer(request)
    button(page, "Aprova").dblclick()
    expect(page.locator(".accio")).to_contain_text("✓ Feta")
    page.reload()
    expect(page.locator(".accio")).to_contain_text("✓ Feta")
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.locator("#segons")).not_to_have_text("0 s")
    assert button(page, "Continua").is_hidden()
    seen.set()
    expect(page.get_by_role("log")).to_contain_text("Per fi.")
    expect(page.get_by_role("status")).to_be_hidden()
    assert len(service.api.noves()) == 1


@pytest.mark.parametrize(("first", "outcome"), [("Aprova", "✓ Feta"), ("Rebutja", "rebutjada")])
def test_a_second_tab_learns_what_the_first_decided(page, service, first, outcome):
    service.play(booking("14:00"), "Entesos.")
    ask(page)
    other = second_tab(page, page.url)
    button(page, first).click()
    expect(page.get_by_role("log")).to_contain_text("Entesos.")
    button(other, "Aprova").click()
    expect(other.locator(".accio")).to_contain_text(outcome)
    assert len(service.api.noves()) == (first == "Aprova")


def test_on_a_phone_the_approval_stays_on_screen_and_typing_yes_decides_nothing(page, service):
    service.play(*["Una resposta llarga. " * 20] * 3, booking("15:00"), "Ja la tens.")
    for count in (1, 2, 3):
        send(page, "hola")
        expect(page.locator(".resposta")).to_have_count(count)
    ask(page)
    send(page, "sí")
    expect(page.locator("#avis")).to_contain_text("prem Aprova o Rebutja")
    expect(page.get_by_label("Missatge")).to_have_value("sí")
    for part in (page.locator("#resum"), button(page, "Aprova"), page.locator(".pregunta").last):
        expect(part).to_be_in_viewport(ratio=1)
    button(page, "Aprova").tap()
    expect(page.locator(".accio")).to_contain_text("✓ Feta")


def test_a_tab_does_not_speak_for_someone_who_came_in_by_another(page, service):
    annas = second_tab(page, page.url)
    page.goto(service.lab.enllac("biel"))
    expect(page.locator("#qui")).to_contain_text("biel")
    send(annas, "un missatge de l'Anna")
    expect(annas.locator("#avis")).to_contain_text("Ha entrat algú altre")
    assert service.store.executar("SELECT id FROM converses") == []


def test_signing_out_hides_the_conversation_and_a_spent_link_says_so(page, service):
    link = service.lab.enllac("anna")
    page.goto(link)
    button(page, "Surt").click()
    expect(page.locator("#avis")).to_contain_text("Has d'iniciar la sessió")
    expect(page.get_by_role("log")).to_be_hidden()
    page.goto(link)
    expect(page.get_by_text("ja s'ha fet servir")).to_be_visible()
    expect(page.locator("#avis")).to_contain_text("Has d'iniciar la sessió")


def test_a_failing_model_gets_an_apology_and_can_be_tried_again(page, service):
    error = {"type": "authentication_error", "message": "invalid x-api-key"}
    service.model = lambda _: httpx2.Response(401, json={"type": "error", "error": error})
    send(page, "hola")
    expect(page.locator("#avis")).to_contain_text("Ara mateix no et podem respondre")
    assert "ANTHROPIC" not in page.content()
    service.play("Ara sí.")
    button(page, "Continua").click()
    expect(page.get_by_role("log")).to_contain_text("Ara sí.")
