"""A scenario's climate, as monthly changes to the observed one. Typed changes apply in full from the first year."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.samples.panel import CLIMATE_YEARS, Panel, mean_of_known

# A projection's single years are its own weather, not climate, so each is replaced by the mean of this many around it.
_PROJECTION_MEAN_YEARS = 11
# Both are judgements, for months that are nearly dry, where a ratio of rain would otherwise have no bound.
_ADDED_RAIN_MM = 1
_MAX_RAIN_FACTOR = 5
# Rain cannot fall by more than all of it. A cooling beyond the same figure is a slip too.
_LOWEST_CHANGE = -100
# Enough to show how the workspace spells them.
_REGIONS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Scenario:
    """What a user asks to have changed, and up to which year."""

    to_year: int
    warming_c: tuple[float, ...] = (0.0,)
    """One value for the year, or twelve. So is `rain_change_pct`."""
    rain_change_pct: tuple[float, ...] = (0.0,)
    projection: pd.DataFrame | None = None
    """With the columns of `monthly_weather` in `TABLES`."""
    irrigation_change_points: float = 0.0
    """Added to the irrigated share, which is in percent."""
    area_change_pct: float = 0.0
    through_month: int = 12
    """The month in which a season ends. Above 12, it is in the next year."""


@dataclass(frozen=True, eq=False)
class ClimateChange:
    """Changed weather is the usual weather × `factors` + `shifts`. Rain has factors, and other variables shifts."""

    shifts: np.ndarray
    """Region × future year × month × variable, as is `factors`."""
    factors: np.ndarray
    notes: list[str]
    """For each region, what the projection lacks, or empty."""


def climate_change(scenario: Scenario, panel: Panel, years: np.ndarray) -> ClimateChange:
    """The change in each of `years`, which run to one past the scenario's last. Refuses one that cannot be applied."""
    is_temperature = _is_temperature(panel)
    _check_typed_change(scenario.warming_c, is_temperature, _("temperature"))
    _check_typed_change(scenario.rain_change_pct, panel.is_rain, _("rain"))
    region_count = len(panel.weather)
    shape = (region_count, len(years), 12, len(panel.variables))
    shifts = np.zeros(shape) + np.outer(scenario.warming_c, is_temperature)
    factors = np.ones(shape) + np.outer(scenario.rain_change_pct, panel.is_rain) / 100
    if scenario.projection is None:
        return ClimateChange(shifts=shifts, factors=factors, notes=[""] * region_count)
    projected = _projected_change(scenario.projection, panel, years)
    return ClimateChange(shifts=shifts + projected.shifts, factors=factors * projected.factors, notes=projected.notes)


def _is_temperature(panel: Panel) -> np.ndarray:
    return np.array(["temp" in name for name in panel.variables], bool)


def _check_typed_change(values: tuple[float, ...], applies_to: np.ndarray, what: str) -> None:
    if len(values) not in (1, 12) or not np.isfinite(values).all() or min(values) < _LOWEST_CHANGE:
        raise Refusal(_("Give the change of {what} as one number, or as twelve for the months.", what=what))
    if any(values) and not applies_to.any():
        raise Refusal(_("The monthly weather has no column for {what}, so it cannot be changed.", what=what))


def _projected_change(projection: pd.DataFrame, panel: Panel, years: np.ndarray) -> ClimateChange:
    """A projection's change from its own last historical years, so that its bias cancels, or else from the normals."""
    own_years, weather = _projection_as_array(projection, panel, years)
    is_future = own_years >= years[0]
    own_past = mean_of_known(weather[:, ~is_future][:, -CLIMATE_YEARS:], 1)
    future = _running_mean(weather[:, is_future], own_years[is_future], years)
    reference = np.where(np.isnan(own_past), panel.normals, own_past)[:, None]

    differences = _with_temperatures_filled(future - reference, _is_temperature(panel))
    ratios = ((future + _ADDED_RAIN_MM) / (np.abs(reference) + _ADDED_RAIN_MM)).clip(0, _MAX_RAIN_FACTOR)
    return ClimateChange(
        shifts=np.where(panel.is_rain, 0, np.nan_to_num(differences)),
        factors=np.where(panel.is_rain & ~np.isnan(ratios), ratios, 1),
        notes=[_projection_note(past, ahead) for past, ahead in zip(own_past, future, strict=True)],
    )


def _projection_as_array(projection: pd.DataFrame, panel: Panel, years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The projection's years, and its weather as the panel's region × those years × month × the panel's variable."""
    regions = pd.Index(panel.series["region"].unique())
    rows = projection[projection["region"].isin(regions)]
    if rows.empty or rows.columns.intersection(panel.variables).empty:
        raise Refusal(
            _(
                "The projection must share a region and a variable with the workspace: {regions}; {variables}.",
                regions=listed(regions, _REGIONS_NAMED),
                variables=listed(panel.variables),
            )
        )
    scenario_last_year = years[-2]
    if rows["year"].max() < scenario_last_year:
        raise Refusal(_("The projection ends in {year:g}, before the scenario does.", year=rows["year"].max()))
    own_years, year_places = np.unique(rows["year"], return_inverse=True)
    region_places = regions.get_indexer(rows["region"])
    month_places = rows["month"].astype(int) - 1
    weather = np.full((len(regions), len(own_years), 12, len(panel.variables)), np.nan)
    weather[region_places, year_places, month_places] = rows.reindex(columns=panel.variables).to_numpy(float)
    return own_years, weather


def _running_mean(weather: np.ndarray, own_years: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Region × `years` × month × variable. Where none of the projection's years is near, the nearest stands in."""
    means = []
    for year in years:
        years_apart = np.abs(own_years - year)
        in_window = years_apart <= max(_PROJECTION_MEAN_YEARS // 2, years_apart.min())
        means.append(mean_of_known(weather[:, in_window], 1))
    return np.stack(means, axis=1)


def _with_temperatures_filled(differences: np.ndarray, is_temperature: np.ndarray) -> np.ndarray:
    """The same differences, where a temperature that the projection lacks moves with those that it has."""
    mean_warming_c = mean_of_known(np.where(is_temperature, differences, np.nan), -1)
    return np.where(np.isnan(differences) & is_temperature, mean_warming_c[..., None], differences)


def _projection_note(own_past: np.ndarray, future: np.ndarray) -> str:
    if np.isnan(future).all():
        return _("The projection lacks this region.")
    if np.isnan(own_past).all():
        return _("The projection has no past years, so any bias in it counts as change.")
    return ""
