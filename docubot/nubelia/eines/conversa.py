"""Una sola pregunta a l'agent, per mirar després la conversa. El bucle és a `docubot.bucle`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from docubot.guarda import Guarda, Sessio

if TYPE_CHECKING:
    from anthropic import Anthropic

    from docubot.pas import Accio


def conversar(
    client: "Anthropic", guarda: Guarda, sessio: Sessio, pregunta: str, passos: int = 1
) -> list[Any]:
    """Fa una pregunta, deixa fer uns quants `passos` d'eines i retorna la conversa."""
    from anthropic.types import Message  # aquí, perquè un servidor MCP no ha de carregar l'SDK

    from docubot.arxiu import ArxiuEnMemoria
    from docubot.bucle import Bucle

    def no_esperar(accio: "Accio") -> None:
        """Aquí no hi ha ningú per confirmar: el model llegeix que l'acció queda pendent."""
        accio.resultat = replace(accio.resultat, pendent=None)

    arxiu = ArxiuEnMemoria(guarda, sessio)
    bucle = Bucle(client, guarda, sessio, arxiu, {}, no_esperar, passos)
    list(bucle.en_preguntar(pregunta, directe=False))
    messages = bucle.estat.messages
    for missatge in messages[1:]:  # torns amb blocs de l'SDK i, entremig, només els resultats
        if missatge["role"] == "assistant":
            missatge["content"] = Message.construct(**missatge).content
        else:
            missatge["content"] = [b for b in missatge["content"] if b["type"] == "tool_result"]
    return messages
