"""Runs the notebooks that have not been run before with this very course."""

import hashlib
import json
import os
import site
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from docubot.classroom.grading.files import File
from docubot.classroom.grading.outcome import Outcome
from docubot.classroom.grading.runner import Job, Runner, jobs_in
from docubot.editions import PACKAGE, _, language
from docubot.errors import ErrorDocuBot

BAR = _("Corregint {bar} {n_fmt}/{total_fmt} quaderns [{elapsed}, en falten {remaining}]")

Verdicts = dict[File, dict[str, Outcome]]


def verdicts(files: Sequence[File], seed: str, cache: Path, workers: int, agreed: bool) -> Verdicts:
    course = course_digest()
    work = [
        (file, job, hashlib.sha256(ascii((course, job)).encode()).hexdigest())
        for file in files
        for job in (jobs_in(file.notebook, seed) if file.notebook else ())
    ]
    known: dict[str, Outcome] = {}
    with suppress(OSError, ValueError, TypeError, KeyError):  # all of it can be worked out again
        saved = json.loads(cache.read_bytes())
        known = {digest: Outcome(**saved[digest]) for *_, digest in work if digest in saved}
    if new := {digest: job for _, job, digest in work if digest not in known}:
        try:
            known.update(_run(new, workers, agreed))
        finally:
            cache.write_text(json.dumps(known, default=vars), "utf-8")
    found: Verdicts = {file: {} for file in files}
    for file, job, digest in work:
        found[file][job.exercise] = known[digest]
    return found


def course_digest() -> str:
    """Changes with the checks, any other file of the package, a library or the language."""
    folders = filter(os.path.isdir, [*site.getsitepackages(), site.getusersitepackages()])
    libraries = sorted(path.name for f in folders for path in Path(f).glob("*.dist-info"))
    digest = hashlib.sha256(ascii((sys.version, libraries, language())).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _run(new: dict[str, Job], workers: int, agreed: bool) -> Iterator[tuple[str, Outcome]]:
    digests, jobs = list(new), list(new.values())
    with Runner() as runner:
        if gaps := runner.prepare(jobs):
            _get_consent(gaps, agreed)
        pause = 0.1 if sys.stderr.isatty() else 5
        ran = tqdm(runner.run(jobs, workers), total=len(jobs), bar_format=BAR, mininterval=pause)
        yield from ((digests[n], outcome) for n, outcome in ran)


def _get_consent(gaps: list[str], agreed: bool) -> None:
    print(
        _(
            "Aquí no puc aïllar els quaderns: {gaps}.\n"
            "El codi dels alumnes podrà llegir i canviar els teus fitxers i fer servir la xarxa."
        ).format(gaps="; ".join(gaps)),
        file=sys.stderr,
    )
    if not agreed and sys.stdin and sys.stdin.isatty():
        print(_("Vols executar-lo igualment? [s/N] "), end="", file=sys.stderr, flush=True)
        agreed = sys.stdin.readline().strip().lower() in ("s", "si", "sí", "y", "yes")
    if not agreed:
        raise ErrorDocuBot(_("No he executat res. Si ho acceptes, afegeix --sense-aillament."))
