"""D'un `tool_use` a un `tool_result`, sempre pel mateix camí."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docubot.guarda.auditoria import Auditoria, descriure, log
from docubot.guarda.confirmacions import CalConfirmar, Confirmacions, Pendent
from docubot.guarda.crida import BlocToolUse, Crida
from docubot.guarda.eina import Eina
from docubot.guarda.escriptures import AVIS_DUBTE, Escriptures
from docubot.guarda.estats import Desconegut, Estat, NoAutoritzat, NoDisponible, Rebuig
from docubot.guarda.etapes import Etapes
from docubot.guarda.resultat import Resultat
from docubot.guarda.sessio import Sessio, Usuari

if TYPE_CHECKING:
    from anthropic.types import ToolParam

ETAPES = ("nom", "forma", "autoritzacio", "regles", "confirmacio", "execucio", "minimitzacio")
CAMPS_DE_SESSIO = ("usuari", "client", "clau_idempotencia")


class Guarda:
    """Rep propostes i torna un `Resultat` per cadascuna. Es pot compartir entre fils i usuaris.

    `usuaris` diu qui és un usuari i què pot fer ara; `auditoria` és el fitxer del registre.
    """

    def __init__(
        self,
        eines: Iterable[Eina[Any]],
        *,
        usuaris: Callable[[str], Usuari | None],
        auditoria: str | Path | None,
        camps_de_sessio: Collection[str] = CAMPS_DE_SESSIO,
        rellotge: Callable[[], float] = time.time,
        nou_id: Callable[[], str] = lambda: secrets.token_hex(12),
    ) -> None:
        self.eines = _catalogar(eines, camps_de_sessio)
        self.auditoria = Auditoria(auditoria)
        self.etapes = Etapes(
            eines=self.eines,
            usuaris=usuaris,
            camps_de_sessio=camps_de_sessio,
            confirmacions=Confirmacions(rellotge),
            escriptures=Escriptures(rellotge),
            auditoria=self.auditoria,
            rellotge=rellotge,
            nou_id=nou_id,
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
            resultat = Resultat(id_crida=crida.id, estat=Estat.COMPLETAT, dades=crida.dades)
        except Exception as error:
            resultat = self._aturar(crida, error)
        except KeyboardInterrupt:
            self._auditar(crida, self._aturar(crida, Desconegut("interrompuda")))
            raise
        return self._auditar(crida, resultat)

    def obrir_sessio(
        self, usuari: str | None, *, eines: Iterable[str] | None = None, motiu: str = "xat"
    ) -> Sessio:
        """Concedeix les `eines` que diguis o, si no, les que els permisos de l'usuari admeten."""
        if eines is None:
            qui = self.etapes.usuaris(usuari) if usuari else None
            eines = [nom for nom, eina in self.eines.items() if qui and eina.permis in qui.permisos]
        concedides = frozenset(eines)
        if desconegudes := concedides - self.eines.keys():
            raise ValueError(f"La guarda no té aquestes eines: {', '.join(sorted(desconegudes))}.")
        return Sessio(self.etapes.nou_id(), usuari, concedides, motiu)

    def definicions(self, sessio: Sessio) -> "list[ToolParam]":
        """El `tools` de la petició. No canvia en tota la sessió: el pensament hi va lligat."""
        return [eina.definicio for nom, eina in self.eines.items() if nom in sessio.eines]

    def atendre(self, sessio: Sessio, bloc: BlocToolUse) -> Resultat:
        """Atén un bloc `tool_use`."""
        return self.proposar(sessio, bloc.name, bloc.input, id_crida=bloc.id)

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
        id_crida = id_crida or self.etapes.nou_id()
        return self.sequencia(Crida(sessio, id_crida, nom, arguments, self.etapes.rellotge(), clau))

    def confirmar(self, sessio: Sessio, pendent: Pendent) -> Resultat:
        """L'usuari ha dit que sí: l'acció desada torna a passar totes les etapes."""
        return self._reprendre(sessio, pendent, aprovada=True)

    def rebutjar(self, sessio: Sessio, pendent: Pendent) -> Resultat:
        """L'usuari ha dit que no."""
        return self._reprendre(sessio, pendent, aprovada=False)

    def _reprendre(self, sessio: Sessio, pendent: Pendent, *, aprovada: bool) -> Resultat:
        crida = Crida(sessio, pendent.id_crida, pendent.eina, None, self.etapes.rellotge())
        try:
            desada = self.etapes.confirmacions.consumir(pendent.id, sessio.usuari)
            if not aprovada:
                raise NoAutoritzat("No s'ha fet: l'usuari no ho ha aprovat.", "rebutjada")
        except Rebuig as rebuig:
            return self._auditar(crida, self._aturar(crida.a("confirmacio"), rebuig))
        crida.nom, crida.entrada = desada.eina, json.loads(desada.arguments)
        crida.clau, crida.aprovada = desada.clau, desada
        return self.sequencia(crida)

    def _aturar(self, crida: Crida, error: Exception) -> Resultat:
        if isinstance(error, Rebuig):
            rebuig, excepcio = error, error.__cause__
        else:  # imprevist: la crida no passa, i el text de l'excepció no surt d'aquí
            rebuig = NoDisponible("L'eina ha fallat per un error intern.", "error_intern")
            excepcio = error
        if rebuig.codi == "error_intern":
            log.error(
                "%s a l'etapa %s: mira resultat.excepcio", type(excepcio).__name__, crida.etapa
            )
        missatge = str(rebuig)
        if crida.escriptura and crida.escriptura.dubtosa and rebuig.estat != Estat.DESCONEGUT:
            missatge += f" {AVIS_DUBTE}"
        return Resultat(
            id_crida=crida.id,
            estat=rebuig.estat,
            missatge=missatge,
            etapa=crida.etapa,
            codi=rebuig.codi,
            camps=rebuig.camps,
            pendent=rebuig.pendent if isinstance(rebuig, CalConfirmar) else None,
            excepcio=excepcio,
        )

    def _auditar(self, crida: Crida, resultat: Resultat) -> Resultat:
        eina = self.eines.get(crida.nom) if isinstance(crida.nom, str) else None
        self.auditoria.anotar(descriure(crida, eina, resultat, self.etapes.rellotge()))
        return resultat


def _catalogar(eines: Iterable[Eina[Any]], de_sessio: Collection[str]) -> dict[str, Eina[Any]]:
    cataleg: dict[str, Eina[Any]] = {}
    for eina in eines:
        if eina.nom in cataleg:
            raise ValueError(f"Hi ha dues eines que es diuen {eina.nom}.")
        if camps := sorted(eina.arguments.model_fields.keys() & set(de_sessio)):
            raise ValueError(f"{eina.nom} no pot demanar «{camps[0]}» al model: és de la sessió.")
        cataleg[eina.nom] = eina
    return cataleg
