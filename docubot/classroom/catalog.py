"""The list of exercises, read from the checks' source so that neither the SDK nor pytest loads."""

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from docubot.errors import ErrorDocuBot

CHECKS = Path(__file__).with_name("checks")
MAXIMUM = 10
DECLARED = {"TITLE": "title", "NAMES": "names", "FREE_TEXT": "free_text"}


@dataclass(frozen=True)
class Exercise:
    id: str
    slug: str  # the notebook's file name, without .ipynb
    title: str
    names: tuple[str, ...]  # all that the student defines; no other exercise has the first
    free_text: tuple[str, ...] = ()  # those of `names` that the instructor reads
    maximum: int = MAXIMUM

    @property
    def heading(self) -> str:
        return f"Exercici {self.id} · {self.title}"

    @property
    def checks(self) -> Path:
        return CHECKS / f"ex{self.slug}.py"


@cache
def exercises() -> dict[str, Exercise]:
    """Every exercise by its id, in order."""
    found = map(_read, sorted(CHECKS.glob("ex[0-9][0-9]_*.py")))
    return {exercise.id: exercise for exercise in found}


def find(name: str | int) -> Exercise:
    """The exercise that "01", 1 or "01_llistar_projectes" stands for."""
    number = str(name).strip().partition("_")[0].zfill(2)
    if number not in exercises():
        raise ErrorDocuBot(
            f"No hi ha cap exercici {name!r}. Els exercicis són: {', '.join(exercises())}."
        )
    return exercises()[number]


def _read(path: Path) -> Exercise:
    declared = {}
    for statement in ast.parse(path.read_text("utf-8")).body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value) if name in DECLARED:
                declared[DECLARED[name]] = ast.literal_eval(value)
    slug = path.stem.removeprefix("ex")
    return Exercise(id=slug[:2], slug=slug, **declared)
