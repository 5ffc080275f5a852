"""Writing the history: each cell that is changed and each row that is deleted, with the arrival that did it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

import pandas as pd

from cropyield_desktop.records.frames import are_same, as_stored, column_or_blank
from cropyield_desktop.records.provenance import (
    ARRIVAL,
    DELETED,
    HISTORY_COLUMNS,
    ITS_SOURCE,
    SOURCE_ROW,
    UID,
    WHOLE_ROW,
    row_as_json,
)
from cropyield_desktop.records.tables import TABLES, Table, is_working_column
from cropyield_desktop.store.conversion import names_by_id, read_table


def log_changes(connection: sqlite3.Connection, table: Table, rows: pd.DataFrame) -> None:
    """Enter the cells in which these rows, by id and with their `ARRIVAL`, differ from the stored ones."""
    before = _stored_rows(connection, table, rows.index.tolist())
    rows = rows.loc[before.index]
    for name in rows:
        if is_working_column(name):
            continue
        old = column_or_blank(before, name)
        differs = ~are_same(rows[name], old)
        cells = zip(
            before[UID][differs].tolist(),
            old[differs].tolist(),
            rows[name][differs].tolist(),
            rows[ARRIVAL][differs].tolist(),
            column_or_blank(rows, SOURCE_ROW)[differs].tolist(),
            strict=True,
        )
        entries = [(table.name, uid, name, as_stored(was), as_stored(now), *source) for uid, was, now, *source in cells]
        append(connection, entries)


def log_deletions(connection: sqlite3.Connection, table: Table, ids: list[int], arrival: int) -> None:
    """Enter these rows as deleted, and all that go with them."""
    rows = _stored_rows(connection, table, ids).to_dict("records")
    append(connection, [(table.name, row[UID], WHOLE_ROW, row_as_json(row), DELETED, arrival, None) for row in rows])
    for child in TABLES.values():
        column = child.references.get(table.name)
        if column and column.goes_with_parent:
            query = f"SELECT id FROM {child.name} WHERE {column.stored_as} IN (SELECT value FROM json_each(?))"
            if child_ids := [child_id for (child_id,) in connection.execute(query, (json.dumps(ids),))]:
                log_deletions(connection, child, child_ids, arrival)


def append(connection: sqlite3.Connection, entries: Iterable[Sequence[object]]) -> None:
    """Add entries, each with the values of `HISTORY_COLUMNS`."""
    placeholders = ", ".join("?" for _name in HISTORY_COLUMNS)
    connection.executemany(f"INSERT INTO history VALUES (NULL, {placeholders})", entries)


def _stored_rows(connection: sqlite3.Connection, table: Table, ids: list[int]) -> pd.DataFrame:
    """With their `UID` and `ITS_SOURCE`."""
    condition = f"id IN (SELECT value FROM json_each('{json.dumps([int(row_id) for row_id in ids])}'))"
    names = {parent: names_by_id(connection, parent) for parent in table.references}
    query = f"""SELECT id, {table.name}.uid, source FROM {table.name}
                LEFT JOIN arrivals ON arrivals.uid = arrival WHERE {condition}"""
    sources = pd.DataFrame(connection.execute(query), columns=["id", UID, ITS_SOURCE]).set_index("id")
    return read_table(connection, table, names, condition).join(sources)
