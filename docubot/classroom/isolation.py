"""Makes a check see the same world on every machine, and leave the student's as it was."""

import builtins
import getpass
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

import anthropic
import httpx2
from pytest import MonkeyPatch

from docubot import nubelia
from docubot.classroom.watchdog import Stopped
from docubot.client import MODEL, MODEL_DEL_CURS, crear_client
from docubot.errors import ErrorDocuBot
from docubot.simulator import Simulator

Namespace = dict[str, Any]

SETTINGS = ("ANTHROPIC_", "DOCUBOT_VARIANT", "PYTEST_")
SIMULATOR_BUG = "Error intern del simulador"
CONTAINERS = (dict, list, set, defaultdict, Counter, OrderedDict)
FROM_THE_SHELL = {"In", "Out", "_", "__", "___", "_ih", "_oh", "_dh", "__builtins__"}

_in_use = threading.Lock()


class Sink(io.StringIO):
    """Keeps nothing, so that printing in a loop fills no memory."""

    def write(self, text: str) -> int:
        return len(text)


def running_shell() -> Any:
    """The IPython shell, if this runs in one. Importing IPython to ask would be slow."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


@contextmanager
def sealed() -> Iterator[list[str]]:
    """For a whole run of checks: no settings, no network, no keyboard and no output.

    Yields a list of the simulator's own failures, which must not cost the student any points.
    """
    faults: list[str] = []
    if not _in_use.acquire(blocking=False):
        raise ErrorDocuBot("Ja hi ha una comprovació en marxa: treu `comprovar` de la funció.")
    with ExitStack() as stack:
        stack.callback(_in_use.release)
        patch = stack.enter_context(MonkeyPatch.context())
        for name in [name for name in os.environ if name.startswith(SETTINGS)]:
            patch.delenv(name)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.setenv("PYTEST_CURRENT_TEST", "")  # pytest removes it, even from an outer run
        patch.setenv("DOCUBOT_BACKEND", "simulador")
        patch.setenv("ANTHROPIC_API_KEY", "sense-clau")
        # Every client, however and whenever it was built, reaches the network through these.
        patch.setattr(httpx2.HTTPTransport, "handle_request", _simulate)
        patch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", _simulate_async)
        patch.setattr("docubot.client.Simulator", partial(_simulator, faults))

        patch.setattr(builtins, "input", _refuse_input)
        patch.setattr(getpass, "getpass", _refuse_input)
        patch.setattr(sys, "breakpointhook", lambda *args, **options: None)
        patch.setattr(sys, "stdin", io.StringIO())
        patch.setattr(time, "sleep", _sleep)

        patch.setattr(sys, "stdout", Sink())
        patch.setattr(sys, "stderr", Sink())
        if shell := running_shell():
            for method in ("publish", "clear_output"):
                patch.setattr(shell.display_pub, method, lambda *args, **options: None)
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        yield faults


@contextmanager
def borrowed(namespace: Namespace, restore: Callable[[], None]) -> Iterator[None]:
    """For one check: fresh data, and stand-ins for what the notebook holds from outside."""
    try:
        for name, value in list(namespace.items()):
            if isinstance(value, anthropic.Anthropic):
                namespace[name] = crear_client()  # keeps its script and its log intact
            elif value is _real_sleep:
                namespace[name] = _sleep
        namespace.update(exit=sys.exit, quit=sys.exit)  # a kernel's own would shut it down
        with nubelia.dades_noves():
            yield
    finally:
        restore()


def snapshot(namespace: Namespace) -> Callable[[], None]:
    """A function that puts back the student's names, and what their containers hold now."""
    saved: dict[int, tuple[Any, Any]] = {id(namespace): (namespace, namespace.copy())}
    seen = {id(namespace), id(sys.modules)}
    waiting = [value for name, value in namespace.items() if name not in FROM_THE_SHELL]
    while waiting:
        value = waiting.pop()
        kind = type(value)
        if kind in (str, int, float) or id(value) in seen:
            continue
        seen.add(id(value))
        if kind in CONTAINERS:
            saved[id(value)] = (value, value.copy())
            waiting += value.values() if isinstance(value, dict) else value
        elif kind is tuple:
            waiting += value
        elif kind is FunctionType and value.__globals__ is namespace:
            waiting += [value.__defaults__, value.__kwdefaults__]
        elif kind.__module__ == "__main__":
            waiting.append(getattr(value, "__dict__", None))

    def restore() -> None:
        for container, content in saved.values():
            if isinstance(container, list):
                container[:] = content
            else:
                container.clear()
                container.update(content)

    return restore


def _simulator(faults: list[str], script: Any = None, **_: Any) -> Callable[..., httpx2.Response]:
    """One that accepts whatever model the student has configured, and owns up to its bugs."""
    simulator = Simulator(script, aliases={MODEL: MODEL_DEL_CURS})

    def answer(request: httpx2.Request) -> httpx2.Response:
        response = simulator(request)
        if response.is_error and SIMULATOR_BUG in response.text:
            faults.append(response.json()["error"]["message"])
        return response

    return answer


def _simulate(transport: object, request: httpx2.Request) -> httpx2.Response:
    return crear_client()._client.send(request)


async def _simulate_async(transport: object, request: httpx2.Request) -> httpx2.Response:
    answer = _simulate(transport, request)
    return httpx2.Response(answer.status_code, headers=answer.headers, content=answer.content)


def _refuse_input(*args: object, **options: object) -> NoReturn:
    raise Stopped(
        "crida `input()`, i mentre es comprova no hi ha ningú per respondre. "
        "Les dades han d'arribar pels paràmetres"
    )


_real_sleep = time.sleep


def _sleep(seconds: float) -> None:
    """The student's own waits are skipped: a back-off is instant, and a loop of them shows up."""
    if sys._getframe(1).f_globals.get("__name__") != "__main__":
        _real_sleep(seconds)
