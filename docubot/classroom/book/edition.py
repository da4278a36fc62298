"""Builds the book in one language, in a process of its own, since a process speaks only one.

It works in the current folder: it reads `order.json` and leaves `site/`. It prints a line for each
notebook that it has run and for each page that it has written.
"""

import gc
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from docubot import editions
from docubot.classroom.book.sources import needs_running, write_sources
from docubot.editions import _
from docubot.errors import ErrorDocuBot


def build(names: list[Path], folders: dict[str, str], step_done: Callable[[], None]) -> None:
    from babel import Locale

    from docubot.classroom.book.outputs import run_notebooks

    sources = Path("sources").resolve()
    write_sources(sources, names)
    if notebooks := [sources / name for name in names if needs_running(name, editions.language())]:
        run_notebooks(notebooks, step_done)
    up = "../" if folders[editions.language()] else ""
    switch = [(code, Locale.parse(code).display_name, up + to) for code, to in folders.items()]
    _run_sphinx(sources, switch, step_done)


def _run_sphinx(sources: Path, switch: object, step_done: Callable[[], None]) -> None:
    from sphinx.application import Sphinx
    from sphinx.errors import SphinxError
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    settings = Path(__file__).parent
    try:
        with patch_docutils(settings), docutils_namespace():
            app = Sphinx(sources, settings, "site", "doctrees", "html", status=None)
            app.config.html_context["switch"] = switch
            app.translator.add_fallback(editions.translations())  # for our templates' own texts
            app.connect("doctree-resolved", lambda *__: step_done())
            app.build()
    except SphinxError as error:
        failure = _("Sphinx no ha pogut construir el llibre: {error}")
        raise ErrorDocuBot(failure.format(error=error)) from error


def main() -> None:
    gc.set_threshold(100_000)  # nearly all that Sphinx makes lives until the end
    # jsonschema would spend a second on this grammar, for formats that no notebook has.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    progress = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # kernels print how to connect to them
    names, folders = json.loads(Path("order.json").read_bytes())
    try:
        build([Path(name) for name in names], folders, lambda: print(file=progress))
    except ErrorDocuBot as error:
        sys.exit(str(error))
    except KeyboardInterrupt:  # the command says so
        sys.exit(1)
