"""El que l'agent va explicant mentre treballa: diccionaris JSON, cadascun amb el seu `tipus`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Generator, Iterable
from queue import SimpleQueue
from typing import Any, TypeVar

from anthropic.types import Message

from docubot.guarda import en_un_fil, sense_bloquejar

T = TypeVar("T")
Esdeveniment = dict[str, Any]
Relat = Generator[Esdeveniment, None, T]  # va donant esdeveniments i, al final, retorna un valor


def amb_text(demanar: Callable[..., Message]) -> Relat[Message]:
    """Fa una petició i en va donant el text a mesura que arriba."""
    cua: SimpleQueue[str | None] = SimpleQueue()
    peticio = en_un_fil(lambda: demanar(en_text=cua.put))
    peticio.add_done_callback(lambda _: cua.put(None))
    yield from ({"tipus": "text", "text": tros} for tros in iter(cua.get, None))
    return peticio.result()


async def asincron(esdeveniments: Iterable[Esdeveniment]) -> AsyncIterator[Esdeveniment]:
    """Els mateixos esdeveniments, per a `async for`. Si deixes d'escoltar, l'agent acaba igual."""
    cua: asyncio.Queue[Esdeveniment | None] = asyncio.Queue()
    bucle = asyncio.get_running_loop()

    def treballar() -> None:
        for esdeveniment in esdeveniments:
            bucle.call_soon_threadsafe(cua.put_nowait, esdeveniment)

    feina = asyncio.ensure_future(sense_bloquejar(treballar))
    feina.add_done_callback(lambda _: cua.put_nowait(None))
    while esdeveniment := await cua.get():
        yield esdeveniment
    await feina  # si ha fallat, l'error surt aquí
