"""What a person waits for: Run All, each widget's actions, `init` and `book`.

    python benchmarks/interactive.py [lessons] [widgets] [commands]

Every figure is the best of a few runs on the simulator, beside a peer timed in the same run.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
RUNS = 3
LIBRARIES = ["anthropic", "ipywidgets", "matplotlib.pyplot", "mcp", "pandas", "pytest", "tqdm"]
COPIES = 7  # the large course: 7 x 14 lessons is as many as two digits can number


def best(action, runs=RUNS):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def heading(title, peer):
    print(f"\n{title:<46}{'ms':>9}{'peer ms':>9}{'ratio':>7}   peer: {peer}")


def report(name, ours, peer):
    print(f"{name:<46}{1000 * ours:9.1f}{1000 * peer:9.1f}{ours / peer:7.2f}", flush=True)


def run_all(sources):
    """Seconds from the first cell to the last, in a started kernel; and the libraries loaded."""
    probe = f"import sys; print(*(name for name in {LIBRARIES} if name in sys.modules))"
    cells = [nbformat.v4.new_code_cell(source) for source in [*sources, probe]]
    starts = []
    nbclient = NotebookClient(
        nbformat.v4.new_notebook(cells=cells),
        resources={"metadata": {"path": ROOT / "notebooks"}},
        on_cell_execute=lambda **_: starts.append(time.perf_counter()),
    )
    loaded = nbclient.execute().cells[-1].outputs[0].text.split()
    return starts[-1] - starts[0], loaded


def lessons():
    heading("Run All", "a notebook that only imports the same libraries")
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        ours, peer = [], []
        for _ in range(RUNS):
            seconds, loaded = run_all([cell.source for cell in cells if cell.cell_type == "code"])
            ours.append(seconds)
            peer.append(run_all([f"import {', '.join(loaded)}"])[0])
        report(path.stem, min(ours), min(peer))


def widgets():
    from docubot import crear_client, respondre_amb_eina
    from docubot.agent import Agent
    from docubot.eines import EINA_CONSULTAR_PROJECTE as TOOL
    from docubot.nubelia.eines import crear_guarda
    from docubot.views.widgets.be_the_model import BeTheModel
    from docubot.views.widgets.chat import Chat
    from docubot.views.widgets.description_lab import DescriptionLab
    from docubot.views.widgets.step_through import StepThrough

    def click(panel, button):
        button.click()
        assert not panel.notice.value, panel.notice.value

    def step_through(questions):
        record, messages = [], []
        client = crear_client(registre=record)
        for _ in range(questions):
            respondre_amb_eina("com va Atlas?", client=client, messages=messages)
        panel = StepThrough(record)
        panel.move(len(panel.steps))
        report(
            f"step through, {len(messages)} messages",
            best(lambda: click(panel, panel.back), 1),
            best(lambda: json.dumps(record[-1]["peticio"], indent=2)),
        )

    def description_lab(size):
        questions = {f"quantes tasques té el projecte Vela{n}?": True for n in range(size)}
        panel, edits = DescriptionLab(client, TOOL, questions), itertools.count()
        panel.compare()

        def edit_and_try():
            panel.description.value = f"{TOOL['description']} Versió {next(edits)}."
            click(panel, panel.try_it)

        def bare():
            description = f"{TOOL['description']} Versió {next(edits)}."
            return [panel.calls(description, question) for question in questions]

        report(f"description lab, {size} questions", best(edit_and_try), best(bare))

    def be_the_model(length):
        guard = crear_guarda()
        panel, session = BeTheModel(guard), guard.obrir_sessio("laia")
        arguments = {"titol": "No puc entrar", "text": "x" * length}
        panel.call.value = json.dumps({"name": "crear_tiquet", "input": arguments})
        report(
            f"be the model, {length} characters",
            best(lambda: click(panel, panel.send)),
            best(lambda: guard.proposar(session, "crear_tiquet", arguments)),
        )

    def chat(turns):
        panel, agent = Chat(client), Agent(client)

        def send():
            panel.question.value = "com va Boreal?"
            click(panel, panel.send)

        def bare():
            agent.preguntar("com va Boreal?")

        best(send, turns), best(bare, turns)
        report(f"chat, after {turns} questions", best(send), best(bare))

    heading("A click, in the kernel", "the same work with no widget")
    client = crear_client()
    sizes = {
        step_through: (1, 50),
        description_lab: (9, 200),
        be_the_model: (10, 2000),
        chat: (1, 50),
    }
    for action, small_and_large in sizes.items():
        for size in small_and_large:
            action(size)


def commands():
    def python(*arguments, cwd):
        subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, capture_output=True)

    def measure(course):
        outs = (str(course / f"out{n}") for n in itertools.count())
        notebooks = len([*course.glob("*/*.ipynb")])
        copy = "import shutil, sys\nfor f in 'notebooks', 'exercises':\n"
        copy += "    shutil.copytree(f, sys.argv[1] + f)"
        convert = ["-m", "nbconvert", "--to=html", *course.glob("*/*.ipynb"), "--output-dir"]
        for name, ours, peer, runs in [
            ("init", ["-m", "docubot", "init"], ["-c", copy], RUNS),
            ("book", ["-m", "docubot", "book", "--out"], convert, 1),
        ]:
            seconds = [
                best(lambda c=c: python(*c, next(outs), cwd=course), runs) for c in (ours, peer)
            ]
            report(f"{name}, {notebooks} notebooks", *seconds)

    heading("Commands", "Python's copytree for init, nbconvert --to html for book")
    for copies in (1, COPIES):
        with tempfile.TemporaryDirectory() as scratch:
            course = Path(scratch)
            for folder in ("docubot", "notebooks", "exercises"):
                shutil.copytree(ROOT / folder, course / folder)
            originals = sorted(course.glob("notebooks/*.ipynb"))
            for number in range(len(originals), len(originals) * copies):
                original = originals[number % len(originals)]
                shutil.copy(original, original.with_name(f"{number}{original.name[2:]}"))
            measure(course)


if __name__ == "__main__":
    os.environ["DOCUBOT_BACKEND"] = "simulador"
    os.environ.pop("DOCUBOT_VARIANT", None)
    parts = {part.__name__: part for part in (lessons, widgets, commands)}
    for name in sys.argv[1:] or parts:
        parts[name]()
