"""`docubot grade`: from what a class handed in to its marks and reports."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from docubot.classroom.catalog import Exercise, exercises, find
from docubot.classroom.grading import output
from docubot.classroom.grading.files import File, Parts, answered, find_files
from docubot.classroom.grading.gradebook import Student, gradebook
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.reports import reports
from docubot.classroom.grading.roster import Outcomes
from docubot.classroom.grading.runner import Job, Runner, default_workers
from docubot.errors import ErrorDocuBot

BAR = "Corregint {bar} {n_fmt}/{total_fmt} quaderns [{elapsed}, en falten {remaining}]"
DOUBTS_SHOWN = 15


def run(
    path: Path,
    out: Path,
    counted: Sequence[str] | None = None,
    workers: int | None = None,
    agreed: bool = False,
    class_list: Path | None = None,
) -> int:
    try:
        chosen = _exercises_named(counted) if counted else None
        if workers is not None and workers < 1:
            raise ErrorDocuBot("--processos ha de ser 1 o més.")
        output.refuse_overlap(path, out)
        with Runner() as runner:
            files = find_files(path)
            if all(file.is_folder for file in files):
                raise ErrorDocuBot(f"No hi ha cap lliurament a {path}.")
            chosen = chosen or _exercises_handed_in(files)
            output.begin(out)
            outcomes, gaps = _run_all(runner, files, chosen, workers or default_workers(), agreed)
        students = gradebook(files, outcomes, chosen)
        archive = output.publish(out, reports(students, chosen, gaps))
    except BaseException as error:
        if output.has_results(out):
            print(f"Compte: els resultats que hi ha a {out} són d'abans.", file=sys.stderr)
        if isinstance(error, OSError):
            raise ErrorDocuBot(
                f"No puc desar els resultats a {out}: {error.strerror}. "
                "Si en tens cap fitxer obert, tanca'l."
            ) from None
        raise
    _summarise(students, out, archive)
    return 0


def _exercises_named(names: Sequence[str]) -> list[Exercise]:
    ids = set()
    for name in " ".join(names).replace(",", " ").split():
        if span := re.fullmatch(r"(\d+)-(\d+)", name):
            first, last = sorted(find(end).id for end in span.groups())
            ids |= {id for id in exercises() if first <= id <= last}
        else:
            ids.add(find(name).id)
    return [find(id) for id in sorted(ids)]


def _exercises_handed_in(files: Sequence[File]) -> list[Exercise]:
    """A broken notebook counts. Any other file is too weak a sign, unless there is no more."""
    in_folder: dict[Parts, list[File]] = defaultdict(list)
    for file in files:
        in_folder[file.parts[:-1]].append(file)
    read = answered(file for folder in in_folder.values() for file in _meant(folder))
    read = read or answered(files)
    guessed = {
        file.meant_for
        for file in files
        if file.meant_for and (not read or file.path.lower().endswith(".ipynb"))
    }
    return [find(id) for id in sorted(read | guessed)]


def _meant(folder: list[File]) -> list[File]:
    """Whoever sends their whole course folder is not handing in what they have not started."""
    whole_course = answered(folder) == exercises().keys()
    return [file for file in folder if not (whole_course and file.is_untouched)]


def _run_all(
    runner: Runner, files: Sequence[File], chosen: Sequence[Exercise], workers: int, agreed: bool
) -> tuple[Outcomes, list[str]]:
    work = [
        (file, Job(id, file.notebook.cells))
        for file in files
        if file.notebook
        for id in file.notebook.exercises
        if find(id) in chosen
    ]
    jobs = [job for _, job in work]
    outcomes: dict[File, dict[str, Outcome]] = defaultdict(dict)
    if not jobs:
        return outcomes, []
    if gaps := runner.prepare(jobs):
        _get_consent(gaps, agreed)
    with tqdm(
        total=len(jobs), bar_format=BAR, mininterval=0.1 if sys.stderr.isatty() else 5
    ) as bar:
        for position, outcome in runner.run(jobs, workers):
            file, job = work[position]
            outcomes[file][job.exercise] = outcome
            bar.update()
    return outcomes, gaps


def _get_consent(gaps: list[str], agreed: bool) -> None:
    print(
        f"Aquí no puc aïllar els quaderns: {'; '.join(gaps)}.\n"
        "El codi dels alumnes podrà llegir i canviar els teus fitxers i fer servir la xarxa.",
        file=sys.stderr,
    )
    if not agreed and sys.stdin and sys.stdin.isatty():
        print("Vols executar-lo igualment? [s/N] ", end="", file=sys.stderr, flush=True)
        agreed = sys.stdin.readline().strip().lower() in ("s", "si", "sí")
    if not agreed:
        raise ErrorDocuBot("No he executat res. Si ho acceptes, afegeix --sense-aillament.")


def _summarise(students: Sequence[Student], out: Path, archive: Path | None) -> None:
    states = Counter(mark.state for student in students for mark in student.marks)
    counts = "".join(f" · {state}: {count}" for state, count in sorted(states.items()))
    print(f"Alumnes: {len(students)}{counts}")
    handed_in = Counter(m.exercise.id for s in students for m in s.marks if m.state != "no_lliurat")
    if counted := [f"{m.exercise.id} ({handed_in[m.exercise.id]})" for m in students[0].marks]:
        print(f"Exercicis que compten (i quants alumnes els han lliurat): {', '.join(counted)}")
    if doubts := [f"{student.name}: {doubt}" for student in students for doubt in student.doubts]:
        print(f"Per revisar ({len(doubts)}):")
        for doubt in doubts[:DOUBTS_SHOWN]:
            print("  - " + "".join(c if c.isprintable() else " " for c in doubt))  # no escape codes
        if len(doubts) > DOUBTS_SHOWN:
            print("  La resta és a l'informe de la classe.")
    print(f"Notes: {out / output.GRADES}\nInforme de la classe: {out / output.CLASS_PAGE}")
    if archive:
        print(f"Els resultats anteriors, amb els canvis que hi haguessis fet, són a {archive}")
