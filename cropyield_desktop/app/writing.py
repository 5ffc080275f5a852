"""The one way in which records change: checked first, then written as one transaction and one undo step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from cropyield_desktop.records.contradictions import faults_between_rows
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in, refuse_faults
from cropyield_desktop.records.frames import Records, conform
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES, TABLES_WITH_REPEATS, Table
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.workspace import Workspace

# A name can be given up twice, and then its latest alias counts.
_KEY_MAY_REPEAT = (*TABLES_WITH_REPEATS, "aliases")


@dataclass(frozen=True, eq=False)
class Edits:
    """What one action does to the records, by table. Frames have some of the columns of that table in `TABLES`."""

    new: dict[str, pd.DataFrame] = field(default_factory=dict)
    changed: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Indexed by row id. An empty value clears its cell."""
    deleted: dict[str, pd.Index] = field(default_factory=dict)
    source: Literal["person", "product", "files"] = "person"
    """Who chose the values. A cell that a person changed is kept from old files, which would put their value back.

    Rows from files have met the checks already: the import runs them itself, to name the file and row of each fault.
    """


def write(workspace: Workspace, label: str, edits_for: Callable[[Records], Edits], job: Job = UNWATCHED) -> None:
    """Make the edits as one undo step under that label, or refuse them all.

    `edits_for` is given the records as they stand, and other writers wait until its edits are in.
    """
    with workspace.change(label) as change:
        records = workspace.records()
        edits = edits_for(records)
        if edits.source != "files":
            _check(edits, records)
        _apply(edits, change, job)
        if edits.source == "person":
            _remember_corrections(edits, records, change)
        job.check()


def _check(edits: Edits, records: Records) -> None:
    """Refuse rows that are out of bounds, or that contradict each other or the records."""
    edited = {name: _edited_rows(edits, records, name) for name in {*edits.new, *edits.changed}}
    for name, rows in edited.items():
        refuse_faults(_values_out_of_bounds(rows, TABLES[name]))
    edited_cycles = [cycle for rows in edited.values() for cycle in rows.get("cycle", [])]
    after = {}
    for name in TABLES:
        rows = records[name]
        if name in ("cycles", "operations"):
            # Other cycles' rows cannot contradict these, and would only slow the check.
            rows = rows[rows["cycle"].isin(edited_cycles)]
        if name in edited:
            replaced = edits.changed[name].index if name in edits.changed else []
            rows = pd.concat([rows.drop(replaced, errors="ignore"), edited[name]], ignore_index=True)
            _refuse_repeated_keys(rows, TABLES[name])
        after[name] = rows
    refuse_faults(faults_between_rows(after, records))


def _edited_rows(edits: Edits, records: Records, name: str) -> pd.DataFrame:
    """The table's changed and new rows as they will be, each with an origin, by which the checks know whom to blame."""
    changed = edits.changed.get(name, pd.DataFrame())
    if not changed.index.isin(records[name].index).all():
        raise Refusal(_("That row has been deleted meanwhile."))
    updated = records[name].loc[changed.index].assign(**changed)
    rows = pd.concat([updated, edits.new.get(name, pd.DataFrame())])
    return conform(rows, TABLES[name]).assign(**{ORIGIN: 0})


def _values_out_of_bounds(rows: pd.DataFrame, table: Table) -> list[Fault]:
    faults = []
    for column in table.columns:
        values = rows[column.name]
        if column.required:
            faults += faults_in(rows[values.isna()], column.name, _("must not be empty"))
        if column.limits:
            low, high = column.limits
            faults += faults_in(rows[values < low], column.name, _("must be at least {limit:g}", limit=low))
            faults += faults_in(rows[values > high], column.name, _("must be at most {limit:g}", limit=high))
    return faults


def _refuse_repeated_keys(rows: pd.DataFrame, table: Table) -> None:
    if table.name in _KEY_MAY_REPEAT:
        return
    key = list(table.key)
    repeated = rows[rows.duplicated(key, keep=False) & rows[ORIGIN].notna()]
    if len(repeated):
        values = repeated[key].astype("str").iloc[0].dropna()
        raise Refusal(_("There is already a row for {key}.", key=", ".join(values)))


def _apply(edits: Edits, change: Change, job: Job) -> None:
    row_count = sum(len(rows) for rows in (*edits.changed.values(), *edits.new.values()))
    rows_done = 0
    # In the order of `TABLES`, so that whatever a row names is there before it.
    for name in TABLES:
        for write_rows, rows in ((change.update, edits.changed.get(name)), (change.insert, edits.new.get(name))):
            if rows is not None and len(rows):
                write_rows(name, rows, job.part(rows_done / row_count, (rows_done + len(rows)) / row_count))
                rows_done += len(rows)
    # Last, so that rows which were moved away from a deleted plot or crop do not go with it.
    for name, ids in edits.deleted.items():
        change.delete(name, ids)


def _remember_corrections(edits: Edits, records: Records, change: Change) -> None:
    """Mark each cell whose value was replaced, and keep the old name of whatever was renamed."""
    for name, changed in edits.changed.items():
        for column in changed:
            before = records[name].get(column, pd.Series(np.nan, records[name].index))[changed.index]
            replaced = before.notna() & (before.astype(object) != changed[column].astype(object))
            change.mark_corrected(name, changed.index[replaced], [column])
            if NAMED_TABLES.get(column) == name:
                change.insert("aliases", pd.DataFrame({"alias": before, column: changed[column]})[replaced])
