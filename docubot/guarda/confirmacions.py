"""Les accions que esperen el sí d'una persona. Ningú no s'hi queda bloquejat esperant."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from docubot.guarda.estats import Estat, NoAutoritzat, NoDisponible, Rebuig

VIGENCIA = 300  # segons
MAX_PER_USUARI = 20


@dataclass(frozen=True, kw_only=True)
class Pendent:
    """Una acció aturada. L'aplicació en mostra el `resum`; el model no en veu mai l'`id`."""

    id: str
    id_crida: str
    usuari: str
    eina: str
    arguments: str  # en JSON: ningú no els pot retocar entre el resum i l'execució
    clau: str | None
    resum: str
    caduca: float


class CalConfirmar(Rebuig):
    """Atura la seqüència fins que l'aplicació la reprengui."""

    estat = Estat.PENDENT_CONFIRMACIO

    def __init__(self, pendent: Pendent) -> None:
        super().__init__(f"Encara no s'ha fet: falta la confirmació de l'usuari. {pendent.resum}")
        self.pendent = pendent


class Confirmacions:
    """Cada acció pendent és d'un sol usuari, serveix un sol cop i caduca."""

    def __init__(self, rellotge: Callable[[], float]) -> None:
        self._rellotge = rellotge
        self._pendents: OrderedDict[str, Pendent] = OrderedDict()
        self._pany = threading.Lock()

    def desar(self, pendent: Pendent) -> None:
        with self._pany:
            ara = self._rellotge()
            while self._pendents and next(iter(self._pendents.values())).caduca <= ara:
                self._pendents.popitem(last=False)
            seves = sum(altra.usuari == pendent.usuari for altra in self._pendents.values())
            if seves >= MAX_PER_USUARI:
                raise NoDisponible(
                    "No s'ha fet: l'usuari ja té massa accions per confirmar.", "massa_pendents"
                )
            self._pendents[pendent.id] = pendent

    def consumir(self, id_pendent: str, usuari: str | None) -> Pendent:
        """Retorna l'acció tal com es va desar i l'esborra: un segon clic ja no la troba."""
        with self._pany:
            pendent = self._pendents.get(id_pendent)
            if pendent is None or pendent.usuari != usuari:
                raise NoAutoritzat(
                    "Aquesta confirmació no és vàlida, o ja s'ha fet servir, o ha caducat. "
                    "Ara no s'ha executat res.",
                    "confirmacio_invalida",
                )
            del self._pendents[id_pendent]
        if pendent.caduca <= self._rellotge():
            raise NoAutoritzat(
                "No s'ha fet: la confirmació ha caducat.",
                "confirmacio_caducada",
            )
        return pendent
