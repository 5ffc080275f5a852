"""Daily weather for every station with no day missing, and where each value came from."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import day_of_year
from cropyield_desktop.records.known import Known
from cropyield_desktop.weather.gaps import WeatherSource, fill_gaps
from cropyield_desktop.weather.neighbours import nearby_stations
from cropyield_desktop.weather.normals import daily_normals
from cropyield_desktop.weather.observations import checked_observations


@dataclass(frozen=True, eq=False)
class DailyWeather:
    """The weather of every station on consecutive days, with suspect values left out and all gaps filled."""

    first_day: int
    """Days since 1970-01-01, as all day numbers are."""
    stations: pd.Index
    variables: tuple[str, ...]
    values: np.ndarray
    """Station × day × variable."""
    sources: np.ndarray
    """The `WeatherSource` of each value."""
    suspects: np.ndarray
    """Station × day × `WEATHER_VARIABLES`: the marks of `checks.suspect_marks`, above 0 where a value was left out."""
    normals: np.ndarray
    """Station × day of the year × variable."""
    nearby: list[list[int]]
    """For each station, the others that can stand in for it, best first."""

    def window(self, station: int, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values and their sources, each `days.shape` × variable. Days outside the record take the normals."""
        day_count = self.values.shape[1]
        positions = days - self.first_day
        in_record = ((positions >= 0) & (positions < day_count))[..., None]
        positions = positions.clip(0, day_count - 1)
        values = np.where(in_record, self.values[station, positions], self.normals_on(station, days))
        sources = np.where(in_record, self.sources[station, positions], WeatherSource.NORMAL)
        return values, sources

    def normals_on(self, station: int, days: np.ndarray) -> np.ndarray:
        """`days.shape` × variable: the station's normals for those days' times of year."""
        return self.normals[station, day_of_year(days)]


_worked_out: WeakKeyDictionary[Known, DailyWeather] = WeakKeyDictionary()


def daily_weather(known: Known) -> DailyWeather:
    """The weather as it was known, with no day missing. It is worked out once for each `known`."""
    if known not in _worked_out:
        _worked_out[known] = _work_out(known)
    return _worked_out[known]


def _work_out(known: Known) -> DailyWeather:
    observations = checked_observations(known)
    days_of_year = day_of_year(observations.days)
    observed_normals = daily_normals(observations.values, days_of_year)
    anomalies = observations.values - observed_normals[:, days_of_year]
    # The first variable is the mean temperature wherever there is one, and that is what neighbours share most.
    nearby = nearby_stations(known.records, observations.stations, anomalies[..., :1])
    filled = fill_gaps(observations, nearby)
    return DailyWeather(
        first_day=int(observations.days[0]),
        stations=observations.stations,
        variables=observations.variables,
        values=filled.values,
        sources=filled.sources,
        suspects=observations.suspects,
        normals=filled.normals,
        nearby=nearby,
    )
