"""Els arguments ja validats: quan demanen el mateix, i què hi ha generat pydantic."""

import unicodedata
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

SENSE_ARRODONIR = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
MAX_XIFRES = 4000  # 1e999999999 no es pot escriure sencer
SEMPRE_IGUAL = (None, list, dict, set, frozenset, tuple, str)  # com a `default_factory`


def essencia(valor: Any, *, literal: bool = False) -> str:
    """El mateix text per a valors iguals. El `literal` distingeix 20 de 20.00, com el format 1."""
    if type(valor) is int or (type(valor) is str and valor.isascii()):  # el cas habitual
        return repr(valor)
    if isinstance(valor, BaseModel):
        valor = _sense_els_de_defecte(valor)
    elif is_dataclass(valor) and not literal:
        valor = {camp.name: getattr(valor, camp.name) for camp in fields(valor)}
    elif hasattr(valor, "get_secret_value"):
        valor = valor.get_secret_value()

    if isinstance(valor, dict | set | frozenset):
        elements = valor.items() if isinstance(valor, dict) else valor
        parts = sorted(essencia(element, literal=literal) for element in elements)
        return "{" + ",".join(parts) + "}"
    if isinstance(valor, list | tuple):
        parts = [essencia(element, literal=literal) for element in valor]
        return "[" + ",".join(parts) + "]"
    return repr(valor if literal else _normalitzar(valor))


def generats(arguments: BaseModel) -> dict[str, Any]:
    """Els valors que surten diferents a cada validació, com un UUID o l'hora, en JSON."""
    return {lloc: _en_json(model, camp) for lloc, model, camp in _camps_generats(arguments)}


def restaurar_generats(arguments: BaseModel, desats: dict[str, Any]) -> None:
    """Hi torna a posar els que hi havia en fer el resum: s'executa el que s'ha ensenyat."""
    for lloc, model, camp in _camps_generats(arguments):
        if lloc in desats and desats[lloc] != _en_json(model, camp):
            adaptador = _adaptador(type(model), camp)
            vars(model)[camp] = adaptador.validate_json(desats[lloc], by_name=True)


def _sense_els_de_defecte(model: BaseModel) -> dict[str, Any]:
    """Enviar el valor per defecte és com no enviar res."""
    camps = type(model).model_fields
    valors = vars(model)
    return {
        nom: valors[nom]
        for nom in model.model_fields_set & camps.keys()
        if valors[nom] != camps[nom].get_default(call_default_factory=True, validated_data=valors)
    }


def _normalitzar(valor: Any) -> Any:
    if isinstance(valor, str):
        return unicodedata.normalize("NFC", valor)  # «é» es pot escriure amb un caràcter o dos
    if type(valor) in (float, Decimal):
        nombre = Decimal(str(valor)).normalize(SENSE_ARRODONIR)
        es_enter = nombre.is_finite() and nombre == nombre.to_integral_value()
        return int(nombre) if es_enter and nombre.adjusted() < MAX_XIFRES else nombre
    if isinstance(valor, datetime) and valor.tzinfo:
        return valor - datetime(2000, 1, 1, tzinfo=UTC)  # el mateix instant, a qualsevol fus
    return valor


def _camps_generats(valor: Any, lloc: str = "") -> Iterator[tuple[str, BaseModel, str]]:
    if isinstance(valor, BaseModel):
        for nom, camp in type(valor).model_fields.items():
            if nom in valor.model_fields_set:
                yield from _camps_generats(vars(valor)[nom], f"{lloc}.{nom}")
            elif camp.default_factory not in SEMPRE_IGUAL:
                yield f"{lloc}.{nom}", valor, nom
    elif isinstance(valor, dict | list | tuple):
        elements = valor.items() if isinstance(valor, dict) else enumerate(valor)
        for clau, element in elements:
            yield from _camps_generats(element, f"{lloc}[{clau!r}]")


def _en_json(model: BaseModel, camp: str) -> str:
    adaptador = _adaptador(type(model), camp)
    return adaptador.dump_json(vars(model)[camp], warnings=False).decode()


@lru_cache(maxsize=1024)
def _adaptador(model: type[BaseModel], camp: str) -> TypeAdapter[Any]:
    tipus: Any = model.model_fields[camp].annotation
    return TypeAdapter(tipus)
