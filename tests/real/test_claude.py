"""Holds the simulator's rules against the real API. It costs money, so it needs a yes:

    CLAUDE_TEST_KEY=... python -m pytest tests/real/test_claude.py --pay

A failure means that the simulator, and so the course, says something that is no longer true.
"""

import os

import anthropic
import httpx2
import pytest
from loopback import serve
from simulator.test_rules import ACCEPTED, REJECTED
from simulator.wire import QUESTION, body, post, tool, user

from docubot.flux import crides_de, demanar_resposta, demanar_torn, text_de
from docubot.preus import cost
from docubot.simulator import Simulator

API = "https://api.anthropic.com"
REPLY_TOKENS = 2048
CASES = {f"accepts {name}": (payload, None) for name, payload in ACCEPTED.items()}
CASES |= {f"rejects {n}: {words}": (payload, words) for n, (payload, words) in enumerate(REJECTED)}
CASES["rejects an unknown model"] = (body(model="claude-none"), "model: claude-none")


def ceiling():
    """Dollars, if every request that should be accepted writes a long reply."""
    tokens = {name: len(str(payload)) for name, payload in ACCEPTED.items()}
    return sum(cost(ACCEPTED[name]["model"], n + 1000, REPLY_TOKENS) for name, n in tokens.items())


def sdk(url, key):
    return anthropic.Anthropic(api_key=key, base_url=url, timeout=120)


@pytest.fixture(scope="module")
def claude(request):
    # A variable of its own, so that a key which merely sits in the environment is never spent.
    if not (request.config.getoption("pay") and (key := os.environ.get("CLAUDE_TEST_KEY"))):
        pytest.skip(
            f"needs CLAUDE_TEST_KEY and --pay: {len(CASES)} requests, up to ${ceiling():.2f}"
        )
    return sdk(API, key)


def difference(client, payload, words):
    """How the server's verdict on a request differs from the simulator's, or None."""
    try:
        reply = client.post("/v1/messages", body=payload, cast_to=httpx2.Response)
        status, said = reply.status_code, ""
    except anthropic.APIStatusError as error:
        status, said = error.status_code, error.api_message or ""
    if status != (expected := post(payload).status_code):
        return f"status {status}, where the simulator gives {expected}: {said}"
    return f"the same status, worded differently: {said}" if words and words not in said else None


@pytest.mark.parametrize("name", CASES)
def test_the_api_agrees_with_the_simulator(claude, name):
    found = difference(claude, *CASES[name])
    if found and found.startswith("the same status"):
        pytest.xfail(found)  # Anthropic does not promise its wording
    assert found is None


def test_a_loop_can_be_ended_as_the_course_does(claude):
    messages, options = [QUESTION], {"model": body()["model"], "system": "Always use the tool."}
    calls = crides_de(demanar_torn(claude, messages, [tool()], **options))
    assert calls
    results = [{"type": "tool_result", "tool_use_id": c.id, "content": "sunny"} for c in calls]
    messages.append(user(*results))
    assert text_de(demanar_resposta(claude, messages, [tool()], **options)).strip()


@pytest.mark.parametrize(
    ("status", "message", "found"),
    [(None, "", None), (200, "", "status 200"), (400, "No.", "worded differently")],
)
def test_the_comparison_itself_on_a_loopback_server(status, message, found, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    other = httpx2.Response(status or 200, json={"error": {"message": message}})
    with serve((lambda _: other) if status else Simulator()) as (url, _):
        said = difference(sdk(url, "none"), *REJECTED[0])
    assert found in said if found else said is None
