"""The guard's promises hold for tools that nobody wrote: their declarations are generated too.

GUARDA_SEQUENCES sets how many sequences to play.
"""

import asyncio
import itertools
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx2
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from postgres import empty, postgres_server, postgres_url  # noqa: F401
from pydantic import BaseModel, create_model

from docubot.guarda import Eina, Guarda, NoDisponible, NoValid, Usuari, forma, memoria
from docubot.guarda.escriptures import Escriptures
from docubot.guarda.proves import Rellotge

pytestmark = pytest.mark.slow
SEQUENCES = int(os.environ.get("GUARDA_SEQUENCES", 150))
SECRET = "zq_secret"


def pick(*values):
    return st.sampled_from(values)


# A result is a tree of fields. Each object in a reply comes in its own form, with a secret added.
forms = pick("dict", "object", "subclass")
fields = st.recursive(
    pick(1, "a", 2.5, True),
    lambda inner: st.tuples(
        st.dictionaries(pick("x", "y", "z"), inner, min_size=1),
        forms,
        pick("one", "list", "optional"),
    ),
    max_leaves=4,
)


def grow(tree):
    """The declared type, what the service sends, and what the model may see of it."""
    if not isinstance(tree, tuple):
        return type(tree), tree, tree
    children, form, holder = tree
    grown = {name: grow(child) for name, child in children.items()}
    model = create_model("Part", **{name: (g[0], g[2]) for name, g in grown.items()})
    sent, seen = ({name: g[n] for name, g in grown.items()} for n in (1, 2))
    if form == "subclass":
        private = create_model("Private", __base__=model, pin=(str, SECRET))
        sent = private.model_validate(sent, from_attributes=True)
    else:
        sent = (dict if form == "dict" else SimpleNamespace)(**sent, pin=SECRET)
    if holder == "list":
        return list[model], [sent], [seen]
    return model | None if holder == "optional" else model, sent, seen


class Booking(BaseModel):
    slot: int
    note: str = ""


@dataclass
class Design:
    result: tuple
    writes: bool
    keyed: bool
    sensitive: bool
    asynchronous: bool
    once: str | None  # the hook that refuses a slot once it is booked
    on_file: bool


designs = st.builds(
    Design,
    st.tuples(st.dictionaries(pick("x", "y"), fields, min_size=1), forms, st.just("one")),
    pick(True, True, True, False),
    *[st.booleans()] * 3,
    pick(None, None, "regles", "propietari"),
    pick(False, False, True),
)
BEFORE = {"down": NoDisponible("Down."), "unsent": httpx2.ConnectError(SECRET)}
AFTER = {"lost": httpx2.ReadTimeout(SECRET), "crash": KeyError(SECRET)}
REPLIES = {"error": {"error": SECRET}, "500": httpx2.Response(500), "none": None}
faults = st.lists(pick(*BEFORE, *AFTER, *REPLIES), max_size=2) | st.just([])
recent, users = pick(0, 0, 1, 3), pick("ann", "ann", "bob")
steps = st.one_of(
    st.tuples(st.just("propose"), users, pick(1, 1, 2), pick({}, {"note": ""}), faults),
    st.tuples(st.just("propose"), users, st.just(1), st.just({}), st.just([])),
    st.tuples(st.just("replay"), recent, faults),
    st.tuples(st.just("decide"), recent, pick(True, True, False), pick(True, True, False), faults),
    st.tuples(st.just("wait_and_restart"), pick(0, 15, 50, 300)),
)


class World:
    """A generated tool over a service with its own books, and the verdicts on each call."""

    def __init__(self, design, store, mid_write):
        self.mid_write = mid_write
        self.design, self.clock, self.faults = design, Rellotge(), []
        self.store = store
        self.calls, self.pending, self.states = [], [], Counter()
        self.books = []  # (user, slot, key, call, time)
        self.done, self.decided = set(), set()
        model, self.sent, self.seen = grow(design.result)
        self.tool = Eina(
            nom="book",
            descripcio="",
            arguments=Booking,
            resultat=model,
            executar=self.hook(self.serve),
            permis="p",
            propietari=self.hook(lambda b: None if self.taken(b, "propietari") else 1),
            regles=self.hook(self.rule),
            escriu=design.writes,
            confirmacio=design.sensitive,
            idempotent=design.keyed,
            temps_limit=60,
        )
        self.guard = self.start()

    def start(self):
        users = self.hook(lambda name: Usuari(name, 1, {"p"}))
        return Guarda(
            [self.tool], usuaris=users, auditoria=None, magatzem=self.store, rellotge=self.clock
        )

    def hook(self, function):
        async def later(*arguments):
            await asyncio.sleep(0)
            return function(*arguments)

        return later if self.design.asynchronous else function

    def taken(self, booking, hook):
        return self.design.once == hook and any(row[1] == booking.slot for row in self.books)

    def rule(self, booking, _):
        if self.taken(booking, "regles"):
            raise NoValid("Taken.")

    def serve(self, booking, context):
        self.ran, self.fault = True, self.faults.pop(0) if self.faults else None
        if self.fault in BEFORE:
            raise BEFORE[self.fault]
        known = self.design.keyed and any(row[2] == context.clau for row in self.books)
        if self.design.writes and not known:
            self.books.append(
                (context.usuari.id, booking.slot, context.clau, self.call, self.clock())
            )
        if self.design.writes:
            self.mid_write()
        if self.fault in AFTER:
            raise AFTER[self.fault]
        return REPLIES.get(self.fault, self.sent)

    def propose(self, user, slot, spelling, faults):
        self.calls.append((user, {"slot": slot} | spelling))
        self.replay(0, faults)

    def replay(self, back, faults):
        if self.calls:
            call = (-1 - back) % len(self.calls)
            user, arguments = self.calls[call]
            session = self.guard.obrir_sessio(user, id="chat")
            result = self.judge(
                call,
                faults,
                lambda: self.guard.proposar(session, "book", arguments, id_crida=str(call)),
            )
            if result.pendent:
                assert call not in self.decided, "confirmation: asked again"
                self.pending.append((call, result.pendent))
            assert call not in self.done or result.estat == "completat", "truth: done, then denied"
            if any(row[3] == call for row in self.books):
                assert result.estat in ("completat", "desconegut"), "truth: written, then denied"

    def decide(self, back, yes, by_its_user, faults):
        if self.pending:
            call, pending = self.pending[(-1 - back) % len(self.pending)]
            session = self.guard.obrir_sessio(pending.usuari if by_its_user else "eve")
            valid = yes and by_its_user and call not in self.decided
            valid = valid and self.clock() < pending.caduca
            self.decided |= {call} if by_its_user else set()
            decide = self.guard.confirmar if yes else self.guard.rebutjar
            result = self.judge(call, faults, lambda: decide(session, pending.id), valid)
            assert valid or not self.ran, "confirmation: a void one ran"
            if (
                valid
                and not self.books
                and self.design.once is None
                and not self.states["desconegut"]
            ):
                assert self.ran, "confirmation: a good one was refused"
            assert result.id_crida == str(call) or result.codi == "confirmacio_invalida"

    def wait_and_restart(self, seconds):
        self.clock.avancar(seconds)
        if self.store:
            self.guard.magatzem.tancar()
            self.guard = self.start()

    def judge(self, call, faults, act, approved=False):
        self.call, self.faults, self.ran, before = call, list(faults), False, list(self.books)
        result = act()
        written = self.books[len(before) :]
        assert SECRET not in result.contingut, "leak: a secret"
        assert approved or not (self.ran and self.design.sensitive), "confirmation: ran without"
        assert not written or result.estat in ("completat", "desconegut"), "truth: it was written"
        assert sum(row[3] == call for row in self.books) <= 1, "duplicate: one call, two writes"
        if written and not approved:
            twins = [row for row in before if row[:2] == written[0][:2]]
            assert all(self.clock() - row[4] >= 60 for row in twins), "duplicate: nobody was asked"
        if result.estat == "completat":
            assert not (self.ran and self.fault), "truth: a failure read as a result"
            assert result.dades == self.seen
            if self.design.writes:
                user, arguments = self.calls[call]
                assert (user, arguments["slot"]) in [row[:2] for row in self.books], "truth: absent"
                self.done.add(call)
        elif self.ran:
            assert self.fault or faults, "truth: a result read as a failure"
        self.states[result.estat] += 1
        return result


def play(count, phases=tuple(Phase), url=None, mid_write=lambda: None):
    states = Counter()

    @settings(
        max_examples=count,
        phases=phases,
        derandomize=True,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(designs, st.lists(steps, min_size=6, max_size=20))
    def promises_hold(design, sequence):
        with TemporaryDirectory() as folder:
            file = Path(folder, "guard.db") if design.on_file else None
            world = World(design, url or file, mid_write)
            empty(world.guard.magatzem)
            try:
                for action, *arguments in sequence:
                    getattr(world, action)(*arguments)
            finally:
                world.guard.magatzem.tancar()
        states.update(world.states)

    promises_hold()
    return states


def test_the_promises_hold_for_any_tool():
    assert len(play(SEQUENCES)) == 7, "the sequences must reach all seven states"


def test_the_promises_hold_on_a_postgresql_that_restarts_mid_write(postgres_server, postgres_url):
    writes = itertools.count(1)

    def sometimes_restart():
        if next(writes) % 15 == 0:
            postgres_server.restart()

    assert play(SEQUENCES // 4, url=postgres_url, mid_write=sometimes_restart)["completat"]
    assert next(writes) > 30


def as_the_instance_likes(model):
    return SimpleNamespace(
        validate_python=model.model_validate,
        dump_json=lambda value, **_: value.model_dump_json(warnings=False),
    )


@pytest.mark.parametrize(
    ("owner", "name", "stand_in", "broken_promise"),
    [
        (forma, "_adaptador", as_the_instance_likes, "leak:"),
        (forma, "_es_una_fallada", lambda *_: False, "truth: a failure"),
        (
            memoria,
            "essencia",
            lambda a, **_: repr(sorted(a.model_fields_set)) + repr(a),
            "duplicate:",
        ),
        (Escriptures, "comencar", lambda *_: None, "duplicate:|truth:"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_without_a_defence_a_promise_breaks(monkeypatch, owner, name, stand_in, broken_promise):
    monkeypatch.setattr(owner, name, stand_in)
    with pytest.raises(AssertionError, match=broken_promise):
        play(2000, phases=[Phase.generate])
