"""Reads what the instructor has typed in the workbook. A bad cell stops the run."""

import json
import re
from pathlib import Path

from docubot.classroom.catalog import MAXIMUM, exercises, find
from docubot.classroom.grading import memory as kept
from docubot.classroom.grading.memory import EXCUSED, EXERCISES, MARKS, OWN, Layout, Memory, Record
from docubot.classroom.grading.names import key
from docubot.classroom.grading.output import MEMORY, WORKBOOK
from docubot.classroom.grading.sheets import Cell, Grid, as_text, place, read_additions, read_grids
from docubot.classroom.grading.tables import parse_number
from docubot.classroom.grading.wording import Wording, is_typed, wording
from docubot.editions import SOURCE, _, language, languages
from docubot.errors import ErrorDocuBot


def recall(out: Path) -> Memory | None:
    """None for a new folder, or one of an earlier format."""
    try:
        saved = json.loads((out / MEMORY).read_bytes()) if (out / MEMORY).exists() else {}
        if "typed" not in saved:
            return None
        records = {name: Record(**record) for name, record in saved.pop("records").items()}
        memory = Memory(**saved, records=records)
    except (ValueError, TypeError, LookupError, AttributeError):
        problem = _("{path} està malmès. N'hi ha còpies a anteriors/.")
        raise ErrorDocuBot(problem.format(path=out / MEMORY)) from None
    memory.refuse_edited_tables(out)
    return memory


def refuse_other_formats(workbook: Path) -> None:
    """A spreadsheet program offers to save in its own format, and what was typed ends up there."""
    for other in map(workbook.with_suffix, (".ods", ".xls", ".xlsm", ".numbers")):
        if other.exists() and other.stat().st_mtime > workbook.stat().st_mtime:
            problem = _(
                "{other} és més nou que {workbook}. Desa'l amb aquest nom, o treu-lo d'aquí."
            )
            raise ErrorDocuBot(problem.format(other=other, workbook=WORKBOOK))


def read_workbook(data: bytes, memory: Memory) -> None:
    grids, subject = read_grids(data, WORKBOOK)
    spoken = (wording(code) for code in (language(), *languages()))
    words = next((w for w in spoken if w.sheets[MARKS] in grids), wording(language()))
    version = int(subject) if subject.isdecimal() else memory.version
    is_old = version < memory.last_read
    memory.last_read = max(version, memory.last_read)
    added = memory.additions = read_additions(data, WORKBOOK)
    for at, formula in added.formulas.items():
        if "[" in re.sub('"[^"]*"', "", formula.text):
            problem = _("no puc conservar una fórmula que llegeix un altre fitxer o una taula.")
            raise ErrorDocuBot(f"{WORKBOOK}, {place(*at)}: {problem}")
    layouts = {}
    for sheet, name in words.sheets.items():
        if name not in grids:
            problem = _("A {workbook} hi falta el full «{sheet}».")
            raise ErrorDocuBot(problem.format(workbook=WORKBOOK, sheet=name))
        layouts[sheet] = _read_sheet(sheet, grids.pop(name), words, memory, is_old)
    memory.own_sheets = memory.own_sheets | grids if is_old else grids
    if added.texts or _has_remarks(layouts, memory):
        memory.layouts, memory.language = layouts, words.language
    if is_old and set(memory.added) - set(added.texts):
        notice = _(
            "{workbook} és una còpia antiga. Les fórmules i notes que no té són a anteriors/."
        )
        memory.notices.append(notice.format(workbook=WORKBOOK))
    memory.added = added.texts


def _has_remarks(layouts: dict[str, Layout], memory: Memory) -> bool:
    """Whether anything is written beside our advice, or among the students' names."""
    strangers = set(layouts[MARKS].labels) - {"", *memory.records, *memory.rows(MARKS)}
    above = (
        [cell for row in each.above for cell in row if cell != ""] for each in layouts.values()
    )
    return bool(strangers) or any(cells[1:] for cells in above)


def _read_sheet(sheet: str, grid: Grid, words: Wording, memory: Memory, is_old: bool) -> Layout:
    name = words.sheets[sheet]
    top, columns = _columns(sheet, grid, words)
    own = [column for column in columns if column.startswith(OWN)]
    earlier = memory.own_columns.get(sheet, []) if is_old else []
    memory.own_columns[sheet] = [*dict.fromkeys(earlier + own)]
    keys = {n: column for column, n in columns.items()}
    layout = Layout(grid[:top], [keys.get(n, "") for n in range(max(keys) + 1)])
    _set_formulas_aside(sheet, name, grid, layout, memory)
    for line, cells in enumerate(grid[top + 1 :], top + 1):
        row = {column: cells[n] for column, n in columns.items()}
        label = as_text(row["=label"])
        label = label.zfill(2) if label and sheet == EXERCISES else label
        is_nameless = not label and any(cell != "" for cell in row.values())
        if is_nameless or (label and label in layout.labels):
            problem = _("aquesta fila no té nom, o té el d'una altra.")
            raise ErrorDocuBot(f"{WORKBOOK}, {place(name, line, columns['=label'])}: {problem}")
        layout.labels.append(label)
        if not label:
            continue
        for column, cell in row.items():
            where = memory.places[sheet, label, column] = place(name, line, columns[column])
            try:
                if is_typed(column):
                    _take(memory, (sheet, label, column), _value(column, cell, words), is_old)
                elif sheet == MARKS:
                    _refuse_overwritten(memory.records.get(label), column, cell)
            except (ValueError, ErrorDocuBot) as error:
                raise ErrorDocuBot(f"{WORKBOOK}, {where}: {error}") from None
    return layout


def _set_formulas_aside(sheet: str, name: str, grid: Grid, layout: Layout, memory: Memory) -> None:
    """The instructor's own are kept, and read as empty. One that decides something is its value."""
    top, width, frozen = len(layout.above), len(grid[0]), []
    keys, first = dict(enumerate(layout.columns)), layout.columns.index("=label")
    for at in [at for at in memory.additions.formulas if at[0] == name and at[2] < width]:
        __, line, n = at
        grid += [[""] * width for __ in range(len(grid), line + 1)]
        label = as_text(grid[line][first])
        is_our_row = label in memory.records if sheet == MARKS else bool(label)
        is_ours = n == first or (is_our_row and not keys.get(n, OWN).startswith(OWN))
        if line == top or (line > top and is_ours and keys.get(n)):
            del memory.additions.formulas[at]
            frozen.append(place(*at))
        else:
            grid[line][n] = ""
    if frozen:
        notice = _("A {workbook}, aquestes fórmules passen a ser el seu valor: {places}.")
        memory.notices.append(notice.format(workbook=WORKBOOK, places="; ".join(frozen)))


def _columns(sheet: str, grid: Grid, words: Wording) -> tuple[int, dict[str, int]]:
    """The row of titles, and where each column is."""
    name = words.sheets[sheet]
    first = words.titles(sheet)["=label"]
    top = next((n for n, row in enumerate(grid) if first in row), 0)
    found = [as_text(cell) for cell in grid[top]] if grid else []
    ids = [title[:2] for title in found if re.match(r"\d\d ", title)]
    ids = [
        id for id in ids if any(words.titles(sheet, [id]).get(c) in found for c in (id, f"={id}"))
    ]
    ours = {title: column for column, title in words.titles(sheet, ids).items()}
    for title, column in ours.items():
        if title not in found and (is_typed(column) or title == first):
            problem = _("Al full «{sheet}» de {workbook} hi falta la columna «{title}».")
            raise ErrorDocuBot(problem.format(sheet=name, workbook=WORKBOOK, title=title))
    columns: dict[str, int] = {}
    for n, title in enumerate(found):
        if title or any(row[n] != "" for row in grid[top:]):
            column = ours.get(title, OWN + title)
            if column in columns or not title:
                problem = _("aquesta columna no té títol, o té el d'una altra.")
                raise ErrorDocuBot(f"{WORKBOOK}, {place(name, top, n)}: {problem}")
            columns[column] = n
    return top, columns


def _take(memory: Memory, at: tuple[str, str, str], cell: Cell, is_old: bool) -> None:
    """An old copy of the workbook cannot undo what was decided after it was written."""
    kept_text = memory.text(*at)
    is_outdated = cell == "" or ascii((*at, str(cell))) in memory.former
    if is_old and is_outdated and kept_text != str(cell):
        notice = _("{workbook} és una còpia antiga. A {place} hi deixo «{cell}», que és posterior.")
        values = {"place": memory.places[at], "cell": kept_text}
        memory.notices.append(notice.format(workbook=WORKBOOK, **values))
    else:
        memory.state(*at, cell)


def _refuse_overwritten(record: Record | None, column: str, cell: Cell) -> None:
    if record and cell != "" and column in record.shown and cell not in record.shown[column]:
        problem = _("aquesta cel·la és calculada. Buida-la, i escriu a la groga del costat.")
        raise ValueError(problem)


def _value(column: str, cell: Cell, words: Wording) -> Cell:
    """A cell as it is kept: the same in every language."""
    text = as_text(cell)
    if not text or column.startswith(OWN):
        return cell
    spoken = (wording(SOURCE), wording(language()), words)
    word = next((w for each in spoken for w in each.words if key(each.words[w]) == key(text)), "")
    number = parse_number(f"{cell:f}" if isinstance(cell, float) else cell)
    if column.isdecimal() and text.upper() == EXCUSED:
        return EXCUSED
    if column.isdecimal() or column == "grade":
        if number is None or number > MAXIMUM:
            raise ValueError(_("«{cell}» no és un nombre de 0 a 10.").format(cell=text))
        return float(number)
    if column == "weight":
        if not number:
            raise ValueError(_("«{cell}» no és un nombre més gran que 0.").format(cell=text))
        return float(number)
    if column == "counts" and word not in (kept.YES, kept.NO):
        raise ValueError(_("«{cell}» no és ni «sí» ni «no».").format(cell=text))
    if column == "covers":
        return word if word in (kept.RESIT, kept.NO) else " ".join(exercises_named(text))
    return word if column == "counts" or (column, word) == ("answer", kept.NOBODY) else text


def exercises_named(text: str) -> list[str]:
    """As in "01 03" or "1-4"."""
    ids = set()
    for name in re.findall(r"[^\s,;+]+", text):
        ends = [find(end).id for end in name.split("-")]
        ids |= {id for id in exercises() if min(ends) <= id <= max(ends)}
    return sorted(ids)


def choose_exercises(named: str, met: set[str], memory: Memory) -> None:
    """The option fills in the sheet, as the instructor could."""
    chosen = [] if named == "auto" else exercises_named(named)
    for id in {*exercises(), *memory.rows(EXERCISES), *memory.counted, *met}:
        counts = (kept.YES if id in chosen else kept.NO) if chosen else ""
        if counts != memory.text(EXERCISES, id, "counts"):
            memory.state(EXERCISES, id, "counts", counts)
            memory.last_read = memory.version + 1  # no workbook has this yet
