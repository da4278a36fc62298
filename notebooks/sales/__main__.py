"""«python -m sales» engega l'API de reserves i el servei web, i dona els enllaços d'entrada."""

import os
import signal
import sys

from docubot.errors import ErrorDocuBot

from .assistent import SOCIS
from .laboratori import Laboratori

SENYALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    SENYALS.append(signal.SIGHUP)  # algú ha tancat el terminal


def donar_enllacos(lab: Laboratori) -> None:
    for soci in sorted(SOCIS):
        print(f"{soci}: {lab.enllac(soci)}")
    print(
        "Cada enllaç val un sol cop. Prem Retorn per fer-ne més, o Ctrl+C per acabar.", flush=True
    )


def servir() -> None:
    magatzem = os.environ.get("SALES_MAGATZEM") or "assistent.db"
    lab = Laboratori(al_terminal=True)
    [servidor] = lab.engegar(1, magatzem=magatzem, workers=2, simulador=False)
    donar_enllacos(lab)
    for _ in sys.stdin:
        donar_enllacos(lab)
    servidor.proces.wait()


def acabar(*_: object) -> None:
    """En sortir, el laboratori atura els servidors: que un segon senyal no ho impedeixi."""
    for senyal in SENYALS:
        signal.signal(senyal, signal.SIG_IGN)
    sys.exit()


if __name__ == "__main__":
    for senyal in SENYALS:
        signal.signal(senyal, acabar)
    try:
        servir()
    except ErrorDocuBot as error:
        sys.exit(str(error))
