"""A domain that is not Nubelia's, whose writes are lines in a file that any process can count.

Its model is a function of the request, so that every process gets the same turns.
"""

import json
import os
import sys
import threading

import anthropic
import httpx2
from pydantic import BaseModel

from docubot.agent import Agent, Conflicte
from docubot.guarda import Eina, Guarda, Usuari

PSYCOPG_STATEMENTS = ("Connection.execute", "Connection.commit")


class Order(BaseModel):
    item: str


def model(request):
    messages = json.loads(request.content)["messages"]
    last = messages[-1]["content"]
    if isinstance(last, str) and " " in last:
        tool, item = last.split()
        block = {"type": "tool_use", "id": f"toolu_{item}", "name": tool, "input": {"item": item}}
    else:
        text = last if isinstance(last, str) else json.loads(last[0]["content"])["estat"]
        block = {"type": "text", "text": text}
    reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
    reply = {"type": "message", "role": "assistant", "content": [block], "stop_reason": reason}
    return httpx2.Response(200, json=reply)


http = httpx2.Client(transport=httpx2.MockTransport(model), trust_env=False)
CLIENT = anthropic.Anthropic(api_key="none", base_url="http://mock.invalid", http_client=http)


def written(folder):
    return (folder / "orders").read_text().split() if (folder / "orders").exists() else []


def open_guard(folder, limit=30):
    def write(order, context):
        with (folder / "orders").open("a") as file:
            file.write(f"{order.item}\n")
        return order

    common = {"arguments": Order, "resultat": Order, "executar": write, "propietari": None}
    common |= {"descripcio": "Orders.", "permis": "order", "escriu": True, "temps_limit": limit}
    tools = [Eina(nom="buy", **common), Eina(nom="note", confirmacio=False, **common)]
    users = lambda name: Usuari(name, name, {"order"})  # noqa: E731
    store = (folder / "url").read_text() if (folder / "url").exists() else folder / "store.db"
    return Guarda(tools, usuaris=users, auditoria=None, magatzem=store)


def agent(guard, conversation, user="anna"):
    return Agent(CLIENT, guard, guard.obrir_sessio(user), conversa=conversation)


def race(folder, barrier, moves, outcomes):
    guard = open_guard(folder)
    for conversation, method, argument in moves:
        barrier.wait(60)
        try:
            outcomes.put(getattr(agent(guard, conversation), method)(argument))
        except Conflicte:
            outcomes.put("conflict")


def die_at(folder, moment, question):
    """SIGKILL just before the n-th SQL statement or write of a question and its approval."""
    left = [float("inf")]

    def count(frame, event, function):
        in_c = event == "c_call" and function.__name__ in ("execute", "open")
        in_psycopg = event == "call" and frame.f_code.co_qualname in PSYCOPG_STATEMENTS
        if in_c or in_psycopg:
            left[0] -= 1
            if left[0] < 0:
                os.kill(os.getpid(), 9)

    threading.setprofile(count)  # before the guard starts the threads that it will reuse
    mine = agent(open_guard(folder, limit=0.2), "c")
    left[0] = moment
    sys.setprofile(count)
    mine.preguntar(question)
    if pending := mine.pendent:
        mine.confirmar(pending)
