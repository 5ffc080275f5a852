"""The time until a cycle's first cut, on any clock: a regression, and the habits of its station, variety and plot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cropyield_desktop.records.days import DAYS_IN_YEAR

HABITS_OF = ("station", "variety", "plot")

# The numbers in this file are judgements.
# A slope is believed by half when it rests on this many independent sowings. For waves that come once or twice a year,
# they must be spread over the year. An operation's date needs more, since most say nothing of the harvest.
_PRIOR_SOWINGS_OF_WAVES = {1: 3, 2: 15}
_PRIOR_SOWINGS_OF_TRANSPLANTING = 0.5
_PRIOR_SOWINGS_OF_OPERATION = 10
# The variance of a sine or cosine that is spread over the year, and of a switch that is on half of the time.
_YEAR_ROUND_VARIANCE = 0.5
_SWITCH_VARIANCE = 0.25
# Slopes and habits are fitted in turn, each to what the other leaves, this often.
_SWEEPS = 3
# Beyond this many median errors, a cycle pulls no harder for being further off, so a mistyped date moves little.
_FULL_PULL_ERRORS = 2
# Until this many groups show otherwise, habits are taken to differ by this share of the variance within a group.
_PRIOR_GROUPS = 2
_PRIOR_HABIT_VARIANCES = {"station": 1.0, "variety": 0.1, "plot": 0.1}
_SLOPE_COUNT = 3 + 2 * len(_PRIOR_SOWINGS_OF_WAVES)
# Keeps the equations solvable where an operation, or the cut, always comes at the same time.
_TINY = 1e-6


class Clues(NamedTuple):
    """What is known of some cycles before they are cut."""

    sown: np.ndarray
    """Day numbers."""
    began_as_transplant: np.ndarray
    """True where the record begins with seedlings that were raised elsewhere, and so have a start."""
    so_far: np.ndarray
    """The time from the sowing to the latest operation."""
    groups: np.ndarray
    """Cycle × `HABITS_OF`, as codes from 0."""


class Outcomes(NamedTuple):
    """What came of some past cycles, and how much each says."""

    times: np.ndarray
    recency: np.ndarray
    batches: np.ndarray
    """Codes from 0. Cycles that were sown at one station in one week share their luck, and count once."""
    seasons: np.ndarray
    """Codes from 0, for each station's year."""


@dataclass(frozen=True, eq=False)
class TimeToCut:
    """The time that a cycle takes to its first cut."""

    slopes: np.ndarray
    """For each of the `_regressors`."""
    habits: tuple[np.ndarray, ...]
    """For each of `HABITS_OF`, by code: how much longer than the regression says each one takes."""

    @classmethod
    def learn(cls, clues: Clues, outcomes: Outcomes, group_count: int) -> "TimeToCut":
        """What these past cycles say. No code in `Clues.groups` will ever reach `group_count`."""
        regressors = _regressors(clues)
        penalty = _ridge_penalty(clues)
        share_of_batch = 1 / np.bincount(outcomes.batches)[outcomes.batches]
        times = outcomes.times
        habit_of_cycle = np.zeros(len(times))
        for _sweep in range(_SWEEPS):
            weighted = regressors.T * (outcomes.recency * share_of_batch)
            slopes = np.linalg.solve(weighted @ regressors + penalty, weighted @ (times - habit_of_cycle))
            habits = _fit_habits(clues.groups, times - regressors @ slopes, outcomes, group_count)
            habit_of_cycle = _sum_of(habits, clues.groups)
            times = _pulled_in(outcomes.times, expected=regressors @ slopes + habit_of_cycle)
        return cls(slopes, habits)

    @classmethod
    def always(cls, time: float, group_count: int) -> "TimeToCut":
        """The same time for every cycle."""
        return cls(np.append(time, np.zeros(_SLOPE_COUNT - 1)), (np.zeros(group_count),) * len(HABITS_OF))

    def expected(self, clues: Clues) -> np.ndarray:
        """The time for each cycle, whether or not it has passed."""
        return _regressors(clues) @ self.slopes + _sum_of(self.habits, clues.groups)


def _regressors(clues: Clues) -> np.ndarray:
    """Cycle × regressor: a constant, waves for the time of year of the sowing, how it began, and its time so far."""
    angles = 2 * np.pi * np.outer(clues.sown / DAYS_IN_YEAR, list(_PRIOR_SOWINGS_OF_WAVES))
    return np.column_stack(
        [np.ones(len(angles)), np.sin(angles), np.cos(angles), clues.began_as_transplant, clues.so_far]
    )


def _ridge_penalty(clues: Clues) -> np.ndarray:
    """Regressor × regressor. It keeps the slopes near zero with few sowings. The constant goes free."""
    of_waves = [sowings * _YEAR_ROUND_VARIANCE for sowings in _PRIOR_SOWINGS_OF_WAVES.values()]
    of_start = _PRIOR_SOWINGS_OF_TRANSPLANTING * _SWITCH_VARIANCE
    of_operation = _PRIOR_SOWINGS_OF_OPERATION * (clues.so_far.var() + 1)
    return np.diag([0, *of_waves, *of_waves, of_start, of_operation])


def _pulled_in(times: np.ndarray, expected: np.ndarray) -> np.ndarray:
    limit = _FULL_PULL_ERRORS * np.median(np.abs(times - expected))
    return np.clip(times, expected - limit, expected + limit)


def _sum_of(habits: tuple[np.ndarray, ...], groups: np.ndarray) -> np.ndarray:
    return np.sum([by_code[codes] for by_code, codes in zip(habits, groups.T, strict=True)], axis=0)


def _fit_habits(
    groups: np.ndarray, unexplained: np.ndarray, outcomes: Outcomes, group_count: int
) -> tuple[np.ndarray, ...]:
    """`TimeToCut.habits`. A station's shows over its batches, and the others' beside cycles of the same season."""
    stations, varieties, plots = groups.T
    _batches, first_of_batch = np.unique(outcomes.batches, return_index=True)
    of_batches = _group_means(outcomes.batches, unexplained)[first_of_batch]
    of_stations = _habits("station", stations[first_of_batch], of_batches, group_count)

    within_season = unexplained - _group_means(outcomes.seasons, unexplained)
    of_varieties = _habits("variety", varieties, within_season, group_count)
    of_plots = _habits("plot", plots, within_season - of_varieties[varieties], group_count)
    return of_stations, of_varieties, of_plots


def _group_means(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each value, the mean of its group."""
    return np.bincount(codes, values)[codes] / np.bincount(codes)[codes]


def _habits(kind: str, codes: np.ndarray, values: np.ndarray, group_count: int) -> np.ndarray:
    """By code, the mean of the values, drawn toward zero where they are few or groups differ only by chance."""
    values = values - values.mean()
    counts = np.bincount(codes, minlength=group_count)
    sums = np.bincount(codes, values, minlength=group_count)
    seen = counts > 0
    repeats = len(values) - seen.sum()
    squares_within = ((values - _group_means(codes, values)) ** 2).sum()
    # Groups of one say nothing of chance, so the whole variance stands in as one more repeat.
    variance_within = (squares_within + values.var()) / (repeats + 1) + _TINY

    beyond_chance = max(0, np.mean((sums[seen] / counts[seen]) ** 2 - variance_within / counts[seen]))
    evidence = min(seen.sum() - 1, repeats)
    prior = _PRIOR_HABIT_VARIANCES[kind] * variance_within
    variance_between = (evidence * beyond_chance + _PRIOR_GROUPS * prior) / (evidence + _PRIOR_GROUPS)
    return sums / (counts + variance_within / variance_between)
