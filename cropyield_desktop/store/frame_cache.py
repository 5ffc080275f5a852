"""The tables as they were last read, so that only what has changed is read again."""

import sqlite3
from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES, Table
from cropyield_desktop.store.conversion import NamesById, in_stored_order, read_table
from cropyield_desktop.store.revisions import read_revisions, records_revision
from cropyield_desktop.store.undo import TouchedRows

# A judgement. The ids go into one statement, and a change of more rows is no quick edit that someone waits for.
_MAX_PATCHED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class _CachedTable:
    revision: str | None
    frame: pd.DataFrame


class FrameCache:
    """One workspace's tables in memory. Only one thread at a time may read through it."""

    def __init__(self) -> None:
        self._tables: dict[str, _CachedTable] = {}
        self._names: dict[str, NamesById] = {}
        self.last_change: dict[str, TouchedRows] = {}
        """By table, what this program's latest change touched. Rows that it left alone need no second reading."""

    def read(self, connection: sqlite3.Connection) -> Records:
        """The records as they stand. A table that has not changed is the same frame as last time."""
        revisions = read_revisions(connection)
        # On copies, so that a failure half way leaves nothing half renewed.
        tables = dict(self._tables)
        names = dict(self._names)
        with_lost_names: set[str] = set()
        for name, table in TABLES.items():
            revision = revisions.get(name)
            cached = tables.get(name)
            # A table shows its parents' names, so renaming one changes it too.
            if any(column.refers_to in with_lost_names for column in table.columns):
                cached = None
            if cached and cached.revision == revision:
                continue
            frame = self._renewed(connection, table, cached, revision, names)
            tables[name] = _CachedTable(revision, frame)
            if name in NAMED_TABLES.values():
                names[name] = dict(zip(frame.index.tolist(), frame[table.key[0]].tolist(), strict=True))
                if not self._names.get(name, {}).items() <= names[name].items():
                    with_lost_names.add(name)
        self._tables = tables
        self._names = names
        return Records(**{name: cached.frame for name, cached in tables.items()}, revision=records_revision(revisions))

    def _renewed(
        self,
        connection: sqlite3.Connection,
        table: Table,
        cached: _CachedTable | None,
        revision: str | None,
        names: dict[str, NamesById],
    ) -> pd.DataFrame:
        """The table at that revision: patched if only one small change of ours lies between, or else read whole."""
        touched = self.last_change.get(table.name)
        if not cached or not touched:
            return read_table(connection, table, names)
        only_our_change = touched.revision_before == cached.revision and touched.revision_after == revision
        if not only_our_change or len(touched.ids) >= _MAX_PATCHED_ROWS:
            return read_table(connection, table, names)
        condition = f"id > {touched.added_after} OR id IN ({', '.join(map(str, touched.ids))})"
        fresh = read_table(connection, table, names, condition)
        untouched = cached.frame.drop(touched.ids, errors="ignore")
        parts = [_without_empty_attributes(part, table) for part in (untouched, fresh)]
        return in_stored_order(pd.concat(parts).sort_index(), table)


def _without_empty_attributes(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """A whole reading has no column for an attribute that no row has."""
    return rows.drop(columns=[name for name in table.attributes_of(rows) if rows[name].isna().all()])
