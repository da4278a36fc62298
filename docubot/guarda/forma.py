"""Les dues duanes: què pot entrar a una eina i què en pot sortir."""

import json
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from .esquema import nom_del_tipus
from .estats import NoValid
from .llengua import _

A = TypeVar("A", bound=BaseModel)

MAX_MIDA = 50_000  # caràcters de text i elements, sumats
MAX_NIVELLS = 10
MAX_PROBLEMES = 5

PROBLEMES = {
    "missing": _("hi falta, i és obligatori"),
    "extra_forbidden": _("no és cap argument d'aquesta eina"),
    "int_type": _("ha de ser un nombre enter"),
    "float_type": _("ha de ser un nombre"),
    "string_type": _("ha de ser un text"),
    "bool_type": _("ha de ser true o false"),
    "list_type": _("ha de ser una llista"),
    "model_type": _("ha de ser un objecte"),
    "dict_type": _("ha de ser un objecte"),
    "dataclass_type": _("ha de ser un objecte"),
    "value_error": _("no és vàlid: {error}"),  # el que diu un validador teu
    "literal_error": _("ha de ser {expected}"),
    "enum": _("ha de ser {expected}"),
    "greater_than": _("ha de ser més gran que {gt}"),
    "greater_than_equal": _("ha de ser com a mínim {ge}"),
    "less_than": _("ha de ser més petit que {lt}"),
    "less_than_equal": _("ha de ser com a màxim {le}"),
    "string_too_short": _("ha de tenir una llargada mínima de {min_length}"),
    "string_too_long": _("ha de tenir una llargada màxima de {max_length}"),
    "string_pattern_mismatch": _("ha de seguir el patró {pattern}"),
}


def congelar(arguments: object, ignorats: Collection[str]) -> str:
    """Els arguments com a text JSON: ja no poden canviar, i dos d'iguals donen el mateix text."""
    if not isinstance(arguments, dict):
        raise NoValid(_("Els arguments han de ser un objecte JSON."), "no_es_json")
    _limitar(arguments)
    propis = {camp: valor for camp, valor in arguments.items() if camp not in ignorats}
    try:
        return json.dumps(propis, sort_keys=True, allow_nan=False)
    except (TypeError, ValueError):
        raise NoValid(_("Els arguments han de ser JSON vàlid."), "no_es_json") from None


def validar(model: type[A], text: str) -> A:
    """Sense conversions ni camps de més: `"3"` no és `3`, i `true` no és `1`."""
    try:
        return model.model_validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        problemes = error.errors(include_url=False, include_input=False)[:MAX_PROBLEMES]
        explicacions = "; ".join(map(_explicar, problemes))
        raise NoValid(
            _("Arguments no vàlids: {explicar}.").format(explicar=explicacions),
            codi=problemes[0]["type"],
            camps=[str(problema["loc"][0]) for problema in problemes if problema["loc"]],
        ) from None


def minimitzar(model: Any, resposta: object) -> Any:
    """Es queda amb els camps declarats, a tots els nivells, i comprova que són com diem."""
    adaptador = _adaptador(model)
    validat = adaptador.validate_python(resposta, extra="ignore", from_attributes=True)
    if _es_una_fallada(resposta, validat):
        missatge = _("La resposta de l'eina sembla un error, i no un {kind}.")
        raise ValueError(missatge.format(kind=nom_del_tipus(model)))
    # Escriu els camps de `model`: `validat` pot ser d'una subclasse que en té més.
    text = adaptador.dump_json(
        validat, by_alias=True, warnings="error", polymorphic_serialization=False
    )
    return json.loads(text)


@lru_cache(maxsize=1024)
def _adaptador(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def _es_una_fallada(resposta: object, validat: object) -> bool:
    """Amb valors per defecte, un error també valida: «cap tiquet» en lloc de «no ho sé»."""
    if isinstance(validat, list | tuple) and isinstance(resposta, list | tuple):
        return any(map(_es_una_fallada, resposta, validat))
    if not isinstance(validat, BaseModel):
        return _diu_error(resposta, declarats=getattr(validat, "__dataclass_fields__", ()))
    if resposta is validat:
        return False
    declarats = type(validat).model_fields
    res_en_comu = bool(declarats) and not validat.model_fields_set and resposta != {}
    return res_en_comu or _diu_error(resposta, declarats)


def _diu_error(resposta: object, declarats: Collection[str]) -> bool:
    def senyal(nom: str) -> object:
        if nom in declarats:
            return None
        if isinstance(resposta, Mapping):
            return resposta.get(nom)
        return getattr(resposta, nom, None)

    if senyal("error") or senyal("errors"):
        return True
    codi_http = senyal("status_code")
    return isinstance(codi_http, int) and codi_http >= 400


def _limitar(arguments: dict[Any, Any]) -> None:
    mida = 0
    nivell: list[Any] = [arguments]
    for __ in range(MAX_NIVELLS + 1):
        seguent: list[Any] = []
        for valor in nivell:
            mida += len(valor) if isinstance(valor, str | list | tuple | dict) else 1
            if mida > MAX_MIDA:
                raise NoValid(_("Els arguments són massa llargs."), "massa_gran")
            if isinstance(valor, dict):
                seguent += [*valor, *valor.values()]
            elif isinstance(valor, list | tuple):
                seguent += valor
        if not seguent:
            return
        nivell = seguent
    raise NoValid(_("Els arguments tenen massa nivells."), "massa_nivells")


def _explicar(problema: ErrorDetails) -> str:
    camp = ".".join(map(str, problema["loc"]))[:60] or "input"
    plantilla = PROBLEMES.get(problema["type"], _("no té el format que cal: {original}"))
    text = plantilla.format_map({**problema.get("ctx", {}), "original": problema["msg"]})
    text = text[:300].rstrip(".").replace("' or '", _("' o '"))
    return _("«{camp}» ").format(camp=camp) + text
