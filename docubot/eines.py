"""L'eina de la primera part: la definició que llegeix el model i el codi que l'executa."""

from typing import Any

from anthropic.types import ToolParam

from docubot.editions import _
from docubot.errors import ErrorEina
from docubot.nubelia.api_projectes import DESCRIPCIO_PROJECTE, obtenir_projecte

EINA_CONSULTAR_PROJECTE: ToolParam = {
    "name": "consultar_projecte",
    "description": DESCRIPCIO_PROJECTE,
    "input_schema": {
        "type": "object",
        "properties": {
            "nom": {"type": "string", "description": _("Nom del projecte, per exemple «Atlas».")}
        },
        "required": ["nom"],
    },
}

EINES = [EINA_CONSULTAR_PROJECTE]


def executar_eina(nom: str, arguments: dict[str, Any]) -> Any:
    """Executa l'eina que el model ha demanat. Retorna dades o llança una excepció."""
    if nom == "consultar_projecte":
        return obtenir_projecte(arguments.get("nom"))
    raise ErrorEina(
        _("No existeix cap eina anomenada {nom!r}. L'única és consultar_projecte.").format(nom=nom)
    )
