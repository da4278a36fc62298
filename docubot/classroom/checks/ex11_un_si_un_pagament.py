"""Exercise 11: an approval handler, raced and killed at each of its steps in turn."""

import sqlite3
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import product
from typing import Any

from docubot.classroom.checks import Student, check, plain, require, shown
from docubot.editions import _
from docubot.guarda import en_un_fil

TITLE = _("Un sí, un pagament")
NAMES = ("decidir", "reprendre")

ROWS = [("r'7", "ona", 45, "pendent"), ("r8", "ona", 45, "pendent"), ("r9", "pol", 12, "pendent")]
ONA, PAID = {"usuari": "ona"}, [("ona", 45)]
YES, NO = ({"id": "r'7", "aprovada": answer} for answer in (True, False))


def die() -> None:
    raise GeneratorExit  # at every step from the kill on, so that no `finally` can tidy up


class Shop:
    """The table and the bank. A step comes before each statement and on each side of a payment."""

    def __init__(self, student: Student, moment: int = 0, lost: int = 0) -> None:
        self.student, self.lost, self.steps, self.calls = student, lost, 0, 0
        self.paid: dict[str, tuple[Any, Any]] = {}
        self.meanwhile: Callable[[], None] | None = None  # runs at each step from `moment` on

        def step() -> None:
            self.steps += 1
            if self.meanwhile and self.steps >= moment:
                self.meanwhile()

        class Cursor(sqlite3.Cursor):
            def execute(self, *arguments: Any) -> Any:
                step()
                return super().execute(*arguments)

        class Connection(sqlite3.Connection):
            def cursor(self, *_: Any) -> Any:
                return super().cursor(Cursor)

            def execute(self, *arguments: Any) -> Any:
                return self.cursor().execute(*arguments)

        self.step = step
        self.db = Connection(":memory:", isolation_level=None, check_same_thread=False)
        self.db.executescript("CREATE TABLE devolucions (id PRIMARY KEY, usuari, euros, estat)")
        self.db.executemany("INSERT INTO devolucions VALUES (?, ?, ?, ?)", ROWS)

    def pay(self, usuari: Any, euros: Any, clau: Any) -> None:
        self.step()
        self.calls += 1
        self.paid.setdefault(str(clau), (plain(usuari), plain(euros)))
        self.step()
        if self.calls <= self.lost:
            raise TimeoutError

    def run(self, case: str, name: str, *arguments: Any) -> Any:
        return self.student.run(name, f"({case})", self.db, self.pay, *map(dict, arguments))

    def click(self, case: str, session: Any, body: Any, code: int) -> None:
        got = self.run(case, "decidir", session, body)
        require(
            got == code,
            _("Cas: {case}. Has retornat {got}, i la taula diu `{code}`.").format(
                case=case, got=shown(got), code=code
            ),
        )

    def states(self) -> list[str]:
        self.db.rollback()  # what was not committed, no other process sees
        rows = sqlite3.Cursor(self.db).execute("SELECT estat FROM devolucions ORDER BY id")
        return [state for (state,) in rows]

    def expect(self, case: str, states: list[str], paid: list[Any], hint: str) -> None:
        found, payments = self.states(), list(self.paid.values())
        require(
            found == (states + ["pendent"] * 3)[:3] and payments == paid,
            _(
                "Cas: {case}. Les tres devolucions han quedat {found}, i el banc ha fet aquests "
                "pagaments: {payments}. {hint}"
            ).format(case=case, found=shown(found), payments=shown(payments), hint=hint),
        )


def moments(student: Student) -> range:
    shop = Shop(student)
    shop.click(_("un sí"), ONA, YES, 200)
    return range(1, shop.steps + 1)


@check(2, _("Un sí paga, un no no paga, i només es decideix un cop"))
def test_decisions(student: Student) -> None:
    for body, state, paid in [(YES, "pagada", PAID), (NO, "rebutjada", [])]:
        shop, case = (
            Shop(student),
            _("`aprovada` és `{aprovada}`").format(aprovada=body["aprovada"]),
        )
        shop.click(case, ONA, body | {"euros": 900}, 200)
        shop.expect(
            case, [state], paid, _("Mira la taula de l'enunciat. L'import surt de la fila.")
        )
        for again in (YES, NO):
            shop.click(
                _("un clic sobre una devolució {state}").format(state=state), ONA, again, 409
            )
        shop.expect(_("un segon clic"), [state], paid, _("Només compta la primera decisió."))
    shop = Shop(student)
    for id in ("r'7", "r8"):
        shop.click(_("dues devolucions iguals"), ONA, YES | {"id": id}, 200)
    shop.expect(
        _("dues devolucions iguals"), ["pagada"] * 2, PAID * 2, _("Cadascuna vol la seva clau.")
    )


@check(2, _("Ningú no decideix per un altre"))
def test_identity(student: Student) -> None:
    shop = Shop(student)
    for case, session, body, code in [
        (_("no hi ha sessió, però el cos duu un `usuari`"), {}, YES | ONA, 401),
        (_("un altre usuari posa el nom del titular al cos"), {"usuari": "pol"}, YES | ONA, 404),
        (_("un altre usuari la rebutja"), {"usuari": "pol"}, NO, 404),
        (_("l'`id` no existeix"), ONA, YES | {"id": "r0"}, 404),
        (_("`aprovada` és el text `'false'`"), ONA, YES | {"aprovada": "false"}, 422),
        (_("el cos no duu cap `id`"), ONA, {"aprovada": True}, 422),
    ]:
        shop.click(case, session, body, code)
        shop.expect(case, [], [], _("Una petició refusada no ha de canviar res."))
    shop.click(_("el titular aprova després d'uns intents refusats"), ONA, YES, 200)
    shop.click(_("un altre usuari clica una devolució ja pagada"), {"usuari": "pol"}, YES, 404)


def race(student: Student, moment: int, second: dict[str, Any]) -> None:
    shop, decide = Shop(student, moment), student.function("decidir")
    other: list[Future[Any]] = []

    def arrive() -> None:  # inside a transaction, another process would have to wait
        if not shop.db.in_transaction:
            shop.meanwhile = None
            other.append(en_un_fil(decide, shop.db, shop.pay, dict(ONA), dict(second)))
            require(wait(other, 5).done, _("El segon clic s'encalla. Hi tens un `Lock`? Treu-lo."))

    shop.meanwhile, case = (
        arrive,
        _("durant un sí arriba un {valor}").format(valor=_("sí") if second is YES else "no"),
    )
    first = shop.run(case, "decidir", ONA, YES)
    if other:
        codes = [first, student.attempt(f"`decidir` ({case})", other[0].result)]
        hint = _("Mires que estigui pendent i la marques en una sola sentència, abans de pagar?")
        require(
            codes in ([200, 409], [409, 200]),
            _("Cas: {case}. Codis: {codes}. {hint}").format(
                case=case, codes=shown(codes), hint=hint
            ),
        )
        approved = first == 200 or second is YES
        shop.expect(case, ["pagada" if approved else "rebutjada"], PAID * approved, hint)
        require(
            shop.calls == approved,
            _("Cas: {case}. Qui rep el 409 no ha de cridar `pagar`.").format(case=case),
        )


@check(3, _("De dos clics en dos processos, només en decideix un"))
def test_two_workers(student: Student) -> None:
    for moment, second in product(moments(student), (YES, NO)):
        race(student, moment, second)


@check(3, _("Un reinici no perd ni repeteix cap pagament"))
def test_restart(student: Student) -> None:
    shop, hint = Shop(student, lost=3), _("`reprendre` fa servir la mateixa clau que `decidir`?")
    for id in ("r'7", "r8"):
        shop.click(_("el banc no respon"), ONA, YES | {"id": id}, 202)
    shop.click(_("un altre clic mentre no se sap si s'ha pagat"), ONA, NO, 409)
    shop.run(case := _("en reprendre'n dues, el banc no respon a la primera"), "reprendre")
    went_on = sorted(shop.states()[:2]) == ["aprovada", "pagada"]
    require(
        went_on,
        _("Cas: {case}. Deixa-la `aprovada`, passa a l'altra i marca-la `pagada`.").format(
            case=case
        ),
    )
    shop.run(case := _("el banc havia pagat sense respondre"), "reprendre")
    shop.expect(case, ["pagada"] * 2, PAID * 2, hint)
    for moment in moments(student):
        shop = Shop(student, moment)
        shop.meanwhile = die
        with suppress(GeneratorExit):
            shop.run(_("el procés mor"), "decidir", ONA, YES)
        shop.meanwhile, saved = None, shop.states()[0] != "pendent"
        shop.run(case := _("el procés mor a mig atendre un sí, i es reprèn"), "reprendre")
        hint = _("El sí s'ha de desar abans de pagar, i `pagada`, després.")
        shop.expect(case, ["pagada"] * saved, PAID * saved, hint)
