"""Between the file's rows and pandas frames. A frame's index holds the row ids, and references appear as names."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import DTYPES
from cropyield_desktop.records.tables import TABLES, Table

_BATCH_ROWS = 10_000


def read_table(
    connection: sqlite3.Connection, table: Table, names: dict[str, dict[int, str]], condition: str = "1"
) -> pd.DataFrame:
    """`names` has, for each column that refers to another table, that table's names by id."""
    stored = [column.stored_as for column in table.columns] + ["attributes"] * table.has_attributes
    cursor = connection.execute(f"SELECT id, {', '.join(stored)} FROM {table.name} WHERE {condition} ORDER BY id")
    # Batches bound the memory, and how long this thread keeps the window's thread waiting.
    batches = [_frame(rows, table, names) for rows in iter(lambda: cursor.fetchmany(_BATCH_ROWS), [])]
    frame = pd.concat(batches) if batches else _frame([], table, names)
    return frame[table.names + sorted(table.attributes_of(frame))]


def names_by_id(connection: sqlite3.Connection, table: str) -> dict[int, str]:
    return dict(connection.execute(f"SELECT id, {TABLES[table].key[0]} FROM {table}"))


def stored_batches(frame: pd.DataFrame, table: Table) -> Iterator[list[list[Any]]]:
    """Batches of columns as SQLite takes them: the frame's declared columns in its order, then its attributes."""
    declared, attributes = [name for name in frame if name in table.names], table.attributes_of(frame)
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        columns = [stored_values(batch[name]) for name in declared]
        if attributes:
            rows = zip(
                *(batch[name].astype(object).where(batch[name].notna(), None) for name in attributes), strict=True
            )
            columns.append([json.dumps(dict(zip(attributes, row, strict=True))) for row in rows])
        yield columns


def stored_values(values: pd.Series) -> list[Any]:
    if values.dtype.kind == "M":
        codes, days = pd.factorize(values)
        return np.array([*np.datetime_as_string(days.to_numpy(), "D").tolist(), None], object)[codes].tolist()
    # SQLite stores NaN as NULL.
    return values.tolist()


def _frame(rows: list[tuple[Any, ...]], table: Table, names: dict[str, dict[int, str]]) -> pd.DataFrame:
    ids, *values = zip(*rows, strict=True) if rows else [()] * (len(table.columns) + 2)
    columns: dict[str, Any] = {}
    for column, cells in zip(table.columns, values, strict=False):
        if column.refers_to:
            cells = tuple(map(names[column.name].get, cells))
        dtype = DTYPES[column.type]
        columns[column.name] = pd.array(cells, dtype) if column.type == "text" else np.array(cells, dtype)
    frame = pd.DataFrame(columns, index=pd.Index(ids, dtype="int64"))
    if not table.has_attributes or not any(values[-1]):
        return frame
    attributes = json.loads("[" + ",".join(text or "{}" for text in values[-1]) + "]")
    return frame.join(pd.DataFrame(attributes, index=frame.index))
