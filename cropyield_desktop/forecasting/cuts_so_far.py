"""What some cycles have given so far."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

# By judgement, the size and the spacing of a cycle's cuts are told by its latest few.
_LATEST_CUTS = 4


@dataclass(frozen=True, eq=False)
class CutsSoFar:
    """For each of some cycles. Days are day numbers, and NaN like the weights where there is nothing to go by."""

    count: np.ndarray
    first_day: np.ndarray
    latest_day: np.ndarray
    pause_days: np.ndarray
    """The usual days between its latest cuts."""
    weighed_count: np.ndarray
    mean_kg_ha: np.ndarray
    """Of the cuts that were weighed."""
    latest_mean_kg_ha: np.ndarray
    """Of the latest of those."""

    @classmethod
    def of(cls, places: np.ndarray, days: np.ndarray, weights_kg_ha: np.ndarray, cycle_count: int) -> "CutsSoFar":
        """From cuts that are in order of day within each cycle. `places` has the position of each one's cycle."""
        count = np.bincount(places, minlength=cycle_count)
        order = np.argsort(places, kind="stable")
        places, days, weights_kg_ha = places[order], days[order], weights_kg_ha[order]
        cuts_after = count.cumsum()[places] - 1 - np.arange(len(places))
        is_latest_few = cuts_after < _LATEST_CUTS
        is_weighed = np.isfinite(weights_kg_ha)

        def mean_of(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            sums = np.bincount(places[chosen], values[chosen], cycle_count)
            counts = np.bincount(places[chosen], minlength=cycle_count)
            return sums / np.where(counts > 0, counts, np.nan)

        is_first = cuts_after == count[places] - 1
        return cls(
            count=count,
            first_day=mean_of(days, is_first),
            latest_day=mean_of(days, cuts_after == 0),
            pause_days=mean_of(np.diff(days, prepend=0), is_latest_few & ~is_first),
            weighed_count=np.bincount(places[is_weighed], minlength=cycle_count),
            mean_kg_ha=mean_of(weights_kg_ha, is_weighed),
            latest_mean_kg_ha=mean_of(weights_kg_ha, is_weighed & is_latest_few),
        )

    @classmethod
    def of_cycles(cls, cycles: pd.DataFrame, cuts: pd.DataFrame) -> "CutsSoFar":
        """For these `cycle_facts`, from their crop's `believed_cuts`."""
        cuts = cuts[cuts["cycle_id"].isin(cycles.index) & ~cuts["is_thinning"]]
        places = cycles.index.get_indexer(cuts["cycle_id"])
        weights_kg_ha = cuts["believed_kg"].to_numpy() / cycles["area_ha"].to_numpy()[places]
        return cls.of(places, cuts["day"].to_numpy(), weights_kg_ha, len(cycles))

    @property
    def picked_kg_ha(self) -> np.ndarray:
        """All that was cut, where a cut that was not weighed counts as the mean of those that were."""
        return self.count * self.mean_kg_ha

    def take(self, rows: np.ndarray) -> "CutsSoFar":
        """The cycles at these positions, or where this mask is true."""
        return CutsSoFar(*(getattr(self, field.name)[rows] for field in fields(self)))
