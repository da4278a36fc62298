"""Les comandes. És una API interna: es refia de qui la crida i ho retorna tot."""

import sqlite3

from docubot.editions import _
from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.operacions import Conflicte, Fila, una_sola_vegada

MODIFICABLE = "en preparació"
MAX_IMPORT = 1000  # euros


def obtenir_comanda(numero: int) -> Fila | None:
    """La comanda sencera, sigui de qui sigui, o None si no existeix."""
    return next(iter(llegir_files("SELECT * FROM comandes WHERE numero = ?", numero)), None)


def impediment(comanda: Fila, quantitat: int) -> tuple[str, str] | None:
    """Per què no es pot fer aquest canvi, amb un missatge i un codi, o None si es pot fer."""
    if comanda["estat"] != MODIFICABLE:
        return _("La comanda ja està {estat} i no es pot modificar.").format(
            estat=comanda["estat"]
        ), "ja_enviada"
    if quantitat > (maxim := MAX_IMPORT // comanda["preu_euros"]):
        limit = _(
            "Una comanda no pot passar de {max_import} euros: com a màxim, {maxim} unitats."
        ).format(max_import=MAX_IMPORT, maxim=maxim)
        return limit, "limit_import"
    return None


def modificar_comanda(numero: int, quantitat: int, *, client: int, clau: str | None = None) -> Fila:
    """Canvia la quantitat. Les regles es miren dins de la transacció, on res no pot canviar."""

    def escriure(connexio: sqlite3.Connection) -> Fila:
        consulta = "SELECT * FROM comandes WHERE numero = ? AND client = ?"
        if not (comanda := connexio.execute(consulta, (numero, client)).fetchone()):
            raise Conflicte(_("No hi ha cap comanda amb aquest número."))
        if motiu := impediment(comanda, quantitat):
            raise Conflicte(motiu[0])
        connexio.execute("UPDATE comandes SET quantitat = ? WHERE numero = ?", (quantitat, numero))
        return dict(comanda, quantitat=quantitat)

    peticio = ["modificar_comanda", numero, quantitat]
    return una_sola_vegada(
        escriure, client=client, clau=clau, peticio=peticio, recurs=f"comanda {numero}"
    )
