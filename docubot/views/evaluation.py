"""Evaluations side by side, as a table and as bars.

The bars are HTML because Jupyter gives a PNG no alt text, and because they follow the theme.
"""

import math
from collections.abc import Mapping
from html import escape

import pandas as pd

from docubot.avaluacio import DATA_PREUS, resumir
from docubot.views.output import show

COST = "cost (dòlars)"
GOOD, BAD, SPENT = "#2f7fd1", "#d97742", "#888888"
PANELS = {
    "encert d'eina (%)": GOOD,
    "encert d'arguments (%)": GOOD,
    "crides perdudes": BAD,
    "crides innecessàries": BAD,
    "tokens": SPENT,
    COST: SPENT,
}


def taula_resum(avaluacions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Les xifres de cada avaluació, una per columna, a punt per llegir."""
    return pd.DataFrame(
        {
            name: {measure: _number(measure, value) for measure, value in resumir(table).items()}
            for name, table in avaluacions.items()
        }
    )


def grafic_avaluacio(avaluacions: Mapping[str, pd.DataFrame]) -> None:
    """Un gràfic de barres per a cada xifra, amb una barra per avaluació."""
    summaries = {str(name): resumir(table) for name, table in avaluacions.items()}
    for summary in summaries.values():
        summary["tokens"] = summary["tokens d'entrada"] + summary["tokens de sortida"]
    panels = {m: {name: summary[m] for name, summary in summaries.items()} for m in PANELS}
    text = "\n".join(
        f"{measure}: {'; '.join(f'{name}, {_number(measure, v)}' for name, v in values.items())}."
        for measure, values in panels.items()
    )
    alt = escape(f"Gràfic de barres. {' '.join(text.splitlines())}")
    note = f"Cost calculat amb els preus del {DATA_PREUS}."
    show(
        f'<div class="tex2jax_ignore mathjax_ignore" role="img" aria-label="{alt}" '
        f'style="max-width:52em">{"".join(_panel(m, values) for m, values in panels.items())}</div>'
        f'<div style="font-size:0.9em">{note}</div>',
        f"{text}\n{note}",
    )


def _panel(measure: str, values: Mapping[str, float]) -> str:
    known = {name: 0 if math.isnan(value) else value for name, value in values.items()}
    top = 100 if "%" in measure else max(known.values(), default=0) or 1
    cell = "display:inline-block;vertical-align:middle;overflow-wrap:anywhere"
    rows = "".join(
        f'<div style="margin:3px 0"><span style="{cell};width:27%">{escape(name)}</span> '
        f'<span style="{cell};height:14px;width:{46 * known[name] / top:.1f}%;'
        f'border-left:1px solid {SPENT};background-color:{PANELS[measure]}"></span> '
        f"{_number(measure, value)}</div>"
        for name, value in values.items()
    )
    return (
        '<div style="display:inline-block;vertical-align:top;width:24em;max-width:100%;'
        f'margin:6px 0"><b>{escape(measure.capitalize())}</b>{rows}</div>'
    )


def _number(measure: str, value: float) -> str:
    if math.isnan(value):
        return "desconegut"
    written = f"{value:,.{4 if measure == COST else 0}f}"
    return written.translate(str.maketrans(",.", ".,"))
