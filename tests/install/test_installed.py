"""The course as an instructor hands it out and a student gets it, through start.py.

Every environment is new and borrows nothing, so these tests need the package index.
"""

import ast
import json
import re
import runpy
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import unix_sockets

ROOT = Path(__file__).parents[2]
SOLUTION = ROOT / "solutions/01_llistar_projectes.ipynb"
walkthrough = runpy.run_path(str(ROOT / "scripts/walkthrough.py"))
run, start, open_lab, PYTHON = map(walkthrough.get, ["run", "start", "open_lab", "PYTHON"])
IMPORT = re.compile(
    r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?(?: *#.*)?$)", re.M
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("install") / "casa de l'Íngrid"


@pytest.fixture(scope="module")
def checkout(home):
    checkout = walkthrough["copy_course"](home / "repositori del curs")
    for folder in ("exercises", "notebooks", "notebooks/.ipynb_checkpoints"):
        (checkout / folder).mkdir(exist_ok=True)
        shutil.copy(SOLUTION, checkout / folder / "la meva solució.ipynb")
    shutil.copy(SOLUTION, checkout / "exercises")  # someone has solved it in place
    start(checkout, "handout")
    return checkout


@pytest.fixture(scope="module")
def student(home, checkout):
    (student := home / "alumna").mkdir()
    saved_as_text = (checkout / "dist/start.py").read_bytes().replace(b"\n", b"\r\n")
    (student / "start.py").write_bytes(saved_as_text)
    assert open_lab(student) == {"notebooks", "exercises"}
    return student


def python(student, *arguments):
    return run(student / "el_meu_curs/notebooks", student / ".docubot" / PYTHON, *arguments)


def files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_handout_carries_the_course_and_no_answer(student):
    (wheel,) = student.glob(".docubot/*.whl")
    shipped = files(wheel)
    patterns = ["notebooks/*.ipynb", "notebooks/[a-z]*/*.*", "exercises/*.ipynb"]
    assert {name: data for name, data in shipped.items() if "docubot/course/" in name} == {
        f"docubot/course/{path.relative_to(ROOT).as_posix()}": path.read_bytes()
        for pattern in patterns
        for path in ROOT.glob(pattern)
    }
    assert all(name.startswith("docubot") for name in shipped)
    assert [name for name in shipped if "solutions/" in name or "answers/" in name] == []


def test_a_source_distribution_builds_the_same_wheel(checkout, tmp_path):
    run(checkout, sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path)
    (direct,) = checkout.glob("dist/*.whl")
    assert files(tmp_path / direct.name) == files(direct)


def test_a_student_has_all_that_the_lessons_and_the_package_import(student):
    notebooks = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*.ipynb")]
    cells = [cell for path in notebooks for cell in json.loads(path.read_bytes())["cells"]]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    own = set(re.findall(r"%%writefile \S*?(\w+)\.py", "\n".join(code)))
    own |= {path.stem for path in ROOT.glob("notebooks/**/*")}
    code += [path.read_text("utf-8") for path in ROOT.glob("notebooks/*/*.py")]
    code += [p.read_text("utf-8") for p in ROOT.glob("docubot/**/*.py") if "book" not in p.parts]
    names = {a or b for a, b in IMPORT.findall("\n".join(code))} - sys.stdlib_module_names - own
    names -= {"psycopg", "openpyxl", "python_calamine", "xlsxwriter"}  # extras
    if sys.platform != "linux":
        names -= {"landlockpy", "seccompy"}
    assert {"anthropic", "mcp", "pandas"} <= names
    missing = (
        "import importlib.util as u, sys; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"
    )
    assert python(student, "-c", missing, *names, "mypy").split() == ["mypy"]


def test_a_first_start_says_little_more_than_the_address(student):
    said = (student / "lab.log").read_text("utf-8", "replace").partition("token=")[0]
    assert "http://" in said and len(said.splitlines()) < 15


def test_a_lesson_runs(student):
    code = f"import runpy; runpy.run_path({unix_sockets.__file__!r})['use_for_every_kernel']()"
    assert "end_turn" in python(
        student, "-c", code + walkthrough["RUN_ALL"], "03_el_flux_complet.ipynb"
    )


def test_ask_in_a_checkout_reads_its_code_and_its_settings(checkout):
    assert "consultar_projecte" in start(checkout, "ask", "com va Atlas?")
    (checkout / ".env").write_text("DOCUBOT_MODEL=el-meu\n")
    (checkout / "el_meu_curs/notebooks").mkdir(parents=True)
    code = "import docubot; print(docubot.MODEL, ascii(docubot.__file__))"
    said = run(checkout / "el_meu_curs/notebooks", checkout / PYTHON, "-c", code)
    assert said.strip() == f"el-meu {str(checkout.resolve() / 'docubot/__init__.py')!a}"
    (link,) = checkout.glob(".venv/**/site-packages/*docubot*.pth")
    assert link.read_bytes().isascii()  # Python 3.11 reads it in the locale's encoding


def test_a_lesson_runs_pytest_from_a_students_copy_inside_the_checkout(checkout):
    shutil.copy(ROOT / "conftest.py", checkout)
    (checkout / ".env").unlink(missing_ok=True)  # another test's choice of model
    start(checkout, "init", "el_meu_curs")
    [lesson] = checkout.glob("el_meu_curs/notebooks/14_*.ipynb")
    code = f"import runpy; runpy.run_path({unix_sockets.__file__!r})['use_for_every_kernel']()"
    said = run(lesson.parent, checkout / PYTHON, "-c", code + walkthrough["RUN_ALL"], lesson)
    outputs = ast.literal_eval(next(line for line in said.splitlines() if line.startswith("[None")))
    stored = [cell.get("outputs") for cell in json.loads(lesson.read_bytes())["cells"]]
    assert "PASSED" in printed(outputs)
    assert printed(outputs) == printed(stored)


def printed(cells):
    return "".join("".join(o.get("text", "")) for outputs in cells for o in outputs or [])


def test_a_student_checks_an_exercise_with_pytest_and_nbval(student):
    work = student / "el_meu_curs"
    shutil.copy(SOLUTION, work / "exercises/la meva.ipynb")
    pytest_ = [student / ".docubot" / PYTHON, "-m", "pytest", "-rA", "--nbval-lax"]
    said = run(work, *pytest_, "exercises/la meva.ipynb")
    assert "PASSED exercises/la meva.ipynb::ex01_" in said
    assert "PASSED exercises/la meva.ipynb::Cell 0" in said
    (work / "exercises/la meva.ipynb").unlink()
    assert "Pendent" in run(work, *pytest_[:3], "-k", "ex02", status=1)


def test_a_notebook_that_plots_gets_its_mark(home, student):
    notebook = json.loads(SOLUTION.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"].insert(0, "import matplotlib.pyplot as plt\n")
    (folder := home / "lliuraments/Anna").mkdir(parents=True)
    (folder / SOLUTION.name).write_text(json.dumps(notebook), "utf-8")
    start(student, "grade", folder.parent, "--out", "notes")
    assert ";10;10;corregit" in (student / "notes/resultats.csv").read_text("utf-8-sig")
    assert "10 de 10 punts" in start(student, "check", folder / SOLUTION.name)


def test_book(student):
    refusal = start(student, "book", "--out", "llibre", "--solucions", status=2)
    assert "no duu les solucions" in refusal
    start(student, "book", "--out", "llibre")
    pages = {path.stem for path in student.glob("llibre/*/*.html")}
    assert pages == {path.stem for path in student.glob("el_meu_curs/*/*.ipynb")}


def test_a_cut_download_says_so(checkout, tmp_path):
    (tmp_path / "start.py").write_bytes((checkout / "dist/start.py").read_bytes()[:50_000])
    assert "Torna'l a baixar" in start(tmp_path, status=1)


def test_an_instructors_new_exercise_reaches_the_student_whose_work_stays(checkout, student):
    work = student / "el_meu_curs/exercises" / SOLUTION.name
    shutil.copy(SOLUTION, work)
    (before,) = checkout.glob("dist/*.whl")
    shutil.copy(SOLUTION, checkout / "solutions/50_del_docent.ipynb")
    start(checkout, "handout")
    assert not before.exists()  # the version differs, so pip too installs the new wheel
    shutil.copy(checkout / "dist/start.py", student)
    start(student, "init", "el_meu_curs")
    assert work.with_name("50_del_docent.ipynb").exists()
    assert work.read_bytes() == SOLUTION.read_bytes()
