"""Un pas de l'agent: totes les crides d'un torn del model, fins que cadascuna té un resultat."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Any

from anthropic.types import ToolUseBlock
from pydantic import BaseModel, PlainSerializer, PlainValidator

from docubot.editions import _
from docubot.guarda import Estat, Guarda, Resultat, Sessio, en_un_fil
from docubot.historial import es_json, net


def _sense_validar(bloc: Any) -> Any:
    """D'uns arguments mal formats se n'ocupa la guarda: no han d'impedir carregar la conversa."""
    return ToolUseBlock.construct(**bloc) if isinstance(bloc, dict) else bloc


def _sense_excepcio(resultat: Resultat) -> dict[str, Any]:
    """L'excepció d'una eina pot dur secrets: no es desa."""
    return vars(resultat) | {"excepcio": None}


class Accio(BaseModel, arbitrary_types_allowed=True):
    """Una crida del model i el resultat que rebria si el pas s'acabés ara."""

    crida: Annotated[ToolUseBlock, PlainValidator(_sense_validar)]
    resultat: Annotated[Resultat, PlainSerializer(_sense_excepcio)]
    lectura: bool
    atesa: bool = False
    resum: str = ""  # el que s'ha ensenyat a l'usuari, si calia confirmar-la
    negativa: str | None = None  # com hi ha dit que no: rebutjada, abandonada o caducada

    @classmethod
    def nova(cls, crida: ToolUseBlock, guarda: Guarda) -> "Accio":
        if not es_json(crida.input):  # com a text es poden desar, i la guarda els refusa igual
            crida = crida.model_copy(update={"input": ascii(crida.input)})
        resultat = no_feta(crida, Estat.NO_VALID, _("l'usuari ha canviat de pregunta"))
        return cls(crida=crida, resultat=resultat, lectura=es_lectura(guarda, crida.name))

    def comencar(self) -> None:
        """El que en quedarà si el procés mor abans que acabi."""
        missatge = _("S'ha interromput: no se sap si s'ha fet o no.")
        self.resultat = Resultat(id_crida=self.crida.id, estat=Estat.DESCONEGUT, missatge=missatge)
        self.atesa = False

    def acabar(self, resultat: Resultat) -> "Accio":
        if resultat.missatge:
            resultat = replace(resultat, missatge=net(resultat.missatge))
        if resultat.pendent:
            self.resum = net(resultat.pendent.resum)
            self.negativa = None
            resultat = replace(resultat, pendent=replace(resultat.pendent, resum=self.resum))
        self.resultat = resultat
        self.atesa = True
        return self


class Pas(BaseModel):
    """Es pot aturar a mitges (una confirmació, un Ctrl+C) i continuar sense repetir res."""

    accions: list[Accio]
    torn: str = ""  # amb això, la guarda no confon les seves crides amb les d'un altre pas

    def atendre(
        self, guarda: Guarda, sessio: Sessio, escriure: Callable[[Accio], Resultat]
    ) -> Iterator[Accio]:
        """Les lectures seguides, alhora; la resta, d'una en una i en l'ordre del model."""
        per_fer = [accio for accio in self.accions if not accio.atesa]
        for son_lectures, grup in groupby(per_fer, lambda accio: accio.lectura):
            if son_lectures:
                yield from _llegir_alhora(guarda, sessio, list(grup))
            else:
                for accio in grup:
                    yield accio.acabar(escriure(accio))

    def negar(self, motiu: str) -> None:
        for accio in self.accions:
            if not accio.atesa:
                accio.acabar(no_feta(accio.crida, Estat.NO_VALID, motiu))


def _llegir_alhora(guarda: Guarda, sessio: Sessio, accions: list[Accio]) -> Iterator[Accio]:
    if len(accions) == 1:  # no cal cap fil
        yield accions[0].acabar(guarda.atendre(sessio, accions[0].crida))
        return
    fils = [en_un_fil(guarda.atendre, sessio, accio.crida) for accio in accions]
    for accio, fil in zip(accions, fils, strict=True):
        yield accio.acabar(fil.result())


def es_lectura(guarda: Guarda, nom: str) -> bool:
    eina = guarda.eines.get(nom)
    if eina is None:  # un nom inventat no arriba a executar res
        return True
    return not (eina.escriu or eina.cal_confirmar)


def no_feta(crida: ToolUseBlock, estat: Estat, motiu: str) -> Resultat:
    missatge = _("No s'ha fet: {motiu}.").format(motiu=motiu)
    return Resultat(id_crida=crida.id, estat=estat, missatge=missatge)
