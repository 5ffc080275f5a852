"""The change log behind undo and redo.

Triggers copy each row that a change alters or deletes, cascades included. Added rows need no copies: they are the
rows above the table's highest earlier id, so a large import costs the log nothing. Copies hold values by position;
a migration may append columns to a table, and must clear the log if it does anything else.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.store.revisions import mark_changed, read_revisions

# A judgement. For anything older there are backups.
STEPS_KEPT = 100
_LOGGED_TABLES = (*TABLES, "history", "file_rows", "layouts", "twins", "foreign_reversals")
_LOG_TABLES = ("change_tables", "change_rows")
# Ids start at 1, so this is free for the copies that a reversal makes while it still reads the change's own.
_SCRATCH_CHANGE_ID = 0


class Step(NamedTuple):
    """One change in the log."""

    change_id: int
    label: str
    made_at: str


@dataclass(frozen=True)
class TouchedRows:
    """What one change did to one table."""

    revision_before: str | None
    revision_after: str
    ids: list[int]
    """Of the rows that were altered or deleted."""
    added_after: int
    """The rows with higher ids are new."""


@contextmanager
def recording(connection: sqlite3.Connection, label: str) -> Iterator[tuple[Step, dict[str, TouchedRows]]]:
    """Record the enclosed writes as one undo step, which ends the redo history. Writing nothing leaves no step.

    It gives the step, and a dictionary that is filled, by table, when the block ends.
    """
    made_at = datetime.now().isoformat(timespec="seconds")
    change_id = connection.execute("INSERT INTO changes (label, made_at) VALUES (?, ?)", (label, made_at)).lastrowid
    assert change_id
    last_ids = _start_copying(connection, change_id, ("UPDATE", "DELETE"))
    touched: dict[str, TouchedRows] = {}
    yield Step(change_id, label, made_at), touched
    touched |= _log_touched_tables(connection, change_id, last_ids)
    if touched:
        _forget_undone_and_old_steps(connection)
    else:
        connection.rollback()


def next_step(connection: sqlite3.Connection, *, redo: bool) -> Step | None:
    """The change that undo, or redo, would reverse, if there is one."""
    if redo:
        row = connection.execute("SELECT id, label, made_at FROM changes WHERE undone ORDER BY id LIMIT 1").fetchone()
    else:
        row = connection.execute(
            "SELECT id, label, made_at FROM changes WHERE NOT undone ORDER BY id DESC LIMIT 1"
        ).fetchone()
    return Step(*row) if row else None


def reverse(connection: sqlite3.Connection, change_id: int) -> None:
    """Put back what a change replaced, and log what that replaces, for the next reversal. Foreign keys must be off."""
    query = "SELECT table_name, added_after FROM change_tables WHERE change_id = ?"
    changed_tables = connection.execute(query, (change_id,)).fetchall()
    # Rows come back under their old ids, so here an insertion has to be logged too.
    last_ids = _start_copying(connection, _SCRATCH_CHANGE_ID, ("UPDATE", "DELETE", "INSERT"))
    for table, added_after in changed_tables:
        # The name comes from the file, and goes into SQL.
        if table in _LOGGED_TABLES:
            _put_rows_back(connection, change_id, table, added_after)
    _log_touched_tables(connection, _SCRATCH_CHANGE_ID, last_ids)
    for log in _LOG_TABLES:
        connection.execute(f"DELETE FROM {log} WHERE change_id = ?", (change_id,))
        connection.execute(f"UPDATE {log} SET change_id = ? WHERE change_id = ?", (change_id, _SCRATCH_CHANGE_ID))
    connection.execute("UPDATE changes SET undone = NOT undone WHERE id = ?", (change_id,))
    # Arrivals outlast their undoing, so that another office that has merged them learns of it.
    statement = """UPDATE arrivals SET is_undone = (SELECT undone FROM changes WHERE id = :id), reversed_at = :now
                   WHERE change_id = :id"""
    connection.execute(statement, {"id": change_id, "now": datetime.now().isoformat()})


def _put_rows_back(connection: sqlite3.Connection, change_id: int, table: str, added_after: int) -> None:
    copies = f"change_rows WHERE change_id = {change_id} AND table_name = '{table}'"
    connection.execute(f"DELETE FROM {table} WHERE id > ? OR id IN (SELECT row_id FROM {copies})", (added_after,))
    values = ", ".join(_log_columns(_columns_after_id(connection, table)))
    connection.execute(f"INSERT INTO {table} SELECT row_id, {values} FROM {copies} AND existed")


def _start_copying(connection: sqlite3.Connection, change_id: int, events: tuple[str, ...]) -> dict[str, int]:
    """Log the rows that these events touch, until the connection closes. Returns each table's highest id so far."""
    last_ids = {}
    for table in _LOGGED_TABLES:
        last_ids[table] = _last_id(connection, table)
        columns = _columns_after_id(connection, table)
        for event in events:
            connection.execute(_copying_trigger(change_id, table, columns, event, last_ids[table]))
    return last_ids


def _copying_trigger(change_id: int, table: str, columns: list[str], event: str, last_id: int) -> str:
    """The SQL of a trigger that logs how a row with an id up to `last_id` stood before the change first touched it."""
    if event == "INSERT":
        row_id = "new.id"
        copied = {"existed": "0"}
    else:
        row_id = "old.id"
        old_values = [f"old.{column}" for column in columns]
        copied = {"existed": "1"} | dict(zip(_log_columns(columns), old_values, strict=True))
    return f"""
        CREATE TEMP TRIGGER copy_{table}_{event} AFTER {event} ON {table} WHEN {row_id} <= {last_id} BEGIN
            INSERT INTO change_rows (change_id, table_name, row_id, {", ".join(copied)})
            SELECT {change_id}, '{table}', {row_id}, {", ".join(copied.values())}
            WHERE NOT EXISTS (
                SELECT 1 FROM change_rows WHERE change_id = {change_id} AND table_name = '{table}' AND row_id = {row_id}
            );
        END"""


def _log_touched_tables(
    connection: sqlite3.Connection, change_id: int, last_ids: dict[str, int]
) -> dict[str, TouchedRows]:
    """Log each table that the change touched, and give it a new revision. Returns what was touched, by table."""
    revisions = read_revisions(connection)
    copied_ids = "SELECT row_id FROM change_rows WHERE change_id = ? AND table_name = ?"
    touched = {}
    for table, last_id in last_ids.items():
        ids = [int(row_id) for (row_id,) in connection.execute(copied_ids, (change_id, table))]
        if not ids and _last_id(connection, table) == last_id:
            continue
        connection.execute("INSERT INTO change_tables VALUES (?, ?, ?)", (change_id, table, last_id))
        new_revision = mark_changed(connection, table)
        touched[table] = TouchedRows(
            revision_before=revisions.get(table), revision_after=new_revision, ids=ids, added_after=last_id
        )
    return touched


def _forget_undone_and_old_steps(connection: sqlite3.Connection) -> None:
    kept_ids = f"SELECT id FROM changes WHERE NOT undone ORDER BY id DESC LIMIT {STEPS_KEPT}"
    forgotten_ids = f"SELECT id FROM changes WHERE id NOT IN ({kept_ids})"
    for log in _LOG_TABLES:
        connection.execute(f"DELETE FROM {log} WHERE change_id IN ({forgotten_ids})")
    connection.execute(f"DELETE FROM changes WHERE id IN ({forgotten_ids})")


def _columns_after_id(connection: sqlite3.Connection, table: str) -> list[str]:
    query = "SELECT name FROM pragma_table_info(?) WHERE name != 'id' ORDER BY cid"
    return [name for (name,) in connection.execute(query, (table,))]


def _log_columns(columns: list[str]) -> list[str]:
    """The columns of `change_rows` that hold copies of these."""
    return [f"value_{position}" for position in range(len(columns))]


def _last_id(connection: sqlite3.Connection, table: str) -> int:
    """The highest id that the table has ever given out."""
    return connection.execute("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()[0]
