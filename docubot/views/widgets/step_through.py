"""A recorded conversation, a step at a time, beside the exact JSON. It sends nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets

from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.views.listings import to_json
from docubot.views.markup import block, folded, listing, note, prose
from docubot.views.transcript import blocks_of, transcript_html
from docubot.views.widgets.panel import Panel, row

STATIC_STEPS = 11  # each request repeats the whole conversation, and the notebook stores them


def pas_a_pas(registre: Sequence[dict[str, Any]]) -> None:
    """Recorre els intercanvis que ha desat `crear_client(registre=...)`, amb el JSON exacte."""
    panel = StepThrough(registre)
    titles = [
        _("Pas {number} · {title}").format(number=number, title=step.title)
        for number, step in enumerate(panel.steps, 1)
    ]
    shown = zip(titles[:STATIC_STEPS], panel.steps, strict=False)
    pages = [folded(title, step.html()) for title, step in shown]
    if len(titles) > STATIC_STEPS:
        pages.append(note(_("I {n} passos més.").format(n=len(titles) - STATIC_STEPS)))
    panel.show("".join(pages), "\n".join(titles))


@dataclass
class Step:
    title: str
    explanation: str
    messages: list[Any]
    caption: str
    payload: Any

    def html(self) -> str:
        payload = self.payload if isinstance(self.payload, str) else to_json(self.payload, indent=2)
        columns = [
            _("<b>La conversa</b>{messages}").format(messages=transcript_html(self.messages)),
            f"<b>{self.caption}</b>{listing(payload)}",
        ]
        sides = "".join(f'<div style="flex:1 1 20em;min-width:0">{c}</div>' for c in columns)
        side_by_side = f'<div style="display:flex;flex-wrap:wrap;gap:12px">{sides}</div>'
        return prose(self.explanation) + side_by_side


class StepThrough(Panel):
    title = _("La conversa, pas a pas")

    def __init__(self, record: Sequence[dict[str, Any]]) -> None:
        if not record or not all(isinstance(e, dict) and "peticio" in e for e in record):
            raise ErrorDocuBot(
                _(
                    "No hi ha cap intercanvi per mostrar. Passa una llista buida a "
                    "crear_client(registre=...), fes una petició amb aquell client i dona'm la "
                    "llista."
                )
            )
        super().__init__()
        self.steps = [step for exchange in record for step in _steps(exchange)]
        self.position = 0
        self.page = ipywidgets.HTML()
        self.back = self.button(_("← Enrere"), lambda: self.move(-1))
        self.forward = self.button(_("Endavant →"), lambda: self.move(1), "primary")
        self.lay_out(row(self.back, self.forward), self.page, self.notice)
        self.move(0)

    def move(self, by: int) -> None:
        last = len(self.steps) - 1
        self.position = min(max(self.position + by, 0), last)
        self.back.disabled, self.forward.disabled = self.position == 0, self.position == last
        step = self.steps[self.position]
        heading = _("<b>Pas {position} de {last} · {title}</b>").format(
            position=self.position + 1, last=last + 1, title=step.title
        )
        self.page.value = block(heading + step.html())


def _steps(exchange: dict[str, Any]) -> Iterator[Step]:
    request, reply = exchange["peticio"], exchange["resposta"]
    messages = request.get("messages") or []
    last = [block for m in messages[-1:] if isinstance(m, dict) for block in blocks_of(m)]
    results = [block for block in last if block.get("type") == "tool_result"]
    if results:
        aside = _("Aquí no hi ha cap model: el teu programa fa la feina i en prepara el resultat.")
        yield Step(_("El teu codi executa"), aside, messages[:-1], _("El resultat"), results)
    title = _("Envies el resultat") if results else _("Envies la pregunta")
    aside = _(
        "El model no recorda res: cada petició duu les instruccions, les eines i tota la conversa."
    )
    yield Step(title, aside, messages, _("JSON enviat"), request)
    if exchange["estat"] != 200:
        title = _("Reps un error")
        explanation = _("El servidor respon amb el codi {estat}.").format(estat=exchange["estat"])
    elif not isinstance(reply, dict):
        title = _("Reps la resposta")
        explanation = _("Ha arribat en fragments, un esdeveniment per línia.")
    else:
        title = _("El model respon")
        explanation = _("stop_reason és «{stop_reason}».").format(
            stop_reason=reply.get("stop_reason")
        )
        if reply.get("stop_reason") == "tool_use":
            title = _("El model demana una eina")
            explanation += " " + _("Encara no s'ha executat res: només és una petició.")
        messages = [*messages, reply]
    yield Step(title, explanation, messages, _("JSON rebut"), reply)
