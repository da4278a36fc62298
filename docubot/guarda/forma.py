"""Les dues duanes: què pot entrar a una eina i què en pot sortir."""

import json
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from .estats import NoValid
from .llengua import _

A = TypeVar("A", bound=BaseModel)

MAX_MIDA = 50_000  # caràcters de text i elements, sumats
MAX_NIVELLS = 10
MAX_PROBLEMES = 5
SENYALS_D_ERROR = ("error", "errors", "status_code")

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
        raise NoValid(
            _("Arguments no vàlids: {explicar}.").format(
                explicar="; ".join(map(_explicar, problemes))
            ),
            codi=problemes[0]["type"],
            camps=[str(problema["loc"][0]) for problema in problemes if problema["loc"]],
        ) from None


def essencia(valor: Any) -> str:
    """El mateix text per a tots els arguments validats que demanen el mateix."""
    if isinstance(valor, BaseModel):  # enviar el valor per defecte és com no enviar res
        camps, tots = type(valor).model_fields, vars(valor)
        valor = {
            nom: tots[nom]
            for nom in valor.model_fields_set & camps.keys()
            if tots[nom] != camps[nom].get_default(call_default_factory=True, validated_data=tots)
        }
    if isinstance(valor, dict | set | frozenset):
        parts = valor.items() if isinstance(valor, dict) else valor
        return f"{{{','.join(sorted(map(essencia, parts)))}}}"
    if isinstance(valor, list | tuple):
        return f"[{','.join(map(essencia, valor))}]"
    return repr(valor.get_secret_value() if hasattr(valor, "get_secret_value") else valor)


def minimitzar(model: type[BaseModel], resposta: object) -> dict[str, Any]:
    """Es queda amb els camps declarats, a tots els nivells, i comprova que són com diem."""
    validat = model.model_validate(resposta, extra="ignore", from_attributes=True)
    if _es_una_fallada(resposta, validat):
        raise ValueError(
            _("La resposta de l'eina sembla un error, i no un {kind}.").format(kind=model.__name__)
        )
    # Escriu `model`, i no `validat`, que pot ser d'una subclasse amb més camps.
    text = TypeAdapter(model).dump_json(
        validat, by_alias=True, warnings="error", polymorphic_serialization=False
    )
    return dict(json.loads(text))


def _es_una_fallada(resposta: object, validat: BaseModel) -> bool:
    """Amb valors per defecte, un error també valida: «cap tiquet» en lloc de «no ho sé»."""
    if resposta is validat:
        return False
    declarats = type(validat).model_fields
    camp = resposta.get if isinstance(resposta, Mapping) else partial(getattr, resposta)
    error, errors, http = (n not in declarats and camp(n, None) for n in SENYALS_D_ERROR)
    res_en_comu = declarats and not validat.model_fields_set and resposta != {}
    return bool(error or errors or (isinstance(http, int) and http >= 400) or res_en_comu)


def _limitar(arguments: dict[Any, Any]) -> None:
    mida, nivell = 0, [arguments]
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
        if not (nivell := seguent):
            return
    raise NoValid(_("Els arguments tenen massa nivells."), "massa_nivells")


def _explicar(problema: ErrorDetails) -> str:
    camp = ".".join(map(str, problema["loc"]))[:60] or "input"
    plantilla = PROBLEMES.get(problema["type"], _("no té el format que cal: {original}"))
    text = plantilla.format_map({**problema.get("ctx", {}), "original": problema["msg"]})
    return _("«{camp}» ").format(camp=camp) + text[:300].rstrip(".").replace("' or '", _("' o '"))
