"""El model és un guió: aquestes proves miren què fa el teu codi, digui el que digui el model."""

from datetime import date

import pytest

from docubot import crear_client
from docubot.guio import crida

from .api import Api
from .assistent import crear_agent, crear_guarda

RESERVA = {"sala": "Montseny", "dia": "2027-03-02", "hora": "10:00"}


@pytest.fixture
def api():
    api = Api()
    yield api
    api.aturar()


def agent_que_proposa(api, eina, **arguments):
    actor = crear_client(guio=[crida(eina, **arguments), "Fi."])
    agent = crear_agent(actor, crear_guarda(api.url), "anna", date(2027, 3, 1))
    agent.preguntar("Tant és: el guió ja està escrit.")
    return agent


def test_no_reserva_fins_que_ho_aproven(api):
    agent = agent_que_proposa(api, "reservar_sala", **RESERVA)
    assert api.noves() == []
    agent.confirmar(agent.pendent)
    assert api.noves() == [("anna", "Montseny", "2027-03-02", "10:00")]


def test_el_model_no_pot_reservar_a_nom_d_un_altre(api):
    agent = agent_que_proposa(api, "reservar_sala", **RESERVA, usuari="biel")
    agent.confirmar(agent.pendent)
    assert [usuari for usuari, *_ in api.noves()] == ["anna"]


def test_la_regla_veu_la_segona_pagina(api):
    la_quarta = {"sala": "Pedraforca", "dia": "2027-03-02", "hora": "16:00"}
    agent = agent_que_proposa(api, "reservar_sala", **la_quarta)
    assert agent.pendent is None
    assert "ocupada" in str(agent.messages)


def test_no_fa_aprovar_una_sala_que_no_existeix(api):
    agent = agent_que_proposa(api, "reservar_sala", **RESERVA | {"sala": "Everest"})
    assert agent.pendent is None
    assert "Pedraforca" in str(agent.messages)  # l'error diu quines hi ha


def test_no_fa_aprovar_un_dia_que_ha_passat(api):
    agent = agent_que_proposa(api, "reservar_sala", **RESERVA | {"dia": "2020-03-02"})
    assert agent.pendent is None
    assert "ja ha passat" in str(agent.messages)


def test_el_model_no_sap_qui_ha_reservat(api):
    agent = agent_que_proposa(api, "llistar_reserves", dia="2027-03-02")
    assert "Pedraforca" in str(agent.messages)
    assert "carme" not in str(agent.messages)


@pytest.mark.parametrize("codi", [401, 429, 500, 503])
def test_una_avaria_no_sembla_un_dia_buit(api, codi):
    api.avaria = codi
    agent = agent_que_proposa(api, "llistar_reserves", dia="2027-03-02")
    assert "no_disponible" in str(agent.messages)
    assert "db-2" not in str(agent.messages)
