"""El flux de la primera part amb la guarda al mig. El bucle complet és a `docubot.agent`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from docubot.guarda import Guarda, Sessio

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import MessageParam


def conversar(
    client: Anthropic, guarda: Guarda, sessio: Sessio, pregunta: str, passos: int = 1
) -> list[MessageParam]:
    """Fa una pregunta, deixa fer uns quants `passos` d'eines i retorna la conversa."""
    from docubot.flux import crides_de, demanar_torn  # un servidor MCP no ha de carregar l'SDK

    messages: list[MessageParam] = [{"role": "user", "content": pregunta}]
    eines = guarda.definicions(sessio)
    for _ in range(passos):
        crides = crides_de(demanar_torn(client, messages, eines))
        if not crides:
            return messages
        resultats = [guarda.atendre(sessio, crida).tool_result() for crida in crides]
        messages.append({"role": "user", "content": resultats})
    demanar_torn(client, messages, eines, tool_choice={"type": "none"})
    return messages
