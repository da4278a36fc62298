"""El magatzem en SQLite: a memòria, o en un fitxer per a tots els processos d'una màquina."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import finalize

from .llengua import _
from .motor import ESPERA, FORMAT, SIGNATURA, TAULES, ErrorMagatzem, exigir_format

VERSIO_MINIMA = (3, 35)  # la primera que entén RETURNING
DEL_FORMAT_1 = (
    "ALTER TABLE escriptures ADD COLUMN linia TEXT",
    "ALTER TABLE escriptures ADD COLUMN generats TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE confirmacions ADD COLUMN caduca DOUBLE PRECISION NOT NULL DEFAULT 0",
    "ALTER TABLE confirmacions ADD COLUMN client TEXT",
    "ALTER TABLE confirmacions ADD COLUMN generats TEXT NOT NULL DEFAULT '{}'",
    "UPDATE confirmacions SET caduca = moment + 300",
    "DROP INDEX per_decidir",
)


class MotorSQLite:
    error: type[Exception] = sqlite3.Error

    def __init__(self, fitxer: Path | None) -> None:
        self.fitxer = fitxer
        self.nom = str(fitxer or ":memory:")
        self._db: sqlite3.Connection | None = None
        self._al_disc: bool | None = None

    def preparar(self) -> None:
        if sqlite3.sqlite_version_info < VERSIO_MINIMA:
            missatge = _("cal SQLite 3.35 o posterior, i aquest Python duu el {versio}.")
            raise ErrorMagatzem(missatge.format(versio=sqlite3.sqlite_version))
        if self.fitxer is None:
            self._connexio().executescript(TAULES)
            return
        if not self.fitxer.exists():
            self.fitxer.touch(0o600)  # hi haurà converses: només l'ha de llegir l'aplicació
        if self._format() != FORMAT:
            self._crear_o_migrar()
        self._activar_wal()

    def executar(self, consulta: str, parametres: Sequence[object]) -> list[Any]:
        return self._connexio().execute(consulta, parametres).fetchall()

    @contextmanager
    def transaccio(self, usuari: str, al_disc: bool) -> Iterator[sqlite3.Connection]:
        """SQLite només té un pany, per a tots els usuaris."""
        db = self._connexio()
        if db.in_transaction:
            yield db
            return
        if self.fitxer and al_disc != self._al_disc:
            db.execute(f"PRAGMA synchronous = {'FULL' if al_disc else 'NORMAL'}")
            self._al_disc = al_disc
        with db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def hora(self) -> float:
        return time.time()

    def tancar(self) -> None:
        if self.fitxer and self._db:
            self._db.close()
            self._db = self._al_disc = None

    def _connexio(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(
                self.nom, timeout=ESPERA, isolation_level=None, check_same_thread=False
            )
            self._db.row_factory = sqlite3.Row
            finalize(self, self._db.close).atexit = False
        return self._db

    def _format(self) -> int:
        """0 si el fitxer és buit."""
        consulta = """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
                      FROM pragma_application_id, pragma_user_version"""
        [(signatura, versio, taules)] = self.executar(consulta, ())
        if not taules:
            return 0
        if signatura != SIGNATURA:
            raise ErrorMagatzem(_("és la base de dades d'un altre programa."))
        if versio != 1:
            exigir_format(versio)
        return int(versio)

    def _crear_o_migrar(self) -> None:
        with self.transaccio("", al_disc=True) as db:
            # Ho tornem a mirar amb el pany agafat: un altre procés ho pot haver acabat de fer.
            migracio = DEL_FORMAT_1 if self._format() == 1 else ()
            for ordre in (*migracio, *TAULES.split(";\n")):
                db.execute(ordre)
            db.execute(f"PRAGMA application_id = {SIGNATURA}")
            db.execute(f"PRAGMA user_version = {FORMAT}")

    def _activar_wal(self) -> None:
        """Amb WAL, llegir no fa esperar qui escriu. En aquesta ordre, SQLite no espera ningú."""
        for queden in reversed(range(ESPERA * 100)):
            try:
                self.executar("PRAGMA journal_mode = WAL", ())
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or not queden:
                    raise
                time.sleep(0.01)
