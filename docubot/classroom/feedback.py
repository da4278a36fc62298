"""What an exercise notebook calls: `comprovar` to be marked, and `prova_ho` to try an answer."""

import sys
from collections.abc import Callable
from typing import Any

from docubot.classroom.checks.student import is_stub
from docubot.classroom.isolation import running_shell
from docubot.classroom.marking import mark
from docubot.classroom.report import as_html, as_text
from docubot.editions import _
from docubot.views.markup import show

# Older handouts have course cells that bind globals below an answer: a text in each, and the names.
LEAKY_CELLS = {
    "if fet(": "actor agent arguments assajar camps consulta conversa eines enviar_a_nubelia fila "
    "funcio guio nom pregunta registre sessio solitud taula tret",
    "GUIONS": "error guio hores_de situacio text",
    "def sessio_nova(": "sessio_nova",
    "REGISTRE = [": "linies",
}


def comprovar(exercici: str | int) -> None:
    """Comprova un exercici amb el que hi ha definit ara al quadern: `comprovar("01")`."""
    result = mark(exercici, sys._getframe(1).f_globals)
    if running_shell():
        show(as_html(result), as_text(result))
    else:
        print(as_text(result))


def fet(*respostes: object) -> bool:
    """Diu si ja has escrit aquestes respostes. Si encara n'hi ha cap per fer, t'ho recorda."""
    if any(map(is_stub, respostes)):
        print(_("Pendent: completa les cel·les anteriors, executa-les i torna aquí."))
        return False
    return True


def prova_ho(*respostes: object) -> Callable[[Callable[[], object]], object]:
    """Executa la funció de sota, si ja has escrit aquestes respostes.

    Com que és una funció, els noms que hi fas servir no esborren els teus.
    """
    return lambda prova: fet(*respostes) and prova()


def protect_answers(shell: Any) -> None:
    """Gives the student their own names back after one of the `LEAKY_CELLS` has taken them."""
    names = shell.user_ns
    own: dict[str, object] = {}
    left: dict[str, object] = {}  # by such a cell, which may replace it when it runs again

    def at_risk(cell: Any) -> list[str]:
        return " ".join(v for sign, v in LEAKY_CELLS.items() if sign in cell.raw_cell).split()

    def before(cell: Any) -> None:
        own.clear()
        own.update(
            {n: names[n] for n in names.keys() & at_risk(cell) if names[n] is not left.get(n)}
        )

    def after(result: Any) -> None:
        left.update({n: names.get(n) for n in at_risk(result.info) if n not in own})
        names.update(own)
        own.clear()

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)


if running_shell():
    protect_answers(running_shell())
