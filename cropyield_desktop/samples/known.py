"""The records as they were known on a date. Everything that learns or forecasts starts from `known_on`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.samples.attributes import known_before_harvest
from cropyield_desktop.samples.weather import DailyWeather, daily_weather
from cropyield_desktop.store.records import Records
from cropyield_desktop.store.tables import CUTS, HARVEST, PLANNED_HARVEST, PLANNED_SOWING, PLANS, STARTS


@dataclass(frozen=True, eq=False)
class Known:
    as_of: pd.Timestamp
    records: Records
    """Without anything that became known later. The date does not apply to regional tables, which go by year."""
    cycles: pd.DataFrame
    """`cycle_facts` of the cycles that were sown or planned."""
    attributes: pd.DataFrame
    """For each of those cycles, what models may use of its own and its plot's attributes."""

    @cached_property
    def weather(self) -> DailyWeather:
        return daily_weather(self.records, self.cycles, self.as_of)

    @property
    def open_cycles(self) -> pd.DataFrame:
        return self.cycles[self.cycles["closed_on"].isna()]

    def main_crop(self) -> str:
        counts = self.cycles["crop"][self.cycles["yield_kg_ha"].notna()].value_counts()
        if counts.empty:
            raise Refusal(
                _("No harvest was known on {date}, so there is nothing to learn from.", date=self.as_of.date())
            )
        return counts.index[0]

    def finished(self, crop: str) -> pd.DataFrame:
        """The crop's cycles that can be learnt from, oldest first."""
        cycles = self.cycles[(self.cycles["crop"] == crop) & self.cycles["yield_kg_ha"].notna()]
        dated = cycles["sown"].notna() | cycles["harvest"].notna()
        return cycles[dated & (cycles["outcome"] != "abandoned")].sort_values(["closed_on", "cycle"])


def known_on(records: Records, as_of: pd.Timestamp) -> Known:
    everything = cycle_facts(records)
    still_open = ~(everything["closed_on"] <= as_of)
    operations = records.operations
    is_plan = operations["operation"].isin(PLANS)
    operations = operations[~(operations["known_on"] > as_of) & (is_plan | (operations["date"] <= as_of))]
    weighed_later = operations["cycle"].isin(everything["cycle"][everything["weighed_on"] > as_of])
    unweighed = weighed_later & (operations["operation"] == HARVEST)
    weather, cycles = records.weather, records.cycles
    known = replace(
        records,
        cycles=cycles.assign(
            **{name: cycles[name].mask(still_open) for name in ("yield_kg_ha", "outcome", "weighed_on")}
        ),
        operations=operations.assign(quantity_kg=operations["quantity_kg"].mask(unweighed)),
        weather=weather[weather["known_on"].fillna(weather["date"]) <= as_of],
        damage=records.damage[records.damage["date"] <= as_of],
        contracts=records.contracts[~(records.contracts["known_on"] > as_of)],
    )
    facts = cycle_facts(known)
    facts = facts[facts["cycle"].isin(operations["cycle"].unique())]
    return Known(as_of, known, facts, known_before_harvest(records, facts, everything))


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
    facts["yield_kg_ha"] = from_weights.where(all_weighed).fillna(cycles["yield_kg_ha"]).fillna(failed)
    closed = facts["yield_kg_ha"].notna() | all_weighed | (facts["outcome"] != "harvested")
    ended = facts["weighed_on"].fillna(facts["harvest"]).fillna(facts["last_operation"])
    # A plan that was given up before anything was done has no date of its own.
    ended = ended.fillna(facts["planned_sowing"].where(facts["outcome"] != "abandoned", np.datetime64("1900-01-01")))
    return facts.assign(closed_on=ended.where(closed))
