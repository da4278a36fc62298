"""The fields and types of a request. The API words these errors as pydantic does.

The SDK's own types serve where the API asks no more and no less than they do.
"""

import re
from typing import Annotated, Any, Literal, Required

from anthropic import types as sdk
from anthropic.types import beta
from anthropic.types.beta import BetaThinkingBlockBindingParam
from anthropic.types.beta.message_create_params import MessageCreateParamsBase
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import NotRequired, TypedDict  # noqa: UP035 (pydantic, on Python 3.11)

from docubot.editions import _
from docubot.simulator.conversation import ONLY_TEXT
from docubot.simulator.errors import Json, Lacking, Rejection

TOOL_NAME = "^[a-zA-Z0-9_-]{1,128}$"
CALL_ID = "^[a-zA-Z0-9_-]+$"
LACKING_BLOCK = re.compile(
    "search_result|redacted_thinking|container_upload|browser_state|compaction"
    "|tool_reference|.+_tool_(use|result)"
)
NO_THREAD = _("Passa thread=False a tool_runner i s'enviarà tota la conversa a cada petició.")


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
    cache_control: sdk.CacheControlEphemeralParam | None


class Text(Cacheable):
    type: Literal["text"]
    text: str
    citations: NotRequired[list[Any] | None]


class ToolUse(Cacheable):
    type: Literal["tool_use", "server_tool_use"]
    id: Annotated[str, Field(pattern=CALL_ID)]
    name: Annotated[str, Field(min_length=1)]
    input: Json
    caller: NotRequired[Json | None]
    toolset_name: NotRequired[str | None]


class SearchResult(Cacheable):
    type: Literal["search_result"]
    source: str
    title: str
    content: Annotated[list[Text], Field(min_length=1)]
    citations: NotRequired[sdk.CitationsConfigParam]


class ToolsFound(Cacheable):
    type: Literal["tool_search_tool_result"]
    tool_use_id: str
    content: dict[str, list[dict[str, str | None]] | str | None]


class ServerResult(Cacheable):
    type: Literal[
        "web_search_tool_result",
        "web_fetch_tool_result",
        "code_execution_tool_result",
        "bash_code_execution_tool_result",
        "text_editor_code_execution_tool_result",
    ]
    tool_use_id: str
    content: Json | list[Json]
    caller: NotRequired[Json | None]


class ImageData(TypedDict):
    type: Literal["base64"]
    media_type: Literal["image/jpeg", "image/png", "image/gif", "image/webp"]
    data: str


class PdfData(TypedDict):
    type: Literal["base64"]
    media_type: Literal["application/pdf"]
    data: str


class Image(Cacheable):
    type: Literal["image"]
    source: Annotated[ImageData | sdk.URLImageSourceParam | sdk.FileImageSourceParam, ByType]
    transformations: NotRequired[Json | None]


ElsewhereDocument = sdk.URLPDFSourceParam | sdk.FileDocumentSourceParam


class Document(Cacheable):
    type: Literal["document"]
    source: Annotated[PdfData | sdk.PlainTextSourceParam | ElsewhereDocument, ByType]
    title: NotRequired[str | None]
    context: NotRequired[str | None]
    citations: NotRequired[sdk.CitationsConfigParam | None]


ResultPart = Annotated[Text | SearchResult | Image | Document, ByType]


class ToolResult(Cacheable):
    type: Literal["tool_result"]
    tool_use_id: Annotated[str, Field(pattern=CALL_ID)]
    content: NotRequired[Annotated[list[ResultPart] | None, OrString]]
    is_error: NotRequired[bool]
    status: NotRequired[Literal["running", "completed", "failed"]]
    toolset_name: NotRequired[str | None]


ToolBlock = ToolUse | ToolResult | ToolsFound | ServerResult
Block = Annotated[Text | Image | Document | sdk.ThinkingBlockParam | ToolBlock, ByType]


class Message(TypedDict):
    role: Literal["user", "assistant", "system"]
    content: Annotated[list[Block], OrString]
    output_config: NotRequired[Json]


class Tool(Cacheable):
    type: Literal["custom"]
    name: Annotated[str, Field(pattern=TOOL_NAME)]
    input_schema: Annotated[Json, AfterValidator(_without_null_fields)]
    description: NotRequired[str]
    input_examples: NotRequired[list[Json]]
    eager_input_streaming: NotRequired[bool | None]
    strict: NotRequired[bool]
    allowed_callers: NotRequired[list[str]]
    defer_loading: NotRequired[bool]


class Adaptive(sdk.ThinkingConfigAdaptiveParam, total=False):
    block_binding: BetaThinkingBlockBindingParam | None


class Enabled(sdk.ThinkingConfigEnabledParam, total=False):
    budget_tokens: Required[Annotated[int, Field(ge=1024)]]
    block_binding: BetaThinkingBlockBindingParam | None


class ServerTool(TypedDict):
    __pydantic_config__ = {"extra": "allow"}  # type: ignore[misc]

    type: Literal[
        "web_search_20250305",
        "web_search_20260209",
        "web_search_20260318",
        "web_fetch_20250910",
        "web_fetch_20260209",
        "web_fetch_20260309",
        "web_fetch_20260318",
        "code_execution_20250825",
        "code_execution_20260120",
        "code_execution_20260521",
    ]
    name: Literal["web_search", "web_fetch", "code_execution"]


class ClearToolUses(TypedDict, total=False):
    type: Required[Literal["clear_tool_uses_20250919"]]
    trigger: Annotated[beta.BetaInputTokensTriggerParam | beta.BetaToolUsesTriggerParam, ByType]
    keep: beta.BetaToolUsesKeepParam
    clear_at_least: beta.BetaInputTokensClearAtLeastParam | None
    exclude_tools: list[str] | None
    clear_tool_inputs: bool | list[str] | None


OtherEdit = beta.BetaClearThinking20251015EditParam | beta.BetaCompact20260112EditParam


class ContextManagement(TypedDict, total=False):
    edits: list[Annotated[ClearToolUses | OtherEdit, ByType]]


AnyTool = Tool | sdk.ToolSearchToolBm25_20251119Param | ServerTool
ThinkingOff = sdk.ThinkingConfigDisabledParam | sdk.ThinkingConfigBetweenToolsParam


class Prompt(Cacheable):
    """What `count_tokens` takes."""

    __pydantic_config__ = {"extra": "forbid", "strict": True, "defer_build": True}  # type: ignore[misc]

    model: str
    messages: list[Message]
    system: NotRequired[Annotated[list[Text], OrString]]
    tools: NotRequired[list[Annotated[AnyTool, ByType, BeforeValidator(_typed_as_custom)]]]
    tool_choice: NotRequired[Annotated[sdk.ToolChoiceParam, ByType]]
    thinking: NotRequired[Annotated[Adaptive | Enabled | ThinkingOff, ByType]]
    output_config: NotRequired[sdk.OutputConfigParam]
    speed: NotRequired[Literal["standard", "fast"] | None]
    context_management: NotRequired[ContextManagement | None]


class Create(Prompt):
    max_tokens: Annotated[int, Field(ge=0)]
    stream: NotRequired[bool]
    stop_sequences: NotRequired[list[str]]
    container: NotRequired[str | Json | None]
    metadata: NotRequired[Json]
    service_tier: NotRequired[Literal["auto", "standard_only"]]
    inference_geo: NotRequired[str | None]


PROMPT = TypeAdapter(Prompt)
CREATE = TypeAdapter(Create)
# Parameters that the SDK knows and that are not simulated. They pass only as null.
LACKING_FIELDS = MessageCreateParamsBase.__annotations__.keys() - Create.__annotations__.keys()
DEFAULTS: Json = {"system": [], "tools": [], "stop_sequences": [], "output_config": {}}
DEFAULTS |= {"tool_choice": {"type": "auto"}, "thinking": {"type": None}, "max_tokens": 0}


def read_request(body: Any, shape: TypeAdapter[Any]) -> Json:
    """A checked copy of the body, with its defaults, in which all content is a list of blocks."""
    if isinstance(body, dict):
        for field in sorted(LACKING_FIELDS & body.keys()):
            if body[field] is not None:
                raise Lacking(
                    _("el paràmetre `{field}`").format(field=field),
                    NO_THREAD if field == "thread" else "",
                )
        body = {field: value for field, value in body.items() if field not in LACKING_FIELDS}
    try:
        return {**DEFAULTS, **shape.validate_python(body)}
    except ValidationError as invalid:
        raise _explain(invalid.errors(include_url=False)[0], body) from None


def _explain(error: ErrorDetails, body: Any) -> Rejection:
    path, message, found = ".".join(map(str, error["loc"])), error["msg"], error["input"]
    match error["type"]:
        case "literal_error" if path.endswith(".role"):
            allowed = 'Allowed roles are "user", "assistant" or "system"'
            return Rejection(f'messages: Unexpected role "{found}". {allowed}')
        case "union_tag_invalid":
            tag = error["ctx"]["tag"]
            if path.startswith("tools.") and (tag[-8:].isdecimal() or "_tool" in tag):
                return Lacking(_("les eines que defineix Anthropic, com `{tag}`").format(tag=tag))
            if ".tool_result." in path:
                turn, block = error["loc"][1], error["loc"][3]
                if body["messages"][turn]["content"][block].get("is_error") is True:
                    return Rejection(f"{path.rpartition('.content.')[0]}: {ONLY_TEXT}")
            if LACKING_BLOCK.fullmatch(tag) or (tag == "content" and ".document." in path):
                return Lacking(_("els blocs `{tag}` a {path}").format(tag=tag, path=path))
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
