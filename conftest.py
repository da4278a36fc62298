"""Keeps every test, and every kernel that a test starts, away from real keys and endpoints."""

import os

import pytest
import unix_sockets

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DOCUBOT_"))]:
    del os.environ[name]
os.environ["DOCUBOT_BACKEND"] = "simulador"  # wins over a developer's .env

unix_sockets.use_for_every_kernel()


def pytest_addoption(parser):
    parser.addoption("--pay", action="store_true", help="run the paid tests of tests/real")


@pytest.fixture(autouse=True)
def fresh_nubelia():
    from docubot import nubelia

    with nubelia.dades_noves():
        yield
