"""A crop's pace: when each cycle will first be cut, and how sure that is.

The rules are weighed, and the range is set, by their errors forward in time. A long season strays by more days than a
short one, though not in proportion, so an error is stated in days over the square root of the season's.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.pace_history import PaceHistory
from cropyield_desktop.forecasting.timing_rules import FittedRules, TimedCycles
from cropyield_desktop.samples.cycles import Seasons
from cropyield_desktop.training.draws import Sharing
from cropyield_desktop.training.evidence import (
    mean_by_probability,
    mixes,
    recency_weights,
    toward_prior,
    weighted_quantiles,
)
from cropyield_desktop.training.ranges import RANGE_QUANTILES, RANGE_SHARE

# The numbers in this file are judgements.
# The range that the cycles' ages suggest counts for half at this many independent errors.
_PRIOR_ERROR_COUNT = 3
# The crew's lag is the mean error of the latest first cuts. Their weight fades in this many days, and the lag of
# fewer than about this many cuts is doubted.
_LAG_MEMORY_DAYS = 14
_LAG_PRIOR_CUTS = 1
# How much of a lag is left after this many days is learnt. From there it fades in so many more.
_LAG_LEAD_DAYS = 14
_LAG_FADES_DAYS = 60
# That share is believed by half when it rests on this many independent errors.
_LAG_PRIOR_ERRORS = 10
# Cycles that are due this close in time are early or late together.
_SHARING_DAYS = 14
# Keeps the logarithms finite, for a rule with no weight or no error.
_SMALL_WEIGHT = 0.025
_TINY = 1e-6

# How many deviations a normal distribution reaches to either side in that range, and how many scales a logistic one.
_NORMAL_REACH = NormalDist().inv_cdf(RANGE_QUANTILES[1])
_LOGISTIC_REACH = np.log(RANGE_QUANTILES[1] / RANGE_QUANTILES[0])


class FirstCuts(NamedTuple):
    """When some cycles are expected to be first cut, whether or not that day has passed."""

    days: np.ndarray
    """Cycle × draw of the weather: day numbers, with their fractions."""
    scale_days: np.ndarray
    """For each cycle, the scale of the error to expect. It is logistic, so a crop that is late is always due soon."""

    def drawn(self, chances: np.ndarray, uncut_on: np.ndarray) -> np.ndarray:
        """Cycle × draw: whole days after each cycle's day `uncut_on`. The weather's draws repeat as often as needed."""
        expected = np.tile(self.days, chances.shape[1] // self.days.shape[1])
        scale_days = self.scale_days[:, None]
        end_of_day = uncut_on[:, None] + 0.5
        log_chance_uncut = -np.logaddexp(0, (end_of_day - expected) / scale_days)
        log_chance_later = log_chance_uncut + np.log1p(-chances)
        errors = np.log1p(-np.exp(log_chance_later)) - log_chance_later
        return np.maximum(np.round(expected + errors * scale_days), uncut_on[:, None] + 1)


@dataclass(frozen=True, eq=False)
class _ForwardErrors:
    """For the cycles that a fold predicted."""

    rows: np.ndarray
    """Their positions in the history."""
    folds: np.ndarray
    weights: np.ndarray
    """Each one's recency, shared with those that were cut at its station in its week."""
    independent_count: int


@dataclass(frozen=True, eq=False)
class Pace:
    """All that tells when a crop's cycles will first be cut."""

    history: PaceHistory
    fits: list[FittedRules]
    """For each boundary that can be the latest."""
    rule_weights: np.ndarray
    by_fold: np.ndarray
    """Fold × cycle × boundary: the first cut that was expected. After the folds comes the fit on all cycles."""
    half_widths: np.ndarray
    """For each boundary, how far past errors reached to either side in the range."""
    error_count: int
    """The number of independent errors behind them."""
    lag_left: float
    """The share of the crew's lag that is left after `_LAG_LEAD_DAYS`."""
    station_factors: np.ndarray
    """Fold × station: how many times the errors of a well-known station to expect there."""
    sharing: Sharing

    @classmethod
    def learn(cls, history: PaceHistory) -> "Pace":
        """The pace of the crop's past cycles, or its typed duration where none has been cut."""
        fits = [history.fit(day) for day in (*history.fold_days, np.inf)]
        by_rule = np.array([history.first_cuts_by(fit) for fit in fits])
        forward = _forward_errors(history)
        rule_weights = _rule_weights(history, by_rule[forward.folds, forward.rows], forward)
        by_fold = by_rule @ rule_weights
        station_factors = _station_factors(history)
        stations = history.timed_cycles.stations[forward.rows]

        # Cycle × boundary.
        errors = _errors(history, by_fold[forward.folds, forward.rows], forward.rows)
        errors /= station_factors[forward.folds, stations, None]
        due = by_fold[forward.folds, forward.rows, 0]
        return cls(
            history=history,
            fits=fits[-1],
            rule_weights=rule_weights,
            by_fold=by_fold,
            half_widths=_half_widths(errors, forward.weights),
            error_count=forward.independent_count,
            lag_left=_lag_left(history, by_fold, forward),
            station_factors=station_factors,
            sharing=Sharing.learn(_latest(errors), stations, due // _SHARING_DAYS),
        )

    def first_cuts(
        self, cycles: pd.DataFrame, days: np.ndarray, series: np.ndarray, weather: Seasons, today: int
    ) -> FirstCuts:
        """For any of the crop's cycles. `days`, and their `series` in the weather, are as in `TimedCycles`."""
        rules = self.history.rules.in_weather(weather.daily, weather.variables, weather.first_day)
        timed_cycles = self.history.timed(cycles, days, series)
        latest = np.isfinite(days).sum(axis=1) - 1
        expected = np.zeros(series.shape)
        for boundary in np.unique(latest):
            rows = latest == boundary
            expected[rows] = self.fits[boundary].first_cuts(rules, timed_cycles.take(rows)) @ self.rule_weights
        return self._with_lag_and_error(expected, timed_cycles, latest, len(self.history.fold_days), today)

    def first_cuts_as_on(self, day: int, rows: np.ndarray) -> FirstCuts:
        """What was to be expected of the history's cycles at these positions, on a past day that a fold had reached."""
        fold = int(np.searchsorted(self.history.fold_days, day, side="right")) - 1
        timed_cycles = self.history.timed_cycles.take(rows)
        latest = (timed_cycles.days <= day).sum(axis=1) - 1
        return self._with_lag_and_error(self.by_fold[fold, rows, latest, None], timed_cycles, latest, fold, day)

    def _with_lag_and_error(
        self, expected: np.ndarray, timed_cycles: TimedCycles, latest: np.ndarray, fold: int, today: int
    ) -> FirstCuts:
        unit_days = _unit_days(expected.mean(axis=1), timed_cycles.sown)
        days_beyond_lead = np.maximum(expected.mean(axis=1) - today - _LAG_LEAD_DAYS, 0)
        lag_now = _lags(self.history, self.by_fold[fold], np.array([today]))
        lag = self.lag_left * lag_now * np.exp(-days_beyond_lead / _LAG_FADES_DAYS)

        guessed = _NORMAL_REACH * self.history.age_deviation
        half_width = toward_prior(self.half_widths[latest], guessed, self.error_count, _PRIOR_ERROR_COUNT)
        half_width *= self.station_factors[fold, timed_cycles.stations]
        return FirstCuts(expected + (lag * unit_days)[:, None], half_width * unit_days / _LOGISTIC_REACH)


def _unit_days(expected: np.ndarray, sown: np.ndarray) -> np.ndarray:
    """The days that an error of 1 stands for."""
    return np.sqrt(np.maximum(expected - sown, 1))


def _forward_errors(history: PaceHistory) -> _ForwardErrors:
    folds = np.searchsorted(history.fold_days, history.first_cuts) - 1
    rows = np.flatnonzero(np.isfinite(history.first_cuts) & (folds >= 0))
    if not len(rows):
        return _ForwardErrors(rows, folds=rows, weights=np.zeros(0), independent_count=0)
    cut = history.first_cuts[rows]
    together = pd.Series(cut).groupby([history.timed_cycles.stations[rows], cut // 7])
    weights = recency_weights(cut) / together.transform("size").to_numpy()
    return _ForwardErrors(rows, folds[rows], weights, independent_count=together.ngroups)


def _station_factors(history: PaceHistory) -> np.ndarray:
    """`Pace.station_factors`. Until sowings there show it, a station's habit is as unknown as a sowing's luck."""
    _batches, first_of_batch = np.unique(history.batches, return_index=True)
    stations = history.timed_cycles.stations[first_of_batch]
    was_cut = history.first_cuts[first_of_batch] <= np.append(history.fold_days, np.inf)[:, None]
    sowing_counts = np.array([np.bincount(stations, cut, len(history.traits)) for cut in was_cut])
    return np.sqrt(1 + 1 / (1 + sowing_counts))


def _errors(history: PaceHistory, expected: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Cycle × boundary: how late the history's cycles at these positions were. NaN at one not reached by the cut."""
    days = history.timed_cycles.days[rows]
    cut = history.first_cuts[rows, None]
    return np.where(days <= cut, (cut - expected) / _unit_days(expected, days[:, :1]), np.nan)


def _latest(by_boundary: np.ndarray) -> np.ndarray:
    """For each cycle, its value at the latest boundary that has one."""
    return by_boundary[np.arange(len(by_boundary)), np.isfinite(by_boundary).sum(axis=1) - 1]


def _rule_weights(history: PaceHistory, by_rule: np.ndarray, forward: _ForwardErrors) -> np.ndarray:
    """The mix of the rules, from what each said of the forward cycles, as cycle × boundary × rule."""
    choices = mixes(len(history.rules.rules))
    prior_counts = [rule.prior_count for rule in history.rules.rules]
    log_probabilities = np.log(choices + _SMALL_WEIGHT) @ prior_counts
    if forward.independent_count:
        misses_days = np.abs(by_rule @ choices.T - history.first_cuts[forward.rows, None, None])
        mean_miss_days = np.average(np.nanmean(misses_days, axis=1), axis=0, weights=forward.weights)
        # The likelihood of Laplace errors of unknown size.
        log_probabilities -= forward.independent_count * np.log(mean_miss_days + _TINY)
    return mean_by_probability(choices, log_probabilities)


def _half_widths(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`Pace.half_widths`. A cycle that never reached a boundary counts there with its error at the one before."""
    if not len(errors):
        return np.zeros(errors.shape[1])
    sizes = np.abs(np.where(np.isnan(errors), _latest(errors)[:, None], errors))
    return np.array([weighted_quantiles(at_boundary, weights, RANGE_SHARE) for at_boundary in sizes.T])


def _lags(history: PaceHistory, by_fit: np.ndarray, days: np.ndarray) -> np.ndarray:
    """For each day, how late the first cuts just before it had been against this fit."""
    rows = np.flatnonzero(history.first_cuts >= days.min() - 4 * _LAG_MEMORY_DAYS)
    days_ago = days[:, None] - history.first_cuts[rows]
    weights = np.where(days_ago >= 0, np.exp(-np.abs(days_ago) / _LAG_MEMORY_DAYS), 0)
    return weights @ _latest(_errors(history, by_fit[rows], rows)) / (weights.sum(axis=1) + _LAG_PRIOR_CUTS)


def _lag_left(history: PaceHistory, by_fold: np.ndarray, forward: _ForwardErrors) -> float:
    """`Pace.lag_left`: the slope of the forward errors on the lag as it stood a little before each cycle was due."""
    products = squares = 0.0
    for fold in np.unique(forward.folds):
        rows = forward.rows[forward.folds == fold]
        days = np.round(_latest(by_fold[fold, rows])) - _LAG_LEAD_DAYS
        # A cycle that was cut even sooner would be part of its own lag.
        weights = np.where(history.first_cuts[rows] > days, forward.weights[forward.folds == fold], 0)
        lags = _lags(history, by_fold[fold], days)
        products += (weights * lags) @ _latest(_errors(history, by_fold[fold, rows], rows))
        squares += (weights * lags) @ lags
    trust = forward.independent_count / (forward.independent_count + _LAG_PRIOR_ERRORS)
    return float(trust * np.clip(products / (squares + _TINY), 0, 1))
