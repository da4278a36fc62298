"""Cancel·lar la subscripció: l'acció més sensible que DocuBot pot proposar."""

from typing import Literal

from pydantic import BaseModel

from docubot import nubelia
from docubot.editions import _
from docubot.guarda import Context, Eina, NoValid, SenseArguments
from docubot.nubelia.api_subscripcio import ACTIVA
from docubot.nubelia.eines.pont import TEMPS_LIMIT, remota


class Subscripcio(BaseModel):
    estat: Literal["cancel·lada"]
    pagada_fins: str


def encara_activa(__: SenseArguments, context: Context) -> None:
    if nubelia.subscripcio(client=int(context.usuari.client))["estat"] != ACTIVA:
        raise NoValid(_("La subscripció ja està cancel·lada."), "ja_cancellada")


def resumir(__: SenseArguments, context: Context) -> str:
    actual = nubelia.subscripcio(client=int(context.usuari.client))
    return _(
        "Cancel·lar el pla {pla} ({nom}). El servei s'acabarà el {pagada_fins}; fins aleshores "
        "es pot reactivar."
    ).format(pla=actual["pla"], nom=actual["nom"], pagada_fins=actual["pagada_fins"])


def cancellar(__: SenseArguments, context: Context) -> object:
    return nubelia.cancellar_subscripcio(client=int(context.usuari.client), clau=context.clau)


CANCELLAR_SUBSCRIPCIO = Eina(
    nom="cancellar_subscripcio",
    descripcio=_(
        "Cancel·la la subscripció a Nubelia de tota l'empresa, que perdrà el servei quan "
        "s'acabi el període pagat. Fes-la servir només quan l'usuari demani cancel·lar la "
        "subscripció o donar-se de baixa. No la facis servir per a preguntes sobre com es fa. "
        "L'aplicació demana la confirmació. Retorna fins quan hi ha servei (AAAA-MM-DD)."
    ),
    arguments=SenseArguments,
    resultat=Subscripcio,
    executar=remota(cancellar),
    permis="subscripcio:escriure",
    propietari=None,
    regles=encara_activa,
    escriu=True,
    resum=resumir,
    idempotent=True,
    temps_limit=TEMPS_LIMIT,
)
