"""What each model accepts."""

from typing import NamedTuple


class Model(NamedTuple):
    """The defaults describe the newest models; older ones list how they differ."""

    id: str
    thinking: tuple[str, ...] = ("adaptive",)  # the accepted values of `thinking.type`
    thinks_by_default: bool = True
    forcing: bool = False  # `tool_choice` any or tool
    binding: bool = True  # thinking blocks only work in the conversation that made them
    system_role: bool = True
    prefill: bool = False
    effort: str | None = "high"  # its default; None if the model has no such parameter
    cache: int = 512  # the fewest tokens that it caches
    max_tokens: int = 128_000
    strict_tools: int = 20
    limits_parameters: bool = True  # optional and union parameters of strict schemas


_V5 = Model("", ("adaptive", "disabled"), forcing=True, binding=False)
_V47 = _V5._replace(thinks_by_default=False, system_role=False, cache=2048)
_V46 = _V47._replace(thinking=("adaptive", "enabled", "disabled"), cache=4096)
_V45 = _V46._replace(thinking=("enabled", "disabled"), prefill=True, max_tokens=64_000)

MODELS = {
    model.id: model
    for model in (
        Model("claude-opus-5-6", strict_tools=256, limits_parameters=False),
        Model("claude-sonnet-5-6", strict_tools=256, limits_parameters=False),
        Model("claude-opus-5-5", effort="medium"),
        Model("claude-sonnet-5-5", ("adaptive", "between_tools")),
        Model("claude-haiku-5-5", ("adaptive", "disabled"), forcing=True, effort="medium"),
        Model("claude-fable-5-2"),
        Model("claude-mythos-5-2"),
        Model("claude-fable-5-1"),
        Model("claude-mythos-5-1", binding=False),
        Model("claude-fable-5", forcing=True, binding=False),
        Model("claude-mythos-5", forcing=True, binding=False),
        _V5._replace(id="claude-opus-5"),
        _V5._replace(id="claude-sonnet-5", cache=1024),
        _V47._replace(id="claude-opus-4-8", system_role=True, cache=1024),
        _V47._replace(id="claude-opus-4-7"),
        _V46._replace(id="claude-opus-4-6"),
        _V46._replace(id="claude-sonnet-4-6", cache=1024),
        _V45._replace(id="claude-opus-4-5-20251101"),
        _V45._replace(id="claude-haiku-4-5-20251001", effort=None),
    )
}
MODELS["claude-opus-4-5"] = MODELS["claude-opus-4-5-20251101"]
MODELS["claude-haiku-4-5"] = MODELS["claude-haiku-4-5-20251001"]
