"""Saleable kilograms by week and crop, against contracts."""

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.forecasting.shortfall import shortfall_chances
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.days import dates_of, day_number, day_numbers, monday
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import CUTS
from cropyield_desktop.training.ranges import range_around

SUPPLY_COLUMNS: Columns = {
    "week_start": "The week's Monday",
    "crop": "The crop's name",
    "supply_kg": "The expected saleable weight, with what is already cut",
    "supply_low_kg": "The low end of its 80% range",
    "supply_high_kg": "The high end of its 80% range",
    "contracted_kg": "What all buyers have ordered",
    "shortfall_chance": "From 0 to 1. NaN from the first week that a new sowing could reach",
}
DELIVERY_COLUMNS: Columns = {
    "crop": "The crop's name",
    "week": "The day number of the week's Monday",
    "quantity_kg": "The weight that was cut",
    "observed_kg": "The saleable part of it",
}

# By judgement, a planner looks about two months ahead.
WEEKS = 8
# Nobody knows what became of the cycles in the other stages.
_COUNTED_STAGES = ("planned", "growing", "cut")


def weekly_supply(outlook: Outlook, week_count: int = WEEKS) -> pd.DataFrame:
    """A row for each crop in this week and in those after it, with `SUPPLY_COLUMNS`."""
    known = outlook.known
    mondays = monday(np.array(day_number(known.as_of))) + 7 * np.arange(week_count)
    delivered = deliveries(known)
    contracted = contracted_kg(known, mondays)
    crops = {
        *outlook.cycles["crop"],
        *contracted.columns[contracted.any()],
        *delivered["crop"][delivered["week"] >= mondays[0]],
    }
    if not crops:
        no_rows = pd.DataFrame(columns=list(SUPPLY_COLUMNS), dtype=float)
        return no_rows.astype({"week_start": "datetime64[s]", "crop": "str"})

    tables = []
    for crop in sorted(crops):
        delivered_by_week = delivered[delivered["crop"] == crop].set_index("week")["observed_kg"]
        delivered_kg = delivered_by_week.reindex(mondays, fill_value=0.0).to_numpy()
        ordered_kg = contracted[crop].to_numpy() if crop in contracted else np.zeros(week_count)
        tables.append(_supply_of_crop(outlook, crop, mondays, delivered_kg, ordered_kg))
    return pd.concat(tables).sort_values(["week_start", "crop"], ignore_index=True)


def deliveries(known: Known) -> pd.DataFrame:
    """What was weighed, by crop and week, with `DELIVERY_COLUMNS`. A yield given per hectare counts at its harvest."""
    weights = pd.concat([_weighed_cuts(known), _yields_beyond_cuts(known)]).dropna()
    weights = weights.assign(week=monday(day_numbers(weights["date"])).astype(int))
    weekly = weights.groupby(["crop", "week"], as_index=False)["quantity_kg"].sum()
    shares = {crop: packout_share(known, crop) for crop in weekly["crop"].unique()}
    return weekly.assign(observed_kg=weekly["quantity_kg"] * weekly["crop"].map(shares).astype(float))


def contracted_kg(known: Known, weeks: np.ndarray) -> pd.DataFrame:
    """A row for each of the weeks, given as its Monday's day number, and a column for each crop that has contracts.

    A contract with an end date is a standing order for every week until then.
    """
    contracts = known.records.contracts
    first_monday = monday(day_numbers(contracts["week_start"]))[:, None]
    last_day = np.fmax(first_monday, day_numbers(contracts[["until"]]))
    running = (first_monday <= weeks) & (weeks <= last_day)
    by_contract_kg = np.where(running, contracts[["quantity_kg"]].to_numpy(), 0.0)
    return pd.DataFrame(by_contract_kg, index=contracts["crop"], columns=weeks).groupby("crop").sum().T


def packout_share(known: Known, crop: str) -> float:
    """The share of the crop's weight that can be sold, which is all of it unless the user has said otherwise."""
    return float(known.records.crops.set_index("crop")["packout_pct"].fillna(100)[crop] / 100)


def _supply_of_crop(
    outlook: Outlook, crop: str, mondays: np.ndarray, delivered_kg: np.ndarray, ordered_kg: np.ndarray
) -> pd.DataFrame:
    """One crop's rows of the supply, from what is delivered and ordered in each of the weeks."""
    draws_kg = delivered_kg[:, None] + _still_to_cut_kg(outlook, crop, mondays)
    expected_kg = draws_kg.mean(axis=1)
    low_kg, high_kg = range_around(expected_kg, draws_kg)
    return pd.DataFrame(
        {
            "week_start": dates_of(mondays),
            "crop": crop,
            "supply_kg": expected_kg.round(),
            "supply_low_kg": low_kg.round(),
            "supply_high_kg": high_kg.round(),
            "contracted_kg": ordered_kg,
            "shortfall_chance": shortfall_chances(outlook, crop, mondays, draws_kg, ordered_kg).round(2),
        }
    )


def _still_to_cut_kg(outlook: Outlook, crop: str, mondays: np.ndarray) -> np.ndarray:
    """Week × joint draw: the saleable weight that is not yet weighed. All of a cycle's comes in its harvest's week."""
    cycles = outlook.cycles
    has_weight = cycles["area_ha"].notna() & cycles["yield_kg_ha"].notna()
    counted = ((cycles["crop"] == crop) & cycles["stage"].isin(_COUNTED_STAGES) & has_weight).to_numpy()
    area_ha = cycles["area_ha"].to_numpy()[counted, None]
    weighed_kg = cycles["weighed_kg"].to_numpy()[counted, None]

    # Cycle × joint draw.
    remainder_kg = np.maximum(outlook.yield_draws_kg_ha[counted] * area_ha - weighed_kg, 0)
    saleable_kg = remainder_kg * packout_share(outlook.known, crop)
    harvest_mondays = monday(outlook.harvest_draws[counted])
    return np.array([np.where(harvest_mondays == week, saleable_kg, 0.0).sum(axis=0) for week in mondays])


def _weighed_cuts(known: Known) -> pd.DataFrame:
    """The `crop`, `date` and `quantity_kg` of each picking and harvest."""
    operations = known.records.operations
    cuts = operations[operations["operation"].isin(CUTS)]
    crops = cuts["cycle"].map(known.cycles.set_index("cycle")["crop"])
    return cuts.assign(crop=crops)[["crop", "date", "quantity_kg"]]


def _yields_beyond_cuts(known: Known) -> pd.DataFrame:
    """The `crop`, harvest `date` and `quantity_kg` of what each cycle's yield has beyond its weighed cuts."""
    cycles = known.cycles[known.cycles["outcome"] != "abandoned"]
    beyond_kg = (cycles["yield_kg_ha"] * cycles["area_ha"] - cycles["weighed_kg"]).clip(lower=0)
    return pd.DataFrame({"crop": cycles["crop"], "date": cycles["harvest"], "quantity_kg": beyond_kg})
