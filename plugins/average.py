"""The plain baseline that every other model has to beat."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Model, Samples, Training, hookimpl

_SEASON_WIDTH_DAYS = 15
# A season or a plot counts as much as the overall mean once it has this many cycles.
_PRIOR_CYCLES = 2


class Average(Model):
    """The usual yield for the time of sowing, times how the plot compares. For a region, its last five years."""

    name = "average"

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.state: Mapping[str, np.ndarray] = {}
        if samples.kind == "regions":
            return
        days, mean = _sowing_days(samples), yield_kg_ha.mean()
        apart = np.abs(np.arange(366)[:, None] - np.arange(366))
        weights = np.exp(-0.5 * (np.minimum(apart, 365 - apart) / _SEASON_WIDTH_DAYS) ** 2)
        sums, counts = (weights @ np.bincount(days, values, 366) for values in (yield_kg_ha, None))
        by_day = (sums + _PRIOR_CYCLES * mean) / (counts + _PRIOR_CYCLES)
        totals = pd.DataFrame({"got": yield_kg_ha, "usual": by_day[days]}).groupby(samples.keys["site"]).sum()
        totals += _PRIOR_CYCLES * mean + 1e-9
        ratios = (totals["got"] / totals["usual"]).to_numpy()
        self.state = {"by_day": by_day, "plots": totals.index.to_numpy(str), "ratios": ratios}

    def predict(self, samples: Samples) -> np.ndarray:
        if samples.kind == "regions":
            return samples.table["recent_mean_kg_ha"].to_numpy()
        ratios = np.append(self.state["ratios"], 1.0)[pd.Index(self.state["plots"]).get_indexer(samples.keys["site"])]
        return self.state["by_day"][_sowing_days(samples)] * ratios

    def save(self) -> dict[str, np.ndarray]:
        return dict(self.state)

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.state = state


def _sowing_days(samples: Samples) -> np.ndarray:
    return samples.keys["start"].dt.day_of_year.to_numpy() - 1


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    register(Average)
