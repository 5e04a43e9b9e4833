"""Reads a set's index.csv, as a program or a spreadsheet saves it."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

from irisfast.errors import DataError

_DELIMITERS = ",;\t|"
_KEY_COLUMN = "image"
_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
_COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_POINT_NUMBER = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Row:
    """One line of an index, by column name. Cells without a value are left out."""

    where: str
    cells: dict[str, str]
    decimal_comma: bool

    def error(self, problem: str) -> DataError:
        """An error that names this line."""
        return DataError(f"{self.where}: {problem}")

    def numbers(self, columns: list[str]) -> list[float] | None:
        """The values of columns that only make sense together, or None if all are empty."""
        missing = [column for column in columns if column not in self.cells]
        if missing == columns:
            return None
        if missing:
            raise self.error(f"no {', '.join(missing)}; give all of {', '.join(columns)} or none")
        return [self._number(column) for column in columns]

    def _number(self, column: str) -> float:
        text = self.cells[column]
        try:
            value = float(text.replace(",", ".") if self.decimal_comma else text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(
                f"{column} is {text!r}; write a plain number such as 1234.5, "
                "with no unit or thousands separator"
            )
        return value


def read_index(path: Path, numeric: frozenset[str]) -> list[Row]:
    """The rows below the header, which is the first line that has an `image` column."""
    delimiter, header, lines = _split(path, _read_text(path))
    if doubled := sorted({name for name in header if name and header.count(name) > 1}):
        raise DataError(f"{path}: the header has {', '.join(doubled)} more than once")
    table: dict[str, dict[str, str]] = {}
    for number, line in lines:
        where = f"{path}, line {number}"
        if any(line[len(header) :]):
            raise DataError(
                f"{where}: {len(line)} cells under {len(header)} columns; "
                f"put quotes around a value that holds {delimiter!r}"
            )
        if any(line):
            pairs = zip(header, line, strict=False)
            table[where] = {name: cell for name, cell in pairs if cell.lower() not in _BLANKS}
    numbers = [cell for cells in table.values() for name, cell in cells.items() if name in numeric]
    decimal_comma = _has_decimal_commas(numbers, delimiter)
    return [Row(where, cells, decimal_comma) for where, cells in table.items()]


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None


def _split(path: Path, text: str) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter, the column names, and the numbered lines that follow them."""
    problem = f"no header with an {_KEY_COLUMN!r} column; it must be UTF-8 CSV with column names"
    for delimiter in sorted(_DELIMITERS, key=text.count, reverse=True):
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for line in reader:
                header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in line]
                if _KEY_COLUMN in header:
                    lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                    return delimiter, header, lines
        except csv.Error as error:
            problem = f"line {reader.line_num} is not CSV ({error})"
    raise DataError(f"{path}: {problem}")


def _has_decimal_commas(numbers: list[str], delimiter: str) -> bool:
    """True only where the file shows that 1,234 cannot mean a thousand and more."""
    if any(_POINT_NUMBER.fullmatch(text) for text in numbers):
        return False
    return delimiter == ";" or any(
        _COMMA_NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text) for text in numbers
    )
