"""Unscripted replies: the policy's decision, bent in the ways that a real model's may differ."""

from docubot.editions import _
from docubot.simulator.errors import Json
from docubot.simulator.models import Model
from docubot.simulator.parameters import FORCING, THINKING_OFF

VARIANTS = ("thinking", "preamble", "parallel", "wording", "no_call", "silent")
PREAMBLE = _("Un moment, ho miro.")
SUMMARY = _("El simulador no pensa: un model de debò resumiria aquí el seu raonament.")


def read_variants(names: str) -> frozenset[str]:
    variants = frozenset(name.strip() for name in names.split(",")) - {""}
    if unknown := sorted(variants.difference(VARIANTS)):
        raise ValueError(
            _(
                "El simulador no té la variant {unknown}. DOCUBOT_VARIANT pot contenir: {variants}."
            ).format(unknown=", ".join(unknown), variants=", ".join(VARIANTS))
        )
    return variants


def improvise(body: Json, request: Json, model: Model, variants: frozenset[str]) -> list[Json]:
    """The content of a reply. The policy reads messages as sent, in `body`, not the tidy copy."""
    from docubot.simulator.policy import decide  # scripted runs never pay for its libraries

    messages, choice, thinking = request["messages"], request["tool_choice"], request["thinking"]
    after_results = any(block["type"] == "tool_result" for block in messages[-1]["content"][-1:])
    if "silent" in variants and choice["type"] == "none" and after_results:
        return []
    end = len(messages)  # where a prefill or a paused turn starts
    while end > 1 and messages[end - 1]["role"] == "assistant":
        end -= 1
    body = request | {"messages": body["messages"][:end]}
    wording = int("wording" in variants)
    content = decide(body, wording=wording)
    if "no_call" in variants and choice["type"] == "auto" and _calls(content):
        content = decide(body | {"tool_choice": {"type": "none"}}, wording=wording)
    content = _continuing(messages[end:], [dict(block) for block in content])

    calls = _calls(content)
    if "parallel" in variants and len(calls) == 1 and not choice.get("disable_parallel_tool_use"):
        content.append(dict(calls[0]))
    if choice["type"] in FORCING:
        return content
    only_json = request["output_config"].get("format")
    if "preamble" in variants and calls and content[0] is calls[0] and not only_json:
        content.insert(0, {"type": "text", "text": PREAMBLE})
    thinks_unasked = "thinking" in variants and model.thinks_by_default
    if (thinking["type"] or thinks_unasked) and thinking["type"] not in THINKING_OFF:
        usual = "summarized" if thinking["type"] == "enabled" else "omitted"
        shown = (thinking.get("display") or usual) == "summarized"
        content.insert(0, {"type": "thinking", "thinking": SUMMARY if shown else ""})
    return content


def _calls(content: list[Json]) -> list[Json]:
    return [block for block in content if block["type"] == "tool_use"]


def _continuing(unfinished: list[Json], content: list[Json]) -> list[Json]:
    """The content, less the text that an unfinished turn has already said."""
    begun = "".join(block.get("text", "") for m in unfinished for block in m["content"])
    if begun and content and content[0]["type"] == "text":
        content[0]["text"] = content[0]["text"].removeprefix(begun)
        return content if content[0]["text"].strip() else content[1:]
    return content
