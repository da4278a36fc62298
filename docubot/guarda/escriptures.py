"""La memòria de les escriptures: quina clau té cadascuna i de quines no sabem el final."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from docubot.guarda.eina import Eina
from docubot.guarda.estats import Desconegut, NoDisponible, NoValid, Rebuig
from docubot.guarda.execucio import SENSE_RESPOSTA

MEMORIA = 3600  # segons


def empremta(*parts: str) -> str:
    """Un resum curt que identifica uns textos sense contenir-los."""
    return sha256(ascii(parts).encode()).hexdigest()[:24]


@dataclass(eq=False)
class Escriptura:
    """Una acció, per molts cops que s'intenti o es proposi."""

    clau: str
    usuari: str
    eina: Eina[Any]
    arguments: str  # només l'empremta
    caduca: float
    dubtosa: bool = False
    feta: bool = False
    resposta: Any = None
    pany: threading.Lock = field(default_factory=threading.Lock)


class Escriptures:
    """Una clau, una acció. I una acció dubtosa que es torna a proposar recupera la seva clau."""

    def __init__(self, rellotge: Callable[[], float]) -> None:
        self._rellotge = rellotge
        self._per_clau: OrderedDict[tuple[str, str], Escriptura] = OrderedDict()
        self._dubtoses: set[Escriptura] = set()
        self._pany = threading.RLock()

    def reservar(
        self, clau: str, usuari: str, eina: Eina[Any], arguments: str, *, heretar: bool
    ) -> Escriptura:
        """L'escriptura d'aquesta clau. Si és nova, pot `heretar` la d'un intent dubtós igual."""
        ara, arguments = self._rellotge(), empremta(arguments)
        with self._pany:
            while self._per_clau and next(iter(self._per_clau.values())).caduca <= ara:
                self._dubtoses.discard(self._per_clau.popitem(last=False)[1])
            escriptura = Escriptura(clau, usuari, eina, arguments, ara + MEMORIA)
            if heretar and eina.idempotent:
                iguals = (e for e in self.dubtoses(usuari, eina) if e.arguments == arguments)
                escriptura = next(iguals, escriptura)
            escriptura = self._per_clau.setdefault((usuari, clau), escriptura)
        if escriptura.eina is not eina or escriptura.arguments != arguments:
            raise NoValid("No s'ha fet: aquesta clau ja és d'una altra acció.", "clau_reutilitzada")
        return escriptura

    def dubtoses(self, usuari: str, eina: Eina[Any]) -> list[Escriptura]:
        with self._pany:
            seves = (e for e in self._dubtoses if e.usuari == usuari and e.eina is eina)
            return sorted(seves, key=lambda escriptura: escriptura.caduca)

    def anotar(self, escriptura: Escriptura, *, dubtosa: bool) -> None:
        with self._pany:
            escriptura.dubtosa = dubtosa
            (self._dubtoses.add if dubtosa else self._dubtoses.discard)(escriptura)

    def escriure(self, escriptura: Escriptura, intentar: Callable[[], Any]) -> Any:
        """Fa l'escriptura, o retorna la resposta que ja en tenia."""
        with escriptura.pany:  # dos fils amb la mateixa clau passen d'un en un
            if not escriptura.feta:
                if escriptura.dubtosa and not escriptura.eina.idempotent:
                    raise Desconegut("no_es_repeteix")
                try:
                    escriptura.resposta = _insistir(escriptura, intentar)
                except BaseException as error:  # també un Ctrl+C a mitja espera
                    es_un_no = isinstance(error, Rebuig) and not isinstance(error, Desconegut)
                    self.anotar(escriptura, dubtosa=not es_un_no)
                    raise
                escriptura.feta = True
                self.anotar(escriptura, dubtosa=False)
            return escriptura.resposta


def _insistir(escriptura: Escriptura, intentar: Callable[[], Any]) -> Any:
    """Només es reintenta amb clau. Si un intent queda a l'aire, només un èxit treu el dubte."""
    a_l_aire: Exception | None = None
    for queden in reversed(range(escriptura.eina.intents if escriptura.eina.idempotent else 1)):
        try:
            return intentar()
        except SENSE_RESPOSTA as error:
            a_l_aire = error
        except NoDisponible:
            if not (queden or a_l_aire or escriptura.dubtosa):
                raise
        except Rebuig:
            if not a_l_aire:
                raise
            break
        except Exception as error:  # no sabem si ha petat abans o després de desar
            raise Desconegut("error_intern") from error
    raise Desconegut("sense_resposta") from a_l_aire
