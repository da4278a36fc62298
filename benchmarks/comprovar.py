"""How long a student waits for `comprovar`, and what marking costs once it is warm.

The peer is a stock `pytest.main` on one empty test, in the same warm process.
"""

import io
import os
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from docubot.classroom.catalog import exercises

SOLUTIONS = Path(__file__).parents[1] / "solutions"
REPEATS = 15
TIMED_CELL = """
import time
start = time.perf_counter()
comprovar({id!r})
print(time.perf_counter() - start)
"""


def median_seconds(function) -> float:
    seconds = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def answer_cells(exercise) -> list:
    """The solution up to «Prova-ho», which would warm the SDK for the first check."""
    cells = nbformat.read(SOLUTIONS / f"{exercise.slug}.ipynb", as_version=4).cells
    code = [cell for cell in cells if cell.cell_type == "code"][:-1]
    return [cell for cell in code if not cell.source.startswith("@prova_ho(")]


def in_a_kernel(exercise) -> list[float]:
    """Seconds for the first and the second `comprovar` of a fresh kernel."""
    timed = [nbformat.v4.new_code_cell(TIMED_CELL.format(id=exercise.id)) for _ in range(2)]
    notebook = nbformat.v4.new_notebook(cells=answer_cells(exercise) + timed)
    NotebookClient(notebook, kernel_name="python3").execute()
    return [float(cell.outputs[-1].text) for cell in notebook.cells[-2:]]


def warm_mark(exercise) -> float:
    from docubot.classroom.marking import mark

    namespace = {"__name__": "__main__"}
    with redirect_stdout(io.StringIO()):
        for cell in answer_cells(exercise):
            exec(cell.source, namespace)
    assert mark(exercise.id, namespace)["points"] == exercise.maximum
    return median_seconds(lambda: mark(exercise.id, namespace))


def stock_pytest() -> float:
    import pytest

    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        Path(folder, "test_empty.py").write_text("def test(): pass", encoding="utf-8")
        return median_seconds(lambda: pytest.main(["-q", folder]))


if __name__ == "__main__":
    os.environ["DOCUBOT_BACKEND"] = "simulador"
    chosen = [e for e in exercises().values() if e.id in (sys.argv[1:] or exercises())]
    warm = {exercise: warm_mark(exercise) for exercise in chosen}
    peer = stock_pytest()
    print(f"peer (stock pytest.main, one empty test): {peer * 1000:.0f} ms")
    print("exercise  first comprovar  second comprovar  warm mark  warm mark / peer")
    for exercise in chosen:
        first, second = in_a_kernel(exercise)
        print(
            f"{exercise.id:8}  {first * 1000:12.0f} ms  {second * 1000:13.0f} ms  "
            f"{warm[exercise] * 1000:6.0f} ms  {warm[exercise] / peer:16.2f}"
        )
