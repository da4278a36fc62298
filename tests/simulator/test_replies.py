"""Replies as the SDK sees them, with its strict response validation on."""

import json
from typing import Literal

import anthropic
import pydantic
import pytest
from simulator.wire import (
    HAIKU,
    OLD,
    QUESTION,
    assistant,
    body,
    kinds,
    proposal,
    result,
    sdk,
    text,
    tool,
    user,
)

from docubot.simulator import Simulator

ADAPTIVE = {"thinking": {"type": "adaptive"}}
FORCED = {"tool_choice": {"type": "any"}}
LONG_CALL = proposal(input={"city": "Girona", "note": "l'àvia diu «plourà» " * 5})


def ask(variant="", **fields):
    return sdk(variant=variant).messages.create(**body(tools=[tool()], **fields))


def test_an_alias_is_answered_with_the_dated_model():
    assert sdk(["Hi"]).messages.create(**body(model=OLD)).model == "claude-haiku-4-5-20251001"


def test_a_local_model_may_stand_for_a_known_one():
    client = sdk(["Hi"], aliases={"qwen3": HAIKU})
    assert client.messages.create(**body(model="qwen3")).model == HAIKU


def test_tokens_grow_with_the_request_and_counting_agrees():
    client = sdk(["Short.", "A much longer answer than that.", "Ok."])
    history = [QUESTION, assistant(proposal(id="a")), user(result(content="sunny " * 300))]
    requests = [body(), body(tools=[tool()]), body(*history, tools=[tool()])]
    plain, with_tools, long = (client.messages.create(**request).usage for request in requests)
    assert 0 < plain.input_tokens < with_tools.input_tokens < long.input_tokens - 300
    assert 0 < plain.output_tokens < with_tools.output_tokens
    counted = client.messages.count_tokens(model=HAIKU, messages=history, tools=[tool()])
    assert counted.input_tokens == long.input_tokens


@pytest.mark.parametrize(
    ("variant", "fields", "expected"),
    [
        ("", {}, "tool_use"),
        ("", ADAPTIVE, "thinking tool_use"),
        ("", ADAPTIVE | FORCED, "tool_use"),
        ("thinking", {}, "thinking tool_use"),
        ("thinking", {"thinking": {"type": "disabled"}}, "tool_use"),
        ("thinking", {"model": OLD}, "tool_use"),
        ("preamble", {}, "text tool_use"),
        ("parallel", {}, "tool_use tool_use"),
        (
            "parallel",
            {"tool_choice": {"type": "any", "disable_parallel_tool_use": True}},
            "tool_use",
        ),
        ("no_call,preamble", {}, "text"),
        ("no_call,thinking,preamble", FORCED, "tool_use"),
        ("thinking, preamble,parallel,", {}, "thinking text tool_use tool_use"),
    ],
)
def test_variants_and_thinking(decides, variant, fields, expected):
    decides(proposal())
    reply = ask(variant, **fields)
    assert kinds(reply) == expected.split()
    assert reply.stop_reason == ("tool_use" if "tool_use" in expected else "end_turn")
    assert (reply.usage.output_tokens_details.thinking_tokens > 0) == ("thinking" in expected)


def test_wording_reaches_the_policy(decides):
    asked = decides(text("Hi"))
    ask()
    ask("wording")
    assert [wording for _, wording in asked] == [0, 1]


def test_an_unknown_variant():
    with pytest.raises(ValueError, match="no té la variant paralel"):
        Simulator(variant="thinking,paralel")


def test_thinking_has_text_only_when_it_is_asked_for(decides):
    decides(text("Hi"))
    assert ask(**ADAPTIVE).content[0].thinking == ""
    summary = ask(thinking={"type": "adaptive", "display": "summarized"}).content[0].thinking
    assert "simulador" in summary


def test_cut_offs(decides):
    decides(text("Sunny all week long."))
    assert (ask(max_tokens=0).content, ask(max_tokens=0).stop_reason) == ([], "max_tokens")
    assert ask(max_tokens=3).content[0].text == "Sunny all"
    assert kinds(ask(max_tokens=10, **ADAPTIVE)) == ["thinking"]
    decides(LONG_CALL)
    assert ask(max_tokens=10).content[0].input == {}
    assert ask(max_tokens=45).content[0].input == {"city": "Girona"}


def test_at_every_limit_a_stream_and_a_plain_reply_agree(decides):
    decides(text("Ho miro ara.\n"), LONG_CALL)
    request = body(tools=[tool()], **ADAPTIVE)
    needed = sdk().messages.create(**request).usage.output_tokens
    plain, streaming = sdk(), sdk()
    for limit in [*range(0, needed, 3), needed]:
        reply = plain.messages.create(**request | {"max_tokens": limit})
        with streaming.messages.stream(**request | {"max_tokens": limit}) as stream:
            streamed = stream.get_final_message()
        assert streamed.to_dict(exclude_none=True) == reply.to_dict(exclude_none=True)
        assert reply.usage.output_tokens == limit
        assert reply.stop_reason == ("tool_use" if limit == needed else "max_tokens")


def test_the_earliest_stop_sequence_ends_the_reply(decides):
    decides(text("One, two; three."), proposal())
    reply = ask(stop_sequences=["three", ";"])
    assert (reply.stop_reason, reply.stop_sequence) == ("stop_sequence", ";")
    assert [block.text for block in reply.content] == ["One, two"]


def test_a_prefill_is_continued(decides):
    decides(text('{"sky": "clear"}'))
    reply = sdk().messages.create(**body(QUESTION, assistant("{"), model=OLD))
    assert reply.content[0].text == '"sky": "clear"}'


def test_the_events_of_a_stream():
    events = list(sdk([[{"type": "thinking"}, LONG_CALL]]).messages.create(**body(), stream=True))
    steps = [getattr(getattr(event, "delta", None), "type", event.type) for event in events]
    fragments = [
        e.delta.partial_json for e in events if hasattr(getattr(e, "delta", 0), "partial_json")
    ]
    assert steps == [
        "message_start",
        *("content_block_start", "signature_delta", "content_block_stop"),
        *("content_block_start", *["input_json_delta"] * len(fragments), "content_block_stop"),
        *("message_delta", "message_stop"),
    ]
    assert (events[4].index, events[4].content_block.input) == (1, {})
    assert fragments[:2] == ["", '{"city": "Girona"'] and len(fragments) == 3
    assert json.loads("".join(fragments)) == LONG_CALL["input"]


@anthropic.beta_tool
def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    return json.dumps({"city": city, "sky": "drizzle"})


@pytest.mark.parametrize("stream", [False, True])
def test_the_tool_runner_with_the_policy(stream):
    runner = sdk(variant="thinking").beta.messages.tool_runner(
        **body(tools=[get_weather]), thread=False, stream=stream, max_iterations=3
    )
    assert "drizzle" in runner.until_done().content[-1].text


def test_the_tool_runner_is_told_to_drop_its_thread():
    with pytest.raises(anthropic.BadRequestError, match="Simulador del curs.*thread=False"):
        sdk([proposal()]).beta.messages.tool_runner(**body(tools=[get_weather])).until_done()


def test_parse_with_the_policy():
    class Report(pydantic.BaseModel):
        sky: Literal["clear", "cloudy"]
        degrees: int | None = pydantic.Field(None, ge=-50)

    reply = sdk().messages.parse(**body(user("The sky is cloudy today")), output_format=Report)
    assert reply.parsed_output.sky == "cloudy"
