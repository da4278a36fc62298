"""From what was handed in to who handed in what. Nothing runs here."""

import os
import sys
import unicodedata
import zipfile

import pytest
from answers import ROOT, cases, notebook
from grading.submissions import as_bytes, code_of, edited, solved, write, zipped

from docubot.classroom.grading import files
from docubot.classroom.grading.files import find_files, read_file
from docubot.classroom.grading.gradebook import gradebook
from docubot.classroom.grading.notebook import Unreadable, read_notebook
from docubot.errors import ErrorDocuBot

ONE, TWO = solved("01"), solved("02")
DECOMPOSED = unicodedata.normalize("NFD", "Núria Sànchez")


def signed(name, exercise="01", **extra):
    return solved(exercise, name, **extra)


LAYOUTS = {
    "folders": (
        {"Anna/a.ipynb": ONE, "Anna/feina/b.ipynb": TWO, "Pau/a.ipynb": ONE, "Quim": None},
        {"Anna": "01 02", "Pau": "01", "Quim": ""},
    ),
    "folders in a wrapper": (
        {"Classe/Anna/a.ipynb": ONE, "Classe/Pau/a.ipynb": TWO},
        {"Anna": "01", "Pau": "02"},
    ),
    "one folder": ({"Anna/a.ipynb": ONE, "Anna/b.ipynb": TWO}, {"Anna": "01 02"}),
    "one folder, and one with no notebook": (
        {"Anna/feina/a.ipynb": ONE, "Pau/a.pdf": b"%PDF"},
        {"Anna": "01", "Pau": "?"},
    ),
    "numbered folders": ({"01/a.ipynb": ONE, "02/a.ipynb": ONE}, {"01": "01", "02": "01"}),
    "a folder outranks ALUMNE": (
        {"Anna/a.ipynb": signed("Pau"), "Anna/b.ipynb": signed("Anna", "02"), "Pau/a.ipynb": ONE},
        {"Anna": "01 02", "Pau": "01"},
    ),
    "a folder signed in two ways, with a friend's notebook": (
        {
            "Pau/a.ipynb": signed("Pau Vila"),
            "Pau/b.ipynb": signed("Pau", "02"),
            "Pau/c.ipynb": signed("Nil Bo"),
            "Eva/a.ipynb": ONE,
        },
        {"Eva": "01", "Pau": "01 02 01"},
    ),
    "a group whose students sign with its name": (
        {"DAW/a.ipynb": signed("Anna DAW"), "DAW/b.ipynb": signed("Pau DAW")},
        {"Anna DAW": "01", "Pau DAW": "01"},
    ),
    "flat": ({"anna.ipynb": ONE, "pau.ipynb": ONE}, {"anna": "01", "pau": "01"}),
    "flat in a wrapper": (
        {"Classe/anna.ipynb": ONE, "Classe/pau.ipynb": ONE},
        {"anna": "01", "pau": "01"},
    ),
    "flat with dates": (
        {"copia_2027_01_15.ipynb": signed("Anna"), "ex_1_2027_pau.ipynb": signed("Pau")},
        {"Anna": "01", "Pau": "01"},
    ),
    "a folder per exercise": (
        {"Exercici 1/anna.ipynb": ONE, "Exercici 1/pau.ipynb": ONE, "ex02/anna.ipynb": TWO},
        {"anna": "01 02", "pau": "01"},
    ),
    "a folder per group": (
        {f"{g}/{n}/a.ipynb": signed(n) for g, n in zip("AABB", "WXYZ", strict=True)},
        dict.fromkeys("WXYZ", "01"),
    ),
    "groups whose students do not all sign": (
        {
            "Grup 1/Anna/a.ipynb": ONE,
            "Grup 1/Biel/a.ipynb": ONE,
            "A/Carla/a.ipynb": signed("Carla"),
            "A/Dani/a.ipynb": ONE,
            "Pau/v1/a.ipynb": ONE,
            "Pau/v2/a.ipynb": ONE,
        },
        {"Anna": "01", "Biel": "01", "Carla": "01", "Dani": "01", "Pau": "01 01"},
    ),
    "groups with a name in common": (
        {f"Grup {path}/a.ipynb": ONE for path in ("A/Pau", "A/Eva", "B/Pau", "B/Nil")},
        {"Eva": "01", "Nil": "01", "Pau (1)": "01", "Pau (2)": "01"},
    ),
    "a zip per student": (
        {"Anna.zip": zipped({"a.ipynb": ONE, "b.ipynb": TWO}), "Pau.zip": zipped({"a.ipynb": ONE})},
        {"Anna": "01 02", "Pau": "01"},
    ),
    "moodle": (
        {
            "Anna_Maria d'Orús_11_assignsubmission_file_/a_1_2_b.ipynb": ONE,
            f"{DECOMPOSED}_12_assignsubmission_file/tot.zip": zipped({"x/a.ipynb": TWO}),
            "Núria Sànchez_12_assignsubmission_onlinetext/onlinetext.html": b"<p>Hola</p>",
        },
        {"Anna_Maria d'Orús": "01", "Núria Sànchez": "02 ?"},
    ),
    "moodle, flat, with namesakes": (
        {
            "Pau Vila_7_assignsubmission_file_a.ipynb": ONE,
            "Pau Vila_8_assignsubmission_file_b.ipynb": TWO,
        },
        {"Pau Vila (7)": "01", "Pau Vila (8)": "02"},
    ),
    "moodle, a download per exercise": (
        {
            "a.zip": zipped({"Pau Vila_7_assignsubmission_file/a.ipynb": ONE}),
            "b.zip": zipped({"Pau Vila_93_assignsubmission_file/a.ipynb": TWO}),
        },
        {"Pau Vila": "01 02"},
    ),
    "moodle, an exercise sent again with the next": (
        {
            "t1/Pau_7_assignsubmission_file/a.ipynb": ONE,
            "t1/Eva_8_assignsubmission_file/a.ipynb": ONE,
            "t2/Pau_93_assignsubmission_file/a.ipynb": ONE,
            "t2/Pau_93_assignsubmission_file/b.ipynb": TWO,
            "t2/Eva_94_assignsubmission_file/b.ipynb": TWO,
        },
        {"Eva": "01 02", "Pau": "01 01 02"},
    ),
    "canvas, with a link for an answer": (
        {"gilpau_104_9001_a.ipynb": ONE, "gilpau_104_link.html": b"<a>"},
        {"gilpau": "01 ?"},
    ),
    "classroom, with a cut file": (
        {
            "a.ipynb": signed("Núria"),
            "c.ipynb": signed("Pau"),
            "b.ipynb": as_bytes(signed("Núria", "02"))[:2500],
        },
        {"Núria": "01 ?", "Pau": "01"},
    ),
    "canvas": (
        {
            "puiganna_101_9001_01_llistar_projectes.ipynb": ONE,
            "puiganna_LATE_101_9002_02_missatges_error-1.ipynb": TWO,
            "de_la_peña-núria_102_9003_a_3_4_b.ipynb": ONE,
            "vilapau_103_9004_a.ipynb": ONE,
            "vilapau_104_9005_a.ipynb": TWO,
        },
        {
            "puiganna": "01 02",
            "de_la_peña-núria": "01",
            "vilapau (103)": "01",
            "vilapau (104)": "02",
        },
    ),
    "classroom": (
        {
            "01.ipynb": signed("Núria Sànchez"),
            "01(1).ipynb": signed("Pau Vila"),
            "01 (2).ipynb": signed("Pau Vila"),
            "02.ipynb": signed(f" {DECOMPOSED.upper()} ", "02"),
            "Untitled.ipynb": ONE,
        },
        {"Núria Sànchez": "01 02", "Pau Vila": "01 01", "Untitled": "01"},
    ),
    "classroom, with every spelling of an ela geminada": (
        {
            f"{n}.ipynb": signed(name, f"0{n}")
            for n, name in enumerate(["Gal·la Pi", "Galla Pi", "GAL.LA PI", "Gaŀla Pi"], 1)
        }
        | {"a.ipynb": signed("Pau")},
        {"Gal·la Pi": "01 02 03 04", "Pau": "01"},
    ),
    "classroom, with the quotes forgotten": (
        {"a.ipynb": edited(ONE, 'ALUMNE = ""', "ALUMNE = Joan Solà"), "b.ipynb": signed("Pau")},
        {"Joan Solà": "01", "Pau": "01"},
    ),
    "classroom, with namesakes": (
        {"a.ipynb": signed("Pau Vila"), "b.ipynb": signed("Pau Vila", after=["1"])},
        {"Pau Vila (1)": "01", "Pau Vila (2)": "01"},
    ),
    "litter": (
        {
            "Anna/a.ipynb": ONE,
            "Anna/.ipynb_checkpoints/a-checkpoint.ipynb": ONE,
            "__MACOSX/Anna/._a.ipynb": b"\0",
            ".DS_Store": b"\0",
        },
        {"Anna": "01"},
    ),
}


def who_has_what(path):
    return {
        student.name: " ".join(
            f.notebook.exercises[0] if f.notebook else "?" for f in student.fates
        )
        for student in gradebook(find_files(path), {}, [])
    }


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a folder"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, packing, tmp_path):
    handed_in, expected = LAYOUTS[layout]
    if packing == "zip in a folder" and layout == "one folder":
        handed_in = {f"2n DAW/{name}": content for name, content in handed_in.items()}
    write(tmp_path, handed_in if packing == "folder" else {"baixada.zip": zipped(handed_in)})
    assert who_has_what(tmp_path / "baixada.zip" if packing == "zip" else tmp_path) == expected


def test_a_single_notebook(tmp_path):
    assert who_has_what(write(tmp_path, {"a.ipynb": signed("Anna")}) / "a.ipynb") == {"Anna": "01"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_accents_in_a_zip_that_does_not_name_its_encoding(encoding, tmp_path):
    name = "Àngels Martí".encode(encoding)
    data = zipped({f"{'#' * len(name)}\\a.ipynb": ONE}).replace(b"#" * len(name), name)
    assert who_has_what(write(tmp_path, {"a.zip": data}) / "a.zip") == {"Àngels Martí": "01"}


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
    "a.ipynb": (as_bytes(TWO)[:900], "tallat", "02"),
    "exercici 1.pdf": (b"%PDF-1.7", "PDF", "01"),
    "b.ipynb": (b"%PDF-1.7", "PDF", None),
    "c.ipynb": (b"<html>", "no és un quadern", None),
    "03_buit.ipynb": (b"", "buit", "03"),
    "d.ipynb": ({"cells": [{"cell_type": "code", "source": "1"}]}, "cap exercici", None),
    "e.ipynb": ({"cells": [{"cell_type": "code", "source": 1}]}, "estructura", None),
    "f.ipynb": (b"[" * 99999, "estructura", None),
    "g.ipynb": (as_bytes(ONE).decode().encode("cp1252", "replace"), "UTF-8", "01"),
    "h.ipynb": (solved(after=["#" * 200_001]), "caràcters de codi", "01"),
    "a.zip": (zipped({"a.ipynb": ONE})[:99], "tallat", None),
    "b.zip": (zipped({"../a.ipynb": ONE}), "surt de la seva carpeta", None),
    "c.zip": (zipped({"a.ipynb": ONE}, zipfile.ZIP_BZIP2), "compressió", None),
    "d.zip": (zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})}), "3 zips", None),
    "e.zip": (zipped({}), "buit", None),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_says_why(name, tmp_path):
    content, reason, meant_for = UNREADABLE[name]
    [file] = find_files(write(tmp_path, {name: content}))
    assert reason in file.problem
    assert file.meant_for == meant_for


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
    assert who_has_what(tmp_path / "b.zip") == {"Anna": "?", "Pau": "01"}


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
    assert who_has_what(tmp_path / "in") == {"Anna": "?", "Pau": "?", "pipe": "?"}
