"""A Sphinx extension with the Catalan that Sphinx and Furo lack: search and the theme's words."""

from pathlib import Path

import furo
import Stemmer
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.search import SearchLanguage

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


class CatalanSearch(SearchLanguage):
    """«eina» finds «eines»: the same Snowball stemmer builds the index and reads the query."""

    lang = "ca"
    language_name = "Catalan"
    js_stemmer_rawcode = "catalan-stemmer.js"
    stemmer = Stemmer.Stemmer("catalan")

    def stem(self, word: str) -> str:
        return str(self.stemmer.stemWord(word.lower()))


def translate_theme(app: Sphinx, config: Config) -> None:
    template = (furo.THEME_PATH / "page.html").read_text("utf-8")
    for english, catalan in THEME_WORDS.items():
        template = template.replace(english, catalan)
    templates = Path(app.srcdir, "_templates")
    templates.mkdir(exist_ok=True)
    (templates / "page.html").write_text(template, "utf-8")
    config.templates_path = [str(templates)]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_search_language(CatalanSearch)
    app.connect("config-inited", translate_theme)
    return {"parallel_read_safe": True}
