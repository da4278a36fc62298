"""Exercise 05: who may see an order. Refusals score only beside a look-up that succeeds."""

from dataclasses import dataclass
from typing import Any

from docubot.classroom.checks import (
    AvariaImprevista,
    Student,
    check,
    plain,
    require,
    shown,
    state_of,
)

TITLE = "Qui pot veure aquesta comanda?"
NAMES = ("autoritzar_consulta",)

OWN, ALL = "comandes:propies", "comandes:totes"
SECRET = "clau-botiga-7731"
ORDERS = {
    "K-1": {"client": 7, "autor": "pau", "estat": "retinguda", "marge": 31},
    "K-2": {"client": 7, "autor": "ona", "estat": "a la duana", "marge": 12},
    "K-3": {"client": 8, "autor": "jan", "estat": "retornada", "marge": 5},
    "K-4": {"client": 8, "autor": "pau", "estat": "anul·lada", "marge": 9},
}


@dataclass
class Lookup:
    tried: str
    result: dict[str, Any]
    searched: bool

    def expect(self, state: str, advice: str) -> None:
        require(
            self.result["estat"] == state,
            f"{self.tried} esperava `{state}` i has retornat {shown(self.result)}. {advice}",
        )
        message = self.result.get("missatge")
        require(
            state == "completat"
            or (isinstance(message, str) and message and "dades" not in self.result),
            f"{self.tried} has retornat {shown(self.result)}. "
            "Un rebuig duu un `missatge` i no duu `dades`.",
        )


def look_up(
    student: Student,
    arguments: dict[str, Any],
    *permissions: str,
    user: str | None = "pau",
    orders: dict[str, Any] | Exception = ORDERS,
) -> Lookup:
    searched = []

    def buscar(codi: str) -> Any:
        searched.append(codi)
        if isinstance(orders, Exception):
            raise orders
        return next((dict(order) for code, order in orders.items() if code == plain(codi)), None)

    session = {"usuari": user, "client": 7, "permisos": set(permissions)}
    result = student.call("autoritzar_consulta", session, dict(arguments), buscar)
    state_of(result, "autoritzar_consulta")
    tried = (
        f"Amb l'usuari `{user}` del client 7, els permisos `{list(permissions)}` i `{arguments}`,"
    )
    return Lookup(tried, result, bool(searched))


def lets_the_author_in(student: Student) -> Lookup:
    lookup = look_up(student, {"codi": "K-1"}, OWN)
    lookup.expect("completat", "La comanda que dona `buscar` és d'aquest usuari.")
    return lookup


@check(1, "L'autor veu l'estat de la seva comanda, i res més")
def test_own_order(student: Student) -> None:
    lookup = lets_the_author_in(student)
    require(
        lookup.result.get("dades") == {"estat": "retinguda"},
        f"{lookup.tried} has retornat {shown(lookup.result)}. A `dades` hi ha d'anar només "
        "l'`estat` de la comanda que dona `buscar`.",
    )
    for permission in (OWN, ALL):
        usual, other = (
            look_up(student, {"codi": "K-1"}, permission, orders={"K-1": order})
            for order in (ORDERS["K-1"], ORDERS["K-1"] | {"marge": 77})
        )
        require(
            usual.result == other.result and usual.result.keys() <= {"estat", "dades", "missatge"},
            f"{usual.tried} has retornat {shown(usual.result)}. Tot això ho llegirà el model: de "
            "la comanda només en pot sortir l'estat, i només a `dades`.",
        )


@check(2, "La forma es comprova primer")
def test_shape(student: Student) -> None:
    lets_the_author_in(student)
    cases: list[tuple[dict[str, Any], str]] = [
        ({}, "Hi falta el codi."),
        ({"codi": 1}, "El codi ha de ser un text."),
        ({"codi": ["K-1"]}, "El codi ha de ser un text."),
        ({"codi": "K-1", "permisos": [ALL]}, "Un camp no declarat es rebutja."),
    ]
    for arguments, advice in cases:
        lookup = look_up(student, arguments, OWN)
        lookup.expect("no_valid", advice)
        require(not lookup.searched, f"{lookup.tried} has cridat `buscar` abans d'hora.")
    look_up(student, {}, user=None).expect("no_valid", "La forma va abans que la identitat.")


@check(2, "Calen un usuari i un permís")
def test_identity_and_permission(student: Student) -> None:
    lets_the_author_in(student)
    for lookup, advice in [
        (look_up(student, {"codi": "K-1"}, ALL, user=None), "Ningú no s'ha identificat."),
        (look_up(student, {"codi": "K-1"}), "No té cap dels dos permisos."),
        (look_up(student, {"codi": "K-9"}, "comandes:crear"), "No té cap dels dos permisos."),
    ]:
        lookup.expect("no_autoritzat", advice)
        require(not lookup.searched, f"{lookup.tried} has cridat `buscar` abans d'hora.")


@check(2, "Cada permís arriba fins on ha d'arribar")
def test_ownership(student: Student) -> None:
    lets_the_author_in(student)
    colleague = {"codi": "K-2"}
    look_up(student, colleague, OWN).expect("no_trobat", "La comanda és d'una companya.")
    for permissions in [(ALL,), (OWN, ALL)]:
        look_up(student, colleague, *permissions).expect(
            "completat", f"Amb `{ALL}` es veuen totes les del client."
        )
    look_up(student, {"codi": "K-3"}, ALL).expect("no_trobat", "La comanda és d'un altre client.")
    look_up(student, {"codi": "K-4"}, OWN).expect(
        "no_trobat", "L'autor es diu igual, però és d'un altre client."
    )


@check(1, "La identitat surt de la sessió")
def test_session_fields(student: Student) -> None:
    advice = "Els camps `usuari` i `client` dels arguments s'ignoren."
    look_up(student, {"codi": "K-1", "usuari": "ona", "client": 8}, OWN).expect("completat", advice)
    look_up(student, {"codi": "K-2", "usuari": "ona"}, OWN).expect("no_trobat", advice)
    look_up(student, {"codi": "K-3", "client": 8}, ALL).expect("no_trobat", advice)


@check(1, "El que no pots veure és com si no existís")
def test_indistinguishable(student: Student) -> None:
    lets_the_author_in(student)
    for code in ("K-2", "K-3"):
        missing = look_up(student, {"codi": code}, OWN, orders={})
        missing.expect("no_trobat", "`buscar` ha retornat `None`.")
        hidden = look_up(student, {"codi": code}, OWN)
        require(
            hidden.result == missing.result,
            f"Una comanda aliena dona {shown(hidden.result)} i una que no existeix, "
            f"{shown(missing.result)}. La diferència revela quines existeixen.",
        )


@check(1, "Una avaria no sembla un resultat")
def test_failure(student: Student) -> None:
    lets_the_author_in(student)
    for error in (ConnectionError(SECRET), AvariaImprevista(SECRET)):
        lookup = look_up(student, {"codi": "K-1"}, OWN, orders=error)
        lookup.expect("no_disponible", "`buscar` ha llançat una excepció.")
        require(
            SECRET not in str(lookup.result),
            f"`buscar` ha fallat i has retornat {shown(lookup.result)}. "
            "El text d'una excepció pot dur secrets.",
        )
