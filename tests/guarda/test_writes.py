"""Time-outs, retries, keys and confirmations."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated
from uuid import UUID, uuid4

import httpx2
import pytest
from guarda.bank import Bank
from pydantic import BaseModel, Field, SecretStr, StringConstraints

from docubot.guarda import ErrorEina, NoAutoritzat, NoDisponible, NoValid, etapes
from docubot.guarda.confirmacions import MAX_PER_USUARI, VIGENCIA
from docubot.guarda.escriptures import DUBTE, FA_POC

LOST, DOWN, NO = TimeoutError("secret"), NoDisponible("Down."), NoValid("No funds.")


def together(function, count=16):
    barrier = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: (barrier.wait(), function())[1], range(count)))


@pytest.mark.parametrize(
    ("kind", "script", "state", "attempts"),
    [
        ("read", [LOST], "completat", 2),
        ("read", [LOST, LOST], "no_disponible", 2),
        ("read", [DOWN, DOWN], "no_disponible", 2),
        ("read", [KeyError("secret")], "no_disponible", 1),
        ("read", [SystemExit("secret")], "no_disponible", 1),
        ("blind", [LOST], "desconegut", 1),
        ("blind", [ConnectionResetError()], "desconegut", 1),
        ("blind", [DOWN], "no_disponible", 1),
        ("keyed", [LOST], "completat", 2),
        ("keyed", [DOWN], "completat", 2),
        ("keyed", [DOWN, DOWN], "no_disponible", 2),
        ("keyed", [LOST, LOST], "desconegut", 2),
        ("keyed", [LOST, DOWN], "desconegut", 2),
        ("keyed", [LOST, NO], "desconegut", 2),
        ("keyed", [NO], "no_valid", 1),
        ("keyed", [KeyError("secret")], "desconegut", 1),
        ("keyed", [lambda: {"error": "secret"}], "desconegut", 1),
    ],
)
def test_what_is_retried_and_what_is_reported(kind, script, state, attempts):
    bank = Bank(*script, escriu=kind != "read", idempotent=kind == "keyed")
    result = bank.propose()
    assert (result.estat, len(bank.attempts), len(bank.keys)) == (state, attempts, 1)
    assert "secret" not in result.contingut


def test_hung_calls_do_not_starve_later_ones(monkeypatch):
    never = threading.Event()
    bank = Bank(
        escriu=False,
        executar=lambda a, _: {"euros": a.euros if a.euros > 1 else never.wait()},
        temps_limit=0.9,
    )
    real = etapes.amb_temps_limit
    with monkeypatch.context() as patch:
        patch.setattr(etapes, "amb_temps_limit", lambda f, s: real(f, 0.001 if s < 1 else s))
        assert {bank.propose({"euros": 1}).estat for _ in range(40)} == {"no_disponible"}
    assert bank.propose().estat == "completat"
    never.set()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_server_can_still_run_tools():
    bank = Bank(escriu=False, intents=1)
    assert {result.estat for result in together(bank.propose)} == {"completat"}
    if (child := os.fork()) == 0:
        os._exit(bank.propose().es_error)
    assert os.waitpid(child, 0)[1] == 0


def test_the_same_write_proposed_after_an_unknown_outcome_keeps_its_key():
    bank = Bank(LOST, LOST, DOWN, DOWN, idempotent=True)
    assert [bank.propose(id_crida=i).estat for i in "ab"] == ["desconegut", "desconegut"]
    bank.session = bank.guard.obrir_sessio("ann")
    assert [bank.propose(id_crida="c").estat for _ in range(2)] == ["completat", "completat"]
    assert (len(bank.keys), len(bank.attempts)) == (1, 5)
    bank.clock.avancar(FA_POC)
    assert bank.propose().estat == "completat"  # settled: this one is a new payment
    assert len(bank.keys) == 2


@pytest.mark.parametrize(("keyed", "again"), [(True, 11), (False, 10), (False, 11)])
def test_a_write_that_could_duplicate_an_unknown_one_goes_to_the_user(keyed, again):
    bank = Bank(LOST, idempotent=keyed, intents=1)
    bank.propose()
    pending = bank.propose({"euros": again}).pendent
    assert "intent anterior" in pending.resum and len(bank.attempts) == 1
    assert bank.guard.confirmar(bank.session, pending).dades == {"euros": again}


def test_a_write_just_done_is_repeated_only_if_the_user_says_so():
    bank = Bank(idempotent=True)
    _, twin, other = bank.propose(), bank.propose(), bank.propose({"euros": 11})
    assert "idèntica" in twin.pendent.resum and other.estat == "completat"
    assert bank.guard.confirmar(bank.session, twin.pendent).estat == "completat"
    assert len(bank.keys) == 3


def test_a_doubt_is_one_users_and_fades():
    bank = Bank(LOST)
    bank.propose()
    bob = bank.guard.obrir_sessio("bob")
    assert bank.guard.proposar(bob, "pay", {"euros": 10}).estat == "completat"
    bank.clock.avancar(DUBTE)
    assert bank.propose().estat == "completat"


def test_a_retry_that_a_rule_refuses_does_not_deny_the_first_attempt():
    def once(*_):
        if bank.attempts:
            raise NoValid("Limit reached.")

    bank = Bank(LOST, LOST, idempotent=True, regles=once)
    bank.propose()
    result = bank.propose()
    assert result.estat == "desconegut" and "Limit reached." in result.missatge


@pytest.mark.parametrize(("script", "state"), [([], "completat"), ([LOST], "desconegut")])
def test_a_replayed_block_never_runs_an_unkeyed_write_twice(script, state):
    bank = Bank(*script)
    assert {r.estat for r in together(lambda: bank.propose(id_crida="t"))} == {state}
    assert len(bank.attempts) == 1


@pytest.mark.parametrize(("keyed", "then"), [(True, "completat"), (False, "pendent_confirmacio")])
def test_a_write_with_an_unreadable_reply_runs_again_only_under_its_key(keyed, then):
    bank = Bank(lambda: None, idempotent=keyed)
    assert [bank.propose().estat for _ in range(2)] == ["desconegut", then]
    assert (len(bank.attempts), len(bank.keys)) == (1 + keyed, 1)


def test_a_key_is_refused_with_other_arguments():
    bank = Bank(idempotent=True)
    bank.propose(clau="k")
    assert bank.propose({"euros": 11}, clau="k").codi == "clau_reutilitzada"
    assert bank.attempts == [(10, "k")]


def test_an_interrupted_write_is_audited_and_remembered_as_unknown(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    bank = Bank()
    monkeypatch.setattr(etapes, "_intentar", interrupt)
    with pytest.raises(KeyboardInterrupt):
        bank.propose()
    assert bank.guard.auditoria.darreres[-1]["estat"] == "desconegut"
    assert bank.propose().estat == "pendent_confirmacio"


def test_a_write_asks_for_confirmation_unless_told_otherwise():
    bank = Bank(confirmacio=None)
    result = bank.propose(id_crida="t")
    assert (result.estat, bank.attempts) == ("pendent_confirmacio", [])
    assert '"euros": 10' in result.pendent.resum and result.pendent.id not in result.contingut
    assert bank.guard.confirmar(bank.session, result.pendent).tool_result() == {
        "type": "tool_result",
        "tool_use_id": "t",
        "content": '{"estat":"completat","dades":{"euros":10}}',
    }


def test_a_confirmation_is_good_once_even_for_sixteen_clicks():
    bank = Bank(confirmacio=True)
    pending = bank.propose().pendent
    states = [r.estat for r in together(lambda: bank.guard.confirmar(bank.session, pending))]
    assert (states.count("completat"), states.count("no_autoritzat")) == (1, 15)


def test_a_confirmation_is_bound_to_its_user_and_arguments():
    bank, arguments = Bank(confirmacio=True), {"euros": 10}
    pending = bank.propose(arguments).pendent
    arguments["euros"] = 500
    bob = bank.guard.obrir_sessio("bob")
    assert bank.guard.confirmar(bob, replace(pending, usuari="bob")).estat == "no_autoritzat"
    forged = replace(pending, arguments='{"euros": 500}')
    assert bank.guard.confirmar(bank.session, forged).dades == {"euros": 10}


@pytest.mark.parametrize(
    ("meanwhile", "code"),
    [
        (lambda bank, _: bank.clock.avancar(VIGENCIA), "confirmacio_caducada"),
        (lambda bank, pending: bank.guard.rebutjar(bank.session, pending), "confirmacio_invalida"),
        (lambda bank, _: bank.users.clear(), "no_autenticat"),
        (lambda bank, _: setattr(bank, "fee", 5), "resum_canviat"),
    ],
)
def test_everything_is_checked_again_on_approval(meanwhile, code):
    bank = Bank(confirmacio=True, resum=lambda *_: f"Fee: {getattr(bank, 'fee', 0)}")
    pending = bank.propose().pendent
    meanwhile(bank, pending)
    assert (bank.guard.confirmar(bank.session, pending).codi, bank.attempts) == (code, [])


def test_pending_actions_are_limited_per_user_and_none_is_dropped():
    bank = Bank(confirmacio=True)
    first, *_, last = [bank.propose() for _ in range(MAX_PER_USUARI + 1)]
    assert last.codi == "massa_pendents"
    assert bank.guard.proposar(bank.guard.obrir_sessio("bob"), "pay", {"euros": 1}).pendent
    assert bank.guard.confirmar(bank.session, first.pendent).estat == "completat"
    bank.clock.avancar(VIGENCIA)
    assert all(bank.propose().pendent for _ in range(MAX_PER_USUARI))


@pytest.mark.parametrize(
    "error", [httpx2.ReadTimeout, httpx2.ConnectError, httpx2.RemoteProtocolError]
)
@pytest.mark.parametrize(
    ("kind", "state"), [("read", "completat"), ("keyed", "completat"), ("blind", "desconegut")]
)
def test_an_http_clients_errors_count_as_no_answer(error, kind, state):
    bank = Bank(error("secret"), escriu=kind != "read", idempotent=kind == "keyed")
    assert bank.propose().estat == state


@pytest.mark.parametrize("again", [{"id_crida": "t"}, {"clau": "k"}])
@pytest.mark.parametrize("hook", ["regles", "propietari"])
def test_a_write_that_was_done_is_not_judged_by_the_world_that_it_left(again, hook):
    def slot_is_free(*_):
        if bank.attempts:
            raise NoValid("Slot taken.")

    hooks = {"regles": slot_is_free, "propietari": lambda _: None if bank.attempts else "acme"}
    bank = Bank(**{hook: hooks[hook]})
    assert [bank.propose(**again).dades for _ in range(2)] == [{"euros": 10}] * 2
    assert len(bank.attempts) == 1 and bank.propose().es_error


def test_a_twin_that_finishes_while_the_rule_looks_is_not_reported_as_refused():
    def slot_is_free(*_):
        if twin:
            twin.pop()()
        if bank.attempts:
            raise NoValid("Slot taken.")

    bank, twin = Bank(regles=slot_is_free), [lambda: bank.propose(id_crida="t")]
    assert (bank.propose(id_crida="t").estat, len(bank.attempts)) == ("completat", 1)


def test_a_stored_result_is_not_given_to_a_user_who_lost_the_permission():
    bank = Bank()
    bank.propose(id_crida="t")
    bank.users["ann"] = replace(bank.users["ann"], permisos=set())
    assert bank.propose(id_crida="t").codi == "sense_permis"


@dataclass
class Share:
    part: Decimal


class Order(BaseModel):
    euros: float
    fee: Decimal | None = None
    size: int | float = 1
    due: datetime | None = None
    shares: dict[str, Share] = {}
    note: Annotated[str, StringConstraints(strip_whitespace=True)] = ""
    tags: set[str] = Field(default_factory=set)
    pin: SecretStr | None = None
    trace: UUID = Field(default_factory=uuid4)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({}, {"note": ""}, True),
        ({}, {"tags": [], "pin": None}, True),
        ({}, {"euros": 10.0}, True),
        ({"note": "a"}, {"note": " a "}, True),
        ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, True),
        ({"fee": 20}, {"fee": "20.00"}, True),
        ({"fee": "2e1"}, {"fee": 20.0}, True),
        ({"fee": "-0.0"}, {"fee": 0}, True),
        ({"size": 2}, {"size": 2.0}, True),
        ({"shares": {"a": {"part": "0.5"}}}, {"shares": {"a": {"part": "0.50"}}}, True),
        ({"due": "2027-03-01T10:00:00+01:00"}, {"due": "2027-03-01T09:00:00Z"}, True),
        ({"note": "caf\u00e9"}, {"note": "cafe\u0301"}, True),
        ({"due": "2027-03-01T10:00:00+01:00"}, {"due": "2027-03-01T10:00:00Z"}, False),
        ({"fee": "1" * 40}, {"fee": "1" * 39 + "2"}, False),
        ({"fee": "1e999999999"}, {"fee": "2e999999999"}, False),
        ({}, {"note": "a"}, False),
        ({"pin": "1"}, {"pin": "2"}, False),
    ],
)
def test_a_duplicate_is_known_by_its_values_however_they_are_written(first, second, same):
    bank = Bank(arguments=Order, propietari=None)
    assert bank.propose({"euros": 10} | first).estat == "completat"
    assert bool(bank.propose({"euros": 10} | second).pendent) == same


def test_a_duplicate_can_be_approved_after_its_warning_has_lapsed():
    bank = Bank()
    bank.propose()
    bank.clock.avancar(50)
    pending = bank.propose().pendent
    bank.clock.avancar(15)
    assert bank.guard.confirmar(bank.session, pending).estat == "completat"


def test_an_approval_does_not_cover_a_duplicate_that_it_was_not_warned_of():
    bank = Bank(confirmacio=True)
    both = [bank.propose().pendent for _ in range(2)]
    assert [bank.guard.confirmar(bank.session, p).codi for p in both] == [None, "resum_canviat"]


@pytest.mark.parametrize(
    ("script", "decide", "state"),
    [
        ([], "confirmar", "completat"),
        ([], "rebutjar", "no_autoritzat"),
        ([NO], "confirmar", "no_valid"),
        ([LOST, LOST], "confirmar", "desconegut"),
    ],
)
def test_a_block_handled_again_gives_its_pending_action_and_then_its_ending(script, decide, state):
    bank = Bank(*script, confirmacio=True, idempotent=True)
    pending = bank.propose(id_crida="t").pendent
    assert bank.propose(id_crida="t").pendent == pending
    ending = getattr(bank.guard, decide)(bank.guard.obrir_sessio("ann"), pending.id)
    attempts = len(bank.attempts)
    assert (ending.estat, ending.id_crida) == (state, "t")
    assert bank.propose(id_crida="t").tool_result() == ending.tool_result()
    assert (len(bank.attempts), bank.guard.pendents(bank.session)) == (attempts, [])


def test_an_id_that_a_server_reuses_in_a_later_turn_is_a_new_call():
    bank = Bank()
    block = SimpleNamespace(id="call_0", name="pay", input={"euros": 10})
    states = [bank.guard.atendre(bank.session, block, torn).estat for torn in "aab"]
    assert (states, len(bank.attempts)) == (["completat", "completat", "pendent_confirmacio"], 1)


def test_an_unknown_write_keeps_its_key_however_its_amount_is_written():
    bank = Bank(LOST, arguments=Order, propietari=None, idempotent=True, intents=1)
    states = [bank.propose({"euros": 1, "fee": fee}).estat for fee in ("20", "20.00")]
    assert (states, len(bank.keys)) == (["desconegut", "completat"], 1)


@pytest.mark.parametrize(
    ("call_id", "again"),
    [("call_0", "desconegut"), ("toolu_0", "desconegut"), ("toolu_01" + "Ab" * 11, "completat")],
)
def test_without_a_turn_only_an_id_of_claudes_is_taken_for_a_replay(call_id, again):
    bank = Bank()
    block = SimpleNamespace(id=call_id, name="pay", input={"euros": 10})
    states = [bank.guard.atendre(bank.session, block).estat for _ in range(2)]
    assert (states, len(bank.attempts)) == (["completat", again], 1)


@pytest.mark.parametrize("refusal", [NO, NoAutoritzat("Token expired."), ErrorEina("Try later.")])
def test_a_refused_retry_keeps_the_key_of_the_attempt_that_may_have_paid(refusal):
    bank = Bank(LOST, refusal, idempotent=True, intents=1)
    results = [bank.propose() for _ in range(3)]
    assert [result.estat for result in results] == ["desconegut", "desconegut", "completat"]
    assert str(refusal) in results[1].missatge
    assert len(bank.keys) == 1


@pytest.mark.parametrize("asks", [False, True])
def test_a_retry_sends_the_generated_values_that_went_with_its_key(asks):
    class Transfer(BaseModel):
        reference: UUID = Field(default_factory=uuid4)

    def lose_the_reply(transfer, context):
        sent.append((context.clau, transfer.reference))
        raise TimeoutError

    sent = []
    tool = {"arguments": Transfer, "executar": lose_the_reply, "propietari": None}
    bank = Bank(**tool, confirmacio=asks, idempotent=True, intents=1)
    for _ in range(2):
        if pending := bank.propose({}).pendent:
            bank.guard.confirmar(bank.session, pending)
            assert str(sent[-1][1]) in pending.resum
    assert sent == [sent[0]] * 2


def test_half_a_character_in_a_refusal_can_still_be_sent():
    result = Bank(NoValid("No \ud83d.")).propose()
    assert result.contingut.encode() == b'{"estat":"no_valid","missatge":"No ?."}'
