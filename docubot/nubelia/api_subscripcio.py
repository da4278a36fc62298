"""La subscripció d'un client. Cancel·lar-la no esborra res, i per això es pot desfer."""

import sqlite3

from docubot.editions import _
from docubot.nubelia.api_projectes import CLIENT_PER_DEFECTE
from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.operacions import Conflicte, Fila, una_sola_vegada

ACTIVA, CANCELLADA = "activa", "cancel·lada"


def subscripcio(*, client: int = CLIENT_PER_DEFECTE) -> Fila:
    """La subscripció, amb el nom del client i el pla."""
    consulta = "SELECT s.*, nom, pla FROM subscripcions s JOIN clients ON id = client WHERE id = ?"
    return llegir_files(consulta, client)[0]


def cancellar_subscripcio(*, client: int = CLIENT_PER_DEFECTE, clau: str | None = None) -> Fila:
    """Atura la renovació. El servei continua fins a `pagada_fins`."""
    return _canviar(CANCELLADA, client, clau)


def reactivar_subscripcio(*, client: int = CLIENT_PER_DEFECTE, clau: str | None = None) -> Fila:
    """Desfà una cancel·lació."""
    return _canviar(ACTIVA, client, clau)


def _canviar(estat: str, client: int, clau: str | None) -> Fila:
    def escriure(connexio: sqlite3.Connection) -> Fila:
        fila = connexio.execute(
            "UPDATE subscripcions SET estat = ? WHERE client = ? AND estat != ? RETURNING *",
            (estat, client, estat),
        ).fetchone()
        if fila is None:
            raise Conflicte(_("La subscripció ja està {estat}.").format(estat=estat))
        return dict(fila)

    return una_sola_vegada(
        escriure, client=client, clau=clau, peticio=[estat], recurs=f"subscripcio {client}"
    )
