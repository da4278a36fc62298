import io
import os
import select
import subprocess
import sys

import pytest

from docubot import agent, nubelia
from docubot.cli import main
from docubot.client import crear_client
from docubot.guio import crida, fallada, torn

CANCEL = crida("cancellar_subscripcio")


@pytest.fixture
def ask(monkeypatch, capsys):
    def ask(script, question="?", typed="", terminal=False):
        monkeypatch.setattr(agent, "crear_client", lambda: crear_client(guio=script))
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: terminal, raising=False)
        code = main(["ask", question])
        return code, "".join(capsys.readouterr())

    return ask


def cancelled():
    return nubelia.subscripcio()["estat"] != "activa"


def test_it_shows_each_step_and_loads_nothing_heavy():
    question = "el meu projecte Atlas supera el límit de tasques del meu pla?"
    command = [sys.executable, "-X", "importtime", "-m", "docubot", "ask", question]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.startswith("Respon el simulador")
    assert "→ cercar_documentacio" in done.stdout
    assert '→ consultar_projecte {"nom":"Atlas"}' in done.stdout
    assert all(fact in done.stdout.split("\n\n")[-1] for fact in ("57", "50", "plans.md"))
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "anthropic" in loaded
    heavy = ("pandas", "ipywidgets", "pytest", "_pytest", "IPython", "ipykernel", "jupyter", "nbf")
    assert [name for name in loaded if name.startswith(heavy)] == []


@pytest.mark.parametrize(
    ("typed", "done"),
    [("s\n", True), (" SÍ\n", True), ("\n", False), ("sí?\n", False), ("", False)],
)
def test_only_a_clear_yes_confirms(ask, typed, done):
    code, shown = ask([CANCEL, "Fi."], typed=typed, terminal=True)
    assert shown.index("Cancel·lar el pla Equip") < shown.index("Ho confirmes?")
    assert (code, cancelled(), shown.count("→")) == (0, done, 1)


def test_a_piped_yes_is_refused(ask):
    code, shown = ask([CANCEL, "Fi."], typed="s\n")
    assert "No hi ha cap terminal" in shown
    assert (code, cancelled()) == (1, False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
def test_a_real_terminal_can_confirm():
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "docubot", "ask", "cancel·la la meva subscripció"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal) as process:
        os.write(keyboard, b"s\n")
        assert process.wait(60) == 0
    shown = b""
    while "✓".encode() not in shown and select.select([keyboard], [], [], 1)[0]:
        shown += os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert '✓ cancellar_subscripcio {"estat":"cancel·lada"' in shown.decode(errors="replace")


def test_control_characters_never_reach_the_terminal(ask):
    hostile = "a\x1b[2J\x9b\x07\x08\u202eb\rc"
    script = [torn(crida("crear_tiquet", titol=hostile), crida("consultar_projecte", nom=hostile))]
    _, shown = ask([*script, f"{hostile}\nfi"])
    assert shown.replace("\n", "").isprintable()
    assert "a\\x1b[2J" in shown
    assert shown.endswith("\nfi\n")


def test_a_write_is_still_reported_when_the_api_then_fails(ask):
    code, shown = ask([crida("crear_tiquet", titol="Lent"), *[fallada(529)] * 3])
    assert code == 2
    assert "Ja s'ha executat crear_tiquet" in shown


def test_a_cut_off_answer_is_a_failure(ask):
    assert ask([torn("Doncs", stop_reason="max_tokens")])[0] == 1


@pytest.mark.parametrize(("question", "why"), [(" ", "buida"), ("a" * 10_001, "massa llarga")])
def test_a_bad_question_costs_no_request(ask, question, why):
    code, shown = ask([], question)
    assert (code, why in shown, "Respon" in shown) == (2, True, False)
