"""El que passa entre l'SDK i la xarxa: el registre, les esperes i els servidors locals."""

import json
from typing import Any

import anthropic
import httpx2

from docubot.errors import ErrorDocuBot

ESPERA_MAXIMA = 20  # segons entre intents
CAPCALERES_INNOCUES = {"host", "accept", "content-type", "content-length", "anthropic-version"}
NO_ES_L_API = "El servidor respon, però no parla l'API de missatges. Revisa'n l'URL."
CONTEXT_MINIM = 4096  # el que Ollama dona per defecte en un ordinador normal
BYTES_PER_TOKEN = 3


class ErrorServidor(ErrorDocuBot, anthropic.AnthropicError):
    """L'SDK deixa passar els seus errors; qualsevol altre el pren per una caiguda de la xarxa."""


class ServidorLocal(httpx2.HTTPTransport):
    """No rep mai cap credencial, i les seves respostes arriben amb la forma de les de Claude."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        # L'SDK afegeix sempre ANTHROPIC_CUSTOM_HEADERS, que pot dur la clau de debò.
        for capcalera in set(request.headers) - CAPCALERES_INNOCUES:
            del request.headers[capcalera]
        request.headers["authorization"] = "Bearer sense-clau"
        resposta = super().handle_request(request)
        if not (resposta.is_success and request.url.path.endswith("/v1/messages")):
            return resposta
        if len(request.content) > CONTEXT_MINIM * BYTES_PER_TOKEN:
            self._exigir_que_hi_capiga(request, resposta)
        if "event-stream" in resposta.headers.get("content-type", ""):
            return resposta
        try:
            missatge = json.loads(resposta.read())
            missatge["content"] = missatge["content"] or []  # Ollama hi posa `null`
        except (ValueError, LookupError, TypeError):
            raise ErrorServidor(NO_ES_L_API) from None
        return httpx2.Response(resposta.status_code, json=missatge)

    def _exigir_que_hi_capiga(self, peticio: httpx2.Request, resposta: httpx2.Response) -> None:
        """Quan una conversa no li cap, Ollama en llença el començament i respon igualment."""
        model = json.loads(peticio.content)["model"]
        url = str(peticio.url).rpartition("/v1/messages")[0] + "/api/ps"
        try:
            estat = super().handle_request(
                httpx2.Request("GET", url, extensions=peticio.extensions)
            )
            contextos = {m["name"]: m["context_length"] for m in json.loads(estat.read())["models"]}
            context = contextos.get(model) or contextos[f"{model}:latest"]
        except (httpx2.TransportError, ValueError, LookupError, TypeError):
            return  # no és Ollama: els altres servidors ja protesten sols
        if len(peticio.content) > context * BYTES_PER_TOKEN:
            resposta.close()
            raise ErrorServidor(
                f"La conversa omple el context d'Ollama ({context} tokens), que n'oblidaria el "
                f"principi. Escurça-la, o engega'l amb OLLAMA_CONTEXT_LENGTH={4 * context}."
            )


def renunciar_a_esperes_llargues(resposta: httpx2.Response) -> None:
    """L'SDK obeeix `retry-after` sense límit, i la cel·la semblaria penjada."""
    espera = resposta.headers.get("retry-after", "")
    if espera.isdecimal() and int(espera) > ESPERA_MAXIMA:
        resposta.headers["x-should-retry"] = "false"


def intercanvi(resposta: httpx2.Response) -> dict[str, Any]:
    """Una entrada del `registre`."""
    resposta.read()
    es_json = "json" in resposta.headers.get("content-type", "")
    return {
        "peticio": json.loads(resposta.request.content or "{}"),
        "estat": resposta.status_code,
        "resposta": resposta.json() if es_json else resposta.text,
    }
