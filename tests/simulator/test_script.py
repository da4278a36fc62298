import itertools
import re
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest
from simulator.wire import (
    QUESTION,
    assistant,
    body,
    error_of,
    kinds,
    post,
    proposal,
    result,
    sdk,
    text,
    tool,
    user,
)

from docubot.simulator import Simulator


def play(turn, **fields):
    return sdk([turn]).messages.create(**body(**fields))


def test_turns_play_in_order_and_then_the_policy_decides(decides):
    decides(text("Mine."))
    client = sdk(iter(["One.", text("Two."), lambda request: request["model"]]))
    said = [client.messages.create(**body()).content[0].text for _ in range(5)]
    assert said == ["One.", "Two.", "claude-haiku-5-5", "Mine.", "Mine."]


def test_a_turn_is_played_as_written():
    client = sdk([["Wait.", proposal(input={"city": 3})]], variant="thinking,parallel,no_call")
    request = body(tools=[tool(strict=True)], tool_choice={"type": "none"}, max_tokens=1)
    reply = client.messages.create(**request, stop_sequences=["Wait"])
    assert (kinds(reply), reply.stop_reason) == (["text", "tool_use"], "tool_use")
    assert reply.content[1].input == {"city": 3}


@pytest.mark.parametrize("reason", typing.get_args(anthropic.types.StopReason))
def test_every_stop_reason(reason):
    reply = play({"content": ["So"], "stop_reason": reason}, stop_sequences=["END"])
    assert reply.stop_reason == reason
    assert (reply.stop_details is not None) == (reason == "refusal")
    assert reply.stop_sequence == ("END" if reason == "stop_sequence" else None)


def test_a_refusal_may_name_its_category():
    reply = play({"content": [], "stop_reason": "refusal", "stop_details": {"category": "cyber"}})
    assert (reply.content, reply.stop_details.category) == ([], "cyber")


def test_only_a_paused_turn_may_come_back_last(decides):
    asked = decides(text("Done."))
    client = sdk([{"content": [{"type": "thinking"}, "So far"], "stop_reason": "pause_turn"}])
    paused = client.messages.create(**body())
    assert client.messages.create(**body(QUESTION, paused.to_param())).content[0].text == "Done."
    assert asked[0][0]["messages"] == [QUESTION]
    with pytest.raises(anthropic.BadRequestError, match="prefill"):
        client.messages.create(**body(QUESTION, assistant("Something else")))


def test_rejections_and_counts_consume_no_turn():
    client = sdk(["First."], max_retries=2)
    with pytest.raises(anthropic.BadRequestError):
        client.messages.create(**body(user("")))
    client.messages.count_tokens(model="claude-haiku-5-5", messages=[QUESTION])
    assert client.messages.create(**body()).content[0].text == "First."


@pytest.mark.parametrize(
    ("fault", "raised", "kind"),
    [
        (401, anthropic.AuthenticationError, "authentication_error"),
        (429, anthropic.RateLimitError, "rate_limit_error"),
        (500, anthropic.InternalServerError, "api_error"),
        (529, anthropic.OverloadedError, "overloaded_error"),
    ],
)
def test_faults(fault, raised, kind):
    with pytest.raises(raised) as caught:
        play({"fault": fault})
    assert caught.value.type == kind
    assert caught.value.request_id.startswith("req_")


def test_timeout():
    with pytest.raises(anthropic.APITimeoutError):
        play({"fault": "timeout"})


def test_the_sdk_retries_faults_at_once(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    client = sdk([{"fault": 429}, {"fault": 529}, "At last."], max_retries=2)
    assert client.messages.create(**body()).content[0].text == "At last."
    assert waits == [0.001, 0.001]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (None, "None no és un text ni un bloc"),
        ({"type": "image"}, "no és un text ni un bloc"),
        ([["nested"]], "no és un text ni un bloc"),
        ({"type": "tool_use", "input": {}}, "necessita `name`"),
        (proposal(input="{}"), "necessita `input`, de tipus dict"),
        (proposal(input={"when": {1, 2}}), "no es pot escriure en JSON"),
        ({"content": [], "stop_reason": "done"}, "stop_reason és 'done'"),
        ({"content": [], "stop": "refusal"}, "hi sobra 'stop'"),
        ({"fault": 200}, "un codi HTTP de 400 a 599"),
        ({"fault": "slow"}, "un codi HTTP de 400 a 599"),
    ],
)
def test_a_malformed_turn_is_named(turn, cause):
    with pytest.raises(ValueError, match=f"El torn 2 del guió.*{cause}"):
        Simulator(["Fine.", turn])
    with pytest.raises(anthropic.APIStatusError, match=f"^424 .*El torn 1 del guió.*{cause}"):
        sdk(iter([turn, "A retry would get this."]), max_retries=2).messages.create(**body())


@pytest.mark.parametrize("script", ["Hello", proposal(), 3, print])
def test_a_script_is_a_series_of_turns(script):
    with pytest.raises(ValueError, match="llista de torns"):
        Simulator(script)


def test_a_callable_that_raises():
    response = post(body(), Simulator([lambda request: request["nope"]]))
    assert re.match("424 .*El codi del guió ha fallat: KeyError", error_of(response))


def conversation_ids(simulators):
    messages, ids = [QUESTION], []
    for simulator in simulators:
        content = post(body(*messages), simulator).json()["content"]
        messages += [assistant(*content), user(*(result(block["id"]) for block in content))]
        ids += [block["id"] for block in content]
    return ids


def test_ids_are_repeatable_and_distinct_even_across_clients():
    def endless():
        return Simulator(itertools.repeat([proposal(), proposal()]))

    for make in (lambda: [endless()] * 10, lambda: [endless() for _ in range(10)]):
        ids = conversation_ids(make())
        assert ids == conversation_ids(make())
        assert len({id[-4:] for id in ids}) == 20
        assert all(re.fullmatch("toolu_[A-Za-z0-9]{24}", id) for id in ids)


def test_an_id_already_in_the_conversation_is_not_given_again():
    def next_id(earlier):
        history = body(QUESTION, assistant(proposal(id=earlier)), user(result(earlier)))
        return post(history, Simulator([proposal()])).json()["content"][0]["id"]

    usual = next_id("a")
    assert next_id(usual[-4:])[-4:] != usual[-4:]


def test_an_explicit_id_is_kept():
    assert play(proposal(id="mine")).content[0].id == "mine"


def test_threads_share_a_generator_and_each_turn_plays_once():
    simulator = Simulator(proposal(input={"n": n // 2}) for n in itertools.count())
    with ThreadPoolExecutor(8) as pool:
        calls = list(pool.map(lambda _: post(body(), simulator).json()["content"][0], range(200)))
    assert sorted(call["input"]["n"] for call in calls) == [n // 2 for n in range(200)]
    assert len({call["id"] for call in calls}) == 200


def test_a_scripted_run_loads_neither_the_policy_nor_the_rest_of_docubot():
    code = f"""
import sys, httpx2
from docubot.simulator import Simulator
request = httpx2.Request("POST", "http://x.invalid/v1/messages", json={body()!r})
assert Simulator(["Hi"])(request).is_success
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("docubot.")}
    assert ours == {"simulator", "editions", "errors"}
    assert not {"docubot.simulator.policy", "jsonschema_rs"} & set(loaded)
