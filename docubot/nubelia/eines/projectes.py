"""Els projectes: l'eina de la primera part, ara darrere de la guarda."""

from pydantic import BaseModel, Field

from docubot import nubelia
from docubot.editions import _
from docubot.guarda import Context, Eina, SenseArguments
from docubot.nubelia.api_projectes import DESCRIPCIO_PROJECTE, MAX_NOM
from docubot.nubelia.eines.pont import TEMPS_LIMIT, remota


class QuinProjecte(BaseModel):
    nom: str = Field(
        min_length=1, max_length=MAX_NOM, description=_("Nom del projecte, per exemple «Atlas».")
    )


class ResumProjecte(BaseModel):
    nom: str
    estat: str


class Projecte(ResumProjecte):
    tasques_obertes: int
    tasques_completades: int
    responsable: str | None
    data_lliurament: str | None
    pla: str


class Projectes(BaseModel):
    projectes: list[ResumProjecte]


def consultar(quin: QuinProjecte, context: Context) -> object:
    return nubelia.obtenir_projecte(quin.nom, client=int(context.usuari.client))


def llistar(__: SenseArguments, context: Context) -> object:
    return {"projectes": nubelia.projectes(client=int(context.usuari.client))}


CONSULTAR_PROJECTE = Eina(
    nom="consultar_projecte",
    descripcio=DESCRIPCIO_PROJECTE,
    arguments=QuinProjecte,
    resultat=Projecte,
    executar=remota(consultar),
    permis="projectes:llegir",
    propietari=None,  # només busca entre els projectes del client
    escriu=False,
    temps_limit=TEMPS_LIMIT,
)

LLISTAR_PROJECTES = Eina(
    nom="llistar_projectes",
    descripcio=_(
        "Llista tots els projectes de l'usuari. Fes-la servir quan pregunti quins o quants "
        "projectes té: «quins projectes tinc?». No la facis servir si anomena un projecte "
        "concret. Retorna el nom i l'estat de cadascun."
    ),
    arguments=SenseArguments,
    resultat=Projectes,
    executar=remota(llistar),
    permis="projectes:llegir",
    propietari=None,
    escriu=False,
    temps_limit=TEMPS_LIMIT,
)
