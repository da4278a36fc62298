"""Un rellotge que s'adona de quan l'endarrereixen, perquè això no allargui cap confirmació."""

import time
from collections.abc import Callable
from threading import Lock

TOLERANCIA = 1.0  # segons


class Hora:
    """Amb `cronometre`, també veu un salt enrere més petit que l'estona que fa que no la mirem."""

    def __init__(self, font: Callable[[], float], *, cronometre: bool) -> None:
        self.retroces = 0.0  # els segons que ha reculat i que encara no hem descomptat
        self._font = font
        self._cronometre = time.monotonic if cronometre else lambda: 0.0
        self._diferencia = float("-inf")
        self.pany = Lock()

    def __call__(self) -> float:
        with self.pany:
            ara = self._font()
            diferencia = ara - self._cronometre()
            if diferencia < self._diferencia - TOLERANCIA:
                self.retroces += self._diferencia - diferencia
            self._diferencia = diferencia
            return ara

    def descomptar(self, segons: float) -> None:
        with self.pany:
            self.retroces = max(0.0, self.retroces - segons)
