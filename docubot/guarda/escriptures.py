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
FA_POC = 60  # segons
AVIS_DUBTE = "Atenció: no se sap si un intent anterior amb aquesta eina es va arribar a fer."
AVIS_REPETIDA = "Atenció: s'acaba de fer una acció idèntica."


def empremta(*parts: str) -> str:
    """Un resum curt que identifica uns textos sense contenir-los."""
    return sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:24]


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

    @property
    def accio(self) -> tuple[str, str, str]:
        return self.usuari, self.eina.nom, self.arguments


class Escriptures:
    """Una clau, una acció. I una acció dubtosa que es torna a proposar recupera la seva clau."""

    def __init__(self, rellotge: Callable[[], float]) -> None:
        self._rellotge = rellotge
        self._per_clau: OrderedDict[tuple[str, str], Escriptura] = OrderedDict()
        self._dubtoses: set[Escriptura] = set()
        self._recents: OrderedDict[tuple[str, str, str], float] = OrderedDict()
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
                iguals = (e for e in self._dubtoses if e.accio == escriptura.accio)
                escriptura = min(iguals, key=lambda e: e.caduca, default=escriptura)
            escriptura = self._per_clau.setdefault((usuari, clau), escriptura)
        if escriptura.accio != (usuari, eina.nom, arguments):
            raise NoValid("No s'ha fet: aquesta clau ja és d'una altra acció.", "clau_reutilitzada")
        return escriptura

    def risc_de_duplicar(self, nova: Escriptura) -> str | None:
        """L'avís per a l'usuari, si una escriptura amb clau nova en pot repetir una altra."""
        with self._pany:
            while self._recents and next(iter(self._recents.values())) <= self._rellotge():
                self._recents.popitem(last=False)
            if nova.feta or nova.dubtosa:  # la seva clau ja la protegeix
                return None
            if any(e.usuari == nova.usuari and e.eina is nova.eina for e in self._dubtoses):
                return AVIS_DUBTE  # potser és la mateixa, dita amb unes altres paraules
            return AVIS_REPETIDA if nova.accio in self._recents else None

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
                self._donar_per_feta(escriptura)
            return escriptura.resposta

    def _donar_per_feta(self, escriptura: Escriptura) -> None:
        with self._pany:
            escriptura.feta = True
            self.anotar(escriptura, dubtosa=False)
            self._recents[escriptura.accio] = self._rellotge() + FA_POC
            self._recents.move_to_end(escriptura.accio)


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
