"""Who each file belongs to, and what happens when that is not certain."""

import unicodedata

import pytest
from grading.classes import Term, moodle, table, work, worksheet
from grading.submissions import rows, zipped

from docubot.errors import ErrorDocuBot

ONE, TWO, PDF = work("01"), work("02"), b"%PDF"
BOTH = {"Anna": "10;10;10", "Pau": "10;10;10"}
ATTEMPT = "attempt_2027-01-15-10-21-07"


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def signed(name, id="01", points=10):
    return work(id, points, name)


def everyone(path, sign=False):
    """Anna and Pau, each with two exercises at this path."""
    return {
        path.format(name=name, id=id, n=n): signed(name * sign, id)
        for n, name in enumerate(BOTH, 11)
        for id in ("01", "02")
    }


LAYOUTS = {
    "folders": (everyone("{name}/{id}.ipynb") | {"Quim": None}, BOTH | {"Quim": ";;0"}),
    "folders with subfolders": (everyone("{name}/feina {id}/a.ipynb"), BOTH),
    "a wrapper": (everyone("2n DAW/{name}/{id}.ipynb"), BOTH),
    "a folder per exercise": (everyone("Exercici {id}/{name}/a.ipynb"), BOTH),
    "groups": (everyone("Grup {n}/{name}/{id}.ipynb"), BOTH),
    "groups by any name": (everyone("G{n}/{name}/{id}.ipynb", sign=True), BOTH),
    "classroom": (everyone("Tasca {id}/quadern ({n}).ipynb", sign=True), BOTH),
    "classroom, by any name": (
        everyone("Eines/{id} ({n}).ipynb", sign=True) | {"Eines/x.ipynb": signed("Nil")},
        BOTH | {"Nil": "10;;5"},
    ),
    "any folders at all, with a list": (
        everyone("1r/blau {n}/{name}/{id}.ipynb") | {"alumnes.txt": b"Anna\nPau"},
        BOTH,
    ),
    "logins, with a list": (
        everyone("u{n}/{id}.ipynb", sign=True) | {"alumnes.txt": b"Anna\nPau"},
        BOTH,
    ),
    "moodle": (everyone("t{id}/{name}_{n}{id}_assignsubmission_file_/a.ipynb"), BOTH),
    "moodle, flat": (everyone("{name}_{n}_assignsubmission_file_{id}_2_b.ipynb"), BOTH),
    "one folder": ({"Anna/a.ipynb": ONE, "Anna/b.ipynb": TWO}, {"Anna": "10;10;10"}),
    "a zip each": (
        {f"{name}.zip": zipped({"a.ipynb": ONE, "x/b.ipynb": TWO}) for name in BOTH},
        BOTH,
    ),
    "dates in loose names": (
        {"copia_2027_01_15.ipynb": signed("Anna"), "ex_1_2027_pau.ipynb": signed("Pau")},
        {"Anna": "10;10", "Pau": "10;10"},
    ),
    "canvas": (
        {"vilapau_103_9004_a.ipynb": ONE, "vilapau_LATE_104_9005_a-1.ipynb": work("01", 4)},
        {"vilapau (103)": "10;10", "vilapau (104)": "4;4"},
    ),
    "canvas, and a second try in a folder": (
        {"puiganna_1_90_a.ipynb": signed("Anna Puig", "01", 2), "Anna Puig/a.ipynb": ONE},
        {"puiganna": "10;10"},
    ),
    "a worksheet in a folder, and a student's own table": (
        {
            "fulls/1.csv": worksheet({1: ("Anna", "a@x.cat")}),
            moodle("Anna", 1): ONE,
            moodle("Anna", 1, "dades.csv"): b"Nom,Cognoms,Correu\nX,Y,x@y.cat",
        },
        {"Anna": "10;10"},
    ),
    "blackboard": (
        {
            f"Tasca 1_a_puig_{ATTEMPT}.txt": b"Name: Anna Puig (a_puig)\r\nAssignment: Tasca 1",
            f"Tasca 1_a_puig_{ATTEMPT}_x.ipynb": signed("Anna Puig"),
            f"Tasca 1_b_puig_{ATTEMPT}.txt": b"Name: Biel Puig (b_puig)\r\n",
            f"Tasca 1_b_puig_{ATTEMPT}_x.ipynb": work("01", 4),
            f"Tasca 1_cvila_{ATTEMPT}_x.ipynb": ONE,
        },
        {"Anna Puig": "10;10", "Biel Puig": "4;4", "cvila": "10;10"},
    ),
    "anonymous": (
        {
            moodle("Participant", 7): signed("Anna"),
            moodle("Participant", 8): signed("Pau", "01", 4),
        },
        {"Participant 7": "10;10", "Participant 8": "4;4"},
    ),
    "namesakes in two groups": (
        {"Grup A/Pau/a.ipynb": ONE, "Grup B/Pau/a.ipynb": work("01", 4)},
        {"Pau (1)": "10;10", "Pau (2)": "4;4"},
    ),
    "spellings of one name": (
        {
            "a.ipynb": signed("Gal·la Martí"),
            "b.ipynb": signed(unicodedata.normalize("NFD", " GAL.LA MARTÍ"), "02"),
            "c.ipynb": signed("Marti, Galla", "03"),
        },
        {"Gal·la Martí": "10;10;10;10"},
    ),
    "logins, apostrophes, environments and stray files": (
        {
            "apuig/a.ipynb": signed("Anna Puig"),
            "apuig/entorn/lib/x.zip": b"",
            "apuig/venv/pyvenv.cfg": b"",
            "apuig/venv/lib/a.ipynb": TWO,
            "apuig/.ipynb_checkpoints/a.ipynb": TWO,
            "apuig/anteriors/exercises/01_a-1.ipynb": b"{",
            "apuig/foto.png": b"\x89PNG",
            "Pol DAlòs/a.ipynb": signed("Pol D'Alòs"),
            "__MACOSX/apuig/._a.ipynb": b"\0",
            "rebut.txt": b"Rebut",
            "dades.csv": b"nom,correu\nx,x@y.cat",
        },
        {"apuig": "10;10", "Pol DAlòs": "10;10"},
    ),
    "a second try, by e-mail, in a resit or as a second file": (
        {
            f"t1/{moodle('Anna Puig', 1)}": signed("Anna Puig", "01", 2),
            f"t1/{moodle('Pau Vila', 2)}": signed("Pau Vila", "01", 3),
            f"repesca/{moodle('Pau Vila', 9)}": signed("Pau Vila", "01", 8),
            "correu/arreglat.ipynb": signed("anna puig", "01", 9),
            "a.ipynb": signed("Nil Bo", "01", 7),
            "a (1).ipynb": signed("Nil Bo", "01", 4),
        },
        {"Anna Puig": "9;9", "Nil Bo": "7;7", "Pau Vila": "8;8"},
    ),
    "namesakes who sign differently every week": (
        {
            f"t1/{moodle('Pau Vila', 1)}": signed("Pau Vila Roca"),
            f"t1/{moodle('Pau Vila', 2)}": signed("Pau Vila Mas", "01", 2),
            f"t2/{moodle('Pau Vila', 8)}": signed("Pau Vila Mas", "02", 4),
            f"t2/{moodle('Pau Vila', 9)}": signed("Pau Vila Roca", "02"),
        },
        {"Pau Vila (1)": "10;10;10", "Pau Vila (2)": "2;4;3"},
    ),
}


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_that_leave_no_doubt(layout, packed, term):
    files, expected = LAYOUTS[layout]
    marks = term.grade({"a.zip": zipped(files)}, "a.zip") if packed else term.grade(files)
    assert (marks, term.unassigned, term.flags) == (expected, [], {})


def test_swapped_surnames_are_two_students(term):
    files = {
        f"t1/{moodle('Laia Garcia Martí', 1)}": ONE,
        f"t2/{moodle('Laia Martí Garcia', 2)}": TWO,
    }
    marks = term.grade(files, counted=["1-2"])
    assert marks == {"Laia Garcia Martí": "10;;5", "Laia Martí Garcia": ";10;5"}


def test_namesakes_who_each_hand_in_one_week_are_settled_once(term):
    files = {
        f"t1/{moodle('Pau Vila', 1)}": work("01", 10, "Pau Vila Roca", "d'en Roca"),
        f"t2/{moodle('Pau Vila', 9)}": work("02", 10, "Pau Vila Mas", "d'en Mas"),
    }
    assert term.grade(files, counted=["1-2"]) == {"Pau Vila": "10;;"}
    assert len(term.unassigned) == 1 and "d'en Mas" not in term.report("Pau Vila")
    term.settle("Pau Vila_9", "Pau Vila Mas")
    assert term.grade() == term.grade() == {"Pau Vila": "10;;5", "Pau Vila Mas": ";10;5"}


@pytest.mark.parametrize("path", ["{}/{}.ipynb", "{}_7_assignsubmission_file/{}.ipynb"])
def test_a_classmates_file_is_in_nobodys_report(path, term):
    files = {
        path.format("Anna Puig", "a"): signed("Anna Puig"),
        path.format("Biel Mas", "b").replace("7", "8"): signed("Biel Mas", "01", 3),
        path.format("Biel Mas", "a").replace("7", "8"): signed("Anna Puig"),
    }
    assert term.grade(files) == {"Anna Puig": "10;10", "Biel Mas": ";"}
    assert [term.report(name).count("a.ipynb") for name in ("Anna Puig", "Biel Mas")] == [1, 0]
    term.settle("a.ipynb", "ningú")
    assert term.grade() == {"Anna Puig": "10;10", "Biel Mas": "3;3"}


def test_a_copy_in_a_login_folder_does_not_reach_its_author(term):
    files = {"apuig/a.ipynb": signed("Anna Puig"), "bmas/b.ipynb": signed("Biel Mas", "01", 3)}
    marks = term.grade(files | {"bmas/copia.ipynb": signed("Anna Puig")})
    assert marks == {"apuig": "10;10", "Biel Mas": ";"} and "copia" not in term.report("apuig")
    assert term.unassigned == ["bmas/b.ipynb", "bmas/copia.ipynb"]


def test_an_unsigned_file_leaves_open_only_the_marks_that_it_could_raise(term):
    files = {f"{name}.ipynb": signed(name, "01", n) for name, n in [("Anna", 9), ("Pau", 3)]}
    assert term.grade(files | {"Untitled.ipynb": work("01", 6)}) == {"Anna": "9;9", "Pau": ";"}
    assert term.flags.keys() == {"Pau"}
    term.settle("Untitled", "pau")
    assert term.grade()["Pau"] == "6;6"
    assert term.grade({"Untitled.ipynb": work("01", 8)})["Pau"] == ";"  # another file, same name


@pytest.mark.parametrize("slip", ["Núira Solà", "Núria Solà Vila", "Solà Núria", "Núria"])
def test_a_signature_that_is_only_close_is_asked_about(slip, term):
    files = {"a.ipynb": signed("Núria Solà", "01", 4), "b.ipynb": signed("Núria Solà", "02")}
    assert term.grade(files | {"c.ipynb": signed(slip)}) == {"Núria Solà": ";10;"}
    term.settle("c.ipynb", "Núria Solà")
    assert term.grade() == {"Núria Solà": "10;10;10"}


def test_settling_one_file_says_nothing_of_the_next_with_that_signature(term):
    term.grade({"alumnes.txt": b"Pau Vila\nPau Mas", "a.ipynb": signed("Pau")}, counted=["1-2"])
    term.settle("a.ipynb", "Pau Vila")
    marks = term.grade({"b.ipynb": work("02", 9, "Pau", "d'en Mas")})
    assert (marks, term.unassigned) == ({"Pau Mas": ";;", "Pau Vila": "10;;"}, ["b.ipynb"])
    assert "d'en Mas" not in term.report("Pau Vila")


def test_a_row_added_by_hand_settles_a_whole_folder(term):
    term.grade(everyone("{name}/{id}.ipynb") | {"vells/a.ipynb": ONE})
    term.settle("vells/", "ningú")
    assert term.grade() == BOTH


CANVAS = table(
    [["Student", "ID", "Section"], ["Puig, Anna", "1", "A"], ["Vila, Pau", "12345", "A"]]
)


@pytest.mark.parametrize("name", ["anon_12345", "LATE_anon_aB3xZ", "grup1_12345", "grup_1_12345"])
def test_canvas_groups_and_anonymous_files_are_asked_about(name, term):
    marks = term.grade({"c.csv": CANVAS, f"{name}_900_a.ipynb": ONE}, counted=["1"])
    assert set(marks.values()) == {";"}
    [label] = term.unassigned
    term.settle(label, "Puig, Anna + Vila, Pau")
    assert set(term.grade().values()) == {"10;10"}


def two_weeks(before, after):
    files = {}
    for id, pupil, n in (("01", before, 1), ("02", after, 11)):
        files[f"{id}.csv"] = worksheet({n: pupil, n + 1: ("Anna Puig", "a@x.cat")})
        files[f"t{id}/{moodle(pupil[0], n)}"] = work(id)
        files[f"t{id}/{moodle('Anna Puig', n + 1)}"] = work(id)
    return files


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Joana Bo", {"Joana Bo": "7;10;8,5"}),
        ("ningú", {"Joan Bosc": "7;;3,5", "Joana Bo": ";10;5"}),
    ],
)
def test_one_student_leaves_the_lists_as_another_appears(answer, expected, term):
    marks = term.grade(two_weeks(("Joan Bosc", "jb@x.cat"), ("Joana Bo", "joana@x.cat")))
    assert marks == {"Anna Puig": "10;10;10", "Joan Bosc": "10;;", "Joana Bo": ";10;"}
    assert (term.unassigned, hints(term)) == (["Joan Bosc = ?"], ["Joana Bo"])
    term.type("Joan Bosc", "01", 7)
    term.settle("Joan Bosc", answer)
    assert term.grade() == term.grade() == {"Anna Puig": "10;10;10", **expected}
    assert not term.unassigned and term.returned("01.csv") == ["7", "10"]


def test_a_name_changed_in_ones_own_list_is_settled_once(term):
    files = {f"{id}.ipynb": signed("Joan Bosc", id) for id in ("01", "02")}
    term.grade(files | {"alumnes.txt": b"Joan Bosc"})
    term.grade({"alumnes.txt": b"Marta Gil"})
    term.settle("Joan Bosc = ?", "Marta Gil")
    assert term.grade() == term.grade() == {"Marta Gil": "10;10;10"}


def test_a_folder_that_may_hold_several_students_is_no_ones_mark(term):
    files = {f"{path}/a.ipynb": ONE for path in ("1r/Anna", "1r/Pau", "2n/Eva", "2n/Nil")}
    assert (term.grade(files), term.unassigned) == ({}, sorted(files))


def test_a_pdf_stands_only_for_its_own_download(term):
    files = everyone("t{id}/{name}_{n}{id}_assignsubmission_file/a.ipynb")
    term.grade(files | {"t1.zip": zipped({moodle("Quim", 5, "a.pdf"): PDF, moodle("Pau", 6): ONE})})
    states = [r["estat"] for r in rows(term.out / "resultats.csv") if r["alumne"] == "Quim"]
    assert states == ["illegible", "no_lliurat"] and "PDF" in term.flags["Quim"]


def test_a_stranger_could_only_be_someone_who_is_not_in_the_download(term):
    files = {"alumnes.txt": b"Anna Puig\nJosep Vila", moodle("Anna Puig", 1): work("01", 4)}
    marks = term.grade(files | {moodle("Pep Vila", 2): ONE})
    assert marks == {"Anna Puig": "4;4", "Josep Vila": ";"}
    term.settle("Pep Vila_2", "Josep Vial")
    with pytest.raises(ErrorDocuBot, match="full «Preguntes», cel·la D4: «Josep Vial» no és"):
        term.grade()


def test_worksheets_tell_namesakes_apart(term):
    one, other = ("Marc Puig", "a@x.cat"), ("Marc Puig", "b@x.cat")
    files = {"1.csv": worksheet({1: one, 2: other}), "2.csv": worksheet({8: other, 9: one})}
    for n, id, points in [(1, "01", 10), (2, "01", 2), (8, "02", 4), (9, "02", 8)]:
        files[f"t{id}/{moodle('Marc Puig', n)}"] = signed("Marc Puig", id, points)
    assert term.grade(files) == {"Marc Puig (a@x.cat)": "10;8;9", "Marc Puig (b@x.cat)": "2;4;3"}
    assert [row["participant"] for row in term.notes.values()] == ["1 9", "2 8"]
    (term.inbox / "2.csv").unlink()
    assert set(term.grade().values()) == {"10;;", "2;;"}


def test_only_its_own_worksheet_is_taken_from_beside_a_zip(term):
    files = {
        "a.zip": zipped({moodle("Anna", 1): ONE}),
        "a.csv": worksheet({1: ("Anna", "a@x.cat"), 2: ("Pau", "p@x.cat")}),
        "un altre curs.csv": worksheet({7: ("Anna", "a@x.cat"), 8: ("Nil", "n@x.cat")}),
    }
    assert term.grade(files, "a.zip", counted=["1"]) == {"Anna": "10;10", "Pau": ";0"}


FAMILY = {"alumnes.txt": "Anna Puig Soler\nBernat Puig Soler\nCarla d'Alòs Roig".encode()}


def hints(term):
    return [row["Potser"] for row in term.sheet("Preguntes")]


@pytest.mark.parametrize("folder", ["Tasca 1/", moodle("Anna Puig Soler", 1, "")])
@pytest.mark.parametrize(
    "name", ["Bernat Puig Soler - 01", "ex1_bernat_puig", "Puig Soler, Bernat"]
)
def test_a_file_named_after_a_classmate_is_asked_about(folder, name, term):
    own = {f"{folder}Anna Puig Soler - 01.ipynb": signed("Anna Puig Soler", "01", 4)}
    marks = term.grade(FAMILY | own | {f"{folder}{name}.ipynb": signed("Anna Puig Soler")})
    assert list(marks.values()) == [";", ";", ";0"]
    assert hints(term) == ["Anna Puig Soler / Bernat Puig Soler"]


@pytest.mark.parametrize("name", ["Anna Puig Soler (1).ipynb", "Anna Puig - exercici.pdf"])
def test_an_unreadable_second_try_blanks_the_mark_of_whoever_it_names(name, term, capsys):
    files = {f"{n}.ipynb": signed(f"{n} Puig Soler", "01", 5) for n in ("Anna", "Bernat")}
    assert list(term.grade(FAMILY | files | {name: PDF}).values()) == [";", "5;5", ";0"]
    assert hints(term) == ["Anna Puig Soler"] and "01 (2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "hint", "blank"), [("Carla Alos", "Carla d'Alòs Roig", 1), ("Joana Bosc", "", 3)]
)
def test_a_hint_is_a_name_on_the_list(name, hint, blank, term):
    term.grade(FAMILY | {"a.ipynb": signed(name)}, counted=["01"])
    assert (hints(term), len(term.flags)) == ([hint], blank)


def test_joining_downloads_by_name_alone_is_announced(term):
    term.grade({f"t1/{moodle('Marc Puig Serra', 1)}": signed("Marc Puig")})
    assert "només pel nom" not in term.page().text
    term.grade({f"t2/{moodle('Marc Puig Serra', 9)}": signed("Marc Puig Serra (grup B)", "02")})
    assert "només pel nom" in term.page().text
    term.grade({"alumnes.txt": b"Marc Puig Serra"})
    assert "només pel nom" not in term.page().text


@pytest.mark.parametrize(
    "folder", ["Assignment", "Ejercicio", "Tarea", "Entrega", "Práctica", "Group", "Grupo", "Clase"]
)
def test_folders_in_english_and_spanish(folder, term):
    assert term.grade(everyone(folder + " {n}/{name}/{id}.ipynb")) == BOTH


def test_a_pdf_names_its_exercise_in_spanish(term):
    marks = term.grade(everyone("{name}/{id}.ipynb") | {"Quim/Ejercicio 2.pdf": PDF})
    states = [r["estat"] for r in rows(term.out / "resultats.csv") if r["alumne"] == "Quim"]
    assert (marks["Quim"], states) == (";;", ["no_lliurat", "illegible"])
