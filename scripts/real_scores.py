"""Store what the configured model scores in lessons 02 and 12: `real_scores.py MODEL SERVER`.

MODEL and SERVER are the labels that the lessons show. Run those notebooks again afterwards.
"""

import json
import sys
from datetime import date
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from docubot.client import crear_client, es_simulador
from docubot.views.evaluation import REAL_SCORES

LESSONS = Path(__file__).parents[1] / "notebooks"
# Takes the tables that the lesson itself compares, so that the two can never differ in method.
RECORD = """
import docubot.views.evaluation
scores = {}
docubot.views.evaluation.amb_un_model_real = lambda t, name, _: scores.update({name: t.to_dict()})
"""


def scores_of(path: Path) -> dict[str, object]:
    notebook, cell = nbformat.read(path, as_version=4), nbformat.v4.new_code_cell
    notebook.cells = [cell(RECORD), *notebook.cells, cell("import json; print(json.dumps(scores))")]
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    return json.loads("".join(output.text for output in notebook.cells[-1].outputs))


if __name__ == "__main__":
    if len(sys.argv) != 3 or es_simulador(crear_client()):
        sys.exit(f"{__doc__}Choose a real model first, with `docubot model`.")
    scores = {}
    for lesson in sorted([*LESSONS.glob("02_*.ipynb"), *LESSONS.glob("12_*.ipynb")]):
        scores |= scores_of(lesson)
    labels = {"model": sys.argv[1], "server": sys.argv[2], "date": date.today().isoformat()}
    text = json.dumps(labels | {"scores": scores}, ensure_ascii=False, indent=1)
    REAL_SCORES.write_text(text + "\n", "utf-8")
