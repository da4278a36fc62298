"""The rules for tool definitions and for the schemas that the API enforces."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from docubot.simulator.errors import Json, Rejection
from docubot.simulator.models import Model

if TYPE_CHECKING:
    from jsonschema_rs import Draft202012Validator

DRAFT = "https://json-schema.org/draft/2020-12"
PROPERTY_KEY = "^[a-zA-Z0-9_.-]{1,64}$"
COMBINATORS = ("oneOf", "allOf", "anyOf")
AT_THE_ROOT = "input_schema does not support oneOf, allOf, or anyOf at the top level"
NUMERIC_BOUNDS = ("exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum", "multipleOf")
LOOKAROUND = re.compile(r"(?<!\\)\(\?<?[=!]")
MAX_OPTIONAL = 24
MAX_UNIONS = 16
INVALID = (
    f"JSON schema is invalid. It must match JSON Schema draft 2020-12 ({DRAFT}). Learn more about "
    "tool use at https://platform.claude.com/docs/en/agents-and-tools/tool-use/overview."
)


def check_schemas(request: Json, model: Model) -> None:
    _check_all(to_json([request["tools"], request["output_config"].get("format")]), model)


@lru_cache(maxsize=64)
def _check_all(definitions: bytes, model: Model) -> None:
    tools, output_format = json.loads(definitions)
    enforced = [n for at, tool in enumerate(tools) for n in _check_tool(f"tools.{at}.custom", tool)]
    if len({tool["name"] for tool in tools}) < len(tools):
        raise Rejection("tools: Tool names must be unique.")
    if tools and all(tool.get("defer_loading") for tool in tools):
        raise Rejection("At least one tool must have defer_loading=false.")
    if output_format:
        _check_draft("output_config.format.schema", output_format["schema"])
        enforced += _check_strict("output_config.format.schema", output_format["schema"])
    if (strict := sum(tool.get("strict", False) for tool in tools)) > model.strict_tools:
        raise Rejection(
            f"Too many strict tools ({strict}). The maximum number of strict tools supported is "
            f"{model.strict_tools}. Try reducing the number of tools marked as strict."
        )
    parameters = [(node, name) for node in enforced for name in node.get("properties", ())]
    optional = sum(name not in node.get("required", ()) for node, name in parameters)
    unions = sum(_is_union(node["properties"][name]) for node, name in parameters)
    if model.limits_parameters and optional > MAX_OPTIONAL:
        raise Rejection(f"Schemas contains too many optional parameters ({optional}).")
    if model.limits_parameters and unions > MAX_UNIONS:
        raise Rejection(f"Schemas contains too many parameters with union types ({unions}).")


def _check_tool(path: str, tool: Json) -> list[Json]:
    """Returns the schemas that the API would enforce for it."""
    if tool.get("defer_loading") and tool.get("cache_control"):
        raise Rejection(f"{path}: cannot have both defer_loading=true and cache_control set.")
    if tool["type"] != "custom":
        return []
    schema, at = tool["input_schema"], f"{path}.input_schema"
    if "type" not in schema:
        raise Rejection(f"{at}.type: Field required")
    if schema["type"] != "object":
        raise Rejection(f"{at}.type: Input should be 'object'")
    _check_draft(at, schema)
    if not all(re.fullmatch(PROPERTY_KEY, key) for key in schema.get("properties", ())):
        raise Rejection(f"{at}.properties: Property keys should match pattern '{PROPERTY_KEY}'")
    if any(keyword in schema for keyword in COMBINATORS):
        raise Rejection(f"{at}: {AT_THE_ROOT}")
    if examples := tool.get("input_examples"):
        _check_examples(path, schema, examples)
    return _check_strict(path, schema) if tool.get("strict") else []


def _validator(schema: Json) -> "Draft202012Validator":
    from jsonschema_rs import Draft202012Validator  # a request with no schema does not load it

    return Draft202012Validator(schema, offline=True)  # no `$ref` reaches a host or a file


_metaschema = cache(lambda: _validator({"$ref": f"{DRAFT}/schema"}))


def _check_draft(path: str, schema: Json) -> None:
    if not _metaschema().is_valid(schema):
        raise Rejection(f"{path}: {INVALID}")


def _check_examples(path: str, schema: Json, examples: list[Json]) -> None:
    try:
        validator = _validator(schema)
    except ValueError:  # a `$ref` that leads nowhere, or a broken pattern
        raise Rejection(f"{path}.input_schema: {INVALID}") from None
    for index, example in enumerate(examples):
        for error in validator.iter_errors(example):
            raise Rejection(
                f"{path}.input_examples.{index}: does not match input_schema: {error.message}"
            )


def _check_strict(path: str, schema: Json) -> list[Json]:
    """Returns the schema and every schema inside it."""
    found: list[tuple[str, Json]] = [("#", schema)]
    needs: TopologicalSorter[str] = TopologicalSorter()
    for pointer, node in found:
        if problem := _unenforceable(node):
            raise Rejection(f"{path}: {problem}")
        inside = {
            f"{pointer}/{step}": part for step, part in _parts(node) if isinstance(part, dict)
        }
        found += inside.items()
        needs.add(pointer, *inside)
        if "$ref" in node:
            needs.add(pointer, node["$ref"] or "#")
    try:
        needs.prepare()
    except CycleError:
        raise Rejection(f"{path}: Circular reference detected in schema definitions") from None
    return [node for _, node in found]


def _parts(schema: Json) -> Iterator[tuple[str, Any]]:
    for keyword in ("properties", "$defs", "definitions"):
        yield from ((f"{keyword}/{name}", part) for name, part in schema.get(keyword, {}).items())
    for keyword in (*COMBINATORS, "prefixItems"):
        yield from ((f"{keyword}/{at}", part) for at, part in enumerate(schema.get(keyword, ())))
    yield "items", schema.get("items")


def _is_union(node: Any) -> bool:
    return isinstance(node, dict) and ("anyOf" in node or isinstance(node.get("type"), list))


def _unenforceable(node: Json) -> str | None:
    declared = node.get("type", [])
    types = [declared] if isinstance(declared, str) else declared
    if "object" in types and node.get("additionalProperties") is not False:
        return "For 'object' type, 'additionalProperties' must be explicitly set to false"
    bounds = [keyword for keyword in NUMERIC_BOUNDS if keyword in node]
    for kind in ("integer", "number"):
        if kind in types and len(bounds) == 1:
            return f"For '{kind}' type, property '{bounds[0]}' is not supported"
        if kind in types and bounds:
            return f"For '{kind}' type, properties {', '.join(bounds)} are not supported"
    if node.get("minItems", 0) > 1:
        return "For 'array' type, 'minItems' values other than 0 or 1 are not supported"
    if LOOKAROUND.search(node.get("pattern", "")):
        return "Invalid regex in pattern field: lookaround is not supported"
    return None
