"""In a made-up language whose only letter is ĝ, any other word is text that nobody marked."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from answers import SOLUTION, Case, cases, notebook
from bs4 import BeautifulSoup

from docubot import editions
from docubot.editions.catalogues import messages

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "scripts/translations.py"))
NOT_LETTERS = r"\{[{%].*?[%}]\}|\{[^{}]*\}|%\(\w+\)\w|%\w|</?\w[^<>]*>|&\w+;|`[^`]*`|\]\([^)]*\)"
NOT_PROSE = re.compile(r"`[^`]*`|\S*[_/\\]\S*|\S*\w\.\w\S*|(?<!\w)--?[\w-]+|\w*\d\w*|\{[^{}]*\}")
NAMES = "DocuBot docubot Atlas Boreal Cierzo Claude Nubelia Sphinx Furo Anna Biel Cesc Puig"


def made_up(text):
    if isinstance(text, tuple):
        return tuple(map(made_up, text))
    if text == "catalan" or messages("en").gettext(text) == text:  # a stemmer, a name or a key
        return text
    return re.sub(rf"({NOT_LETTERS})|[^\W\d_]", lambda match: match[1] or "ĝ", text)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("made-up")
    shutil.copytree(editions.PACKAGE, root / "docubot", ignore=shutil.ignore_patterns("en", "es"))
    shutil.copytree(ROOT / "exercises", root / "exercises")
    (root / "notebooks").mkdir()
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# ĝĝ\n\n## ĝĝĝ")])
    nbformat.write(lesson, root / "notebooks/01_a.ipynb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(editions, "CATALOGUES", root / "docubot/editions/locale")
        for part in (part for part in TOOL["parts"]("eo") if part.startswith("package/")):
            catalog = TOOL["Catalog"](locale="eo")
            for message in list(TOOL["template"](part))[1:]:
                catalog.add(message.id, made_up(message.id))
            TOOL["write"]("eo", part, catalog)
    return root


def python(course, *arguments):
    variables = os.environ | {editions.VARIABLE: "eo", "PYTHONPATH": str(course), "COLUMNS": "999"}
    command = [sys.executable, *map(str, arguments)]
    run = subprocess.run(command, cwd=course, env=variables, capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "ĝ" in run.stdout.replace("\\u011d", "ĝ"), run.stderr
    return run.stdout


def visible(html):
    page = BeautifulSoup(html, "html.parser")
    for element in page.select("style, script, code, pre, blockquote, symbol, [style*=monospace]"):
        element.decompose()
    spoken = ("title", "alt", "aria-label", "placeholder", "data-title")
    labels = [element.get(name, "") for element in page.find_all() for name in spoken]
    return " ".join([page.get_text(" "), *labels])


def unmarked(text, same_everywhere=""):
    words = set(re.findall(r"[^\W\d]{2,}", NOT_PROSE.sub(" ", text)))
    return " ".join(
        sorted(w for w in words - {*f"{NAMES} {same_everywhere}".split()} if w.strip("ĝĜ"))
    )


def test_the_search_can_fail():
    assert unmarked(visible('<p title="nota">5 de 27 ĝĝ <code>x y</code></p>')) == "de nota"


def test_the_commands_help(course):
    commands = "init ask model check grade book"
    pages = [python(course, "-m", "docubot", *name, "-h") for name in [[], *zip(commands.split())]]
    assert unmarked(" ".join(pages), f"{commands} NN MODEL arguments") == ""


def test_the_widgets_and_the_progress_table(course):
    pages = json.loads(python(course, Path(__file__).with_name("surfaces.py")).splitlines()[-1])
    keys, simulator = "user assistant laia nuria", "No ho he pogut consultar"  # it knows no ĝ
    assert unmarked(" ".join(map(visible, pages)), f"{keys} {simulator}") == ""


def test_the_reports_and_the_workbook(course):
    wrong = next(case for case in cases("05") if 0 < case.points < 10)
    (handed := course / "handed").mkdir()
    for name, case in [("Anna Puig", Case("05", SOLUTION)), ("Biel Puig", wrong), ("", wrong)]:
        nbformat.write(notebook(case, name), handed / f"{len(name)}{name[:1]}.ipynb")
    (students := course / "students.txt").write_text("Anna Puig\nBiel Puig\nCesc Puig\n")
    options = ["--out", course / "out", "--students", students, "--unconfined"]
    said = python(course, "-m", "docubot", "grade", handed, *options)
    pages = [visible(path.read_text("utf-8")) for path in course.glob("out/**/*.html")]
    strings = zipfile.ZipFile(course / "out/notes.xlsx").read("xl/sharedStrings.xml")
    assert (
        unmarked(
            " ".join([said, *pages, re.sub("<.*?>", " ", strings.decode())]),
            "ALUMNE no provisional",
        )
        == ""
    )


def test_the_books_own_words(course):
    build = (
        "import sys, docubot.classroom.book as b, docubot.cli as cli; every = b.course_files; "
        "b.course_files = lambda folders: every(('notebooks',)); sys.exit(cli.main())"
    )
    said = python(course, "-c", build, "book", "--out", course / "web")
    pages = [visible(path.read_text("utf-8")) for path in course.glob("web/**/*.html")]
    styles = (course / "web/_static/llibre.css").read_text("utf-8")
    sphinxs_own = "Search Link to this heading"  # which it translates in the real editions
    cues = re.findall(r'content: *"([^"]*)"', styles)
    assert unmarked(" ".join([said, *pages, *cues]), sphinxs_own) == ""
