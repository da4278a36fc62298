"""What counts, what the instructor decides, and what goes back to the platform."""

import csv
import zipfile

import pytest
from grading.classes import Term, moodle, table, work, worksheet
from grading.submissions import contents, rows, write

from docubot.errors import ErrorDocuBot

CLASS = {f"{name}/1.ipynb": work("01", n) for name, n in [("Anna", 10), ("Biel", 4), ("Pau", 8)]}
PEOPLE = {1: ("Anna Puig", "a@x.cat"), 2: ("Biel Mas", "b@x.cat"), 3: ("Pau Vila", "p@x.cat")}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def returned(term, name):
    with (term.out / "retorn" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_one_students_files_do_not_change_what_counts(term):
    extra = {"Anna/2.ipynb": work("02")} | {
        f"{n}/3.ipynb": work("03", None) for n in ("Anna", "Pau")
    }
    assert term.grade(CLASS | extra) == {"Anna": "10;10;10", "Biel": "4;;4", "Pau": "8;;8"}
    assert "L'exercici 02 (començat per 1 de 3) no compta" in term.page().find("section").text
    assert "no compta per a la nota" in term.report("Anna")


def test_the_choice_of_what_counts_is_remembered_and_a_fall_is_flagged(term):
    term.grade(CLASS | {"Anna/2.ipynb": work("02")})
    assert term.grade(counted=["01", "02"])["Pau"] == "8;;4"
    assert term.flags.keys() == {"Biel", "Pau"} and "tenia un 8, i ara un 4" in term.flags["Pau"]
    assert term.grade()["Pau"] == "8;;4"
    assert term.grade(counted=["auto"])["Pau"] == term.grade()["Pau"] == "8;;8"


def test_a_change_in_what_counts_is_announced(term):
    term.grade({"Anna/1.ipynb": work("01"), "Anna/2.ipynb": work("02")})
    assert term.grade(CLASS)["Pau"] == "8;;8" and "Eren: 01 02" in term.page().text


def test_what_is_typed_lasts_and_reaches_the_report(term):
    term.grade(CLASS)
    term.type("Biel", "01", "6.5")
    term.type("Pau", "nota", "0")
    term.type("Pau", "comentari", '=Parlem-ne; <b>"avui"</b>,\n- demà')
    term.type("Anna", "privat", "ha canviat de grup")
    for _ in range(2):
        assert term.grade() == {"Anna": "10;10", "Biel": "6,5;6,5", "Pau": "8;0"}
    assert "Punts posats pel docent. Les comprovacions en donaven 4" in term.report("Biel")
    assert "Nota, posada pel docent" in term.report("Pau")
    assert '\n=Parlem-ne; <b>"avui"</b>,\n- demà' in term.report("Pau").replace("docent", "\n")
    assert term.notes["Pau"]["comentari"].startswith("'=")
    assert term.notes["Anna"]["privat"] and "grup" not in term.report("Anna")
    term.type("Biel", "01", "")
    assert term.grade()["Biel"] == "4;4"


def test_a_newer_hand_in_under_an_override_is_flagged_until_it_is_seen(term):
    term.grade(CLASS)
    term.type("Biel", "01", "6")
    for files in ({"Biel/nou.ipynb": work("01", 9)}, {}):
        assert term.grade(files)["Biel"] == "6;6" and "tindria un 9" in term.flags["Biel"]
    term.type("Biel", "avis", "")
    assert term.grade()["Biel"] == "6;6" and not term.flags


def test_a_spreadsheet_left_open_during_a_regrade_adds_only_what_was_typed(term):
    term.grade(CLASS)
    stale = (term.out / "notes.csv").read_bytes()
    term.grade({"Biel/nou.ipynb": work("01", 9)})
    write(term.out, {"notes.csv": stale})
    term.type("Pau", "01", "7")
    assert term.grade() == {"Anna": "10;10", "Biel": "9;9", "Pau": "7;7"}


def test_decisions_follow_a_student_whose_row_is_renamed(term):
    term.grade({"apuig/1.ipynb": work("01", 4), "bmas/1.ipynb": work(), "xy/1.ipynb": work()})
    term.type("apuig", "01", "5")
    term.type("xy", "nota", "3")
    marks = term.grade({"alumnes.txt": b"Anna Puig apuig@x.cat\nBiel Mas bmas@x.cat\nXavi Ylla"})
    assert marks == {"Anna Puig": "5;5", "Biel Mas": "10;10", "Xavi Ylla": ";", "xy": ";3"}
    term.settle("xy/", "Xavi Ylla")
    assert term.grade() == {"Anna Puig": "5;5", "Biel Mas": "10;10", "Xavi Ylla": "10;3"}


@pytest.mark.parametrize(
    ("column", "text", "message"),
    [("01", "11", "línia 3: «11»"), ("nota", "NP", "«NP»"), ("alumne", "Pau", "fora de lloc")],
)
def test_a_bad_cell_stops_everything(column, text, message, term):
    term.grade(CLASS)
    term.type("Biel", column, text)
    before = contents(term.out)
    with pytest.raises(ErrorDocuBot, match=message):
        term.grade()
    assert contents(term.out) == before


@pytest.mark.parametrize("name", ["index.html", "notes.csv"])
def test_somebody_elses_file_is_not_replaced(name, term):
    write(term.out, {name: b"<h1>El llibre</h1>"})
    with pytest.raises(ErrorDocuBot, match="no és meu"):
        term.grade(CLASS)
    assert contents(term.out) == {name: b"<h1>El llibre</h1>"}


def test_the_class_page_names_who_needs_help_and_links_to_their_code(term):
    term.grade(CLASS | {"Biel/1.ipynb": work("01", 4, code="EINA_LLISTAR_PROJECTES = '<b>'")})
    helped, failed = term.page()("section")[:2]
    assert [a.text for a in helped("a")] == ["Biel", "Exercici 01"]
    assert [a.text for a in failed.select(".names a")] == ["Biel", "Pau"]
    path, _, anchor = failed.select_one(".names a")["href"].partition("#")
    assert "EINA_LLISTAR_PROJECTES = '<b>'" in term.page(path).find(id=anchor).text


def test_equal_answers_are_flagged_only_where_that_is_unusual(term):
    def answer(variable, n, extra=""):
        code = f"def missatge_error({variable}, d):\n{extra}    return {variable} * {n}"
        return work("02", code=code)

    files = {f"{name}/1.ipynb": answer("x", 1) for name in "ABCDEF"}
    assert set(term.grade(files).values()) == {"10;10"} and not term.page().select(".same")
    files = {f"{name}/1.ipynb": answer("x", n) for n, name in enumerate("ABCDE")}
    files["F/1.ipynb"] = answer("nom", 1, '    """Meu."""  # de debò\n')
    assert set(term.grade(files).values()) == {"10;10"}
    assert [a.text for a in term.page().select(".same a")] == ["B", "F"]
    assert "mateix codi" not in term.report("F")


def test_a_moodle_worksheet_is_filled_in_with_its_own_exercise(term):
    second = {n + 10: person for n, person in PEOPLE.items()}
    files = {"1.csv": worksheet(PEOPLE, late=[2]), "2.csv": worksheet(second, "100,00")}
    for n, id, points in [
        (1, "01", 10),
        (2, "01", 4),
        (11, "02", 7),
        (12, "02", None),
        (13, "02", 9),
    ]:
        files[f"t{id}/{moodle((PEOPLE | second)[n][0], n)}"] = work(id, points, mark=f"de {n}.")
    term.grade(files)
    term.type("Biel Mas", "01", "7,5")
    term.type("Biel Mas", "comentari", 'a < b \\"')
    term.grade()
    first = returned(term, "1.csv")
    assert [row["Grade"] for row in first] == ["10", "7.5", ""]
    assert [row["Grade"] for row in returned(term, "2.csv")] == ["70", "0", "90"]
    comments = [row["Feedback comments"] for row in first]
    assert comments == ["abans", "<p>a &lt; b &#92;&quot;</p>", "abans"]
    with zipfile.ZipFile(term.out / "retorn/1.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
    assert pages.keys() == {"1", "2"} and "de 1." in pages["1"] and "de 11." not in pages["1"]
    assert "lliurat tard" in pages["2"] and "lliurat tard" not in pages["1"]
    assert [r["alumne"] for r in rows(term.out / "resultats.csv") if r["tard"] == "sí"] == [
        "Biel Mas"
    ]


def test_a_groups_work_goes_to_each_member_under_their_own_number(term):
    groups = {1: "Default group", 2: "Equip Puig", 3: "Equip Puig"}
    files = {
        "g.csv": worksheet(PEOPLE, groups=groups),
        moodle("Equip Puig", 1): work("01", 6, "Biel Mas"),
        "Default group_assignsubmission_file_a.ipynb": work(),
    }
    assert term.grade(files) == {"Anna Puig": "10;10", "Biel Mas": "6;6", "Pau Vila": "6;6"}
    assert [row["Grade"] for row in returned(term, "g.csv")] == ["10", "6", "6"]
    assert not term.flags


def test_an_anonymous_task_goes_back_to_moodle_but_into_nobodys_mark(term):
    hidden = table([["Identifier", "Grade", "Maximum grade"], ["Participant 7", "", "10.00"]])
    files = {"1.csv": worksheet(PEOPLE), "a.csv": hidden, moodle("Participant", 7): work("02", 6)}
    assert set(term.grade(files, counted=["2"]).values()) == {";"}
    assert returned(term, "a.csv")[0]["Grade"] == "6"
    term.settle("Participant_7", "b@x.cat")
    assert term.grade() == {"Anna Puig": ";0", "Biel Mas": "6;6", "Pau Vila": ";0"}
    assert returned(term, "a.csv")[0]["Grade"] == "6"


def test_a_canvas_gradebook_is_filled_in(term):
    export = [
        [
            "Student",
            "ID",
            "SIS Login ID",
            "Section",
            "Exercici 1 (70)",
            "Examen (71)",
            "Final Score",
        ],
        ["    Points Possible", "", "", "", "20.00", "10.00", "(read only)"],
        ["Vila, Pau", "103", "pv1", "A", "", "7.00", "70"],
        ["Vila, Pau", "104", "pv2", "A", "", "", ""],
        ["Mas, Biel", "105", "bm", "A", "EX", "", ""],
        ["Student, Test", "999", "f00", "A", "", "", ""],
    ]
    files = {"vilapau_103_90_a.ipynb": work("01", 9), "vilapau_LATE_104_91_a.ipynb": work("01", 4)}
    marks = term.grade(files | {"c.csv": table(export)})
    assert marks == {"Mas, Biel": ";0", "Vila, Pau (103)": "9;9", "Vila, Pau (104)": "4;4"}
    found = returned(term, "c.csv")
    assert list(found[0]) == [*export[0][:5], "DocuBot"]
    cells = [list(row.values())[4:] for row in found]
    assert cells == [["20.00", "10"], ["18", "9"], ["8", "4"], ["EX", ""], ["", ""]]
    assert "lliurat tard" in term.report("Vila, Pau (104)")


def test_a_typed_nota_that_stops_reaching_a_worksheet_is_announced(term):
    term.grade({"1.csv": worksheet({1: ("Anna", "a@x.cat")}), f"t1/{moodle('Anna', 1)}": work()})
    term.type("Anna", "nota", "8")
    for files, grade in [({}, "8"), ({f"t2/{moodle('Anna', 2)}": work("02")}, "10")]:
        term.grade(files)
        assert f",{grade},10.00," in (term.out / "retorn/1.csv").read_text("utf-8")
        assert ("Anna: la teva nota" in term.page().text) == (grade == "10")


def test_nothing_is_pending_when_nothing_counts(term):
    term.grade({"Anna/a.ipynb": work(), "Pau/a.ipynb": work("02"), "Nil/a.ipynb": work("03")})
    assert "Pendent" not in term.report("Anna") and "no compta" in term.report("Anna")
