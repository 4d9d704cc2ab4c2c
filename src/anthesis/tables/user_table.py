"""The one reader of users' tables: CSV, TSV, Excel or Parquet, as people really save them."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import polars as pl

from anthesis.errors import UserError
from anthesis.limits import MAX_METADATA_BYTES
from anthesis.tables.csv_copy import as_typed

ROW = "row number"  # no header can become this, since headers lose their spaces
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
PLANT_HEADERS = (
    "plant_id",
    "barcode",
    "plant_barcode",
    "id_tag",
    "plant_identifier",
    "plant",
    "plant_name",
    "pot_id",
    "sample_id",
    "id",
)

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SEPARATORS = ",;\t|"
_END_OF_FILE = "\n" * 4
_ROWS_ABOVE_HEADER = 50
_ROWS_PER_BATCH = 10_000
_NO_VALUE = ["", "na", "n/a", "#n/a", "nan", "null"]

Headers = Mapping[str, Sequence[str]]
"""For each of our columns, the headers that mean it, best first."""

_Rows = Iterator[tuple[int, Sequence[str | None]]]


@dataclass(frozen=True)
class UserTable:
    """Trimmed text cells under normalised headers, and each row's number in the file."""

    path: Path
    cells: pl.DataFrame
    separator: str = ""

    def refuse(self, wrong: pl.Expr | pl.Series, column: str, problem: str) -> None:
        """Raise for the first row that is `wrong`, if any is."""
        for cells in self.cells.filter(wrong).head(1).iter_rows(named=True):
            row, value = cells[ROW], cells.get(column)
            shown = "is empty" if value is None else f'"{value[:80]}"'
            raise UserError(f"{self.path.name}, row {row}: {column} {shown} {problem}")

    def text(self, column: str) -> pl.Series:
        """The column with NA and its like as null; all null if the table lacks it."""
        if column not in self.cells.columns:
            return pl.Series(column, [None] * self.cells.height, pl.String)
        cell = pl.col(column)
        return self.cells.select(pl.when(~cell.str.to_lowercase().is_in(_NO_VALUE)).then(cell))[
            column
        ]

    def numbers(self, column: str) -> pl.Series:
        text = self.text(column).str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
        values = text.cast(pl.Float64, strict=False)
        if values.null_count() > text.null_count():
            values = self._with_plain_marks(text, column).cast(pl.Float64, strict=False)
        unreadable = text.is_not_null() & ~values.is_finite().fill_null(False)
        self.refuse(unreadable, column, "is not a number. Write it like 1234.5, or leave it empty.")
        return values

    def _with_plain_marks(self, text: pl.Series, column: str) -> pl.Series:
        """A decimal point and no grouping. The column's other values say what a comma means."""
        grouped = {
            mark: text.str.contains(rf"^-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d+)?$")
            for mark in (",", ".", " '")
        }
        decimal_commas = (text.str.contains(",") & ~grouped[","]).any()
        unsure = text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
        if self.separator == ";" or decimal_commas:
            unsure, grouped[","] = (
                text.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$"),
                grouped[","] & ~unsure,
            )
        else:
            del grouped["."]
        self.refuse(unsure, column, "could be thousands or decimals. Write it like 1234 or 1234.5.")
        for mark, has_groups in grouped.items():
            text = text.str.replace_all(f"[{mark}]", "").zip_with(has_groups, text)
        return text.str.replace(",", ".")

    def numbers_or_text(self, column: str) -> pl.Series:
        """Numbers only when that loses nothing: 007 and a 20-digit code stay text."""
        text = self.text(column)
        if text.is_null().all() or text.str.contains(r"^[+-]?0\d|\d{16}|^\d+[eE]\d+$").any():
            return text
        try:
            values = self.numbers(column)
        except UserError:
            return text
        return values.cast(pl.Int64) if (values % 1 == 0).all() else values


def column_name(header: str) -> str:
    """`Plant ID`, `plant-id` and ` PLANT_ID` all give plant_id."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).lower()).strip("_")


def read_user_table(
    path: Path, headers: Headers, required: Sequence[str], max_bytes: int = MAX_METADATA_BYTES
) -> UserTable:
    """The header is the first row that has every `required` column."""
    content = read_limited(path, max_bytes)
    if content.startswith(b"PAR1"):
        return _from_parquet(path, content, headers, required)
    nearest: list[str] = []
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    for separator, rows in _sheets(path, content) if is_workbook else _splittings(path, content):
        for _, cells in itertools.islice(rows, _ROWS_ABOVE_HEADER):
            names = _name_columns(cells, headers)
            if set(required) <= set(names) and not _is_split_wrongly(cells):
                return _tidy(path, _collect(path, rows, len(names)), names, separator)
            nearest = max(nearest, names, key=lambda seen: (len({*seen} & {*headers}), len(seen)))
    raise _no_header(path, nearest, required)


def read_limited(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise UserError(
                f"{path} is over the limit of {max_bytes:,} bytes. Is it the right file?"
            )
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def decode_text(path: Path, content: bytes) -> str:
    if not content:
        return ""
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise UserError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    # The library ranks by how much like prose a reading is, which tables are not.
    return str(
        min(matches, key=lambda m: ("\n" not in str(m), "\0" in str(m), m.encoding != "utf_8"))
    )


def _splittings(path: Path, content: bytes) -> Iterator[tuple[str, _Rows]]:
    # As bytes, since a StringIO would take four for each character.
    utf8 = (decode_text(path, content) + _END_OF_FILE).encode()
    for separator in _SEPARATORS:
        lines = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="")
        yield separator, _split(path, lines, separator)


def _split(path: Path, lines: Iterable[str], separator: str) -> _Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            # An unclosed quote swallows every later row into one cell, without a word.
            if cells and cells[-1].endswith(_END_OF_FILE):
                raise csv.Error("a quotation mark is never closed")
            yield number, cells
    except csv.Error as error:
        raise UserError(f"{path.name}, near row {number}: {error}. Check its quotes.") from error


def _sheets(path: Path, content: bytes) -> Iterator[tuple[str, _Rows]]:
    import fastexcel  # slow to import, and few runs need it

    try:
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            yield "", enumerate(sheet.to_polars().iter_rows(), start=1)
    except fastexcel.FastExcelError as error:
        raise UserError(f"{path} is not a whole workbook. Save it again as .xlsx.") from error


def _from_parquet(
    path: Path, content: bytes, headers: Headers, required: Sequence[str]
) -> UserTable:
    try:
        frame = pl.read_parquet(content)
        # An id column with a gap in it is often saved as floats.
        text = frame.with_columns(pl.selectors.float().cast(pl.String).str.strip_suffix(".0"))
        text = text.select(pl.exclude(pl.List, pl.Struct, pl.Binary).cast(pl.String))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet table. Write it again.") from error
    names = _name_columns(text.columns, headers)
    if not set(required) <= set(names):
        raise _no_header(path, names, required)
    return _tidy(path, text.with_row_index(ROW, offset=1), names, "")


def _name_columns(cells: Iterable[str | None], headers: Headers) -> list[str]:
    names = [column_name(cell or "") for cell in cells]
    squeezed = [name.replace("_", "") for name in names]
    for ours, spellings in headers.items():
        for spelling in (name.replace("_", "") for name in (ours, *spellings)):
            if spelling in squeezed:
                names = [ours if s == spelling else n for n, s in zip(names, squeezed, strict=True)]
                break
    return names


def _is_split_wrongly(cells: Sequence[str | None]) -> bool:
    """`plant;id` is two headers, though without its punctuation it reads as one."""
    return len(cells) == 1 and any(mark in (cells[0] or "") for mark in _SEPARATORS)


def _collect(path: Path, rows: _Rows, width: int) -> pl.DataFrame:
    """In batches, as a large table's cells would take a gigabyte as Python strings."""
    batches = [_batch(path, itertools.islice(rows, _ROWS_PER_BATCH), width)]
    while batches[-1].height == _ROWS_PER_BATCH:
        batches.append(_batch(path, itertools.islice(rows, _ROWS_PER_BATCH), width))
    return pl.concat(batches)


def _batch(path: Path, rows: _Rows, width: int) -> pl.DataFrame:
    numbers: list[int] = []
    flat: list[str | None] = []
    for number, cells in rows:
        if len(cells) != width:
            if any(cell and cell.strip() for cell in cells[width:]):
                raise UserError(
                    f"{path.name}, row {number}: there are more cells than the header's {width}. "
                    "Put quotes around a value that holds the separator."
                )
            cells = [*cells, *[None] * width][:width]
        numbers.append(number)
        flat += cells
    columns = [pl.Series(str(index), flat[index::width], pl.String) for index in range(width)]
    return pl.DataFrame([pl.Series(ROW, numbers, pl.UInt32), *columns])


def _tidy(path: Path, raw: pl.DataFrame, names: list[str], separator: str) -> UserTable:
    """Trim the cells, and drop empty rows and nameless empty columns."""
    cells = raw.drop(ROW).select(pl.all().str.normalize("NFC").str.strip_chars().replace("", None))
    cells = cells.select(as_typed(pl.col(name)) for name in cells.columns)
    kept: dict[str, pl.Series] = {}
    for position, (name, column) in enumerate(zip(names, cells, strict=True), start=1):
        if name in kept and not column.equals(kept[name], check_names=False):
            raise UserError(f"{path.name}: two columns are both `{name}`. Rename or remove one.")
        if name or column.is_not_null().any():
            kept[name or f"column_{position}"] = column
    table = pl.DataFrame({ROW: raw[ROW], **kept})
    return UserTable(
        path, table.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null())), separator
    )


def _no_header(path: Path, found: list[str], required: Sequence[str]) -> UserError:
    absent = ", ".join(name for name in required if name not in found)
    seen = ", ".join(name[:40] for name in found[:20] if name) or "none"
    return UserError(f"{path.name} has no column headed {absent}. Add it. Headers found: {seen}.")
