"""Un pas de l'agent: totes les crides d'un torn del model, fins que cadascuna té un resultat."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Annotated, Any

from anthropic.types import ToolUseBlock
from pydantic import BaseModel, PlainSerializer, PlainValidator

from docubot.editions import _
from docubot.guarda import Estat, Guarda, Resultat, Sessio, en_un_fil


def _sense_validar(bloc: Any) -> Any:
    """D'uns arguments mal formats se n'ocupa la guarda: no han d'impedir carregar la conversa."""
    return ToolUseBlock.construct(**bloc) if isinstance(bloc, dict) else bloc


class Accio(BaseModel, arbitrary_types_allowed=True):
    """Una crida del model i el resultat que rebria si el pas s'acabés ara."""

    crida: Annotated[ToolUseBlock, PlainValidator(_sense_validar)]
    # L'excepció d'una eina pot dur secrets: no es desa.
    resultat: Annotated[Resultat, PlainSerializer(lambda r: vars(r) | {"excepcio": None})]
    lectura: bool
    atesa: bool = False
    rebutjada: str | None = None  # el resum al qual l'usuari ha dit que no

    @classmethod
    def nova(cls, crida: ToolUseBlock, guarda: Guarda) -> "Accio":
        eina = guarda.eines.get(crida.name)  # un nom inventat no arriba a executar res
        lectura = eina is None or not (eina.escriu or eina.cal_confirmar)
        resultat = no_feta(crida, Estat.NO_VALID, _("l'usuari ha canviat de pregunta"))
        return cls(crida=crida, resultat=resultat, lectura=lectura)

    def comencar(self) -> None:
        """El que en quedarà si el procés mor abans que acabi."""
        missatge = _("S'ha interromput: no se sap si s'ha fet o no.")
        self.resultat = Resultat(id_crida=self.crida.id, estat=Estat.DESCONEGUT, missatge=missatge)
        self.atesa = False

    def acabar(self, resultat: Resultat) -> "Accio":
        self.resultat, self.atesa = resultat, True
        return self


class Pas(BaseModel):
    """Es pot aturar a mitges (una confirmació, un Ctrl+C) i continuar sense repetir res."""

    accions: list[Accio]

    def atendre(
        self, guarda: Guarda, sessio: Sessio, escriure: Callable[[Accio], Resultat]
    ) -> Iterator[Accio]:
        """Les lectures seguides, alhora; la resta, d'una en una i en l'ordre del model."""
        per_fer = [accio for accio in self.accions if not accio.atesa]
        for lectures, grup in groupby(per_fer, lambda accio: accio.lectura):
            accions = list(grup)
            if lectures and len(accions) > 1:
                fils = [en_un_fil(guarda.atendre, sessio, accio.crida) for accio in accions]
                for accio, fil in zip(accions, fils, strict=True):
                    yield accio.acabar(fil.result())
            else:
                for accio in accions:
                    resultat = guarda.atendre(sessio, accio.crida) if lectures else escriure(accio)
                    yield accio.acabar(resultat)

    def negar(self, motiu: str) -> None:
        for accio in self.accions:
            if not accio.atesa:
                accio.acabar(no_feta(accio.crida, Estat.NO_VALID, motiu))


def no_feta(crida: ToolUseBlock, estat: Estat, motiu: str) -> Resultat:
    return Resultat(
        id_crida=crida.id, estat=estat, missatge=_("No s'ha fet: {motiu}.").format(motiu=motiu)
    )
