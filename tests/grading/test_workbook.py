"""What the instructor types in notes.xlsx, and all that must not lose it."""

import multiprocessing
import os
import re
import shutil
import signal
import sys
import zipfile
from contextlib import contextmanager
from datetime import date
from itertools import count
from pathlib import Path

import openpyxl
import pytest
from grading.classes import CLASS, Term, work
from grading.submissions import contents, rows, write
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName

from docubot.classroom.grading import command, output
from docubot.errors import ErrorDocuBot

COMMENT = '=Parlem-ne; <b>"avui"</b>,\n- demà _x000D_'


@pytest.fixture
def term(tmp_path):
    term = Term(tmp_path)
    term.grade(CLASS)
    return term


def test_what_is_typed_lasts_and_reaches_the_report(term):
    term.type("Biel", "01", 6.5)
    term.type("Pau", "La teva nota", 0)
    term.type("Pau", "Comentari", COMMENT)
    term.type("Anna", "Privat", "ha canviat de grup")
    for _ in range(2):
        assert term.grade() == {"Anna": "10;10", "Biel": "6,5;6,5", "Pau": "8;0"}
    assert "Punts posats pel docent. Les comprovacions en donaven 4" in term.report("Biel")
    assert "Nota, posada pel docent" in term.report("Pau") and COMMENT in term.report("Pau")
    assert term.notes["Pau"]["comentari"].startswith("'=")
    assert term.notes["Anna"]["Privat"] and "grup" not in term.report("Anna")
    biel = term.sheet("Notes")[1]
    assert (biel["01 punts"], biel["01 els teus punts"], biel["Nota"]) == (4, 6.5, 6.5)
    assert len(list((term.out / "anteriors").iterdir())) == 1
    term.type("Biel", "01", "")
    assert term.grade()["Biel"] == "4;4"


def test_an_excused_exercise_and_weights(term):
    term.grade({"Anna/2.ipynb": work("02", 2), "Biel/2.ipynb": work("02", 8)})
    term.type("Pau", "02", "EX")
    term.put("Exercicis", "02", "Pes", 3)
    assert term.grade() == {"Anna": "10;2;4", "Biel": "4;8;7", "Pau": "8;EX;8"}
    assert rows(term.out / "resultats.csv")[-1]["estat"] == "exempt"
    term.put("Exercicis", "01", "Ha de comptar?", "No")
    assert term.grade() == {"Anna": "10;2;2", "Biel": "4;8;8", "Pau": "8;EX;"}


def test_sorted_rows_moved_columns_and_ones_own_sheets_lose_nothing(term):
    term.type("Biel", "01", "6,5")
    term.type("Biel", "Grup", "007")
    term.type("Pau", "Grup", 2.5)
    with term.editing() as grids:
        titles, *found = grids["Notes"][2:]
        grids["Notes"] = [row[::-1] for row in (titles, *reversed(found))]
        grids["Meu"] = [["", "apunts"], [1.0, date(2027, 1, 4)]]
    assert term.grade() == term.grade() == {"Anna": "10;10", "Biel": "6,5;6,5", "Pau": "8;8"}
    assert [row["Grup"] for row in term.sheet("Notes")] == ["", "007", 2.5]
    assert term.grids()[0]["Meu"] == [["", "apunts"], [1.0, date(2027, 1, 4)]]


@contextmanager
def opened(term):
    book = openpyxl.load_workbook(term.out / "notes.xlsx")
    yield book
    book.save(term.out / "notes.xlsx")


def test_nothing_moves_under_a_formula_or_a_note(term):
    cells = {"J3": "Final", "J4": "=B4*pes", "B8": "=AVERAGE(B4:B6)", "A9": "Màxim", "B9": "=B4"}
    with opened(term) as book:
        for address, text in cells.items():
            book["Notes"][address] = text
        book["Notes"]["F5"].comment = Comment("examen oral", "")
        book.create_sheet("Meu")["B2"] = "=Notes!E6"
        book.defined_names["pes"] = DefinedName("pes", attr_text="Meu!$A$1")
    names = b"Abel\nAnna Puig anna@x.cat\nBiel\nPau"
    for files in ({"alumnes.txt": names, "Abel/2.ipynb": work("02")}, {}):
        assert len(term.grade(files)) == 4 and not term.unassigned
        with opened(term) as book:
            notes = book["Notes"]
            assert {address: notes[address].value for address in cells} == cells
            labels = [cell.value for cell in notes["A"][3:]]
            assert labels == ["Anna Puig", "Biel", "Pau", None, None, "Màxim", "Abel"]
            assert (notes["E6"].value, notes["K10"].value) == (8, 10)
            assert notes["F5"].comment.text == "examen oral"
            assert book["Meu"]["B2"].value == "=Notes!E6"
            assert book.defined_names["pes"].value == "Meu!$A$1"


@pytest.mark.parametrize("address", ["D1", "A2", "A8"])
def test_a_remark_outside_the_table_stays(address, term):
    with opened(term) as book:
        book["Notes"][address] = "Parlar amb en Pau"
    assert term.grade() == term.grade()
    with opened(term) as book:
        assert book["Notes"][address].value == "Parlar amb en Pau"


@pytest.mark.parametrize(
    ("address", "text", "message"),
    [("C1", "=[1]Full!A1", "C1: no puc conservar"), ("B8", "7", "A8: aquesta fila no té nom")],
)
def test_what_cannot_be_kept_is_refused(address, text, message, term):
    with opened(term) as book:
        book["Notes"][address] = text
    before = contents(term.out)
    with pytest.raises(ErrorDocuBot, match=message):
        term.grade()
    assert contents(term.out) == before


def test_an_old_copy_without_the_formulas_says_where_they_are(term):
    left_open = {"notes.xlsx": (term.out / "notes.xlsx").read_bytes()}
    with opened(term) as book:
        book["Notes"]["B8"] = "=AVERAGE(B4:B6)"
    assert term.grade() == term.grade()
    write(term.out, left_open)
    term.grade()
    assert "fórmules i notes que no té són a anteriors/" in term.notices
    kept = min(term.out.glob("anteriors/*"))
    assert openpyxl.load_workbook(kept / "notes.xlsx")["Notes"]["B8"].value == "=AVERAGE(B4:B6)"


def test_points_count_though_the_computed_column_was_deleted(term):
    term.type("Biel", "01", 6)
    with term.editing() as grids:
        for row in grids["Notes"]:
            del row[4]
    assert term.grade()["Biel"] == "6;6"


def test_typing_saved_in_another_format_is_not_ignored(term):
    os.utime(term.out / "notes.xlsx", (0, 0))
    write(term.out, {"notes.ods": b"PK"})
    with pytest.raises(ErrorDocuBot, match="notes.ods és més nou que notes.xlsx"):
        term.grade()
    os.utime(term.out / "notes.ods", (1, 1))
    term.type("Biel", "01", 6)
    assert term.grade()["Biel"] == "6;6"


def test_a_deleted_row_or_workbook_loses_nothing(term):
    term.type("Biel", "01", 6)
    term.grade()
    with term.editing() as grids:
        del grids["Notes"][4]
    assert term.grade()["Biel"] == "6;6"
    (term.out / "notes.xlsx").unlink()
    assert term.grade()["Biel"] == "6;6"


def test_a_copy_left_open_during_regrades_adds_only_what_was_typed(term):
    left_open = {"notes.xlsx": (term.out / "notes.xlsx").read_bytes()}
    term.grade({"Biel/nou.ipynb": work("01", 9), "Anna/2.ipynb": work("02")}, counted=["1-2"])
    term.type("Anna", "01", 5)
    term.type("Anna", "Grup", "A")
    term.grade()
    write(term.out, left_open)
    term.type("Pau", "01", 7)
    assert term.grade() == {"Anna": "5;10;7,5", "Biel": "9;;4,5", "Pau": "7;;3,5"}
    assert "còpia antiga" in term.notices and term.notes["Anna"]["Grup"] == "A"


def test_an_old_copy_does_not_bring_back_what_was_changed_or_cleared(term):
    term.type("Anna", "01", 5)
    term.grade({"Anna/2.ipynb": work("02")}, counted=["01"])
    left_open = {"notes.xlsx": (term.out / "notes.xlsx").read_bytes()}
    term.type("Anna", "01", "")
    marks = term.grade(counted=["1-2"])
    write(term.out, left_open)
    assert term.grade() == marks == {"Anna": "10;10;10", "Biel": "4;;2", "Pau": "8;;4"}


def test_a_question_offers_the_students(term):
    term.grade({"Untitled.ipynb": work()})
    with zipfile.ZipFile(term.out / "notes.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet4.xml").decode()
    row = re.search(r'sqref="D4"><formula1>DocuBot!\$A\$(\d+):\$D', sheet)[1]
    assert term.grids()[0]["DocuBot"][int(row) - 1] == ["ningú", "Anna", "Biel", "Pau"]


def test_a_cell_can_be_cleared_in_a_copy_that_stays_open(term):
    left_open = {"notes.xlsx": (term.out / "notes.xlsx").read_bytes()}
    term.type("Pau", "01", 7)
    assert term.grade()["Pau"] == "7;7"
    write(term.out, left_open)
    assert term.grade()["Pau"] == "8;8"


def test_a_workbook_saved_at_the_last_moment_is_not_replaced(term, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(command, "review", lambda book: term.type("Pau", "01", 7))
        with pytest.raises(ErrorDocuBot, match="Acabes de desar"):
            term.grade()
    assert term.grade()["Pau"] == "7;7"


def test_a_mark_does_not_follow_a_path_to_another_student(tmp_path):
    term = Term(tmp_path)
    term.grade({"a.ipynb": work("01", 4, "Joan Bosc")})
    term.type("Joan Bosc", "01", 1)
    assert term.grade({"a.ipynb": work("01", 9, "Marta Gil")}) == {"Marta Gil": "9;9"}
    assert term.unassigned == ["Joan Bosc = ?"]


def test_decisions_follow_a_student_whose_row_is_renamed(tmp_path):
    term = Term(tmp_path)
    term.grade({"apuig/1.ipynb": work("01", 4), "bmas/1.ipynb": work(), "xy/1.ipynb": work()})
    term.type("apuig", "01", 5)
    term.type("xy", "La teva nota", 3)
    names = b"Anna Puig apuig@x.cat\nBiel Mas bmas@x.cat\nXavi Ylla"
    assert term.grade({"alumnes.txt": names})["Anna Puig"] == "5;5"
    assert term.sheet("Notes")[-1]["La teva nota"] == 3
    term.settle("xy = ?", "Xavi Ylla")
    assert term.grade() == {"Anna Puig": "5;5", "Biel Mas": "10;10", "Xavi Ylla": "10;3"}


@pytest.mark.parametrize(
    ("sheet", "row", "title", "value", "message"),
    [
        ("Notes", "Biel", "01 els teus punts", 11, "F5: «11»"),
        ("Notes", "Biel", "01 els teus punts", -1, "F5: «-1»"),
        ("Notes", "Biel", "01 els teus punts", date(2027, 5, 7), "F5: «2027-05-07»"),
        ("Notes", "Biel", "La teva nota", "NP", "C5: «NP»"),
        ("Notes", "Biel", "01 punts", 6, "E5: aquesta cel·la és calculada"),
        ("Notes", "Biel", "Nota", 6, "B5: aquesta cel·la és calculada"),
        ("Notes", "Pau", "Alumne", "Biel", "A6: aquesta fila"),
        ("Exercicis", "02", "Pes", 0, "F5: «0»"),
        ("Exercicis", "02", "Ha de comptar?", "potser", "E5: «potser»"),
        ("Tasques", "1.csv", "Què inclou?", "01 77", "D4: No hi ha cap exercici '77'"),
    ],
)
def test_a_bad_cell_stops_everything(sheet, row, title, value, message, term):
    term.put(sheet, row, title, value)
    before = contents(term.out)
    with pytest.raises(ErrorDocuBot, match=f"notes.xlsx, full «{sheet}», cel·la {message}"):
        term.grade()
    assert contents(term.out) == before


def test_a_missing_column_or_sheet_or_a_damaged_file_is_named(term):
    with term.editing() as grids:
        grids["Notes"][2][5] = "01 meus"
    with pytest.raises(ErrorDocuBot, match="hi falta la columna «01 els teus punts»"):
        term.grade()
    with term.editing() as grids:
        del grids["Notes"]
    with pytest.raises(ErrorDocuBot, match="hi falta el full «Notes»"):
        term.grade()
    for content in (b"", b"alumne;nota"):
        write(term.out, {"notes.xlsx": content})
        with pytest.raises(ErrorDocuBot, match="No puc obrir notes.xlsx"):
            term.grade()


@pytest.mark.parametrize("name", ["notes.csv", "resultats.csv", "assignacions.csv"])
def test_an_edit_in_a_csv_is_refused_with_a_pointer_to_the_workbook(name, term):
    write(term.out, {name: (term.out / name).read_bytes() + b"Quim;7"})
    before = contents(term.out)
    with pytest.raises(ErrorDocuBot, match=f"{name} ha canviat.*notes.xlsx"):
        term.grade()
    assert contents(term.out) == before
    (term.out / name).unlink()
    assert term.grade()["Pau"] == "8;8"


@pytest.mark.parametrize("name", ["=1+1", "007", "1/2", "<r><t>x</t></r>", "http://x.cat"])
def test_a_students_text_stays_text(name, term):
    term.grade({"a.ipynb": work("01", 4, name)})
    assert name in [row["Alumne"].strip() for row in term.sheet("Notes")]
    assert len(term.grade()) == 4 and not term.notices.count("fórmules")


def released(number, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format{number}.zip"), tmp_path)
    term = Term(tmp_path)
    term.inbox, term.out = tmp_path / "lliuraments", tmp_path / "notes"
    return term


FORMAT_2 = {
    "Anna Puig": "10;9;7;9,5",
    "Biel Mas": "6,5;5;9;5,75",
    "Josep Bo": ";7;;5",
    "Núria Solà": "6;8;9;7",
    "Pau Vila (pau1@x.cat)": "8;7,25;;7,63",
    "Pau Vila (pau2@x.cat)": "3;6;;4,5",
}


def test_a_folder_of_format_2_opens_whole(tmp_path):
    """The release wrote it, with stated verdicts. More was typed after its last run."""
    term = released(2, tmp_path)
    before = contents(term.out)
    assert term.grade() == term.grade() == FORMAT_2 and not term.unassigned
    assert [row["Comentari"] for row in term.sheet("Notes")][:4:3] == [
        "Molt bé; =segueix així",
        "Parlem-ne",
    ]
    assert [row["grup"] for row in term.sheet("Notes")][:3] == ["A", "007", ""]
    del before[".docubot-grade"]
    assert [contents(archive) for archive in (term.out / "anteriors").iterdir()] == [before]


def test_a_signature_settled_in_format_2_does_not_take_a_later_file(tmp_path):
    term = released(2, tmp_path)
    term.grade({"nou.ipynb": work("01", 9, "Pau")})
    assert term.unassigned == ["nou.ipynb"]


def test_a_table_of_format_2_that_was_split_at_its_commas_is_refused(tmp_path):
    term = released(2, tmp_path)
    text = (term.out / "notes.csv").read_bytes().replace(b"control", b"control;")
    write(term.out, {"notes.csv": text.replace(b"6,5", b"6;5")})
    with pytest.raises(ErrorDocuBot, match="línia 3: les caselles no són"):
        term.grade()


def test_a_workbook_of_ones_own_in_an_old_folder_is_not_replaced(tmp_path):
    term = released(2, tmp_path)
    write(term.out, {"notes.xlsx": b"meu"})
    with pytest.raises(ErrorDocuBot, match="notes.xlsx no és meu"):
        term.grade()


@pytest.mark.slow
def test_a_folder_of_format_1_opens_whole(tmp_path):
    """Its release wrote it, and then points, a grade and a comment were typed."""
    term = released(1, tmp_path)
    for _ in range(2):
        command.run(term.inbox, term.out, agreed=True)
        assert {name: (row["01"], row["02"], row["nota"]) for name, row in term.notes.items()} == {
            "Anna Puig": ("10", "10", "10"),
            "Èlia Roca": ("7,5", "10", "8,75"),
            "Marc Vila (4)": ("10", "10", "10"),
            "Marc Vila (5)": ("", "10", "6"),
            "Pol DAlòs": ("10", "8", "9"),
        }
        assert "Molt ben explicat" in term.report("Anna Puig") and not term.flags


def is_killed(term, at):
    """Grades in a forked process, which gets SIGKILL just before this rename if it comes to it."""
    renames = count()

    def kill(event, _):
        if event == "os.rename" and next(renames) == at:
            os.kill(os.getpid(), signal.SIGKILL)

    def grade():
        sys.addaudithook(kill)
        term.grade()

    child = multiprocessing.get_context("fork").Process(target=grade)
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("is_upgrade", [False, True])
def test_a_kill_at_any_rename_loses_nothing(is_upgrade, tmp_path):
    term = released(2, tmp_path)
    start, expected = term.out, FORMAT_2 | {"Biel Mas": "6,5;9;9;7,75"}
    if not is_upgrade:
        term.grade()
        term.type("Anna Puig", "01", 2)
        expected["Anna Puig"] = "2;9;7;5,5"
    write(term.inbox, {"Biel Mas/nou.ipynb": work("02", 9)})
    for rename in count():
        term.out = shutil.copytree(start, tmp_path / f"killed at {rename}")
        if not is_killed(term, rename):
            break
        assert (term.out / output.UNFINISHED).exists()
        assert term.grade() == expected
    assert rename > len(output.OURS)


def test_a_workbook_that_windows_will_not_replace_loses_nothing(term, monkeypatch):
    term.type("Pau", "01", 7)
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "notes.xlsx":
            raise PermissionError(13, "in use")
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(ErrorDocuBot, match="tanca'l"):
        patch.setattr(Path, "replace", as_on_windows)
        term.grade()
    term.type("Biel", "01", 5)
    assert term.grade() == {"Anna": "10;10", "Biel": "5;5", "Pau": "7;7"}
