"""Runs a lesson as a student would, on whatever back end the environment names."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))


def shown(cell):
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs]
    return "".join(texts).strip()


def run_all(path, timeout=120):
    """The faults, and all that is shown. A cell with a stored output must still say something."""
    stored, notebook = (nbformat.read(path, as_version=4) for _ in range(2))
    resources = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, allow_errors=True, timeout=timeout, resources=resources).execute()
    faults, texts = [], []
    for number, (before, cell) in enumerate(zip(stored.cells, notebook.cells, strict=True)):
        if cell.cell_type == "code":
            errors = [f"{o.ename}: {o.evalue}" for o in cell.outputs if o.output_type == "error"]
            silent = ["shows nothing"] if shown(before) and not shown(cell) else []
            faults += [f"cell {number}: {fault}" for fault in errors or silent]
            texts.append(shown(cell))
    return faults, "\n".join(texts)
