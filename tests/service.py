"""Lesson 15's service on real uvicorn workers, with a model that a test swaps as it goes."""

import sys
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import postgres
import pytest
from loopback import serve

from docubot.guarda import Magatzem
from docubot.guio import crida
from docubot.simulator import Simulator

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
sys.path.append(str(NOTEBOOKS))
from sales.laboratori import Laboratori  # noqa: E402


def booking(hour, room="Montseny"):
    return crida("reservar_sala", sala=room, dia="2027-03-02", hora=hour)


class Service:
    def __init__(self):
        self.lab = Laboratori()
        self.api = self.lab.api
        self.model = Simulator()

    def play(self, *turns):
        self.model = Simulator(script=turns)

    def reset(self):
        self.api.ara = lambda: datetime(2027, 3, 1, 8)
        self.api.reiniciar()
        postgres.empty(self.store)


@contextmanager
def running(store, servers=1, workers=1):
    service = Service()
    with (
        serve(lambda request: service.model(request)) as (url, _),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DOCUBOT_BACKEND", url)
        try:
            started = service.lab.engegar(servers, magatzem=store, workers=workers, simulador=False)
            service.servers = started
            service.store = Magatzem(started[0].entorn["SALES_MAGATZEM"])
            service.reset()
            yield service
        finally:
            service.lab.tancar()
