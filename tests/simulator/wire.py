"""Short ways to write requests, and to send them raw or through the SDK."""

import anthropic
import httpx2

from docubot.simulator import Simulator

HAIKU = "claude-haiku-5-5"
OLD = "claude-haiku-4-5"
URL = "http://simulador.invalid"


def user(*content):
    return {"role": "user", "content": _content(content)}


def assistant(*content):
    return {"role": "assistant", "content": _content(content)}


def system(words):
    return {"role": "system", "content": words}


def _content(parts):
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else list(parts)


def text(words):
    return {"type": "text", "text": words}


def proposal(**fields):
    return {"type": "tool_use", "name": "get_weather", "input": {"city": "Girona"}} | fields


def call(id="a", **fields):
    return proposal(id=id, **fields)


def result(id="a", **fields):
    return {"type": "tool_result", "tool_use_id": id, "content": "sunny"} | fields


def schema(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


def tool(name="get_weather", **fields):
    city = schema(city={"type": "string", "description": "City name"}) | {"required": ["city"]}
    about = "Get the current weather in a city."
    return {"name": name, "description": about, "input_schema": city} | fields


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


QUESTION = user("What is the weather in Girona?")


def body(*messages, **fields):
    return {"model": HAIKU, "max_tokens": 2048, "messages": list(messages or [QUESTION])} | fields


def post(payload, simulator=None, **headers):
    request = httpx2.Request("POST", f"{URL}/v1/messages", json=payload, headers=headers)
    return (simulator or Simulator(["Fine."]))(request)


def error_of(response):
    """The status and the message, as one string."""
    return f"{response.status_code} {response.json().get('error', {}).get('message', '')}".strip()


def sdk(script=None, max_retries=0, **options):
    transport = httpx2.MockTransport(Simulator(script, **options))
    return anthropic.Anthropic(
        api_key="none",
        base_url=URL,
        max_retries=max_retries,
        open_telemetry=False,
        http_client=httpx2.Client(transport=transport, trust_env=False),
        _strict_response_validation=True,
    )


def kinds(reply):
    return [block.type for block in reply.content]
