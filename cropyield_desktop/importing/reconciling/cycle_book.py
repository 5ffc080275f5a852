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
from cropyield_desktop.importing.reconciling.latest_cuts import with_cycles_that_go_on
from cropyield_desktop.importing.reconciling.ledgers import ledger_entries, less_known_pickings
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
        self._typed_cuts = crops.reindex(columns=["crop", "cuts"]).groupby("crop")["cuts"].last()
        self._plot_areas_ha = plots.groupby("plot")["area_ha"].last()
        self._cycles = cycles[_MATCHED_COLUMNS].drop_duplicates("cycle")
        self._operations = operations.drop_duplicates(["cycle", "operation", "date", "quantity_kg"])

    def enter(self, kind: str, rows: pd.DataFrame, today: pd.Timestamp) -> dict[str, pd.DataFrame]:
        """A ledger's or diary's new `plots`, its `cycles` and its `operations`, with `ORIGIN` and columns of each.

        Its faults are added to the book's.
        """
        entries = ledger_entries(rows, self._plot_areas_ha) if kind == LEDGER else diary_entries(rows)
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
        of_cuts = self._joined_to_known_cuts(operations[by_cut], cycles, names[entries.lacking_earlier_cuts])
        operations = pd.concat([of_whole_crops, of_cuts], ignore_index=True)
        operations = with_numbered_fertilizations(operations)
        plots = self._new_plots(cycles)
        self._remember(plots, cycles, operations)
        return {"plots": plots, "cycles": cycles, "operations": operations}

    def _joined_to_known_cuts(
        self, operations: pd.DataFrame, cycles: pd.DataFrame, carried_on: pd.Series
    ) -> pd.DataFrame:
        """Operations that are weighed cut by cut. Those of the cycles named in `carried_on` add to the known ones."""
        is_carried_on = operations["cycle"].isin(carried_on) & operations["cycle"].isin(self._cycles["cycle"])
        operations = operations[~(is_carried_on & operations["operation"].isin(STARTS))]
        operations = with_earlier_operations(operations, self._operations)
        has_result = cycles["yield_kg_ha"].notna() | cycles["outcome"].notna()
        may_go_on = operations["cycle"][~operations["cycle"].isin(cycles["cycle"][has_result])]
        all_cycles = pd.concat([self._cycles, cycles[_MATCHED_COLUMNS]]).drop_duplicates("cycle")
        return with_cycles_that_go_on(operations, may_go_on, self._operations, all_cycles, self._typed_cuts)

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
