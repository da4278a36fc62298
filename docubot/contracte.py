"""Del text d'un model a unes dades de què et pots refiar."""

from collections.abc import Collection
from typing import Any

from docubot.prompts import CATEGORIES


class ContracteInvalid(ValueError):
    """Les dades no compleixen el contracte de la classificació."""


def netejar_json(text: str) -> str:
    """Es queda amb l'objecte JSON d'una resposta, sense la prosa ni les tanques del voltant."""
    inici, final = text.find("{"), text.rfind("}")
    if inici == -1 or final < inici:
        raise ContracteInvalid("La resposta no conté cap objecte JSON.")
    return text[inici : final + 1]


def validar_contracte(dades: Any, projectes: Collection[str] | None = None) -> dict[str, Any]:
    """Retorna la classificació si és vàlida; si no, llança `ContracteInvalid`.

    Si li passes els noms dels `projectes` que existeixen, també comprova que el projecte hi sigui.
    """
    if not isinstance(dades, dict):
        raise ContracteInvalid("La classificació ha de ser un objecte.")
    if sobrants := dades.keys() - {"categoria", "projecte"}:
        raise ContracteInvalid(f"Camps inesperats: {', '.join(sorted(map(str, sobrants)))}.")
    if dades.get("categoria") not in CATEGORIES:
        raise ContracteInvalid(
            f"Categoria desconeguda: {dades.get('categoria')!r}. "
            f"Ha de ser una d'aquestes: {', '.join(CATEGORIES)}."
        )
    projecte = dades.get("projecte")
    if projecte is None:
        return dades
    if not isinstance(projecte, str) or not projecte.strip():
        raise ContracteInvalid("El projecte ha de ser un nom, o bé no ser-hi.")
    if projectes is not None and projecte not in projectes:
        raise ContracteInvalid(f"El projecte {projecte!r} no existeix.")
    return dades
