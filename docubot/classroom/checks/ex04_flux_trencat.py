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
    check,
    fail,
    pending,
    plain,
    require,
    require_paired,
    shown,
    text_of,
)
from docubot.classroom.checks.model import SECRET, require_hidden, require_told
from docubot.editions import _
from docubot.errors import ErrorEina
from docubot.guio import crida, pensament, torn

TITLE = _("Un flux trencat")
NAMES = ("atendre",)

UNTOUCHED = 1327450811  # the fingerprint of the broken function that is handed out
QUESTION = _("quantes hores portem aquest mes?")
ANSWER = _("Aquest mes porteu 71 hores.")
HALVES = ANSWER[: ANSWER.index("71")], ANSWER[ANSWER.index("71") :]
HOURS = {"Delta": {"projecte": "Delta", "hores": 71, "tancat": False}, "Òpal": {"hores": 8.5}}
EXPECTED_ERROR = _("No hi ha hores de 'Quars'. En tenen: Delta, Òpal.")
CATCH_IT = _("Que l'eina falli no ha d'aturar el flux: el model n'ha de rebre un `tool_result`.")


def call(project: str) -> dict[str, Any]:
    return crida("consultar_hores", projecte=project)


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


class Run:
    """One question put to the student's flow."""

    def __init__(
        self,
        student: Student,
        scene: str,
        *script: Any,
        advice: str = "",
        kind: type[Model] = LenientModel,
    ) -> None:
        if fingerprint(student.function("atendre")) == UNTOUCHED:
            pending(_("`atendre` encara és el codi trencat original."))
        self.student, model = student, kind(script)
        self.executed: list[str] = []

        def executar(nom: str, arguments: dict[str, Any]) -> Any:
            self.executed.append(project := plain(arguments).get("projecte", ""))
            if project == "Quars":
                raise ErrorEina(EXPECTED_ERROR)
            if project == "Zenit":
                raise AvariaImprevista(
                    _("base de dades amb contrasenya {secret}").format(secret=SECRET)
                )
            return HOURS.get(project)

        self.answer = student.run("atendre", scene, model.client, QUESTION, executar, advice=advice)
        model.require_own_flow()
        self.requests = model.requests
        prompt, sent = student.value("SYSTEM_HORES"), self.requests[0].get("system")
        require(
            text_of({"content": prompt}) in text_of({"content": sent}),
            _(
                "La petició no duu `SYSTEM_HORES`. Arregla aquest flux: el de la lliçó té un altre "
                "prompt."
            ),
        )
        if kind is Model:  # only the last check: it is none of the seven mistakes
            model.require_asked(QUESTION)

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
        whole = isinstance(self.answer, str) and self.answer.split() == ANSWER.split()
        self.student.judge(
            whole, _("Havia de retornar «{answer}» {advice}").format(answer=ANSWER, advice=advice)
        )


@check(1, _("El torn de l'assistent es reenvia sencer"))
def test_assistant_turn(student: Student) -> None:
    flow = Run(student, _("amb una crida"), torn(pensament(), _("Ho miro."), call("Delta")), ANSWER)
    roles = [message.get("role") for message in flow.resent]
    require(
        roles[:3] == ["user", "assistant", "user"],
        _(
            "Els rols de la segona petició són {roles}. L'API no recorda res: entre la pregunta i "
            "el resultat hi ha d'haver el torn en què el model demana l'eina."
        ).format(roles=shown(roles)),
    )
    lost = [kind for kind in ("thinking", "text", "tool_use") if not blocks(flow.resent[1:2], kind)]
    require(
        not lost,
        _("Al torn que reenvies hi falten els blocs {lost}. Ha d'anar sencer.").format(
            lost=shown(lost)
        ),
    )


@check(1, _("El resultat viatja com a text JSON"))
def test_result_is_json(student: Student) -> None:
    result = Run(student, _("amb una crida"), call("Delta"), ANSWER).result()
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
        decoded == HOURS["Delta"],
        _(
            "L'eina ha donat {Delta} i al model li arriba {content}. Envia-li el que retorna "
            "`executar`."
        ).format(Delta=shown(HOURS["Delta"]), content=content),
    )


@check(2, _("Cada crida d'un torn té el seu resultat"))
def test_every_call(student: Student) -> None:
    flow = Run(student, _("amb dues crides en un torn"), torn(call("Delta"), call("Òpal")), ANSWER)
    require(
        sorted(flow.executed) == ["Delta", "Òpal"],
        _(
            "El model ha demanat Delta i Òpal en un sol torn, i has executat {executed}. Quants "
            "blocs `tool_use` pot dur una resposta?"
        ).format(executed=shown(flow.executed)),
    )
    answered = {block.get("tool_use_id") for block in blocks(flow.resent[-1:], "tool_result")}
    require(
        len(answered) == 2,
        _(
            "El model ha fet dues crides, i l'últim missatge de la segona petició no les respon "
            "totes dues. Els resultats van junts, en un sol missatge, cadascun amb l'`id` de la "
            "seva crida."
        ),
    )


@check(1, _("El model pot respondre sense cap eina"))
def test_direct_answer(student: Student) -> None:
    advice = _("No donis per fet que hi haurà una crida: mira l'`stop_reason`.")
    scene = _("amb un model que respon sense cridar cap eina")
    flow = Run(student, scene, ANSWER, _("De res."), advice=advice)
    flow.require_answer(advice)
    require(
        len(flow.requests) == 1, _("El model ja havia respost, i li has fet una altra petició.")
    )


@check(1, _("El text es llegeix sigui on sigui"))
def test_text_anywhere(student: Student) -> None:
    scene = _("amb una resposta final feta d'un bloc `thinking` i dos de text")
    advice = _("Ajunta tots els blocs de text, i només aquests.")
    final = torn(pensament(), *HALVES)
    Run(student, scene, call("Delta"), final, advice=advice).require_answer(advice)


@check(1, _("Un error previst arriba al model"))
def test_expected_error(student: Student) -> None:
    scene = _("amb una eina que llança `ErrorEina`")
    flow = Run(student, scene, call("Quars"), ANSWER, advice=CATCH_IT)
    require_told(flow.result(), _("En tenen: Delta"))


@check(1, _("Un error imprevist no ensenya res d'intern"))
def test_unexpected_error(student: Student) -> None:
    scene = _("amb una eina que té una avaria imprevista")
    flow = Run(student, scene, call("Zenit"), ANSWER, advice=CATCH_IT)
    require_hidden(flow.result(), flow.requests, flow.answer)


@check(1, _("Una resposta tallada no s'executa"))
def test_cut_off(student: Student) -> None:
    cuts: dict[str, list[Any]] = {
        _("amb una resposta tallada per `max_tokens` a mitja crida"): [_("Ho miro."), call("Del")],
        _("amb una resposta tallada per `max_tokens` abans de cap crida"): [_("Ara ho mi")],
    }
    for scene, cut in cuts.items():
        flow = Run(student, scene, torn(*cut, stop_reason="max_tokens"), ANSWER)
        student.judge(
            not flow.executed,
            _(
                "Has executat l'eina amb {executed}. Mira l'`stop_reason` abans d'executar res."
            ).format(executed=shown(flow.executed)),
        )
        expected = student.value("RESPOSTA_TALLADA")
        student.judge(flow.answer == expected, _("Ha de retornar `RESPOSTA_TALLADA`."))
    flow = Run(student, _("amb una crida"), call("Delta"), ANSWER)
    require(flow.executed, _("Una crida sencera sí que s'ha d'executar, i no ho has fet."))


@check(1, _("Tot plegat, l'API ho accepta"))
def test_all_together(student: Student) -> None:
    scene = _("amb tres crides, una de les quals falla")
    calls = torn(pensament(), call("Delta"), call("Quars"), call("Òpal"))
    flow = Run(student, scene, calls, torn(pensament(), ANSWER), kind=Model)
    flow.require_answer(_("Retorna el text de l'última resposta."))
    failed = [bool(block.get("is_error")) for block in blocks(flow.resent, "tool_result")]
    require(
        sorted(failed) == [False, False, True],
        _(
            "De tres crides n'ha fallat una, i els `is_error` són {failed}. Que una falli no ha "
            "d'afectar les altres."
        ).format(failed=shown(failed)),
    )
    require_paired(flow.resent, call("Delta"), "71")
    scene = _("amb una resposta directa feta d'un bloc `thinking` i dos de text")
    flow = Run(student, scene, torn(pensament(), *HALVES), kind=Model)
    flow.require_answer(_("Aquí també n'has de retornar tot el text."))
