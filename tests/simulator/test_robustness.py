"""Whatever arrives, the answer is a reply or a clean error, and nothing outside is touched."""

import copy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import httpx2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from simulator.wire import (
    QUESTION,
    URL,
    assistant,
    body,
    call,
    error_of,
    post,
    result,
    schema,
    sdk,
    system,
    text,
    tool,
    user,
)

from docubot.simulator import Simulator

WORDS = "type text tool_use tool_result thinking object array string integer user assistant system"
WORDS += " any auto none enum const items properties required anyOf $ref $defs # pattern ( minimum"
words = st.sampled_from(WORDS.split()) | st.text(max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
FIELDS = schema(
    city={"type": "string", "pattern": "^[A-Z]"},
    days={"type": "array", "items": {"type": "integer"}},
    unit={"anyOf": [{"enum": ["c", "f"]}, {"$ref": "#/$defs/none"}]},
) | {"required": ["city", "days"], "$defs": {"none": {"type": "null"}}}
HISTORY = [QUESTION, assistant(text("Hm."), call()), user(result(content=[text('{"sky": 1}')]))]
VALID = [
    body(tools=[tool(input_schema=FIELDS)], tool_choice={"type": "any"}, stream=True),
    body(
        tools=[tool(input_schema=FIELDS, strict=True, input_examples=[{"city": "Vic", "days": []}])]
    ),
    body(output_config={"format": {"type": "json_schema", "schema": FIELDS}}, system=[text("Hi")]),
    body(
        *HISTORY, system("Hi"), tools=[tool()], thinking={"type": "adaptive"}, stop_sequences=["."]
    ),
]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw):
    payload = copy.deepcopy(draw(st.sampled_from(VALID)))
    parent, key = draw(st.sampled_from(list(places(payload))))
    match draw(st.sampled_from(["replace", "remove", "add"])):
        case "remove":
            del parent[key]
        case "add" if isinstance(parent, dict):
            parent[draw(words)] = draw(values)
        case _:
            parent[key] = draw(values)
    return payload


def send(content, simulator=None):
    request = httpx2.Request("POST", f"{URL}/v1/messages", content=content)
    return (simulator or Simulator(["Fine."]))(request)


@pytest.mark.parametrize("payload", VALID)
def test_the_undamaged_requests_are_valid(payload):
    assert post(payload, Simulator()).status_code == 200


@settings(
    max_examples=500, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.one_of(values, damaged(), damaged(), damaged()))
def test_any_json_gets_a_reply_or_a_clean_error(payload):
    response = send(json.dumps(payload), Simulator(variant="thinking,preamble,parallel"))
    assert response.status_code in (200, 400, 404), response.text


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"[" * 100_000, b'"\\ud800"', b"NaN"])
def test_what_is_not_json(content):
    assert error_of(send(content)).startswith("400 The request body is not valid JSON")


def test_a_request_that_is_too_large():
    assert send(b" " * 32_000_001).json()["error"]["type"] == "request_too_large"


def test_a_schema_that_is_its_own_reference():
    endless = {"type": "object", "$ref": "#"}
    request = body(
        tools=[tool(input_schema=endless, input_examples=[{}])], tool_choice={"type": "any"}
    )
    assert post(request, Simulator()).status_code in (200, 400)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            http.visits.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.visits = []
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield http
        http.shutdown()


def test_a_schema_never_reaches_a_host_or_a_file(server, tmp_path):
    file = tmp_path / "city.json"
    file.write_text('{"const": "secret"}', encoding="utf-8")
    for address in (f"http://127.0.0.1:{server.server_port}/city.json", file.as_uri()):
        referring = schema(city={"$ref": address}) | {"required": ["city"]}
        examples = tool(input_schema=referring, input_examples=[{"city": "secret"}])
        assert "JSON schema is invalid" in error_of(post(body(tools=[examples])))
        for input_schema in (referring, schema() | {"$schema": address}):
            request = body(tools=[tool(input_schema=input_schema)], tool_choice={"type": "any"})
            response = post(request, Simulator())
            assert response.status_code == 200
            assert "secret" not in response.text
    assert server.visits == []


@pytest.mark.parametrize(
    ("payload", "feature"),
    [
        (body(thread={"type": "create"}), "thread"),
        (body(mcp_servers=[]), "mcp_servers"),
        (body(*HISTORY[:2], user(result(status="running"))), "running"),
        (body(QUESTION, assistant({"type": "mcp_tool_use"})), "mcp_tool_use"),
        (body(tools=[{"type": "bash_20250124", "name": "bash"}]), "bash"),
        (body(tools=[{"type": "tool_search_tool_regex"}]), "regex"),
        (body(*HISTORY[:2], user(result(content=[{"type": "tool_reference"}]))), "tool_reference"),
    ],
)
def test_a_lacking_feature_is_not_passed_off_as_an_api_error(payload, feature):
    error = post(payload).json()["error"]
    assert error["type"] == "simulator_lacks_feature"
    assert error["message"].startswith("[Simulador del curs, no l'API de Claude]")
    assert feature in error["message"]


def test_a_lacking_endpoint():
    with pytest.raises(anthropic.BadRequestError, match="no té aquesta funció: GET /v1/models"):
        sdk().models.list()


def test_a_bug_is_named_and_not_retried(decides):
    asked = decides({"no": "type"})
    with pytest.raises(anthropic.APIStatusError, match="Error intern del simulador.*KeyError"):
        sdk(max_retries=2).messages.create(**body())
    assert len(asked) == 1
