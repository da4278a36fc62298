"""Les eines d'una guarda. Cap no pot demanar al model allò que ja diu la sessió."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from .eina import Eina
from .llengua import _

CAMPS_DE_SESSIO = ("usuari", "client", "clau_idempotencia")
SINONIMS = {
    "usuari": ("user", "usuario"),
    "client": ("cliente", "customer", "tenant"),
    "clau_idempotencia": ("idempotency_key", "clave_idempotencia"),
}


def catalogar(eines: Iterable[Eina[Any]], de_sessio: Collection[str]) -> dict[str, Eina[Any]]:
    cataleg: dict[str, Eina[Any]] = {}
    for eina in eines:
        if eina.nom in cataleg:
            raise ValueError(_("Hi ha dues eines que es diuen {nom}.").format(nom=eina.nom))
        for camp in de_sessio:
            _exigir_que_no_el_demana(eina, camp, de_sessio)
        cataleg[eina.nom] = eina
    return cataleg


def _exigir_que_no_el_demana(eina: Eina[Any], camp: str, de_sessio: Collection[str]) -> None:
    reservats = [_paraules(nom) for nom in (camp, *SINONIMS.get(camp, ()))]
    amb_alies: Any = eina.definicio["input_schema"]["properties"]
    for argument in (*eina.arguments.model_fields, *amb_alies):
        if _paraules(argument) in reservats:
            missatge = _(
                "{nom} no pot demanar «{argument}» al model: és de la sessió, i l'eina ho rep a "
                "`context`. Si és una altra cosa, canvia-li el nom o crea la guarda amb "
                "camps_de_sessio={resta}."
            )
            resta = [altre for altre in de_sessio if altre != camp]
            raise ValueError(missatge.format(nom=eina.nom, argument=argument, resta=resta))


def _paraules(nom: str) -> set[str]:
    """`user`, `user_id`, `userId` i `id_user` donen el mateix."""
    paraules = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", nom)
    return {paraula.lower() for paraula in paraules} - {"id"}
