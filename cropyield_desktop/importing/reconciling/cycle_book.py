"""Ledgers and diaries as the product's plots, cycles and operations, one sheet after another."""

from dataclasses import replace

import pandas as pd

from cropyield_desktop.importing.reading.kinds import LEDGER
from cropyield_desktop.importing.reconciling.diaries import (
    diary_entries,
    with_earlier_operations,
    with_numbered_fertilizations,
)
from cropyield_desktop.importing.reconciling.entries import CYCLE_NUMBER
from cropyield_desktop.importing.reconciling.ledgers import ledger_entries, less_known_pickings
from cropyield_desktop.importing.reconciling.unnamed_cycles import cycle_names
from cropyield_desktop.records.faults import ORIGIN, Fault
from cropyield_desktop.records.tables import HARVEST, PICKING, PLANNED_HARVEST, PLANNED_SOWING, STARTS

_PLAN_FOR = dict.fromkeys(STARTS, PLANNED_SOWING) | {HARVEST: PLANNED_HARVEST}
_MATCHED_COLUMNS = ["cycle", "plot", "crop", "area_ha"]


class CycleBook:
    """The cycles met so far, stored or in earlier sheets, against which the next sheet's are matched."""

    def __init__(self, plots: pd.DataFrame, cycles: pd.DataFrame, operations: pd.DataFrame) -> None:
        self.faults: list[Fault] = []
        self._plots = set(plots["plot"])
        self._cycles = cycles[_MATCHED_COLUMNS].drop_duplicates("cycle")
        self._operations = operations.drop_duplicates(["cycle", "operation", "date", "quantity_kg"])

    def enter(self, kind: str, rows: pd.DataFrame, today: pd.Timestamp) -> dict[str, pd.DataFrame]:
        """A ledger's or diary's new `plots`, its `cycles` and its `operations`, with `ORIGIN` and columns of each.

        Its faults are added to the book's.
        """
        entries = ledger_entries(rows) if kind == LEDGER else diary_entries(rows)
        self.faults += entries.faults
        if entries.cycles.empty:
            return {}
        entries = replace(entries, operations=_future_dates_as_plans(entries.operations, today))
        names = cycle_names(entries, self._cycles, self._operations, self.faults)
        cycles = entries.cycles.assign(cycle=names)
        operations = entries.operations.assign(cycle=entries.operations[CYCLE_NUMBER].map(names))
        operations = operations.drop(columns=CYCLE_NUMBER)

        if kind == LEDGER:
            operations = less_known_pickings(operations, self._operations, self.faults)
        else:
            operations = with_earlier_operations(operations, self._operations)
        operations = with_numbered_fertilizations(operations)
        plots = self._new_plots(cycles)
        self._remember(plots, cycles, operations)
        return {"plots": plots, "cycles": cycles, "operations": operations}

    def _new_plots(self, cycles: pd.DataFrame) -> pd.DataFrame:
        """A plot that is not known yet is taken to be as large as its largest cycle."""
        on_new_plots = cycles[~cycles["plot"].isin(self._plots)]
        return on_new_plots.groupby("plot", as_index=False).agg({ORIGIN: "first", "area_ha": "max", "station": "first"})

    def _remember(self, plots: pd.DataFrame, cycles: pd.DataFrame, operations: pd.DataFrame) -> None:
        self._plots |= set(plots["plot"])
        self._cycles = pd.concat([self._cycles, cycles[_MATCHED_COLUMNS]]).drop_duplicates("cycle")
        all_operations = pd.concat([self._operations, _earlier_harvests_as_pickings(operations)])
        self._operations = all_operations.drop_duplicates(["cycle", "operation", "date"], keep="last")


def _future_dates_as_plans(operations: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """A sowing or harvest that has not come yet is a plan, unless it has a weight."""
    still_to_come = (operations["date"] > today) & operations["quantity_kg"].isna()
    plans = operations["operation"].map(_PLAN_FOR).where(still_to_come)
    return operations.assign(operation=plans.fillna(operations["operation"]))


def _earlier_harvests_as_pickings(operations: pd.DataFrame) -> pd.DataFrame:
    is_harvest = operations["operation"] == HARVEST
    last_harvest = operations["date"].where(is_harvest).groupby(operations["cycle"]).transform("max")
    is_earlier = is_harvest & (operations["date"] < last_harvest)
    return operations.assign(operation=operations["operation"].mask(is_earlier, PICKING))
