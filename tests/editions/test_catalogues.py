"""Every catalogue is complete, current, harmless to the code and spelt right."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from docubot import editions
from docubot.editions.catalogues import entries

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "scripts/translations.py"))
NOT_PROSE = re.compile(
    r"```.*?```|`[^`]*`|<code>.*?</code>|\{[{%].*?[%}]\}|\{[^ {}]*\}|<[^>]+>|\]\([^)]*\)"
    r"|%\(\w+\)s|\w*[_\d]\w*|\S*\w[./=]\w\S*|--[\w-]+|\b[A-Z]\w*[A-Z]\w*",
    re.DOTALL,
)
SQL = re.compile(r"\s*(SELECT|INSERT|UPDATE|CREATE) ")
each_language = pytest.mark.parametrize("language", editions.languages()[1:])


@each_language
def test_every_text_has_a_current_translation(language):
    stale = [line for part in TOOL["parts"](language) for line in TOOL["stale"](language, part)]
    assert stale == [], f"run: python scripts/translations.py update {language}"


@each_language
def test_only_comments_strings_and_local_names_change(language):
    assert [f for part in TOOL["parts"](language) for f in TOOL["faults"](language, part)] == []


def test_a_changed_source_is_caught(monkeypatch):
    template = TOOL["template"]("package/start")
    monkeypatch.setitem(template._messages, "Fet.", template["Fet."].clone())
    template["Fet."].id = "Ja està."
    assert len(TOOL["stale"]("en", "package/start")) == 2  # one is missing, and one left over


def test_changed_code_is_caught():
    skeleton = TOOL["skeleton"]
    original = skeleton('a = f"{b} i {c}"  # suma', {"a": "x"})
    assert original == skeleton('x = f"{c} and {b}"', {})
    assert original != skeleton('x = f"{c} and"', {})
    assert original != skeleton('x = f"{c} and {b}" * 2', {})
    name, content = next(s[1:] for s in TOOL["sources"]() if s[1].startswith("notebooks/01"))
    first, second = TOOL["local_names"](name)[:2]
    assert list(TOOL["file_faults"](name, content, {f"names in {name}": {first: second}}))


@pytest.mark.parametrize(
    "code", ["def f():\n    a, _ = g()\n    return _('x')", """y = f"{_('x')} 1" """]
)
def test_a_mark_that_cannot_work_is_caught(code):
    assert len(list(TOOL["hidden_marks"]("a.py", code.encode()))) == 1


@each_language
def test_spelling(language):
    """Its word list starts with the name of hunspell's dictionary."""
    dictionary, *known = (
        Path(__file__).with_name(f"words-{language}.txt").read_text("utf-8").split()
    )
    texts = [e.string for e in entries(language, "*/*") if not e.context and e.string != e.id]
    texts = [text for text in texts if not SQL.match(str(text))]
    prose = " ".join(NOT_PROSE.sub(" ", form) for text in texts for form in TOOL["forms"](text))
    words = {*re.findall(r"[^\W\d]+(?:['·][^\W\d]+)?", prose.replace("’", "'")), "mispeltt"}
    command = ["hunspell", "-l", "-i", "utf-8", "-d", dictionary]
    if not shutil.which("hunspell"):
        pytest.skip("needs hunspell")
    run = subprocess.run(command, input="\n".join(words), capture_output=True, encoding="utf-8")
    if run.returncode:
        pytest.skip(f"needs hunspell's {dictionary}")
    doubts = {word.lower().removesuffix("'s") for word in run.stdout.split()}
    assert " ".join(sorted(doubts - {*known})) == "mispeltt"
