"""El que l'agent va explicant mentre treballa: diccionaris JSON, cadascun amb el seu `tipus`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Generator, Iterable
from queue import SimpleQueue
from typing import Any, TypeVar

from anthropic.types import Message

from docubot.guarda import en_un_fil, sense_bloquejar
from docubot.historial import net

T = TypeVar("T")
Esdeveniment = dict[str, Any]
Relat = Generator[Esdeveniment, None, T]  # va donant esdeveniments i, al final, retorna un valor


def amb_text(demanar: Callable[..., Message], directe: bool) -> Relat[Message]:
    """Fa una petició i, en `directe`, en va donant el text a mesura que arriba."""
    if not directe:
        return demanar()
    cua: SimpleQueue[str | None] = SimpleQueue()
    peticio = en_un_fil(lambda: demanar(en_text=cua.put))
    peticio.add_done_callback(lambda _: cua.put(None))
    while (tros := cua.get()) is not None:
        yield {"tipus": "text", "text": net(tros)}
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
