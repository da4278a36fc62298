"""Les comandes. És una API interna: es refia de qui la crida i ho retorna tot."""

import sqlite3

from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.operacions import Conflicte, Fila, una_sola_vegada

MODIFICABLE = "en preparació"


def obtenir_comanda(numero: int) -> Fila | None:
    """La comanda sencera, sigui de qui sigui, o None si no existeix."""
    return next(iter(llegir_files("SELECT * FROM comandes WHERE numero = ?", numero)), None)


def modificar_comanda(numero: int, quantitat: int, *, client: int, clau: str | None = None) -> Fila:
    """Canvia la quantitat. L'estat es mira dins de la transacció: pot acabar de canviar."""

    def escriure(connexio: sqlite3.Connection) -> Fila:
        fila = connexio.execute(
            "UPDATE comandes SET quantitat = ? WHERE numero = ? AND client = ? AND estat = ? "
            "RETURNING *",
            (quantitat, numero, client, MODIFICABLE),
        ).fetchone()
        if fila is None:
            raise Conflicte("No hi ha cap comanda en preparació amb aquest número.")
        return dict(fila)

    peticio = ["modificar_comanda", numero, quantitat]
    return una_sola_vegada(
        escriure, client=client, clau=clau, peticio=peticio, recurs=f"comanda {numero}"
    )
