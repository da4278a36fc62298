"""Res no es fa dues vegades: ni si la crida es repeteix, ni si arriba per dos processos alhora.

Mirem què en diu el magatzem, passem les etapes sense bloquejar ningú i, abans d'anotar-hi res,
comprovem que encara diu el mateix. Si no, algú s'ha avançat, i la crida torna a començar.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .auditoria import log
from .confirmacions import Confirmacions
from .crida import Antecedents, Crida
from .escriptures import Escriptura, Escriptures, empremta
from .estats import Desconegut, NoDisponible, Rebuig
from .forma import essencia
from .llengua import _
from .magatzem import Magatzem
from .resultat import JaAtesa, Pendent, Resultat
from .sessio import Context


class Memoria:
    """El que les etapes recorden d'una crida que escriu o que demana confirmació."""

    def __init__(self, magatzem: Magatzem) -> None:
        self.magatzem = magatzem
        self.confirmacions, self.escriptures = Confirmacions(magatzem), Escriptures(magatzem)

    def recordar(self, crida: Crida) -> None:
        """Si aquesta crida ja té un final, l'atura amb aquell final. Si és en curs, l'espera."""
        etapa, crida.etapa = crida.etapa, "repeticio"
        confirmacio, escriptura = self._antecedents(crida)
        while escriptura and escriptura.en_curs:
            time.sleep(0.01)
            confirmacio, escriptura = self._antecedents(crida)
        crida.antecedents, crida.escriptura = (confirmacio, escriptura), escriptura
        if escriptura and escriptura.final:
            raise JaAtesa(escriptura.final)
        if confirmacio:
            crida.aprovada = confirmacio.exigir(crida.inici)
        if escriptura and escriptura.dubtosa and not crida.eina.idempotent:
            raise Desconegut("no_es_repeteix")
        crida.context = Context(crida.context.usuari, escriptura.clau if escriptura else None)
        crida.etapa = etapa

    def preguntar(self, crida: Crida, pendent: Pendent) -> None:
        with self._si_res_no_ha_canviat(crida):
            self.confirmacions.desar(crida.empremta, pendent)

    def comencar(self, crida: Crida, escriptura: Escriptura, segons: float) -> None:
        with self._si_res_no_ha_canviat(crida, al_disc=True):
            self.escriptures.comencar(escriptura, segons)
        crida.comencada = True

    def acabar(self, crida: Crida, resultat: Resultat) -> None:
        """No llança res: l'acció ja s'ha fet, i amagar-ne el resultat seria pitjor."""
        if not (crida.comencada or crida.aprovada):
            return
        try:
            with self.magatzem.transaccio():
                if crida.escriptura and crida.comencada:
                    self.escriptures.acabar(crida.escriptura, resultat)
                if crida.aprovada:
                    self.confirmacions.gastar(crida.aprovada, resultat)
        except sqlite3.Error:
            log.error(_("No puc desar com ha acabat una crida: constarà com a desconeguda."))

    def algu_s_ha_avancat(self, crida: Crida) -> bool:
        """Diu si el magatzem ja no diu d'aquesta crida el que deia quan l'hem mirat."""
        vistos, crida.antecedents = crida.antecedents, None
        with suppress(sqlite3.Error, Rebuig):
            return vistos is not None and vistos != self._antecedents(crida)
        return False

    @contextmanager
    def _si_res_no_ha_canviat(self, crida: Crida, *, al_disc: bool = False) -> Iterator[None]:
        with self.magatzem.transaccio(al_disc=al_disc):
            if crida.antecedents != self._antecedents(crida):
                raise NoDisponible(_("No s'ha fet: una altra petició s'ha avançat."), "avancada")
            yield
        crida.antecedents = None  # a partir d'aquí, els canvis són nostres

    def _antecedents(self, crida: Crida) -> Antecedents:
        eina, usuari = crida.eina, str(crida.sessio.usuari)
        confirmacio = self.confirmacions.consultar(crida.empremta)
        if not eina.escriu or (confirmacio and not confirmacio.aprovada):
            return confirmacio, None
        clau = confirmacio.pendent.clau if confirmacio else crida.clau
        accio = empremta(usuari, crida.context.usuari.client, eina.nom, essencia(crida.arguments))
        nova = Escriptura(crida.empremta, usuari, eina.nom, accio, clau or crida.empremta)
        heretar = eina.idempotent and not clau
        return confirmacio, self.escriptures.consultar(nova, crida.inici, heretar=heretar)
