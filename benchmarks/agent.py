"""The agent against the SDK's tool runner, and `docubot ask` against the bare SDK.

Both sides of a loop get the same ready-made replies from the same mock transport.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import anthropic
import httpx2
from pydantic import BaseModel

from docubot.agent import Agent
from docubot.client import MODEL
from docubot.flux import MAX_TOKENS
from docubot.guarda import Eina, Guarda, Usuari
from docubot.prompts import SYSTEM_DOCUBOT_EINES as SYSTEM

SLOW_READ = 0.1  # seconds
QUESTION = "el meu projecte Atlas supera el límit de tasques del meu pla?"
BARE_SDK = """
import sys, anthropic, httpx2
reply = httpx2.Response(200, content=sys.argv[1], headers={"content-type": "application/json"})
http = httpx2.Client(transport=httpx2.MockTransport(lambda request: reply), trust_env=False)
client = anthropic.Anthropic(api_key="none", base_url="http://mock.invalid", http_client=http)
messages = [{"role": "user", "content": "?"}]
print(client.messages.create(model=sys.argv[2], max_tokens=99, messages=messages).content[0].text)
"""


class Project(BaseModel):
    nom: str


def reply(step: int, calls: int) -> str:
    content = [
        {"type": "tool_use", "id": f"toolu_{step}_{n}", "name": "read", "input": {"nom": "Atlas"}}
        for n in range(calls)
    ]
    message = {
        "id": f"msg_{step}",
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": content or [{"type": "text", "text": "Fet."}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    return json.dumps(message)


def loops(steps: int, calls: int, delay: float) -> tuple[Callable[[], None], Callable[[], None]]:
    replies = [*(reply(step, calls) for step in range(steps)), reply(steps, 0)]
    left: list[str] = []
    reads: list[str] = []

    def respond(request: httpx2.Request) -> httpx2.Response:
        headers = {"content-type": "application/json"}
        return httpx2.Response(200, content=left.pop(), headers=headers)

    def read(nom: str) -> str:
        """Reads a project."""
        if delay:
            time.sleep(delay)
        reads.append(nom)
        return json.dumps({"nom": nom})

    http = httpx2.Client(transport=httpx2.MockTransport(respond), trust_env=False)
    client = anthropic.Anthropic(
        api_key="none", base_url="http://mock.invalid", http_client=http, open_telemetry=False
    )
    runner_tool = anthropic.beta_tool(read)
    tool = Eina(
        nom="read",
        descripcio="Reads a project.",
        arguments=Project,
        resultat=Project,
        executar=lambda arguments, _: json.loads(read(arguments.nom)),
        permis="read",
        propietari=None,
        escriu=False,
    )
    guard = Guarda([tool], usuaris=lambda id: Usuari(id, 1, {"read"}), auditoria=None)

    def ours() -> None:
        session = guard.obrir_sessio("anna")
        Agent(client, guard, session, max_passos=steps + 1, system=SYSTEM).preguntar("?")

    def runner() -> None:
        client.beta.messages.tool_runner(
            model=MODEL,
            max_tokens=MAX_TOKENS,
            system=SYSTEM,
            tools=[runner_tool],
            messages=[{"role": "user", "content": "?"}],
            thread=False,
        ).until_done()

    def whole(loop: Callable[[], None]) -> Callable[[], None]:
        def run() -> None:
            left[:], reads[:] = reversed(replies), []
            loop()
            if left or len(reads) != steps * calls:
                raise RuntimeError(f"{loop.__name__} skipped a part of the work")

        return run

    return whole(ours), whole(runner)


def process(*arguments: str) -> Callable[[], object]:
    env = {k: v for k, v in os.environ.items() if not k.startswith(("ANTHROPIC_", "DOCUBOT_"))}
    env["DOCUBOT_BACKEND"] = "simulador"
    command = [sys.executable, *arguments]
    return lambda: subprocess.run(command, env=env, check=True, capture_output=True)


def compare(name: str, ours: Callable[[], object], peer: Callable[[], object], runs: int) -> None:
    times: list[list[float]] = [[], []]
    for _ in range(1 + runs):  # interleaved, so that a busy moment hits both; the first warms up
        for side, function in zip(times, (ours, peer), strict=True):
            start = time.perf_counter()
            function()
            side.append(1000 * (time.perf_counter() - start))
    mine, theirs = (median(side[1:]) for side in times)
    print(f"{name:<34}{mine:>10.1f}{theirs:>10.1f}{mine / theirs:>11.2f}", flush=True)


if __name__ == "__main__":
    print(f"{'median':<34}{'ours ms':>10}{'peer ms':>10}{'ours/peer':>11}")
    for steps, runs in [(1, 200), (10, 40), (100, 5)]:
        compare(f"{steps} steps / tool_runner", *loops(steps, 1, 0), runs)
    compare("8 reads of 100 ms / tool_runner", *loops(1, 8, SLOW_READ), 5)
    ask, bare = (
        process("-m", "docubot", "ask", QUESTION),
        process("-c", BARE_SDK, reply(0, 0), MODEL),
    )
    compare("docubot ask / bare SDK", ask, bare, 7)
