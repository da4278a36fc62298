"""La xarxa que hi ha entre DocuBot i Nubelia, amb quatre avaries que pots provocar."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from docubot.editions import _

P = ParamSpec("P")
R = TypeVar("R")

AVARIES = {
    "lent": _("Nubelia fa la feina, però triga massa"),
    "caigut": _("Nubelia no accepta connexions"),
    "peticio_perduda": _("La petició no arriba a Nubelia"),
    "resposta_perduda": _("Nubelia fa la feina, però la resposta no torna"),
}
RETARD = 5.0  # segons
# Com passa amb moltes biblioteques, els errors de xarxa duen l'URL, i l'URL du la credencial.
URL = "https://api.nubelia.invalid/v1?credencial=secret-servei-9f3"


class _Xarxa:
    def __init__(self) -> None:
        self.avaries: dict[str, float] = {}  # quantes peticions afectarà encara cadascuna
        self.lentes: dict[threading.Event, threading.Event] = {}  # «passa» i «ha acabat»


_xarxa = _Xarxa()
_pany = threading.Lock()


def avariar(avaria: str, *, vegades: int | None = None) -> None:
    """Activa una avaria per a les pròximes `vegades` peticions, o fins que la reparis."""
    with _pany:
        _xarxa.avaries[_coneguda(avaria)] = math.inf if vegades is None else vegades


def reparar(avaria: str | None = None) -> None:
    """Treu una avaria, o totes. Les peticions lentes que eren de camí arriben ara."""
    with _pany:
        for nom in [_coneguda(avaria)] if avaria else AVARIES:
            _xarxa.avaries.pop(nom, None)
        lentes = dict(_xarxa.lentes) if avaria in (None, "lent") else {}
    for passa, acabada in lentes.items():
        passa.set()
        acabada.wait(RETARD)


def avaries_actives() -> list[str]:
    return [avaria for avaria in AVARIES if _xarxa.avaries.get(avaria, 0) > 0]


def per_la_xarxa(funcio: Callable[P, R]) -> Callable[P, R]:
    """La mateixa funció, però exposada a les avaries. Una pèrdua no et fa esperar de debò."""

    @wraps(funcio)
    def remota(*args: P.args, **kwargs: P.kwargs) -> R:
        if _toca("caigut"):
            raise ConnectionRefusedError(_("Connexió rebutjada: {url}").format(url=URL))
        if _toca("peticio_perduda"):
            raise TimeoutError(_("Sense resposta de {url}").format(url=URL))
        with _trajecte():
            resposta = funcio(*args, **kwargs)
        if _toca("resposta_perduda"):
            raise TimeoutError(_("Sense resposta de {url}").format(url=URL))
        return resposta

    return remota


@contextmanager
def xarxa_nova() -> Iterator[None]:
    """Dins del bloc no hi ha cap avaria; en sortir-ne, tornen les que hi havia."""
    global _xarxa
    anterior, _xarxa = _xarxa, _Xarxa()
    try:
        yield
    finally:
        _xarxa = anterior


@contextmanager
def _trajecte() -> Iterator[None]:
    xarxa, passa, acabada = _xarxa, threading.Event(), threading.Event()
    with _pany:
        xarxa.lentes[passa] = acabada
    try:
        if _toca("lent"):
            passa.wait(RETARD)
        if xarxa is not _xarxa:  # mentrestant han canviat les dades: no hi hem d'escriure
            raise TimeoutError(_("Sense resposta de {url}").format(url=URL))
        yield
    finally:
        with _pany:
            del xarxa.lentes[passa]
        acabada.set()


def _toca(avaria: str) -> bool:
    with _pany:
        if activa := _xarxa.avaries.get(avaria, 0) > 0:
            _xarxa.avaries[avaria] -= 1
        return activa


def _coneguda(avaria: str) -> str:
    if avaria not in AVARIES:
        raise ValueError(
            _("No conec l'avaria {avaria!r}. Tria entre: {avaries}.").format(
                avaria=avaria, avaries=", ".join(AVARIES)
            )
        )
    return avaria
