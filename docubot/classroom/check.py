"""`docubot check`: the mark that one's own notebooks would get, and why."""

import sys
from pathlib import Path

from docubot.classroom.catalog import find
from docubot.classroom.grading.files import read_file
from docubot.classroom.grading.notebook import Notebook
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.runner import Job, Runner, default_workers
from docubot.classroom.report import as_text


def run(notebooks: list[Path]) -> int:
    """0 only if every notebook earns full marks; 2 if any cannot be read."""
    with Runner() as runner:
        readable = [(path, notebook) for path in notebooks if (notebook := _read(path))]
        paths = [path for path, notebook in readable for _ in notebook.exercises]
        jobs = [Job(id, notebook.cells) for _, notebook in readable for id in notebook.exercises]
        if not jobs:
            return 2
        runner.prepare(jobs)  # one's own work: confined where possible, and never a question
        outcomes = dict(runner.run(jobs, default_workers()))
    print("\n\n".join(_report(paths[n], job, outcomes[n]) for n, job in enumerate(jobs)))
    if len(readable) < len(notebooks):
        return 2
    return int(any(outcomes[n].points < find(job.exercise).maximum for n, job in enumerate(jobs)))


def _read(path: Path) -> Notebook | None:
    problem = "és una carpeta, i cal un quadern" if path.is_dir() else "no trobo aquest fitxer"
    if path.is_file():
        file = read_file(path)
        if file.notebook:
            return file.notebook
        problem = file.problem
    print(f"{path}: {problem}.", file=sys.stderr)
    return None


def _report(path: Path, job: Job, outcome: Outcome) -> str:
    verdict = as_text(outcome.result) if outcome.result else find(job.exercise).heading
    return "\n".join([str(path), verdict, *(f"! {remark}" for remark in outcome.remarks())])
