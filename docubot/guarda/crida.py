"""Una crida mentre travessa la guarda."""

from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol

from .confirmacions import Confirmacio
from .eina import Eina
from .escriptures import Escriptura
from .resultat import Pendent
from .sessio import Context, Sessio

Antecedents = tuple[Confirmacio | None, Escriptura | None]


class BlocToolUse(Protocol):
    """El que fem servir d'un bloc `tool_use` de l'SDK."""

    id: str
    name: str
    input: dict[str, object]


@dataclass(repr=False, eq=False)
class Crida:
    """Comença amb el que ha proposat el model, i cada etapa hi afegeix el que ha comprovat."""

    sessio: Sessio
    id: str
    nom: object
    entrada: object
    inici: float
    clau: str | None = None  # si l'aplicació en dona una de pròpia
    empremta: str = ""  # la mateixa cada cop que s'atén aquest bloc en aquesta sessió
    aprovada: Pendent | None = None
    torn: str = ""  # distingeix dues crides de torns diferents que duen el mateix `id`
    ambigua: bool = False  # si ja l'hem vista, no sabem si és la mateixa o una de nova

    etapa: str = "nom"
    eina: Eina[Any] = field(init=False)
    text: str = field(init=False)  # els arguments, en JSON
    arguments: Any = field(init=False)  # els arguments, validats
    context: Context = field(init=False)
    antecedents: Antecedents | None = None  # el que en deia el magatzem
    accions: tuple[str, str] | None = None  # les dues empremtes d'`Escriptura`
    confirmacio: Confirmacio | None = None
    escriptura: Escriptura | None = None
    comencada: bool = False  # l'escriptura ja consta al magatzem
    intents: list[Event] = field(default_factory=list)  # cadascun diu si ja ha acabat
    resposta: Any = None  # tot el que ha retornat l'eina
    dades: Any = field(init=False)  # el que en pot sortir
    adjunts: tuple[dict[str, Any], ...] = ()

    def a(self, etapa: str) -> "Crida":
        """Apunta on som, per poder dir després on s'ha aturat."""
        self.etapa = etapa
        return self
