"""The tables as they were last read, so that only what has changed is read again."""

import hashlib
import sqlite3
from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES
from cropyield_desktop.store.conversion import read_table
from cropyield_desktop.store.undo import Touched

_MAX_PATCHED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class _Entry:
    revision: str | None
    frame: pd.DataFrame


def records_revision(revisions: dict[str, str]) -> str:
    """One token for all tables of records, from the token of each."""
    tokens = " ".join(revisions.get(table, "") for table in TABLES)
    return hashlib.sha256(tokens.encode()).hexdigest()[:12]


class FrameCache:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._names: dict[str, dict[int, str]] = {}
        self.last_change: dict[str, Touched] = {}
        """What this program's latest change touched. Rows that it left alone need no second reading."""

    def read(self, connection: sqlite3.Connection) -> Records:
        revisions, renamed = dict(connection.execute("SELECT * FROM revisions")), set[str | None]()
        # On copies, so that a failure half way leaves nothing half renewed.
        entries, names = dict(self._entries), dict(self._names)
        for name, table in TABLES.items():
            entry, revision = entries.get(name), revisions.get(name)
            # A table shows its parents' names, so renaming one changes it too.
            usable = entry if not renamed & {column.refers_to for column in table.columns} else None
            if usable and usable.revision == revision:
                continue
            parents = {column.name: names[column.refers_to] for column in table.columns if column.refers_to}
            touched = self.last_change.get(name)
            if (
                usable
                and touched
                and touched.revisions == (usable.revision, revision)
                and len(touched.ids) < _MAX_PATCHED_ROWS
            ):
                condition = f"id > {touched.added_after} OR id IN ({', '.join(map(str, touched.ids))})"
                frame = _patched(name, usable.frame, touched.ids, read_table(connection, table, parents, condition))
            else:
                frame = read_table(connection, table, parents)
            entries[name] = _Entry(revision, frame)
            if name in NAMED_TABLES.values():
                before, names[name] = (
                    names.get(name, {}),
                    dict(zip(frame.index.tolist(), frame[table.key[0]].tolist(), strict=True)),
                )
                renamed |= set() if before.items() <= names[name].items() else {name}
        self._entries, self._names = entries, names
        return Records(**{name: entry.frame for name, entry in entries.items()}, revision=records_revision(revisions))


def _patched(name: str, frame: pd.DataFrame, ids: list[int], fresh: pd.DataFrame) -> pd.DataFrame:
    table, kept = TABLES[name], frame.drop(ids, errors="ignore")
    parts = [
        part.drop(columns=[each for each in table.attributes_of(part) if part[each].isna().all()])
        for part in (kept, fresh)
    ]
    rows = pd.concat(parts).sort_index()
    return rows[table.names + sorted(table.attributes_of(rows))]
