"""What the lessons use to show things. Nothing here changes what the model or a tool does."""

from docubot.views.backend import peu, presentar
from docubot.views.bars import grafic_percentatges
from docubot.views.evidence import mostrar_gravacio
from docubot.views.listings import mostrar_codi, mostrar_json
from docubot.views.transcript import mostrar_conversa

__all__ = [
    "grafic_percentatges",
    "mostrar_codi",
    "mostrar_conversa",
    "mostrar_gravacio",
    "mostrar_json",
    "peu",
    "presentar",
]
