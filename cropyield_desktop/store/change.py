"""The writes that make up one user action."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import chain, product

import pandas as pd

from cropyield_desktop.records.tables import CREATED_ON_MENTION, TABLES, Table
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.store.conversion import stored_batches

NO_CORRECTIONS = pd.DataFrame(columns=["table_name", "row_id", "column_name"])


class Change:
    """Got from `Workspace.change`. Frames have the columns of `tables.TABLES`, or some of them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def insert(self, table_name: str, rows: pd.DataFrame, job: Job = UNWATCHED) -> None:
        table = TABLES[table_name]
        if rows.empty:
            return
        if table_name == "cycles":
            rows = self._with_plot_defaults(rows)
        rows = self._with_ids(table, rows.dropna(axis="columns", how="all"))
        slots = self._slots(table, rows, "'{}'")
        statement = f"INSERT INTO {table.name} ({', '.join(slots)}) VALUES ({', '.join(slots.values())})"
        done = 0
        for columns in stored_batches(rows, table):
            job.report(done / len(rows))
            done += self._connection.executemany(statement, zip(*columns, strict=True)).rowcount

    def update(self, table_name: str, rows: pd.DataFrame, job: Job = UNWATCHED) -> None:
        """Set the given columns of the rows whose ids are the frame's index. An empty value clears its cell."""
        table = TABLES[table_name]
        if rows.empty:
            return
        rows = self._with_ids(table, rows)
        slots = self._slots(table, rows, "ifnull(attributes, '{}')")
        statement = (
            f"UPDATE {table.name} SET {', '.join(f'{name} = {slot}' for name, slot in slots.items())} WHERE id = ?"
        )
        values = chain.from_iterable(zip(*columns, strict=True) for columns in stored_batches(rows, table))
        for done, (row, row_id) in enumerate(zip(values, rows.index.tolist(), strict=True)):
            if done % 10_000 == 0:
                job.report(done / len(rows))
            self._connection.execute(statement, (*row, row_id))

    def mark_corrected(self, table_name: str, ids: Iterable[int], columns: Iterable[str]) -> None:
        """Note that a person set these cells, so that an old file cannot quietly put its values back."""
        cells = ((table_name, int(row_id), name) for row_id, name in product(ids, columns))
        self._connection.executemany("INSERT OR IGNORE INTO corrections VALUES (NULL, ?, ?, ?)", cells)

    def delete(self, table_name: str, ids: Iterable[int]) -> None:
        statement = f"DELETE FROM {TABLES[table_name].name} WHERE id = ?"
        self._connection.executemany(statement, ((int(row_id),) for row_id in ids))

    @staticmethod
    def _slots(table: Table, rows: pd.DataFrame, attributes_before: str) -> dict[str, str]:
        slots = {table[name].stored_as: "?" for name in rows if name in table.names}
        if table.attributes_of(rows):
            slots["attributes"] = f"json_patch({attributes_before}, ?)"
        return slots

    def _with_ids(self, table: Table, rows: pd.DataFrame) -> pd.DataFrame:
        for column in table.columns:
            if column.refers_to and column.name in rows:
                mentioned = pd.Index(rows[column.name].unique()).dropna()
                unknown = mentioned.difference(list(ids := self._ids_of(column.refers_to, mentioned)))
                if len(unknown) and column.refers_to not in CREATED_ON_MENTION:
                    raise Refusal(_("There is no {thing} named {names}.", thing=column.name, names=listed(unknown)))
                self.insert(column.refers_to, pd.DataFrame({column.name: unknown}))
                ids |= self._ids_of(column.refers_to, unknown)
                rows = rows.assign(**{column.name: rows[column.name].map(ids)})
        return rows

    def _ids_of(self, table: str, names: pd.Index) -> dict[str, int]:
        name = TABLES[table].key[0]
        query = f"SELECT {name}, id FROM {table} WHERE {name} IN (SELECT value FROM json_each(?))"
        return dict(self._connection.execute(query, (json.dumps(names.tolist()),)))

    def _with_plot_defaults(self, cycles: pd.DataFrame) -> pd.DataFrame:
        """A cycle keeps its own area and station, so that editing its plot later rewrites no history."""
        query = "SELECT plot, area_ha, station FROM plots LEFT JOIN stations ON stations.id = station_id"
        plots = pd.DataFrame(self._connection.execute(query), columns=["plot", "area_ha", "station"]).set_index("plot")
        for name in plots:
            default = cycles["plot"].map(plots[name]).astype(object)
            cycles = cycles.assign(**{name: cycles[name].astype(object).fillna(default) if name in cycles else default})
        return cycles
