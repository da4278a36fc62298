"""Els tiquets de suport. El text d'un tiquet el pot haver escrit qualsevol."""

import sqlite3

from docubot.nubelia.api_projectes import CLIENT_PER_DEFECTE
from docubot.nubelia.api_usuaris import USUARI_PER_DEFECTE
from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.operacions import Fila, una_sola_vegada

ESTATS_TIQUET = ("obert", "tancat")


def tiquets(*, client: int = CLIENT_PER_DEFECTE) -> list[Fila]:
    """Els tiquets del client, del més antic al més nou."""
    return llegir_files("SELECT * FROM tiquets WHERE client = ? ORDER BY numero", client)


def obtenir_tiquet(numero: int) -> Fila | None:
    """El tiquet sencer, sigui de qui sigui, o None si no existeix."""
    return next(iter(llegir_files("SELECT * FROM tiquets WHERE numero = ?", numero)), None)


def crear_tiquet(
    titol: str,
    text: str = "",
    *,
    client: int = CLIENT_PER_DEFECTE,
    autor: str = USUARI_PER_DEFECTE,
    clau: str | None = None,
) -> Fila:
    """Obre un tiquet. Sense `clau`, cada petició que arriba n'obre un de nou."""

    def escriure(connexio: sqlite3.Connection) -> Fila:
        fila = connexio.execute(
            "INSERT INTO tiquets (client, autor, titol, text) VALUES (?, ?, ?, ?) RETURNING *",
            (client, autor, titol, text),
        ).fetchone()
        return dict(fila)

    peticio = ["crear_tiquet", autor, titol, text]
    return una_sola_vegada(escriure, client=client, clau=clau, peticio=peticio)
