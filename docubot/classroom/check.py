"""`docubot check`: the mark that one's own notebooks would get, and why."""

import sys
from pathlib import Path

from docubot.classroom.catalog import Exercise, find
from docubot.classroom.grading.files import read_file
from docubot.classroom.grading.notebook import Notebook
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.runner import Runner, default_workers, jobs_in
from docubot.classroom.material import HOW_TO_RESTORE
from docubot.classroom.report import as_text
from docubot.editions import _


def run(notebooks: list[Path]) -> int:
    """0 only if every notebook earns full marks; 2 if any cannot be read."""
    readable = {path: notebook for path in notebooks if (notebook := _read(path))}
    marks = marked(readable)
    for path, exercise, outcome in marks:
        verdict = as_text(outcome.result) if outcome.result else exercise.heading
        print(path, verdict, *(f"! {remark}" for remark in outcome.remarks), "", sep="\n")
    if len(readable) < len(set(notebooks)):
        return 2
    return int(any(outcome.points < exercise.maximum for __, exercise, outcome in marks))


def marked(notebooks: dict[Path, Notebook]) -> list[tuple[Path, Exercise, Outcome]]:
    """Every exercise in these notebooks, in their order."""
    paths = [path for path, notebook in notebooks.items() for __ in notebook.exercises]
    jobs = [job for notebook in notebooks.values() for job in jobs_in(notebook)]
    if not jobs:
        return []
    with Runner() as runner:
        runner.prepare(jobs)  # one's own work: confined where possible, and never a question
        outcomes = dict(runner.run(jobs, default_workers()))
    return [(paths[n], find(job.exercise), outcomes[n]) for n, job in enumerate(jobs)]


def _read(path: Path) -> Notebook | None:
    problem = (
        _("és una carpeta, i cal un quadern.") if path.is_dir() else _("no trobo aquest fitxer.")
    )
    if path.is_file():
        file = read_file(path)
        if file.notebook:
            return file.notebook
        problem = f"{file.problem}. {HOW_TO_RESTORE if path.suffix == '.ipynb' else ''}".strip()
    print(f"{path}: {problem}", file=sys.stderr)
    return None
