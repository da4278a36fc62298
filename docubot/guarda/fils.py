"""La guarda és codi síncron. Aquí hi ha el pont amb els fils i amb `async`."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from functools import cache, partial
from inspect import isawaitable
from queue import SimpleQueue
from threading import TIMEOUT_MAX, Lock, Thread
from typing import Any, TypeVar, cast

T = TypeVar("T")

_bucle_de_qui_crida: ContextVar[asyncio.AbstractEventLoop] = ContextVar("bucle")
_pany = Lock()

MAX_FILS_LLIURES = 16
_fils_lliures: "list[SimpleQueue[Feina]]" = []


class Feina:
    """Una funció que corre en un altre fil. Els fils es reaprofiten: crear-ne costa molt més."""

    def __init__(self, funcio: Callable[[], Any]) -> None:
        self._funcio = funcio
        self._context = copy_context()
        self._valor: Any = None
        self._error: Exception | None = None
        self._en_marxa = Lock()
        self._en_marxa.acquire()
        try:
            cua = _fils_lliures.pop()
        except IndexError:  # un fil penjat no fa esperar ningú, ni impedeix tancar el programa
            cua = SimpleQueue()
            Thread(target=Feina._atendre, args=[cua], daemon=True).start()
        cua.put(self)

    def acaba_en(self, segons: float) -> bool:
        return self._en_marxa.acquire(timeout=min(segons, TIMEOUT_MAX))

    def resultat(self) -> Any:
        if self._error:
            raise self._error
        return self._valor

    @staticmethod
    def _atendre(cua: "SimpleQueue[Feina]") -> None:
        while cua.get()._fer(cua):
            pass

    def _fer(self, cua: "SimpleQueue[Feina]") -> bool:
        """Diu si el fil es queda a esperar una altra feina."""
        try:
            self._valor = self._context.run(self._funcio)
        except BaseException as error:
            self._error = _inofensiu(error)
        es_queda = len(_fils_lliures) < MAX_FILS_LLIURES
        if es_queda:
            _fils_lliures.append(cua)
        self._en_marxa.release()
        return es_queda


def en_un_fil(funcio: Callable[..., T], *arguments: Any) -> Future[T]:
    """Un fil nou, i no un ThreadPoolExecutor: una eina penjada no deixaria tancar el programa."""
    futur: Future[T] = Future()
    futur.set_running_or_notify_cancel()

    def treballar() -> None:
        try:
            futur.set_result(funcio(*arguments))
        except BaseException as error:
            futur.set_exception(_inofensiu(error))

    Thread(target=copy_context().run, args=[treballar], daemon=True).start()
    return futur


async def sense_bloquejar(funcio: Callable[..., T], /, *arguments: Any, **opcions: Any) -> T:
    """Crida `funcio` des de codi `async`. Les eines `async` que trobi corren al teu bucle."""
    context = copy_context()
    context.run(_bucle_de_qui_crida.set, asyncio.get_running_loop())
    futur = context.run(en_un_fil, partial(funcio, *arguments, **opcions))
    return await asyncio.wrap_future(futur)


def esperar(valor: T | Awaitable[T], segons: float | None = None) -> T:
    """El que ha retornat una funció, tant si és `def` com si és `async def`."""
    if not isawaitable(valor):
        return valor

    async def resoldre() -> T:
        try:
            async with asyncio.timeout(segons):
                return cast(T, await valor)
        except SystemExit as error:
            raise _inofensiu(error) from error

    with _pany:
        bucle = _bucle_de_qui_crida.get(None) or _bucle_propi(os.getpid())
    return asyncio.run_coroutine_threadsafe(resoldre(), bucle).result()


@cache
def _bucle_propi(proces: int) -> asyncio.AbstractEventLoop:
    """Sempre el mateix: un client `async` té les connexions lligades al bucle on les va obrir."""
    bucle = asyncio.new_event_loop()
    Thread(target=bucle.run_forever, daemon=True).start()
    return bucle


def _inofensiu(error: BaseException) -> Exception:
    """El `sys.exit()` d'una eina no ha de tancar l'aplicació."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return RuntimeError(type(error).__name__)


def _oblidar_els_fils() -> None:
    """Un procés fill no hereta cap fil, però sí els panys que tenien agafats."""
    global _pany
    _pany = Lock()
    _fils_lliures.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_oblidar_els_fils)
