"""One's progress: the mark that each saved exercise would get from `docubot check`."""

from pathlib import Path

from docubot.classroom.catalog import exercises
from docubot.classroom.check import marked
from docubot.classroom.grading.files import read_file
from docubot.classroom.material import HOW_TO_RESTORE, course_files, handout
from docubot.editions import _
from docubot.editions.files import translated
from docubot.errors import ErrorDocuBot
from docubot.views.markup import show

DAMAGED = _("✗ no puc llegir el quadern")


def mostrar_progres(carpeta: str | Path = "../exercises") -> None:
    """Mostra la nota de cada exercici de la carpeta, tal com l'has desat."""
    folder = Path(carpeta)
    if not folder.is_dir():
        raise ErrorDocuBot(
            _(
                "No trobo la carpeta dels exercicis ({folder}). Digues-me on és: "
                'mostrar_progres("camí/exercises").'
            ).format(folder=folder)
        )
    states = _states(folder)
    rows, lines = [_("| Exercici | Tal com l'has desat |"), "| :-- | :-- |"], []
    for exercise in exercises().values():
        own = folder / f"{exercise.slug}.ipynb"
        __, state, path = states.get(exercise.id, (0, _("○ per fer"), own))
        title = f"{exercise.id} · {exercise.title}"
        state += "" if path == own else _(" (a `{file}`)").format(file=path.name)
        link = f"[{title}](<{path.as_posix()}>)" if path.is_file() else title
        rows.append(f"| {link} | {state} |")
        lines.append(f"{title}: {state}")
    earned = sum(found[0] for found in states.values())
    maximum = sum(exercise.maximum for exercise in exercises().values())
    total = _("Duus {earned} de {maximum} punts.").format(earned=earned, maximum=maximum)
    advice = [HOW_TO_RESTORE] if any(found[1] == DAMAGED for found in states.values()) else []
    table = "\n\n".join(["\n".join(rows), f"**{total}**", *advice])
    show(table, "\n".join([*lines, total, *advice]), "markdown")


def _states(folder: Path) -> dict[str, tuple[int, str, Path]]:
    """An exercise's own file counts. While that is not started, its newest copy does."""
    own = {f"{exercise.slug}.ipynb": exercise.id for exercise in exercises().values()}
    originals = {translated(name, handout(name)) for name in course_files(("exercises",))}
    paths = [p for p in folder.glob("*.ipynb") if p.is_file() and p.read_bytes() not in originals]
    paths.sort(key=lambda path: (path.name in own, path.stat().st_mtime))
    notebooks = {path: notebook for path in paths if (notebook := read_file(path).notebook)}
    states = {}
    for path, exercise, outcome in marked(notebooks):
        if not outcome.result:
            states[exercise.id] = (0, _("✗ no el puc executar: obre'l i fes Run All"), path)
        elif outcome.started:
            sign = "✓" if outcome.points == exercise.maximum else "◐"
            state = _("{sign} {points} de {maximum} punts").format(
                sign=sign, points=outcome.points, maximum=exercise.maximum
            )
            states[exercise.id] = (outcome.points, state, path)
    damaged = [path for path in paths if path.name in own and path not in notebooks]
    return states | {own[path.name]: (0, DAMAGED, path) for path in damaged}
