"""Tot el que ha de sobreviure a una petició: a memòria, en un fitxer SQLite o en PostgreSQL."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from .hora import Hora
from .llengua import _
from .motor import ErrorMagatzem, Motor
from .motor_sqlite import MotorSQLite

RETENCIO = 30 * 24 * 3600  # segons
SEMBLA_UNA_CONNEXIO = re.compile(r"[\w+]{2,}:/|password\s*=", re.IGNORECASE)


class Magatzem:
    """El comparteixen els fils; amb un fitxer, els processos; i amb un URL, les màquines."""

    def __init__(
        self, fitxer: str | Path | None = None, rellotge: Callable[[], float] | None = None
    ) -> None:
        self.motor = _triar_motor(fitxer)
        self.compartit = self.motor.nom != ":memory:"
        self.rellotge = Hora(rellotge or self.motor.hora, cronometre=rellotge is None)
        self._pany = threading.RLock()
        self._propera_neteja = 0.0
        with _pany_dels_oberts:
            try:
                self.motor.preparar()
            except (self.motor.error, ErrorMagatzem, OSError) as error:
                self.motor.tancar()
                missatge = _("No puc obrir {fitxer} com a magatzem: {error}")
                raise ValueError(missatge.format(fitxer=self.motor.nom, error=error)) from error
            _oberts.add(self)

    @contextmanager
    def transaccio(self, *, usuari: str = "", al_disc: bool = False) -> Iterator[Any]:
        """Tot o res, i d'una en una per a cada `usuari`. `al_disc`, resisteix un tall de llum."""
        with self._pany:
            self._netejar()
            try:
                with self.motor.transaccio(usuari, al_disc) as connexio:
                    yield connexio
            except self.motor.error as error:
                raise self._fallada(error) from error

    def executar(self, consulta: str, *parametres: object) -> list[Any]:
        """Les files que dona una sentència SQL, dins de la transacció oberta si n'hi ha una."""
        with self._pany:
            try:
                return self.motor.executar(consulta, parametres)
            except self.motor.error as error:
                raise self._fallada(error) from error

    def fila(self, consulta: str, *parametres: object) -> Any:
        """La primera fila de la consulta, o None."""
        files = self.executar(consulta, *parametres)
        return files[0] if files else None

    def tancar(self) -> None:
        """Deixa anar el fitxer o la connexió. Si es torna a necessitar, s'obre sol."""
        with self._pany:
            self.motor.tancar()

    def _fallada(self, error: Exception) -> ErrorMagatzem:
        causa = str(error).partition("\n")[0]  # les altres línies poden citar dades
        missatge = _("El magatzem {nom} ha fallat: {causa}")
        return ErrorMagatzem(missatge.format(nom=self.motor.nom, causa=causa))

    def _netejar(self) -> None:
        ara = self.rellotge()
        if ara < self._propera_neteja:
            return
        self._propera_neteja = ara + 3600
        with suppress(ErrorMagatzem):  # ja ho farem d'aquí a una hora
            for taula in ("escriptures", "confirmacions", "converses", "endarrerides"):
                self.executar(f"DELETE FROM {taula} WHERE moment < ?", ara - RETENCIO)


def _triar_motor(on: str | Path | None) -> Motor:
    if on is None or on == ":memory:":
        return MotorSQLite(None)
    if not SEMBLA_UNA_CONNEXIO.search(str(on)):
        return MotorSQLite(Path(on).absolute())
    try:
        from .motor_postgres import MotorPostgres
    except ImportError as error:
        missatge = _("Per fer servir PostgreSQL cal psycopg: pip install 'psycopg[binary]'")
        raise ValueError(missatge) from error
    return MotorPostgres(str(on).strip())


def _abans_de_fork() -> None:
    """Un procés fill no pot heretar una connexió, ni un pany d'un fil que ja no hi serà."""
    _pany_dels_oberts.acquire()
    _durant_el_fork.callback(_pany_dels_oberts.release)
    for magatzem in list(_oberts):
        _durant_el_fork.enter_context(magatzem._pany)
        _durant_el_fork.enter_context(magatzem.rellotge.pany)
        magatzem.tancar()


_oberts: WeakSet[Magatzem] = WeakSet()
_pany_dels_oberts = threading.RLock()
_durant_el_fork = ExitStack()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_abans_de_fork,
        after_in_parent=lambda: _durant_el_fork.pop_all().close(),
        after_in_child=lambda: _durant_el_fork.pop_all().close(),
    )
