"""Real processes on one store: races, `kill -9`, and approvals that must do nothing."""

import itertools
import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from guarda import worker
from guarda.worker import approve, audit, build, ledger, propose
from postgres import empty, postgres_server, store  # noqa: F401

pytestmark = pytest.mark.slow
forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


@pytest.fixture(scope="module")
def workers():
    command = [sys.executable, worker.__file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        started = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(3)]
        assert [process.stdout.readline() for process in started] == ["ready\n"] * 3
        yield started


def ask(processes, command, each=lambda _: {}, **arguments):
    """Every process has its command before any answer is read, so they race."""
    for n, process in enumerate(processes):
        print(json.dumps([command, arguments | each(n)]), file=process.stdin, flush=True)
    return [json.loads(process.stdout.readline()) for process in processes]


def paid(folder):
    return [int(number) for number, _ in ledger(folder)]


def test_workers_that_start_together_share_one_new_store(workers, tmp_path, store, request):
    for attempt in range(5):
        if "://" in store:
            new = request.getfixturevalue("postgres_server").new_database()
        else:
            new = f"{store}.{attempt}"
        ask(workers, "open", folder=str(tmp_path), store=new)
        assert len(set(ask(workers, "propose", number=1))) == 1  # one pending action


def test_thirty_approval_races_make_thirty_writes(workers, tmp_path, store):
    ask(workers, "open", folder=str(tmp_path), store=store)
    for number in range(30):
        [pending] = ask([workers[number % 3]], "propose", number=number)
        answers = sorted(ask(workers, "approve", pending=pending))
        assert answers == ["completat", "confirmacio_invalida", "confirmacio_invalida"]
    assert paid(tmp_path) == list(range(30))


def test_one_block_handled_by_every_worker_at_once_is_one_write(workers, tmp_path, store):
    ask(workers, "open", folder=str(tmp_path), store=store, sensitive=False)
    for number in range(30):
        assert ask(workers, "propose", number=number) == ["completat"] * 3
    assert paid(tmp_path) == list(range(30))


def test_the_same_write_proposed_at_one_instant_runs_once_and_then_asks(workers, tmp_path, store):
    ask(workers, "open", folder=str(tmp_path), store=store, sensitive=False)
    for number in range(10):
        answers = ask(workers, "propose", lambda n: {"call": f"call {n} "}, number=number)
        assert answers.count("completat") == 1
    assert paid(tmp_path) == list(range(10))
    guard = build(tmp_path, store)
    assert len(guard.pendents(guard.obrir_sessio("ann"))) == 20


def test_another_users_a_replayed_and_a_stale_approval_do_nothing(workers, tmp_path, store):
    first, second, late = ([process] for process in workers)
    ask(first + second, "open", folder=str(tmp_path), store=store)
    ask(late, "open", folder=str(tmp_path), store=store, later=300)
    [one], [two] = (ask(first, "propose", number=number) for number in (1, 2))
    assert ask(second, "approve", pending=one, user="bob") == ["confirmacio_invalida"]
    assert ask(second, "approve", pending=one) == ["completat"]
    assert ask(first, "approve", pending=one) == ["confirmacio_invalida"]
    assert ask(late, "approve", pending=two) == ["confirmacio_caducada"]
    assert ask(late, "propose", number=2) == ["confirmacio_caducada"]
    assert paid(tmp_path) == [1]


@forks
@pytest.mark.parametrize(
    ("store", "keyed", "sensitive"),
    [
        *itertools.product(["sqlite"], [True, False], [True, False]),
        ("postgres", True, False),
        ("postgres", False, True),
    ],
    indirect=["store"],
)
def test_killed_at_any_point_nothing_is_written_twice_or_unrecorded(
    workers, tmp_path, store, keyed, sensitive
):
    options, endings = {"store": store, "keyed": keyed, "sensitive": sensitive}, set()
    outside = build(tmp_path, store).magatzem
    for point in itertools.count():
        empty(outside)
        (folder := tmp_path / str(point)).mkdir()
        if ask(workers[:1], "die_at", point=point, folder=str(folder), **options) == [False]:
            break
        outside.executar("UPDATE escriptures SET en_curs_fins = 0")  # the dead write's time is up
        guard = build(folder, **options)
        for _, key in ledger(folder):
            assert key in [line["clau"] for line in audit(folder) if line["intents"]]
        result = propose(guard, 1)
        if result.pendent:
            assert paid(folder) == []
            result = approve(guard, result.pendent)
        assert propose(guard, 1).estat == result.estat
        anew = propose(guard, 1, call="the model insists")
        assert anew.pendent, "a second payment must go to the user"
        endings.add((result.estat, len(paid(folder))))
        guard.magatzem.tancar()
    unknown = set() if keyed else {("desconegut", 0), ("desconegut", 1)}
    assert endings == {("completat", 1)} | unknown


@forks
@pytest.mark.parametrize(("number", "state"), [(1, "desconegut"), (2, "pendent_confirmacio")])
def test_a_repeat_in_any_words_waits_for_a_killed_write_and_finds_it_audited(
    workers, tmp_path, store, number, state, request
):
    options = {"store": store, "sensitive": False, "limit": 0.3}
    survivor = build(tmp_path, **options)
    for point in itertools.count():
        empty(survivor.magatzem)
        ask(workers[:1], "die_at", point=point, folder=str(tmp_path), **options)
        if paid(tmp_path):
            break
    if "://" in store:
        request.getfixturevalue("postgres_server").restart()
    assert propose(survivor, number).estat == state
    build(tmp_path, **options)  # a newcomer finds nothing left to record
    killed, _repeat = audit(tmp_path)
    assert (killed["error"], [["1", killed["clau"]]]) == ("interrompuda", ledger(tmp_path))
