"""El viatge d'anada i tornada: tool_use → execució → tool_result → resposta."""

import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message, MessageParam, ToolResultBlockParam, ToolUseBlock

from docubot.client import crear_client
from docubot.editions import _
from docubot.eines import EINES, executar_eina
from docubot.errors import ErrorDocuBot, ErrorEina
from docubot.historial import admet_text
from docubot.prompts import PROU_EINES
from docubot.torn import MAX_PAUSES as MAX_PAUSES
from docubot.torn import MAX_TOKENS as MAX_TOKENS
from docubot.torn import contenidor_de
from docubot.torn import demanar_torn as demanar_torn
from docubot.torn import te_crides as te_crides

Executor = Callable[[str, dict[str, Any]], Any]

ACABAT = ("end_turn", "stop_sequence")
ERROR_INTERN = _("L'eina ha fallat per un error intern. Més tard potser funcionarà.")
AVISOS = {
    "max_tokens": _(
        "La resposta s'ha tallat perquè era massa llarga. Fes una pregunta més concreta."
    ),
    "model_context_window_exceeded": _("La conversa és massa llarga. Comença'n una de nova."),
    "refusal": _("El model ha declinat respondre aquesta pregunta."),
    "schema_enforcement_failed": _("El model no ha pogut complir l'esquema. Torna-ho a provar."),
    "pause_turn": _("El model ha deixat la resposta a mitges. Torna-ho a provar."),
    "tool_use": _("El model necessitava més passos dels que té permesos."),
}

log = logging.getLogger("docubot")


def respondre_amb_eina(
    pregunta: str,
    *,
    client: Anthropic | None = None,
    eines: Sequence[Any] = EINES,
    executar: Executor = executar_eina,
    messages: list[MessageParam] | None = None,
) -> str:
    """Respon una pregunta amb un sol pas d'eines. Si passes `messages`, hi queda la conversa."""
    if not pregunta.strip():
        raise ErrorDocuBot(_("La pregunta és buida."))
    client = client or crear_client()
    messages = [] if messages is None else messages
    messages.append({"role": "user", "content": pregunta})

    resposta = demanar_torn(client, messages, eines)
    crides = crides_de(resposta)
    if crides:
        resultats = [resultat_de(crida, executar) for crida in crides]
        messages.append({"role": "user", "content": resultats})
        contenidor = contenidor_de(resposta)  # només n'hi ha amb eines de servidor (lliçó 17)
        resposta = demanar_resposta(client, messages, eines, container=contenidor)
    if te_crides(resposta):
        messages.pop()  # una crida que no respondrem trencaria la pregunta següent
    return text_final(resposta)


def demanar_resposta(
    client: Anthropic, messages: list[MessageParam], eines: Sequence[Any], **opcions: Any
) -> Message:
    """El darrer torn: prohibeix les crides i demana la resposta. No n'executis mai cap crida."""
    opcions["tool_choice"] = {"type": "none"}
    if admet_text(messages):  # amb `none` sol, el model pot no dir res
        resultats = messages[-1]["content"]
        demanda: Any = {"type": "text", "text": PROU_EINES}
        messages[-1] = {"role": "user", "content": [*resultats, demanda]}
    return demanar_torn(client, messages, eines, **opcions)


def crides_de(resposta: Message) -> list[ToolUseBlock]:
    """Les crides que es poden executar: només les d'un torn que el model ha acabat sencer."""
    if resposta.stop_reason not in ("tool_use", "end_turn"):  # vLLM acaba així una crida forçada
        return []
    return [bloc for bloc in resposta.content if bloc.type == "tool_use"]


def resultat_de(crida: ToolUseBlock, executar: Executor = executar_eina) -> ToolResultBlockParam:
    """Executa una crida i en fa el `tool_result`, tant si va bé com si no."""
    resultat: ToolResultBlockParam = {"type": "tool_result", "tool_use_id": crida.id}
    try:
        dades = executar(crida.name, dict(crida.input))
        return {**resultat, "content": a_json(dades)}
    except ErrorEina as error:  # prevista: el text està escrit per al model
        return {**resultat, "content": str(error) or ERROR_INTERN, "is_error": True}
    except Exception as error:  # imprevista: el detall es queda al nostre registre
        log.error(_("L'eina %s ha fallat: %r"), crida.name, error)
        return {**resultat, "content": ERROR_INTERN, "is_error": True}


def a_json(dades: Any) -> str:
    """JSON compacte i amb els accents tal qual: cada caràcter de més són tokens."""
    return json.dumps(dades, ensure_ascii=False, separators=(",", ":"))


def text_de(resposta: Message) -> str:
    """Tot el text d'una resposta, sigui on sigui entre els altres blocs."""
    return "".join(bloc.text for bloc in resposta.content if bloc.type == "text")


def es_resposta(resposta: Message) -> bool:
    """Un torn acabat, amb text i sense cap crida."""
    acabat = resposta.stop_reason in ACABAT
    return acabat and not te_crides(resposta) and bool(text_de(resposta).strip())


def text_final(resposta: Message) -> str:
    """El que veurà l'usuari: el text, si el torn ha acabat bé, o el motiu pel qual no."""
    if crides_de(resposta):
        return AVISOS["tool_use"]
    if resposta.stop_reason in ACABAT:
        return _paragrafs(resposta) or _("El model no ha respost res. Torna-ho a provar.")
    return AVISOS.get(resposta.stop_reason or "", _("La resposta ha quedat incompleta."))


def _paragrafs(resposta: Message) -> str:
    """El text d'abans d'una eina de servidor i el de després són paràgrafs diferents."""
    paragrafs = [""]
    for bloc in resposta.content:
        if bloc.type == "text":
            paragrafs[-1] += bloc.text
        elif bloc.type == "server_tool_use":
            paragrafs.append("")
    return "\n\n".join(paragraf.strip() for paragraf in paragrafs if paragraf.strip())
