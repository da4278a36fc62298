"""La conversa desada, en paraules. Com ha acabat una reserva ho diu el magatzem, no el model."""

from typing import Any

from docubot.agent import Agent

FINALS = {
    "en_curs": "… S'està fent.",
    "feta": "✓ Feta.",
    "rebutjada": "✗ L'has rebutjada. No s'ha fet.",
    "abandonada": "✗ No s'ha fet: has canviat de tema.",
    "caducada": "✗ No s'ha fet: ha caducat. Torna-la a demanar.",
    "no_feta": "✗ No s'ha fet.",
    "desconeguda": "? No sabem si s'ha fet.",
}


def en_paraules(entrada: dict[str, Any]) -> dict[str, str]:
    if entrada["tipus"] != "accio":
        return {"tipus": entrada["tipus"], "text": entrada["text"]}
    final = FINALS[entrada["final"]]
    text = f"{entrada['resum']}\n{final} {entrada['missatge']}"
    return {"tipus": "accio", "text": text.strip()}


def descriure(agent: Agent) -> dict[str, Any]:
    cronica = agent.cronica()
    conversa = []
    pendent = None
    for entrada in cronica["entrades"]:
        if entrada.get("final") == "pendent":
            pendent = {"id": entrada["id"], "resum": entrada["resum"]}
        else:
            conversa.append(en_paraules(entrada))
    return {
        "conversa": conversa,
        "pendent": pendent,
        "treballant": cronica["situacio"] == "en_marxa",
        "a_mitges": cronica["situacio"] == "a_mitges",
    }
