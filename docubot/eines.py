"""L'eina de la primera part: la definició que llegeix el model i el codi que l'executa."""

from typing import TYPE_CHECKING, Any

from docubot.errors import ErrorEina
from docubot.nubelia import obtenir_projecte

if TYPE_CHECKING:
    from anthropic.types import ToolParam

EINA_CONSULTAR_PROJECTE: "ToolParam" = {
    "name": "consultar_projecte",
    "description": (
        "Consulta les dades actuals d'un projecte concret de l'usuari a Nubelia. "
        "Fes-la servir quan pregunti per l'estat, el progrés, les tasques, el responsable o la "
        "data de lliurament d'un projecte que anomena: «com va Atlas?», «qui porta Boreal?». "
        "No la facis servir per a preguntes sobre com funciona Nubelia o com es fa una cosa "
        "(crear, arxivar o exportar un projecte). "
        "Retorna l'estat, les tasques obertes i completades, el responsable, la data de "
        "lliurament i el pla contractat."
    ),
    "input_schema": {
        "type": "object",
        "properties": {
            "nom": {"type": "string", "description": "Nom del projecte, per exemple «Atlas»."}
        },
        "required": ["nom"],
    },
}

EINES = [EINA_CONSULTAR_PROJECTE]


def executar_eina(nom: str, arguments: dict[str, Any]) -> Any:
    """Executa l'eina que el model ha demanat. Retorna dades o llança una excepció."""
    if nom == "consultar_projecte":
        return obtenir_projecte(arguments.get("nom"))
    raise ErrorEina(f"No existeix cap eina anomenada {nom!r}. L'única és consultar_projecte.")
