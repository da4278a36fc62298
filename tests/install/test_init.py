import shutil
from pathlib import Path

from docubot.classroom import material
from docubot.classroom.book.sources import write_sources
from docubot.cli import main

ROOT = Path(__file__).parents[2]


def contents(folder, pattern="**/*"):
    paths = (p for p in folder.glob(pattern) if p.is_file() and ".ipynb_checkpoints" not in p.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_it_copies_lessons_images_and_exercises_and_nothing_else(tmp_path, capsys):
    assert main(["init", str(tmp_path / "el meu curs")]) == 0
    course = contents(ROOT, "notebooks/**/*") | contents(ROOT, "exercises/**/*")
    assert contents(tmp_path / "el meu curs") == course
    assert "00_comenca_aqui.ipynb" in capsys.readouterr().out


def test_it_keeps_and_names_what_was_changed_and_restores_what_is_missing(tmp_path, capsys):
    main(["init", str(tmp_path)])
    solved, lost, untouched, *_ = sorted(tmp_path.glob("exercises/*.ipynb"))
    solved.write_text("la meva feina", "utf-8")
    expected = contents(tmp_path)
    lost.unlink()
    capsys.readouterr()
    assert main(["init", str(tmp_path)]) == 0
    assert contents(tmp_path) == expected
    said = capsys.readouterr().out
    assert solved.name in said
    assert untouched.name not in said


def test_exercises_solved_in_the_checkout_reach_neither_a_copy_nor_the_book(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    for folder in ("solutions", "exercises"):
        shutil.copytree(ROOT / "solutions", tmp_path / folder)
    shutil.copy(min(ROOT.glob("solutions/*.ipynb")), tmp_path / "exercises/01_el_meu.ipynb")
    monkeypatch.setattr(material, "PACKAGE", tmp_path / "docubot")
    main(["init", str(tmp_path / "copy")])
    write_sources(tmp_path / "book", material.FOR_STUDENTS)
    starters = contents(ROOT, "exercises/*")
    assert contents(tmp_path / "copy", "exercises/*") == starters
    pages = contents(tmp_path / "book", "exercises/*")
    assert pages.keys() == starters.keys()
    assert not any(b"# SOLUCI" in page for page in pages.values())


def test_a_file_in_the_folders_place_is_explained(tmp_path, capsys):
    (tmp_path / "curs").write_text("apunts", "utf-8")
    assert main(["init", str(tmp_path / "curs")]) == 2
    assert "No puc copiar el curs" in capsys.readouterr().err
    assert (tmp_path / "curs").read_text("utf-8") == "apunts"
