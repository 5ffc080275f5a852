"""Which yields far from the usual need the user's word, and which get only a note.

`records/unusual_yields.py` says how far that is.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.unusual_yields import unusual_yields
from cropyield_desktop.runtime.messages import _, listed, ngettext

# A large table has many, which would bury the other notes. The number is a judgement.
_MOST_YIELDS_NOTED = 5


def check_yields(preview: ImportPreview, after: dict[str, pd.DataFrame]) -> None:
    """Add the unusual yields and their notes to the preview. `after` holds each table as the import would leave it."""
    only_noted: list[Fault] = []
    if "cycles" in preview.changes or "operations" in preview.changes:
        only_noted += _check_cycles(preview, after)
    if "yields" in preview.changes:
        # Regional yields get only a note.
        incoming = after["yields"].dropna(subset=ORIGIN)
        unbelievable, low = unusual_yields(preview.stored.yields, incoming, ["region", "crop"])
        only_noted += unbelievable + low
    preview.notes += _notes(preview.describe(only_noted))


def _check_cycles(preview: ImportPreview, after: dict[str, pd.DataFrame]) -> list[Fault]:
    """Add to the preview the yields that need the user's word, and return those that need only a note."""
    touched = _touched_cycles(preview.stored, after)
    harvested = touched[touched["outcome"] == "harvested"]
    unbelievable, low = unusual_yields(cycle_facts(preview.stored), harvested, ["crop"])
    # The product's own tables were checked when they were first entered, and real disasters are in them.
    hand_kept = {reading.number for reading in preview.readings if {LEDGER, DIARY} & reading.tables.keys()}
    low_in_hand_kept = [fault for fault in low if fault.origin // ROWS_PER_SHEET in hand_kept]
    low_in_own_tables = [fault for fault in low if fault.origin // ROWS_PER_SHEET not in hand_kept]
    preview.unusual_yields = unbelievable + low_in_hand_kept

    plots_without_area = touched["plot"][(touched["weighed_kg"] > 0) & touched["area_ha"].isna()].unique()
    if len(plots_without_area):
        preview.notes.append(
            _(
                "These plots have weights but no area, so they have no yield yet: {names}",
                names=listed(plots_without_area),
            )
        )
    return low_in_own_tables


def _touched_cycles(stored: Records, after: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The `cycle_facts` of the cycles that the import touches, with the `ORIGIN` of the last weight or the cycle."""
    cycles = _with_origin(after["cycles"])
    operations = _with_origin(after["operations"])
    of_known_cycles = operations[operations["cycle"].isin(cycles["cycle"])]
    facts = cycle_facts(replace(stored, plots=after["plots"], cycles=cycles, operations=of_known_cycles))
    weighed = operations[operations["quantity_kg"].notna()]
    origins = cycles["cycle"].map(weighed.groupby("cycle")[ORIGIN].max()).fillna(cycles[ORIGIN])
    return facts.assign(**{ORIGIN: origins}).dropna(subset=ORIGIN)


def _with_origin(rows: pd.DataFrame) -> pd.DataFrame:
    """A table that the import does not touch has no such column."""
    return rows.assign(**{ORIGIN: rows.get(ORIGIN, np.nan)})


def _notes(lines: list[str]) -> list[str]:
    notes = [_("Please check: {fault}", fault=line) for line in lines[:_MOST_YIELDS_NOTED]]
    more = len(lines) - _MOST_YIELDS_NOTED
    if more > 0:
        notes.append(
            ngettext(
                "{count} more yield is as far from the usual.", "{count} more yields are as far from the usual.", more
            )
        )
    return notes
