"""What an import would do to the workspace, worked out in full before anything is written."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Permissions
from cropyield_desktop.importing.reading.header import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.ledgers import CycleBook
from cropyield_desktop.importing.reconciling.matching import TableChanges, distinct_rows, merge
from cropyield_desktop.importing.reconciling.spellings import Spellings
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.contradictions import faults_between_rows
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.frames import Records, conform
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.records.unusual_yields import unusual_yields
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, listed

_MAX_LINES_OF_DOUBT = 5


@dataclass(eq=False)
class ImportPreview:
    readings: list[SheetReading]
    merges: dict[str, TableChanges] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    queries: list[Fault] = field(default_factory=list)
    """Values that need the user's word before they are stored."""
    notes: list[str] = field(default_factory=list)
    kept_corrections: int = 0

    def counts(self) -> pd.DataFrame:
        rows = [
            (name, len(each.new), len(each.changed), len(each.unchanged_origins)) for name, each in self.merges.items()
        ]
        return pd.DataFrame(rows, columns=["table", "new", "changed", "unchanged"])

    def row_states(self, reading: SheetReading) -> pd.Series:
        """By the sheet's row number: `faulty`, `changed`, `new` or `unchanged`."""
        origins = {
            "faulty": [np.array([fault.origin for fault in self.faults], int)],
            "changed": [each.changed[ORIGIN] for each in self.merges.values()],
            "new": [each.new[ORIGIN] for each in self.merges.values()],
            "unchanged": [each.unchanged_origins for each in self.merges.values()],
        }
        states = pd.concat(
            pd.Series(state, np.asarray(part, int)) for state, parts in origins.items() for part in parts
        )
        states = states[(states.index // ROWS_PER_SHEET == reading.number) & ~states.index.duplicated()]
        return states.set_axis(states.index % ROWS_PER_SHEET)

    def describe(self, faults: list[Fault]) -> list[str]:
        """A line for each fault, with the rows that share it named together."""
        rows: dict[tuple[int, str, str, str], list[int]] = defaultdict(list)
        for fault in sorted(set(faults), key=lambda fault: (fault.origin, fault.column)):
            sheet, row = divmod(fault.origin, ROWS_PER_SHEET)
            rows[sheet, fault.column, fault.value, fault.reason].append(row)
        return [
            _(
                '{file}, row {row}, column {column}: "{value}" {reason}.',
                file=self.readings[sheet].sheet.name,
                row=listed(numbers, 50),
                column=column,
                value=value,
                reason=reason,
            )
            for (sheet, column, value, reason), numbers in rows.items()
        ]


def reconcile(
    readings: list[SheetReading], stored: Records, corrections: pd.DataFrame, permissions: Permissions, job: Job
) -> ImportPreview:
    """`corrections` are the cells that were edited in the app, by `table_name`, `row_id` and `column_name`."""
    faults = [fault for reading in readings for fault in reading.faults]
    while True:
        left_out = {fault.origin for fault in faults} if permissions.skip_faulty else set()
        plan = _attempt(readings, left_out, stored, corrections[:0] if permissions.overwrite else corrections, job)
        found, plan.faults = plan.faults, list(dict.fromkeys(faults + plan.faults))
        # Leaving out a cycle's row leaves its operations without one, so the search goes round again.
        if not permissions.skip_faulty or {fault.origin for fault in found} <= left_out:
            return plan
        faults = plan.faults


def _attempt(
    readings: list[SheetReading], left_out: set[int], stored: Records, corrections: pd.DataFrame, job: Job
) -> ImportPreview:
    plan, after = ImportPreview(readings), {name: stored[name] for name in TABLES}
    incoming = _incoming(readings, left_out, stored, plan)
    for index, (name, table) in enumerate(TABLES.items()):
        job.report(index / len(TABLES), _("Comparing with the workspace"))
        if name in incoming:
            rows = pd.concat(incoming[name], ignore_index=True)
            rows = (
                conform(rows, table)
                .assign(**{ORIGIN: rows[ORIGIN]})
                .dropna(subset=[each.name for each in table.columns if each.required])
            )
            rows, faults, overruled = distinct_rows(rows, table)
            plan.merges[name] = merged = merge(
                rows, stored[name], table, corrections[corrections["table_name"] == name]
            )
            plan.faults += faults
            after[name] = merged.result(stored[name]) if name != "weather" else stored[name]
            if overruled:
                plan.notes.append(
                    _(
                        "{table}: the files disagree on {count} rows, and the newest file was followed.",
                        table=label(name),
                        count=overruled,
                    )
                )
            plan.kept_corrections += len(merged.kept)
            plan.notes += plan.describe(merged.kept)
    plan.faults += faults_between_rows(after, stored)
    _query_yields(plan, stored, after)
    return plan


def _incoming(
    readings: list[SheetReading], left_out: set[int], stored: Records, plan: ImportPreview
) -> dict[str, list[pd.DataFrame]]:
    listed_crops = [
        name for each in readings if "crops" in each.tables for name in each.tables["crops"]["crop"].dropna()
    ]
    spellings, tables = Spellings(stored, listed_crops), defaultdict(list)
    for reading in readings:
        for name, rows in reading.tables.items():
            tables[name].append(
                (reading.number, spellings.applied(rows[~rows[ORIGIN].isin(left_out)] if left_out else rows, name))
            )
    books = sorted((number, kind, rows) for kind in (LEDGER, DIARY) for number, rows in tables.pop(kind, []))
    incoming = defaultdict(list, {name: [rows for _number, rows in parts] for name, parts in tables.items()})
    if books:
        plots, cycles, operations = (
            pd.concat([stored[name], *incoming.get(name, [])], ignore_index=True)
            for name in ("plots", "cycles", "operations")
        )
        book = CycleBook(
            set(plots["plot"]),
            cycles[["cycle", "plot", "crop", "area_ha"]].drop_duplicates("cycle"),
            operations.drop_duplicates(["cycle", "operation", "date", "quantity_kg"]),
        )
        for _number, kind, rows in books:
            for name, made in book.enter(kind, rows).items():
                incoming[name].append(made)
        # A cell that could not be read leaves a hole in its row, which is no second fault.
        unread = {fault.origin for reading in readings for fault in reading.faults}
        plan.faults += [fault for fault in book.faults if fault.origin not in unread]
    return incoming


def _query_yields(plan: ImportPreview, stored: Records, after: dict[str, pd.DataFrame]) -> None:
    mild = []
    if {"cycles", "operations"} & plan.merges.keys():
        cycles, work = (
            after[name].assign(**{ORIGIN: after[name].get(ORIGIN, np.nan)}) for name in ("cycles", "operations")
        )
        facts = cycle_facts(
            replace(stored, plots=after["plots"], cycles=cycles, operations=work[work["cycle"].isin(cycles["cycle"])])
        )
        weighed_at = cycles["cycle"].map(work[work["quantity_kg"].notna()].groupby("cycle")[ORIGIN].max())
        touched = facts.assign(**{ORIGIN: weighed_at.fillna(cycles[ORIGIN])}).dropna(subset=ORIGIN)
        plan.queries, low = unusual_yields(cycle_facts(stored), touched[touched["outcome"] == "harvested"], ["crop"])
        # The product's own tables were checked when they were first entered, and real disasters are in them.
        typed = {each.number for each in plan.readings if {LEDGER, DIARY} & each.tables.keys()}
        plan.queries += [fault for fault in low if fault.origin // ROWS_PER_SHEET in typed]
        mild += [fault for fault in low if fault.origin // ROWS_PER_SHEET not in typed]
        unmeasured = touched["plot"][(touched["weighed_kg"] > 0) & touched["area_ha"].isna()]
        if len(unmeasured):
            plan.notes.append(
                _(
                    "These plots have weights but no area, so they have no yield yet: {names}",
                    names=listed(unmeasured.unique()),
                )
            )
    if "yields" in plan.merges:
        mild += [
            fault
            for part in unusual_yields(stored.yields, after["yields"].dropna(subset=ORIGIN), ["region", "crop"])
            for fault in part
        ]
    lines = plan.describe(mild)
    plan.notes += [_("Please check: {fault}", fault=line) for line in lines[:_MAX_LINES_OF_DOUBT]]
    if len(lines) > _MAX_LINES_OF_DOUBT:
        plan.notes.append(_("{count} more yields are as far from the usual.", count=len(lines) - _MAX_LINES_OF_DOUBT))
