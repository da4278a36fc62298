"""Tool search, citations, effort and the streaming of a call's arguments."""

import pytest
from simulator.wire import (
    QUESTION,
    assistant,
    body,
    call,
    error_of,
    kinds,
    post,
    proposal,
    result,
    schema,
    sdk,
    text,
    tool,
    user,
)

SEARCH = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
OTHERS = [
    {
        "name": f"stock_{n}",
        "description": "Counts boxes.",
        "input_schema": schema(),
        "defer_loading": True,
    }
    for n in range(50)
]
CATALOG = [SEARCH, *OTHERS, tool(defer_loading=True)]
MALFORMED = {
    "type": "tool_search_tool_result",
    "tool_use_id": "s",
    "content": {"tool_references": "x"},
}
SEARCHED = ["server_tool_use", "tool_search_tool_result"]


def passage(*texts, source="sky.md", enabled=True):
    found = {"type": "search_result", "source": source, "title": "Sky"}
    return found | {"content": [text(t) for t in texts], "citations": {"enabled": enabled}}


def reading(*parts, **fields):
    return body(QUESTION, assistant(call()), user(result(content=list(parts), **fields)))


def found_in(reply):
    return [reference.tool_name for reference in reply.content[1].content.tool_references]


def test_a_found_tool_is_called_and_stays_loaded():
    client = sdk(variant="thinking")
    reply = client.messages.create(**body(tools=CATALOG))
    assert kinds(reply) == [*SEARCHED, "thinking", "tool_use"] and reply.stop_reason == "tool_use"
    assert found_in(reply) == ["get_weather"] and reply.content[-1].input == {"city": "Girona"}
    history = [QUESTION, reply.to_param(), user(result(reply.content[-1].id)), assistant("Sunny.")]
    again = body(*history, user("What is the weather in Vic?"), tools=CATALOG)
    assert kinds(client.messages.create(**again)) == ["thinking", "tool_use"]


def test_the_policy_sees_only_loaded_tools_and_five_at_most_are_found(decides):
    asked = decides(text("Fine."))
    reply = sdk().messages.create(**body(user("How many boxes?"), tools=[*CATALOG, tool("up")]))
    assert found_in(reply) == [f"stock_{n}" for n in range(5)]
    assert [[t["name"] for t in r["tools"]] for r, _ in asked] == [["up"], ["up", *found_in(reply)]]
    assert "tool_search" not in str([request["messages"] for request, _ in asked])


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [SEARCH, *OTHERS, tool()]},
        {"tools": [tool("up", description="Adds."), tool(defer_loading=True)]},
        {"tools": CATALOG, "tool_choice": {"type": "none"}},
        {"tools": CATALOG, "tool_choice": {"type": "tool", "name": "get_weather"}},
    ],
)
def test_there_is_no_search_where_none_is_needed_or_allowed(fields):
    assert "server_tool_use" not in kinds(sdk().messages.create(**body(**fields)))


def test_only_found_tools_cost_tokens_and_the_cache_survives_them():
    client, system = sdk(), [text("Be brief. " * 200) | {"cache_control": {"type": "ephemeral"}}]
    nothing = client.messages.create(**body(user("Zzzz?"), tools=[SEARCH], system=system))
    weather = client.messages.create(**body(tools=CATALOG, system=system))
    assert found_in(nothing) == []
    assert weather.usage.cache_read_input_tokens == nothing.usage.cache_creation_input_tokens > 0
    assert 50 < weather.usage.input_tokens - nothing.usage.input_tokens < 150


def test_a_found_tool_must_stay_in_the_request():
    reply = sdk().messages.create(**body(tools=CATALOG))
    turn = assistant(*[block.to_dict() for block in reply.content])
    payload = body(QUESTION, turn, user(result(reply.content[-1].id)), tools=CATALOG[:-1])
    assert "400 Tool reference 'get_weather' not found" in error_of(post(payload))


def test_a_quoted_sentence_cites_its_whole_block_and_can_be_sent_back():
    request = reading(passage("Fog."), passage("It is dry.", "It rains. It snows.", source="b.md"))
    client = sdk(["Look: It snows. It is dry. Foggy.", "Fine."])
    reply = client.messages.create(**request)
    assert [block.text for block in reply.content] == [
        "Look:",
        " It snows. ",
        "It is dry. ",
        "Foggy.",
    ]
    assert [bool(block.citations) for block in reply.content] == [False, True, True, False]
    [cited] = reply.content[1].citations
    assert (cited.cited_text, cited.source) == ("It rains. It snows.", "b.md")
    assert (cited.search_result_index, cited.start_block_index, cited.end_block_index) == (1, 1, 2)
    client.messages.create(**body(*request["messages"], reply.to_param(), user("Thanks")))


def test_citations_are_off_by_default():
    [block] = sdk(["Fog."]).messages.create(**reading(passage("Fog.", enabled=False))).content
    assert block.citations is None


@pytest.mark.parametrize(
    ("script", "payload"),
    [(None, body(tools=CATALOG)), (["So: Fog. Yes."], reading(passage("Fog.")))],
)
def test_a_stream_adds_up_to_the_same_message(script, payload):
    with sdk(script).messages.stream(**payload) as stream:
        streamed = stream.get_final_message().to_dict(exclude_none=True)
    assert streamed == sdk(script).messages.create(**payload).to_dict(exclude_none=True)


@pytest.mark.parametrize(
    ("payload", "fragment"),
    [
        (body(tools=OTHERS), "At least one tool must have defer_loading=false"),
        (reading(passage("Fog."), text("Note")), "all blocks must be of that type"),
        (reading(passage("Fog."), is_error=True), "must be type `text`"),
        (reading(passage("Fog."), passage("Sun.", enabled=False)), "either enabled or disabled"),
        (body(QUESTION, assistant(MALFORMED), QUESTION), "Tool reference"),
        (reading(passage()), "search_result.content"),
        (
            reading(passage("Fog."))
            | {"output_config": {"format": {"type": "json_schema", "schema": schema()}}},
            "Citations cannot",
        ),
    ],
)
def test_rejected(payload, fragment):
    assert error_of(post(payload)).startswith("400") and fragment in error_of(post(payload))


def test_more_effort_thinks_longer_and_can_use_up_max_tokens(decides):
    decides(text("Fine."))

    def ask(effort, **fields):
        options = {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
        return sdk().messages.create(**body(**options, **fields))

    levels = ("low", "medium", "high", "xhigh", "max")
    thought = [ask(level).usage.output_tokens_details.thinking_tokens for level in levels]
    assert thought == sorted(set(thought))
    assert kinds(ask("low", max_tokens=100)) == ["thinking", "text"]
    assert kinds(ask("max", max_tokens=100)) == ["thinking"]


@pytest.mark.parametrize(
    ("arguments", "eager", "limit", "expected"),
    [
        ({}, False, 99, []),
        ({}, True, 99, []),
        ({"n": 1042, "to": ["Vic", "Olot"]}, False, 99, ['{"n": 1042', ', "to": ["Vic", "Olot"]}']),
        ({"n": 1042, "to": "Vic"}, True, 99, ['{"n": 1', '042, "t', 'o": "Vi', 'c"}']),
        ({"n": 1042, "m": 123456}, False, 37, ['{"n": 1042']),
        ({"n": 1042, "m": 123456}, True, 37, ['{"n": 1', '042, "m', '": 1234']),
    ],
)
def test_a_value_is_held_back_unless_the_tool_is_eager(decides, arguments, eager, limit, expected):
    decides(proposal(input=arguments))
    request = body(tools=[tool(eager_input_streaming=eager)], max_tokens=limit)
    with sdk().messages.stream(**request) as stream:
        assert [e.partial_json for e in stream if e.type == "input_json"] == ["", *expected]
