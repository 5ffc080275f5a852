"""A ledger has a row for each cycle, a column of dates for each operation, and the weight of the whole crop."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.cut_columns import WEIGHT_ON
from cropyield_desktop.importing.reading.meanings import DATE_OF, DATE_OF_HARVEST
from cropyield_desktop.importing.reading.status_words import GROWING
from cropyield_desktop.importing.reading.statuses import STATUS
from cropyield_desktop.importing.reconciling.entries import CYCLE_NUMBER, SLOT, STORED_ID, Entries, rows_that_have
from cropyield_desktop.importing.reconciling.rows_of_cuts import KnownLand, rows_of_cuts
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import column_or_blank, conform
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, TABLES
from cropyield_desktop.runtime.messages import _

# To the gram, which drops the noise of a subtraction.
_WEIGHT_DECIMALS = 3


def ledger_entries(rows: pd.DataFrame, land: KnownLand) -> Entries:
    """A cycle for each row, or for the rows of its cuts, and an operation for each date."""
    faults: list[Fault] = []
    rows = rows_that_have(rows, ["plot", "crop"], faults)
    of_cuts = rows_of_cuts(rows, land)
    rows = of_cuts.rows
    cycle_numbers = of_cuts.cycle_numbers
    date_columns = [name for name in rows if name.startswith(DATE_OF)]
    operations = _operation_for_each_date(rows, date_columns)
    cut_weights = rows.filter(regex=f"^{WEIGHT_ON}")
    whole_crop_kg = rows["quantity_kg"].where(cut_weights.isna().all(axis="columns"))
    operations["quantity_kg"] = _weights_of_cuts(operations, whole_crop_kg).fillna(
        _own_weights(operations, cut_weights)
    )
    # The weight of a crop that is said to be growing still is only that of a first cut.
    goes_on = (column_or_blank(rows, STATUS) == GROWING) & (rows["quantity_kg"] > 0)
    is_by_cut = of_cuts.is_one_cut | (whole_crop_kg.isna() & (cut_weights.shape[1] > 0))
    is_by_cut |= goes_on.groupby(cycle_numbers).transform("last")
    awaits_cut = of_cuts.awaits_cut | goes_on.groupby(cycle_numbers).transform("last")

    has_harvest = rows.index.isin(operations[CYCLE_NUMBER][operations["operation"] == HARVEST])
    weighed_unharvested = rows[(whole_crop_kg > 0) & ~has_harvest]
    faults += faults_in(weighed_unharvested, "quantity_kg", _("is a weight with no harvest date"))
    has_date = rows.index.isin(operations[CYCLE_NUMBER])
    # In a sheet with a column for each week, a crop that has yet to be cut has a row with nothing in it.
    is_waiting = rows["quantity_kg"].isna() & all(name.partition("#")[0] == DATE_OF_HARVEST for name in date_columns)
    faults += faults_in(rows[~has_date & ~(is_waiting & is_by_cut)], "plot", _("has no date in its row"))

    of_operations = [*date_columns, *cut_weights, "quantity_kg", STATUS]
    cycles = _row_for_each_cycle(rows[has_date].drop(columns=of_operations, errors="ignore"), cycle_numbers)
    # The rows of a cycle's cuts all repeat its sowing.
    is_later_row = operations[CYCLE_NUMBER] != operations[CYCLE_NUMBER].map(cycle_numbers)
    operations[CYCLE_NUMBER] = operations[CYCLE_NUMBER].map(cycle_numbers)
    is_repeated = operations.duplicated([CYCLE_NUMBER, "operation", "date"]) & ~operations["operation"].isin(CUTS)
    operations = operations[~(is_later_row & is_repeated)]
    return Entries(
        conform(cycles, TABLES["cycles"]),
        operations,
        faults,
        weighed_by_cut=cycles.index[is_by_cut[cycles.index]],
        awaiting_cuts=cycles.index[awaits_cut[cycles.index]],
    )


def less_known_pickings(operations: pd.DataFrame, known: pd.DataFrame, faults: list[Fault]) -> pd.DataFrame:
    """A ledger's operations, less the pickings that were weighed on their own, which the whole crop's weight includes.

    Both frames name their cycles. A weight that is less than those pickings adds to `faults`.
    """
    pickings = known[(known["operation"] == PICKING) & ~known[STORED_ID].isin(operations[STORED_ID].dropna())]
    picked_kg = operations["cycle"].map(pickings.groupby("cycle")["quantity_kg"].sum()).fillna(0)
    stated_kg = operations["quantity_kg"]
    rest_kg = (stated_kg - picked_kg).round(_WEIGHT_DECIMALS)
    # The zeros of a ledger's earlier cuts must not replace the weights that those cuts have.
    zeros_kg = stated_kg.where(picked_kg == 0)
    quantity_kg = rest_kg.where(stated_kg > 0, zeros_kg)
    faults += faults_in(operations[quantity_kg < 0], "quantity_kg", _("is less than the pickings already recorded"))
    # A picking on the day of the harvest is told again, or the harvest could be taken for it under another name.
    harvests = operations[operations["operation"] == HARVEST]
    on_harvest_day = pickings.drop(columns=[ORIGIN, SLOT], errors="ignore").merge(harvests[["cycle", "date", ORIGIN]])
    rest = operations.assign(quantity_kg=quantity_kg)
    return pd.concat([rest, on_harvest_day.reindex(columns=rest.columns)], ignore_index=True)


def _row_for_each_cycle(rows: pd.DataFrame, cycle_numbers: pd.Series) -> pd.DataFrame:
    """A cycle with several rows takes the last value of each column, and the sum of their yields."""
    by_cycle = rows.groupby(cycle_numbers)
    cycles = by_cycle.last().rename_axis(None)
    if "yield_kg_ha" in rows:
        cycles["yield_kg_ha"] = by_cycle["yield_kg_ha"].sum(skipna=False)
    return cycles


def _operation_for_each_date(rows: pd.DataFrame, date_columns: list[str]) -> pd.DataFrame:
    """With `CYCLE_NUMBER`, which is the row's index, and `ORIGIN`, `SLOT`, `operation` and `date`."""
    dates = rows[[ORIGIN, *date_columns]].assign(**{CYCLE_NUMBER: rows.index})
    operations = dates.melt([CYCLE_NUMBER, ORIGIN], var_name="operation", value_name="date").dropna(subset="date")
    # A second column for one operation has a number after its name.
    names = operations["operation"].str.removeprefix(DATE_OF).str.replace(r"#\d+$", "", regex=True)
    return operations.assign(operation=names, **{SLOT: operations["operation"]})


def _own_weights(operations: pd.DataFrame, cut_weights: pd.DataFrame) -> pd.Series:
    """For each operation, the weight that its row has for that very date."""
    weights_kg = pd.Series(np.nan, operations.index)
    for name, of_column in cut_weights.items():
        in_slot = operations[SLOT] == name.removeprefix(WEIGHT_ON)
        weights_kg[in_slot] = operations[CYCLE_NUMBER][in_slot].map(of_column)
    return weights_kg


def _weights_of_cuts(operations: pd.DataFrame, whole_crop_kg: pd.Series) -> pd.Series:
    """For each operation: the whole crop's weight on a cycle's last harvest, 0 on its earlier cuts, else empty."""
    harvests = operations[operations["operation"] == HARVEST]
    last_harvests = harvests.groupby(CYCLE_NUMBER)["date"].idxmax()
    on_last_harvests = pd.Series(whole_crop_kg[last_harvests.index].to_numpy(), index=last_harvests.to_numpy())
    weights_kg = on_last_harvests.reindex(operations.index)
    in_weighed_cycle = operations[CYCLE_NUMBER].map(whole_crop_kg).notna()
    is_earlier_cut = operations["operation"].isin(CUTS) & weights_kg.isna()
    return weights_kg.mask(in_weighed_cycle & is_earlier_cut, 0.0)
