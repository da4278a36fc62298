"""On es desa una conversa: a la memòria de l'agent o, si té nom, al magatzem de la guarda."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from docubot.aturades import Conflicte, ErrorDeServei
from docubot.conversa import FORMAT, Conversa
from docubot.cronica import SILENCI, des_del_format_1
from docubot.editions import _
from docubot.guarda import Guarda, Sessio

BATEC = 2  # segons entre dos senyals de vida
PERDUDA = -1  # la versió d'una còpia que no s'ha pogut desar: no coincideix amb cap altra

LLEGIR = "SELECT estat, moment FROM converses WHERE usuari = ? AND id = ?"
ESCRIURE = """INSERT INTO converses (usuari, id, versio, estat, moment) VALUES (?, ?, ?, ?, ?)
              ON CONFLICT (usuari, id) DO UPDATE
              SET versio = excluded.versio, estat = excluded.estat, moment = excluded.moment
              WHERE converses.versio + 1 = excluded.versio RETURNING versio"""
MARCAR = "UPDATE converses SET moment = ? WHERE usuari = ? AND id = ? AND versio = ?"


@dataclass(eq=False, repr=False)
class Arxiu:
    """Una conversa al magatzem. L'usuari és part de la clau: un altre no la pot trobar."""

    guarda: Guarda
    sessio: Sessio

    def carregar(self) -> Conversa:
        with _si_falla_el_magatzem():
            fila = self._llegir()
        if not fila:
            return Conversa(usuari=self.sessio.usuari or "", id=self.sessio.id)
        dades = json.loads(fila["estat"]) | {"moment": fila["moment"]}
        if "format" not in dades:
            return des_del_format_1(dades, self.guarda)
        if dades["format"] > FORMAT:
            raise ErrorDeServei(_("Aquesta conversa l'ha desada una versió més nova de DocuBot."))
        return Conversa(**dades)

    def desar(self, conversa: Conversa) -> None:
        """Només si ningú no l'ha desada des que l'hem llegida: qui arriba segon s'atura."""
        conversa.versio += 1
        estat = conversa.model_dump_json(warnings=False)
        try:
            with _si_falla_el_magatzem():
                desada = self._escriure(conversa.versio, estat)
            if not desada:
                raise Conflicte(_("Una altra petició ha continuat la conversa."))
        except (Conflicte, ErrorDeServei):
            conversa.versio = PERDUDA
            raise

    def senyal_de_vida(self, conversa: Conversa, *, fa: float = 0) -> None:
        if conversa.versio != PERDUDA:
            with suppress(Exception):  # si el magatzem falla, ja ho dirà `desar`
                self._marcar(conversa.versio, self.guarda.rellotge() - fa)

    @contextmanager
    def treballant(self, conversa: Conversa) -> Iterator[None]:
        """Va donant senyals de vida: així es distingeix un torn lent d'un procés que ha mort."""
        acabat = threading.Event()

        def bategar() -> None:
            while not acabat.wait(BATEC):
                self.senyal_de_vida(conversa)

        fil = threading.Thread(target=bategar, daemon=True)
        fil.start()
        try:
            yield
        except BaseException:
            acabat.set()
            fil.join(BATEC)
            self.senyal_de_vida(conversa, fa=SILENCI)  # que ningú no ens esperi
            raise
        acabat.set()

    def _llegir(self) -> Any:
        return self.guarda.magatzem.fila(LLEGIR, self.sessio.usuari, self.sessio.id)

    def _escriure(self, versio: int, estat: str) -> bool:
        fila = self.sessio.usuari, self.sessio.id, versio, estat, self.guarda.rellotge()
        with self.guarda.magatzem.transaccio():
            return bool(self.guarda.magatzem.executar(ESCRIURE, *fila))

    def _marcar(self, versio: int, moment: float) -> None:
        self.guarda.magatzem.executar(MARCAR, moment, self.sessio.usuari, self.sessio.id, versio)


class ArxiuEnMemoria(Arxiu):
    """Una conversa sense nom. Ningú no la pot reprendre, i desapareix amb l'agent."""

    def __init__(self, guarda: Guarda, sessio: Sessio) -> None:
        super().__init__(guarda, sessio)
        self._pany = threading.Lock()
        self._versio = 0
        self._estat = ""
        self._treballs = 0

    @contextmanager
    def treballant(self, conversa: Conversa) -> Iterator[None]:
        self._treballs += 1
        try:
            yield
        finally:
            self._treballs -= 1

    def _llegir(self) -> Any:
        moment = self.guarda.rellotge() - (0 if self._treballs else SILENCI)
        return {"estat": self._estat, "moment": moment} if self._estat else None

    def _escriure(self, versio: int, estat: str) -> bool:
        with self._pany:
            if versio != self._versio + 1:
                return False
            self._versio = versio
            self._estat = estat
            return True

    def _marcar(self, versio: int, moment: float) -> None:
        """No cal: aquí sabem qui hi treballa."""


@contextmanager
def _si_falla_el_magatzem() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        missatge = _("El magatzem de les converses ha fallat: {error}.")
        raise ErrorDeServei(missatge.format(error=str(error).rstrip("."))) from error
