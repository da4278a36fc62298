"""Les eines de Nubelia, declarades per a la guarda. `crear_guarda()` les munta totes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docubot.guarda import Eina, Guarda, Usuari
from docubot.nubelia import USUARI_PER_DEFECTE
from docubot.nubelia.api_usuaris import ROLS, obtenir_usuari
from docubot.nubelia.eines.comandes import CONSULTAR_ESTAT_COMANDA, MODIFICAR_COMANDA
from docubot.nubelia.eines.conversa import conversar
from docubot.nubelia.eines.pont import remota
from docubot.nubelia.eines.projectes import CONSULTAR_PROJECTE, LLISTAR_PROJECTES
from docubot.nubelia.eines.subscripcio import CANCELLAR_SUBSCRIPCIO
from docubot.nubelia.eines.tiquets import CONSULTAR_TIQUET, CREAR_TIQUET, LLISTAR_TIQUETS
from docubot.prompts import SYSTEM_DOCUBOT_EINES

__all__ = [
    "CANCELLAR_SUBSCRIPCIO",
    "CONSULTAR_ESTAT_COMANDA",
    "CONSULTAR_PROJECTE",
    "CONSULTAR_TIQUET",
    "CREAR_TIQUET",
    "EINES_NUBELIA",
    "LLISTAR_PROJECTES",
    "LLISTAR_TIQUETS",
    "MODIFICAR_COMANDA",
    "UsuarisDeProva",
    "conversar",
    "crear_guarda",
    "identificar",
    "remota",
]

EINES_NUBELIA: tuple[Eina[Any], ...] = (
    CONSULTAR_PROJECTE,
    LLISTAR_PROJECTES,
    CONSULTAR_ESTAT_COMANDA,
    MODIFICAR_COMANDA,
    CONSULTAR_TIQUET,
    LLISTAR_TIQUETS,
    CREAR_TIQUET,
    CANCELLAR_SUBSCRIPCIO,
)


@dataclass(frozen=True)
class UsuarisDeProva:
    """Els usuaris de Nubelia. Com que són inventats, un `Agent` hi pot parlar sense sessió."""

    per_defecte: str
    system: str

    def __call__(self, usuari: str) -> Usuari | None:
        """L'usuari amb els permisos que té ara, no els que tenia en començar la conversa."""
        fila = obtenir_usuari(usuari)
        return Usuari(fila["id"], fila["client"], ROLS[fila["rol"]]) if fila else None


identificar = UsuarisDeProva(per_defecte=USUARI_PER_DEFECTE, system=SYSTEM_DOCUBOT_EINES)


def crear_guarda(
    eines: Iterable[Eina[Any]] = EINES_NUBELIA,
    *,
    auditoria: str | Path | None = None,
    **opcions: Any,
) -> Guarda:
    """Una guarda per als usuaris de Nubelia. Sense fitxer d'`auditoria`, anota només a memòria."""
    return Guarda(eines, usuaris=identificar, auditoria=auditoria, **opcions)
