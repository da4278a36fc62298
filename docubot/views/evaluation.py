"""Evaluations side by side, as a table and as bars."""

import json
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from anthropic import Anthropic

from docubot.avaluacio import DATA_PREUS, resumir
from docubot.client import MODEL, es_simulador
from docubot.editions import _
from docubot.views.backend import peu
from docubot.views.bars import BLUE, GREY, ORANGE, Bars, show_bars
from docubot.views.markup import note, show

REAL_SCORES = Path(__file__).with_name("real_scores.json")  # by scripts/real_scores.py
COST = "cost (dòlars)"
PANELS = {
    "encert d'eina (%)": BLUE,
    "encert d'arguments (%)": BLUE,
    "crides perdudes": ORANGE,
    "crides innecessàries": ORANGE,
    "tokens": GREY,
    COST: GREY,
}


def taula_resum(avaluacions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Les xifres de cada avaluació, una per columna, a punt per llegir."""
    summaries = {name: resumir(table) for name, table in avaluacions.items()}
    columns = {name: {m: _number(m, v) for m, v in s.items()} for name, s in summaries.items()}
    return pd.DataFrame(columns)


def amb_un_model_real(taula: pd.DataFrame, comparacio: str, client: Anthropic) -> pd.DataFrame:
    """Les teves xifres, al costat de les que un model real va treure en la mateixa comparació."""
    stored = json.loads(REAL_SCORES.read_text("utf-8"))
    peu(client)
    source = _(
        "Les de {model} són desades: una sola execució, el {date}, amb {server}. No diuen res "
        "de cap altre model."
    ).format(model=stored["model"], date=stored["date"], server=stored["server"])
    show(note(source), source)
    ours = _("simulador") if es_simulador(client) else _("{model} (ara)").format(model=MODEL)
    theirs = pd.DataFrame(stored["scores"][comparacio])
    return pd.concat({ours: taula, stored["model"]: theirs}, axis="columns")


def grafic_avaluacio(avaluacions: Mapping[str, pd.DataFrame]) -> None:
    """Un gràfic de barres per a cada xifra, amb una barra per avaluació."""
    summaries = {str(name): resumir(table) for name, table in avaluacions.items()}
    for summary in summaries.values():
        summary["tokens"] = summary["tokens d'entrada"] + summary["tokens de sortida"]
    panels = []
    for measure, colour in PANELS.items():
        values = {name: summary[measure] for name, summary in summaries.items()}
        top = 100 if "%" in measure else None
        panels.append(Bars(measure, values, partial(_number, measure), colour, top))
    show_bars(
        panels, _("Cost calculat amb els preus del {data_preus}.").format(data_preus=DATA_PREUS)
    )


def _number(measure: str, value: float) -> str:
    if math.isnan(value):
        return _("desconegut")
    written = f"{value:,.{4 if measure == COST else 0}f}"
    return written.translate(str.maketrans(",.", _(".,")))
