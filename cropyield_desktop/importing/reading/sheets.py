"""A file as grids of text, whatever program saved it."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pandas as pd

from cropyield_desktop.runtime.messages import Refusal, _

MAX_FILE_MB = 300
MAX_UNPACKED_MB = 1000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 500
MAX_CELLS = 60_000_000
ENCODINGS = ("utf_8", "utf_16", "cp950", "cp1252")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_SAMPLE_CHARACTERS = 50_000


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    cells: pd.DataFrame
    """Text, indexed by the row numbers that a spreadsheet shows. Columns count from 0."""
    tab: str | None = None
    delimiter: str | None = None
    station: str | None = None
    """Where the file names it outside the table."""

    @property
    def name(self) -> str:
        return f"{self.path.name} [{self.tab}]" if self.tab else self.path.name


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_sheets(path, _content(path))
    return [text_sheet(path, read_text(path, encoding))]


def read_text(path: Path, encoding: str | None = None) -> str:
    match = charset_normalizer.from_bytes(
        _content(path), cp_isolation=[encoding] if encoding else list(ENCODINGS)
    ).best()
    if match is None:
        raise Refusal(_("It is not text in UTF-8, UTF-16, Big5 or Windows-1252. Save it as CSV UTF-8."))
    return str(match)


def text_sheet(path: Path, text: str) -> Sheet:
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise Refusal(_("It holds binary data, not a table."))
    lines = text.splitlines()
    declared = re.match(r'"?sep=(.)', text)
    delimiter = declared[1] if declared else _delimiter(text[:_SAMPLE_CHARACTERS])
    # Titles and stray separators make rows differ in length, so every row is read at the widest length.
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


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise Refusal(_("It is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_MB))
        return path.read_bytes()
    except OSError as error:
        raise Refusal(_("It cannot be read: {cause}.", cause=error.strerror or error)) from error


def _delimiter(sample: str) -> str:
    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(sample.splitlines(), delimiter=delimiter) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max("\t;,|", key=evenness)


def _workbook_sheets(path: Path, content: bytes) -> list[Sheet]:
    import python_calamine

    sheets = []
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
                    raise Refusal(_("It unpacks to more than the limit of {limit} MB.", limit=MAX_UNPACKED_MB))
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for tab in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(tab, load_merged_cells=path.suffix.lower() != ".ods")
                _check_size(sheet.total_height, sheet.total_width)
                rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
                for (top, left), (bottom, _right) in sheet.merged_cell_ranges or []:
                    # A name merged down several rows belongs to each. A merged number would be counted twice.
                    if top < len(rows) and left < len(rows[top]) and not re.fullmatch(r"[\d.]+", rows[top][left]):
                        for row in rows[top : bottom + 1]:
                            row[left] = rows[top][left]
                cells = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)
                sheets.append(Sheet(path, cells, tab if len(workbook.sheet_names) > 1 else None))
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(_("It is not a workbook that can be opened ({detail}).", detail=error)) from error
    return sheets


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
