"""What an exercise notebook calls: `comprovar` to be marked, and `fet` to skip unfinished work."""

import sys

from docubot.classroom.isolation import running_shell
from docubot.classroom.marking import mark
from docubot.classroom.report import as_html, as_text
from docubot.classroom.stubs import is_stub
from docubot.views.output import show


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
        print("Pendent: completa les cel·les anteriors, executa-les i torna aquí.")
        return False
    return True
