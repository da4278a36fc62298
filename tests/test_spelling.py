"""The Catalan that students and instructors read, against hunspell's dictionary."""

import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
KNOWN = set((ROOT / "tests/known_words.txt").read_text("utf-8").split())
NOT_PROSE = re.compile(r"```.*?```|`[^`]*`|<code>.*?</code>|<[^>]+>|\]\([^)]*\)|\w*_\w+", re.S)


def prose(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def misspelt(text):
    if not shutil.which("hunspell"):
        pytest.skip("needs hunspell")
    command = ["hunspell", "-l", "-i", "utf-8", "-d", "ca_ES"]
    run = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    if run.returncode:
        pytest.skip("needs hunspell's Catalan dictionary")
    words = {re.sub(r"^[dlDL]'", "", word.strip(".-'")) for word in run.stdout.split()}
    return sorted(word for word in words - KNOWN if re.search(r"[^\W\d]{2}", word))


def test_a_mistake_is_caught():
    assert misspelt("Aquesta lliço és bona") == ["lliço"]


def test_the_course_is_spelt_right():
    paths = [
        *ROOT.glob("notebooks/*.ipynb"),
        *ROOT.glob("solutions/*.ipynb"),
        *ROOT.glob("docubot/nubelia/wiki/*.md"),
        ROOT / "docs/guia-docent.md",
    ]
    assert misspelt("\n".join(NOT_PROSE.sub(" ", prose(path)) for path in paths)) == []
