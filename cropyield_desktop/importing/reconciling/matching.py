"""Matching incoming rows with stored ones: which are new, which change a row, and which change nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reconciling.distinct_rows import OCCURRENCE, ONCE_IN_A_CYCLE, occurrences
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANS, STARTS, Table
from cropyield_desktop.runtime.messages import _

# Working columns. The space keeps them from being a user's.
_ID = " id"
_PICKED_KG = " picked kg"
# What still tells one operation from another once its date is in doubt.
_KEY_WITHOUT_DATE = ["cycle", "operation", "known_on", _PICKED_KG]
# A number that went through a spreadsheet keeps 15 digits, so a smaller relative difference is no change.
_RELATIVE_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class TableChanges:
    """What an import does to one table. The frames have `ORIGIN`, and the columns of that table in `TABLES`."""

    new: pd.DataFrame
    changed: pd.DataFrame
    """The stored rows as they will be, indexed by id."""
    unchanged_origins: np.ndarray
    kept_corrections: list[Fault]
    """The values that were not taken, because their cells were corrected in the app."""

    def applied_to(self, stored: pd.DataFrame) -> pd.DataFrame:
        """The table after the import. Only the rows that it touches have an origin."""
        return pd.concat([stored.drop(self.changed.index), self.changed, self.new], ignore_index=True)


def changes_to_table(rows: pd.DataFrame, stored: pd.DataFrame, table: Table, corrections: pd.DataFrame) -> TableChanges:
    """What these `distinct_rows` change. An empty cell never erases a value, and a corrected cell is kept.

    `corrections` has the `row_id` and `column_name` of this table's cells that were corrected in the app.
    """
    if table.name == "operations":
        rows = _with_known_pickings(rows, stored)
    ids = _stored_ids(rows, stored, table)
    rows = rows.drop(columns=OCCURRENCE)
    incoming = rows[ids.notna()].set_axis(pd.Index(ids.dropna(), dtype="int64"))
    before = stored.loc[incoming.index].reindex(columns=incoming.columns)
    before[ORIGIN] = incoming[ORIGIN]

    row_changes = np.zeros(len(incoming), bool)
    kept_corrections = []
    for name in incoming:
        differs = incoming[name].notna() & ~_are_equal(incoming[name], before[name])
        corrected_ids = corrections["row_id"][corrections["column_name"] == name]
        undoes_correction = differs & incoming.index.isin(corrected_ids)
        if undoes_correction.any():
            reason = _("was not taken, because it was corrected in the app")
            kept_corrections += faults_in(incoming[undoes_correction], name, reason)
            incoming[name] = incoming[name].mask(undoes_correction)
        row_changes |= (differs & ~undoes_correction).to_numpy()

    after = {name: incoming[name][row_changes].combine_first(before[name][row_changes]) for name in incoming}
    return TableChanges(
        new=rows[ids.isna()],
        changed=pd.DataFrame(after),
        unchanged_origins=incoming[ORIGIN].to_numpy()[~row_changes],
        kept_corrections=kept_corrections,
    )


def _are_equal(incoming: pd.Series, stored: pd.Series) -> pd.Series:
    if incoming.dtype.kind == stored.dtype.kind == "f":
        return (incoming - stored).abs() <= _RELATIVE_TOLERANCE * stored.abs()
    if incoming.dtype == stored.dtype:
        return incoming == stored
    return incoming.astype(object) == stored.astype(object)


def _with_known_pickings(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """In last week's diary, the harvest is a cut that has since turned out not to be the last. It stays a picking."""

    def cycle_days(operations: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(operations[["cycle", "date"]])

    harvests = stored[stored["operation"] == HARVEST]
    pickings = stored[(stored["operation"] == PICKING) & stored["cycle"].isin(harvests["cycle"])]
    days = cycle_days(rows)
    on_day_of_picking = days.isin(cycle_days(pickings)) & ~days.isin(cycle_days(harvests))
    was_not_last = (rows["operation"] == HARVEST) & on_day_of_picking
    return rows.assign(operation=rows["operation"].mask(was_not_last, PICKING))


def _stored_ids(rows: pd.DataFrame, stored: pd.DataFrame, table: Table) -> pd.Series:
    """For each row, the id of the stored row that it is, or NaN."""
    if stored.empty:
        return pd.Series(np.nan, rows.index)
    stored = stored.assign(**{OCCURRENCE: occurrences(stored, table), _ID: stored.index})
    ids = _look_up_ids(rows, stored, [*table.key, OCCURRENCE])
    if table.name == "operations":
        ids = ids.fillna(_ids_of_renamed_cuts(rows, stored, ids))
        ids = ids.fillna(_ids_with_corrected_date(rows, stored, ids))
    return ids


def _ids_of_renamed_cuts(rows: pd.DataFrame, stored: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """The ids of stored pickings that have turned out to be the harvest, and the other way round.

    Such a cut has the same day. It has the same weight too, unless later cuts show that it was no harvest.
    """
    cuts = rows[rows["operation"].isin(CUTS)]
    has_later_cut = cuts["date"] < cuts.groupby("cycle")["date"].transform("max")
    unmatched = cuts.assign(has_later_cut=has_later_cut)[ids[cuts.index].isna()].reset_index(names="row")
    stored_cuts = stored[stored["operation"].isin(CUTS) & ~stored.index.isin(ids)]
    pairs = unmatched.merge(stored_cuts, on=["cycle", "date"], suffixes=("", "_stored"))
    differs = (pairs["quantity_kg"] - pairs["quantity_kg_stored"]).abs() > 0
    was_no_harvest = pairs["has_later_cut"] & (pairs["operation_stored"] == HARVEST)
    pairs = pairs[(pairs["operation"] != pairs["operation_stored"]) & (~differs | was_no_harvest)]
    return pairs.drop_duplicates("row").drop_duplicates(_ID).set_index("row")[_ID].astype(float)


def _ids_with_corrected_date(rows: pd.DataFrame, stored: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """The ids of stored operations that the rows with none yet have moved to another date.

    That is so if the operation happens only once, or if the file retells its cycle from the sowing.
    """
    is_retold = rows["cycle"].isin(rows["cycle"][rows["operation"].isin(STARTS)])
    happens_once = rows["operation"].isin([*ONCE_IN_A_CYCLE, *PLANS])
    retold_to_harvest = rows["cycle"][is_retold & (rows["operation"] == HARVEST)]
    moved = _counted_by_date(rows[ids.isna() & (is_retold | happens_once)], retold_to_harvest)
    unmatched = _counted_by_date(stored[~stored.index.isin(ids)], retold_to_harvest)
    return _look_up_ids(moved, unmatched, [*_KEY_WITHOUT_DATE, OCCURRENCE])


def _counted_by_date(operations: pd.DataFrame, retold_to_harvest: pd.Series) -> pd.DataFrame:
    """With an `OCCURRENCE` that counts the operations with one `_KEY_WITHOUT_DATE`, the earliest first."""
    # Pickings are many, so unless the file runs to the harvest, only one of the same weight can be the same one.
    needs_same_weight = (operations["operation"] == PICKING) & ~operations["cycle"].isin(retold_to_harvest)
    operations = operations.assign(**{_PICKED_KG: operations["quantity_kg"].where(needs_same_weight)})
    operations = operations.sort_values("date")
    return operations.assign(**{OCCURRENCE: operations.groupby(_KEY_WITHOUT_DATE, dropna=False).cumcount()})


def _look_up_ids(rows: pd.DataFrame, stored: pd.DataFrame, key: list[str]) -> pd.Series:
    found = rows[key].merge(stored[[*key, _ID]].drop_duplicates(key), how="left", on=key)
    return pd.Series(found[_ID].to_numpy(float), rows.index)
