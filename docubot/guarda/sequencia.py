"""D'un `tool_use` a un `tool_result`, sempre pel mateix camí."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .auditoria import Auditoria, descriure, log
from .confirmacions import CalConfirmar
from .crida import BlocToolUse, Crida
from .eina import AraODespres, Eina
from .escriptures import AVIS_DUBTE
from .estats import Desconegut, Estat, NoDisponible, Rebuig
from .etapes import Etapes
from .fils import esperar
from .llengua import _
from .magatzem import Magatzem
from .memoria import Memoria
from .resultat import JaAtesa, Pendent, Resultat
from .sessio import Sessio, Usuari

if TYPE_CHECKING:
    from anthropic.types import ToolParam

ETAPES = ("nom", "forma", "autoritzacio", "regles", "confirmacio", "execucio", "minimitzacio")
CAMPS_DE_SESSIO = ("usuari", "client", "clau_idempotencia")
MAX_MISSATGE = 2000  # caràcters


class Guarda:
    """Rep propostes i torna un `Resultat` per cadascuna. Es pot compartir entre fils i usuaris.

    `usuaris` diu qui és un usuari i què pot fer ara; `auditoria` és el fitxer del registre.
    Amb un fitxer de `magatzem`, el que recorda val per a tots els processos i després de reiniciar.
    """

    def __init__(
        self,
        eines: Iterable[Eina[Any]],
        *,
        usuaris: Callable[[str], AraODespres[Usuari | None]],
        auditoria: str | Path | None,
        magatzem: str | Path | None = None,
        camps_de_sessio: Collection[str] = CAMPS_DE_SESSIO,
        rellotge: Callable[[], float] = time.time,
        nou_id: Callable[[], str] = lambda: secrets.token_hex(12),
    ) -> None:
        self.eines = _catalogar(eines, camps_de_sessio)
        self.usuaris, self.rellotge, self.nou_id = usuaris, rellotge, nou_id
        self.auditoria = Auditoria(auditoria)
        self.magatzem = Magatzem(magatzem, rellotge)
        self.memoria = Memoria(self.magatzem)
        self.etapes = Etapes(
            self.eines, usuaris, camps_de_sessio, self.memoria, self.auditoria, nou_id
        )

    def sequencia(self, crida: Crida) -> Resultat:
        """Totes les etapes, en ordre, fins que una digui que no. Passi el que passi, s'audita."""
        try:
            self.etapes.nom(crida.a("nom"))
            self.etapes.forma(crida.a("forma"))
            self.etapes.autoritzacio(crida.a("autoritzacio"))
            self.etapes.regles(crida.a("regles"))
            self.etapes.confirmacio(crida.a("confirmacio"))
            self.etapes.execucio(crida.a("execucio"))
            self.etapes.minimitzacio(crida.a("minimitzacio"))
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
            qui = esperar(self.usuaris(usuari)) if usuari else None
            eines = [nom for nom, eina in self.eines.items() if qui and eina.permis in qui.permisos]
        concedides = frozenset(eines)
        if desconegudes := concedides - self.eines.keys():
            raise ValueError(
                _("La guarda no té aquestes eines: {desconegudes}.").format(
                    desconegudes=", ".join(sorted(desconegudes))
                )
            )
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
        id_crida = id_crida or self.nou_id()
        return self.sequencia(Crida(sessio, id_crida, nom, arguments, self.rellotge(), clau))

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
            crida.id, crida.nom, pendent = pendent.id_crida, pendent.eina, pendent.id
        try:
            desada = self.memoria.confirmacions.decidir(pendent, sessio.usuari, aprovada=aprovada)
            crida.id, crida.nom = desada.pendent.id_crida, desada.pendent.eina
            crida.empremta, crida.entrada = desada.crida, json.loads(desada.pendent.arguments)
            crida.aprovada = desada.exigir(crida.inici)
        except Exception as error:
            return self._anotar(crida, self._aturar(crida.a("confirmacio"), error))
        return self.sequencia(crida)

    def _aturar(self, crida: Crida, error: Exception) -> Resultat:
        if isinstance(error, Rebuig):
            rebuig, excepcio = error, error.__cause__
        else:  # imprevist: la crida no passa, i el text de l'excepció no surt d'aquí
            rebuig = NoDisponible(_("L'eina ha fallat per un error intern."), "error_intern")
            excepcio = error
        if rebuig.codi == "error_intern":
            log.error(
                _("%s a l'etapa %s: mira resultat.excepcio"), type(excepcio).__name__, crida.etapa
            )
        estat, missatge = rebuig.estat, str(rebuig)[:MAX_MISSATGE]
        dubtosa = crida.escriptura and crida.escriptura.dubtosa and not crida.comencada
        if dubtosa and estat not in (Estat.DESCONEGUT, Estat.PENDENT_CONFIRMACIO):
            estat, missatge = Estat.DESCONEGUT, f"{missatge} {AVIS_DUBTE}"  # ara no; abans, potser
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
        self.memoria.acabar(crida, resultat)
        eina = self.eines.get(crida.nom) if isinstance(crida.nom, str) else None
        self.auditoria.anotar(descriure(crida, eina, resultat, self.rellotge()))
        return resultat


def _catalogar(eines: Iterable[Eina[Any]], de_sessio: Collection[str]) -> dict[str, Eina[Any]]:
    cataleg: dict[str, Eina[Any]] = {}
    for eina in eines:
        if eina.nom in cataleg:
            raise ValueError(_("Hi ha dues eines que es diuen {nom}.").format(nom=eina.nom))
        if camps := sorted(eina.arguments.model_fields.keys() & set(de_sessio)):
            raise ValueError(
                _("{nom} no pot demanar «{camps}» al model: és de la sessió.").format(
                    nom=eina.nom, camps=camps[0]
                )
            )
        cataleg[eina.nom] = eina
    return cataleg
