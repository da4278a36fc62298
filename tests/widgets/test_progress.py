import os

import pytest
from answers import Answer
from grading.submissions import as_bytes, blank, solved, write

from docubot.classroom import progress
from docubot.classroom.catalog import find
from docubot.classroom.material import HOW_TO_RESTORE
from docubot.errors import ErrorDocuBot


def own(exercise):
    return f"{find(exercise).slug}.ipynb"


@pytest.fixture
def states(tmp_path, monkeypatch):
    def read():
        shown = []
        monkeypatch.setattr(progress, "show", lambda rich, text, kind: shown.append(text))
        progress.mostrar_progres(tmp_path)
        return [line.partition(": ")[2] or line for line in shown[0].splitlines()]

    return read


def test_the_table_follows_the_saved_answers_and_not_their_outputs(tmp_path, states):
    no_conclusion = Answer("nine", "CONCLUSIO = ''")
    files = {
        own("02"): solved("02", answer=no_conclusion),
        "02-Copy1.ipynb": solved("02"),  # newer and better, but not the one to hand in
        own("03"): blank("03", "Ona"),
        own("04"): b'{"cells": [',
        own("05"): b"\xef\xbb\xbf" + as_bytes(solved("05")),  # with no output at all
        "vell.ipynb": solved("07"),
        "meu.ipynb": solved("07"),
        own("07"): blank("07", "Ona"),
    }
    write(tmp_path, files)
    os.utime(tmp_path / "vell.ipynb", (0, 0))
    lines = states()
    assert lines[:7] == [
        "○ per fer",
        "◐ 9 de 10 punts",
        "○ per fer",
        "✗ no puc llegir el quadern",
        "✓ 10 de 10 punts",
        "○ per fer",
        "✓ 10 de 10 punts (a `meu.ipynb`)",
    ]
    assert lines[-2].startswith("Duus 29 de ")
    assert lines[-1] in HOW_TO_RESTORE


def test_a_missing_folder_is_not_taken_for_no_progress(tmp_path):
    with pytest.raises(ErrorDocuBot, match="No trobo la carpeta"):
        progress.mostrar_progres(tmp_path / "enlloc")
