"""La base de dades de Nubelia: un fitxer SQLite temporal que cada procés crea de nou."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from docubot.editions.files import read_data
from docubot.nubelia.xarxa import reparar, xarxa_nova

DADES_INICIALS = Path(__file__).with_name("dades.sql")
SENSE_ESPERAR = "PRAGMA synchronous = OFF"  # són dades de joguina: no cal esperar el disc

_carpeta: TemporaryDirectory[str] | None = None
_pany = threading.Lock()


@contextmanager
def connexio_lectura() -> Iterator[sqlite3.Connection]:
    """Una connexió que no pot escriure: és SQLite qui ho impedeix, no la bona voluntat."""
    with closing(_connectar(_fitxer(), "ro")) as connexio:
        yield connexio


@contextmanager
def connexio_escriptura() -> Iterator[sqlite3.Connection]:
    """Una transacció: en sortir del bloc es desa tot o, si hi ha una excepció, res."""
    with closing(_connectar(_fitxer(), "rw")) as connexio, connexio:
        connexio.execute(SENSE_ESPERAR)
        connexio.execute("BEGIN IMMEDIATE")
        yield connexio


def llegir_files(consulta: str, *parametres: object) -> list[dict[str, Any]]:
    """Les files d'una consulta, com a diccionaris."""
    with connexio_lectura() as connexio:
        return [dict(fila) for fila in connexio.execute(consulta, parametres)]


def reiniciar() -> None:
    """Torna a les dades inicials, sense cap avaria."""
    global _carpeta
    reparar()
    if _carpeta is not None:
        _carpeta.cleanup()
    _carpeta = None


@contextmanager
def dades_noves() -> Iterator[None]:
    """Dins del bloc hi ha les dades inicials i cap avaria; en sortir-ne, torna el que tenies."""
    global _carpeta
    with xarxa_nova():
        anterior, _carpeta = _carpeta, None
        try:
            yield
        finally:
            reiniciar()
            _carpeta = anterior


def _fitxer() -> Path:
    global _carpeta
    with _pany:
        if _carpeta is None:
            _carpeta = TemporaryDirectory(prefix="nubelia-", ignore_cleanup_errors=True)
            Path(_carpeta.name, "nubelia.db").write_bytes(_imatge(read_data(DADES_INICIALS)))
        return Path(_carpeta.name, "nubelia.db")


@cache
def _imatge(sql: str) -> bytes:
    """El fitxer que crea aquest SQL. Copiar-lo és molt més ràpid que tornar-lo a crear."""
    with TemporaryDirectory(prefix="nubelia-", ignore_cleanup_errors=True) as carpeta:
        fitxer = Path(carpeta, "nubelia.db")
        with closing(_connectar(fitxer, "rwc")) as connexio:
            connexio.executescript(f"{SENSE_ESPERAR}; BEGIN; {sql} COMMIT;")
        return fitxer.read_bytes()


def _connectar(fitxer: Path, mode: str) -> sqlite3.Connection:
    connexio = sqlite3.connect(f"{fitxer.as_uri()}?mode={mode}", uri=True)
    connexio.row_factory = sqlite3.Row
    return connexio
