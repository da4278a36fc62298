"""Una línia JSON per crida. Només hi entren valors nostres: cap text del model ni de l'usuari."""

import json
import logging
import os
import threading
from collections import deque
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from weakref import WeakSet

from .crida import Crida
from .eina import Eina
from .escriptures import empremta
from .estats import Estat
from .llengua import _
from .resultat import Resultat
from .sessio import CODI

FORMAT = 1
MAX_DARRERES = 1000
MAX_ENDARRERIT = 50_000_000  # bytes
PER_AFEGIR = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)

log = logging.getLogger("guarda")


def descriure(
    crida: Crida, eina: Eina[Any] | None, resultat: Resultat, ara: float
) -> dict[str, Any]:
    """Un nom d'eina o de camp inventat pot dur qualsevol text: només anotem els declarats."""
    declarats: Any = eina.definicio["input_schema"]["properties"] if eina else ()
    codi = resultat.codi
    if codi is not None and not CODI.fullmatch(codi):
        codi = "altre"
    return {
        "format": FORMAT,
        "moment": datetime.fromtimestamp(crida.inici, UTC).isoformat(timespec="milliseconds"),
        "sessio": crida.sessio.id,
        "crida": empremta(crida.id),
        "eina": eina.nom if eina else None,
        "versio": eina.versio if eina else None,
        "usuari": crida.sessio.usuari,
        "motiu": crida.sessio.motiu,
        "estat": resultat.estat.value,
        "etapa": resultat.etapa,
        "error": codi,
        "camps": [camp for camp in declarats if camp in resultat.camps],
        "confirmada": crida.aprovada is not None,
        "clau": crida.escriptura.clau if crida.escriptura else None,
        "intents": len(crida.intents),
        "durada_ms": round((ara - crida.inici) * 1000, 1),
    }


def descriure_interrompuda(crida: Crida) -> dict[str, Any]:
    """La línia d'una escriptura que comença ara, per si el procés mor abans d'acabar-la."""
    resultat = Resultat(
        id_crida=crida.id, estat=Estat.DESCONEGUT, etapa="execucio", codi="interrompuda"
    )
    return descriure(crida, crida.eina, resultat, crida.inici) | {"intents": 1}


class Auditoria:
    """Afegeix línies a un fitxer, si n'hi ha, i té les `darreres` a mà."""

    def __init__(self, fitxer: str | Path | None) -> None:
        self.fitxer = None if fitxer is None else Path(fitxer).absolute()
        self.darreres: deque[dict[str, Any]] = deque(maxlen=MAX_DARRERES)
        self._endarrerit = bytearray()
        self._pany = threading.RLock()
        _obertes.add(self)
        if self.fitxer:
            self.fitxer.open("ab").close()  # un camí equivocat ha de fallar en arrencar

    def anotar(self, linia: dict[str, Any]) -> None:
        """No llança res: l'acció ja s'ha fet, i amagar-ne el resultat seria pitjor."""
        with self._pany:
            self.darreres.append(linia)
            if self.fitxer and len(self._endarrerit) < MAX_ENDARRERIT:
                self._endarrerit += json.dumps(linia, default=str).encode() + b"\n"
            if not self.al_dia():
                log.error(_("No puc escriure el registre d'auditoria: s'aturen les escriptures."))

    def al_dia(self) -> bool:
        """Prova de desar el que hi hagi endarrerit, i diu si ho ha aconseguit."""
        with self._pany:
            try:
                while self.fitxer and self._endarrerit:
                    escrits = _afegir(self.fitxer, self._endarrerit)
                    del self._endarrerit[:escrits]
            except OSError:
                return False
            return True


def _afegir(fitxer: Path, dades: bytearray) -> int:
    """S'obre cada cop, per si algú l'ha canviat de lloc. Amb `os` és més ràpid."""
    descriptor = os.open(fitxer, PER_AFEGIR, 0o666)
    try:
        return os.write(descriptor, dades)
    finally:
        os.close(descriptor)


def _despres_de_fork() -> None:
    """El pany pot ser d'un fil que no hi és, i el que hi hagi endarrerit ja ho desarà el pare."""
    for auditoria in _obertes:
        auditoria._pany = threading.RLock()
        auditoria._endarrerit = bytearray()


_obertes: WeakSet[Auditoria] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_despres_de_fork)
