import shutil
from pathlib import Path

from docubot.classroom import material
from docubot.classroom.grading import notebook

ROOT = Path(__file__).parents[2]
NAME = "01_llistar_projectes.ipynb"


def test_solving_an_exercise_in_the_checkout_does_not_change_what_is_untouched(
    tmp_path, monkeypatch, request
):
    for folder in ("notebooks", "solutions", "exercises"):
        (tmp_path / folder).mkdir()
        shutil.copy(ROOT / "solutions" / NAME, tmp_path / folder)
    monkeypatch.setattr(material, "PACKAGE", tmp_path / "docubot")
    notebook._starter.cache_clear()
    request.addfinalizer(notebook._starter.cache_clear)
    assert notebook.read_notebook((ROOT / "exercises" / NAME).read_bytes()).untouched
    assert not notebook.read_notebook((ROOT / "solutions" / NAME).read_bytes()).untouched
