"""How often the simulator's policy makes the right calls, on the sets in questions/.

    python benchmarks/policy_accuracy.py [--misses] [SET ...]

A line of a set reads `question => label`, and `//` separates the turns of a conversation. A label
is `none`, or calls joined by `+`; `|` separates labels that are equally right. In a call, `...`
is any value and `~"text"` any text that contains this one. Case and accents are ignored.
A case is right, declined (no call where one was due), a wrong read or a wrong write.
"""

import argparse
import ast
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from docubot.simulator.policy import decide
from docubot.simulator.policy.lexicon import fold
from docubot.simulator.policy.tools import tool_from

QUESTIONS = Path(__file__).with_name("questions")


class Case(NamedTuple):
    kind: str  # whose tools: "docubot" or "invented"
    tools: list[dict[str, Any]]
    question: str
    label: str


@cache
def docubot_tools() -> dict[str, dict[str, Any]]:
    from docubot.agent import EINES_AGENT
    from docubot.nubelia.eines import crear_guarda

    guarda = crear_guarda(EINES_AGENT)
    return {tool["name"]: dict(tool) for tool in guarda.definicions(guarda.obrir_sessio("laia"))}


def definition(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """An invented tool. An argument is a description or a schema; `name?` is optional."""
    arguments = {key: value for key, value in entry.items() if key != "does"}
    properties = {
        key.rstrip("?"): {"type": "string"}
        | (value if isinstance(value, dict) else {"description": value})
        for key, value in arguments.items()
    }
    required = [key for key in arguments if not key.endswith("?")]
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": entry["does"], "input_schema": schema}


def cases(path: Path) -> Iterator[Case]:
    for group in tomllib.loads(path.read_text("utf-8"))["group"]:
        if "tools" in group:
            kind, tools = "invented", [definition(*item) for item in group["tools"].items()]
        else:
            names = group.get("docubot", docubot_tools())
            kind, tools = "docubot", [docubot_tools()[name] for name in names]
        for line in group["questions"].strip().splitlines():
            yield Case(kind, tools, *line.split(" => "))


def calls_for(case: Case) -> list[dict[str, Any]]:
    """The calls that answer the last turn; those of earlier turns get their input as result."""
    messages: list[dict[str, Any]] = []
    for turn in case.question.split(" // "):
        messages.append({"role": "user", "content": turn})
        reply = decide({"tools": case.tools, "messages": messages})
        reply = [block | {"id": f"id{len(messages)}_{at}"} for at, block in enumerate(reply)]
        messages.append({"role": "assistant", "content": reply})
        if calls := [block for block in reply if block["type"] == "tool_use"]:
            results = [
                {"type": "tool_result", "tool_use_id": call["id"], "content": str(call["input"])}
                for call in calls
            ]
            messages.append({"role": "user", "content": results})
            messages.append({"role": "assistant", "content": "."})
    return calls


def is_right(case: Case, calls: list[dict[str, Any]]) -> bool:
    return any(
        len(wanted) == len(calls) and all(map(_same_call, order, calls))
        for wanted in _alternatives(ast.parse(case.label, mode="eval").body)
        for order in permutations(wanted)
    )


def _alternatives(node: Any) -> list[list[ast.Call]]:
    if isinstance(node, ast.BinOp):
        left, right = _alternatives(node.left), _alternatives(node.right)
        return left + right if isinstance(node.op, ast.BitOr) else [left[0] + right[0]]
    return [[node]] if isinstance(node, ast.Call) else [[]]


def _same_call(wanted: Any, call: dict[str, Any]) -> bool:
    arguments = {keyword.arg: keyword.value for keyword in wanted.keywords}
    if wanted.func.id != call["name"] or arguments.keys() != call["input"].keys():
        return False
    return all(_same_value(node, call["input"][key]) for key, node in arguments.items())


def _same_value(node: ast.expr, value: Any) -> bool:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
        return fold(ast.literal_eval(node.operand)) in fold(str(value))
    if isinstance(node, ast.List):
        same_size = isinstance(value, list) and len(value) == len(node.elts)
        return same_size and all(map(_same_value, node.elts, value))
    wanted = ast.literal_eval(node)
    return wanted in (..., value) or fold(repr(wanted)) == fold(repr(value))


def verdict(case: Case) -> str:
    calls = calls_for(case)
    writes = {tool["name"] for tool in case.tools if tool_from(tool).writes}
    if is_right(case, calls):
        return "right"
    if any(call["name"] in writes for call in calls):
        return "wrong write"
    return "wrong read" if calls else "declined"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", help="names of files in questions/ (default: all)")
    parser.add_argument("--misses", action="store_true", help="show each case that is not right")
    options = parser.parse_args()
    for name in options.sets or sorted(path.stem for path in QUESTIONS.glob("*.toml")):
        judged = [(case, verdict(case)) for case in cases(QUESTIONS / f"{name}.toml")]
        for kind in sorted({case.kind for case, _ in judged}):
            print(name, kind, dict(Counter(found for case, found in judged if case.kind == kind)))
        for case, found in judged if options.misses else ():
            if found != "right":
                print(f"  {found}: {case.question} => {calls_for(case)}")


if __name__ == "__main__":
    main()
