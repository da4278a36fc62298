"""Els projectes d'un client. Només de lectura."""

import unicodedata
from typing import Any

from docubot.editions import _
from docubot.errors import ErrorEina
from docubot.nubelia.base_dades import llegir_files

CLIENT_PER_DEFECTE = 1
MAX_NOM = 80
DESCRIPCIO_PROJECTE = (  # el que llegeix el model de l'eina `consultar_projecte`
    _(
        "Consulta les dades actuals d'un projecte concret de l'usuari a Nubelia. Fes-la servir "
        "quan pregunti per l'estat, el progrés, les tasques, el responsable o la data de "
        "lliurament d'un projecte que anomena: «com va Atlas?», «qui porta Boreal?». No la facis "
        "servir per a preguntes sobre com funciona Nubelia o com es fa una cosa (crear, arxivar o "
        "exportar un projecte). Retorna l'estat, les tasques obertes i completades, el "
        "responsable, la data de lliurament i el pla contractat."
    )
)


class ProjecteNoTrobat(ErrorEina):
    """L'usuari no té cap projecte amb aquest nom."""


def projectes(*, client: int = CLIENT_PER_DEFECTE) -> list[dict[str, Any]]:
    """Tots els projectes del client, per ordre alfabètic."""
    consulta = """SELECT p.nom, estat, tasques_obertes, tasques_completades,
                         responsable, data_lliurament, pla
                  FROM projectes p JOIN clients ON id = client WHERE client = ? ORDER BY p.nom"""
    return llegir_files(consulta, client)


def obtenir_projecte(nom: object, *, client: int = CLIENT_PER_DEFECTE) -> dict[str, Any]:
    """Les dades d'un projecte. El nom l'escriu un model: es valida i es normalitza."""
    if not isinstance(nom, str) or not 0 < len(nom.strip()) <= MAX_NOM:
        raise ErrorEina(
            _("Cal el nom d'un projecte: un text d'entre 1 i {max_nom} caràcters.").format(
                max_nom=MAX_NOM
            )
        )
    seus = projectes(client=client)
    for projecte in seus:
        if normalitzar(projecte["nom"]) == normalitzar(nom):
            return projecte
    noms = ", ".join(projecte["nom"] for projecte in seus)
    pista = (
        _("Projectes disponibles: {noms}.").format(noms=noms)
        if seus
        else _("L'usuari encara no té cap projecte.")
    )
    raise ProjecteNoTrobat(
        _("No existeix cap projecte anomenat '{nom}'. {pista}").format(nom=nom.strip(), pista=pista)
    )


def normalitzar(nom: str) -> str:
    """Sense majúscules, accents ni espais de més: « ÀTLAS » és «atlas»."""
    lletres = unicodedata.normalize("NFKD", " ".join(nom.split()).casefold())
    return "".join(lletra for lletra in lletres if not unicodedata.combining(lletra))
