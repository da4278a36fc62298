"""What only a database server brings: restarts, its own clock, a password and other tenants."""

import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from guarda.bank import Bank
from guarda.worker import around_every_statement
from postgres import PASSWORD, empty, postgres_server, postgres_url  # noqa: F401

from docubot.guarda import ErrorMagatzem, Magatzem, motor_postgres

pytestmark = pytest.mark.slow


def open_bank(url, *script, **changes):
    bank = Bank(*script, store=url, clock=None, **changes)
    bank.session = bank.guard.obrir_sessio("ann", id="chat")
    return bank


def pay(bank, call="t", euros=10):
    result = bank.propose({"euros": euros}, id_crida=call)
    return bank.guard.confirmar(bank.session, result.pendent) if result.pendent else result


def test_a_server_restarted_inside_the_tool_still_gets_the_outcome(postgres_server, postgres_url):
    def restart():
        postgres_server.crash()
        starting.start()
        return {"euros": 10}

    starting = threading.Timer(0.2, postgres_server.start)
    bank = open_bank(postgres_url, restart, confirmacio=True, temps_limit=60)
    idle = open_bank(postgres_url, confirmacio=True)
    assert pay(bank).estat == "completat"
    starting.join()
    assert (pay(idle).estat, idle.attempts) == ("completat", [])


def test_a_server_that_stays_down_hides_no_result_and_denies_no_write(
    postgres_server, postgres_url, monkeypatch, caplog
):
    monkeypatch.setattr(motor_postgres, "REINICI", 0.1)
    bank = open_bank(postgres_url, lambda: postgres_server.crash() or {"euros": 10})
    try:
        states = [pay(bank).estat, pay(bank).estat, pay(bank, "new", 11).estat]
        with pytest.raises(ErrorMagatzem, match="127.0.0.1") as raised:
            bank.guard.pendents(bank.session)
    finally:
        postgres_server.start()
    assert (states, len(bank.attempts)) == (["completat", "desconegut", "desconegut"], 1)
    assert "127.0.0.1" in caplog.text and PASSWORD not in caplog.text + str(raised.value)
    bank.guard.magatzem.executar("UPDATE escriptures SET en_curs_fins = 0")
    assert (pay(bank).codi, len(bank.attempts)) == ("no_es_repeteix", 1)


@pytest.mark.parametrize("keyed", [True, False])
def test_a_connection_cut_at_any_statement_never_writes_twice(postgres_url, keyed):
    bank = open_bank(postgres_url, confirmacio=True, idempotent=keyed)
    outside, countdown = Magatzem(postgres_url), iter(())

    def checkpoint():
        if next(countdown, None) == 0:
            backend = bank.guard.magatzem.motor._db.info.backend_pid
            outside.executar("SELECT pg_terminate_backend(?)", backend)
            while outside.fila("SELECT 1 FROM pg_stat_activity WHERE pid = ?", backend):
                pass

    around_every_statement(bank.guard, checkpoint)
    for point in range(100):
        empty(outside)
        bank.attempts, countdown = [], iter(range(point, -1, -1))
        first = pay(bank)
        assert bool(bank.attempts) == (first.estat == "completat")
        if list(countdown):
            break
        outside.executar("UPDATE escriptures SET en_curs_fins = 0")
        again = pay(bank)
        assert len(bank.keys if keyed else bank.attempts) <= 1
        assert again.estat in ("completat", "desconegut") or not bank.attempts
    assert 15 < point < 99


def test_approvals_that_race_through_restarts_make_one_write_each(postgres_server, postgres_url):
    banks = [open_bank(postgres_url, confirmacio=True, temps_limit=0.5) for _ in range(3)]
    restarts, states = threading.Thread(target=postgres_server.restart), {}
    with ThreadPoolExecutor(3) as pool:
        for euros in range(1, 31):
            if euros % 10 == 5 and not restarts.is_alive():
                restarts = threading.Thread(target=postgres_server.restart)
                restarts.start()
            results = pool.map(pay, banks, [f"t{euros}"] * 3, [euros] * 3)
            states[euros] = {result.estat for result in results}
    restarts.join()
    written = Counter(euros for bank in banks for euros, _ in bank.attempts)
    assert set(written.values()) == {1}
    assert written.keys() == {euros for euros, seen in states.items() if "completat" in seen}


@pytest.mark.parametrize("skew", [-3600, 3600])
def test_machines_go_by_the_servers_clock(postgres_url, monkeypatch, skew):
    now = time.time()
    pending = open_bank(postgres_url, confirmacio=True).propose().pendent
    monkeypatch.setattr(time, "time", lambda: now + skew)
    skewed = open_bank(postgres_url, confirmacio=True)
    assert skewed.guard.rellotge() == pytest.approx(now, abs=60)
    assert skewed.guard.confirmar(skewed.session, pending).estat == "completat"


def test_one_users_transaction_holds_no_other_user_back(postgres_url):
    with Magatzem(postgres_url).transaccio(usuari="bob"):
        assert pay(open_bank(postgres_url)).estat == "completat"


def test_the_applications_own_tables_are_left_alone(postgres_server, postgres_url):
    postgres_server.sql("CREATE TABLE escriptures AS SELECT 1 AS theirs", postgres_url)
    bank = open_bank(postgres_url)
    assert pay(bank).estat == "completat"
    assert bank.guard.magatzem.executar("SELECT * FROM public.escriptures") == [{"theirs": 1}]


@pytest.mark.parametrize(
    ("statement", "says"),
    [("UPDATE guarda.format_guarda SET versio = 3", "format 3"),
     ("DROP TABLE guarda.format_guarda", "un altre programa")],
)  # fmt: skip
def test_a_schema_that_is_not_ours_is_named(postgres_server, postgres_url, statement, says):
    Magatzem(postgres_url)
    postgres_server.sql(statement, postgres_url)
    with pytest.raises(ValueError, match=says):
        Magatzem(postgres_url)


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("postgresql://app:zqzq@{at}/postgres", "authentication failed"),
        ("postgres://app@{at}/postgres?password=zqzq", "authentication failed"),
        ("postgresql://app:{password}@{at}/missing", "does not exist"),
        ("postgresql://app:zqzq@zqzq@{at}/postgres", "quote"),
        ("postgresql://app:zqzq/zqzq@{at}/postgres", "quote"),
        ("postgresql://app:zqzq%zq@{at}/postgres", "quote"),
        ("postgresql://app@{at}/postgres?password=zqzq&zqzq", "quote"),
        ("postgresql+psycopg://app:zqzq@{at}/postgres", "postgresql://"),
        ("postgresql:/app:zqzq@{at}/postgres", "postgresql://"),
        ("host=127.0.0.1 password=zqzq", "postgresql://"),
    ],
)
def test_a_bad_url_names_its_cause_and_never_its_password(postgres_server, url, says):
    url = url.format(at=f"127.0.0.1:{postgres_server.port}", password=PASSWORD)
    with pytest.raises(ValueError) as raised:
        Magatzem(url)
    assert says in str(raised.value)
    assert "zq" not in "".join(traceback.format_exception(raised.value))
