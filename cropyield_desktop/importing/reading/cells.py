"""From a sheet's cells to typed columns, with a fault for each cell that does not fit."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import DECIMAL_MARKS, Answers, Question
from cropyield_desktop.importing.reading.cell_marks import NO_VALUE
from cropyield_desktop.importing.reading.dates import date_order, parse_moments
from cropyield_desktop.importing.reading.numbers import decimal_evidence, parse_numbers
from cropyield_desktop.importing.reading.units import NO_CONVERSION, Conversion
from cropyield_desktop.records.faults import Fault
from cropyield_desktop.records.tables import Column
from cropyield_desktop.records.weekdays import weekdays_in
from cropyield_desktop.runtime.messages import _, listed

# What people and programs write for a number or a date that they do not have. As text, each is itself.
_UNKNOWN = {"", "-", "--", "—", "–", "na", "n/a", "n.a.", "nan", "null", "none", "nd", "n.d.", "?", "無"}
# As Excel and LibreOffice show them, and the row of signs for a column that is too narrow.
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|[A-Z/0]{3,8}!|#{2,})|Err:\d{3}")
_BLANKS = " \t\r\n\u3000\u200b\ufeff"
# The export puts an apostrophe before these, so that spreadsheets do not run them.
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@])")
# Digits that a number would not keep: a leading zero or plus, or more than a float holds.
_CODE = re.compile(r"0\d|\+|\d{16}")
_MARK_NAMED = {"point": ".", "comma": ","}
# Drops the noise that a conversion leaves, and keeps a hundredth of a square metre in hectares.
CONVERTED_DECIMALS = 6


def is_unknown(text: str) -> bool:
    """Whether a cell is empty, or says that its number or date is not known."""
    return text.lower() in _UNKNOWN


def is_error(text: str) -> bool:
    """Whether a cell shows a spreadsheet's error, or has a formula with no value."""
    return bool(_SPREADSHEET_ERROR.fullmatch(text))


@dataclass(frozen=True)
class Cells:
    """A column as its distinct texts and each row's place among them, so that every text is parsed only once."""

    texts: np.ndarray
    """(distinct texts,)"""
    codes: np.ndarray
    """(rows,), each an index into `texts`."""

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        """The cells of a column of text, without the blanks around each."""
        codes, texts = pd.factorize(column.to_numpy())
        stripped = [text.replace("\xa0", " ").strip(_BLANKS) for text in texts]
        return cls(np.array(stripped, object), codes)

    def map(self, function: Callable[[str], str]) -> "Cells":
        """The same rows, with each text put through the function."""
        return Cells(np.array([function(text) for text in self.texts], object), self.codes)

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """(rows,): whether each row's text passes the test."""
        return np.array([bool(test(text)) for text in self.texts], bool)[self.codes]

    def take(self, rows: np.ndarray) -> "Cells":
        """Only these rows, and only the texts that they have."""
        codes, used = pd.factorize(self.codes[rows])
        return Cells(self.texts[used], codes)

    def by_row(self) -> np.ndarray:
        """(rows,): each row's text."""
        return self.texts[self.codes]

    @property
    def filled_rows(self) -> np.ndarray:
        """(rows,): whether each row has any text."""
        return (self.texts != "")[self.codes]

    @property
    def unknown_texts(self) -> np.ndarray:
        """(distinct texts,): whether each is empty, or a way to say so."""
        return np.array([is_unknown(text) for text in self.texts], bool)


class CellParser:
    """Parses the columns of one sheet, which share a decimal mark and an order of dates, and collects their faults."""

    def __init__(self, origins: np.ndarray, delimiter: str | None, answers: Answers, this_year: int) -> None:
        self.faults: list[Fault] = []
        self.notes: list[str] = []
        self.origins = origins
        self._delimiter = delimiter
        self._this_year = this_year
        self._date_order = answers.date_order
        self._answered_mark = _MARK_NAMED.get(answers.decimal or "")
        self._mark_of_sheet: str | None = None

    def survey(self, *, numbers: list[Cells], dates: list[Cells], shortest_run_days: int | None = None) -> None:
        """Learn the decimal mark and the order of dates from all such columns together, before any is parsed."""
        self._mark_of_sheet = decimal_evidence(text for cells in numbers for text in cells.texts).mark
        if not self._date_order:
            texts = (text for cells in dates for text in cells.texts)
            self._date_order = date_order(texts, self._this_year, shortest_run_days=shortest_run_days)

    def parse(
        self,
        cells: Cells,
        column: Column,
        conversion: Conversion = NO_CONVERSION,
        *,
        heading: str = "",
        with_time: bool = False,
    ) -> pd.Series:
        """A value of the column's type for each row. `heading` is the file's own name for it, which faults quote."""
        heading = heading or column.name
        errors = self._blame_errors(cells, heading)
        empty = cells.texts == "" if column.type == "text" else cells.unknown_texts
        passed = empty | errors
        if column.type == "text":
            values = self._texts(cells, column, heading, passed)
        elif column.type == "weekdays":
            values = self._weekdays(cells, heading, passed)
        elif column.type == "date":
            values = self._dates(cells, heading, passed, with_time)
        else:
            values = parse_numbers(cells.texts, self._decimal_mark(cells, column))
            values = conversion.applied(values, CONVERTED_DECIMALS)
            self.blame_texts(np.isnan(values) & ~passed, cells, heading, _("is not a number"))
        if column.required:
            self.blame_texts(empty, cells, heading, _("must not be empty"))
        by_text = pd.Series(values, dtype="str" if values.dtype == object else None)
        by_row = by_text.take(cells.codes).reset_index(drop=True)
        self.check_limits(by_row, cells, column, heading)
        return by_row

    def parse_attribute(self, cells: Cells, heading: str) -> pd.Series:
        """Numbers if the cells all are, or are all percentages, and otherwise labels. Codes such as 007 are labels."""
        # A ratio beside a ledger shows an error for each crop that is still growing, which must not stop the import.
        if errors := [text for text in cells.texts if is_error(text)]:
            self.note_left_empty(heading, errors)
            cells = cells.map(lambda text: "" if is_error(text) else text)
        numbers = cells
        if all(text.endswith("%") for text in cells.texts[~cells.unknown_texts]):
            numbers = cells.map(lambda text: text.removesuffix("%").strip())
        known = numbers.texts[~numbers.unknown_texts]
        all_are_numbers = any(not np.isnan(parse_numbers(known, mark)).any() for mark in _MARK_NAMED.values())
        if len(known) > 0 and all_are_numbers and not any(_CODE.match(text) for text in known):
            return self.parse(numbers, Column(heading, "number"))
        return self.parse(cells, Column(heading))

    def check_limits(self, values: pd.Series, cells: Cells, column: Column, heading: str) -> None:
        """Add a fault for each row's number that the column cannot hold."""
        if column.type == "integer":
            self.blame_rows(values % 1 > 0, cells, heading, _("is not a whole number"))
        if column.limits:
            low, high = column.limits
            self.blame_rows(values < low, cells, heading, _("must be at least {limit:g}", limit=low))
            self.blame_rows(values > high, cells, heading, _("must be at most {limit:g}", limit=high))

    def note_left_empty(self, heading: str, texts: list[str]) -> None:
        """Add a note on cells that give no value, where a fault would be out of place."""
        self.notes.append(
            _(
                "In {column}, these are not numbers and were left empty: {values}",
                column=heading,
                values=listed(dict.fromkeys(texts)),
            )
        )

    def blame_texts(self, wrong_texts: np.ndarray, cells: Cells, heading: str, reason: str) -> None:
        """Add a fault for each row that has a wrong text. The mask is over `cells.texts`."""
        if wrong_texts.any():
            self.blame_rows(wrong_texts[cells.codes], cells, heading, reason)

    def blame_rows(self, wrong_rows: np.ndarray, cells: Cells, heading: str, reason: str) -> None:
        """Add a fault for each wrong row. The mask is over the rows."""
        for row in np.flatnonzero(wrong_rows):
            text = cells.texts[cells.codes[row]]
            self.faults.append(Fault(int(self.origins[row]), heading, text, reason))

    def _blame_errors(self, cells: Cells, heading: str) -> np.ndarray:
        """(distinct texts,): whether each is one."""
        errors = np.array([is_error(text) for text in cells.texts], bool)
        unworked = cells.texts == NO_VALUE
        reason = _("is a formula that was saved with no value. Open the file in Excel and save it")
        self.blame_texts(unworked, cells, heading, reason)
        self.blame_texts(errors & ~unworked, cells, heading, _("is an error in the spreadsheet"))
        return errors

    def _weekdays(self, cells: Cells, heading: str, empty: np.ndarray) -> np.ndarray:
        """(distinct texts,), None where empty or faulty."""
        values = np.array([weekdays_in(text) for text in cells.texts], object)
        self.blame_texts(pd.isna(values) & ~empty, cells, heading, _("is not a list of days, such as Mon Wed Fri"))
        return values

    def _texts(self, cells: Cells, column: Column, heading: str, empty: np.ndarray) -> np.ndarray:
        """(distinct texts,), None where empty or faulty."""
        texts = list(cells.texts)
        if self._delimiter is not None:
            texts = [_FORMULA_GUARD.sub("", text) for text in texts]
        if column.choices:
            texts = [text.lower().replace(" ", "_") for text in texts]
        values = np.array(texts, object)
        values[empty] = None
        if column.choices:
            reason = _("must be one of {choices}", choices=", ".join(column.choices))
            self.blame_texts(~np.isin(values, column.choices) & ~empty, cells, heading, reason)
        return values

    def _dates(self, cells: Cells, heading: str, empty: np.ndarray, with_time: bool) -> np.ndarray:
        """(distinct texts,), NaT where empty or faulty."""
        moments = parse_moments(cells.texts, self._date_order or "ymd", self._this_year)
        self.blame_texts(np.isnat(moments) & ~empty, cells, heading, _("is not a date"))
        if with_time:
            return moments
        return moments.astype("datetime64[D]").astype(moments.dtype)

    def _decimal_mark(self, cells: Cells, column: Column) -> str:
        """The user's answer, else what the column shows, else what its sheet shows. Asks if it is open and matters."""
        evidence = decimal_evidence(cells.texts)
        if mark := self._answered_mark or evidence.mark or self._mark_of_sheet:
            return mark
        if evidence.ambiguous_text is None:
            return "."
        # Programs that separate cells with commas write decimal points, and weights do run into thousands.
        if self._delimiter == "," and ("," not in evidence.ambiguous_text or "_kg" in column.name):
            return "."
        question = _(
            "In {column}, the mark in {text} could be a decimal or a thousands mark.",
            column=column.name,
            text=evidence.ambiguous_text,
        )
        raise Question(question, "decimal", choices=DECIMAL_MARKS)
