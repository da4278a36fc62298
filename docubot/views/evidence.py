"""Shows a lesson's recordings: the counts, whatever they are, and conversations good and bad."""

from collections import Counter
from html import escape

from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.views import recordings
from docubot.views.markup import GREEN, RED, block, chip, folded, note, show, table
from docubot.views.recordings import SIMULATOR, Trial
from docubot.views.transcript import transcript_html, transcript_text
from docubot.views.verdicts import GOOD, WORDS, signed


def mostrar_gravacio(llico: str) -> None:
    """Què van fer el simulador i els models gravats amb les peticions d'una lliçó."""
    recorded = recordings.by_model(llico)
    if not recorded:
        raise ErrorDocuBot(_("La lliçó {lesson!r} no té cap gravació.").format(lesson=llico))
    names = [_("simulador") if model == SIMULATOR else model for model in recorded]
    variants = dict.fromkeys(trial.variant for trials in recorded.values() for trial in trials)
    rows, lines = [], []
    for variant in variants:
        tallies = [_tally(trials, variant) for trials in recorded.values()]
        rows.append([f"<b>{escape(variant)}</b>", *map(_tally_html, tallies)])
        for name, tally in zip(names, tallies, strict=True):
            counts = [f"{share} {signed(verdict)}" for verdict, share in tally.items()]
            lines.append(f"{variant} · {name}: {'; '.join(counts)}")
    show(block(table(["", *names], rows)), "\n".join(lines))
    show_sources(recordings.of_real_models(llico))
    converses_gravades(llico)


def converses_gravades(llico: str) -> None:
    """De cada model gravat, la primera conversa que va acabar amb cada veredicte."""
    for model, trials in recordings.of_real_models(llico).items():
        heading = _("La primera conversa de {model} amb cada veredicte:").format(model=model)
        pages, lines = [f"<b>{escape(heading)}</b>"], [heading]
        for verdict in WORDS:
            if trial := next((trial for trial in trials if trial.verdict == verdict), None):
                title = f"{signed(verdict)} · {trial.variant}"
                html = transcript_html(trial.messages)
                if trial.stop_reason == "max_tokens":
                    html += note(_("La gravació talla aquí la resposta."))
                pages.append(folded(title, html))
                lines += [title, transcript_text(trial.messages)]
        show(block("".join(pages)), "\n".join(lines))


def show_sources(recorded: dict[str, list[Trial]]) -> None:
    for trials in recorded.values():
        text = source_of(trials)
        show(note(text), text)


def source_of(trials: list[Trial]) -> str:
    last = max(trials, key=lambda trial: trial.date)
    text = _(
        "{model}: {trials} proves de {cases} casos, gravades el {date} amb {server}. "
        "No diuen res de cap altre model."
    )
    cases = {(trial.variant, trial.question) for trial in trials}
    return text.format(
        model=last.model, trials=len(trials), cases=len(cases), date=last.date, server=last.server
    )


def out_of(count: int, total: int) -> str:
    return _("{count} de {total}").format(count=count, total=total)


def _tally(trials: list[Trial], variant: str) -> dict[str, str]:
    counts = Counter(trial.verdict for trial in trials if trial.variant == variant)
    return {
        verdict: out_of(counts[verdict], counts.total()) for verdict in WORDS if counts[verdict]
    }


def _tally_html(tally: dict[str, str]) -> str:
    lines = []
    for verdict, share in tally.items():
        sign, tint = ("✓", GREEN) if verdict in GOOD else ("✗", RED)
        lines.append(f"<div>{chip(f'{sign} {share}', tint)} {escape(WORDS[verdict])}</div>")
    return "".join(lines)
