"""Executar una eina sense quedar-s'hi penjat, i saber quan es pot tornar a provar."""

from collections.abc import Callable
from typing import Any

from .estats import Desconegut, ErrorEina, NoDisponible, Rebuig
from .fils import Feina
from .llengua import _

NO_RESPON = _("El servei no respon ara mateix.")
# Pel nom de la classe, per no haver d'importar cap biblioteca.
SENSE_RESPOSTA = {
    *("TimeoutError", "ConnectionError"),  # Python
    *("TimeoutException", "NetworkError", "RemoteProtocolError"),  # httpx i httpx2
    *("Timeout", "ClientConnectionError"),  # requests i aiohttp
}


class TempsEsgotat(TimeoutError):
    """Hem deixat d'esperar. La funció no s'atura: encara pot acabar més tard."""


def amb_temps_limit(funcio: Callable[[], Any], segons: float) -> Any:
    """El que retorna la funció, si acaba abans de `segons`."""
    feina = Feina(funcio)
    if not feina.acaba_en(segons):
        raise TempsEsgotat()
    return feina.resultat()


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
                raise NoDisponible(NO_RESPON, "sense_resposta") from error


def escriure(intentar: Callable[[], Any], intents: int, *, dubtosa: bool) -> Any:
    """Si un intent queda a l'aire, o si ja n'hi havia quedat un, només un èxit ho aclareix."""
    a_l_aire: Exception | None = None
    for queden in reversed(range(intents)):
        try:
            return intentar()
        except NoDisponible:
            if not (queden or a_l_aire or dubtosa):
                raise
        except (Rebuig, ErrorEina) as error:
            causa = error.__cause__ or error.__context__
            no_es_cap_no = isinstance(error, ErrorEina) and causa and _sense_resposta(causa)
            if no_es_cap_no or a_l_aire or dubtosa:
                raise Desconegut("sense_resposta", f"{error} ") from error
            raise
        except Exception as error:
            if not _sense_resposta(error):  # no sabem si ha petat abans o després de desar
                raise Desconegut("error_intern") from error
            a_l_aire = error
    raise Desconegut("sense_resposta") from a_l_aire


def _sense_resposta(error: BaseException) -> bool:
    return any(classe.__name__ in SENSE_RESPOSTA for classe in type(error).__mro__)
