"""What the instructor has decided, which every regrade starts from."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from docubot.classroom.catalog import MAXIMUM, exercises
from docubot.classroom.grading.gradebook import Cells, Gradebook, Mark, Record, Student
from docubot.classroom.grading.lists import Person
from docubot.classroom.grading.output import ASSIGNMENTS, GRADES, MEMORY, RESULTS
from docubot.classroom.grading.tables import number, parse_number, read_records, rounded
from docubot.editions import _
from docubot.errors import ErrorDocuBot

NOT_TYPED = ("alumne", "correu", "id", "participant", "avis", "control", "")


@dataclass
class Memory:
    chosen: list[str] = field(default_factory=list)  # with --exercicis
    counted: list[str] = field(default_factory=list)
    class_list: str = ""
    settled: Cells = field(default_factory=dict)
    # Every row ever written to notes.csv, by its `control`. A cell that differs from it was
    # typed, even in a spreadsheet that stayed open during a regrade.
    written: dict[str, Cells] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)


def recall(out: Path) -> Memory:
    try:
        saved = json.loads((out / MEMORY).read_bytes()) if (out / MEMORY).exists() else {}
        records = {name: Record(**record) for name, record in saved.pop("records", {}).items()}
        memory = Memory(**saved, records=records if saved else _format_1(out))
    except (ValueError, TypeError, AttributeError):
        raise ErrorDocuBot(
            _("{out} està malmès. N'hi ha còpies a anteriors/.").format(out=out / MEMORY)
        ) from None
    rows = read_records(out / ASSIGNMENTS, "lliurament", "alumne").values()
    memory.settled |= {row["lliurament"]: row["alumne"] for row in rows}
    memory.settled = {label: name for label, name in memory.settled.items() if label and name}
    seen = set()
    for where, row in read_records(out / GRADES, "alumne", "nota").items():
        before = memory.written.get(row.get("control", ""))
        name = before["alumne"] if before else row["alumne"]
        if name in seen or (row["alumne"] != name and row["alumne"] in memory.records):
            raise ErrorDocuBot(
                _("{where}: «{alumne}» hi és dos cops, o fora de lloc.").format(
                    where=where, alumne=row["alumne"]
                )
            )
        seen.add(name)
        record = memory.records.setdefault(name, Record())
        _note_edits(record, before or record.row, row, where)
    return memory


def _note_edits(record: Record, before: Cells, row: Cells, where: str) -> None:
    if before.get("avis") and row.get("avis") == "":  # the instructor has looked into it
        record.seen = dict.fromkeys(record.seen, record.work)
    for column, cell in row.items():
        if cell and (column == "nota" or column in exercises()):
            if (value := parse_number(cell)) is None or value > MAXIMUM:
                raise ErrorDocuBot(
                    _("{where}: «{cell}», a «{column}», no és un nombre de 0 a 10.").format(
                        where=where, cell=cell, column=column
                    )
                )
            cell = number(value)
        if column not in NOT_TYPED and cell != before.get(column, ""):
            record.typed[column], record.seen[column] = cell, record.work
    record.typed = {column: cell for column, cell in record.typed.items() if cell}


def _format_1(out: Path) -> dict[str, Record]:
    """It kept no memory, but resultats.csv has the points that it wrote to notes.csv."""
    results: dict[str, list[Cells]] = {}
    for row in read_records(out / RESULTS, "alumne", "exercici", "punts", "estat").values():
        results.setdefault(row["alumne"], []).append(row)
    if (out / GRADES).exists() and (not results or "docent" in row):
        raise ErrorDocuBot(
            _("No puc saber què has canviat a {out}. Tria un altre --out.").format(out=out / GRADES)
        )
    records = {}
    for name, rows in results.items():
        cells = {row["exercici"].zfill(2): row["punts"] for row in rows}
        mean = Decimal(sum(parse_number(cell) or 0 for cell in cells.values())) / len(cells)
        cells["nota"] = "" if "illegible" in (r["estat"] for r in rows) else number(rounded(mean))
        records[name] = Record(row=cells, computed=cells)
    return records


def hand_back(memory: Memory, book: Gradebook) -> None:
    """Gives each student their record. What was typed for nobody keeps a row of its own."""
    roster, free = book.who.roster, {student.person: student for student in book.students}
    named = {student.name: [student.person] for student in book.students}
    owners = {file.path: people for file, people in book.who.owners.items()}
    for name, record in sorted(
        memory.records.items(), key=lambda r: (not r[1].typed, r[0] not in named)
    ):
        numbered = roster.participants.get(name.rpartition("(")[2].removesuffix(")"))
        clues = (
            roster.with_id(record.row.get("correu", "")),
            named.get(name) or roster.called(name),
            {person for path in record.files for person in owners.get(path, ())},
            [numbered] if numbered else [],
        )
        person = next((person for clue in clues if len(clue) == 1 for person in clue), None)
        if person in free:
            student = free.pop(person)
        elif record.typed:
            marks = {id: Mark(exercise, "sense_assignar") for id, exercise in exercises().items()}
            book.students.append(student := Student(Person(name), name, marks=marks))
            student.doubts.append(
                _("Té canvis teus a {grades}, però no sé quin alumne és.").format(grades=GRADES)
            )
        else:
            continue
        student.record = record
        for id, mark in student.marks.items():
            mark.typed = parse_number(record.typed.get(id, ""))
