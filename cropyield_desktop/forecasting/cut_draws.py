"""Draws of each open cycle's remaining cuts: when they come, and how the weight is spread over them."""

from dataclasses import dataclass, replace

import numpy as np

from cropyield_desktop.forecasting.cut_patterns import CutPatterns
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar
from cropyield_desktop.forecasting.further_cuts import ExpectedYields, updated_yields, ways_to_go_on
from cropyield_desktop.training.draws import weighted_picks
from cropyield_desktop.training.ranges import RANGE_QUANTILES

# By judgement: a cycle that has given all that was expected, and is still open, has this share of that left.
_LEAST_SHARE_LEFT = 0.05
# Keeps a cut that falls exactly on a day from being rounded down to the day before.
_ROUNDING_DAYS = 1e-6


@dataclass(frozen=True, eq=False)
class CutDraws:
    """Each array is cycle × draw. The cuts from the next to the last are spaced and sized as in the pattern."""

    patterns: CutPatterns
    next_day: np.ndarray
    last_day: np.ndarray
    pattern: np.ndarray
    cuts_done: np.ndarray
    """How many of the pattern's cuts lie behind."""
    share_done: np.ndarray
    """Of the whole yield: 0 before the first cut, and NaN where the rest is cleared in one cut."""

    @property
    def is_uncut(self) -> np.ndarray:
        """Whether the first cut is still to come."""
        return self.share_done == 0

    @property
    def is_cleared(self) -> np.ndarray:
        """Whether one more cut takes whatever the yield has left."""
        return np.isnan(self.share_done)

    @property
    def share_picked(self) -> np.ndarray:
        """`share_done` where the picking goes on, and NaN in the other two cases."""
        return np.where(self.is_uncut, np.nan, self.share_done)

    def take(self, rows: np.ndarray) -> "CutDraws":
        """The cycles at these positions."""
        arrays = (self.next_day, self.last_day, self.pattern, self.cuts_done, self.share_done)
        return CutDraws(self.patterns, *(array[rows] for array in arrays))

    def share_cut_by(self, day: int) -> np.ndarray:
        """Cycle × draw: the share of the remaining weight that is cut by the end of the day."""
        shares = (self.last_day <= day).astype(float)
        under_way = (self.next_day <= day) & (day < self.last_day)
        pattern = self.pattern[under_way]
        cuts_done = self.cuts_done[under_way]
        next_day = self.next_day[under_way]

        # Half a day more, since the pattern's cuts fall on the nearest day.
        progress = (day + 0.5 - next_day) / (self.last_day[under_way] - next_day)
        start = self.patterns.days[pattern, cuts_done]
        day_in_pattern = start + progress * (self.patterns.spans[pattern] - start) - _ROUNDING_DAYS
        share_in = self.patterns.shares_by_day[pattern, np.maximum(day_in_pattern, start).astype(int)]
        share_before = self.patterns.shares_before[pattern, cuts_done]
        shares[under_way] = (share_in - share_before) / (1 - share_before)
        return shares

    def by_week(self, remaining_kg: np.ndarray, mondays: np.ndarray) -> np.ndarray:
        """Week × draw: the cycles' remaining weights, cycle × draw, added up by the consecutive weeks of their cuts."""
        sundays = np.append(mondays - 1, mondays[-1] + 6)
        return np.diff([(remaining_kg * self.share_cut_by(day)).sum(axis=0) for day in sundays], axis=0)

    def following_plans(self, planned_days: np.ndarray, waited_until: np.ndarray) -> "CutDraws":
        """With each plan that lies ahead kept, as the next cut or as the last, whichever it is nearer to.

        `planned_days` is cycle × draw, and NaN without a plan. No cut comes by a cycle's day `waited_until`.
        """
        waited_until = waited_until[:, None]
        plan = median_days(planned_days)[:, None]
        is_ahead = plan > waited_until
        is_last = np.abs(plan - median_days(self.last_day)[:, None]) <= np.abs(
            plan - median_days(self.next_day)[:, None]
        )
        planned_days = np.maximum(planned_days, waited_until + 1)

        share_of_wait = (self.next_day - waited_until) / (self.last_day - waited_until)
        next_before_plan = waited_until + np.ceil((planned_days - waited_until) * share_of_wait)
        next_day = np.where(is_last, next_before_plan, planned_days)
        last_day = np.where(is_last, planned_days, planned_days + self.last_day - self.next_day)
        return replace(
            self,
            next_day=np.where(is_ahead, next_day, self.next_day),
            last_day=np.where(is_ahead, last_day, self.last_day),
        )


def draw_cuts(
    patterns: CutPatterns,
    so_far: CutsSoFar,
    due_days: np.ndarray,
    expected: ExpectedYields,
    chances: np.ndarray,
    today: int,
) -> CutDraws:
    """`due_days` has the drawn first cuts, and `chances` picks the patterns. Both are cycle × draw."""
    weights = patterns.weights_for(np.median(due_days, axis=1), today)
    # In order of span, so that even chances give an even spread of last cuts.
    by_span = np.argsort(patterns.spans, kind="stable")
    pattern = by_span[weighted_picks(weights[:, by_span], chances)]
    draws = CutDraws(
        patterns,
        next_day=due_days.copy(),
        last_day=due_days + patterns.spans[pattern],
        pattern=pattern,
        cuts_done=np.zeros(chances.shape, int),
        share_done=np.zeros(chances.shape),
    )

    picked = so_far.count > 0
    if picked.any():
        so_far = so_far.take(picked)
        ways = ways_to_go_on(patterns, so_far, expected._replace(kg_ha=expected.kg_ha[picked]), today)
        ways = ways.picked(weighted_picks(ways.weights, chances[picked]))
        on_time = np.round(so_far.latest_day[:, None] + ways.days_to_next)
        draws.next_day[picked] = np.where(np.isnan(on_time), due_days[picked], np.maximum(on_time, today + 1))
        draws.last_day[picked] = draws.next_day[picked] + np.round(ways.days_to_last)
        draws.pattern[picked] = ways.pattern
        draws.cuts_done[picked] = ways.cuts_done
        draws.share_done[picked] = ways.share_done
    return draws


def remaining_kg_ha(
    draws: CutDraws, so_far: CutsSoFar, expected: ExpectedYields, yield_draws_kg_ha: np.ndarray, normal: np.ndarray
) -> np.ndarray:
    """Cycle × draw: what is left to cut. `normal` has the draws that picked the errors of the model's yields."""
    updated = updated_yields(so_far, draws.share_picked, expected)
    errors = np.exp(updated.deviation * normal - updated.deviation**2 / 2)
    of_picking = updated.kg_ha * (1 - draws.share_done) * errors
    of_stock = stock_left_kg_ha(so_far, yield_draws_kg_ha)
    return np.select([draws.is_uncut, draws.is_cleared], [yield_draws_kg_ha, of_stock], of_picking)


def stock_left_kg_ha(so_far: CutsSoFar, yield_draws_kg_ha: np.ndarray) -> np.ndarray:
    """Cycle × draw: the yield less what has been weighed, but never nothing."""
    weighed_kg_ha = np.nan_to_num(so_far.weighed_count * so_far.mean_kg_ha)[:, None]
    return np.maximum(yield_draws_kg_ha - weighed_kg_ha, _LEAST_SHARE_LEFT * yield_draws_kg_ha)


def median_days(days: np.ndarray) -> np.ndarray:
    """For each cycle, the middle one of its days, cycle × draw."""
    return np.quantile(days, 0.5, axis=1, method="nearest")


def range_of_days(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cycle, the ends of the range of its days, cycle × draw. However well days were kept, one can slip."""
    early, late = np.quantile(days, RANGE_QUANTILES, axis=1, method="nearest")
    return early, np.maximum(late, early + 1)
