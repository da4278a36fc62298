"""Source code and JSON as Markdown code blocks, which each viewer colours in its own theme."""

import inspect
import json
import re
import textwrap
from typing import Any

from docubot.editions.listing import as_listing
from docubot.views.markup import show


def mostrar_codi(*objectes: Any) -> None:
    """Mostra el codi font real de funcions, classes o mòduls."""
    sources = (textwrap.dedent(inspect.getsource(objecte)) for objecte in objectes)
    _show_listing("\n\n".join(map(as_listing, sources)), "python")


def mostrar_json(dades: Any) -> None:
    """Mostra unes dades, o un objecte de l'SDK, tal com viatgen: en JSON."""
    _show_listing(to_json(dades, indent=2), "json")


def to_json(data: Any, indent: int | None = None) -> str:
    return json.dumps(data, ensure_ascii=False, indent=indent, default=to_plain)


def to_plain(value: Any) -> Any:
    """An SDK object as the dict that it is sent as."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    return value if isinstance(value, dict) else str(value)


def _show_listing(text: str, language: str) -> None:
    text = text.rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    block = f"{fence}{language}\n{text}\n{fence}"
    # At the size of prose, 100 columns would wrap in a laptop's window.
    show(f'<div style="font-size:12.5px">\n\n{block}\n\n</div>', text, "markdown")
