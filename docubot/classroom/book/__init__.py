"""`docubot book`: the course as a static site, made by Sphinx from the stored notebooks."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from docubot import editions
from docubot.classroom.book.publish import publish
from docubot.classroom.book.sources import write_sources
from docubot.classroom.material import FOR_STUDENTS, cause, course_root
from docubot.editions import _
from docubot.errors import ErrorDocuBot

EXTRA = ("sphinx", "myst_nb", "furo")
IN_ANOTHER = "import sys, docubot.classroom.book as b; sys.tracebacklimit = 0; b.edition"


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
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="docubot-") as scratch:
            site = edition(scratch, solutions, folders)
            for code in filter(folders.get, folders):
                call = IN_ANOTHER + ascii((str(Path(scratch, code)), solutions, folders))
                command = [sys.executable, "-P", "-c", call]
                if subprocess.call(command, env=os.environ | {editions.VARIABLE: code}):
                    return 2
                Path(scratch, code, "site").rename(site / code)
            publish(site, out)
    except OSError as error:
        raise ErrorDocuBot(
            _("No puc escriure el llibre a {out}: {error}").format(out=out, error=cause(error))
        ) from error
    kind = _("amb les solucions") if solutions else _("sense solucions")
    print(
        _("Llibre construït, {kind}. Obre'l al navegador: {out}").format(
            kind=kind, out=out / "index.html"
        )
    )
    return 0


def edition(scratch: str, solutions: bool, folders: dict[str, str]) -> Path:
    from babel import Locale

    sources = Path(scratch, "sources")
    write_sources(sources, (*FOR_STUDENTS, "solutions") if solutions else FOR_STUDENTS)
    up = "../" if folders[editions.language()] else ""
    switch = [(code, Locale.parse(code).display_name, up + to) for code, to in folders.items()]
    (sources / "switch.json").write_text(json.dumps(switch))  # conf.py gives it to each page
    return _build(sources)


def _build(sources: Path) -> Path:
    from sphinx.cmd.build import build_main

    site, doctrees = sources.with_name("site"), sources.with_name("doctrees")
    settings = Path(__file__).parent
    if build_main(["-q", "-c", str(settings), "-d", str(doctrees), str(sources), str(site)]):
        raise ErrorDocuBot(_("Sphinx no ha pogut construir el llibre; el motiu és més amunt."))
    return site
