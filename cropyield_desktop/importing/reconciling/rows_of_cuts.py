"""Some ledgers have a row for each cut of a crop that grows again, and not one for each cycle."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.meanings import DATE_OF
from cropyield_desktop.importing.reading.vocabulary import cut_number
from cropyield_desktop.importing.reconciling.entries import AREA_TOLERANCE
from cropyield_desktop.records.tables import HARVEST, STARTS

_HARVEST_DATE = DATE_OF + HARVEST


class RowsOfCuts(NamedTuple):
    """A ledger's rows, and for each of them the other fields."""

    rows: pd.DataFrame
    """Without the cuts' numbers, which say nothing of the cycle."""
    cycle_numbers: pd.Series
    """The index of its cycle's first row."""
    is_one_cut: pd.Series
    """Whether its weight is that of one cut. It is so for all the rows of a crop that has any such."""
    lacks_earlier_cuts: pd.Series
    """Whether the numbers show that its cycle's first cuts are not in this ledger."""


def rows_of_cuts(rows: pd.DataFrame, plot_areas_ha: pd.Series) -> RowsOfCuts:
    """Rows of one sowing with different harvests are its cuts, unless they fit side by side on a split plot."""
    rows, numbers = _without_cut_numbers(rows)
    own_numbers = rows.index.to_series()
    sowing_columns = [name for name in rows if name.removeprefix(DATE_OF) in STARTS]
    if _HARVEST_DATE not in rows:
        return RowsOfCuts(rows, own_numbers, *[pd.Series(False, rows.index)] * 2)

    described_by = [name for name in ("cycle", "plot", "crop", "variety", "area_ha", *sowing_columns) if name in rows]
    sowings = rows.groupby(described_by, dropna=False).ngroup()
    row_counts = sowings.groupby(sowings).transform("size")
    is_dated = rows[[*sowing_columns, *rows.columns.intersection(["cycle"])]].notna().any(axis="columns")
    harvests_differ = rows[_HARVEST_DATE].groupby(sowings).transform("nunique", dropna=False) == row_counts
    is_numbered = numbers.notna().groupby(sowings).transform("any")
    are_cuts = (
        (row_counts > 1) & is_dated & harvests_differ & (is_numbered | ~_fit_on_plot(rows, row_counts, plot_areas_ha))
    )

    cycle_numbers = own_numbers.mask(are_cuts, own_numbers.groupby(sowings).transform("first"))
    return RowsOfCuts(
        rows,
        cycle_numbers,
        is_one_cut=(are_cuts | is_numbered).groupby(rows["crop"]).transform("any"),
        lacks_earlier_cuts=numbers.groupby(cycle_numbers).transform("min") > 1,
    )


def _without_cut_numbers(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The rows without the cells that say no more than which cut it is, and each row's number, or NaN."""
    numbers = pd.Series(np.nan, rows.index)
    remarks = rows.drop(columns=["cycle", "plot", "crop", "variety", "station"], errors="ignore")
    for name, cells in remarks.select_dtypes(exclude=["number", "datetime"]).items():
        found = cells.map({cell: cut_number(str(cell)) for cell in cells.dropna().unique()}).astype(float)
        numbers = numbers.fillna(found)
        rows = rows.assign(**{name: cells.mask(found.notna())})
    return rows, numbers


def _fit_on_plot(rows: pd.DataFrame, row_counts: pd.Series, plot_areas_ha: pd.Series) -> pd.Series:
    """Whether so many of each row's area fit on its plot. A new plot is as large as its largest row."""
    if "area_ha" not in rows:
        return pd.Series(False, rows.index)
    largest_ha = rows["area_ha"].groupby(rows["plot"]).transform("max")
    plot_ha = rows["plot"].map(plot_areas_ha).astype(float).fillna(largest_ha)
    return row_counts * rows["area_ha"] <= plot_ha * (1 + AREA_TOLERANCE)
