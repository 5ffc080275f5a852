"""Rain that is not given reading by reading: as a running total, or counted in a later reading.

The series are of one sheet, in order of station and time.
"""

import pandas as pd

# A judgement of how much shows that a gauge counts on, and does not start afresh with each reading.
_MIN_STEADY_READINGS = 6


def spread_back(rain_mm: pd.Series, is_counted_later: pd.Series, stations: pd.Series) -> pd.Series:
    """A reading that covers earlier ones is shared evenly among them, so that none is filled in as a gap.

    Those at the very end get 0, since the next file has their rain.
    """
    continues = is_counted_later.shift(fill_value=False) & (stations == stations.shift())
    spans = (~continues).cumsum()
    totals_mm = rain_mm.mask(is_counted_later, 0.0).groupby(spans).transform("last", skipna=False)
    return totals_mm / spans.groupby(spans).transform("size")


def looks_like_running_total(rain_mm: pd.Series, moments: pd.Series) -> bool:
    """Whether it rises and then stays up, and falls only as a day begins, or at one other hour."""
    rain_mm = rain_mm.dropna()
    moments = moments[rain_mm.index]
    days = moments.dt.normalize()
    # The reading at midnight may still belong to the day before.
    changes_mm = rain_mm.diff().mask(days != days.shift(2))
    steady_count = ((changes_mm == 0) & (rain_mm > 0)).sum()
    hours_of_falls = moments[changes_mm < 0].dt.hour
    return bool((changes_mm > 0).any() and steady_count >= _MIN_STEADY_READINGS and hours_of_falls.nunique() <= 1)


def from_running_total(total_mm: pd.Series, stations: pd.Series) -> pd.Series:
    """What each reading added. After a reset, that is all that it shows. Nothing says so of a station's first."""
    added_mm = total_mm - total_mm.groupby(stations).ffill().groupby(stations).shift()
    return added_mm.mask(added_mm < 0, total_mm).mask(total_mm == 0, 0.0)
