"""Una escriptura que passa del temps límit no s'atura. Mentre corre, cap altra no l'avança."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event

from .escriptures import Escriptura
from .estats import NoDisponible
from .fils import en_un_fil
from .llengua import _
from .magatzem import Magatzem
from .motor import ErrorMagatzem

BATEC = 1  # segons entre dos senyals de vida
SILENCI = 10  # segons sense cap senyal: el procés ha mort, i el fil amb ell


@dataclass
class Endarrerides:
    """No sabem què toca cadascuna: frena les del seu usuari, i les del seu client amb l'eina."""

    magatzem: Magatzem

    def vigilar(self, acabat: Event, escriptura: Escriptura, client: object) -> None:
        """Si l'intent encara corre, l'apunta al magatzem, on el veuen totes les màquines."""
        if acabat.is_set():
            return
        id = secrets.token_hex(12)
        self.magatzem.executar(
            "INSERT INTO endarrerides VALUES (?, ?, ?, ?, ?, ?, ?)",
            id,
            escriptura.usuari,
            str(client),
            escriptura.eina,
            escriptura.clau,
            self.magatzem.motor.hora() + SILENCI,
            self.magatzem.rellotge(),
        )
        en_un_fil(self._bategar, acabat, id)

    def _claus(self, nova: Escriptura, client: object) -> set[str]:
        """Les de les escriptures que encara podrien caure a sobre de la `nova`."""
        consulta = """SELECT clau FROM endarrerides
                      WHERE viva_fins > ? AND (usuari = ? OR (client = ? AND eina = ?))"""
        hora = self.magatzem.motor.hora()
        files = self.magatzem.executar(consulta, hora, nova.usuari, str(client), nova.eina)
        return {fila["clau"] for fila in files}

    def esperar(self, nova: Escriptura, client: object, segons: float) -> None:
        """Fins que no en corre cap, tret de les que duen la clau de la `nova`."""
        limit = time.monotonic() + segons
        while self._claus(nova, client) - {nova.clau}:
            if time.monotonic() >= limit:
                missatge = _("No s'ha fet: hi ha un canvi anterior que encara no ha acabat.")
                raise NoDisponible(missatge, "escriptura_endarrerida")
            time.sleep(0.01)

    def oblidar(self, feta: Escriptura) -> None:
        """El servei ja té aquesta clau: un intent que hi arribi tard no canviarà res."""
        ordre = "DELETE FROM endarrerides WHERE usuari = ? AND clau = ?"
        self.magatzem.executar(ordre, feta.usuari, feta.clau)

    def _bategar(self, acabat: Event, id: str) -> None:
        while not acabat.wait(BATEC):
            with suppress(ErrorMagatzem):
                ordre = "UPDATE endarrerides SET viva_fins = ? WHERE id = ?"
                self.magatzem.executar(ordre, self.magatzem.motor.hora() + SILENCI, id)
        self.magatzem.executar("DELETE FROM endarrerides WHERE id = ?", id)
