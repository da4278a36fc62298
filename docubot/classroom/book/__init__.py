"""`docubot book`: the course as a static site, made by Sphinx from the stored notebooks."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from docubot.classroom.book.publish import publish
from docubot.classroom.book.sources import write_sources
from docubot.classroom.material import FOR_STUDENTS, cause, course_root
from docubot.errors import ErrorDocuBot

EXTRA = ("sphinx", "myst_nb", "furo")


def run(out: Path, solutions: bool = False) -> int:
    if not all(map(find_spec, EXTRA)):
        raise ErrorDocuBot(
            "Per construir el llibre falta l'extra «book» de docubot. Instal·la'l amb:\n"
            f'  "{sys.executable}" -m pip install sphinx myst-nb furo'
        )
    if solutions and not (course_root() / "solutions").is_dir():
        raise ErrorDocuBot(
            "Aquesta instal·lació no duu les solucions: només són al repositori del curs. "
            "Construeix el llibre des d'un clon del repositori, o treu --solucions."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="docubot-") as scratch:
            sources = Path(scratch, "sources")
            write_sources(sources, (*FOR_STUDENTS, "solutions") if solutions else FOR_STUDENTS)
            publish(_build(sources), out)
    except OSError as error:
        raise ErrorDocuBot(f"No puc escriure el llibre a {out}: {cause(error)}") from error
    kind = "amb les solucions" if solutions else "sense solucions"
    print(f"Llibre construït, {kind}. Obre'l al navegador: {out / 'index.html'}")
    return 0


def _build(sources: Path) -> Path:
    from sphinx.cmd.build import build_main

    site, doctrees = sources.with_name("site"), sources.with_name("doctrees")
    settings = Path(__file__).parent
    if build_main(["-q", "-c", str(settings), "-d", str(doctrees), str(sources), str(site)]):
        raise ErrorDocuBot("Sphinx no ha pogut construir el llibre; el motiu és més amunt.")
    return site
