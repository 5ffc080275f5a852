"""Reading where rows came from, and keeping what files and other workspaces have told."""

import json
import sqlite3
from collections.abc import Collection
from typing import Any

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.provenance import (
    ARRIVAL,
    ARRIVAL_COLUMNS,
    FILE_ROW_COLUMNS,
    FILE_ROW_KEY,
    HISTORY_COLUMNS,
    INHERITED,
    ROW_SOURCE_COLUMNS,
    TWIN_COLUMNS,
    Provenance,
)
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.store import history
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.conversion import SOURCE_COLUMNS
from cropyield_desktop.store.workspace import Workspace

# A history's old and new values are numbers and texts side by side.
_MIXED_COLUMNS = ("old_value", "new_value")


def read_provenance(
    workspace: Workspace, tables: Collection[str], file_kinds: Collection[str] | None = ()
) -> Provenance:
    """That of these tables, with the remembered rows of files of these kinds. None stands for all kinds."""
    among = "IN (SELECT value FROM json_each(?))"
    with workspace.connect() as connection:
        connection.execute("BEGIN")
        kinds = file_kinds
        if kinds is None:
            kinds = [kind for (kind,) in connection.execute("SELECT DISTINCT kind FROM file_rows")]
        return Provenance(
            rows={name: _row_sources(connection, name, "TRUE" if name in tables else "FALSE") for name in TABLES},
            arrivals=_read(connection, "arrivals", ARRIVAL_COLUMNS),
            history=_read(connection, "history", HISTORY_COLUMNS, f"table_name {among}", json.dumps(list(tables))),
            file_rows=_read(connection, "file_rows", FILE_ROW_COLUMNS, f"kind {among}", json.dumps(list(kinds))),
            twins=_read(connection, "twins", TWIN_COLUMNS, "TRUE" if file_kinds is None else "FALSE"),
        )


def records_with_provenance(
    workspace: Workspace, tables: Collection[str], file_kinds: Collection[str] | None
) -> tuple[Records, Provenance]:
    """The records and that `read_provenance`, both of one moment."""
    while True:
        records = workspace.records()
        provenance = read_provenance(workspace, tables, file_kinds)
        if workspace.records_revision() == records.revision:
            return records, provenance


def provenance_of_row(workspace: Workspace, table: str, row_id: int) -> Provenance:
    """That of one row alone, which is quick however large its table."""
    with workspace.connect() as connection:
        connection.execute("BEGIN")
        rows = _row_sources(connection, table, f"id = {int(row_id)}")
        of_row = f"table_name = ? AND row_uid = (SELECT uid FROM {TABLES[table].name} WHERE id = {int(row_id)})"
        entries = _read(connection, "history", HISTORY_COLUMNS, of_row, table)
        uids = json.dumps([*rows[ARRIVAL].tolist(), *entries["arrival"].tolist()])
        arrivals = _read(connection, "arrivals", ARRIVAL_COLUMNS, "uid IN (SELECT value FROM json_each(?))", uids)
        return Provenance({table: rows}, arrivals, entries)


def inherited_columns(workspace: Workspace) -> pd.Series:
    """By cycle id, the names of the columns that each took from its plot."""
    with workspace.connect() as connection:
        return _row_sources(connection, "cycles", "TRUE")[INHERITED]


def remembered_layouts(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """The answers that were given for files, by their layout."""
    with workspace.connect() as connection:
        return {
            layout: json.loads(answers) for layout, answers in connection.execute("SELECT layout, answers FROM layouts")
        }


def remember_layout(change: Change, layout: str, answers: dict[str, Any]) -> None:
    """Keep the answers, as part of the import that gave them."""
    statement = """INSERT INTO layouts SELECT NULL, :layout, :answers
                   WHERE NOT EXISTS (SELECT 1 FROM layouts WHERE layout = :layout AND answers = :answers)
                   ON CONFLICT (layout) DO UPDATE SET answers = excluded.answers"""
    change.connection.execute(statement, {"layout": layout, "answers": json.dumps(answers, sort_keys=True)})


def remember_file_rows(change: Change, rows: pd.DataFrame, forgotten_ids: Collection[int] = ()) -> None:
    """Keep these rows, with `FILE_ROW_COLUMNS`. One that has an id as its index takes that one's place."""
    change.connection.executemany("DELETE FROM file_rows WHERE id = ?", [(int(each),) for each in forgotten_ids])
    names = list(FILE_ROW_COLUMNS)
    assignments = ", ".join(f"{name} = ?" for name in names if name not in FILE_ROW_KEY)
    stored, new = rows[rows.index >= 0], rows[rows.index < 0]
    updates = stored[names].drop(columns=FILE_ROW_KEY).assign(id=stored.index)
    change.connection.executemany(f"UPDATE file_rows SET {assignments} WHERE id = ?", _values(updates))
    placeholders = ", ".join("?" for _name in names)
    change.connection.executemany(f"INSERT INTO file_rows VALUES (NULL, {placeholders})", _values(new[names]))


def take_in(change: Change, news: Provenance, dropped_entries: Collection[int]) -> None:
    """Add another workspace's arrivals, history and twins. The history's entries with these ids go."""
    connection = change.connection
    statement = """INSERT INTO arrivals VALUES (?, ?, ?, ?, ?, ?, ?, NULL)
                   ON CONFLICT (uid) DO UPDATE SET reversals = max(reversals, excluded.reversals)"""
    connection.executemany(statement, _values(news.arrivals[list(ARRIVAL_COLUMNS)].reset_index()))
    connection.executemany("DELETE FROM history WHERE id = ?", [(int(each),) for each in dropped_entries])
    history.append(connection, _values(news.history[list(HISTORY_COLUMNS)]))
    connection.executemany("INSERT INTO twins VALUES (NULL, ?, ?)", _values(news.twins[list(TWIN_COLUMNS)]))


def _row_sources(connection: sqlite3.Connection, table: str, condition: str) -> pd.DataFrame:
    names = [name if table == "cycles" or name != "inherited" else "NULL" for name in SOURCE_COLUMNS.values()]
    cursor = connection.execute(
        f"SELECT id, {', '.join(names)} FROM {TABLES[table].name} WHERE {condition} ORDER BY id"
    )
    return pd.DataFrame(cursor.fetchall(), columns=["id", *ROW_SOURCE_COLUMNS]).set_index("id").rename_axis(None)


def _read(
    connection: sqlite3.Connection, table: str, columns: Columns, condition: str = "TRUE", *values: str
) -> pd.DataFrame:
    """The rows that meet the condition, by their key and in its order."""
    cursor = connection.execute(
        f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE {condition} ORDER BY rowid", values
    )
    rows = pd.DataFrame(cursor.fetchall(), columns=["id", *columns], dtype=object).set_index("id").rename_axis(None)
    typed = rows.drop(columns=list(_MIXED_COLUMNS), errors="ignore").infer_objects()
    return rows.assign(**typed).set_axis(rows.index.astype("int64"))


def _values(rows: pd.DataFrame) -> "zip[tuple[object, ...]]":
    return zip(*(values.tolist() for _name, values in rows.items()), strict=True)
