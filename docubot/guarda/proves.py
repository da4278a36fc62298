"""Un rellotge i uns identificadors previsibles, per a proves i lliçons. Mai en producció."""

import itertools
from collections.abc import Callable
from datetime import UTC, datetime


class Rellotge:
    """Només avança quan li ho dius, o `pas` segons cada cop que el mires."""

    def __init__(self, pas: float = 0) -> None:
        self.ara = datetime(2027, 3, 1, 9, tzinfo=UTC).timestamp()
        self.pas = pas

    def __call__(self) -> float:
        self.ara += self.pas
        return self.ara

    def avancar(self, segons: float) -> None:
        self.ara += segons


def comptador(prefix: str = "id") -> Callable[[], str]:
    """id-1, id-2... Les claus en depenen: dues guardes d'un mateix servei l'han de compartir."""
    numeros = itertools.count(1)
    return lambda: f"{prefix}-{next(numeros)}"
