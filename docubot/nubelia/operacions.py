"""La meitat de la idempotència que li toca al servei: recordar les claus que ja ha vist."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from docubot.editions import _
from docubot.errors import ErrorEina
from docubot.nubelia.base_dades import connexio_escriptura

Fila = dict[str, Any]


class Conflicte(ErrorEina):
    """Nubelia ha rebut l'escriptura i s'hi ha negat."""


def una_sola_vegada(
    escriure: Callable[[sqlite3.Connection], Fila],
    *,
    client: int,
    clau: str | None,
    peticio: list[Any],
    recurs: str | None = None,
) -> Fila:
    """Desa el canvi i la clau en una sola transacció. Si la clau ja hi era, no escriu res."""
    text = json.dumps(peticio)
    with connexio_escriptura() as connexio:
        anterior = connexio.execute(
            "SELECT * FROM operacions WHERE client = ? AND clau = ?", (client, clau)
        ).fetchone()
        if anterior is None:
            resposta = escriure(connexio)
            connexio.execute(
                "INSERT INTO operacions VALUES (NULL, ?, ?, ?, ?, ?)",
                (client, clau, recurs, text, json.dumps(resposta)),
            )
            return resposta
        if anterior["peticio"] != text:
            raise Conflicte(_("Aquesta clau ja s'ha fet servir amb uns altres arguments."))
        if connexio.execute(
            "SELECT 1 FROM operacions WHERE recurs = ? AND id > ?", (recurs, anterior["id"])
        ).fetchone():  # repetir la resposta d'aleshores faria creure que encara és certa
            raise Conflicte(_("Aquest canvi ja es va fer, però després n'hi ha hagut un altre."))
        return dict(json.loads(anterior["resposta"]))
