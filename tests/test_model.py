"""`docubot model`, against loopback servers that stand for Claude and for local ones."""

import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from dotenv import dotenv_values
from loopback import serve

from docubot import MODEL, crear_client, respondre_amb_eina
from docubot.cli import main
from docubot.guio import crida, fallada, torn
from docubot.simulator import Simulator
from docubot.views import probes

ATLAS, WHITE = crida("consultar_projecte", nom="Atlas"), crida("pintar", color="blanc")
FAITHFUL = [ATLAS, WHITE, "Bé.", WHITE, '{"color": "blanc"}', "one"]
CARELESS = [ATLAS, ATLAS, ATLAS, crida("pintar", color="vermell"), "Molt bé!", "one"]
ENV = Path(".env")


@pytest.fixture
def choose(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DOCUBOT_BACKEND")

    def run(*arguments, typed=""):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", os.environ.copy())
            patch.setattr(sys, "stdin", io.StringIO(typed))
            return main(["model", *arguments]), "".join(capsys.readouterr())

    return run


def local(script, *names, context=None):
    """A server that plays a script whatever it is asked, and reads `context` tokens at most."""
    simulator = Simulator(script, aliases=dict.fromkeys(names, MODEL))

    def handler(request):
        response = simulator(request)
        if context and (message := response.json()).get("usage"):
            message["usage"]["input_tokens"] = min(context, message["usage"]["input_tokens"])
            return httpx2.Response(200, json=message)
        return response

    return serve(handler, {"/v1/models": {"data": [{"id": name} for name in names] or None}})


def signs(said):
    return "".join(line[2] for line in said.splitlines() if line.startswith("  "))


def test_a_servers_only_model_is_tried_and_saved(choose):
    with local(FAITHFUL, "petit:1b") as (url, received):
        code, said = choose(url + "/v1/")
    assert (code, signs(said), len(received)) == (0, "✓" * 6, probes.REQUESTS)
    assert dotenv_values(ENV) == {"DOCUBOT_MODEL": "petit:1b", "DOCUBOT_BACKEND": url}
    assert sum(len(request.content) for request in received) / 2 < probes.MAX_INPUT


def test_what_a_server_ignores_is_said(choose):
    with local(CARELESS, "petit", context=4096) as (url, _):
        code, said = choose(url)
    assert (code, signs(said)) == (0, "✓✗✗✗✗✗")
    assert "només n'ha llegit 4096" in said


def test_a_model_that_never_calls_proves_nothing_about_the_server(choose):
    with local(["Hola"] * 6, "petit") as (url, _):
        assert signs(choose(url)[1]) == "✗✗??✗✓"


@pytest.mark.parametrize(
    ("models", "path", "name", "cause"),
    [
        (["a", "b"], "", [], "Models del servidor: a, b."),
        ([], "", [], "ollama pull"),
        (["a"], "", ["b"], "no coneix el model"),
        (["a"], "/api", [], "Revisa l'URL"),
        (["a", "\x1b[2J"], "", [], r"\x1b[2J"),
    ],
)
def test_a_choice_that_does_not_work_changes_nothing(choose, models, path, name, cause):
    ENV.write_text("DOCUBOT_BACKEND=simulador\n")
    with local(FAITHFUL, *models) as (url, _):
        code, said = choose(url + path, *name)
    assert (code, ENV.read_text()) == (2, "DOCUBOT_BACKEND=simulador\n")
    assert cause in said


@pytest.mark.parametrize(
    "saved",
    [
        "# meu\nALTRE='a b'\nDOCUBOT_BACKEND=claude\nDOCUBOT_MODEL=petit",
        "\ufeffDOCUBOT_MODEL=petit\r\n# meu\r\nexport DOCUBOT_BACKEND = claude\r\nALTRE='a b'\r\n",
    ],
)
def test_going_back_forgets_the_model_and_keeps_the_other_lines(choose, saved, monkeypatch):
    path = ENV.resolve()
    path.write_bytes(saved.encode())
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    assert choose("Simulador")[0] == 0
    assert {"# meu", "ALTRE='a b'"} <= set(path.read_text("utf-8").splitlines())
    values = dotenv_values(path, encoding="utf-8-sig")
    assert (values["DOCUBOT_BACKEND"], values["DOCUBOT_MODEL"]) == ("simulador", "")
    assert "Respon el simulador" in choose()[1]


def test_another_programs_file_in_a_folder_above_is_left_alone(choose, monkeypatch):
    above = ENV.resolve()
    above.write_text("ALTRE=1\n")
    Path("curs").mkdir()
    monkeypatch.chdir("curs")
    choose("simulador")
    assert (above.read_text(), dotenv_values(ENV)["DOCUBOT_BACKEND"]) == ("ALTRE=1\n", "simulador")


def course(*marks):
    """A course folder with these files, and the folder of its notebooks."""
    for mark in map(Path, marks):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
    notebooks = Path(marks[-1]).with_name("notebooks").resolve()
    notebooks.mkdir()
    return notebooks


CHECKOUT = "start.py", "docubot/__init__.py", "el_meu_curs/.originals.json"
HANDOUT = "start.py", ".docubot/start.py", "el_meu_curs/.originals.json"
INIT = (".originals.json",)


@pytest.mark.parametrize("marks", [CHECKOUT, HANDOUT, INIT])
def test_a_choice_made_deep_in_the_course_goes_in_its_one_file(choose, monkeypatch, marks):
    top = Path.cwd()
    monkeypatch.chdir(course(*marks))
    assert choose("simulator")[0] == 0
    assert list(top.rglob(".env")) == [top / ".env"]
    assert dotenv_values(top / ".env")["DOCUBOT_BACKEND"] == "simulador"


@pytest.mark.parametrize("second", ["el_meu_curs/.env", "el_meu_curs/notebooks/.env"])
def test_a_second_file_does_not_keep_the_notebooks_on_claude(choose, monkeypatch, second):
    notebooks = course(*CHECKOUT)
    Path(second).write_text("DOCUBOT_BACKEND=claude\nANTHROPIC_API_KEY=sk-secret\n")
    assert str(Path(second)) in choose("simulador")[1]
    monkeypatch.chdir(notebooks)
    assert "Respon el simulador" in choose()[1]


@pytest.mark.parametrize(
    ("marks", "command"),
    [
        (CHECKOUT, "python start.py model"),
        (HANDOUT, "python start.py model"),
        (INIT, "docubot model"),
        (("start.py", "curs/.originals.json"), "docubot model"),  # another program's start.py
    ],
)
def test_advice_names_the_command_that_this_user_has(choose, monkeypatch, marks, command):
    monkeypatch.chdir(course(*marks))
    assert f"`{command}`" in respondre_amb_eina("xyzzy plugh", client=crear_client(guio=[]))
    assert f"«{command}»" in choose("simulador", "inventat")[1]
    monkeypatch.setenv("DOCUBOT_BACKEND", "claude")
    assert f"«{command} claude»" in choose()[1]


def test_a_reply_that_is_cut_off_is_not_blamed_on_the_server(choose):
    with local([torn("Mm", stop_reason="max_tokens")] * 5, "petit") as (url, _):
        said = choose(url)[1]
    assert signs(said) == "?????✓"
    assert "s'ha tallat" in said
    assert "ignora" not in said


@pytest.mark.parametrize(
    ("page", "options", "added"),
    [
        ("/api/version", {}, {"thinking": {"type": "disabled"}}),
        ("/props", {}, {"chat_template_kwargs": {"enable_thinking": False}}),
        ("/api/version", {"thinking": {"type": "adaptive"}}, {}),
        ("/another/server", {}, {}),
    ],
)
def test_a_local_model_is_told_not_to_think_unless_asked(monkeypatch, page, options, added):
    request = {"model": "petit", "max_tokens": 9, "messages": [], **options}
    reply = httpx2.Response(200, json={"content": []})
    with serve(lambda _: reply, {page: {"some": "json"}}) as (url, received):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        crear_client().messages.create(**request)
    assert json.loads(received[0].content) == request | added


def test_a_variable_that_would_hide_the_choice_is_named(choose, monkeypatch):
    monkeypatch.setenv("DOCUBOT_MODEL", "petit")
    assert "la variable d'entorn DOCUBOT_MODEL" in choose("simulador")[1]


@pytest.fixture
def claude(monkeypatch):
    with local(FAITHFUL, MODEL) as (url, received):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("NO_PROXY", "*")
        yield received


@pytest.mark.parametrize(("answer", "requests"), [("s\n", 6), ("\n", 0), ("no\n", 0), ("", 0)])
def test_paid_requests_are_priced_and_need_a_yes(choose, claude, answer, requests):
    code, said = choose("claude", typed=f"sk-secret\n{answer}")
    assert (code, len(claude)) == (0, requests)
    assert "6 peticions: com a molt 0,009 dòlars" in said
    assert "sk-secret" not in said
    assert dotenv_values(ENV)["ANTHROPIC_API_KEY"] == "sk-secret"
    assert os.name == "nt" or stat.S_IMODE(ENV.stat().st_mode) == 0o600


def test_a_key_of_the_environment_is_used_and_not_copied(choose, claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-secret")
    assert choose("claude", typed="\ns\n")[0] == 0
    assert claude[0].headers["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in ENV.read_text()


@pytest.mark.parametrize("typed", ["", "\n", "«sk-secret»\n", "sk secret\n"])
def test_what_is_no_key_is_refused(choose, claude, typed):
    code, said = choose("claude", typed=typed)
    assert (code, ENV.exists(), "Cal una clau" in said) == (2, False, True)


def test_a_refused_key_is_not_saved(choose, monkeypatch):
    with serve(Simulator([fallada(401)]), {"/v1/models": httpx2.Response(401)}) as (url, received):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("NO_PROXY", "*")
        code, said = choose("claude", typed="sk-dolenta\ns\n")
    assert (code, ENV.exists(), received) == (2, False, [])
    assert "no accepta la clau" in said


def test_a_local_server_is_not_sent_the_saved_key(choose):
    ENV.write_text("ANTHROPIC_API_KEY=sk-secret\n")
    with local(FAITHFUL, "petit") as (url, received):
        choose(url)
    assert "sk-secret" not in json.dumps([dict(request.headers) for request in received])


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_does_not_echo_the_key(choose, claude):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "docubot", "model", "claude"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(command, start_new_session=True, **streams) as process:
        os.close(theirs)  # so that reading fails, and does not hang, if the command dies
        screen = b""
        for prompt, typed in [(b"): ", b"sk-secret\n"), (b"[s/N] ", b"n\n")]:
            while prompt not in screen:
                assert (more := os.read(ours, 1024))
                screen += more
            os.write(ours, typed)
    os.close(ours)
    assert (process.returncode, b"sk-secret" in screen) == (0, False)
    assert dotenv_values(ENV)["ANTHROPIC_API_KEY"] == "sk-secret"
