"""Names that may be one person's are found without comparing everybody with everybody."""

from itertools import permutations, product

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
