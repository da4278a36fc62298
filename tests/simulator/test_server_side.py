"""What the API does on its own side: server tools, media and context editing."""

import anthropic
import pytest
from simulator.test_cache import FULL, MARK, SYSTEM, TOOLS, size, usages
from simulator.wire import (
    QUESTION,
    assistant,
    body,
    call,
    error_of,
    kinds,
    post,
    result,
    sdk,
    text,
    tool,
    user,
)

from docubot.guarda import adjunt
from docubot.guio import crida, crida_de_servidor, des_del_codi, resultat_de_servidor, torn

WEB = {"type": "web_search_20250305", "name": "web_search"}
CODE = {"type": "code_execution_20260120", "name": "code_execution"}
SEARCH = crida_de_servidor("web_search", query="rain")
MIXED = [QUESTION, assistant(SEARCH | {"id": "s"}, call())]
IMAGE = adjunt(b"\x89PNG....")
BETA = ["context-management-2025-06-27"]
CLEAR = {"type": "clear_tool_uses_20250919", "trigger": {"type": "tool_uses", "value": 4}}


def source(**fields):
    return IMAGE | {"source": IMAGE["source"] | fields}


@pytest.mark.parametrize(
    ("payload", "fragment"),
    [
        (body(*MIXED, user(result(), text("Go on.")), tools=[WEB]), "without a corresponding"),
        (body(*MIXED, user(result()), QUESTION, tools=[WEB]), "`web_search_tool_result` block"),
        (body(*MIXED, user(result()), tools=[tool()]), "no `web_search` tool was provided"),
        (body(user(source(media_type="image/gif"))), "does not match"),
        (body(user(source(data="%"))), "invalid base64"),
        (body(QUESTION, assistant(IMAGE), QUESTION), "only be in `user`"),
        (body(context_management={"edits": [CLEAR]}), "Extra inputs"),
    ],
)
def test_rejected(payload, fragment):
    error = error_of(post(payload))
    assert error.startswith("400") and fragment in error


def test_a_waiting_server_call_is_answered_first_in_the_next_reply():
    request = body(*MIXED, user(result()), tools=[WEB, tool()])
    found = torn(resultat_de_servidor("web_search", []), "Rain.")
    played, unscripted = (sdk(script).messages.create(**request) for script in ([found], []))
    assert kinds(played) == kinds(unscripted) == ["web_search_tool_result", "text"]
    assert (played.content[0].tool_use_id, played.content[0].content) == ("s", [])
    assert unscripted.content[0].content.error_code == "unavailable"


def test_a_programmatic_call_needs_its_container_back():
    code = crida_de_servidor("code_execution", code="...")
    client = sdk([torn(code, des_del_codi(crida("get_weather"))), "Done."])
    with client.messages.stream(**body(tools=[CODE, tool()])) as stream:
        reply = stream.get_final_message()
    assert reply.content[1].caller.tool_id == reply.content[0].id
    request = body(QUESTION, reply.to_param(), user(result(reply.content[1].id)), tools=[CODE])
    with pytest.raises(anthropic.BadRequestError, match="container_id is required"):
        client.messages.create(**request)
    assert client.messages.create(**request, container=reply.container.id).stop_reason == "end_turn"


def test_the_simulator_says_that_it_cannot_see():
    reply = sdk().messages.create(**body(user(IMAGE, text("What is this?"))))
    assert "no sé llegir imatges" in reply.content[0].text


def steps(count):
    pairs = [
        (assistant(call(f"c{n}")), user(result(f"c{n}", content="x" * 300))) for n in range(count)
    ]
    return [QUESTION, *(message for pair in pairs for message in pair)]


@pytest.mark.parametrize(
    ("count", "options", "cleared"),
    [
        (4, {}, 0),
        (5, {}, 2),
        (5, {"keep": {"type": "tool_uses", "value": 1}, "clear_tool_inputs": True}, 4),
        (5, {"keep": {"type": "tool_uses", "value": 9}}, 0),
        (5, {"exclude_tools": ["get_weather"]}, 0),
        (5, {"clear_at_least": {"type": "input_tokens", "value": 500}}, 0),
        (4, {"trigger": {"type": "input_tokens", "value": 300}}, 1),
    ],
)
def test_old_results_are_cleared_and_not_billed(count, options, cleared):
    request = body(*steps(count))
    edits = {"betas": BETA, "context_management": {"edits": [CLEAR | options]}}
    reply = sdk(["Fine."]).beta.messages.create(**request, **edits)
    applied = reply.context_management.applied_edits
    assert sum(edit.cleared_tool_uses for edit in applied) == cleared
    saved = sum(edit.cleared_input_tokens for edit in applied)
    assert reply.usage.input_tokens == size(request) - saved and saved >= 90 * cleared
    del request["max_tokens"]
    counted = sdk().beta.messages.count_tokens(**request, **edits)
    assert counted.context_management.original_input_tokens - counted.input_tokens == saved


def test_old_thinking_is_cleared_without_breaking_what_is_kept():
    client, messages = sdk([[{"type": "thinking"}, "Fine."]] * 4), []
    edits = {"betas": BETA, "context_management": {"edits": [{"type": "clear_thinking_20251015"}]}}
    for _ in range(4):
        reply = client.beta.messages.create(**body(*messages, QUESTION), **edits)
        messages += [QUESTION, reply.to_param()]
    assert reply.context_management.applied_edits[0].cleared_thinking_turns == 2


def test_a_run_of_calls_or_results_is_one_position_in_the_caches_look_back():
    ids = [f"c{n}" for n in range(30)]
    wide = [QUESTION, assistant(*map(call, ids)), user(*map(result, ids))]
    assert usages(FULL, FULL | {"messages": wide})[1][0] == size(FULL)
    assert usages(FULL, FULL | {"messages": steps(15)})[1][0] < size(FULL)


@pytest.mark.parametrize("cited", [False, True])
def test_turning_citations_on_keeps_only_the_tools_cached(cited):
    passage = {"type": "search_result", "source": "s", "title": "t", "content": [text("Rain.")]}
    found = result(content=[passage | {"citations": {"enabled": cited}}])
    request = body(QUESTION, assistant(call()), user(found), tools=TOOLS, system=SYSTEM)
    only_tools = usages(FULL, FULL | {"system": "Other."})[1][0]
    read = usages(FULL, request | {"cache_control": MARK})[1][0]
    assert read == (only_tools if cited else size(FULL))
