"""A class list is read whole, or refused by name."""

import pytest
from grading.classes import Term, moodle, table, work, xlsx

from docubot.errors import ErrorDocuBot

FILES = {"a.ipynb": work("01", 10, "Anna Puig Roca"), "pvila/a.ipynb": work("01", 4)}
MARKS = {"Anna Puig Roca": "10;10", "Pau Vila": "4;4", "Quim Bo": ";0"}
ROWS = [["Anna", "Puig Roca", ""], ["Pau", "Vila", "pvila@x.cat"], ["Quim", "Bo", ""]]
SPLIT = [["Anna", "Puig", "Roca", ""], ["Pau", "Vila", "", "pvila@x.cat"], ["Quim", "Bo", "", ""]]
LISTS = {
    "typed.txt": b"Anna Puig Roca\n\nPau Vila <pvila@x.cat>\nQuim Bo\n",
    "participants.csv": table([["Nom", "Cognoms", "Adreça electrònica"], *ROWS], ";"),
    "singular.csv": table([["nombre", "apellido", "email"], *ROWS]),
    "numbered.csv": table([["Nombre", "Apellido1", "Apellido2", "Email"], *SPLIT], ";"),
    "ordinals.csv": table([["Nom", "1r cognom", "Segon cognom", "Correu electrònic"], *SPLIT]),
    "titled.xlsx": xlsx({"2n": [["Curs 26-27"], [], ["Nom", "Cognoms", "Correu"], *ROWS]}),
    "bare.xlsx": xlsx({"a": [[f"{a} {b}", email] for a, b, email in ROWS], "empty": []}),
}
WORKSHEET = "Identificador,Nom complet,Qualificació,Qualificació màxima\nParticipant1,Núria,,10\n"
REFUSED = {
    "empty": ("alumnes.txt", b"", "cap alumne"),
    "only titles": ("alumnes.csv", b"Nom,Cognoms\n", "cap alumne"),
    "Windows-1252": ("alumnes.txt", "Núria".encode("cp1252"), "UTF-8"),
    "a worksheet in Windows-1252": ("full.csv", WORKSHEET.encode("cp1252"), "UTF-8"),
    "a worksheet in UTF-16": ("full.csv", WORKSHEET.encode("utf-16"), "UTF-8"),
    "stray cells": ("alumnes.txt", b"Anna\nPau;Vila;3", "línia 2"),
    "a long row": ("alumnes.csv", b"Nom,Cognoms\nAnna,Puig,Roca", "línia 2"),
    "a row with no name": ("alumnes.csv", b"Nom,Correu\nAnna,a@x.cat\n,b@x.cat", "línia 3"),
    "a line with no name": ("alumnes.txt", b"Anna Puig\nb@x.cat", "línia 2"),
    "unknown titles": ("alumnes.csv", b"Who,Mail\nAnna Puig,a@x.cat\nPau Vila,p@x.cat", "línia 1"),
    "a word on top": ("alumnes.txt", b"Matriculats\nAnna Puig\nPau Vila", "línia 1"),
    "a heading": ("alumnes.txt", b"Llista de segon\nAnna Puig\nPau Vila", "línia 1"),
    "unknown surnames": ("alumnes.csv", b"Nombre;Ap1;Ap2\nAnna;Puig;Roca", "línia 2"),
    "two sheets": ("alumnes.xlsx", xlsx({"A": [["Anna"]], "B": [["Pau"]]}), "un sol full"),
    "a damaged spreadsheet": ("alumnes.xlsx", b"PK\3\4", "malmès"),
    "another format": ("alumnes.pdf", b"%PDF", "cap alumne"),
    "too large": ("alumnes.txt", b"a" * 6 * 2**20, "límit"),
}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_everyone_a_row(name, term):
    assert term.grade(FILES | {f"alumnes.{name.partition('.')[2]}": LISTS[name]}) == MARKS
    assert [row["correu"] for row in term.notes.values()] == ["", "pvila@x.cat", ""]


def test_a_list_kept_elsewhere_is_remembered(term, tmp_path):
    (tmp_path / "llista").write_bytes(LISTS["typed.txt"])
    assert term.grade(FILES, class_list=tmp_path / "llista") == term.grade() == MARKS


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_list_is_named(case, term):
    name, content, message = REFUSED[case]
    with pytest.raises(ErrorDocuBot) as refusal:
        term.grade(FILES | {name: content})
    assert name in str(refusal.value) and message in str(refusal.value)
    assert not term.out.exists()


def test_a_table_that_is_not_used_is_named_unless_a_student_sent_it(term):
    sent = {moodle("Anna", 1): work(), moodle("Anna", 1, "dades.csv"): b"\xff"}
    assert term.grade(sent | {"2n DAW.xlsx": LISTS["titled.xlsx"]}) == {"Anna": "10;10"}
    assert "2n DAW.xlsx" in term.notices and "dades" not in term.notices


def test_canvas_with_a_column_for_each_name_has_no_test_student(term):
    export = b"LastName,FirstName,ID,Section\n Points Possible,,,\nPuig,Anna,41,A\nStudent,Test,9,A"
    assert term.grade({"c.csv": export, "puiganna_41_90_a.ipynb": work()}) == {"Anna Puig": "10;10"}


@pytest.mark.parametrize(
    ("content", "line"), [(b"Curs 2026-27\nAnna Puig\nPau Mas", 1), (b"Nom\nAnna\nTotal: 1", 3)]
)
def test_a_title_or_a_total_is_no_student(content, line, tmp_path):
    with pytest.raises(ErrorDocuBot, match=f"alumnes.csv, línia {line}"):
        Term(tmp_path).grade({"alumnes.csv": content, "Anna/a.ipynb": work()})
