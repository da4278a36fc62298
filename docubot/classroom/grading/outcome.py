"""How a notebook's run went, and the Catalan for it."""

from dataclasses import dataclass

from docubot.classroom.grading.journal import Event
from docubot.classroom.report import Result

# What cut a statement short. In Jupyter it might have ended, so a person should look.
INTERRUPTIONS = {
    "cpu": "no acaba, i l'he aturada",
    "wait": "es queda esperant, i l'he aturada",
    "total": "ha esgotat el temps de tot el quadern",
    "output": "escriu sense parar, i l'he aturada",
    "memory": "demana massa memòria",
    "threads": "crea massa fils, i l'he aturada",
    "disk": "crea massa fitxers, o massa grans, i l'he aturada",
    "input": "demana dades amb `input()`, i no hi ha ningú per respondre",
    "exit": "crida `exit()`, que tanca el nucli",
    "crash": "fa caure Python ({})",
    "failure": "ha fallat (`{}`)",
}
REMARKS = {
    "error": "dona un error: `{}`",
    "environment": "necessita un fitxer, un paquet o un accés que aquí no té: `{}`",
    "command": "té una ordre del sistema, que no he executat: `{}`",
}


@dataclass(frozen=True)
class Outcome:
    result: Result | None  # None if the grader gave up before it had the checks' verdict
    events: tuple[Event, ...]

    @property
    def points(self) -> int:
        return self.result["points"] if self.result else 0

    @property
    def interrupted(self) -> bool:
        return not self.result or any(event.kind in INTERRUPTIONS for event in self.events)

    def remarks(self) -> list[str]:
        return self._sentences(INTERRUPTIONS | REMARKS)

    def doubts(self) -> list[str]:
        """The reasons why this mark may be lower than on the student's own machine."""
        kinds = dict(INTERRUPTIONS)
        if not self.result or self.points < self.result["maximum"]:
            kinds["environment"] = REMARKS["environment"]
        return self._sentences(kinds)

    def _sentences(self, kinds: dict[str, str]) -> list[str]:
        sentences = [
            f"{_where(event)} {kinds[event.kind].format(event.detail)}."
            for event in self.events
            if event.kind in kinds
        ]
        if not self.result:
            sentences.append("No hi he pogut passar les comprovacions: no hi ha nota.")
        return list(dict.fromkeys(sentences))


def _where(event: Event) -> str:
    if isinstance(event.step, tuple):
        return f"La cel·la de codi {event.step[0]}"
    return "Una crida de les comprovacions"
