"""Crops that are grown once a year. They are harvested by the calendar as much as by warmth."""

import numpy as np

from cropyield_desktop.records.days import DAYS_IN_YEAR, day_numbers, days_apart_in_year
from cropyield_desktop.records.known import Known

# The numbers in this file are judgements.
# Every sowing is this near to the usual one, which leaves room for sites far north and south.
SOWING_WINDOW_DAYS = 75
# A quicker crop is sown again within the year, or could be.
_SHORTEST_SEASON_DAYS = 75
# A crop that takes this long is yearly from its first season. Others must show it by a second.
HALF_YEAR_DAYS = 183


def usual_yearly_sowing(known: Known, crop: str, usual_days: float) -> float | None:
    """A day number at the time of year at which the crop is always sown. None for a crop that is not yearly."""
    cycles = known.cycles[known.cycles["crop"] == crop]
    sown = day_numbers(cycles["sown"].fillna(cycles["planned_sowing"]).dropna())
    if not len(sown) or not usual_days >= _SHORTEST_SEASON_DAYS:
        return None
    usual_day = sown[0] + np.median(days_apart_in_year(sown, sown[0]))
    in_one_window = np.abs(days_apart_in_year(sown, usual_day)).max() <= SOWING_WINDOW_DAYS
    has_second_season = np.ptp(sown) > DAYS_IN_YEAR / 2
    return float(usual_day) if in_one_window and (has_second_season or usual_days >= HALF_YEAR_DAYS) else None
