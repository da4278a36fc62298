"""The simulator, policy included, against the bare SDK on a transport with a constant reply.

Run `python benchmarks/simulator.py`. Starts are median wall time; warm requests are mean CPU time.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice, product
from typing import Any

import anthropic
import httpx2

from docubot.simulator import Simulator

MODEL = "claude-haiku-5-5"
SIZES = [(20, 10), (100, 10), (1000, 10), (20, 100), (1000, 100)]  # messages, tools
REQUESTS = 100
STARTS = 7
VERBS = ["consultar", "llistar", "crear", "arxivar", "exportar"]
VERBS += ["esborrar", "compartir", "duplicar", "aprovar", "comentar"]
NOUNS = ["projecte", "pagament", "tiquet", "usuari", "equip"]
NOUNS += ["informe", "contracte", "pressupost", "document", "calendari"]
REPLY = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": MODEL,
    "content": [{"type": "tool_use", "id": "toolu_1", "name": "eina", "input": {"nom": "Atlas"}}],
    "stop_reason": "tool_use",
    "usage": {"input_tokens": 1, "output_tokens": 1},
}
BARE_START = f"""
import anthropic, httpx2
transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json={REPLY!r}))
http = httpx2.Client(transport=transport, trust_env=False)
client = anthropic.Anthropic(
    api_key="none", base_url="http://mock.invalid", http_client=http, open_telemetry=False
)
"""
# An empty script keeps this on the simulator, whatever back end the environment names.
OUR_START = "from docubot import crear_client; client = crear_client(guio=[])"


def make_tools(count: int) -> list[dict[str, Any]]:
    return [
        {
            "name": f"{verb}_{noun}",
            "description": (
                f"Permet {verb} un {noun} de l'usuari. Fes-la servir quan demani {verb} un {noun} "
                "que anomena. No la facis servir per a preguntes generals. Retorna'n l'estat."
            ),
            "input_schema": {
                "type": "object",
                "properties": {
                    "nom": {"type": "string", "description": f"Nom del {noun}."},
                    "detall": {"type": "string", "enum": ["breu", "complet"]},
                },
                "required": ["nom"],
            },
        }
        for noun, verb in islice(product(NOUNS, VERBS), count)
    ]


def question(number: int) -> dict[str, Any]:
    return {"role": "user", "content": f"Vull consultar el projecte Atlas{number}."}


def make_history(length: int, request: dict[str, Any]) -> list[dict[str, Any]]:
    """Rounds of question, call, result and answer. Every reply has a thinking block to verify."""
    call = {"type": "tool_use", "name": "consultar_projecte", "input": {"nom": "Atlas"}}
    thought = {"type": "thinking"}
    simulator = Simulator(cycle([[thought, call], [thought, "El projecte va bé."]]))
    data = json.dumps({"nom": "Atlas", "estat": "actiu", "tasques_obertes": 12, "pla": "Equip"})
    messages = [question(0)]
    while len(messages) <= length:
        body = request | {"messages": messages}
        reply = simulator(httpx2.Request("POST", "http://mock.invalid/v1/messages", json=body))
        content = reply.json()["content"]
        messages.append({"role": "assistant", "content": content})
        if call_id := content[-1].get("id"):
            result = {"type": "tool_result", "tool_use_id": call_id, "content": data}
            messages.append({"role": "user", "content": [result]})
        else:
            messages.append(question(len(messages)))
    return messages[:length]


def client_for(handler: Callable[[httpx2.Request], httpx2.Response]) -> anthropic.Anthropic:
    http = httpx2.Client(transport=httpx2.MockTransport(handler), trust_env=False)
    return anthropic.Anthropic(
        api_key="none", base_url="http://mock.invalid", http_client=http, open_telemetry=False
    )


def warm_request(messages: int, tools: int) -> tuple[float, float]:
    request: dict[str, Any] = {"model": MODEL, "max_tokens": 1024, "tools": make_tools(tools)}
    history = make_history(messages, request)
    clients = [client_for(lambda _: httpx2.Response(200, json=REPLY)), client_for(Simulator())]
    means = []
    for client in clients:
        request["messages"] = [*history, question(0)]
        client.messages.create(**request)
        start = time.process_time()
        for number in range(1, 1 + REQUESTS):  # a new question each time, so none is cached
            request["messages"] = [*history, question(number)]
            client.messages.create(**request)
        means.append((time.process_time() - start) * 1000 / REQUESTS)
    return means[0], means[1]


def first_answer() -> tuple[float, float]:
    request = {"model": MODEL, "max_tokens": 1024, "tools": make_tools(10)}
    ask = f"reply = client.messages.create(messages=[{question(0)!a}], **{request!a})"
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(STARTS):
        for start, measured in zip((BARE_START, OUR_START), times, strict=True):
            code = f"{start}\n{ask}\nassert reply.stop_reason == 'tool_use'"
            began = time.perf_counter()
            subprocess.run([sys.executable, "-c", code], check=True)
            measured.append((time.perf_counter() - began) * 1000)
    return statistics.median(times[0]), statistics.median(times[1])


def show(case: str, bare: float, ours: float) -> None:
    print(f"| {case} | {bare:.1f} | {ours:.1f} | {ours - bare:+.1f} | {ours / bare:.2f} |")


def main() -> None:
    print("| case | bare SDK, ms | simulator, ms | difference, ms | ratio |")
    print("| --- | ---: | ---: | ---: | ---: |")
    show("process start to first answer and exit", *first_answer())
    for size in SIZES:
        show(f"warm, {size[0]} messages, {size[1]} tools", *warm_request(*size))


if __name__ == "__main__":
    main()
