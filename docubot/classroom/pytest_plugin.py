"""Has pytest collect an exercise notebook as one test per check.

pytest loads this in every project of the environment, so it imports the course only on finding
one of its notebooks.
"""

import os
from contextlib import suppress
from pathlib import Path

import pytest

from docubot import editions
from docubot.errors import ErrorDocuBot

CHECKS = Path(__file__).with_name("checks")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".ipynb":
        return None
    has_its_name = (CHECKS / f"ex{file_path.stem}.py").exists()
    if not has_its_name and not _reads_like_an_exercise(file_path):
        return None
    _speak_the_language_of(file_path.parent)
    from docubot.classroom.pytest_items import ExerciseFile

    return ExerciseFile.from_parent(parent, path=file_path, expected=has_its_name)


def _reads_like_an_exercise(path: Path) -> bool:
    try:
        content = path.read_bytes()
    except OSError:  # another project's trouble
        return False
    return b"docubot" in content and (b"comprovar(" in content or b"ALUMNE" in content)


def _speak_the_language_of(folder: Path) -> None:
    language = os.environ.get(editions.VARIABLE) or editions.remembered(folder)
    with suppress(ErrorDocuBot):  # an earlier notebook, or the project, has already chosen
        editions.triar_llengua(language or editions.language())
