"""What nbval, which compares every stored output, does not check."""

import json
import re
from contextlib import ExitStack

import httpx2
import nbformat
import pytest
import unix_sockets
from lessons import LESSONS, ROOT, run_all
from loopback import serve
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from docubot import MODEL
from docubot.guio import crida, torn
from docubot.simulator import Simulator

STORED = [*LESSONS, *sorted(ROOT.glob("solutions/*.ipynb"))]
EVERY = [*STORED, *sorted(ROOT.glob("exercises/*.ipynb"))]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


@each(STORED)
def test_every_cell_ran_once_in_order_and_none_opts_out(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not re.search(r"NBVAL_|nbval-|raises-exception", path.read_text("utf-8"))


@each(EVERY)
def test_no_machine_path_is_stored(path):
    machine_path = r"site-packages|/home/|/root/|/Users/|/tmp/|[A-Z]:\\\\|" + re.escape(f"{ROOT}/")
    assert not re.findall(machine_path, path.read_text("utf-8"))


@each(EVERY)
def test_links_resolve_and_images_have_alt_text(path):
    prose = "\n".join(cell.source for cell in cells(path, "markdown"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []
    assert not re.findall(r"!\[\s*\]\(|<img(?![^>]*\balt=\"[^\"])", prose)


@each(STORED)
def test_no_output_is_a_picture_since_jupyter_gives_it_no_alt_text(path):
    data = [output.get("data", {}) for cell in cells(path, "code") for output in cell.outputs]
    assert [kind for bundle in data for kind in bundle if kind.startswith("image/")] == []
    assert not re.findall("<img|<svg", "".join(bundle.get("text/html", "") for bundle in data))


def test_lesson_08_can_be_replayed_with_a_refusal_as_it_invites():
    notebook = nbformat.read(ROOT / "notebooks/08_escriptures.ipynb", as_version=4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    [at] = [n for n, source in enumerate(code) if "la_laia_accepta = True" in source]
    again = [code[at - 1], code[at].replace("= True", "= False"), "nubelia.subscripcio()['estat']"]
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in code[: at + 1] + again]
    NotebookClient(notebook).execute()
    assert "no_autoritzat" in notebook.cells[-2].outputs[0].data["text/plain"]
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "'activa'"


@each(LESSONS)
def test_a_lesson_survives_a_model_that_makes_no_call(path, monkeypatch):
    monkeypatch.setenv("DOCUBOT_VARIANT", "no_call")
    errors, shown = run_all(path)
    assert errors == []
    assert "Respon el simulador" in shown


@each(LESSONS)
def test_a_lesson_survives_a_livelier_model_behind_http(path, monkeypatch):
    with serve(Simulator(variant="thinking,preamble,parallel,wording,silent")) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        errors, shown = run_all(path)
    assert errors == []
    assert "Respon el servidor 127.0.0.1" in shown


def careless(turn):
    """Like a local server: it checks nothing, ignores `tool_choice`, and cannot count tokens."""

    def handler(request):
        if request.url.path != "/v1/messages":
            return httpx2.Response(404, text="404 page not found")
        body = json.loads(request.content)
        question = {"role": "user", "content": str(len(body["messages"]))}
        plain = {"model": MODEL, "max_tokens": 99, "messages": [question]}
        plain["stream"] = body.get("stream", False)
        reply = Simulator([turn(body)])(httpx2.Request("POST", request.url, json=plain))
        if plain["stream"]:
            return reply
        message = reply.json()
        usage = {"input_tokens": 9, "output_tokens": 9}
        odd = {"model": "petit", "content": message["content"] or None, "usage": usage}
        return httpx2.Response(200, json=message | odd)

    return handler


def calls_for_ever(body):
    names = [tool["name"] for tool in body.get("tools", [])]
    calls = [crida(name, inventat=7) for name in [*names[:1], "inventada"]]
    return torn(*calls) if names else '{"categoria": "cap"}'


CARELESS = {"mute": lambda _: torn(stop_reason="end_turn"), "calls_for_ever": calls_for_ever}


@each(LESSONS)
@pytest.mark.parametrize("model", CARELESS)
def test_a_lesson_explains_whatever_a_careless_server_sends(model, path, monkeypatch):
    with serve(careless(CARELESS[model])) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        monkeypatch.setenv("DOCUBOT_MODEL", "petit")
        assert run_all(path)[0] == []


@pytest.mark.parametrize(
    ("number", "said"), [("01", "claude-sonnet-5-6, en dòlars"), ("05", "any   Error 400")]
)
def test_a_lesson_tells_the_truth_about_a_current_sonnet(number, said, monkeypatch):
    monkeypatch.setenv("DOCUBOT_MODEL", "claude-sonnet-5-6")
    faults, shown = run_all(next(path for path in LESSONS if path.name.startswith(number)))
    assert faults == []
    assert said in shown


@pytest.mark.parametrize(
    ("reply", "start"),
    [
        (None, "No puc connectar amb el servidor 127.0.0.1"),
        (httpx2.Response(503), "El servidor ara no pot respondre"),
        (httpx2.Response(200, html="<h1>Hola</h1>"), "El servidor respon, però no parla l'API"),
    ],
)
def test_a_server_that_fails_gives_a_cell_one_catalan_line(reply, start, monkeypatch):
    notebook = nbformat.read(ROOT / "notebooks/01_el_model_decideix.ipynb", as_version=4)
    with ExitStack() as stack, pytest.raises(CellExecutionError):
        monkeypatch.setenv("DOCUBOT_BACKEND", stack.enter_context(serve(lambda _: reply))[0])
        if reply is None:
            stack.close()
        NotebookClient(notebook).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    [error] = [output for output in outputs if output.output_type == "error"]
    [line] = error.traceback
    assert line.startswith(start)


@pytest.mark.skipif(unix_sockets.TRANSPORT != "ipc", reason="Windows has no Unix sockets for this")
def test_kernels_in_tests_do_not_compete_for_ports():
    cell = nbformat.v4.new_code_cell(
        "import ipykernel; print(ipykernel.get_connection_info(unpack=True)['transport'])"
    )
    [cell] = NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute().cells
    assert cell.outputs[0].text == "ipc\n"
