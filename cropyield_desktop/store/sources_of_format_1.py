"""Part of a migration: identities, sources and a history for the rows of format 1, as far as its change log tells.

Nothing here is random. Two copies of one workspace thus give what they share the same identities, and can be merged.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

_Row: TypeAlias = dict[str, Any]

# Format 1's tables of records, each after those that it refers to.
_TABLES = (
    *("stations", "crops", "phases", "plots", "cycles", "operations", "damage", "weather", "accepted_weather"),
    *("aliases", "contracts", "attributes", "yields", "monthly_weather"),
)
_PARENTS = {"station_id": "stations", "crop_id": "crops", "plot_id": "plots", "cycle_id": "cycles"}
# How the label of an import began, in each language.
_IMPORT_LABELS = ("Import ", "匯入 ")
# 52 bits.
_UID_HEX_DIGITS = 13
# For a crop that was never harvested.
_GUESSED_SEASON_DAYS = 90


class _Step(NamedTuple):
    """A change that is in the log and not undone."""

    change_id: int
    arrival: int
    source: str


def add_sources(connection: sqlite3.Connection) -> None:
    """Give every table its columns of sources, and fill them, the log's copies and the history."""
    past = _Past(connection)
    for table in _TABLES:
        past.trace(table)
    past.write_history()
    _date_recent_results(connection)


class _Past:
    """What the change log says of each row."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        (self._identity,) = connection.execute(
            "SELECT revision FROM revisions WHERE table_name = 'identity'"
        ).fetchone()
        self._unknown = self._arrival("earlier", "")
        self._corrected = self._arrival("typed", "")
        changes = connection.execute("SELECT id, label, made_at FROM changes WHERE NOT undone ORDER BY id").fetchall()
        self._steps = {change_id: self._step(change_id, label, made_at) for change_id, label, made_at in changes}
        self._first_names: dict[str, dict[int, str]] = {}
        self._last_names: dict[str, dict[int, str]] = {}
        self._entries: dict[int, list[tuple[object, ...]]] = defaultdict(list)
        """By the id of their change, which is 0 for those from before the log."""

    def trace(self, table: str) -> None:
        """Add the table's sources, and gather its history."""
        connection = self._connection
        columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))][1:]
        rows = {
            row_id: dict(zip(columns, values, strict=True))
            for row_id, *values in connection.execute(f"SELECT * FROM {table}")
        }
        copies = self._copies(table, columns)
        makers = self._makers(table)
        if table in _PARENTS.values():
            self._first_names[table] = {}
            self._last_names[table] = {}

        sources = {}
        for row_id in sorted({*rows, *copies}):
            states = [
                (self._steps[change_id], copy) for change_id, copy in copies.get(row_id, []) if change_id in self._steps
            ]
            last = rows.get(row_id) or copies[row_id][-1][1]
            first = states[0][1] if states else last
            if table in _PARENTS.values():
                self._first_names[table][row_id] = first[columns[0]]
                self._last_names[table][row_id] = last[columns[0]]
            uid = self._uid(table, row_id, sorted(_cells(first, self._first_names).items()))
            maker = next((step for step, added_after, ids in makers if row_id > added_after or row_id in ids), None)
            sources[row_id] = (uid, maker.arrival if maker else self._unknown)
            self._gather(table, uid, states, rows.get(row_id), maker.source if maker else "earlier")
        self._gather_older_corrections(table, rows, sources)
        self._write_sources(table, len(columns), sources)

    def write_history(self) -> None:
        """Each change's entries become part of it, so that undoing it takes them away."""
        for change_id, entries in sorted(self._entries.items()):
            if change_id:
                statement = "INSERT INTO change_tables SELECT ?, 'history', ifnull(max(id), 0) FROM history"
                self._connection.execute(statement, (change_id,))
            self._connection.executemany("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", entries)

    def _step(self, change_id: int, label: str, made_at: str) -> _Step:
        files = [label.removeprefix(start) for start in _IMPORT_LABELS if label.startswith(start)]
        source = "file" if files else "typed"
        return _Step(change_id, self._arrival(source, made_at, change_id, *files), source)

    def _arrival(self, source: str, made_at: str, change_id: int | None = None, file: str | None = None) -> int:
        uid = self._uid(source, made_at, change_id, file)
        day = made_at.partition("T")[0] or None
        statement = "INSERT INTO arrivals VALUES (?, ?, ?, ?, ?, 0, 0, ?)"
        self._connection.execute(statement, (uid, source, file, day, made_at, change_id))
        return uid

    def _uid(self, *facts: object) -> int:
        return int(hashlib.sha256(ascii((self._identity, facts)).encode()).hexdigest()[:_UID_HEX_DIGITS], 16)

    def _copies(self, table: str, columns: list[str]) -> dict[int, list[tuple[int, _Row]]]:
        """By row id: each change that has a copy of it, the earliest first, with that copy."""
        values = ", ".join(f"value_{position}" for position in range(len(columns)))
        query = (
            f"SELECT row_id, change_id, {values} FROM change_rows WHERE table_name = ? AND existed ORDER BY change_id"
        )
        copies = defaultdict(list)
        for row_id, change_id, *cells in self._connection.execute(query, (table,)):
            copies[row_id].append((change_id, dict(zip(columns, cells, strict=True))))
        return copies

    def _makers(self, table: str) -> list[tuple[_Step, int, set[int]]]:
        """The latest first: each step, the id above which it added rows, and those that it brought back by a redo."""
        query = "SELECT change_id, added_after FROM change_tables WHERE table_name = ? ORDER BY change_id DESC"
        redone = "SELECT row_id FROM change_rows WHERE change_id = ? AND table_name = ? AND NOT existed"
        return [
            (
                self._steps[change_id],
                added_after,
                {row_id for (row_id,) in self._connection.execute(redone, (change_id, table))},
            )
            for change_id, added_after in self._connection.execute(query, (table,)).fetchall()
            if change_id in self._steps
        ]

    def _gather(self, table: str, uid: int, states: list[tuple[_Step, _Row]], now: _Row | None, source: str) -> None:
        """`states` has the row as it stood before each step that touched it."""
        for place, (step, before) in enumerate(states):
            after = states[place + 1][1] if place + 1 < len(states) else now
            old = _cells(before, self._last_names)
            entries = self._entries[step.change_id]
            if after is None:
                row = json.dumps(old | {" source": source}, ensure_ascii=False)
                entries.append((table, uid, "", row, "deleted", step.arrival))
                continue
            new = _cells(after, self._last_names)
            changed = [name for name in old | new if old.get(name) != new.get(name)]
            entries += [(table, uid, name, old.get(name), new.get(name), step.arrival) for name in changed]

    def _gather_older_corrections(self, table: str, rows: dict[int, _Row], sources: dict[int, tuple[int, int]]) -> None:
        """Format 1 marked each corrected cell for good, but forgot its old value with the log."""
        logged = {entry[:3] for entries in self._entries.values() for entry in entries}
        query = "SELECT row_id, column_name FROM corrections WHERE table_name = ? ORDER BY id"
        for row_id, name in self._connection.execute(query, (table,)):
            if row_id in rows and (table, sources[row_id][0], name) not in logged:
                value = _cells(rows[row_id], self._last_names).get(name)
                self._entries[0].append((table, sources[row_id][0], name, None, value, self._corrected))

    def _write_sources(self, table: str, column_count: int, sources: dict[int, tuple[int, int]]) -> None:
        connection = self._connection
        for column in ("uid", "arrival", "source_row"):
            connection.execute(f"ALTER TABLE {table} ADD COLUMN {column} INTEGER")
        values = [(uid, arrival, row_id) for row_id, (uid, arrival) in sources.items()]
        connection.executemany(f"UPDATE {table} SET uid = ?, arrival = ? WHERE id = ?", values)
        copied = connection.execute("SELECT rowid, row_id FROM change_rows WHERE table_name = ? AND existed", (table,))
        statement = f"UPDATE change_rows SET value_{column_count} = ?, value_{column_count + 1} = ? WHERE rowid = ?"
        connection.executemany(statement, [(*sources[row_id], copy_id) for copy_id, row_id in copied.fetchall()])
        if table == "cycles":
            connection.execute("ALTER TABLE cycles ADD COLUMN inherited TEXT")
            connection.execute("""
                UPDATE cycles SET inherited = (
                    SELECT iif(plots.area_ha IS cycles.area_ha, 'area_ha ', '')
                        || iif(plots.station_id IS cycles.station_id, 'station ', '')
                    FROM plots WHERE plots.id = plot_id)""")


def _cells(row: _Row, names: dict[str, dict[int, str]]) -> _Row:
    """The row's filled cells, with names for references and each attribute on its own."""
    cells = json.loads(row.get("attributes") or "{}")
    for column, value in row.items():
        if column in _PARENTS:
            cells[column.removesuffix("_id")] = names[_PARENTS[column]].get(value)
        elif column != "attributes":
            cells[column] = value
    return {name: value for name, value in cells.items() if value is not None}


def _date_recent_results(connection: sqlite3.Connection) -> None:
    """A result with no date counts from its usual harvest. Where that may be to come, it gets the last change's day."""
    connection.execute(f"""
        WITH spans AS (
            SELECT cycle_id, max(date) AS last_work, min(date) AS began,
                max(iif(operation = 'harvest', date, NULL)) AS cut
            FROM operations WHERE operation NOT LIKE 'planned%' GROUP BY cycle_id),
        longest AS (
            SELECT crops.id AS crop_id, max(
                ifnull(max(julianday(cut) - julianday(began)), 0), ifnull(expected_days, 0),
                {_GUESSED_SEASON_DAYS}) AS days
            FROM crops JOIN cycles ON crop_id = crops.id JOIN spans ON cycle_id = cycles.id GROUP BY crops.id),
        last_change AS (SELECT date(max(made_at)) AS day FROM changes)
        UPDATE cycles SET weighed_on = max(day, last_work) FROM spans, longest, last_change
        WHERE cycle_id = cycles.id AND longest.crop_id = cycles.crop_id AND cut IS NULL AND weighed_on IS NULL
            AND (outcome IN ('failed', 'abandoned') OR yield_kg_ha IS NOT NULL)
            AND julianday(began) + days > julianday(day)""")
