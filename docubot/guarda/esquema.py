"""D'un model de pydantic a un JSON Schema net: sense títols ni referències."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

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
        if strict and _es_obert(node):
            raise ValueError(
                _("Amb strict, {kind} no pot tenir cap dict ni Any.").format(kind=model.__name__)
            )
        if strict and "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        if fora := [f"{k}: {node.pop(k)}" for k in list(node) if not s_enten(k, node[k])]:
            node["description"] = f"{node.get('description', '')} ({', '.join(fora)})".strip()

    return _netejar(esquema_arguments(model), adaptar)


def esquema_arguments(model: type[BaseModel]) -> Esquema:
    """Tot el que la guarda exigeix als arguments: cap objecte no admet camps que no declari."""

    def tancar(node: Esquema) -> None:
        if "properties" in node:
            node["additionalProperties"] = False

    esquema = _netejar(model.model_json_schema(), tancar)
    for camp in esquema["properties"]:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", camp):
            raise ValueError(
                _("L'API no admet l'argument {camp!r}: treu-ne accents i espais.").format(camp=camp)
            )
    return esquema


def esquema_resultat(model: type[BaseModel]) -> Esquema:
    """L'esquema del resultat, que no pot tenir cap forat per on passi el que no s'ha declarat."""

    def exigir_declarat(node: Esquema) -> None:
        if _es_obert(node):
            raise ValueError(
                _(
                    "{kind} deixaria sortir camps sense declarar. Canvia cada dict, Any o "
                    "extra='allow' per un model amb els camps que calguin."
                ).format(kind=model.__name__)
            )

    return _netejar(model.model_json_schema(mode="serialization"), exigir_declarat)


def _es_obert(node: Esquema) -> bool:
    te_tipus = node.keys() & {"type", "enum", "const", "anyOf", "oneOf"}
    return bool(not te_tipus or node.get("additionalProperties") or node.get("patternProperties"))


def _netejar(arrel: Esquema, revisar: Callable[[Esquema], None]) -> Esquema:
    def visitar(node: Esquema, oberts: tuple[str, ...]) -> Esquema:
        if "$ref" in node:
            nom = node["$ref"].rpartition("/")[2]
            if nom in oberts:
                raise ValueError(
                    _("{nom} es conté a si mateix: fes servir un model sense cicles.").format(
                        nom=nom
                    )
                )
            node, oberts = arrel["$defs"][nom] | node, (*oberts, nom)
        net = {
            k: v for k, v in node.items() if k not in {"title", "$ref", "$defs", "discriminator"}
        }
        if "properties" in net:
            net["properties"] = {k: visitar(v, oberts) for k, v in net["properties"].items()}
        for clau in net.keys() & {"items", "additionalProperties", "propertyNames"}:
            if isinstance(net[clau], dict):
                net[clau] = visitar(net[clau], oberts)
        for clau in net.keys() & {"anyOf", "oneOf", "prefixItems"}:
            net[clau] = [visitar(opcio, oberts) for opcio in net[clau]]
        revisar(net)
        return net

    esquema = visitar(arrel, ())
    if "properties" not in esquema:
        raise ValueError(_("Els arguments i el resultat han de ser models amb camps."))
    esquema.pop("description", None)  # la docstring de la classe és per a qui programa
    return esquema
