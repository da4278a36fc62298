"""Una crida del model és una proposta. La guarda és el que hi ha entre proposar i executar.

Comença a llegir per `sequencia.py`. Aquest paquet només depèn de pydantic: te'l pots endur.
"""

from docubot.guarda.confirmacions import Pendent
from docubot.guarda.eina import Eina, SenseArguments
from docubot.guarda.estats import Estat, NoAutoritzat, NoDisponible, NoTrobat, NoValid, Rebuig
from docubot.guarda.resultat import Resultat
from docubot.guarda.sequencia import ETAPES, Guarda
from docubot.guarda.sessio import Context, Sessio, Usuari
from docubot.guarda.versions import Canvi, comparar_contractes, exigir_versio_nova

__all__ = [
    "ETAPES",
    "Canvi",
    "Context",
    "Eina",
    "Estat",
    "Guarda",
    "NoAutoritzat",
    "NoDisponible",
    "NoTrobat",
    "NoValid",
    "Pendent",
    "Rebuig",
    "Resultat",
    "SenseArguments",
    "Sessio",
    "Usuari",
    "comparar_contractes",
    "exigir_versio_nova",
]
