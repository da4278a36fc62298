"""Exercise 11: an approval handler, raced and killed at each of its steps in turn."""

import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from functools import partial
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

from docubot.classroom.checks import Student, cases, check, fail, plain, require, shown
from docubot.classroom.checks.restart import restarted
from docubot.classroom.isolation import snapshot
from docubot.editions import _
from docubot.guarda import en_un_fil

TITLE = _("Un sí, un pagament")
NAMES = ("decidir", "reprendre")

Json = dict[str, Any]

TABLE = "CREATE TABLE devolucions (id TEXT PRIMARY KEY, usuari TEXT, euros INTEGER, estat TEXT)"
STATES = ("pendent", "rebutjada", "aprovada", "pagada")
ANSWERS = (True, False)
BACKLOG = 101  # more than any round batch


class Refund(NamedTuple):
    id: str
    user: str
    euros: int

    def click(self, answer: bool) -> tuple[Json, Json]:
        """The session and the body of its owner's click."""
        return {"usuari": self.user}, {"id": self.id, "aprovada": answer}


class Cursor(sqlite3.Cursor):
    connection: "Connection"

    def execute(self, *arguments: Any) -> Any:
        self.connection.step()
        return super().execute(*arguments)

    def executemany(self, *arguments: Any) -> Any:
        self.connection.step()
        return super().executemany(*arguments)


class Connection(sqlite3.Connection):
    step: Callable[[], None]

    def cursor(self, *__: Any) -> Any:
        return super().cursor(Cursor)

    def execute(self, *arguments: Any) -> Any:
        return self.cursor().execute(*arguments)

    def executemany(self, *arguments: Any) -> Any:
        return self.cursor().executemany(*arguments)


def die() -> None:
    raise GeneratorExit  # at every step from the kill on, so that no `finally` can tidy up


class Shop:
    """The table and the bank. A step comes before each statement and on each side of a payment."""

    def __init__(self, student: Student) -> None:
        self.student, random = student, student.random
        user, stranger, *ids = cases.words(random, 7)
        euros, *amounts = cases.numbers(random, 4)
        self.refund = Refund(f"{ids[0]}'\"7", f"d'{user}", euros)
        self.twin = self.refund._replace(id=ids[1])
        self.others = [Refund(ids[2], stranger, amounts[0]), Refund(ids[3], user, amounts[1])]
        self.sibling = self.refund._replace(id=ids[4], euros=amounts[2])
        self.refunds = cases.shuffled(random, [self.refund, self.twin, self.sibling, *self.others])
        self.forget = snapshot(student.namespace)
        self.address = f"file:{uuid4().hex}?mode=memory&cache=shared"
        self.db = self.connect()
        self.reset()

    def connect(self) -> Connection:
        """Each process has a connection of its own, which counts only its own changes."""
        db = Connection(self.address, uri=True, isolation_level=None, check_same_thread=False)
        sqlite3.Cursor(db).execute("PRAGMA read_uncommitted = 1")  # an open query locks nobody out
        db.step = self.step
        return db

    def reset(self, state: str = "pendent") -> None:
        """Starts again, with `refund` in this state and the others pending."""
        self.states = dict.fromkeys(self.refunds, "pendent") | {self.refund: state}  # expected
        self.owed: list[Refund] = []  # the payments that are expected
        self.paid: dict[Any, tuple[Any, Any]] = {}
        self.calls = 0
        self.silent: dict[int, bool] = {}  # amounts that time out, and whether they are paid
        self.meanwhile: Callable[[], None] | None = None  # runs at each step from `moment` on
        self.moment = self.steps = 0
        self.happened = False
        self.restart()
        sql = sqlite3.Cursor(self.db)
        for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type='table'").fetchall():
            sql.execute(f'DROP TABLE "{name}"')
        sql.execute(TABLE)
        rows = [(*refund, state) for refund, state in self.states.items()]
        sql.executemany("INSERT INTO devolucions VALUES (?, ?, ?, ?)", rows)

    def restart(self) -> None:
        """A new process: it has the student's globals as the notebook made them."""
        self.db.rollback()
        self.db.row_factory = None
        self.forget()

    @contextmanager
    def another_process(self) -> Iterator[Connection]:
        back = snapshot(self.student.namespace)
        self.forget()
        try:
            with closing(self.connect()) as db:
                yield db
        finally:
            back()

    def at(self, moment: int, event: Callable[[], None]) -> None:
        self.steps, self.moment, self.meanwhile = 0, moment, event

    def step(self) -> None:
        self.steps += 1
        if self.meanwhile and self.steps >= self.moment:
            self.meanwhile()

    def pay(self, usuari: Any, euros: Any, clau: Any) -> None:
        self.step()
        self.calls += 1
        key, amount = plain(clau), plain(euros)
        text = _("La `clau` ha de ser un text, i has passat {key} a `pagar`.")
        require(isinstance(key, str), text.format(key=shown(key)))
        if self.silent.get(amount, True):
            self.paid.setdefault(key, (plain(usuari), amount))
        self.step()
        if amount in self.silent:
            raise TimeoutError

    def run(self, case: str, name: str, *arguments: Json) -> Any:
        return self.student.run(name, f"({case})", self.db, self.pay, *deepcopy(arguments))

    def click(self, case: str, session: Json, body: Json, code: int) -> None:
        got = self.run(case, "decidir", session, body)
        require(
            got == code,
            _(
                "Cas: {case}. Amb la sessió `{session}` i el cos `{body}` has retornat {got}, i la "
                "taula diu `{code}`."
            ).format(case=case, session=session, body=body, got=shown(got), code=code),
        )

    def leave_approved(self, refund: Refund, paid: bool) -> None:
        """A yes that the bank does not answer, whether it has paid or not."""
        self.silent[refund.euros] = paid
        self.click(_("el banc no respon"), *refund.click(True), 202)
        del self.silent[refund.euros]
        self.states[refund] = "aprovada"

    def settle(self, *refunds: Refund) -> None:
        self.states |= dict.fromkeys(refunds, "pagada")
        self.owed += refunds

    def table(self) -> dict[Refund, str]:
        self.db.rollback()  # what was not committed, no other process sees
        rows = sqlite3.Cursor(self.db).execute("SELECT id, usuari, euros, estat FROM devolucions")
        return {Refund(*row[:3]): row[3] for row in rows}

    def expect(self, case: str, hint: str) -> None:
        table = self.table()
        for refund, state in self.states.items():
            if table.get(refund) == state:
                continue
            fail(
                _(
                    "Cas: {case}. La devolució `{refund}` havia de quedar `{state}`, i ha quedat "
                    "{found}. {hint}"
                ).format(
                    case=case,
                    refund=tuple(refund),
                    state=state,
                    found=shown(table.get(refund)),
                    hint=hint,
                ),
            )
        payments = sorted(self.paid.values(), key=str)
        expected = sorted(((refund.user, refund.euros) for refund in self.owed), key=str)
        if payments == expected:
            return
        fail(
            _("Cas: {case}. El banc ha pagat {payments}, i havia de pagar {owed}. {hint}").format(
                case=case, payments=shown(payments), owed=shown(expected), hint=hint
            ),
        )

    def refuses(self, case: str, session: Json, body: Json, code: int) -> None:
        self.click(case, session, body, code)
        self.expect(case, _("Una petició refusada no ha de canviar res."))

    def each_moment(self) -> Iterator[int]:
        """A fresh shop for each step, until the event set with `at` no longer gets to happen."""
        for moment in count(1):
            self.reset()
            yield moment
            if not self.happened:
                return

    def killed(self, moment: int, name: str, *arguments: Json) -> None:
        self.at(moment, die)
        with suppress(GeneratorExit):
            self.run(_("el procés mor"), name, *arguments)
        self.meanwhile, self.happened = None, self.steps >= moment
        self.restart()

    def raced(self, moment: int, case: str, first: list[Any], second: list[Any]) -> list[Any]:
        """Runs `second` in the middle of `first`. Each is a function's name and its arguments."""
        name, *arguments = second
        function = self.student.function(name)
        other: list[Future[Any]] = []

        def second_on(db: Connection) -> Callable[[], Any]:
            return partial(function, db, self.pay, *deepcopy(arguments))

        def arrive() -> None:
            if self.db.in_transaction:  # another process would have to wait
                return
            self.meanwhile, self.happened = None, True
            with self.another_process() as db:
                other.append(en_un_fil(second_on(db)))
                stuck = _("El segon clic s'encalla. Hi tens un `Lock`? Treu-lo.")
                require(wait(other, 5).done, stuck)

        self.at(moment, arrive)
        result = self.run(case, *first)
        self.meanwhile = None
        late = other[0].result if other else second_on(self.db)
        return [result, self.student.attempt(f"`{name}` ({case})", late)]


@check(2, _("Un sí paga, un no no paga, i només es decideix un cop"))
def test_decisions(student: Student) -> None:
    shop = Shop(student)
    refund, stranger = shop.refund, shop.others[0]
    forged = {"euros": 900, "usuari": stranger.user, "estat": "pendent", "clau": "una"}
    hint = _("Mira la taula de l'enunciat. L'import surt de la fila.")
    for answer, extra in cases.combinations(student.random, ANSWERS, [{}, forged]):
        shop.reset()
        case = _("`aprovada` és `{aprovada}`").format(aprovada=answer)
        session, body = refund.click(answer)
        shop.click(case, session, body | extra, 200)
        if answer:
            shop.settle(refund)
        else:
            shop.states[refund] = "rebutjada"
        shop.expect(case, hint)
        for again in ANSWERS:
            shop.refuses(_("un segon clic"), *refund.click(again), 409)
    for state, answer in cases.combinations(student.random, STATES[1:], ANSWERS):
        shop.reset(state)
        case = _("un clic sobre una devolució {state}").format(state=state)
        shop.refuses(case, *refund.click(answer), 409)
    shop.reset()
    case = _("dues devolucions iguals")
    for each in (refund, shop.twin):
        shop.click(case, *each.click(True), 200)
        shop.settle(each)
    shop.expect(case, _("Cadascuna vol la seva clau."))


@check(2, _("Ningú no decideix per un altre"))
def test_identity(student: Student) -> None:
    shop, random = Shop(student), student.random
    refund = shop.refund
    owner, yes = refund.click(True)
    names = [*(other.user for other in shop.others), refund.user.upper()]
    strangers = [{"usuari": name} for name in names]
    unknown = [cases.word(random), refund.id.upper(), f" {refund.id}", "%", ""]
    malformed: list[Json] = [{}, {"aprovada": True}, {"id": refund.id}]
    ids: list[Any] = [None, 7, True, [refund.id], {}]
    answers: list[Any] = [None, 1, 0, 1.0, "true", "false", "", []]
    malformed += [yes | {"id": value} for value in ids]
    malformed += [yes | {"aprovada": value} for value in answers]

    for body in cases.shuffled(random, malformed):
        shop.refuses(_("el cos no té la forma que toca"), owner, body, 422)
    for id, answer in cases.combinations(random, unknown, ANSWERS):
        shop.refuses(_("l'`id` no existeix"), owner, {"id": id, "aprovada": answer}, 404)
    for state in cases.shuffled(random, STATES):
        shop.reset(state)
        for body in (yes | owner, yes | {"aprovada": False}):
            for session in ({}, {"tema": "fosc"}):
                shop.refuses(_("la sessió no té `usuari`"), session, body, 401)
            for session in strangers:
                case = _("un altre usuari clica una devolució {state}").format(state=state)
                shop.refuses(case, session, body, 404)
        case = _("es compleixen dues files de la taula, i mana la primera")
        shop.refuses(case, owner, yes | {"aprovada": "true"}, 422)
    shop.refuses(case, {}, {}, 401)
    shop.refuses(case, strangers[0], yes | {"aprovada": None}, 422)
    shop.refuses(case, owner, {"id": unknown[0]}, 422)
    shop.reset()
    shop.click(_("un sí"), owner, yes, 200)


@check(3, _("De dos clics en dos processos, només en decideix un"))
def test_two_workers(student: Student) -> None:
    shop = Shop(student)
    refund, twin = shop.refund, shop.twin
    hint = _("Mires que estigui pendent i la marques en una sola sentència, abans de pagar?")
    codes_were = _("Cas: {case}. Codis: {codes}. {hint}")
    for answers in cases.combinations(student.random, ANSWERS, ANSWERS):
        case = _("durant un clic amb `{first}` n'arriba un amb `{second}`")
        case = case.format(first=answers[0], second=answers[1])
        first, second = (["decidir", *refund.click(answer)] for answer in answers)
        for moment in shop.each_moment():
            codes = shop.raced(moment, case, first, second)
            message = codes_were.format(case=case, codes=shown(codes), hint=hint)
            require(codes in ([200, 409], [409, 200]), message)
            approved = answers[codes.index(200)]
            if approved:
                shop.settle(refund)
            else:
                shop.states[refund] = "rebutjada"
            shop.expect(case, hint)
            require(
                shop.calls == approved,
                _("Cas: {case}. Qui rep el 409 no ha de cridar `pagar`.").format(case=case),
            )
    case = _("durant un sí n'arriba un per a una altra devolució")
    hint = _("Dues devolucions diferents no es fan nosa.")
    first, second = (["decidir", *each.click(True)] for each in (refund, twin))
    for moment in shop.each_moment():
        codes = shop.raced(moment, case, first, second)
        require(codes == [200, 200], codes_were.format(case=case, codes=shown(codes), hint=hint))
        shop.settle(refund, twin)
        shop.expect(case, hint)


def require_resumption(shop: Shop) -> None:
    """Refunds in every state, and a bank that is silent about each approved one in turn."""
    approved = [shop.refund, shop.sibling, shop.others[0]]
    same_key = _("`reprendre` fa servir la mateixa clau que `decidir`, i només la taula?")
    for silent, twin_answer in zip(approved, (True, False, None), strict=True):
        shop.reset()
        if twin_answer is not None:
            shop.click(_("un clic"), *shop.twin.click(twin_answer), 200)
            shop.states[shop.twin] = "rebutjada"
        if twin_answer:
            shop.settle(shop.twin)
        for refund in approved:
            shop.leave_approved(refund, paid=refund is shop.refund and refund is not silent)
        shop.restart()
        shop.silent = {silent.euros: False}
        case = _("en reprendre'n tres, el banc no respon per a una")
        shop.run(case, "reprendre")
        shop.settle(*(refund for refund in approved if refund is not silent))
        hint = _("Deixa-la `aprovada`, passa a la següent, i no toquis les que no ho estan.")
        shop.expect(case, f"{hint} {same_key}")
        shop.restart()
        shop.silent, shop.calls = {}, 0
        case = _("al reinici següent, el banc respon")
        shop.run(case, "reprendre")
        shop.settle(silent)
        shop.expect(case, same_key)
        only = _("Cas: {case}. Només s'ha de cridar `pagar` per a les que estan `aprovada`.")
        require(shop.calls == 1, only.format(case=case))


def require_clearing_a_backlog(student: Student) -> None:
    shop = Shop(student)
    backlog = [shop.refund._replace(id=id) for id in cases.words(student.random, BACKLOG)]
    shop.refunds += backlog
    shop.reset()
    for refund in backlog:
        shop.leave_approved(refund, paid=False)
    shop.restart()
    case = _("el banc ha passat hores sense respondre, i n'hi ha moltes per reprendre")
    shop.run(case, "reprendre")
    shop.settle(*backlog)
    shop.expect(case, _("`reprendre` les ha d'acabar totes."))


def require_a_lasting_key(shop: Shop) -> None:
    """The program is defined anew on another day, with other luck."""
    shop.reset()
    shop.leave_approved(shop.refund, paid=True)
    shop.restart()
    # Each real process hashes a text differently.
    shop.student.namespace.setdefault("hash", lambda value: hash(value) + 1)
    case = _("el banc paga sense respondre, i un altre dia un procés nou reprèn")
    with restarted(shop.student, "reprendre", luck=shop.student.random.randrange(10**9)):
        shop.run(case, "reprendre")
    shop.settle(shop.refund)
    shop.expect(case, _("La clau només pot sortir de la taula: ni del rellotge ni del procés."))


def require_surviving_kills(shop: Shop) -> None:
    refund = shop.refund
    hint = _("El sí s'ha de desar abans de pagar, i `pagada`, després; la clau no pot canviar.")
    for moment in shop.each_moment():
        shop.killed(moment, "decidir", *refund.click(True))
        if shop.table().get(refund) != "pendent":
            shop.settle(refund)
        case = _("el procés mor a mig atendre un sí, i es reprèn")
        shop.run(case, "reprendre")
        shop.expect(case, hint)
    for moment in shop.each_moment():
        shop.killed(moment, "decidir", *refund.click(False))
        if shop.table().get(refund) != "pendent":
            shop.states[refund] = "rebutjada"
        case = _("el procés mor a mig atendre un no, i es reprèn")
        shop.run(case, "reprendre")
        shop.expect(case, _("Un no no pot passar mai per `aprovada`."))
    for moment in shop.each_moment():
        shop.leave_approved(refund, paid=False)
        shop.killed(moment, "reprendre")
        case = _("el procés mor a mig reprendre, i es torna a reprendre")
        shop.run(case, "reprendre")
        shop.settle(refund)
        shop.expect(case, hint)


def require_resuming_beside_a_click(shop: Shop) -> None:
    refund, other = shop.refund, shop.others[0]
    case = _("mentre un procés reprèn, un altre atén un sí i el banc no li respon")
    for moment in shop.each_moment():
        shop.leave_approved(refund, paid=False)
        shop.silent = {other.euros: False}
        shop.raced(moment, case, ["reprendre"], ["decidir", *other.click(True)])
        shop.settle(refund)
        shop.states[other] = "aprovada"
        shop.expect(case, _("Marca `pagada` només la que acabes de pagar."))


@check(3, _("Un reinici no perd ni repeteix cap pagament"))
def test_restart(student: Student) -> None:
    shop = Shop(student)
    require_resumption(shop)
    require_a_lasting_key(shop)
    require_surviving_kills(shop)
    require_resuming_beside_a_click(shop)
    require_clearing_a_backlog(student)
