"""Looking at the tables of records, changing them cell by cell, and taking changes back."""

import pandas as pd

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.writing import Edits, write
from cropyield_desktop.importing.typed_cells import parse_typed_cells
from cropyield_desktop.records.attributes import after_harvest
from cropyield_desktop.records.cycles import with_weighed_yields
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.phases import crop_calendar
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


def table_of_records(workspace: Workspace, table: str) -> pd.DataFrame:
    """One of the `TABLES`, indexed by row id. A cycle shows the yield that its weights give."""
    records = workspace.records()
    return with_weighed_yields(records) if table == "cycles" else records[table]


def names_in_use(workspace: Workspace, table: str, column: str) -> list[str]:
    """The distinct texts of that column, to offer as a user types."""
    return workspace.records()[table][column].dropna().unique().tolist()


def save_cells(workspace: Workspace, table: str, texts: pd.DataFrame) -> None:
    """Store what was typed or pasted. `texts` is in the office's units, by row id, and a negative id is a new row."""

    def edits_for(records: Records) -> Edits:
        rows = parse_typed_cells(texts, table, records[table], today())
        return Edits(new={table: rows[rows.index < 0]}, changed={table: rows[rows.index >= 0]})

    write(workspace, _("Edit {table}", table=label(table)), edits_for)


def count_deletions(workspace: Workspace, table: str, ids: pd.Index) -> dict[str, int]:
    """By table, how many rows `delete_rows` would take: these, and those that cannot stand without them."""
    records = workspace.records()
    deleted = {table: records[table].loc[ids]}
    for name, other in TABLES.items():
        for column in other.columns:
            if column.required and column.refers_to in deleted:
                deleted_names = deleted[column.refers_to][column.name]
                deleted[name] = records[name][records[name][column.name].isin(deleted_names)]
    return {name: len(rows) for name, rows in deleted.items() if len(rows)}


def delete_rows(workspace: Workspace, table: str, ids: pd.Index) -> None:
    """Delete these rows, and those that cannot stand without them."""
    write(workspace, _("Delete from {table}", table=label(table)), lambda _records: Edits(deleted={table: ids}))


def store_assumptions(workspace: Workspace, table: str) -> None:
    """Write down the `phases` or `attributes` that the product would assume, so that the user can change them."""
    assumed = _assumed_phases if table == "phases" else _assumed_attributes
    step = _("Edit {table}", table=label(table))
    write(workspace, step, lambda records: Edits(new={table: assumed(records)}, source="product"))


def undo(workspace: Workspace, *, redo: bool = False) -> str:
    """Take back the last change, or with `redo` the last undo. Returns a sentence that says which."""
    change = workspace.undo(redo=redo)
    return _("Redone: {change}", change=change) if redo else _("Undone: {change}", change=change)


def next_to_undo(workspace: Workspace, *, redo: bool = False) -> str | None:
    """The label of the change that `undo` would take back, if there is one."""
    return workspace.undo_label(redo=redo)


def _assumed_phases(records: Records) -> pd.DataFrame:
    known = known_on(records, today())
    crops = sorted(set(records.crops["crop"]) - set(records.phases["crop"]))
    rows = [
        (crop, number, operation)
        for crop in crops
        for number, operation in enumerate(crop_calendar(known, crop).operations, 1)
    ]
    return pd.DataFrame(rows, columns=["crop", "phase", "operation"])


def _assumed_attributes(records: Records) -> pd.DataFrame:
    known = known_on(records, today())
    names = {name for table in ("cycles", "plots") for name in TABLES[table].attributes_of(records[table])}
    unmarked = sorted(names - set(records.attributes["attribute"]))
    from_harvest = after_harvest(records, known.cycles, known.cycles)
    marks = ["after_harvest" if name in from_harvest else "before_harvest" for name in unmarked]
    return pd.DataFrame({"attribute": unmarked, "known": marks})
