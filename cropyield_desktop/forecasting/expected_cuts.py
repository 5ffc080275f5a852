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
    "expected_kg": "The field weight. A cycle's cuts add up to what it has left",
}


def expected_cuts(draws_of_crops: Iterable[CycleDraws], remaining_kg: pd.Series) -> pd.DataFrame:
    """`EXPECTED_CUT_COLUMNS`. Each cycle follows the draw that is nearest to its median days."""
    rows = [cuts for draws in draws_of_crops for cuts in _cuts_by_cycle(draws, remaining_kg)]
    table = pd.DataFrame(
        np.vstack([np.zeros((0, len(EXPECTED_CUT_COLUMNS))), *rows]), columns=list(EXPECTED_CUT_COLUMNS)
    )
    return table.astype({"cycle_id": int})


def _cuts_by_cycle(draws: CycleDraws, remaining_kg: pd.Series) -> list[np.ndarray]:
    """For each standing cycle, cut × column."""
    cuts = draws.cuts
    next_day, last_day = median_days(cuts.next_day), median_days(cuts.last_day)
    nearest_draws = (np.abs(cuts.next_day - next_day[:, None]) + np.abs(cuts.last_day - last_day[:, None])).argmin(
        axis=1
    )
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
