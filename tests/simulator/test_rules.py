"""Each rule of the API: a request that breaks it, and the near misses that it must let through."""

import typing

import anthropic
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
    schema,
    system,
    text,
    tool,
    user,
    without,
)

from docubot.simulator.models import MODELS

CALLS = assistant(call("a"), call("b"))
UNANSWERED = "`tool_use` ids were found without `tool_result` blocks immediately after"
UNEXPECTED = "unexpected `tool_use_id` found in `tool_result` blocks"
STRING = {"type": "string"}
BUDGET = {"type": "enabled", "budget_tokens": 1024}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}


def answered(*blocks, **fields):
    return body(QUESTION, assistant(call()), user(*blocks), **fields)


def called(**fields):
    return body(QUESTION, assistant(call(**fields)), user(result(fields.get("id", "a"))))


def with_schema(input_schema, **fields):
    return body(tools=[tool(input_schema=input_schema, **fields)])


def strict(**properties):
    return with_schema(schema(**properties), strict=True)


def strict_tools(count, **fields):
    return body(tools=[tool(f"t{n}", strict=True) for n in range(count)], **fields)


def many(count, kind, *, required):
    """Strict parameters, spread over tools because the limits are on the sum."""
    one = schema(p=kind) | {"required": ["p"] if required else []}
    two = schema(p=kind, q=kind) | {"required": ["p", "q"] if required else []}
    shapes = [two] * (count // 2) + [one] * (count % 2)
    return body(tools=[tool(f"t{n}", input_schema=s, strict=True) for n, s in enumerate(shapes)])


def formatted(output_schema):
    return body(output_config={"format": {"type": "json_schema", "schema": output_schema}})


def thinking(model, mode, **fields):
    config = BUDGET if mode == "enabled" else {"type": mode}
    return body(model=f"claude-{model}", thinking=config, **fields)


REJECTED = [
    # The conversation
    (body(QUESTION, user(result())), f"messages.1.content.0: {UNEXPECTED}: a."),
    (answered(result("other")), f"{UNEXPECTED}: other."),
    (body(QUESTION, CALLS, user(result("a"))), f"{UNANSWERED}: b."),
    (body(QUESTION, CALLS, user("Well?")), f"{UNANSWERED}: a, b."),
    (body(QUESTION, CALLS, user(result("a"), text("And"), result("b"))), f"{UNANSWERED}: b."),
    (body(QUESTION, CALLS, user("Wait"), assistant("Yes"), user(result())), UNANSWERED),
    (answered(text("Here:"), result()), UNANSWERED),
    (body(QUESTION, CALLS), UNANSWERED),
    (answered(result(), result()), "Found multiple `tool_result` blocks with id: a"),
    (body(QUESTION, assistant(call(), call()), user(result())), "`tool_use` ids must be unique"),
    (body(QUESTION, *[assistant(call()), user(result())] * 2), "`tool_use` ids must be unique"),
    *((called(id=bad), "tool_use.id: String should match pattern") for bad in ("", "a.1", "a:1")),
    (answered(without(result(), "tool_use_id")), "tool_result.tool_use_id: Field required"),
    (body(QUESTION, assistant(result()), QUESTION), "can only be in `user` messages"),
    (body(user(call())), "`tool_use` blocks can only be in `assistant` messages"),
    (body({"role": "tool", "content": "x"}), 'Unexpected role "tool"'),
    (body({"role": "developer", "content": "x"}), 'Unexpected role "developer"'),
    (body(system("Be brief"), QUESTION), "use the top-level 'system' parameter"),
    (body(QUESTION, assistant("Hi"), system("Be brief")), "must follow a 'user' message"),
    (body(QUESTION, system("Be brief"), QUESTION), "must precede an 'assistant' message"),
    (body(QUESTION, system("Be brief"), QUESTION, model=OLD), "must precede"),
    (answered(result(content={"sky": "clear"})), "Found an object, but `tool_result` content"),
    (answered(result(content=21)), "must either be a string or a list of content blocks"),
    (answered(result(content=[{"sky": "clear"}])), "tool_result.content.0.type: Field required"),
    (answered(result(content="", is_error=True)), "content cannot be empty if `is_error`"),
    (answered(without(result(is_error=True), "content")), "content cannot be empty"),
    (answered(result(content=[IMAGE], is_error=True)), "all content must be type `text`"),
    (answered(result(status="failed", is_error=True)), "`status` and `is_error`"),
    (called(input='{"city": "Girona"}'), "tool_use.input: Input should be an object"),
    (body(user(text(""))), "text content blocks must be non-empty"),
    (body(user(" \n")), "must contain non-whitespace text"),
    (body(user("")), "messages.0: user messages must have non-empty content"),
    (body(user()), "user messages must have non-empty content"),
    (body() | {"messages": []}, "at least one message is required"),
    (body() | {"messages": "Hi"}, "messages: Input should be a valid array"),
    (body(QUESTION, {"id": "msg_1"} | assistant("Hi"), QUESTION), "messages.1.id: Extra inputs"),
    (body(user(text("Hi") | {"colour": 1})), "text.colour: Extra inputs are not permitted"),
    (body(QUESTION, assistant("It is")), "does not support assistant message prefill"),
    (body(QUESTION, assistant("It is "), model=OLD), "cannot end with trailing whitespace"),
    # Tools
    (body(tools=[{"type": "function", "function": {}}]), "tools.0: Input tag 'function' found"),
    (body(tools=[{"name": "a", "parameters": {}}]), "tools.0.custom.input_schema: Field required"),
    (body(tools=[tool(required=["city"])]), "required: Extra inputs are not permitted"),
    *(
        (body(tools=[tool(name)]), "name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'")
        for name in ("previsió", "a b", "a.b", "a\n", "a" * 129)
    ),
    *(
        (with_schema(schema(**{key: STRING})), "Property keys should match pattern")
        for key in ("població", "a b", "a[]", "a\n", "a" * 65)
    ),
    (body(tools=[tool(), tool()]), "tools: Tool names must be unique."),
    (with_schema({"properties": {}}), "input_schema.type: Field required"),
    (with_schema({"type": "array"}), "input_schema.type: Input should be 'object'"),
    (with_schema(schema(a={"type": "str"})), "JSON schema is invalid"),
    (with_schema(schema(a=STRING | {"required": True})), "JSON schema is invalid"),
    *(
        (with_schema(schema() | {word: [{}]}), "does not support oneOf, allOf, or anyOf")
        for word in ("oneOf", "allOf", "anyOf")
    ),
    (body(tools=[tool(input_examples=[{"city": "Vic"}, {"city": 3}])]), "input_examples.1"),
    (body(tools=None), "tools: Input should be a valid array"),
    (body(system=None), "system: Input should be a valid array"),
    # tool_choice
    (body(tool_choice="auto"), "tool_choice: Input should be an object"),
    (body(tool_choice={"type": "required"}), "expected tags: 'auto', 'any', 'tool', 'none'"),
    (body(tools=[tool()], tool_choice={"type": "tool"}), "name: Field required"),
    (body(tools=[tool()], tool_choice={"type": "tool", "name": "x"}), "Tool 'x' not found"),
    (body(tool_choice={"type": "any"}), "may only be specified while providing tools"),
    # Strict tools and output formats
    (with_schema({"type": "object"}, strict=True), "'additionalProperties' must be explicitly"),
    (strict(a={"type": "array", "items": {"type": "object"}}), "'additionalProperties' must"),
    (formatted({"type": "object"}), "'additionalProperties' must be explicitly set to false"),
    (formatted({"type": "text"}), "JSON schema is invalid"),
    (strict(a={"type": "integer", "minimum": 1, "maximum": 5}), "properties maximum, minimum are"),
    (strict(a={"type": "number", "minimum": 0}), "'number' type, property 'minimum' is not"),
    (strict(a={"type": "array", "minItems": 2}), "'minItems' values other than 0 or 1"),
    (strict(a={"$ref": "#"}), "Circular reference detected"),
    (
        formatted(schema() | {"$defs": {"node": schema(next={"$ref": "#/$defs/node"})}}),
        "Circular reference detected",
    ),
    (strict(a=STRING | {"pattern": "^(?!x)"}), "Invalid regex in pattern field"),
    (strict_tools(21), "Too many strict tools (21). The maximum number of strict tools"),
    (strict_tools(257, model="claude-opus-5-6"), "supported is 256"),
    (many(25, STRING, required=False), "too many optional parameters (25)"),
    (many(17, {"type": ["string", "null"]}, required=True), "with union types (17"),
    # Other parameters
    (without(body(), "max_tokens"), "max_tokens: Field required"),
    (body(max_tokens="100"), "max_tokens: Input should be a valid integer"),
    (body(max_tokens=128_001), "128001 > 128000, which is the maximum allowed"),
    (body(max_tokens=64_001, model=OLD), "64001 > 64000"),
    *((body(**{name: 1}), name) for name in ("temperature", "top_p", "top_k")),
    (body(stop_sequences=[" "]), "stop_sequences"),
    (body(model=OLD, output_config={"effort": "low"}), "effort"),
    # Thinking
    (thinking("opus-4-7", "enabled"), '"thinking.type.enabled" is not supported for this model'),
    (thinking("opus-5-6", "disabled"), '"thinking.type.disabled" is not supported'),
    (thinking("sonnet-5-5", "disabled"), 'send "thinking": {"type": "between_tools"}'),
    (thinking("haiku-5-5", "between_tools"), '"thinking.type.between_tools" is not supported'),
    (thinking("opus-4-5", "adaptive"), "adaptive thinking is not supported on this model"),
    (thinking("haiku-5-5", "disabled", output_config={"effort": "max"}), "effort 'max' is not"),
    (thinking("sonnet-5-5", "between_tools", output_config={"effort": "xhigh"}), "'xhigh' is not"),
    (thinking("opus-4-6", "enabled", max_tokens=1024), "must be greater than"),
    (
        thinking("haiku-4-5", "enabled", tools=[tool()], tool_choice={"type": "any"}),
        "Thinking may not be enabled when tool_choice forces tool use.",
    ),
]

ACCEPTED = {
    "tool blocks with no tools": answered(result()),
    "a call to an undeclared tool": answered(result(), tools=[tool("other")]),
    "two user messages": body(QUESTION, QUESTION),
    "a turn in two messages": body(QUESTION, assistant(call()), assistant("Hm"), user(result())),
    "assistant first": body(assistant("Hello"), QUESTION),
    "empty assistant in the middle": body(QUESTION, assistant(), QUESTION),
    "empty assistant at the end": body(QUESTION, assistant("")),
    "results in another order": body(QUESTION, CALLS, user(result("b"), result("a"))),
    "results in two messages": body(QUESTION, CALLS, user(result("a")), user(result("b"))),
    "text after results": answered(result(), text("Thanks")),
    "a result with no content": answered(without(result(), "content")),
    "an empty result": answered(result(content="")),
    "a result in blocks": answered(result(content=[text("sunny")], is_error=False)),
    "a status": answered(result(status="completed")),
    "another vendor's id": called(id="call-9_X"),
    "what model_dump adds": called(caller={"type": "direct"}, toolset_name=None),
    "null citations": body(QUESTION, assistant(text("Hi") | {"citations": None}), QUESTION),
    "no description": body(tools=[without(tool(), "description")]),
    "a bare schema": with_schema({"type": "object"}),
    "a long name": body(tools=[tool("a" * 128)]),
    "nested accents": with_schema(schema(lloc=schema(població=STRING))),
    "a nested combinator": with_schema(schema(a={"anyOf": [STRING, {"type": "null"}]})),
    "good examples": body(tools=[tool(input_examples=[{"city": "Vic"}])]),
    "bounds when not strict": with_schema(schema(a={"type": "integer", "minimum": 1})),
    "strict minLength": strict(a=STRING | {"minLength": 1}),
    "strict minItems 1": strict(a={"type": "array", "minItems": 1}),
    "a property named like a keyword": strict(minimum=STRING, type=STRING),
    "an enum with no type": formatted(schema(a={"enum": ["x", "y"]})),
    "one definition used twice": formatted(
        schema(a={"$ref": "#/$defs/s"}, b={"$ref": "#/$defs/s"}) | {"$defs": {"s": STRING}}
    ),
    "20 strict tools": strict_tools(20),
    "24 optional parameters": many(24, STRING, required=False),
    "16 unions": many(16, {"type": ["string", "null"]}, required=True),
    "no such limits on 5.6": many(50, STRING, required=False) | {"model": "claude-sonnet-5-6"},
    "system last": body(QUESTION, system("Be brief")),
    "system before an answer": body(QUESTION, system("Be brief"), assistant("Sunny"), QUESTION),
    "cache marks": body(system=[text("Be brief") | {"cache_control": {"type": "ephemeral"}}]),
    "max_tokens 0": body(max_tokens=0),
    "max_tokens at the limit": body(max_tokens=128_000),
    "thinking off at high effort": thinking("opus-5", "disabled", output_config={"effort": "high"}),
    "adaptive with forcing": thinking(
        "haiku-5-5", "adaptive", tools=[tool()], tool_choice={"type": "any"}
    ),
    "none on any model": body(
        model="claude-opus-5-6", tools=[tool()], tool_choice={"type": "none"}
    ),
}


@pytest.mark.parametrize(("payload", "fragment"), REJECTED, ids=[f for _, f in REJECTED])
def test_rejected(payload, fragment):
    response = post(payload)
    assert response.status_code == 400
    assert response.json()["error"]["type"] == "invalid_request_error"
    assert fragment in error_of(response)


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    assert error_of(post(ACCEPTED[name])) == "200"


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "Claude-Haiku-5-5", "gpt-5"])
def test_unknown_model(model):
    assert error_of(post(body(model=model))) == f"404 model: {model}"


def test_the_models_are_those_of_the_sdk():
    listed, _any_string = typing.get_args(anthropic.types.Model)
    assert set(MODELS) == set(typing.get_args(listed))


V45 = "haiku-4-5 opus-4-5"
V46 = "sonnet-4-6 opus-4-6"
OPTIONAL_THINKING = f"{V45} {V46} opus-4-7 opus-4-8 opus-5 sonnet-5 haiku-5-5"


@pytest.mark.parametrize(
    ("payload", "accepted", "models"),
    [
        (
            body(tools=[tool()], tool_choice={"type": "tool", "name": "get_weather"}),
            True,
            f"{OPTIONAL_THINKING} fable-5 mythos-5",
        ),
        (body(QUESTION, assistant("It is")), True, V45),
        (body(thinking=BUDGET), True, f"{V45} {V46}"),
        (body(thinking={"type": "disabled"}), True, OPTIONAL_THINKING),
        (body(thinking={"type": "between_tools"}), True, "sonnet-5-5"),
        (body(thinking={"type": "adaptive"}), False, V45),
        (body(QUESTION, system("Be brief")), False, f"{V45} {V46} opus-4-7"),
    ],
)
def test_what_each_model_accepts(payload, accepted, models):
    undated = [name for name in MODELS if not name[-8:].isdecimal()]
    found = {name for name in undated if post(payload | {"model": name}).is_success == accepted}
    assert found == {f"claude-{name}" for name in models.split()}
