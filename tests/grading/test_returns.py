"""What goes back to Moodle and Canvas."""

import shutil

import pytest
from grading.classes import Term, moodle, table, work, worksheet
from grading.submissions import rows

from docubot.errors import ErrorDocuBot

PEOPLE = {1: ("Anna Puig", "a@x.cat"), 2: ("Biel Mas", "b@x.cat"), 3: ("Pau Vila", "p@x.cat")}
COMMENTS = "Feedback comments"


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def task(number, sent, **options):
    """A worksheet and its download. `sent` has a student's number, an exercise and its points."""
    base = 10 * (number - 1)
    files = {f"{number}.csv": worksheet({base + n: p for n, p in PEOPLE.items()}, **options)}
    for n, id, points in sent:
        path = moodle(PEOPLE[n][0], base + n, f"{id}.ipynb")
        files[f"t{number}/{path}"] = work(id, points, mark=f"de {base + n}.")
    return files


FIRST = task(1, [(1, "01", 10), (2, "01", 4)], late=[2])
SECOND = task(2, [(1, "02", 7), (2, "02", None), (3, "02", 9)], maximum="100,00")


def test_a_worksheet_is_filled_in_with_its_own_exercise_and_comment(term):
    term.grade(FIRST | SECOND)
    term.type("Biel Mas", "01", 7.5)
    term.type("Biel Mas", "01 comentari", 'a < b \\"')
    term.type("Biel Mas", "Comentari", "De tot el curs")
    term.grade()
    assert term.returned("1.csv") == ["10", "7.5", ""]
    assert term.returned("2.csv") == ["70", "0", "90"]
    assert term.returned("1.csv", COMMENTS) == ["abans", "<p>a &lt; b &#92;&quot;</p>", "abans"]
    assert term.returned("2.csv", COMMENTS) == ["abans"] * 3
    pages = term.feedback("1.zip")
    assert pages.keys() == {1, 2} and "de 1." in pages[1] and "de 11." not in pages[1]
    assert "lliurat tard" in pages[2] and "lliurat tard" not in pages[1]
    assert "a &lt; b" not in term.feedback("2.zip")[12] and "tot el curs" not in pages[2]
    late = [row["alumne"] for row in rows(term.out / "resultats.csv") if row["tard"] == "sí"]
    assert late == ["Biel Mas"]
    assert "1.csv #1: substitueixo el comentari que hi havia: Biel Mas." in term.notices
    assert "2.csv #11: Moodle pot saltar-se un 0; comprova que hi arriba: Biel Mas." in term.notices


def test_a_grade_that_moodle_had_is_named_if_it_changes(term):
    term.grade(task(1, [(1, "01", 10), (2, "01", 4)], graded={1: "10,00", 2: "6,50", 3: "2,00"}))
    assert term.returned("1.csv") == ["10", "4", "2,00"]
    assert "la nota que hi havia: Biel Mas (6,50 → 4)." in term.notices


@pytest.mark.parametrize("resat", ["01", "02"], ids=["one exercise", "each their own"])
def test_a_resit_gets_only_what_was_sent_to_it(resat, term):
    term.grade(FIRST | SECOND | task(3, [(1, "01", 1), (2, resat, 8)]))
    assert term.returned("3.csv") == (["", "8", ""] if resat == "01" else None)
    assert "full «Tasques»" in term.notices
    term.cover("3.csv", "Recuperació")
    term.cover("1.csv", "01")
    term.grade()
    assert term.returned("3.csv") == ["1", "8", ""] and "de 1." not in term.feedback("3.zip")[21]
    assert term.returned("1.csv") == ["10", "8" if resat == "01" else "4", ""]


def test_a_resit_waits_for_a_file_that_could_lower_its_mean(term):
    doubtful = {f"t3/{moodle('Anna Puig', 21)}": work("02", 2, "Biel Mas")}
    term.grade(FIRST | SECOND | task(3, [(1, "01", 10), (3, "01", 6)]) | doubtful)
    term.cover("3.csv", "recuperació")
    term.grade()
    assert term.returned("3.csv") == ["", "", "6"] and "provisionals: Anna Puig" in term.notices
    term.settle("a.ipynb", "Anna Puig")
    term.grade()
    assert term.returned("3.csv") == ["6", "", "6"]


def test_points_typed_before_a_resit_do_not_go_to_it_unseen(term):
    term.grade(FIRST)
    term.type("Biel Mas", "01", 1)
    term.grade(task(3, [(2, "01", 9)]))
    term.cover("3.csv", "recuperació")
    term.grade()
    assert term.returned("3.csv") == ["", "", ""] and "«Canvis»: Biel Mas." in term.notices
    term.put("Canvis", "Biel Mas", "Ho has vist?", "sí")
    term.grade()
    assert term.returned("3.csv") == ["", "1", ""]


def test_a_mistyped_exercise_sends_no_zeros(term):
    term.grade(FIRST)
    term.cover("1.csv", "10")
    term.grade()
    assert term.returned("1.csv") == ["", "", ""]


def test_what_a_task_covers_outlasts_a_new_download_of_its_worksheet(term):
    term.grade(FIRST)
    term.cover("1.csv", "01 02")
    term.grade()
    (term.inbox / "1.csv").rename(term.inbox / "1 (1).csv")
    term.grade()
    assert term.returned("1 (1).csv") == ["5", "2", ""]
    shutil.rmtree(term.inbox / "t1" / moodle("Anna Puig", 1, ""))
    term.grade({"1 (1).csv": worksheet({n: PEOPLE[n] for n in (2, 3)})})  # its first number is gone
    assert term.returned("1 (1).csv") is None and "Ja no trobo 1.csv #1." in term.notices


def test_an_excused_student_whose_grade_stays_in_moodle_is_named(term):
    term.grade(task(1, [(1, "01", 10), (2, "01", 4)], graded={3: "0,00"}))
    term.type("Pau Vila", "01", "EX")
    term.grade()
    assert term.returned("1.csv") == ["10", "4", "0,00"] and "allà: Pau Vila." in term.notices


def test_a_task_that_most_half_finished_waits_to_be_described(term):
    term.grade(task(1, [(1, "01", 10), (1, "02", 10), (2, "01", 10), (3, "01", 10)]))
    assert term.returned("1.csv") is None and "1.csv #1" in term.notices
    assert term.sheet("Tasques")[0]["Exercicis lliurats"] == "01 (3), 02 (1)"
    term.cover("1.csv", "1-2")
    term.grade()
    assert term.returned("1.csv") == ["10", "5", "5"]
    term.put("Exercicis", "01", "Pes", 3)
    term.type("Pau Vila", "02", "EX")
    term.grade()
    assert term.returned("1.csv") == ["10", "7.5", "10"]


def test_untouched_notebooks_do_not_say_what_a_task_covers(term):
    term.grade(task(1, [(n, id, p) for n in PEOPLE for id, p in (("01", 10), ("02", None))]))
    assert term.returned("1.csv") is None


def test_a_provisional_mark_stays_out(term):
    term.grade(FIRST | {"feina.pdf": b"%PDF"})
    assert term.returned("1.csv") == ["10", "", ""] and "provisionals: Biel Mas" in term.notices


def test_a_typed_grade_goes_only_to_a_task_of_the_whole_course(term):
    term.grade(FIRST)
    term.type("Anna Puig", "La teva nota", 8)
    for files, grade in [({}, "8"), (SECOND, "10")]:
        term.grade(files)
        assert term.returned("1.csv")[0] == grade
        assert ("no hi va la teva nota" in term.notices) == (grade == "10")


def test_a_groups_work_goes_to_each_member_under_their_own_number(term):
    groups = {1: "Default group", 2: "Equip Puig", 3: "Equip Puig"}
    files = {
        "g.csv": worksheet(PEOPLE, groups=groups),
        moodle("Equip Puig", 1): work("01", 6, "Biel Mas"),
        "Default group_assignsubmission_file_a.ipynb": work(),
    }
    assert term.grade(files) == {"Anna Puig": "10;10", "Biel Mas": "6;6", "Pau Vila": "6;6"}
    assert term.returned("g.csv") == ["10", "6", "6"]
    assert not term.flags


def test_an_anonymous_task_goes_back_to_moodle_but_into_nobodys_mark(term):
    hidden = table([["Identifier", "Grade", "Maximum grade"], ["Participant 7", "", "10.00"]])
    files = {"1.csv": worksheet(PEOPLE), "a.csv": hidden, moodle("Participant", 7): work("02", 6)}
    assert set(term.grade(files, counted=["2"]).values()) == {";"}
    assert term.returned("a.csv") == ["6"]
    term.settle("Participant_7", "b@x.cat")
    assert term.grade() == {"Anna Puig": ";0", "Biel Mas": "6;6", "Pau Vila": ";0"}
    assert term.returned("a.csv") == ["6"]


EXPORT = [
    ["Student", "ID", "Section", "Exercici 1 (70)", "Repesca de l'exercici 1 (71)", "Final Score"],
    ["    Points Possible", "", "", "20.00", "10.00", "(read only)"],
    ["Vila, Pau", "103", "A", "3.00", "", "70"],
    ["Vila, Pau", "104", "A", "", "", ""],
    ["Mas, Biel", "105", "A", "EX", "", ""],
    ["Student, Test", "999", "A", "", "", ""],
]
CANVAS = {
    "c.csv": table(EXPORT),
    "t1/vilapau_103_90_a.ipynb": work("01", 9),
    "t1/vilapau_LATE_104_91_a.ipynb": work("01", 4),
    "t1/masbiel_105_92_a.ipynb": work("01", 5),
}


def test_a_canvas_gradebook_is_filled_in_and_what_it_had_is_named(term):
    marks = term.grade(CANVAS)
    assert marks == {"Mas, Biel": "5;5", "Vila, Pau (103)": "9;9", "Vila, Pau (104)": "4;4"}
    assert term.returned("c.csv", EXPORT[0][3]) == ["20.00", "18", "8", "EX", ""]
    assert term.returned("c.csv", "DocuBot") == ["10", "9", "4", "5", ""]
    assert term.returned("c.csv", EXPORT[0][4]) == [None] * 5
    assert "l'EX que hi havia, que no és a notes.xlsx: Mas, Biel." in term.notices
    assert "Vila, Pau (103) (3.00 → 18)" in term.notices
    assert "lliurat tard" in term.report("Vila, Pau (104)")
    term.type("Vila, Pau (104)", "01", "ex")
    term.grade()
    assert term.returned("c.csv", EXPORT[0][3])[2] == "EX"


def test_an_ex_in_canvas_is_named_even_if_nothing_came(term):
    term.grade({path: file for path, file in CANVAS.items() if "masbiel" not in path})
    term.cover("Exercici 1 (70)", "01")
    term.grade()
    assert "l'EX que hi havia, que no és a notes.xlsx: Mas, Biel." in term.notices


def test_a_resit_in_canvas_needs_its_download(term):
    term.grade(CANVAS | {"t2/vilapau_103_95_a.ipynb": work("01", 1)})
    term.cover("Repesca", "recuperació")
    with pytest.raises(ErrorDocuBot, match="full «Tasques», cel·la E5: tria la baixada"):
        term.grade()
    term.put("Tasques", "Repesca", "Quina és la seva baixada?", "t2")
    term.grade()
    assert term.returned("c.csv", EXPORT[0][4]) == ["10.00", "1", "", "", ""]
