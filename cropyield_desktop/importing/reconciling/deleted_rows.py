"""Rows that would be new, but were here before and were deleted."""

import pandas as pd

from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.provenance import ARRIVAL, DELETED, ITS_SOURCE, UID, Provenance
from cropyield_desktop.records.row_words import weighed_row_in_words
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _

# Beside the key, what must be the same too.
_ALSO_SAME = {"cycles": ["crop"], "operations": ["quantity_kg"]}


def leave_deleted_rows_out(preview: ImportPreview, provenance: Provenance) -> None:
    """What a person deleted stays so. What went with a newer version of a file is asked about."""
    if preview.permissions.overwrite or not (provenance.history["new_value"] == DELETED).any():
        return
    # Cycles come first, since their operations go with them, and plots last, since a new cycle brings its plot back.
    for name in sorted(preview.changes, key=lambda name: (name != "cycles", name == "plots")):
        changes = preview.changes[name]
        left_out = _left_out(preview, name, provenance)
        if left_out.empty:
            continue
        rows = changes.new[changes.new[UID].isin(left_out.index)]
        _leave_out(preview, name, rows)
        changes.told[UID] = changes.told[UID].map(left_out).fillna(changes.told[UID])
        if name == "cycles":
            deleted_uids = left_out[rows[UID]].set_axis(rows["cycle"])
            for child in preview.changes.keys() & {"operations", "damage", "aliases"}:
                new = preview.changes[child].new
                orphans = new[new["cycle"].isin(rows["cycle"])]
                preview.cycles_of_left_out[child] = orphans["cycle"].map(deleted_uids).set_axis(orphans[UID])
                _leave_out(preview, child, orphans)


def _left_out(preview: ImportPreview, name: str, provenance: Provenance) -> pd.Series:
    """By the uid of each new row that is not to be stored, that of the deleted one."""
    new = preview.changes[name].new
    deleted = provenance.deleted_rows(name)
    # A row that was typed and deleted again was a slip, or made room for the file's.
    deleted = deleted[deleted[ITS_SOURCE] != "typed"]
    if name == "plots" and "cycles" in preview.changes:
        cycles = preview.changes["cycles"]
        new = new[~new["plot"].isin([*cycles.new["plot"], *cycles.changed["plot"]])]
    key = [*TABLES[name].key, *_ALSO_SAME.get(name, [])]
    deletions = deleted[key].assign(**{" deleted uid": deleted.index, " by": provenance.sources_of(deleted[ARRIVAL])})
    pairs = new.merge(deletions.drop_duplicates(key, keep="last"), on=key)

    comes_back = []
    for row in pairs[pairs[" by"] == "file"].to_dict("records"):
        subject = weighed_row_in_words(name, row)
        conflict = Conflict(
            "conflicts", f"deleted {row[' deleted uid']}", subject, _("Removed"), _("In the file"), ("mine", "theirs")
        )
        preview.conflicts.append(conflict)
        if preview.permissions.decisions.on(conflict) == "theirs":
            comes_back.append(row[UID])
    return pairs.set_index(UID)[" deleted uid"].drop(comes_back)


def _leave_out(preview: ImportPreview, name: str, rows: pd.DataFrame) -> None:
    changes = preview.changes[name]
    changes.new = changes.new.drop(rows.index)
    preview.overruled_origins.update(rows[ORIGIN])
