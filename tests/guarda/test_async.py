"""`async def` tools and hooks, from plain code, from a running loop and from a handler."""

import asyncio
import sys
import threading
from contextvars import ContextVar

import pytest
from guarda.bank import Bank, tool

from docubot.guarda import Guarda, NoValid, Usuari, sense_bloquejar

REQUEST = ContextVar("request", default=None)


class AsyncBank:
    def __init__(self):
        self.seen = []
        hooks = {"propietari": "acme", "regles": None, "resum": "Pay.", "executar": {"euros": 1}}
        pay = tool(**{name: self.hook(name, v) for name, v in hooks.items()}, confirmacio=True)
        users = self.hook("usuaris", Usuari("ann", "acme", {"pay"}))
        self.guard = Guarda([pay], usuaris=users, auditoria=None)

    def hook(self, name, value):
        async def run(*_):
            await asyncio.sleep(0)
            self.seen.append((name, asyncio.get_running_loop(), REQUEST.get()))
            return value

        return run

    def pay(self):
        session = self.guard.obrir_sessio("ann")
        pending = self.guard.proposar(session, "pay", {"euros": 1}).pendent
        assert pending.resum == "Pay."
        assert self.guard.confirmar(session, pending).dades == {"euros": 1}
        assert len({name for name, *_ in self.seen}) == 5
        [where] = {(loop, request) for _, loop, request in self.seen}
        return where


def test_plain_code_and_a_notebook_cell_share_one_background_loop():
    async def cell():
        return AsyncBank().pay()

    assert AsyncBank().pay() == asyncio.run(cell())


def test_a_handlers_tools_run_on_its_loop_and_see_its_context():
    async def handler(request):
        REQUEST.set(request)
        assert await sense_bloquejar(AsyncBank().pay) == (asyncio.get_running_loop(), request)

    async def server():
        await asyncio.gather(*map(handler, range(50)))

    asyncio.run(server())


def test_a_tool_can_use_the_loops_threads_however_many_handlers_wait():
    async def server():
        everyone = asyncio.Barrier(64)

        async def read(payment, _):
            await everyone.wait()
            return await asyncio.to_thread(dict, euros=payment.euros)

        bank = Bank(executar=read, escriu=False, temps_limit=60, intents=1)
        return await asyncio.gather(*(sense_bloquejar(bank.propose) for _ in range(64)))

    assert {result.estat for result in asyncio.run(server())} == {"completat"}


def test_a_cancelled_handler_leaves_its_write_finished_and_stored():
    async def server():
        started, go, runs = asyncio.Event(), asyncio.Event(), []

        async def pay(payment, _):
            started.set()
            await go.wait()
            runs.append(payment)
            return payment

        bank = Bank(executar=pay, temps_limit=60)
        handler = asyncio.create_task(sense_bloquejar(bank.propose, id_crida="t"))
        await started.wait()
        handler.cancel()
        go.set()
        return (await sense_bloquejar(bank.propose, id_crida="t")).estat, len(runs)

    assert asyncio.run(server()) == ("completat", 1)


def test_a_slow_async_write_is_cancelled_and_unknown():
    ended = threading.Event()

    async def hang(*_):
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    assert Bank(executar=hang, temps_limit=0.01).propose().estat == "desconegut"
    assert ended.wait(60)


@pytest.mark.parametrize("hook", ["regles", "executar"])
def test_an_async_refusal_refuses(hook):
    async def refuse(*_):
        raise NoValid("No funds.")

    assert Bank(**{hook: refuse}).propose().missatge == "No funds."


def test_an_async_exit_stops_neither_the_program_nor_later_tools():
    async def leave(*_):
        sys.exit(1)

    assert Bank(executar=leave, escriu=False).propose().estat == "no_disponible"
    AsyncBank().pay()
