"""El que passa entre l'SDK i la xarxa: el registre, les esperes i els servidors locals."""

import json
from typing import Any

import anthropic
import httpx2

from docubot.editions import _
from docubot.errors import ErrorDocuBot

ESPERA_MAXIMA = 20  # segons entre intents
CAPCALERES_INNOCUES = {"host", "accept", "content-type", "content-length", "anthropic-version"}
NO_ES_L_API = _("El servidor respon, però no parla l'API de missatges. Revisa'n l'URL.")
CONTEXT_MINIM = 4096  # el que Ollama dona per defecte en un ordinador normal
BYTES_PER_TOKEN = 3
# Com es demana a cada servidor que el model no pensi, segons una pàgina que només té ell.
SENSE_PENSAR: dict[str, dict[str, Any]] = {
    "/api/version": {"thinking": {"type": "disabled"}},  # Ollama
    "/props": {"chat_template_kwargs": {"enable_thinking": False}},  # llama.cpp
}


class ErrorServidor(ErrorDocuBot, anthropic.AnthropicError):
    """L'SDK deixa passar els seus errors; qualsevol altre el pren per una caiguda de la xarxa."""


class ServidorLocal(httpx2.HTTPTransport):
    """No rep mai cap credencial, i les seves respostes arriben amb la forma de les de Claude."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        # L'SDK afegeix sempre ANTHROPIC_CUSTOM_HEADERS, que pot dur la clau de debò.
        for capcalera in set(request.headers) - CAPCALERES_INNOCUES:
            del request.headers[capcalera]
        request.headers["authorization"] = "Bearer sense-clau"
        if not request.url.path.endswith("/v1/messages"):
            return super().handle_request(request)
        self._exigir_que_hi_capiga(request)
        resposta = super().handle_request(self._sense_pensar(request))
        if not resposta.is_success:
            return resposta
        self._exigir_que_hi_capiga(request)  # abans, potser el model encara no estava carregat
        if "event-stream" in resposta.headers.get("content-type", ""):
            return resposta
        try:
            missatge = json.loads(resposta.read())
            missatge["content"] = missatge["content"] or []  # Ollama hi posa `null`
        except (ValueError, LookupError, TypeError):
            raise ErrorServidor(NO_ES_L_API) from None
        return httpx2.Response(resposta.status_code, json=missatge)

    def _sense_pensar(self, peticio: httpx2.Request) -> httpx2.Request:
        """Un model pot gastar tots els `max_tokens` pensant: només ho farà si ho demanes."""
        cos = json.loads(peticio.content)
        if "thinking" in cos:
            return peticio
        for pagina, camps in SENSE_PENSAR.items():
            if self._consultar(peticio, pagina):
                capcaleres = peticio.headers.copy()
                del capcaleres["content-length"]
                return httpx2.Request(
                    "POST",
                    peticio.url,
                    headers=capcaleres,
                    json=camps | cos,
                    extensions=peticio.extensions,
                )
        return peticio  # un altre servidor podria rebutjar aquests camps

    def _consultar(self, peticio: httpx2.Request, pagina: str) -> Any:
        """El JSON d'una altra pàgina del mateix servidor, o `None` si no la té."""
        url = str(peticio.url).rpartition("/v1/messages")[0] + pagina
        consulta = httpx2.Request("GET", url, extensions=peticio.extensions)
        try:
            resposta = super().handle_request(consulta)
            dades = json.loads(resposta.read())
        except (httpx2.TransportError, ValueError):
            return None
        return dades if resposta.is_success else None

    def _exigir_que_hi_capiga(self, peticio: httpx2.Request) -> None:
        """Quan una conversa no li cap, Ollama en llença el principi i respon igualment."""
        tokens = len(peticio.content) / BYTES_PER_TOKEN
        if tokens <= CONTEXT_MINIM:
            return
        try:
            model = json.loads(peticio.content)["model"]
            carregats = self._consultar(peticio, "/api/ps")["models"]
            contextos = {carregat["name"]: carregat["context_length"] for carregat in carregats}
            context = contextos.get(model) or contextos[f"{model}:latest"]
        except (LookupError, TypeError):
            return  # no és Ollama: els altres servidors ja protesten sols
        if tokens > context:
            raise ErrorServidor(
                _(
                    "La conversa omple el context d'Ollama ({context} tokens), que n'oblidaria el "
                    "principi. Escurça-la, o engega'l amb OLLAMA_CONTEXT_LENGTH={suficient}."
                ).format(context=context, suficient=4 * context)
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
