"""Cancel·lar la subscripció: l'acció més sensible que DocuBot pot proposar."""

from typing import Literal

from pydantic import BaseModel

from docubot import nubelia
from docubot.guarda import Context, Eina, NoValid, SenseArguments
from docubot.nubelia.api_subscripcio import ACTIVA
from docubot.nubelia.eines.pont import TEMPS_LIMIT, remota


class Subscripcio(BaseModel):
    estat: Literal["cancel·lada"]
    pagada_fins: str


def encara_activa(_: SenseArguments, context: Context) -> None:
    if nubelia.subscripcio(client=int(context.usuari.client))["estat"] != ACTIVA:
        raise NoValid("La subscripció ja està cancel·lada.", "ja_cancellada")


def resumir(_: SenseArguments, context: Context) -> str:
    actual = nubelia.subscripcio(client=int(context.usuari.client))
    return (
        f"Cancel·lar el pla {actual['pla']} ({actual['nom']}). El servei s'acabarà el "
        f"{actual['pagada_fins']}; fins aleshores es pot reactivar."
    )


CANCELLAR_SUBSCRIPCIO = Eina(
    nom="cancellar_subscripcio",
    descripcio=(
        "Cancel·la la subscripció a Nubelia de tota l'empresa, que perdrà el servei quan s'acabi "
        "el període pagat. Fes-la servir només quan l'usuari demani cancel·lar la subscripció o "
        "donar-se de baixa. No la facis servir per a preguntes sobre com es fa. "
        "L'aplicació demana la confirmació. Retorna fins quan hi ha servei (AAAA-MM-DD)."
    ),
    arguments=SenseArguments,
    resultat=Subscripcio,
    executar=remota(
        lambda _, c: nubelia.cancellar_subscripcio(client=int(c.usuari.client), clau=c.clau)
    ),
    permis="subscripcio:escriure",
    propietari=None,
    regles=encara_activa,
    escriu=True,
    resum=resumir,
    idempotent=True,
    temps_limit=TEMPS_LIMIT,
)
