"""Evaluations side by side, as a table and as bars."""

import math
from collections.abc import Mapping
from functools import partial

import pandas as pd
from anthropic import Anthropic

from docubot.avaluacio import CORRECTE, INNECESSARIA, PERDUDA, llegir_casos, resumir
from docubot.client import MODEL, es_simulador
from docubot.editions import _
from docubot.preus import DATA_PREUS, cost
from docubot.views import recordings
from docubot.views.backend import peu
from docubot.views.bars import BLUE, GREY, ORANGE, Bars, show_bars
from docubot.views.evidence import out_of, show_sources
from docubot.views.markup import number
from docubot.views.recordings import Trial
from docubot.views.verdicts import WORDS

COST = "cost (dòlars)"
MEASURES = {  # the keys of `resumir` are the same in every language
    "proves": _("proves"),
    "encert d'eina (%)": _("encert d'eina (%)"),
    "encert d'arguments (%)": _("encert d'arguments (%)"),
    "crides perdudes": _("crides perdudes"),
    "crides innecessàries": _("crides innecessàries"),
    "eines equivocades": _("eines equivocades"),
    "sense resposta": _("sense resposta"),
    "tokens d'entrada": _("tokens d'entrada"),
    "tokens de sortida": _("tokens de sortida"),
    "tokens": "tokens",
    COST: _("cost (dòlars)"),
}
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
    columns = {}
    for name, table in avaluacions.items():
        summary = {"proves": len(table)} | resumir(table)
        columns[name] = {MEASURES[key]: _written(key, value) for key, value in summary.items()}
    return pd.DataFrame(columns)


def taula_errors(avaluacio: pd.DataFrame) -> pd.DataFrame:
    """Les preguntes que han anat malament, amb el veredicte i la crida obtinguda."""
    wrong = avaluacio[avaluacio["veredicte"] != CORRECTE]
    columns = {_("veredicte"): _verdicts(wrong), _("obtinguda"): list(wrong["obtinguda"])}
    return pd.DataFrame(columns)


def taula_veredictes(avaluacions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Una fila per pregunta i una columna per avaluació."""
    return pd.DataFrame({name: _verdicts(table) for name, table in avaluacions.items()})


def amb_un_model_real(taula: pd.DataFrame, comparacio: str, client: Anthropic) -> pd.DataFrame:
    """Les teves xifres, al costat de les gravades. `comparacio` és 02, 12 o «12 reserva»."""
    ours = _("simulador") if es_simulador(client) else _("{model} (ara)").format(model=MODEL)
    tables = {ours: taula}
    sources = {}
    for model, trials in recordings.of_real_models(comparacio[:2]).items():
        trials = [t for column in taula for t in _of(comparacio, trials) if t.variant == column]
        if trials:  # a recording may be unfinished
            sources[model] = trials
            tables[model] = _figures(trials)
    peu(client)
    show_sources(sources)
    return pd.concat(tables, axis="columns")


def grafic_avaluacio(avaluacions: Mapping[str, pd.DataFrame]) -> None:
    """Un gràfic de barres per a cada xifra, amb una barra per avaluació."""
    summaries = {str(name): resumir(table) for name, table in avaluacions.items()}
    for summary in summaries.values():
        summary["tokens"] = summary["tokens d'entrada"] + summary["tokens de sortida"]
    panels = []
    for measure, colour in PANELS.items():
        values = {name: summary[measure] for name, summary in summaries.items()}
        top = 100 if "%" in measure else None
        panels.append(Bars(MEASURES[measure], values, partial(_written, measure), colour, top))
    show_bars(panels, _("Cost calculat amb els preus del {date}.").format(date=DATA_PREUS))


def _verdicts(table: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series([WORDS[key] for key in table["veredicte"]], index=list(table["pregunta"]))


def _of(comparison: str, trials: list[Trial]) -> list[Trial]:
    """Lesson 12 shows its tuning questions and its held-out ones apart."""
    if comparison == "02":
        return trials
    held_out = comparison == "12 reserva"
    questions = {case.pregunta for case in llegir_casos() if case.reserva == held_out}
    return [trial for trial in trials if trial.question in questions]


def _figures(trials: list[Trial]) -> pd.DataFrame:
    variants: dict[str, list[Trial]] = {}
    for trial in trials:
        variants.setdefault(trial.variant, []).append(trial)
    if trials[0].lesson == "02":
        return pd.DataFrame({name: _mistakes(own) for name, own in variants.items()})
    return taula_resum({name: _table(own) for name, own in variants.items()})


def _table(trials: list[Trial]) -> pd.DataFrame:
    """The columns that `resumir` reads."""
    return pd.DataFrame(
        {
            "veredicte": trial.verdict,
            "esperada": trial.expected,
            "tokens_entrada": trial.tokens_in,
            "tokens_sortida": trial.tokens_out,
            "cost": cost(trial.model, trial.tokens_in, trial.tokens_out),
        }
        for trial in trials
    )


def _mistakes(trials: list[Trial]) -> dict[str, str]:
    needed = [trial.verdict for trial in trials if trial.expected]
    needless = [trial.verdict for trial in trials if not trial.expected]
    return {
        MEASURES["crides perdudes"]: out_of(needed.count(PERDUDA), len(needed)),
        MEASURES["crides innecessàries"]: out_of(needless.count(INNECESSARIA), len(needless)),
    }


def _written(measure: str, value: float) -> str:
    if math.isnan(value):
        return _("desconegut")
    return number(value, decimals=4 if measure == COST else 0)
