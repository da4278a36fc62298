"""An approval covers exactly what was shown, for as long as was said."""

import asyncio
import threading
import time
from dataclasses import replace
from datetime import datetime
from uuid import UUID, uuid4

import pytest
from guarda.bank import Bank
from postgres import postgres_server, store  # noqa: F401
from pydantic import BaseModel, Field

from docubot.guarda import etapes


def switch_customer(bank):
    bank.users["ann"] = replace(bank.users["ann"], client="other")


@pytest.mark.parametrize("answer", ["false", "no", "0", "true", 1, None, [False]])
def test_only_true_is_a_yes(answer):
    bank = Bank(confirmacio=True)
    pending = bank.propose(id_crida="t").pendent
    bank.guard.memoria.confirmacions.decidir(pending.id, "ann", aprovada=answer)
    assert (bank.propose(id_crida="t").codi, bank.attempts) == ("rebutjada", [])


@pytest.mark.parametrize("writes", [True, False])
def test_an_approval_shown_for_one_customer_does_not_act_for_another(store, writes):
    bank = Bank(store=store, confirmacio=True, propietari=None, escriu=writes)
    pending = bank.propose().pendent
    switch_customer(bank)
    assert bank.guard.confirmar(bank.session, pending).codi == "resum_canviat"
    assert bank.attempts == []


@pytest.mark.parametrize(("script", "state"), [([], "completat"), ([TimeoutError()], "desconegut")])
def test_a_write_made_for_one_customer_is_neither_denied_nor_retried_for_another(script, state):
    bank = Bank(*script, propietari=None, idempotent=True, intents=1)
    bank.propose(id_crida="t")
    switch_customer(bank)
    assert (bank.propose(id_crida="t").estat, len(bank.attempts)) == (state, 1)


@pytest.mark.parametrize("writes", [True, False])
@pytest.mark.parametrize(
    ("meanwhile", "code"),
    [
        (lambda bank: bank.clock.avancar(300), "confirmacio_caducada"),
        (lambda bank: bank.users.clear(), "no_autenticat"),
        (switch_customer, "resum_canviat"),
    ],
)
def test_what_changes_while_a_rule_runs_stops_the_call(meanwhile, code, writes):
    during_the_rule = []

    def rule(*_):
        for change in during_the_rule:
            change(bank)

    bank = Bank(confirmacio=True, regles=rule, escriu=writes)
    pending = bank.propose().pendent
    during_the_rule.append(meanwhile)
    assert (bank.guard.confirmar(bank.session, pending).codi, bank.attempts) == (code, [])


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("hook", ["usuaris", "propietari", "regles", "resum"])
def test_a_hook_that_hangs_is_left_behind_and_nothing_runs(hook, asynchronous, monkeypatch):
    never = threading.Event()
    hang = (lambda *_: asyncio.Event().wait()) if asynchronous else (lambda *_: never.wait())
    monkeypatch.setattr(etapes, "MIN_COMPROVACIO", 0.1)
    bank = Bank(confirmacio=True, temps_limit=0.1, **({} if hook == "usuaris" else {hook: hang}))
    if hook == "usuaris":
        bank.guard.etapes.usuaris = hang
    result = bank.propose()
    never.set()
    assert (result.estat, bank.attempts) == ("no_disponible", [])
    assert isinstance(result.excepcio, TimeoutError)


def test_an_approvals_life_is_a_setting(store):
    bank = Bank(store=store, confirmacio=True, life=3600)
    first, second = (bank.propose({"euros": euros}).pendent for euros in (1, 2))
    bank.clock.avancar(3599)
    assert bank.guard.pendents(bank.session) == [first, second]
    assert bank.guard.confirmar(bank.session, first).estat == "completat"
    bank.clock.avancar(1)
    assert bank.guard.confirmar(bank.session, second).codi == "confirmacio_caducada"


@pytest.mark.parametrize("life", [0, -1, float("nan"), float("inf")])
def test_a_life_that_is_no_duration_is_refused(life):
    with pytest.raises(ValueError, match="segons"):
        Bank(life=life)


@pytest.mark.parametrize(
    "look", [lambda bank: bank.guard.pendents(bank.session), lambda b: b.propose(id_crida="t")]
)
def test_an_approval_that_one_process_saw_expire_stays_expired_for_all(store, look):
    ahead, behind = (Bank(store=store, confirmacio=True) for _ in range(2))
    pending = ahead.propose(id_crida="t").pendent
    ahead.clock.avancar(310)
    look(ahead)
    behind.clock.avancar(290)
    assert behind.guard.confirmar(behind.session, pending).codi == "confirmacio_caducada"


def test_a_clock_that_steps_back_lengthens_no_approval_and_shortens_none(store):
    bank = Bank(store=store, confirmacio=True)
    old = bank.propose({"euros": 1}).pendent
    bank.clock.avancar(310)
    recent = bank.propose({"euros": 2}).pendent
    bank.clock.avancar(-3600)
    new = bank.propose({"euros": 3}).pendent
    bank.clock.avancar(299)
    codes = [bank.guard.confirmar(bank.session, pending).codi for pending in (old, recent, new)]
    assert codes == ["confirmacio_caducada", None, None]


def test_a_step_back_that_nobody_watched_is_noticed_by_the_stopwatch(monkeypatch):
    bank = Bank(confirmacio=True, clock=None)
    pending = bank.propose().pendent
    wall, stopwatch = time.time, bank.guard.rellotge._cronometre
    monkeypatch.setattr(time, "time", lambda: wall() + 310 - 20)
    monkeypatch.setattr(bank.guard.rellotge, "_cronometre", lambda: stopwatch() + 310)
    assert bank.guard.confirmar(bank.session, pending).codi == "confirmacio_caducada"


def test_an_approval_from_the_future_is_void(store):
    asking, restarted = (Bank(store=store, confirmacio=True) for _ in range(2))
    asking.clock.avancar(3600)
    pending = asking.propose().pendent
    assert restarted.guard.confirmar(restarted.session, pending).codi == "confirmacio_caducada"


class Line(BaseModel):
    reference: UUID = Field(default_factory=uuid4, alias="ref")


class Invoice(BaseModel, frozen=True):
    lines: list[Line]
    head: Line = Field(default_factory=Line)
    issued: datetime = Field(default_factory=datetime.now)


def test_generated_defaults_run_as_they_were_shown_in_any_process(store):
    ran = []
    options = {"store": store, "arguments": Invoice, "propietari": None, "confirmacio": True}
    options |= {"resum": lambda invoice, _: repr(invoice)}
    options |= {"executar": lambda invoice, _: ran.append(repr(invoice)) or {"euros": 1}}
    arguments = {"lines": [{}, {"ref": str(uuid4())}]}
    pending = Bank(**options).propose(arguments).pendent
    other = Bank(**options)
    assert other.guard.confirmar(other.session, pending).estat == "completat"
    assert ran == [pending.resum]
    assert "idèntica" in other.propose(arguments).pendent.resum


@pytest.mark.parametrize("forged", ["", None, 7, ["x"], "\ud800", "a\0", "' OR 1=1 --", "%s ?"])
def test_an_id_from_a_form_that_is_no_pending_action_does_nothing(store, forged):
    bank = Bank(store=store, confirmacio=True)
    pending = bank.propose().pendent
    assert bank.guard.confirmar(bank.session, forged).codi == "confirmacio_invalida"
    assert (bank.attempts, bank.guard.pendents(bank.session)) == ([], [pending])
