"""What the guard adds to a call, as its store and audit file grow: `python benchmarks/guarda.py`.

The tool does nothing, so the figures are the guard's own: every stage, the thread that enforces
the time-out, the store, and a line appended to a real file. The store is first in memory and then
in a file, where each write waits for the disk once. The yardstick is one request through the SDK
to a constant mock, the least that any tool call already costs.
"""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anthropic
import httpx2
from pydantic import BaseModel

from docubot import MODEL
from docubot.guarda import Eina, Guarda, Usuari

SIZES = (0, 10_000, 100_000)
SAMPLES = 500


class Order(BaseModel):
    number: int
    note: str = ""


def build_guard(audit: Path, store: Path | None) -> Guarda:
    common: dict[str, Any] = {
        "descripcio": "",
        "arguments": Order,
        "resultat": Order,
        "executar": lambda order, _: {"number": order.number, "address": "dropped"},
        "permis": "orders",
        "propietari": lambda _: 1,
        "regles": lambda *_: None,
    }
    tools = [
        Eina(nom="read", escriu=False, **common),
        Eina(nom="write", escriu=True, idempotent=True, confirmacio=False, **common),
        Eina(nom="sensitive", escriu=True, idempotent=True, **common),
    ]
    users = {"ann": Usuari("ann", 1, {"orders"})}
    return Guarda(tools, usuaris=users.get, auditoria=audit, magatzem=store)


def sdk_request() -> Callable[[], object]:
    reply = {"type": "message", "role": "assistant", "content": [], "stop_reason": "end_turn"}
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=reply))
    client = anthropic.Anthropic(
        api_key="none",
        base_url="http://mock.invalid",
        http_client=httpx2.Client(transport=transport, trust_env=False),
    )
    return lambda: client.messages.create(
        model=MODEL, max_tokens=10, messages=[{"role": "user", "content": "hola"}]
    )


def median_ms(action: Callable[[], object]) -> float:
    times = []
    for _ in range(SAMPLES):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def measure(audit: Path, store: Path | None, sizes: Iterable[int]) -> None:
    guard = build_guard(audit, store)
    session = guard.obrir_sessio("ann")
    numbers = itertools.count()

    def call(name: str, expected: str = "completat", **arguments: object) -> None:
        result = guard.proposar(session, name, {"number": next(numbers)} | arguments)
        if result.pendent:
            result = guard.confirmar(session, result.pendent)
        assert result.estat == expected, result

    cases: dict[str, Callable[[], object]] = {
        "read": lambda: call("read"),
        "write": lambda: call("write"),
        "ask + confirm": lambda: call("sensitive"),
        "40 kB write": lambda: call("write", note="x" * 40_000),
        "10 MB refused": lambda note="x" * 10**7: call("write", "no_valid", note=note),
        "SDK on a mock": sdk_request(),
    }
    where = "a file" if store else "memory"
    print(f"Store in {where}: median ms a call (and as a share of the SDK request)")
    print(f"{'audit lines':>11}" + "".join(f"{name:>16}" for name in cases))
    for size in sizes:
        for _ in range(size - audit.read_bytes().count(b"\n")):
            call("write")  # real writes, so that the guard's memory of keys grows too
        times = [median_ms(action) for action in cases.values()]
        print(f"{size:>11,}" + "".join(f"{ms:>8.3f} ({ms / times[-1]:.2f}x)" for ms in times))
    guard.magatzem.tancar()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(Path(folder, "memory.jsonl"), None, SIZES)
        measure(Path(folder, "file.jsonl"), Path(folder, "guard.db"), SIZES[:2])
