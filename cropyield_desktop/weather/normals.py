"""Normals: a station's usual weather for each day of the year."""

import numpy as np

# The length of a month, centred on the day: by judgement, long enough to smooth a single year's weather.
_WINDOW_DAYS = 31
# `day_of_year` counts a leap year's extra day with the last.
_DAYS_OF_YEAR = 365


def daily_normals(values: np.ndarray, days_of_year: np.ndarray) -> np.ndarray:
    """Station × day of the year × variable: the mean of `values`, station × day × variable, around each day.

    Where a station has nothing for that time of year, it takes the mean of all stations. Where none has, that mean is
    interpolated between the nearest seasons.
    """
    measured = ~np.isnan(values)
    sums = _sums_around_each_day(np.where(measured, values, 0.0), days_of_year)
    counts = _sums_around_each_day(measured, days_of_year)
    with np.errstate(invalid="ignore"):
        of_station = sums / counts
        of_all_stations = sums.sum(axis=0) / counts.sum(axis=0)
    return np.where(counts > 0, of_station, _with_missing_seasons(of_all_stations))


def _sums_around_each_day(values: np.ndarray, days_of_year: np.ndarray) -> np.ndarray:
    """Station × day of the year × variable: the sum, over all years, of the window around each day."""
    order = np.argsort(days_of_year, kind="stable")
    days_present, starts = np.unique(days_of_year[order], return_index=True)
    sums_by_day = np.add.reduceat(values[:, order], starts, axis=1, dtype=float)

    year = np.arange(_DAYS_OF_YEAR)
    days_apart = np.abs(year[:, None] - year)
    days_apart = np.minimum(days_apart, _DAYS_OF_YEAR - days_apart)
    in_window = (days_apart <= _WINDOW_DAYS // 2).astype(float)
    return in_window[:, days_present] @ sums_by_day


def _with_missing_seasons(normals: np.ndarray) -> np.ndarray:
    """Day of the year × variable, with each NaN interpolated around the year."""
    year = np.arange(_DAYS_OF_YEAR)
    complete = normals.copy()
    for variable, by_day in enumerate(normals.T):
        present = np.flatnonzero(~np.isnan(by_day))
        complete[:, variable] = np.interp(year, present, by_day[present], period=_DAYS_OF_YEAR)
    return complete
