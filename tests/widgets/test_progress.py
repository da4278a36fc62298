import os

import nbformat
import pytest

from docubot.classroom import progress
from docubot.classroom.catalog import exercises
from docubot.classroom.report import as_text
from docubot.errors import ErrorDocuBot


def save(path, exercise, points, status="failed", encoding="utf-8"):
    check = {"title": "", "points": points, "maximum": 10, "status": status, "message": ""}
    result = {"exercise": exercise, "student": "", "points": points, "maximum": 10}
    report = {"text/plain": as_text(result | {"checks": [check]})}
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", report)])
    path.write_text(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])), encoding)


@pytest.fixture
def states(tmp_path, monkeypatch):
    def read():
        shown = []
        monkeypatch.setattr(progress, "show", lambda rich, text, kind: shown.append(text))
        progress.mostrar_progres(tmp_path)
        return [line.rpartition(": ")[2] for line in shown[0].splitlines()]

    return read


def test_each_exercise_shows_its_last_saved_check(tmp_path, states):
    save(tmp_path / "a.ipynb", "01", 10, encoding="utf-8-sig")
    save(tmp_path / "b.ipynb", "02", 0)
    save(tmp_path / "c.ipynb", "03", 0, "pending")
    (tmp_path / f"{exercises()['04'].slug}.ipynb").write_text('{"cells": [', "utf-8")
    lines = states()
    assert lines[:4] == [
        "✓ 10 de 10 punts",
        "◐ 0 de 10 punts",
        "○ per fer",
        "✗ no puc llegir el quadern",
    ]
    assert lines[-1] == f"Duus 10 de {10 * len(exercises())} punts."


def test_of_two_copies_the_newer_counts(tmp_path, states):
    save(tmp_path / "a.ipynb", "01", 4)
    save(tmp_path / "còpia.ipynb", "01", 10)
    os.utime(tmp_path / "còpia.ipynb", (0, 0))
    assert states()[0] == "◐ 4 de 10 punts"


def test_a_missing_folder_is_not_taken_for_no_progress(tmp_path):
    with pytest.raises(ErrorDocuBot, match="No trobo la carpeta"):
        progress.mostrar_progres(tmp_path / "enlloc")
