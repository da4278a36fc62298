"""The course's four widgets. Each is one call, and has a static form for whoever only reads."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docubot.views.widgets.be_the_model import fes_de_model
    from docubot.views.widgets.chat import xat
    from docubot.views.widgets.description_lab import laboratori_descripcions
    from docubot.views.widgets.step_through import pas_a_pas

__all__ = ["fes_de_model", "laboratori_descripcions", "pas_a_pas", "xat"]

# Lazily, so that an early lesson does not wait for the guard and the agent to load.
_MODULES = {
    "fes_de_model": "be_the_model",
    "laboratori_descripcions": "description_lab",
    "pas_a_pas": "step_through",
    "xat": "chat",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
