"""Ledgers that spread a cycle's cuts out: over numbered columns, over a column for each week, or over further rows."""

from datetime import datetime

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CONVERTED_DECIMALS, CellParser
from cropyield_desktop.importing.reading.meanings import DATE_OF, DATES_OF_CUTS
from cropyield_desktop.importing.reading.vocabulary import cut_number
from cropyield_desktop.records.frames import DATE_TYPE, ROUNDING_SHARE
from cropyield_desktop.records.tables import HARVEST, STARTS
from cropyield_desktop.runtime.messages import _

WEIGHT_ON = "weight on "
"""Before the name of a column of dates, it names the column with the weights of those cuts."""
WRITTEN = " written "
"""Before the name of a column of weights, it names one with the cells of those that were counted, such as "40 head"."""
LONGEST_PAUSE = pd.Timedelta(days=21)
"""A judgement: where nothing else tells, a cut that comes later than this after the last is of another sowing."""


def with_weights_of_cuts(
    rows: pd.DataFrame, weights: dict[str, SheetColumn], days: dict[str, datetime], parser: CellParser
) -> pd.DataFrame:
    """The rows with one `quantity_kg` for the whole row, and a `WEIGHT_ON` each date where the sheet has that.

    `weights` are by their names in `rows`, and `days` has the day of each that is a week's.
    """
    if len(weights) < 2:
        return rows
    parts = [name for name, column in weights.items() if column.meaning.is_one_of_several] or list(weights)
    total_kg = rows[parts].sum(axis="columns", min_count=1).round(CONVERTED_DECIMALS)
    for name in weights.keys() - set(parts):
        differs = (rows[name] - total_kg).abs() > ROUNDING_SHARE * total_kg
        parser.blame_rows(differs, weights[name].cells, weights[name].heading, _("is not the sum of its row's cuts"))
        total_kg = total_kg.fillna(rows[name])

    cut_dates = [name for name in rows if name.partition("#")[0] in DATES_OF_CUTS]
    added = {}
    if days:
        # Named for the day, so that a cut stays the same one when columns are added or dropped.
        slots = {name: f"{DATE_OF}{HARVEST}#{day:%Y%m%d}" for name, day in days.items()}
        for name, day in days.items():
            added[slots[name]] = pd.Series(day, rows.index, DATE_TYPE).where(rows[name] > 0)
    else:
        slots = dict(zip(parts, cut_dates, strict=True)) if len(parts) == len(cut_dates) else {}
    for name, slot in slots.items():
        has_date = added.get(slot, rows.get(slot)).notna()
        column = weights[name]
        parser.blame_rows(
            (rows[name] > 0) & ~has_date, column.cells, column.heading, _("is a weight with no harvest date")
        )
        added[WEIGHT_ON + slot] = rows[name].where(has_date)
        if WRITTEN + name in rows:
            added[WRITTEN + WEIGHT_ON + slot] = rows[WRITTEN + name]
    rows = rows.drop(columns=[*weights, *(WRITTEN + name for name in weights)], errors="ignore")
    return pd.concat(
        [rows, pd.DataFrame(added | {"quantity_kg": total_kg.where((total_kg > 0) | (not days))})], axis="columns"
    )


def with_continued_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """A further cut's row often leaves blank what the row above has, or had it in a merged cell. It is filled in."""
    starts = [name for name in rows if name.removeprefix(DATE_OF) in STARTS]
    if not starts or DATE_OF + HARVEST not in rows or "plot" not in rows:
        return rows
    described = [name for name in ("cycle", "plot", "crop", "variety", "area_ha", *starts) if name in rows]
    cut_on = rows[DATE_OF + HARVEST]
    earlier = rows[described].ffill().shift()
    agrees = (rows[described].isna() | (rows[described] == earlier)).all(axis="columns")
    is_sown = rows[starts].notna().any(axis="columns")
    follows_soon = (cut_on - cut_on.shift()).between(pd.Timedelta(0), LONGEST_PAUSE)
    goes_on = agrees & cut_on.notna() & (is_sown | rows["plot"].isna() | follows_soon | _is_later_cut(rows))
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
