"""Exercise 05: who may see an order. Refusals score only beside a look-up that succeeds."""

from typing import Any

from docubot.classroom.checks import AvariaImprevista, Student, check, plain, shown, state_of
from docubot.editions import _

TITLE = _("Qui pot veure aquesta comanda?")
NAMES = ("autoritzar_consulta",)

OWN, ALL = "comandes:propies", "comandes:totes"
SECRET = "clau-botiga-7731"
ORDERS = {
    "K-1": {"client": 7, "autor": "pau", "estat": "retinguda", "marge": 31},
    "K-2": {"client": 7, "autor": "ona", "estat": "a la duana", "marge": 12},
    "K-3": {"client": 8, "autor": "jan", "estat": "retornada", "marge": 5},
    "K-4": {"client": 8, "autor": "pau", "estat": "anul·lada", "marge": 9},
}


class Lookup:
    """One call to the student's function, by a user of customer 7."""

    def __init__(
        self,
        student: Student,
        arguments: dict[str, Any],
        *permissions: str,
        user: str | None = "pau",
        orders: dict[str, Any] | Exception = ORDERS,
    ) -> None:
        self.student, self.searched = student, False

        def buscar(codi: str) -> Any:
            self.searched = True
            if isinstance(orders, Exception):
                raise orders
            return next((dict(row) for code, row in orders.items() if code == plain(codi)), None)

        session = {"usuari": user, "client": 7, "permisos": set(permissions)}
        scene = _(
            "amb `{arguments}`, l'usuari `{user}` (client 7) i els permisos `{valor}`"
        ).format(arguments=arguments, user=user, valor=[*permissions])
        self.result = student.run("autoritzar_consulta", scene, session, dict(arguments), buscar)
        state_of(self.result, "autoritzar_consulta")

    def expect(self, state: str, advice: str) -> None:
        self.student.expect_state(state, advice)
        if state != "completat":
            message = self.result.get("missatge")
            self.student.judge(
                isinstance(message, str) and message and "dades" not in self.result,
                _("Un rebuig duu un `missatge` i no duu `dades`."),
            )
        if state in ("no_valid", "no_autoritzat"):
            self.student.judge(not self.searched, _("Has cridat `buscar` abans d'hora."))


def lets_the_author_in(student: Student) -> Lookup:
    lookup = Lookup(student, {"codi": "K-1"}, OWN)
    lookup.expect("completat", _("La comanda que dona `buscar` és d'aquest usuari."))
    return lookup


@check(1, _("L'autor veu l'estat de la seva comanda, i res més"))
def test_own_order(student: Student) -> None:
    student.judge(
        lets_the_author_in(student).result.get("dades") == {"estat": "retinguda"},
        _("A `dades` hi ha d'anar només l'`estat` de la comanda que dona `buscar`."),
    )
    for permission in (OWN, ALL):
        other, usual = (
            Lookup(student, {"codi": "K-1"}, permission, orders={"K-1": order}).result
            for order in (ORDERS["K-1"] | {"marge": 77}, ORDERS["K-1"])
        )
        student.judge(
            usual == other and usual.keys() <= {"estat", "dades", "missatge"},
            _(
                "Tot això ho llegirà el model: de la comanda només en pot sortir l'estat, i només "
                "a `dades`."
            ),
        )


@check(2, _("La forma es comprova primer"))
def test_shape(student: Student) -> None:
    lets_the_author_in(student)
    Lookup(student, {}, OWN).expect("no_valid", _("Hi falta el codi."))
    for code in (1, ["K-1"]):
        Lookup(student, {"codi": code}, OWN).expect("no_valid", _("El codi ha de ser un text."))
    undeclared = {"codi": "K-1", "permisos": [ALL]}
    Lookup(student, undeclared, OWN).expect("no_valid", _("Un camp no declarat es rebutja."))
    Lookup(student, {}, user=None).expect("no_valid", _("La forma va abans que la identitat."))


@check(2, _("Calen un usuari i un permís"))
def test_identity_and_permission(student: Student) -> None:
    lets_the_author_in(student)
    anonymous = Lookup(student, {"codi": "K-1"}, ALL, user=None)
    anonymous.expect("no_autoritzat", _("Ningú no s'ha identificat."))
    advice = _("No té cap dels dos permisos.")
    Lookup(student, {"codi": "K-1"}).expect("no_autoritzat", advice)
    Lookup(student, {"codi": "K-9"}, "comandes:crear").expect("no_autoritzat", advice)


@check(2, _("Cada permís arriba fins on ha d'arribar"))
def test_ownership(student: Student) -> None:
    lets_the_author_in(student)
    colleague = {"codi": "K-2"}
    Lookup(student, colleague, OWN).expect("no_trobat", _("La comanda és d'una companya."))
    for permissions in [(ALL,), (OWN, ALL)]:
        Lookup(student, colleague, *permissions).expect(
            "completat", _("Amb `{all}` es veuen totes les del client.").format(all=ALL)
        )
    Lookup(student, {"codi": "K-3"}, ALL).expect("no_trobat", _("La comanda és d'un altre client."))
    Lookup(student, {"codi": "K-4"}, OWN).expect(
        "no_trobat", _("L'autor es diu igual, però és d'un altre client.")
    )


@check(1, _("La identitat surt de la sessió"))
def test_session_fields(student: Student) -> None:
    advice = _("Els camps `usuari` i `client` dels arguments s'ignoren.")
    Lookup(student, {"codi": "K-1", "usuari": "ona", "client": 8}, OWN).expect("completat", advice)
    Lookup(student, {"codi": "K-2", "usuari": "ona"}, OWN).expect("no_trobat", advice)
    Lookup(student, {"codi": "K-3", "client": 8}, ALL).expect("no_trobat", advice)


@check(1, _("El que no pots veure és com si no existís"))
def test_indistinguishable(student: Student) -> None:
    lets_the_author_in(student)
    for code in ("K-2", "K-3"):
        missing = Lookup(student, {"codi": code}, OWN, orders={})
        missing.expect("no_trobat", _("`buscar` ha retornat `None`."))
        student.judge(
            Lookup(student, {"codi": code}, OWN).result == missing.result,
            _(
                "Aquesta comanda és aliena, i una que no existeix dona {result}. La diferència "
                "revela quines existeixen."
            ).format(result=shown(missing.result)),
        )


@check(1, _("Una avaria no sembla un resultat"))
def test_failure(student: Student) -> None:
    lets_the_author_in(student)
    for error in (ConnectionError(SECRET), AvariaImprevista(SECRET)):
        lookup = Lookup(student, {"codi": "K-1"}, OWN, orders=error)
        lookup.expect("no_disponible", _("`buscar` ha llançat una excepció."))
        leaked = SECRET in str(lookup.result)
        student.judge(
            not leaked, _("`buscar` ha fallat, i el text d'una excepció pot dur secrets.")
        )
