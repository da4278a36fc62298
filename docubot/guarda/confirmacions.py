"""Les accions que esperen el sí d'una persona. Ningú no s'hi queda bloquejat esperant."""

import json
from dataclasses import dataclass
from typing import Any

from .estats import Estat, NoAutoritzat, NoDisponible, Rebuig
from .llengua import _
from .magatzem import Magatzem
from .resultat import JaAtesa, Pendent, Resultat

VIGENCIA = 300  # segons
MAX_PER_USUARI = 20


class CalConfirmar(Rebuig):
    """Atura la seqüència fins que l'aplicació la reprengui."""

    estat = Estat.PENDENT_CONFIRMACIO

    def __init__(self, pendent: Pendent) -> None:
        super().__init__(
            _("Encara no s'ha fet: falta la confirmació de l'usuari. {resum}").format(
                resum=pendent.resum
            )
        )
        self.pendent = pendent


@dataclass(frozen=True)
class Confirmacio:
    """El que s'ha preguntat sobre una crida, i com ha acabat."""

    crida: str
    pendent: Pendent
    aprovada: int | None
    final: str | None

    def exigir(self, ara: float) -> Pendent:
        """L'acció, si té un sí que encara val. Si no, atura la crida i diu per què."""
        if self.aprovada == 0:
            raise NoAutoritzat(_("No s'ha fet: l'usuari no ho ha aprovat."), "rebutjada")
        if self.final:
            raise JaAtesa(self.final)
        if self.pendent.caduca <= ara:
            raise NoAutoritzat(_("No s'ha fet: la confirmació ha caducat."), "confirmacio_caducada")
        if self.aprovada is None:
            raise CalConfirmar(self.pendent)
        return self.pendent


@dataclass
class Confirmacions:
    """Cada acció pendent és d'un sol usuari, es decideix un sol cop i caduca."""

    magatzem: Magatzem

    def consultar(self, crida: str) -> Confirmacio | None:
        fila = self.magatzem.fila("SELECT * FROM confirmacions WHERE crida = ?", crida)
        return _llegir(fila) if fila else None

    def pendents(self, usuari: str | None) -> list[Pendent]:
        consulta = """SELECT * FROM confirmacions
                      WHERE usuari = ? AND aprovada IS NULL AND moment > ? ORDER BY moment"""
        files = self.magatzem.executar(consulta, usuari, self.magatzem.rellotge() - VIGENCIA)
        return [_llegir(fila).pendent for fila in files]

    def desar(self, crida: str, pendent: Pendent) -> None:
        if len(self.pendents(pendent.usuari)) >= MAX_PER_USUARI:
            missatge = _("No s'ha fet: l'usuari ja té massa accions per confirmar.")
            raise NoDisponible(missatge, "massa_pendents")
        fila = pendent.id, crida, pendent.usuari, json.dumps(vars(pendent))
        ordre = "INSERT INTO confirmacions VALUES (?, ?, ?, ?, NULL, NULL, ?)"
        self.magatzem.executar(ordre, *fila, pendent.caduca - VIGENCIA)

    def decidir(self, id_pendent: str, usuari: str | None, *, aprovada: bool) -> Confirmacio:
        """Comprova i anota en una sola sentència: de dos clics alhora, només un troba la fila."""
        ordre = """UPDATE confirmacions SET aprovada = ?
                   WHERE id = ? AND usuari = ? AND aprovada IS NULL RETURNING *"""
        if files := self.magatzem.executar(ordre, aprovada, id_pendent, usuari):
            return _llegir(files[0])
        raise NoAutoritzat(
            _("Aquesta confirmació no és vàlida, o ja s'ha fet servir. Ara no s'ha executat res."),
            "confirmacio_invalida",
        )

    def gastar(self, pendent: Pendent, resultat: Resultat) -> None:
        """Un sí val per a un sol intent: acabi com acabi, aquest és el final de la crida."""
        ordre = "UPDATE confirmacions SET final = ? WHERE id = ?"
        self.magatzem.executar(ordre, resultat.en_json(), pendent.id)


def _llegir(fila: Any) -> Confirmacio:
    pendent = Pendent(**json.loads(fila["pendent"]))
    return Confirmacio(fila["crida"], pendent, fila["aprovada"], fila["final"])
