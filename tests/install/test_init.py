"""A student's own copy: making it, carrying work over, updating and restoring."""

import json
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from docubot.classroom import material
from docubot.classroom.restore import restore
from docubot.cli import main
from docubot.errors import ErrorDocuBot

ROOT = Path(__file__).parents[2]
LESSON = Path("notebooks/03_el_flux_complet.ipynb")
EXERCISE = Path("exercises/01_llistar_projectes.ipynb")
SOLUTION = Path("solutions", EXERCISE.name)


def contents(folder):
    paths = (p for p in folder.glob("*/**/*") if p.is_file())
    names = (path.relative_to(folder) for path in paths)
    return {name: (folder / name).read_bytes() for name in names if name.parts[0] != ".git"}


def edit(path, text):
    notebook = json.loads(path.read_bytes())
    notebook["cells"][0]["source"] = [text]
    path.write_text(json.dumps(notebook), "utf-8")
    return path.read_bytes()


@pytest.fixture
def masters(tmp_path, monkeypatch):
    masters = tmp_path / "repositori"
    for folder in ("notebooks", "exercises", "solutions"):
        litter = shutil.ignore_patterns(".*", "__pycache__", "el_meu_assistent.py*")
        shutil.copytree(ROOT / folder, masters / folder, ignore=litter)
    monkeypatch.setattr(material, "PACKAGE", masters / "docubot")
    return masters


@pytest.fixture
def clone(masters):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in ("init", "add .", "commit --no-gpg-sign --no-verify -m Course"):
        subprocess.run([*git, *step.split()], cwd=masters, check=True, capture_output=True)
    return masters


@pytest.fixture
def own(masters, tmp_path):
    return tmp_path / "el meu curs à"


@pytest.fixture
def init(own, capsys):
    def run(*options):
        assert main(["init", str(own), *options]) == 0
        return capsys.readouterr().out

    return run


def test_it_copies_lessons_images_and_unsolved_exercises(masters, own, init):
    course = {
        name: data for name, data in contents(masters).items() if "solutions" not in name.parts
    }
    shutil.copy(masters / SOLUTION, masters / EXERCISE)
    shutil.copy(masters / SOLUTION, masters / "exercises/01_el_meu.ipynb")
    assert "00_comenca_aqui.ipynb" in init()
    assert contents(own) == course


def test_work_saved_among_the_masters_carries_over_once(clone, own, init, monkeypatch):
    lesson = (clone / LESSON).read_bytes()
    work = {
        LESSON: edit(clone / LESSON, "els meus apunts"),
        EXERCISE: edit(clone / EXERCISE, "la meva resposta"),
        Path("exercises/dades/prova.csv"): b"a;b",
        Path("notebooks/.env"): b"DOCUBOT_MODEL=meu",
    }
    (clone / "exercises/dades").mkdir()
    for name, data in work.items():
        (clone / name).write_bytes(data)
    (clone / "notebooks/.env").chmod(0o600)
    before = contents(clone)
    assert EXERCISE.name in init("--propi")
    assert work.items() <= contents(own).items()
    assert contents(clone) == before
    assert (own / "notebooks/.env").stat().st_mode == (clone / "notebooks/.env").stat().st_mode

    monkeypatch.chdir(own / "exercises")
    restore(LESSON)
    (own / "exercises/dades/prova.csv").unlink()
    init("--propi")
    assert (own / LESSON).read_bytes() == lesson
    assert not (own / "exercises/dades/prova.csv").exists()


def test_an_update_renews_what_is_untouched_and_never_work(masters, own, init):
    init()
    work = edit(own / EXERCISE, "la meva resposta")
    assert EXERCISE.name not in init()
    new = edit(masters / LESSON, "una errada menys")
    edit(masters / SOLUTION, "un enunciat més clar")
    shutil.copy(masters / SOLUTION, masters / "solutions/50_del_docent.ipynb")
    said = init()
    assert (own / LESSON).read_bytes() == new
    assert not (own / "anteriors").exists()  # it is only for the student's work
    assert (own / EXERCISE).read_bytes() == work
    assert EXERCISE.name in said
    assert "restaurar()" in said
    assert b"# SOLUCI" not in (own / "exercises/50_del_docent.ipynb").read_bytes()


@pytest.mark.parametrize("record", [None, b"", b"[1]", b"\xff"])
def test_with_no_usable_record_whatever_differs_is_work(own, init, record):
    init()
    edit(own / EXERCISE, "la meva resposta")
    before, path = contents(own), own / ".originals.json"
    path.unlink() if record is None else path.write_bytes(record)
    init()
    assert contents(own) == before


def test_a_folder_of_the_first_release_is_brought_up_to_date(own, init):
    welcome = Path("notebooks/00_comenca_aqui.ipynb")
    (own / "notebooks").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("welcome-0.1.0.json"), own / welcome)
    assert "restaurar" not in (own / welcome).read_text("utf-8")
    init()
    assert "restaurar" in (own / welcome).read_text("utf-8")


def test_a_renamed_exercise_comes_back(own, init):
    init()
    original = (own / EXERCISE).read_bytes()
    (own / EXERCISE).rename(own / "exercises/01_trencat.ipynb")
    init()
    assert (own / EXERCISE).read_bytes() == original


def test_restoring_keeps_every_broken_version(own, init, monkeypatch):
    init()
    original = (own / EXERCISE).read_bytes()
    monkeypatch.chdir(own / "notebooks")
    for broken in (b"{", b""):
        (own / EXERCISE).write_bytes(broken)
        assert "restaurar()" in init()
        kept = restore(EXERCISE).partition(" és a ")[2].removesuffix(".")
        assert (own / kept).read_bytes() == broken
        assert (own / EXERCISE).read_bytes() == original
    assert "no he canviat res" in restore(EXERCISE)
    assert len(contents(own / "anteriors")) == 2


def test_a_projects_own_pytest_settings_stay_in_force(own, init):
    own.mkdir()
    (own / "pyproject.toml").write_text("[tool.pytest.ini_options]")
    init()
    assert not (own / ".pytest.ini").exists()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"<<<<<<< HEAD")])
def test_git_gives_a_damaged_lessons_original(clone, own, init, damage):
    original = (clone / LESSON).read_bytes()
    damage(clone / LESSON)
    init()
    assert (own / LESSON).read_bytes() == original


def test_no_handout_is_made_of_lessons_that_may_hold_ones_own_notes(clone):
    edit(clone / LESSON, "Els meus apunts")
    shutil.copy(clone / LESSON, clone / "notebooks/03_còpia meva.ipynb")
    (clone / "notebooks/no es reparteix.txt").touch()
    with pytest.raises(SystemExit) as refusal:
        runpy.run_path(str(ROOT / "scripts/handout.py"))["main"]()
    named = [Path(line.strip()) for line in str(refusal.value).splitlines()[1:-1]]
    assert named == [Path("notebooks/03_còpia meva.ipynb"), LESSON]


def test_without_git_a_damaged_master_is_named_and_never_copied(masters, own, init, monkeypatch):
    init()
    before = contents(own)
    (masters / LESSON).write_bytes(before[LESSON][:500])
    assert LESSON.name in init()
    monkeypatch.chdir(own)
    with pytest.raises(ErrorDocuBot, match="també està malmès"):
        restore(LESSON)
    assert contents(own) == before


def test_the_masters_are_nobodys_copy(masters, monkeypatch):
    assert main(["init", str(masters)]) == 2
    monkeypatch.chdir(masters / "notebooks")
    with pytest.raises(ErrorDocuBot, match="no és dins la teva còpia"):
        restore(EXERCISE)


def test_a_file_in_the_folders_place_is_explained(tmp_path, capsys):
    (tmp_path / "curs").write_text("apunts", "utf-8")
    assert main(["init", str(tmp_path / "curs")]) == 2
    assert "No puc copiar el curs" in capsys.readouterr().err
    assert (tmp_path / "curs").read_text("utf-8") == "apunts"
