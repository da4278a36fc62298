"""Executar una eina sense quedar-s'hi penjat."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any

from docubot.guarda.estats import NoDisponible

SENSE_RESPOSTA = (TimeoutError, ConnectionError)
NO_RESPON = "El servei no respon ara mateix. Es pot tornar a provar més tard."


def amb_temps_limit(funcio: Callable[[], Any], segons: float) -> Any:
    """Deixa d'esperar al cap de `segons`. La funció no s'atura: encara pot acabar més tard."""
    futur: Future[Any] = Future()

    def treballar() -> None:
        try:
            futur.set_result(funcio())
        except Exception as error:
            futur.set_exception(error)
        except BaseException as error:  # un sys.exit() d'una eina no ha de tancar l'aplicació
            futur.set_exception(RuntimeError(type(error).__name__))

    # Un fil propi i `daemon`: si es penja, no pren el lloc a cap altra crida ni impedeix sortir.
    threading.Thread(target=copy_context().run, args=[treballar], daemon=True).start()
    return futur.result(segons)


def llegir(intentar: Callable[[], Any], intents: int) -> Any:
    """Una lectura no canvia res: es pot repetir sense por."""
    for queden in reversed(range(intents)):
        try:
            return intentar()
        except NoDisponible:
            if not queden:
                raise
        except SENSE_RESPOSTA as error:
            if not queden:
                raise NoDisponible(NO_RESPON, "sense_resposta") from error
