"""Unscripted replies: the policy's decision, bent in the ways that a real model's may differ."""

from docubot.simulator.errors import Json
from docubot.simulator.models import Model
from docubot.simulator.parameters import THINKING_OFF, choice_of, is_forced, thinking_of

VARIANTS = ("thinking", "preamble", "parallel", "wording", "no_call", "silent")
PREAMBLE = "Un moment, ho miro."
SUMMARY = "El simulador no pensa: un model de debò resumiria aquí el seu raonament."


def read_variants(names: str) -> frozenset[str]:
    variants = frozenset(name.strip() for name in names.split(",")) - {""}
    if unknown := sorted(variants.difference(VARIANTS)):
        raise ValueError(
            f"El simulador no té la variant {', '.join(unknown)}. "
            f"DOCUBOT_VARIANT pot contenir: {', '.join(VARIANTS)}."
        )
    return variants


def improvise(body: Json, request: Json, model: Model, variants: frozenset[str]) -> list[Json]:
    """The content of a reply. The policy reads messages as sent, in `body`, not the tidy copy."""
    from docubot.simulator.policy import decide  # scripted runs never pay for its libraries

    body, begun = _without_unfinished_turn(body, request)
    if "tools" in request:
        body["tools"] = request["tools"]
    if "silent" in variants and _forbidden_but_not_asked(request):
        return []
    wording = int("wording" in variants)
    content = decide(body, wording=wording)
    if "no_call" in variants and choice_of(request) == "auto" and _calls(content):
        content = decide(body | {"tool_choice": {"type": "none"}}, wording=wording)
    content = _continuing(begun, [dict(block) for block in content])

    calls = _calls(content)
    one_only = request.get("tool_choice", {}).get("disable_parallel_tool_use")
    if "parallel" in variants and len(calls) == 1 and not one_only:
        content.append(dict(calls[0]))
    if is_forced(request):
        return content
    only_json = request.get("output_config", {}).get("format")
    if "preamble" in variants and calls and content[0] is calls[0] and not only_json:
        content.insert(0, {"type": "text", "text": PREAMBLE})
    mode = thinking_of(request)
    thinks_unasked = "thinking" in variants and model.thinks_by_default
    if (mode or thinks_unasked) and mode not in THINKING_OFF:
        content.insert(0, _thought(request.get("thinking", {})))
    return content


def _forbidden_but_not_asked(request: Json) -> bool:
    """`none` after tool results, with no text that asks for the answer."""
    last = request["messages"][-1]["content"][-1:]
    return choice_of(request) == "none" and any(block["type"] == "tool_result" for block in last)


def _calls(content: list[Json]) -> list[Json]:
    return [block for block in content if block["type"] == "tool_use"]


def _thought(config: Json) -> Json:
    display = config.get("display") or ("summarized" if "budget_tokens" in config else "omitted")
    return {"type": "thinking", "thinking": SUMMARY if display == "summarized" else ""}


def _without_unfinished_turn(body: Json, request: Json) -> tuple[Json, str]:
    """The body up to a prefill or a paused turn, and the text that this had begun with."""
    messages = request["messages"]
    end = len(messages)
    while end > 1 and messages[end - 1]["role"] == "assistant":
        end -= 1
    begun = "".join(block.get("text", "") for m in messages[end:] for block in m["content"])
    return body | {"messages": body["messages"][:end]}, begun


def _continuing(begun: str, content: list[Json]) -> list[Json]:
    if begun and content and content[0]["type"] == "text":
        content[0]["text"] = content[0]["text"].removeprefix(begun)
        return content if content[0]["text"].strip() else content[1:]
    return content
