"""The chance of a shortfall against the contracts. It is blank from the first week that a new sowing could reach."""

import numpy as np

from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.records.days import day_number, day_numbers, days_apart_in_year
from cropyield_desktop.records.known import Known

# Supply is stated in whole kilograms, so less than half of one is no shortfall.
_TOLERANCE_KG = 0.5

# The numbers below are judgements.
# Plans that follow each other within this many days are taken to be all the sowing up to the last of them.
_MAX_DAYS_BETWEEN_PLANS = 14
# A quick crop is one that only this share of past cycles beat. Without any, it takes this share of the typed duration.
_QUICK_QUANTILE = 0.1
_QUICK_SHARE_OF_TYPED = 0.85
# For a crop of which nothing is known. Even sprouts take a week, so no sowing can fill the present one.
_QUICKEST_CROP_DAYS = 7
# And for one of which it is only known that it is picked.
_QUICKEST_PICKED_CROP_DAYS = 30
# Cycles that were sown within a month of the same time of year tell best, if there are enough of them.
_SAME_SEASON_DAYS = 30
_MIN_SAME_SEASON_CYCLES = 5


def shortfall_chances(
    outlook: Outlook, crop: str, mondays: np.ndarray, supply_draws_kg: np.ndarray, contracted_kg: np.ndarray
) -> np.ndarray:
    """For each week, the share of the draws, week × joint draw, that fall short. NaN where a new sowing could help."""
    falls_short = supply_draws_kg < contracted_kg[:, None] - _TOLERANCE_KG
    sundays = mondays + 6
    beyond_help = sundays < _first_day_a_new_sowing_could_reach(outlook, crop)
    return np.where(beyond_help, falls_short.mean(axis=1), np.nan)


def _first_day_a_new_sowing_could_reach(outlook: Outlook, crop: str) -> float:
    """The first day on which a sowing that is neither recorded nor planned could be cut."""
    planned_until = _end_of_planned_sowing(outlook, crop)
    return planned_until + 1 + _quick_season_days(outlook.known, crop, planned_until)


def _end_of_planned_sowing(outlook: Outlook, crop: str) -> float:
    """The day of the last in a series of plans that runs on from today without a break. Today, if there is none."""
    cycles = outlook.cycles[outlook.cycles["crop"] == crop]
    end = day_number(outlook.known.as_of)
    for planned_sowing in np.sort(day_numbers(cycles["planned_sowing"].dropna())):
        if planned_sowing - end <= _MAX_DAYS_BETWEEN_PLANS:
            end = max(end, planned_sowing)
    return end


def _quick_season_days(known: Known, crop: str, sowing_day: float) -> float:
    """The days from sowing to the first cut of a quick crop that is sown at this time of year."""
    cycles = known.cycles[known.cycles["crop"] == crop]
    past = cycles.dropna(subset=["sown", "harvest"])
    if past.empty:
        typed_days = known.records.crops.set_index("crop")["expected_days"][crop]
        if np.isfinite(typed_days):
            return _QUICK_SHARE_OF_TYPED * typed_days
        past = cycles.dropna(subset=["sown", "first_cut"])
    if past.empty:
        return _QUICKEST_PICKED_CROP_DAYS if cycles["first_cut"].notna().any() else _QUICKEST_CROP_DAYS
    lengths_days = (past["first_cut"] - past["sown"]).dt.days.to_numpy()
    same_season = np.abs(days_apart_in_year(day_numbers(past["sown"]), sowing_day)) <= _SAME_SEASON_DAYS
    if same_season.sum() >= _MIN_SAME_SEASON_CYCLES:
        lengths_days = lengths_days[same_season]
    return float(np.quantile(lengths_days, _QUICK_QUANTILE))
