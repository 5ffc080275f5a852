"""What a crop with few cycles takes from the whole workspace: which plots do well, and what storms and area do.

Each effect is used only as far as the records bear it out, and fades as the crop's own model gets cycles to learn from.
"""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.samples.cycles import measured_seasons
from cropyield_desktop.samples.phase_weather import phase_features
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.training.doubts import usual_where_doubted
from cropyield_desktop.training.evidence import pooled_deviation
from cropyield_desktop.training.ranges import PRIOR_SPREAD
from cropyield_desktop.weather.daily import daily_weather

# The numbers in this file are judgements. Effects are on the natural logarithm of the yield.
# A crop with this many cycles borrows nothing.
_ENOUGH_CYCLES = 60
# A month of sowing, or a plot, is believed by half at this many cycles.
_PRIOR_CYCLES = 2
# A total loss counts as this share of the crop's mean.
_LOWEST_SHARE = 0.03
# This much of either makes one unit of storm. Twice the storm does less than twice the harm.
_STORM_UNITS = {"storm_rain_mm_season": 50.0, "gale_m_s_days_season": 5.0}
# A slope counts from this many standard errors on, and in full only far beyond.
_STANDARD_ERRORS = 2
# Until crops show otherwise, one takes this share of a plot's effect on the others, give or take as much.
_PRIOR_PLOT_SHARE = 0.4
# No spread is taken to be wider than this.
_WIDEST_SPREAD = 1.5
_TINY = 1e-9

_past_by_known: WeakKeyDictionary[Known, pd.DataFrame] = WeakKeyDictionary()
"""`_past_cycles`, which all crops share."""


@dataclass(frozen=True, eq=False)
class Borrowed:
    """For one crop. The default changes nothing."""

    plot_effects: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    """By plot."""
    area_effects: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    """By the cycle's name. Where cutting follows the orders, a larger bed gives less to the hectare."""
    storm_slope: float = 0.0
    level: float = 1.0
    """Takes out what those effects did to the crop's own past yields, which its model has learnt."""
    spread: float = PRIOR_SPREAD
    """How wrong to expect its yields to be, until its own errors tell."""

    @classmethod
    def learn(cls, known: Known, crop: str) -> "Borrowed":
        """From the believed yields of all crops."""
        share = 1 - len(known.finished(crop)) / _ENOUGH_CYCLES
        if share <= 0 or known.cycles["yield_kg_ha"].isna().all():
            return cls()
        if known not in _past_by_known:
            _past_by_known[known] = _past_cycles(known)
        past = _past_by_known[known]
        if past.empty:
            return cls()
        own = past[past["crop"] == crop]
        storm_slope = min(0, _slope(past, "storm"))
        area_slope = np.clip(_slope(past, "log_area"), -1, 0)
        explained = storm_slope * _within_crops(past, "storm") + area_slope * _within_crops(past, "log_area")

        cycles = known.cycles[known.cycles["crop"] == crop]
        # A crop with no yield has no area to compare with, and so no effect.
        log_areas = np.log(cycles.set_index("cycle")["area_ha"]) - own["log_area"].mean()
        borrowed = cls(
            plot_effects=share * _plot_effects(past.assign(departure=past["departure"] - explained), crop),
            area_effects=share * area_slope * log_areas.dropna(),
            storm_slope=share * storm_slope,
            spread=_spread(past, crop),
        )
        if not own["yield_kg_ha"].any():
            return borrowed
        without_effects_kg_ha = own["yield_kg_ha"] / borrowed._factors(
            own["cycle"], own["plot"], own["storm"].to_numpy()
        )
        return replace(borrowed, level=without_effects_kg_ha.mean() / own["yield_kg_ha"].mean())

    @property
    def changes_yields(self) -> bool:
        """Whether any effect is in use."""
        return bool(self.storm_slope or self.plot_effects.any() or self.area_effects.any())

    def factors(self, samples: Samples) -> np.ndarray | float:
        """What to multiply the model's yield of each sample by."""
        if not self.changes_yields:
            return 1.0
        return self.level * self._factors(samples.keys["name"], samples.keys["site"], _storms(samples.table))

    def _factors(self, cycle_names: pd.Series, plots: pd.Series, storms: np.ndarray) -> np.ndarray:
        of_plots = self.plot_effects.reindex(plots, fill_value=0.0).to_numpy()
        of_areas = self.area_effects.reindex(cycle_names, fill_value=0.0).to_numpy()
        return np.exp(of_plots + of_areas + self.storm_slope * storms)


def _past_cycles(known: Known) -> pd.DataFrame:
    """The believed cycles' facts, with `log_yield`, its `departure` from the usual, `log_area` and `storm`."""
    finished = known.cycles[known.cycles["outcome"] != "abandoned"].dropna(subset=["sown", "yield_kg_ha"])
    past = finished.assign(
        site=finished["plot"], start=finished["sown"], end=finished["harvest"].fillna(finished["closed_on"])
    )
    past = past[(past["end"] >= past["start"]) & (past.groupby("crop")["yield_kg_ha"].transform("max") > 0)]
    if past.empty:
        return past
    past = pd.concat(
        [
            cycles[np.isnan(usual_where_doubted(cycles, cycles["yield_kg_ha"].to_numpy()))]
            for _crop, cycles in past.groupby("crop")
        ]
    )
    mean_kg_ha = past.groupby("crop")["yield_kg_ha"].transform("mean")
    past["log_yield"] = np.log(np.maximum(past["yield_kg_ha"], _LOWEST_SHARE * mean_kg_ha + _TINY))
    from_mean = _within_crops(past, "log_yield")
    by_month = from_mean.groupby([past["crop"], past["sown"].dt.month])
    # Without the cycle itself, or a lone cycle in its month would explain its own departure away.
    of_month = (by_month.transform("sum") - from_mean) / (by_month.transform("size") - 1 + _PRIOR_CYCLES)

    seasons = measured_seasons(daily_weather(known), past, day_numbers(past[["start", "end"]]))
    weather = phase_features(seasons.daily, seasons.variables, seasons.series, seasons.bounds - seasons.first_day)
    return past.assign(
        departure=from_mean - of_month, log_area=np.log(past["area_ha"]), storm=_storms(pd.DataFrame(weather))
    )


def _storms(features: pd.DataFrame) -> np.ndarray:
    units = features.reindex(columns=list(_STORM_UNITS), fill_value=0.0).to_numpy() / list(_STORM_UNITS.values())
    return np.log1p(units.sum(axis=1))


def _within_crops(past: pd.DataFrame, column: str) -> pd.Series:
    """The column less its crop's mean, and 0 where it is unknown."""
    return (past[column] - past.groupby("crop")[column].transform("mean")).fillna(0)


def _slope(past: pd.DataFrame, column: str) -> float:
    """Of the departures on the column. It is 0 unless it is clearly more than chance."""
    values = _within_crops(past, column)
    # Cycles that ended in one week share their storms, and the cycles of one plot share its area.
    groups = past["end"].dt.to_period("W") if column == "storm" else past["plot"]
    independent_count = min(groups.nunique(), len(past) - past["crop"].nunique()) - 1
    if independent_count <= _PRIOR_CYCLES or (values**2).mean() < _TINY:
        return 0.0
    slope = (values @ past["departure"]) / (values @ values)
    unexplained_variance = ((past["departure"] - slope * values) ** 2).mean()
    squared_error = unexplained_variance / (values**2).mean() / independent_count
    return float(slope * max(0, 1 - _STANDARD_ERRORS**2 * squared_error / (slope**2 + _TINY)))


def _plot_effects(past: pd.DataFrame, crop: str) -> pd.Series:
    """By plot: how the other crops did there, times how well that has foretold a crop's yields."""
    cells = past.groupby(["plot", "crop"])["departure"].agg(["sum", "size"])
    of_others = cells.groupby("plot").transform("sum") - cells
    foretold = of_others["sum"] / (of_others["size"] + _PRIOR_CYCLES)
    came = cells["sum"] / cells["size"]
    weights = cells["size"] / (cells["size"] + _PRIOR_CYCLES)
    # The slope of what came on what was foretold, drawn toward the prior share.
    prior_weight = np.average(came**2, weights=weights) / _PRIOR_PLOT_SHARE**2 + _TINY
    slope = ((weights * foretold) @ came + prior_weight * _PRIOR_PLOT_SHARE) / (
        (weights * foretold) @ foretold + prior_weight
    )

    others = past[past["crop"] != crop].groupby("plot")["departure"]
    effects = np.clip(slope, 0, 1) * _share_beyond_chance(others) * others.sum() / (others.size() + _PRIOR_CYCLES)
    own_counts = past["plot"][past["crop"] == crop].value_counts().reindex(effects.index, fill_value=0)
    return effects * _PRIOR_CYCLES / (_PRIOR_CYCLES + own_counts)


def _share_beyond_chance(by_plot: "pd.api.typing.SeriesGroupBy") -> float:
    """How much of the difference between the plots' means is more than their cycles' scatter would give."""
    repeats = by_plot.size() - 1
    if repeats.sum() <= _PRIOR_CYCLES or by_plot.ngroups < 2:
        return 0.0
    variance_within = (by_plot.var().fillna(0) @ repeats) / repeats.sum()
    variance_between = (by_plot.size() @ (by_plot.mean() - by_plot.obj.mean()) ** 2) / (by_plot.ngroups - 1)
    return float(max(0, 1 - _STANDARD_ERRORS * variance_within / (variance_between + _TINY)))


def _spread(past: pd.DataFrame, crop: str) -> float:
    """The deviation of the crop's yields, helped out by the other crops'. Never less than the usual prior."""
    deviation = pooled_deviation(past["log_yield"], past["crop"], crop, PRIOR_SPREAD)
    # The crop's mean is as unsure as its yields are few.
    own_count = max(1, (past["crop"] == crop).sum())
    return float(np.clip(deviation * np.sqrt(1 + 1 / own_count), PRIOR_SPREAD, _WIDEST_SPREAD))
