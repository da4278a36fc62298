"""CSV files, as platforms and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from docubot.classroom.grading.names import key
from docubot.editions import _
from docubot.errors import ErrorDocuBot

MAX_TEXT = 5 * 2**20
FORMULA = r'(?=[ "]*[-=+@－＝＋＠])'


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: dict[int, list[str]]  # by line number, each as long as the header

    def column(self, *titles: str) -> int | None:
        """Where the first of these titles is, whatever its case, accents and punctuation."""
        keys = [key(title) for title in self.header]
        return next((keys.index(key(title)) for title in titles if key(title) in keys), None)


def decoded(data: bytes, name: object) -> str:
    if len(data) > MAX_TEXT:
        problem = _("{name} passa del límit de {limit} MB.")
        raise ErrorDocuBot(problem.format(name=name, limit=MAX_TEXT // 2**20))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        problem = _("{name} no és text en UTF-8. Desa'l com a «CSV UTF-8».")
        raise ErrorDocuBot(problem.format(name=name)) from None


def find_header(text: str, fits: Callable[[Table], bool]) -> tuple[int, str] | None:
    """The first line that `fits`, since a title may come before it, and its separator."""
    for number, line in enumerate(text[:20_000].splitlines()[:10], 1):
        for separator in sorted(";,\t", key=line.count, reverse=True):
            if fits(Table(next(csv.reader([line], delimiter=separator), []), {})):
                return number, separator
    return None


def read_table(text: str, name: object, fits: Callable[[Table], bool]) -> Table | None:
    if not (found := find_header(text, fits)):
        return None
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=found[1], strict=True)
    try:
        table = Table(next(row for row in reader if reader.line_num >= found[0]), {})
        width = len(table.header)
        for row in reader:
            if any(map(str.strip, row[width:])):
                raise csv.Error
            if any(map(str.strip, row)) and row != table.header:
                table.rows[reader.line_num] = (row + [""] * width)[:width]
    except csv.Error:
        problem = _("{name}, línia {line}: sobren caselles, o hi ha cometes sense tancar.")
        raise ErrorDocuBot(problem.format(name=name, line=reader.line_num)) from None
    return table


def as_csv(rows: Iterable[Sequence[object]], separator: str = ";") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def inert(text: str) -> str:
    """No formula, even where a spreadsheet splits the line at its commas."""
    return re.sub(rf"(^|[,;]){FORMULA}", r"\1'", text)


def as_typed(cell: str) -> str:
    """A cell's text, whether or not a spreadsheet has kept what `inert` added."""
    text = unicodedata.normalize("NFC", cell.replace("\r\n", "\n"))
    return re.sub(rf"(^|[,;])'{FORMULA}", r"\1", text).strip()


def parse_number(text: str) -> Decimal | None:
    if not re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,20})?", text.strip()):
        return None
    return rounded(Decimal(text.replace(",", ".")))


def rounded(value: Decimal) -> Decimal:
    return value.quantize(Decimal("0.01"), ROUND_HALF_UP)


def number(value: Decimal | float | None, point: str = ",") -> str:
    """With no decimals that say nothing."""
    if value is None:
        return ""
    return f"{rounded(Decimal(value))}".rstrip("0").rstrip(".").replace(".", point)


def shown(value: Decimal | float | None) -> str:
    """For people, in their language. The CSV files' format never changes."""
    return number(value, point=_(".,")[1])  # the separators of thousands and of decimals
