"""Lesson 18's module, as its last cell writes it."""

import json
from pathlib import Path

from docubot.editions.files import translated

ROOT = Path(__file__).parents[2]
LESSON = Path("notebooks/18_sense_docubot.ipynb")
EXERCISE = Path("exercises/13_el_teu_domini.ipynb")


def pieces(name=LESSON, language="ca"):
    notebook = json.loads(translated(name, (ROOT / name).read_bytes(), language))
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return [source for source in sources if source.startswith("# §")]


def source(language="ca"):
    return "\n\n\n".join(pieces(language=language)) + "\n"
