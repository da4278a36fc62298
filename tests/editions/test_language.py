"""A process chooses its language once, and runs the very files of the package in it."""

import ast
import inspect
import os
import shutil
import subprocess
import sys

import pytest

from docubot import editions, prompts
from docubot.editions.catalogues import entries
from docubot.editions.files import read_data
from docubot.editions.listing import as_listing

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n'
SAY = "import docubot.prompts as p; print(p.PROU_EINES, p.__file__)"


def python(code, cwd, language=""):
    variables = os.environ | {editions.VARIABLE: language}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("name", ["en", "en_US", "EN-gb", "en_US.UTF-8"])
def test_a_locale_names_its_edition_and_the_repositorys_file_runs(tmp_path, name):
    said = python(SAY, tmp_path, name).stdout.strip()
    assert said == f"Answer now with the results you have. {prompts.__file__}"


def test_an_unknown_language_does_not_stop_the_host_program(tmp_path):
    run = python(SAY, tmp_path, "fr_FR")
    assert run.returncode == 0 and run.stdout.startswith("Respon ara")
    assert "no edition in 'fr_FR'" in run.stderr


def test_a_program_chooses_in_one_line_whatever_the_variable_says(tmp_path):
    run = python(f"import docubot; docubot.triar_llengua('es'); {SAY}", tmp_path, "en")
    assert run.stdout.startswith("Responde ahora")


@pytest.mark.parametrize(("name", "cause"), [("en", "before importing"), ("xx", "no edition")])
def test_a_choice_that_cannot_hold_is_an_error(tmp_path, name, cause):
    run = python(f"{SAY}; import docubot; docubot.triar_llengua({name!r})", tmp_path)
    assert run.returncode and cause in run.stderr


def test_only_the_packages_own_data_is_translated(tmp_path, monkeypatch):
    page = editions.PACKAGE / "nubelia/wiki/plans.md"
    own = shutil.copy(page, tmp_path / page.name)
    monkeypatch.setattr(editions, "_spoken", "en")
    assert "open tasks" in read_data(page)
    assert read_data(own) == page.read_text("utf-8")


@pytest.mark.parametrize("saved", [str, lambda po: "\ufeff" + po.replace("\n", "\r\n")])
def test_only_finished_entries_count_however_the_file_was_saved(tmp_path, monkeypatch, saved):
    po = 'msgid "sí"\nmsgstr "sì"\n\n#, fuzzy\nmsgid "b"\nmsgstr "B"\n\nmsgid "c"\nmsgstr ""\n'
    (tmp_path / "it").mkdir()
    (tmp_path / "it/a.po").write_bytes(saved(HEADER + po).encode())
    monkeypatch.setattr("docubot.editions.catalogues.CATALOGUES", tmp_path)
    assert [(entry.id, entry.string) for entry in entries("it", "*")] == [("sí", "sì")]


def test_a_fourth_language_is_a_folder_and_an_edit_shows_at_once(tmp_path):
    litter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(editions.PACKAGE, tmp_path / "docubot", ignore=litter)
    (folder := tmp_path / "docubot/editions/locale/it/package").mkdir(parents=True)
    for answer in ("Rispondi ora.", "Rispondi subito."):
        entry = f'msgid "Respon ara amb els resultats que tens."\nmsgstr "{answer}"\n'
        (folder / "nubelia.po").write_text(HEADER + entry, "utf-8")
        assert python(SAY, tmp_path, "it").stdout.startswith(answer)


@pytest.mark.parametrize("language", editions.languages())
def test_a_listing_has_no_marks_and_does_what_the_source_does(monkeypatch, language):
    monkeypatch.setattr(editions, "_spoken", language)
    source = inspect.getsource(prompts)
    listed, real = {}, {}
    exec(as_listing(source), listed)
    exec(source, real)
    assert "_" in real and "_" not in listed
    assert listed["SYSTEM_DOCUBOT"] == real["SYSTEM_DOCUBOT"]
    assert listed["prompt_classificacio"]("{a}") == real["prompt_classificacio"]("{a}")
    assert (listed["__doc__"] == real["__doc__"]) == (language == "ca")


@pytest.mark.parametrize("language", editions.languages())
def test_every_teaching_module_can_be_listed(monkeypatch, language):
    monkeypatch.setattr(editions, "_spoken", language)
    patterns = ("*.py", "guarda/*.py", "nubelia/**/*.py")
    for path in (path for pattern in patterns for path in editions.PACKAGE.glob(pattern)):
        nodes = ast.walk(ast.parse(as_listing(path.read_text("utf-8"))))
        called = [getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)]
        assert "_" not in called, path
