"""The writes that make up one user action."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import product

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.tables import CREATED_ON_MENTION, TABLES, Column, Table
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.store.conversion import stored_batches

CORRECTION_COLUMNS: Columns = {
    "table_name": "the table of a cell that a person corrected",
    "row_id": "the id of its row",
    "column_name": "its column",
}
NO_CORRECTIONS = pd.DataFrame(columns=list(CORRECTION_COLUMNS))


class Change:
    """Got from `Workspace.change`. Frames have the columns of their table in `TABLES`, or some of them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def insert(self, table_name: str, rows: pd.DataFrame, job: Job = UNWATCHED) -> None:
        """Add the rows. A station or crop that they name is created, and any other unknown name is refused."""
        table = TABLES[table_name]
        if rows.empty:
            return
        if table_name == "cycles":
            rows = self._with_plots_area_and_station(rows)
        rows = self._with_ids_for_names(table, rows.dropna(axis="columns", how="all"))
        placeholders = _placeholders(table, rows, earlier_attributes="'{}'")
        statement = f"INSERT INTO {table.name} ({', '.join(placeholders)}) VALUES ({', '.join(placeholders.values())})"
        rows_done = 0
        for columns in stored_batches(rows, table):
            job.report(rows_done / len(rows))
            self._connection.executemany(statement, zip(*columns, strict=True))
            rows_done += len(columns[0])

    def update(self, table_name: str, rows: pd.DataFrame, job: Job = UNWATCHED) -> None:
        """Set the given columns of the rows whose ids are the frame's index. An empty value clears its cell."""
        table = TABLES[table_name]
        if rows.empty:
            return
        rows = self._with_ids_for_names(table, rows)
        placeholders = _placeholders(table, rows, earlier_attributes="ifnull(attributes, '{}')")
        assignments = ", ".join(f"{name} = {placeholder}" for name, placeholder in placeholders.items())
        statement = f"UPDATE {table.name} SET {assignments} WHERE id = ?"
        rows_done = 0
        for columns in stored_batches(rows, table):
            job.report(rows_done / len(rows))
            ids = rows.index[rows_done : rows_done + len(columns[0])].tolist()
            self._connection.executemany(statement, zip(*columns, ids, strict=True))
            rows_done += len(ids)

    def mark_corrected(self, table_name: str, ids: Iterable[int], columns: Iterable[str]) -> None:
        """Note that a person set these cells, so that an old file cannot quietly put its values back."""
        cells = ((table_name, int(row_id), name) for row_id, name in product(ids, columns))
        self._connection.executemany("INSERT OR IGNORE INTO corrections VALUES (NULL, ?, ?, ?)", cells)

    def delete(self, table_name: str, ids: Iterable[int]) -> None:
        """Remove the rows, and whatever cannot stand without them, such as a plot's cycles."""
        statement = f"DELETE FROM {TABLES[table_name].name} WHERE id = ?"
        self._connection.executemany(statement, ((int(row_id),) for row_id in ids))

    def _with_ids_for_names(self, table: Table, rows: pd.DataFrame) -> pd.DataFrame:
        for column in table.columns:
            if column.refers_to and column.name in rows:
                ids = self._ids_of_mentioned(column, rows[column.name])
                rows = rows.assign(**{column.name: rows[column.name].map(ids)})
        return rows

    def _ids_of_mentioned(self, column: Column, names: pd.Series) -> dict[str, int]:
        """The id of each name in a column that refers to another table, where it is created if that is allowed."""
        assert column.refers_to
        mentioned = pd.Index(names.unique()).dropna()
        ids = self._stored_ids(column.refers_to, mentioned)
        unknown = mentioned.difference(list(ids))
        if unknown.empty:
            return ids
        if column.refers_to not in CREATED_ON_MENTION:
            raise Refusal(_("There is no {thing} named {names}.", thing=column.name, names=listed(unknown)))
        self.insert(column.refers_to, pd.DataFrame({column.name: unknown}))
        return ids | self._stored_ids(column.refers_to, unknown)

    def _stored_ids(self, table_name: str, names: pd.Index) -> dict[str, int]:
        (name_column,) = TABLES[table_name].key
        # As one JSON list, since SQLite limits the number of placeholders.
        query = f"SELECT {name_column}, id FROM {table_name} WHERE {name_column} IN (SELECT value FROM json_each(?))"
        return dict(self._connection.execute(query, (json.dumps(names.tolist()),)))

    def _with_plots_area_and_station(self, cycles: pd.DataFrame) -> pd.DataFrame:
        """A cycle keeps the area and station that its plot has now, so that editing the plot rewrites no history."""
        query = "SELECT plot, area_ha, station FROM plots LEFT JOIN stations ON stations.id = station_id"
        plots = pd.DataFrame(self._connection.execute(query), columns=["plot", "area_ha", "station"]).set_index("plot")
        for name in plots:
            of_plot = cycles["plot"].map(plots[name]).astype(object)
            values = cycles[name].astype(object).fillna(of_plot) if name in cycles else of_plot
            cycles = cycles.assign(**{name: values})
        return cycles


def _placeholders(table: Table, rows: pd.DataFrame, earlier_attributes: str) -> dict[str, str]:
    """The SQL that takes each stored column's value, in the order of `stored_batches`.

    Attributes are laid over `earlier_attributes`, which is SQL too. That drops those whose value is empty.
    """
    placeholders = {table[name].stored_as: "?" for name in rows if name in table.names}
    if table.attributes_of(rows):
        placeholders["attributes"] = f"json_patch({earlier_attributes}, ?)"
    return placeholders
