"""Real processes on one file: races, `kill -9`, and approvals that must do nothing."""

import itertools
import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from guarda import worker
from guarda.worker import approve, build, ledger, propose

from docubot.guarda import escriptures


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


def test_workers_that_start_together_share_one_new_file(workers, tmp_path):
    for attempt in range(10):
        (folder := tmp_path / str(attempt)).mkdir()
        ask(workers, "open", folder=str(folder))
        assert len(set(ask(workers, "propose", number=1))) == 1  # one pending action


def test_thirty_approval_races_make_thirty_writes(workers, tmp_path):
    ask(workers, "open", folder=str(tmp_path))
    for number in range(30):
        [pending] = ask([workers[number % 3]], "propose", number=number)
        answers = sorted(ask(workers, "approve", pending=pending))
        assert answers == ["completat", "confirmacio_invalida", "confirmacio_invalida"]
    assert paid(tmp_path) == list(range(30))


def test_one_block_handled_by_every_worker_at_once_is_one_write(workers, tmp_path):
    ask(workers, "open", folder=str(tmp_path), sensitive=False)
    for number in range(30):
        assert ask(workers, "propose", number=number) == ["completat"] * 3
    assert paid(tmp_path) == list(range(30))


def test_the_same_write_proposed_at_one_instant_runs_once_and_then_asks(workers, tmp_path):
    ask(workers, "open", folder=str(tmp_path), sensitive=False)
    for number in range(10):
        answers = ask(workers, "propose", lambda n: {"call": f"call {n} "}, number=number)
        assert answers.count("completat") == 1
    assert paid(tmp_path) == list(range(10))
    guard = build(tmp_path)
    assert len(guard.pendents(guard.obrir_sessio("ann"))) == 20


def test_another_users_a_replayed_and_a_stale_approval_do_nothing(workers, tmp_path):
    first, second, late = ([process] for process in workers)
    ask(first + second, "open", folder=str(tmp_path))
    ask(late, "open", folder=str(tmp_path), later=300)
    [one], [two] = (ask(first, "propose", number=number) for number in (1, 2))
    assert ask(second, "approve", pending=one, user="bob") == ["confirmacio_invalida"]
    assert ask(second, "approve", pending=one) == ["completat"]
    assert ask(first, "approve", pending=one) == ["confirmacio_invalida"]
    assert ask(late, "approve", pending=two) == ["confirmacio_caducada"]
    assert ask(late, "propose", number=2) == ["confirmacio_caducada"]
    assert paid(tmp_path) == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.parametrize("sensitive", [True, False])
@pytest.mark.parametrize("keyed", [True, False])
def test_killed_at_any_point_nothing_is_written_twice(
    workers, tmp_path, monkeypatch, keyed, sensitive
):
    options, endings = {"keyed": keyed, "sensitive": sensitive}, set()
    later = type("Clock", (), {"time": lambda: time.time() + 200})  # past the dead write's time
    monkeypatch.setattr(escriptures, "time", later)
    for point in itertools.count():
        (folder := tmp_path / str(point)).mkdir()
        if ask(workers[:1], "die_at", point=point, folder=str(folder), **options) == [False]:
            break
        guard = build(folder, **options)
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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_killed_write_is_waited_for_only_until_its_time_is_up(workers, tmp_path):
    for point in itertools.count():
        (folder := tmp_path / str(point)).mkdir()
        ask(workers[:1], "die_at", point=point, folder=str(folder), sensitive=False, limit=0.5)
        if paid(folder):
            break
    assert propose(build(folder, sensitive=False), 1).codi == "no_es_repeteix"
    assert paid(folder) == [1]
