"""start.py's decisions, with the commands that it would run recorded instead."""

import importlib.util
import shutil
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    folder = tmp_path / "el meu curs à"
    folder.mkdir()
    for name in ["start.py", "pyproject.toml", "requirements.txt"]:
        shutil.copy(ROOT / name, folder)
    spec = importlib.util.spec_from_file_location("start", folder / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.installs, module.pip_exit_code = 0, 0

    def call(command, **_):
        if "venv" in command:
            module.PYTHON.parent.mkdir(parents=True)
            module.PYTHON.touch()
        module.installs += "install" in command
        return module.pip_exit_code if "install" in command else 0

    monkeypatch.setattr(module.subprocess, "call", call)
    return module


def test_a_second_start_skips_the_install_until_the_pins_change(start):
    start.install("requirements.txt")
    start.install("requirements.txt")
    assert start.installs == 1
    (start.ROOT / "requirements.txt").write_text("anthropic==9\n")
    start.install("requirements.txt")
    assert start.installs == 2


def test_a_failed_install_is_said_and_tried_again(start):
    start.pip_exit_code = 1
    with pytest.raises(SystemExit, match="ha fallat"):
        start.install("requirements.txt")
    start.pip_exit_code = 0
    start.install("requirements.txt")
    assert start.installs == 2


def test_the_pins_satisfy_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = dict(line.split(" ;")[0].split("==") for line in lines if not line.startswith("#"))
    for wanted in map(
        Requirement, sum(project["optional-dependencies"].values(), project["dependencies"])
    ):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
