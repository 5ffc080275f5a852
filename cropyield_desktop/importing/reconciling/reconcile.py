"""From the sheets that were read to an `ImportPreview`: gather their rows by table, compare, and check."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from cropyield_desktop.importing.answers import Permissions
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.cycle_book import CycleBook
from cropyield_desktop.importing.reconciling.distinct_rows import distinct_rows
from cropyield_desktop.importing.reconciling.matching import changes_to_table
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.importing.reconciling.spellings import Spellings
from cropyield_desktop.importing.reconciling.yield_checks import check_yields
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.contradictions import faults_between_rows
from cropyield_desktop.records.faults import ORIGIN, Fault
from cropyield_desktop.records.frames import Records, conform
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import TABLES, Table
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, ngettext


class _Incoming(NamedTuple):
    """All the sheets' rows, as the product's own tables."""

    parts: dict[str, list[pd.DataFrame]]
    """By table, a frame from each sheet that has rows for it."""
    faults: list[Fault]
    """Found while ledgers and diaries were made into cycles."""


def reconcile(
    readings: list[SheetReading],
    stored: Records,
    job: Job,
    *,
    corrections: pd.DataFrame,
    permissions: Permissions,
    today: pd.Timestamp,
) -> ImportPreview:
    """What the sheets would do to these records.

    `corrections` are the cells that were corrected in the app, by `table_name`, `row_id` and `column_name`.
    """
    if permissions.overwrite:
        corrections = corrections.head(0)
    faults = [fault for reading in readings for fault in reading.faults]
    # Leaving out a cycle's row leaves its operations without one, so the search goes round until it finds no more.
    while True:
        left_out = {fault.origin for fault in faults} if permissions.skip_faulty else set()
        preview = ImportPreview(readings, stored, permissions)
        _compare(preview, _incoming(readings, left_out, stored, today), corrections, job)
        found_more = any(fault.origin not in left_out for fault in preview.faults)
        faults = list(dict.fromkeys(faults + preview.faults))
        if not (permissions.skip_faulty and found_more):
            preview.faults = faults
            return preview


def _incoming(readings: list[SheetReading], left_out: set[int], stored: Records, today: pd.Timestamp) -> _Incoming:
    """The rows whose origins are not left out, with names as the workspace spells them."""
    spellings = Spellings(stored, _listed_crops(readings))
    parts = defaultdict(list)
    ledgers_and_diaries = []
    for reading in readings:
        for kind, rows in reading.tables.items():
            if left_out:
                rows = rows[~rows[ORIGIN].isin(left_out)]
            rows = spellings.applied(rows, kind)
            if kind in (LEDGER, DIARY):
                ledgers_and_diaries.append((kind, rows))
            else:
                parts[kind].append(rows)
    if not ledgers_and_diaries:
        return _Incoming(parts, [])

    def known(table: str) -> pd.DataFrame:
        return pd.concat([stored[table], *parts.get(table, [])], ignore_index=True)

    book = CycleBook(known("crops"), known("plots"), known("cycles"), known("operations"))
    for kind, rows in ledgers_and_diaries:
        for table, made in book.enter(kind, rows, today).items():
            parts[table].append(made)
    # A cell that could not be read leaves a hole in its row, which is no second fault.
    with_unread_cell = {fault.origin for reading in readings for fault in reading.faults}
    return _Incoming(parts, [fault for fault in book.faults if fault.origin not in with_unread_cell])


def _listed_crops(readings: list[SheetReading]) -> list[str]:
    tables = [reading.tables["crops"] for reading in readings if "crops" in reading.tables]
    return [crop for table in tables for crop in table["crop"].dropna()]


def _compare(preview: ImportPreview, incoming: _Incoming, corrections: pd.DataFrame, job: Job) -> None:
    """Fill in the preview's changes, faults, unusual yields and notes."""
    stored = preview.stored
    preview.faults += incoming.faults
    after = {name: stored[name] for name in TABLES}
    for index, (name, table) in enumerate(TABLES.items()):
        job.report(index / len(TABLES), _("Comparing with the workspace"))
        if name not in incoming.parts:
            continue
        distinct = distinct_rows(_complete_rows(incoming.parts[name], table), table)
        changes = changes_to_table(distinct.rows, stored[name], table, corrections[corrections["table_name"] == name])
        preview.changes[name] = changes
        preview.faults += distinct.faults
        if distinct.overruled_count:
            preview.notes.append(_note_on_disagreement(name, distinct.overruled_count))
        preview.notes += preview.describe(changes.kept_corrections)
        # No check below looks at the weather, which can be millions of rows.
        if name != "weather":
            after[name] = changes.applied_to(stored[name])
    preview.faults += faults_between_rows(after, stored)
    check_yields(preview, after)


def _complete_rows(parts: list[pd.DataFrame], table: Table) -> pd.DataFrame:
    """The parts as one frame with `ORIGIN` and all the table's columns, less the rows that lack a required value.

    Those have their faults already.
    """
    rows = pd.concat(parts, ignore_index=True)
    required = [column.name for column in table.columns if column.required]
    return conform(rows, table).assign(**{ORIGIN: rows[ORIGIN]}).dropna(subset=required)


def _note_on_disagreement(table: str, row_count: int) -> str:
    return ngettext(
        "{table}: the files disagree on {count} row, and the newest file was followed.",
        "{table}: the files disagree on {count} rows, and the newest file was followed.",
        row_count,
        table=label(table),
    )
