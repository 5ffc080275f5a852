"""Crops that are grown once a year. They are harvested by the calendar as much as by warmth."""

import numpy as np

from cropyield_desktop.records.days import DAYS_IN_YEAR, day_numbers, days_apart_in_year
from cropyield_desktop.records.known import Known

# The numbers in this file are judgements.
# This share of the sowings is this near to the usual one, which leaves room for sites far north and south.
_SHARE_IN_WINDOW = 0.8
SOWING_WINDOW_DAYS = 75
# A quicker crop is sown again within the year, or could be.
_SHORTEST_SEASON_DAYS = 75
# A crop that takes this long is yearly from its first season. Others must show it by a second.
HALF_YEAR_DAYS = 183


def usual_yearly_sowing(known: Known, crop: str, usual_days: float) -> float | None:
    """A day number at the time of year at which the crop is sown. None for a crop that is not yearly."""
    cycles = known.cycles[known.cycles["crop"] == crop]
    sown = day_numbers(cycles["sown"].fillna(cycles["planned_sowing"]).dropna())
    if not len(sown) or not usual_days >= _SHORTEST_SEASON_DAYS:
        return None
    angles = 2 * np.pi * sown / DAYS_IN_YEAR
    mean_day = np.arctan2(np.sin(angles).mean(), np.cos(angles).mean()) / (2 * np.pi) * DAYS_IN_YEAR
    usual_day = mean_day + np.median(days_apart_in_year(sown, mean_day))
    in_one_window = np.mean(np.abs(days_apart_in_year(sown, usual_day)) <= SOWING_WINDOW_DAYS) >= _SHARE_IN_WINDOW
    has_second_season = np.ptp(sown) > DAYS_IN_YEAR / 2
    return float(usual_day) if in_one_window and (has_second_season or usual_days >= HALF_YEAR_DAYS) else None
