"""Les set etapes. Cadascuna deixa passar la crida o l'atura amb un `Rebuig`."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from .adjunts import com_a_bloc
from .auditoria import Auditoria
from .confirmacions import VIGENCIA, CalConfirmar
from .crida import Crida
from .eina import AraODespres, Eina
from .escriptures import empremta
from .estats import Desconegut, NoAutoritzat, NoDisponible, NoTrobat, NoValid
from .execucio import amb_temps_limit, escriure, llegir
from .fils import esperar
from .forma import congelar, minimitzar, validar
from .llengua import _
from .memoria import Memoria
from .resultat import Pendent
from .sessio import Context, Usuari


@dataclass
class Etapes:
    """Les etapes i el que necessiten. L'ordre el posa `Guarda`."""

    eines: dict[str, Eina[Any]]
    usuaris: Callable[[str], AraODespres[Usuari | None]]
    camps_de_sessio: Collection[str]
    memoria: Memoria
    auditoria: Auditoria
    nou_id: Callable[[], str]

    def nom(self, crida: Crida) -> None:
        """Una eina que no s'ha concedit rep la mateixa resposta que una que no existeix."""
        concedides = [nom for nom in self.eines if nom in crida.sessio.eines]
        if crida.nom not in concedides:
            raise NoAutoritzat(
                _("Aquesta eina no es pot fer servir en aquesta sessió."), "eina_no_concedida"
            )
        crida.eina = self.eines[str(crida.nom)]

    def forma(self, crida: Crida) -> None:
        """Els camps que són de la sessió s'ignoren; la resta han de complir l'esquema."""
        crida.text = congelar(crida.entrada, ignorats=self.camps_de_sessio)
        crida.arguments = validar(crida.eina.arguments, crida.text)
        bloc = crida.id + crida.torn, crida.nom, crida.text, crida.clau
        crida.empremta = crida.empremta or empremta(crida.sessio.usuari, crida.sessio.id, *bloc)

    def autoritzacio(self, crida: Crida) -> None:
        """Qui és, si té el permís i si el recurs és seu. Es torna a mirar a cada crida."""
        eina = crida.eina
        usuari = esperar(self.usuaris(crida.sessio.usuari)) if crida.sessio.usuari else None
        if usuari is None:
            raise NoAutoritzat(_("L'usuari no ha iniciat la sessió."), "no_autenticat")
        if eina.permis not in usuari.permisos:
            raise NoAutoritzat(_("L'usuari no té permís per fer això."), "sense_permis")
        crida.context = Context(usuari)
        if eina.escriu or eina.cal_confirmar:
            self.memoria.recordar(crida)  # abans de mirar el recurs, que ella pot haver canviat
        if eina.propietari:
            propietari = esperar(eina.propietari(crida.arguments))
            if propietari is None or propietari != usuari.client:
                raise NoTrobat(
                    _("No s'ha trobat res amb aquest identificador."),
                    "inexistent" if propietari is None else "d_un_altre_client",
                )

    def regles(self, crida: Crida) -> None:
        """Els límits i l'estat del recurs. El servei els ha de tornar a mirar en escriure."""
        regles = crida.eina.regles
        if regles and esperar(regles(crida.arguments, crida.context)) is not None:
            raise TypeError(_("Les regles no retornen res: per aturar la crida, llança NoValid."))

    def confirmacio(self, crida: Crida) -> None:
        """S'atura si l'acció és sensible, o si en podria duplicar una altra."""
        avis, vist = crida.escriptura.avis if crida.escriptura else "", crida.aprovada
        if vist:
            if _resum(crida, vist.avis) != vist.resum or avis not in ("", vist.avis):
                raise NoValid(
                    _(
                        "No s'ha fet: les condicions han canviat des que l'usuari va veure el "
                        "resum."
                    ),
                    "resum_canviat",
                )
        elif crida.eina.cal_confirmar or avis:
            pendent = Pendent(
                id=self.nou_id(),
                id_crida=crida.id,
                usuari=str(crida.sessio.usuari),
                eina=crida.eina.nom,
                arguments=crida.text,
                clau=crida.context.clau,
                resum=_resum(crida, avis),
                avis=avis,
                caduca=crida.inici + VIGENCIA,
            )
            self.memoria.preguntar(crida, pendent)
            raise CalConfirmar(pendent)

    def execucio(self, crida: Crida) -> None:
        """Sempre amb temps límit. Una lectura es pot repetir; una escriptura, només amb clau."""
        eina, escriptura = crida.eina, crida.escriptura

        def executar() -> Any:
            return esperar(eina.executar(crida.arguments, crida.context), eina.temps_limit)

        def intentar() -> Any:
            crida.intents += 1
            return amb_temps_limit(executar, eina.temps_limit)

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
            raise NoDisponible(
                _("El servei ha donat una resposta que no es pot llegir."), "resultat_invalid"
            ) from error
        mida, maxim = len(json.dumps(crida.dades, ensure_ascii=False)), crida.eina.max_resultat
        if mida > maxim:
            motiu = _("El resultat ocupa {mida} caràcters, i el màxim és {maxim}.").format(
                mida=mida, maxim=maxim
            )
            if not crida.escriptura:
                raise NoDisponible(motiu, "resultat_massa_gran")
            crida.dades = {"avis": _("L'acció s'ha fet. {motiu}").format(motiu=motiu)}


def _resum(crida: Crida, avis: str) -> str:
    if crida.eina.resum:
        return f"{esperar(crida.eina.resum(crida.arguments, crida.context))} {avis}".strip()
    arguments = json.dumps(crida.arguments.model_dump(mode="json"), ensure_ascii=False)
    return (
        _("Executar {nom} amb {arguments}. {avis}")
        .format(nom=crida.eina.nom, arguments=arguments, avis=avis)
        .strip()
    )
