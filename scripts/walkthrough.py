"""Take start.py from set-up to a lesson, `check`, `grade` and the handout, in an awkward folder.

    PYTHON scripts/walkthrough.py

It tries the Python that runs it, which needs nothing installed. scripts/wine.sh runs it on Windows.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["docubot", "notebooks", "exercises", "solutions", "scripts"]
FILES = ["start.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE", ".gitignore"]
EXERCISE = "01_llistar_projectes.ipynb"
PYTHON = ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
TEXT = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "replace"}
ADDRESS = re.compile(r"http://127\.0\.0\.1:([1-9]\d*)/\S*(token=\w+)\s")
RUN_ALL = """
import nbclient, nbformat, sys
notebook = nbclient.execute(nbformat.read(sys.argv[1], 4), startup_timeout=600)  # Wine is slow
print(ascii([cell.get("outputs") for cell in notebook.cells]))
"""


def copy_course(folder):
    for name in SOURCES:
        litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "el_meu_assistent.py*")
        shutil.copytree(ROOT / name, folder / name, ignore=litter)
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    return folder


def run(folder, *command, status=0):
    done = subprocess.run(command, cwd=folder, capture_output=True, **TEXT)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def start(folder, *arguments, status=0):
    return run(folder, sys.executable, "start.py", *arguments, status=status)


def request(address, method, what):
    with closing(HTTPConnection("127.0.0.1", int(address[1]), timeout=120)) as connection:
        connection.request(method, f"/api/{what}?{address[2]}")
        return connection.getresponse().read()


def open_lab(folder):
    """Starts JupyterLab, asks it what its folder holds, and stops it."""
    command = [sys.executable, "start.py", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    log = folder / "lab.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **TEXT) as server,
    ):
        try:
            listing = None
            while listing is None:
                time.sleep(0.1)
                said = log.read_text("utf-8", "replace")
                assert server.poll() is None, said
                if found := ADDRESS.search(said):
                    with suppress(ConnectionRefusedError):  # it is printed before it listens
                        listing = request(found, "GET", "contents")
            request(found, "POST", "shutdown")
            server.wait(120)
        finally:
            server.kill()
    return {entry["name"] for entry in json.loads(listing)["content"]}


def walk(home):
    course = copy_course(home / "repositori")
    work = course / "el_meu_curs"
    shutil.copy(ROOT / "solutions" / EXERCISE, course / "exercises")  # solved in place, long ago

    said = start(course, "ask", "com va Atlas?")
    assert "consultar_projecte" in said, said
    yield "set-up, with " + ("pip" if "amb pip" in said else "uv") + ", and ask"

    assert open_lab(course) == {"notebooks", "exercises"}
    yield "JupyterLab"

    for number in sys.argv[1:] or ["00", "03"]:
        (lesson,) = work.glob(f"notebooks/{number}_*.ipynb")
        said = run(lesson.parent, course / PYTHON, "-c", RUN_ALL, lesson)
        assert "output_type" in said, said
        yield lesson.name

    said = start(course, "check", work / "exercises" / EXERCISE)
    assert "10 de 10 punts" in said, said
    yield "check"

    shutil.copytree(work / "exercises", home / "lliuraments/Núria Puig")
    start(course, "grade", home / "lliuraments", "--out", home / "notes", "--sense-aillament")
    marks = (home / "notes/notes.csv").read_text("utf-8-sig")
    assert re.search(r"Núria Puig.*;10\b", marks), marks
    yield "grade"

    start(course, "handout")
    (home / "alumna").mkdir()
    shutil.copy(course / "dist/start.py", home / "alumna")
    assert open_lab(home / "alumna") == {"notebooks", "exercises"}
    yield "the handout"


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DOCUBOT_"))]:
        del os.environ[name]
    print(sys.platform, sys.version, flush=True)
    # In UTF-8, Í holds a byte that Windows's usual encoding cannot read at all.
    with tempfile.TemporaryDirectory(prefix="Curs d'Íngrid à ", ignore_cleanup_errors=True) as home:
        began = time.monotonic()
        for step in walk(Path(home)):
            print(f"ok {time.monotonic() - began:4.0f} s  {step}", flush=True)
