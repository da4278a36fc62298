"""Students run a cell twice, and then the whole lesson again in the same kernel."""

import re
from copy import deepcopy

import nbformat
import pytest
from lessons import LESSONS, shown
from nbclient import NotebookClient

pytestmark = pytest.mark.slow


def without_ids(cell):
    return re.sub(r"toolu_\w+|…\w{6}\b", "ID", shown(cell))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_survives_each_cell_twice_and_then_says_what_it_said_at_first(path):
    stored = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    twice = [deepcopy(cell) for cell in stored for _ in range(2)]
    again = deepcopy(stored)
    notebook = nbformat.v4.new_notebook()
    notebook.cells = twice + again
    resources = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, timeout=120, resources=resources, coalesce_streams=True).execute()
    assert list(map(without_ids, again)) == list(map(without_ids, stored))
