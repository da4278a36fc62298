"""The workbook's own words, in any language: one written in English may be read in Catalan.

Sheets and columns are found by these names, so they are part of the file format.
"""

from collections.abc import Iterable
from functools import cache

from docubot.classroom.grading import memory as kept
from docubot.classroom.grading.memory import CHANGES, EXERCISES, MARKS, QUESTIONS, TASKS
from docubot.editions.catalogues import messages


def is_typed(column: str) -> bool:
    """A computed column's key begins with "="."""
    return not column.startswith("=")


class Wording:
    def __init__(self, language: str) -> None:
        self.language = language
        gettext = self._gettext = messages(language).gettext
        self.sheets = {
            MARKS: gettext("Notes"),
            EXERCISES: gettext("Exercicis"),
            TASKS: gettext("Tasques"),
            QUESTIONS: gettext("Preguntes"),
            CHANGES: gettext("Canvis"),
        }
        self.words = {
            kept.YES: gettext("sí"),
            kept.NO: gettext("no"),
            kept.NOBODY: gettext("ningú"),
            kept.RESIT: gettext("recuperació"),
        }

    def titles(self, sheet: str, ids: Iterable[str] = ()) -> dict[str, str]:
        """By each column's key, in order."""
        gettext = self._gettext
        marks = {
            "=label": gettext("Alumne"),
            "=grade": gettext("Nota"),
            "grade": gettext("La teva nota"),
            "comment": gettext("Comentari"),
        }
        for id in ids:
            marks[f"={id}"] = gettext("{id} punts").format(id=id)
            marks[id] = gettext("{id} els teus punts").format(id=id)
            marks[f"{id} comment"] = gettext("{id} comentari").format(id=id)
        return {
            MARKS: marks | {"=email": gettext("Correu"), "=notice": gettext("Avisos")},
            EXERCISES: {
                "=label": gettext("Exercici"),
                "=title": gettext("Títol"),
                "=started": gettext("Començat per"),
                "=counts": gettext("Ara compta"),
                "counts": gettext("Ha de comptar?"),
                "weight": gettext("Pes"),
            },
            TASKS: {
                "=label": gettext("Tasca"),
                "=found": gettext("Exercicis lliurats"),
                "=covers": gettext("Ara inclou"),
                "covers": gettext("Què inclou?"),
                "download": gettext("Quina és la seva baixada?"),
            },
            QUESTIONS: {
                "=label": gettext("Fitxer o persona"),
                "=why": gettext("Dubte"),
                "=hint": gettext("Potser"),
                "answer": gettext("Quin alumne és?"),
            },
            CHANGES: {
                "=label": gettext("Canvi"),
                "=what": gettext("Què ha passat"),
                "seen": gettext("Ho has vist?"),
            },
        }[sheet]


wording = cache(Wording)
