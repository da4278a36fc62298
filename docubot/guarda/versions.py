"""Què ha canviat entre dos contractes d'una eina, i si trenca qui feia servir el vell.

La regla: el nou ha d'acceptar tot el que acceptava el vell i complir tot el que prometia.
Un canvi que no sabem classificar compta com si trenqués.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .esquema import Esquema
from .llengua import _

MINIMS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
MAXIMS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}
ANOTACIONS = {"description", "title", "examples"}
CONTINGUTS = {"items", "additionalProperties"}  # l'esquema dels elements d'una llista o d'un mapa
RESTRICCIONS = MINIMS | MAXIMS | {"type", "enum", "pattern", "format", "multipleOf"}


@dataclass(frozen=True)
class Canvi:
    lloc: str
    descripcio: str
    trenca: bool


def comparar_contractes(abans: dict[str, Any], ara: dict[str, Any]) -> list[Canvi]:
    """Els canvis entre dos `Eina.contracte()`."""
    compatibles = {
        "descripcio": True,
        "idempotent": ara["idempotent"],  # guanyar una garantia no fa mal; perdre-la, sí
    }
    canvis = []
    for clau in ("nom", "descripcio", "permis", "escriu", "confirmacio", "idempotent"):
        if abans[clau] != ara[clau]:
            canvis.append(Canvi(clau, _de_a(abans[clau], ara[clau]), not compatibles.get(clau)))
    for part in ("arguments", "resultat", "error"):
        canvis += _comparar(abans[part], ara[part], part, entra=part == "arguments")
    return canvis


def exigir_versio_nova(abans: dict[str, Any], ara: dict[str, Any]) -> None:
    """Per a les proves: falla si hi ha un canvi que trenca i la versió no ha pujat."""
    canvis = comparar_contractes(abans, ara)
    greus = [f"{canvi.lloc} ({canvi.descripcio})" for canvi in canvis if canvi.trenca]
    if greus and ara["versio"] <= abans["versio"]:
        missatge = _("{nom} necessita una versió nova: {greus}.")
        raise ValueError(missatge.format(nom=abans["nom"], greus="; ".join(greus)))


def _comparar(abans: Esquema, ara: Esquema, lloc: str, entra: bool) -> Iterator[Canvi]:
    abans, ara = _normalitzar(abans), _normalitzar(ara)
    yield from _comparar_camps(abans, ara, lloc, entra)
    for clau in sorted((abans.keys() | ara.keys()) - {"properties", "required"}):
        vell, nou = abans.get(clau), ara.get(clau)
        if vell == nou:
            continue
        if clau in CONTINGUTS and isinstance(vell, dict) and isinstance(nou, dict):
            yield from _comparar(vell, nou, f"{lloc}[]", entra)
            continue
        if clau == "default":  # qui no enviava l'argument comptava amb el valor vell
            compatible = not (entra and clau in abans)
        elif entra:
            compatible = clau in ANOTACIONS or _hi_cap(clau, estret=vell, ample=nou)
        else:
            compatible = clau in ANOTACIONS or _hi_cap(clau, estret=nou, ample=vell)
        yield Canvi(lloc, f"{clau}: {_de_a(vell, nou)}", trenca=not compatible)


def _comparar_camps(abans: Esquema, ara: Esquema, lloc: str, entra: bool) -> Iterator[Canvi]:
    vells, nous = abans.get("properties", {}), ara.get("properties", {})
    for camp in vells | nous:
        on = f"{lloc}.{camp}"
        calia = camp in abans.get("required", ())
        cal = camp in ara.get("required", ())
        if camp not in nous:
            yield Canvi(on, _("camp eliminat"), trenca=True)
        elif camp not in vells:
            descripcio = _("camp nou, obligatori") if cal else _("camp nou, opcional")
            yield Canvi(on, descripcio, trenca=entra and cal)
        else:
            if calia != cal:
                descripcio = _("ara és obligatori") if cal else _("ara és opcional")
                yield Canvi(on, descripcio, trenca=cal if entra else calia)
            yield from _comparar(vells[camp], nous[camp], on, entra)


def _hi_cap(clau: str, estret: Any, ample: Any) -> bool:
    """Diu si tot el que admet la restricció `estret` també ho admet `ample`."""
    if clau == "additionalProperties":
        return estret is False or ample in (None, True)
    if clau not in RESTRICCIONS or estret is None:
        return False
    if ample is None:
        return True
    if clau == "type":
        return all(t in ample or (t == "integer" and "number" in ample) for t in estret)
    if clau == "enum":
        return all(valor in ample for valor in estret)
    if clau in MINIMS:
        return bool(estret >= ample)
    return bool(clau in MAXIMS and estret <= ample)


def _normalitzar(esquema: Esquema) -> Esquema:
    """Una sola manera d'escriure el mateix: `X | None`, un sol valor, l'ordre d'una llista."""
    esquema = dict(esquema)
    nul = {"type": "null"}
    opcions = esquema.get("anyOf", [])
    if len(opcions) == 2 and nul in opcions:
        del esquema["anyOf"]
        [l_altra] = [opcio for opcio in opcions if opcio != nul]
        esquema = _normalitzar(l_altra) | esquema
        for clau, valor in (("type", "null"), ("enum", None)):
            if clau in esquema:
                esquema[clau] = [*esquema[clau], valor]
    if "const" in esquema:
        esquema["enum"] = [esquema.pop("const")]
    if isinstance(esquema.get("type"), str):
        esquema["type"] = [esquema["type"]]
    for clau in esquema.keys() & {"type", "enum"}:
        esquema[clau] = sorted(esquema[clau], key=repr)
    return esquema


def _de_a(vell: Any, nou: Any) -> str:
    return f"{_en_breu(vell)} → {_en_breu(nou)}"


def _en_breu(valor: Any) -> str:
    if valor is None:
        return _("res")
    text = ", ".join(map(str, valor)) if isinstance(valor, list) else str(valor)
    return text if len(text) <= 60 else f"{text[:59]}…"
