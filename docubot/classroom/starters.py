"""An exercise as it is handed out: its solution, with the answers taken out.

In a solution's code, an answer lies between `# SOLUCIÓ` and `# FI`. The student gets `...`
instead, or the commented lines that follow an `# ENUNCIAT` inside the answer. The wheel's build
runs this with none of the dependencies installed.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

ANSWER = re.compile(
    r"^(?P<indent> *)# SOLUCIÓ\n(?P<answer>.*?)(?:^ *# ENUNCIAT\n(?P<starter>.*?))?^ *# FI$",
    re.MULTILINE | re.DOTALL,
)
MARKER = re.compile(r"#\s*(SOLUCI[ÓO]|ENUNCIAT|FI)\b")


def _gap(match: re.Match[str]) -> str:
    if match["starter"] is not None:
        return re.sub(r"(?m)^( *)# ?", r"\1", match["starter"]).rstrip("\n")
    if assignment := re.match(r"(\w+)(: .+?)? = ", match["answer"]):
        return f"{assignment[1]} = ...  # Escriu aquí la teva resposta."
    return f"{match['indent']}...  # Escriu aquí el teu codi."


def without_answers(source: str) -> str:
    markers = " ".join(MARKER.findall(source))
    starter = ANSWER.sub(_gap, source)
    # A misplaced marker must never hand out an answer, or swallow what lies between two.
    if not re.fullmatch(r"(SOLUCIÓ (ENUNCIAT )?FI ?)*", markers) or MARKER.search(starter):
        raise ValueError(f"Misplaced answer markers in this cell:\n{source}")
    return starter


def make_solution(solution: Path) -> bytes:
    """The solved notebook with no markers, and none of the code that is handed out instead."""
    return make_starter(solution, lambda code: ANSWER.sub(lambda m: m["answer"].rstrip("\n"), code))


def make_starter(solution: Path, edit: Callable[[str], str] = without_answers) -> bytes:
    """The exercise's file, laid out as Jupyter saves it."""
    notebook = json.loads(solution.read_bytes())
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        if cell["cell_type"] == "code":
            lines = edit("".join(cell["source"])).splitlines(keepends=True)
            cell.update(source=lines, outputs=[], execution_count=None)
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()
