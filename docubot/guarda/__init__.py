"""Una crida del model és una proposta. La guarda és el que hi ha entre proposar i executar.

Comença a llegir per `sequencia.py`. Aquest paquet només depèn de pydantic: te'l pots endur.
"""

from .adjunts import adjunt
from .eina import Eina, SenseArguments
from .estats import ErrorEina, Estat, NoAutoritzat, NoDisponible, NoTrobat, NoValid, Rebuig
from .fils import en_un_fil, esperar, sense_bloquejar
from .magatzem import Magatzem
from .motor import ErrorMagatzem
from .resultat import Pendent, Resultat
from .sequencia import ETAPES, Guarda
from .sessio import Context, Sessio, Usuari
from .versions import Canvi, comparar_contractes, exigir_versio_nova

__all__ = [
    "ETAPES",
    "Canvi",
    "Context",
    "Eina",
    "ErrorEina",
    "ErrorMagatzem",
    "Estat",
    "Guarda",
    "Magatzem",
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
    "adjunt",
    "comparar_contractes",
    "en_un_fil",
    "esperar",
    "exigir_versio_nova",
    "sense_bloquejar",
]
