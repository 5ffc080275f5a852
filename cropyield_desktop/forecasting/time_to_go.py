"""The thermal time from one operation to each later one: a regression, the plot's habits, and past cycles' errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.thermal_time import PastTimes
from cropyield_desktop.records.days import DAYS_IN_YEAR
from cropyield_desktop.records.phases import PhaseCalendar

# The numbers in this file are judgements.
# Past errors are kept at this many evenly spaced ranks, so that drawing costs the same for any history.
_KEPT_ERRORS = 300
# Without history, a crop is taken to keep to its usual duration within this standard deviation.
_GUESSED_SPREAD = 0.12
# The weight of futures in which the next operation should have come already: it was skipped, or not written down.
_UNRECORDED_WEIGHT = 0.05

# The regressors begin with a constant and the sine and cosine of the sowing date.
_DATE_REGRESSORS = 3
# The variance of a sine or cosine, were sowings spread over the whole year.
_YEAR_ROUND_VARIANCE = 0.5
# A slope is believed by half when it rests on this many independent sowings.
_PRIOR_SOWINGS = 3
# However cold its harvest, a cycle's error counts as no more than this many times the days of a usual one's.
_MAX_COLD_FACTOR = 2
# Slopes and habits are fitted in turn, each to what the other leaves, this often.
_SWEEPS = 3
# In this order, so that a plot's habit is what sets it apart within its station.
_HABITS_OF = ("station", "plot")
# Even where plots differ no more than by chance, this many cycles make a habit believed by half.
_MAX_PRIOR_CYCLES = 100
# About how many numbers the regression fits in all and for each station. Errors on the fitted cycles look smaller
# than those to come by this much.
_FITTED_IN_ALL = 4
_FITTED_PER_STATION = 2
# These keep the equations solvable where an operation, or the harvest, always comes at the same time.
_MIN_REGRESSOR_VARIANCE = 1e-6
_MIN_ERROR_VARIANCE = 1e-9


@dataclass(frozen=True, eq=False)
class TimeToGo:
    """The thermal time from a cycle's latest boundary to each later one, of which the last is the harvest.

    Its methods take `sown`, each cycle's day of sowing, and `so_far`, cycle × boundary: the thermal time from the
    sowing to each boundary up to the latest.
    """

    slopes: np.ndarray
    """Regressor × later boundary."""
    habits: dict[str, pd.DataFrame]
    """For "station" and "plot", name × later boundary: how much longer than the regression says each one takes."""
    errors: np.ndarray
    """Past cycle × later boundary, from the earliest harvest to the latest."""

    @classmethod
    def learn(cls, cycles: pd.DataFrame, sown: np.ndarray, times: PastTimes, latest: int) -> "TimeToGo":
        """What these past cycles say of the time that remains after the boundary `latest`."""
        regressors = _regressors(sown, times.since_sowing[:, : latest + 1])
        to_go = times.since_sowing[:, latest + 1 :] - times.since_sowing[:, [latest]]
        sowing_count = _independent_sowings(cycles, sown)
        penalty = _ridge_penalty(regressors, sowing_count)
        weights = _weights_for_cold(times.daily_rate[:, -1:])

        habit_of_cycle = np.zeros_like(to_go)
        for _sweep in range(_SWEEPS):
            slopes = _ridge_slopes(regressors, to_go - habit_of_cycle, weights, penalty)
            unexplained = to_go - regressors @ slopes
            habits, habit_of_cycle = _fit_habits(cycles, unexplained, weights)

        fitted_count = _FITTED_IN_ALL + _FITTED_PER_STATION * cycles["station"].nunique()
        errors = (unexplained - habit_of_cycle) * np.sqrt(1 + fitted_count / sowing_count)
        return cls(slopes=slopes, habits=habits, errors=_at_even_ranks(errors))

    @classmethod
    def guess(cls, calendar: PhaseCalendar, latest: int) -> "TimeToGo":
        """For a crop with too little history: the usual days after the boundary `latest`, give or take a share."""
        usual_days = (calendar.fractions[latest + 1 :] - calendar.fractions[latest]) * calendar.usual_days
        slopes = np.zeros((_DATE_REGRESSORS + latest, len(usual_days)))
        slopes[0] = usual_days
        shares = np.sort(np.random.default_rng(0).normal(0, _GUESSED_SPREAD, _KEPT_ERRORS))
        return cls(slopes=slopes, habits={}, errors=np.outer(shares - np.median(shares), usual_days))

    def expected(self, cycles: pd.DataFrame, sown: np.ndarray, so_far: np.ndarray) -> np.ndarray:
        """Cycle × later boundary: the thermal time that is to be expected, whether or not it has passed."""
        habits = [table.reindex(cycles[key], fill_value=0.0).to_numpy() for key, table in self.habits.items()]
        return _regressors(sown, so_far) @ self.slopes + sum(habits)

    def drawn(
        self, cycles: pd.DataFrame, sown: np.ndarray, so_far: np.ndarray, waited: np.ndarray, chances: np.ndarray
    ) -> np.ndarray:
        """Cycle × draw × later boundary: possible thermal times, given that none of those boundaries has come yet.

        `waited` is each cycle's thermal time since its latest boundary. `chances`, cycle × draw, pick the past errors.
        """
        # Cycle × past error × later boundary.
        futures = self.expected(cycles, sown, so_far)[:, None] + self.errors
        still_to_come = futures > waited[:, None, None]
        weights = np.where(still_to_come[..., 0], 1, _UNRECORDED_WEIGHT)
        weights = np.where(still_to_come[..., -1], weights, 0)
        drawn = np.take_along_axis(futures, _weighted_picks(weights, chances)[..., None], axis=1)

        # A crop that is later than any before it waits on, for an exponential time whose mean is a usual error.
        further_wait = -np.log1p(-chances) * self.errors[:, -1].std()
        has_precedent = weights.any(axis=1, keepdims=True)
        drawn[..., -1] = np.where(has_precedent, drawn[..., -1], waited[:, None] + further_wait)
        return drawn


def _regressors(sown: np.ndarray, so_far: np.ndarray) -> np.ndarray:
    """Cycle × regressor: a constant, the time of year of the sowing, and the thermal time to each boundary since."""
    angle = 2 * np.pi * sown / DAYS_IN_YEAR
    return np.column_stack([np.ones(len(sown)), np.sin(angle), np.cos(angle), so_far[:, 1:]])


def _independent_sowings(cycles: pd.DataFrame, sown: np.ndarray) -> int:
    """Cycles that were sown at one station in one week share their weather, and count once."""
    return len(set(zip(cycles["station"], sown // 7, strict=True)))


def _ridge_penalty(regressors: np.ndarray, sowing_count: int) -> np.ndarray:
    """Regressor × regressor. It keeps the slopes near zero with few sowings, or with all in the same few weeks."""
    of_boundaries = regressors[:, _DATE_REGRESSORS:].var(axis=0) + _MIN_REGRESSOR_VARIANCE
    # The constant goes free.
    variances = [0, _YEAR_ROUND_VARIANCE, _YEAR_ROUND_VARIANCE, *of_boundaries]
    return np.diag(variances) * len(regressors) * _PRIOR_SOWINGS / sowing_count


def _weights_for_cold(rate_at_harvest: np.ndarray) -> np.ndarray:
    """Cycle × 1. An error in thermal time costs more days in the cold, so those cycles count for more."""
    return np.minimum(np.median(rate_at_harvest) / rate_at_harvest, _MAX_COLD_FACTOR) ** 2


def _ridge_slopes(regressors: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Regressor × later boundary, by weighted least squares under the penalty."""
    return np.linalg.solve(regressors.T @ (weights * regressors) + penalty, regressors.T @ (weights * targets))


def _fit_habits(
    cycles: pd.DataFrame, unexplained: np.ndarray, weights: np.ndarray
) -> tuple[dict[str, pd.DataFrame], np.ndarray]:
    """`TimeToGo.habits`, and what they add up to for each of these cycles, as cycle × later boundary.

    A habit is the mean of what the regression leaves unexplained, drawn toward zero where it rests on few cycles.
    """
    harvest_variance = pd.Series(unexplained[:, -1]).var() + _MIN_ERROR_VARIANCE
    habits = {}
    habit_of_cycle = np.zeros_like(unexplained)
    for key in _HABITS_OF:
        names = cycles[key].to_numpy()
        sums = pd.DataFrame((unexplained - habit_of_cycle) * weights).groupby(names).sum()
        counts = pd.Series(weights[:, 0]).groupby(names).sum()
        prior_cycles = _prior_cycles(sums.iloc[:, -1] / counts, counts, harvest_variance)
        habits[key] = sums.div(counts + prior_cycles, axis="index")
        habit_of_cycle += habits[key].loc[names].to_numpy()
    return habits, habit_of_cycle


def _prior_cycles(means: pd.Series, counts: pd.Series, cycle_variance: float) -> float:
    """How many cycles it takes to believe half of a habit: many, where the means differ no more than by chance."""
    variance_beyond_chance = (means**2 - cycle_variance / counts).mean()
    return float(cycle_variance / max(variance_beyond_chance, cycle_variance / _MAX_PRIOR_CYCLES))


def _at_even_ranks(errors: np.ndarray) -> np.ndarray:
    """`_KEPT_ERRORS` × later boundary: whole cycles' errors, from the earliest harvest to the latest."""
    earliest_first = np.argsort(errors[:, -1], kind="stable")
    ranks = np.linspace(0, len(errors) - 1, _KEPT_ERRORS).round().astype(int)
    return errors[earliest_first[ranks]]


def _weighted_picks(weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Cycle × draw: the position in `weights`, cycle × past error, at which each chance's share of them is reached."""
    running = weights.cumsum(axis=1)
    thresholds = chances * running[:, -1:]
    return (running[:, None, :] < thresholds[:, :, None]).sum(axis=2)
