"""The policy on the Berkeley Function Calling Leaderboard's single-turn questions.

    pip install --no-deps --target /some/folder bfcl-eval==2026.3.23
    python benchmarks/leaderboard.py /some/folder/bfcl_eval/data

The questions and their answers are the Gorilla team's (UC Berkeley, Apache-2.0). The rows at even
positions were read while writing the policy; those at odd positions were not.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from docubot.simulator.policy import decide

ANSWERABLE = "simple_python multiple parallel parallel_multiple live_simple live_multiple"
IRRELEVANT = "irrelevance live_irrelevance"
TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    converted = schema | {"type": TYPES.get(schema.get("type", "any"), schema.get("type"))}
    if "items" in schema:
        converted["items"] = json_schema(schema["items"])
    if "properties" in schema:
        converted["properties"] = {k: json_schema(v) for k, v in schema["properties"].items()}
    return converted


def calls_for(row: dict[str, Any]) -> list[dict[str, Any]]:
    tools = [
        {
            "name": function["name"].replace(".", "_"),
            "description": function["description"],
            "input_schema": json_schema(function["parameters"]),
        }
        for function in row["function"]
    ]
    reply = decide({"tools": tools, "messages": row["question"][0]})
    return [block for block in reply if block["type"] == "tool_use"]


def plain(value: Any) -> Any:
    """The leaderboard ignores case, spaces and some punctuation."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    return re.sub(r"[ ,./\-_*^]", "", value).lower() if isinstance(value, str) else value


def matches(call: dict[str, Any], truth: dict[str, Any]) -> bool:
    """Each argument has a list of accepted values, with "" if it may be left out."""
    [(name, accepted)] = truth.items()
    given = dict.fromkeys(accepted, "") | call["input"]
    right = all(plain(value) in plain(accepted.get(key, [])) for key, value in given.items())
    return call["name"] == name.replace(".", "_") and right


def main(data: Path) -> None:
    for half, label in enumerate(["read", "not read"]):
        counts: Counter[str] = Counter()
        for name in ANSWERABLE.split():
            answers = rows(data / f"possible_answer/BFCL_v4_{name}.json")
            truths = {answer["id"]: answer["ground_truth"] for answer in answers}
            for row in rows(data / f"BFCL_v4_{name}.json")[half::2]:
                calls, truth = calls_for(row), truths.get(row["id"], [])
                found = all(any(matches(call, one) for call in calls) for one in truth)
                right = found and len(calls) == len(truth)
                counts["declined" if not calls else "right" if right else "wrong"] += 1
        for name in IRRELEVANT.split():
            for row in rows(data / f"BFCL_v4_{name}.json")[half::2]:
                counts["irrelevant, called" if calls_for(row) else "irrelevant, no call"] += 1
        print(label, dict(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
