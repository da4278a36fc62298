"""D'un `tool_use` a un `tool_result`, sempre pel mateix camí."""

import json
import re
import secrets
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .auditoria import Auditoria, descriure, log
from .cataleg import CAMPS_DE_SESSIO, catalogar
from .confirmacions import VIGENCIA, CalConfirmar
from .crida import BlocToolUse, Crida
from .eina import TEMPS_LIMIT, AraODespres, Eina
from .escriptures import AVIS_DUBTE
from .estats import Desconegut, ErrorEina, Estat, NoDisponible, NoValid, Rebuig
from .etapes import Etapes, cridar
from .llengua import _
from .magatzem import RETENCIO, Magatzem
from .memoria import Memoria
from .motor import ErrorMagatzem
from .resultat import JaAtesa, Pendent, Resultat
from .sessio import Sessio, Usuari

if TYPE_CHECKING:
    from anthropic.types import ToolParam

ETAPES = ("nom", "forma", "autoritzacio", "regles", "confirmacio", "execucio", "minimitzacio")
MAX_MISSATGE = 2000  # caràcters
ID_DE_CLAUDE = re.compile(r"toolu_\w{20,}")  # l'API no en repeteix cap


class Guarda:
    """Rep propostes i torna un `Resultat` per cadascuna. Es pot compartir entre fils i usuaris.

    `usuaris` diu qui és un usuari i què pot fer ara; `auditoria` és el fitxer del registre.
    Si el `magatzem` és un fitxer o un URL de PostgreSQL, el que recorda val per a tots els
    processos, i després de reiniciar.
    """

    def __init__(
        self,
        eines: Iterable[Eina[Any]],
        *,
        usuaris: Callable[[str], AraODespres[Usuari | None]],
        auditoria: str | Path | None,
        magatzem: str | Path | None = None,
        camps_de_sessio: Collection[str] = CAMPS_DE_SESSIO,
        vigencia: float = VIGENCIA,  # els segons que hi ha per confirmar una acció
        rellotge: Callable[[], float] | None = None,  # si no, el del magatzem
        nou_id: Callable[[], str] = lambda: secrets.token_hex(12),
    ) -> None:
        if not 0 < vigencia < RETENCIO:
            raise ValueError(_("La vigència va en segons: més de 0, i menys de 30 dies."))
        self.eines = catalogar(eines, camps_de_sessio)
        self.usuaris = usuaris
        self.nou_id = nou_id
        self.auditoria = Auditoria(auditoria)
        self.magatzem = Magatzem(magatzem, rellotge)
        self.rellotge = self.magatzem.rellotge
        self.memoria = Memoria(self.magatzem, self.auditoria)
        self.etapes = Etapes(
            self.eines, usuaris, camps_de_sessio, self.memoria, self.auditoria, nou_id, vigencia
        )
        self.memoria.repassar()

    def passar_les_etapes(self, crida: Crida) -> None:
        """En ordre, fins que una digui que no."""
        self.etapes.nom(crida.a("nom"))
        self.etapes.forma(crida.a("forma"))
        self.etapes.autoritzacio(crida.a("autoritzacio"))
        self.etapes.regles(crida.a("regles"))
        self.etapes.confirmacio(crida.a("confirmacio"))
        self.etapes.execucio(crida.a("execucio"))
        self.etapes.minimitzacio(crida.a("minimitzacio"))

    def sequencia(self, crida: Crida) -> Resultat:
        """Passi el que passi a les etapes, en surt un resultat, i s'audita."""
        try:
            self.passar_les_etapes(crida)
            resultat = Resultat(
                id_crida=crida.id, estat=Estat.COMPLETAT, dades=crida.dades, adjunts=crida.adjunts
            )
        except JaAtesa as abans:
            resultat = Resultat(id_crida=crida.id, **abans.camps)
        except Exception as error:
            if self.memoria.algu_s_ha_avancat(crida):
                return self.sequencia(crida)
            resultat = self._aturar(crida, error)
        except KeyboardInterrupt:
            self._anotar(crida, self._aturar(crida, Desconegut("interrompuda")))
            raise
        return self._anotar(crida, resultat)

    def obrir_sessio(
        self,
        usuari: str | None,
        *,
        eines: Iterable[str] | None = None,
        motiu: str = "xat",
        id: str | None = None,  # el d'una sessió anterior, per continuar-la en un altre procés
    ) -> Sessio:
        """Concedeix les `eines` que diguis o, si no, les que els permisos de l'usuari admeten."""
        if eines is None:
            qui = cridar(self.usuaris, usuari, segons=TEMPS_LIMIT) if usuari else None
            permisos = qui.permisos if qui else ()
            eines = [nom for nom, eina in self.eines.items() if eina.permis in permisos]
        concedides = frozenset(eines)
        desconegudes = ", ".join(sorted(concedides - self.eines.keys()))
        if desconegudes:
            missatge = _("La guarda no té aquestes eines: {desconegudes}.")
            raise ValueError(missatge.format(desconegudes=desconegudes))
        return Sessio(id or self.nou_id(), usuari, concedides, motiu)

    def definicions(self, sessio: Sessio) -> "list[ToolParam]":
        """El `tools` de la petició. No canvia en tota la sessió: el pensament hi va lligat."""
        return [eina.definicio for nom, eina in self.eines.items() if nom in sessio.eines]

    def atendre(self, sessio: Sessio, bloc: BlocToolUse, torn: str = "") -> Resultat:
        """Atén un bloc `tool_use`. Tornar a atendre el mateix bloc no repeteix cap escriptura.

        Hi ha servidors que repeteixen un `id`: si el `torn` és un altre, la crida és nova.
        """
        crida = Crida(sessio, bloc.id or self.nou_id(), bloc.name, bloc.input, self.rellotge())
        crida.torn = torn
        crida.ambigua = not (torn or ID_DE_CLAUDE.fullmatch(str(crida.id)))
        return self.sequencia(crida)

    def proposar(
        self,
        sessio: Sessio,
        nom: object,
        arguments: object,
        *,
        id_crida: str | None = None,
        clau: str | None = None,
    ) -> Resultat:
        """Atén una proposta, vingui d'on vingui. Si no dones cap `clau`, la fa la guarda."""
        crida = Crida(sessio, id_crida or self.nou_id(), nom, arguments, self.rellotge(), clau)
        return self.sequencia(crida)

    def pendents(self, sessio: Sessio) -> list[Pendent]:
        """Les accions que l'usuari de la sessió encara pot confirmar o rebutjar."""
        return self.memoria.confirmacions.pendents(sessio.usuari)

    def confirmar(self, sessio: Sessio, pendent: Pendent | str) -> Resultat:
        """L'usuari ha dit que sí: l'acció desada torna a passar totes les etapes."""
        return self._decidir(sessio, pendent, aprovada=True)

    def rebutjar(self, sessio: Sessio, pendent: Pendent | str) -> Resultat:
        """L'usuari ha dit que no."""
        return self._decidir(sessio, pendent, aprovada=False)

    def _decidir(self, sessio: Sessio, pendent: Pendent | str, *, aprovada: bool) -> Resultat:
        """De qui crida només ens refiem de l'`id`: tota la resta surt del magatzem."""
        crida = Crida(sessio, "", None, None, self.rellotge())
        if isinstance(pendent, Pendent):
            crida.id = pendent.id_crida
            crida.nom = pendent.eina
            pendent = pendent.id
        confirmacions = self.memoria.confirmacions
        try:
            desada = confirmacions.decidir(pendent, sessio.usuari, aprovada=aprovada)
            crida.id = desada.pendent.id_crida
            crida.nom = desada.pendent.eina
            crida.entrada = json.loads(desada.pendent.arguments)
            crida.empremta = desada.crida
            crida.aprovada = confirmacions.exigir(desada)
        except Exception as error:
            resultat = self._aturar(crida.a("confirmacio"), error)
            return self._anotar(crida, resultat)
        return self.sequencia(crida)

    def _aturar(self, crida: Crida, error: Exception) -> Resultat:
        rebuig = _com_a_rebuig(error)
        excepcio = error.__cause__ if rebuig is error else error
        if isinstance(excepcio, ErrorMagatzem):
            log.error("%s", excepcio)
        elif rebuig.codi == "error_intern":
            tipus = type(excepcio).__name__
            log.error(_("%s a l'etapa %s: mira resultat.excepcio"), tipus, crida.etapa)
        estat = rebuig.estat
        missatge = str(rebuig)[:MAX_MISSATGE]
        dubtosa = crida.escriptura and crida.escriptura.dubtosa and not crida.comencada
        if dubtosa and estat not in (Estat.DESCONEGUT, Estat.PENDENT_CONFIRMACIO):
            estat = Estat.DESCONEGUT  # ara no s'ha fet; abans, potser sí
            missatge = f"{missatge} {AVIS_DUBTE}"
        return Resultat(
            id_crida=crida.id,
            estat=estat,
            missatge=missatge,
            etapa=crida.etapa,
            codi=rebuig.codi,
            camps=rebuig.camps,
            pendent=rebuig.pendent if isinstance(rebuig, CalConfirmar) else None,
            excepcio=excepcio,
        )

    def _anotar(self, crida: Crida, resultat: Resultat) -> Resultat:
        """Primer el registre: si morim abans, al magatzem hi queda una línia de reserva."""
        eina = self.eines.get(crida.nom) if isinstance(crida.nom, str) else None
        self.auditoria.anotar(descriure(crida, eina, resultat, self.rellotge()))
        self.memoria.acabar(crida, resultat)
        self.memoria.repassar()
        return resultat


def _com_a_rebuig(error: Exception) -> Rebuig:
    if isinstance(error, Rebuig):
        return error
    if isinstance(error, ErrorEina):  # prevista: el text està escrit per al model
        return NoValid(str(error), "rebutjada_pel_servei")
    # Imprevista: la crida no passa, i el text de l'excepció no surt d'aquí.
    return NoDisponible(_("L'eina ha fallat per un error intern."), "error_intern")
