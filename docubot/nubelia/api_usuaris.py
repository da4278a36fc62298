"""Els usuaris de Nubelia i el que pot fer cada rol."""

from docubot.editions import _
from docubot.nubelia.base_dades import connexio_escriptura, llegir_files
from docubot.nubelia.operacions import Fila

USUARI_PER_DEFECTE = "laia"

_LLEGIR = frozenset(
    {"documentacio:llegir", "projectes:llegir", "comandes:llegir", "tiquets:llegir"}
)
_EDITAR = _LLEGIR | {"projectes:escriure", "comandes:escriure", "tiquets:escriure"}
ROLS = {"lector": _LLEGIR, "editor": _EDITAR, "administrador": _EDITAR | {"subscripcio:escriure"}}


def usuaris() -> list[Fila]:
    """Tots els usuaris: `id`, `client` i `rol`."""
    return llegir_files("SELECT * FROM usuaris ORDER BY client, id")


def obtenir_usuari(usuari: str) -> Fila | None:
    return next(iter(llegir_files("SELECT * FROM usuaris WHERE id = ?", usuari)), None)


def canviar_rol(usuari: str, rol: str) -> None:
    """El que faria un administrador des de la configuració. DocuBot no en té cap eina."""
    if rol not in ROLS:
        raise ValueError(
            _("No conec el rol {rol!r}. Tria entre: {rols}.").format(rol=rol, rols=", ".join(ROLS))
        )
    with connexio_escriptura() as connexio:
        if not connexio.execute("UPDATE usuaris SET rol = ? WHERE id = ?", (rol, usuari)).rowcount:
            raise ValueError(_("No existeix l'usuari {usuari!r}.").format(usuari=usuari))
