"""Rolling yields forward year by year, in several runs that each draw their own weather."""

from dataclasses import replace

import numpy as np

from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.panel import CLIMATE_YEARS, Panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.training.validation import ValidatedModel


def draw_future_weather(panel: Panel, first_year: int, run_count: int, seed: int) -> np.ndarray:
    """Run × region × future year × month × variable, with each year drawn from the last `CLIMATE_YEARS` recorded.

    A run takes the same year in every region. Over the runs, no year is taken twice until all have been.
    """
    first_column = first_year - panel.first_year
    has_weather = ~np.isnan(panel.weather[:, :first_column]).all(axis=(0, 2, 3))
    # With no weather at all, the panel's first year serves, which is as empty as any.
    pool = np.flatnonzero(has_weather)[-CLIMATE_YEARS:] if has_weather.any() else np.zeros(1, int)
    random = np.random.default_rng(seed)
    future_year_count = panel.weather.shape[1] - first_column
    columns_by_year = [np.resize(random.permutation(pool), run_count) for _year in range(future_year_count)]
    columns_by_run = np.array(columns_by_year).T
    drawn = panel.weather[:, columns_by_run].swapaxes(0, 1)
    return np.where(np.isnan(drawn), panel.normals[:, None], drawn)


def panel_of_runs(
    panel: Panel,
    series: np.ndarray,
    future_weather: np.ndarray,
    *,
    area_change_pct: float = 0.0,
    irrigation_change_points: float = 0.0,
) -> Panel:
    """A new panel with the series at these positions once for each run, so that one prediction serves all runs.

    Each run has regions of its own, with its part of `future_weather`, as `draw_future_weather` shapes it.
    """
    run_count, region_count, future_year_count = future_weather.shape[:3]
    future = slice(-future_year_count, None)
    weather = np.tile(panel.weather, (run_count, 1, 1, 1))
    weather[:, future] = future_weather.reshape(run_count * region_count, *future_weather.shape[2:])

    rows = np.tile(series, run_count)
    names = panel.series.iloc[rows].reset_index(drop=True)
    names["place"] += np.repeat(np.arange(run_count), len(series)) * region_count
    attributes = {name: by_year[rows] for name, by_year in panel.attributes.items()}
    if "area_ha" in attributes:
        attributes["area_ha"][:, future] *= 1 + area_change_pct / 100
    if "irrigated_pct" in attributes:
        irrigated_pct = attributes["irrigated_pct"][:, future] + irrigation_change_points
        attributes["irrigated_pct"][:, future] = irrigated_pct.clip(0, 100)
    return replace(
        panel,
        series=names,
        yields_kg_ha=panel.yields_kg_ha[rows],
        listed=panel.listed[rows],
        attributes=attributes,
        weather=weather,
        normals=np.tile(panel.normals, (run_count, 1, 1)),
    )


def roll_forward(panel: Panel, years: np.ndarray, through_month: int, trained: ValidatedModel, job: Job) -> np.ndarray:
    """Series × year, in kg/ha. Each year's predictions are written into the panel, as the next year's history."""
    every_series = np.arange(len(panel.series))
    for index, year in enumerate(years):
        job.report(index / len(years), _("Rolling forward to {year}", year=year))
        samples = region_samples(panel, every_series, year, through_month)
        panel.yields_kg_ha[:, year - panel.first_year] = trained.fitted.predict(samples, job)
    return panel.yields_kg_ha[:, years - panel.first_year]
