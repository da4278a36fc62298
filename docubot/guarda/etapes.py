"""Les set etapes. Cadascuna deixa passar la crida o l'atura amb un `Rebuig`."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from .adjunts import com_a_bloc
from .auditoria import Auditoria
from .confirmacions import CalConfirmar
from .crida import Crida
from .eina import AraODespres, Eina
from .escriptures import empremta
from .estats import Desconegut, NoAutoritzat, NoDisponible, NoTrobat, NoValid
from .execucio import NO_RESPON, TempsEsgotat, amb_temps_limit, escriure, llegir
from .fils import esperar
from .forma import congelar, minimitzar, validar
from .llengua import _
from .memoria import Memoria
from .resultat import Pendent
from .sessio import Context, Usuari

MIN_COMPROVACIO = 1.0  # segons, per curt que sigui el temps límit de l'eina
NO_TROBAT = _("No s'ha trobat res amb aquest identificador.")
HAN_CANVIAT = _("No s'ha fet: les condicions han canviat des que l'usuari va veure el resum.")


@dataclass
class Etapes:
    """Les etapes i el que necessiten. L'ordre el posa `Guarda`."""

    eines: dict[str, Eina[Any]]
    usuaris: Callable[[str], AraODespres[Usuari | None]]
    camps_de_sessio: Collection[str]
    memoria: Memoria
    auditoria: Auditoria
    nou_id: Callable[[], str]
    vigencia: float

    def nom(self, crida: Crida) -> None:
        """Una eina que no s'ha concedit rep la mateixa resposta que una que no existeix."""
        concedides = [nom for nom in self.eines if nom in crida.sessio.eines]
        if crida.nom not in concedides:
            missatge = _("Aquesta eina no es pot fer servir en aquesta sessió.")
            raise NoAutoritzat(missatge, "eina_no_concedida")
        crida.eina = self.eines[str(crida.nom)]

    def forma(self, crida: Crida) -> None:
        """Els camps que són de la sessió s'ignoren; la resta han de complir l'esquema."""
        crida.text = congelar(crida.entrada, ignorats=self.camps_de_sessio)
        crida.arguments = validar(crida.eina.arguments, crida.text)
        if not crida.empremta:
            qui = crida.sessio.usuari, crida.sessio.id
            que = crida.id, crida.nom, crida.text, crida.clau
            quan = [crida.torn] if crida.torn else []
            crida.empremta = empremta(*qui, *que, *quan)

    def autoritzacio(self, crida: Crida) -> None:
        """Qui és, si té el permís i si el recurs és seu. Es torna a mirar a cada crida."""
        usuari = self.usuari_amb_permis(crida)
        crida.context = Context(usuari)
        if crida.eina.escriu or crida.eina.cal_confirmar:
            self.memoria.recordar(crida)  # abans de mirar el recurs, que ella pot haver canviat
            _exigir_el_mateix_client(crida, usuari)
        if crida.eina.propietari:
            propietari = _comprovar(crida, crida.eina.propietari, crida.arguments)
            if propietari is None:
                raise NoTrobat(NO_TROBAT, "inexistent")
            if propietari != usuari.client:
                raise NoTrobat(NO_TROBAT, "d_un_altre_client")

    def regles(self, crida: Crida) -> None:
        """Els límits i l'estat del recurs. El servei els ha de tornar a mirar en escriure."""
        if crida.eina.regles is None:
            return
        resposta = _comprovar(crida, crida.eina.regles, crida.arguments, crida.context)
        if resposta is not None:
            raise TypeError(_("Les regles no retornen res: per aturar la crida, llança NoValid."))

    def confirmacio(self, crida: Crida) -> None:
        """S'atura si l'acció és sensible, o si en podria duplicar una altra."""
        avis = crida.escriptura.avis if crida.escriptura else ""
        if crida.aprovada:
            resum_d_ara = _resum(crida, crida.aprovada.avis)
            hi_ha_un_avis_nou = avis and avis != crida.aprovada.avis
            if resum_d_ara != crida.aprovada.resum or hi_ha_un_avis_nou:
                raise NoValid(HAN_CANVIAT, "resum_canviat")
        elif crida.eina.cal_confirmar or avis:
            pendent = self._nou_pendent(crida, avis)
            self.memoria.preguntar(crida, pendent)
            raise CalConfirmar(pendent)

    def execucio(self, crida: Crida) -> None:
        """Sempre amb temps límit. Una lectura es pot repetir; una escriptura, només amb clau."""
        eina, escriptura = crida.eina, crida.escriptura
        intentar = partial(_intentar, crida)
        if escriptura or crida.aprovada:
            self._exigir_que_encara_pot(crida)
        if escriptura is None:
            crida.resposta = llegir(intentar, eina.intents)
            return
        if not self.auditoria.al_dia():
            raise NoDisponible(_("No s'ha fet: ara no es poden fer canvis."), "sense_auditoria")
        intents = eina.intents if eina.idempotent else 1
        self.memoria.comencar(crida, escriptura, segons=intents * eina.temps_limit + 1)
        crida.resposta = escriure(intentar, intents, dubtosa=escriptura.dubtosa)

    def minimitzacio(self, crida: Crida) -> None:
        """Només surt el que el resultat declara. Si la resposta no hi encaixa, no en surt res."""
        try:
            crida.dades = minimitzar(crida.eina.resultat, crida.resposta)
            if crida.eina.adjunts:
                crida.adjunts = tuple(map(com_a_bloc, crida.eina.adjunts(crida.resposta)))
        except Exception as error:
            if crida.escriptura:  # s'ha executat: dir que ha fallat convidaria a repetir-la
                raise Desconegut("resultat_invalid") from error
            missatge = _("El servei ha donat una resposta que no es pot llegir.")
            raise NoDisponible(missatge, "resultat_invalid") from error
        mida = len(json.dumps(crida.dades, ensure_ascii=False))
        if mida > crida.eina.max_resultat:
            motiu = _("El resultat ocupa {mida} caràcters, i el màxim és {maxim}.")
            motiu = motiu.format(mida=mida, maxim=crida.eina.max_resultat)
            if not crida.escriptura:
                raise NoDisponible(motiu, "resultat_massa_gran")
            crida.dades = {"avis": _("L'acció s'ha fet. {motiu}").format(motiu=motiu)}

    def usuari_amb_permis(self, crida: Crida) -> Usuari:
        """L'usuari de la sessió, tal com és ara mateix."""
        usuari: Usuari | None = None
        if crida.sessio.usuari:
            usuari = _comprovar(crida, self.usuaris, crida.sessio.usuari)
        if usuari is None:
            raise NoAutoritzat(_("L'usuari no ha iniciat la sessió."), "no_autenticat")
        if crida.eina.permis not in usuari.permisos:
            raise NoAutoritzat(_("L'usuari no té permís per fer això."), "sense_permis")
        return usuari

    def _exigir_que_encara_pot(self, crida: Crida) -> None:
        """Les comprovacions poden haver trigat: el permís i el sí han de valer ara."""
        _exigir_el_mateix_client(crida, self.usuari_amb_permis(crida))
        self.memoria.exigir_vigent(crida)

    def _nou_pendent(self, crida: Crida, avis: str) -> Pendent:
        return Pendent(
            id=self.nou_id(),
            id_crida=crida.id,
            usuari=str(crida.sessio.usuari),
            eina=crida.eina.nom,
            arguments=crida.text,
            clau=crida.context.clau,
            resum=_resum(crida, avis),
            avis=avis,
            caduca=crida.inici + self.vigencia,
        )


def cridar(funcio: Callable[..., Any], *arguments: object, segons: float) -> Any:
    """Crida una funció de l'aplicació, `def` o `async def`, amb temps límit."""
    return amb_temps_limit(lambda: esperar(funcio(*arguments), segons), segons)


def _comprovar(crida: Crida, funcio: Callable[..., Any], *arguments: object) -> Any:
    try:
        return cridar(funcio, *arguments, segons=max(crida.eina.temps_limit, MIN_COMPROVACIO))
    except TempsEsgotat as error:
        raise NoDisponible(NO_RESPON, "comprovacio_lenta") from error


def _intentar(crida: Crida) -> Any:
    eina = crida.eina
    acabat = Event()

    def executar() -> Any:
        try:
            return esperar(eina.executar(crida.arguments, crida.context), eina.temps_limit)
        finally:
            acabat.set()

    crida.intents.append(acabat)
    return amb_temps_limit(executar, eina.temps_limit)


def _exigir_el_mateix_client(crida: Crida, usuari: Usuari) -> None:
    """Un sí donat en nom d'un client no val per a un altre, encara que el resum sigui igual."""
    abans = crida.context.usuari.client
    if crida.confirmacio and crida.confirmacio.client is not None:
        abans = crida.confirmacio.client
    if str(usuari.client) != str(abans):
        raise NoValid(HAN_CANVIAT, "resum_canviat")


def _resum(crida: Crida, avis: str) -> str:
    if crida.eina.resum:
        resum = _comprovar(crida, crida.eina.resum, crida.arguments, crida.context)
        return f"{resum} {avis}".strip()
    arguments = json.dumps(crida.arguments.model_dump(mode="json"), ensure_ascii=False)
    resum = _("Executar {nom} amb {arguments}. {avis}")
    return resum.format(nom=crida.eina.nom, arguments=arguments, avis=avis).strip()
