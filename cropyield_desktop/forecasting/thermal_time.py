"""Thermal time: the warmth that a crop has had, between a base and a ceiling that are fitted to the crop."""

from dataclasses import dataclass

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


class PlainClock:
    """A clock that takes no notice of warmth: its time is the day number."""

    def time_at(self, series: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The days, in the shape that they make with the series."""
        return np.broadcast_arrays(series, days)[1]

    def day_at(self, series: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The times, in the shape that they make with the series."""
        return np.broadcast_arrays(series, times)[1]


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

    def time_at(self, series: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The thermal time at the start of each day, in its series."""
        positions = series * self._day_count + days - self._first_day
        return np.interp(positions, self._positions, self._times)

    def day_at(self, series: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The day number of each thermal time, with its fraction, but none outside its series."""
        positions = np.interp(times, self._times, self._positions)
        days_into_series = positions - series * self._day_count
        return self._first_day + days_into_series.clip(0, self._day_count - 1)


Clock = PlainClock | ThermalClock


@dataclass(frozen=True)
class DegreeDays:
    """Time that runs with the mean temperature above a base, up to a ceiling. The defaults suit most crops fairly."""

    base_c: float = 4
    ceiling_c: float = 28

    def daily_rates(self, daily: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
        """Series × day, from series × day × variable: the degree-days that each day adds."""
        temperature_c = daily[..., variables.index("temperature_c")]
        return np.maximum(np.minimum(temperature_c, self.ceiling_c) - self.base_c, _MIN_DAILY_C)


def fit_degree_days(past: Seasons) -> DegreeDays:
    """The base and ceiling by which past cycles kept time most alike. Their last boundary is the first cut."""
    many_per_plot = len(past.cycles) >= _MIN_CYCLES_PER_PLOT * past.cycles["plot"].nunique()
    peer_groups, _names = pd.factorize(past.cycles["plot" if many_per_plot else "station"])
    candidates = [DegreeDays(base_c, ceiling_c) for base_c in _BASES_C for ceiling_c in _CEILINGS_C]
    best = sorted(candidates, key=lambda scale: _misfit(past, scale, peer_groups))[:_SCALES_AVERAGED]
    return DegreeDays(
        base_c=float(np.mean([scale.base_c for scale in best])),
        ceiling_c=float(np.mean([scale.ceiling_c for scale in best])),
    )


def _misfit(past: Seasons, scale: DegreeDays, peer_groups: np.ndarray) -> float:
    """How far cycles stray from their peers' usual thermal times. It is in days, so that scales can be compared."""
    totals = RunningTotals(scale.daily_rates(past.daily, past.variables), past.series)
    sown, later = np.hsplit(past.bounds - past.first_day, [1])
    since_sowing = totals.sums(sown, later)
    rate_just_before = totals.means(np.maximum(later - _RATE_DAYS, sown), later)
    sums = np.column_stack([np.bincount(peer_groups, times) for times in since_sowing.T])
    usual = sums / np.bincount(peer_groups)[:, None]
    errors_days = (since_sowing - usual[peer_groups]) / rate_just_before
    # Every operation after the sowing is evidence of the scale, and the first cut alone leaves it in doubt.
    return float(np.log((errors_days**2).mean(axis=0) + _TINY).sum())
