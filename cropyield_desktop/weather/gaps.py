"""Filling the gaps in the weather: interpolation, then a nearby station, then a weather forecast, then normals."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cropyield_desktop.records.days import day_of_year
from cropyield_desktop.weather.neighbours import less_usual_difference
from cropyield_desktop.weather.normals import daily_normals
from cropyield_desktop.weather.observations import Observations


class WeatherSource(IntEnum):
    """Where a day's value came from."""

    OBSERVED = 0
    FORECAST = 1
    INTERPOLATED = 2
    NEARBY = 3
    NORMAL = 4


@dataclass(frozen=True, eq=False)
class FilledWeather:
    """The observations with no gap left."""

    values: np.ndarray
    """Station × day × variable."""
    sources: np.ndarray
    """The `WeatherSource` of each value."""
    normals: np.ndarray
    """Station × day of the year × variable."""


def fill_gaps(observations: Observations, nearby: list[list[int]]) -> FilledWeather:
    """Give each gap the best substitute that there is. `nearby` has each station's neighbours, best first."""
    observed = observations.values
    values = observed.copy()
    sources = np.full(values.shape, WeatherSource.OBSERVED, np.uint8)

    interpolated = _interpolated_single_days(observed)
    # Rain does not carry over from one day to the next, so a neighbour knows better than yesterday and tomorrow.
    is_rain = np.array(observations.variables, str) == "rainfall_mm"
    _fill(values, sources, np.where(is_rain, np.nan, interpolated), WeatherSource.INTERPOLATED)
    for station, neighbours in enumerate(nearby):
        for neighbour in neighbours:
            borrowed = less_usual_difference(observed[neighbour], observed[station], observations.variables)
            _fill(values[station], sources[station], borrowed, WeatherSource.NEARBY)
    # What is left to interpolate is the rain that no neighbour had.
    _fill(values, sources, interpolated, WeatherSource.INTERPOLATED)

    # With the borrowed days, because a new station's neighbours know its climate better than the whole workspace does.
    days_of_year = day_of_year(observations.days)
    normals = daily_normals(values, days_of_year)
    _fill(values, sources, observations.forecasts, WeatherSource.FORECAST)
    _fill(values, sources, normals[:, days_of_year], WeatherSource.NORMAL)
    return FilledWeather(values=values, sources=sources, normals=normals)


def _fill(values: np.ndarray, sources: np.ndarray, substitutes: np.ndarray, source: WeatherSource) -> None:
    """Put the substitutes into the gaps, in place. Where a substitute is NaN, the gap stays for the next source."""
    gaps = np.isnan(values)
    np.copyto(values, substitutes, where=gaps)
    sources[gaps] = source


def _interpolated_single_days(values: np.ndarray) -> np.ndarray:
    """Station × day × variable: the mean of the day before and the day after. NaN if either is missing."""
    interpolated = np.full(values.shape, np.nan)
    interpolated[:, 1:-1] = (values[:, :-2] + values[:, 2:]) / 2
    return interpolated
