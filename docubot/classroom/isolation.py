"""Runs a student's code with nobody watching, in the same world on every machine."""

import io
import logging
import os
import sys
import threading
import time
import warnings
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FunctionType
from typing import Any, NoReturn
from unittest.mock import patch

import anthropic
import httpx2

from docubot import nubelia
from docubot.client import MODEL, MODEL_DEL_CURS, crear_client
from docubot.simulator import Simulator

Namespace = dict[str, Any]

SETTINGS = ("ANTHROPIC_", "DOCUBOT_VARIANT")
CONTAINERS = (dict, list, set, defaultdict, Counter, OrderedDict)
FROM_THE_SHELL = {"In", "Out", "_", "__", "___", "_ih", "_oh", "_dh", "__builtins__"}


class Sink(io.TextIOWrapper):
    """A standard stream that keeps nothing, so that printing in a loop fills no memory."""

    def __init__(self, count: Callable[[int], None]) -> None:
        super().__init__(io.BytesIO(), encoding="utf-8")
        self._count = count

    def write(self, text: str) -> int:
        self._count(len(text))
        return len(text)


def running_shell() -> Any:
    """The IPython shell, if this runs in one. Importing IPython to ask would be slow."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def ignore(*args: object, **options: object) -> None:
    pass


@contextmanager
def unattended(
    namespace: Namespace,
    refuse_input: Callable[..., NoReturn],
    count_output: Callable[[int], None] = ignore,
    longest_sleep: float = 0,
) -> Iterator[None]:
    """No keyboard, no screen, and no waiting for the student's own back-off."""
    real_sleep, threads = time.sleep, threading.active_count()

    def sleep(seconds: float) -> None:
        # With a thread of its own alive, the notebook may be waiting for that one's work.
        idle = sys._getframe(1).f_globals is namespace and threading.active_count() <= threads
        real_sleep(min(seconds, longest_sleep) if idle else seconds)

    def rebind(old: object, new: object) -> None:  # after `from time import sleep`
        namespace.update({name: new for name, value in namespace.items() if value is old})

    out, err = Sink(count_output), Sink(count_output)
    with (
        patch.multiple(sys, breakpointhook=ignore, stdin=io.StringIO(), stdout=out, stderr=err),
        patch("builtins.input", refuse_input),
        patch("getpass.getpass", refuse_input),
        patch("time.sleep", sleep),
    ):
        rebind(real_sleep, sleep)
        try:
            yield
        finally:
            rebind(sleep, real_sleep)


@contextmanager
def simulated(faults: list[str]) -> Iterator[None]:
    """No settings, no network and no noise. The simulator's own failures go to `faults`."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(SETTINGS)}
    environment |= {"DOCUBOT_BACKEND": "simulador", "ANTHROPIC_API_KEY": "sense-clau"}
    with (
        patch.dict(os.environ, environment, clear=True),
        # Every client, however and whenever it was built, reaches the network through these.
        patch.object(httpx2.HTTPTransport, "handle_request", _simulate),
        patch.object(httpx2.AsyncHTTPTransport, "handle_async_request", _simulate_async),
        patch("docubot.client.Simulator", partial(_simulator, faults)),
        warnings.catch_warnings(action="ignore"),
        ExitStack() as stack,
    ):
        if shell := running_shell():
            silent = patch.multiple(shell.display_pub, publish=ignore, clear_output=ignore)
            stack.enter_context(silent)
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        yield


@contextmanager
def borrowed(namespace: Namespace, restore: Callable[[], None]) -> Iterator[None]:
    """For one check: fresh data, and stand-ins for what the notebook holds from outside."""
    try:
        for name, value in list(namespace.items()):
            if isinstance(value, anthropic.Anthropic):
                namespace[name] = crear_client()  # keeps its script and its log intact
        namespace.update(exit=sys.exit, quit=sys.exit)  # a kernel's own would shut it down
        with nubelia.dades_noves():
            yield
    finally:
        restore()


def snapshot(namespace: Namespace) -> Callable[[], None]:
    """A function that puts back the student's names, and what their containers hold now."""
    saved: list[tuple[Any, Any]] = [(namespace, namespace.copy())]
    seen = {id(namespace), id(sys.modules)}
    waiting = [value for name, value in namespace.items() if name not in FROM_THE_SHELL]
    while waiting:
        value = waiting.pop()
        kind = type(value)
        if kind in (str, int, float) or id(value) in seen:
            continue
        seen.add(id(value))
        if any(kind is container for container in CONTAINERS):
            saved.append((value, value.copy()))
            waiting += value.values() if isinstance(value, dict) else value
        elif kind is tuple:
            waiting += value
        elif kind is FunctionType and value.__globals__ is namespace:
            waiting += [value.__defaults__, value.__kwdefaults__]
        elif kind.__module__ == "__main__":
            waiting.append(getattr(value, "__dict__", None))

    def restore() -> None:
        for container, content in saved:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)

    return restore


def _simulator(faults: list[str], script: Any = None, **_: Any) -> Callable[..., httpx2.Response]:
    """One that accepts whatever model the student has configured, and owns up to its bugs."""
    simulator = Simulator(script, aliases={MODEL: MODEL_DEL_CURS})

    def answer(request: httpx2.Request) -> httpx2.Response:
        response = simulator(request)
        if "x-simulator-bug" in response.headers:
            faults.append(response.json()["error"]["message"])
        return response

    return answer


def _simulate(transport: object, request: httpx2.Request) -> httpx2.Response:
    return crear_client()._client.send(request)


async def _simulate_async(transport: object, request: httpx2.Request) -> httpx2.Response:
    answer = _simulate(transport, request)
    return httpx2.Response(answer.status_code, headers=answer.headers, content=answer.content)
