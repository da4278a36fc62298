"""The file: its format, what is refused, and what happens when it fails."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from guarda.bank import Bank

import docubot.guarda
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
def test_a_server_that_forks_after_opening_the_file_shares_it(tmp_path):
    bank = Bank(store=tmp_path / "guard.db", confirmacio=True)
    pending = bank.propose(id_crida="t").pendent
    if (child := os.fork()) == 0:
        os._exit(bank.guard.confirmar(bank.session, pending).es_error)
    assert os.waitpid(child, 0)[1] == 0
    assert (bank.propose(id_crida="t").estat, bank.attempts) == ("completat", [])


def test_the_folder_runs_the_manuals_example_in_another_project(tmp_path):
    shutil.copytree(Path(docubot.guarda.__file__).parent, tmp_path / "guarda")
    manual = (Path(__file__).parents[2] / "docs/guarda.md").read_text("utf-8")
    example = manual.split("```python\n")[1].split("```")[0].replace("docubot.guarda", "guarda")
    program = f"import sys\nsys.modules['docubot'] = None\n{example}"
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert run.stdout.endswith('{"estat":"completat","dades":{"euros":20}}\n'), run.stderr
