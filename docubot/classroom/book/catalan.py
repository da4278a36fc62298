"""A Sphinx extension with the Catalan that the Furo theme lacks."""

from pathlib import Path

import furo
from sphinx.application import Sphinx
from sphinx.config import Config

# Furo has no translations, and some of its labels are not even marked for one.
THEME_WORDS = {
    "Skip to content": "Ves al contingut",
    "Back to top": "Torna a dalt",
    "On this page": "En aquesta pàgina",
    "Made with ": "Fet amb Sphinx i ",
    "Toggle site navigation sidebar": "Mostra o amaga l'índex del curs",
    "Toggle table of contents sidebar": "Mostra o amaga l'índex de la pàgina",
    "Toggle Light / Dark / Auto color theme": "Canvia el tema: clar, fosc o automàtic",
    '"Next"': '"Següent"',
    '"Previous"': '"Anterior"',
    '"Home"': '"Portada"',
}


def translate_theme(app: Sphinx, config: Config) -> None:
    template = (furo.THEME_PATH / "page.html").read_text("utf-8")
    for english, catalan in THEME_WORDS.items():
        template = template.replace(english, catalan)
    templates = Path(app.srcdir, "_templates")
    templates.mkdir(exist_ok=True)
    (templates / "page.html").write_text(template, "utf-8")
    config.templates_path.append(str(templates))


def setup(app: Sphinx) -> None:
    app.connect("config-inited", translate_theme)
