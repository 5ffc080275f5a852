"""What a series' earlier yields say of the next: its level, and the columns that sum its history up.

The level is its earlier yields, smoothed and carried forward along the crop's trend. Arrays named `past_kg_ha` are
series × the `MEMORY_YEARS` before the forecast, oldest first, with NaN for a year that has no yield.

The constants are judgements. The second paper has no level, and no record shows how they were chosen.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.samples.panel import MEMORY_YEARS, Panel, mean_of_known

# The share by which a yield usually misses its level. A short series is taken to be like that.
USUAL_VOLATILITY = 0.15

# Each yield weighs this share of the next known one. The last five then make three quarters of the level.
_LEVEL_FADE = 0.75
# One smoothing on either side of the level's, so that a model can lean to whichever suits the crop.
_QUICK_FADE = 0.45
_SLOW_FADE = 0.92
# A spread takes more years to tell than a mean.
_VOLATILITY_FADE = 0.9
# The plain average that is shown beside every model is of this many yields.
_RECENT_YIELDS = 5
# How last year went is judged against the mean of itself and the five before.
_LAST_YEAR_WINDOW = 6
# A few years show little of a trend, so it is drawn toward zero. Ten years in a row have about this sum of squared
# distances from their middle, and get half of their trend.
_HALF_TRUSTED_SPREAD = 80
# A share of the yield each year. A faster rise or fall is taken for an accident of the record.
_MAX_GROWTH = 0.04
# Trends do not all last, so only this share is carried forward.
_GROWTH_CARRIED = 0.85
# A line through two points says nothing of a trend.
_MIN_TREND_YEARS = 3
# The level divides other figures, so it stays above zero even after years of failure.
_MIN_LEVEL_SHARE_OF_CROP = 0.02
_MIN_LEVEL_KG_HA = 1e-3
# Departures from the level are cut off at nothing and at three times the level, so one wild year cannot dominate.
_RATIO_LIMITS = (-1, 2)
# Past this, the length of a record would only stand in for the date.
_MAX_YEARS_COUNTED = 10
# Keeps a division by zero from giving infinity.
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class History:
    """The earlier yields of some series, summed up for one year."""

    past_kg_ha: np.ndarray
    level_kg_ha: np.ndarray
    """For each series. NaN only if its crop has no earlier yield in any region."""
    level_weights: np.ndarray
    """Series × earlier year: its weight in the level."""
    volatility: np.ndarray
    """For each series, the share by which its yields usually miss the level."""
    columns: dict[str, np.ndarray]
    """For `Samples.table`."""


def series_history(panel: Panel, rows: np.ndarray, now: int) -> History:
    """The history of the series at these positions, before the year at position `now`."""
    all_past_kg_ha = panel.yields_kg_ha[:, now - MEMORY_YEARS : now]
    context = _crop_context(all_past_kg_ha, panel.series).iloc[rows]
    past_kg_ha = panel.yields_kg_ha[rows, now - MEMORY_YEARS : now]
    past = _Past(past_kg_ha, crop_kg_ha=context["crop_kg_ha"].to_numpy(), growth=context["growth"].to_numpy())
    level_kg_ha = past.level_kg_ha()
    trend_kg_ha = past.trend_kg_ha()
    volatility = past.volatility(level_kg_ha)
    columns = {"level_kg_ha": level_kg_ha, "recent_mean_kg_ha": past.recent_mean_kg_ha(), "trend_kg_ha": trend_kg_ha}
    estimates_kg_ha = past.other_estimates_kg_ha() | {"trend": trend_kg_ha, "crop": past.crop_kg_ha}
    for name, estimate_kg_ha in estimates_kg_ha.items():
        columns[f"{name}_ratio"] = np.nan_to_num(estimate_kg_ha / level_kg_ha - 1).clip(*_RATIO_LIMITS)
    columns |= {
        "volatility": volatility,
        "years_known": np.minimum(past.known.sum(axis=1), _MAX_YEARS_COUNTED).astype(float),
        "years_since": np.where(past.known, past.years_ago, MEMORY_YEARS).min(axis=1).astype(float),
        "region_last_year": context["region_last_year"].to_numpy(),
        "crop_last_year": context["crop_last_year"].to_numpy(),
    }
    return History(
        past_kg_ha=past_kg_ha,
        level_kg_ha=level_kg_ha,
        level_weights=past.level_weights,
        volatility=volatility,
        columns=columns,
    )


class _Past:
    """Some series' earlier yields. Each method gives a value for each series."""

    def __init__(self, past_kg_ha: np.ndarray, crop_kg_ha: np.ndarray, growth: np.ndarray) -> None:
        self.past_kg_ha = past_kg_ha
        self.crop_kg_ha = crop_kg_ha
        self.known = ~np.isnan(past_kg_ha)
        self.years_ago = np.arange(MEMORY_YEARS, 0, -1)
        # 1 for the latest known yield, 2 for the one before, and so on. Weights go by this, so a gap costs none.
        self.recency = self.known[:, ::-1].cumsum(axis=1)[:, ::-1]
        self.level_weights = self.known * _LEVEL_FADE**self.recency
        # Yields grow by about the same amount each year, not by the same share.
        yearly_gain_kg_ha = _GROWTH_CARRIED * growth * mean_of_known(past_kg_ha, axis=1)
        self.carried_forward_kg_ha = past_kg_ha + yearly_gain_kg_ha[:, None] * self.years_ago

    def level_kg_ha(self) -> np.ndarray:
        """The yields carried forward along the crop's trend, and smoothed."""
        lowest_kg_ha = np.maximum(_MIN_LEVEL_SHARE_OF_CROP * self.crop_kg_ha, _MIN_LEVEL_KG_HA)
        return np.maximum(self._mean(self.carried_forward_kg_ha, self.level_weights), lowest_kg_ha)

    def recent_mean_kg_ha(self) -> np.ndarray:
        """The plain mean of the latest yields, as they were."""
        return self._mean(self.past_kg_ha, self.recency <= _RECENT_YIELDS)

    def trend_kg_ha(self) -> np.ndarray:
        """The series' own least-squares line at the forecast's year, or its mean where it is too short for a line."""
        years = np.where(self.known, -self.years_ago, np.nan)
        middle_year = mean_of_known(years, axis=1)
        from_middle = years - middle_year[:, None]
        spread = np.maximum(np.nansum(from_middle**2, axis=1), _TINY)
        slope_kg_ha = np.nansum(from_middle * self.past_kg_ha, axis=1) / spread
        long_enough = self.known.sum(axis=1) >= _MIN_TREND_YEARS
        gain_since_middle_kg_ha = np.where(long_enough, -slope_kg_ha * middle_year, 0)
        return np.maximum(self._mean(self.past_kg_ha, self.known) + gain_since_middle_kg_ha, 0)

    def other_estimates_kg_ha(self) -> dict[str, np.ndarray]:
        """By name, other ways to tell the next yield from those carried forward."""
        carried_kg_ha = self.carried_forward_kg_ha
        recent_kg_ha = pd.DataFrame(np.where(self.recency <= _RECENT_YIELDS, carried_kg_ha, np.nan))
        return {
            "last": self._mean(carried_kg_ha, self.recency == 1),
            "quick": self._mean(carried_kg_ha, _QUICK_FADE**self.recency),
            "slow": self._mean(carried_kg_ha, _SLOW_FADE**self.recency),
            "median": recent_kg_ha.median(axis=1).to_numpy(),
            "best": recent_kg_ha.max(axis=1).to_numpy(),
            "worst": recent_kg_ha.min(axis=1).to_numpy(),
        }

    def volatility(self, level_kg_ha: np.ndarray) -> np.ndarray:
        """The root mean square of the shares by which yields missed the level, with one usual year counted in."""
        misses = (self.carried_forward_kg_ha / level_kg_ha[:, None] - 1).clip(-1, 1)
        weights = _VOLATILITY_FADE**self.recency
        sum_of_squares = np.nansum(misses**2 * weights, axis=1)
        # The level was fitted to these same yields, which uses one of them up.
        years_of_evidence = np.maximum((self.known * weights).sum(axis=1) - 1, 0)
        return np.sqrt((sum_of_squares + USUAL_VOLATILITY**2) / (years_of_evidence + 1))

    def _mean(self, values_kg_ha: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A weighted mean over the years. A series with no yield gets its crop's."""
        mean_kg_ha = mean_of_known(values_kg_ha, axis=1, weights=weights)
        return np.where(np.isnan(mean_kg_ha), self.crop_kg_ha, mean_kg_ha)


def _crop_context(past_kg_ha: np.ndarray, series: pd.DataFrame) -> pd.DataFrame:
    """For each of the panel's series, what the others say of its crop and its region."""
    crops = series["crop"].to_numpy()
    fading = _LEVEL_FADE ** np.arange(MEMORY_YEARS)[::-1]
    smoothed_kg_ha = mean_of_known(past_kg_ha, axis=1, weights=fading)
    last_kg_ha = past_kg_ha[:, -1]
    lately_kg_ha = mean_of_known(past_kg_ha[:, -_LAST_YEAR_WINDOW:], axis=1)
    return pd.DataFrame(
        {
            "crop_kg_ha": pd.Series(smoothed_kg_ha).groupby(crops).transform("mean"),
            "growth": _crop_growth(past_kg_ha, crops),
            "crop_last_year": _crop_last_year(last_kg_ha, lately_kg_ha, crops),
            "region_last_year": _region_last_year(last_kg_ha, lately_kg_ha, series["place"]),
        }
    )


def _crop_growth(past_kg_ha: np.ndarray, crops: np.ndarray) -> pd.Series:
    """For each series, its crop's trend: one least-squares slope for all regions, as a share of each one's mean."""
    years = np.where(np.isnan(past_kg_ha), np.nan, np.arange(MEMORY_YEARS))
    from_middle = years - mean_of_known(years, axis=1)[:, None]
    spread = np.nansum(from_middle**2, axis=1)
    rise = _sum_over_crop(np.nansum(from_middle * past_kg_ha, axis=1), crops)
    base = _sum_over_crop(spread * mean_of_known(past_kg_ha, axis=1), crops)
    widest_spread = pd.Series(spread).groupby(crops).transform("max")
    growth = rise / base * widest_spread / (widest_spread + _HALF_TRUSTED_SPREAD)
    return growth.fillna(0).clip(-_MAX_GROWTH, _MAX_GROWTH)


def _crop_last_year(last_kg_ha: np.ndarray, lately_kg_ha: np.ndarray, crops: np.ndarray) -> pd.Series:
    """For each series, the share by which its crop did better last year than lately, over all regions that grew it."""
    comparable_kg_ha = np.where(np.isnan(last_kg_ha), 0, lately_kg_ha)
    return (_sum_over_crop(last_kg_ha, crops) / _sum_over_crop(comparable_kg_ha, crops)).fillna(1) - 1


def _region_last_year(last_kg_ha: np.ndarray, lately_kg_ha: np.ndarray, places: pd.Series) -> np.ndarray:
    """For each series, the mean share by which its region's other crops did better last year than lately."""
    gains = last_kg_ha / np.maximum(lately_kg_ha, _TINY) - 1
    known = ~np.isnan(gains)
    own_gain = np.nan_to_num(gains).clip(-1, 1)
    sum_of_others = np.bincount(places, own_gain)[places] - own_gain
    count_of_others = np.bincount(places, known)[places] - known
    # One more crop, of no gain, draws the mean toward zero where there are few.
    return sum_of_others / (count_of_others + 1)


def _sum_over_crop(values: np.ndarray, crops: np.ndarray) -> pd.Series:
    """For each series, the sum of the known values of all series of its crop."""
    return pd.Series(values).groupby(crops).transform("sum")
