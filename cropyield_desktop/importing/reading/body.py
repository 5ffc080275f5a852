"""The rows of data under a header. Empty rows, totals, repeated headers and remarks are passed over."""

import re
from dataclasses import dataclass

import numpy as np

from cropyield_desktop.importing.reading.cells import Cells
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.meanings import Meaning
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import is_total, vocabulary
from cropyield_desktop.records.tables import TABLES

# The label of a total stands at the left, in one of this many columns. The number is a judgement.
_COLUMNS_FOR_LABEL = 3
# A total's own figures may have a unit after them.
_WORD_OR_DATE = re.compile(r"^[^\d\s.,%'+#-]|\d[/-]\d")
# Three words, or a colon.
_SENTENCE = re.compile(r"\S\s+\S+\s+\S|[:：]")
# In these tables, a name with nothing beside it is a whole row.
_LISTS_OF_NAMES = ("plots", "crops", "stations", "growers")


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """A column that has a meaning, with its cells in the rows of data."""

    place: int
    """Counted from 0."""
    heading: str
    meaning: Meaning
    cells: Cells
    units: Cells | None = None
    """Where its rows state their own. A row with the empty text is in the meaning's."""


@dataclass(frozen=True)
class Body:
    """A sheet's rows of data."""

    row_numbers: np.ndarray
    cells: list[Cells]
    """For each of the sheet's columns, used or not."""
    remark_row_numbers: np.ndarray
    """The rows that were passed over on a guess, which the user should hear of."""


def body_of(sheet: Sheet, header: Header) -> Body:
    """The rows under the header that hold data."""
    below = sheet.cells[sheet.cells.index > header.last_row]
    columns = [Cells.of(below[place]) for place in below]
    filled = np.array([cells.filled_rows for cells in columns])
    filled_counts = filled.sum(axis=0)

    remarks = _remarks(columns[0], filled_counts, header)
    passed_over = (filled_counts == 0) | _repeated_headers(columns, header) | _totals(columns, filled) | remarks
    if passed_over.any():
        columns = [cells.take(~passed_over) for cells in columns]
    # The product's own tables must give back any name as it is.
    if header.kind not in TABLES or not set(TABLES[header.kind].marks) <= set(header.headings):
        columns = [_without_ditto_marks(cells) for cells in columns]
    numbers = below.index.to_numpy()
    return Body(row_numbers=numbers[~passed_over], cells=columns, remark_row_numbers=numbers[remarks])


def _without_ditto_marks(cells: Cells) -> Cells:
    """Each takes the text above it."""
    is_mark = np.isin(cells.texts, vocabulary()["ditto_marks"])
    if not is_mark.any():
        return cells
    rows = np.arange(len(cells.codes))
    return cells.take(np.maximum.accumulate(np.where(is_mark[cells.codes], 0, rows)))


def _repeated_headers(columns: list[Cells], header: Header) -> np.ndarray:
    """(rows,): whether each repeats all of the headings but one, and at least two."""
    repeats = np.zeros(len(columns[0].codes), int)
    for heading, cells in zip(header.headings, columns, strict=True):
        if heading:
            repeats += (cells.texts == heading)[cells.codes]
    heading_count = sum(map(bool, header.headings))
    return repeats >= max(2, heading_count - 1)


def _totals(columns: list[Cells], filled: np.ndarray) -> np.ndarray:
    """(rows,): whether each begins with a word for a total, and has only numbers after it.

    `filled` is (columns, rows).
    """
    first_filled = filled.argmax(axis=0)
    labelled = np.zeros(len(first_filled), bool)
    for place, cells in enumerate(columns[:_COLUMNS_FOR_LABEL]):
        labelled |= (first_filled == place) & cells.where(is_total)
    if not labelled.any():
        return labelled
    word_counts = np.array([cells.where(_WORD_OR_DATE.search) for cells in columns]).sum(axis=0)
    return labelled & (word_counts == 1)


def _remarks(first_column: Cells, filled_counts: np.ndarray, header: Header) -> np.ndarray:
    """(rows,): whether each is a comment anywhere, or a footer after the data. Either fills only its first cell."""
    has_several_columns = sum(map(bool, header.headings)) > 1
    alone = (filled_counts == 1) & has_several_columns
    if not alone.any():
        return alone
    comments = first_column.where(lambda text: text == "#" or text.startswith("# "))
    if header.kind in _LISTS_OF_NAMES:
        return alone & comments
    last_row_of_data = np.flatnonzero(filled_counts > 1).max(initial=-1)
    after_data = np.arange(len(filled_counts)) > last_row_of_data
    footers = after_data & first_column.where(lambda text: text.startswith("#") or _SENTENCE.search(text))
    return alone & (comments | footers)
