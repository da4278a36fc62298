"""Keeps every test, and every kernel that a test starts, away from real keys and endpoints.

It also says which tests are slow, so that `--quick` can leave them out.
"""

import os
from pathlib import Path

import pytest
import unix_sockets

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DOCUBOT_"))]:
    del os.environ[name]
os.environ["DOCUBOT_BACKEND"] = "simulador"  # wins over a developer's .env

unix_sockets.use_for_every_kernel()

# Besides those that carry the mark themselves: by how their id begins, and by a fixture.
SLOW = """
    tests/agent/test_ask.py::test_a_real_terminal
    tests/agent/test_ask.py::test_it_shows_each_step
    tests/agent/test_loop.py::test_whatever_happens
    tests/agent/test_mcp.py
    tests/agent/test_processes.py
    tests/book/test_book.py
    tests/browser/
    tests/editions/test_courses.py
    tests/exercises/test_feedback.py::test_a_kernel
    tests/exercises/test_isolation.py::test_a_mishap
    tests/exercises/test_isolation.py::test_a_slow_import
    tests/exercises/test_isolation.py::test_a_wrong_answer_is_explained_after
    tests/exercises/test_proofs.py::test_an_answer_gets
    tests/grading/test_commands.py
    tests/grading/test_confinement.py
    tests/grading/test_fairness.py
    tests/grading/test_runner.py
    tests/grading/test_same_as_a_kernel.py
    tests/guarda/test_processes.py
    tests/install/test_installed.py
    tests/install/test_no_solutions.py
    tests/install/test_pytest_plugin.py
    tests/real/
    tests/simulator/test_script.py::test_a_scripted_run_loads
    tests/teaching/test_client.py::test_a_script_works_whatever_model
    tests/test_cli.py::test_a_closed_pipe
    tests/test_model.py::test_a_terminal
    tests/test_notebooks.py::test_a_
    tests/test_notebooks.py::test_kernels
    tests/test_notebooks.py::test_lesson_08
    tests/widgets/test_progress.py
"""
SLOW_IDS = tuple(SLOW.split())
SLOW_FIXTURES = {"runner", "school", "server", "postgres_server"}


def pytest_addoption(parser):
    parser.addoption("--pay", action="store_true", help="run the paid tests of tests/real")
    parser.addoption("--quick", action="store_true", help="leave out notebooks and slow tests")


def pytest_ignore_collect(collection_path, config):
    """Merely importing the slow modules takes seconds."""
    name = Path(os.path.relpath(collection_path, config.rootpath)).as_posix()
    is_slow = name.endswith(".ipynb") or name.startswith(SLOW_IDS)
    return True if is_slow and config.getoption("quick") else None


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(config, items):
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        is_notebook = item.path.suffix == ".ipynb"
        if is_notebook or item.nodeid.startswith(SLOW_IDS) or SLOW_FIXTURES.intersection(fixtures):
            item.add_marker("slow")
    if config.getoption("quick"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(autouse=True)
def fresh_nubelia():
    from docubot import nubelia

    with nubelia.dades_noves():
        yield
