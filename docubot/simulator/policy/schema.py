"""JSON Schema: simplifying one, checking a value, and making a value up."""

import json
import math
import re
from functools import lru_cache
from importlib import import_module
from typing import Any

Schema = dict[str, Any]
Path = tuple[str, ...]  # the keys that lead to a nested property

UNKNOWN = "<UNKNOWN>"
MAX_DEPTH = 8
MAX_NODES = 2000  # references can describe an exponentially large tree
MAX_REPEAT = 1000
FORMATS = {
    "date": "1970-01-01",
    "date-time": "1970-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "duration": "P0D",
    "email": "unknown@example.com",
    "hostname": "example.com",
    "uri": "https://example.com",
    "ipv4": "0.0.0.0",
    "ipv6": "::",
    "uuid": "00000000-0000-0000-0000-000000000000",
}


def simplified(root: Schema) -> Schema:
    """The schema with references inlined, one branch of each union, a `type` and `nullable`."""
    budget = iter(range(MAX_NODES))

    def visit(node: Any, depth: int) -> Schema:
        if not isinstance(node, dict) or depth > MAX_DEPTH or next(budget, None) is None:
            return {"type": "string", "nullable": False}
        node = dict(node)
        nullable = False
        parts = [_resolve(root, node.pop("$ref"))] if "$ref" in node else []
        parts += node.pop("allOf", [])
        if branches := node.pop("anyOf", None) or node.pop("oneOf", None):
            options = [visit(branch, depth + 1) for branch in branches]
            nullable = any(option["type"] == "null" or option["nullable"] for option in options)
            options = [option for option in options if option["type"] != "null"] or options
            if all("enum" in option for option in options):
                options[0]["enum"] = [value for option in options for value in option["enum"]]
            node = options[0] | node
        own = {key: visit(child, depth + 1) for key, child in node.get("properties", {}).items()}
        for part in (visit(part, depth + 1) for part in parts):
            own = part.get("properties", {}) | own
            required = [*part.get("required", []), *node.get("required", [])]
            node = part | node | {"required": required}
        if "const" in node:
            node["enum"] = [node["const"]]
        kinds = node.get("type") or ("object" if own else "array" if "items" in node else "string")
        kinds = kinds if isinstance(kinds, list) else [kinds]
        node["type"] = next((kind for kind in kinds if kind != "null"), "null")
        allows_null = None in node["enum"] if "enum" in node else "null" in kinds
        node["nullable"] = nullable or allows_null or bool(node.get("nullable"))
        if node["type"] == "object":
            node["properties"] = {key: visit({}, 0) for key in node.get("required", [])} | own
            node["properties"] = own | node["properties"]  # in the order that the author wrote
        if node["type"] == "array":
            node["items"] = visit(node.get("items"), depth + 1)
        return dict(node)

    return visit(root, 0)


def accepts(schema: Schema, value: Any) -> bool:
    """Whether a single value meets the limits of a simplified schema."""
    limits = {key: schema[key] for key in _LIMITS if key in schema}
    try:
        return not limits or _validator(json.dumps(limits)).is_valid(value)
    except ValueError:  # a limit that cannot be read, a lone surrogate, or a number too large
        return False


def instance(schema: Schema, given: dict[Path, Any], path: Path = ()) -> Any:
    """The values that are given, each at its path, and something valid for the rest."""
    if path in given:
        return given[path]
    kind, started = schema["type"], {p[len(path)] for p in given if p[: len(path)] == path}
    if schema["nullable"] and not started:
        return None
    if schema.get("enum"):
        return schema["default"] if schema.get("default") in schema["enum"] else schema["enum"][0]
    if kind == "object":
        wanted = started.union(schema.get("required", []))
        fields = schema["properties"].items()
        return {key: instance(part, given, (*path, key)) for key, part in fields if key in wanted}
    if schema.get("default") is not None:
        return schema["default"]
    if kind == "array":
        return [instance(schema["items"], {})] * min(int(schema.get("minItems", 0)), 10)
    if kind in ("integer", "number"):
        bounds = [schema[key] for key in _BOUNDS if key in schema]
        step = schema.get("multipleOf", 1)
        near = [(math.floor(bound / step) + n) * step for bound in bounds for n in (0, 1, -1)]
        middle = [sum(bounds) / 2] if kind == "number" else []
        return next((number for number in [0, *near, *middle] if accepts(schema, number)), 0)
    if kind == "boolean":
        return False
    text = FORMATS.get(schema.get("format", ""), UNKNOWN)
    text = text.ljust(min(int(schema.get("minLength", 0)), MAX_REPEAT), "?")
    text = text[: int(schema.get("maxLength", len(text)))]
    return text if accepts(schema, text) else sample(schema.get("pattern", ""))


@lru_cache(maxsize=256)
def sample(pattern: str) -> str:
    """A short text that matches a regular expression."""
    try:
        return _spell(import_module("re._parser").parse(pattern))
    except (re.error, OverflowError, RecursionError):  # valid in JSON Schema, but not in Python
        return UNKNOWN


_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_LIMITS = ("enum", *_BOUNDS, "multipleOf", "pattern", "format", "minLength", "maxLength")


def _resolve(root: Schema, reference: str) -> Any:
    node: Any = root
    for key in reference.split("/")[1:]:
        node = node.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else {}
    return node


@lru_cache(maxsize=1024)
def _validator(limits: str) -> Any:
    import jsonschema_rs  # slow to import, and most schemas set no limits

    return jsonschema_rs.Draft202012Validator(json.loads(limits), validate_formats=True)


def _spell(nodes: Any) -> str:
    text = ""
    for operation, argument in nodes:
        match str(operation):
            case "LITERAL":
                text += chr(argument)
            case "RANGE":
                text += chr(argument[0])
            case "IN":
                text += "x" if str(argument[0][0]) == "NEGATE" else _spell(argument[:1])
            case "CATEGORY":
                text += {"CATEGORY_DIGIT": "0", "CATEGORY_SPACE": " "}.get(str(argument), "x")
            case "ANY" | "NOT_LITERAL":
                text += "x"
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += (_spell(argument[2]) * min(argument[0], MAX_REPEAT))[:MAX_REPEAT]
            case "SUBPATTERN":
                text += _spell(argument[3])
            case "BRANCH":
                text += _spell(argument[1][0])
    return text
