"""Edit a tool's description, and see which questions change route."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

import anthropic
import ipywidgets

from docubot.client import cridar_amb_reintents, es_simulador, qui_respon
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.flux import AVISOS, MAX_TOKENS, crides_de
from docubot.views import recordings
from docubot.views.evidence import out_of, source_of
from docubot.views.markup import AMBER, GREEN, GREY, RED, block, card, chip, note, prose, table
from docubot.views.recordings import Trial
from docubot.views.verdicts import GOOD
from docubot.views.widgets.panel import Panel, read, row, text_area

MAX_OWN_QUESTIONS = 50
MAX_SENTENCES = 30  # each one costs up to two more rounds of the questions
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
HEADER = [_("Pregunta"), _("Amb l'original"), _("Amb la teva")]
VERDICTS = {  # by (needed, called)
    (True, True): (_("✓ crida"), GREEN),
    (False, False): (_("✓ no crida"), GREEN),
    (True, False): (_("✗ perduda"), RED),
    (False, True): (_("✗ innecessària"), RED),
    (None, True): (_("crida"), GREY),
    (None, False): (_("no crida"), GREY),
}
IGNORED = _(
    "Amb aquestes preguntes, el simulador no fa cap cas de les frases següents. Només compara "
    "paraules: no sap seguir una ordre, una condició ni una excepció."
)


def laboratori_descripcions(
    client: anthropic.Anthropic,
    eina: Mapping[str, Any],
    cal_eina: Mapping[str, bool],
    *,
    esborrany: str | None = None,
    propostes: Mapping[str, str] | None = None,
) -> None:
    """Edita la descripció d'`eina`, o un `esborrany`, i compara-la amb l'original.

    `cal_eina` diu, de cada pregunta, si necessita l'eina. Les `propostes` són descripcions fetes,
    cadascuna amb el seu nom. Fora del simulador no s'envia cap petició fins que prems el botó.
    """
    panel = DescriptionLab(client, eina, cal_eina, esborrany, propostes)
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
        ready_made: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.client, self.tool, self.needed = client, dict(tool), dict(needed)
        self.original = str(tool.get("description", "")).strip()
        self.draft = self.original if draft is None else draft
        self.routes: dict[tuple[str, str], bool] = {}  # so that no request is paid for twice
        self.recorded = recordings.of_real_models("02")
        self.description = text_area(_("Descripció"), self.draft, 5)
        self.own_questions = text_area(_("Preguntes"), "", 2)
        self.own_questions.placeholder = _("Si vols, afegeix-ne de teves: una per línia.")
        self.text = _(
            "Respondrà {who}. La primera prova fa fins a {requests} peticions, dues per "
            "pregunta; les altres, una per pregunta."
        ).format(who=qui_respon(client), requests=2 * len(needed))
        self.no_results = block(note(self.text))
        self.results = ipywidgets.HTML(self.no_results)
        self.try_it = self.button(_("Prova la descripció"), self.compare, "primary")
        restore = self.button(_("Torna a l'esborrany"), lambda: self.load(self.draft))
        offers = [self.offer(name, text) for name, text in (ready_made or {}).items()]
        self.lay_out(
            row(ipywidgets.Label(_("Descripcions fetes:")), *offers) if offers else row(),
            self.description,
            self.own_questions,
            row(self.try_it, restore),
            self.notice,
            self.results,
        )

    def offer(self, name: str, description: str) -> ipywidgets.Button:
        def load() -> None:
            self.load(description)
            if es_simulador(self.client):
                self.compare()

        return self.button(name, load)

    def load(self, description: str) -> None:
        self.description.value = description
        self.results.value = self.no_results

    def compare(self) -> None:
        description = read(self.description)
        recorded = self.recorded_with(description)
        rows, lines = [], []
        changes = right_before = right_now = 0
        for question, needed in self.questions().items():
            before = self.calls(self.original, question)
            now = self.calls(description, question)
            changes += before != now
            right_before += before == needed
            right_now += now == needed
            verdicts = VERDICTS[needed, before], VERDICTS[needed, now]
            changed = " " + chip(_("canvia"), AMBER) if before != now else ""
            cells = [escape(question) + changed, *(chip(*verdict) for verdict in verdicts)]
            rows.append(cells + [_hits(trials, question) for trials in recorded.values()])
            lines.append(f"{question}: {verdicts[0][0]} → {verdicts[1][0]}")
        summary = _(
            "Encerts: {right_now} de {n} (amb l'original, {right_before}). Preguntes que "
            "canvien de ruta: {changes}."
        ).format(
            right_now=right_now, n=len(self.needed), right_before=right_before, changes=changes
        )
        header = HEADER + [_("Encerts de {model}").format(model=model) for model in recorded]
        sources = [_("Ha respost {who}.").format(who=qui_respon(self.client))]
        sources += map(source_of, recorded.values())
        warning = ""
        if ignored := self.ignored_sentences(description):
            marked = "".join(f"<div>{chip(sentence, AMBER)}</div>" for sentence in ignored)
            warning = card(escape(IGNORED) + marked, f"rgb({AMBER})")
            lines += [IGNORED, *ignored]
        notes = "".join(map(note, sources))
        self.results.value = block(f"{warning}<b>{summary}</b>{table(header, rows)}{notes}")
        self.text = "\n".join([summary, *lines, *sources])

    def recorded_with(self, description: str) -> dict[str, list[Trial]]:
        """Each model's trials of the very requests that this description makes."""
        requests = {recordings.fingerprint(self.request(description, q)) for q in self.needed}
        found = {
            model: [trial for trial in trials if trial.requests[0] in requests]
            for model, trials in self.recorded.items()
        }
        return {model: trials for model, trials in found.items() if trials}

    def ignored_sentences(self, description: str) -> list[str]:
        """Found by trial: they change no route when taken out, and bring no call on their own."""
        if not es_simulador(self.client):
            return []
        questions = self.questions()
        sentences = list(filter(None, SENTENCE_END.split(description)))
        ignored = []
        for position, sentence in enumerate(sentences[:MAX_SENTENCES]):
            others = sentences[:position] + sentences[position + 1 :]
            rest = "\n".join(others) or "."  # with no description, it would read the tool's name
            attracts = any(self.calls(sentence, q) for q in questions)
            if not attracts and all(
                self.calls(rest, q) == self.calls(description, q) for q in questions
            ):
                ignored.append(sentence)
        return ignored

    def questions(self) -> dict[str, bool | None]:
        own = [line.strip() for line in read(self.own_questions).splitlines() if line.strip()]
        if len(own) > MAX_OWN_QUESTIONS:
            refusal = _("Hi ha massa preguntes: en pots afegir fins a {limit}.")
            raise ErrorDocuBot(refusal.format(limit=MAX_OWN_QUESTIONS))
        return {**self.needed, **{question: self.needed.get(question) for question in own}}

    def request(self, description: str, question: str) -> dict[str, Any]:
        return {
            "max_tokens": MAX_TOKENS,
            "tools": [self.tool | {"description": description}],
            "messages": [{"role": "user", "content": question}],
        }

    def calls(self, description: str, question: str) -> bool:
        if (description, question) not in self.routes:
            reply = cridar_amb_reintents(self.client, **self.request(description, question))
            if reply.stop_reason != "tool_use" and reply.stop_reason in AVISOS:
                why = AVISOS[reply.stop_reason]
                raise ErrorDocuBot(_("Amb «{question}»: {why}").format(question=question, why=why))
            self.routes[description, question] = bool(crides_de(reply))
        return self.routes[description, question]


def _hits(trials: list[Trial], question: str) -> str:
    right = [trial.verdict in GOOD for trial in trials if trial.question == question]
    if not right:
        return ""
    sign, tint = ("✓", GREEN) if all(right) else ("✗", RED)
    return chip(f"{sign} {out_of(sum(right), len(right))}", tint)
