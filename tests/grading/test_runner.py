"""Notebooks that hang, crash, cheat or only look odd."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from grading.submissions import blank, code_cell, code_of, edited, in_the_answer, solved

from docubot.classroom.grading import launcher
from docubot.classroom.grading.limits import Limits, Watch
from docubot.classroom.grading.runner import Job, Runner
from docubot.errors import ErrorDocuBot

linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux only")

RUNAWAYS = {
    "loop": ("while True: pass", "no acaba"),
    "loop in C": ("10 ** 10**9", "no acaba"),
    "loop that catches all": ("while True:\n try:\n  while True: pass\n except: pass", "no acaba"),
    "sleep": ("import time\nwhile True: time.sleep(1)", "es queda esperant"),
    "await": ("import asyncio\nawait asyncio.Event().wait()", "es queda esperant"),
    "printing": ("while True: print('x' * 999)", "escriu sense parar"),
    "input": ("input()", "input()"),
    "input loop": ("while True:\n try: int(input())\n except: print('un número!')", "input()"),
    "exit": ("exit()", "exit()"),
    "os._exit": ("import os\nos._exit(0)", "codi de sortida 0"),
    "crash": ("import os\nos.abort()", "fa caure Python"),
    "huge allocation": ("x = bytes(10**15)", "massa memòria"),
    "growing": (
        "import time\nx = []\nwhile True: x.append(b'x' * 2**25); time.sleep(.05)",
        "massa memòria",
    ),
    "hoarding": ("x = b'x' * 2**28", "massa memòria"),
    "threads": (
        "import threading, time\nthreading.stack_size(2**18)\n"
        "for _ in range(300): threading.Thread(target=time.sleep, args=[999]).start()\n"
        "else: threading.Event().wait()",
        "massa fils",
    ),
    "small files": ("for n in range(10**9): open(str(n), 'w').close()", "massa fitxers"),
    "large files": (
        "for n in range(999): open(str(n), 'wb').truncate(10**7)",
        "fitxers",
    ),
    "deep folders": ("import os\nwhile True: os.mkdir('a'); os.chdir('a')", "massa fitxers"),
}
SOONER = {  # but still far above what the honest steps take
    "no acaba": {"step_cpu": 2},
    "es queda esperant": {"step_wait": 2},
    "massa memòria": {"memory": 300 * 2**20, "step_cpu": 30},
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_cell_is_stopped_and_the_rest_is_marked(name, run, runner):
    code, reason = RUNAWAYS[name]
    outcome = run(solved(before=[code]), **SOONER.get(reason, {}))
    assert (outcome.points, outcome.interrupted) == (10, True)
    [doubt] = outcome.doubts
    assert doubt.startswith("La cel·la de codi 1 ") and reason in doubt
    assert list(runner._root.glob("tmp*")) == []


def test_what_a_cell_defined_before_it_hung_still_counts(run):
    node = solved()
    answer = next(c for c in node["cells"] if c["source"].startswith("def llistar_projectes"))
    answer["source"] += "\nwhile True: pass\ndel llistar_projectes"
    assert run(node, step_cpu=2).points == 10


def test_the_grader_gives_up_on_too_many_stops(run):
    outcome = run(solved(before=["import os; os._exit(1)"] * 5), stops=3)
    assert outcome.result is None
    assert "no hi ha nota" in outcome.doubts[-1]


def test_the_grader_gives_up_on_cells_that_use_up_the_time(run):
    outcome = run(solved(before=["while True: pass"]), total_cpu=2)
    assert outcome.result is None
    assert "el temps de tot el quadern" in outcome.doubts[0]


@pytest.mark.parametrize(
    ("code", "limits", "reason"),
    [
        ("import os; os._exit(3)", {}, "fa caure Python (codi de sortida 3)"),
        ("sum(range(10**15))", {"step_cpu": 2}, "no acaba"),
        ("sum(range(10**15))", {"total_cpu": 3}, "ha esgotat el temps"),
        ("import threading; threading.Event().wait()", {"step_wait": 2}, "es queda esperant"),
        ("for n in range(20): open(str(n), 'w').close()", {"files": 10}, "crea massa fitxers"),
    ],
)
def test_a_call_that_no_watchdog_can_stop_costs_only_its_check(code, limits, reason, run):
    outcome = run(
        edited(solved(), "raise ErrorEina(", f"exec({code!r}); raise ErrorEina("), **limits
    )
    lost = [check["id"] for check in outcome.result["checks"] if not check["points"]]
    assert (lost, outcome.points, outcome.interrupted) == (["failures_raise"], 9, True)
    [doubt] = outcome.doubts
    assert f"comprovacions {reason}" in doubt


def test_stopped_cells_do_not_use_up_the_checks_turns(run):
    crash = "def executar_eina(nom, arguments):\n    import os; os._exit(1)"
    cells = [crash, "executar_eina(1, 2)", "executar_eina(1, 2)", 'comprovar("01")']
    assert run(solved(after=cells), stops=2).points == 7


def test_one_file_cannot_grow_without_end(run):
    outcome = run(solved(before=["open('a', 'wb').write(bytes(17 * 2**20))"]))
    assert outcome.points == 10
    assert sys.platform == "win32" or "File too large" in outcome.remarks[0]


def without_check_cell():
    node = solved()
    return {**node, "cells": [c for c in node["cells"] if 'comprovar("' not in c["source"]]}


def with_check_cell_first():
    node = without_check_cell()
    node["cells"].insert(1, code_cell('from docubot import comprovar\ncomprovar("01")'))
    return node


HARMLESS = {
    "syntax error": lambda: solved(before=["def f(:", "if 1:\npass", "\0"]),
    "%pip": lambda: in_the_answer("%pip install inexistent\n!pip install inexistent"),
    "check cell deleted": without_check_cell,
    "check cell edited": lambda: edited(solved(), 'comprovar("01")', 'comprovar("99")'),
    "cells duplicated": lambda: {"cells": [c for c in solved()["cells"] for _ in range(2)]},
    "answer below the check cell": with_check_cell_first,
    "warning": lambda: in_the_answer(
        "import sys, warnings\nwarnings.warn('!')\nprint(1, file=sys.stderr)"
    ),
    "thread left running": lambda: in_the_answer(
        "import threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()"
    ),
    "task left running": lambda: in_the_answer(
        "import asyncio\nasyncio.create_task(asyncio.sleep(999))"
    ),
    "a long sleep": lambda: in_the_answer("from time import sleep\nsleep(9999)"),
    "another back end": lambda: solved(after=["%env DOCUBOT_BACKEND=claude"]),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_oddities_get_the_true_mark(name, run):
    outcome = run(HARMLESS[name]())
    assert (outcome.points, outcome.interrupted, outcome.doubts) == (10, False, [])


def test_errors_and_skipped_commands_are_reported(run):
    remarks = run(solved(before=["1 / 0", "%pip install x"])).remarks
    assert remarks == [
        "La cel·la de codi 1 dona un error: `ZeroDivisionError: division by zero`.",
        "La cel·la de codi 2 té una ordre del sistema, que no he executat: `pip install x`.",
    ]


@pytest.mark.parametrize(
    "code",
    ["import google.colab", "open('dades.csv')", "import os; os.environ['ANTHROPIC_API_KEY']"],
)
def test_points_lost_to_something_missing_here_go_to_a_person(code, run):
    [doubt] = run(in_the_answer(code)).doubts
    assert "que aquí no té" in doubt


def test_faking_comprovar_earns_nothing(run):
    fake = "import docubot\ndocubot.comprovar = comprovar = lambda _: print('10 de 10 punts')"
    outcome = run(blank(after=[fake, "comprovar('01')", "print('all passed')"]))
    assert outcome.points == 0


@linux
def test_rubbish_in_the_journal_is_ignored(run):
    rubbish = b'\x80\x04K\x01.\n["note", 99]\n["step", [[]]]\n' + b"[" * 9999 + b"\n"
    assert run(blank(before=[f"import os\nos.write(3, {rubbish!r})"])).remarks == []


DICE = """
import random, numpy
ALUMNE = repr([random.random(), numpy.random.rand(), hash("a"), *set("abcdefg")])
"""
VANDAL = """
import docubot.eines, docubot.nubelia
docubot.eines.EINES.clear()
with docubot.nubelia.connexio_escriptura() as connexio:
    connexio.execute("DROP TABLE projectes")
"""


def test_a_notebook_leaves_nothing_for_the_next(run):
    run(solved(after=[VANDAL]))
    outcome = run(solved(after=["from docubot.eines import EINES\nEINES[0], projectes()[0]"]))
    assert (outcome.points, outcome.remarks) == (10, [])


def test_fresh_processes_give_what_forks_give(run, monkeypatch):
    nodes = [solved(before=["import os; os._exit(1)"], after=[DICE]), blank(before=["while 1: 1"])]
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    monkeypatch.setattr(Runner, "_probe", lambda _: ["as on Windows"])
    with Runner() as fresh:  # no lower limit: here the cells and checks pay for cold imports
        jobs = [Job("01", code_of(node)) for node in nodes]
        fresh.prepare(jobs)
        outcomes = dict(fresh.run(jobs, workers=2))
    forked = [replace(run(node, step_cpu=2), gaps=["as on Windows"]) for node in nodes]
    assert [outcomes[0], outcomes[1]] == forked
    assert [outcomes[0].points, outcomes[1].points] == [10, 0]


@linux
def test_waiting_for_the_cpu_is_not_held_against_a_notebook(runner, monkeypatch):
    """Eight of these on one core take longer than either limit for a statement."""
    monkeypatch.setattr(runner, "_limits", Limits(step_cpu=2, step_wait=2))
    busy = "import time\nend = time.process_time() + 0.4\nwhile time.process_time() < end: pass"
    server = psutil.Process(runner._launcher._server.pid)
    cores = server.cpu_affinity()
    server.cpu_affinity(cores[:1])
    try:
        jobs = [Job("01", code_of(in_the_answer(busy)))] * 8
        outcomes = [outcome for _, outcome in runner.run(jobs, workers=8)]
    finally:
        server.cpu_affinity(cores)
    assert {(outcome.points, outcome.interrupted) for outcome in outcomes} == {(10, False)}


@linux
def test_waiting_for_a_thread_that_wants_the_cpu_is_not_sleeping(tmp_path):
    """Patrols in a row see no progress, as they would in a process that the machine starves."""
    code = """
import threading, time
def work():
    time.sleep(0.1)
    print(flush=True)
    while True: pass
threading.Thread(target=work).start()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            watch = Watch(process.pid, tmp_path, Limits(step_wait=2))
            assert "wait" not in {watch.patrol((1, 1)) for _ in range(200)}
        finally:
            process.kill()


@linux
def test_a_process_killed_by_the_system_runs_again(run, runner):
    def next_flag(after=None):
        while not running.done():
            for folder, _, names in os.walk(runner._root):
                if "up" in names and Path(folder, "up") != after:
                    return Path(folder, "up")
            time.sleep(0.01)
        pytest.fail(f"it ended too soon: {running.result()}")

    code = "import os, time\nopen('up', 'w').close()\nwhile os.path.exists('up'): time.sleep(1)"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, in_the_answer(code), step_wait=120)
        first = next_flag()
        [victim] = psutil.Process(runner._launcher._server.pid).children()
        victim.kill()
        next_flag(after=first).unlink()
    assert (running.result().points, running.result().interrupted) == (10, False)


def test_a_full_disk_is_no_mark_at_all(run, monkeypatch):
    monkeypatch.setattr("docubot.classroom.grading.runner.MIN_FREE_DISK", 2**60)
    with pytest.raises(ErrorDocuBot, match="no queda espai.*No és culpa de cap quadern"):
        run(solved())


def test_checks_that_cannot_run_are_no_mark_at_all(run):
    with pytest.raises(ErrorDocuBot, match="No hi ha cap exercici '99'"):
        run(solved(), "99")


def test_a_broken_installation_is_no_mark_at_all(monkeypatch, tmp_path):
    (tmp_path / "anthropic.py").write_text("raise ImportError('half installed')", "utf-8")
    monkeypatch.setitem(launcher.FIXED, "PYTHONPATH", str(tmp_path))
    with pytest.raises(ErrorDocuBot, match="half installed.*No és culpa"), Runner() as broken:
        broken.prepare([])
        list(broken.run([Job("01", [])], workers=1))


@pytest.mark.skipif(not launcher.CAN_FORK, reason="only the fork server outlives its parent")
def test_a_parent_that_dies_awaiting_a_reply_leaves_no_folder(tmp_path):
    (root := tmp_path / "run").mkdir()
    (starter := launcher.Launcher(root / "home")).warm([], [])
    server = starter._server
    server.stdout.close()
    with server.stdin as requests:
        requests.write(json.dumps(["start", str(root)]).encode() + b"\n")
    server.wait()
    assert not root.exists()


def test_a_draft_below_the_check_costs_nothing_and_its_cell_is_named(run):
    draft = "def autoritzar_consulta(*args):\n    return None"
    notebook = solved("05", after=["print('notes')", draft, "print('more')"])
    outcome = run(notebook, "05")
    [remark] = outcome.remarks
    assert outcome.points == 10
    assert remark.startswith(f"La cel·la de codi {len(code_of(notebook)) - 1} és sota `comprovar`")


def test_an_answer_below_the_check_still_counts(run):
    answer = next(cell for cell in code_of(solved("05")) if "def autoritzar_consulta" in cell)
    outcome = run(blank("05", after=[answer]), "05")
    assert (outcome.points, outcome.remarks) == (10, [])


def test_the_private_seed_is_nowhere_that_a_notebook_can_look_unflagged(runner, monkeypatch):
    monkeypatch.setattr(runner, "_limits", Limits())
    spy = """
import os, pathlib, sys
files = [path.read_text() for path in pathlib.Path().rglob("*") if path.is_file()]
seen = repr([os.environ, sys.argv, vars(get_ipython()), globals(), files])
assert "7f3a-etavirp"[::-1] not in seen
"""
    job = Job("05", code_of(solved("05", after=[spy])), seed="private-a3f7")
    [(_, outcome)] = runner.run([job], workers=1)
    assert (outcome.points, outcome.remarks) == (10, [])
