"""D'un model de pydantic a un JSON Schema net: sense títols ni referències."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, TypeAdapter

from .estats import Estat
from .llengua import _

Esquema = dict[str, Any]

ESQUEMA_ERROR: Esquema = {
    "type": "object",
    "properties": {
        "estat": {"type": "string", "enum": [e.value for e in Estat if e != Estat.COMPLETAT]},
        "missatge": {"type": "string"},
    },
    "required": ["estat", "missatge"],
}

SOBRERES = {"title", "$ref", "$defs", "discriminator"}
# El que accepta `strict`, a més dels `format` d'aquí sota.
ESTRICTES = {
    *("type", "description", "default", "enum", "const", "anyOf", "items", "pattern"),
    *("properties", "required", "additionalProperties"),
}
FORMATS = {"date", "time", "date-time", "duration", "email", "uri", "ipv4", "ipv6", "uuid"}
# llama.cpp rebutja tota la petició si un patró no va de ^ a $, o si du coses com \S o (?!...).
PATRO_SENZILL = re.compile(r"\^(?!.*(\\[a-zA-Z]|\(\?)).*\$")


def esquema_per_al_model(model: type[BaseModel], *, strict: bool) -> Esquema:
    """L'`input_schema`. El que un servidor rebutjaria passa a la descripció, i es valida igual."""

    def s_enten(clau: str, valor: Any) -> bool:
        if clau == "pattern":
            return bool(PATRO_SENZILL.fullmatch(valor))
        return not strict or clau in ESTRICTES or (clau == "format" and valor in FORMATS)

    def adaptar(node: Esquema) -> None:
        if strict and (_es_obert(node) or _es_un_mapa(node)):
            missatge = _("Amb strict, {kind} no pot tenir cap dict ni Any.")
            raise ValueError(missatge.format(kind=model.__name__))
        if strict and "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        no_enteses = [clau for clau, valor in node.items() if not s_enten(clau, valor)]
        if no_enteses:
            nota = ", ".join(f"{clau}: {node.pop(clau)}" for clau in no_enteses)
            node["description"] = f"{node.get('description', '')} ({nota})".strip()

    return _netejar(esquema_arguments(model), adaptar)


def esquema_arguments(model: type[BaseModel]) -> Esquema:
    """Tot el que la guarda exigeix als arguments: cap objecte no admet camps que no declari."""

    def tancar(node: Esquema) -> None:
        if "properties" in node:
            node["additionalProperties"] = False

    es_un_model = isinstance(model, type) and issubclass(model, BaseModel)
    esquema = _netejar(model.model_json_schema(), tancar) if es_un_model else {}
    if "properties" not in esquema:
        missatge = _("Els arguments han de ser un model de pydantic amb camps, i no {tipus}.")
        raise ValueError(missatge.format(tipus=nom_del_tipus(model)))
    for camp in esquema["properties"]:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", camp):
            raise ValueError(
                _("L'API no admet l'argument {camp!r}: treu-ne accents i espais.").format(camp=camp)
            )
    return esquema


def esquema_resultat(model: Any) -> Esquema:
    """L'esquema del resultat, que no pot tenir cap forat per on passi el que no s'ha declarat."""

    def exigir_declarat(node: Esquema) -> None:
        if _es_obert(node):
            missatge = _(
                "{kind} deixaria sortir camps sense declarar. Canvia cada Any, extra='allow' o "
                "dict sense tipus per un model amb els camps que calguin."
            )
            raise ValueError(missatge.format(kind=nom_del_tipus(model)))

    return _netejar(TypeAdapter(model).json_schema(mode="serialization"), exigir_declarat)


def nom_del_tipus(tipus: Any) -> str:
    return tipus.__name__ if isinstance(tipus, type) else str(tipus)


def _es_obert(node: Esquema) -> bool:
    """Diu si hi cap qualsevol valor, o qualsevol camp al costat dels declarats."""
    if not node.keys() & {"type", "enum", "const", "anyOf", "oneOf"}:
        return True
    altres = [node.get("additionalProperties"), *node.get("patternProperties", {}).values()]
    if "properties" in node:
        return any(altres)
    return any(valor is True for valor in altres)


def _es_un_mapa(node: Esquema) -> bool:
    """Com `dict[str, float]`: les claus són dades, i els valors tenen un tipus."""
    return bool(node.get("additionalProperties") or node.get("patternProperties"))


def _netejar(arrel: Esquema, revisar: Callable[[Esquema], None]) -> Esquema:
    def visitar(node: Esquema, oberts: tuple[str, ...]) -> Esquema:
        if "$ref" in node:
            nom = node["$ref"].rpartition("/")[2]
            if nom in oberts:
                missatge = _("{nom} es conté a si mateix: fes servir un model sense cicles.")
                raise ValueError(missatge.format(nom=nom))
            node = arrel["$defs"][nom] | node
            oberts = (*oberts, nom)
        net = {clau: valor for clau, valor in node.items() if clau not in SOBRERES}
        for clau in net.keys() & {"properties", "patternProperties"}:
            net[clau] = {nom: visitar(camp, oberts) for nom, camp in net[clau].items()}
        for clau in net.keys() & {"items", "additionalProperties"}:
            if isinstance(net[clau], dict):
                net[clau] = visitar(net[clau], oberts)
        if "$ref" in net.get("propertyNames", ()):
            net["propertyNames"] = visitar(net["propertyNames"], oberts)
        for clau in net.keys() & {"anyOf", "oneOf", "prefixItems"}:
            net[clau] = [visitar(opcio, oberts) for opcio in net[clau]]
        revisar(net)
        return net

    esquema = visitar(arrel, ())
    esquema.pop("description", None)  # la docstring de la classe és per a qui programa
    return esquema
