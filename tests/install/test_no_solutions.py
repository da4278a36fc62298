"""The wheel, which the handout wraps, holds no text of an answer in any language."""

import ast
import json
import re
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from docubot import editions
from docubot.classroom.starters import make_solution, make_starter
from docubot.editions.files import translated

ROOT = Path(__file__).parents[2]
FEWEST_WORDS = 5  # a shorter text, such as «No hi ha projectes.», is anybody's
TAUGHT = re.compile(r"course/notebooks|lesson-|nubelia")  # an answer may borrow a phrase from these


def letters(text):
    """What stays of a text however a catalogue, a notebook or a module wraps and quotes it."""
    return re.sub(r"\\+n|\W", "", text)


def texts(solution, make, language):
    notebook = translated(Path("exercises", solution.name), make(solution), language)
    cells = [cell for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    code = "\n".join("".join(cell["source"]) for cell in cells)
    values = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    found = [value for value in values if isinstance(value, str)] + re.findall(r"# (.*)", code)
    return {text for text in found if len(text.split()) >= FEWEST_WORDS}


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    builder = WheelBuilder(str(ROOT))
    [wheel] = builder.build(directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        return {n: letters(archive.read(n).decode(errors="replace")) for n in archive.namelist()}


@pytest.mark.parametrize("language", editions.languages())
def test_no_text_of_an_answer_is_shipped(language, shipped):
    places = {}
    for solution in sorted(ROOT.glob("solutions/[0-9][0-9]_*.ipynb")):
        given = texts(solution, make_starter, language)
        own = "".join(content for name, content in shipped.items() if solution.name[:2] in name)
        assert language != "ca" or all(letters(text) in own for text in given)  # the search works
        for text in texts(solution, make_solution, language) - given:
            wanted = letters(text)
            places[text] = [name for name, content in shipped.items() if wanted in content]
    found = {text: names for text, names in places.items() if names}
    assert len(places) > 10 * len(found)
    assert {
        text: names for text, names in found.items() if not any(map(TAUGHT.search, names))
    } == {}
