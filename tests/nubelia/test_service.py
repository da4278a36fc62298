"""Nubelia by itself: transactions, keys and faults."""

import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from docubot import nubelia
from docubot.nubelia import xarxa
from docubot.nubelia.operacions import una_sola_vegada

send = nubelia.per_la_xarxa(nubelia.crear_tiquet)


def new_tickets():
    return len(nubelia.tiquets()) - 2


def start_slow_write():
    def write():
        with suppress(TimeoutError):
            send("late")

    nubelia.avariar("lent", vegades=1)
    thread = threading.Thread(target=write)
    thread.start()
    while nubelia.avaries_actives():
        thread.join(0.001)
    return thread


def test_sixteen_threads_on_one_key_write_once():
    barrier = threading.Barrier(16)
    with ThreadPoolExecutor(16) as pool:
        made = list(pool.map(lambda _: (barrier.wait(), send("A", clau="k"))[1], range(16)))
    assert ({ticket["numero"] for ticket in made}, new_tickets()) == ({504}, 1)


def test_a_key_belongs_to_one_request_of_one_customer():
    send("A", clau="k")
    with pytest.raises(nubelia.Conflicte, match="altres arguments"):
        send("B", clau="k")
    assert send("A", client=2, autor="oriol", clau="k")["client"] == 2


def test_the_database_itself_refuses_a_repeated_key():
    send("A", clau="k")
    with pytest.raises(sqlite3.IntegrityError), nubelia.connexio_escriptura() as connection:
        connection.execute("INSERT INTO operacions VALUES (NULL, 1, 'k', NULL, '', '')")


def test_a_write_that_fails_halfway_keeps_neither_change_nor_key():
    def half(connection):
        connection.execute("DELETE FROM tiquets")
        raise OSError

    with pytest.raises(OSError):
        una_sola_vegada(half, client=1, clau="k", peticio=[])
    send("A", clau="k")
    assert new_tickets() == 1


def test_an_old_key_does_not_vouch_for_a_value_that_has_changed_since():
    nubelia.modificar_comanda(1042, 7, client=1, clau="k")
    nubelia.modificar_comanda(1042, 3, client=1)
    with pytest.raises(nubelia.Conflicte, match="després"):
        nubelia.modificar_comanda(1042, 7, client=1, clau="k")
    assert nubelia.obtenir_comanda(1042)["quantitat"] == 3


@pytest.mark.parametrize("number", [1041, 2077, 9999])
def test_only_ones_own_unsent_order_can_change(number):
    with pytest.raises(nubelia.Conflicte):
        nubelia.modificar_comanda(number, 1, client=1)


def test_a_cancellation_touches_one_customer_and_can_be_undone():
    nubelia.cancellar_subscripcio()
    assert [nubelia.subscripcio(client=c)["estat"] for c in (1, 2)] == ["cancel·lada", "activa"]
    assert nubelia.reactivar_subscripcio()["estat"] == "activa"


@pytest.mark.parametrize(
    ("fault", "error", "written"),
    [
        ("caigut", ConnectionRefusedError, 0),
        ("peticio_perduda", TimeoutError, 0),
        ("resposta_perduda", TimeoutError, 1),
    ],
)
def test_faults(fault, error, written):
    nubelia.avariar(fault, vegades=1)
    with pytest.raises(error):
        send("A")
    assert (new_tickets(), nubelia.avaries_actives()) == (written, [])


def test_a_slow_write_lands_when_the_network_is_repaired(monkeypatch):
    monkeypatch.setattr(xarxa, "RETARD", 60)
    start_slow_write()
    assert new_tickets() == 0
    nubelia.reparar()
    assert new_tickets() == 1


def test_fresh_data_isolates_faults_and_writes_in_flight(monkeypatch):
    monkeypatch.setattr(xarxa, "RETARD", 60)
    thread = start_slow_write()
    [release] = xarxa._xarxa.lentes
    nubelia.avariar("caigut")
    with nubelia.dades_noves():
        release.set()
        thread.join()
        assert (nubelia.avaries_actives(), new_tickets()) == ([], 0)
        nubelia.avariar("lent")
    assert nubelia.avaries_actives() == ["caigut"]
    nubelia.reiniciar()
    assert nubelia.avaries_actives() == []


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: nubelia.avariar("lenta"),
        lambda: nubelia.canviar_rol("laia", "rei"),
        lambda: nubelia.canviar_rol("ningu", "lector"),
    ],
)
def test_a_wrong_name_is_an_error(mistake):
    with pytest.raises(ValueError, match="No (conec|existeix)"):
        mistake()


def test_importing_nubelia_loads_neither_the_sdk_nor_pydantic():
    program = "import sys, docubot.nubelia; print({'anthropic', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
