"""Over generated classes, a mark is right or else flagged, and work stays its owner's.

Each cell that goes back to a platform is right, or untouched.
"""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest
from grading.classes import Term, moodle, table, work, worksheet

pytestmark = pytest.mark.slow

GIVEN = ["Anna", "Pau", "Gal·la", "Núria"]
SURNAMES = ["Puig", "Vila", "D'Alòs", "Martí"]
WEEKS = ["01", "02", "03"]
LAYOUTS = ["moodle", "moodle, listed", "canvas", "blackboard", "folders", "classroom, listed"]


@dataclass
class Pupil:
    n: int
    name: str
    files: dict = field(default_factory=dict)
    best: dict = field(default_factory=dict)


def generate(layout, rng):
    """Swapped surnames always come up, and namesakes where anything could tell them apart."""
    names = [f"{g} {a} {b}" for g in GIVEN[:2] for a in SURNAMES[:3] for b in SURNAMES if a != b]
    names = rng.sample(names + [f"{given} Martí Puig" for given in GIVEN[2:]], 7)
    if layout not in ("moodle", "folders"):
        names[-1] = names[0]
    pupils = [Pupil(n, name) for n, name in enumerate(names, 1)]
    serial = count(100)

    def hand_in(pupil, id, path, signature):
        points = rng.choice([None, 0, 3, 7, 10, 10])
        pupil.files[path] = work(id, points, signature, f"<{pupil.n}>")
        pupil.best[id] = max(pupil.best.get(id, 0), points or 0)

    def path(pupil, id):
        file, bare = f"{next(serial)}.ipynb", pupil.name.replace("'", "")
        return {
            "moodle": f"t{id}/{moodle(bare, f'{pupil.n}{id}', file)}",
            "canvas": f"t{id}/{re.sub(r'[ ·]', '', bare.lower())}_{pupil.n}_90_{file}",
            "blackboard": f"t{id}/T_u{pupil.n}_attempt_2027-01-15-10-21-07_{file}",
            "folders": f"{pupil.name}/{file}",
            "classroom": f"Tasca {id}/{file}",
        }[layout.partition(",")[0]]

    for pupil in pupils:
        slip = pupil.name[:2] + pupil.name[3:]
        signatures = [pupil.name] * 12 + [
            pupil.name.upper(),
            "",
            slip,
            pupil.name.rpartition(" ")[0],
        ]
        hand_in(pupil, "01", path(pupil, "01"), pupil.name)
        for id in rng.choices(WEEKS, k=3):
            hand_in(pupil, id, path(pupil, id), rng.choice(signatures))
        if rng.random() < 0.3:
            hand_in(pupil, rng.choice(WEEKS), f"{next(serial)}.ipynb", rng.choice(signatures))
        if rng.random() < 0.1:
            pupil.files[path(pupil, "02").replace(".ipynb", ".pdf")] = b"%PDF"
        if rng.random() < 0.15 and "classroom" not in layout:  # a classmate's, with their name
            author = rng.choice([other for other in pupils if other.name != pupil.name])
            pupil.files[path(pupil, "03")] = work("03", 10, author.name, "<copy>")
    people = {
        id: {f"{pupil.n}{id}": (pupil.name, f"u{pupil.n}@x.cat") for pupil in pupils}
        for id in WEEKS
    }
    return pupils, {f"{id}.csv": worksheet(people[id]) for id in WEEKS if "listed" in layout}


def row_of(pupil, notes):
    for row in notes.values():
        ids = {row["correu"].partition("@")[0], row["id"], row["alumne"].replace("'", "")}
        if ids & {f"u{pupil.n}", str(pupil.n), pupil.name.replace("'", "")}:
            return row
    raise AssertionError(f"{pupil.name} has no row")


@pytest.mark.parametrize("seed", [0, 1, 7, 30])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_generated_class(layout, seed, tmp_path):
    pupils, lists = generate(layout, random.Random(f"{layout}{seed}"))
    term, latecomer = Term(tmp_path), pupils[3]
    on_time = [pupil for pupil in pupils if pupil is not latecomer]
    term.grade(lists | {path: file for pupil in on_time for path, file in pupil.files.items()})
    before = term.notes
    term.grade(latecomer.files)
    notes = term.notes
    for pupil in on_time:
        row = row_of(pupil, notes)
        now, earlier = (
            float(r["nota"].replace(",", ".") or 0) for r in (row, row_of(pupil, before))
        )
        assert now >= earlier or row["avis"]

    term.grade(counted=WEEKS)
    notes = term.notes
    assert len(notes) == len(pupils)
    for pupil in pupils:
        row = row_of(pupil, notes)
        right = [pupil.best.get(id, 0) for id in WEEKS]
        assert all(row[id] in ("", str(points)) for id, points in zip(WEEKS, right, strict=True))
        if row["nota"]:
            assert float(row["nota"].replace(",", ".")) == round(sum(right) / 3, 2)
        else:
            assert row["avis"]
        assert set(re.findall(r"<(\w+)>", term.report(row["alumne"]))) <= {str(pupil.n)}
    assert "classroom" in layout or any(row["nota"] for row in notes.values())


def generate_tasks(platform, rng):
    """A term of tasks: what each covers, what each student sent to it, and the files."""
    pupils = {n: (f"{GIVEN[n % 4]} {SURNAMES[n // 4]}", f"u{n}@x.cat") for n in range(1, 7)}
    covers = {1: ["01"], 2: rng.choice([["02"], ["02", "03"]]), 3: None}  # the last is a resit
    sent, files = {(task, n): {} for task in covers for n in pupils}, {}
    diligence, resat = rng.choice([0.5, 0.8, 1]), rng.choice([["01"], WEEKS])
    for (task, n), own in sent.items():
        name = pupils[n][0]
        for id in covers[task] or [rng.choice(resat)]:
            # One student does everything: an exercise that nobody sends leaves no trace.
            if (n == 1 and covers[task]) or rng.random() < (diligence if covers[task] else 0.5):
                own[id] = rng.choice([1, 4, 7, 10])
                login = re.sub(r"\W", "", name.lower())
                path = (
                    moodle(name, f"{task}{n}", id)
                    if platform == "moodle"
                    else f"{login}_{n}_90_{id}"
                )
                files[f"t{task}/{path}.ipynb"] = work(id, own[id], mark=f"<{n}>")
    had = {cell: rng.choice(["", "", "2.50"]) for cell in sent}
    if platform == "moodle":
        for task in covers:
            people = {f"{task}{n}": pupil for n, pupil in pupils.items()}
            graded = {f"{task}{n}": had[task, n] for n in pupils}
            files[f"Tasca {task}.csv"] = worksheet(people, "100.00", graded=graded)
    else:
        lines = [["Student", "ID", "Section", "Exercici 1 (1)", "Exercici 2 (2)", "Repesca (3)"]]
        lines.append(["Points Possible", "", "", *["100"] * 3])
        lines += [[pupils[n][0], n, "A", *(had[task, n] for task in covers)] for n in pupils]
        files["c.csv"] = table(lines)
    return pupils, covers, sent, had, files


@pytest.mark.parametrize("seed", [*range(5), 26])
@pytest.mark.parametrize("platform", ["moodle", "canvas"])
def test_what_goes_back_in_a_generated_term(platform, seed, tmp_path):
    rng = random.Random(f"{platform}{seed}")
    pupils, covers, sent, had, files = generate_tasks(platform, rng)
    term, titles = Term(tmp_path), {1: "Exercici 1 (1)", 2: "Exercici 2 (2)", 3: "Repesca (3)"}

    def right(task, n):
        tries = [own for (_, who), own in sent.items() if who == n]
        best = [max(own.get(id, 0) for own in tries) for id in covers[task] or ()]
        points = best if covers[task] else list(sent[task, n].values())
        return f"{10 * sum(points) / len(points):g}" if any(points) else had[task, n]

    def cells():
        for task in covers:
            back = term.returned(f"Tasca {task}.csv")
            if platform == "canvas":
                back = term.returned("c.csv", titles[task])[1:]
            for n, cell in zip(pupils, back or [None] * len(pupils), strict=True):
                cell = had[task, n] if cell is None else cell
                if had[task, n] not in ("", cell):
                    assert f"{pupils[n][0]} (2.50 → {cell})" in term.notices
                yield cell, right(task, n), had[task, n]

    term.grade(files | ({"feina.pdf": b"%PDF"} if seed % 3 == 0 else {}))
    assert all(cell in (wanted, old) for cell, wanted, old in cells())
    term.settle("feina.pdf", "ningú")
    for task, ids in covers.items():
        label = f"Tasca {task}" if platform == "moodle" else titles[task]
        is_empty = not any(sent[task, n] for n in pupils)
        term.cover(label, "no" if is_empty else " ".join(ids or ["recuperació"]))
        term.put("Tasques", label, "Quina és la seva baixada?", "" if is_empty else f"t{task}")
    term.grade()
    assert all(cell == wanted for cell, wanted, _ in cells())
    for task in covers if platform == "moodle" and not is_empty else ():
        for number, page in term.feedback(f"Tasca {task}.zip").items():
            assert set(re.findall(r"&lt;(\d)&gt;", page)) == {str(number % 10)}
