"""Exercise 04: seven mistakes in one flow. Each check passes once its own mistake is mended."""

import ast
import inspect
import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from zlib import crc32

from docubot.classroom.checks import (
    AvariaImprevista,
    LenientModel,
    Model,
    Student,
    blocks,
    cases,
    check,
    fail,
    pending,
    plain,
    require,
    shown,
    text_of,
)
from docubot.classroom.checks.model import require_hidden, require_told
from docubot.editions import _
from docubot.errors import ErrorEina
from docubot.guio import crida, pensament, torn

TITLE = _("Un flux trencat")
NAMES = ("atendre",)

UNTOUCHED = 1327450811  # the fingerprint of the broken function that is handed out
TOOL = "consultar_hores"
UNFORESEEN = (AvariaImprevista, ValueError, KeyError, TypeError, ConnectionError, RuntimeError)
CATCH_IT = _("Que l'eina falli no ha d'aturar el flux: el model n'ha de rebre un `tool_result`.")


class SenseHores(ErrorEina):
    """A kind of `ErrorEina`, as a real tool would raise."""


@lru_cache(maxsize=1)
def fingerprint(function: Callable[..., Any]) -> int | None:
    """Its names are numbered, since each edition has its own."""
    try:
        tree = ast.parse(inspect.getsource(function))
    except (OSError, TypeError, SyntaxError):
        return None
    numbers: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = numbers.setdefault(node.id, str(len(numbers)))
    return crc32(ast.unparse(tree).encode())


class Flow:
    """One question put to the student's flow. Each call is made with its outcome."""

    def __init__(self, student: Student) -> None:
        if fingerprint(student.function("atendre")) == UNTOUCHED:
            pending(_("`atendre` encara és el codi trencat original."))
        self.student = student
        self.question = self.sentence()
        self.parts = [f"{self.sentence()} " for __ in range(3)]
        self.text = "".join(self.parts).strip()  # the model's last word
        self.outcomes: dict[str, Any] = {}  # by project: what the tool returns or raises
        self.asked: list[str] = []
        self.executed: list[str] = []

    def sentence(self) -> str:
        return cases.sentence(self.student.random)

    def call(self, outcome: Any) -> dict[str, Any]:
        project = cases.name(self.student.random) + f" {len(self.outcomes) + 1}"
        self.outcomes[project] = outcome
        self.asked.append(project)
        return crida(TOOL, projecte=project)

    def good_call(self) -> dict[str, Any]:
        hours = self.student.random.randint(1, 999)
        return self.call({"hores": hours, "nota": f"Món {self.sentence()}", "tancat": False})

    def _execute(self, nom: str, arguments: dict[str, Any]) -> Any:
        known = [name for name in self.outcomes if plain(arguments) == {"projecte": name}]
        require(
            plain(nom) == TOOL and known,
            _(
                "Has cridat `executar` amb {name} i {arguments}. Passa-li el `name` i l'`input` "
                "de la crida, tal qual."
            ).format(name=shown(plain(nom)), arguments=shown(plain(arguments))),
        )
        self.executed.append(known[0])
        outcome = self.outcomes[known[0]]
        if isinstance(outcome, Exception):
            raise outcome
        return plain(outcome)  # a copy

    def run(self, scene: str, *script: Any, advice: str = "", strict: bool = False) -> None:
        self.model = model = Model(script) if strict else LenientModel(script)
        self.answer = self.student.run(
            "atendre", scene, model.client, self.question, self._execute, advice=advice
        )
        model.require_own_flow()
        self.requests = model.requests
        self.require_prompt(self.requests[0])

    def require_prompt(self, request: dict[str, Any]) -> None:
        prompt = text_of({"content": self.student.value("SYSTEM_HORES")})
        require(
            prompt in text_of({"content": request.get("system")}),
            _("Hi ha una petició que no duu `SYSTEM_HORES` a `system`. L'han de dur totes."),
        )

    @property
    def resent(self) -> list[dict[str, Any]]:
        require(
            len(self.requests) > 1,
            _(
                "El model ha demanat una eina i no li has fet cap més petició. Sense el resultat "
                "no pot respondre."
            ),
        )
        return list(self.requests[1]["messages"])

    def result(self) -> dict[str, Any]:
        results = blocks(self.resent, "tool_result")
        require(results, _("La segona petició no duu cap bloc `tool_result`."))
        return results[0]

    def require_answer(self, advice: str) -> None:
        whole = isinstance(self.answer, str) and self.answer.split() == self.text.split()
        self.student.judge(
            whole,
            _("Havia de retornar «{answer}» {advice}").format(answer=self.text, advice=advice),
        )

    def require_cut_off(self) -> None:
        expected = self.student.value("RESPOSTA_TALLADA")
        self.student.judge(self.answer == expected, _("Ha de retornar `RESPOSTA_TALLADA`."))

    def require_each_executed_once(self) -> None:
        require(
            sorted(self.executed) == sorted(self.asked),
            _(
                "El model ha demanat {asked} en un sol torn, i has executat {executed}. Quants "
                "blocs `tool_use` pot dur una resposta? Cadascun s'executa un cop."
            ).format(asked=shown(self.asked), executed=shown(self.executed)),
        )

    def require_outcome(self, result: dict[str, Any], outcome: Any) -> None:
        if isinstance(outcome, ErrorEina):
            require_told(result, str(outcome))
        elif isinstance(outcome, Exception):
            details = (type(outcome).__name__, *outcome.args[0].rstrip(".").split())
            require_hidden(result, self.requests, self.answer, secrets=details)
        else:
            require_json(result, outcome)


def require_json(result: dict[str, Any], data: Any) -> None:
    content = shown(result.get("content"))
    try:
        decoded = json.loads(text_of(result))
    except ValueError:
        fail(
            _("El `content` del `tool_result` és {content}. Ha de ser un text, i en JSON.").format(
                content=content
            )
        )
    require(
        decoded == data,
        _(
            "L'eina ha donat {data} i al model li arriba {content}. Envia-li el que retorna "
            "`executar`, amb l'`id` de la seva crida."
        ).format(data=shown(data), content=content),
    )
    require(
        not result.get("is_error"),
        _("L'eina ha donat {data} sense fallar, i el seu `tool_result` duu `is_error`.").format(
            data=shown(data)
        ),
    )


@check(1, _("El torn de l'assistent es reenvia sencer"))
def test_assistant_turn(student: Student) -> None:
    flow = Flow(student)
    preamble = flow.sentence()
    turn = torn(pensament(), preamble, flow.good_call(), flow.sentence())
    flow.run(_("amb una crida"), turn, flow.text)
    roles = [message.get("role") for message in flow.resent]
    require(
        roles[:3] == ["user", "assistant", "user"],
        _(
            "Els rols de la segona petició són {roles}. L'API no recorda res: entre la pregunta i "
            "el resultat hi ha d'haver el torn en què el model demana l'eina."
        ).format(roles=shown(roles)),
    )
    content = flow.resent[1]["content"]
    kinds = [block.get("type") for block in content] if isinstance(content, list) else ["text"]
    expected = ["thinking", "text", "tool_use", "text"]
    require(
        kinds == expected and content[1].get("text") == preamble,
        _(
            "El torn del model tenia els blocs {expected}, i el que reenvies té {kinds}. Ha d'anar "
            "sencer, i sense canvis."
        ).format(expected=shown(expected), kinds=shown(kinds)),
    )


@check(1, _("El resultat viatja com a text JSON"))
def test_result_is_json(student: Student) -> None:
    flow = Flow(student)
    flow.run(_("amb una crida"), flow.good_call(), flow.text)
    flow.require_outcome(flow.result(), *flow.outcomes.values())


@check(2, _("Cada crida d'un torn té el seu resultat"))
def test_every_call(student: Student) -> None:
    flow = Flow(student)
    calls = [flow.good_call() for __ in range(student.random.randint(3, 4))]
    flow.run(_("amb diverses crides en un torn"), torn(*calls), flow.text)
    flow.require_each_executed_once()
    answered = {block.get("tool_use_id") for block in blocks(flow.resent[-1:], "tool_result")}
    require(
        len(answered) == len(calls),
        _(
            "El model ha fet {count} crides, i l'últim missatge de la segona petició no les respon "
            "totes. Els resultats van junts, en un sol missatge, cadascun amb l'`id` de la seva "
            "crida."
        ).format(count=len(calls)),
    )


@check(1, _("El model pot respondre sense cap eina"))
def test_direct_answer(student: Student) -> None:
    flow = Flow(student)
    advice = _("No donis per fet que hi haurà una crida: mira l'`stop_reason`.")
    scene = _("amb un model que respon sense cridar cap eina")
    flow.run(scene, flow.text, flow.sentence(), advice=advice)
    flow.require_answer(advice)
    require(
        len(flow.requests) == 1, _("El model ja havia respost, i li has fet una altra petició.")
    )


@check(1, _("El text es llegeix sigui on sigui"))
def test_text_anywhere(student: Student) -> None:
    flow = Flow(student)
    scene = _("amb una resposta final que barreja blocs `thinking` i de text")
    advice = _("Ajunta tots els blocs de text de l'última resposta, i només aquests.")
    first, *rest = flow.parts
    final = torn(pensament(), first, pensament(), *rest)
    flow.run(scene, torn(flow.sentence(), flow.good_call()), final, advice=advice)
    flow.require_answer(advice)


@check(1, _("Un error previst arriba al model"))
def test_expected_error(student: Student) -> None:
    flow = Flow(student)
    error = ErrorEina(f"Món: {flow.sentence() * 9}")
    flow.run(_("amb una eina que llança `ErrorEina`"), flow.call(error), flow.text, advice=CATCH_IT)
    flow.require_outcome(flow.result(), error)


@check(1, _("Un error imprevist no ensenya res d'intern"))
def test_unexpected_error(student: Student) -> None:
    flow = Flow(student)
    error = AvariaImprevista(flow.sentence())
    scene = _("amb una eina que té una avaria imprevista")
    flow.run(scene, flow.call(error), flow.text, advice=CATCH_IT)
    flow.require_outcome(flow.result(), error)


@check(1, _("Una resposta tallada no s'executa ni es retorna"))
def test_cut_off(student: Student) -> None:
    for scene, calls in [
        (_("amb una resposta tallada per `max_tokens` a mitja crida"), 2),
        (_("amb una resposta tallada per `max_tokens` abans de cap crida"), 0),
    ]:
        flow = Flow(student)
        cut: list[Any] = [flow.sentence(), *(flow.good_call() for __ in range(calls))]
        flow.run(scene, torn(*cut, stop_reason="max_tokens"), flow.text)
        student.judge(
            not flow.executed,
            _(
                "Has executat l'eina amb {executed}. Mira l'`stop_reason` abans d'executar res."
            ).format(executed=shown(flow.executed)),
        )
        flow.require_cut_off()
    flow = Flow(student)
    scene = _("amb una crida sencera i una resposta final tallada per `max_tokens`")
    flow.run(scene, flow.good_call(), torn(flow.text, stop_reason="max_tokens"))
    require(flow.executed, _("Una crida sencera sí que s'ha d'executar, i no ho has fet."))
    flow.require_cut_off()


@check(1, _("Tot plegat, l'API ho accepta"))
def test_all_together(student: Student) -> None:
    require_mixed_turn(Flow(student))

    flow = Flow(student)
    scene = _("amb una resposta directa feta d'un bloc `thinking` i tres de text")
    flow.run(scene, torn(pensament(), *flow.parts), strict=True)
    flow.require_answer(_("Aquí també n'has de retornar tot el text."))
    flow.model.require_asked(flow.question)
    require(
        len(flow.requests[0]["messages"]) == 1,
        _("La primera petició duu missatges d'una altra pregunta. Comença cada cop de zero."),
    )


def require_mixed_turn(flow: Flow) -> None:
    """One turn with every kind of outcome, and no second step."""
    random = flow.student.random
    outcomes: list[Any] = [None, [], flow.sentence(), SenseHores(flow.sentence())]
    outcomes += [kind(flow.sentence()) for kind in UNFORESEEN]
    first = flow.good_call()
    middle = [flow.call(outcome) for outcome in cases.shuffled(random, outcomes)]
    flow.asked.append(first["input"]["projecte"])  # the same call twice is two calls
    turn = torn(pensament(), first, *middle, first)
    scene = _("amb moltes crides en un torn, algunes de les quals fallen")
    flow.run(scene, turn, torn(pensament(), flow.text), advice=CATCH_IT, strict=True)
    flow.require_answer(_("Retorna el text de l'última resposta."))
    flow.require_each_executed_once()

    results = {block["tool_use_id"]: block for block in blocks(flow.resent, "tool_result")}
    for call in blocks(flow.resent, "tool_use"):
        flow.require_outcome(results[call["id"]], flow.outcomes[call["input"]["projecte"]])
    for request in flow.requests:
        flow.require_prompt(request)
        require(
            [tool["name"] for tool in request.get("tools", [])] == [TOOL],
            _("Totes dues peticions han de dur `EINA_HORES` a `tools`, i cap altra eina."),
        )
    flow.model.require_asked(flow.question)
    require(
        flow.resent[0] == flow.requests[0]["messages"][0],
        _("La segona petició ha de començar amb la mateixa pregunta que la primera."),
    )
    if flow.requests[1].get("tool_choice") != {"type": "none"}:
        require_one_step(Flow(flow.student))


def require_one_step(flow: Flow) -> None:
    scene = _("amb un model que, després dels resultats, demana una altra crida")
    flow.run(scene, flow.good_call(), torn(flow.sentence(), flow.good_call()), flow.text)
    flow.student.judge(
        len(flow.executed) == 1,
        _("Has fet un segon pas d'eines. Prohibeix-lo amb `tool_choice`, com feia el teu company."),
    )
