"""Which rows of a diary or a log are cuts. A log has a row for each cut, or each sowing, and no column that says so."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading.amounts import rows_in_weight_unit
from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.kinds import DIARY, names_in
from cropyield_desktop.importing.reading.meanings import DATE_OF, HARVESTED_AMOUNTS
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import vocabulary, words_among
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANS
from cropyield_desktop.runtime.messages import _


def is_log_of_cuts(kind: str, rows: pd.DataFrame) -> bool:
    """Whether a sheet's typed rows record nothing else."""
    return kind == DIARY and "operation" in rows and bool(rows["operation"].dropna().isin(CUTS).all())


def logged_operation(sheet: Sheet, header: Header, answers: Answers) -> str | None:
    """What its rows are: as its columns say, else as answered, else as it is called.

    A log with weights that the user calls a diary is of cuts.
    """
    is_weighed = bool(names_in(header.meanings).intersection(HARVESTED_AMOUNTS))
    by_kind = HARVEST if answers.kind is not None and is_weighed else None
    return _named_in_columns(header) or answers.operation or operation_named_by(sheet, header) or by_kind


def operation_named_by(sheet: Sheet, header: Header) -> str | None:
    """From its tab, else its title, else its file's name."""
    return _first_named([sheet.tab or "", header.preamble, sheet.path.stem])


def blame_doubtful_cuts(columns: list[SheetColumn], parser: CellParser) -> None:
    """Work such as "harvest for the school" may be a cut, whose weight would then count for nothing."""
    operation = next(column for column in columns if column.meaning.name == "operation")
    amounts = [column.cells.filled_rows for column in columns if column.meaning.name in HARVESTED_AMOUNTS]
    if amounts:
        words = vocabulary()["logs"][HARVEST]
        may_be_cut = operation.cells.where(lambda text: text not in (*CUTS, *PLANS) and words_among(text, words))
        reason = _("may or may not be a cut. Write harvest, or remove the row's weight")
        parser.blame_rows(may_be_cut & np.any(amounts, axis=0), operation.cells, operation.heading, reason)


def without_other_amounts(columns: list[SheetColumn]) -> list[SheetColumn]:
    """Beside a sowing, a quantity in trays or bed feet is no weight, and is passed over."""
    operation = next((column for column in columns if column.meaning.name == "operation"), None)
    if operation is None:
        return columns
    is_cut = operation.cells.where(lambda text: text in CUTS)
    kept = []
    for column in columns:
        if column.meaning.name == "quantity_kg":
            texts = np.where(is_cut | rows_in_weight_unit(column), column.cells.by_row(), "")
            column = replace(column, cells=Cells.of(pd.Series(texts, dtype=object)))
        kept.append(column)
    return kept


def _named_in_columns(header: Header) -> str | None:
    """By what its dates are of, or else by the headings of its weights."""
    columns = [(heading, each) for heading, each in zip(header.headings, header.meanings, strict=True) if each]
    for _heading, meaning in columns:
        if meaning.stands_in_for.startswith(DATE_OF):
            return meaning.stands_in_for.removeprefix(DATE_OF).replace(PICKING, HARVEST)
    return _first_named([" ".join(heading for heading, meaning in columns if meaning.name in HARVESTED_AMOUNTS)])


def _first_named(texts: list[str]) -> str | None:
    """The operation in the first text that names any, unless it names several."""
    for text in texts:
        operations = [name for name, words in vocabulary()["logs"].items() if words_among(text, words)]
        if operations:
            return operations[0] if len(operations) == 1 else None
    return None
