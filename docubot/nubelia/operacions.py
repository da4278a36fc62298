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
        consulta = "SELECT * FROM operacions WHERE client = ? AND clau = ?"
        anterior = connexio.execute(consulta, (client, clau)).fetchone()
        if anterior:
            return _repetir_resposta(connexio, anterior, text)
        resposta = escriure(connexio)
        ordre = "INSERT INTO operacions VALUES (NULL, ?, ?, ?, ?, ?)"
        connexio.execute(ordre, (client, clau, recurs, text, json.dumps(resposta)))
        return resposta


def _repetir_resposta(connexio: sqlite3.Connection, anterior: sqlite3.Row, peticio: str) -> Fila:
    if anterior["peticio"] != peticio:
        raise Conflicte(_("Aquesta clau ja s'ha fet servir amb uns altres arguments."))
    consulta = "SELECT 1 FROM operacions WHERE recurs = ? AND id > ?"
    posterior = connexio.execute(consulta, (anterior["recurs"], anterior["id"])).fetchone()
    if posterior:  # repetir la resposta d'aleshores faria creure que encara és certa
        raise Conflicte(_("Aquest canvi ja es va fer, però després n'hi ha hagut un altre."))
    return dict(json.loads(anterior["resposta"]))
