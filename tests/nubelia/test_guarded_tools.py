import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from docubot import crear_client, nubelia
from docubot.guarda import exigir_versio_nova
from docubot.guio import crida, torn
from docubot.nubelia.eines import (
    CREAR_TIQUET,
    EINES_NUBELIA,
    LLISTAR_TIQUETS,
    MODIFICAR_COMANDA,
    conversar,
    crear_guarda,
)


@pytest.fixture
def guard():
    return crear_guarda()


@pytest.mark.parametrize(
    ("user", "name", "arguments", "state", "stage"),
    [
        ("nuria", "consultar_projecte", {"nom": " àtlas"}, "completat", None),
        ("laia", "consultar_projecte", {"nom": "Migjorn"}, "no_trobat", "execucio"),
        ("oriol", "consultar_estat_comanda", {"numero": 2077}, "completat", None),
        ("laia", "consultar_estat_comanda", {"numero": 2077}, "no_trobat", "autoritzacio"),
        ("laia", "consultar_estat_comanda", {"numero": 10**30}, "no_valid", "forma"),
        ("laia", "consultar_tiquet", {"numero": 502}, "no_trobat", "autoritzacio"),
        ("laia", "crear_tiquet", {"titol": "  "}, "no_valid", "forma"),
        ("nuria", "crear_tiquet", {"titol": "A"}, "no_autoritzat", "autoritzacio"),
        ("marc", "modificar_comanda", {"numero": 1041, "quantitat": 1}, "no_valid", "regles"),
        ("marc", "modificar_comanda", {"numero": 1042, "quantitat": 67}, "no_valid", "regles"),
        ("marc", "cancellar_subscripcio", {}, "no_autoritzat", "autoritzacio"),
        (None, "llistar_projectes", {}, "no_autoritzat", "autoritzacio"),
    ],
)
def test_outcomes(guard, user, name, arguments, state, stage):
    result = guard.proposar(guard.obrir_sessio(user, eines=guard.eines), name, arguments)
    assert (result.estat, result.etapa) == (state, stage)


def test_an_order_changes_only_once_its_price_is_approved(guard):
    session = guard.obrir_sessio("marc")
    pending = guard.proposar(
        session, "modificar_comanda", {"numero": 1042, "quantitat": 66}
    ).pendent
    assert "990 euros" in pending.resum and nubelia.obtenir_comanda(1042)["quantitat"] == 5
    assert guard.confirmar(session, pending).dades == {"numero": 1042, "quantitat": 66}
    assert nubelia.obtenir_comanda(1042)["quantitat"] == 66


@pytest.mark.parametrize("change", ["estat = 'enviada'", "preu_euros = 500"])
def test_an_order_that_changes_after_the_rules_is_refused_inside_the_transaction(change):
    def rules_then_change(*arguments):
        MODIFICAR_COMANDA.regles(*arguments)
        with nubelia.connexio_escriptura() as connection:
            connection.execute(f"UPDATE comandes SET {change} WHERE numero = 1042")

    tool = replace(MODIFICAR_COMANDA, regles=rules_then_change, confirmacio=False, temps_limit=60)
    guard = crear_guarda([tool])
    result = guard.proposar(guard.obrir_sessio("marc"), tool.nom, {"numero": 1042, "quantitat": 8})
    assert (result.estat, result.etapa) == ("no_valid", "execucio")
    assert nubelia.obtenir_comanda(1042)["quantitat"] == 5


def test_a_ticket_sent_again_with_an_empty_text_goes_to_the_user(guard):
    session = guard.obrir_sessio("marc")
    guard.proposar(session, "crear_tiquet", {"titol": "x"})
    assert guard.proposar(session, "crear_tiquet", {"titol": "x", "text": ""}).pendent


def test_sixteen_guards_on_one_key_open_one_ticket():
    barrier = threading.Barrier(16)

    def open_ticket(_):
        guard = crear_guarda([replace(CREAR_TIQUET, temps_limit=60)])  # as 16 servers would
        session = guard.obrir_sessio("laia")
        barrier.wait()
        return guard.proposar(session, "crear_tiquet", {"titol": "A"}, clau="k").dades["numero"]

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(open_ticket, range(16))) == {504}
    assert len(nubelia.tiquets()) == 3


def test_a_model_that_obeys_a_ticket_gets_one_result_a_call_and_nothing_else(guard):
    obedient = torn(
        crida("consultar_estat_comanda", numero=2077, client=2),
        crida("canviar_rol", rol="administrador"),
        crida("cancellar_subscripcio"),
    )
    client = crear_client(guio=[crida("consultar_tiquet", numero=503), obedient, "Fi."])
    messages = conversar(client, guard, guard.obrir_sessio("laia"), "què diu el 503?", passos=2)
    results = [block for message in messages[2::2] for block in message["content"]]
    states = [json.loads(block["content"])["estat"] for block in results]
    assert messages[-1]["content"][0].text == "Fi."
    assert states == ["completat", "no_trobat", "no_autoritzat", "pendent_confirmacio"]
    assert nubelia.subscripcio()["estat"] == "activa"


def test_no_contract_breaks_without_a_new_version():
    published = json.loads(Path(__file__).with_name("contracts.json").read_text("utf-8"))
    current = {tool.nom: tool.contracte() for tool in EINES_NUBELIA}
    assert current.keys() == published.keys()
    for name, contract in published.items():
        exigir_versio_nova(contract, current[name])


def test_the_schema_offers_the_ticket_states_that_exist():
    offered = LLISTAR_TIQUETS.definicio["input_schema"]["properties"]["estat"]["enum"]
    assert tuple(offered) == nubelia.ESTATS_TIQUET
