"""The ways in which a cycle that is being picked may go on, and how well each fits its own cuts so far.

It may follow a past cycle's pattern from the matching cut, carry on at its own pace, or be cleared in one more cut.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from cropyield_desktop.forecasting.cut_patterns import FURTHER_CUTS, CutPatterns
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar

# The numbers in this file are judgements. Deviations are of natural logarithms.
# How far a cycle and its pattern may differ in the days that they have been picked, and in their number of cuts. A few
# days' slack keeps the first cuts from being compared as ratios.
_DAYS_DEVIATION = 0.3
_COUNT_DEVIATION = 0.4
_SLACK_DAYS = 5
# Beside the weight of one past cycle: that of carrying on, and of being cleared in one cut.
_CARRY_ON_WEIGHT = 0.5
_CLEARING_WEIGHT = 0.5
# A cycle that carries on lasts about this share longer than it has, or as long again and three weeks if its crop is
# not known to be picked, within this deviation.
_FURTHER_SHARE = 0.25
_FURTHER_DAYS_UNKNOWN = 21
_FURTHER_DEVIATION = 0.8
# Whoever typed the number of cuts is not that far out.
_FURTHER_DEVIATION_OF_TYPED = 0.3
# With this many cuts over this many days, a cycle shows that it is being picked, whatever its crop usually is.
_PICKED_FROM_CUTS = 3
_PICKED_FROM_DAYS = 7
# How far the later cuts may stray from all the earlier, and by what share of the yields' variance more.
_LEVEL_DEVIATION = 0.1
_LEVEL_SHARE_OF_VARIANCE = 0.2
# However well the model does on most cycles, one may be far from it. So its error is taken as Student's t with these
# degrees of freedom, and no smaller than this.
_DEGREES_OF_FREEDOM = 4
_LEAST_YIELD_DEVIATION = 0.15
# Up to about twice or half the model's yield, a first cut is taken at its word.
_LIKELY_SURPRISE = 0.7
# Keeps the logarithms finite.
_TINY = 1e-9


class ExpectedYields(NamedTuple):
    """What is expected of some cycles before their own cuts are seen."""

    kg_ha: np.ndarray
    """NaN where it says nothing."""
    deviation: float
    """Of its errors, as a share of the yield."""
    cut_deviation: float
    """Of one cut's weight, beside the others of its cycle."""


@dataclass(frozen=True, eq=False)
class Ways:
    """Each array is cycle × way."""

    weights: np.ndarray
    pattern: np.ndarray
    cuts_done: np.ndarray
    """How many of the pattern's cuts lie behind."""
    days_to_next: np.ndarray
    """From the latest cut. NaN for clearing, which comes when the crop is due."""
    days_to_last: np.ndarray
    """From the next cut."""
    share_done: np.ndarray
    """Of the whole yield. NaN for clearing, which takes whatever the yield has left."""

    def picked(self, picks: np.ndarray) -> "Ways":
        """Cycle × draw: the ways at these positions."""
        return Ways(*(np.take_along_axis(getattr(self, field.name), picks, axis=1) for field in fields(self)))


class UpdatedYields(NamedTuple):
    """The whole yield that a cycle's cuts and the model come to together, for each way or draw."""

    kg_ha: np.ndarray
    deviation: np.ndarray
    """Of the part that is still to come."""
    likelihood: np.ndarray


def ways_to_go_on(patterns: CutPatterns, so_far: CutsSoFar, expected: ExpectedYields, today: int) -> Ways:
    """For cycles with at least one cut."""
    kinds = [_following(patterns, so_far, today), _carrying_on(patterns, so_far), _clearing(patterns, so_far)]
    ways = {field.name: np.hstack([getattr(kind, field.name) for kind in kinds]) for field in fields(Ways)}
    # A cut that should have come already speaks against its way.
    days_late = np.maximum(today - so_far.latest_day[:, None] - ways["days_to_next"], 0)
    on_time = np.nan_to_num(1 / (1 + days_late / (ways["days_to_next"] + _SLACK_DAYS)) ** 2, nan=1)
    ways["weights"] *= on_time * updated_yields(so_far, ways["share_done"], expected).likelihood
    return Ways(**ways)


def updated_yields(so_far: CutsSoFar, share_done: np.ndarray, expected: ExpectedYields) -> UpdatedYields:
    """Between the model's yield and the one that the cuts imply, nearer to the latter the more cuts there are."""
    yield_variance = max(expected.deviation, _LEAST_YIELD_DEVIATION) ** 2
    level_variance = _LEVEL_DEVIATION**2 + _LEVEL_SHARE_OF_VARIANCE * yield_variance
    cuts_variance = level_variance + expected.cut_deviation**2 / np.maximum(so_far.weighed_count, 1)[:, None]
    implied_kg_ha = so_far.picked_kg_ha[:, None] / share_done + _TINY
    expected_kg_ha = np.where(np.isnan(expected.kg_ha[:, None]), implied_kg_ha, expected.kg_ha[:, None] + _TINY)

    surprise = np.nan_to_num(np.log(implied_kg_ha / expected_kg_ha))
    # One or two cuts that are far from the model are more likely a slip, or a taste, than the crop's level.
    unlikely = np.maximum(np.abs(surprise) - _LIKELY_SURPRISE, 0) / np.maximum(so_far.weighed_count, 1)[:, None]
    doubt_variance = 2 * unlikely**2
    misfit = surprise**2 / (yield_variance + cuts_variance + doubt_variance)
    widened_variance = yield_variance * (_DEGREES_OF_FREEDOM + misfit) / (_DEGREES_OF_FREEDOM + 1)
    trust = np.where(np.isnan(implied_kg_ha), 0, widened_variance / (widened_variance + cuts_variance + doubt_variance))
    cuts_to_come = np.maximum(so_far.count[:, None] * (1 / share_done - 1), 1)
    return UpdatedYields(
        # The logarithm of a few uneven cuts falls short of that of their mean, by half its variance.
        kg_ha=expected_kg_ha * np.exp(trust * (surprise + cuts_variance / 2)),
        deviation=np.sqrt((1 - trust) * widened_variance + level_variance + expected.cut_deviation**2 / cuts_to_come),
        likelihood=_student_likelihood(surprise**2 / (yield_variance + cuts_variance)),
    )


def _student_likelihood(squared_errors: np.ndarray) -> np.ndarray:
    return (1 + squared_errors / _DEGREES_OF_FREEDOM) ** (-(_DEGREES_OF_FREEDOM + 1) / 2)


def _following(patterns: CutPatterns, so_far: CutsSoFar, today: int) -> Ways:
    """Each pattern of several cuts, from the one that is most like the cycle's latest in its day and its number."""
    usable = np.flatnonzero((patterns.cut_counts > 1) & (patterns.weights > 0))
    counts = np.arange(1, patterns.cut_counts[usable].max(initial=2))
    picked_days = so_far.latest_day - so_far.first_day
    # Cycle × pattern × cut.
    days_apart = (
        np.log(patterns.days[usable, : len(counts)] + _SLACK_DAYS) - np.log(picked_days + _SLACK_DAYS)[:, None, None]
    )
    counts_apart = np.log(counts / so_far.count[:, None, None])
    misfits = (days_apart / _DAYS_DEVIATION) ** 2 + (counts_apart / _COUNT_DEVIATION) ** 2
    misfits = np.where(counts < patterns.cut_counts[usable, None], misfits, np.inf)

    cuts_done = misfits.argmin(axis=2) + 1
    next_days = patterns.days[usable, cuts_done]
    return Ways(
        weights=patterns.weights_for(so_far.first_day, today)[:, usable] * np.exp(-0.5 * misfits.min(axis=2)),
        pattern=np.broadcast_to(usable, cuts_done.shape),
        cuts_done=cuts_done,
        days_to_next=next_days - patterns.days[usable, cuts_done - 1],
        days_to_last=patterns.spans[usable] - next_days,
        share_done=patterns.shares_before[usable, cuts_done],
    )


def _carrying_on(patterns: CutPatterns, so_far: CutsSoFar) -> Ways:
    """Each of `FURTHER_CUTS`, as large and as far apart as the cycle's own latest."""
    pause_days = np.nan_to_num(so_far.pause_days, nan=patterns.usual_pause_days)[:, None]
    picked_days = (so_far.latest_day - so_far.first_day)[:, None]
    if patterns.is_repeated:
        usual_days = np.maximum(patterns.usual_span_days - picked_days, _FURTHER_SHARE * picked_days)
    else:
        usual_days = np.maximum(picked_days, _FURTHER_DAYS_UNKNOWN)
    days_apart = np.log(FURTHER_CUTS * pause_days / np.maximum(usual_days, pause_days))
    deviation = _FURTHER_DEVIATION_OF_TYPED if patterns.is_typed and patterns.is_repeated else _FURTHER_DEVIATION
    likelihood = np.exp(-0.5 * (days_apart / deviation) ** 2)
    weight = np.where(_may_be_cleared(patterns, so_far), 0, _CARRY_ON_WEIGHT)[:, None]

    with np.errstate(invalid="ignore"):
        latest_size = np.nan_to_num(so_far.latest_mean_kg_ha / so_far.mean_kg_ha, nan=1)
    count = so_far.count[:, None]
    return Ways(
        weights=weight * likelihood / likelihood.sum(axis=1, keepdims=True),
        pattern=np.broadcast_to(patterns.even_patterns, likelihood.shape),
        cuts_done=np.zeros(likelihood.shape, int),
        days_to_next=np.broadcast_to(pause_days, likelihood.shape),
        days_to_last=(FURTHER_CUTS - 1) * pause_days,
        share_done=count / (count + FURTHER_CUTS * latest_size[:, None]),
    )


def _clearing(patterns: CutPatterns, so_far: CutsSoFar) -> Ways:
    """The rest in one cut, as after a thinning or a first load."""
    shape = (len(so_far.count), 1)
    return Ways(
        weights=np.where(_may_be_cleared(patterns, so_far), _CLEARING_WEIGHT, 0)[:, None],
        pattern=np.full(shape, patterns.even_patterns[0]),
        cuts_done=np.zeros(shape, int),
        days_to_next=np.full(shape, np.nan),
        days_to_last=np.zeros(shape),
        share_done=np.full(shape, np.nan),
    )


def _shows_picking(so_far: CutsSoFar) -> np.ndarray:
    return (so_far.count >= _PICKED_FROM_CUTS) & (so_far.latest_day - so_far.first_day >= _PICKED_FROM_DAYS)


def _may_be_cleared(patterns: CutPatterns, so_far: CutsSoFar) -> np.ndarray:
    return ~(_shows_picking(so_far) | patterns.is_repeated | patterns.is_unknown)
