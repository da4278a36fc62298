"""`docubot book`: the course as a static site, with its editions built side by side."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from docubot import editions
from docubot.classroom.book.publish import publish
from docubot.classroom.book.sources import is_for_instructors, needs_running
from docubot.classroom.material import FOR_STUDENTS, cause, course_files, course_root
from docubot.editions import _
from docubot.errors import ErrorDocuBot

EXTRA = ("sphinx", "myst_nb", "furo")
BUILD_AN_EDITION = "from docubot.classroom.book.edition import main; main()"
BAR = _("Construint el llibre {bar} {percentage:3.0f} % [{elapsed}]")


def run(out: Path, solutions: bool = False, languages: Sequence[str] = ()) -> int:
    """This process's language is at the root, and each of the others in a folder of its own."""
    folders = {code: f"{code}/" for code in languages} | {editions.language(): ""}
    if not all(map(find_spec, EXTRA)):
        raise ErrorDocuBot(
            _(
                "Per construir el llibre falta l'extra «book» de docubot. Instal·la'l amb:\n"
                '  "{executable}" -m pip install sphinx myst-nb furo'
            ).format(executable=sys.executable)
        )
    if solutions and not (course_root() / "solutions").is_dir():
        raise ErrorDocuBot(
            _(
                "Aquesta instal·lació no duu les solucions: només són al repositori del curs. "
                "Construeix el llibre des d'un clon del repositori, o treu --solucions."
            )
        )
    names = course_files((*FOR_STUDENTS, "solutions") if solutions else FOR_STUDENTS)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="docubot-") as scratch:
            publish(_build_site(Path(scratch), names, folders), out)
    except OSError as error:
        failure = _("No puc escriure el llibre a {out}: {error}")
        raise ErrorDocuBot(failure.format(out=out, error=cause(error))) from error
    if solutions:
        done = _("Llibre construït, amb les solucions. Obre'l al navegador: {page}")
    else:
        done = _("Llibre construït, sense solucions. Obre'l al navegador: {page}")
    print(done.format(page=out / "index.html"))
    return 0


def _build_site(scratch: Path, names: list[Path], folders: dict[str, str]) -> Path:
    order = json.dumps([[name.as_posix() for name in names], folders])
    notebooks = sum(name.suffix == ".ipynb" for name in names)
    other_pages = 2 if is_for_instructors(names) else 1  # the cover, and their guide
    pages = len(folders) * (notebooks + other_pages)
    runs = sum(needs_running(name, code) for name in names for code in folders)
    pause = 0.1 if sys.stderr.isatty() else 5
    counting = threading.Lock()
    with (
        tqdm(total=runs + pages, bar_format=BAR, mininterval=pause) as bar,
        ThreadPoolExecutor(len(folders)) as pool,
    ):

        def step_done() -> None:
            with counting:
                bar.update()

        builds = [pool.submit(_build_edition, scratch / code, order, step_done) for code in folders]
    if not all(build.result() for build in builds):
        raise ErrorDocuBot(_("No he pogut construir el llibre; el motiu és més amunt."))
    site = scratch / editions.language() / "site"
    for code in filter(folders.get, folders):
        (scratch / code / "site").rename(site / code)
    return site


def _build_edition(folder: Path, order: str, step_done: Callable[[], None]) -> bool:
    """On the simulator, whatever the user has chosen for their own work."""
    folder.mkdir()
    (folder / "order.json").write_text(order, "utf-8")
    (folder / ".env").touch()  # ends the search for the nearest one, which could be the user's
    settings = ("ANTHROPIC_", "DOCUBOT_")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(settings)}
    environment |= {
        editions.VARIABLE: folder.name,
        "DOCUBOT_BACKEND": "simulador",
        "TMPDIR": str(folder),  # whatever a lesson leaves goes with the rest
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or the kernels warn about their debugger
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # a lesson runs pytest, and needs none
    }
    command = [sys.executable, "-c", BUILD_AN_EDITION]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        for __ in process.stdout or ():
            step_done()
    return process.returncode == 0
