"""Bar charts in HTML: Jupyter gives a PNG no alt text, and HTML follows the theme and the width."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from docubot.editions import _
from docubot.views.markup import show

if TYPE_CHECKING:
    import pandas as pd

BLUE, ORANGE, GREY = "#2f7fd1", "#d97742", "#888888"
CELL = "display:inline-block;vertical-align:middle;word-wrap:break-word"


@dataclass
class Bars:
    """One panel of a chart, with a bar for each name."""

    title: str
    values: Mapping[str, float]
    write: Callable[[float], str]
    colour: str
    top: float | None = None  # the value of a full bar; by default, the largest

    def text(self) -> str:
        values = "; ".join(f"{name}, {self._written(name)}" for name in self.values)
        return f"{self.title}: {values}."

    def html(self) -> str:
        known = {name: 0 if math.isnan(value) else value for name, value in self.values.items()}
        top = self.top or max(known.values(), default=0) or 1
        # Shares of the panel's width, in %; the rest is for the figure.
        label, full = (27, 46) if all(len(name) <= 10 for name in known) else (54, 30)
        rows = "".join(
            f'<div style="margin:3px 0"><span style="{CELL};width:{label}%">{escape(name)}</span> '
            f'<span style="{CELL};height:14px;width:{full * value / top:.1f}%;'
            f'border-left:1px solid {GREY};background-color:{self.colour}"></span> '
            f"{self._written(name)}</div>"
            for name, value in known.items()
        )
        title = escape(self.title[:1].upper() + self.title[1:])
        return (
            '<div style="display:inline-block;vertical-align:top;width:25em;max-width:100%;'
            f'margin:6px 0"><b>{title}</b>{rows}</div>'
        )

    def _written(self, name: str) -> str:
        return _("desconegut") if math.isnan(self.values[name]) else self.write(self.values[name])


def grafic_percentatges(taula: "pd.DataFrame", titol: str) -> None:
    """Un gràfic de barres de 0 a 100 per a cada columna, amb una barra per fila."""
    write, columns = "{:.0f}\N{NO-BREAK SPACE}%".format, taula.rename(index=str).to_dict().items()
    show_bars([Bars(f"{titol} {name}", values, write, ORANGE, 100) for name, values in columns])


def show_bars(panels: list[Bars], note: str = "") -> None:
    lines = [panel.text() for panel in panels]
    alt = escape(" ".join([_("Gràfic de barres."), *lines]))
    show(
        f'<div class="tex2jax_ignore mathjax_ignore" role="img" aria-label="{alt}" '
        f'style="max-width:52em">{"".join(panel.html() for panel in panels)}</div>'
        f'<div style="font-size:0.9em">{escape(note)}</div>',
        "\n".join([*lines, note]).rstrip(),
    )
