"""Exercise 09: an agent loop over any tools, which never asks the same thing twice."""

import json
from copy import deepcopy
from threading import get_ident
from typing import Any, NamedTuple

from docubot.classroom.checks import (
    AvariaImprevista,
    Model,
    Student,
    blocks,
    cases,
    check,
    plain,
    require,
    shown,
    text_of,
)
from docubot.classroom.checks.model import SECRET, require_hidden, require_told
from docubot.editions import _
from docubot.errors import ErrorDocuBot, ErrorEina
from docubot.guio import crida, pensament, torn

TITLE = _("El teu bucle")
NAMES = ("respondre_amb_bucle",)

Json = dict[str, Any]


class Query(NamedTuple):
    """A call, and what `executar` returns or raises for it. The last outcome repeats."""

    tool: str
    arguments: Json
    outcomes: list[Any]

    @property
    def call(self) -> Json:
        return crida(self.tool, **self.arguments)

    def __str__(self) -> str:
        return f"`{self.tool}({self.arguments})`"


def turn_of(queries: list[Query]) -> Json:
    return torn(*(query.call for query in queries))


class Desk:
    """Made-up tools, and what the student's loop does with them in one question after another."""

    def __init__(self, student: Student) -> None:
        self.student, self.random = student, student.random
        self.tool, self.other_tool, self.field = cases.words(self.random, 3)
        self.tools = [
            {"name": name, "description": self.text(), "input_schema": {"type": "object"}}
            for name in (self.tool, self.other_tool)
        ]
        self.question = self.text()
        self.queries: list[Query] = []
        self.executed: list[Query] = []
        self.threads: set[int] = set()

    def text(self) -> str:
        return cases.sentence(self.random)

    def query(self, *outcomes: Any, tool: str = "", arguments: Json | None = None) -> Query:
        if arguments is None:
            arguments = {self.field: cases.name(self.random)}
        result = {self.field: f"{cases.name(self.random)} d'Àger"}
        self.queries.insert(0, Query(tool or self.tool, arguments, [*outcomes] or [result]))
        return self.queries[0]

    def execute(self, nom: str, arguments: Json) -> Any:
        asked = plain(nom), plain(arguments)
        query = next(q for q in self.queries if (q.tool, q.arguments) == asked)
        outcome = query.outcomes[min(self.executed.count(query), len(query.outcomes) - 1)]
        self.executed.append(query)
        self.threads.add(get_ident())
        if isinstance(outcome, Exception):
            raise outcome
        return deepcopy(outcome)

    def ask(self, script: list[Any], limit: int = 20) -> None:
        self.executed.clear()
        self.model = Model([*script, *[self.text()] * 3])
        scene = _("amb unes eines inventades i `max_passos={limit}`").format(limit=limit)
        arguments = self.model.client, self.question, deepcopy(self.tools), self.execute, limit
        self.answer = self.student.run("respondre_amb_bucle", scene, *arguments)
        self.model.require_own_flow()
        self.requests = self.model.requests
        self.messages = self.requests[-1]["messages"]

    def results(self, *queries: Query) -> list[Json]:
        """The `tool_result` of each call in the last request, which must be these."""
        calls = blocks(self.messages, "tool_use")
        by_id = {block["tool_use_id"]: block for block in blocks(self.messages, "tool_result")}
        require(
            [(call["name"], call["input"]) for call in calls] == [query[:2] for query in queries],
            _(
                "El model ha fet {made} crides, i la teva última petició en duu {sent}. Reenvia "
                "tota la conversa d'aquesta pregunta, i continua fins que el model respongui."
            ).format(made=len(queries), sent=len(calls)),
        )
        return [by_id.get(call["id"], {}) for call in calls]

    def require_result(self, query: Query, result: Json, advice: str) -> None:
        try:
            sent = json.loads(text_of(result))
        except ValueError:
            sent = ...
        require(
            sent == query.outcomes[-1] and not result.get("is_error"),
            _(
                "La crida {query} dona {data}, i n'has enviat {sent} amb `is_error={flag}`. "
                "{advice}"
            ).format(
                query=query,
                data=shown(query.outcomes[-1]),
                sent=shown(text_of(result)),
                flag=bool(result.get("is_error")),
                advice=advice,
            ),
        )

    def require_results(self, queries: list[Query], advice: str) -> None:
        for query, result in zip(queries, self.results(*queries), strict=True):
            self.require_result(query, result, advice)

    def require_executed(self, queries: list[Query], advice: str, expected: int = 1) -> None:
        for query in queries:
            times = self.executed.count(query)
            require(
                times == expected,
                _("Execucions de {query}: {times}, i n'esperava {expected}. {advice}").format(
                    query=query, times=times, expected=expected, advice=advice
                ),
            )

    def require_text(self, case: str) -> None:
        require(
            isinstance(self.answer, str) and self.answer.strip(),
            _(
                "{case}, la teva funció ha retornat {answer}. L'usuari ha de poder llegir alguna "
                "cosa: si el model no ha escrit res, retorna un avís."
            ).format(case=case, answer=shown(self.answer)),
        )


@check(2, _("Encadena passos fins a la resposta"))
def test_steps(student: Student) -> None:
    desk = Desk(student)
    aside, start, end = desk.text(), desk.text(), desk.text()
    first = desk.query()
    second = desk.query(desk.text(), tool=desk.other_tool, arguments={})
    third = desk.query({"error": None, desk.field: [desk.text()] * 200})
    opening = torn(pensament(), aside, first.call)
    desk.ask([opening, second.call, third.call, torn(pensament(), start, f" {end}")])
    desk.require_executed(
        [first, second, third],
        _("Fas servir el paràmetre `executar`, i tornes a preguntar després de cada resultat?"),
    )
    desk.require_results([first, second, third], _("Envia cada resultat sencer i en JSON."))
    require(
        all(request.get("tools") == desk.tools for request in desk.requests),
        _("Alguna petició no duu a `tools` les `eines` que t'he passat."),
    )
    require(
        blocks(desk.messages, "thinking") and aside in str(blocks(desk.messages, "text")),
        _("El primer torn del model també duia un bloc `thinking` i un text. El torn va sencer."),
    )
    student.judge(
        isinstance(desk.answer, str) and desk.answer.split() == f"{start} {end}".split(),
        _("L'últim torn duia un pensament i dos blocs de text: retorna'n tot el text, i prou."),
    )
    desk.model.require_asked(desk.question)
    require(
        desk.question in str(desk.messages),
        _("L'última petició ja no duu la pregunta. Reenvia tota la conversa."),
    )
    desk.ask([end])
    require(
        (desk.answer, len(desk.requests)) == (end, 1),
        _("Si el model respon sense cap eina, n'has de retornar el text i no fer més peticions."),
    )


@check(1, _("Respon totes les crides d'un torn"))
def test_parallel_calls(student: Student) -> None:
    desk = Desk(student)
    many = [desk.query(tool=tool) for tool in [desk.tool, desk.other_tool] * 6]
    more = [desk.query(), desk.query()]
    desk.ask([turn_of(many), turn_of(more)], limit=2)
    desk.require_executed(many + more, _("Amb `max_passos=2`, el límit compta torns, no crides."))
    desk.require_results(many + more, _("Cada `tool_result` ha de dur l'`id` de la seva crida."))
    require(
        len(blocks(desk.messages[-1:], "tool_result")) == len(more),
        _("Els resultats de les crides d'un torn han d'anar tots en un sol missatge."),
    )


@check(2, _("Un error no atura el bucle ni revela res"))
def test_errors(student: Student) -> None:
    desk = Desk(student)

    def foreseen(kind: type[ErrorEina] = ErrorEina) -> Query:
        text = _("No hi ha cap estació a «{town}».").format(town=cases.name(student.random))
        return desk.query(kind(text))

    def unforeseen(kind: type[Exception]) -> Query:
        named = type(AvariaImprevista.__name__, (kind,), {})
        return desk.query(named(f"{SECRET}@trens.invalid"))

    kinds = (KeyError, ValueError, TypeError, TimeoutError, RuntimeError, ErrorDocuBot)
    subclass = type("NoHiEs", (ErrorEina,), {})
    mixed = cases.shuffled(student.random, [*map(unforeseen, kinds), foreseen(subclass)])
    turns = [[foreseen()], [unforeseen(AvariaImprevista)], [*mixed, desk.query()], [desk.query()]]
    answer = desk.text()
    desk.ask([*map(turn_of, turns), answer])
    queries = [query for turn in turns for query in turn]
    results = desk.results(*queries)
    for query, result in zip(queries, results, strict=True):
        outcome = query.outcomes[-1]
        if isinstance(outcome, ErrorEina):
            require_told(result, str(outcome))
        elif isinstance(outcome, Exception):
            require_hidden(result, result)
        else:
            desk.require_result(query, result, _("Marca només els errors, i continua."))
    desk.require_executed(queries, _("Si una crida falla, és el model qui decideix repetir-la."))
    require_hidden(results[1], desk.requests, desk.answer)
    student.judge(desk.answer == answer, _("Després d'un error, retorna el text del model."))


@check(2, _("El límit de passos acaba amb `none`"))
def test_limit(student: Student) -> None:
    desk = Desk(student)
    good, bad, other = desk.query(), desk.query(ErrorEina(desk.text())), desk.query()
    # A turn that fails, or that only repeats a call, is a step too.
    for queries in ([], [good, good, *cases.shuffled(student.random, [bad, other])]):
        limit, last = len(queries), desk.text()
        desk.ask([*(query.call for query in queries), last], limit)
        choices = [(r.get("tool_choice") or {}).get("type", "auto") for r in desk.requests]
        require(
            choices == ["auto"] * limit + ["none"],
            _(
                "Amb `max_passos={limit}`, el `tool_choice` de les peticions ha estat {choices}. "
                "N'hi ha d'haver {total}, i només l'última amb `none`."
            ).format(limit=limit, choices=shown(choices), total=limit + 1),
        )
        require(
            desk.requests[-1].get("tools") == desk.tools,
            _("L'última petició ha de dur les mateixes `eines`: el pensament hi va lligat."),
        )
        desk.results(*queries)
        student.judge(desk.answer == last, _("En arribar al límit, retorna el text del model."))
    desk.ask([query.call for query in (good, other, bad)], limit=1)
    require(
        (len(desk.executed), len(desk.requests)) == (1, 2),
        _(
            "Amb `max_passos=1` i un model que no fa cas de `none`, has executat {calls} crides en "
            "{requests} peticions. El límit l'ha de fer complir el teu codi."
        ).format(calls=len(desk.executed), requests=len(desk.requests)),
    )
    desk.require_text(_("Amb un model que no fa cas de `none`"))


@check(1, _("No executa un torn tallat"))
def test_cut_off(student: Student) -> None:
    desk = Desk(student)
    whole, cut = desk.query(), desk.query()
    for before, reason, content in [
        ([whole], "max_tokens", cut.call),
        ([], "refusal", cut.call),
        ([], "model_context_window_exceeded", cut.call),
        ([], "pause_turn", cut.call),
        ([], "end_turn", pensament()),
    ]:
        desk.ask([*(query.call for query in before), torn(content, stop_reason=reason)])
        require(
            desk.executed == before and len(desk.requests) == len(before) + 1,
            _(
                "El torn {number} s'ha aturat per `{reason}`, i el teu bucle ha executat {calls} "
                "crides en {requests} peticions. Executa els torns anteriors, i en aquest, acaba."
            ).format(
                number=len(before) + 1,
                reason=reason,
                calls=len(desk.executed),
                requests=len(desk.requests),
            ),
        )
        desk.require_text(_("Amb un torn aturat per `{reason}`").format(reason=reason))


def look_alikes(desk: Desk) -> list[Query]:
    """Different queries that a careless key would take for the same one."""
    a, b, x, y = cases.words(desk.random, 4)
    (number,) = cases.numbers(desk.random, 1)
    arguments: list[Json] = [
        {a: x, b: y},
        {a: y, b: x},
        {a: x},
        {b: x},
        {a: x.upper()},
        {a: number},
        {a: str(number)},
        {a: [x, y]},
        {a: [y, x]},
    ]
    same_arguments = desk.query(tool=desk.other_tool, arguments=arguments[0])
    return [*(desk.query(arguments=each) for each in arguments), same_arguments]


@check(2, _("No repeteix consultes"))
def test_no_repeats(student: Student) -> None:
    desk = Desk(student)
    alike = look_alikes(desk)
    empty = [desk.query({}), desk.query(None)]
    failures = [ErrorEina(desk.text()), AvariaImprevista()]
    mended = [desk.query(failure, desk.text()) for failure in failures]
    twice, between = desk.query(), desk.query()
    first = [*cases.shuffled(student.random, alike + empty + mended), twice, twice]
    again = [*alike, *empty, *mended, twice]
    reordered = [crida(q.tool, **dict(reversed(q.arguments.items()))) for q in again]
    desk.ask([turn_of(first), between.call, torn(*reordered), turn_of(mended)])

    results = desk.results(*first, between, *again, *mended)
    same = _(
        "Dues crides són la mateixa si coincideixen el nom i els arguments, en qualsevol ordre: "
        "llavors la segona rep el resultat de la primera."
    )
    desk.require_executed(alike, same)
    desk.require_executed(empty, _("Un resultat buit també s'ha de recordar."))
    desk.require_executed(mended, _("Falla el primer cop i va bé el segon: recorda el segon."), 2)
    if desk.threads == {get_ident()}:  # in threads, the first may not have finished in time
        desk.require_executed([twice], _("Estava repetida dins d'un mateix torn."))
    for query, result in zip([*again, *mended], results[len(first) + 1 :], strict=True):
        desk.require_result(query, result, same)

    changed = desk.query(arguments=between.arguments)
    desk.ask([changed.call])
    desk.require_results([changed], _("Cada pregunta comença de zero: aquest resultat és vell."))
