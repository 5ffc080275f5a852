"""A file as grids of text, whatever program saved it."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pandas as pd

from cropyield_desktop.importing.answers import ENCODINGS
from cropyield_desktop.runtime.archives import BYTES_PER_MB
from cropyield_desktop.runtime.messages import Refusal, _

# The limits that docs/files.md promises. Each is a judgement of what an office's computer can hold in memory.
MAX_FILE_MB = 300
MAX_UNPACKED_MB = 1000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 500
MAX_CELLS = 60_000_000

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
# Of two that split a file equally well, the earlier is taken: a comma is often a decimal mark.
_DELIMITERS = "\t;,|"
# Some hundreds of rows, which show the delimiter as well as a million do.
_SAMPLE_CHARACTERS = 50_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """A text file, or one tab of a workbook."""

    path: Path
    cells: pd.DataFrame
    """Text, indexed by the row numbers that a spreadsheet shows. Columns count from 0."""
    tab: str | None = None
    """None unless the file has several."""
    delimiter: str | None = None
    """None in a workbook."""
    station: str | None = None
    """Where the file names it outside the table."""

    @property
    def name(self) -> str:
        """What messages call it."""
        return f"{self.path.name} [{self.tab}]" if self.tab else self.path.name


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """Each tab of a workbook, or the one sheet of a text file."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_sheets(path, _read_bytes(path))
    return [text_sheet(path, read_text(path, encoding))]


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, in that encoding or else in the one of `ENCODINGS` that fits best."""
    candidates = [encoding] if encoding else list(ENCODINGS)
    match = charset_normalizer.from_bytes(_read_bytes(path), cp_isolation=candidates).best()
    if match is None:
        raise Refusal(_("It is not text in UTF-8, UTF-16, Big5 or Windows-1252. Save it as CSV UTF-8."))
    return str(match)


def text_sheet(path: Path, text: str) -> Sheet:
    """The text split into cells, at the delimiter that it declares or seems to have."""
    # A byte-order mark, and the end-of-file mark and padding of old programs.
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise Refusal(_("It holds binary data, not a table."))
    declared = re.match(r'"?sep=(.)', text)
    delimiter = declared[1] if declared else _likeliest_delimiter(text[:_SAMPLE_CHARACTERS])
    # Titles and stray separators make rows differ in length, so every row is read at the widest length.
    lines = text.splitlines()
    width = 1 + max((line.count(delimiter) for line in lines), default=0)
    _check_size(len(lines), width)
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            index_col=False,
        )
    except pd.errors.ParserError as error:
        raise Refusal(
            _("A quotation mark is opened and never closed ({detail}).", detail=str(error).strip())
        ) from error
    return Sheet(path, cells.set_axis(cells.index + 1), delimiter=delimiter)


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * BYTES_PER_MB:
            raise Refusal(_("It is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_MB))
        return path.read_bytes()
    except OSError as error:
        raise Refusal(_("It cannot be read: {cause}.", cause=error.strerror or error)) from error


def _likeliest_delimiter(sample: str) -> str:
    """The one that gives the most rows of one width, and then the widest rows."""

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(sample.splitlines(), delimiter=delimiter)
        rows_by_width = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in rows_by_width.items()), default=(0, 0))

    return max(_DELIMITERS, key=evenness)


def _workbook_sheets(path: Path, content: bytes) -> list[Sheet]:
    # Here, so that text files can be read even where this compiled library will not load.
    import python_calamine

    sheets = []
    try:
        _check_unpacked_size(content)
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            has_several_tabs = len(workbook.sheet_names) > 1
            for name in workbook.sheet_names:
                tab = workbook.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
                _check_size(tab.total_height, tab.total_width)
                rows = [[_cell_text(cell) for cell in row] for row in tab.to_python(skip_empty_area=False)]
                _fill_merged_cells(rows, tab.merged_cell_ranges or [])
                cells = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)
                sheets.append(Sheet(path, cells, tab=name if has_several_tabs else None))
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(_("It is not a workbook that can be opened ({detail}).", detail=error)) from error
    return sheets


def _check_unpacked_size(content: bytes) -> None:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
    if unpacked_bytes > MAX_UNPACKED_MB * BYTES_PER_MB:
        raise Refusal(_("It unpacks to more than the limit of {limit} MB.", limit=MAX_UNPACKED_MB))


def _fill_merged_cells(rows: list[list[str]], ranges: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Copy a name that is merged down several rows into each. A number is left, or it would be counted twice."""
    for (top, left), (bottom, _right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        text = rows[top][left]
        if not re.fullmatch(r"[\d.]+", text):
            for row in rows[top : bottom + 1]:
                row[left] = text


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A true number must never look like 1.234 with a thousands mark.
    return text + "0" if re.fullmatch(r"-?\d+\.\d{3}", text) else text


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise Refusal(
            _(
                "It is past the limit of {rows:,} rows, {columns} columns or {cells:,} cells. Split it.",
                rows=MAX_ROWS,
                columns=MAX_COLUMNS,
                cells=MAX_CELLS,
            )
        )
