"""Dates as day numbers: days since 1970-01-01, which arrays can add and compare."""

import numpy as np
import pandas as pd

# The years that a date may have, as docs/files.md promises.
FIRST_YEAR = 1900
LAST_YEAR = 2200
# Three years. A judgement: a longer cycle is more likely a mistyped year than a crop.
MAX_CYCLE_DAYS = 1100
# The Gregorian calendar's mean year: 97 leap days in 400 years.
DAYS_IN_YEAR = 365.2425
YEAR_OF_DAY_ZERO = 1970
# 1970-01-01 was a Thursday, and Monday is 0.
_WEEKDAY_OF_DAY_ZERO = 3
_LAST_DAY_OF_YEAR = 364
_ONE_DAY = np.timedelta64(24 * 60 * 60, "s")


def day_numbers(dates: pd.Series | pd.DataFrame) -> np.ndarray:
    """Dates as day numbers, in floats of the same shape, NaN where unknown."""
    return (dates.to_numpy("datetime64[D]") - np.datetime64(0, "D")) / np.timedelta64(1, "D")


def day_number(date: pd.Timestamp) -> int:
    """One date as a day number."""
    return int(np.datetime64(date, "D").astype(int))


def dates_of(days: np.ndarray) -> np.ndarray:
    """Day numbers as dates, to the nearest day. NaN becomes NaT."""
    return (np.round(days) * _ONE_DAY + np.datetime64(0, "s")).astype("datetime64[s]")


def day_of_year(days: np.ndarray) -> np.ndarray:
    """Each day's place in the mean year, from 0 to 364. It can be a day off the calendar's."""
    return np.minimum(days % DAYS_IN_YEAR, _LAST_DAY_OF_YEAR).astype(int)


def monday(days: np.ndarray) -> np.ndarray:
    """The day number of the Monday that starts each day's week."""
    return days - (days + _WEEKDAY_OF_DAY_ZERO) % 7


def days_apart_in_year(days: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    """How much later in the year each day is than the other, whatever their years: within half a year either way."""
    return (days - others + DAYS_IN_YEAR / 2) % DAYS_IN_YEAR - DAYS_IN_YEAR / 2
