"""Edit a tool's description, and see which questions change route."""

from collections.abc import Mapping
from html import escape
from typing import Any

import anthropic
import ipywidgets

from docubot.client import cridar_amb_reintents, es_simulador, qui_respon
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.flux import AVISOS, MAX_TOKENS, crides_de
from docubot.views.markup import AMBER, GREEN, GREY, RED, block, chip, note, prose, table
from docubot.views.widgets.panel import Panel, read, row, text_area

MAX_OWN_QUESTIONS = 50
HEADER = [_("Pregunta"), _("Amb l'original"), _("Amb la teva")]
VERDICTS = {  # by (needed, called)
    (True, True): (_("✓ crida"), GREEN),
    (False, False): (_("✓ no crida"), GREEN),
    (True, False): (_("✗ perduda"), RED),
    (False, True): (_("✗ innecessària"), RED),
    (None, True): (_("crida"), GREY),
    (None, False): (_("no crida"), GREY),
}


def laboratori_descripcions(
    client: anthropic.Anthropic,
    eina: Mapping[str, Any],
    cal_eina: Mapping[str, bool],
    *,
    esborrany: str | None = None,
) -> None:
    """Edita la descripció d'`eina`, o un `esborrany`, i compara-la amb l'original.

    `cal_eina` diu, de cada pregunta, si necessita l'eina. Fora del simulador no s'envia cap
    petició fins que prems el botó.
    """
    panel = DescriptionLab(client, eina, cal_eina, esborrany)
    if es_simulador(client):
        panel.compare()
    draft = _("<b>La teva descripció</b>{value}").format(value=prose(panel.description.value))
    panel.show(draft + panel.results.value, panel.text)


class DescriptionLab(Panel):
    title = _("Laboratori de descripcions")

    def __init__(
        self,
        client: anthropic.Anthropic,
        tool: Mapping[str, Any],
        needed: Mapping[str, bool],
        draft: str | None = None,
    ) -> None:
        super().__init__()
        self.client, self.tool, self.needed = client, dict(tool), dict(needed)
        self.original = str(tool.get("description", "")).strip()
        self.routes: dict[tuple[str, str], bool] = {}  # so that no request is paid for twice
        self.description = text_area(_("Descripció"), self.original if draft is None else draft, 5)
        self.own_questions = text_area(_("Preguntes"), "", 2)
        self.own_questions.placeholder = _("Si vols, afegeix-ne de teves: una per línia.")
        self.text = _(
            "Respondrà {client}. La primera prova fa fins a {valor} peticions, dues per "
            "pregunta; les altres, una per pregunta."
        ).format(client=qui_respon(client), valor=2 * len(needed))
        self.no_results = block(note(self.text))
        self.results = ipywidgets.HTML(self.no_results)
        self.try_it = self.button(_("Prova la descripció"), self.compare, "primary")
        restore = self.button(_("Torna a l'original"), self.restore)
        buttons = row(self.try_it, restore)
        self.lay_out(self.description, self.own_questions, buttons, self.notice, self.results)

    def restore(self) -> None:
        self.description.value, self.results.value = self.original, self.no_results

    def compare(self) -> None:
        description = read(self.description)
        rows, lines = [], []
        changes = right_before = right_now = 0
        for question, needed in self.questions().items():
            before, now = self.calls(self.original, question), self.calls(description, question)
            changes += before != now
            right_before += before == needed
            right_now += now == needed
            verdicts = VERDICTS[needed, before], VERDICTS[needed, now]
            changed = " {valor}".format(valor=chip(_("canvia"), AMBER)) if before != now else ""
            rows.append([escape(question) + changed, *(chip(*verdict) for verdict in verdicts)])
            lines.append(f"{question}: {verdicts[0][0]} → {verdicts[1][0]}")
        summary = _(
            "Encerts: {right_now} de {n} (amb l'original, {right_before}). Preguntes que "
            "canvien de ruta: {changes}."
        ).format(
            right_now=right_now, n=len(self.needed), right_before=right_before, changes=changes
        )
        source = _("Ha respost {client}.").format(client=qui_respon(self.client))
        self.results.value = block(f"<b>{summary}</b>{table(HEADER, rows)}{note(source)}")
        self.text = "\n".join([summary, *lines, source])

    def questions(self) -> dict[str, bool | None]:
        own = [line.strip() for line in read(self.own_questions).splitlines() if line.strip()]
        if len(own) > MAX_OWN_QUESTIONS:
            raise ErrorDocuBot(
                _("Hi ha massa preguntes: en pots afegir fins a {max_own_questions}.").format(
                    max_own_questions=MAX_OWN_QUESTIONS
                )
            )
        return {**self.needed, **{question: self.needed.get(question) for question in own}}

    def calls(self, description: str, question: str) -> bool:
        if (description, question) not in self.routes:
            reply = cridar_amb_reintents(
                self.client,
                max_tokens=MAX_TOKENS,
                tools=[self.tool | {"description": description}],
                messages=[{"role": "user", "content": question}],
            )
            if reply.stop_reason != "tool_use" and reply.stop_reason in AVISOS:
                raise ErrorDocuBot(
                    _("Amb «{question}»: {avisos}").format(
                        question=question, avisos=AVISOS[reply.stop_reason]
                    )
                )
            self.routes[description, question] = bool(crides_de(reply))
        return self.routes[description, question]
