"""The course's four widgets. Each is one call, and has a static form for whoever only reads."""

from docubot.views.widgets.be_the_model import fes_de_model
from docubot.views.widgets.chat import xat
from docubot.views.widgets.description_lab import laboratori_descripcions
from docubot.views.widgets.step_through import pas_a_pas

__all__ = ["fes_de_model", "laboratori_descripcions", "pas_a_pas", "xat"]
