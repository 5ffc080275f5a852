"""From the sheets that were read to an `ImportPreview`: gather their rows by table, compare, and check."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Permissions
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.cycle_book import CycleBook
from cropyield_desktop.importing.reconciling.deleted_rows import leave_deleted_rows_out
from cropyield_desktop.importing.reconciling.entries import SLOT, STORED_ID
from cropyield_desktop.importing.reconciling.gone_rows import Removals, removals
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.importing.reconciling.memory import rows_to_remember
from cropyield_desktop.importing.reconciling.precedence import Precedence
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.importing.reconciling.renaming import made_up_again
from cropyield_desktop.importing.reconciling.rows_of_cuts import without_cut_numbers
from cropyield_desktop.importing.reconciling.spellings import Spellings
from cropyield_desktop.importing.reconciling.table_changes import changes_to_table
from cropyield_desktop.importing.reconciling.versions import recognise
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.cycles import cycle_facts, with_weighed_yields
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.frames import Records, are_same, conform
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.plausibility.doubt import Doubt
from cropyield_desktop.records.provenance import Provenance
from cropyield_desktop.records.review import Circumstances, review
from cropyield_desktop.records.tables import CUTS, PUBLISHED_TABLES, TABLES, Table
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, ngettext

# A large table has many, which would bury the other notes. The number is a judgement.
_MOST_DOUBTS_NOTED = 5


class _Incoming(NamedTuple):
    """All the sheets' rows, as the product's own tables."""

    parts: dict[str, list[pd.DataFrame]]
    """By table, a frame from each sheet that has rows for it."""
    faults: list[Fault]
    """Found while ledgers and diaries were made into cycles."""


def reconcile(
    readings: list[SheetReading],
    stored: Records,
    provenance: Provenance,
    circumstances: Circumstances,
    permissions: Permissions,
    job: Job,
) -> ImportPreview:
    """What the sheets would do to these records."""
    recognition = recognise(readings, _with_closing_days(provenance, stored), circumstances.today)
    links = Links(recognition, provenance, stored, overwrite=permissions.overwrite)
    faults = [fault for reading in readings for fault in reading.faults]
    # Leaving out a cycle's row leaves its operations without one, so the search goes round until it finds no more.
    while True:
        left_out = {fault.origin for fault in faults} if permissions.skip_faulty else set()
        preview = ImportPreview(readings, stored, permissions)
        _compare(preview, _incoming(readings, links, left_out, circumstances.today), links, job)
        leave_deleted_rows_out(preview, provenance)
        going = removals(preview, links, {fault.origin for fault in faults})
        _remove(preview, going)
        after = _check(preview, links, circumstances)
        found_more = any(fault.origin not in left_out for fault in preview.faults)
        faults = list(dict.fromkeys(faults + preview.faults))
        if not (permissions.skip_faulty and found_more):
            preview.faults = faults
            preview.file_rows = rows_to_remember(preview, links, after, left_out, going.file_row_ids)
            _note_what_stands(preview, links)
            return preview


def _with_closing_days(provenance: Provenance, stored: Records) -> pd.DataFrame:
    """The remembered rows, each with its cycle's `closed_on`."""
    file_rows = provenance.file_rows
    if file_rows.empty:
        return file_rows.assign(closed_on=pd.NaT)
    cycle_ids = provenance.ids_of("cycles", file_rows["cycle_uid"])
    return file_rows.assign(closed_on=cycle_facts(stored)["closed_on"].reindex(cycle_ids).to_numpy())


def _incoming(readings: list[SheetReading], links: Links, left_out: set[int], today: pd.Timestamp) -> _Incoming:
    """The rows whose origins are not left out, with names as the workspace spells them."""
    spellings = Spellings(links.stored, _listed_crops(readings))
    parts = defaultdict(list)
    ledgers_and_diaries = []
    for _sheet_number, kind, rows in links.recognition.sheets:
        if left_out:
            rows = rows[~rows[ORIGIN].isin(left_out)]
        rows = spellings.applied(rows, kind)
        if kind in (LEDGER, DIARY):
            ledgers_and_diaries.append((kind, rows))
        else:
            parts[kind].append(rows if kind in PUBLISHED_TABLES else links.linked(rows, kind))
    if not ledgers_and_diaries:
        return _Incoming(parts, [])

    book = CycleBook(links, parts)
    for kind, rows in ledgers_and_diaries:
        for table, made in book.enter(kind, rows, today).items():
            parts[table].append(made)
    # A cell that could not be read leaves a hole in its row, which is no second fault.
    with_unread_cell = {fault.origin for reading in readings for fault in reading.faults}
    return _Incoming(parts, [fault for fault in book.faults if fault.origin not in with_unread_cell])


def _listed_crops(readings: list[SheetReading]) -> list[str]:
    tables = [reading.tables["crops"] for reading in readings if "crops" in reading.tables]
    return [crop for table in tables for crop in table["crop"].dropna()]


def _compare(preview: ImportPreview, incoming: _Incoming, links: Links, job: Job) -> None:
    """Fill in the preview's changes, with their faults, conflicts and notes."""
    preview.faults += incoming.faults
    for index, (name, table) in enumerate(TABLES.items()):
        job.report(index / len(TABLES), _("Comparing with the workspace"))
        if name not in incoming.parts:
            continue
        rows = _complete_rows(incoming.parts[name], table)
        if name == "cycles":
            rows = _without_yields_from_weights(rows, preview.stored, incoming.parts.get("operations", []))
        changes = changes_to_table(rows, preview.stored[name], table, links, preview.permissions)
        preview.changes[name] = changes
        preview.faults += changes.faults
        preview.conflicts += changes.conflicts
        if changes.overruled_count:
            preview.notes.append(_note_on_disagreement(name, changes.overruled_count))
        preview.notes += preview.describe(changes.kept_corrections)


def _complete_rows(parts: list[pd.DataFrame], table: Table) -> pd.DataFrame:
    """The parts as one frame with all the table's columns, less the rows that lack a required value.

    Those have their faults already.
    """
    rows = conform(pd.concat(parts, ignore_index=True), table)
    required = [column.name for column in table.columns if column.required]
    # An operation with no slot is a stored one that a sheet brought along.
    slots = rows.get(SLOT, "") if table.name == "operations" else ""
    return rows.assign(**{SLOT: slots, STORED_ID: rows.get(STORED_ID, np.nan)}).dropna(subset=required)


def _without_yields_from_weights(cycles: pd.DataFrame, stored: Records, operations: list[pd.DataFrame]) -> pd.DataFrame:
    """An export shows the yield that a cycle's weights give. That says nothing more of a cycle that is here already."""
    if stored.cycles.empty or cycles["yield_kg_ha"].isna().all():
        return cycles
    shown = with_weighed_yields(stored).set_index("cycle")["yield_kg_ha"]
    weighed = [
        part["cycle"][part["operation"].isin(CUTS) & part["quantity_kg"].notna()]
        for part in operations
        if "quantity_kg" in part
    ]
    is_weighed_here = shown.index[~are_same(shown, stored.cycles.set_index("cycle")["yield_kg_ha"])]
    is_reweighed = cycles["cycle"].isin(np.concatenate([[], *weighed])) & cycles["cycle"].isin(is_weighed_here)
    is_as_shown = are_same(cycles["yield_kg_ha"], cycles["cycle"].map(shown).astype(float))
    return cycles.assign(yield_kg_ha=cycles["yield_kg_ha"].mask(is_reweighed | is_as_shown))


def _remove(preview: ImportPreview, going: Removals) -> None:
    for name, ids in going.ids.items():
        if ids:
            changes = preview.changes_to(name)
            changes.removed = pd.Index(sorted(ids), dtype="int64")
            changes.changed = changes.changed.drop(changes.removed, errors="ignore")
    for name, row_id, column, origin in going.cells:
        changes = preview.changes_to(name)
        if row_id not in changes.changed.index:
            changes.changed = pd.concat(
                [changes.changed, preview.stored[name].loc[[row_id]].assign(**{ORIGIN: origin})]
            )
        changes.changed.loc[row_id, column] = None


def _check(preview: ImportPreview, links: Links, circumstances: Circumstances) -> Records:
    """Add what the checks of every change find. Returns the records as they would be."""
    result = review(preview.stored, preview.edits, circumstances, preview.permissions.decisions)
    preview.review = result
    preview.faults += result.faults
    preview.conflicts += result.conflicts
    if "cycles" in preview.changes and len(preview.stored.cycles):
        guessed_plot_ids = Precedence(TABLES["plots"], links, preview.permissions).unowned_ids
        preview.made_up_again = made_up_again(
            result.proposal, guessed_plot_ids.difference(links.provenance.typed_into("plots"))
        )

    # The product's own tables were checked when they were first entered, and real disasters are in them.
    hand_kept = {reading.number for reading in preview.readings if {LEDGER, DIARY} & reading.tables.keys()}
    only_noted: list[Doubt] = []
    for doubt in result.doubts + _doubts_of_further_cuts(preview, links):
        is_asked = not doubt.is_mild or doubt.origin // ROWS_PER_SHEET in hand_kept
        (preview.doubts if is_asked else only_noted).append(doubt)
    preview.notes += _notes_on_doubts(preview.describe_doubts(only_noted)) + result.notes
    return result.proposal.after


def _doubts_of_further_cuts(preview: ImportPreview, links: Links) -> list[Doubt]:
    """In a crop that was never cut twice, such a row may as well be a correction."""
    if not links.recognition.further_cuts or "operations" not in preview.changes:
        return []
    stored = preview.stored
    cut_counts = stored.operations["cycle"][stored.operations["operation"].isin(CUTS)].value_counts()
    cycles = stored.cycles
    regrown = [
        *cycles["crop"][cycles["cycle"].isin(cut_counts.index[cut_counts > 1])],
        *stored.crops["crop"][stored.crops["cuts"] > 1],
    ]
    new = preview.changes["operations"].new
    new = new[
        new[ORIGIN].isin(links.recognition.further_cuts)
        & new["cycle"].isin(cycles["cycle"][~cycles["crop"].isin(regrown)])
    ]
    new = new[~new[ORIGIN].isin(_numbered_origins(links))]
    return [
        Doubt(row[ORIGIN], _("{cycle} was harvested already, so this would be a further cut.", cycle=row["cycle"]))
        for row in new.drop_duplicates(ORIGIN).to_dict("records")
    ]


def _numbered_origins(links: Links) -> list[int]:
    """Of the ledgers' rows that say which cut they are."""
    ledgers = [sheet.rows for sheet in links.recognition.sheets if sheet.kind == LEDGER]
    return [origin for rows in ledgers for origin in rows[ORIGIN][without_cut_numbers(rows)[1].notna()]]


def _notes_on_doubts(lines: list[str]) -> list[str]:
    notes = [_("Please check: {fault}", fault=line) for line in lines[:_MOST_DOUBTS_NOTED]]
    more = len(lines) - _MOST_DOUBTS_NOTED
    if more > 0:
        notes.append(ngettext("{count} more value is as unusual.", "{count} more values are as unusual.", more))
    return notes


def _note_what_stands(preview: ImportPreview, links: Links) -> None:
    """Say how many rows differ from the workspace because a person has since corrected or deleted what they told."""
    if not preview.permissions.overwrite:
        preview.overruled_origins.update(links.overruled_origins())
    if preview.overruled_origins:
        preview.notes.append(
            ngettext(
                "{count} row was deleted or corrected in the app, and stays so.",
                "{count} rows were deleted or corrected in the app, and stay so.",
                len(preview.overruled_origins),
            )
        )
    outdated_count = int((links.recognition.rows["is_outdated"] & links.recognition.rows["earlier_id"].isna()).sum())
    if outdated_count:
        preview.notes.append(
            ngettext(
                "{count} row is only in an earlier version of its file, and was imported from there.",
                "{count} rows are only in an earlier version of their file, and were imported from there.",
                outdated_count,
            )
        )


def _note_on_disagreement(table: str, row_count: int) -> str:
    return ngettext(
        "{table}: the files disagree on {count} row, and the newest file was followed.",
        "{table}: the files disagree on {count} rows, and the newest file was followed.",
        row_count,
        table=label(table),
    )
