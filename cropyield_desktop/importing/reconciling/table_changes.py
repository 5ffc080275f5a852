"""What the files' rows do to one table: which are new, which change a row, and which change nothing."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Permissions
from cropyield_desktop.importing.reconciling.distinct_rows import OCCURRENCE, distinct_rows, numbered_rows
from cropyield_desktop.importing.reconciling.entries import SLOT, STORED_ID
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.importing.reconciling.matching import matched
from cropyield_desktop.importing.reconciling.precedence import Precedence
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.faults import ORIGIN, Fault
from cropyield_desktop.records.frames import are_same
from cropyield_desktop.records.provenance import UID, new_uids
from cropyield_desktop.records.tables import HARVEST, PICKING, Table, is_working_column


@dataclass(eq=False)
class TableChanges:
    """The frames of rows have `ORIGIN`, and the columns of that table in `TABLES`."""

    new: pd.DataFrame
    """With a `UID` for each."""
    changed: pd.DataFrame
    """The stored rows as they will be, indexed by id."""
    told: pd.DataFrame
    """For each of the files' rows, its `ORIGIN` and `SLOT`, and the `UID` and `STORED_ID` of the row that it is."""
    removed: pd.Index = field(default_factory=lambda: pd.Index([], dtype="int64"))
    kept_corrections: list[str] = field(default_factory=list)
    """A line for each row whose values were not taken, because a person typed those cells."""
    conflicts: list[Conflict] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    overruled: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows on which the files disagree, as they were settled."""

    @classmethod
    def none(cls, stored: pd.DataFrame) -> "TableChanges":
        """For a table of which the files say nothing."""
        no_rows = stored[:0].assign(**{ORIGIN: 0, UID: 0})
        return cls(
            no_rows, no_rows.drop(columns=UID), pd.DataFrame(columns=[ORIGIN, SLOT, UID, STORED_ID], dtype=float)
        )

    @property
    def unchanged_count(self) -> int:
        """Of the stored rows that the files tell of."""
        told = self.told[self.told[SLOT].notna()]
        return len(pd.Index(told[STORED_ID].dropna().unique()).difference(self.changed.index.union(self.removed)))


def changes_to_table(
    rows: pd.DataFrame, stored: pd.DataFrame, table: Table, links: Links, permissions: Permissions
) -> TableChanges:
    """What these rows, with `ORIGIN`, `SLOT` and `STORED_ID`, change. An empty cell never erases a value."""
    if rows.empty:
        return TableChanges.none(stored)
    precedence = Precedence(table, links, permissions)
    rows = numbered_rows(rows, table)
    # These must not overrule what another sheet has to say.
    linked = rows.dropna(subset=STORED_ID)
    as_stored = linked[~_brings_anything(linked, _stored_beside(linked, stored))]
    distinct = distinct_rows(rows.drop(as_stored.index), table)
    told_ids = pd.Index(as_stored[STORED_ID], dtype="int64")
    unowned_ids = precedence.unowned_ids if table.name == "operations" else told_ids[:0]
    rows = matched(distinct.rows, stored, table, told_ids, unowned_ids).drop(columns=OCCURRENCE)

    known = rows.dropna(subset=STORED_ID).drop_duplicates(STORED_ID, keep="last")
    known = known[_brings_anything(known, _stored_beside(known, stored))]
    incoming = known.drop(columns=[SLOT, STORED_ID]).set_axis(pd.Index(known[STORED_ID], dtype="int64"))
    before = stored.loc[incoming.index].reindex(columns=incoming.columns)
    all_rows = pd.concat([rows, as_stored]) if len(as_stored) else rows
    ruling = precedence.ruling(incoming, before, all_rows, brings_new=bool(rows[STORED_ID].isna().any()))
    taken = ruling.rows.drop(ruling.added_ids)
    taken = taken[_brings_anything(taken, before.loc[taken.index])]
    rows = _as_further_rows(rows, ruling.added_ids)

    is_new = rows[STORED_ID].isna()
    uids = rows[STORED_ID].map(links.provenance.rows[table.name][UID]).astype(float)
    uids[is_new] = new_uids(is_new.sum())
    rows = rows.assign(**{UID: uids.astype("int64")})
    repeats = distinct.repeats.join(rows[[UID, STORED_ID]], on="row")
    as_stored = as_stored.assign(**{UID: as_stored[STORED_ID].map(links.provenance.rows[table.name][UID])})
    return TableChanges(
        new=rows[is_new].drop(columns=[SLOT, STORED_ID]),
        changed=_over_stored(taken, before),
        told=pd.concat(
            [part[[ORIGIN, SLOT, UID, STORED_ID]] for part in (rows, repeats, as_stored)], ignore_index=True
        ),
        kept_corrections=ruling.kept,
        conflicts=ruling.conflicts,
        faults=distinct.faults,
        overruled=distinct.overruled,
    )


def _over_stored(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """The rows with the stored value in each empty cell. Both are by id."""
    if rows.empty:
        return rows
    return pd.DataFrame({name: rows[name].combine_first(stored[name][rows.index]) for name in rows})


def _stored_beside(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    return stored.loc[rows[STORED_ID].astype("int64")].reindex(columns=rows.columns).set_axis(rows.index)


def _brings_anything(rows: pd.DataFrame, stored: pd.DataFrame) -> np.ndarray:
    """For each row, whether it has a value that the stored one beside it has not."""
    differs = np.zeros(len(rows), bool)
    for name in rows if len(rows) else ():
        if not is_working_column(name):
            differs |= rows[name].notna().to_numpy() & ~are_same(rows[name], stored[name]).to_numpy()
    return differs


def _as_further_rows(rows: pd.DataFrame, ids: list[int]) -> pd.DataFrame:
    """The rows that were taken for those stored ones are new. The stored harvest still ends its cycle."""
    is_further = rows[STORED_ID].isin(ids)
    if "operation" in rows and ids:
        rows = rows.assign(operation=rows["operation"].mask(is_further & (rows["operation"] == HARVEST), PICKING))
    return rows.assign(**{STORED_ID: rows[STORED_ID].mask(is_further)})
