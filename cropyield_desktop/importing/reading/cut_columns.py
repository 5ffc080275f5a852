"""Ledgers that spread a cycle's cuts out: over numbered columns, over a column for each week, or over further rows."""

from datetime import datetime

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CONVERTED_DECIMALS, CellParser
from cropyield_desktop.importing.reading.meanings import DATE_OF, DATE_OF_HARVEST, DATES_OF_CUTS, number_of_cut
from cropyield_desktop.importing.reading.vocabulary import cut_number
from cropyield_desktop.records.frames import DATE_TYPE, ROUNDING_SHARE
from cropyield_desktop.records.tables import STARTS
from cropyield_desktop.runtime.messages import _

WEIGHT_ON = "weight on "
"""Before the name of a column of dates, it names the column with the weights of those cuts."""
WRITTEN = " written "
"""Before the name of a column of weights, it names one with the cells of those that were counted, such as "40 head"."""
LONGEST_PAUSE = pd.Timedelta(days=21)
"""A judgement: where nothing else tells, a cut that comes later than this after the last is of another sowing."""
# A judgement: a row that names nothing is no further cut of the one above if it comes a season later.
_LONGEST_PAUSE_BEFORE_BLANK_ROW = pd.Timedelta(days=90)


def with_weights_of_cuts(
    rows: pd.DataFrame, columns: dict[str, SheetColumn], days: dict[str, datetime], parser: CellParser
) -> pd.DataFrame:
    """The rows with one weight and one yield for the whole row, and a `WEIGHT_ON` each date where the sheet has that.

    `columns` are by their names in `rows`, and `days` has the day of each that is a week's.
    """
    yields = _meaning(columns, "yield_kg_ha")
    if len(yields) > 1:
        rows = rows.drop(columns=list(yields)).assign(yield_kg_ha=_total(rows, yields, parser))
    weights = _meaning(columns, "quantity_kg")
    if len(weights) < 2:
        return rows

    total_kg = _total(rows, weights, parser)
    if days:
        # Named for the day, so that a cut stays the same one when columns are added or dropped.
        slots = {name: f"{DATE_OF_HARVEST}#{day:%Y%m%d}" for name, day in days.items()}
        dates = {slots[name]: pd.Series(day, rows.index, DATE_TYPE).where(rows[name] > 0) for name, day in days.items()}
        rows = pd.concat([rows, pd.DataFrame(dates)], axis="columns")
        total_kg = total_kg.where(total_kg > 0)
    else:
        slots = _dates_of_weights(_parts(weights), _meaning(columns, *DATES_OF_CUTS))
    added = {"quantity_kg": total_kg}
    for name, slot in slots.items():
        column = weights[name]
        lacks_date = (rows[name] > 0) & rows[slot].isna()
        parser.blame_rows(lacks_date, column.cells, column.heading, _("is a weight with no harvest date"))
        added[WEIGHT_ON + slot] = rows[name].where(rows[slot].notna())
        if WRITTEN + name in rows:
            added[WRITTEN + WEIGHT_ON + slot] = rows[WRITTEN + name]
    rows = rows.drop(columns=[*weights, *(WRITTEN + name for name in weights)], errors="ignore")
    return pd.concat([rows, pd.DataFrame(added)], axis="columns")


def _meaning(columns: dict[str, SheetColumn], *names: str) -> dict[str, SheetColumn]:
    return {name: column for name, column in columns.items() if column.meaning.name in names}


def _parts(amounts: dict[str, SheetColumn]) -> dict[str, SheetColumn]:
    """Those that are each of one cut. Any other is their total."""
    return {name: column for name, column in amounts.items() if column.meaning.is_one_of_several} or amounts


def _total(rows: pd.DataFrame, amounts: dict[str, SheetColumn], parser: CellParser) -> pd.Series:
    """The sum of the parts, else the stated total. One that differs from that sum is a fault."""
    parts = _parts(amounts)
    total = rows[list(parts)].sum(axis="columns", min_count=1).round(CONVERTED_DECIMALS)
    for name in amounts.keys() - parts.keys():
        differs = (rows[name] - total).abs() > ROUNDING_SHARE * total
        parser.blame_rows(differs, amounts[name].cells, amounts[name].heading, _("is not the sum of its row's cuts"))
        total = total.fillna(rows[name])
    return total


def _dates_of_weights(weights: dict[str, SheetColumn], dates: dict[str, SheetColumn]) -> dict[str, str]:
    """By name, each weight's column of dates: by the cuts' numbers, else in order. None where neither fits."""
    dates_by_number = {number_of_cut(column.heading): name for name, column in dates.items()}
    numbers = {name: number_of_cut(column.heading) for name, column in weights.items()}
    numbered_in_both = set(numbers.values()).intersection(dates_by_number) - {None}
    if len(numbered_in_both) == len(weights):
        return {name: dates_by_number[number] for name, number in numbers.items()}
    return dict(zip(weights, dates, strict=True)) if len(weights) == len(dates) else {}


def with_continued_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """A further cut's row often leaves blank what the row above has, or had it in a merged cell. It is filled in."""
    starts = [name for name in rows if name.removeprefix(DATE_OF) in STARTS]
    if not starts or DATE_OF_HARVEST not in rows or "plot" not in rows:
        return rows
    described = [name for name in ("cycle", "plot", "crop", "variety", "area_ha", *starts) if name in rows]
    cut_on = rows[DATE_OF_HARVEST]
    earlier = rows[described].ffill().shift()
    agrees = (rows[described].isna() | (rows[described] == earlier)).all(axis="columns")
    is_sown = rows[starts].notna().any(axis="columns")
    pause = cut_on - cut_on.shift()
    follows_soon = pause.between(pd.Timedelta(0), LONGEST_PAUSE)
    names_nothing = rows["plot"].isna() & ~(pause > _LONGEST_PAUSE_BEFORE_BLANK_ROW)
    goes_on = agrees & cut_on.notna() & (is_sown | names_nothing | follows_soon | _is_later_cut(rows))
    if not goes_on.any():
        return rows
    groups = (~goes_on).cumsum()
    has_sowing = is_sown.groupby(groups).transform("first")
    filled = rows[described].groupby(groups).ffill()
    return rows.assign(**{name: filled[name].where(has_sowing, rows[name]) for name in described})


def _is_later_cut(rows: pd.DataFrame) -> pd.Series:
    """Whether a cell of each row numbers it as the second cut or later."""
    is_later = np.zeros(len(rows), bool)
    for _name, cells in rows.select_dtypes(exclude=["number", "datetime"]).items():
        is_later |= cells.isin([text for text in cells.dropna().unique() if (cut_number(text) or 0) > 1])
    return pd.Series(is_later, rows.index)
