"""L'assistent darrere d'un servei web. Cap petició no recorda res: tot és al magatzem."""

import json
import os
from collections.abc import AsyncIterator, Iterator
from datetime import date
from pathlib import Path

from itsdangerous import BadSignature, URLSafeTimedSerializer
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    StreamingResponse,
)
from starlette.routing import Route

from docubot.agent import Agent, Conflicte, asincron
from docubot.client import crear_client, qui_respon
from docubot.errors import ErrorDocuBot
from docubot.esdeveniments import Esdeveniment

from .assistent import crear_agent, crear_guarda, identificar


class Pregunta(BaseModel):
    text: str = Field(max_length=2000, pattern=r"\S")


class Decisio(BaseModel, strict=True):
    id: str
    aprovada: bool


def agent_de(peticio: Request) -> Agent:
    usuari = peticio.session.get("usuari", "")  # de la galeta signada; mai del cos ni de l'adreça
    if not identificar(usuari):
        raise HTTPException(401, "Has d'iniciar la sessió.")
    if peticio.method == "POST" and peticio.headers.get("content-type") != "application/json":
        raise HTTPException(415, "Cal enviar JSON.")  # un formulari d'una altra web no ho pot fer
    proces = peticio.app.state
    return crear_agent(proces.client, proces.guarda, usuari, date.today(), conversa="principal")


async def preguntar(peticio: Request) -> StreamingResponse:
    agent, pregunta = agent_de(peticio), Pregunta.model_validate_json(await peticio.body())
    return await emetre(agent.en_preguntar(pregunta.text))


async def decidir(peticio: Request) -> StreamingResponse:
    agent, decisio = agent_de(peticio), Decisio.model_validate_json(await peticio.body())
    return await emetre(agent.en_decidir(decisio.id, aprovada=decisio.aprovada))


async def continuar(peticio: Request) -> StreamingResponse:
    return await emetre(agent_de(peticio).en_continuar())


async def emetre(esdeveniments: Iterator[Esdeveniment]) -> StreamingResponse:
    flux = asincron(esdeveniments)
    try:
        primer = await anext(flux)  # fins que no enviem res, encara podem triar el codi HTTP
    except ErrorDocuBot as error:
        raise HTTPException(409 if isinstance(error, Conflicte) else 502, str(error)) from error

    async def linies() -> AsyncIterator[str]:
        yield json.dumps(primer) + "\n"
        try:
            async for esdeveniment in flux:
                yield json.dumps(esdeveniment) + "\n"
        except ErrorDocuBot as error:  # el 200 ja ha sortit: l'error viatja com un esdeveniment
            yield json.dumps({"tipus": "avis", "text": str(error)}) + "\n"

    return StreamingResponse(linies(), media_type="application/x-ndjson")


def estat(peticio: Request) -> JSONResponse:
    agent = agent_de(peticio)
    conversa = agent.estat
    pendent = conversa.pendent and {"id": conversa.pendent.id, "resum": conversa.pendent.resum}
    a_mitges = bool(conversa.messages) and not (conversa.ha_respost or pendent)
    qui = {"usuari": agent.sessio.usuari, "respon": qui_respon(agent.client)}
    return JSONResponse({"pendent": pendent, "a_mitges": a_mitges, **qui})


def entrar(peticio: Request) -> RedirectResponse:
    try:
        usuari = peticio.app.state.enllacos.loads(peticio.path_params["testimoni"], max_age=600)
    except BadSignature as error:
        raise HTTPException(401, "Aquest enllaç no és vàlid, o ha caducat.") from error
    peticio.session["usuari"] = usuari
    return RedirectResponse("/")


def mal_formada(peticio: Request, error: Exception) -> PlainTextResponse:
    return PlainTextResponse("La petició és buida, massa llarga o no té la forma que cal.", 422)


def crear_app() -> Starlette:
    """uvicorn la crida un cop a cada procés."""
    rutes = [
        Route("/", lambda _: FileResponse(Path(__file__).with_name("pagina.html"))),
        Route("/entrar/{testimoni}", entrar),
        Route("/estat", estat),
        Route("/preguntar", preguntar, methods=["POST"]),
        Route("/decidir", decidir, methods=["POST"]),
        Route("/continuar", continuar, methods=["POST"]),
    ]
    errors = {ValidationError: mal_formada}
    app = Starlette(routes=rutes, exception_handlers=errors, max_body_size=20_000)
    secret = os.environ["SALES_SECRET"]  # el mateix a tots els processos, i mai dins del codi
    app.add_middleware(SessionMiddleware, secret_key=secret, same_site="strict")
    app.state.enllacos = URLSafeTimedSerializer(secret, salt="entrar")
    app.state.client = crear_client()
    registre = Path(os.environ["SALES_AUDITORIA"], f"auditoria-{os.getpid()}.jsonl")
    app.state.guarda = crear_guarda(os.environ["SALES_API"], os.environ["SALES_MAGATZEM"], registre)
    return app
