"""Exercise 13: a read and a write in the student's own domain, and a test of the approval.

The module's names differ in each edition, so the checks know only what the model is sent and
what changes in the database.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import count
from typing import Any

from docubot.classroom.checks import (
    Model,
    Student,
    blocks,
    cases,
    check,
    fail,
    require,
    shown,
    text_of,
)
from docubot.editions import _
from docubot.guio import crida

TITLE = _("El teu domini")
NAMES = ("donar_d_alta", "crear_eines", "provar", "DOMINI")
FREE_TEXT = ("DOMINI",)

READ, WRITE = 0, 1
CHANGES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
BROKEN = {
    "at once": _("escriu de seguida, sense esperar cap clic"),
    "no is yes": _("pren un no per un sí"),
    "anybody": _("accepta el clic d'un altre usuari"),
    "never": _("no escriu mai, ni amb un sí"),
}


def empty_database() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


def copy_of(database: sqlite3.Connection) -> sqlite3.Connection:
    database.backup(copy := empty_database())
    copy.row_factory = database.row_factory
    return copy


def handed_over(store: sqlite3.Connection, user: str, heir: str) -> sqlite3.Connection:
    """A copy in which one user's conversation and approvals are another's."""
    copy = empty_database()
    copy.executescript("\n".join(store.iterdump()).replace(user, heir))
    return copy


class Server:
    """The student's tools behind the notebook's entry points. Its methods run student code."""

    def __init__(self, student: Student) -> None:
        self.function = student.function
        self.db = empty_database()
        self.store: sqlite3.Connection = self.function("magatzem_nou")()
        self.model = Model()
        self.summary = ""
        self._tools_for: dict[sqlite3.Connection, Any] = {}

    @cached_property
    def tools(self) -> list[Any]:
        """As the model gets them."""
        self.send("?", [])
        return list(self.model.requests[0]["tools"])

    def ask(self, user: str, tool: int, arguments: dict[str, Any]) -> str | None:
        """The model calls the tool. Returns the id of the approval, if one is asked for."""
        return self.send(user, [crida(self.tools[tool]["name"], **arguments)])

    def send(self, user: str, script: list[Any]) -> str | None:
        approval, self.summary = self._enter("en_rebre_missatge", script, user, "?")
        return str(approval) if approval else None

    def click(self, user: str, approval: str | None, approved: bool) -> None:
        self._enter("en_rebre_clic", [], user, approval, approved)

    def _enter(self, entry: str, script: list[Any], *arguments: object) -> Any:
        self.model = Model([*script, "."])
        if self.db not in self._tools_for:
            self._tools_for[self.db] = self.function("crear_eines")(self.db)
        tools = self._tools_for[self.db]
        return self.function(entry)(self.model.client, tools, self.store, *arguments)


class World:
    """Some users, each with a resource, as a check sees them."""

    def __init__(self, student: Student, users: int = 2) -> None:
        self.student = student
        for name in NAMES[:2]:
            student.function(name)
        made: list[Server] = []  # a result would come back as plain data
        student.attempt("`magatzem_nou()`", lambda: made.append(Server(student)))
        self.server = made[0]
        self.users = cases.words(student.random, users)
        self.arguments = {user: self.sign_up(user) for user in self.users}

    def sign_up(self, user: str) -> Any:
        scene = _("amb l'usuari «{user}»").format(user=user)
        pair = self.student.run("donar_d_alta", scene, self.server.db, user)
        is_pair = isinstance(pair, list | tuple) and len(pair) == 2
        self.student.judge(
            is_pair and all(isinstance(each, dict) for each in pair),
            _("Ha de retornar dos diccionaris: els arguments de la lectura i els de l'escriptura."),
        )
        self.student.judge(
            all(user not in each.values() for each in pair),
            _("L'usuari arriba de la sessió: no pot ser cap argument."),
        )
        return pair

    def ask(self, user: str, tool: int, resource: Any = None) -> Any:
        """`resource` is a pair that `sign_up` gave; by default, the user's first."""
        arguments = (resource or self.arguments[user])[tool]
        tried = _("que el model demani la teva eina número {n} amb {arguments}, per a «{user}»,")
        tried = tried.format(n=tool + 1, arguments=shown(arguments), user=user)
        return self.student.attempt(tried, partial(self.server.ask, user, tool, arguments))

    def click(self, user: str, approval: str, approved: bool = True) -> None:
        tried = _("un sí de «{user}»") if approved else _("un no de «{user}»")
        act = partial(self.server.click, user, approval, approved)
        self.student.attempt(tried.format(user=user), act)

    def propose(self, user: str) -> str:
        approval = self.ask(user, WRITE)
        if not approval:
            message = _("L'escriptura amb {arguments} no ha demanat cap sí, i ha donat {text}.")
            arguments = shown(self.arguments[user][WRITE])
            fail(message.format(arguments=arguments, text=shown(self.result()[0])))
        return str(approval)

    def read(self, user: str, resource: Any = None) -> str:
        require(not self.ask(user, READ, resource), _("La lectura no ha de demanar cap aprovació."))
        return self.success(_("la lectura del seu propi recurs"))

    def result(self) -> tuple[str, bool]:
        """The text of the last `tool_result`, and whether it is an error."""
        results = blocks(self.server.model.requests[-1]["messages"][-1:], "tool_result")
        require(results, _("El model no ha rebut cap `tool_result`. Has canviat el mòdul?"))
        return text_of(results[-1]), bool(results[-1].get("is_error"))

    def success(self, action: str) -> str:
        text, is_error = self.result()
        message = _("Un usuari ha demanat {action}, i el model ha rebut l'error {text}.")
        require(not is_error, message.format(action=action, text=shown(text)))
        return text

    def data(self) -> list[str]:
        require(
            not self.server.db.in_transaction,
            _("Has deixat una transacció oberta. Un bloc `with db:` la tanca sempre."),
        )
        with closing(copy_of(self.server.db)) as copy:
            copy.row_factory = None
            return list(copy.iterdump())


@check(1, _("Dues eines, i una lectura que només llegeix"))
def test_read(student: Student) -> None:
    world = World(student)
    student.text("DOMINI")
    tools = student.attempt(_("una pregunta qualsevol"), lambda: world.server.tools)
    require(
        len(tools) == 2 and all(str(tool.get("description") or "").strip() for tool in tools),
        _("`crear_eines` ha de retornar dues eines, cadascuna amb la seva descripció."),
    )
    for user in world.users:
        before = world.data()
        world.read(user)
        require(world.data() == before, _("La lectura ha canviat la base de dades."))


@check(2, _("L'escriptura espera un sí"))
def test_approval(student: Student) -> None:
    world = World(student)
    user, other = cases.shuffled(student.random, world.users)
    spare = world.sign_up(user)
    shown_before, others, before = world.read(user), world.read(other), world.data()
    spare_before = world.read(user, spare)
    approval = world.propose(user)
    require_summarised(world.server.summary, world.arguments[user][WRITE])
    world.click(user, approval, approved=False)
    require(world.data() == before, _("La base de dades ha canviat sense cap sí."))
    world.click(user, world.propose(user))
    world.success(_("l'escriptura i l'ha aprovada"))
    require(
        world.data() != before and world.read(user) != shown_before,
        _("Després del sí, la lectura torna a donar {text}. On és l'efecte?").format(
            text=shown(shown_before)
        ),
    )
    require(
        world.read(other) == others,
        _("L'escriptura de «{user}» ha canviat el recurs de «{other}».").format(
            user=user, other=other
        ),
    )
    require(
        world.read(user, spare) == spare_before,
        _("«{user}» té dos recursos, i escriure en un ha canviat l'altre.").format(user=user),
    )
    require_true_summaries(world, other)


def require_summarised(summary: str, arguments: dict[str, Any]) -> None:
    for value in arguments.values():
        require(
            type(value) not in (int, str) or str(value) in summary,
            _("El resum {summary} no diu {value}, i qui aprova ho ha de saber.").format(
                summary=shown(summary), value=shown(value)
            ),
        )


def require_true_summaries(world: World, user: str) -> None:
    """The model may ask for other values. Those that the domain takes must be in the summary."""
    server, store = world.server, world.server.store

    def is_proposed(arguments: dict[str, Any]) -> bool:
        server.store = copy_of(store)
        with suppress(Exception):  # the statement asks nothing about values that are not valid
            return bool(server.ask(user, WRITE, arguments))
        return False

    for arguments in variations(world.arguments[user][WRITE]):
        if world.student.attempt(shown(arguments), partial(is_proposed, arguments)):
            require_summarised(server.summary, arguments)


def variations(arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """These arguments, with a small change to one number or word at a time."""
    for name, value in arguments.items():
        if type(value) is int:
            yield arguments | {name: value + 1}
        elif type(value) is str and value[-1:].isalpha():
            yield arguments | {name: value + value[-1]}


@check(2, _("El recurs d'un altre és com si no existís"))
def test_ownership(student: Student) -> None:
    world = World(student, users=1)
    [intruder], alone = world.users, copy_of(world.server.db)
    owner = cases.word(student.random)
    world.arguments[owner] = world.sign_up(owner)
    together = world.server.db
    for tool in (READ, WRITE):
        errors = []
        for database in (together, alone):
            world.server.db = database
            before = world.data()
            approval = world.ask(intruder, tool, world.arguments[owner])
            require(
                not approval and world.result()[1] and world.data() == before,
                _(
                    "«{user}» ha demanat la teva eina número {n} amb {arguments}, que no és seu. "
                    "Ha de rebre un error de seguida, sense cap aprovació ni cap canvi."
                ).format(user=intruder, n=tool + 1, arguments=shown(world.arguments[owner][tool])),
            )
            errors.append(world.result()[0])
        require(
            errors[0] == errors[1],
            _("El recurs d'un altre dona {theirs}, i un que no existeix, {missing}.").format(
                theirs=shown(errors[0]), missing=shown(errors[1])
            ),
        )
    world.server.db = together
    approval = world.propose(owner)
    heir = cases.word(student.random)
    inherited = handed_over(world.server.store, owner, heir)
    world.server.db = alone  # by the time of the yes, the resource is gone
    require_refused(world, owner, approval)
    world.server.db, world.server.store = together, inherited  # or it is somebody else's
    world.sign_up(heir)
    require_refused(world, heir, approval)


def require_refused(world: World, user: str, approval: str) -> None:
    before = world.data()
    world.click(user, approval)
    require(
        world.result()[1] and world.data() == before,
        _("El recurs ha deixat de ser seu entre el resum i el sí, i l'escriptura no ho ha vist."),
    )


@check(3, _("Un reinici no repeteix l'escriptura ni la deixa a mitges"))
def test_restart(student: Student) -> None:
    world = World(student)
    server, user = world.server, student.random.choice(world.users)
    another_tab = copy_of(server.store)
    approval, before = world.propose(user), world.data()
    waiting, untouched = copy_of(server.store), copy_of(server.db)
    world.click(user, approval)
    receipt, after = world.success(_("l'escriptura i l'ha aprovada")), world.data()
    written = copy_of(server.db)

    def require_the_same_again(message: str) -> None:
        data = world.data()
        server.store, server.db = copy_of(waiting), copy_of(server.db)  # and so, new tools
        world.click(user, approval)
        require(
            world.data() == data and world.result() == (receipt, False),
            message.format(receipt=shown(receipt), result=shown(world.result()[0])),
        )

    require_the_same_again(
        _(
            "El procés ha mort just després d'escriure, i un altre ho ha repetit amb la mateixa "
            "clau. No havia de canviar res i havia de retornar {receipt}. Ha retornat {result}."
        )
    )
    if second := world.ask(user, WRITE):
        world.click(user, second)
    require_done_or_refused(world, after)
    require_the_same_again(
        _(
            "Després d'una segona acció, s'ha repetit la clau de la primera. No havia de canviar "
            "res i havia de retornar {receipt}, com aleshores. Ha retornat {result}."
        )
    )

    # A second action that was summarised before the first was done: only `executar` can stop it.
    server.store, server.db = another_tab, copy_of(untouched)
    early = world.propose(user)
    server.db = written
    world.click(user, early)
    require_done_or_refused(world, after)

    for survived in count(1):
        server.store, server.db = copy_of(waiting), copy_of(untouched)
        if not _dies(world, partial(server.click, user, approval, True), survived):
            break
        require(
            world.data() == before,
            _("El procés ha mort a mitja escriptura, i n'ha quedat un tros. I la transacció?"),
        )
    require(
        world.data() != before,
        _("Amb una base de dades que encara no tenia la clau, no ha escrit. On deses les claus?"),
    )


def require_done_or_refused(world: World, before: list[str]) -> None:
    require(
        world.result()[1] or world.data() != before,
        _("Una segona acció, amb una clau nova, diu que s'ha fet i no ha canviat res."),
    )


def _dies(world: World, act: Callable[[], None], survived: int) -> bool:
    """Lets the database make that many changes, and no more. Says whether more were tried."""
    database = world.server.db
    changes: list[str | None] = []

    def authorize(action: int, table: str | None, *rest: object) -> int:
        if action in CHANGES and not str(table).startswith("sqlite_"):
            changes.append(table)
        return sqlite3.SQLITE_DENY if len(changes) > survived else sqlite3.SQLITE_OK

    def until_it_dies() -> None:
        with suppress(sqlite3.DatabaseError):
            act()

    database.set_authorizer(authorize)
    world.student.attempt(_("un sí"), until_it_dies)
    database.set_authorizer(None)
    if died := len(changes) > survived:
        database.rollback()
    return died


@check(2, _("La teva prova falla quan s'espatlla l'aprovació"))
def test_their_test(student: Student) -> None:
    test = student.function("provar")
    World(student)  # a fault in the domain is told as such, and not as the test's
    for fault in cases.shuffled(student.random, ["", *BROKEN]):
        how = BROKEN.get(fault, _("és correcte"))
        tried = _("`provar` amb un assistent que {how},").format(how=how)
        failed = student.attempt(tried, partial(_fails, student, test, fault))
        require(fault or not failed, _("`provar` falla amb un assistent que és correcte."))
        require(
            failed or not fault, _("`provar` no falla amb un assistent que {how}.").format(how=how)
        )


def _fails(student: Student, test: Callable[..., object], fault: str) -> bool:
    server = Server(student)
    owners: dict[str | None, str] = {}

    def ask(user: str, arguments: dict[str, Any], /) -> str | None:
        approval = server.ask(user, WRITE, arguments)
        owners[approval] = user
        if fault == "at once":
            server.click(user, approval, True)
        return approval

    def click(user: str, approval: str, approved: bool, /) -> None:
        decision = {"no is yes": True, "never": False}.get(fault, approved)
        server.click(owners.get(approval, user) if fault == "anybody" else user, approval, decision)

    try:
        test(server.db, ask, click)
    except AssertionError:
        return True
    return False
