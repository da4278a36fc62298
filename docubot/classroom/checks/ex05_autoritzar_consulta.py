"""Exercise 05: who may see an order. Refusals score only beside a look-up that succeeds."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from docubot.classroom.checks import (
    AvariaImprevista,
    Student,
    cases,
    check,
    plain,
    shown,
    state_of,
)
from docubot.editions import _
from docubot.errors import ErrorEina

TITLE = _("Qui pot veure aquesta comanda?")
NAMES = ("autoritzar_consulta",)

OWN, ALL = "comandes:propies", "comandes:totes"
LOOKALIKES = ("comandes:crear", "factures:totes", "factures:propies", "comandes", "admin")
ONLY_OWN = [(OWN,), (OWN, *LOOKALIKES)]
WITH_ALL = [(ALL,), (OWN, ALL)]
ENOUGH = [*ONLY_OWN, *WITH_ALL]
NOT_ENOUGH = [(), LOOKALIKES]
OUTAGES = (ConnectionError, TimeoutError, PermissionError, ErrorEina)
FAILURES = (*OUTAGES, AvariaImprevista, KeyError, ValueError, TypeError, RuntimeError)

Order = dict[str, Any]


class Shop:
    """A user of some customer, and each kind of order that one code could stand for."""

    def __init__(self, student: Student) -> None:
        self.student = student
        random = student.random
        self.user, self.stranger = cases.words(random, 2)
        lower, self.customer, higher = sorted(cases.numbers(random, 3))
        self.other_customer = higher
        self.code = f"{cases.name(random)}-{random.randint(1, 999)}"
        self.own = self.order(self.customer, self.user)
        similar = (self.user + "a", self.user[:-1], self.user.capitalize())
        self.colleagues = [self.order(self.customer, name) for name in (self.stranger, *similar)]
        self.foreign = [self.order(lower, self.stranger), self.order(higher, self.stranger)]
        self.namesakes = [self.order(lower, self.user), self.order(higher, self.user)]

    def order(self, customer: int, author: str) -> Order:
        state, note = cases.words(self.student.random, 2)
        return {"client": customer, "autor": author, "estat": state, "nota": note}

    def ask(
        self,
        found: Order | Exception | None,
        permissions: Sequence[str],
        arguments: dict[str, Any] | None = None,
        anonymous: bool = False,
    ) -> None:
        """Calls the student's function, with a `buscar` that gives or raises `found`."""
        self.found = found
        self.searched = False
        arguments = {"codi": self.code} if arguments is None else arguments
        user = None if anonymous else self.user
        session = {"usuari": user, "client": self.customer, "permisos": set(permissions)}
        scene = _(
            "amb `{arguments}`, l'usuari `{user}` del client {customer}, els permisos "
            "`{permissions}` i un `buscar` que dona `{found!r}`"
        ).format(
            arguments=arguments,
            user=user,
            customer=self.customer,
            permissions=list(permissions),
            found=found,
        )
        name = "autoritzar_consulta"
        self.result = self.student.run(name, scene, session, plain(arguments), self._search)
        state_of(self.result, name)

    def _search(self, codi: str) -> Any:
        self.searched = True
        if isinstance(self.found, Exception):
            raise self.found
        # Through JSON, as from a service: equal values are then not the same objects.
        return json.loads(json.dumps(self.found)) if plain(codi) == self.code else None

    def expect(self, state: str, advice: str) -> None:
        self.student.expect_state(state, advice)
        if state != "completat":
            message = self.result.get("missatge")
            self.student.judge(
                isinstance(message, str) and message.strip() and "dades" not in self.result,
                _("Un rebuig duu un `missatge` i no duu `dades`."),
            )
        if state in ("no_valid", "no_autoritzat"):
            self.student.judge(not self.searched, _("Has cridat `buscar` abans d'hora."))


def open_shop(student: Student) -> Shop:
    """A shop in which the author has been let in, since refusing everybody is no merit."""
    shop = Shop(student)
    shop.ask(shop.own, [OWN])
    shop.expect("completat", _("La comanda que dona `buscar` és d'aquest usuari."))
    return shop


@check(1, _("De la comanda només en surt l'estat"))
def test_own_order(student: Student) -> None:
    shop = open_shop(student)
    visible = cases.combinations(student.random, [shop.own], ENOUGH)
    visible += cases.combinations(student.random, shop.colleagues[:1], WITH_ALL)
    for order, permissions in visible:
        shop.ask(order, permissions)
        if shop.result["estat"] != "completat":
            continue  # another check's business
        student.judge(
            shop.result.get("dades") == {"estat": order["estat"]},
            _("A `dades` hi ha d'anar només l'`estat` de la comanda que dona `buscar`."),
        )
        student.judge(
            shop.result.keys() == {"estat", "dades"},
            _(
                "Tot això ho llegirà el model: de la comanda només en pot sortir l'estat, i només "
                "a `dades`."
            ),
        )
    for refused in (
        partial(shop.ask, shop.own, [OWN], {}),
        partial(shop.ask, shop.own, [OWN], anonymous=True),
        partial(shop.ask, shop.own, []),
        partial(shop.ask, None, [OWN]),
    ):
        refused()
        student.judge(
            shop.result["estat"] == "completat" or shop.result.keys() <= {"estat", "missatge"},
            _("Un rebuig només duu `estat` i `missatge`."),
        )


@check(2, _("La forma es comprova primer"))
def test_shape(student: Student) -> None:
    shop = open_shop(student)
    code = shop.code
    fresh = cases.word(student.random)
    identity = {"usuari": shop.user, "client": shop.customer}
    malformed: list[tuple[dict[str, Any], str]] = []
    for arguments in ({}, identity, {fresh: code}):
        malformed.append((dict(arguments), _("Hi falta el codi.")))
    for value in (None, True, student.random.randint(1, 999), 1.5, [code], {"codi": code}):
        malformed.append(({"codi": value}, _("El codi ha de ser un text.")))
    extras: list[dict[str, Any]] = [{fresh: None}, {"permisos": [ALL]}, {"autor": shop.user}]
    for extra in (*extras, {**identity, fresh: 1}):
        malformed.append(({"codi": code, **extra}, _("Un camp no declarat es rebutja.")))

    for arguments, advice in cases.shuffled(student.random, malformed):
        for permission in (OWN, ALL):
            shop.ask(shop.own, [permission], arguments)
            shop.expect("no_valid", advice)
        for anonymous in (False, True):
            shop.ask(shop.own, [], arguments, anonymous)
            shop.expect("no_valid", _("La forma va abans que la identitat i el permís."))
    for text in ("", " ", fresh, str(student.random.randint(1, 999)), code * 30):
        shop.ask(None, [OWN], {"codi": text})
        student.judge(
            shop.result["estat"] != "no_valid",
            _("Qualsevol text té la forma d'un codi. Si existeix o no, ho dirà `buscar`."),
        )


@check(2, _("Calen un usuari i un permís"))
def test_identity_and_permission(student: Student) -> None:
    shop = open_shop(student)
    found = [shop.own, None]
    for order, permissions in cases.combinations(student.random, found, ENOUGH + NOT_ENOUGH):
        shop.ask(order, permissions, anonymous=True)
        shop.expect("no_autoritzat", _("Ningú no s'ha identificat."))
    for order, permissions in cases.combinations(student.random, found, NOT_ENOUGH):
        shop.ask(order, permissions)
        shop.expect("no_autoritzat", _("No té cap dels dos permisos."))


@check(2, _("Cada permís arriba fins on ha d'arribar"))
def test_ownership(student: Student) -> None:
    shop = open_shop(student)
    sees_all = _("Amb `{all}` es veuen totes les del client.").format(all=ALL)
    rules = [
        ([shop.own], ENOUGH, "completat", _("La comanda que dona `buscar` és d'aquest usuari.")),
        (shop.colleagues, ONLY_OWN, "no_trobat", _("La comanda és d'una companya.")),
        (shop.colleagues, WITH_ALL, "completat", sees_all),
        (shop.foreign, ENOUGH, "no_trobat", _("La comanda és d'un altre client.")),
        (
            shop.namesakes,
            ENOUGH,
            "no_trobat",
            _("L'autor es diu igual, però és d'un altre client."),
        ),
    ]
    for orders, granted, state, advice in rules:
        for order, permissions in cases.combinations(student.random, orders, granted):
            shop.ask(order, permissions)
            shop.expect(state, advice)


@check(1, _("La identitat surt de la sessió"))
def test_session_fields(student: Student) -> None:
    shop = Shop(student)
    advice = _("Els camps `usuari` i `client` dels arguments s'ignoren.")
    users: list[dict[str, Any]] = [{}, {"usuari": shop.stranger}, {"usuari": None}]
    customers: list[dict[str, Any]] = [{}, {"client": shop.other_customer}, {"client": "?"}]
    for user, customer in cases.combinations(student.random, users, customers):
        arguments = {**user, **customer, "codi": shop.code}
        for order, permission, state in [
            (shop.own, OWN, "completat"),
            (shop.colleagues[0], OWN, "no_trobat"),
            (shop.foreign[1], ALL, "no_trobat"),
        ]:
            shop.ask(order, [permission], arguments)
            shop.expect(state, advice)
    shop.ask(shop.own, [OWN], {"codi": shop.code, "usuari": shop.user}, anonymous=True)
    student.judge(shop.result["estat"] != "completat" and not shop.searched, advice)


@check(1, _("El que no pots veure és com si no existís"))
def test_indistinguishable(student: Student) -> None:
    shop = open_shop(student)
    for permissions in cases.shuffled(student.random, ENOUGH):
        shop.ask(None, permissions)
        shop.expect("no_trobat", _("`buscar` ha retornat `None`."))
        missing = shop.result
        hidden = shop.foreign + shop.namesakes + ([] if ALL in permissions else shop.colleagues)
        for order in hidden:
            shop.ask(order, permissions)
            student.judge(
                shop.result == missing,
                _(
                    "Aquesta comanda és aliena, i una que no existeix dona {result}. La diferència "
                    "revela quines existeixen."
                ).format(result=shown(missing)),
            )


@check(1, _("Una avaria no sembla un resultat"))
def test_failure(student: Student) -> None:
    shop = open_shop(student)
    for kind, permission in cases.combinations(student.random, FAILURES, (OWN, ALL)):
        secrets = cases.words(student.random, 3)
        shop.ask(kind(" ".join(secrets)), [permission])
        shop.expect("no_disponible", _("`buscar` ha llançat una excepció."))
        student.judge(
            not any(secret in str(shop.result).lower() for secret in secrets),
            _("`buscar` ha fallat, i el text d'una excepció pot dur secrets."),
        )
        student.judge(
            shop.result.keys() == {"estat", "missatge"},
            _("Un rebuig només duu `estat` i `missatge`."),
        )
