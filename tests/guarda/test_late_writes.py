"""A write that outlives its time-out never lands on top of a later one."""

import threading
import time

import pytest
from guarda.bank import Bank
from postgres import postgres_server, store  # noqa: F401

from docubot.guarda import NoValid, Usuari, endarrerides

pytestmark = pytest.mark.slow


@pytest.fixture
def stuck():
    gate = threading.Event()
    yield gate
    gate.set()


def propose(bank, user, euros):
    session = bank.guard.obrir_sessio(user)
    result = bank.guard.proposar(session, "pay", {"euros": euros})
    return bank.guard.confirmar(session, result.pendent) if result.pendent else result


@pytest.mark.parametrize("user", ["ann", "bob"])
def test_a_later_write_runs_only_once_the_late_one_has_landed(store, stuck, user, monkeypatch):
    monkeypatch.setattr(endarrerides, "BATEC", 0.05)
    monkeypatch.setattr(endarrerides, "SILENCI", 0.8)
    landed = []

    def write(payment, _):
        if payment.euros == 1:
            stuck.wait()
        landed.append(payment.euros)
        return payment

    here = Bank(store=store, executar=write, propietari=None, temps_limit=0.05)
    elsewhere = Bank(store=store, executar=write, propietari=None, temps_limit=1)
    elsewhere.users["eve"] = Usuari("eve", "another customer", {"pay"})
    assert propose(here, "ann", 1).estat == "desconegut"
    assert propose(elsewhere, user, 2).codi == "escriptura_endarrerida"
    assert propose(elsewhere, "eve", 9).estat == "completat"
    stuck.set()
    assert propose(elsewhere, user, 3).estat == "completat"
    assert landed == [9, 1, 3]


def test_a_late_write_holds_nobody_back_once_its_process_is_dead(stuck, monkeypatch):
    monkeypatch.setattr(endarrerides, "BATEC", 60)  # as silent as a dead process
    monkeypatch.setattr(endarrerides, "SILENCI", 0.1)
    bank = Bank(stuck.wait, temps_limit=0.3)
    assert propose(bank, "ann", 1).estat == "desconegut"
    time.sleep(0.1)
    assert propose(bank, "bob", 2).estat == "completat"


def test_only_a_success_under_its_key_settles_a_write_that_is_still_running(stuck):
    bank = Bank(stuck.wait, NoValid("Busy."), idempotent=True, intents=1, temps_limit=0.3)
    states = [propose(bank, "ann", 1).estat for _ in range(3)]
    assert (states, len(bank.keys)) == (["desconegut", "desconegut", "completat"], 1)
    assert propose(bank, "ann", 2).estat == "completat"
