"""On es desa una conversa: a la memòria de l'agent o, si té nom, al magatzem de la guarda."""

import json
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from docubot.aturades import Aturada, Conflicte, ErrorDeServei
from docubot.conversa import FORMAT, Conversa
from docubot.cronica import SILENCI, des_del_format_1
from docubot.editions import _
from docubot.guarda import ErrorMagatzem, Guarda, Sessio
from docubot.guarda.fils import Feina

BATEC = 2  # segons entre dos senyals de vida
PERDUDA = -1  # la versió d'una còpia que no s'ha pogut desar: no coincideix amb cap altra

LLEGIR = "SELECT estat, moment FROM converses WHERE usuari = ? AND id = ?"
ESCRIURE = """INSERT INTO converses (usuari, id, versio, estat, moment) VALUES (?, ?, ?, ?, ?)
              ON CONFLICT (usuari, id) DO UPDATE
              SET versio = excluded.versio, estat = excluded.estat, moment = excluded.moment
              WHERE converses.versio + 1 = excluded.versio RETURNING versio"""
MARCAR = "UPDATE converses SET moment = ? WHERE usuari = ? AND id = ? AND versio = ?"


@dataclass(eq=False, repr=False)
class Arxiu(ABC):
    guarda: Guarda
    sessio: Sessio

    def carregar(self) -> Conversa:
        """Una còpia de la conversa desada, o una de nova."""
        return self._llegir() or Conversa(usuari=self.sessio.usuari or "", id=self.sessio.id)

    def desar(self, conversa: Conversa) -> None:
        """Només si ningú no l'ha desada des que l'hem llegida: qui arriba segon s'atura."""
        conversa.versio += 1
        try:
            if not self._escriure(conversa):
                raise Conflicte(_("Una altra petició ha continuat la conversa."))
        except Aturada:
            conversa.versio = PERDUDA
            raise

    @abstractmethod
    def treballant(self, conversa: Conversa) -> AbstractContextManager[None]:
        """Mentre dura, qui llegeixi la conversa la trobarà en marxa."""

    @abstractmethod
    def _llegir(self) -> Conversa | None: ...

    @abstractmethod
    def _escriure(self, conversa: Conversa) -> bool: ...


class ArxiuAlMagatzem(Arxiu):
    """Una conversa amb nom. L'usuari és part de la clau: un altre no la pot trobar."""

    @contextmanager
    def treballant(self, conversa: Conversa) -> Iterator[None]:
        """Va donant senyals de vida: així es distingeix un torn lent d'un procés que ha mort."""
        acabat = threading.Event()

        def bategar() -> None:
            while not acabat.wait(BATEC):
                self._marcar(conversa, self.guarda.rellotge())

        if conversa.a_mitges:
            self._marcar(conversa, self.guarda.rellotge())
        batecs = Feina(bategar)
        try:
            yield
        except BaseException:
            acabat.set()
            batecs.acaba_en(BATEC)
            self._marcar(conversa, self.guarda.rellotge() - SILENCI)  # que ningú no ens esperi
            raise
        acabat.set()

    def _llegir(self) -> Conversa | None:
        try:
            fila = self.guarda.magatzem.fila(LLEGIR, self.sessio.usuari, self.sessio.id)
        except ErrorMagatzem as error:
            raise fallada_del_magatzem(error) from error
        if not fila:
            return None
        dades = json.loads(fila["estat"]) | {"moment": fila["moment"]}
        if "format" not in dades:
            return des_del_format_1(dades, self.guarda)
        if dades["format"] > FORMAT:
            raise ErrorDeServei(_("Aquesta conversa l'ha desada una versió més nova de DocuBot."))
        return Conversa(**dades)

    def _escriure(self, conversa: Conversa) -> bool:
        magatzem = self.guarda.magatzem
        estat = conversa.model_dump_json(warnings=False)
        fila = conversa.usuari, conversa.id, conversa.versio, estat, self.guarda.rellotge()
        try:
            with magatzem.transaccio(usuari=conversa.usuari):
                return bool(magatzem.executar(ESCRIURE, *fila))
        except ErrorMagatzem as error:
            raise fallada_del_magatzem(error) from error

    def _marcar(self, conversa: Conversa, moment: float) -> None:
        if conversa.versio != PERDUDA:
            clau = conversa.usuari, conversa.id, conversa.versio
            with suppress(ErrorMagatzem):  # ja ho dirà `desar`
                self.guarda.magatzem.executar(MARCAR, moment, *clau)


class ArxiuEnMemoria(Arxiu):
    """Una conversa sense nom. Ningú no la pot reprendre, i desapareix amb l'agent."""

    def __init__(self, guarda: Guarda, sessio: Sessio) -> None:
        super().__init__(guarda, sessio)
        self._pany = threading.Lock()
        self._desada: Conversa | None = None
        self._treballs = 0

    @contextmanager
    def treballant(self, conversa: Conversa) -> Iterator[None]:
        self._treballs += 1
        try:
            yield
        finally:
            self._treballs -= 1

    def _llegir(self) -> Conversa | None:
        if self._desada is None:
            return None
        dades = json.loads(self._desada.model_dump_json(warnings=False))
        return Conversa(**dades, moment=math.inf if self._treballs else -math.inf)

    def _escriure(self, conversa: Conversa) -> bool:
        """Només copia les llistes que creixen. La còpia sencera es fa si algú la llegeix."""
        llistes = {"messages": list(conversa.messages), "passos": list(conversa.passos)}
        with self._pany:
            if self._desada and self._desada.versio + 1 != conversa.versio:
                return False
            self._desada = conversa.model_copy(update=llistes)
            return True


def fallada_del_magatzem(error: ErrorMagatzem) -> ErrorDeServei:
    return ErrorDeServei(f"{error}".removesuffix(".") + ".")
