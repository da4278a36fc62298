"""Un sol client de l'SDK, que pot parlar amb el simulador, amb Claude o amb un servidor local."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message
from dotenv import dotenv_values, find_dotenv

from docubot.errors import ErrorDocuBot
from docubot.simulator import Simulator

MODEL_DEL_CURS = "claude-haiku-5-5"
URL_SIMULADOR = "http://simulador.invalid"
REINTENTS = 2
TEMPS_LIMIT = 120  # segons per intent; l'SDK n'esperaria 600
ESPERA_MAXIMA = 20  # segons entre intents
CAPCALERES_INNOCUES = {"host", "accept", "content-type", "content-length", "anthropic-version"}


def _configuracio(nom: str) -> str:
    """El valor d'una variable d'entorn o, si no hi és, del fitxer `.env` més proper."""
    if valor := os.environ.get(nom):
        return valor.strip()
    try:
        return (
            dotenv_values(find_dotenv(usecwd=True), encoding="utf-8-sig").get(nom) or ""
        ).strip()
    except UnicodeDecodeError:
        raise ErrorDocuBot("No puc llegir el fitxer .env: desa'l amb codificació UTF-8.") from None


MODEL = _configuracio("DOCUBOT_MODEL") or MODEL_DEL_CURS


def crear_client(
    *, guio: Iterable[Any] | None = None, registre: list[dict[str, Any]] | None = None
) -> anthropic.Anthropic:
    """Crea el client que indica `DOCUBOT_BACKEND`: `simulador` (per defecte), `claude` o un URL.

    Amb `guio` (vegeu `docubot.guio`) respon sempre el simulador, que primer recita aquests torns.
    A `registre` s'hi afegeix el JSON de cada intercanvi: `{"peticio", "estat", "resposta"}`.
    """
    backend = "simulador" if guio is not None else _configuracio("DOCUBOT_BACKEND") or "simulador"
    url: str | None
    if backend.lower() == "simulador":
        simulador = Simulator(
            script=guio,
            variant=os.environ.get("DOCUBOT_VARIANT", ""),
            aliases=None if guio is None else {MODEL: MODEL_DEL_CURS},  # MODEL pot ser local
        )
        url, clau = URL_SIMULADOR, "sense-clau"
        http = httpx2.Client(transport=httpx2.MockTransport(simulador), trust_env=False)
    elif backend.lower() == "claude":
        url, clau = None, _configuracio("ANTHROPIC_API_KEY")
        if not clau:
            raise ErrorDocuBot(
                "Falta la clau de l'API. Posa ANTHROPIC_API_KEY=... al fitxer .env, "
                "o treu DOCUBOT_BACKEND per tornar al simulador."
            )
        http = anthropic.DefaultHttpxClient()
    elif re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/\S*)?", backend):
        url, clau = backend.rstrip("/").removesuffix("/v1"), "sense-clau"
        http = httpx2.Client(trust_env=False, event_hooks={"request": [_treure_credencials]})
    else:
        raise ErrorDocuBot(
            f"No entenc DOCUBOT_BACKEND={backend!r}. "
            "Ha de ser simulador, claude o un URL com http://localhost:11434."
        )
    http.event_hooks["response"].append(_renunciar_a_esperes_llargues)
    if registre is not None:
        http.event_hooks["response"].append(lambda resposta: registre.append(_intercanvi(resposta)))
    return anthropic.Anthropic(
        api_key=clau, base_url=url, http_client=http, timeout=TEMPS_LIMIT, open_telemetry=False
    )


def es_simulador(client: anthropic.Anthropic) -> bool:
    """Diu si aquest client parla amb el simulador, que no és cap model de llenguatge."""
    return str(client.base_url).startswith(URL_SIMULADOR)


def qui_respon(client: anthropic.Anthropic) -> str:
    """Qui hi ha a l'altra banda del client, en paraules."""
    if es_simulador(client):
        return "el simulador del curs (no és Claude ni cap altre model de llenguatge)"
    if client.base_url.host == "api.anthropic.com":
        return f"Claude ({MODEL}), amb l'API de pagament"
    return f"el servidor {client.base_url.netloc.decode()} (model {MODEL})"


def cridar_amb_reintents(client: anthropic.Anthropic, **peticio: Any) -> Message:
    """`client.messages.create`, amb tres intents en total i un missatge clar si no se'n surt.

    Els reintents els fa l'SDK. Un bucle nostre al damunt els multiplicaria: 3 × 3 = 9 peticions.
    """
    if client.max_retries != REINTENTS:
        client = client.with_options(max_retries=REINTENTS)
    try:
        resposta = client.messages.create(**{"model": MODEL, "timeout": TEMPS_LIMIT, **peticio})
    except anthropic.APIError as error:
        raise ErrorDocuBot(explicar_error(error)) from error
    if not isinstance(resposta, Message) or resposta.type != "message":
        raise ErrorDocuBot("El servidor respon, però no parla l'API de missatges. Revisa'n l'URL.")
    resposta.content = resposta.content or []  # Ollama hi posa `null` si el model no diu res
    return resposta


def explicar_error(error: anthropic.APIError) -> str:
    """Què vol dir un error de l'SDK i què hi pots fer."""
    servidor = error.request.url.netloc.decode()
    match error:
        case anthropic.APITimeoutError():
            return f"El servidor {servidor} no ha respost a temps. Torna-ho a provar."
        case anthropic.APIConnectionError():
            return (
                f"No puc connectar amb el servidor {servidor}. Comprova que és en marxa "
                "i que tens connexió, o treu DOCUBOT_BACKEND per tornar al simulador."
            )
        case anthropic.AuthenticationError():
            return "El servidor no accepta la clau. Revisa ANTHROPIC_API_KEY."
        case anthropic.NotFoundError():
            return (
                f"El servidor no coneix el model ({error.api_message}): potser està retirat "
                "o mal escrit. Tria'n un altre amb DOCUBOT_MODEL."
            )
        case anthropic.RateLimitError() | anthropic.InternalServerError():
            return (
                f"El servidor ara no pot respondre (error {error.status_code}). Prova-ho més tard."
            )
        case anthropic.APIStatusError():
            return f"El servidor ha rebutjat la petició ({error.status_code}): {error.api_message}"
    return f"La resposta del servidor {servidor} no s'entén: {error.message}"


def _treure_credencials(peticio: httpx2.Request) -> None:
    # L'SDK afegeix sempre ANTHROPIC_CUSTOM_HEADERS, que pot dur la clau de debò.
    for capcalera in set(peticio.headers) - CAPCALERES_INNOCUES:
        del peticio.headers[capcalera]
    peticio.headers["authorization"] = "Bearer sense-clau"


def _renunciar_a_esperes_llargues(resposta: httpx2.Response) -> None:
    # L'SDK obeeix `retry-after` sense límit, i la cel·la semblaria penjada.
    espera = resposta.headers.get("retry-after", "")
    if espera.isdecimal() and int(espera) > ESPERA_MAXIMA:
        resposta.headers["x-should-retry"] = "false"


def _intercanvi(resposta: httpx2.Response) -> dict[str, Any]:
    resposta.read()
    es_json = "json" in resposta.headers.get("content-type", "")
    return {
        "peticio": json.loads(resposta.request.content or "{}"),
        "estat": resposta.status_code,
        "resposta": resposta.json() if es_json else resposta.text,
    }
