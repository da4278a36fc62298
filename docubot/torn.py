"""Un torn del model, que pot necessitar més d'una petició si una eina de servidor el pausa."""

from collections.abc import Callable, Sequence
from typing import Any

from anthropic import Anthropic, Omit, omit
from anthropic.types import Message, MessageParam

from docubot.client.peticio import cridar_amb_reintents
from docubot.historial import afegir_torn, reparar
from docubot.prompts import SYSTEM_DOCUBOT_EINES

MAX_TOKENS = 4096  # el pensament també en gasta
MAX_PAUSES = 3
BETA_CONTEXT = "context-management-2025-06-27"


def demanar_torn(
    client: Anthropic,
    messages: list[MessageParam],
    eines: Sequence[Any],
    *,
    en_resposta: Callable[[Message], object] = lambda resposta: None,
    **opcions: Any,
) -> Message:
    """Demana el torn següent del model i l'afegeix sencer a `messages`.

    El que retorna duu també els blocs d'abans de cada pausa. `en_resposta` rep cada tros.
    """
    opcions = _opcions_de_la_peticio(eines, opcions)
    reparar(messages, opcions["tools"])
    blocs, contenidor = [], None
    for __ in range(1 + MAX_PAUSES):
        resposta = cridar_amb_reintents(client, messages=messages, **opcions)
        afegir_torn(messages, resposta)
        en_resposta(resposta)
        blocs += resposta.content
        if resposta.container:
            contenidor = resposta.container
            opcions["container"] = contenidor.id
        # Una pausa es reprèn reenviant el torn, si això no hi deixa cap crida sense resultat.
        if resposta.stop_reason != "pause_turn" or te_crides(resposta):
            break
    if blocs != resposta.content:
        resposta = resposta.model_copy(update={"content": blocs, "container": contenidor})
    return resposta


def te_crides(resposta: Message) -> bool:
    return any(bloc.type == "tool_use" for bloc in resposta.content)


def contenidor_de(resposta: Message) -> str | Omit:
    """Si les crides les fa un codi que corre al servidor, els resultats han de dir on és."""
    return resposta.container.id if resposta.container else omit


def _opcions_de_la_peticio(eines: Sequence[Any], opcions: dict[str, Any]) -> dict[str, Any]:
    habituals = {"max_tokens": MAX_TOKENS, "system": SYSTEM_DOCUBOT_EINES, "tools": eines or omit}
    opcions = {**habituals, **opcions}
    if edicio := opcions.pop("context_management", None):  # és beta: `create` no la coneix
        capcaleres = dict(opcions.get("extra_headers") or {})
        betes = filter(None, [capcaleres.get("anthropic-beta"), BETA_CONTEXT])
        opcions["extra_headers"] = capcaleres | {"anthropic-beta": ",".join(betes)}
        opcions["extra_body"] = {**(opcions.get("extra_body") or {}), "context_management": edicio}
    return opcions
