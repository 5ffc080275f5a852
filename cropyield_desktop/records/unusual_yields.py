"""Yields that are possible but far from the crop's median, as after a slip of the decimal mark or the unit."""

from typing import NamedTuple

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.runtime.messages import _

# A tenfold slip in a poor or a good season lands anywhere from about six times the median, or a sixth of it.
_FAR_FROM_MEDIAN = 6
# A disaster can leave very little. Below a two-hundredth, tonnes taken for kilograms are the likelier cause.
_ABSURDLY_BELOW_MEDIAN = 200
# The fewest whose median one wild value cannot move.
_MIN_YIELDS_FOR_MEDIAN = 3


class UnusualYields(NamedTuple):
    """The incoming yields that deserve a second look."""

    hardly_believable: list[Fault]
    low: list[Fault]
    """Low enough to be either a slip or a disaster."""


def unusual_yields(stored: pd.DataFrame, incoming: pd.DataFrame, by: list[str]) -> UnusualYields:
    """The incoming yields that are far from the median of their group: the stored one, or else their own.

    Both frames have `yield_kg_ha` and the columns `by`, which make a group. `incoming` has `ORIGIN` too.
    """
    incoming = incoming[incoming["yield_kg_ha"] > 0].astype({ORIGIN: "int64"})
    median_kg_ha = _group_medians(stored, incoming, by).fillna(_group_medians(incoming, incoming, by))
    ratios = incoming["yield_kg_ha"] / median_kg_ha
    hardly_believable = (ratios > _FAR_FROM_MEDIAN) | (ratios < 1 / _ABSURDLY_BELOW_MEDIAN)
    low = ~hardly_believable & (ratios < 1 / _FAR_FROM_MEDIAN)
    quoted = incoming.assign(yield_kg_ha=incoming["yield_kg_ha"].round(1))
    return UnusualYields(
        hardly_believable=faults_in(
            quoted[hardly_believable], "yield_kg_ha", _("kg/ha is many times more or less than this crop usually gives")
        ),
        low=faults_in(quoted[low], "yield_kg_ha", _("kg/ha is far less than this crop usually gives")),
    )


def _group_medians(evidence: pd.DataFrame, incoming: pd.DataFrame, by: list[str]) -> pd.Series:
    """For each incoming row, the median of its group's positive yields in `evidence`. NaN where they are too few."""
    yields = evidence[evidence["yield_kg_ha"] > 0].groupby(by)["yield_kg_ha"]
    medians = yields.median()[yields.size() >= _MIN_YIELDS_FOR_MEDIAN]
    return incoming[by].join(medians, on=by)["yield_kg_ha"]
