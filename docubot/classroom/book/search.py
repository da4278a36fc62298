"""A Sphinx extension that numbers every passage and lists them for `static/search.js`."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import PageElement, Tag
from sphinx.application import Sphinx

HEADINGS = ["h1", "h2", "h3", "h4"]
BLOCKS = [*HEADINGS, "p", "li", "pre", "td", "th", "summary", "details", "div", "section"]


def number_passages(body: BeautifulSoup) -> list[dict[str, str]]:
    """A passage is the text of one block, which gets an id to link to."""
    passages, heading = [], ""
    texts = (text for text in body.find_all(string=True) if text.text and text != "¶")
    for number, (block, run) in enumerate(groupby(texts, _block_of)):
        if (text := " ".join("".join(run).split())) and block:
            heading = text if block.name in HEADINGS else heading
            anchor = str(block.attrs.setdefault("id", f"p{number}"))
            passages.append({"anchor": anchor, "heading": heading, "text": text})
    return passages


def _block_of(text: PageElement) -> Tag | None:
    """As `find_parent` would say, without building its filter for each text."""
    return next((parent for parent in text.parents if parent.name in BLOCKS), None)


def setup(app: Sphinx) -> None:
    pages = []

    def read(_: Sphinx, name: str, template: str, context: dict[str, Any], tree: object) -> None:
        if tree and name != "index":
            body = BeautifulSoup(context["body"], "html.parser")
            pages.append({"url": f"{name}.html", "passages": number_passages(body)})
            context["body"] = str(body)

    def write(*_: object) -> None:  # as a script: a file:// page may not fetch data
        Path(app.outdir, "passages.js").write_text(f"const PAGES = {json.dumps(pages)};", "utf-8")

    app.connect("builder-inited", lambda _: setattr(app.builder, "search", False))  # Sphinx's own
    app.connect("html-page-context", read)
    app.connect("build-finished", write)
