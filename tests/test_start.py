"""start.py's decisions. tests/install/ runs it for real."""

import importlib.util
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
SCHOOLS_OWN = "escola==1+aula"  # no public index can hold a local version


@pytest.fixture
def start(tmp_path):
    folder = tmp_path / "el meu curs à"
    folder.mkdir()
    for name in ["start.py", "pyproject.toml", "requirements.txt"]:
        shutil.copy(ROOT / name, folder)
    spec = importlib.util.spec_from_file_location("start", folder / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def installed(start):
    """The names that start.py asks its installer for."""
    names = []
    start.install_packages = lambda *steps: names.extend(s.split(">")[0] for s in sum(steps, []))
    return names


def test_a_second_start_installs_nothing_until_the_pins_change(start, installed):
    start.install("lab")
    installed.clear()
    start.install("ask")
    assert installed == []
    start.PINS.write_text("anthropic==9\n")
    start.install("lab")
    assert {"anthropic", "--editable"} <= set(installed)


@pytest.mark.parametrize(
    ("command", "extra"),
    [("check", "matplotlib"), ("grade", "matplotlib"), ("book", "sphinx"), ("test", "mypy")],
)
def test_an_extra_waits_for_its_first_use(start, installed, command, extra):
    start.install("lab")
    assert extra not in installed
    installed.clear()
    start.install(command)
    assert extra in installed
    assert "anthropic" not in installed


def test_a_failed_install_says_why_and_is_tried_again(start, capsys):
    def offline(*_):
        raise subprocess.CalledProcessError(1, "pip", stderr=b"No route")

    start.install_packages = offline
    for _ in range(2):
        with pytest.raises(SystemExit, match="ha fallat"):
            start.install("lab")
        assert "No route" in capsys.readouterr().err


def test_the_pins_satisfy_the_project(start):
    pins = [Requirement(line) for line in start.PINS.read_text("utf-8").splitlines()]
    for wanted in map(Requirement, start.needs("test") | start.needs("handout")):
        ours = [pin for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert any(next(iter(pin.specifier)).version in wanted.specifier for pin in ours), wanted


@pytest.fixture
def school(start, tmp_path):
    """An index with one package that no other has, and an empty .venv that already holds uv."""
    (folder := tmp_path / "simple/escola").mkdir(parents=True)
    with zipfile.ZipFile(folder / "escola-1+aula-py3-none-any.whl", "w") as wheel:
        wheel.writestr("escola.py", "print('de la nostra aula')")
        info = "escola-1+aula.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: escola\nVersion: 1+aula\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", start.VENV], check=True)
    shutil.copy(find_uv_bin(), start.UV)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("file", "variables", "with_uv"),
    [
        ("[global]\nindex-url = @/simple", {}, True),
        ("[install]\nindex-url = @/simple\n[global]\nindex-url = @/old", {}, True),
        ("[global]\nindex-url = @/old", {"PIP_INDEX_URL": "@/simple"}, True),
        ("[global]\nindex-url = @/old\nextra-index-url =\n  @/older\n  @/simple", {}, True),
        ("[global]\nno-index = true", {"PIP_FIND_LINKS": "@/simple/escola/"}, False),
    ],
)
def test_a_schools_index_is_honoured(start, school, file, variables, with_uv, monkeypatch, capsys):
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    (settings := start.ROOT / "pip.conf").write_text(file.replace("@", school))
    for name, value in (variables | {"PIP_NO_CACHE_DIR": "1"}).items():
        monkeypatch.setenv(name, value.replace("@", school))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    start.install_packages([SCHOOLS_OWN])
    assert b"de la nostra aula" in start.quietly(start.PYTHON, "-c", "import escola")
    assert ("amb pip" not in capsys.readouterr().err) == with_uv


@pytest.mark.parametrize(
    "settings",
    ["user = true\nrequire-virtualenv = true", "target = @", "prefix = @\nroot = @"],
)
def test_pip_fills_the_venv_wherever_its_settings_point(start, school, settings, monkeypatch):
    elsewhere = start.ROOT / "elsewhere"
    lines = f"[global]\nno-index = true\n{settings.replace('@', str(elsewhere))}"
    (start.ROOT / "pip.conf").write_text(lines, "utf-8")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(start.ROOT / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", f"{school}/simple/escola/")
    monkeypatch.setenv("PYTHONUSERBASE", str(elsewhere))
    start.install_packages([SCHOOLS_OWN])
    assert b"de la nostra aula" in start.quietly(start.PYTHON, "-c", "import escola")
    assert not elsewhere.exists()


@pytest.mark.parametrize(
    ("typed", "passed_on"),
    [
        ("--language en --no-browser", "--no-browser"),
        ("--llengua=en ask hola", "ask hola"),
        ("init --language en curs", "init curs"),
        ("book --language en es --out web", "book --language en es --out web"),
    ],
)
def test_the_language_is_taken_in_either_spelling(start, typed, passed_on, monkeypatch):
    monkeypatch.setenv(start.LANGUAGE, "ca")
    assert start.choose_language(typed.split(), typed.split()[0]) == passed_on.split()
    assert os.environ[start.LANGUAGE] == "en"


def test_every_step_of_the_tests_runs_and_pytest_gets_the_arguments(start, monkeypatch):
    steps = []

    def call(command, cwd):
        steps.append(command[2:])
        return -9 if "mypy" in command else 0

    monkeypatch.setattr(subprocess, "call", call)
    assert start.run_tests(["--quick", "-k", "guard"]) == 1
    assert [step[0] for step in steps] == ["ruff", "ruff", "mypy", "pytest"]
    assert steps[-1][-3:] == ["--quick", "-k", "guard"]
