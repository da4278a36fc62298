"""The rules that tie a request's parameters to each other and to its model."""

from docubot.simulator.conversation import check_text
from docubot.simulator.errors import Json, Rejection
from docubot.simulator.models import Model

THINKING_OFF = ("disabled", "between_tools")
FORCING = ("any", "tool")


def check_parameters(request: Json, model: Model) -> None:
    if request["max_tokens"] > model.max_tokens:
        raise Rejection(
            f"max_tokens: {request['max_tokens']} > {model.max_tokens}, which is the maximum "
            f"allowed number of output tokens for {model.id}"
        )
    for block in request["system"]:
        check_text(block, "system")
    if not all(sequence.strip() for sequence in request["stop_sequences"]):
        raise Rejection("stop_sequences: each stop sequence must contain non-whitespace")
    _check_thinking(request, model)
    if request["tool_choice"]["type"] in FORCING:
        _check_forcing(request, model)


def _check_thinking(request: Json, model: Model) -> None:
    mode, effort = request["thinking"]["type"], request["output_config"].get("effort")
    if mode and mode not in model.thinking:
        raise Rejection(_unsupported_thinking(mode, model))
    if 0 < request["max_tokens"] <= request["thinking"].get("budget_tokens", 0):
        raise Rejection("`max_tokens` must be greater than `thinking.budget_tokens`.")
    if effort and not model.effort:
        raise Rejection("This model does not support the effort parameter.")
    if mode in THINKING_OFF and model.thinks_by_default and effort in ("xhigh", "max"):
        raise Rejection(
            f"output_config.effort '{effort}' is not supported when thinking is disabled on this "
            "model. Use effort 'high' or below, or enable thinking."
        )


def _unsupported_thinking(mode: str, model: Model) -> str:
    refusal = f'"thinking.type.{mode}" is not supported for this model.'
    if mode == "adaptive":
        return "adaptive thinking is not supported on this model"
    if mode == "between_tools":
        return refusal
    if mode == "disabled" and "between_tools" in model.thinking:
        return (
            'To turn thinking off on this model, send "thinking": {"type": "between_tools"} '
            'instead of {"type": "disabled"}.'
        )
    return (
        f'{refusal} Use "thinking.type.adaptive" and "output_config.effort" to control thinking '
        "behavior."
    )


def _check_forcing(request: Json, model: Model) -> None:
    choice, tools = request["tool_choice"], request["tools"]
    if not model.forcing:
        raise Rejection('tool_choice: type "tool" and "any" are not supported for this model.')
    if not tools:
        raise Rejection(f"tool_choice.{choice['type']} may only be specified while providing tools")
    if choice["type"] == "tool" and all(tool["name"] != choice["name"] for tool in tools):
        raise Rejection(f"Tool '{choice['name']}' not found in provided tools")
    if request["thinking"]["type"] == "enabled":
        raise Rejection("Thinking may not be enabled when tool_choice forces tool use.")
