"""Chat with the agent: approve or reject its sensitive actions, and break Nubelia under it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape

import anthropic
import ipywidgets

from docubot import nubelia
from docubot.agent import Agent
from docubot.client import crear_client, qui_respon
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.flux import a_json
from docubot.guarda import Estat, Pendent
from docubot.pas import Accio
from docubot.views.markup import (
    AMBER,
    GREEN,
    RED,
    block,
    card,
    chip,
    folded,
    listing,
    note,
    prose,
    speech,
)
from docubot.views.transcript import ROLE_ACCENTS, transcript_html
from docubot.views.widgets.panel import Panel, read, row

SAMPLE = (_("com va Atlas?"), _("cancel·la la subscripció"))
SIGNS = {Estat.COMPLETAT: ("✓", GREEN), Estat.DESCONEGUT: ("?", AMBER)}


def xat(client: anthropic.Anthropic | None = None) -> None:
    """Obre un xat amb DocuBot. No s'envia cap petició fins que escrius una pregunta."""
    # An empty script means the simulator, whatever the back end: the sample costs nothing.
    sample = Conversation(crear_client(guio=[]))
    with nubelia.dades_noves():
        for question in SAMPLE:
            sample.ask(question)
    if pending := sample.agent.pendent:
        sample.say(
            "assistant",
            _("Cal que ho confirmis"),
            _("{resum}\n[Aprova] [Rebutja]").format(resum=pending.resum),
        )
    source = _("En aquesta mostra respon {who}.").format(who=qui_respon(sample.agent.client))
    Chat(client or crear_client()).show(
        "".join([*sample.html, note(source)]), "\n".join([*sample.text, source])
    )


class Conversation:
    """An agent, and what its user has seen so far."""

    def __init__(
        self, client: anthropic.Anthropic, changed: Callable[[], None] = lambda: None
    ) -> None:
        self.agent, self.changed = Agent(client, observar=self.observe), changed
        self.html: list[str] = []
        self.text: list[str] = []

    def ask(self, question: str) -> None:
        self.say("user", _("Tu"), question)
        self.answer(self.agent.preguntar(question))

    def answer(self, text: str) -> None:
        if not self.agent.pendent:  # else the text is the summary, which goes with the buttons
            self.say("assistant", "DocuBot", text)

    def say(self, role: str, who: str, text: str) -> None:
        html = speech(text) if role == "assistant" else prose(text)
        self.add(card(f"<b>{who}</b>{html}", ROLE_ACCENTS[role]), f"{who}: {text}")

    def observe(self, action: Accio) -> None:
        if not (result := action.resultat).pendent:
            call = f"{action.crida.name}({a_json(action.crida.input)})"
            sign, tint = SIGNS.get(result.estat, ("✗", RED))
            self.add(
                '<details style="margin:4px 0 4px 16px"><summary style="cursor:pointer">'
                f'{chip(f"{sign} {result.estat}", tint)} <span style="font-family:monospace">'
                f"{escape(call)}</span></summary>{listing(result.contingut)}</details>",
                f"  {sign} {result.estat} {call}",
            )

    def add(self, html: str, text: str) -> None:
        self.html.append(html)
        self.text.append(text)
        self.changed()


class Chat(Panel):
    title = _("Xat amb DocuBot")

    def __init__(self, client: anthropic.Anthropic) -> None:
        super().__init__()
        self.client = client
        self.log, self.messages = ipywidgets.HTML(), ipywidgets.HTML()
        self.question = ipywidgets.Text(
            placeholder=_("Escriu una pregunta"), layout={"flex": "1 1 14em", "width": "auto"}
        )
        self.question.on_msg(self.on_enter)
        self.send = self.button(_("Envia"), self.ask, "primary")
        self.faults = {
            name: ipywidgets.Checkbox(description=label, indent=False, layout={"width": "26em"})
            for name, label in nubelia.AVARIES.items()
        }
        self.lay_out(
            ipywidgets.HTML(block(note(_("Respon {who}.").format(who=qui_respon(client))))),
            self.log,
            self.decision,
            self.notice,
            row(self.question, self.send, self.button(_("Conversa nova"), self.restart)),
            ipywidgets.HTML(_("<b>Avaries</b> (només afecten aquest xat)")),
            row(*self.faults.values()),
            self.messages,
        )
        self.restart()

    def restart(self) -> None:
        self.conversation = Conversation(self.client, self.draw_log)
        self.draw_log()
        self.draw_state()

    def on_enter(self, _: object, message: dict[str, str], __: object) -> None:
        if message.get("event") == "submit":
            self.attempt(self.ask)

    def ask(self) -> None:
        if not (question := read(self.question)):
            raise ErrorDocuBot(_("Escriu una pregunta abans d'enviar-la."))
        self.question.value = ""
        try:
            with self.turn():
                self.conversation.ask(question)
        except ErrorDocuBot:
            if not self.conversation.agent.passos:  # else sending it again could repeat a write
                self.question.value = question
            raise
        finally:
            self.question.focus()

    def decide(self, pending: Pendent, button: str, how: Callable[[Pendent], str]) -> None:
        self.conversation.say("user", _("Tu"), f"[{button}] {pending.resum}")
        with self.turn():
            self.conversation.answer(how(pending))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Its faults last one turn: a switch left on must not break the notebook's other cells."""
        switched_on = {name for name, switch in self.faults.items() if switch.value}
        for fault in (ours := switched_on - set(nubelia.avaries_actives())):
            nubelia.avariar(fault)
        self.question.disabled = True  # Enter would overtake what is typed while the kernel is busy
        try:
            yield
        finally:
            for fault in ours:
                nubelia.reparar(fault)
            self.question.disabled = False
            self.draw_state()

    def draw_log(self) -> None:
        # A reversed column starts scrolled to its end, where the latest message is.
        self.log.value = (
            '<div style="display:flex;flex-direction:column-reverse;max-height:28em;overflow:auto">'
            f"{block(''.join(self.conversation.html))}</div>"
        )

    def draw_state(self) -> None:
        agent = self.conversation.agent
        transcript = transcript_html(agent.messages)
        self.messages.value = transcript and block(folded(_("El que veu el model"), transcript))
        self.decision.children = []
        if pending := agent.pendent:
            decide = partial(self.decide, pending)
            self.confirm(
                pending.resum,
                lambda: decide(_("Aprova"), agent.confirmar),
                lambda: decide(_("Rebutja"), agent.rebutjar),
            )
