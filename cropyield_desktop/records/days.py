"""Dates as day numbers: days since 1970-01-01, which arrays can add and compare."""

import numpy as np
import pandas as pd

DAYS_IN_YEAR = 365.2425


def day_numbers(dates: pd.Series | pd.DataFrame) -> np.ndarray:
    """Dates as day numbers, NaN where unknown."""
    return (dates.to_numpy("datetime64[D]") - np.datetime64(0, "D")) / np.timedelta64(1, "D")


def day_number(date: pd.Timestamp) -> int:
    return int(np.datetime64(date, "D").astype(int))


def dates_of(days: np.ndarray) -> np.ndarray:
    return (np.round(days) * np.timedelta64(86400, "s") + np.datetime64(0, "s")).astype("datetime64[s]")


def day_of_year(days: np.ndarray) -> np.ndarray:
    return np.minimum(days % DAYS_IN_YEAR, 364).astype(int)


def monday(days: np.ndarray) -> np.ndarray:
    # Day 0 was a Thursday.
    return days - (days + 3) % 7
