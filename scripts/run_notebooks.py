"""Run notebooks on the simulator and store their outputs: `run_notebooks.py NOTEBOOK...`."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from docubot.classroom.saving import keep_static_forms

KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def tidy(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    kept: list[nbformat.NotebookNode] = []
    for output in outputs:
        # Where the kernel splits printed text depends on timing.
        if kept and output.output_type == "stream" and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept


def run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata.pop("jupytext", None)
    notebook.metadata.update(kernelspec=KERNELSPEC, language_info={"name": "python"})
    for number, cell in enumerate(notebook.cells):
        cell.id = f"c{number:03}"
        if cell.cell_type == "code":
            cell.outputs = tidy(cell.outputs)
    keep_static_forms({"type": "notebook", "content": notebook})
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DOCUBOT_"))]:
        del os.environ[name]
    os.environ["DOCUBOT_BACKEND"] = "simulador"
    for argument in sys.argv[1:]:
        run(Path(argument))
        print(argument)
