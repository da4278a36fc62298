"""Spreadsheet files, read and written. Only `grade` needs these libraries."""

import io
import unicodedata
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from importlib.metadata import distribution
from typing import Any

from docubot.editions import _
from docubot.errors import ErrorDocuBot

try:
    distribution("openpyxl")  # slow to import, and a first run has no use for it
    from python_calamine import CalamineError, CalamineWorkbook
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_col_to_name as letter
except ImportError:
    raise ErrorDocuBot(
        _("Per corregir calen més biblioteques: pip install XlsxWriter python-calamine openpyxl")
    ) from None

CHOICES = "DocuBot"  # a hidden sheet, which the drop-down lists read
TITLE = {"bold": True, "bottom": 1, "text_wrap": True, "valign": "vcenter"}
COMPUTED = {"bg_color": "#EEF0F3", "border": 1, "border_color": "#D0D4DB"}
TYPED = COMPUTED | {"bg_color": "#FFF9DB"}
PROVISIONAL = {"italic": True, "font_color": "#965C00", "num_format": 'General" ?"'}

Cell = str | float
Grid = list[list[Cell]]
At = tuple[str, int, int]  # a sheet's name, a row and a column, from 0


class Provisional(float):
    """A number that is shown with a question mark."""


class Day(str):
    """A date, in ISO form, that is written back as a date."""


@dataclass(frozen=True)
class Column:
    key: str
    title: str = ""  # none, for a gap that the instructor has left
    is_typed: bool = False
    is_text: bool = False  # so that no spreadsheet makes a date of 01-04
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Sheet:
    above: Grid  # the rows over the titles
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, object]]  # by each column's key


@dataclass(frozen=True)
class Formula:
    text: str
    array: str = ""  # the range that it fills, if it is an array formula


@dataclass
class Additions:
    """The instructor's formulas and cell notes. They go by address, so nothing may move."""

    formulas: dict[At, Formula] = field(default_factory=dict)  # in each cell that one fills
    notes: dict[At, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # of ranges

    @property
    def texts(self) -> list[str]:
        return sorted({*(formula.text for formula in self.formulas.values()), *self.notes.values()})


def read_grids(data: bytes, name: object) -> tuple[dict[str, Grid], str]:
    """Every sheet's cells, from A1, and the file's subject."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {}
        for title in (title for title in book.sheet_names if title != CHOICES):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            grids[title] = [[_cell(value) for value in row] for row in rows]
        return grids, book.workbook_properties.subject or ""
    except CalamineError:
        problem = _("No puc obrir {name}: està malmès, té contrasenya o no és un full de càlcul.")
        raise ErrorDocuBot(problem.format(name=name)) from None


def read_additions(data: bytes, name: str) -> Additions:
    from openpyxl import load_workbook  # the only one that reads formulas
    from openpyxl.worksheet.cell_range import CellRange

    try:
        with warnings.catch_warnings(action="ignore"):  # about parts that are not needed here
            book = load_workbook(io.BytesIO(data))
    except (zipfile.BadZipFile, OSError, KeyError, TypeError, ValueError):
        raise ErrorDocuBot(_("Torna a desar {name} en format xlsx.").format(name=name)) from None
    found = Additions(names={title: named.value for title, named in book.defined_names.items()})
    for cell in (cell for page in book.worksheets for row in page.rows for cell in row):
        sheet = cell.parent.title
        at = (sheet, cell.row - 1, cell.column - 1)
        if cell.comment:
            found.notes[at] = cell.comment.text
        if cell.data_type == "f" and isinstance(cell.value, str):
            found.formulas[at] = Formula(cell.value)
        elif cell.data_type == "f" and cell.value.t == "array":
            for row, column in CellRange(cell.value.ref).cells:
                found.formulas[sheet, row - 1, column - 1] = Formula(
                    cell.value.text, cell.value.ref
                )
    return found


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def place(sheet: str, row: int, column: int) -> str:
    cell = f"{letter(column)}{row + 1}"
    return _("full «{sheet}», cel·la {cell}").format(sheet=sheet, cell=cell)


def _cell(value: object) -> Cell:
    if type(value) in (int, float):
        return float(str(value))
    if isinstance(value, date):
        return Day(value.isoformat())
    text = str(getattr(value, "value", value))  # an error, such as #REF!, has its text there
    return unicodedata.normalize("NFC", text).strip()


def as_xlsx(
    sheets: Mapping[str, Sheet], others: Mapping[str, Grid], added: Additions, subject: str
) -> bytes:
    """The same cells always give the same bytes."""
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"subject": subject, "created": datetime(2000, 1, 1)})
        pages = {name: book.add_worksheet(name) for name in (*sheets, *others, CHOICES)}
        pages[CHOICES].hide()
        lists = [*{tuple(c.choices): 0 for s in sheets.values() for c in s.columns}]
        for name, sheet in sheets.items():
            _lay_out(book, pages[name], sheet, lists)
        grids: dict[str, Sequence[Sequence[Cell]]] = {**others, CHOICES: lists}
        for name, grid in grids.items():
            for row, cells in enumerate(grid):
                for column, cell in enumerate(cells):
                    _write(pages[name], row, column, cell, None)
        _put_back(book, added)
    return stream.getvalue()


def _put_back(book: Any, added: Additions) -> None:
    """With no value, or LibreOffice would show that instead of working the formula out."""
    style = book.add_format(TYPED | {"align": "center"})
    for (sheet, row, column), formula in added.formulas.items():
        page = book.get_worksheet_by_name(sheet)
        if formula.array:
            page.write_array_formula(formula.array, formula.text, style, "")
        else:
            page.write_formula(row, column, formula.text, style, "")
    for (sheet, row, column), note in added.notes.items():
        book.get_worksheet_by_name(sheet).write_comment(row, column, note)
    for name, target in added.names.items():
        book.define_name(name, f"={target}")


def _lay_out(book: Any, page: Any, sheet: Sheet, lists: list[tuple[str, ...]]) -> None:
    top = len(sheet.above)
    last = top + len(sheet.rows)
    for row, line in enumerate(sheet.above):
        for n, text in enumerate(line):
            _write(page, row, n, text, book.add_format({"italic": True}))
    page.set_row(top, 32)
    page.freeze_panes(top + 1, 1)
    page.autofilter(top, 0, last, len(sheet.columns) - 1)
    for n, column in enumerate(sheet.columns):
        if not column.title:
            continue
        style = TYPED if column.is_typed else COMPUTED
        texts = [*column.choices, *(str(cells.get(column.key, "")) for cells in sheet.rows)]
        width = min(max(map(len, ["", *texts])) + 3, 24 if column.is_typed else 80)
        page.set_column(n, n, max(width, 14 if column.is_text else 11))
        _write(page, top, n, column.title, book.add_format(style | TITLE))
        style = style | ({"num_format": "@"} if column.is_text else {"align": "center"})
        usual, provisional = book.add_format(style), book.add_format(style | PROVISIONAL)
        for row, cells in enumerate(sheet.rows, top + 1):
            cell = cells.get(column.key)
            _write(page, row, n, cell, provisional if isinstance(cell, Provisional) else usual)
        if column.choices and sheet.rows:
            at = lists.index(tuple(column.choices)) + 1
            source = f"={CHOICES}!$A${at}:${letter(len(column.choices) - 1)}${at}"
            offer = {"validate": "list", "source": source, "show_error": False}
            page.data_validation(top + 1, n, last, n, offer)
        elif sheet.rows and not column.is_typed:
            warning = _("Aquesta cel·la és calculada. Escriu a les grogues.")
            refusal = {"validate": "length", "criteria": "==", "value": 0, "error_message": warning}
            page.data_validation(top + 1, n, last, n, refusal)


def _write(page: Any, row: int, column: int, cell: object, style: object) -> None:
    if isinstance(cell, int | float | Decimal):
        page.write_number(row, column, float(cell), style)
    elif isinstance(cell, Day):
        page.write_datetime(row, column, datetime.fromisoformat(cell))
    elif isinstance(cell, str) and cell:
        # XlsxWriter takes text between <r> and </r> for XML, unless something follows it.
        page.write_string(row, column, f"{cell} " if cell.endswith("</r>") else cell, style)
    else:
        page.write_blank(row, column, None, style)
