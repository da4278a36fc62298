"""Un pas de l'agent: totes les crides d'un torn del model, fins que cadascuna té un resultat."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from itertools import groupby

from anthropic.types import MessageParam, ToolUseBlock

from docubot.guarda import Estat, Guarda, Pendent, Resultat, Sessio

MAX_FILS = 16


@dataclass
class Accio:
    """Una crida del model i el resultat que rebria si el pas s'acabés ara."""

    crida: ToolUseBlock
    resultat: Resultat
    lectura: bool
    atesa: bool = False


class Pas:
    """Es pot aturar a mitges (una confirmació, un Ctrl+C) i continuar sense repetir res."""

    def __init__(
        self,
        guarda: Guarda,
        sessio: Sessio,
        crides: Iterable[ToolUseBlock],
        observar: Callable[[Accio], object],
    ) -> None:
        self.guarda, self.sessio, self.observar = guarda, sessio, observar
        self.accions = [Accio(c, _no_feta(c), self._es_lectura(c)) for c in crides]

    @property
    def pendent(self) -> Pendent | None:
        return next((a.resultat.pendent for a in self.accions if a.resultat.pendent), None)

    def atendre(self) -> None:
        """Les lectures seguides, alhora; la resta, d'una en una i en l'ordre del model."""
        per_fer = [accio for accio in self.accions if not accio.atesa]
        for lectures, grup in groupby(per_fer, lambda accio: accio.lectura):
            accions = list(grup)
            if lectures and len(accions) > 1 and not self.pendent:
                self._alhora(accions)
            for accio in accions:
                if not accio.atesa and not self.pendent:
                    self.observar(self._executar(accio))

    def resoldre(self, pendent: Pendent, *, aprovada: bool) -> None:
        """Canvia el «pendent de confirmació» d'una crida pel seu resultat definitiu."""
        accio = next(a for a in self.accions if a.resultat.pendent == pendent)
        accio.resultat = _interrompuda(accio.crida)
        decidir = self.guarda.confirmar if aprovada else self.guarda.rebutjar
        accio.resultat = decidir(self.sessio, pendent)
        self.observar(accio)

    def missatge(self) -> MessageParam:
        """Un sol missatge, amb un resultat per a cada crida."""
        return {"role": "user", "content": [a.resultat.tool_result() for a in self.accions]}

    def _alhora(self, accions: list[Accio]) -> None:
        with ThreadPoolExecutor(MAX_FILS) as fils:
            for feina in [fils.submit(copy_context().run, self._executar, a) for a in accions]:
                self.observar(feina.result())

    def _executar(self, accio: Accio) -> Accio:
        accio.atesa, accio.resultat = True, _interrompuda(accio.crida)
        accio.resultat = self.guarda.atendre(self.sessio, accio.crida)
        return accio

    def _es_lectura(self, crida: ToolUseBlock) -> bool:
        eina = self.guarda.eines.get(crida.name)  # un nom inventat no arriba a executar res
        return eina is None or not (eina.escriu or eina.cal_confirmar)


def _no_feta(crida: ToolUseBlock) -> Resultat:
    missatge = "No s'ha fet: l'usuari ha canviat de pregunta."
    return Resultat(id_crida=crida.id, estat=Estat.NO_VALID, missatge=missatge)


def _interrompuda(crida: ToolUseBlock) -> Resultat:
    """El que queda si la crida comença i no acaba."""
    missatge = "S'ha interromput: no se sap si s'ha fet o no."
    return Resultat(id_crida=crida.id, estat=Estat.DESCONEGUT, missatge=missatge)
