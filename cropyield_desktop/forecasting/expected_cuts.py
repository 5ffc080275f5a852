"""Each cut that is to come, on its likeliest day."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.cut_draws import median_days, range_of_days
from cropyield_desktop.forecasting.cycle_draws import CycleDraws
from cropyield_desktop.forecasting.progress import STANDING_STAGES
from cropyield_desktop.records.columns import Columns

EXPECTED_CUT_COLUMNS: Columns = {
    "cycle_id": "The id of a cycle that is growing or planned",
    "day": "The day number. A cycle's first and last are its median next and last cut",
    "early": "The day number that begins its 80% range",
    "late": "The one that ends it",
    "expected_kg": "The field weight, if the cycle goes on for about that long",
}
# The weights come from this share of the draws, whose days are nearest to the median ones. A judgement.
_NEAREST_SHARE = 0.25


def expected_cuts(draws_of_crops: Iterable[CycleDraws]) -> pd.DataFrame:
    """`EXPECTED_CUT_COLUMNS`. Each cycle follows the draw that is nearest to its median days."""
    rows = [cuts for draws in draws_of_crops for cuts in _cuts_by_cycle(draws)]
    table = pd.DataFrame(
        np.vstack([np.zeros((0, len(EXPECTED_CUT_COLUMNS))), *rows]), columns=list(EXPECTED_CUT_COLUMNS)
    )
    return table.astype({"cycle_id": int})


def _cuts_by_cycle(draws: CycleDraws) -> list[np.ndarray]:
    """For each standing cycle, cut × column."""
    cuts = draws.cuts
    next_day, last_day = median_days(cuts.next_day), median_days(cuts.last_day)
    days_off = np.abs(cuts.next_day - next_day[:, None]) + np.abs(cuts.last_day - last_day[:, None])
    nearest_draws = days_off.argmin(axis=1)
    # A cycle that is picked for longer gives more, so the mean of all draws would swell the cuts of the median one.
    is_near = days_off <= np.quantile(days_off, _NEAREST_SHARE, axis=1, keepdims=True)
    is_near |= ~(cuts.share_picked > 0).any(axis=1, keepdims=True)
    remaining_kg = draws.standing_kg_ha.mean(axis=1, where=is_near) * draws.counted_ha
    # Cycle × (day, early, late).
    at_next = np.column_stack([next_day, *range_of_days(cuts.next_day)])
    at_last = np.column_stack([last_day, *range_of_days(cuts.last_day)])

    tables = []
    for row in np.flatnonzero(draws.cycles["stage"].isin(STANDING_STAGES)):
        cycle_id = draws.cycles.index[row]
        progress, shares = cuts.patterns.rest_of(
            cuts.pattern[row, nearest_draws[row]], cuts.cuts_done[row, nearest_draws[row]]
        )
        days = np.round(at_next[row] + progress[:, None] * (at_last[row] - at_next[row]))
        tables.append(np.column_stack([np.full(len(days), cycle_id), days, shares * remaining_kg[cycle_id]]))
    return tables
