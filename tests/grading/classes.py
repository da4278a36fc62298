"""Grades whole classes at once: each notebook says what it is worth, and none is run."""

import csv
import io
import zipfile
from contextlib import contextmanager

import pytest
import xlsxwriter
from bs4 import BeautifulSoup
from grading.submissions import code_cell, rows, write
from python_calamine import CalamineWorkbook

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


CLASS = {f"{name}/1.ipynb": work("01", n) for name, n in [("Anna", 10), ("Biel", 4), ("Pau", 8)]}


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


def xlsx(sheets, subject=""):
    stream = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "default_date_format": "d/m/yy"}
    with xlsxwriter.Workbook(stream, options) as book:
        book.set_properties({"subject": subject})
        for name, grid in sheets.items():
            page = book.add_worksheet(name)
            for n, row in enumerate(grid):
                page.write_row(n, 0, row)
    return stream.getvalue()


def worksheet(people, maximum="10.00", late=(), groups=None, graded=None):
    """`people` maps each participant's number to a name and an e-mail."""
    lines = [WORKSHEET]
    for n, (name, email) in people.items():
        status = "Submitted for grading - 2 hours late" if n in late else "Submitted for grading"
        group = (groups or {}).get(n, "")
        grade = (graded or {}).get(n, "")
        lines.append([f"Participant {n}", name, email, status, group, grade, maximum, "-", "abans"])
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
        found = [row for row in self.sheet("Preguntes") if not row["Quin alumne és?"]]
        return [row["Fitxer o persona"].partition(" #")[0] for row in found]

    def grids(self):
        book = CalamineWorkbook.from_filelike(io.BytesIO((self.out / "notes.xlsx").read_bytes()))
        sheets = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
        grids = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
        return grids, book.workbook_properties.subject

    def sheet(self, name):
        titles, *found = self.grids()[0][name][2:]
        return [dict(zip(titles, row, strict=True)) for row in found]

    @contextmanager
    def editing(self):
        grids, subject = self.grids()
        yield grids
        (self.out / "notes.xlsx").write_bytes(xlsx(grids, subject))

    def put(self, sheet, label, title, value):
        """In the row that has this label, or begins with it. A row or a column may be new."""
        with self.editing() as grids:
            titles, *found = grids[sheet][2:]
            if title not in titles:
                for row in (titles, *found):
                    row.append(title if row is titles else "")
            like = [r for r in found if r[0] == label] or [r for r in found if label in r[0]]
            if not like:
                grids[sheet] += (like := [[label] + [""] * (len(titles) - 1)])
            [row] = like
            row[titles.index(title)] = value

    def type(self, name, column, value):
        self.put("Notes", name, f"{column} els teus punts" if column.isdigit() else column, value)

    def settle(self, label, name):
        self.put("Preguntes", label, "Quin alumne és?", name)

    def cover(self, task, exercises):
        self.put("Tasques", task, "Què inclou?", exercises)

    def returned(self, name, column="Grade"):
        """A column of a file that goes back, or None if there is no such file."""
        if not (self.out / "retorn" / name).exists():
            return None
        with (self.out / "retorn" / name).open(encoding="utf-8-sig", newline="") as file:
            return [row.get(column) for row in csv.DictReader(file)]

    def feedback(self, name):
        with zipfile.ZipFile(self.out / "retorn" / name) as archive:
            return {int(n.split("_")[1]): archive.read(n).decode() for n in archive.namelist()}

    @property
    def notices(self):
        return "\n".join(p.text for p in self.page().select("section.notice:not([id]) p"))

    def page(self, name="index.html"):
        return BeautifulSoup((self.out / name).read_text("utf-8"), "html.parser")

    def report(self, name):
        link = self.page().select_one("table.marks").find("a", string=name)
        return self.page(link["href"]).text
