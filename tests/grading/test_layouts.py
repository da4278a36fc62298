"""Finding and reading what was handed in. Nothing runs here."""

import os
import sys
import zipfile

import pytest
from answers import ROOT, cases, notebook
from grading.submissions import as_bytes, code_of, edited, solved, write, zipped

from docubot.classroom.grading import files
from docubot.classroom.grading.files import find_files, read_file
from docubot.classroom.grading.notebook import Unreadable, read_notebook
from docubot.errors import ErrorDocuBot

ONE, TWO = solved("01"), solved("02")


def listing(path):
    """Each file, and whether it could be read."""
    return {file.path: bool(file.notebook) for file in find_files(path) if not file.is_folder}


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_accents_in_a_zip_that_does_not_name_its_encoding(encoding, tmp_path):
    name = "Àngels Martí".encode(encoding)
    data = zipped({f"{'#' * len(name)}\\a.ipynb": ONE}).replace(b"#" * len(name), name)
    assert listing(write(tmp_path, {"a.zip": data}) / "a.zip") == {"Àngels Martí/a.ipynb": True}


def test_every_answer_is_recognised():
    for case in cases():
        assert read_notebook(as_bytes(notebook(case))).exercises == (case.exercise,), case.id


@pytest.mark.parametrize("lesson", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_no_lesson_passes_for_an_exercise(lesson):
    with pytest.raises(Unreadable, match="cap exercici"):
        read_notebook(lesson.read_bytes())


COLAB = {
    "nbformat": 4,
    "nbformat_minor": 0,
    "metadata": {"kernelspec": {"name": "colab"}},
    "cells": [{"cell_type": "code", "source": s.splitlines(keepends=True)} for s in code_of(ONE)],
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("colab.ipynb", COLAB),
        ("bom.ipynb", b"\xef\xbb\xbf" + as_bytes(ONE).replace(b"\n", b"\r\n")),
        ("utf16.ipynb", as_bytes(ONE).decode().encode("utf-16")),
        ("02_missatges_error.ipynb", ONE),
        ("a.ipynb.txt", ONE),
        ("sense extensió", ONE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_however_it_was_saved_it_is_the_same_notebook(name, content, tmp_path):
    found = read_file(write(tmp_path, {name: content}) / name).notebook
    assert (found.exercises, list(found.cells)) == (("01",), code_of(ONE))


def test_one_wrong_sign_does_not_mislead():
    for node in (edited(ONE, '("01")', '("02")'), edited(ONE, "Exercici 01", "Exercici 02")):
        assert read_notebook(as_bytes(node)).exercises == ("01",)
    joined = {"cells": ONE["cells"] + TWO["cells"]}
    assert read_notebook(as_bytes(joined)).exercises == ("01", "02")


UNREADABLE = {
    "a.ipynb": (as_bytes(TWO)[:900], "tallat"),
    "exercici 1.pdf": (b"%PDF-1.7", "PDF"),
    "b.ipynb": (b"%PDF-1.7", "PDF"),
    "c.ipynb": (b"<html>", "no és un quadern"),
    "03_buit.ipynb": (b"", "buit"),
    "d.ipynb": ({"cells": [{"cell_type": "code", "source": "1"}]}, "cap exercici"),
    "e.ipynb": ({"cells": [{"cell_type": "code", "source": 1}]}, "estructura"),
    "f.ipynb": (b"[" * 99999, "estructura"),
    "g.ipynb": (as_bytes(ONE).decode().encode("cp1252", "replace"), "UTF-8"),
    "h.ipynb": (solved(after=["#" * 200_001]), "caràcters de codi"),
    "a.zip": (zipped({"a.ipynb": ONE})[:99], "tallat"),
    "b.zip": (zipped({"../a.ipynb": ONE}), "surt de la seva carpeta"),
    "c.zip": (zipped({"a.ipynb": ONE}, zipfile.ZIP_BZIP2), "compressió"),
    "d.zip": (zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})}), "3 zips"),
    "e.zip": (zipped({}), "buit"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_says_why(name, tmp_path):
    content, reason = UNREADABLE[name]
    [file] = find_files(write(tmp_path, {name: content}))
    assert reason in file.problem


@pytest.mark.parametrize("name", ["../a", "/tmp/a", "a/../../b", "..\\a", "C:\\a"])
def test_a_zip_that_escapes_is_refused(name, tmp_path):
    write(tmp_path, {"a.zip": zipped({"Anna/a.ipynb": ONE, name: ONE})})
    with pytest.raises(ErrorDocuBot, match="surt de la seva carpeta"):
        find_files(tmp_path / "a.zip")


def test_an_oversized_zip_is_refused_from_its_index(tmp_path, monkeypatch):
    data = bytearray(zipped({"a.ipynb": ONE}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (2001 * 2**20).to_bytes(4, "little")
    write(tmp_path, {"a.zip": data, "b.zip": zipped({"Anna.zip": data, "Pau/a.ipynb": ONE})})
    with pytest.raises(ErrorDocuBot, match="límit de 2000 MB"):
        find_files(tmp_path / "a.zip")
    assert listing(tmp_path / "b.zip") == {"Anna.zip": False, "Pau/a.ipynb": True}


def test_an_oversized_file_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE", 1000)
    [file] = find_files(write(tmp_path, {"a.ipynb": ONE}))
    assert "passa del límit" in file.problem


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_links_and_pipes_are_listed_but_not_opened(tmp_path):
    write(tmp_path, {"elsewhere/a.ipynb": ONE, "in/Anna": None})
    (tmp_path / "in/Anna/a.ipynb").symlink_to(tmp_path / "elsewhere/a.ipynb")
    (tmp_path / "in/Pau").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "in/pipe.ipynb")
    assert listing(tmp_path / "in") == {"Anna/a.ipynb": False, "Pau": False, "pipe.ipynb": False}
