"""Pause for an approval, store, load and resume: the agent against pydantic-ai.

The course does not depend on the peer. Install it in a scratch environment:

    pip install -e . pytest "psycopg[binary]" "pydantic-ai-slim[anthropic]"
    python benchmarks/resume.py

Both get the same two replies from the same mock transport and keep their history in the same kind
of SQLite file, with one sync to disk before the write. The peer saves only at the pause and at the
end, and its agent and event loop are built once. Ours is built for each request and saves often.

With psycopg and PostgreSQL's server installed, the pair is also measured on a temporary server on
this machine, which does not sync to disk.
"""

import asyncio
import itertools
import json
import os
import sqlite3
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import anthropic
import httpx2
import pydantic_ai
from agent import Project, reply
from pydantic_ai.messages import ModelMessagesTypeAdapter
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from docubot.agent import Agent
from docubot.client import MODEL_DEL_CURS as MODEL
from docubot.guarda import Eina, Guarda, Usuari

RUNS = 60
HISTORIES = (2, 100)  # messages
SYSTEM = "You look after projects."
SMALL_TALK = "Tell me how the project is going, and what is left for this week. " * 3
CLIENT = {"api_key": "none", "base_url": "http://mock.invalid", "open_telemetry": False}
numbers = itertools.count()
writes: list[str] = []


def respond(request: httpx2.Request) -> httpx2.Response:
    last = json.loads(request.content)["messages"][-1]
    body = reply(next(numbers), calls=int("Do it." in str(last["content"])))
    return httpx2.Response(200, content=body, headers={"content-type": "application/json"})


def read(nom: str) -> dict[str, str]:
    """Writes a project."""  # the name is the one that `reply` calls
    writes.append(nom)
    return {"nom": nom}


def sync_client():
    http = httpx2.Client(transport=httpx2.MockTransport(respond), trust_env=False)
    return anthropic.Anthropic(http_client=http, **CLIENT)


def ours(folder: Path, url: str | None, history: int):
    tool = Eina(
        nom="read",
        descripcio="Writes a project.",
        arguments=Project,
        resultat=Project,
        executar=lambda arguments, _: read(arguments.nom),
        permis="write",
        propietari=None,
        escriu=True,
    )
    guard = Guarda(
        [tool],
        usuaris=lambda id: Usuari(id, 1, {"write"}),
        auditoria=folder / "audit.jsonl",
        magatzem=url or folder / "ours.db",
    )
    client = sync_client()

    def agent(user: str) -> Agent:
        session = guard.obrir_sessio(user)
        return Agent(client, guard, session, conversa="c", system=SYSTEM, model=MODEL)

    for _ in range(history // 2):
        agent("seed").preguntar(SMALL_TALK)

    def prepare(user: str) -> None:
        state = agent(user).estat
        state.messages = agent("seed").messages
        state.entrades = agent("seed").cronica()["entrades"]
        agent(user).arxiu.desar(state)

    def run(user: str) -> str:
        agent(user).preguntar("Do it.")
        resumed = agent(user)
        return resumed.confirmar(resumed.pendent)

    return prepare, run


def peer_store(folder: Path, url: str | None):
    """How the peer writes a history and reads it back."""
    if url:
        import psycopg

        db = psycopg.connect(url, autocommit=True)
    else:
        db = sqlite3.connect(folder / "peer.db", isolation_level=None)
        db.execute("PRAGMA journal_mode=WAL")
    db.execute("CREATE TABLE chats (id TEXT PRIMARY KEY, body BYTEA)")
    mark = "%s" if url else "?"
    upsert = "ON CONFLICT (id) DO UPDATE SET body = excluded.body"

    def save(user: str, messages, sync: str = "NORMAL") -> None:
        if not url:
            db.execute(f"PRAGMA synchronous={sync}")
        body = ModelMessagesTypeAdapter.dump_json(messages)
        db.execute(f"INSERT INTO chats VALUES ({mark}, {mark}) {upsert}", (user, body))

    def load(user: str):
        (body,) = db.execute(f"SELECT body FROM chats WHERE id = {mark}", (user,)).fetchone()
        return ModelMessagesTypeAdapter.validate_json(body)

    return save, load


def peer(folder: Path, url: str | None, history: int):
    http = httpx2.AsyncClient(transport=httpx2.MockTransport(respond), trust_env=False)
    client = anthropic.AsyncAnthropic(http_client=http, **CLIENT)
    agent = pydantic_ai.Agent(
        AnthropicModel(MODEL, provider=AnthropicProvider(anthropic_client=client)),
        instructions=SYSTEM,
        tools=[pydantic_ai.Tool(read, requires_approval=True)],
        output_type=[str, pydantic_ai.DeferredToolRequests],
        model_settings={"max_tokens": 4096},
    )
    wait = asyncio.new_event_loop().run_until_complete
    save, load = peer_store(folder, url)

    seed = []
    for _ in range(history // 2):
        seed = wait(agent.run(SMALL_TALK, message_history=seed)).all_messages()

    def run(user: str) -> str:
        paused = wait(agent.run("Do it.", message_history=load(user)))
        save(user, paused.all_messages(), sync="FULL")
        yes = pydantic_ai.DeferredToolResults(
            approvals={call.tool_call_id: True for call in paused.output.approvals}
        )
        done = wait(agent.run(message_history=load(user), deferred_tool_results=yes))
        save(user, done.all_messages())
        return done.output

    return lambda user: save(user, seed), run


def measure(history: int, url: str | None = None) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sides = [side(Path(folder), url, history) for side in (ours, peer)]
        times: list[list[float]] = [[], []]
        for number in range(1 + RUNS):  # interleaved, so that a busy moment hits both
            for side, (prepare, run) in zip(times, sides, strict=True):
                prepare(f"user{number}")
                writes.clear()
                start = time.perf_counter()
                answer = run(f"user{number}")
                side.append(1000 * (time.perf_counter() - start))
                if (answer, writes) != ("Fet.", ["Atlas"]):
                    raise RuntimeError("a side skipped a part of the work")
    mine, theirs = (median(side[1:]) for side in times)
    store = "PostgreSQL" if url else "SQLite"
    print(f"{store:<12}{history:>8}{mine:>10.1f}{theirs:>10.1f}{mine / theirs:>11.2f}", flush=True)


def measure_on_postgres() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import postgres

    if not postgres.programs():
        sys.exit("PostgreSQL's server is not installed.")
    with postgres.Server() as server:
        for history in HISTORIES:
            measure(history, server.new_database())


if __name__ == "__main__":
    os.environ["PYDANTIC_AI_NO_BANNER"] = "1"
    print(f"pydantic-ai {pydantic_ai.__version__}, median of {RUNS}")
    print(f"{'store':<12}{'messages':>8}{'ours ms':>10}{'peer ms':>10}{'ours/peer':>11}")
    for history in HISTORIES:
        measure(history)
    measure_on_postgres()
