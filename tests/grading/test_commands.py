"""`docubot grade` and `docubot check`, from the command line to the files that they leave."""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import nullcontext, suppress

import psutil
import pytest
from answers import ROOT, cases
from bs4 import BeautifulSoup
from grading.submissions import as_bytes, blank, contents, rows, solved, write, zipped

from docubot.classroom import check
from docubot.classroom.grading import verdicts
from docubot.classroom.material import course_files
from docubot.cli import main

pytestmark = pytest.mark.slow

WRONG = next(case for case in cases("01") if 0 < case.points < 10)
MARKUP = "<script>alert(1)</script>"
FORMULA = "=HYPERLINK(1),+2"
TOO_MANY_CRASHES = ["import os; os._exit(1)"] * 12

CLASS = {
    "Anna Puig/a.ipynb": solved("01", "Anna Puig"),
    "Anna Puig/b.ipynb": solved("02", after=[f"CONCLUSIO = 'Amb detall {MARKUP} va millor.'"]),
    "Biel/a.ipynb": solved("01", answer=WRONG.answer),
    "Carla/vell.ipynb": blank("01"),
    "Carla/nou.ipynb": solved("01", before=[f"raise ValueError({MARKUP!r})"]),
    "Carla/tallat.ipynb": as_bytes(solved("02"))[:900],
    "Dídac/a.ipynb": solved("01", "Jordi Ros", before=["import os; os._exit(0)"]),
    "Dídac/foto.png": b"\x89PNG",
    "Èlia/feina.pdf": b"%PDF",
    "Ferran": None,
    "Hug/a.ipynb": solved("01", before=TOO_MANY_CRASHES),
    "solt.ipynb": blank("01", FORMULA),
    "solt 2.ipynb": solved("01", f"Zoe {MARKUP}"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The real command, once, on a class with a bit of everything."""
    folder = tmp_path_factory.mktemp("correcció final")
    write(folder, {"classe.zip": zipped(CLASS)})
    arguments = ["-m", "docubot", "grade", "classe.zip", "--out", "notes", "--sense-aillament"]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return folder / "notes", done


@pytest.fixture
def docubot(runner, monkeypatch, capsys):
    """The command in this process, on a runner that is already warm."""
    for module in (verdicts, check):
        monkeypatch.setattr(module, "Runner", lambda: nullcontext(runner))
    monkeypatch.setattr(runner, "prepare", lambda jobs: [])

    def call(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "in", {"Anna/a.ipynb": solved("01"), "Pau/a.ipynb": solved("02")})


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def marks(out):
    return {
        row["alumne"]: ";".join(row[c] for c in row if c.isdigit() or c == "nota")
        for row in rows(out / "notes.csv")
    }


def test_the_spreadsheets(graded):
    out, _ = graded
    assert (out / "resultats.csv").read_bytes().decode().split("\r\n")[:4:3] == [
        "\ufeffalumne;exercici;punts;maxim;estat;compta;tard;docent;correu;id;participant",
        "Anna Puig;01;10;10;corregit;sí;no;no;;;",
    ]
    assert marks(out) == {
        "Anna Puig": "10;10;10",
        "Biel": f"{WRONG.points};;{WRONG.points}",
        "Carla": "10;;10",
        "Dídac": "10;;10",
        "Èlia": ";;",
        "Ferran": ";;0",
        "Hug": ";;",
        "'=HYPERLINK(1),'+2": ";;0",
        f"Zoe {MARKUP}": "10;;10",
    }
    states = {r["alumne"]: r["estat"] for r in rows(out / "resultats.csv") if r["exercici"] == "01"}
    expected = ["interromput", "illegible", "no_lliurat", "illegible"]
    assert [states[name] for name in ("Dídac", "Èlia", "Ferran", "Hug")] == expected


def test_the_class_page(graded):
    out, done = graded
    sections = {s.find(["h2", "summary"]).text: s for s in page(out / "index.html")("section")[1:]}
    to_review = sections["Per revisar"].text
    for doubt in ("tallat", "un altre nom", "fa caure Python", "PDF"):
        assert doubt in to_review and doubt in done.stdout
    assert "no hi ha nota" in to_review and "Biel" not in to_review
    spread = [li.contents[0] for li in sections["Distribució de les notes provisional"]("li")]
    assert (spread[0], spread[9]) == ("4", "4")
    assert "1 de 5" in sections["Què falla, i a qui"].text
    assert f"Amb detall {MARKUP} va millor." in sections["Respostes per llegir"].text
    listed = {code.text for code in sections["Tots els fitxers rebuts (12)"]("code")}
    assert listed == CLASS.keys() - {"Ferran"}
    assert "9/9 quaderns" in done.stderr


def test_each_student_has_a_page_of_their_own(graded):
    out, _ = graded
    links = {a.text: out / a["href"] for a in page(out / "index.html").select("a[href^=informes]")}
    assert sorted(links.values()) == sorted((out / "informes").iterdir())
    assert WRONG.answer.hint.replace("`", "") in page(links["Biel"]).text
    assert "no hi ha nota" in page(links["Hug"]).text
    assert "Jordi" not in page(links["Dídac"]).text
    assert f"ValueError: {MARKUP}" in page(links["Carla"]).text


def test_pages_hold_no_markup_of_a_student_and_load_nothing(graded):
    for path in graded[0].rglob("*.html"):
        assert page(path).select("script, link, [src]") == []


def test_exercicis_sets_what_counts(docubot, folder, tmp_path):
    assert docubot("grade", folder, "--out", tmp_path / "out", "--exercicis", "1,3-4")[0] == 0
    assert marks(tmp_path / "out") == {"Anna": "10;;;;3,33", "Pau": ";10;;;0"}


@pytest.fixture
def grade(docubot, tmp_path):
    """Each student's row of notes.csv, and what the command said."""

    def call(files):
        _, said = docubot("grade", write(tmp_path / "in", files), "--out", tmp_path / "out")
        return marks(tmp_path / "out"), said

    return call


def test_a_whole_course_folder_changes_nobodys_mark(grade):
    course = {f"curs/{path.as_posix()}": (ROOT / path).read_bytes() for path in course_files()}
    course["curs/exercises/01_llistar_projectes.ipynb"] = solved("01")
    course["curs/exercises/02_missatges_error.ipynb"] = blank("02", "Anna", after=[""])
    found, said = grade({"Anna/curs.zip": zipped(course), "Pau/a.ipynb": solved("01")})
    assert found == {"Anna": "10;10", "Pau": "10;10"}
    assert "lliurat): 01 (2)\n" in said and "Per revisar" not in said


def test_an_untouched_copy_does_not_turn_an_unmarked_answer_into_a_0(grade):
    unmarkable = solved(before=TOO_MANY_CRASHES)
    files = {"Anna/a.ipynb": blank(), "Anna/b.ipynb": unmarkable, "Pau/a.ipynb": solved()}
    assert grade(files)[0] == {"Anna": ";", "Pau": "10;10"}


def test_a_lesson_sent_by_mistake_is_no_silent_0(grade):
    lesson = min(ROOT.glob("notebooks/03_*.ipynb"))
    found, said = grade({f"Anna/{lesson.name}": lesson.read_bytes(), "Pau/a.ipynb": solved("01")})
    assert found == {"Anna": ";", "Pau": "10;10"} and "no és cap exercici" in said


@pytest.mark.parametrize(
    "sent",
    [
        {"t2/Pau_9_assignsubmission_file/feina.rar": b"Rar!"},
        {"t2/Pau_9_assignsubmission_file/feina.pdf": b"%PDF"},
        {"t2/Pau_9_assignsubmission_onlinetext/onlinetext.html": b"<a>Colab</a>"},
        {
            "t2/Pau_9_assignsubmission_file/a.ipynb": blank("02"),
            "t2/Pau_9_assignsubmission_file/b.ipynb": as_bytes(solved("02"))[:900],
        },
    ],
    ids=["rar", "pdf", "link", "cut, beside the starter"],
)
def test_an_unread_answer_is_no_0_because_another_was_read(sent, grade):
    read = {
        "t1/Pau_1_assignsubmission_file/a.ipynb": solved("01"),
        "t2/Eva_8_assignsubmission_file/a.ipynb": solved("02"),
    }
    assert grade(read | sent)[0]["Pau"] == "10;;"


def test_a_regrade_runs_only_what_has_changed(grade, tmp_path, monkeypatch):
    package = write(tmp_path / "docubot", {"classroom/checks/ex01.py": b"", "simulator/a.py": b""})
    monkeypatch.setattr(verdicts, "PACKAGE", package)

    def runs(files):
        return re.findall(r"\d+/(\d+) quaderns", grade(files)[1])[-1:]

    assert runs({"Anna/a.ipynb": solved("01", "Anna"), "Pau/a.ipynb": solved("01")}) == ["2"]
    assert runs({}) == []
    assert runs({"Quim/a.ipynb": solved("01", "Quim")}) == ["1"]
    for name in ("classroom/checks/ex01.py", "simulator/a.py"):
        write(package, {name: b"changed"})
        assert runs({}) == ["3"]
    write(tmp_path / "out", {".docubot-cau.json": b"{cut"})
    assert runs({}) == ["3"]


def test_a_class_with_nothing_readable_still_has_its_rows(docubot, tmp_path):
    folder = write(tmp_path / "in", {"Anna/a.pdf": b"%PDF", "Pau": None})
    docubot("grade", folder, "--out", tmp_path / "out")
    found = {row["alumne"]: "PDF" in row["avis"] for row in rows(tmp_path / "out/notes.csv")}
    assert found == {"Anna": True, "Pau": False}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in --out out --exercicis 77", "No hi ha cap exercici '77'"),
        ("in --out out --processos 0", "1 o més"),
        ("missing --out out", "No trobo"),
        ("empty --out out", "cap lliurament"),
        ("in --out in", "es barrejarien"),
        ("in --out in/Anna", "es barrejarien"),
        ("informes --out .", "es barrejarien"),
        ("in --out in/Anna/a.ipynb", "ha de ser una carpeta"),
        ("in --out in/Anna/a.ipynb/out", "No puc desar"),
    ],
)
def test_a_bad_command_changes_nothing(arguments, message, docubot, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"empty": None, "informes/a.ipynb": solved()}))
    before = contents(tmp_path)
    code, said = docubot("grade", *arguments.split())
    assert (code, contents(tmp_path)) == (2, before)
    assert message in said


def test_results_among_the_submissions_are_not_taken_for_a_student(docubot, folder):
    inputs = contents(folder)
    docubot("grade", folder, "--out", folder / "notes")
    first = contents(folder)
    docubot("grade", folder, "--out", folder / "notes", "--processos", "1")
    assert not (folder / "notes/anteriors").exists()
    assert {name: data for name, data in first.items() if not name.startswith("notes/")} == inputs


def test_a_rerun_keeps_earlier_results_and_edits(docubot, folder, tmp_path):
    out = tmp_path / "out"
    docubot("grade", folder, "--out", out, "--exercicis", "01")
    edits = {"informes/informe-anna.html": b"well done"}
    write(out, edits | {"apunts.txt": b"also mine"})
    write(folder, {"Anna/a.ipynb": blank()})
    _, said = docubot("grade", folder, "--out", out)
    [archive] = (out / "anteriors").iterdir()
    assert str(archive) in said
    assert edits.items() <= contents(archive).items()
    assert [rows(f / "resultats.csv")[0]["punts"] for f in (archive, out)] == ["10", ""]
    assert (out / "apunts.txt").read_bytes() == b"also mine"


def test_the_private_seed_is_kept_for_regrades_and_reaches_no_student(grade, tmp_path, monkeypatch):
    seeds, jobs_in = [], verdicts.jobs_in
    monkeypatch.setattr(verdicts, "jobs_in", lambda *a: seeds.append(a[1]) or jobs_in(*a))
    grade({"Anna/a.ipynb": solved(answer=WRONG.answer)})
    grade({})
    seed = seeds[0].encode()
    holders = [name for name, data in contents(tmp_path / "out").items() if seed in data]
    assert holders == [".docubot-llavor"]
    shutil.rmtree(tmp_path / "out")
    grade({})
    assert seeds[0] == seeds[1] != seeds[2]


def test_only_grade_needs_the_spreadsheet_libraries(folder):
    hidden = (
        "import sys; sys.modules.update(xlsxwriter=None, python_calamine=None, openpyxl=None); "
    )
    code = "import docubot.classroom.check, docubot.cli; sys.exit(docubot.cli.main())"
    command = [sys.executable, "-c", hidden + code, "grade", folder, "--out", folder / "out"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 2 and "pip install XlsxWriter python-calamine" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_keeps_results_and_leaves_nothing_running(
    ending, docubot, folder, tmp_path
):
    out, scratch = tmp_path / "out", write(tmp_path / "tmp", {})
    docubot("grade", folder, "--out", out)
    before = contents(out)
    write(
        folder,
        {
            "Quim/a.ipynb": solved(
                before=["open('up', 'w')\nimport threading; threading.Event().wait()"]
            )
        },
    )
    process = psutil.Popen(
        [sys.executable, "-m", "docubot", "grade", folder, "--out", out, "--sense-aillament"],
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any("up" in names for _, _, names in os.walk(scratch)):
        assert process.poll() is None
        time.sleep(0.05)
    family = process.children(recursive=True)
    process.send_signal(getattr(signal, ending))
    process.wait()

    def alive(member):
        with suppress(psutil.NoSuchProcess):  # it may end between the two questions
            return member.is_running() and member.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 120  # left alone, the notebook would wait for ever
    while any(map(alive, family)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(family) >= 2 and not any(map(alive, family))
    assert list(scratch.iterdir()) == []
    (out / "CORRECCIO_INACABADA.txt").unlink()
    assert contents(out).keys() == before.keys()
    assert all(contents(out)[name] == before[name] for name in before if "cau" not in name)


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stdin", "option", "runs"),
    [
        (io.StringIO("s\n"), [], False),
        (Keyboard("\n"), [], False),
        (Keyboard("sí\n"), [], True),
        (io.StringIO(), ["--sense-aillament"], True),
    ],
)
def test_no_confinement_needs_consent(stdin, option, runs, docubot, runner, folder, monkeypatch):
    monkeypatch.setattr(runner, "_gaps", ["es pot fer servir la xarxa"])
    monkeypatch.setattr(runner, "prepare", lambda jobs: runner._gaps)
    monkeypatch.setattr(sys, "stdin", stdin)
    out = folder.with_name("out")
    code, said = docubot("grade", folder, "--out", out, *option)
    assert "no puc aïllar els quaderns: es pot fer servir la xarxa" in said
    assert (code, "Corregint" in said) == ((0, True) if runs else (2, False))
    assert not runs or "sense aïllament" in page(out / "index.html").text


def test_check_exits_0_only_at_full_marks_and_never_asks(docubot, runner, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "prepare", lambda jobs: ["no confinement"])
    wrong = solved(answer=WRONG.answer, before=["1 / 0"])
    monkeypatch.chdir(write(tmp_path, {"a": solved(), "b": wrong, "c.ipynb": b'{"cells": ['}))
    code, said = docubot("check", "a")
    assert code == 0 and "10 de 10 punts" in said and "aïll" not in said
    code, said = docubot("check", "a", "b")
    assert code == 1 and re.findall(r"(\d+) de 10", said) == ["10", str(WRONG.points)]
    assert WRONG.answer.hint in said and "ZeroDivisionError" in said
    code, said = docubot("check", "c.ipynb", "a", "missing", ".")
    assert code == 2
    assert all(text in said for text in ("tallat", "10 de 10", "no trobo", "és una carpeta"))
