"""Saving typed or pasted cells, and rows made by a form."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.contradictions import faults_between_rows
from cropyield_desktop.records.faults import ORIGIN, refuse_faults
from cropyield_desktop.records.frames import Records, conform
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change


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
    refuse_faults(faults_between_rows(after, records))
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


def _refuse_twins(rows: pd.DataFrame, table: str) -> None:
    if table not in ("operations", "contracts"):
        key = list(TABLES[table].key)
        twins = rows[rows.duplicated(key, keep=False) & rows[ORIGIN].notna()]
        if len(twins):
            raise Refusal(
                _("There is already a row for {key}.", key=", ".join(twins[key].astype("str").iloc[0].dropna()))
            )
