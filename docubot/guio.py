"""Peces per escriure un guió: els torns que el simulador recita en lloc de decidir.

    client = crear_client(guio=[crida("consultar_projecte", nom="Atlas"), "Atlas va bé."])

Cada element és una resposta: un text, un bloc o un `torn` de diversos blocs.
Quan el guió s'acaba, el simulador torna a decidir pel seu compte.
"""

from typing import Any


def crida(eina: str, /, **arguments: Any) -> dict[str, Any]:
    """Un bloc `tool_use`. L'identificador el posa el simulador."""
    return {"type": "tool_use", "name": eina, "input": arguments}


def pensament() -> dict[str, Any]:
    """Un bloc `thinking`. Com als models actuals, no duu text: només una signatura."""
    return {"type": "thinking", "thinking": ""}


def torn(*blocs: str | dict[str, Any], stop_reason: str | None = None) -> dict[str, Any]:
    """Una resposta amb diversos blocs. Si no dius el motiu d'aturada, es dedueix dels blocs."""
    return {"content": list(blocs), "stop_reason": stop_reason}


def fallada(motiu: int | str) -> dict[str, Any]:
    """Un intent que falla: un codi HTTP (429, 529...) o `"timeout"`."""
    return {"fault": motiu}
