"""What counts, what has changed since the last run, and what the class page says."""

import pytest
from grading.classes import CLASS, Term, work
from grading.submissions import code_cell, contents, write

from docubot.errors import ErrorDocuBot


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def test_one_students_files_do_not_change_what_counts(term):
    extra = {"Anna/2.ipynb": work("02")} | {
        f"{n}/3.ipynb": work("03", None) for n in ("Anna", "Pau")
    }
    assert term.grade(CLASS | extra) == {"Anna": "10;10;10", "Biel": "4;;4", "Pau": "8;;8"}
    assert "L'exercici 02 (començat per 1 de 3) no compta" in term.page().find("section").text
    assert "no compta per a la nota" in term.report("Anna")


def test_the_choice_of_what_counts_is_remembered(term):
    term.grade(CLASS | {"Anna/2.ipynb": work("02")})
    assert term.grade(counted=["01", "02"])["Pau"] == term.grade()["Pau"] == "8;;4"
    assert [row["Ha de comptar?"] for row in term.sheet("Exercicis")[:3]] == ["sí", "sí", "no"]
    assert term.grade(counted=["auto"])["Pau"] == term.grade()["Pau"] == "8;;8"


def test_a_grade_that_falls_because_more_counts_is_flagged_until_it_is_seen(term):
    term.grade(CLASS)
    for files in ({"Anna/2.ipynb": work("02"), "Biel/2.ipynb": work("02", 2)}, {}):
        assert term.grade(files) == {"Anna": "10;10;10", "Biel": "4;2;3", "Pau": "8;;4"}
        assert term.flags.keys() == {"Biel", "Pau"}
    assert term.flags["Pau"] == "Tindria un 8 amb els exercicis que comptaven (01), i ara té un 4."
    term.put("Canvis", "Biel", "Ho has vist?", "sí")
    for files in ({"Pau/2.ipynb": work("02", 8), "Nil/1.ipynb": work()}, {}):
        assert term.grade(files)["Nil"] == "10;;5" and not term.flags


def test_a_fallen_mark_is_flagged_until_it_is_seen(term):
    term.grade(CLASS)
    for files in ({"Pau/1.ipynb": work("01", 3)}, {}):
        assert term.grade(files)["Pau"] == "3;3"
        assert term.flags == {"Pau": "L'exercici 01 tenia un 8, i ara un 3."}
    term.put("Canvis", "Pau", "Ho has vist?", "sí")
    assert term.grade()["Pau"] == "3;3" and not term.flags
    term.grade({"Pau/1.ipynb": work("01", 1)})
    assert "ara un 1" in term.flags["Pau"]


def test_a_grade_completed_with_typed_points_is_not_called_blank(term):
    term.grade(CLASS | {"Anna/2.ipynb": work("02"), "Pau/2.pdf": b"%PDF"}, counted=["1-2"])
    term.type("Pau", "02", 6.75)
    assert term.grade()["Pau"] == "8;6,75;7,38"
    assert "blanc" not in term.flags["Pau"] and "provisional" not in term.flags["Pau"]


def test_a_newer_hand_in_under_typed_points_is_flagged_until_it_is_seen(term):
    term.grade(CLASS)
    term.type("Biel", "01", 6)
    for files in ({"Biel/nou.ipynb": work("01", 9)}, {}):
        assert term.grade(files)["Biel"] == "6;6" and "tindria un 9" in term.flags["Biel"]
    term.put("Canvis", "Biel", "Ho has vist?", "sí")
    assert term.grade()["Biel"] == "6;6" and not term.flags


FIFTY = {"cells": [code_cell("def doble(n): ..."), code_cell('comprovar("50")')]}


def test_an_exercise_that_this_installation_lacks_is_not_dropped(term):
    files = CLASS | {"Anna/50.ipynb": FIFTY, "Biel/50.ipynb": FIFTY}
    with pytest.raises(ErrorDocuBot, match="L'exercici 50 compta"):
        term.grade(files)
    assert term.grade(counted=["01"])["Pau"] == term.grade()["Pau"] == "8;8"
    assert "L'exercici 50 (començat per 2 de 3) no compta" in term.notices


def test_a_stray_file_leaves_marks_provisional_and_hides_nobody_who_needs_help(term):
    marks = term.grade(CLASS | {"feina.pdf": b"%PDF"})
    assert marks == {"Anna": "10;10", "Biel": ";", "Pau": ";"}
    assert [row["provisional"] for row in term.notes.values()] == ["", "4", "8"]
    assert [row["Nota"] for row in term.sheet("Notes")] == [10, 4, 8]
    assert term.page().select("dd")[1].text == "7,33 provisional"
    helped = term.page().find("h2", string="Qui necessita ajuda").parent
    assert [a.text for a in helped("a")] == ["Biel", "Exercici 01"] and "4 ?" in helped.text
    assert "Nota provisional" in term.report("Biel") and "provisional" not in term.report("Anna")


def test_work_that_may_be_in_an_unassigned_file_is_not_called_missing_outright(term):
    term.grade(CLASS | {"Nil": None, "Untitled.ipynb": work()}, counted=["1-2"])
    assert "No ha lliurat: 01 ?, 02" in term.page().text


@pytest.mark.parametrize("name", ["index.html", "notes.csv", "notes.xlsx"])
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


ANSWERS = [
    'return f"No hi ha cap projecte {nom}. Tens aquests: {sorted(d)}."',
    'return "Projecte desconegut: " + nom + ". Prova amb " + ", ".join(d)',
    'if not d:\n        return "Encara no en tens cap"\n    return "No trobo %s" % nom',
    'parts = [nom, "no existeix"]\n    parts.extend(d)\n    return " ".join(parts)',
    'return "Error amb {}: tria entre {}".format(nom, " o ".join(d))',
]


def answering(bodies):
    code = [f"def missatge_error(nom, d):\n    {body}" for body in bodies]
    return {f"{name}/1.ipynb": work("02", code=c) for name, c in zip("ABCDEF", code, strict=True)}


@pytest.mark.parametrize(
    "copy",
    [
        f'"""Meu."""  # de debò\n    {ANSWERS[1]}'.replace("nom", "x"),
        f"pass\n    {ANSWERS[1]}",
        ANSWERS[1].replace(". Prova", " prova"),
        f"{ANSWERS[1]}\n    d = d",
    ],
    ids=["names and comments", "pass", "a full stop", "dead code"],
)
def test_a_disguised_copy_is_flagged(copy, term):
    assert set(term.grade(answering([*ANSWERS, copy])).values()) == {"10;10"}
    assert [a.text for a in term.page().select(".same a")] == ["B", "F"]
    assert "mateix codi" not in term.report("F")


def test_equal_answers_are_not_flagged_where_that_is_usual(term):
    term.grade(answering([ANSWERS[0]] * 4 + [ANSWERS[1]] * 2))
    assert not term.page().select(".same")


def test_nothing_is_pending_when_nothing_counts(term):
    term.grade({"Anna/a.ipynb": work(), "Pau/a.ipynb": work("02"), "Nil/a.ipynb": work("03")})
    assert "provisional" not in term.report("Anna") and "no compta" in term.report("Anna")
