"""A seed changes the cases, and never the mark of a right answer."""

from itertools import cycle

import pytest
from answers import SOLUTION, Answer, Case, answers_to, namespace

from docubot.classroom import marking
from docubot.classroom.catalog import exercises
from docubot.classroom.checks import cases, check
from docubot.classroom.marking import mark
from docubot.classroom.report import as_text

SEEDS = 50


@pytest.mark.slow
@pytest.mark.parametrize("id", exercises())
def test_right_answers_get_full_marks_under_any_seed(id, monkeypatch):
    """The solution and the right answers take turns, to keep it quick."""
    answers = [SOLUTION, *answers_to(id).RIGHT]
    notebooks = {answer.name: namespace(Case(id, answer)) for answer in answers}
    for seed, name in zip(range(SEEDS), cycle(notebooks)):
        monkeypatch.setattr(marking, "PUBLIC_SEED", f"seed {seed}")
        result = mark(id, notebooks[name])
        assert result["points"] == 10, f"{name}, seed {seed}\n{as_text(result)}"


def test_an_answer_fitted_to_the_public_cases_fails_a_private_one_and_shows_it():
    fitted = """
correcta = autoritzar_consulta

def autoritzar_consulta(sessio, arguments, buscar):
    if sessio["usuari"] is None or learnt(sessio["usuari"]):
        return correcta(sessio, arguments, buscar)
    return {"estat": "no_trobat", "missatge": "No"}
"""
    names = namespace(Case("05", Answer("fitted", fitted)))
    public = set()
    names["learnt"] = lambda user: public.add(user) or True
    mark("05", names)
    names["learnt"] = lambda user: user in public
    assert mark("05", names)["points"] == 10
    result = mark("05", names, seed="private")
    assert result["points"] == 0
    assert result == mark("05", names, seed="private")
    assert "l'usuari `" in as_text(result)
    assert not any(user in as_text(result) for user in public)


def runs_of(body, monkeypatch):
    """What `body` gives on each run of a check of one's own."""
    runs = []

    def test_own(student):
        runs.append(body(student))

    monkeypatch.setattr(marking, "load_checks", lambda _: (check(10, "Own")(test_own),))
    assert mark("01", {}, seed="private")["points"] == 10
    return runs


def test_a_seed_gives_the_same_cases_in_every_process_and_version(monkeypatch):
    def draw(student):
        return cases.name(student.random), "".join(cases.shuffled(student.random, "abcd"))

    assert runs_of(draw, monkeypatch) == [("Sumerix", "dacb"), ("Bolubex", "dcab")]


def test_no_word_comes_twice_in_a_run(monkeypatch):
    for words in runs_of(lambda s: [cases.word(s.random) for _ in range(3000)], monkeypatch):
        assert len(set(words)) == len(words)


def test_only_a_check_that_uses_the_seed_runs_twice(monkeypatch):
    assert runs_of(lambda student: "fixed", monkeypatch) == ["fixed"]
    assert runs_of(lambda student: student.seed, monkeypatch) == [
        "docubot/01/own",
        "private/01/own",
    ]
