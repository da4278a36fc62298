"""Res no es fa dues vegades: ni si la crida es repeteix, ni si arriba per dos processos alhora.

Mirem què en diu el magatzem, passem les etapes sense bloquejar ningú i, abans d'anotar-hi res,
comprovem que encara diu el mateix. Si no, algú s'ha avançat, i la crida torna a començar.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .auditoria import Auditoria, descriure_interrompuda, log
from .confirmacions import Caducada, Confirmacio, Confirmacions
from .crida import Antecedents, Crida
from .endarrerides import Endarrerides
from .escriptures import Escriptura, Escriptures, empremta
from .estats import Desconegut, Estat, NoDisponible, Rebuig
from .llengua import _
from .magatzem import Magatzem
from .motor import ErrorMagatzem
from .resultat import JaAtesa, Pendent, Resultat
from .sessio import Context
from .valors import essencia, generats, restaurar_generats

ENTRE_REPASSOS = 5  # segons
ID_REPETIT = _("Ara no s'ha executat res: abans ja s'ha fet una crida igual amb el mateix id.")


class Memoria:
    """El que les etapes recorden d'una crida que escriu o que demana confirmació."""

    def __init__(self, magatzem: Magatzem, auditoria: Auditoria) -> None:
        self.magatzem = magatzem
        self.auditoria = auditoria
        self.confirmacions = Confirmacions(magatzem)
        self.escriptures = Escriptures(magatzem)
        self.endarrerides = Endarrerides(magatzem)
        self._guarda_linies = magatzem.compartit and auditoria.fitxer is not None
        self._proper_repas = 0.0

    def recordar(self, crida: Crida) -> None:
        """Si aquesta crida ja té un final, l'atura amb aquell final. Si és en curs, l'espera."""
        etapa = crida.etapa
        crida.etapa = "repeticio"
        crida.antecedents = self._esperar_antecedents(crida)
        crida.confirmacio, crida.escriptura = crida.antecedents
        if crida.escriptura and crida.escriptura.final:
            if crida.ambigua:
                raise Desconegut("sense_torn", ID_REPETIT + " ")
            raise JaAtesa(crida.escriptura.final)
        if crida.escriptura:  # la mateixa clau ha de sortir amb els mateixos valors
            restaurar_generats(crida.arguments, crida.escriptura.generats)
        if crida.confirmacio:
            crida.aprovada = self.confirmacions.exigir(crida.confirmacio)
            restaurar_generats(crida.arguments, crida.confirmacio.generats)
        if crida.escriptura:
            self._preparar(crida, crida.escriptura)
        crida.etapa = etapa

    def preguntar(self, crida: Crida, pendent: Pendent) -> None:
        confirmacio = Confirmacio(
            crida=crida.empremta,
            pendent=pendent,
            client=str(crida.context.usuari.client),
            generats=generats(crida.arguments),
            moment=crida.inici,
            caduca=pendent.caduca,
        )
        with self._si_res_no_ha_canviat(crida):
            self.confirmacions.desar(confirmacio)

    def exigir_vigent(self, crida: Crida) -> None:
        if crida.confirmacio and self.confirmacions.ha_caducat(crida.confirmacio):
            raise Caducada()

    def comencar(self, crida: Crida, escriptura: Escriptura, segons: float) -> None:
        linia = None
        if self._guarda_linies:
            linia = json.dumps(descriure_interrompuda(crida), default=str)
        with self._si_res_no_ha_canviat(crida, al_disc=True):
            self.exigir_vigent(crida)  # pot haver caducat mentre esperàvem el magatzem
            self.endarrerides.esperar(escriptura, crida.context.usuari.client, segons=0)
            self.escriptures.comencar(escriptura, generats(crida.arguments), segons, linia)
        crida.comencada = True

    def acabar(self, crida: Crida, resultat: Resultat) -> None:
        """No llança res: l'acció ja s'ha fet, i amagar-ne el resultat seria pitjor."""
        if not (crida.comencada or crida.aprovada):
            return
        try:
            with self.magatzem.transaccio(usuari=str(crida.sessio.usuari)):
                if crida.escriptura and crida.comencada:
                    self._acabar_escriptura(crida, crida.escriptura, resultat)
                if crida.aprovada:
                    self.confirmacions.gastar(crida.aprovada, resultat)
        except ErrorMagatzem as error:
            missatge = _("No puc desar com ha acabat una crida: constarà com a desconeguda.")
            log.error("%s %s", missatge, error)

    def algu_s_ha_avancat(self, crida: Crida) -> bool:
        """Diu si el magatzem ja no diu d'aquesta crida el que deia quan l'hem mirat."""
        vistos = crida.antecedents
        crida.antecedents = None
        with suppress(ErrorMagatzem, Rebuig):
            return vistos is not None and vistos != self._antecedents(crida)
        return False

    def repassar(self) -> None:
        """De tant en tant, mira si algun procés ha mort amb una escriptura a mitges."""
        if self._guarda_linies and time.monotonic() >= self._proper_repas:
            self._proper_repas = time.monotonic() + ENTRE_REPASSOS
            with suppress(ErrorMagatzem):
                self._anotar_interrompudes()

    def _anotar_interrompudes(self) -> None:
        """Posa al nostre registre les línies que un procés mort no ha pogut posar al seu."""
        for fila in self.escriptures.sense_anotar():
            with self.magatzem.transaccio(usuari=fila["usuari"]):
                if self.escriptures.reclamar(fila):
                    self.auditoria.anotar(json.loads(fila["linia"]))

    def _preparar(self, crida: Crida, escriptura: Escriptura) -> None:
        eina, usuari = crida.eina, crida.context.usuari
        if self._guarda_linies and (escriptura.dubtosa or escriptura.avis):
            self._anotar_interrompudes()
        if escriptura.dubtosa and not eina.idempotent:
            raise Desconegut("no_es_repeteix")
        cal_preguntar = eina.cal_confirmar or escriptura.avis
        if crida.aprovada or not cal_preguntar:
            self.endarrerides.esperar(escriptura, usuari.client, eina.temps_limit)
        crida.context = Context(usuari, escriptura.clau)

    def _acabar_escriptura(self, crida: Crida, escriptura: Escriptura, resultat: Resultat) -> None:
        self.escriptures.acabar(escriptura, resultat)
        if resultat.estat != Estat.COMPLETAT:
            for acabat in crida.intents:
                self.endarrerides.vigilar(acabat, escriptura, crida.context.usuari.client)
        elif escriptura.dubtosa:
            self.endarrerides.oblidar(escriptura)

    @contextmanager
    def _si_res_no_ha_canviat(self, crida: Crida, *, al_disc: bool = False) -> Iterator[None]:
        with self.magatzem.transaccio(usuari=str(crida.sessio.usuari), al_disc=al_disc):
            if crida.antecedents != self._antecedents(crida):
                raise NoDisponible(_("No s'ha fet: una altra petició s'ha avançat."), "avancada")
            yield
        crida.antecedents = None  # a partir d'aquí, els canvis són nostres

    def _esperar_antecedents(self, crida: Crida) -> Antecedents:
        """Espera les escriptures d'aquest usuari i eina que ja corrien: podrien ser aquesta."""
        try:
            self.confirmacions.seguir_el_rellotge()
            confirmacio, escriptura = self._antecedents(crida)
            anteriors = escriptura.altres_en_curs if escriptura else frozenset()
            while escriptura and (escriptura.en_curs or escriptura.altres_en_curs & anteriors):
                time.sleep(0.01)
                confirmacio, escriptura = self._antecedents(crida)
        except ErrorMagatzem as error:
            if crida.eina.escriu:  # sense memòria no podem dir que no s'hagi fet abans
                raise Desconegut("sense_magatzem") from error
            raise
        return confirmacio, escriptura

    def _antecedents(self, crida: Crida) -> Antecedents:
        confirmacio = self.confirmacions.consultar(crida.empremta)
        if not crida.eina.escriu or (confirmacio and not confirmacio.aprovada):
            return confirmacio, None
        clau = confirmacio.pendent.clau if confirmacio else crida.clau
        crida.accions = crida.accions or _accions(crida)
        accio, accio_literal = crida.accions
        nova = Escriptura(
            crida=crida.empremta,
            usuari=str(crida.sessio.usuari),
            eina=crida.eina.nom,
            accio=accio,
            accio_literal=accio_literal,
            clau=str(clau or crida.empremta),
        )
        heretar = crida.eina.idempotent and not clau
        return confirmacio, self.escriptures.consultar(nova, crida.inici, heretar=heretar)


def _accions(crida: Crida) -> tuple[str, str]:
    qui = crida.sessio.usuari, crida.context.usuari.client, crida.eina.nom
    text = essencia(crida.arguments)
    literal = essencia(crida.arguments, literal=True)
    accio = empremta(*qui, text)
    return accio, accio if literal == text else empremta(*qui, literal)
