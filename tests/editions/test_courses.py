"""Each edition as its users meet it: the folder, the marks, the reports and the book."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from browsing import CHROMIUM, chromium, tab
from lessons import run_all

from docubot import editions
from docubot.classroom.starters import make_solution
from docubot.editions.files import translated

ROOT = Path(__file__).parents[2]
OTHERS = editions.languages()[1:]
# Frequent in Catalan, and in no other edition's language.
CATALAN = re.compile(
    r"(?i)(?<![\w-])(amb|els|aquest[as]?|però|perquè|què|és|això|més|teva|[dl]'[aeiou]\w+)\b"
)


def docubot(*arguments, cwd=ROOT):
    command = [sys.executable, "-m", "docubot", *map(str, arguments)]
    run = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", input="")
    assert run.returncode in (0, 1), run.stderr
    return run.stdout


def solved(language, name):
    content = make_solution(ROOT / "solutions" / name)
    return translated(Path("exercises", name), content, language)


def catalan_in(text):
    return [line.strip()[:200] for line in text.splitlines() if CATALAN.search(line)]


@pytest.fixture(scope="module", params=OTHERS)
def course(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / request.param
    docubot("init", folder, "--llengua", request.param)
    (folder / "solutions").mkdir()
    for path in ROOT.glob("solutions/*.ipynb"):
        (folder / "solutions" / path.name).write_bytes(solved(request.param, path.name))
    return folder


@pytest.mark.parametrize(
    "name",
    [
        f"{f}/{p.name}"
        for f in ("notebooks", "solutions")
        for p in sorted(ROOT.glob(f"{f}/*.ipynb"))
    ],
)
def test_a_notebook_runs_and_shows_no_catalan(course, name):
    faults, shown = run_all(course / name, timeout=300)
    master = nbformat.read(ROOT / name, as_version=4).cells
    staged = [o for c in master for o in c.get("outputs", []) if o.output_type == "error"]
    assert len(faults) == len(staged), faults
    text = "\n".join(cell.source for cell in nbformat.read(course / name, as_version=4).cells)
    assert catalan_in(f"{text}\n{shown}") == []
    stored = "".join(
        str(o.get("text") or o.get("data", {}).get("text/plain"))
        for c in master
        for o in c.get("outputs", [])
    )
    assert shown.count("[Simulador]") <= stored.count("[Simulador]"), "the simulator declines more"
    if name.startswith("solutions"):
        assert re.search(r": 10 \D+ 10 ", shown)


def test_a_first_start_does_not_take_the_catalan_exercises_for_work(tmp_path):
    docubot("init", tmp_path, "--propi", "--llengua", "en")
    exercises = sorted(tmp_path.glob("exercises/*.ipynb"))
    assert len(exercises) >= 12
    assert [path.name for path in exercises if "Escriu aquí" in path.read_text("utf-8")] == []


def test_a_folder_remembers_its_language_until_told_another(tmp_path):
    def title():
        return nbformat.read(next(tmp_path.glob("notebooks/00*")), 4).cells[0].source.split("\n")[0]

    docubot("init", tmp_path, "--llengua", "en")
    docubot("init", tmp_path)
    assert title() == "# Start here"
    assert "open tasks" in docubot("ask", "how is Atlas going?", cwd=tmp_path / "notebooks")
    assert "A second tool" in docubot("check", next(tmp_path.glob("exercises/01*")))
    docubot("init", tmp_path, "--llengua", "ca")
    assert title() == "# Comença aquí"
    assert "Una segona eina" in docubot("check", next(tmp_path.glob("exercises/01*")))


@pytest.mark.parametrize("language", editions.languages())
def test_every_answer_gets_the_same_points_from_every_edition(language):
    variables = os.environ | {editions.VARIABLE: language, "PYTHONPATH": str(ROOT / "tests")}
    script = Path(__file__).with_name("marks.py")
    rows = json.loads(
        subprocess.check_output([sys.executable, script], env=variables).splitlines()[-1]
    )
    assert len(rows) > 100
    assert [row for row in rows if row[1] != row[2]] == []


def test_a_class_may_mix_editions(tmp_path):
    handed, out = tmp_path / "class", tmp_path / "out"
    for language, student in zip(
        editions.languages(), ["Anna Puig", "Ben Hill", "Eva Ruiz"], strict=False
    ):
        (handed / student).mkdir(parents=True)
        for path in ROOT.glob("solutions/0[14]*.ipynb"):
            (handed / student / path.name).write_bytes(solved(language, path.name))
    grade = ["grade", handed, "--out", out, "--sense-aillament"]
    docubot(*grade)
    results = (out / "resultats.csv").read_bytes()
    assert len(re.findall(rb"\D0[14]\D+10\D+10\D", results)) == 6
    for language in OTHERS:
        assert catalan_in(docubot(*grade, "--llengua", language) + docubot(*grade)) == []
        assert (out / "resultats.csv").read_bytes() == results
        for page in [out / "index.html", *out.glob("informes/*.html")]:
            assert f'lang="{language}"' in (html := page.read_text("utf-8"))
            quoted = re.compile("<blockquote>.*?</blockquote>", re.S)  # a student's own words
            assert catalan_in(quoted.sub("", html)) == []


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_the_book_has_outputs_search_and_a_switch_in_each_language(tmp_path):
    few = (  # the other notebooks are run above
        "import sys, docubot.classroom.material as m, docubot.classroom.book as b; "
        "every = m.course_files; b.course_files = lambda folders: "
        "[n for n in every(folders) if n.suffix != '.ipynb' or n.name < '02']; "
    )
    build = "from docubot.cli import main; sys.exit(main())"
    arguments = ["book", "--out", tmp_path, "--llengua", "ca", "en", "es"]
    subprocess.run([sys.executable, "-c", few + build, *arguments], check=True)
    with chromium() as browser, tab(browser) as page:
        for name, output, query, found in [
            ("English", "57 open tasks", "deciding", "decides"),
            ("Español", "57 tareas abiertas", "decidir", "decide"),
            ("Català", "57 tasques obertes", "eina", "eines"),
        ]:
            if name == "English":
                page.goto(next(tmp_path.glob("notebooks/01*.html")).as_uri())
            page.get_by_role("link", name=name, exact=True).click()
            page.wait_for_load_state()
            assert output in " ".join(page.locator(".cell_output").all_inner_texts())
            page.locator(".sidebar-search").fill(query)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            assert found in page.locator(".hit mark").all_text_contents()
            page.go_back()
