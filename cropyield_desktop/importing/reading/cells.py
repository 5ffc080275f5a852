"""From a sheet's cells to typed columns, with a fault for each cell that does not fit."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.dates import date_order, parse_moments
from cropyield_desktop.importing.reading.numbers import decimal_evidence, parse_numbers
from cropyield_desktop.records.faults import Fault
from cropyield_desktop.records.tables import Column
from cropyield_desktop.runtime.messages import _

UNKNOWN = {"", "-", "--", "—", "–", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "nd", "n.d.", "?", "無"}
# The export puts an apostrophe before these, so that spreadsheets do not run them.
_GUARDED_FORMULA = re.compile(r"^'(?='*[=+\-@])")


@dataclass(frozen=True)
class Cells:
    """A column as its distinct texts and each row's place among them, so that every text is parsed only once."""

    texts: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        codes, texts = pd.factorize(column.to_numpy())
        return cls(
            np.array([text.replace("\xa0", " ").strip(" \t\r\n\u3000\u200b\ufeff") for text in texts], object), codes
        )

    def map(self, function: Callable[[str], str]) -> "Cells":
        return Cells(np.array([function(text) for text in self.texts], object), self.codes)

    def where(self, test: Callable[[str], bool]) -> np.ndarray:
        return np.array([test(text) for text in self.texts], bool)[self.codes]

    def take(self, rows: np.ndarray) -> "Cells":
        codes, used = pd.factorize(self.codes[rows])
        return Cells(self.texts[used], codes)

    @property
    def filled(self) -> np.ndarray:
        return (self.texts != "")[self.codes]

    @property
    def unknown(self) -> np.ndarray:
        return np.array([text.lower() in UNKNOWN for text in self.texts], bool)


class CellParser:
    """Parses the columns of one sheet, which share a decimal mark and an order of dates."""

    def __init__(self, origins: np.ndarray, delimiter: str | None, answers: Answers) -> None:
        self.faults: list[Fault] = []
        self.origins, self._delimiter = origins, delimiter
        self._decimal, self._date_order = {"point": ".", "comma": ","}.get(answers.decimal or ""), answers.date_order
        self._sheet_decimal: str | None = None

    def survey(self, numbers: list[Cells], dates: list[Cells]) -> None:
        self._sheet_decimal = decimal_evidence(text for cells in numbers for text in cells.texts)[0]
        self._date_order = self._date_order or date_order([text for cells in dates for text in cells.texts])

    def parse(
        self,
        cells: Cells,
        column: Column,
        scale: float = 1.0,
        shift: float = 0.0,
        *,
        heading: str = "",
        with_time: bool = False,
    ) -> pd.Series:
        """`heading` is the file's own name for the column, by which its faults are named."""
        name = heading or column.name
        if column.type == "text":
            values, empty = self._text(cells), cells.texts == ""
            if column.choices:
                values = np.array([text and text.lower().replace(" ", "_") for text in values], object)
                wrong = ~np.isin(values, column.choices) & ~empty
                self.blame(cells, wrong, name, _("must be one of {choices}", choices=", ".join(column.choices)))
        elif column.type == "date":
            values, empty = parse_moments(cells.texts, self._date_order or "ymd"), cells.unknown
            values = values if with_time else values.astype("datetime64[D]").astype(values.dtype)
            self.blame(cells, np.isnat(values) & ~empty, name, _("is not a date"))
        else:
            values, empty = self._numbers(cells, column), cells.unknown
            if (scale, shift) != (1.0, 0.0):
                values = (values * scale + shift).round(6)
            self.blame(cells, np.isnan(values) & ~empty, name, _("is not a number"))
            if column.type == "integer":
                self.blame(cells, values % 1 > 0, name, _("is not a whole number"))
            low, high = column.limits or (-np.inf, np.inf)
            self.blame(cells, values < low, name, _("must be at least {limit:g}", limit=low))
            self.blame(cells, values > high, name, _("must be at most {limit:g}", limit=high))
        if column.required:
            self.blame(cells, empty, name, _("must not be empty"))
        return (
            pd.Series(values, dtype="str" if column.type == "text" else None).take(cells.codes).reset_index(drop=True)
        )

    def attribute(self, cells: Cells, name: str) -> pd.Series:
        """Numbers if every cell is one, and otherwise labels. Codes such as 007 are labels."""
        known = cells.texts[~cells.unknown]
        numeric = any(not np.isnan(parse_numbers(known, decimal)).any() for decimal in ".,")
        coded = any(re.match(r"0\d|\+|\d{16}", text) for text in known)
        return self.parse(cells, Column(name, "number" if numeric and len(known) and not coded else "text"))

    def _text(self, cells: Cells) -> np.ndarray:
        if self._delimiter is None:
            return np.array([text or None for text in cells.texts], object)
        return np.array([_GUARDED_FORMULA.sub("", text) or None for text in cells.texts], object)

    def _numbers(self, cells: Cells, column: Column) -> np.ndarray:
        shown, ambiguous = decimal_evidence(cells.texts)
        decimal = self._decimal or shown or self._sheet_decimal
        # Programs that separate cells with commas write decimal points, and weights do run into thousands.
        plain = self._delimiter == "," and ("," not in (ambiguous or "") or "_kg" in column.name)
        if decimal is None and ambiguous and not plain:
            question = _(
                "In {column}, the mark in {text} could be a decimal or a thousands mark.",
                column=column.name,
                text=ambiguous,
            )
            raise Question(question, "decimal", "point|comma")
        return parse_numbers(cells.texts, decimal or ".")

    def blame(self, cells: Cells, wrong_texts: np.ndarray, name: str, reason: str) -> None:
        if wrong_texts.any():
            self.blame_rows(wrong_texts[cells.codes], cells, name, reason)

    def blame_rows(self, wrong: np.ndarray, cells: Cells, name: str, reason: str) -> None:
        self.faults += [
            Fault(int(self.origins[row]), name, cells.texts[cells.codes[row]], reason) for row in np.flatnonzero(wrong)
        ]
