"""L'assistent darrere d'un servei web. Cap petició no recorda res: tot és al magatzem."""

import os
from datetime import date
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Route

from docubot.agent import Agent
from docubot.client import crear_client, qui_respon

from .assistent import crear_agent, crear_guarda
from .configuracio import llegir_secret, variable
from .emissio import DISCULPA, emetre
from .formes import SALES
from .relat import descriure
from .sessions import DURADA_SESSIO, Enllacos, Gastats, obrir_sessio, tancar_sessio, usuari_de

PAGINA = Path(__file__).with_name("pagina.html")
Cos = TypeVar("Cos", bound=BaseModel)


class Pregunta(BaseModel):
    text: str = Field(max_length=2000, pattern=r"\S")


class Decisio(BaseModel, strict=True):
    id: str
    aprovada: bool


class Buit(BaseModel):
    """El cos de les peticions que no han de dir res."""


async def cos_de(peticio: Request, forma: type[Cos]) -> Cos:
    tipus = peticio.headers.get("content-type", "").partition(";")[0]
    if tipus.strip().lower() != "application/json":
        raise HTTPException(415, "Cal enviar JSON.")  # un formulari d'una altra web no ho pot fer
    try:
        return forma.model_validate_json(await peticio.body())
    except ValidationError as error:
        motiu = "La petició és buida, massa llarga o no té la forma que cal."
        raise HTTPException(422, motiu) from error


def agent_de(peticio: Request) -> Agent:
    usuari = usuari_de(peticio)
    proces = peticio.app.state
    return crear_agent(proces.client, proces.guarda, usuari, date.today(), conversa="principal")


async def preguntar(peticio: Request) -> Response:
    agent = await run_in_threadpool(agent_de, peticio)
    pregunta = await cos_de(peticio, Pregunta)
    await run_in_threadpool(exigir_res_pendent, agent)
    return await emetre(agent.en_preguntar(pregunta.text))


def exigir_res_pendent(agent: Agent) -> None:
    """Una pregunta nova descarta l'acció pendent, i qui escriu «sí» no vol pas això."""
    if descriure(agent)["pendent"]:
        raise HTTPException(409, "Abans de continuar, prem Aprova o Rebutja.")


async def decidir(peticio: Request) -> Response:
    agent = await run_in_threadpool(agent_de, peticio)
    decisio = await cos_de(peticio, Decisio)
    return await emetre(agent.en_decidir(decisio.id, aprovada=decisio.aprovada))


async def continuar(peticio: Request) -> Response:
    agent = await run_in_threadpool(agent_de, peticio)
    await cos_de(peticio, Buit)
    return await emetre(agent.en_continuar())


def estat(peticio: Request) -> Response:
    agent = agent_de(peticio)
    capcalera = {"usuari": agent.sessio.usuari, "respon": qui_respon(agent.client), "sales": SALES}
    return JSONResponse(capcalera | descriure(agent))


def pagina(peticio: Request, codi: int = 200) -> Response:
    sense_marcs = {"X-Frame-Options": "DENY"}  # que cap altra web no et faci prémer Aprova
    return HTMLResponse(PAGINA.read_bytes(), codi, sense_marcs)


def entrar(peticio: Request) -> Response:
    if obrir_sessio(peticio, peticio.path_params["testimoni"]):
        return RedirectResponse("/")
    return pagina(peticio, 401)


async def sortir(peticio: Request) -> Response:
    await run_in_threadpool(usuari_de, peticio)
    await cos_de(peticio, Buit)
    await run_in_threadpool(tancar_sessio, peticio)
    return Response()


def disculpar(peticio: Request, error: Exception) -> Response:
    return PlainTextResponse(DISCULPA, 500)  # uvicorn ja n'anota la causa


RUTES = [
    Route("/", pagina),
    Route("/entrar/{testimoni}", entrar),
    Route("/sortir", sortir, methods=["POST"]),
    Route("/estat", estat),
    Route("/preguntar", preguntar, methods=["POST"]),
    Route("/decidir", decidir, methods=["POST"]),
    Route("/continuar", continuar, methods=["POST"]),
]


def crear_app() -> Starlette:
    """uvicorn la crida un cop a cada procés."""
    secret = llegir_secret()
    auditoria = Path(variable("SALES_AUDITORIA"), f"auditoria-{os.getpid()}.jsonl")
    guarda = crear_guarda(variable("SALES_API"), variable("SALES_MAGATZEM"), auditoria)

    app = Starlette(routes=RUTES, exception_handlers={500: disculpar}, max_body_size=20_000)
    app.add_middleware(SessionMiddleware, secret, max_age=DURADA_SESSIO, same_site="strict")
    app.state.client = crear_client()
    app.state.guarda = guarda
    app.state.enllacos = Enllacos(secret)
    app.state.gastats = Gastats(guarda.magatzem)
    return app
