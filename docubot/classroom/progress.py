"""One's progress, read from the last `comprovar` saved in each exercise. Nothing is run."""

import json
import re
from pathlib import Path

from docubot.classroom.catalog import exercises
from docubot.errors import ErrorDocuBot
from docubot.views.output import show

# The first line of report.as_text.
SCORE = re.compile(r"Exercici (\d\d) · .*: (pendent \()?(\d+) de \d+ punts")


def mostrar_progres(carpeta: str | Path = "../exercises") -> None:
    """Mostra la darrera comprovació que has desat a cada exercici de la carpeta."""
    folder = Path(carpeta)
    if not folder.is_dir():
        raise ErrorDocuBot(
            f"No trobo la carpeta dels exercicis ({folder}). "
            'Digues-me on és: mostrar_progres("camí/exercises").'
        )
    points, unreadable = _saved_points(folder)
    rows, lines = ["| Exercici | Darrera comprovació desada |", "| :-- | :-- |"], []
    for exercise in exercises().values():
        state = _state(points.get(exercise.id), exercise.maximum)
        if exercise.slug in unreadable and exercise.id not in points:
            state = "✗ no puc llegir el quadern"
        title, path = f"{exercise.id} · {exercise.title}", folder / f"{exercise.slug}.ipynb"
        link = f"[{title}](<{path.as_posix()}>)" if path.is_file() else title
        rows.append(f"| {link} | {state} |")
        lines.append(f"{title}: {state}")
    earned = sum(points.get(exercise_id, 0) for exercise_id in exercises())
    total = f"Duus {earned} de {sum(exercise.maximum for exercise in exercises().values())} punts."
    show("\n".join([*rows, "", f"**{total}**"]), "\n".join([*lines, total]), "markdown")


def _state(points: int | None, maximum: int) -> str:
    if points is None:
        return "○ per fer"
    return f"{'✓' if points == maximum else '◐'} {points} de {maximum} punts"


def _saved_points(folder: Path) -> tuple[dict[str, int], set[str]]:
    """Goes by content, as a notebook may have been renamed; of two copies, the newer counts."""
    points: dict[str, int] = {}
    unreadable = set()
    notebooks = [path for path in folder.glob("*.ipynb") if path.is_file()]
    for path in sorted(notebooks, key=lambda path: path.stat().st_mtime):
        try:
            scores = list(filter(None, map(SCORE.match, _displayed(path))))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            unreadable.add(path.stem)
        else:
            points |= {score[1]: int(score[3]) for score in scores if not score[2]}
    return points, unreadable


def _displayed(path: Path) -> list[str]:
    """The plain text of a notebook's displays, in the order that their cells last ran."""
    cells = json.loads(path.read_bytes())["cells"]
    return [
        "".join(output.get("data", {}).get("text/plain", ""))
        for cell in sorted(cells, key=lambda cell: cell.get("execution_count") or 0)
        for output in cell.get("outputs", [])
    ]
