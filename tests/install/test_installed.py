"""The course as someone gets it with no checkout: from a wheel, and from a git URL.

Each new environment installs docubot alone and borrows the dependencies of the one that runs the
tests, so that nothing is downloaded. The slow part, using the course, is done on the git install;
the wheel is held to install the very same files.
"""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import unix_sockets

ROOT = Path(__file__).parents[2]
SOLUTION = ROOT / "solutions/01_llistar_projectes.ipynb"
CHECKOUT = ["docubot", "notebooks", "exercises", "solutions", "scripts", "tests"]


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


class Environment:
    def __init__(self, folder, *requirement):
        venv.create(folder)
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.home, self.scripts, self.packages = (
            folder.parent,
            Path(paths["scripts"]),
            Path(paths["purelib"]),
        )
        # A folder named in a .pth file is only added to the path: its own .pth files, such as the
        # one that points to the checkout, are not read.
        (self.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
        options = [
            "--no-deps",
            "--no-index",
            "--no-build-isolation",
            "--ignore-installed",
            "--no-compile",
        ]
        self.run("python", "-m", "pip", "install", *options, *requirement)

    def run(self, program, *arguments, status=0):
        return run(self.scripts / program, *arguments, cwd=self.home, status=status)

    def files(self):
        files = (p for p in self.packages.glob("docubot/**/*.*") if p.suffix != ".pyc")
        return {path.relative_to(self.packages).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("install") / "casa de la Núria"
    home.mkdir()
    return home


@pytest.fixture(scope="module")
def checkout(home):
    checkout = home / "repositori del curs"
    for name in CHECKOUT:
        litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
        shutil.copytree(ROOT / name, checkout / name, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "exercises/.ipynb_checkpoints").mkdir()
    shutil.copy(SOLUTION, checkout / "exercises/.ipynb_checkpoints")
    shutil.copy(SOLUTION, checkout / "exercises")  # someone has solved it in place
    shutil.copy(SOLUTION, checkout / "exercises/01_el_meu.ipynb")
    return checkout


@pytest.fixture(scope="module")
def wheel(checkout):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)  # by way of the sdist
    return next(checkout.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(home, checkout):
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", "init", cwd=checkout)
    run("git", "add", ".", cwd=checkout)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Course", cwd=checkout)
    environment = Environment(home / "entorn git", f"git+{checkout.as_uri()}")
    environment.run("docubot", "init", "el meu curs")
    return environment


def test_the_wheel_carries_the_course_and_no_answer(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    course = {name.removeprefix("docubot/course/") for name in names if "/course/" in name}
    expected = [
        *ROOT.glob("notebooks/*.ipynb"),
        *ROOT.glob("notebooks/img/*"),
        *ROOT.glob("exercises/*.ipynb"),
    ]
    assert course == {path.relative_to(ROOT).as_posix() for path in expected}
    assert all(name.startswith("docubot") for name in names)
    assert [name for name in names if "solutions" in name or "answers" in name] == []
    exercise = f"exercises/{SOLUTION.name}"
    shipped = zipfile.ZipFile(wheel).read(f"docubot/course/{exercise}")
    assert shipped == (ROOT / exercise).read_bytes()


def test_a_wheel_installs_the_same_as_a_git_url(home, wheel, installed):
    from_wheel = Environment(home / "entorn wheel", wheel)
    assert from_wheel.files() == installed.files()
    from_wheel.run("docubot", "init", "un altre curs")
    assert (home / "un altre curs/notebooks/img/viatge.svg").exists()


def test_an_editable_install_holds_no_copy_of_the_course(home, checkout):
    editable = Environment(home / "entorn editable", "--editable", checkout)
    where = "from docubot.classroom.material import course_root; print(course_root().as_uri())"
    assert editable.run("python", "-c", where).strip() == checkout.resolve().as_uri()
    assert editable.files() == {}


def test_a_lesson_runs_on_the_installed_package(installed):
    run_all = """if True:
        import glob, runpy, sys, nbclient, nbformat
        runpy.run_path(sys.argv[1])["use_for_every_kernel"]()
        notebook = nbformat.read(glob.glob("el meu curs/notebooks/03_*.ipynb")[0], 4)
        ours = f"import docubot; assert docubot.__file__.startswith({sys.prefix!r})"
        notebook.cells.append(nbformat.v4.new_code_cell(ours))
        nbclient.execute(notebook, cwd="el meu curs/notebooks")
        print(ascii(notebook))
    """
    assert "end_turn" in installed.run("python", "-c", run_all, unix_sockets.__file__)


def test_ask(installed):
    assert "consultar_projecte" in installed.run("docubot", "ask", "com va Atlas?")


def test_check(installed):
    starter = f"el meu curs/exercises/{SOLUTION.name}"
    said = installed.run("docubot", "check", starter, SOLUTION, status=1)
    assert "pendent (0 de 10 punts)" in said
    assert "10 de 10 punts" in said


def test_grade(home, installed):
    (home / "lliuraments/Anna").mkdir(parents=True)
    shutil.copy(SOLUTION, home / "lliuraments/Anna")
    installed.run("docubot", "grade", "lliuraments", "--out", "notes")
    assert ";10;10;corregit" in (home / "notes/resultats.csv").read_text("utf-8-sig")


def test_book(home, installed):
    refusal = installed.run("docubot", "book", "--out", "llibre", "--solucions", status=2)
    assert "no duu les solucions" in refusal
    installed.run("docubot", "book", "--out", "llibre")
    pages = {path.stem for path in home.glob("llibre/*/*.html")}
    assert pages == {path.stem for path in home.glob("el meu curs/*/*.ipynb")}
