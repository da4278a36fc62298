"""What is read from the prompt cache, what is written to it, and what breaks it."""

import pytest
from simulator.wire import (
    OLD,
    QUESTION,
    assistant,
    body,
    call,
    error_of,
    post,
    result,
    sdk,
    text,
    tool,
    user,
)

MARK = {"type": "ephemeral"}
HOUR = MARK | {"ttl": "1h"}
LONG = "Rain falls on the plain. " * 80


def marked(block, mark=MARK):
    return block | {"cache_control": mark}


TOOLS = [tool("first"), marked(tool(description=LONG))]
SYSTEM = [marked(text(LONG))]
FULL = body(tools=TOOLS, system=SYSTEM, cache_control=MARK)


def usages(*requests):
    """Read, written and neither, for each request; together they must be the whole prompt."""
    client, figures = sdk(["Fine."] * len(requests)), []
    for request in requests:
        u = client.messages.create(**request).usage
        figures.append((u.cache_read_input_tokens, u.cache_creation_input_tokens, u.input_tokens))
        assert sum(figures[-1]) == size(request) and min(figures[-1]) >= 0
    return figures


def size(request):
    prompt = {name: value for name, value in request.items() if name != "max_tokens"}
    return sdk().messages.count_tokens(**prompt).input_tokens


def test_a_loop_reads_what_it_sent_before_and_writes_the_rest():
    longer = FULL | {"messages": [QUESTION, assistant(call()), user(result())]}
    first = size(FULL)
    assert usages(FULL, longer) == [(0, first, 0), (first, size(longer) - first, 0)]


def test_nothing_is_cached_unasked_and_marks_cost_no_tokens():
    plain = body(tools=[tool("first"), tool(description=LONG)], system=LONG)
    assert usages(FULL, plain)[1] == (0, 0, size(FULL))


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({"max_tokens": 100}, "all"),
        ({"tool_choice": {"type": "auto"}, "output_config": {"effort": "medium"}}, "all"),
        (
            {
                "messages": [user(text(QUESTION["content"]))],
                "tools": [tool("first"), tool(description=LONG)],
            },
            "all",
        ),
        ({"messages": [user("And in Vic?")]}, "system"),
        ({"tool_choice": {"type": "none"}}, "system"),
        ({"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}, "system"),
        ({"output_config": {"effort": "low"}}, "system"),
        ({"thinking": {"type": "disabled"}}, "system"),
        ({"system": [marked(text(f"{LONG}It is 10:01."))]}, "tools"),
        ({"tools": TOOLS[::-1]}, "nothing"),
        ({"model": "claude-opus-5-5"}, "nothing"),
    ],
)
def test_a_change_loses_all_that_follows_it(change, kept):
    [(_, tools, _)] = usages(body(tools=TOOLS))
    [(_, system, _)] = usages(body(tools=TOOLS, system=SYSTEM))
    expected = {"nothing": 0, "tools": tools, "system": system, "all": size(FULL)}
    assert len(set(expected.values())) == 4
    assert usages(FULL, FULL | change)[1][0] == expected[kept]


def test_an_entry_exists_only_where_a_mark_was():
    first, second = (body(user(q), system=LONG, cache_control=MARK) for q in ("One?", "Two?"))
    assert usages(first, second)[1][0] == 0


@pytest.mark.parametrize(
    ("model", "least"),
    [("claude-haiku-5-5", 512), ("claude-sonnet-5", 1024), ("claude-opus-4-7", 2048), (OLD, 4096)],
)
def test_a_short_prefix_is_silently_not_cached(model, least):
    short, enough = (
        body(model=model, system=[marked(text("abc" * n))]) for n in (least - 1, least)
    )
    assert [written for _, written, _ in usages(short, enough)] == [0, least]


@pytest.mark.parametrize(("added", "found"), [(19, True), (20, False)])
def test_a_mark_looks_back_twenty_blocks(added, found):
    first, second = (
        body(user(text(LONG), *[text("a")] * n), cache_control=MARK) for n in (0, added)
    )
    assert bool(usages(first, second)[1][0]) == found


def test_entries_expire_unless_they_are_used(monkeypatch):
    client, reads = sdk(["Fine."] * 5), []
    request = body(tools=[marked(TOOLS[1], HOUR)], system=SYSTEM)
    for now in (0, 299, 598, 899, 899 + 3600):
        monkeypatch.setattr("docubot.simulator.cache.time.monotonic", lambda now=now: now)
        usage = client.messages.create(**request).usage
        reads.append(usage.cache_read_input_tokens)
    hour, minutes = (
        getattr(usage.cache_creation, f"ephemeral_{t}_input_tokens") for t in ("1h", "5m")
    )
    assert reads == [0, hour + minutes, hour + minutes, hour, 0] and hour and minutes


def test_a_stream_reports_the_cache_and_a_failed_request_writes_nothing():
    client = sdk([{"fault": 529}, "Fine.", "Fine."], max_retries=1)
    assert client.messages.create(**FULL).usage.cache_read_input_tokens == 0
    with client.messages.stream(**FULL) as stream:
        assert stream.get_final_message().usage.cache_read_input_tokens == size(FULL)


@pytest.mark.parametrize(
    ("payload", "fragment"),
    [
        (body(system=SYSTEM * 4, cache_control=MARK), "A maximum of 4 blocks"),
        (body(system=SYSTEM, cache_control=HOUR), "must not come after"),
        (body(user(marked(text("Hi"), HOUR)), cache_control=MARK), "another ttl"),
        (body(cache_control={"type": "permanent"}), "cache_control.type"),
        (body(cache_control=MARK | {"ttl": "2h"}), "cache_control.ttl"),
        (body(tools=[tool("a"), marked(tool(defer_loading=True))]), "cannot have both"),
    ],
)
def test_rejected(payload, fragment):
    assert error_of(post(payload)).startswith("400") and fragment in error_of(post(payload))
