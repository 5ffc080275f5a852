"""Saleable kilograms by week and crop, against contracts."""

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.records.days import dates_of, day_number, day_numbers, monday
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import CUTS
from cropyield_desktop.training.ranges import RANGE_QUANTILES

WEEKS = 8
SUPPLY_COLUMNS = [
    "week_start",
    "crop",
    "supply_kg",
    "supply_low_kg",
    "supply_high_kg",
    "contracted_kg",
    "shortfall_chance",
]
_PLAN_BREAK_DAYS = 14
_COUNTED_STAGES = ("planned", "growing", "cut")


def weekly_supply(outlook: Outlook, week_count: int = WEEKS) -> pd.DataFrame:
    """This week, with what is already cut, and the weeks after it."""
    known, cycles = outlook.known, outlook.cycles
    weeks = monday(np.array(day_number(known.as_of))) + 7 * np.arange(week_count)
    delivered, contracted = deliveries(known), contracted_kg(known, weeks)
    current = {
        *cycles["crop"],
        *contracted.columns[contracted.any()],
        *delivered["crop"][delivered["week"] >= weeks[0]],
    }
    counted = (cycles["stage"].isin(_COUNTED_STAGES) & (cycles["area_ha"] * cycles["yield_kg_ha"]).notna()).to_numpy()
    tables = []
    for crop in sorted(current):
        rows = counted & (cycles["crop"] == crop).to_numpy()
        area_ha, weighed_kg = cycles[["area_ha", "weighed_kg"]].to_numpy()[rows].T[..., None]
        remainder_kg = np.maximum(outlook.yield_draws_kg_ha[rows] * area_ha - weighed_kg, 0) * packout_share(
            known, crop
        )
        harvest_weeks = monday(outlook.harvest_draws[rows])
        cut = delivered[delivered["crop"] == crop].set_index("week")["observed_kg"].reindex(weeks, fill_value=0.0)
        draws = cut.to_numpy()[:, None] + [(remainder_kg * (harvest_weeks == week)).sum(axis=0) for week in weeks]
        middle, (low, high) = draws.mean(axis=1), np.quantile(draws, RANGE_QUANTILES, axis=1)
        owed = contracted[crop].to_numpy() if crop in contracted else np.zeros(week_count)
        chance = np.where(weeks + 6 < _open_from(outlook, crop), (draws < owed[:, None] - 0.5).mean(axis=1), np.nan)
        figures = [*np.round([middle, np.minimum(low, middle), np.maximum(high, middle)]), owed, chance.round(2)]
        tables.append(pd.DataFrame(dict(zip(SUPPLY_COLUMNS, [dates_of(weeks), crop, *figures], strict=True))))
    empty = pd.DataFrame(columns=SUPPLY_COLUMNS, dtype=float).astype({"week_start": "datetime64[s]", "crop": "str"})
    return pd.concat(tables or [empty]).sort_values(["week_start", "crop"], ignore_index=True)


def deliveries(known: Known) -> pd.DataFrame:
    """Saleable kilograms that were weighed, by `crop` and `week`. A yield given per hectare counts at its harvest."""
    cycles, operations = known.cycles, known.records.operations
    cuts = operations[operations["operation"].isin(CUTS)]
    cuts = cuts.assign(crop=cuts["cycle"].map(cycles.set_index("cycle")["crop"]))
    rest_kg = (cycles["yield_kg_ha"] * cycles["area_ha"] - cycles["weighed_kg"]).clip(lower=0)
    rest = cycles.assign(date=cycles["harvest"], quantity_kg=rest_kg)[cycles["outcome"] != "abandoned"]
    weights = pd.concat([part[["crop", "date", "quantity_kg"]] for part in (cuts, rest)]).dropna()
    weights = weights.assign(week=monday(day_numbers(weights["date"])).astype(int))
    weekly = weights.groupby(["crop", "week"], as_index=False)["quantity_kg"].sum()
    rates = {crop: packout_share(known, crop) for crop in weekly["crop"].unique()}
    return weekly.assign(observed_kg=weekly["quantity_kg"] * weekly["crop"].map(rates).astype(float))


def contracted_kg(known: Known, weeks: np.ndarray) -> pd.DataFrame:
    """Week × crop. A contract with an end date is a standing order for every week until then."""
    contracts = known.records.contracts
    first = monday(day_numbers(contracts["week_start"]))[:, None]
    running = (first <= weeks) & (weeks <= np.fmax(first, day_numbers(contracts[["until"]])))
    amounts = pd.DataFrame(running * contracts[["quantity_kg"]].to_numpy(), contracts["crop"], weeks)
    return amounts.groupby("crop").sum().T


def packout_share(known: Known, crop: str) -> float:
    return float(known.records.crops.set_index("crop")["packout_pct"].fillna(100)[crop] / 100)


def _open_from(outlook: Outlook, crop: str) -> float:
    """The first day on which a sowing that is neither recorded nor planned could be harvested."""
    known, today = outlook.known, day_number(outlook.known.as_of)
    past = known.finished(crop).dropna(subset=["sown", "harvest"])
    plans = np.sort(day_numbers(outlook.cycles["planned_sowing"][outlook.cycles["crop"] == crop].dropna()))
    # A series of plans that runs on from today without a break is taken to be all the sowing up to its end.
    last_sowing = today
    for plan in plans:
        last_sowing = max(last_sowing, plan) if plan - last_sowing <= _PLAN_BREAK_DAYS else last_sowing
    sown, lengths = day_numbers(past["sown"]), (past["harvest"] - past["sown"]).dt.days.to_numpy()
    in_season = np.abs((sown - last_sowing + 182.6) % 365.25 - 182.6) <= 30
    lengths = lengths[in_season] if in_season.sum() >= 5 else lengths
    typed_days = known.records.crops.set_index("crop")["expected_days"].fillna(0)[crop]
    return last_sowing + 1 + (np.quantile(lengths, 0.1) if len(lengths) else 0.85 * typed_days)
