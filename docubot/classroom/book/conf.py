"""Sphinx's settings: stored outputs only, the course's language and nothing from the network."""

from sphinx import package_dir

from docubot import editions
from docubot.editions import _

project = html_title = "DocuBot"
language = editions.language()
stemmer = _("catalan")  # Snowball's, which Sphinx ships as JavaScript: «eina» finds «eines»
extensions = ["myst_nb", "sphinx.ext.githubpages", "docubot.classroom.book.search"]
smartquotes = False  # it would turn the quotes of questions and JSON into guillemets
exclude_patterns = ["**/.*"]  # what running the lessons leaves behind
suppress_warnings = ["myst.header", "mystnb.unknown_mime_type"]

myst_enable_extensions = ["html_image"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_mime_priority_overrides = [
    ("html", "application/vnd.jupyter.widget-view+json", None),  # its static form is shown
    ("html", "application/javascript", None),
    ("html", "text/latex", None),
]

html_theme = "furo"
templates_path = ["templates"]
html_additional_pages = {"search": "search.html"}
html_context = {"stemmer": stemmer}
html_static_path = ["static"]
html_static_path += [f"{package_dir}/search/minified-js/{s}-stemmer.js" for s in ("base", stemmer)]
html_js_files = ["llibre.js"]
html_css_files = ["llibre.css"]
html_copy_source = html_use_index = html_show_copyright = html_show_sphinx = False
pygments_style = "a11y-light"
pygments_dark_style = "a11y-dark"
