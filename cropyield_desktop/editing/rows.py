"""Saving typed or pasted cells, and rows made by a form."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.cells import CellParser, Cells
from cropyield_desktop.importing.checks import faults_between_rows
from cropyield_desktop.importing.problems import ORIGIN, Answers, Fault, Question
from cropyield_desktop.labels import label
from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.frames import conform
from cropyield_desktop.store.records import Records
from cropyield_desktop.store.tables import NAMED_TABLES, TABLES, Column
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.units import unit_of


def save_cells(workspace: Workspace, table: str, texts: pd.DataFrame) -> None:
    """`texts` holds what was typed, in the office's units, by row id. A negative id is a new row."""
    with workspace.change(_("Edit {table}", table=label(table))) as change:
        records = workspace.records()
        rows = _parsed(texts, table, records[table])
        write_checked(change, records, new={table: rows[rows.index < 0]}, changed={table: rows[rows.index >= 0]})


def write_checked(
    change: Change, records: Records, new: dict[str, pd.DataFrame], changed: dict[str, pd.DataFrame] | None = None
) -> None:
    """Write rows that contradict neither each other nor the records, or refuse them all."""
    changed, touched = changed or {}, {}
    for name in {*new, *changed}:
        edits = changed.get(name, pd.DataFrame())
        if not edits.index.isin(records[name].index).all():
            raise Refusal(_("That row has been deleted meanwhile."))
        rows = pd.concat([records[name].loc[edits.index].assign(**edits), new.get(name, pd.DataFrame())])
        touched[name] = conform(rows, TABLES[name]).assign(**{ORIGIN: 0})
    cycles = [cycle for rows in touched.values() for cycle in rows.get("cycle", [])]
    after = {}
    for name in TABLES:
        # Other cycles' rows cannot contradict these, and would only slow the check.
        rows = records[name][records[name]["cycle"].isin(cycles)] if name in ("cycles", "operations") else records[name]
        if name in touched:
            rows = pd.concat(
                [rows.drop(changed.get(name, rows[:0]).index, errors="ignore"), touched[name]], ignore_index=True
            )
            _refuse_twins(rows, name)
        after[name] = rows
    _refuse(faults_between_rows(after, records))
    for name in TABLES:
        change.update(name, changed.get(name, pd.DataFrame()))
        change.insert(name, new.get(name, pd.DataFrame()))
    for name, edits in changed.items():
        for column in edits:
            before = records[name].get(column, pd.Series(np.nan, records[name].index))[edits.index]
            corrected = before.notna() & (before.astype(object) != edits[column].astype(object))
            change.mark_corrected(name, edits.index[corrected], [column])
            if NAMED_TABLES.get(column) == name:
                change.insert("aliases", pd.DataFrame({"alias": before, column: edits[column]})[corrected])


def _parsed(texts: pd.DataFrame, table_name: str, stored: pd.DataFrame) -> pd.DataFrame:
    table, columns = TABLES[table_name], {}
    parser = CellParser(np.zeros(len(texts), int), ",", Answers())
    cells = {name: Cells.of(texts[name].fillna("")) for name in texts}
    try:
        parser.survey([], [cells[name] for name in cells if name in table.names and table[name].type == "date"])
        for name in cells:
            if name in table.names:
                columns[name] = parser.parse(cells[name], table[name], unit_of(name)[1])
            elif name in stored and stored[name].notna().any():
                numeric = stored[name].dtype.kind == "f"
                columns[name] = parser.parse(cells[name], Column(name, "number" if numeric else "text"))
            else:
                columns[name] = parser.attribute(cells[name], name)
    except Question as question:
        raise Refusal(
            _("{question} Write dates as 2025-03-31, and numbers as 1234.5.", question=question.text)
        ) from question
    if (texts.index < 0).any():
        parser.faults += [
            Fault(0, column.name, "", _("must not be empty"))
            for column in table.columns
            if column.required and column.name not in texts
        ]
    _refuse(parser.faults)
    return pd.DataFrame(columns).set_axis(texts.index)


def _refuse_twins(rows: pd.DataFrame, table: str) -> None:
    if table not in ("operations", "contracts"):
        key = list(TABLES[table].key)
        twins = rows[rows.duplicated(key, keep=False) & rows[ORIGIN].notna()]
        if len(twins):
            raise Refusal(
                _("There is already a row for {key}.", key=", ".join(twins[key].astype("str").iloc[0].dropna()))
            )


def _refuse(faults: list[Fault]) -> None:
    if faults:
        lines = dict.fromkeys(
            _('{column}: "{value}" {reason}.', column=label(fault.column), value=fault.value, reason=fault.reason)
            for fault in faults
        )
        raise Refusal("\n".join(list(lines)[:5]))
