"""L'única cosa que canvia d'una base de dades a una altra. Tota la resta és el mateix SQL."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from .llengua import _

FORMAT = 2
SIGNATURA = 0x47524441  # «GRDA»: així no confonem cap altra base de dades amb un magatzem
TAULES = Path(__file__).with_name("magatzem.sql").read_text("utf-8")
ESPERA = 30  # segons, si un altre procés hi està escrivint


class ErrorMagatzem(Exception):
    """El magatzem no ha pogut fer el que li demanem. El text no duu mai cap contrasenya."""


class Motor(Protocol):
    nom: str  # es pot ensenyar
    error: type[Exception]  # la base dels errors de la biblioteca

    def preparar(self) -> None:
        """Crea les taules, o comprova que les que hi ha són les nostres."""

    def executar(self, consulta: str, parametres: Sequence[object]) -> list[Any]: ...

    def transaccio(self, usuari: str, al_disc: bool) -> AbstractContextManager[Any]: ...

    def hora(self) -> float:
        """La mateixa per a tots els processos que comparteixen el magatzem."""

    def tancar(self) -> None: ...


def exigir_format(versio: int) -> None:
    if versio != FORMAT:
        missatge = _("té el format {versio}, i aquest codi entén el {format}.")
        raise ErrorMagatzem(missatge.format(versio=versio, format=FORMAT))
