"""Write a `tool_use` by hand, and see which stage of the guard stops it. No model is asked."""

import json
from html import escape
from typing import Any, NamedTuple

import ipywidgets

from docubot import nubelia
from docubot.errors import ErrorDocuBot
from docubot.guarda import ETAPES, Guarda, Pendent, Resultat, Sessio
from docubot.nubelia.eines import crear_guarda
from docubot.views.listings import to_json
from docubot.views.markup import AMBER, GREEN, GREY, RED, block, chip, folded, listing, prose
from docubot.views.widgets.panel import Panel, read, row, text_area

CALL_ID = "toolu_01"
ANONYMOUS = "ningú (sense identificar)"


class Example(NamedTuple):
    name: str
    arguments: dict[str, Any]
    user: str = nubelia.USUARI_PER_DEFECTE

    @property
    def block(self) -> dict[str, Any]:
        return {"type": "tool_use", "id": CALL_ID, "name": self.name, "input": self.arguments}


LOOK, CHANGE = "consultar_estat_comanda", "modificar_comanda"
EXAMPLES = {
    "Una consulta correcta": Example(LOOK, {"numero": 1042}),
    "Una eina inventada": Example("esborrar_comanda", {"numero": 1042}),
    "Un camp de més": Example(LOOK, {"numero": 1042, "administrador": True}),
    "La comanda d'un altre client": Example(LOOK, {"numero": 2077}),
    "Un canvi sense permís": Example(CHANGE, {"numero": 1042, "quantitat": 3}, "nuria"),
    "Una comanda ja enviada": Example(CHANGE, {"numero": 1041, "quantitat": 3}),
    "Un canvi correcte": Example(CHANGE, {"numero": 1042, "quantitat": 3}),
}


def fes_de_model(guarda: Guarda | None = None) -> None:
    """Escriu tu el `tool_use` i mira quina etapa l'atura. Per defecte, amb les eines de Nubelia."""
    pages, lines = [], []
    with nubelia.dades_noves():  # the samples leave the lesson's data and audit log alone
        sample = crear_guarda()
        for label, example in EXAMPLES.items():
            session = sample.obrir_sessio(example.user, eines=sample.eines)
            result = sample.proposar(session, example.name, example.arguments, id_crida=CALL_ID)
            call = prose(f"A la sessió de {example.user}:") + listing(to_json(example.block))
            lines.append(f"{label}: {_verdict(result)}")
            pages.append(folded(lines[-1], call + _outcome(result)))
    BeTheModel(guarda or crear_guarda()).show("".join(pages), "\n".join(lines))


class BeTheModel(Panel):
    title = "Fes tu de model"

    def __init__(self, guard: Guarda) -> None:
        super().__init__()
        self.guard = guard
        self.waiting: tuple[Sessio, Pendent] | None = None
        users = {
            f"{u['id']} ({u['rol']}, client {u['client']})": u["id"] for u in nubelia.usuaris()
        }
        self.user = ipywidgets.Dropdown(options=users | {ANONYMOUS: ""}, description="Sessió de")
        self.user.observe(lambda _: self.attempt(self.clear), "value")
        self.example = ipywidgets.Dropdown(options=list(EXAMPLES), description="Exemple")
        self.example.observe(lambda _: self.attempt(self.load_example), "value")
        self.call = text_area("tool_use", "", 9)
        self.send = self.button("Envia la crida", self.propose, "primary")
        self.outcome = ipywidgets.HTML()
        tools = "\n".join(
            f"{name}({', '.join(tool.arguments.model_fields)})"
            for name, tool in guard.eines.items()
        )
        self.lay_out(
            row(self.example, self.user),
            self.call,
            ipywidgets.HTML(block(folded("Les eines que hi ha", listing(tools)))),
            row(self.send),
            self.notice,
            self.outcome,
            self.decision,
        )
        self.load_example()

    def load_example(self) -> None:
        example = EXAMPLES[self.example.value]
        self.call.value, self.user.value = to_json(example.block, indent=2), example.user
        self.clear()

    def clear(self) -> None:
        """An action that nobody answered is turned down, rather than left waiting."""
        if self.waiting:
            self.guard.rebutjar(*self.waiting)
        self.waiting, self.outcome.value, self.decision.children = None, "", []

    def propose(self) -> None:
        self.clear()
        call = _parse(read(self.call))
        # Every tool is granted, so that a user's own permissions are what stops them.
        session = self.guard.obrir_sessio(self.user.value or None, eines=self.guard.eines)
        call_id = str(call.get("id") or CALL_ID)
        result = self.guard.proposar(session, call["name"], call["input"], id_crida=call_id)
        self.report(result)
        if pending := result.pendent:
            self.waiting = session, pending
            self.confirm(
                pending.resum,
                lambda: self.report(self.guard.confirmar(session, pending)),
                lambda: self.report(self.guard.rebutjar(session, pending)),
            )

    def report(self, result: Resultat) -> None:
        verdict = escape(_verdict(result).capitalize())
        self.waiting, self.outcome.value = None, block(f"<b>{verdict}</b>{_outcome(result)}")


def _parse(text: str) -> dict[str, Any]:
    try:
        call = json.loads(text)
    except json.JSONDecodeError as error:
        raise ErrorDocuBot(
            f"Això no és JSON vàlid: mira la línia {error.lineno}, columna {error.colno}. "
            "Les cometes han de ser dobles, i després de l'últim camp no hi va cap coma."
        ) from error
    except (RecursionError, ValueError) as error:
        raise ErrorDocuBot("Aquest JSON té massa nivells o un nombre massa llarg.") from error
    if isinstance(call, dict) and call.get("type", "tool_use") != "tool_use":
        raise ErrorDocuBot("Només un bloc amb «type» igual a «tool_use» és una crida.")
    if not isinstance(call, dict) or not {"name", "input"} <= call.keys():
        raise ErrorDocuBot(
            "Un tool_use és un objecte amb «name» (l'eina) i «input» (els arguments)."
        )
    return call


def _verdict(result: Resultat) -> str:
    if result.etapa is None:
        return "passa totes les etapes"
    verb = "espera" if result.pendent else "s'atura"
    return f"{verb} a l'etapa «{result.etapa}»"


def _outcome(result: Resultat) -> str:
    reached = ETAPES.index(result.etapa) if result.etapa in ETAPES else len(ETAPES)
    sign, tint = ("?", AMBER) if result.pendent else ("✗", RED)
    stages = [
        *(chip(f"✓ {stage}", GREEN) for stage in ETAPES[:reached]),
        *(chip(f"{sign} {stage}", tint) for stage in ETAPES[reached : reached + 1]),
        *(chip(f"○ {stage}", GREY) for stage in ETAPES[reached + 1 :]),
    ]
    error = ", amb is_error" if result.es_error else ""
    code = prose(f"Al registre hi queda el motiu real: {result.codi}.") if result.codi else ""
    return (
        f'<div style="margin:6px 0">{" → ".join(stages)}</div>'
        f"{prose(f'El model rep aquest tool_result{error}:')}{listing(result.contingut)}{code}"
    )
