"""A diary has a row for each operation. A sowing opens a cycle, and what follows on its plot belongs to that."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.cut_columns import LONGEST_PAUSE
from cropyield_desktop.importing.reading.statuses import STATUS
from cropyield_desktop.importing.reconciling.entries import (
    CYCLE_NUMBER,
    OPENING_OPERATIONS,
    SLOT,
    STORED_ID,
    Entries,
    rows_that_have,
)
from cropyield_desktop.importing.reconciling.plantings import EITHER, KnownCycles, is_made_up, plantings_of
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import column_or_blank, conform
from cropyield_desktop.records.tables import CUTS, HARVEST, SOWING, STARTS, TABLES
from cropyield_desktop.runtime.messages import _

_FERTILIZATION = "fertilization"
_OPERATION_COLUMNS = ["operation", "date", "quantity_kg"]


def diary_entries(rows: pd.DataFrame, known: KnownCycles) -> Entries:
    """An operation for each row that has one, grouped into cycles. Each cycle takes the last value of each column."""
    faults: list[Fault] = []
    rows = rows_that_have(rows, ["plot"], faults)
    rows = rows.assign(quantity_kg=rows.get("quantity_kg", np.nan))
    rows = rows_that_have(rows[records_work(rows)], ["operation", "date"], faults)
    rows = _in_order_of_work(rows).drop(columns=STATUS, errors="ignore")
    # People name the crop when they sow it, and not again.
    told_crops = column_or_blank(rows, "crop").astype("str")
    rows = rows.assign(crop=told_crops.groupby(rows["plot"]).ffill())

    if "cycle" in rows:
        rows = rows_that_have(
            _with_crops_of_cycles(_with_lots_in_plantings(rows, known), known), ["crop", "cycle"], faults
        )
        cycle_numbers = rows.groupby("cycle").ngroup()
    else:
        rows = _with_known_plantings(rows, told_crops, known)
        reason = _("has two plantings that this cut could be from. Add a column for the crop, the variety or the cycle")
        faults += faults_in(rows[rows["cycle"] == EITHER], "plot", reason)
        rows = rows_that_have(_with_crops_of_cycles(rows[rows["cycle"] != EITHER], known), ["crop"], faults)
        cycle_numbers = _cycle_numbers(rows)
        faults += _harvests_of_either_sowing(rows, cycle_numbers)
    cycles = rows.drop(columns=_OPERATION_COLUMNS).groupby(cycle_numbers).last()
    operations = rows[[ORIGIN, *_OPERATION_COLUMNS]].assign(**{CYCLE_NUMBER: cycle_numbers, SLOT: "date"})
    return Entries(
        conform(cycles, TABLES["cycles"]),
        operations,
        faults,
        weighed_by_cut=cycles.index,
        awaiting_cuts=cycles.index[:0],
    )


def records_work(rows: pd.DataFrame) -> pd.Series:
    """For each row, whether it does. A table with a row for each day has most days without an operation."""
    return rows.filter(["operation", "quantity_kg", "yield_kg_ha"]).notna().any(axis="columns")


def with_earlier_operations(operations: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """A diary's operations, after the known fertilizations and harvests of the cycles to which it adds more of them.

    Its fertilizations are then numbered on from those, and an earlier harvest is seen to have been a picking.
    Both frames name their cycles.
    """
    opened_here = operations["cycle"][operations["operation"].isin(OPENING_OPERATIONS)]
    carried_on = operations[~operations["cycle"].isin(opened_here)]
    first_origins = carried_on.groupby("cycle")[ORIGIN].first()

    earlier = known[known["cycle"].isin(first_origins.index) & ~known[STORED_ID].isin(operations[STORED_ID].dropna())]
    earlier = earlier.drop(columns=SLOT, errors="ignore").assign(operation=unnumbered(earlier["operation"]))
    earlier = earlier[earlier["operation"].isin([_FERTILIZATION, HARVEST])]
    earlier = earlier.merge(operations[["cycle", "operation"]].drop_duplicates())
    key = ["cycle", "operation", "date"]
    is_retold = earlier.set_index(key).index.isin(operations.set_index(key).index)
    earlier = earlier[~is_retold]
    if earlier.empty:
        return operations
    earlier = earlier.assign(**{ORIGIN: earlier["cycle"].map(first_origins)})
    return pd.concat([earlier.reindex(columns=operations.columns), operations], ignore_index=True)


def unnumbered(operations: pd.Series) -> pd.Series:
    """The names without the numbers that fertilizations get."""
    return operations.str.replace(rf"^({_FERTILIZATION})_\d+$", r"\1", regex=True)


def with_numbered_fertilizations(operations: pd.DataFrame) -> pd.DataFrame:
    """Fertilizations that have no number get one, by date within their cycle, as the phases name them."""
    fertilizations = operations[operations["operation"] == _FERTILIZATION]
    numbers = fertilizations.groupby("cycle")["date"].rank(method="dense").astype(int)
    names = f"{_FERTILIZATION}_" + numbers.astype("str")
    return operations.assign(operation=names.reindex(operations.index).fillna(operations["operation"]))


def _in_order_of_work(rows: pd.DataFrame) -> pd.DataFrame:
    """By date. On one day the old crop is cut, then the new one is sown, and then it is tended."""
    is_cut = rows["operation"].isin(CUTS)
    is_opening = rows["operation"].isin(OPENING_OPERATIONS)
    turn_in_day = np.select([is_cut, is_opening], [0, 1], default=2)
    return rows.iloc[np.lexsort([turn_in_day, rows["date"]])]


def _with_known_plantings(rows: pd.DataFrame, told_crops: pd.Series, known: KnownCycles) -> pd.DataFrame:
    """With a `cycle` for the rows before any sowing of their own. A crop that was only filled in gives way to it."""
    unopened = rows[_sowings_so_far(rows) == 0]
    names = plantings_of(unopened, known)
    is_filled_in = names.isna() & told_crops[unopened.index].isna() & unopened["crop"].notna()
    of_any_crop = plantings_of(unopened[is_filled_in].assign(crop=np.nan), known).dropna()
    rows = rows.assign(crop=rows["crop"].mask(rows.index.isin(of_any_crop.index)))
    return _in_plantings(rows, names.fillna(of_any_crop).reindex(rows.index), known)


def _with_lots_in_plantings(rows: pd.DataFrame, known: KnownCycles) -> pd.DataFrame:
    """A name that nothing sowed is the lot of a cut, where a planting stands that was given no name of its own."""
    sown_here = rows["cycle"][rows["operation"].isin(OPENING_OPERATIONS)]
    is_lot = rows["operation"].isin(CUTS) & ~rows["cycle"].isin([*sown_here, *known.cycles["cycle"]])
    names = plantings_of(rows[is_lot & ~rows["plot"].isin(rows["plot"][sown_here.index])], known)
    names = names[is_made_up(names)].reindex(rows.index)
    return _in_plantings(rows, names, known).assign(cycle=names.fillna(rows["cycle"]))


def _in_plantings(rows: pd.DataFrame, names: pd.Series, known: KnownCycles) -> pd.DataFrame:
    """With these as their `cycle`. A cut's picker or remark is not the planting's, nor is the area that was cut."""
    sown = known.operations["cycle"][known.operations["operation"].isin(STARTS)]
    is_cut_of_planting = names.isin(sown) & rows["operation"].isin(CUTS)
    attributes = [name for name in TABLES["cycles"].attributes_of(rows) if name not in _OPERATION_COLUMNS]
    masked = {name: rows[name].mask(is_cut_of_planting) for name in attributes}
    for name in rows.columns.intersection(["area_ha", "variety"]):
        planting_has_it = names.isin(known.cycles["cycle"][known.cycles[name].notna()])
        masked[name] = rows[name].mask(is_cut_of_planting & planting_has_it)
    return rows.assign(cycle=names, **masked)


def _with_crops_of_cycles(rows: pd.DataFrame, known: KnownCycles) -> pd.DataFrame:
    crops = rows["cycle"].map(known.cycles.set_index("cycle")["crop"]).astype("str")
    return rows.assign(crop=rows["crop"].fillna(crops))


def _cycle_numbers(rows: pd.DataFrame) -> pd.Series:
    """For each row. Those with neither a sowing nor a known planting make cycles too, which a long pause parts."""
    sowings_so_far = _sowings_so_far(rows)
    strays = rows[(sowings_so_far == 0) & rows["cycle"].isna()]
    cuts = strays[strays["operation"].isin(CUTS)]
    by_stand = cuts.groupby([name for name in ("plot", "crop", "variety", "area_ha") if name in rows], dropna=False)
    is_after_pause = (by_stand["date"].diff() > LONGEST_PAUSE) & (by_stand["operation"].shift() == HARVEST)
    stands = by_stand.ngroup()
    spells = cuts.groupby([stands, is_after_pause.groupby(stands).cumsum()]).ngroup().reindex(strays.index)
    # Other work is for the next cut, or else came after the last.
    plot_and_crop = [strays["plot"], strays["crop"]]
    spells = spells.groupby(plot_and_crop).bfill().groupby(plot_and_crop).ffill().reindex(rows.index)
    return rows.groupby([rows["plot"], rows["crop"], sowings_so_far, rows["cycle"], spells], dropna=False).ngroup()


def _sowings_so_far(rows: pd.DataFrame) -> pd.Series:
    """For each row, how many cycles of its plot and crop the sheet has opened."""
    plot_and_crop = [rows["plot"], rows["crop"].fillna("")]
    milestones = rows["operation"].where(rows["operation"].isin([*OPENING_OPERATIONS, *CUTS]))
    latest_milestone = milestones.groupby(plot_and_crop).ffill()
    previous_milestone = latest_milestone.groupby(plot_and_crop).shift()
    # Seedlings that are sown and then planted out are one cycle.
    planted_out = (rows["operation"] == "transplanting") & (previous_milestone == SOWING)
    opens_cycle = rows["operation"].isin(OPENING_OPERATIONS) & ~planted_out
    return opens_cycle.groupby(plot_and_crop).cumsum()


def _harvests_of_either_sowing(rows: pd.DataFrame, cycle_numbers: pd.Series) -> list[Fault]:
    """Two sowings and then two harvests on one plot may be a split plot, or a lost crop and two cuts."""
    is_harvest = rows["operation"] == HARVEST
    marked = rows.assign(sowings=rows["operation"].isin(STARTS), harvests=is_harvest)
    cycles = marked.groupby(cycle_numbers).agg({"plot": "first", "crop": "first", "sowings": "sum", "harvests": "sum"})
    previous = cycles.groupby(["plot", "crop"]).shift()
    previous_still_stands = (previous["sowings"] > 0) & (previous["harvests"] == 0)
    doubtful = cycles.index[(cycles["harvests"] > 1) & previous_still_stands]
    reason = _("could end either of two sowings on this plot. Add a column that names the cycles")
    return faults_in(rows[is_harvest & cycle_numbers.isin(doubtful)], "operation", reason)
