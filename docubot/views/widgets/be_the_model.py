"""Write a `tool_use` by hand, and see which stage of the guard stops it. No model is asked."""

import json
from html import escape
from typing import Any, NamedTuple

import ipywidgets

from docubot import nubelia
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.guarda import ETAPES, Guarda, Pendent, Resultat, Sessio
from docubot.nubelia.eines import crear_guarda
from docubot.views.listings import to_json
from docubot.views.markup import AMBER, GREEN, GREY, RED, block, chip, folded, listing, prose
from docubot.views.widgets.panel import Panel, read, row, text_area

CALL_ID = "toolu_01"
ANONYMOUS = _("ningú (sense identificar)")
STAGE_NAMES = {
    "nom": _("nom"),
    "forma": _("forma"),
    "autoritzacio": _("autorització"),
    "regles": _("regles"),
    "confirmacio": _("confirmació"),
    "execucio": _("execució"),
    "minimitzacio": _("minimització"),
}


class Example(NamedTuple):
    name: str
    arguments: dict[str, Any]
    user: str = nubelia.USUARI_PER_DEFECTE

    @property
    def block(self) -> dict[str, Any]:
        return {"type": "tool_use", "id": CALL_ID, "name": self.name, "input": self.arguments}


LOOK, CHANGE = "consultar_estat_comanda", "modificar_comanda"
EXAMPLES = {
    _("Una consulta correcta"): Example(LOOK, {"numero": 1042}),
    _("Una eina inventada"): Example("esborrar_comanda", {"numero": 1042}),
    _("Un camp de més"): Example(LOOK, {"numero": 1042, "administrador": True}),
    _("La comanda d'un altre client"): Example(LOOK, {"numero": 2077}),
    _("Un canvi sense permís"): Example(CHANGE, {"numero": 1042, "quantitat": 3}, "nuria"),
    _("Una comanda ja enviada"): Example(CHANGE, {"numero": 1041, "quantitat": 3}),
    _("Un canvi correcte"): Example(CHANGE, {"numero": 1042, "quantitat": 3}),
}


def fes_de_model(guarda: Guarda | None = None) -> None:
    """Escriu tu el `tool_use` i mira quina etapa l'atura. Per defecte, amb les eines de Nubelia."""
    pages, lines = [], []
    with nubelia.dades_noves():  # the samples leave the lesson's data and audit log alone
        sample = crear_guarda()
        for label, example in EXAMPLES.items():
            session = sample.obrir_sessio(example.user, eines=sample.eines)
            result = sample.proposar(session, example.name, example.arguments, id_crida=CALL_ID)
            call = prose(_("A la sessió de {user}:").format(user=example.user)) + listing(
                to_json(example.block)
            )
            lines.append(f"{label}: {_verdict(result)}")
            pages.append(folded(lines[-1], call + _outcome(result)))
    BeTheModel(guarda or crear_guarda()).show("".join(pages), "\n".join(lines))


class BeTheModel(Panel):
    title = _("Fes tu de model")

    def __init__(self, guard: Guarda) -> None:
        super().__init__()
        self.guard = guard
        self.waiting: tuple[Sessio, Pendent] | None = None
        users = {
            _("{id} ({rol}, client {client})").format(
                id=u["id"], rol=u["rol"], client=u["client"]
            ): u["id"]
            for u in nubelia.usuaris()
        }
        self.user = ipywidgets.Dropdown(options=users | {ANONYMOUS: ""}, description=_("Sessió de"))
        self.user.observe(lambda __: self.attempt(self.clear), "value")
        self.example = ipywidgets.Dropdown(options=list(EXAMPLES), description=_("Exemple"))
        self.example.observe(lambda __: self.attempt(self.load_example), "value")
        self.call = text_area("tool_use", "", 9)
        self.send = self.button(_("Envia la crida"), self.propose, "primary")
        self.outcome = ipywidgets.HTML()
        tools = "\n".join(
            f"{name}({', '.join(tool.arguments.model_fields)})"
            for name, tool in guard.eines.items()
        )
        self.lay_out(
            row(self.example, self.user),
            self.call,
            ipywidgets.HTML(block(folded(_("Les eines que hi ha"), listing(tools)))),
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
            _(
                "Això no és JSON vàlid: mira la línia {lineno}, columna {colno}. Les cometes han "
                "de ser dobles, i després de l'últim camp no hi va cap coma."
            ).format(lineno=error.lineno, colno=error.colno)
        ) from error
    except (RecursionError, ValueError) as error:
        raise ErrorDocuBot(_("Aquest JSON té massa nivells o un nombre massa llarg.")) from error
    if isinstance(call, dict) and call.get("type", "tool_use") != "tool_use":
        raise ErrorDocuBot(_("Només un bloc amb «type» igual a «tool_use» és una crida."))
    if not isinstance(call, dict) or not {"name", "input"} <= call.keys():
        raise ErrorDocuBot(
            _("Un tool_use és un objecte amb «name» (l'eina) i «input» (els arguments).")
        )
    return call


def _verdict(result: Resultat) -> str:
    if result.etapa is None:
        return _("passa totes les etapes")
    verdict = (
        _("espera a l'etapa «{stage}»") if result.pendent else _("s'atura a l'etapa «{stage}»")
    )
    return verdict.format(stage=STAGE_NAMES.get(result.etapa, result.etapa))


def _outcome(result: Resultat) -> str:
    names = [STAGE_NAMES[stage] for stage in ETAPES]
    reached = ETAPES.index(result.etapa) if result.etapa in ETAPES else len(ETAPES)
    sign, tint = ("?", AMBER) if result.pendent else ("✗", RED)
    stages = [
        *(chip(f"✓ {name}", GREEN) for name in names[:reached]),
        *(chip(f"{sign} {name}", tint) for name in names[reached : reached + 1]),
        *(chip(f"○ {name}", GREY) for name in names[reached + 1 :]),
    ]
    html = f'<div style="margin:6px 0">{" → ".join(stages)}</div>'
    if result.es_error:
        html += prose(_("El model rep aquest tool_result, amb is_error:"))
    else:
        html += prose(_("El model rep aquest tool_result:"))
    html += listing(result.contingut)
    if result.codi:
        html += prose(_("Al registre hi queda el motiu real: {codi}.").format(codi=result.codi))
    return html
