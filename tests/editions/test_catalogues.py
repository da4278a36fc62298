"""Every catalogue is complete, current, harmless to the code and spelt right."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from docubot import editions
from docubot.editions.layout import read_catalogues

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "scripts/translations.py"))
NOT_PROSE = re.compile(
    r"```.*?```|`[^`]*`|<code>.*?</code>|\{[{%].*?[%}]\}|\{\w*\}|<[^>]+>|\]\([^)]*\)"
    r"|\w*[_\d]\w*|\S*\w[./=]\w\S*|--[\w-]+|\b[A-Z]\w*[A-Z]\w*",
    re.DOTALL,
)
each_language = pytest.mark.parametrize("language", editions.languages()[1:])


@each_language
def test_every_text_has_a_current_translation(language):
    parts = {*TOOL["templates"](), *(p.stem for p in (editions.CATALOGUES / language).glob("*.po"))}
    stale = [line for part in sorted(parts) for line in TOOL["stale"](language, part)]
    assert stale == [], f"run: python scripts/translations.py update {language}"


@each_language
def test_only_comments_strings_and_local_names_change(language):
    catalogue = read_catalogues(language)
    assert [
        f for part in TOOL["templates"]() for f in TOOL["faults"](language, part, catalogue)
    ] == []


def test_a_changed_source_is_caught(monkeypatch):
    template = TOOL["templates"]()["start"]
    monkeypatch.setitem(template._messages, "Fet.", template["Fet."].clone())
    template["Fet."].id = "Ja està."
    assert len(TOOL["stale"]("en", "start")) == 2  # one is missing, and one left over


def test_changed_code_is_caught():
    skeleton = TOOL["skeleton"]
    original = skeleton('a = f"{b} i {c}"  # suma', {"a": "x"})
    assert original == skeleton('x = f"{c} and {b}"', {})
    assert original != skeleton('x = f"{c} and"', {})
    assert original != skeleton('x = f"{c} and {b}" * 2', {})
    name, content = next(s[1:] for s in TOOL["sources"]() if s[1].startswith("notebooks/01"))
    first, second = TOOL["local_names"](name)[:2]
    assert list(TOOL["file_faults"](name, content, {f"names in {name}": {first: second}}))


@each_language
def test_spelling(language):
    """Its word list starts with the name of hunspell's dictionary."""
    dictionary, *known = (
        Path(__file__).with_name(f"words-{language}.txt").read_text("utf-8").split()
    )
    texts = read_catalogues(language)[""]
    prose = " ".join(NOT_PROSE.sub(" ", new) for old, new in texts.items() if new != old)
    words = {*re.findall(r"[^\W\d]+(?:['·][^\W\d]+)?", prose.replace("’", "'")), "mispeltt"}
    command = ["hunspell", "-l", "-i", "utf-8", "-d", dictionary]
    if not shutil.which("hunspell"):
        pytest.skip("needs hunspell")
    run = subprocess.run(command, input="\n".join(words), capture_output=True, encoding="utf-8")
    if run.returncode:
        pytest.skip(f"needs hunspell's {dictionary}")
    doubts = {word.lower().removesuffix("'s") for word in run.stdout.split()}
    assert sorted(doubts - {*known}) == ["mispeltt"]
