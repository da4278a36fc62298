"""Write exercises/ from solutions/, with the answers taken out: `make_exercises.py [ID...]`.

In a solution's code, an answer lies between `# SOLUCIÓ` and `# FI`. The student gets `...`
instead, or the commented lines that follow an `# ENUNCIAT` inside the answer.
"""

import re
import sys
from pathlib import Path

import nbformat

from docubot.classroom.catalog import exercises, find

ROOT = Path(__file__).parents[1]
ANSWER = re.compile(
    r"^(?P<indent> *)# SOLUCIÓ\n(?P<answer>.*?)(?:^ *# ENUNCIAT\n(?P<starter>.*?))?^ *# FI$",
    re.MULTILINE | re.DOTALL,
)
MARKER = re.compile(r"#\s*(SOLUCI[ÓO]|ENUNCIAT|FI)\b")


def gap(match: re.Match[str]) -> str:
    if match["starter"] is not None:
        return re.sub(r"(?m)^( *)# ?", r"\1", match["starter"]).rstrip("\n")
    if assignment := re.match(r"(\w+)(: .+?)? = ", match["answer"]):
        return f"{assignment[1]} = ...  # Escriu aquí la teva resposta."
    return f"{match['indent']}...  # Escriu aquí el teu codi."


def without_answers(source: str) -> str:
    markers = " ".join(MARKER.findall(source))
    starter = ANSWER.sub(gap, source)
    # A misplaced marker must never hand out an answer, or swallow what lies between two.
    if not re.fullmatch(r"(SOLUCIÓ (ENUNCIAT )?FI ?)*", markers) or MARKER.search(starter):
        raise ValueError(f"Misplaced answer markers in this cell:\n{source}")
    return starter


def make_exercise(solution: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(solution, as_version=4)
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.update(source=without_answers(cell.source), outputs=[], execution_count=None)
    return notebook


if __name__ == "__main__":
    for exercise in map(find, sys.argv[1:] or exercises()):
        name = f"{exercise.slug}.ipynb"
        text = nbformat.writes(make_exercise(ROOT / "solutions" / name))
        (ROOT / "exercises" / name).write_text(f"{text}\n", encoding="utf-8", newline="\n")
        print(f"exercises/{name}")
