"""Una petició que, si falla, diu en una frase què ha passat i què hi pots fer."""

import textwrap
from collections.abc import Callable
from typing import Any

import anthropic
from anthropic.types import Message

from docubot.client.configuracio import MODEL
from docubot.client.connexio import NO_ES_L_API
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.ordres import ordre


def cridar_amb_reintents(
    client: anthropic.Anthropic, *, en_text: Callable[[str], object] | None = None, **peticio: Any
) -> Message:
    """`client.messages.create`. Si passes `en_text`, rep el text a trossos, a mesura que arriba.

    Els reintents els fa l'SDK, tants com digui el client: per defecte, tres intents en total.
    Un bucle nostre al damunt els multiplicaria: 3 × 3 = 9 peticions.
    """
    peticio = {"model": MODEL} | peticio
    try:
        if en_text:
            return _a_trossos(client, en_text, peticio)
        resposta = client.messages.create(**peticio)
    except anthropic.APIError as error:
        raise ErrorDocuBot(explicar_error(error)) from error
    if not isinstance(resposta, Message) or resposta.type != "message":
        raise ErrorDocuBot(NO_ES_L_API)
    resposta.content = resposta.content or []  # per si el client és teu i parla amb Ollama
    return resposta


def _a_trossos(
    client: anthropic.Anthropic, en_text: Callable[[str], object], peticio: dict[str, Any]
) -> Message:
    acabada = False
    with client.messages.stream(**peticio) as flux:
        for esdeveniment in flux:
            if esdeveniment.type == "text":
                en_text(esdeveniment.text)
            acabada = esdeveniment.type == "message_stop"
        if not acabada:  # l'SDK no protesta si el flux s'acaba abans d'hora
            raise ErrorDocuBot(_("La connexió s'ha tallat a mitja resposta. Torna-ho a provar."))
        return flux.get_final_message()


def explicar_error(error: anthropic.APIError) -> str:
    """Què vol dir un error de l'SDK i què hi pots fer."""
    servidor = error.request.url.netloc.decode()
    motiu = textwrap.shorten(str(getattr(error, "api_message", None) or ""), 400, placeholder="…")
    match error:
        case anthropic.APITimeoutError():
            return _(
                "El servidor {servidor} no ha respost a temps. Si el model és lent, dona-li "
                "més segons amb DOCUBOT_TEMPS_LIMIT (per exemple, 600)."
            ).format(servidor=servidor)
        case anthropic.APIConnectionError():
            return _(
                "No puc connectar amb el servidor {servidor}. Comprova que és en marxa i que "
                "tens connexió, o torna al simulador amb «{ordre}»."
            ).format(servidor=servidor, ordre=ordre(_("model simulador")))
        case anthropic.AuthenticationError():
            return _("El servidor no accepta la clau. Revisa ANTHROPIC_API_KEY.")
        case anthropic.NotFoundError() if "model" in motiu.lower():
            return _(
                "El servidor no coneix el model ({motiu}): potser està retirat o mal escrit. "
                "Tria'n un altre amb «{ordre}» o amb DOCUBOT_MODEL."
            ).format(motiu=motiu, ordre=ordre("model"))
        case anthropic.NotFoundError():
            return _("No hi ha res a {url}. Revisa l'URL: potser li sobra un tros.").format(
                url=error.request.url
            )
        case anthropic.RateLimitError() | anthropic.InternalServerError():
            detall = f"error {error.status_code}: {motiu}".removesuffix(": ")
            return _("El servidor ara no pot respondre ({detall}). Prova-ho més tard.").format(
                detall=detall
            )
        case anthropic.APIStatusError() if not motiu:
            return f"{NO_ES_L_API} (Error {error.status_code}.)"
        case anthropic.APIStatusError(status_code=200):
            return _("El servidor ha fallat a mitja resposta ({motiu}). Torna-ho a provar.").format(
                motiu=motiu
            )
        case anthropic.APIStatusError():
            return _("El servidor ha rebutjat la petició ({status_code}): {motiu}").format(
                status_code=error.status_code, motiu=motiu
            )
    return _("La resposta del servidor {servidor} no s'entén: {message}").format(
        servidor=servidor, message=error.message
    )
