"""How a notebook's run went, and the words for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from docubot.classroom.grading.journal import Event
from docubot.classroom.report import Result, untouched
from docubot.editions import _

# What cut a statement short. In Jupyter it might have ended, so a person should look.
INTERRUPTIONS = {
    "cpu": _("{where} no acaba, i l'he aturada."),
    "wait": _("{where} es queda esperant, i l'he aturada."),
    "total": _("{where} ha esgotat el temps de tot el quadern."),
    "output": _("{where} escriu sense parar, i l'he aturada."),
    "memory": _("{where} demana massa memòria."),
    "threads": _("{where} crea massa fils, i l'he aturada."),
    "disk": _("{where} crea massa fitxers, o massa grans, i l'he aturada."),
    "input": _("{where} demana dades amb `input()`, i no hi ha ningú per respondre."),
    "exit": _("{where} crida `exit()`, que tanca el nucli."),
    "crash": _("{where} fa caure Python ({detail})."),
    "failure": _("{where} ha fallat (`{detail}`)."),
}
CHEATS = {
    "tampered": _("El quadern modifica el corrector (`{detail}`)."),
    "forged": _("El quadern altera el resultat de les comprovacions."),
}
# Harmless in honest work, but a mark could be forced this way.
ODDITIES = {
    "course": _("El quadern substitueix codi del curs (`{detail}`), i això pot canviar la nota."),
    "prying": _("El quadern mira dins de l'intèrpret (`{detail}`), cosa que pot falsejar la nota."),
    "imports": _("{where} importa o llegeix el codi de les comprovacions."),
}
# Worth a look only if points were lost.
LOSSES = {
    "environment": _(
        "{where} necessita un fitxer, un paquet o un accés que aquí no té: `{detail}`."
    ),
    "text": _(
        "`{detail}` és en una cel·la de text (Markdown), que no s'executa. Per tornar-la a fer de "
        "codi, tria-la i prem Esc i després Y."
    ),
}
REMARKS = {
    "draft": _("{where} és sota `comprovar` i et faria perdre punts: no l'he tinguda en compte."),
    "error": _("{where} dona un error: `{detail}`."),
    "command": _("{where} té una ordre del sistema, que no he executat: `{detail}`."),
}
DOUBTS = INTERRUPTIONS | CHEATS | ODDITIES


@dataclass(frozen=True)
class Outcome:
    result: Result | None  # None if the grader gave up before it had the checks' verdict
    interrupted: bool
    remarks: list[str]  # for the student
    doubts: list[str]  # why a person should look before signing this mark
    gaps: list[str]  # why it ran unconfined, if it did

    @property
    def points(self) -> int:
        return self.result["points"] if self.result else 0

    @property
    def started(self) -> bool:
        return not (self.result and untouched(self.result)) or bool(self.doubts)


def outcome_of(result: Result | None, events: Sequence[Event], gaps: list[str]) -> Outcome:
    def sentences(kinds: dict[str, str]) -> list[str]:
        told = [_sentence(kinds[event.kind], event) for event in events if event.kind in kinds]
        unmarked = [] if result else [_("No hi he pogut passar les comprovacions: no hi ha nota.")]
        return list(dict.fromkeys(told + unmarked))

    remarks = doubts = sentences(DOUBTS | LOSSES | REMARKS)
    if not (result and untouched(result)):  # or else an error is the only sign of work
        full = result and result["points"] == result["maximum"]
        doubts = sentences(DOUBTS if full else DOUBTS | LOSSES)
    interrupted = not result or any(event.kind in INTERRUPTIONS for event in events)
    return Outcome(result, interrupted, remarks, doubts, gaps)


def _sentence(template: str, event: Event) -> str:
    where = _("Una crida de les comprovacions")
    if isinstance(event.step, tuple):
        where = _("La cel·la de codi {number}").format(number=event.step[0])
    return template.format(where=where, detail=event.detail)
