"""Spreadsheet files, as values. Only `grade` needs these two libraries."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from docubot.editions import _
from docubot.errors import ErrorDocuBot

try:
    from python_calamine import CalamineError, CalamineWorkbook
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_col_to_name as letter
except ImportError:
    raise ErrorDocuBot(
        _("Per corregir calen dues biblioteques més: pip install XlsxWriter python-calamine")
    ) from None

CHOICES = "DocuBot"  # a hidden sheet, which the drop-down lists read
TITLE = {"bold": True, "bottom": 1, "text_wrap": True, "valign": "vcenter"}
COMPUTED = {"bg_color": "#EEF0F3", "border": 1, "border_color": "#D0D4DB"}
TYPED = COMPUTED | {"bg_color": "#FFF9DB"}
PROVISIONAL = {"italic": True, "font_color": "#965C00", "num_format": 'General" ?"'}

Cell = str | float
Grid = list[list[Cell]]


class Provisional(float):
    """A number that is shown with a question mark."""


class Day(str):
    """A date, in ISO form, that is written back as a date."""


@dataclass(frozen=True)
class Column:
    key: str
    is_typed: bool = False
    is_text: bool = False  # so that no spreadsheet makes a date of 01-04
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Sheet:
    advice: str
    columns: Mapping[str, Column]  # by title
    rows: Sequence[Mapping[str, object]]  # by each column's key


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


def has_formulas(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        return any(re.search(rb"<f[ >]", archive.read(name)) for name in sheets)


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


def as_xlsx(sheets: Mapping[str, Sheet], others: Mapping[str, Grid], subject: str) -> bytes:
    """The same cells always give the same bytes."""
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"subject": subject, "created": datetime(2000, 1, 1)})
        pages = {name: book.add_worksheet(name) for name in (*sheets, *others, CHOICES)}
        pages[CHOICES].hide()
        lists = [*{tuple(c.choices): 0 for s in sheets.values() for c in s.columns.values()}]
        for name, sheet in sheets.items():
            _lay_out(book, pages[name], sheet, lists)
        grids: dict[str, Sequence[Sequence[Cell]]] = {**others, CHOICES: lists}
        for name, grid in grids.items():
            for row, cells in enumerate(grid):
                for column, cell in enumerate(cells):
                    _write(pages[name], row, column, cell, None)
    return stream.getvalue()


def _lay_out(book: Any, page: Any, sheet: Sheet, lists: list[tuple[str, ...]]) -> None:
    """The advice, an empty row that keeps it out of any sorting, the titles and the cells."""
    page.write_string(0, 0, sheet.advice, book.add_format({"italic": True}))
    page.set_row(1, 6)
    page.set_row(2, 32)
    page.freeze_panes(3, 1)
    last = 2 + len(sheet.rows)
    page.autofilter(2, 0, last, len(sheet.columns) - 1)
    for n, (title, column) in enumerate(sheet.columns.items()):
        style = TYPED if column.is_typed else COMPUTED
        texts = [*column.choices, *(str(cells.get(column.key, "")) for cells in sheet.rows)]
        width = min(max(map(len, ["", *texts])) + 3, 24 if column.is_typed else 80)
        page.set_column(n, n, max(width, 14 if column.is_text else 11))
        _write(page, 2, n, title, book.add_format(style | TITLE))
        style = style | ({"num_format": "@"} if column.is_text else {"align": "center"})
        usual, provisional = book.add_format(style), book.add_format(style | PROVISIONAL)
        for row, cells in enumerate(sheet.rows, 3):
            cell = cells.get(column.key)
            _write(page, row, n, cell, provisional if isinstance(cell, Provisional) else usual)
        if column.choices and sheet.rows:
            at = lists.index(tuple(column.choices)) + 1
            source = f"={CHOICES}!$A${at}:${letter(len(column.choices) - 1)}${at}"
            offer = {"validate": "list", "source": source, "show_error": False}
            page.data_validation(3, n, last, n, offer)
        elif sheet.rows and not column.is_typed:
            warning = _("Aquesta cel·la és calculada. Escriu a les grogues.")
            refusal = {"validate": "length", "criteria": "==", "value": 0, "error_message": warning}
            page.data_validation(3, n, last, n, refusal)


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
