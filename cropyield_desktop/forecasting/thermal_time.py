"""Thermal time: the warmth that a crop has had, between a base and a ceiling that are fitted to the crop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.samples.cycles import Seasons
from cropyield_desktop.samples.phase_weather import RunningTotals

# The numbers in this file are judgements.
# The bases and ceilings that are tried, to cover hardy and tender crops alike.
_BASES_C = (-10, -4, 0, 2, 4, 6, 8, 10)
_CEILINGS_C = (22, 24, 26, 28, 30, 34)
# Neighbouring scales fit almost alike, so the middle of the best few is steadier than the very best.
_SCALES_AVERAGED = 5
# Even a cold day adds something, so that every thermal time falls on one day.
_MIN_DAILY_C = 1.0
# The days before an operation whose warmth says how many days an error in thermal time is worth.
_RATE_DAYS = 10
# With this many cycles to a plot, each is compared with its own plot's. With fewer, with its station's.
_MIN_CYCLES_PER_PLOT = 8
# Keeps the logarithm finite for an operation that always comes on the same day.
_TINY = 1e-6


@dataclass(frozen=True)
class PlainDays:
    """Time that takes no notice of warmth, which suits crops that are harvested by the calendar."""

    def daily_rates(self, daily: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
        """Series × day, from series × day × variable: 1 for every day."""
        return np.ones(daily.shape[:-1])


@dataclass(frozen=True)
class DegreeDays:
    """Time that runs with the mean temperature above a base, up to a ceiling."""

    base_c: float
    ceiling_c: float

    def daily_rates(self, daily: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
        """Series × day, from series × day × variable: the degree-days that each day adds."""
        temperature_c = daily[..., variables.index("temperature_c")]
        return np.maximum(np.minimum(temperature_c, self.ceiling_c) - self.base_c, _MIN_DAILY_C)


ThermalScale = PlainDays | DegreeDays


class PastTimes(NamedTuple):
    """When past cycles reached their boundaries. Each array is cycle × boundary."""

    since_sowing: np.ndarray
    """In thermal time."""
    daily_rate: np.ndarray
    """The thermal time that a day added, just before the boundary."""


class ThermalClock:
    """Turns days into thermal times and back, along several series of daily weather.

    Only the difference between two times of one series has a meaning. The arguments of a method broadcast together.
    """

    def __init__(self, daily_rates: np.ndarray, first_day: int) -> None:
        """`daily_rates` is series × day, from the day number `first_day`."""
        self._first_day = first_day
        self._day_count = daily_rates.shape[1]
        # One running total through all series in turn rises throughout, so one interpolation serves them all.
        self._times = np.append(0, daily_rates.cumsum())
        self._positions = np.arange(len(self._times), dtype=float)

    def time_at(self, series: np.ndarray, days: np.ndarray | float) -> np.ndarray:
        """The thermal time at the start of each day, in its series."""
        positions = series * self._day_count + days - self._first_day
        return np.interp(positions, self._positions, self._times)

    def day_at(self, series: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The day number nearest to each thermal time, but none outside its series."""
        positions = np.round(np.interp(times, self._times, self._positions))
        days_into_series = positions - series * self._day_count
        return self._first_day + days_into_series.clip(0, self._day_count - 1)


def fit_thermal_scale(past: Seasons) -> ThermalScale:
    """The base and ceiling by which past cycles kept time most alike, or plain days if those do better."""
    if "temperature_c" not in past.variables:
        return PlainDays()
    many_per_plot = len(past.cycles) >= _MIN_CYCLES_PER_PLOT * past.cycles["plot"].nunique()
    peer_groups, _names = pd.factorize(past.cycles["plot" if many_per_plot else "station"])

    candidates: list[ThermalScale] = [PlainDays()]
    candidates += [DegreeDays(base_c, ceiling_c) for base_c in _BASES_C for ceiling_c in _CEILINGS_C]
    ranked = sorted(candidates, key=lambda scale: _misfit(past_times(past, scale), peer_groups))
    if isinstance(ranked[0], PlainDays):
        return ranked[0]
    best = [scale for scale in ranked[:_SCALES_AVERAGED] if isinstance(scale, DegreeDays)]
    return DegreeDays(
        base_c=float(np.mean([scale.base_c for scale in best])),
        ceiling_c=float(np.mean([scale.ceiling_c for scale in best])),
    )


def past_times(past: Seasons, scale: ThermalScale) -> PastTimes:
    """When each of these cycles reached each boundary, on that scale."""
    totals = RunningTotals(scale.daily_rates(past.daily, past.variables), past.series)
    boundaries = past.bounds - past.first_day
    sown = boundaries[:, :1]
    return PastTimes(
        since_sowing=totals.sums(sown, boundaries),
        daily_rate=totals.means(np.maximum(boundaries - _RATE_DAYS, sown), boundaries),
    )


def _misfit(times: PastTimes, peer_groups: np.ndarray) -> float:
    """How far cycles stray from their peers' usual thermal times. It is in days, so that scales can be compared."""
    usual = pd.DataFrame(times.since_sowing).groupby(peer_groups).transform("mean").to_numpy()
    errors_days = (times.since_sowing - usual) / times.daily_rate
    # Every operation after the sowing is evidence of the scale, and the harvest alone leaves it in doubt.
    mean_squares = (errors_days[:, 1:] ** 2).mean(axis=0)
    return float(np.log(mean_squares + _TINY).sum())
