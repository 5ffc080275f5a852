"""Matching incoming rows with stored ones: which are new, which change a row, and which change nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault, faults_in
from cropyield_desktop.records.tables import HARVEST, PICKING, PLANS, STARTS, Table
from cropyield_desktop.runtime.messages import _

_OCCURRENCE, _ID, _PICKED = " occurrence", " id", " picked"
# Two loads can be weighed on one day, and one buyer can order twice for a week.
_REPEATS_WITH_QUANTITY = ("operations", "contracts")


@dataclass(frozen=True, eq=False)
class TableChanges:
    new: pd.DataFrame
    changed: pd.DataFrame
    """The stored rows as they will be, indexed by id."""
    unchanged_origins: np.ndarray
    kept: list[Fault]
    """Values that were not taken, because the cell was corrected in the app."""

    def result(self, stored: pd.DataFrame) -> pd.DataFrame:
        """The table after the import. Rows that it touches have an origin."""
        return pd.concat([stored.drop(self.changed.index), self.changed, self.new], ignore_index=True)


def distinct_rows(rows: pd.DataFrame, table: Table) -> tuple[pd.DataFrame, list[Fault], int]:
    """One row for each key, the faults where a file contradicts itself, and how often a later file overruled."""
    if table.name == "operations":
        rows = _one_harvest_each(rows)
    rows = rows.assign(**{_OCCURRENCE: _occurrences(rows, table, rows[ORIGIN] // ROWS_PER_SHEET)})
    key = [*table.key, _OCCURRENCE]
    repeated = rows.duplicated(key, keep=False)
    if not repeated.any():
        return rows, [], 0
    twins = rows[repeated]
    values = [name for name in twins if name not in (*key, ORIGIN)]
    in_file = twins.groupby([twins[ORIGIN] // ROWS_PER_SHEET, *key], dropna=False)[values].transform("nunique") > 1
    reason = _("differs from another row of this file for the same {key}", key=", ".join(_named_key(table)))
    faults = [fault for name in values for fault in faults_in(twins[in_file[name]], name, reason)]
    grouped = twins.groupby(key, dropna=False, sort=False)
    overruled = int((grouped[values].nunique() > 1).any(axis="columns").sum())
    return pd.concat([rows[~repeated], grouped.last().reset_index()], ignore_index=True), faults, overruled


def merge(rows: pd.DataFrame, stored: pd.DataFrame, table: Table, corrections: pd.DataFrame) -> TableChanges:
    """`rows` come from `distinct_rows`. An empty cell never erases a stored value."""
    if table.name == "operations":
        rows = _with_known_pickings(rows, stored)
    ids = _stored_ids(rows, stored, table)
    rows = rows.drop(columns=_OCCURRENCE)
    known = rows[ids.notna()].set_axis(pd.Index(ids.dropna(), dtype="int64"))
    before = stored.loc[known.index].reindex(columns=known.columns).assign(**{ORIGIN: known[ORIGIN]})
    differs, kept = np.zeros(len(known), bool), []
    for name in known:
        other = known[name].notna() & ~_same(known[name], before[name])
        corrected = other & known.index.isin(corrections["row_id"][corrections["column_name"] == name])
        if corrected.any():
            kept += faults_in(
                known[corrected], name, _("was not taken, because it was corrected in the app (--overwrite takes it)")
            )
            known[name] = known[name].mask(corrected)
        differs |= (other & ~corrected).to_numpy()
    changed = pd.DataFrame({name: known[name][differs].combine_first(before[name][differs]) for name in known})
    return TableChanges(rows[ids.isna()], changed, known[ORIGIN].to_numpy()[~differs], kept)


def _same(incoming: pd.Series, stored: pd.Series) -> pd.Series:
    if incoming.dtype.kind == stored.dtype.kind == "f":
        return (incoming - stored).abs() <= 1e-12 * stored.abs()
    alike = incoming.dtype == stored.dtype
    return incoming == stored if alike else incoming.astype(object) == stored.astype(object)


def _named_key(table: Table) -> list[str]:
    return [name for name in table.key if table[name].required]


def _occurrences(rows: pd.DataFrame, table: Table, sheets: pd.Series | None = None) -> pd.Series | int:
    if table.name not in _REPEATS_WITH_QUANTITY:
        return 0
    by = list(table.key) if sheets is None else [sheets, *table.key]
    return rows[rows["quantity_kg"].notna()].groupby(by, dropna=False).cumcount().reindex(rows.index, fill_value=0)


def _one_harvest_each(operations: pd.DataFrame) -> pd.DataFrame:
    """Only the last harvest of a file ends a cycle, and the newest file decides when a cycle began and ended."""
    sheets = operations[ORIGIN] // ROWS_PER_SHEET
    last_date = operations.groupby([sheets, "cycle", "operation"])["date"].transform("max")
    earlier_cut = (operations["operation"] == HARVEST) & (operations["date"] < last_date)
    operations = operations.assign(operation=operations["operation"].mask(earlier_cut, PICKING))
    last_sheet = sheets.groupby([operations["cycle"], operations["operation"]]).transform("max")
    once = operations["operation"].isin([*STARTS, HARVEST])
    # An older file may still supply the weight that the newest lacks.
    dates = (
        operations["date"]
        .where(sheets == last_sheet)
        .groupby([operations["cycle"], operations["operation"]])
        .transform("min")
    )
    return operations[~once | (sheets == last_sheet) | (operations["date"] == dates)]


def _with_known_pickings(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """In last week's diary, the harvest is a cut that has since turned out not to be the last."""
    harvested = stored["cycle"][stored["operation"] == HARVEST]
    pickings = stored[(stored["operation"] == PICKING) & stored["cycle"].isin(harvested)]
    last_cuts = stored[stored["operation"] == HARVEST]
    cuts, known, ends = (pd.MultiIndex.from_frame(each[["cycle", "date"]]) for each in (rows, pickings, last_cuts))
    earlier = (rows["operation"] == HARVEST) & cuts.isin(known) & ~cuts.isin(ends)
    return rows.assign(operation=rows["operation"].mask(earlier, PICKING))


def _stored_ids(rows: pd.DataFrame, stored: pd.DataFrame, table: Table) -> pd.Series:
    if stored.empty:
        return pd.Series(np.nan, rows.index)
    stored = stored.assign(**{_OCCURRENCE: _occurrences(stored, table), _ID: stored.index})
    ids = _look_up(rows, stored, [*table.key, _OCCURRENCE])
    if table.name == "operations":
        # What is left is a corrected date if the operation happens once, or if the file retells the whole cycle.
        retold = rows["cycle"].isin(rows["cycle"][rows["operation"].isin(STARTS)])
        movable = rows[ids.isna() & (retold | rows["operation"].isin([*STARTS, HARVEST, *PLANS]))]
        # Pickings are many, so unless the file runs to the harvest, only one of the same weight can be the same one.
        whole = rows["cycle"][retold & (rows["operation"] == HARVEST)]
        key = ["cycle", "operation", "known_on", _PICKED]
        ranked = [
            side.assign(
                **{_PICKED: side["quantity_kg"].where((side["operation"] == PICKING) & ~side["cycle"].isin(whole))}
            )
            .sort_values("date")
            .assign(**{_OCCURRENCE: lambda part: part.groupby(key, dropna=False).cumcount()})
            for side in (movable, stored[~stored.index.isin(ids)])
        ]
        ids = ids.fillna(_look_up(ranked[0], ranked[1], [*key, _OCCURRENCE]))
    return ids


def _look_up(rows: pd.DataFrame, stored: pd.DataFrame, key: list[str]) -> pd.Series:
    found = rows[key].merge(stored[[*key, _ID]].drop_duplicates(key), how="left", on=key)
    return pd.Series(found[_ID].to_numpy(float), rows.index)
