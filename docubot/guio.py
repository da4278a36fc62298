"""Peces per escriure un guió: els torns que el simulador recita en lloc de decidir.

    client = crear_client(guio=[crida("consultar_projecte", nom="Atlas"), "Atlas va bé."])

Cada element és una resposta: un text, un bloc o un `torn` de diversos blocs.
Quan el guió s'acaba, el simulador torna a decidir pel seu compte.
"""

from typing import Any


def crida(eina: str, /, **arguments: Any) -> dict[str, Any]:
    """Un bloc `tool_use`. L'identificador el posa el simulador."""
    return {"type": "tool_use", "name": eina, "input": arguments}


def crida_de_servidor(eina: str, /, **arguments: Any) -> dict[str, Any]:
    """Una crida a una eina que executa l'API: `web_search`, `web_fetch` o `code_execution`."""
    return {"type": "server_tool_use", "name": eina, "input": arguments}


def resultat_de_servidor(eina: str, contingut: Any) -> dict[str, Any]:
    """El resultat de la crida més antiga a aquesta eina que encara no en té."""
    return {"type": f"{eina}_tool_result", "content": contingut}


def des_del_codi(bloc: dict[str, Any]) -> dict[str, Any]:
    """Una `crida` que no fa el model, sinó el codi que ha engegat amb `code_execution`."""
    return {**bloc, "caller": {"type": "code_execution_20260120"}}


def pensament() -> dict[str, Any]:
    """Un bloc `thinking`. Com als models actuals, no duu text: només una signatura."""
    return {"type": "thinking", "thinking": ""}


def torn(*blocs: str | dict[str, Any], stop_reason: str | None = None) -> dict[str, Any]:
    """Una resposta amb diversos blocs. Si no dius el motiu d'aturada, es dedueix dels blocs."""
    return {"content": list(blocs), "stop_reason": stop_reason}


def fallada(motiu: int | str) -> dict[str, Any]:
    """Un intent que falla: un codi HTTP (429, 529...) o `"timeout"`."""
    return {"fault": motiu}
