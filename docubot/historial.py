"""Una conversa que l'API refusa un cop, la refusa per sempre. Aquí la mantenim acceptable.

Les funcions canvien la llista `messages`, però mai un missatge: en posen un de nou al seu lloc.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from anthropic.types import Message
from pydantic_core import PydanticSerializationError, from_json, to_json

Bloc = dict[str, Any]

PENSAMENT = ("thinking", "redacted_thinking")
MIG_CARACTER = re.compile("[\ud800-\udfff]")  # mig emoji, per exemple: no es pot escriure en UTF-8


def net(text: str) -> str:
    return MIG_CARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


def es_json(valor: object) -> bool:
    """Fals si duu un NaN, mig caràcter o centenars de nivells."""
    try:
        from_json(to_json(valor), allow_inf_nan=False)
    except (ValueError, PydanticSerializationError):
        return False
    return True


def blocs_de(missatge: Any) -> list[Bloc]:
    """Els blocs d'un missatge com a diccionaris, encara que siguin objectes de l'SDK."""
    contingut = missatge["content"]
    if isinstance(contingut, str):
        return [{"type": "text", "text": contingut}]
    return [
        bloc if isinstance(bloc, dict) else bloc.to_dict(exclude_none=True, warnings=False)
        for bloc in contingut
    ]


def es_pregunta(missatge: Any) -> bool:
    if missatge["role"] != "user":
        return False
    return any(bloc["type"] != "tool_result" for bloc in blocs_de(missatge)[:1])


def afegir_torn(messages: list[Any], resposta: Message) -> None:
    """Afegeix el torn sencer, tret del que no es podria tornar a enviar."""
    torn: list[Any] = []
    ids = {_camp(crida, "id") for crida in _de_tipus(messages, "tool_use")}
    for bloc in resposta.content:
        if bloc.type == "text":
            bloc.text = net(bloc.text)
        elif bloc.type == "thinking":
            bloc.thinking = net(bloc.thinking or "")
        elif bloc.type == "tool_use":
            bloc.name = net(bloc.name)
            bloc.id = _id_nou(bloc.id, ids)
            if not (isinstance(bloc.input, dict) and es_json(bloc.input)):
                bloc = bloc.model_copy(update={"input": {}})
        torn.append(bloc)
    messages.append({"role": "assistant", "content": torn})


def _id_nou(proposat: str, ids: set[str]) -> str:
    """Hi ha servidors que numeren les crides des de zero a cada torn."""
    nou, numero = proposat, len(ids)
    while nou in ids:
        numero += 1
        nou = f"{proposat}_{numero}"
    ids.add(nou)
    return nou


def admet_text(messages: list[Any]) -> bool:
    """Darrere dels resultats hi pot anar un text, si cap eina de servidor no els espera."""
    blocs = blocs_de(messages[-1])
    acaba_en_resultat = bool(blocs) and blocs[-1]["type"] == "tool_result"
    return acaba_en_resultat and not crides_obertes(messages)


def crides_obertes(messages: list[Any]) -> dict[str, str]:
    """L'`id` i el nom de les crides a eines de servidor que encara no tenen resultat."""
    crides = _de_tipus(messages, "server_tool_use")
    obertes = {_camp(crida, "id"): _camp(crida, "name") for crida in crides}
    if obertes:
        for missatge in messages:
            for bloc in blocs_de(missatge):
                obertes.pop(bloc.get("tool_use_id"), None)
    return obertes


def reparar(messages: list[Any], eines: Any) -> None:
    """Abans d'una petició: treu el que depèn d'un torn abandonat o d'una eina que ja no hi és."""
    if messages and not es_json(messages[-1]):
        text = json.dumps(blocs_de(messages[-1]), ensure_ascii=False)
        messages[-1] = {**messages[-1], "content": json.loads(net(text))}
    if not any(_de_tipus(messages, "server_tool_use")):
        return
    noms = {eina.get("name") for eina in eines or ()}
    hi_ha_servidor = any(es_de_servidor(eina) for eina in eines or ())
    es_poden_acabar = hi_ha_servidor and not es_pregunta(messages[-1])
    abandonades = {
        id_crida
        for id_crida, nom in crides_obertes(messages).items()
        # La cerca web pot executar codi sense que li hagis donat l'eina.
        if not (es_poden_acabar and (nom in noms or "code_execution" in nom))
    }
    _reescriure(messages, abandonades, noms)


def es_de_servidor(eina: Any) -> bool:
    return "input_schema" not in eina


def _reescriure(messages: list[Any], abandonades: set[str], noms: set[str]) -> None:
    """El pensament va lligat a tot el que té al davant: a partir del primer canvi, ja no val."""
    nous, hi_ha_canvis = [], False
    for missatge in messages:
        blocs, queden = blocs_de(missatge), []
        for bloc in blocs:
            nou = _sense_caducats(bloc, abandonades, noms)
            hi_ha_canvis = hi_ha_canvis or nou != bloc
            if nou and not (hi_ha_canvis and nou["type"] in PENSAMENT):
                queden.append(nou)
        if queden == blocs:
            nous.append(missatge)
        elif queden:
            nous.append({**missatge, "content": queden})
    messages[:] = nous


def _sense_caducats(bloc: Bloc, abandonades: set[str], noms: set[str]) -> Bloc | None:
    if bloc.get("id") in abandonades:
        return None
    if (bloc.get("caller") or {}).get("tool_id") in abandonades:  # la va fer un codi abandonat
        return {**bloc, "caller": {"type": "direct"}}
    if bloc["type"] == "tool_search_tool_result" and "tool_references" in bloc["content"]:
        trobades = bloc["content"]["tool_references"]
        vigents = [eina for eina in trobades if eina["tool_name"] in noms]
        return {**bloc, "content": {**bloc["content"], "tool_references": vigents}}
    return bloc


def _de_tipus(messages: list[Any], tipus: str) -> Iterator[Any]:
    for missatge in messages:
        if missatge["role"] == "assistant" and not isinstance(missatge["content"], str):
            yield from (bloc for bloc in missatge["content"] if _camp(bloc, "type") == tipus)


def _camp(bloc: Any, nom: str) -> Any:
    return bloc.get(nom) if isinstance(bloc, dict) else getattr(bloc, nom)
