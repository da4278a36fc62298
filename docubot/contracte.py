"""Del text d'un model a unes dades de què et pots refiar."""

from collections.abc import Collection
from typing import Any

from docubot.editions import _
from docubot.prompts import CATEGORIES


class ContracteInvalid(ValueError):
    """Les dades no compleixen el contracte de la classificació."""


def netejar_json(text: str) -> str:
    """Es queda amb l'objecte JSON d'una resposta, sense la prosa ni les tanques del voltant."""
    inici, final = text.find("{"), text.rfind("}")
    if inici == -1 or final < inici:
        raise ContracteInvalid(_("La resposta no conté cap objecte JSON."))
    return text[inici : final + 1]


def validar_contracte(dades: Any, projectes: Collection[str] | None = None) -> dict[str, Any]:
    """Retorna la classificació si és vàlida; si no, llança `ContracteInvalid`.

    Si li passes els noms dels `projectes` que existeixen, també comprova que el projecte hi sigui.
    """
    if not isinstance(dades, dict):
        raise ContracteInvalid(_("La classificació ha de ser un objecte."))
    if sobrants := dades.keys() - {"categoria", "projecte"}:
        raise ContracteInvalid(
            _("Camps inesperats: {str}.").format(str=", ".join(sorted(map(str, sobrants))))
        )
    if dades.get("categoria") not in CATEGORIES:
        raise ContracteInvalid(
            _(
                "Categoria desconeguda: {categoria!r}. Ha de ser una d'aquestes: {categories}."
            ).format(categoria=dades.get("categoria"), categories=", ".join(CATEGORIES))
        )
    projecte = dades.get("projecte")
    if projecte is None:
        return dades
    if not isinstance(projecte, str) or not projecte.strip():
        raise ContracteInvalid(_("El projecte ha de ser un nom, o bé no ser-hi."))
    if projectes is not None and projecte not in projectes:
        raise ContracteInvalid(_("El projecte {projecte!r} no existeix.").format(projecte=projecte))
    return dades
