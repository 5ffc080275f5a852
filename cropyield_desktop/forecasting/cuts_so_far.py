"""What a crop's cycles have given so far, with the weights that a forecast can go by."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.cuts import CUT_COLUMNS
from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.records.known import Known

BELIEVED_CUT_COLUMNS: Columns = CUT_COLUMNS | {
    "believed_kg": "The weight, with a usual one for a doubted one, and as it would be without the reported losses",
    "is_doubted": "Whether a cut of a cycle that is still open weighs far more than any other of the crop",
}

# The numbers in this file are judgements.
# A cut is doubted at this many times the crop's largest ones, by weight and by area alike, given this many cuts.
_WILD_FACTOR = 4
_LARGEST_QUANTILE = 0.95
_MIN_CUTS_TO_DOUBT = 5
# What is picked after a heavier loss than this says little of what would have been.
_LEAST_SHARE_LEFT = 0.2
# The size and the spacing of a cycle's cuts are judged by its latest few.
_LATEST_CUTS = 4
# Until more than this many cuts show otherwise, one strays by this much. None counts as straying by more than the last.
_PRIOR_CUTS = 3
_PRIOR_CUT_DEVIATION = 0.4
_WIDEST_CUT_DEVIATION = 2


def believed_cuts(known: Known, crop: str, usual_where_doubted_kg_ha: pd.Series) -> pd.DataFrame:
    """The crop's cuts, with `BELIEVED_CUT_COLUMNS`. The series has the cycles whose yield is doubted, by id."""
    cycles = known.cycles[known.cycles["crop"] == crop]
    cuts = known.cuts[known.cuts["cycle_id"].isin(cycles.index)]
    of_cycle = cycles.loc[cuts["cycle_id"]].set_axis(cuts.index)

    corrections = usual_where_doubted_kg_ha / cycles["yield_kg_ha"].where(cycles["yield_kg_ha"] > 0)
    believed_kg = cuts["quantity_kg"] * cuts["cycle_id"].map(corrections).fillna(1)
    per_hectare = believed_kg / of_cycle["area_ha"]
    is_doubted = _is_wild(believed_kg) & _is_wild(per_hectare) & of_cycle["closed_on"].isna()
    believed_kg = believed_kg.mask(is_doubted, per_hectare.dropna().quantile(0.5) * of_cycle["area_ha"])
    shares_left = _shares_left(known, of_cycle["cycle"], cuts["day"])
    return cuts.assign(believed_kg=believed_kg / shares_left, is_doubted=is_doubted)


def cut_deviation(cuts: pd.DataFrame) -> float:
    """How much one of these `believed_cuts` strays from its cycle's level, as the deviation of its logarithm."""
    weighed = cuts[cuts["believed_kg"] > 0]
    steps = np.log(weighed["believed_kg"]).groupby(weighed["cycle_id"]).diff().dropna()
    # A step has the luck of two cuts.
    squares = ((steps - steps.median()) ** 2 / 2).clip(upper=_WIDEST_CUT_DEVIATION**2).sum()
    return float(np.sqrt((squares + _PRIOR_CUTS * _PRIOR_CUT_DEVIATION**2) / (len(steps) + _PRIOR_CUTS)))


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
        cuts = cuts[cuts["cycle_id"].isin(cycles.index)]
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


def _is_wild(weights: pd.Series) -> pd.Series:
    weighed = weights[weights > 0]
    if len(weighed) < _MIN_CUTS_TO_DOUBT:
        return pd.Series(False, weights.index)
    return weights > _WILD_FACTOR * weighed.quantile(_LARGEST_QUANTILE, interpolation="lower")


def _shares_left(known: Known, cycle_names: pd.Series, days: pd.Series) -> pd.Series:
    """For each cut, the share of its crop that the losses reported before it had left."""
    reports = known.records.damage
    pairs = pd.DataFrame({"cycle": cycle_names, "day": days}).reset_index(names="cut").merge(reports, on="cycle")
    earlier = pairs[day_numbers(pairs["date"]) < pairs["day"]]
    shares = (1 - earlier["loss_pct"] / 100).groupby(earlier["cut"]).prod()
    return shares.reindex(days.index, fill_value=1.0).clip(lower=_LEAST_SHARE_LEFT)
