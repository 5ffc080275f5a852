"""A recent mishap: a storm or the like that struck the cycles standing on one day. Later sowings do not inherit it.

The latest yields set the level that forecasts start from, so it would otherwise be taken for a lasting fall.
"""

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples, Training

from ..average import Average

# Harvests this recent are compared with what the older ones say is usual, if there are this many of those.
_RECENT = pd.Timedelta(days=150)
_MIN_OLDER_CYCLES = 8
# A cycle was struck if it gave less than this share of the usual.
_STRUCK_SHARE = 0.7
# It was one mishap if this share of those stood on one day. Low yields that go on for longer are a new level.
_SHARE_ON_ONE_DAY = 0.7
# All of a slow crop stands on one day. So a longer run of low harvests than this needs a good one to have ended it.
_LONGEST_WITHOUT_RECOVERY = np.timedelta64(45, "D")


def struck_lately(samples: Samples, yield_kg_ha: np.ndarray) -> np.ndarray:
    """For each cycle, whether it was in a recent mishap."""
    keys = samples.keys
    is_recent = (keys["end"] > keys["end"].max() - _RECENT).to_numpy()
    nobody = np.zeros(len(samples), bool)
    if (~is_recent).sum() < _MIN_OLDER_CYCLES:
        return nobody
    usual = Average()
    usual.fit(samples.take(~is_recent), yield_kg_ha[~is_recent], Training())
    # Nothing says what is usual at a new station.
    has_past = keys["station"].isin(keys["station"][~is_recent]).to_numpy()
    is_low = is_recent & has_past & (yield_kg_ha < _STRUCK_SHARE * usual.predict(samples))
    if not is_low.any():
        return nobody

    sown = keys["start"].to_numpy()
    cut = keys["end"].to_numpy()
    # Day × cycle. The day on which most of them stood is one of their harvest days.
    days = np.unique(cut[is_low])[:, None]
    low_and_standing = is_low & (sown <= days) & (days <= cut)
    struck = low_and_standing[low_and_standing.sum(axis=1).argmax()]
    has_recovered = (~is_low & (cut > cut[struck].max())).any()
    may_be_over = has_recovered or np.ptp(cut[struck]) <= _LONGEST_WITHOUT_RECOVERY
    return struck if may_be_over and struck.sum() >= _SHARE_ON_ONE_DAY * is_low.sum() else nobody
