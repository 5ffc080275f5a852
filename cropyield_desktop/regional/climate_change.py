"""A scenario's climate, as monthly changes to the observed one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.samples.panel import CLIMATE_YEARS, Panel, mean_of_known

# A projection's single years are its own weather, not climate, so each is averaged with this many on either side.
_SMOOTHING_YEARS = 5


@dataclass(frozen=True, eq=False)
class Scenario:
    to_year: int
    warming_c: tuple[float, ...] = (0.0,)
    """One value for the year, or twelve. So is `rain_change_pct`."""
    rain_change_pct: tuple[float, ...] = (0.0,)
    projection: pd.DataFrame | None = None
    """In the shape of the monthly weather table."""
    irrigation_change_points: float = 0.0
    area_change_pct: float = 0.0
    through_month: int = 12


@dataclass(frozen=True, eq=False)
class ClimateChange:
    shifts: np.ndarray
    factors: np.ndarray
    """Each region × future year × month × variable."""
    notes: list[str]
    """For each region."""


def climate_change(scenario: Scenario, panel: Panel, years: np.ndarray) -> ClimateChange:
    is_heat = np.array(["temp" in name for name in panel.variables], bool)
    is_rain = panel.is_rain
    for values, applies, what in (
        (scenario.warming_c, is_heat, _("temperature")),
        (scenario.rain_change_pct, is_rain, _("rain")),
    ):
        if len(values) not in (1, 12) or not np.isfinite(values).all() or min(values) < -100:
            raise Refusal(_("Give the change of {what} as one number, or as twelve for the months.", what=what))
        if any(values) and not applies.any():
            raise Refusal(_("The monthly weather has no column for {what}, so it cannot be changed.", what=what))
    shape = (len(panel.weather), len(years), 12, len(panel.variables))
    shifts = np.zeros(shape) + np.outer(scenario.warming_c, is_heat)
    factors = np.ones(shape) + np.outer(scenario.rain_change_pct, is_rain) / 100
    if scenario.projection is None:
        return ClimateChange(shifts, factors, [""] * shape[0])
    future, reference, notes = _projected(scenario.projection, panel, years)
    change = future - reference[:, None]
    # A projection often has the mean temperature alone, and the extremes move with it.
    change = np.where(
        np.isnan(change) & is_heat, mean_of_known(np.where(is_heat, change, np.nan), -1)[..., None], change
    )
    ratio = ((future + 1) / (np.abs(reference[:, None]) + 1)).clip(0, 5)
    return ClimateChange(
        shifts + np.nan_to_num(change) * ~is_rain, factors * np.where(is_rain & ~np.isnan(ratio), ratio, 1), notes
    )


def _projected(projection: pd.DataFrame, panel: Panel, years: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The projection's future, and what to measure it from: its own recent past if it has one, so its bias cancels."""
    regions = pd.Index(panel.series["region"].unique())
    rows = projection[projection["region"].isin(regions)]
    if rows.empty or rows.columns.intersection(panel.variables).empty:
        raise Refusal(
            _(
                "The projection must share a region and a variable with the workspace: {regions}; {variables}.",
                regions=listed(regions, 3),
                variables=listed(panel.variables),
            )
        )
    if rows["year"].max() < years[-2]:
        raise Refusal(_("The projection ends in {year:g}, before the scenario does.", year=rows["year"].max()))
    own_years, at = np.unique(rows["year"], return_inverse=True)
    values = np.full((len(regions), len(own_years), 12, len(panel.variables)), np.nan)
    values[regions.get_indexer(rows["region"]), at, rows["month"].astype(int) - 1] = rows.reindex(
        columns=panel.variables
    ).to_numpy(float)
    ahead = own_years >= years[0]
    reference = mean_of_known(values[:, ~ahead][:, -CLIMATE_YEARS:], 1)
    distances = np.abs(own_years[ahead] - years[:, None])
    windows = distances <= np.maximum(_SMOOTHING_YEARS, distances.min(axis=1, keepdims=True))
    future = np.stack([mean_of_known(values[:, ahead][:, window], 1) for window in windows], axis=1)
    notes = np.select(
        [np.isnan(future).all(axis=(1, 2, 3)), np.isnan(reference).all(axis=(1, 2))],
        [
            _("The projection lacks this region."),
            _("The projection has no past years, so any bias in it counts as change."),
        ],
        "",
    )
    return future, np.where(np.isnan(reference), panel.normals, reference), notes.tolist()
