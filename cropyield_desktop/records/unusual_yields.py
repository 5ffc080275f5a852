"""Yields that are possible but far from the crop's usual, as after a slip of the decimal mark or the unit."""

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.runtime.messages import _

# A tenfold slip in a poor or a good season lands anywhere from about six times.
_FAR, _ABSURD = 6, 200
_MIN_USUAL_ROWS = 3


def unusual_yields(stored: pd.DataFrame, incoming: pd.DataFrame, by: list[str]) -> tuple[list[Fault], list[Fault]]:
    """The yields that are hardly believable, and those that are low enough to be either a slip or a disaster."""
    incoming = incoming[incoming["yield_kg_ha"] > 0].astype({ORIGIN: "int64"})

    def medians(rows: pd.DataFrame) -> pd.Series:
        grouped = rows[rows["yield_kg_ha"] > 0].groupby(by)["yield_kg_ha"]
        return incoming[by].join(grouped.median()[grouped.size() >= _MIN_USUAL_ROWS], on=by)["yield_kg_ha"]

    ratios = incoming["yield_kg_ha"] / medians(stored).fillna(medians(incoming))
    rows = incoming.assign(yield_kg_ha=incoming["yield_kg_ha"].round(1))
    unbelievable = (ratios > _FAR) | (ratios < 1 / _ABSURD)
    return (
        faults_in(
            rows[unbelievable], "yield_kg_ha", _("kg/ha is many times more or less than this crop usually gives")
        ),
        faults_in(
            rows[~unbelievable & (ratios < 1 / _FAR)],
            "yield_kg_ha",
            _("kg/ha is far less than this crop usually gives"),
        ),
    )
