"""Prints the points of every known answer, and of every edition's solutions and starters.

A process speaks one language, so `test_courses.py` runs this once for each.
"""

import json
from pathlib import Path

from answers import ROOT, Case, answers_to, cases, execute, namespace

from docubot import editions, nubelia
from docubot.classroom.catalog import exercises
from docubot.classroom.grading.notebook import read_cells
from docubot.classroom.marking import mark
from docubot.classroom.report import untouched
from docubot.classroom.starters import make_solution, make_starter
from docubot.editions.files import translated


def marks():
    for case in cases() + [Case("01", answer) for answer in answers_to("01").GOOD_DESCRIPTIONS]:
        with nubelia.dades_noves():
            yield case.id, case.points, mark(case.exercise, namespace(case))["points"]
    for code in editions.languages():
        for id, exercise in exercises().items():
            name = Path("exercises", f"{exercise.slug}.ipynb")
            for make, expected in ((make_solution, 10), (make_starter, "pending")):
                content = translated(name, make(ROOT / "solutions" / name.name), code)
                names = {"__name__": "__main__"}
                with nubelia.dades_noves():
                    for cell in read_cells(content)[0]:
                        if not cell.startswith(("@prova_ho(", "comprovar(")):
                            execute(cell, names)
                    result = mark(id, names)
                yield f"{code}-{id}", expected, "pending" if untouched(result) else result["points"]


if __name__ == "__main__":
    print(f"\n{json.dumps([*marks()])}")
