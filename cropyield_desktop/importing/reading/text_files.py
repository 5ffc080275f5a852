"""A text file as a sheet."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import charset_normalizer
import pandas as pd

from cropyield_desktop.importing.answers import ENCODINGS, Question
from cropyield_desktop.importing.reading.sheets import MAX_ROWS, Sheet, check_size, is_too_large, read_bytes
from cropyield_desktop.importing.reading.spaced_text import is_spaced, spaced_cells
from cropyield_desktop.runtime.messages import Refusal, _, language

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".met", ".prn")
# A few Chinese names in Big5 are as valid in the others, so the office's language has to decide.
_LIKELY_ENCODINGS = {
    "en": ["utf-8", "utf-16", "cp1252", "cp950", "cp932"],
    "zh_TW": ["utf-8", "utf-16", "cp950"],
}
# Of two that split a file equally well, the earlier is taken: a comma is often a decimal mark.
_DELIMITERS = "\t;,|"
# Some hundreds of rows, which show the delimiter as well as a million do.
_SAMPLE_CHARACTERS = 50_000


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no encoding of text."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError) as error:
        raise Refusal(_("There is no encoding named {encoding}.", encoding=encoding)) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, in the stated encoding, or else in the likeliest for this office."""
    content = read_bytes(path)
    if encoding:
        check_encoding(encoding)
        try:
            return content.decode(encoding)
        except UnicodeError as error:
            text = _("It is not text in the encoding {encoding}.", encoding=encoding)
            raise Question(text, "encoding", examples=[each for each in ENCODINGS if each != encoding]) from error
    # Tables are no prose, so no reading is thrown out for looking untidy.
    matches = charset_normalizer.from_bytes(content, cp_isolation=_LIKELY_ENCODINGS[language()], threshold=1)
    # They come the likeliest first, but bytes are hardly ever valid UTF-8 by chance.
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None:
        others = [each for each in ENCODINGS if each not in _LIKELY_ENCODINGS[language()]]
        raise Question(_("It is not text in one of the usual encodings."), "encoding", examples=others)
    return str(match)


def text_sheet(path: Path, text: str) -> Sheet:
    """The text split into cells, at the delimiter that it declares or seems to have, or else at spaces."""
    # A byte-order mark, and the end-of-file mark and padding of old programs.
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise Refusal(_("It holds binary data, not a table."))
    first_lines = text[:_SAMPLE_CHARACTERS].splitlines()
    if declared := re.match(r'"?sep=(.)', text):
        delimiter = declared[1]
    elif is_spaced(first_lines):
        return Sheet(path, spaced_cells(text.splitlines()), delimiter=" ")
    else:
        delimiter = _likeliest_delimiter(first_lines)
    text = _with_ditto_marks(text, delimiter)
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            # Titles and stray separators make rows differ in length, so every row is read at the widest length.
            names=range(_width(text, delimiter)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            index_col=False,
        )
    except (pd.errors.ParserError, csv.Error) as error:
        raise Refusal(
            _("A quotation mark is opened and never closed ({detail}).", detail=str(error).strip())
        ) from error
    return Sheet(path, cells.set_axis(cells.index + 1), delimiter=delimiter)


def _with_ditto_marks(text: str, delimiter: str) -> str:
    """Where every quotation mark fills a cell alone, each was typed for "as above", and quotes nothing."""
    inside_cell = rf"[^{re.escape(delimiter)}\r\n]"
    if '"' not in text or re.search(f'"{inside_cell}|{inside_cell}"', text):
        return text
    # Two in one row may as well quote a delimiter.
    return text.replace('"', "〃") if _has_broken_rows(text.splitlines()) else text


def _width(text: str, delimiter: str) -> int:
    """Enough columns for the longest row."""
    lines = text.splitlines(keepends=True)
    width = 1 + max((line.count(delimiter) for line in lines), default=0)
    # That count is quick, but takes in the delimiters between quotes and misses rows that run over several lines.
    if '"' in text and len(lines) <= MAX_ROWS and (is_too_large(len(lines), width) or _has_broken_rows(lines)):
        width = max(map(len, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)))
    check_size(len(lines), width)
    return width


def _has_broken_rows(lines: list[str]) -> bool:
    return any(line.count('"') % 2 for line in lines)


def _likeliest_delimiter(lines: list[str]) -> str:
    """The one that gives the most rows of one width, and then the widest rows."""

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(lines, delimiter=delimiter)
        rows_by_width = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in rows_by_width.items()), default=(0, 0))

    return max(_DELIMITERS, key=evenness)
