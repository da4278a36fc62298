"""`docubot grade` and `docubot check`, from the command line to the files that they leave."""

import io
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path

import psutil
import pytest
from answers import ROOT, cases
from bs4 import BeautifulSoup
from grading.submissions import as_bytes, blank, contents, rows, solved, write, zipped

from docubot.classroom import check
from docubot.classroom.grading import command
from docubot.classroom.material import course_files
from docubot.cli import main

WRONG = next(case for case in cases("01") if 0 < case.points < 10)
MARKUP = "<script>alert(1)</script>"
FORMULA = "=HYPERLINK(1),+2"

CLASS = {
    "Anna Puig/a.ipynb": solved("01", "Anna Puig"),
    "Anna Puig/b.ipynb": solved("02", after=[f"CONCLUSIO = 'Amb detall {MARKUP} va millor.'"]),
    "Biel/a.ipynb": solved("01", answer=WRONG.answer),
    "Carla/vell.ipynb": blank("01"),
    "Carla/nou.ipynb": solved("01", before=[f"raise ValueError({MARKUP!r})"]),
    "Carla/tallat.ipynb": as_bytes(solved("02"))[:900],
    "Dídac/a.ipynb": solved("01", "Anna Puig", before=["import os; os._exit(0)"]),
    "Dídac/foto.png": b"\x89PNG",
    "Èlia/feina.pdf": b"%PDF",
    "Ferran": None,
    "Gal·la/a.ipynb": solved(
        "01", after=["def llistar_projectes():\n    __import__('os')._exit(1)"]
    ),
    "Hug/a.ipynb": solved("01", after=["import pytest; del pytest.main"]),
    "solt.ipynb": blank("01", FORMULA),
    "solt 2.ipynb": blank("01", after=[f"ALUMNE = 'Zoe ' + {MARKUP!r}"]),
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
    for module in (command, check):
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


def test_the_spreadsheets(graded):
    out, _ = graded
    grade = f"{WRONG.points / 2:g}".replace(".", ",")
    assert (out / "resultats.csv").read_bytes().decode().split("\r\n") == [
        "\ufeffalumne;exercici;punts;maxim;estat",
        "'=HYPERLINK(1),'+2;01;0;10;corregit",
        "'=HYPERLINK(1),'+2;02;;10;no_lliurat",
        "Anna Puig;01;10;10;corregit",
        "Anna Puig;02;10;10;corregit",
        f"Biel;01;{WRONG.points};10;corregit",
        "Biel;02;;10;no_lliurat",
        "Carla;01;10;10;corregit",
        "Carla;02;;10;illegible",
        "Dídac;01;10;10;interromput",
        "Dídac;02;;10;no_lliurat",
        "Èlia;01;;10;illegible",
        "Èlia;02;;10;illegible",
        "Ferran;01;;10;no_lliurat",
        "Ferran;02;;10;no_lliurat",
        "Gal·la;01;4;10;interromput",
        "Gal·la;02;;10;no_lliurat",
        "Hug;01;;10;illegible",
        "Hug;02;;10;no_lliurat",
        f"Zoe {MARKUP};01;0;10;corregit",
        f"Zoe {MARKUP};02;;10;no_lliurat",
        "",
    ]
    assert (out / "notes.csv").read_bytes().decode().split("\r\n")[:10] == [
        "\ufeffalumne;01;02;nota",
        "'=HYPERLINK(1),'+2;0;;0",
        "Anna Puig;10;10;10",
        f"Biel;{WRONG.points};;{grade}",
        "Carla;10;;",
        "Dídac;10;;5",
        "Èlia;;;",
        "Ferran;;;0",
        "Gal·la;4;;2",
        "Hug;;;",
    ]


def test_the_class_page(graded):
    out, done = graded
    sections = {s.find(["h2", "summary"]).text: s for s in page(out / "index.html")("section")[-6:]}
    to_review = sections["Per revisar"].text
    for doubt in (
        "2 quaderns",
        "tallat",
        "un altre nom",
        "fa caure Python",
        "PDF",
        "no hi ha nota",
    ):
        assert doubt in to_review and doubt in done.stdout
    assert "Biel" not in to_review
    spread = [li.contents[0] for li in sections["Distribució de les notes"]("li")]
    assert (spread[0], spread[9]) == ("3", "1")
    assert "4 de 7" in sections["Les comprovacions que més fallen"].text
    assert f"Amb detall {MARKUP} va millor." in sections["Respostes per llegir"].text
    listed = {code.text for code in sections["Tots els fitxers rebuts (13)"]("code")}
    assert listed == CLASS.keys() - {"Ferran"}
    assert "10/10 quaderns" in done.stderr


def test_each_student_has_a_page_of_their_own(graded):
    out, _ = graded
    links = {a.text: out / a["href"] for a in page(out / "index.html")("a")}
    assert sorted(links.values()) == sorted((out / "informes").iterdir())
    assert WRONG.answer.hint.replace("`", "") in page(links["Biel"]).text
    assert "no hi ha nota" in page(links["Hug"]).text
    assert "Anna" not in page(links["Dídac"]).text
    assert f"ValueError: {MARKUP}" in page(links["Carla"]).text


def test_pages_hold_no_markup_of_a_student_and_load_nothing(graded):
    for path in graded[0].rglob("*.html"):
        assert page(path).select("script, link, [src]") == []


def test_exercicis_sets_what_counts(docubot, folder, tmp_path):
    assert docubot("grade", folder, "--out", tmp_path / "out", "--exercicis", "1,3-4")[0] == 0
    assert rows(tmp_path / "out/notes.csv") == [
        {"alumne": "Anna", "01": "10", "03": "", "04": "", "nota": "3,33"},
        {"alumne": "Pau", "01": "", "03": "", "04": "", "nota": "0"},
    ]
    assert "exercici 02: no compta" in page(tmp_path / "out/index.html").text


def test_an_unreadable_file_that_nobody_else_sent_is_no_silent_0(docubot, tmp_path):
    cut = as_bytes(solved("02"))[:900]
    files = {"Anna/a.ipynb": solved("01"), "Pau/a.ipynb": cut, "Quim/ex3.pdf": b"%PDF"}
    docubot("grade", write(tmp_path / "in", files), "--out", tmp_path / "out")
    assert [row["nota"] for row in rows(tmp_path / "out/notes.csv")] == ["5", "", ""]


@pytest.fixture
def grade(docubot, tmp_path):
    """Each student's row of notes.csv, and what the command said."""

    def call(files):
        _, said = docubot("grade", write(tmp_path / "in", files), "--out", tmp_path / "out")
        table = [list(row.values()) for row in rows(tmp_path / "out/notes.csv")]
        return {name: ";".join(marks) for name, *marks in table}, said

    return call


def test_a_whole_course_folder_changes_nobodys_mark(grade):
    course = {f"curs/{path.as_posix()}": (ROOT / path).read_bytes() for path in course_files()}
    course["curs/exercises/01_llistar_projectes.ipynb"] = solved("01")
    course["curs/exercises/02_missatges_error.ipynb"] = blank("02", "Anna", after=[""])
    marks, said = grade({"Anna/curs.zip": zipped(course), "Pau/a.ipynb": solved("01")})
    assert marks == {"Anna": "10;10", "Pau": "10;10"}
    assert "lliurat): 01 (2)\n" in said and "Per revisar" not in said


def test_an_untouched_copy_does_not_turn_an_unmarked_answer_into_a_0(grade):
    unmarkable = solved(after=["import pytest; del pytest.main"])
    files = {"Anna/a.ipynb": blank(), "Anna/b.ipynb": unmarkable, "Pau/a.ipynb": solved()}
    assert grade(files)[0] == {"Anna": ";", "Pau": "10;10"}


def test_a_lesson_sent_by_mistake_is_not_the_exercise_with_its_number(grade):
    lesson = min(ROOT.glob("notebooks/03_*.ipynb"))
    marks, said = grade({f"Anna/{lesson.name}": lesson.read_bytes(), "Pau/a.ipynb": solved("01")})
    assert marks == {"Anna": ";", "Pau": "10;10"}
    assert "és de les lliçons" in said


@pytest.mark.parametrize(
    "sent",
    [
        {"t1/Pau_1_assignsubmission_file/feina.rar": b"Rar!"},
        {"t1/Pau_1_assignsubmission_file/feina.pdf": b"%PDF"},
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


@pytest.mark.parametrize(
    ("good", "bad", "grades"),
    [("Pau Vila Roca", "Pau Vila Mas", ["10", "0"]), ("Pau Vila", "Pau Vila", ["", ""])],
)
def test_namesakes_in_two_downloads_are_paired_by_alumne_or_get_no_mark(good, bad, grades, grade):
    marks, said = grade(
        {
            "t1/Pau Vila_1_assignsubmission_file/a.ipynb": solved("01", good),
            "t1/Pau Vila_2_assignsubmission_file/a.ipynb": blank("01", bad),
            "t2/Pau Vila_8_assignsubmission_file/a.ipynb": blank("02", bad),
            "t2/Pau Vila_9_assignsubmission_file/a.ipynb": solved("02", good),
        }
    )
    assert [row.split(";")[-1] for row in marks.values()] == grades
    assert ("quins fitxers són de cadascú" in said) == (good == bad)


def test_one_person_under_two_names_is_flagged(grade):
    names = [("01", "Núria Solà"), ("02", "Núria Solà Vila"), ("01", "Pau"), ("01", "Pau Gil")]
    _, said = grade({f"{n}.ipynb": solved(*sent) for n, sent in enumerate(names)})
    assert re.findall("mateixa persona que «(.*)»", said) == ["Núria Solà Vila", "Núria Solà"]


def test_a_misspelt_signature_is_flagged_even_on_a_second_try(grade):
    names = [("01", "Núria Solà"), ("02", "Núria Solà"), ("02", "Núira Solà")]
    _, said = grade({f"{n}.ipynb": solved(*sent) for n, sent in enumerate(names)})
    assert re.findall("mateixa persona que «(.*)»", said) == ["Núria Solà", "Núira Solà"]


def test_a_class_with_nothing_readable_still_has_its_rows(docubot, tmp_path):
    folder = write(tmp_path / "in", {"Anna/a.pdf": b"%PDF", "Pau": None})
    docubot("grade", folder, "--out", tmp_path / "out")
    found = [(row["alumne"], row["estat"]) for row in rows(tmp_path / "out/resultats.csv")]
    assert found == [("Anna", "illegible"), ("Pau", "no_lliurat")]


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
    assert contents(folder) == first
    assert {name: data for name, data in first.items() if not name.startswith("notes/")} == inputs


def test_a_rerun_keeps_earlier_results_and_edits(docubot, folder, tmp_path):
    out = tmp_path / "out"
    docubot("grade", folder, "--out", out)
    edits = {"notes.csv": b"mine", "informes/informe-anna.html": b"well done"}
    write(out, edits | {"apunts.txt": b"also mine"})
    write(folder, {"Anna/a.ipynb": blank()})
    _, said = docubot("grade", folder, "--out", out)
    [archive] = (out / "anteriors").iterdir()
    assert str(archive) in said
    assert edits.items() <= contents(archive).items()
    assert [rows(f / "resultats.csv")[0]["punts"] for f in (archive, out)] == ["10", "0"]
    assert (out / "apunts.txt").read_bytes() == b"also mine"


def test_a_file_open_in_a_spreadsheet_leaves_all_as_it_was(docubot, folder, tmp_path, monkeypatch):
    out = tmp_path / "out"
    docubot("grade", folder, "--out", out)
    before, rename = contents(out), Path.rename

    def as_on_windows(path, target):
        if path == out / "notes.csv":
            raise PermissionError(13, "in use")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    code, said = docubot("grade", folder, "--out", out, "--exercicis", "01")
    assert code == 2 and "tanca'l" in said and "són d'abans" in said
    (out / "CORRECCIO_INACABADA.txt").unlink()
    assert contents(out) == before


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
    assert contents(out) == before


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
    monkeypatch.setattr(runner, "prepare", lambda jobs: ["es pot fer servir la xarxa"])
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
