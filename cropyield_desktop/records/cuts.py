"""A cycle's cuts by day, and the cuts that are typed for a crop with no history."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.days import MAX_CYCLE_DAYS, day_numbers
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import CUTS

CUT_COLUMNS: Columns = {
    "cycle_id": "The cycle's id. Its cuts follow each other, by day",
    "day": "The day number",
    "quantity_kg": "All that was cut from it that day. NaN until that is weighed, or the cycle's yield is known",
}
# For a crop with several typed cuts and no days between them. Most orders come weekly.
WEEKLY_DAYS = 7


class TypedCuts(NamedTuple):
    """What the table of crops says of a crop's cuts."""

    days_to_first: float
    """From the sowing. NaN if nothing is typed."""
    days_after_first: np.ndarray
    """For each cut, from 0. There is one unless more are typed."""
    yield_kg_ha: float
    """Of all the cuts together. NaN if nothing is typed."""


def cuts_by_day(operations: pd.DataFrame, cycles: pd.DataFrame) -> pd.DataFrame:
    """`CUT_COLUMNS` for these `cycle_facts`. What a yield has beyond its weighed cuts is shared among the others."""
    cuts = operations[operations["operation"].isin(CUTS)].sort_values("date", kind="stable")
    ids = cuts["cycle"].map(pd.Series(cycles.index, index=cycles["cycle"])).astype(int)
    weights_kg = cuts["quantity_kg"].mask(_has_one_weight_for_all(cuts["quantity_kg"], ids))

    from_yield_kg = (cycles["yield_kg_ha"] * cycles["area_ha"]).where(cycles["outcome"] != "abandoned")
    whole_kg = ids.map(from_yield_kg.fillna(cycles["weighed_kg"].where(cycles["weighed_kg"] > 0)))
    beyond_kg = whole_kg - weights_kg.groupby(ids).transform("sum")
    shared_kg = beyond_kg.where(beyond_kg > 0) / weights_kg.isna().groupby(ids).transform("sum")

    table = pd.DataFrame(
        {"cycle_id": ids, "day": day_numbers(cuts["date"]).astype(int), "quantity_kg": weights_kg.fillna(shared_kg)}
    )
    return table.groupby(["cycle_id", "day"], as_index=False)["quantity_kg"].sum(min_count=1)


def typed_cuts(records: Records, crop: str) -> TypedCuts:
    """The crop's typed cuts, as far as a cycle can last."""
    typed = (
        records.crops.set_index("crop").reindex([crop]).fillna({"cuts": 1, "days_between_cuts": WEEKLY_DAYS}).iloc[0]
    )
    days_after_first = np.arange(int(typed["cuts"])) * int(typed["days_between_cuts"])
    return TypedCuts(
        days_to_first=float(typed["expected_days"]),
        days_after_first=days_after_first[days_after_first <= MAX_CYCLE_DAYS],
        yield_kg_ha=float(typed["expected_yield_kg_ha"]),
    )


def _has_one_weight_for_all(weights_kg: pd.Series, ids: pd.Series) -> pd.Series:
    """For each cut, whether its cycle is as a ledger leaves it: the whole weight on the last cut, and 0 on the rest."""
    by_cycle = weights_kg.groupby(ids)
    earlier_count = by_cycle.transform("size") - 1
    earlier_are_zero = (weights_kg == 0).groupby(ids).transform("sum") == earlier_count
    return (earlier_count > 0) & earlier_are_zero & (by_cycle.transform("last") > 0)
