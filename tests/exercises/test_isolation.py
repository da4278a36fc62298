"""Whatever a student's code or set-up does, the mark is the same and nothing of theirs changes."""

import copy
import os
import socket
import sys
import threading
from textwrap import indent

import pytest
from answers import SOLUTION, Answer, Case, execute, namespace

from docubot import nubelia
from docubot.classroom.grading.limits import Limits
from docubot.classroom.marking import mark
from docubot.classroom.report import as_text
from docubot.errors import ErrorDocuBot


def misbehaving(body):
    """Exercise 02 solved, but running `body` on the one input that a single check uses."""
    code = f"""
import sys, time, logging, warnings
from time import sleep
correcta = missatge_error

def missatge_error(nom, disponibles):
    if len(disponibles) > 50:
{indent(body, " " * 8)}
    return correcta(nom, disponibles)
"""
    return namespace(Case("02", Answer("misbehaving", code)))


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero`.\nMira aquesta línia: `1 / 0`"),
        ("assert not nom", "`AssertionError`"),
        ("desconegut", "Has executat, en ordre"),
        ("missatge_error(nom, disponibles)", "es crida a si mateixa"),
        ("sys.exit(0)", "`exit()`"),
        ("exit()", "`exit()`"),
        ("input('nom?')", "`input()`"),
        ("comprovar('02')", "Ja hi ha una comprovació en marxa"),
        ("while True: from docubot import MODEL", "no acaba mai"),
        ("while True: pass", "no acaba mai"),
        ("while True: print('hola')", "no acaba mai"),
        ("while True: sleep(60); time.sleep(60)", "no acaba mai"),
        ("while True:\n    try: input()\n    except: pass", "no acaba mai"),
        ("try:\n    while True: nom.upper()\nexcept: pass", "no acaba mai"),
    ],
)
def test_a_mishap_costs_one_check(body, says):
    (lost,) = [check for check in mark("02", misbehaving(body))["checks"] if not check["points"]]
    assert (lost["id"], lost["status"]) == ("offers_the_alternatives", "failed")
    assert says in lost["message"]


@pytest.mark.parametrize(
    ("limit", "value", "body"),
    [
        ("call_objects", 1000, "for _ in disponibles: disponibles.append({})"),
        ("call_wait", 0.5, "import threading\nwhile True: threading.Event().wait(0.05)"),
    ],
)
def test_a_loop_that_grows_or_waits_is_stopped_early(limit, value, body, monkeypatch):
    monkeypatch.setattr(Limits, limit, value)
    monkeypatch.setattr(Limits, "call_cpu", float("inf"))
    assert mark("02", misbehaving(body))["points"] == 7


def test_a_slow_import_is_not_an_endless_loop(tmp_path, monkeypatch):
    slow = "import time\nend = time.process_time() + 1.5\nwhile time.process_time() < end: pass"
    (tmp_path / "biblioteca_lenta.py").write_text(slow, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert mark("02", misbehaving("import biblioteca_lenta"))["points"] == 10


def test_time_in_which_the_process_could_not_run_is_not_waiting(monkeypatch):
    """For two seconds nothing else in the process runs, as on a machine that is overloaded."""
    monkeypatch.setattr(Limits, "call_wait", 1)
    monkeypatch.setattr(Limits, "call_cpu", float("inf"))
    frozen = """import threading
usual, end = sys.getswitchinterval(), time.monotonic() + 2
sys.setswitchinterval(99)
threading.Event().wait(0.1)
while time.monotonic() < end: pass
sys.setswitchinterval(usual)
threading.Event().wait(0.1)"""
    assert mark("02", misbehaving(frozen))["points"] == 10


def test_a_wrong_answer_is_explained_after_an_endless_one():
    assert mark("02", misbehaving("while True: pass"))["points"] == 7
    swallows = "try: desconegut\nexcept Exception: return correcta(nom, [])"
    assert "`NameError: name 'desconegut'" in as_text(mark("02", misbehaving(swallows)))


def test_an_interrupt_stops_the_marking():
    stdout = sys.stdout
    with pytest.raises(KeyboardInterrupt):
        mark("02", misbehaving("raise KeyboardInterrupt"))
    assert sys.stdout is stdout


def test_noise_is_neither_shown_nor_punished(capfd, caplog, recwarn):
    names = misbehaving(
        "print('soroll'); print('soroll', file=sys.stderr); breakpoint(); sleep(600)\n"
        "logging.error('soroll'); warnings.warn('soroll')"
    )
    capfd.readouterr()
    assert mark("02", names)["points"] == 10
    assert (tuple(capfd.readouterr()), caplog.text, len(recwarn)) == (("", ""), "", 0)


def test_the_students_names_and_data_stay_as_they_were():
    code = """
class Diari:
    pass

crides, historial, diari = 0, {"noms": ["meu"]}, Diari()

def llistar_projectes(vistes=[]):
    global crides, nova
    crides, nova, diari.ultima = crides + 1, True, 1
    historial["noms"].append("aliè")
    vistes.append(1)
    return [{"nom": p["nom"], "estat": p["estat"]} for p in projectes()]
"""
    names = namespace(Case("01", Answer("stateful", code)))
    with nubelia.connexio_escriptura() as connection:
        connection.execute("UPDATE projectes SET nom = 'Meu' WHERE nom = 'Atlas'")
    before = copy.copy(names), nubelia.projectes(), dict(os.environ)
    threads = set(threading.enumerate())  # an earlier test's may end meanwhile
    assert mark("01", names)["points"] == 10
    assert (names, nubelia.projectes(), dict(os.environ)) == before
    assert set(threading.enumerate()) <= threads
    assert (names["historial"], vars(names["diari"])) == ({"noms": ["meu"]}, {})
    assert names["llistar_projectes"].__defaults__ == ([],)


def test_the_students_settings_are_ignored(monkeypatch):
    monkeypatch.setenv("DOCUBOT_VARIANT", "no_call")
    assert mark("01", namespace(Case("01", SOLUTION)))["points"] == 10


def test_a_bug_in_the_simulator_is_not_blamed_on_the_student(monkeypatch):
    names = namespace(Case("01", SOLUTION))
    monkeypatch.setattr("docubot.simulator.endpoint.improvise", lambda *args: 1 / 0)
    with pytest.raises(ErrorDocuBot, match="no s'han pogut executar.*ZeroDivisionError"):
        mark("01", names)


def test_marking_again_sees_the_new_code():
    names = namespace(Case("02", SOLUTION))
    assert mark("02", names)["points"] == 10
    execute("def missatge_error(nom, disponibles): return 'error'", names)
    assert mark("02", names)["points"] == 1


@pytest.fixture
def paid_server(monkeypatch):
    """A loopback socket that stands for the paid API, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "clau-de-prova")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "*")
        monkeypatch.setattr("docubot.client.TEMPS_LIMIT", 1)
        yield server


@pytest.mark.parametrize("client", ["client", "amagat[0]", "crear_client()"])
def test_no_client_makes_a_paid_call(client, paid_server, monkeypatch):
    names = misbehaving(f"assert respondre_amb_eina('com va Atlas?', client={client})")
    monkeypatch.setenv("DOCUBOT_BACKEND", "claude")
    execute("client = crear_client(); amagat = [client]", names)
    assert names["client"].base_url.port == paid_server.getsockname()[1]
    dialled = []  # seen from this side, since any other program may call a loopback port
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: dialled.append(address))
    result = mark("02", names)
    assert result["points"] == 10, as_text(result)
    assert dialled == []


def test_a_global_clients_script_and_log_are_not_used_up():
    names = misbehaving("respondre_amb_eina('hola', client=client)")
    execute("registre = []; client = crear_client(guio=['meu'], registre=registre)", names)
    assert mark("02", names)["points"] == 10
    assert names["registre"] == []
    assert names["respondre_amb_eina"]("hola", client=names["client"]) == "meu"
