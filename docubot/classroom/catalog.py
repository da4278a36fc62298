"""The list of exercises, read from the checks' source so that the SDK does not load."""

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from docubot.editions import _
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
        return _("Exercici {id} · {title}").format(id=self.id, title=self.title)

    @property
    def checks(self) -> Path:
        return CHECKS / f"ex{self.slug}.py"


@cache
def exercises() -> dict[str, Exercise]:
    """Every exercise by its id, in order."""
    found: dict[str, Exercise] = {}
    for exercise in map(_read, sorted(CHECKS.glob("ex[0-9][0-9]_*.py"))):
        if (first := found.setdefault(exercise.id, exercise)) is not exercise:
            raise ErrorDocuBot(
                _(
                    "{first} i {second} tenen el mateix número. Els exercicis propis van del 50 al "
                    "99, que el curs no farà servir mai."
                ).format(first=first.checks.name, second=exercise.checks.name)
            )
    return found


def find(name: str | int) -> Exercise:
    """The exercise that "01", 1 or "01_llistar_projectes" stands for."""
    number = str(name).strip().partition("_")[0].zfill(2)
    if number not in exercises():
        raise ErrorDocuBot(
            _("No hi ha cap exercici {name!r}. Els exercicis són: {exercises}.").format(
                name=name, exercises=", ".join(exercises())
            )
        )
    return exercises()[number]


def _read(path: Path) -> Exercise:
    slug = path.stem.removeprefix("ex")
    declared: dict[str, Any] = {}
    try:
        for statement in ast.parse(path.read_bytes()).body:
            match statement:
                case ast.Assign([ast.Name("TITLE")], ast.Call(ast.Name("_"), [marked])):
                    declared["title"] = _(ast.literal_eval(marked))
                case ast.Assign(targets=[ast.Name(name)], value=value) if name in DECLARED:
                    literal = ast.literal_eval(value)
                    alone = name != "TITLE" and isinstance(literal, str)  # ("nom"), with no comma
                    declared[DECLARED[name]] = (literal,) if alone else literal
        return Exercise(id=slug[:2], slug=slug, **declared)
    except (SyntaxError, ValueError, TypeError) as error:
        raise ErrorDocuBot(
            _("No puc llegir `TITLE` i `NAMES` de {name}: {error}.").format(
                name=path.name, error=error
            )
        ) from None
