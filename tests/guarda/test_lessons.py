"""A student who runs a cell of the guard's lessons again sees what its prose describes."""

import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CALL_ID = re.compile(r"…\w+")


@pytest.mark.parametrize("number", ["07", "08", "09", "10"])
def test_every_cell_prints_the_same_when_run_again(number):
    [path] = NOTEBOOKS.glob(f"{number}_*.ipynb")
    cells, names = json.loads(path.read_text("utf-8"))["cells"], {}

    def run(source):
        with redirect_stdout(io.StringIO()) as output:
            exec(source, names)
        return CALL_ID.sub("", output.getvalue())

    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if "fes_de_model()" not in source:  # a widget, which needs a kernel
            assert run(source) == run(source), source
