"""Les accions que esperen el sí d'una persona. Ningú no s'hi queda bloquejat esperant."""

import json
from dataclasses import dataclass
from typing import Any

from .estats import Estat, NoAutoritzat, NoDisponible, Rebuig
from .hora import TOLERANCIA
from .llengua import _
from .magatzem import Magatzem
from .resultat import JaAtesa, Pendent, Resultat

VIGENCIA = 300  # segons
MAX_PER_USUARI = 20


class CalConfirmar(Rebuig):
    """Atura la seqüència fins que l'aplicació la reprengui."""

    estat = Estat.PENDENT_CONFIRMACIO

    def __init__(self, pendent: Pendent) -> None:
        missatge = _("Encara no s'ha fet: falta la confirmació de l'usuari. {resum}")
        super().__init__(missatge.format(resum=pendent.resum))
        self.pendent = pendent


class Caducada(NoAutoritzat):
    def __init__(self) -> None:
        super().__init__(_("No s'ha fet: la confirmació ha caducat."), "confirmacio_caducada")


@dataclass(frozen=True)
class Confirmacio:
    """El que s'ha preguntat sobre una crida, i com ha acabat. Vegeu `magatzem.sql`."""

    crida: str
    pendent: Pendent
    client: str | None  # el format 1 no el desava
    generats: dict[str, Any]
    moment: float
    caduca: float
    aprovada: int | None = None
    final: str | None = None


@dataclass
class Confirmacions:
    """Cada acció pendent és d'un sol usuari, es decideix un sol cop i caduca."""

    magatzem: Magatzem

    def consultar(self, crida: str) -> Confirmacio | None:
        fila = self.magatzem.fila("SELECT * FROM confirmacions WHERE crida = ?", crida)
        return _llegir(fila) if fila else None

    def pendents(self, usuari: str | None) -> list[Pendent]:
        consulta = """SELECT * FROM confirmacions
                      WHERE usuari = ? AND aprovada IS NULL AND caduca > 0 ORDER BY moment"""
        vigents = []
        for confirmacio in map(_llegir, self.magatzem.executar(consulta, _text(usuari))):
            if self.ha_caducat(confirmacio):
                self._caducar(confirmacio)
            else:
                vigents.append(confirmacio.pendent)
        return vigents

    def desar(self, nova: Confirmacio) -> None:
        pendent = nova.pendent
        if len(self.pendents(pendent.usuari)) >= MAX_PER_USUARI:
            missatge = _("No s'ha fet: l'usuari ja té massa accions per confirmar.")
            raise NoDisponible(missatge, "massa_pendents")
        self.magatzem.executar(
            """INSERT INTO confirmacions
               (id, crida, usuari, client, pendent, generats, moment, caduca)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            pendent.id,
            nova.crida,
            pendent.usuari,
            nova.client,
            json.dumps(vars(pendent)),
            json.dumps(nova.generats),
            nova.moment,
            nova.caduca,
        )

    def decidir(self, id_pendent: str, usuari: str | None, *, aprovada: bool) -> Confirmacio:
        """Comprova i anota en una sola sentència: de dos clics alhora, només un troba la fila."""
        decisio = 1 if aprovada is True else 0  # el text "no" també és cert, per a Python
        ordre = """UPDATE confirmacions SET aprovada = ?
                   WHERE id = ? AND usuari = ? AND aprovada IS NULL RETURNING *"""
        fila = self.magatzem.fila(ordre, decisio, _text(id_pendent), _text(usuari))
        if fila:
            return _llegir(fila)
        raise NoAutoritzat(
            _("Aquesta confirmació no és vàlida, o ja s'ha fet servir. Ara no s'ha executat res."),
            "confirmacio_invalida",
        )

    def exigir(self, confirmacio: Confirmacio) -> Pendent:
        """L'acció, si té un sí que encara val. Si no, atura la crida i diu per què."""
        if confirmacio.aprovada == 0:
            raise NoAutoritzat(_("No s'ha fet: l'usuari no ho ha aprovat."), "rebutjada")
        if confirmacio.final:
            raise JaAtesa(confirmacio.final)
        if self.ha_caducat(confirmacio):
            self._caducar(confirmacio)
            raise Caducada()
        if confirmacio.aprovada is None:
            raise CalConfirmar(confirmacio.pendent)
        return confirmacio.pendent

    def gastar(self, pendent: Pendent, resultat: Resultat) -> None:
        """Un sí val per a un sol intent: acabi com acabi, aquest és el final de la crida."""
        ordre = "UPDATE confirmacions SET final = ? WHERE id = ?"
        self.magatzem.executar(ordre, resultat.en_json(), pendent.id)

    def ha_caducat(self, confirmacio: Confirmacio) -> bool:
        """També si sembla demanada en el futur: aleshores no podem saber quant fa."""
        rellotge = self.magatzem.rellotge
        ara = rellotge() + rellotge.retroces
        return not confirmacio.moment - TOLERANCIA <= ara < confirmacio.caduca

    def seguir_el_rellotge(self) -> None:
        """Si el rellotge ha reculat, els terminis oberts reculen igual."""
        rellotge = self.magatzem.rellotge
        if segons := rellotge.retroces:
            ordre = """UPDATE confirmacions SET moment = moment - ?, caduca = caduca - ?
                       WHERE final IS NULL AND caduca > 0"""
            self.magatzem.executar(ordre, segons, segons)
            rellotge.descomptar(segons)

    def _caducar(self, confirmacio: Confirmacio) -> None:
        """Per sempre, digui el que digui després qualsevol rellotge."""
        ordre = "UPDATE confirmacions SET caduca = 0 WHERE id = ?"
        self.magatzem.executar(ordre, confirmacio.pendent.id)


def _text(valor: object) -> str | None:
    """Un id que ve d'un formulari pot ser qualsevol cosa: si no es pot desar, no és de ningú."""
    if valor is None or "\0" in str(valor):
        return None
    return str(valor).encode(errors="backslashreplace").decode()


def _llegir(fila: Any) -> Confirmacio:
    return Confirmacio(
        crida=fila["crida"],
        pendent=Pendent(**json.loads(fila["pendent"])),
        client=fila["client"],
        generats=json.loads(fila["generats"]),
        moment=fila["moment"],
        caduca=fila["caduca"],
        aprovada=fila["aprovada"],
        final=fila["final"],
    )
