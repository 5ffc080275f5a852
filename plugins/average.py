"""The plain baseline that every other model has to beat."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Model, Samples, Training, hookimpl

_YEAR_DAYS = 365
_LEAP_YEAR_DAYS = 366
# The deviation of the bell that weighs nearby sowing dates. A judgement: sowings a fortnight apart grow much alike.
_SEASON_WIDTH_DAYS = 15
# A sowing date or a plot counts as much as the overall mean once it has this many cycles. A judgement.
_PRIOR_CYCLES = 2
# Keeps a plot's ratio at 1 where every crop has failed.
_TINY_KG_HA = 1e-9


class Average(Model):
    """The usual yield for the time of sowing, times how the plot compares. For a region, its last five years."""

    name = "average"

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.state: Mapping[str, np.ndarray] = {}
        if samples.kind == "regions":
            return
        sowing_days = _sowing_days(samples)
        usual_by_day = _usual_yield_by_sowing_day(sowing_days, yield_kg_ha)
        ratios = _plot_ratios(samples.keys["site"], yield_kg_ha, usual_by_day[sowing_days])
        self.state = {"by_day": usual_by_day, "plots": ratios.index.to_numpy(str), "ratios": ratios.to_numpy()}

    def predict(self, samples: Samples) -> np.ndarray:
        if samples.kind == "regions":
            return samples.table["recent_mean_kg_ha"].to_numpy()
        plot_places = pd.Index(self.state["plots"]).get_indexer(samples.keys["site"])
        # A new plot has place −1, and so takes the ratio that is appended.
        ratios = np.append(self.state["ratios"], 1.0)[plot_places]
        return self.state["by_day"][_sowing_days(samples)] * ratios

    def save(self) -> dict[str, np.ndarray]:
        return dict(self.state)

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.state = state


def _sowing_days(samples: Samples) -> np.ndarray:
    """Each row's day of the year, from 0."""
    return samples.keys["start"].dt.day_of_year.to_numpy() - 1


def _usual_yield_by_sowing_day(sowing_days: np.ndarray, yield_kg_ha: np.ndarray) -> np.ndarray:
    """For each day of the year, the mean kg/ha of the cycles sown near it, drawn toward the overall mean."""
    days = np.arange(_LEAP_YEAR_DAYS)
    days_apart = np.abs(days[:, None] - days)
    days_apart = np.minimum(days_apart, _YEAR_DAYS - days_apart)
    nearness = np.exp(-0.5 * (days_apart / _SEASON_WIDTH_DAYS) ** 2)
    sums_kg_ha = nearness @ np.bincount(sowing_days, yield_kg_ha, minlength=_LEAP_YEAR_DAYS)
    counts = nearness @ np.bincount(sowing_days, minlength=_LEAP_YEAR_DAYS)
    return (sums_kg_ha + _PRIOR_CYCLES * yield_kg_ha.mean()) / (counts + _PRIOR_CYCLES)


def _plot_ratios(plots: pd.Series, yield_kg_ha: np.ndarray, usual_kg_ha: np.ndarray) -> pd.Series:
    """By plot: what it gave over what is usual for its sowing dates, drawn toward 1."""
    totals = pd.DataFrame({"given": yield_kg_ha, "usual": usual_kg_ha}).groupby(plots).sum()
    totals += _PRIOR_CYCLES * yield_kg_ha.mean() + _TINY_KG_HA
    return totals["given"] / totals["usual"]


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `average`."""
    register(Average)
