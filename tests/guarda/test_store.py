"""The file: its format, what is refused, and what happens when it fails."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from guarda.bank import Bank
from guarda.released.make import open_bank, transfer
from postgres import postgres_server, store  # noqa: F401

import docubot.guarda
from docubot import crear_client
from docubot.agent import Agent
from docubot.guarda import Magatzem
from docubot.guarda.magatzem import RETENCIO


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_the_file_is_private_and_opens_under_any_name(tmp_path):
    path = tmp_path / "l'àrea #1 100%.db"
    pending = Bank(store=path, confirmacio=True).propose().pendent
    restarted = Bank(store=path, confirmacio=True)
    assert restarted.guard.pendents(restarted.session) == [pending]
    assert restarted.guard.confirmar(restarted.session, pending.id).estat == "completat"
    assert restarted.guard.magatzem.fila("PRAGMA user_version")[0] == 2
    if os.name == "posix":
        assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda p: (Magatzem(p).tancar(), run_sql(p, "PRAGMA user_version = 3")), "format 3"),
        (lambda p: run_sql(p, "CREATE TABLE clients (id)"), "un altre programa"),
        (lambda p: p.write_text('{"format": 1}\n' * 50), "not a database"),
        (lambda p: (Magatzem(p).tancar(), os.truncate(p, 5000)), "malformed"),
    ],
)
def test_a_file_that_is_not_ours_is_named_and_left_alone(tmp_path, make, says):
    make(path := tmp_path / "guard.db")
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"guard.db.*{says}"):
        Magatzem(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["missing/guard.db", "."])
def test_a_path_that_cannot_be_a_file_fails_at_start(tmp_path, name):
    with pytest.raises(ValueError, match="No puc obrir"):
        Magatzem(tmp_path / name)


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ValueError, match="SQLite 3.35"):
        Magatzem()


def test_a_format_1_file_opens_whole(tmp_path):
    path = shutil.copy(Path(__file__).parent / "released/format_1.db", tmp_path)
    bank = open_bank(path, confirmacio=True)
    assert bank.propose(transfer(1), id_crida="done", clau="first key").dades == {"euros": 1}
    assert bank.propose(transfer(1), clau="first key").dades == {"euros": 1}
    assert bank.propose(transfer(2), id_crida="rejected").codi == "rebutjada"
    assert bank.propose(transfer(3), id_crida="unknown", clau="lost key").estat == "desconegut"
    pending, in_the_conversation = bank.guard.pendents(bank.session)
    assert bank.propose(transfer(4), id_crida="pending").pendent == pending
    assert bank.guard.confirmar(bank.session, pending).dades == {"euros": 4}

    agent = Agent(crear_client(guio=["Paid."]), bank.guard, bank.session, conversa="talk")
    assert (agent.messages[0]["content"], agent.pendent) == ("Pay 5.", in_the_conversation)
    assert agent.confirmar(agent.pendent) == "Paid."
    assert [euros for euros, _ in bank.attempts] == [4, 5]

    keyed = open_bank(path, idempotent=True)
    assert (keyed.propose(transfer(3)).estat, keyed.keys) == ("completat", {"lost key"})
    assert "idèntica" in keyed.propose(transfer(1)).pendent.resum


def test_an_approval_in_a_format_1_file_expires_when_it_would_have(tmp_path):
    bank = open_bank(shutil.copy(Path(__file__).parent / "released/format_1.db", tmp_path))
    bank.clock.avancar(299)
    assert len(bank.guard.pendents(bank.session)) == 2
    bank.clock.avancar(1)
    assert bank.guard.pendents(bank.session) == []


def test_the_name_that_sqlite_gives_to_memory_makes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Bank(store=":memory:").propose().estat == "completat"
    assert list(tmp_path.iterdir()) == []


def test_a_failing_store_hides_no_result_and_lets_no_write_start(caplog):
    def pay_and_break():
        bank.guard.magatzem.fila("PRAGMA query_only = ON")
        return {"euros": 10}

    bank = Bank(pay_and_break, temps_limit=0.5)
    assert bank.propose().estat == "completat" and "desconeguda" in caplog.text
    assert (bank.propose({"euros": 11}).estat, len(bank.attempts)) == ("no_disponible", 1)


def test_a_key_is_remembered_for_thirty_days_and_then_takes_no_room():
    bank = Bank()
    bank.propose(id_crida="t")
    bank.clock.avancar(RETENCIO - 1)
    bank.propose({"euros": 11})
    assert (bank.propose(id_crida="t").estat, len(bank.attempts)) == ("completat", 2)
    bank.clock.avancar(3600)
    bank.propose({"euros": 12})
    assert bank.guard.magatzem.fila("SELECT count(*) FROM escriptures")[0] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_server_that_forks_after_opening_the_store_shares_it(store):
    bank = Bank(store=store, confirmacio=True)
    pending = bank.propose(id_crida="t").pendent
    if (child := os.fork()) == 0:
        os._exit(bank.guard.confirmar(bank.session, pending).es_error)
    assert os.waitpid(child, 0)[1] == 0
    assert (bank.propose(id_crida="t").estat, bank.attempts) == ("completat", [])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_another_thread_uses_the_guard_hangs_no_child(store, tmp_path):
    async def rule(*_):
        pass

    def keep_busy():
        while not done.is_set():
            bank.propose(id_crida="busy", clau="busy")
            bank.guard.rebutjar(bank.session, bank.propose().pendent)

    bank, done = Bank(store=store, audit=tmp_path / "a.jsonl", regles=rule), threading.Event()
    (busy := threading.Thread(target=keep_busy)).start()
    codes = []
    for euros in range(101, 131):
        if (child := os.fork()) == 0:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(bank.propose({"euros": euros}).estat != "completat")
        codes.append(os.waitpid(child, 0)[1])
    done.set()
    busy.join()
    assert codes == [0] * 30


@pytest.mark.slow
def test_the_folder_runs_the_manuals_example_in_another_project(tmp_path):
    shutil.copytree(Path(docubot.guarda.__file__).parent, tmp_path / "guarda")
    manual = (Path(__file__).parents[2] / "docs/guarda.md").read_text("utf-8")
    example = manual.split("```python\n")[1].split("```")[0].replace("docubot.guarda", "guarda")
    program = f"import sys\nsys.modules['docubot'] = sys.modules['psycopg'] = None\n{example}"
    program += """
from dataclasses import replace
from guarda import ErrorEina

def refuse(*_):
    raise ErrorEina("No funds.")

guard = Guarda([replace(refund, regles=refuse)], usuaris=users.get, auditoria=None)
assert guard.proposar(session, "refund", {"euros": 20}).missatge == "No funds."
"""
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert run.stdout.endswith('{"estat":"completat","dades":{"euros":20}}\n'), run.stderr
