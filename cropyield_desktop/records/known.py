"""The records as they were known on a date. Everything that learns or forecasts starts from `known_on`."""

from dataclasses import dataclass, replace

import pandas as pd

from cropyield_desktop.records.attributes import known_before_harvest
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import HARVEST, PLANS
from cropyield_desktop.runtime.messages import Refusal, _


@dataclass(frozen=True, eq=False)
class Known:
    as_of: pd.Timestamp
    records: Records
    """Without anything that became known later. The date does not apply to regional tables, which go by year."""
    cycles: pd.DataFrame
    """`cycle_facts` of the cycles that were sown or planned."""
    attributes: pd.DataFrame
    """For each of those cycles, what models may use of its own and its plot's attributes."""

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
