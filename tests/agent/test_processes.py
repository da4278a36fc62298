"""One store, several real processes."""

import itertools
import json
import multiprocessing
import sys

import pytest
from agent import shop
from postgres import empty, postgres_server, store  # noqa: F401

from docubot.agent import Conflicte
from docubot.errors import ErrorDocuBot

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and a fork server"),
]
ROUNDS = [f"item{n}" for n in range(30)]


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["docubot.agent", "anthropic.resources.messages", "psycopg", "pytest"]
    )
    return context


@pytest.fixture
def either_store(tmp_path, store):
    (tmp_path / "url").write_text(store)


def race(processes, folder, *players):
    barrier, outcomes = processes.Barrier(len(players)), processes.Queue()
    for moves in players:
        processes.Process(target=shop.race, args=(folder, barrier, moves, outcomes)).start()
    return [outcomes.get(timeout=120) for moves in players for _ in moves]


def pause_all(guard):
    for item in ROUNDS:  # a user may have only so many pending actions
        shop.agent(guard, item).preguntar(f"buy {item}")
        yield item, shop.agent(guard, item).pendent.id


def told(agent):
    """The state of each call, once checked that each has its one result right after it."""
    states = {}
    for message, following in itertools.pairwise([*agent.messages, None]):
        if message["role"] == "assistant" and message["content"][0]["type"] == "tool_use":
            (call,), (result,) = message["content"], following["content"]
            assert result["tool_use_id"] == call["id"]
            states[call["input"]["item"]] = json.loads(result["content"])["estat"]
    return states


def in_batches(guard):
    paused = pause_all(guard)
    while batch := list(itertools.islice(paused, 15)):
        yield batch


def test_30_approval_races_make_30_writes(processes, tmp_path, either_store):
    outcomes = []
    for batch in in_batches(shop.open_guard(tmp_path)):
        moves = [(item, "confirmar", pending) for item, pending in batch]
        outcomes += race(processes, tmp_path, moves, moves)
    assert sorted(shop.written(tmp_path)) == sorted(ROUNDS)
    assert sorted(outcomes) == ["completat"] * 30 + ["conflict"] * 30


@pytest.mark.parametrize("rival", ["rebutjar", "preguntar"])
def test_an_approval_against_a_rival_is_told_as_it_happened(processes, tmp_path, rival):
    guard = shop.open_guard(tmp_path)
    for batch in in_batches(guard):
        approvals = [(item, "confirmar", pending) for item, pending in batch]
        race(processes, tmp_path, approvals, [(item, rival, pending) for item, pending in batch])
    for item in ROUNDS:
        state, writes = told(shop.agent(guard, item))[item], shop.written(tmp_path).count(item)
        assert (state, writes) in [("completat", 1), ("no_autoritzat", 0), ("desconegut", 1)]


def test_two_messages_at_once_leave_one_whole_conversation(processes, tmp_path, either_store):
    players = [[(item, "preguntar", f"note {who}{item}") for item in ROUNDS] for who in "ab"]
    outcomes = race(processes, tmp_path, *players)
    guard, written = shop.open_guard(tmp_path), shop.written(tmp_path)
    agents = [shop.agent(guard, item) for item in ROUNDS]
    states = {item: state for agent in agents for item, state in told(agent).items()}
    assert all(agent.ha_respost for agent in agents)
    assert set(outcomes) <= {"completat", "conflict"}
    assert len(written) == len(set(written)) >= outcomes.count("completat") >= 30
    assert all(states[item] in ("completat", "desconegut") for item in written)
    assert all(item in written for item, state in states.items() if state == "completat")


@pytest.mark.parametrize(
    ("store", "tool"),
    [("sqlite", "buy"), ("sqlite", "note"), ("postgres", "buy")],
    indirect=["store"],
)
def test_a_kill_anywhere_writes_at_most_once_and_says_what_it_knows(
    processes, tmp_path, store, tool
):
    seen = set()
    for moment in itertools.count():
        (folder := tmp_path / str(moment)).mkdir()
        (folder / "url").write_text(store)
        guard = shop.open_guard(folder, limit=0.2)
        empty(guard.magatzem)
        victim = processes.Process(target=shop.die_at, args=(folder, moment, f"{tool} pen"))
        victim.start()
        victim.join()
        if victim.exitcode == 0:
            break
        assert victim.exitcode == -9
        agent = shop.agent(guard, "c")
        if agent.messages and not agent.ha_respost:
            agent.continuar()
        if agent.pendent:
            agent.confirmar(agent.pendent)
        seen.add((told(agent).get("pen"), len(shop.written(folder))))
        guard.magatzem.tancar()
    assert seen == {(None, 0), ("completat", 1), ("desconegut", 0), ("desconegut", 1)}


def test_another_users_conversation_or_approval_does_nothing(tmp_path):
    anna = shop.agent(shop.open_guard(tmp_path), "c")
    anna.preguntar("buy pen")
    pending = anna.pendent
    other = shop.agent(shop.open_guard(tmp_path), "c", "pau")
    assert (other.messages, other.pendent) == ([], None)
    for decide in (other.confirmar, other.rebutjar):
        with pytest.raises(Conflicte):
            decide(pending)
    other.preguntar("hello")
    with pytest.raises(ErrorDocuBot, match="necessita un usuari"):
        shop.agent(anna.guarda, "c", None)
    with pytest.raises(Conflicte):
        shop.agent(anna.guarda, "another").confirmar(pending)
    assert (anna.pendent, len(anna.messages), shop.written(tmp_path)) == (pending, 2, [])
    assert anna.confirmar(pending.id) == "completat"
    anna.preguntar("buy ink")
    with pytest.raises(Conflicte):
        anna.confirmar(pending.id)
    assert shop.written(tmp_path) == ["pen"]


def test_an_action_decided_outside_the_agent_is_told_as_it_happened(tmp_path):
    agent = shop.agent(shop.open_guard(tmp_path), "c")
    agent.preguntar("buy pen")
    agent.guarda.confirmar(agent.sessio, agent.pendent)
    assert agent.rebutjar(agent.pendent) == "completat"
    assert shop.written(tmp_path) == ["pen"]
