"""Els esdeveniments de l'agent van cap al navegador a mesura que passen, un per línia."""

import json
import logging
from collections.abc import AsyncIterator, Iterator

from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse

from docubot.agent import Conflicte, asincron
from docubot.esdeveniments import Esdeveniment

DISCULPA = "Ara mateix no et podem respondre. Torna-ho a provar d'aquí a una estona."
PUBLICS = ("tipus", "text", "id", "resum")  # el que ha costat, per exemple, no surt d'aquí

log = logging.getLogger(__name__)


def vigilar(feina: Iterator[Esdeveniment]) -> Iterator[Esdeveniment]:
    try:
        yield from feina
    except Conflicte as error:  # una altra petició s'ha avançat
        yield {"tipus": "conflicte", "text": str(error)}
    except Exception:
        log.exception("L'assistent no ha pogut respondre.")  # la causa és per a tu, no per al soci
        yield {"tipus": "error", "text": DISCULPA}


def en_json(esdeveniment: Esdeveniment) -> str:
    public = {camp: valor for camp, valor in esdeveniment.items() if camp in PUBLICS}
    return json.dumps(public) + "\n"


async def emetre(feina: Iterator[Esdeveniment]) -> StreamingResponse:
    flux = asincron(vigilar(feina))
    primer = await anext(flux)  # fins que no enviem res, encara podem triar el codi HTTP
    if primer["tipus"] == "conflicte":
        raise HTTPException(409, primer["text"])

    async def linies() -> AsyncIterator[str]:
        yield en_json(primer)
        async for esdeveniment in flux:
            yield en_json(esdeveniment)

    return StreamingResponse(linies(), media_type="application/x-ndjson")
