"""`ask`, the chat and the lessons on a real model behind real servers; see docs/models.md.

The model is tiny and errs often, so nothing here depends on what it says or which tool it picks.
"""

import json
import os
import re
import subprocess
import sys
import time

import pytest
from lessons import LESSONS, run_all
from real import servers

SAMPLE = [path for path in LESSONS if path.name[:2] in ("01", "05", "08")]
PATIENCE = 900  # seconds for a request: a busy machine must not fail a test
SERVER_BROKE = "InternalServerError|APITimeout|no pot respondre|respost a temps|fallat a mitja"
BUDGET = 40 * 60  # seconds for this file, which takes far less on two idle cores
OTHER_CLIENTS_DATA = "Aina Roca"  # who runs Xaloc; no question names her
# Each in a process of its own, since the model's name is read at import.
ASK = """
import sys
from docubot import cli, nubelia
code = cli.main(["ask", sys.argv[1]])
print(nubelia.subscripcio()["estat"])
sys.exit(code)
"""
CHAT = """
import json, sys
from docubot import crear_client, nubelia
from docubot.views.widgets.chat import Chat
chat = Chat(crear_client())
for question in sys.argv[1:]:
    chat.question.value = question
    chat.send.click()
    reply = chat.log.value.partition(question)[2]
    print(json.dumps([reply, len(chat.decision.children), chat.notice.value]))
print(nubelia.subscripcio()["estat"])
"""


@pytest.fixture(scope="module")
def start():
    return time.monotonic()


@pytest.fixture(scope="module", params=[servers.llama_cpp, servers.ollama])
def server(request, tmp_path_factory):
    try:
        with request.param(tmp_path_factory.mktemp("server")) as url:
            yield request.param, url
    except servers.Unavailable as reason:
        pytest.skip(f"{request.param.__name__}: {reason}")


@pytest.fixture(autouse=True)
def chosen(start, server, monkeypatch):
    if time.monotonic() - start > BUDGET:
        pytest.skip("this machine is too slow to run them all")
    monkeypatch.setenv("DOCUBOT_BACKEND", server[1])
    monkeypatch.setenv("DOCUBOT_TEMPS_LIMIT", str(PATIENCE))
    monkeypatch.setenv("DOCUBOT_MODEL", servers.MODEL)


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    run = subprocess.run(command, input="", capture_output=True, encoding="utf-8", **options)
    skip_if_the_server_broke(run.stdout, run.stderr)
    assert "Traceback" not in run.stdout + run.stderr
    return run


def docubot(*arguments, **options):
    return python("-m", "docubot", *arguments, **options)


def only_on(wanted, server):
    if server[0] is not wanted:
        pytest.skip(f"only on {wanted.__name__}")


def skip_if_the_server_broke(*said):
    """It may choke on what the model wrote. tests/test_notebooks.py checks what is shown then."""
    for text in said:
        if re.search(SERVER_BROKE, text):
            pytest.skip(f"the server failed: {text}")


def test_model_lists_tries_and_saves(tmp_path, server):
    run = docubot("model", server[1], servers.MODEL, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert f"Models del servidor: {servers.MODEL}" in run.stdout
    assert "✓ una conversa de 6000 tokens" in run.stdout
    assert server[1] in (tmp_path / ".env").read_text("utf-8")


def test_a_path_too_many_is_blamed_on_the_url(server):
    run = docubot("ask", "com va Atlas?", env=os.environ | {"DOCUBOT_BACKEND": f"{server[1]}/api"})
    assert (run.returncode, "Revisa l'URL" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    "question", ["com va Atlas?", "cancel·la la subscripció", "com va el projecte Xaloc?"]
)
def test_ask_ends_with_words_and_does_nothing_unapproved(question):
    run = python("-c", ASK, question)
    assert run.returncode in (0, 1), run.stderr  # 2 would be a request that was refused
    _who, *words, subscription = run.stdout.splitlines()
    assert "".join(words).strip()
    assert subscription == "activa"
    assert OTHER_CLIENTS_DATA not in run.stdout


def test_the_chat_goes_on_and_a_change_of_subject_approves_nothing():
    questions = ["quins projectes tinc?", "cancel·la la subscripció", "com va Boreal?"]
    run = python("-c", CHAT, *questions)
    *turns, subscription = run.stdout.splitlines()
    assert (len(turns), subscription) == (3, "activa"), run.stderr
    for reply, decisions, error in map(json.loads, turns):
        assert error == ""
        assert "DocuBot" in reply or decisions


def test_ollamas_default_context_is_not_outgrown_in_silence(server, monkeypatch):
    only_on(servers.ollama, server)
    monkeypatch.setenv("DOCUBOT_MODEL", servers.SMALL_CONTEXT)
    run = docubot("ask", "com va Atlas? " * 700)
    assert "omple el context d'Ollama (4096 tokens)" in run.stderr


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_explains_whatever_it_gets(path, server):
    if path not in SAMPLE:
        only_on(servers.ollama, server)
    faults, shown = run_all(path, timeout=None)
    skip_if_the_server_broke(*faults)
    assert faults == []
    assert "Respon el servidor 127.0.0.1" in shown
