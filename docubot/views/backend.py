"""Says who is answering, so that the simulator never passes for a model."""

from html import escape
from typing import Any

import anthropic

from docubot.client import es_simulador, explicar_error, qui_respon
from docubot.editions import _
from docubot.ordres import ordre
from docubot.views.markup import card, note, show

# JupyterLab wraps printed text in the middle of a word. Every notebook starts with `presentar`.
WHOLE_WORDS = "<style>.jp-OutputArea .jp-OutputArea-output pre{word-break:normal}</style>"


def presentar(client: anthropic.Anthropic) -> None:
    """Diu qui respondrà les cel·les d'aquest quadern."""
    who = qui_respon(client)
    show(
        card(_("<b>Respon</b> {who}.").format(who=escape(who))) + WHOLE_WORDS,
        _("Respon {who}.").format(who=who),
    )
    # The simulator's other errors are the student's own, and a traceback leads to the line.
    _explain(anthropic.NotFoundError if es_simulador(client) else anthropic.APIError)


def peu(client: anthropic.Anthropic) -> None:
    """El peu d'una taula o d'un gràfic: d'on han sortit les xifres."""
    if es_simulador(client):
        text = _(
            "Xifres del simulador. Il·lustren la idea, però no diuen res de Claude: per "
            "mesurar-lo, tria'l amb «{ordre}» i repeteix el quadern."
        ).format(ordre=ordre("model claude"))
    else:
        text = _("Xifres d'una sola execució. Ha respost {who}.").format(who=qui_respon(client))
    show(note(text), text)


def _explain(errors: type[anthropic.APIError]) -> None:
    """Cells call the SDK directly: show one plain line instead of its long traceback."""
    from IPython.core.getipython import get_ipython

    def explain(shell: Any, kind: type, error: anthropic.APIError, *_: Any, **__: Any) -> None:
        shell._showtraceback(kind, error, [explicar_error(error)])

    if shell := get_ipython():
        shell.set_custom_exc((errors,), explain)  # type: ignore[no-untyped-call]
