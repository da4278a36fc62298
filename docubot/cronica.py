"""Una conversa tal com l'ha vista la persona: preguntes, respostes i el final de cada acció."""

import json
from typing import Any

from docubot.conversa import Conversa
from docubot.guarda import Estat, Guarda
from docubot.historial import blocs_de, es_pregunta
from docubot.pas import Accio, es_lectura

Entrada = dict[str, Any]

MAX_ENTRADES = 500
SILENCI = 10  # segons sense cap senyal de vida, després dels quals ja no hi treballa ningú
FINALS = {Estat.COMPLETAT: "feta", Estat.DESCONEGUT: "desconeguda"}


def cronica_de(conversa: Conversa, ara: float) -> dict[str, Any]:
    situacio = _situacio(conversa, ara)
    entrades = _entrades(conversa, ara, en_marxa=situacio == "en_marxa")
    return {"situacio": situacio, "entrades": entrades}


def apuntar_pregunta(conversa: Conversa, pregunta: str, ara: float) -> None:
    """El que ha passat amb la pregunta anterior ja no canviarà."""
    entrades = _entrades(conversa, ara, en_marxa=False)
    entrades.append({"tipus": "pregunta", "text": pregunta})
    conversa.entrades = entrades[-MAX_ENTRADES:]


def _situacio(conversa: Conversa, ara: float) -> str:
    if not conversa.messages:
        return "buida"
    if conversa.ha_respost:
        return "resposta"
    if conversa.pendent:
        return "pendent"
    if conversa.desenllac or ara >= conversa.moment + SILENCI:
        return "a_mitges"
    return "en_marxa"


def _entrades(conversa: Conversa, ara: float, *, en_marxa: bool) -> list[Entrada]:
    entrades = list(conversa.entrades)
    for accio in conversa.accions:
        resultat = accio.resultat
        ha_comencat = accio.atesa or resultat.estat == Estat.DESCONEGUT
        if ha_comencat and not accio.lectura:
            final = _final(accio, ara, en_marxa=en_marxa)
            entrada = _entrada_d_accio(accio.crida.name, final, resultat.missatge)
            entrada["resum"] = accio.resum
            entrada["id"] = resultat.pendent.id if resultat.pendent else None
            entrades.append(entrada)
    if conversa.desenllac:
        entrades.append(conversa.desenllac)
    return entrades


def _final(accio: Accio, ara: float, *, en_marxa: bool) -> str:
    resultat = accio.resultat
    if resultat.pendent:
        return "pendent" if ara < resultat.pendent.caduca else "caducada"
    if accio.negativa:
        return accio.negativa
    if resultat.codi == "confirmacio_caducada":
        return "caducada"
    if en_marxa and not accio.atesa:
        return "en_curs"
    return FINALS.get(resultat.estat, "no_feta")


def _entrada_d_accio(eina: str, final: str, missatge: str) -> Entrada:
    entrada = {"tipus": "accio", "eina": eina, "resum": "", "final": final, "id": None}
    return entrada | {"missatge": missatge if final == "no_feta" else ""}


def des_del_format_1(dades: dict[str, Any], guarda: Guarda) -> Conversa:
    """El format 1 no desava cap crònica: en refem tot el que es pot treure dels missatges."""
    for pas in dades["passos"]:
        for accio in pas["accions"]:
            pendent = accio["resultat"]["pendent"] or {}
            accio["resum"] = accio["rebutjada"] or pendent.get("resum", "")
            accio["negativa"] = "rebutjada" if accio["rebutjada"] else None
    conversa = Conversa(**dades)
    entrades = _entrades_dels_missatges(conversa.messages, guarda)
    if conversa.ha_respost:
        conversa.desenllac = entrades.pop()
    while entrades and entrades[-1]["tipus"] == "accio":  # aquestes ja són a `passos`
        entrades.pop()
    conversa.entrades = entrades
    return conversa


def _entrades_dels_missatges(messages: list[Any], guarda: Guarda) -> list[Entrada]:
    entrades: list[Entrada] = []
    eines: dict[str, str] = {}  # de l'`id` de cada crida al nom de l'eina
    for missatge, seguent in zip(messages, [*messages[1:], None], strict=False):
        blocs = blocs_de(missatge)
        crides = {bloc["id"]: bloc["name"] for bloc in blocs if bloc["type"] == "tool_use"}
        eines |= crides
        text = "".join(bloc["text"] for bloc in blocs if bloc["type"] == "text").strip()
        tanca_la_pregunta = seguent is None or es_pregunta(seguent)
        if es_pregunta(missatge):
            entrades.append({"tipus": "pregunta", "text": text})
        elif missatge["role"] == "assistant" and tanca_la_pregunta and not crides:
            entrades.append({"tipus": "resposta", "text": text})
        for bloc in blocs:
            if bloc["type"] == "tool_result" and not es_lectura(guarda, eines[bloc["tool_use_id"]]):
                resultat = json.loads(bloc["content"])
                final = FINALS.get(resultat["estat"], "no_feta")
                eina = eines[bloc["tool_use_id"]]
                entrades.append(_entrada_d_accio(eina, final, resultat.get("missatge", "")))
    return entrades
