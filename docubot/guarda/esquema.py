"""D'un model de pydantic a un JSON Schema net: sense títols ni referències."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from docubot.guarda.estats import Estat

Esquema = dict[str, Any]

ESQUEMA_ERROR: Esquema = {
    "type": "object",
    "properties": {
        "estat": {"type": "string", "enum": [e.value for e in Estat if e != Estat.COMPLETAT]},
        "missatge": {"type": "string"},
    },
    "required": ["estat", "missatge"],
}


def esquema_arguments(model: type[BaseModel]) -> Esquema:
    """L'`input_schema`: cada objecte diu que no admet cap camp que no declari."""

    def tancar(node: Esquema) -> None:
        if "properties" in node:
            node["additionalProperties"] = False

    esquema = _netejar(model.model_json_schema(), tancar)
    for camp in esquema["properties"]:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", camp):
            raise ValueError(f"L'API no admet l'argument {camp!r}: treu-ne accents i espais.")
    return esquema


def esquema_resultat(model: type[BaseModel]) -> Esquema:
    """L'esquema del resultat, que no pot tenir cap forat per on passi el que no s'ha declarat."""

    def exigir_declarat(node: Esquema) -> None:
        te_tipus = node.keys() & {"type", "enum", "const", "anyOf", "oneOf"}
        if not te_tipus or node.get("additionalProperties") or node.get("patternProperties"):
            raise ValueError(
                f"{model.__name__} deixaria sortir camps sense declarar. "
                "Canvia cada dict, Any o extra='allow' per un model amb els camps que calguin."
            )

    return _netejar(model.model_json_schema(mode="serialization"), exigir_declarat)


def _netejar(arrel: Esquema, revisar: Callable[[Esquema], None]) -> Esquema:
    def visitar(node: Esquema, oberts: tuple[str, ...]) -> Esquema:
        if "$ref" in node:
            nom = node["$ref"].rpartition("/")[2]
            if nom in oberts:
                raise ValueError(f"{nom} es conté a si mateix: fes servir un model sense cicles.")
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
        raise ValueError("Els arguments i el resultat han de ser models amb camps.")
    esquema.pop("description", None)  # la docstring de la classe és per a qui programa
    return esquema
