"""Executar una eina sense quedar-s'hi penjat, i saber quan es pot tornar a provar."""

from collections.abc import Callable
from typing import Any

from .estats import Desconegut, NoDisponible, Rebuig
from .fils import en_un_fil
from .llengua import _

# Pel nom de la classe, per no haver d'importar cap biblioteca.
SENSE_RESPOSTA = {
    *("TimeoutError", "ConnectionError"),  # Python
    *("TimeoutException", "NetworkError", "RemoteProtocolError"),  # httpx i httpx2
    *("Timeout", "ClientConnectionError"),  # requests i aiohttp
}


def amb_temps_limit(funcio: Callable[[], Any], segons: float) -> Any:
    """Deixa d'esperar al cap de `segons`. La funció no s'atura: encara pot acabar més tard."""
    return en_un_fil(funcio).result(segons)


def llegir(intentar: Callable[[], Any], intents: int) -> Any:
    """Una lectura no canvia res: es pot repetir sense por."""
    for queden in reversed(range(intents)):
        try:
            return intentar()
        except NoDisponible:
            if not queden:
                raise
        except Exception as error:
            if not _sense_resposta(error):
                raise
            if not queden:
                raise NoDisponible(
                    _("El servei no respon ara mateix."), "sense_resposta"
                ) from error


def escriure(intentar: Callable[[], Any], intents: int, *, dubtosa: bool) -> Any:
    """Si un intent queda a l'aire, només un èxit treu el dubte."""
    a_l_aire: Exception | None = None
    for queden in reversed(range(intents)):
        try:
            return intentar()
        except NoDisponible:
            if not (queden or a_l_aire or dubtosa):
                raise
        except Rebuig:
            if not a_l_aire:
                raise
            break
        except Exception as error:
            if not _sense_resposta(error):  # no sabem si ha petat abans o després de desar
                raise Desconegut("error_intern") from error
            a_l_aire = error
    raise Desconegut("sense_resposta") from a_l_aire


def _sense_resposta(error: Exception) -> bool:
    return any(classe.__name__ in SENSE_RESPOSTA for classe in type(error).__mro__)
