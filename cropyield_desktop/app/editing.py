"""Tidying the records."""

import pandas as pd

from cropyield_desktop.app.writing import write_checked
from cropyield_desktop.importing.typed_cells import parse_typed_cells
from cropyield_desktop.records.attributes import after_harvest
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.phases import crop_calendar
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


def count_deletions(records: Records, table: str, ids: pd.Index) -> dict[str, int]:
    """How many rows of each table a delete would take: these, and those that cannot stand without them."""
    doomed = {table: records[table].loc[ids]}
    for name, child in TABLES.items():
        for column in child.columns:
            if column.refers_to in doomed and column.required:
                doomed[name] = records[name][records[name][column.name].isin(doomed[column.refers_to][column.name])]
    return {name: len(rows) for name, rows in doomed.items() if len(rows)}


def delete_rows(workspace: Workspace, table: str, ids: pd.Index) -> None:
    with workspace.change(_("Delete from {table}", table=label(table))) as change:
        change.delete(table, ids)


def store_assumptions(workspace: Workspace, table: str) -> None:
    """Write down the `phases` or `attributes` that the product would assume, so that the user can change them."""
    with workspace.change(_("Edit {table}", table=label(table))) as change:
        records = workspace.records()
        known = known_on(records, pd.Timestamp.today().normalize())
        if table == "phases":
            crops = sorted(set(records.crops["crop"]) - set(records.phases["crop"]))
            rows = [
                (crop, number, name)
                for crop in crops
                for number, name in enumerate(crop_calendar(known, crop).operations, 1)
            ]
            change.insert(table, pd.DataFrame(rows, columns=["crop", "phase", "operation"]))
        else:
            names = {name for each in ("cycles", "plots") for name in TABLES[each].attributes_of(records[each])}
            late = after_harvest(records, known.cycles, known.cycles)
            marks = {
                name: "after_harvest" if name in late else "before_harvest"
                for name in sorted(names - set(records.attributes["attribute"]))
            }
            change.insert(table, pd.DataFrame(marks.items(), columns=["attribute", "known"]))


def accept_weather(workspace: Workspace, suspects: pd.DataFrame) -> None:
    """Let forecasts use these suspect values, given by `station`, `date`, `variable` and `value`."""
    key = list(TABLES["accepted_weather"].key)
    with workspace.change(_("Accept weather values")) as change:
        change.delete(
            "accepted_weather", workspace.records().accepted_weather.reset_index().merge(suspects[key])["index"]
        )
        change.insert("accepted_weather", suspects[key].assign(accepted_value=suspects["value"]))


def save_cells(workspace: Workspace, table: str, texts: pd.DataFrame) -> None:
    """`texts` holds what was typed, in the office's units, by row id. A negative id is a new row."""
    with workspace.change(_("Edit {table}", table=label(table))) as change:
        records = workspace.records()
        rows = parse_typed_cells(texts, table, records[table])
        write_checked(change, records, new={table: rows[rows.index < 0]}, changed={table: rows[rows.index >= 0]})
