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
from cropyield_desktop.importing.reconciling.latest_cuts import cycles_that_go_on
from cropyield_desktop.importing.reconciling.ledgers import ledger_entries, less_known_pickings
from cropyield_desktop.importing.reconciling.rows_of_cuts import KnownLand, with_other_known_cuts
from cropyield_desktop.importing.reconciling.unnamed_cycles import cycle_names
from cropyield_desktop.records.faults import ORIGIN, Fault
from cropyield_desktop.records.tables import HARVEST, PICKING, PLANNED_HARVEST, PLANNED_SOWING, STARTS

_PLAN_FOR = dict.fromkeys(STARTS, PLANNED_SOWING) | {HARVEST: PLANNED_HARVEST}
_MATCHED_COLUMNS = ["cycle", "plot", "crop", "area_ha"]


class CycleBook:
    """The cycles met so far, stored or in earlier sheets, against which the next sheet's are matched."""

    def __init__(
        self, crops: pd.DataFrame, plots: pd.DataFrame, cycles: pd.DataFrame, operations: pd.DataFrame
    ) -> None:
        self.faults: list[Fault] = []
        self._typed_cuts = crops.reindex(columns=["crop", "cuts", "days_between_cuts"]).groupby("crop").last()
        self._plot_areas_ha = plots.groupby("plot")["area_ha"].last()
        self._cycles = cycles[_MATCHED_COLUMNS].drop_duplicates("cycle")
        self._operations = operations.drop_duplicates(["cycle", "operation", "date", "quantity_kg"])

    def enter(self, kind: str, rows: pd.DataFrame, today: pd.Timestamp) -> dict[str, pd.DataFrame]:
        """A ledger's or diary's new `plots`, its `cycles` and its `operations`, with `ORIGIN` and columns of each.

        Its faults are added to the book's.
        """
        entries = ledger_entries(rows, self._land()) if kind == LEDGER else diary_entries(rows)
        self.faults += entries.faults
        if entries.cycles.empty:
            return {}
        entries = replace(entries, operations=_future_dates_as_plans(entries.operations, today))
        names = cycle_names(entries, self._cycles, self._operations, self.faults)
        cycles = entries.cycles.assign(cycle=names)
        operations = entries.operations.assign(cycle=entries.operations[CYCLE_NUMBER].map(names))
        operations = operations.drop(columns=CYCLE_NUMBER)

        by_cut = operations["cycle"].isin(names[entries.weighed_by_cut])
        of_whole_crops = less_known_pickings(operations[~by_cut], self._operations, self.faults)
        with_known = with_other_known_cuts if kind == LEDGER else with_earlier_operations
        of_cuts = with_known(operations[by_cut], self._operations)
        of_cuts = self._with_open_ends(of_cuts, cycles, names[entries.awaiting_cuts])
        operations = pd.concat([of_whole_crops, of_cuts], ignore_index=True)
        operations = with_numbered_fertilizations(operations)
        plots = self._new_plots(cycles)
        self._remember(plots, cycles, operations)
        return {"plots": plots, "cycles": cycles, "operations": operations}

    def _land(self) -> KnownLand:
        starts = self._operations[self._operations["operation"].isin(STARTS)].merge(self._cycles, on="cycle")
        sowings = starts.drop_duplicates(["cycle", "date"])[["plot", "crop", "date", "area_ha"]]
        repeated = sowings[sowings.duplicated()]
        return KnownLand(self._plot_areas_ha, pd.MultiIndex.from_frame(repeated[["plot", "crop", "date"]]))

    def _with_open_ends(self, operations: pd.DataFrame, cycles: pd.DataFrame, awaiting_cuts: pd.Series) -> pd.DataFrame:
        """Operations that are weighed cut by cut, with only pickings for the cycles that go on."""
        all_cycles = pd.concat([self._cycles, cycles[_MATCHED_COLUMNS]]).drop_duplicates("cycle")
        going_on = [*cycles_that_go_on(operations, self._operations, all_cycles, self._typed_cuts), *awaiting_cuts]
        with_result = cycles["cycle"][cycles["yield_kg_ha"].notna() | cycles["outcome"].notna()]
        goes_on = operations["cycle"].isin(going_on) & ~operations["cycle"].isin(with_result)
        # Two loads can be weighed on the last day, and only one of them ends the cycle.
        is_earlier_load = (
            operations.duplicated(["cycle", "operation", "date"], keep="last") & operations["quantity_kg"].notna()
        )
        is_not_last = (goes_on | is_earlier_load) & (operations["operation"] == HARVEST)
        return operations.assign(operation=operations["operation"].mask(is_not_last, PICKING))

    def _new_plots(self, cycles: pd.DataFrame) -> pd.DataFrame:
        """A plot that is not known yet is taken to be as large as its largest cycle."""
        on_new_plots = cycles[~cycles["plot"].isin(self._plot_areas_ha.index)]
        return on_new_plots.groupby("plot", as_index=False).agg({ORIGIN: "first", "area_ha": "max", "station": "first"})

    def _remember(self, plots: pd.DataFrame, cycles: pd.DataFrame, operations: pd.DataFrame) -> None:
        self._plot_areas_ha = pd.concat([self._plot_areas_ha, plots.set_index("plot")["area_ha"]])
        self._cycles = pd.concat([self._cycles, cycles[_MATCHED_COLUMNS]]).drop_duplicates("cycle")
        all_operations = pd.concat([self._operations, _earlier_harvests_as_pickings(operations)])
        # A cut is one cut, whether it was last called a picking or the harvest.
        named_alike = all_operations.replace({"operation": {HARVEST: PICKING}})
        self._operations = all_operations[
            ~named_alike.duplicated(["cycle", "operation", "date"], keep="last").to_numpy()
        ]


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
