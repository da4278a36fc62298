"""DocuBot: un curs sobre l'ús d'eines amb Claude."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docubot.editions import triar_llengua

if TYPE_CHECKING:
    from docubot.classroom.feedback import comprovar
    from docubot.classroom.restore import restaurar
    from docubot.client import MODEL, crear_client
    from docubot.flux import respondre_amb_eina

__all__ = ["MODEL", "comprovar", "crear_client", "respondre_amb_eina", "restaurar", "triar_llengua"]

# Cada nom es carrega quan es fa servir: importar l'SDK triga segons.
_MODULS = {
    "MODEL": "client.configuracio",
    "crear_client": "client",
    "respondre_amb_eina": "flux",
    "comprovar": "classroom.feedback",
    "restaurar": "classroom.restore",
}


def __getattr__(nom: str) -> Any:
    if nom not in _MODULS:
        raise AttributeError(f"module 'docubot' has no attribute {nom!r}")
    return getattr(import_module(f"docubot.{_MODULS[nom]}"), nom)
