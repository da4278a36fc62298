"""The grader's verdict, check by check, beside that of `comprovar` in a real kernel."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from answers import cases, notebook
from grading.kernels import kernels
from grading.submissions import code_of, in_the_answer

from docubot.classroom.report import as_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the kernels are forked")

# Code placed before an answer, in its cell, and whether a kernel gets past it.
HABITS = {
    "asyncio.run": ("import asyncio\nasyncio.run(asyncio.sleep(0))", False),
    "top-level await": ("import asyncio\nawait asyncio.gather(asyncio.sleep(0))", True),
    "running loop": (
        "import asyncio\nawait asyncio.get_running_loop().run_in_executor(None, int)",
        True,
    ),
    "sys.exit": ("import sys\nsys.exit()", False),
    "input": ("input('nom?')", False),
    "input with a fallback": ("try:\n    input()\nexcept Exception:\n    pass", True),
    "Output swallows an error": ("import ipywidgets\nwith ipywidgets.Output():\n    1 / 0", True),
    "interact": (
        "import ipywidgets\nx = []\nipywidgets.interact(lambda n=3: x.append(n))\nx[0]",
        True,
    ),
    "matplotlib": (
        "%matplotlib inline\nimport matplotlib.pyplot as plt\n"
        "plt.plot([1, 2])\nplt.savefig('a.png')\nplt.show()",
        True,
    ),
    "pandas": ("import pandas as pd\ndisplay(pd.DataFrame({'a': [1]}).style)", True),
    "broken repr": ("class A:\n    def __repr__(self):\n        1 / 0\ndisplay(A())", True),
    "line magics": ("%time x = 1\n%load_ext autoreload\n%autoreload 2\n%env A=1\n%pwd\nlen?", True),
    "unknown magic": ("%inexistent", False),
    "cell magics": (
        "get_ipython().run_cell_magic('capture', '', 'x = 1')\n"
        "get_ipython().run_cell_magic('writefile', 'meu.py', 'y = 2')\nimport meu\nx + meu.y",
        True,
    ),
    "shell commands": ("!echo hola\nx = !echo hola\nimport os\nos.system('true')", True),
    "history": ("assert 'ALUMNE' in In[1] and __name__ == '__main__'", True),
    "pickle and source": (
        "import inspect, pickle\ndef f(): pass\npickle.dumps(f), inspect.getsource(f)",
        True,
    ),
    "logging and warnings": (
        "import logging, warnings\nlogging.error('é')\nwarnings.warn('é')",
        True,
    ),
    "dotenv": ("from dotenv import load_dotenv\nload_dotenv()", True),
    "files": (
        "import pathlib, shutil, sqlite3, tempfile\npathlib.Path('a').touch()\n"
        "with tempfile.TemporaryDirectory() as d:\n    shutil.copy2('a', d)\n"
        "    shutil.move('a', d + '/b')\n    db = sqlite3.connect(d + '/c')\n"
        "    db.executescript('PRAGMA journal_mode=WAL; CREATE TABLE t (a)')\n    db.close()",
        True,
    ),
    "threads": (
        "import time\nfrom concurrent.futures import ThreadPoolExecutor\n"
        "list(ThreadPoolExecutor(50).map(time.sleep, [0.05] * 50))",
        True,
    ),
    "sleeping in full while a thread works": (
        "import threading, time\nworker = threading.Timer(999, int)\nworker.start()\n"
        "start = time.monotonic()\ntime.sleep(0.5)\nworker.cancel()\n"
        "assert time.monotonic() - start >= 0.5",
        True,
    ),
    "standard library": (
        "import getpass, mimetypes, platform, uuid, zoneinfo\nuuid.uuid4(), platform.platform()\n"
        "zoneinfo.ZoneInfo('Europe/Madrid'), mimetypes.guess_type('a.json'), getpass.getuser()",
        True,
    ),
    "a client of one's own": ("import anthropic\nanthropic.Anthropic(api_key='x')", True),
}


@pytest.fixture(scope="module")
def comprovar_after(tmp_path_factory):
    with kernels(tmp_path_factory.mktemp("kernels")) as function:
        yield function


@pytest.fixture
def both(run, comprovar_after):
    """The grader's outcome and the kernel's text. They run side by side, to halve the wait."""

    def verdicts(node, exercise="01"):
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(run, node, exercise)
            shown = comprovar_after(code_of(node), exercise)
        return outcome.result(), shown

    return verdicts


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.id)
def test_every_answer(case, both):
    outcome, shown = both(notebook(case), case.exercise)
    assert outcome.points == case.points
    assert as_text(outcome.result) == shown


@pytest.mark.parametrize("habit", HABITS)
def test_notebook_habits(habit, both):
    code, gets_past = HABITS[habit]
    outcome, shown = both(in_the_answer(code))
    assert (outcome.points == 10) == gets_past, outcome.remarks
    assert as_text(outcome.result) == shown
