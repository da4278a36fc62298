"""Tot el que ha de sobreviure a una petició, en SQLite: a memòria, o en un fitxer compartit."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet, finalize

from .llengua import _

FORMAT = 1
SIGNATURA = 0x47524441  # «GRDA»: així no confonem cap altra base de dades amb un magatzem
TAULES = Path(__file__).with_name("magatzem.sql").read_text("utf-8")
RETENCIO = 30 * 24 * 3600  # segons
ESPERA = 30  # segons, si un altre procés hi està escrivint


class Magatzem:
    """El poden compartir tots els fils i, si té `fitxer`, tots els processos d'una màquina."""

    def __init__(
        self, fitxer: str | Path | None = None, rellotge: Callable[[], float] = time.time
    ) -> None:
        self.fitxer = None if fitxer is None or fitxer == ":memory:" else Path(fitxer).absolute()
        self.rellotge = rellotge
        self._db: sqlite3.Connection | None = None
        self._pany = threading.RLock()
        self._propera_neteja = 0.0
        try:
            self._preparar()
        except (sqlite3.Error, OSError) as error:
            raise ValueError(
                _("No puc obrir {fitxer} com a magatzem: {error}").format(
                    fitxer=self.fitxer, error=error
                )
            ) from error
        _oberts.add(self)

    @contextmanager
    def transaccio(self, *, al_disc: bool = False) -> Iterator[sqlite3.Connection]:
        """Tot o res, i d'un en un. Resisteix la mort del procés i, `al_disc`, un tall de llum."""
        with self._pany:
            db = self._connexio()
            if db.in_transaction:
                yield db
                return
            if self.fitxer:
                db.execute(f"PRAGMA synchronous = {'FULL' if al_disc else 'NORMAL'}")
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db
                self._netejar(db)

    def executar(self, consulta: str, *parametres: object) -> list[Any]:
        """Les files que dona una sentència SQL, dins de la transacció oberta si n'hi ha una."""
        with self._pany:
            return self._connexio().execute(consulta, parametres).fetchall()

    def fila(self, consulta: str, *parametres: object) -> Any:
        """La primera fila de la consulta, o None."""
        return next(iter(self.executar(consulta, *parametres)), None)

    def tancar(self) -> None:
        """Deixa anar el fitxer. Si es torna a necessitar, s'obre sol."""
        with self._pany:
            if self.fitxer and self._db:
                self._db.close()
                self._db = None

    def _connexio(self) -> sqlite3.Connection:
        if self._db is None:
            on = self.fitxer or ":memory:"
            self._db = sqlite3.connect(
                on, timeout=ESPERA, isolation_level=None, check_same_thread=False
            )
            self._db.row_factory = sqlite3.Row
            finalize(self, self._db.close).atexit = False
        return self._db

    def _preparar(self) -> None:
        if self.fitxer and not self.fitxer.exists():
            self.fitxer.touch(0o600)  # hi haurà converses: només l'ha de llegir l'aplicació
        db = self._connexio()
        signatura, versio, taules = self.fila(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
               FROM pragma_application_id, pragma_user_version"""
        )
        if not taules:
            marques = f"PRAGMA application_id = {SIGNATURA}; PRAGMA user_version = {FORMAT};"
            db.executescript(f"BEGIN IMMEDIATE; {TAULES} {marques} COMMIT;")
        elif signatura != SIGNATURA:
            raise sqlite3.DatabaseError(_("és la base de dades d'un altre programa."))
        elif versio != FORMAT:
            raise sqlite3.DatabaseError(
                _("té el format {versio}, i aquest codi entén el {format}.").format(
                    versio=versio, format=FORMAT
                )
            )
        for queden in reversed(range(ESPERA * 100)):  # aquí SQLite no espera els altres processos
            try:
                db.execute("PRAGMA journal_mode = WAL")  # llegir no fa esperar qui escriu
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or not queden:
                    raise
                time.sleep(0.01)

    def _netejar(self, db: sqlite3.Connection) -> None:
        if (ara := self.rellotge()) >= self._propera_neteja:
            self._propera_neteja = ara + 3600
            for taula in ("escriptures", "confirmacions", "converses"):
                db.execute(f"DELETE FROM {taula} WHERE moment < ?", [ara - RETENCIO])


def _tancar_tots() -> None:
    for magatzem in _oberts:
        magatzem.tancar()


_oberts: WeakSet[Magatzem] = WeakSet()
if hasattr(os, "register_at_fork"):  # un procés fill no pot heretar una connexió a un fitxer
    os.register_at_fork(before=_tancar_tots)
