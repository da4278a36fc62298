"""Says who is answering, so that the simulator never passes for a model."""

from html import escape
from typing import Any

import anthropic

from docubot.client import es_simulador, explicar_error, qui_respon
from docubot.views.output import card, show

# A lesson's 400s are there to be read; these only mean that the set-up is wrong.
SETUP_ERRORS = (
    anthropic.APIConnectionError,
    anthropic.AuthenticationError,
    anthropic.NotFoundError,
)
# JupyterLab wraps printed text in the middle of a word. Every notebook starts with `presentar`.
WHOLE_WORDS = "<style>.jp-OutputArea .jp-OutputArea-output pre{word-break:normal}</style>"


def presentar(client: anthropic.Anthropic) -> None:
    """Diu qui respondrà les cel·les d'aquest quadern."""
    who = qui_respon(client)
    show(card(f"<b>Respon</b> {escape(who)}.", "#888888") + WHOLE_WORDS, f"Respon {who}.")
    _explain_setup_errors()


def peu(client: anthropic.Anthropic) -> None:
    """El peu d'una taula o d'un gràfic: d'on han sortit les xifres."""
    if es_simulador(client):
        text = (
            "Xifres del simulador. Il·lustren la idea, però no diuen res de Claude: "
            "per mesurar-lo, torna a executar el quadern amb DOCUBOT_BACKEND=claude."
        )
    else:
        text = f"Xifres d'una sola execució. Ha respost {qui_respon(client)}."
    show(f'<p style="font-size:0.9em;opacity:0.85"><i>{escape(text)}</i></p>', text)


def _explain_setup_errors() -> None:
    """Cells call the SDK directly: show one Catalan line instead of its long traceback."""
    from IPython.core.getipython import get_ipython

    def explain(shell: Any, kind: type, error: anthropic.APIError, *_: Any, **__: Any) -> None:
        shell._showtraceback(kind, error, [explicar_error(error)])

    if shell := get_ipython():
        shell.set_custom_exc(SETUP_ERRORS, explain)  # type: ignore[no-untyped-call]
