"""The workbook, through a real spreadsheet program and from one language to another."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from grading.classes import Term, moodle, work, worksheet

from docubot.editions import VARIABLE

pytestmark = pytest.mark.slow

PEOPLE = {1: ("Anna Puig", "a@x.cat"), 2: ("=Biel Mas", "b@x.cat"), 3: ("Pau Vila", "p@x.cat")}
FILES = {
    "1.csv": worksheet(PEOPLE),
    **{f"t1/{moodle(name, n)}": work("01", 11 - n) for n, (name, _) in PEOPLE.items()},
    "a.ipynb": work("02", 9, "Anna Puig"),
    "Untitled.ipynb": work("02", 5),
}
# A macro that types as a person would, so that the locale decides what each entry becomes.
MACRO = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Edit
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  book = StarDesktop.loadComponentFromURL("{url}", "_blank", 0, hidden())
  {typing}
  Dim field(0) As New com.sun.star.table.TableSortField
  field(0).Field = 0 : field(0).IsAscending = False
  Dim order(0) As New com.sun.star.beans.PropertyValue
  order(0).Name = "SortFields" : order(0).Value = field()
  book.Sheets(0).getCellRangeByName("A4:N6").sort(order())
  book.store() : book.close(True)
End Sub
</script:module>"""
SETTING = """<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"
 oor:op="fuse"><value>{}</value></prop></item></oor:items>"""
IN_ANOTHER_LANGUAGE = (
    "import pathlib, sys; from grading.classes import Term; Term(pathlib.Path(sys.argv[1])).grade()"
)


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    """Opens a file, types in it, sorts its first sheet and saves it."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice Calc")
    profile = tmp_path_factory.mktemp("profile")
    soffice = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*soffice, "--terminate_after_init"], check=True, timeout=300)
    settings = profile / "user/registrymodifications.xcu"
    stock = settings.read_text("utf-8")

    def edit(path, locale, entries):
        settings.write_text(stock.replace("</oor:items>", SETTING.format(locale)), "utf-8")
        typing = "\n".join(
            f'book.Sheets({sheet}).getCellRangeByName("{cell}").FormulaLocal = "{text}"'
            for sheet, cell, text in entries
        )
        macro = MACRO.format(url=path.as_uri(), typing=typing)
        (profile / "user/basic/Standard/Module1.xba").write_text(macro, "utf-8")
        subprocess.run([*soffice, "macro:///Standard.Module1.Edit"], check=True, timeout=300)

    return edit


def grade_in(language, term):
    variables = {VARIABLE: language, "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", IN_ANOTHER_LANGUAGE, term.out.parent]
    subprocess.run(command, env=os.environ | variables, check=True)


@pytest.mark.parametrize(
    ("language", "locale", "point", "words"),
    [("en", "en-US", ".", ("yes", "resit")), ("ca", "ca-ES", ",", ("sí", "recuperació"))],
)
def test_a_round_trip_changes_only_what_was_typed(language, locale, point, words, calc, tmp_path):
    term = Term(tmp_path)
    term.grade(FILES)
    term.type("Anna Puig", "01", 9.5)
    grade_in(language, term)
    entries = [
        (0, "F5", f"=7+0{point}25"),
        (0, "I5", "EX"),
        (0, "G5", "1/2; «bé», 3,5"),
        (0, "M3", "Pes"),
        (0, "M4", f"2{point}5"),
        (0, "N3", "Ponderada"),
        (0, "N4", "=M4*B4"),
        (1, "E5", words[0]),
        (1, "F5", f"0{point}5"),
        (2, "D4", words[1]),
        (3, "D4", "Pau Vila"),
    ]
    calc(term.out / "notes.xlsx", locale, entries)
    grids, version = term.grids()
    saved = next(iter(grids.values()))
    assert [row[0] for row in saved[3:]] == ["Pau Vila", "Anna Puig", "=Biel Mas"]
    assert (saved[5][5], version) == (7.25, "1")  # a number, so the locale was in force
    marks = term.grade()
    assert "cel·la F6." in term.notices  # a formula that decides a mark becomes its value
    assert marks == {"Anna Puig": "9,5;9;9,33", "'=Biel Mas": "7,25;EX;7,25", "Pau Vila": "8;5;7"}
    assert term.returned("1.csv") == ["9.5", "7.25", "8"]
    assert term.returned("1.csv", "Feedback comments")[1] == "<p>1/2; «bé», 3,5</p>"
    term.grade({"nou.ipynb": work("02", 10, "Anna Puig")})
    calc(term.out / "notes.xlsx", locale, [])
    notes, _, tasks, *_ = term.grids()[0].values()
    assert tasks[3][3] == words[1]
    assert notes[4][12:] == pytest.approx([2.5, 2.5 * 9.67])  # a formula still, with the new grade
