"""Nubelia, l'aplicació imaginària de gestió de projectes per a la qual treballa DocuBot.

Les eines amb guarda són a `docubot.nubelia.eines`, que s'importa a part perquè triga més.
"""

from docubot.nubelia.api_comandes import modificar_comanda, obtenir_comanda
from docubot.nubelia.api_projectes import ProjecteNoTrobat, obtenir_projecte, projectes
from docubot.nubelia.api_subscripcio import (
    cancellar_subscripcio,
    reactivar_subscripcio,
    subscripcio,
)
from docubot.nubelia.api_tiquets import ESTATS_TIQUET, crear_tiquet, obtenir_tiquet, tiquets
from docubot.nubelia.api_usuaris import (
    ROLS,
    USUARI_PER_DEFECTE,
    canviar_rol,
    obtenir_usuari,
    usuaris,
)
from docubot.nubelia.base_dades import connexio_escriptura, connexio_lectura, dades_noves, reiniciar
from docubot.nubelia.documentacio import llegir_wiki
from docubot.nubelia.operacions import Conflicte
from docubot.nubelia.xarxa import AVARIES, avariar, avaries_actives, per_la_xarxa, reparar

__all__ = [
    "AVARIES",
    "Conflicte",
    "ESTATS_TIQUET",
    "ProjecteNoTrobat",
    "ROLS",
    "USUARI_PER_DEFECTE",
    "avariar",
    "avaries_actives",
    "cancellar_subscripcio",
    "canviar_rol",
    "connexio_escriptura",
    "connexio_lectura",
    "crear_tiquet",
    "dades_noves",
    "llegir_wiki",
    "modificar_comanda",
    "obtenir_comanda",
    "obtenir_projecte",
    "obtenir_tiquet",
    "obtenir_usuari",
    "per_la_xarxa",
    "projectes",
    "reactivar_subscripcio",
    "reiniciar",
    "reparar",
    "subscripcio",
    "tiquets",
    "usuaris",
]
