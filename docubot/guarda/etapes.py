"""Les set etapes. Cadascuna deixa passar la crida o l'atura amb un `Rebuig`."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from docubot.guarda.auditoria import Auditoria
from docubot.guarda.confirmacions import VIGENCIA, CalConfirmar, Confirmacions, Pendent
from docubot.guarda.crida import Crida
from docubot.guarda.eina import Eina
from docubot.guarda.escriptures import Escriptures, empremta
from docubot.guarda.estats import Desconegut, NoAutoritzat, NoDisponible, NoTrobat, NoValid
from docubot.guarda.execucio import amb_temps_limit, llegir
from docubot.guarda.forma import congelar, minimitzar, validar
from docubot.guarda.sessio import Context, Usuari


@dataclass
class Etapes:
    """Les etapes i el que necessiten. L'ordre el posa `Guarda`."""

    eines: dict[str, Eina[Any]]
    usuaris: Callable[[str], Usuari | None]
    camps_de_sessio: Collection[str]
    confirmacions: Confirmacions
    escriptures: Escriptures
    auditoria: Auditoria
    rellotge: Callable[[], float]
    nou_id: Callable[[], str]

    def nom(self, crida: Crida) -> None:
        """Una eina que no s'ha concedit rep la mateixa resposta que una que no existeix."""
        concedides = [nom for nom in self.eines if nom in crida.sessio.eines]
        if crida.nom not in concedides:
            raise NoAutoritzat(
                "Aquesta eina no es pot fer servir en aquesta sessió.", "eina_no_concedida"
            )
        crida.eina = self.eines[str(crida.nom)]

    def forma(self, crida: Crida) -> None:
        """Els camps que són de la sessió s'ignoren; la resta han de complir l'esquema."""
        crida.text = congelar(crida.entrada, ignorats=self.camps_de_sessio)
        crida.arguments = validar(crida.eina.arguments, crida.text)

    def autoritzacio(self, crida: Crida) -> None:
        """Qui és, si té el permís i si el recurs és seu. Es torna a mirar a cada crida."""
        usuari = self.usuaris(crida.sessio.usuari) if crida.sessio.usuari else None
        if usuari is None:
            raise NoAutoritzat("L'usuari no ha iniciat la sessió.", "no_autenticat")
        if crida.eina.permis not in usuari.permisos:
            raise NoAutoritzat("L'usuari no té permís per fer això.", "sense_permis")
        if crida.eina.propietari:
            propietari = crida.eina.propietari(crida.arguments)
            if propietari is None or propietari != usuari.client:
                raise NoTrobat(
                    "No s'ha trobat res amb aquest identificador.",
                    "inexistent" if propietari is None else "d_un_altre_client",
                )
        crida.context = Context(usuari)

    def regles(self, crida: Crida) -> None:
        """Els límits i l'estat actual del recurs. Una escriptura rep aquí la seva clau."""
        if crida.eina.escriu:
            usuari = crida.context.usuari
            clau = crida.clau or empremta(crida.sessio.id, crida.id, crida.eina.nom, crida.text)
            crida.escriptura = self.escriptures.reservar(
                clau, usuari.id, crida.eina, crida.text, heretar=not crida.clau
            )
            crida.context = Context(usuari, crida.escriptura.clau)
        if crida.eina.regles and crida.eina.regles(crida.arguments, crida.context) is not None:
            raise TypeError("Les regles no retornen res: per aturar la crida, llança NoValid.")

    def confirmacio(self, crida: Crida) -> None:
        """S'atura si l'acció és sensible, o si en podria duplicar una altra."""
        eina = crida.eina
        avis = crida.escriptura and self.escriptures.risc_de_duplicar(crida.escriptura)
        if not (eina.cal_confirmar or avis):
            return
        resum = eina.resum(crida.arguments, crida.context) if eina.resum else _resum(crida)
        resum = f"{resum} {avis}" if avis else resum
        if crida.aprovada is None:
            pendent = Pendent(
                id=self.nou_id(),
                id_crida=crida.id,
                usuari=crida.context.usuari.id,
                eina=eina.nom,
                arguments=crida.text,
                clau=crida.context.clau,
                resum=resum,
                caduca=self.rellotge() + VIGENCIA,
            )
            self.confirmacions.desar(pendent)
            raise CalConfirmar(pendent)
        if resum != crida.aprovada.resum:
            raise NoValid(
                "No s'ha fet: les condicions han canviat des que l'usuari va veure el resum.",
                "resum_canviat",
            )

    def execucio(self, crida: Crida) -> None:
        """Sempre amb temps límit. Una lectura es pot repetir; una escriptura, només amb clau."""
        eina = crida.eina

        def intentar() -> Any:
            crida.intents += 1
            feina = partial(eina.executar, crida.arguments, crida.context)
            return amb_temps_limit(feina, eina.temps_limit)

        if crida.escriptura is None:
            crida.resposta = llegir(intentar, eina.intents)
        elif self.auditoria.al_dia():
            crida.resposta = self.escriptures.escriure(crida.escriptura, intentar)
        else:
            raise NoDisponible("No s'ha fet: ara no es poden fer canvis.", "sense_auditoria")

    def minimitzacio(self, crida: Crida) -> None:
        """Només surt el que el resultat declara. Si la resposta no hi encaixa, no en surt res."""
        try:
            crida.dades = minimitzar(crida.eina.resultat, crida.resposta)
        except Exception as error:
            if crida.escriptura:  # s'ha executat: dir que ha fallat convidaria a repetir-la
                self.escriptures.anotar(crida.escriptura, dubtosa=True)
                raise Desconegut("resultat_invalid") from error
            raise NoDisponible(
                "El servei ha donat una resposta que no es pot llegir.", "resultat_invalid"
            ) from error


def _resum(crida: Crida) -> str:
    arguments = json.dumps(crida.arguments.model_dump(mode="json"), ensure_ascii=False)
    return f"Executar {crida.eina.nom} amb {arguments}."
