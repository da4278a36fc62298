"""Un sol client de l'SDK, que pot parlar amb el simulador, amb Claude o amb un servidor local."""

import os
from collections.abc import Iterable
from typing import Any

import anthropic
import httpx2

from docubot.client.configuracio import MODEL as MODEL
from docubot.client.configuracio import MODEL_DEL_CURS as MODEL_DEL_CURS
from docubot.client.configuracio import backend_de, opcio, temps_limit
from docubot.client.connexio import ServidorLocal, intercanvi, renunciar_a_esperes_llargues
from docubot.client.peticio import cridar_amb_reintents as cridar_amb_reintents
from docubot.client.peticio import explicar_error as explicar_error
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.ordres import ordre
from docubot.simulator import Simulator

URL_SIMULADOR = "http://simulador.invalid"
TEMPS_LIMIT = 120  # segons per intent; l'SDK n'esperaria 600


def crear_client(
    *, guio: Iterable[Any] | None = None, registre: list[dict[str, Any]] | None = None
) -> anthropic.Anthropic:
    """Crea el client que indica `DOCUBOT_BACKEND`: `simulador` (per defecte), `claude` o un URL.

    Amb `guio` (vegeu `docubot.guio`) respon sempre el simulador, que primer recita aquests torns.
    A `registre` s'hi afegeix el JSON de cada intercanvi: `{"peticio", "estat", "resposta"}`.
    """
    backend = "simulador" if guio is not None else opcio("DOCUBOT_BACKEND") or "simulador"
    url: str | None
    match backend_de(backend):
        case "simulador":
            simulador = Simulator(
                script=guio,
                variant=os.environ.get("DOCUBOT_VARIANT", ""),
                aliases={MODEL: MODEL_DEL_CURS} if guio is not None else None,  # pot ser local
            )
            url, clau, temps = URL_SIMULADOR, "sense-clau", TEMPS_LIMIT
            http = httpx2.Client(transport=httpx2.MockTransport(simulador), trust_env=False)
        case "claude":
            url, clau, temps = None, opcio("ANTHROPIC_API_KEY"), temps_limit(TEMPS_LIMIT)
            if not clau:
                consell = _("Falta la clau: posa-la amb «{ordre}».")
                raise ErrorDocuBot(consell.format(ordre=ordre("model claude")))
            http = anthropic.DefaultHttpxClient()
        case servidor:
            url, clau, temps = servidor, "sense-clau", temps_limit(TEMPS_LIMIT)
            http = httpx2.Client(transport=ServidorLocal(trust_env=False), trust_env=False)
    http.event_hooks["response"].append(renunciar_a_esperes_llargues)
    if registre is not None:
        http.event_hooks["response"].append(lambda resposta: registre.append(intercanvi(resposta)))
    return anthropic.Anthropic(
        api_key=clau, base_url=url, http_client=http, timeout=temps, open_telemetry=False
    )


def es_simulador(client: anthropic.Anthropic) -> bool:
    """Diu si aquest client parla amb el simulador, que no és cap model de llenguatge."""
    return str(client.base_url).startswith(URL_SIMULADOR)


def qui_respon(client: anthropic.Anthropic) -> str:
    """Qui hi ha a l'altra banda del client, en paraules."""
    if es_simulador(client):
        return _("el simulador del curs (no és Claude ni cap altre model de llenguatge)")
    if client.base_url.host == "api.anthropic.com":
        return _("Claude ({model}), amb l'API de pagament").format(model=MODEL)
    servidor = client.base_url.netloc.decode()
    return _("el servidor {servidor} (model {model})").format(servidor=servidor, model=MODEL)
