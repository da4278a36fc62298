"""Names that may be one person's are found without comparing everybody with everybody."""

from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot.classroom.catalog import find
from docubot.classroom.grading import layouts
from docubot.classroom.grading.files import File
from docubot.classroom.grading.gradebook import gradebook

WORDS = st.sampled_from(["Anna", "Ana", "Puig", "Solà", "SOLA", "i", "A", "puiganna", "solaanna"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), max_size=8))
def test_the_index_finds_what_comparing_every_pair_finds(names):
    pairs = permutations(range(len(names)), 2)
    assert layouts.alike_pairs(names) == {
        (a, b) for a, b in pairs if layouts.alike(names[a], names[b])
    }


def test_the_work_grows_with_the_class_and_not_with_its_square(monkeypatch):
    """A thousand students, each sharing every word of their name with a hundred others."""
    names = [f"Nom{a} Pare{b} Mare{c}" for a, b, c in product(range(10), repeat=3)]
    names.append("Mare3 Nom1")  # ten of them may be this one
    files = [File((f"zip {n}", f"{name}_1_assignsubmission_file")) for n, name in enumerate(names)]
    compared, within = [], layouts._within
    monkeypatch.setattr(layouts, "_within", lambda *pair: compared.append(1) or within(*pair))
    students = gradebook(files, {}, [find("01")])
    assert sum(len(student.doubts) for student in students) == 20
    assert len(compared) < 5 * len(names)


def doubts_about(*names):
    """What is said of each name, when each signs a loose file."""
    files = [
        File((f"{n}.ipynb",), problem="tallat", signed_by=name) for n, name in enumerate(names)
    ]
    students = gradebook(files, {}, [find("01")])
    return {s.name: [doubt for doubt in s.doubts if "mateixa persona" in doubt] for s in students}


@pytest.mark.parametrize(
    "slip",
    [
        *("Nria Solà", "Núria Sollà", "Núria Sokà", "Núira Solà", "Núria S0là"),
        *("Zúria Solà", "Núri aSolà", "Nú ria Solà", "SOLA, NURAI", "NúriaSolà"),
    ],
)
def test_a_slip_in_a_signature_stays_apart_and_is_flagged_once(slip):
    doubts = doubts_about("Núria Solà", slip, "Núria Soler")
    assert [f"«{slip}»" in doubt for doubt in doubts["Núria Solà"]] == [True]
    assert ["«Núria Solà»" in doubt for doubt in doubts[slip]] == [True]
    assert not doubts["Núria Soler"]


def test_numbered_students_are_no_slip():
    assert not any(doubts_about("Alumne 1", "Alumne 2", "Alumne 12").values())


def test_names_on_one_list_are_no_slip():
    files = [File((name, "a.ipynb")) for name in ("Maria Puig", "Marta Puig")]
    assert [student.doubts for student in gradebook(files, {}, [find("01")])] == [[], []]


def test_slips_are_found_without_comparing_every_pair(monkeypatch):
    words = [letter * 3 for letter in "abcdefghij"]
    names = [f"N{a} P{b} M{c}" for a, b, c in product(words, repeat=3)]
    read, folded = [], layouts.folded
    for module in ("layouts", "gradebook"):
        target = f"docubot.classroom.grading.{module}.folded"
        monkeypatch.setattr(target, lambda name: read.append(1) or folded(name))
    assert sum(map(len, doubts_about(*names, "Naaa Pbbb Mcxc").values())) == 2
    assert len(read) < 100 * len(names)
