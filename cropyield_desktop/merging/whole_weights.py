"""A ledger's weight is the whole crop's, so it includes the pickings that the other office weighed on their own."""

from dataclasses import replace

import pandas as pd

from cropyield_desktop.importing.reading.kinds import LEDGER
from cropyield_desktop.importing.reconciling.row_facts import row_facts
from cropyield_desktop.merging.meeting import BY_PRODUCT, Meeting
from cropyield_desktop.merging.sides import Side
from cropyield_desktop.records.frames import are_same
from cropyield_desktop.records.provenance import REPLACED
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING


def less_others_pickings(meeting: Meeting, side: Side, other: Side) -> Side:
    """The side with each such harvest's weight brought down to what was left, as an import would have."""
    operations, others = side.tables["operations"], other.tables["operations"]
    unseen = others[(others["operation"] == PICKING) & ~others.index.isin(operations.index)]
    harvests = operations[(operations["operation"] == HARVEST) & operations["cycle"].isin(unseen["cycle"])]
    # Whoever had this weight before them, and added a picking all the same, meant it to be added.
    is_seen = harvests.index.isin(others.index[others["quantity_kg"].notna()])
    harvests = harvests[~is_seen | harvests.index.isin(list(meeting.twins.fresh.values()))]
    if harvests.empty:
        return side
    harvests = harvests[harvests["cycle"].isin(_cycles_with_whole_weight(meeting, side))]
    pairs = unseen.merge(harvests[["cycle", "date"]], on="cycle", suffixes=("", "_of_harvest"))
    earlier = pairs[pairs["date"] <= pairs["date_of_harvest"]]
    picked_kg = harvests["cycle"].map(earlier.groupby("cycle")["quantity_kg"].sum()).astype(float)
    left_kg = (harvests["quantity_kg"] - picked_kg[picked_kg > 0]).dropna().clip(lower=0)
    weights_kg = left_kg.reindex(operations.index).fillna(operations["quantity_kg"])
    return replace(side, tables=side.tables | {"operations": operations.assign(quantity_kg=weights_kg)})


def note_lessened_weights(meeting: Meeting, before: Side, lessened: Side, joined: Side) -> None:
    """Enter those that stand in the history."""
    old_kg, new_kg = (side.tables["operations"]["quantity_kg"] for side in (before, lessened))
    stands = are_same(new_kg, joined.tables["operations"]["quantity_kg"].reindex(new_kg.index))
    for uid in new_kg.index[~are_same(old_kg, new_kg) & stands]:
        meeting.note_entry("operations", uid, "quantity_kg", old_kg[uid], new_kg[uid], BY_PRODUCT)


def _cycles_with_whole_weight(meeting: Meeting, side: Side) -> pd.Index:
    """The uids of those whose cuts add up to what one row of a ledger says."""
    rows = side.file_rows[(side.file_rows["kind"] == LEDGER) & (side.file_rows["state"] != REPLACED)]
    rows = rows.drop_duplicates(["lineage", "cycle_uid"], keep=False)
    if rows.empty:
        return pd.Index([])
    cycle_uids = rows["cycle_uid"].map(meeting.twins.all).fillna(rows["cycle_uid"]).astype(float)
    operations = side.tables["operations"]
    weighed_kg = operations[operations["operation"].isin(CUTS)].groupby("cycle")["quantity_kg"].sum()
    is_whole = are_same(row_facts(rows["cells"], LEDGER)["amount"], cycle_uids.map(weighed_kg).astype(float))
    return pd.Index(cycle_uids[is_whole])
