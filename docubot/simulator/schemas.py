"""The rules for tool definitions and for the schemas that the API enforces."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, NamedTuple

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


class Cost(NamedTuple):
    """The parameters of a strict schema that count against the request's limits."""

    optional: int = 0
    unions: int = 0


def check_schemas(request: Json, model: Model) -> None:
    tools = request.get("tools", [])
    costs = [*_check_tools(to_json(tools))]
    if output_format := request.get("output_config", {}).get("format"):
        costs.append(_check_format(to_json(output_format["schema"])))
    if (strict := sum(tool.get("strict", False) for tool in tools)) > model.strict_tools:
        raise Rejection(
            f"Too many strict tools ({strict}). The maximum number of strict tools supported is "
            f"{model.strict_tools}. Try reducing the number of tools marked as strict."
        )
    if model.limits_parameters:
        if (optional := sum(cost.optional for cost in costs)) > MAX_OPTIONAL:
            raise Rejection(f"Schemas contains too many optional parameters ({optional}).")
        if (unions := sum(cost.unions for cost in costs)) > MAX_UNIONS:
            raise Rejection(f"Schemas contains too many parameters with union types ({unions}).")


@lru_cache(maxsize=64)
def _check_tools(definitions: bytes) -> list[Cost]:
    tools = json.loads(definitions)
    costs = [_check_tool(f"tools.{at}.custom", tool) for at, tool in enumerate(tools)]
    if len({tool["name"] for tool in tools}) < len(tools):
        raise Rejection("tools: Tool names must be unique.")
    if tools and all(tool.get("defer_loading") for tool in tools):
        raise Rejection("At least one tool must have defer_loading=false.")
    return [cost for cost in costs if any(cost)]


def _check_tool(path: str, tool: Json) -> Cost:
    if tool.get("defer_loading") and tool.get("cache_control"):
        raise Rejection(f"{path}: cannot have both defer_loading=true and cache_control set.")
    if tool["type"] != "custom":
        return Cost()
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
    return _check_strict(path, schema) if tool.get("strict") else Cost()


@lru_cache(maxsize=64)
def _check_format(definition: bytes) -> Cost:
    path, schema = "output_config.format.schema", json.loads(definition)
    _check_draft(path, schema)
    return _check_strict(path, schema)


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


def _subschemas(schema: Any, pointer: str = "#") -> Iterator[tuple[str, str, Json]]:
    """Every schema inside this one: its parent's pointer, its own, and itself."""
    for keyword, value in schema.items():
        children: Any = ()
        if keyword in ("properties", "$defs", "definitions"):
            children = ((f"/{name}", child) for name, child in value.items())
        elif keyword in (*COMBINATORS, "prefixItems"):
            children = ((f"/{index}", child) for index, child in enumerate(value))
        elif keyword == "items":
            children = [("", value)]
        for step, child in children:
            if isinstance(child, dict):
                yield pointer, f"{pointer}/{keyword}{step}", child
                yield from _subschemas(child, f"{pointer}/{keyword}{step}")


def _check_strict(path: str, schema: Json) -> Cost:
    optional = unions = 0
    needs: TopologicalSorter[str] = TopologicalSorter()
    for parent, pointer, node in [("", "#", schema), *_subschemas(schema)]:
        if problem := _unenforceable(node):
            raise Rejection(f"{path}: {problem}")
        needs.add(parent, pointer)
        if "$ref" in node:
            needs.add(pointer, node["$ref"])
        properties = node.get("properties", {})
        optional += len(properties.keys() - set(node.get("required", ())))
        unions += sum(map(_is_union, properties.values()))
    try:
        needs.prepare()
    except CycleError:
        raise Rejection(f"{path}: Circular reference detected in schema definitions") from None
    return Cost(optional, unions)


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
