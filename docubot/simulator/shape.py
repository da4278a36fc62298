"""The fields and types of a request. The API words these errors as pydantic does."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails
from typing_extensions import NotRequired, TypedDict  # noqa: UP035 (pydantic, on Python 3.11)

from docubot.simulator.errors import Json, Lacking, Rejection

TOOL_NAME = "^[a-zA-Z0-9_-]{1,128}$"
CALL_ID = "^[a-zA-Z0-9_-]+$"
# Real parameters that are not simulated. They pass only as null.
LACKING_FIELDS = {
    "thread",
    "container",
    "mcp_servers",
    "context_management",
    "compaction",
    "diagnostics",
    "fallbacks",
    "fallback_credit_token",
    "billing_policy",
    "resumption",
    "server_timeout_minutes",
}
LACKING_BLOCKS = {
    "image",
    "document",
    "search_result",
    "redacted_thinking",
    "container_upload",
    "tool_reference",
    "browser_state",
    "compaction",
}
NO_THREAD = "Passa thread=False a tool_runner i s'enviarà tota la conversa a cada petició."


def _as_blocks(content: Any) -> Any:
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content


def _typed_as_custom(tool: Any) -> Any:
    untyped = isinstance(tool, dict) and tool.get("type") is None
    return {**tool, "type": "custom"} if untyped else tool


def _without_null_fields(schema: Json) -> Json:
    nullable = ("properties", "required")  # in the SDK's types, though not in JSON Schema
    return {key: value for key, value in schema.items() if value is not None or key not in nullable}


ByType = Field(discriminator="type")
OrString = BeforeValidator(_as_blocks)


class Cacheable(TypedDict, total=False):
    cache_control: Json | None


class Text(Cacheable):
    type: Literal["text"]
    text: str
    citations: NotRequired[list[Any] | None]


class Thinking(TypedDict):
    type: Literal["thinking"]
    thinking: str
    signature: str


class ToolUse(Cacheable):
    type: Literal["tool_use"]
    id: Annotated[str, Field(pattern=CALL_ID)]
    name: Annotated[str, Field(min_length=1)]
    input: Json
    caller: NotRequired[Json | None]
    toolset_name: NotRequired[str | None]


class ToolResult(Cacheable):
    type: Literal["tool_result"]
    tool_use_id: Annotated[str, Field(pattern=CALL_ID)]
    content: NotRequired[Annotated[list[Annotated[Text, ByType]] | None, OrString]]
    is_error: NotRequired[bool]
    status: NotRequired[Literal["running", "completed", "failed"]]
    toolset_name: NotRequired[str | None]


class Message(TypedDict):
    role: Literal["user", "assistant", "system"]
    content: Annotated[list[Annotated[Text | Thinking | ToolUse | ToolResult, ByType]], OrString]
    output_config: NotRequired[Json]


class Tool(Cacheable):
    type: Literal["custom"]
    name: Annotated[str, Field(pattern=TOOL_NAME)]
    input_schema: Annotated[Json, AfterValidator(_without_null_fields)]
    description: NotRequired[str]
    strict: NotRequired[bool]
    input_examples: NotRequired[list[Json]]
    eager_input_streaming: NotRequired[bool | None]
    allowed_callers: NotRequired[list[str]]
    defer_loading: NotRequired[bool]


class Parallel(TypedDict, total=False):
    disable_parallel_tool_use: bool


class ChooseAuto(Parallel):
    type: Literal["auto"]


class ChooseAny(Parallel):
    type: Literal["any"]


class ChooseTool(Parallel):
    type: Literal["tool"]
    name: str


class ChooseNone(TypedDict):
    type: Literal["none"]


class Binding(TypedDict, total=False):
    prefix_mismatch_behavior: Literal["error", "drop_block"] | None


class ThinkingOn(TypedDict, total=False):
    display: Literal["summarized", "omitted"] | None
    block_binding: Binding | None


class Adaptive(ThinkingOn):
    type: Literal["adaptive"]


class Enabled(ThinkingOn):
    type: Literal["enabled"]
    budget_tokens: Annotated[int, Field(ge=1024)]


class ThinkingOff(TypedDict):
    type: Literal["disabled", "between_tools"]


class Format(TypedDict):
    type: Literal["json_schema"]
    schema: Json


class OutputConfig(TypedDict, total=False):
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None
    format: Format | None


class Prompt(Cacheable):
    """What `count_tokens` takes."""

    __pydantic_config__ = ConfigDict(extra="forbid", strict=True, defer_build=True)  # type: ignore[misc]

    model: str
    messages: list[Message]
    system: NotRequired[Annotated[list[Text], OrString]]
    tools: NotRequired[list[Annotated[Tool, ByType, BeforeValidator(_typed_as_custom)]]]
    tool_choice: NotRequired[Annotated[ChooseAuto | ChooseAny | ChooseTool | ChooseNone, ByType]]
    thinking: NotRequired[Annotated[Adaptive | Enabled | ThinkingOff, ByType]]
    output_config: NotRequired[OutputConfig]
    speed: NotRequired[Literal["standard", "fast"] | None]


class Create(Prompt):
    max_tokens: Annotated[int, Field(ge=0)]
    stream: NotRequired[bool]
    stop_sequences: NotRequired[list[str]]
    metadata: NotRequired[Json]
    service_tier: NotRequired[Literal["auto", "standard_only"]]
    inference_geo: NotRequired[str | None]


PROMPT = TypeAdapter(Prompt)
CREATE = TypeAdapter(Create)


def read_request(body: Any, shape: TypeAdapter[Any]) -> Json:
    """A checked copy of the body, in which all content is a list of blocks."""
    if isinstance(body, dict):
        for field in sorted(LACKING_FIELDS & body.keys()):
            if body[field] is not None:
                raise Lacking(f"el paràmetre `{field}`", NO_THREAD if field == "thread" else "")
        body = {field: value for field, value in body.items() if field not in LACKING_FIELDS}
    try:
        request: Json = shape.validate_python(body)
    except ValidationError as invalid:
        raise _explain(invalid.errors(include_url=False)[0], body) from None
    return request


def _explain(error: ErrorDetails, body: Any) -> Rejection:
    path, message, found = ".".join(map(str, error["loc"])), error["msg"], error["input"]
    match error["type"]:
        case "literal_error" if path.endswith(".role"):
            allowed = 'Allowed roles are "user", "assistant" or "system"'
            return Rejection(f'messages: Unexpected role "{found}". {allowed}')
        case "union_tag_invalid":
            tag = error["ctx"]["tag"]
            if path.startswith("tools.") and (tag[-8:].isdecimal() or tag.endswith("_toolset")):
                return Lacking(f"les eines que defineix Anthropic, com `{tag}`")
            if ".tool_result." in path and _is_error_result(body, error):
                result = path.rpartition(".content.")[0]
                return Rejection(f"{result}: all content must be type `text` if `is_error` is true")
            if tag in LACKING_BLOCKS or tag.endswith(("_tool_use", "_tool_result")):
                return Lacking(f"els blocs `{tag}`")
        case "union_tag_not_found":
            path, message = f"{path}.type", "Field required"
        case "list_type" if path.endswith("tool_result.content"):
            kind = {dict: "an object", bool: "a boolean"}.get(type(found), "a number")
            message = (
                f"Found {kind}, but `tool_result` content must either be a string "
                "or a list of content blocks."
            )
        case "list_type":
            message = "Input should be a valid array"
        case "dict_type" | "model_attributes_type":
            message = "Input should be an object"
    return Rejection(f"{path or 'body'}: {message}")


def _is_error_result(body: Json, error: ErrorDetails) -> bool:
    _, message, _, block, *_ = error["loc"]
    return body["messages"][message]["content"][block].get("is_error") is True
