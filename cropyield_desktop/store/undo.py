"""The change log behind undo and redo.

Triggers copy each row that a change alters or deletes, cascades included. Added rows need no copies: they are the
rows above the table's highest earlier id, so a large import costs the log nothing. Copies hold values by position;
a migration may append columns to a table, and must clear the log if it does anything else.
"""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from cropyield_desktop.records.tables import TABLES

STEPS_KEPT = 100
_LOGGED = (*TABLES, "corrections")


@dataclass(frozen=True)
class Touched:
    revisions: tuple[str | None, str]
    """The table's, before and after."""
    ids: list[int]
    """Of the rows that were altered or deleted."""
    added_after: int


@contextmanager
def recording(connection: sqlite3.Connection, label: str) -> Iterator[dict[str, Touched]]:
    """Record the enclosed writes as one undo step. Writing nothing leaves no step."""
    made_at = datetime.now().isoformat(timespec="seconds")
    change_id = connection.execute("INSERT INTO changes (label, made_at) VALUES (?, ?)", (label, made_at)).lastrowid
    assert change_id
    with _copying_rows(connection, change_id) as touched:
        yield touched
    if not touched:
        connection.rollback()
        return
    _forget(
        connection, f"undone OR id NOT IN (SELECT id FROM changes WHERE NOT undone ORDER BY -id LIMIT {STEPS_KEPT})"
    )


def next_step(connection: sqlite3.Connection, *, redo: bool) -> tuple[int, str] | None:
    """The id and label of the change that undo, or redo, would reverse."""
    query = f"SELECT id, label FROM changes WHERE undone = ? ORDER BY id {'ASC' if redo else 'DESC'} LIMIT 1"
    return connection.execute(query, (redo,)).fetchone()


def reverse(connection: sqlite3.Connection, change_id: int) -> None:
    """Put back what a change replaced, and keep what that replaces in turn. Foreign keys must be off."""
    query = "SELECT table_name, added_after FROM change_tables WHERE change_id = ?"
    tables = dict(connection.execute(query, (change_id,)))
    scratch_id = 0
    with _copying_rows(connection, scratch_id, restoring=True):
        for table in tables.keys() & _LOGGED:
            logged = f"FROM change_rows WHERE change_id = {change_id} AND table_name = '{table}'"
            connection.execute(f"DELETE FROM {table} WHERE id > ? OR id IN (SELECT row_id {logged})", (tables[table],))
            slots = ", ".join(f"value_{position}" for position in range(len(_columns(connection, table))))
            connection.execute(f"INSERT INTO {table} SELECT row_id, {slots} {logged} AND existed")
    for log in ("change_tables", "change_rows"):
        connection.execute(f"DELETE FROM {log} WHERE change_id = ?", (change_id,))
        connection.execute(f"UPDATE {log} SET change_id = ? WHERE change_id = ?", (change_id, scratch_id))
    connection.execute("UPDATE changes SET undone = NOT undone WHERE id = ?", (change_id,))


def mark_changed(connection: sqlite3.Connection, table: str) -> str:
    # Random and not counted, so that a restored file never looks like the one it replaced.
    connection.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?)", (table, revision := uuid.uuid4().hex))
    return revision


@contextmanager
def _copying_rows(
    connection: sqlite3.Connection, change_id: int, restoring: bool = False
) -> Iterator[dict[str, Touched]]:
    last_ids = {table: _last_id(connection, table) for table in _LOGGED}
    for table, last_id in last_ids.items():
        columns = _columns(connection, table)
        slots = ", ".join(f"value_{position}" for position in range(len(columns)))
        values = ", ".join(f"old.{column}" for column in columns)
        events = {"UPDATE": "old", "DELETE": "old"} | ({"INSERT": "new"} if restoring else {})
        for event, row in events.items():
            more_slots, more_values = (f", {slots}", f"1, {values}") if row == "old" else ("", "0")
            connection.execute(f"""
                CREATE TEMP TRIGGER copy_{table}_{event} AFTER {event} ON {table} WHEN {row}.id <= {last_id} BEGIN
                    INSERT INTO change_rows (change_id, table_name, row_id, existed {more_slots})
                    SELECT {change_id}, '{table}', {row}.id, {more_values} WHERE NOT EXISTS (SELECT 1 FROM change_rows
                        WHERE change_id = {change_id} AND table_name = '{table}' AND row_id = {row}.id);
                END""")
    touched: dict[str, Touched] = {}
    yield touched
    revisions = dict(connection.execute("SELECT * FROM revisions"))
    copied = "SELECT row_id FROM change_rows WHERE change_id = ? AND table_name = ?"
    for table, last_id in last_ids.items():
        ids = [int(row_id) for (row_id,) in connection.execute(copied, (change_id, table))]
        if ids or _last_id(connection, table) > last_id:
            connection.execute("INSERT INTO change_tables VALUES (?, ?, ?)", (change_id, table, last_id))
            touched[table] = Touched((revisions.get(table), mark_changed(connection, table)), ids, last_id)


def _forget(connection: sqlite3.Connection, condition: str) -> None:
    for log in ("change_tables", "change_rows"):
        connection.execute(f"DELETE FROM {log} WHERE change_id IN (SELECT id FROM changes WHERE {condition})")
    connection.execute(f"DELETE FROM changes WHERE {condition}")


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [row[1] for row in connection.execute(f"PRAGMA table_info({table})")][1:]


def _last_id(connection: sqlite3.Connection, table: str) -> int:
    return connection.execute("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()[0]
