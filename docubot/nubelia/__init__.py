"""Nubelia, l'aplicació imaginària de gestió de projectes per a la qual treballa DocuBot."""

from docubot.nubelia.api_projectes import ProjecteNoTrobat, obtenir_projecte, projectes
from docubot.nubelia.base_dades import connexio_escriptura, connexio_lectura, dades_noves, reiniciar
from docubot.nubelia.documentacio import llegir_wiki

__all__ = [
    "ProjecteNoTrobat",
    "connexio_escriptura",
    "connexio_lectura",
    "dades_noves",
    "llegir_wiki",
    "obtenir_projecte",
    "projectes",
    "reiniciar",
]
