"""A diary has a row for each operation. A sowing opens a cycle, and what follows on its plot belongs to that."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reconciling.entries import (
    CYCLE_NUMBER,
    OPENING_OPERATIONS,
    SLOT,
    STORED_ID,
    Entries,
    rows_that_have,
)
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import conform
from cropyield_desktop.records.tables import CUTS, HARVEST, SOWING, STARTS, TABLES
from cropyield_desktop.runtime.messages import _

_FERTILIZATION = "fertilization"
_OPERATION_COLUMNS = ["operation", "date", "quantity_kg"]


def diary_entries(rows: pd.DataFrame) -> Entries:
    """An operation for each row that has one, grouped into cycles. Each cycle takes the last value of each column."""
    faults: list[Fault] = []
    rows = rows_that_have(rows, ["plot"], faults)
    rows = rows.assign(quantity_kg=rows.get("quantity_kg", np.nan))
    rows = rows_that_have(rows[records_work(rows)], ["operation", "date"], faults)
    rows = _in_order_of_work(rows)
    # People name the crop when they sow it, and not again.
    rows = rows.assign(crop=rows["crop"].groupby(rows["plot"]).ffill())
    rows = rows_that_have(rows, ["crop"], faults)

    if "cycle" in rows:
        rows = rows_that_have(rows, ["cycle"], faults)
        cycle_numbers = rows.groupby("cycle").ngroup()
    else:
        cycle_numbers = _cycle_for_each_sowing(rows)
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


def _cycle_for_each_sowing(rows: pd.DataFrame) -> pd.Series:
    """Each row's cycle number. Rows before the first sowing of their plot and crop make a cycle too."""
    plot_and_crop = [rows["plot"], rows["crop"]]
    milestones = rows["operation"].where(rows["operation"].isin([*OPENING_OPERATIONS, *CUTS]))
    latest_milestone = milestones.groupby(plot_and_crop).ffill()
    previous_milestone = latest_milestone.groupby(plot_and_crop).shift()
    # Seedlings that are sown and then planted out are one cycle.
    planted_out = (rows["operation"] == "transplanting") & (previous_milestone == SOWING)
    opens_cycle = rows["operation"].isin(OPENING_OPERATIONS) & ~planted_out
    cycles_so_far = opens_cycle.groupby(plot_and_crop).cumsum()
    return rows.groupby([*plot_and_crop, cycles_so_far]).ngroup()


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
