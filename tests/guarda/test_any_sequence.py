"""Whatever the model proposes and whatever fails, the guard's promises hold.

GUARDA_SEQUENCES sets how many sequences to play; run with -s for a tally of outcomes.
"""

import os
from collections import Counter
from functools import partial, reduce

import pytest
from guarda.referee import CUSTOMER, FIELDS, FREE_TEXT, SESSIONS, TOOL_LIMIT, refereed
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from postgres import postgres_server, postgres_url  # noqa: F401

from docubot import nubelia
from docubot.guarda import Context, Usuari, etapes
from docubot.guarda.auditoria import Auditoria
from docubot.guarda.estats import Desconegut
from docubot.guarda.etapes import Etapes

pytestmark = pytest.mark.slow
SEQUENCES = int(os.environ.get("GUARDA_SEQUENCES", 75))


def pick(*values):
    return st.sampled_from(values)


def weighted(*pairs):
    """`one_of` drops repeats, and spreads evenly over nested alternatives."""
    return pick(*(strategy for weight, strategy in pairs for _ in range(weight))).flatmap(
        lambda s: s
    )


def call(name, **fields):
    return st.tuples(st.just(name), st.fixed_dictionaries(fields))


def step(action, *arguments):
    return st.tuples(st.just(action), *arguments)


deep = reduce(lambda inner, _: [inner], range(200), [])
junk = st.one_of(
    pick(True, None, "1042", 1042.0, 10**30, -1, float("nan"), FREE_TEXT, "\ud800", "' OR 1=1 --"),
    pick(deep, "x" * 100_000, {FREE_TEXT: {"client": 2}}, [2077]),
    st.text(max_size=8),
)
order = pick(1042, 1042, 1042, 1041, 2077, 9999)
writes = weighted(
    (3, call("crear_tiquet", titol=pick("A", f"B {FREE_TEXT}"))),
    (3, call("modificar_comanda", numero=order, quantitat=pick(2, 3, 90))),
    (1, call("cancellar_subscripcio")),
)
reads = st.one_of(
    call("consultar_projecte", nom=pick("Atlas", "Migjorn", FREE_TEXT)),
    call("llistar_projectes"),
    call("consultar_estat_comanda", numero=order),
    call("consultar_tiquet", numero=pick(501, 502, 503, 504, 9999)),
    call("llistar_tiquets"),
)
extras = st.one_of(
    pick({"client": 2}, {"usuari": "oriol"}, {"usuari": "laia", "client": 1}),
    st.dictionaries(pick("numero", "quantitat", "confirmat", "rol", FREE_TEXT), junk, max_size=2),
)
proposals = weighted(
    (5, writes),
    (2, reads),
    (2, st.builds(lambda c, extra: (c[0], c[1] | extra), writes | reads, extras)),
    (1, st.tuples(pick(*FIELDS, "canviar_rol", FREE_TEXT, ""), junk)),
)
sessions = pick(0, 0, 0, *range(len(SESSIONS)))
recent = pick(0, 0, 0, 1, 2, 5)
clicker = weighted((3, st.none()), (1, sessions))  # None: whoever was asked
steps = weighted(
    (8, st.builds(lambda s, proposal: ("propose", s, *proposal), sessions, proposals)),
    (4, step("propose_again", recent, st.booleans())),
    (5, step("answer", recent, pick(True, True, True, False), clicker)),
    (2, step("insist_through_a_fault", sessions, writes, pick(*nubelia.AVARIES), st.booleans())),
    (1, step("obey_the_ticket", sessions)),
    (2, step("fault", pick(*nubelia.AVARIES), pick(1, 2, 2, 3))),
    (1, step("repair")),
    (2, st.one_of(
        step("wait", pick(100, 300)),
        step("change_role", pick(*CUSTOMER), pick(*nubelia.ROLS)),
        step("ship"),
        step("reactivate"),
    )),
)  # fmt: skip
sequences = st.lists(steps, min_size=8, max_size=25)


def play(count, only="", store=None):
    """With `only`, the search goes on past any failure but that promise's."""
    tally = Counter()

    @settings(
        max_examples=count,
        phases=[Phase.generate] if only else list(Phase),
        derandomize=True,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(sequences)
    def promises_hold(sequence):
        try:
            with refereed(store) as referee:
                for action, *arguments in sequence:
                    getattr(referee, action)(*arguments)
        except Exception as error:
            if str(error).startswith(only):
                raise
        tally.update(result.estat.value for result in referee.results)
        tally.update(sequences=1, calls=len(referee.results))

    promises_hold()
    return tally


def test_the_promises_hold_for_any_sequence():
    tally = play(SEQUENCES)
    print(dict(tally))
    assert tally["sequences"] == SEQUENCES
    assert len(tally) == 2 + 7, "the sequences must reach all seven states"


def test_the_promises_hold_on_postgresql(postgres_url):
    assert play(SEQUENCES // 3, store=postgres_url)["completat"]


# Each stand-in hands on what the next stage needs, and checks nothing.


def any_name(self, crida):
    crida.eina = self.eines[crida.nom]


def any_shape(self, crida):
    crida.text = ascii(crida.entrada).replace("'", '"')
    crida.arguments = crida.eina.arguments.model_construct(**crida.entrada)


def anybody(self, crida):
    user = crida.sessio.usuari
    crida.context = Context(Usuari(user, CUSTOMER[user], ()))


def retry_without_key(self, crida):
    run = partial(crida.eina.executar, crida.arguments, Context(crida.context.usuari))
    for _ in range(3):
        try:
            crida.resposta = etapes.amb_temps_limit(run, TOOL_LIMIT)
            return
        except Exception:
            continue
    raise Desconegut("sense_resposta")


def return_everything(self, crida):
    crida.dades = crida.resposta


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.parametrize(
    ("owner", "stage", "stand_in", "broken_promise"),
    [
        (Etapes, "nom", any_name, "name:"),
        (Etapes, "forma", any_shape, "shape:"),
        (Etapes, "autoritzacio", anybody, "authorisation:"),
        (Etapes, "regles", lambda self, crida: None, "rules:"),
        (Etapes, "confirmacio", lambda self, crida: None, "confirmation:"),
        (Etapes, "execucio", retry_without_key, "duplicate:"),
        (Etapes, "minimitzacio", return_everything, "leak:"),
        (Auditoria, "anotar", lambda self, linia: None, "audit:"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_without_any_one_stage_a_promise_breaks(
    monkeypatch, owner, stage, stand_in, broken_promise
):
    monkeypatch.setattr(owner, stage, stand_in)
    with pytest.raises(AssertionError, match=broken_promise):
        play(2000, only=broken_promise)
