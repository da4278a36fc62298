"""Keeps every test, and every kernel that a test starts, away from real keys and endpoints.

It also says which tests are slow, so that `--quick` can leave them out.
"""

import os

import pytest
import unix_sockets

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DOCUBOT_"))]:
    del os.environ[name]
os.environ["DOCUBOT_BACKEND"] = "simulador"  # wins over a developer's .env

unix_sockets.use_for_every_kernel()

# Besides those that carry the mark themselves: by how their id begins, and by a fixture.
SLOW = (
    "tests/book/test_book.py",
    "tests/browser/",
    "tests/editions/test_courses.py",
    "tests/install/test_installed.py",
    "tests/install/test_no_solutions.py",
    "tests/install/test_pytest_plugin.py",
    "tests/real/",
    "tests/agent/test_mcp.py",
    "tests/agent/test_processes.py",
    "tests/guarda/test_processes.py",
    "tests/grading/test_commands.py",
    "tests/grading/test_confinement.py",
    "tests/grading/test_runner.py",
    "tests/grading/test_same_as_a_kernel.py",
    "tests/widgets/test_progress.py",
)
SLOW_FIXTURES = {"runner", "school", "server"}


def pytest_addoption(parser):
    parser.addoption("--pay", action="store_true", help="run the paid tests of tests/real")
    parser.addoption("--quick", action="store_true", help="leave out notebooks and slow tests")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and collection_path.suffix == ".ipynb") or None


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(config, items):
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        is_notebook = item.path.suffix == ".ipynb"
        if is_notebook or item.nodeid.startswith(SLOW) or SLOW_FIXTURES.intersection(fixtures):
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
