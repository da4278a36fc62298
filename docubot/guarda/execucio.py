"""Executar una eina sense quedar-s'hi penjat."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any

from docubot.guarda.estats import NoDisponible

SENSE_RESPOSTA = (TimeoutError, ConnectionError)
NO_RESPON = "El servei no respon ara mateix. Es pot tornar a provar més tard."

# No fem servir ThreadPoolExecutor: una eina penjada hi prendria una plaça i no deixaria sortir.
_fils_lliures: list[SimpleQueue[Any]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_fils_lliures.clear)  # un procés fill no hereta els fils


def amb_temps_limit(funcio: Callable[[], Any], segons: float) -> Any:
    """Deixa d'esperar al cap de `segons`. La funció no s'atura: encara pot acabar més tard."""
    try:
        bustia = _fils_lliures.pop()
    except IndexError:
        bustia = SimpleQueue()
        threading.Thread(target=_treballar, args=[bustia], daemon=True).start()
    futur: Future[Any] = Future()
    bustia.put((copy_context(), funcio, futur))
    return futur.result(segons)


def _treballar(bustia: SimpleQueue[Any]) -> None:
    while True:
        context, funcio, futur = bustia.get()
        try:
            futur.set_result(context.run(funcio))
        except Exception as error:
            futur.set_exception(error)
        except BaseException as error:  # un sys.exit() d'una eina no ha de tancar l'aplicació
            futur.set_exception(RuntimeError(type(error).__name__))
        _fils_lliures.append(bustia)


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
