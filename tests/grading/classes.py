"""Grades whole classes at once: each notebook says what it is worth, and none is run."""

import csv
import io

import pytest
from bs4 import BeautifulSoup
from grading.submissions import code_cell, rows, write

from docubot.classroom.catalog import find
from docubot.classroom.grading import command
from docubot.classroom.grading.outcome import Outcome

WORKSHEET = [
    *("Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum grade"),
    *("Last modified (grade)", "Feedback comments"),
]


def work(id="01", points=10, signed="", mark="", code=""):
    """A notebook. With `points=None` it is untouched; `mark` shows in its check's message."""
    answer = code or f"{find(id).names[0]} = 1"
    cells = [f"# {points} {mark}", f"ALUMNE = {signed!r}", answer]
    return {"cells": list(map(code_cell, cells))}


def stated_verdicts(files, *_):
    def verdict(file):
        _, points, mark = file.notebook.cells[0].split(" ", 2)
        status = {"None": "pending", "10": "passed"}.get(points, "failed")
        score = {"points": 0 if points == "None" else int(points), "maximum": 10}
        check = {"title": "Fa el que cal", "status": status, "message": mark, **score}
        return Outcome({"checks": [check], "free_text": {}, **score}, False, [], [], [])

    return {f: {id: verdict(f) for id in f.notebook.exercises} if f.notebook else {} for f in files}


def moodle(name, number, file="a.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def table(lines, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(lines)
    return text.getvalue().encode("utf-8-sig")


def worksheet(people, maximum="10.00", late=(), groups=None):
    """`people` maps each participant's number to a name and an e-mail."""
    lines = [WORKSHEET]
    for n, (name, email) in people.items():
        status = "Submitted for grading - 2 hours late" if n in late else "Submitted for grading"
        group = (groups or {}).get(n, "")
        lines.append([f"Participant {n}", name, email, status, group, "", maximum, "-", "abans"])
    return table(lines)


class Term:
    """An instructor's two folders."""

    def __init__(self, folder):
        self.inbox, self.out = folder / "in", folder / "out"

    def grade(self, files=None, path="", **options):
        """Each student's points and `nota`, as in "10;;5"."""
        write(self.inbox, files or {})
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(command, "verdicts", stated_verdicts)
            command.run(self.inbox / path, self.out, **options)
        return {
            name: ";".join(
                cell for title, cell in row.items() if title.isdigit() or title == "nota"
            )
            for name, row in self.notes.items()
        }

    @property
    def notes(self):
        return {row["alumne"]: row for row in rows(self.out / "notes.csv")}

    @property
    def flags(self):
        return {name: row["avis"] for name, row in self.notes.items() if row["avis"]}

    @property
    def unassigned(self):
        found = rows(self.out / "assignacions.csv")
        return [row["lliurament"].partition(" #")[0] for row in found if not row["alumne"]]

    def type(self, name, column, text):
        self._edit("notes.csv", lambda row: row["alumne"] == name, column, text)

    def settle(self, label, name):
        self._edit("assignacions.csv", lambda r: r["lliurament"].startswith(label), "alumne", name)

    def _edit(self, file, is_it, column, text):
        found = rows(self.out / file)
        [row] = filter(is_it, found)
        row[column] = text
        lines = [list(row), *([each.get(title, "") for title in row] for each in found)]
        (self.out / file).write_bytes(table(lines, ";"))

    def page(self, name="index.html"):
        return BeautifulSoup((self.out / name).read_text("utf-8"), "html.parser")

    def report(self, name):
        link = self.page().select_one("table.marks").find("a", string=name)
        return self.page(link["href"]).text
