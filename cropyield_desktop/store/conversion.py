"""Between the file's rows and pandas frames. A frame's index holds the row ids, and references appear as names."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import DTYPES
from cropyield_desktop.records.provenance import ARRIVAL, INHERITED, SOURCE_ROW, UID
from cropyield_desktop.records.tables import TABLES, Column, Table

NamesById = dict[int, str]
SOURCE_COLUMNS = {UID: "uid", ARRIVAL: "arrival", SOURCE_ROW: "source_row", INHERITED: "inherited"}
"""By working column, its name in the file. Only cycles have the last."""

# Batches bound the memory, and how long this thread keeps the window's thread waiting. The size is a judgement.
_BATCH_ROWS = 10_000


def read_table(
    connection: sqlite3.Connection, table: Table, names: dict[str, NamesById], condition: str = "TRUE"
) -> pd.DataFrame:
    """The rows that meet an SQL condition, with the table's columns and then its attributes, in alphabetical order.

    `names` has the names of each table that this one refers to.
    """
    selected = ["id", *(column.stored_as for column in table.columns)]
    if table.has_attributes:
        selected.append("attributes")
    cursor = connection.execute(f"SELECT {', '.join(selected)} FROM {table.name} WHERE {condition} ORDER BY id")
    batches = []
    while rows := cursor.fetchmany(_BATCH_ROWS):
        cells = dict(zip(selected, zip(*rows, strict=True), strict=True))
        batches.append(_frame(cells, table, names))
    if not batches:
        return _frame(dict.fromkeys(selected, ()), table, names)
    return in_stored_order(pd.concat(batches), table)


def in_stored_order(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The frame with the table's columns first, and then its attributes in alphabetical order."""
    return frame[table.names + sorted(table.attributes_of(frame))]


def names_by_id(connection: sqlite3.Connection, table_name: str) -> NamesById:
    """The name of each row of one of the `NAMED_TABLES`."""
    (name_column,) = TABLES[table_name].key
    return dict(connection.execute(f"SELECT id, {name_column} FROM {table_name}"))


def stored_batches(frame: pd.DataFrame, table: Table) -> Iterator[list[list[Any]]]:
    """Batches of columns as SQLite takes them: the frame's declared ones in its order, sources, attributes."""
    declared = [name for name in frame if name in table.names] + [name for name in SOURCE_COLUMNS if name in frame]
    attributes = table.attributes_of(frame)
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        columns = [stored_values(batch[name]) for name in declared]
        if attributes:
            columns.append(_as_json_objects(batch[attributes]))
        yield columns


def stored_values(values: pd.Series) -> list[Any]:
    """One column as SQLite takes it. Dates become ISO text, and SQLite itself stores NaN as NULL."""
    if values.dtype.kind != "M":
        return values.tolist()
    # Dates repeat, so each is written out once. A missing one has the code -1, which picks the None.
    codes, days = pd.factorize(values)
    texts = np.array([*np.datetime_as_string(days.to_numpy(), "D").tolist(), None], object)
    return texts[codes].tolist()


def _as_json_objects(attributes: pd.DataFrame) -> list[str]:
    """One for each row, with null for an empty cell."""
    names = list(attributes)
    columns = [values.astype(object).where(values.notna(), None) for _name, values in attributes.items()]
    return [json.dumps(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]


def _frame(cells: dict[str, tuple[Any, ...]], table: Table, names: dict[str, NamesById]) -> pd.DataFrame:
    """A frame from the cells of each stored column."""
    columns = {column.name: _typed(cells[column.stored_as], column, names) for column in table.columns}
    frame = pd.DataFrame(columns, index=pd.Index(cells["id"], dtype="int64"))
    attribute_objects = cells.get("attributes", ())
    if not any(attribute_objects):
        return frame
    # Parsing one list is much quicker than parsing each row.
    attributes = json.loads("[" + ",".join(text or "{}" for text in attribute_objects) + "]")
    return frame.join(pd.DataFrame(attributes, index=frame.index))


def _typed(cells: tuple[Any, ...], column: Column, names: dict[str, NamesById]) -> Any:
    """An array of the column's type, with names in the place of ids."""
    if column.refers_to:
        cells = tuple(map(names[column.refers_to].get, cells))
    dtype = DTYPES[column.type]
    return pd.array(cells, dtype) if dtype == "str" else np.array(cells, dtype)
