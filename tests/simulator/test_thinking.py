"""Signatures, and the conversation that they bind a block to. Each replay uses a new simulator."""

import pytest
from simulator.wire import (
    QUESTION,
    assistant,
    body,
    error_of,
    post,
    proposal,
    result,
    text,
    tool,
    user,
    without,
)

from docubot.simulator import Simulator

THOUGHT = {"type": "thinking"}
FIRST = body(system="Be brief.", tools=[tool()])
BETA = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}


@pytest.fixture
def simulator():
    return Simulator([[THOUGHT, "Let me see.", proposal()]] * 2)


@pytest.fixture
def turn(simulator):
    return post(FIRST, simulator).json()["content"]


def replay(*blocks, question=QUESTION, **changes):
    results = [result(block["id"]) for block in blocks if "id" in block]
    return FIRST | {"messages": [question, assistant(*blocks), user(*results)]} | changes


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"tool_choice": {"type": "none"}},
        {"max_tokens": 99},
        {"output_config": {"effort": "low"}},
        {"system": [text("Be brief.") | {"cache_control": {"type": "ephemeral"}}]},
        {"tools": [dict(reversed(tool(cache_control={"type": "ephemeral"}).items()))]},
        {"question": user(text(QUESTION["content"]))},
        {"system": "Other.", "model": "claude-sonnet-5"},
    ],
)
def test_harmless_changes(turn, changes, caplog):
    assert error_of(post(replay(*turn, **changes))) == "200"
    assert not caplog.messages


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"system": "Be long."}, "The `system` prompt differs"),
        ({"tools": [tool(), tool("other")]}, "The `tools` list differs"),
        ({"tools": [tool(description="Weather.")]}, "The `tools` list differs"),
        ({"tools": []}, "The `tools` list differs"),
        ({"question": user("And in Vic?")}, "An earlier message differs"),
    ],
)
def test_a_changed_prefix(turn, changes, difference):
    error = error_of(post(replay(*turn, **changes)))
    assert error.startswith("400 messages.1.content.0: Invalid `signature` in `thinking` block.")
    assert "bound to a different conversation" in error
    assert difference in error


def test_the_remedy_that_the_message_offers(turn):
    binding = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    request = replay(*turn, system="Other.", thinking=binding)
    assert "Extra inputs" in error_of(post(request))
    assert error_of(post(request, **BETA)) == "200"


def test_old_turns_may_lose_their_thinking_but_not_be_trimmed(simulator, turn):
    second = replay(*turn)
    again = post(second, simulator).json()["content"]
    last = replay(*again)["messages"][1:]
    assert error_of(post(FIRST | {"messages": second["messages"] + last})) == "200"
    assert error_of(post(FIRST | {"messages": replay(*turn[1:])["messages"] + last})) == "200"
    assert "An earlier message differs" in error_of(post(replay(*again)))


def test_a_bad_signature_in_any_turn(turn):
    good = turn[0]["signature"]
    for bad in ("", "invented", "signatura·", good[:-4], good.swapcase(), f"{good} "):
        request = replay(turn[0] | {"signature": bad}, *turn[1:])
        request["messages"] += [assistant("Sunny."), QUESTION]
        assert error_of(post(request)).endswith("Invalid `signature` in `thinking` block")
    unsigned = replay(without(turn[0], "signature"), *turn[1:])
    assert "thinking.signature: Field required" in error_of(post(unsigned))


def test_duplicated_or_merged_blocks(simulator, turn):
    other = post(FIRST, simulator).json()["content"]
    assert "cannot be modified" in error_of(post(replay(turn[0], *turn)))
    assert "cannot be modified" in error_of(post(replay(*turn, *other)))


def test_two_thoughts_of_one_reply():
    turn = post(FIRST, Simulator([[THOUGHT, THOUGHT, proposal()]])).json()["content"]
    assert error_of(post(replay(*turn))) == "200"


@pytest.mark.parametrize(
    ("rewrite", "warning"),
    [
        (lambda thought, words, call: [thought, call], None),
        (lambda thought, words, call: [words, call], "Has tret el bloc de pensament"),
        (lambda thought, words, call: [words, thought, call], "Has editat o mogut"),
        (lambda thought, words, call: [thought | {"thinking": "x"}, call], "Has editat o mogut"),
    ],
)
def test_what_only_the_documentation_forbids_is_a_warning(
    simulator, turn, rewrite, warning, caplog
):
    assert error_of(post(replay(*rewrite(*turn)), simulator)) == "200"
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])
