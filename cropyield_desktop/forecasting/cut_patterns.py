"""How a crop's weight is spread over its cuts: once, over a few days, after regrowth, or through months of picking.

Each past cycle is a pattern. A growing cycle is drawn as following one of them.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.records.cuts import WEEKLY_DAYS, typed_cuts
from cropyield_desktop.records.days import days_apart_in_year
from cropyield_desktop.records.known import Known
from cropyield_desktop.training.evidence import pooled_deviation, recency_weights

# For a cycle that goes on unlike any before it: how many more even cuts it may have.
FURTHER_CUTS = np.array([1, 2, 3, 4, 6, 9, 13, 20, 30, 45])

# The numbers below are judgements.
# More patterns than this, spread over the latest cycles, make a forecast slower and no better.
_MOST_PATTERNS = 150
_LATEST_CYCLES = 3000
# Up to this many patterns do not show all that can happen, so each is also drawn slower and faster, by these multiples
# of a deviation. That comes from how the lengths of picking vary, in this crop and the others, and from this prior.
_FEW_PATTERNS = 20
_STRETCH_DEVIATIONS = np.array([-1.5, -0.6, 0, 0.6, 1.5])
_PRIOR_SPAN_DEVIATION = 0.25
# In the same way, a few long patterns' ups and downs are chance, and are evened out over their neighbouring cuts.
_MIN_CUTS_TO_SMOOTH = 6
_SMOOTHING_CUTS = 1.5
# What is typed counts as much as this many cycles, and its days are kept to about this well.
_TYPED_WEIGHT = 8
_TYPED_SPAN_DEVIATION = 0.1
# Picking is long in summer and short before the frost, so a pattern counts most at its own time of year.
_SEASON_WIDTH_DAYS = 40
_OUT_OF_SEASON_WEIGHT = 0.15
# A crop is picked again and again, and not just cleared, if most of its cycles are cut over at least this many days.
_REPEATED_FROM_DAYS = 7
# Keeps a cut that weighed nothing from dividing by zero.
_TINY_SHARE = 1e-6


class _Pattern(NamedTuple):
    days: np.ndarray
    """For each cut, since the first."""
    shares: np.ndarray
    weight: float
    first_cut: float = np.nan
    """The day number, for a real cycle."""
    last_cut: float = -np.inf


@dataclass(frozen=True, eq=False)
class CutPatterns:
    """A crop's patterns. After them comes an even one, of no weight, for each of `FURTHER_CUTS`."""

    days: np.ndarray
    """Pattern × cut: the days since the first cut. The last is repeated to fill the row."""
    shares_before: np.ndarray
    """Pattern × cut: the share of the weight that is in before that cut."""
    cut_counts: np.ndarray
    weights: np.ndarray
    first_cuts: np.ndarray
    """The day number on which its cycle was first cut. NaN for a pattern that is not from a cycle."""
    known_from: np.ndarray
    """The day number on which it ended."""
    is_unknown: bool = False
    """Whether there is neither a past cycle nor a typed yield, from which to tell what a clearing would give."""

    @classmethod
    def learn(cls, known: Known, crop: str, cuts: pd.DataFrame) -> "CutPatterns":
        """From the `believed_cuts` of the crop's harvested cycles, or from its typed cuts if there are none."""
        cycles = known.cycles
        harvested = cycles[(cycles["crop"] == crop) & cycles["harvest"].notna() & (cycles["outcome"] == "harvested")]
        typed = typed_cuts(known.records, crop)
        if harvested.empty:
            days = typed.days_after_first
            patterns = _stretched([_Pattern(days, np.ones(len(days)), _TYPED_WEIGHT)], _TYPED_SPAN_DEVIATION)
        else:
            patterns = _patterns_of(_spread_over(harvested), cuts)
            if len(patterns) <= _FEW_PATTERNS:
                patterns = _stretched(patterns, _span_deviation(cycles, crop))
        patterns += [_Pattern(WEEKLY_DAYS * np.arange(count), np.ones(count), weight=0) for count in FURTHER_CUTS]
        return replace(cls._stacked(patterns), is_unknown=harvested.empty and bool(np.isnan(typed.yield_kg_ha)))

    @classmethod
    def _stacked(cls, patterns: list[_Pattern]) -> "CutPatterns":
        cut_counts = np.array([len(pattern.days) for pattern in patterns])
        is_cut = np.arange(cut_counts.max()) < cut_counts[:, None]
        days = np.zeros(is_cut.shape, int)
        shares = np.zeros(is_cut.shape)
        days[is_cut] = np.concatenate([pattern.days for pattern in patterns])
        shares[is_cut] = np.concatenate([pattern.shares / pattern.shares.sum() for pattern in patterns])
        return cls(
            days=np.maximum.accumulate(days, axis=1),
            shares_before=shares.cumsum(axis=1) - shares,
            cut_counts=cut_counts,
            weights=np.array([pattern.weight for pattern in patterns], float),
            first_cuts=np.array([pattern.first_cut for pattern in patterns]),
            known_from=np.array([pattern.last_cut for pattern in patterns]),
        )

    @property
    def spans(self) -> np.ndarray:
        """For each pattern, the days from its first cut to its last."""
        return self.days[:, -1]

    @property
    def is_typed(self) -> bool:
        """Whether no pattern is from a cycle."""
        return bool(np.isnan(self.first_cuts).all())

    @property
    def even_patterns(self) -> np.ndarray:
        """The positions of the patterns for `FURTHER_CUTS`."""
        return np.arange(len(self.days))[-len(FURTHER_CUTS) :]

    @cached_property
    def usual_span_days(self) -> float:
        """The median days from the first cut to the last."""
        return float(np.median(self.spans[self.weights > 0]))

    @property
    def is_repeated(self) -> bool:
        """Whether the crop is usually picked again and again. If not, it is a stock that is cleared."""
        return self.usual_span_days >= _REPEATED_FROM_DAYS

    @cached_property
    def usual_pause_days(self) -> float:
        """The median days between two cuts."""
        pauses = np.diff(self.days[self.weights > 0], axis=1)
        return float(np.median(pauses[pauses > 0])) if pauses.any() else WEEKLY_DAYS

    @cached_property
    def shares_by_day(self) -> np.ndarray:
        """Pattern × day since its first cut: the share of the weight that is in by the end of that day."""
        shares = np.diff(self.shares_before, axis=1, append=1)
        by_day = np.zeros((len(self.days), self.spans.max() + 1))
        np.add.at(by_day, (np.arange(len(self.days))[:, None], self.days), shares)
        return by_day.cumsum(axis=1)

    def rest_of(self, pattern: int, cuts_done: int) -> tuple[np.ndarray, np.ndarray]:
        """For each of a pattern's remaining cuts: how far it is from the next to the last, and its share of them."""
        remaining = slice(cuts_done, self.cut_counts[pattern])
        days = self.days[pattern, remaining] - self.days[pattern, cuts_done]
        shares = np.diff(self.shares_before[pattern, remaining], append=1)
        return days / max(days[-1], 1), shares / shares.sum()

    def weights_for(self, first_cuts: np.ndarray, today: int) -> np.ndarray:
        """Cycle × pattern: how likely each pattern that is known by then is, for cycles first cut on those days."""
        days_apart = np.nan_to_num(days_apart_in_year(first_cuts[:, None], self.first_cuts))
        in_season = np.exp(-0.5 * (days_apart / _SEASON_WIDTH_DAYS) ** 2)
        return np.where(self.known_from <= today, self.weights * np.maximum(in_season, _OUT_OF_SEASON_WEIGHT), 0)


def _spread_over(cycles: pd.DataFrame) -> pd.Index:
    """The ids of at most `_MOST_PATTERNS` cycles, evenly through the latest."""
    ids = cycles.sort_values(["harvest", "cycle"]).index[-_LATEST_CYCLES:]
    step = math.ceil(len(ids) / _MOST_PATTERNS)
    return ids[::step]


def _patterns_of(cycle_ids: pd.Index, cuts: pd.DataFrame) -> list[_Pattern]:
    cuts = cuts[cuts["cycle_id"].isin(cycle_ids) & ~cuts["is_thinning"]]
    later_cycles = np.flatnonzero(np.diff(cuts["cycle_id"])) + 1
    days_by_cycle = np.split(cuts["day"].to_numpy(), later_cycles)
    weights_by_cycle_kg = np.split(cuts["believed_kg"].to_numpy(), later_cycles)
    recency = recency_weights(np.array([days[-1] for days in days_by_cycle]))
    return [
        _Pattern(days - days[0], _shares(weights_kg), weight, first_cut=days[0], last_cut=days[-1])
        for days, weights_kg, weight in zip(days_by_cycle, weights_by_cycle_kg, recency, strict=True)
    ]


def _shares(weights_kg: np.ndarray) -> np.ndarray:
    """A cut that was not weighed counts as the mean of those that were."""
    if not (weights_kg > 0).any():
        return np.ones(len(weights_kg))
    return np.nan_to_num(weights_kg / np.nanmean(weights_kg), nan=1) + _TINY_SHARE


def _span_deviation(cycles: pd.DataFrame, crop: str) -> float:
    """Of the logarithm of the days from the first cut to the last, in the cycles that were picked."""
    span_days = (cycles["harvest"] - cycles["first_cut"]).dt.days
    picked = span_days > 0
    return pooled_deviation(
        np.log(span_days[picked] + WEEKLY_DAYS), cycles["crop"][picked], crop, _PRIOR_SPAN_DEVIATION
    )


def _stretched(patterns: list[_Pattern], span_deviation: float) -> list[_Pattern]:
    """Copies of each, which add the variance that so few lack beside the cycles to come."""
    stretches = np.exp(_STRETCH_DEVIATIONS * span_deviation * np.sqrt(2 / len(patterns)))
    smooth = [pattern._replace(shares=_smoothed(pattern.shares)) for pattern in patterns]
    return [
        pattern._replace(days=np.round(pattern.days * stretch), weight=pattern.weight / len(stretches))
        for pattern in smooth
        for stretch in stretches
    ]


def _smoothed(shares: np.ndarray) -> np.ndarray:
    if len(shares) < _MIN_CUTS_TO_SMOOTH:
        return shares
    cuts = np.arange(len(shares))
    nearness = np.exp(-0.5 * ((cuts[:, None] - cuts) / _SMOOTHING_CUTS) ** 2)
    return nearness @ shares / nearness.sum(axis=1)
