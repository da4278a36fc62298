"""Opens a results folder of format 1 or 2, where decisions were typed in the CSV files."""

import json
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from docubot.classroom.catalog import MAXIMUM, exercises
from docubot.classroom.grading import memory as kept
from docubot.classroom.grading.files import File
from docubot.classroom.grading.layouts import Sender
from docubot.classroom.grading.memory import EXERCISES, MARKS, OWN, QUESTIONS, Memory, Record
from docubot.classroom.grading.names import key
from docubot.classroom.grading.output import ASSIGNMENTS, GRADES, MEMORY, RESULTS
from docubot.classroom.grading.tables import as_typed, decoded, number, parse_number, read_table
from docubot.editions import _
from docubot.errors import ErrorDocuBot

NOT_TYPED = ("alumne", "correu", "id", "participant", "avis", "control", "")
RENAMED = {"nota": "grade", "comentari": "comment"}

Cells = dict[str, str]


def migrate(out: Path, senders: dict[File, Sender]) -> Memory:
    saved = json.loads((out / MEMORY).read_bytes()) if (out / MEMORY).exists() else {}
    memory = Memory(class_list=saved.get("class_list", ""), counted=saved.get("counted", []))
    for id in {*exercises(), *saved["chosen"]} if saved.get("chosen") else ():
        memory.state(EXERCISES, id, "counts", kept.YES if id in saved["chosen"] else kept.NO)
    records: dict[str, Any] = saved["records"] if saved else _format_1(out)
    owners = defaultdict(list)
    for name, old in records.items():
        shown = {f"={id}": parse_number(cell) for id, cell in old["computed"].items()}
        record = Record(old["row"].get("correu", ""), old.get("files", []), work=old.get("work"))
        record.shown = {column: [float(points)] for column, points in shown.items() if points}
        record.counted = memory.counted
        memory.records[name] = record
        for column, cell in old.get("typed", {}).items():
            typed = _type(memory, name, column, cell, str(out / MEMORY))
            record.seen[typed] = old["seen"].get(column) or record.work or []
        for path in record.files:
            owners[path].append(name)
    memory.inherited = {path: " + ".join(names) for path, names in owners.items()}
    _read_edits(out, memory, records, saved.get("written", {}))
    _read_settled(out, memory, saved.get("settled", {}), senders)
    return memory


def _read_edits(out: Path, memory: Memory, records: Any, written: dict[str, Cells]) -> None:
    """What was typed after the last run is what differs from the row that it wrote."""
    for where, row in _rows(out / GRADES, "alumne").items():
        before = written.get(row.get("control", ""))
        if written and not before and "control" in row and row["alumne"] in records:
            # A spreadsheet has split the line at a decimal comma.
            problem = _("{where}: les caselles no són a la seva columna. Recupera el fitxer.")
            raise ErrorDocuBot(problem.format(where=where))
        name = before["alumne"] if before else row["alumne"]
        before = before or records.get(name, {}).get("row", {})
        for column, cell in row.items():
            value = parse_number(cell)
            is_same = value is not None and value == parse_number(before.get(column, ""))
            if column not in NOT_TYPED and not is_same and cell != before.get(column, ""):
                _type(memory, name, column, cell, where)


def _type(memory: Memory, name: str, column: str, cell: str, where: str) -> str:
    value: str | float = cell
    if cell and (column == "nota" or column.isdecimal()):
        if (points := parse_number(cell)) is None or points > MAXIMUM:
            problem = _("«{cell}» no és un nombre de 0 a 10.").format(cell=cell)
            raise ErrorDocuBot(f"{where}: {problem}")
        value = float(points)
    column = column if column.isdecimal() else RENAMED.get(column, OWN + column)
    own = memory.own_columns.setdefault(MARKS, [])
    if column.startswith(OWN) and column not in own:
        own.append(column)
    memory.state(MARKS, name, column, value)
    return f"{column}={value}"


def _read_settled(out: Path, memory: Memory, settled: Cells, senders: dict[File, Sender]) -> None:
    """An answer about a signature now holds only for the files that had it at the time."""
    rows = _rows(out / ASSIGNMENTS, "lliurament").values()
    settled = settled | {row["lliurament"]: row["alumne"] for row in rows}
    asked = {*memory.inherited, *(row.get("fitxer") for row in rows)}
    # A file's own answer goes last, since it wins.
    for label in sorted(settled, key=lambda label: " #" in label):
        answer = kept.NOBODY if key(settled[label]) == key(kept.NOBODY) else settled[label]
        labels = []
        for file, sender in senders.items():
            name = f"{file.parts[-1]} #{file.digest}"
            folder = label.removeprefix(f"{name} (").removesuffix("/)")
            is_signed = sender.kind == "loose" and label == f"ALUMNE: {file.signature}"
            was_there = file.path in asked or answer == kept.NOBODY
            is_named = label == name and sender.kind == "loose"
            is_sent = label == f"{name} ({sender.label})" or file.path.startswith(folder)
            if (is_signed and was_there) or is_named or (label.startswith(name) and is_sent):
                labels.append(file.label)
        for each in labels or [label]:
            memory.state(QUESTIONS, each, "answer", answer)


def _format_1(out: Path) -> dict[str, dict[str, Cells]]:
    """It kept no memory, but resultats.csv has the points that it wrote to notes.csv."""
    results = defaultdict(list)
    for row in _rows(out / RESULTS, "exercici").values():
        results[row["alumne"]].append(row)
    if (out / GRADES).exists() and (not results or "docent" in row):
        problem = _("Falta {path}, i sense aquest fitxer no sé què has decidit. Recupera'l.")
        raise ErrorDocuBot(problem.format(path=out / (MEMORY if results else RESULTS)))
    records = {}
    for name, rows in results.items():
        cells = {row["exercici"].zfill(2): row["punts"] for row in rows}
        mean = Decimal(sum(parse_number(cell) or 0 for cell in cells.values())) / len(cells)
        is_blank = any(row["estat"] == "illegible" for row in rows)
        records[name] = {
            "computed": cells,
            "row": cells | {"nota": "" if is_blank else number(mean)},
        }
    return records


def _rows(path: Path, needed: str) -> dict[str, Cells]:
    """By where each is."""
    if not path.exists():
        return {}
    text = decoded(path.read_bytes(), path)
    if not (table := read_table(text, path, lambda table: table.column(needed) is not None)):
        problem = _("A {path} no hi trobo la columna «{title}».")
        raise ErrorDocuBot(problem.format(path=path, title=needed))
    titles = [as_typed(title).lower() for title in table.header]
    titles = [t.zfill(2) if t.isdecimal() else t for t in titles]  # a spreadsheet saves 01 as 1
    where = _("{path}, línia {line}")
    return {
        where.format(path=path, line=line): dict(zip(titles, map(as_typed, row), strict=True))
        for line, row in table.rows.items()
    }
