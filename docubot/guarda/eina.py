"""Una eina es declara un sol cop. D'aquí surten la definició per al model i la validació."""

import json
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from pydantic import BaseModel

from .esquema import ESQUEMA_ERROR, esquema_arguments, esquema_per_al_model, esquema_resultat
from .llengua import _
from .sessio import Context

if TYPE_CHECKING:
    from anthropic.types import ToolParam

TEMPS_LIMIT = 10.0  # segons

A = TypeVar("A", bound=BaseModel)
T = TypeVar("T")
AraODespres: TypeAlias = T | Awaitable[T]  # cada funció d'una eina pot ser `async def`


class SenseArguments(BaseModel):
    """Per a les eines que ho treuen tot de la sessió."""


@dataclass(frozen=True, kw_only=True)
class Eina(Generic[A]):
    """Tot el que la guarda ha de saber d'una eina. El que és perillós d'oblidar és obligatori."""

    nom: str
    descripcio: str
    versio: int = 1
    arguments: type[A]
    resultat: Any  # un model, `list[Model]`...: només en surten els camps que declara
    executar: Callable[[A, Context], Any]

    permis: str
    # De quin client és el recurs demanat (None si no existeix).
    # Posa-hi `propietari=None` només si l'eina ja es limita a `context.usuari.client`.
    propietari: Callable[[A], AraODespres[int | str | None]] | None
    regles: Callable[[A, Context], AraODespres[None]] | None = None  # si no, llança `NoValid`

    escriu: bool
    confirmacio: bool | None = None  # si no ho dius, les escriptures en demanen
    resum: Callable[[A, Context], AraODespres[str]] | None = None  # el que llegeix qui confirma
    idempotent: bool = False  # el servei rep `context.clau` i no repeteix una clau que ja té

    temps_limit: float = TEMPS_LIMIT  # per a cada intent i per a cada comprovació
    intents: int = 2
    max_resultat: int = 50_000  # caràcters: un resultat es torna a enviar a cada torn
    strict: bool = False  # l'API garanteix els tipus; els límits passen a la descripció
    exemples: Sequence[dict[str, Any]] = ()  # arguments de mostra: els `input_examples` de l'API
    # Del que ha retornat `executar`, les imatges i els documents que ha de veure el model.
    adjunts: Callable[[Any], Iterable[bytes | str | dict[str, Any]]] | None = None

    definicio: "ToolParam" = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", self.nom):
            missatge = _("El nom {nom!r} només pot dur lletres ASCII, xifres, _ i -.")
            raise ValueError(missatge.format(nom=self.nom))
        if self.temps_limit <= 0 or self.intents < 1:
            missatge = _("{nom} necessita un temps límit positiu i almenys un intent.")
            raise ValueError(missatge.format(nom=self.nom))
        esquema_resultat(self.resultat)  # un resultat massa obert falla ara, no en producció
        definicio: dict[str, Any] = {
            "name": self.nom,
            "description": self.descripcio,
            "input_schema": esquema_per_al_model(self.arguments, strict=self.strict),
        }
        if self.strict:
            definicio["strict"] = True
        if self.exemples:
            definicio["input_examples"] = list(self.exemples)
        for exemple in self.exemples:  # un de dolent faria que l'API refusés totes les peticions
            self.arguments.model_validate_json(json.dumps(exemple), strict=True, extra="forbid")
        object.__setattr__(self, "definicio", definicio)

    @property
    def cal_confirmar(self) -> bool:
        return self.escriu if self.confirmacio is None else self.confirmacio

    def contracte(self) -> dict[str, Any]:
        """Allò de què depenen els altres, en JSON: desa'l i compara'l amb el de demà."""
        return {
            "nom": self.nom,
            "versio": self.versio,
            "descripcio": self.descripcio,
            "permis": self.permis,
            "escriu": self.escriu,
            "confirmacio": self.cal_confirmar,
            "idempotent": self.idempotent,
            "arguments": esquema_arguments(self.arguments),
            "resultat": esquema_resultat(self.resultat),
            "error": deepcopy(ESQUEMA_ERROR),
        }
