"""Exercise 09: an agent loop over any tools, which never asks the same thing twice."""

from threading import Lock
from typing import Any

from docubot.classroom.checks import (
    AvariaImprevista,
    Model,
    Student,
    blocks,
    check,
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

TITLE = _("El teu bucle")
NAMES = ("respondre_amb_bucle",)

TOOLS = [
    {"name": name, "description": _("Consulta els trens."), "input_schema": {"type": "object"}}
    for name in ("horari", "preu")
]
QUESTION = _("Quin tren agafo?")
EXPECTED_ERROR = _("No hi ha cap estació a Tossa.")


def train(to: Any, tool: str = "horari") -> dict[str, Any]:
    return crida(tool, a=to)


class Run:
    """One question through the student's loop, with tools whose every result is different."""

    def __init__(self, student: Student, script: list[Any], limit: int = 6, first: int = 7001):
        self.model = Model([*script, *[_("Fi del guió.")] * 3])
        self.executed: list[Any] = []
        self.first, turn = first, Lock()

        def executar(nom: str, arguments: dict[str, Any]) -> dict[str, int]:
            with turn:  # the student may run a turn's calls in threads
                number = first + len(self.executed)
                self.executed.append(plain(arguments.get("a")))
            if arguments.get("a") == "Tossa":
                raise ErrorEina(EXPECTED_ERROR)
            if arguments.get("a") == "Portbou":
                raise AvariaImprevista(f"https://trens.invalid/?{SECRET}")
            if arguments.get("a") == "Núria":
                return {}
            return {"tren": number}

        scene = _("amb unes eines de trens i `max_passos={limit}`").format(limit=limit)
        arguments = self.model.client, QUESTION, list(TOOLS), executar, limit
        self.answer = student.run("respondre_amb_bucle", scene, *arguments)
        self.model.require_own_flow()
        self.requests = self.model.requests
        self.results = blocks(self.requests[-1].get("messages", []), "tool_result")

    def carries(self, *executions: int) -> bool:
        """Whether the results sent are, in any order, what those executions returned."""
        expected = [f'{{"tren":{self.first + n}}}' for n in executions]
        return sorted("".join(text_of(r).split()) for r in self.results) == sorted(expected)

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
    steps = [torn(pensament(), _("Ho miro."), train("Vic")), train("Reus"), train("Olot", "preu")]
    run = Run(
        student, [*steps, torn(pensament(), _("Agafa el de les nou."), _(" Arriba a les deu."))]
    )
    require(
        run.executed == ["Vic", "Reus", "Olot"],
        _(
            "El model ha demanat tres crides, una per torn, i `executar` n'ha rebut {n}. Fas "
            "servir el paràmetre `executar`, i tornes a preguntar al model després de cada "
            "resultat?"
        ).format(n=len(run.executed)),
    )
    require(
        run.carries(0, 1, 2),
        _(
            "L'última petició duu aquests resultats: {valor}. Hi ha d'haver el que ha retornat "
            "`executar` a cadascun dels tres passos, en JSON."
        ).format(valor=shown([*map(text_of, run.results)])),
    )
    require(
        all(request.get("tools") == TOOLS for request in run.requests),
        _("Alguna petició no duu a `tools` les `eines` que t'he passat."),
    )
    require(
        blocks(run.requests[-1]["messages"], "thinking"),
        _(
            "El primer torn del model duia un bloc `thinking` i no l'has reenviat. El torn va "
            "sencer."
        ),
    )
    student.judge(
        isinstance(run.answer, str) and _("les nou.") in run.answer and _("les deu.") in run.answer,
        _("El model ha acabat amb un pensament i dos blocs de text: retorna'n tot el text."),
    )
    run.model.require_asked(QUESTION)
    direct = Run(student, [_("Bon dia!")])
    require(
        (direct.answer, len(direct.requests)) == (_("Bon dia!"), 1),
        _("Si el model respon sense cap eina, n'has de retornar el text i no fer més peticions."),
    )


@check(1, _("Respon totes les crides d'un torn"))
def test_parallel_calls(student: Student) -> None:
    run = Run(student, [torn(train("Vic"), train("Reus"), train("Olot"))])
    require(
        run.carries(0, 1, 2) and len(blocks(run.requests[-1]["messages"][-1:], "tool_result")) == 3,
        _(
            "El model ha fet tres crides en un torn. El missatge següent ha de dur els tres "
            "resultats, tots en un sol missatge."
        ),
    )
    for number, town in enumerate(run.executed, run.first):
        require_paired(run.requests[-1]["messages"], train(town), str(number))
    run = Run(student, [torn(train("Sort"), train("Tremp")), train("Berga")], 2)
    require(
        len(run.executed) == 3,
        _(
            "Amb `max_passos=2`, el model ha fet dues crides en un torn i una al següent, i n'has "
            "executat {n}. El límit compta torns, no crides."
        ).format(n=len(run.executed)),
    )


@check(2, _("Un error no atura el bucle ni revela res"))
def test_errors(student: Student) -> None:
    run = Run(student, [train("Tossa"), train("Portbou"), train("Vic")])
    flags = [bool(result.get("is_error")) for result in run.results]
    require(
        flags == [True, True, False],
        _(
            "Han fallat dues crides i la tercera ha anat bé, però els `is_error` que has enviat "
            "són {flags}. Marca els errors, només els errors, i continua."
        ).format(flags=shown(flags)),
    )
    require_told(run.results[0], EXPECTED_ERROR)
    require_hidden(run.results[1], run.requests, run.answer)


@check(2, _("El límit de passos acaba amb `none`"))
def test_limit(student: Student) -> None:
    last = _("Això és tot el que sé.")
    for limit, towns in [(1, ["Vic"]), (3, ["Reus", "Olot", "Valls"])]:
        run = Run(student, [*map(train, towns), last], limit)
        choices = [
            (request.get("tool_choice") or {}).get("type", "auto") for request in run.requests
        ]
        require(
            choices == ["auto"] * limit + ["none"],
            _(
                "Amb `max_passos={limit}`, el `tool_choice` de les peticions ha estat {choices}. "
                "N'hi ha d'haver {limit2}, i només l'última amb `none`."
            ).format(limit=limit, choices=shown(choices), limit2=limit + 1),
        )
        require(
            run.requests[-1].get("tools") == TOOLS,
            _("L'última petició ha de dur les mateixes `eines`: el pensament hi va lligat."),
        )
        student.judge(run.answer == last, _("En arribar al límit, retorna el text del model."))
    run = Run(student, [*map(train, range(9))], 2)
    require(
        (len(run.executed), len(run.requests)) == (2, 3),
        _(
            "Amb `max_passos=2` i un model que no fa cas de `none`, has executat {n} crides en "
            "{n2} peticions. El límit l'ha de fer complir el teu codi."
        ).format(n=len(run.executed), n2=len(run.requests)),
    )
    run.require_text(_("Amb un model que no fa cas de `none`"))


@check(1, _("No executa un torn tallat"))
def test_cut_off(student: Student) -> None:
    for reason, town in [("max_tokens", "Vic"), ("refusal", "Olot")]:
        run = Run(student, [train(town), torn(train("Re"), stop_reason=reason)])
        require(
            run.executed == [town] and len(run.requests) == 2,
            _(
                "El segon torn s'ha aturat per `{reason}`, i el teu bucle ha executat {executed} "
                "en {n} peticions. Només s'executa un torn amb `stop_reason` igual a `tool_use`; "
                "si no, s'acaba."
            ).format(reason=reason, executed=shown(run.executed), n=len(run.requests)),
        )
        run.require_text(_("Amb un torn aturat per `{reason}`").format(reason=reason))


@check(2, _("No repeteix consultes"))
def test_no_repeats(student: Student) -> None:
    there, again = crida("horari", a="Vic", dies=[1, 2]), crida("horari", dies=[1, 2], a="Vic")
    other_tool = crida("preu", a="Vic", dies=[1, 2])
    for first in (7001, 8001):  # a second question must not get the first one's results
        run = Run(student, [there, other_tool, train("Reus"), there, again], first=first)
        require(
            run.executed or first == 7001,
            _(
                "En una segona pregunta no has executat res: has aprofitat els resultats de la "
                "primera, que ja poden ser vells. Cada pregunta comença de zero."
            ),
        )
        require(
            len(run.executed) <= 3,
            _(
                "De cinc crides, dues eren repetides (una, amb els arguments en un altre ordre), i "
                "n'has executat {n}. Recorda el resultat de les que ja han anat bé."
            ).format(n=len(run.executed)),
        )
        require(
            run.carries(0, 1, 2, 0, 0),
            _(
                "De cinc crides, tres eren diferents, i has enviat {valor}. Només són la mateixa "
                "consulta si coincideixen el nom i els arguments, i aleshores reben el mateix "
                "resultat."
            ).format(valor=shown([*map(text_of, run.results)])),
        )
    run = Run(student, [crida("horari", a="Vic", de="Olot"), crida("horari", a="Olot", de="Vic")])
    require(
        len(run.executed) == 2,
        _(
            "Anar d'Olot a Vic i anar de Vic a Olot són dues consultes, i no les has executat "
            "totes dues. Compara els arguments sencers: cada valor amb el seu nom."
        ),
    )
    run = Run(student, [train("Núria"), train("Núria")])
    require(
        len(run.executed) == 1,
        _(
            "Una crida ha anat bé i ha retornat `{}`, el model l'ha repetida i l'has tornada a "
            "executar. Un resultat buit també s'ha de recordar."
        ),
    )
    run = Run(student, [train("Tossa"), train("Tossa")])
    require(
        len(run.executed) == 2,
        _(
            "Una crida ha fallat, el model l'ha repetida i no l'has tornada a executar. Recorda "
            "només les que han anat bé."
        ),
    )
