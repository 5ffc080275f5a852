"""A ledger's or diary's cycles and operations, tied to those that its earlier versions made."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.cut_columns import WEIGHT_ON
from cropyield_desktop.importing.reading.statuses import STATUS
from cropyield_desktop.importing.reconciling.diaries import unnumbered
from cropyield_desktop.importing.reconciling.entries import CYCLE_NUMBER, OPENING_OPERATIONS, SLOT, STORED_ID, Entries
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANS, STARTS, is_working_column

IS_ANEW = " is anew"
"""For an operation, whether the sheet says anything of it that it has not said before."""
STAYS_IN = " stays in"
"""For an operation, the name of the stored cycle that it stays in. Empty where it goes with the sheet's cycle."""
_WHERE = ("cycle", "plot", "crop")


def tied_to_stored(entries: Entries, rows: pd.DataFrame, links: Links, today: pd.Timestamp) -> Entries:
    """The entries of these rows, with `STORED_ID`, and without what was deleted. Known cycles have their names."""
    operations = entries.operations.reset_index(drop=True)
    if not links.knows_any(rows[ORIGIN]):
        operations = operations.assign(**{STORED_ID: np.nan, IS_ANEW: True, STAYS_IN: pd.Series(dtype="str")})
        return replace(entries, cycles=entries.cycles.assign(**{STORED_ID: np.nan}), operations=operations)
    cycle_uids = _cycle_uids(entries.cycles, operations, links)
    is_deleted = links.is_deleted("cycles", cycle_uids)
    cycles = entries.cycles.assign(**{STORED_ID: links.provenance.ids_of("cycles", cycle_uids)})[~is_deleted]
    operations = operations[operations[CYCLE_NUMBER].isin(cycles.index)]
    return replace(
        entries,
        cycles=_cycles_as_stored(cycles, operations, rows, links),
        operations=_operations_as_stored(operations, rows, links, today),
        weighed_by_cut=entries.weighed_by_cut.intersection(cycles.index),
        awaiting_cuts=entries.awaiting_cuts.intersection(cycles.index),
    )


def _cycle_uids(cycles: pd.DataFrame, operations: pd.DataFrame, links: Links) -> pd.Series:
    """By cycle number, the uid of the cycle that its rows made before: its sowing's, or else its latest row's."""
    is_opening = operations["operation"].isin(OPENING_OPERATIONS)
    rows = operations.assign(uid=links.cycle_uids(operations[ORIGIN]), is_opening=is_opening)
    # A diary's row that now names another plot has left its cycle.
    has_left = is_diary_row(rows) & ~is_opening & _is_placed_anew(rows, links, only_if_corrected=True)
    rows = rows[rows["uid"].notna() & ~has_left].sort_values(["is_opening", "date"], ascending=False)
    rows = rows.drop_duplicates(CYCLE_NUMBER).drop_duplicates("uid")
    uids = rows.set_index(CYCLE_NUMBER)["uid"].reindex(cycles.index)

    # Rows with no sowing of their own go on to whatever was sown there since.
    stored = links.stored
    sowings = stored.operations[stored.operations["operation"].isin(STARTS)].merge(stored.cycles[list(_WHERE)])
    latest_sown = cycles[["plot", "crop"]].join(sowings.groupby(["plot", "crop"])["date"].max(), on=["plot", "crop"])
    by_cycle = operations.assign(is_opening=is_opening).groupby(CYCLE_NUMBER)
    facts = by_cycle.agg(first=("date", "min"), is_opened=("is_opening", "any")).reindex(cycles.index)
    return uids.mask(~facts["is_opened"].astype(bool) & (latest_sown["date"] > facts["first"]))


def _is_placed_anew(operations: pd.DataFrame, links: Links, *, only_if_corrected: bool = False) -> pd.Series:
    origins = operations[ORIGIN]
    is_anew = pd.concat([links.is_told_anew(origins, name) for name in _WHERE], axis="columns").any(axis="columns")
    return is_anew & origins.isin(list(links.altered_columns)) if only_if_corrected else is_anew


def _cycles_as_stored(cycles: pd.DataFrame, operations: pd.DataFrame, rows: pd.DataFrame, links: Links) -> pd.DataFrame:
    if cycles[STORED_ID].isna().all():
        return cycles
    numbers = rows[ORIGIN].map(operations.groupby(ORIGIN)[CYCLE_NUMBER].first())
    # A diary's further rows repeat the plot and the crop, which says nothing new of the cycle.
    is_opening = rows[ORIGIN].isin(operations[ORIGIN][operations["operation"].isin(OPENING_OPERATIONS)])
    is_anew = {}
    for name in cycles:
        if name in rows and not is_working_column(name):
            told = links.is_told_anew(rows[ORIGIN], name) & rows[name].notna() & (is_opening | (name not in _WHERE))
            is_anew[name] = pd.Series(cycles.index.isin(numbers[told]), cycles.index)
    is_anew.setdefault("cycle", pd.Series(False, cycles.index))
    return links.as_stored(cycles, "cycles", is_anew)


def _operations_as_stored(
    operations: pd.DataFrame, rows: pd.DataFrame, links: Links, today: pd.Timestamp
) -> pd.DataFrame:
    uids = links.uids(operations[ORIGIN], operations[SLOT])
    ids = links.provenance.ids_of("operations", uids)
    stored = links.stored.operations.reindex(ids.fillna(0).astype("int64")).set_axis(operations.index)
    anew = _cells_told_anew(operations, rows, links)
    is_anew = anew.any(axis="columns")
    is_plan = operations["operation"].isin(PLANS)
    is_done = is_anew & ~is_plan & (operations["date"] <= today)

    # A plan stays as it was known. It is carried out by a row that says so, or that tells of later work.
    done_until = operations["date"].where(is_done).groupby(operations[CYCLE_NUMBER]).transform("max")
    is_overtaken = (operations["date"] <= done_until) & ~is_plan
    ids = ids.mask(stored["operation"].isin(PLANS) & (is_anew | is_overtaken))

    is_alike = operation_families(operations["operation"]) == operation_families(stored["operation"])
    taken_from_file = {
        "date": anew["date"],
        # The rest of a ledger's whole weight is worked out again whenever its cut is told anew.
        "quantity_kg": anew["weight"] | (is_anew & ~is_diary_row(operations)),
        "operation": anew["name"] | is_alike | (anew["date"] & is_plan),
        "known_on": anew["date"] & is_plan,
    }
    tied = operations.assign(
        **{STORED_ID: ids, IS_ANEW: is_anew | ids.isna(), STAYS_IN: stored["cycle"].mask(anew["cycle"])}
    )
    stays_deleted = links.is_deleted("operations", uids)
    if stays_deleted.any():
        # With another day and weight it is another cut, and work that is done is not the plan for it.
        stays_deleted &= ~(anew["date"] & anew["weight"]) & ~(is_done & links.was_plan(uids))
    return links.as_stored(tied, "operations", taken_from_file)[~stays_deleted]


def _cells_told_anew(operations: pd.DataFrame, rows: pd.DataFrame, links: Links) -> pd.DataFrame:
    """For each operation, whether its `date`, `weight`, `name` and `cycle` differ from what its row said before."""
    origins = operations[ORIGIN]
    is_cut = operations["operation"].isin(CUTS)
    of_diary = is_diary_row(operations)
    date = links.is_told_anew(origins, operations[SLOT])
    weight = links.is_told_anew(origins, "quantity_kg") | links.is_told_anew(origins, "yield_kg_ha")
    # A ledger's weight belongs to its last cut, so another date can move it.
    has_moved_cut = (date & is_cut & ~of_diary).groupby(origins).transform("any")
    has_several_cuts = is_cut.groupby(origins).transform("sum") > 1
    weight = (weight | (has_moved_cut & has_several_cuts)) & (is_cut | of_diary)
    if any(name.startswith(WEIGHT_ON) for name in rows):
        has_own_weights = origins.isin(rows[ORIGIN][rows.filter(regex=f"^{WEIGHT_ON}").notna().any(axis="columns")])
        weight = weight.mask(has_own_weights, links.is_told_anew(origins, WEIGHT_ON + operations[SLOT]))
    # The status says whether a sowing or a cut has taken place, and whether that cut is the last.
    has_status = operations["operation"].isin([*STARTS, *CUTS, *PLANS])
    return pd.DataFrame(
        {
            "date": date,
            "weight": weight,
            "name": (links.is_told_anew(origins, "operation") & of_diary)
            | (links.is_told_anew(origins, STATUS) & has_status),
            "cycle": _is_moved(operations, links),
        }
    )


def is_diary_row(operations: pd.DataFrame) -> pd.Series:
    """A diary has one column of dates, where a ledger has one for each operation."""
    return operations[SLOT] == "date"


def _is_moved(operations: pd.DataFrame, links: Links) -> pd.Series:
    """For each of a diary's rows, whether it now belongs to another cycle: by its own cells, or by a sowing's."""
    is_placed_anew = _is_placed_anew(operations, links) & is_diary_row(operations)
    is_opening = operations["operation"].isin(OPENING_OPERATIONS)
    return is_placed_anew | (is_placed_anew & is_opening).groupby(operations[CYCLE_NUMBER]).transform("any")


def operation_families(operations: pd.Series) -> pd.Series:
    """One name for all cuts and one for all fertilizations, since those depend on the cycle's other rows."""
    return unnumbered(operations).replace(PICKING, HARVEST)
