"""pytest on a student's folder. test_installed.py does the same through the entry point."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from grading.submissions import as_bytes, edited, solved

from docubot.classroom.catalog import exercises, find
from docubot.classroom.marking import load_checks
from docubot.cli import main

ROOT = Path(__file__).parents[2]
PLUGIN = ["-p", "docubot.classroom.pytest_plugin"]


def run_pytest(folder, *arguments, python=()):
    command = [sys.executable, *python, "-m", "pytest", *PLUGIN, *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


def failures(report):
    """Each test's name and why it failed, or None, by file."""
    found = {}
    for case in ElementTree.parse(report).iter("testcase"):
        file = case.get("classname").removesuffix(".ipynb").rpartition(".")[2]
        found.setdefault(file, {})[case.get("name")] = case.findtext("failure")
    return found


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Inside a checkout, whose settings and conftest.py would stop pytest."""
    checkout = tmp_path_factory.mktemp("checkout")
    shutil.copy(ROOT / "pyproject.toml", checkout)
    (checkout / "conftest.py").write_text("raise SystemExit('the checkout has been read')")
    main(["init", str(course := checkout / "el_meu_curs")])
    return course


@pytest.fixture(scope="module")
def report(course):
    wrong = solved("02", after=[f"def {find('02').names[0]}(*args):\n    return 'error'"])
    files = {
        find("01").slug: as_bytes(solved("01")),
        find("02").slug: as_bytes(edited(wrong, 'comprovar("02")', "pass")),
        find("04").slug: as_bytes(solved("04"))[:900],
        find("06").slug: as_bytes(solved("06", after=["import json; json.loads = print"])),
        "la meva còpia": as_bytes(solved("05")),
        "../anteriors/exercises/old": as_bytes(solved("05")),
    }
    for name in course.glob("exercises/*.ipynb"):
        if name.stem != find("03").slug:
            name.unlink()
    (course / "anteriors/exercises").mkdir(parents=True)
    for name, content in files.items():
        (course / "exercises" / f"{name}.ipynb").write_bytes(content)
    done = run_pytest(course, "--junitxml=report.xml")
    assert done.returncode == 1, done.stdout + done.stderr
    return failures(course / "report.xml")


def test_each_check_is_a_test_with_its_title(report):
    checks = load_checks(find("01"))
    assert report[find("01").slug] == {f"ex01_{c.id}[{c.title}]": None for c in checks}


def test_a_renamed_exercise_is_found_and_one_set_aside_is_not(report):
    assert set(report["la meva còpia"].values()) == {None}
    assert "old" not in report


def test_a_wrong_answer_fails_with_its_feedback(report):
    assert any("error" in (why or "") for why in report[find("02").slug].values())


def test_a_pending_check_fails(report):
    assert all(why.startswith("Pendent") for why in report[find("03").slug].values())


def test_a_damaged_exercise_fails(report):
    assert "tallat o malmès" in report[find("04").slug]["notebook"]


def test_a_notebook_with_no_mark_fails_every_check(report):
    assert all("modifica el corrector" in why for why in report[find("06").slug].values())


def test_every_exercise_is_collected_in_its_folders_language_and_no_lesson(tmp_path):
    init = [sys.executable, "-m", "docubot", "init", tmp_path / "course", "--language", "en"]
    subprocess.run(init, check=True, capture_output=True)
    listed = run_pytest(tmp_path, "course/exercises", "course/notebooks", "--co", "-q").stdout
    files = {line.partition("::")[0] for line in listed.splitlines() if ".ipynb::" in line}
    assert files == {f"exercises/{exercise.slug}.ipynb" for exercise in exercises().values()}
    assert load_checks(find("01"))[0].title not in listed


def test_another_project_is_left_alone(tmp_path):
    cell = {"cell_type": "code", "source": "comprovar('01')", "metadata": {}}
    (tmp_path / "01_analysis.ipynb").write_text(json.dumps({"cells": [cell]}))
    (tmp_path / "broken.ipynb").write_text("{")
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_own():\n"
        "    assert not {'anthropic', 'babel', 'docubot.classroom.catalog'} & set(sys.modules)\n"
        "    sys.modules['docubot'].triar_llengua('es')"
    )
    assert " 1 passed in " in run_pytest(tmp_path).stdout
