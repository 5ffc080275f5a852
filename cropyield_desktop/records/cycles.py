"""What a cycle's own row and its operations add up to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import CUTS, HARVEST, PLANNED_HARVEST, PLANNED_SOWING, PLANS, STARTS


def cycle_facts(records: Records) -> pd.DataFrame:
    """A row for each cycle: where and when it grew, what was cut, its yield, and `closed_on`, when that was known."""
    cycles, operations = records.cycles, records.operations
    cycle_ids = operations["cycle"].map(pd.Series(cycles.index, cycles["cycle"]))

    def grouped(names: tuple[str, ...], column: str = "date") -> "pd.api.typing.SeriesGroupBy":
        chosen = operations["operation"].isin(names)
        return operations[column][chosen].groupby(cycle_ids[chosen])

    def latest_plan(name: str) -> pd.Series:
        plans = operations[operations["operation"] == name].sort_values(["known_on", "date"], na_position="first")
        return plans["date"].groupby(cycle_ids[plans.index]).last()

    plots = records.plots.set_index("plot")
    station = cycles["station"].fillna(cycles["plot"].map(plots["station"]).astype("str"))
    if station.isna().any() and len(measuring := records.weather["station"].unique()) == 1:
        station = station.fillna(measuring[0])
    area_ha = cycles["area_ha"].fillna(cycles["plot"].map(plots["area_ha"]))
    done, weights = ~operations["operation"].isin(PLANS), grouped(CUTS, "quantity_kg")
    facts = cycles[["cycle", "plot", "crop", "weighed_on"]].assign(
        station=station.fillna(""),
        area_ha=area_ha.where(area_ha > 0),
        outcome=cycles["outcome"].fillna("harvested"),
        sown=grouped(STARTS).min(),
        harvest=grouped((HARVEST,)).max(),
        planned_sowing=latest_plan(PLANNED_SOWING),
        planned_harvest=latest_plan(PLANNED_HARVEST),
        last_operation=operations["date"][done].groupby(cycle_ids[done]).max(),
        weighed_kg=weights.sum().reindex(cycles.index, fill_value=0.0),
    )
    all_weighed = (weights.count() == weights.size()).reindex(cycles.index, fill_value=False) & facts["harvest"].notna()
    from_weights = facts["weighed_kg"] / facts["area_ha"]
    # A failed crop gave whatever was picked before it failed, which is usually nothing.
    failed = from_weights.mask(facts["weighed_kg"] == 0, 0.0).where(facts["outcome"] == "failed")
    facts["yield_kg_ha"] = from_weights.round(3).where(all_weighed).fillna(cycles["yield_kg_ha"]).fillna(failed)
    closed = facts["yield_kg_ha"].notna() | all_weighed | (facts["outcome"] != "harvested")
    ended = facts["weighed_on"].fillna(facts["harvest"]).fillna(facts["last_operation"])
    # A plan that was given up before anything was done has no date of its own.
    ended = ended.fillna(facts["planned_sowing"].where(facts["outcome"] != "abandoned", np.datetime64("1900-01-01")))
    return facts.assign(closed_on=ended.where(closed), from_weights=all_weighed & facts["area_ha"].notna())


def with_weighed_yields(records: Records) -> pd.DataFrame:
    """The cycles table, showing the yield that the weights give wherever they are complete."""
    cycles, operations = records.cycles, records.operations
    weighed = operations["cycle"][operations["quantity_kg"].notna()].unique()
    if not len(weighed):
        return cycles
    cuts = operations[operations["operation"].isin(CUTS)]
    facts = cycle_facts(
        replace(records, cycles=cycles[cycles["cycle"].isin(weighed)], operations=cuts[cuts["cycle"].isin(weighed)])
    )
    return cycles.assign(
        yield_kg_ha=facts["yield_kg_ha"][facts["from_weights"]].reindex(cycles.index).fillna(cycles["yield_kg_ha"])
    )
