"""Daily weather for every station with no day missing, and where each value came from."""

from dataclasses import dataclass
from enum import IntEnum
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import dates_of, day_number, day_numbers, day_of_year
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.weather.checks import impossible, suspect_values
from cropyield_desktop.weather.neighbours import nearby_stations

_NORMAL_WINDOW_DAYS = 31
_MIN_OVERLAP_DAYS = 30
_YEARS_BEFORE_FIRST_CYCLE = 20
# Stations differ by a factor in these, and by an offset in the others.
PROPORTIONAL = ("rainfall_mm", "radiation_mj_m2", "wind_speed_m_s")


class WeatherSource(IntEnum):
    OBSERVED = 0
    FORECAST = 1
    INTERPOLATED = 2
    NEARBY = 3
    NORMAL = 4


@dataclass(frozen=True, eq=False)
class DailyWeather:
    first_day: int
    """Days since 1970-01-01, as all day numbers are."""
    stations: pd.Index
    variables: tuple[str, ...]
    values: np.ndarray
    """Station × day × variable."""
    sources: np.ndarray
    """The `WeatherSource` of each value."""
    suspects: np.ndarray
    """Station × day × `WEATHER_VARIABLES`: the `quality` marks of the observations that were left out."""
    normals: np.ndarray
    """Station × day of the year × variable."""
    nearby: list[list[int]]
    """For each station, the others that can stand in for it, best first."""

    def window(self, station: int, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values and sources on any days. Those outside the record are normals."""
        places = days - self.first_day
        inside = ((places >= 0) & (places < self.values.shape[1]))[..., None]
        places = places.clip(0, self.values.shape[1] - 1)
        return (
            np.where(inside, self.values[station, places], self.normals[station, day_of_year(days)]),
            np.where(inside, self.sources[station, places], WeatherSource.NORMAL),
        )


_worked_out: WeakKeyDictionary[Known, DailyWeather] = WeakKeyDictionary()


def daily_weather(known: Known) -> DailyWeather:
    """The weather as it was known, with no day missing. It is worked out once for each `known`."""
    if known not in _worked_out:
        _worked_out[known] = _filled_weather(known.records, known.cycles, known.as_of)
    return _worked_out[known]


def _filled_weather(records: Records, cycles: pd.DataFrame, as_of: pd.Timestamp) -> DailyWeather:
    """Gaps take a single day's interpolation, then a nearby station's weather, then normals."""
    rows, today = records.weather, day_number(as_of)
    days = day_numbers(rows["date"]).astype(int)
    first_cycle = int(np.nanmin(day_numbers(cycles[["sown", "harvest"]]), initial=today))
    first_day = max(days.min(initial=today), first_cycle - _YEARS_BEFORE_FIRST_CYCLE * 365)
    last_day = max(first_day, days[days <= today + 366].max(initial=first_day))
    stations = pd.Index(sorted({*rows["station"].unique(), *cycles["station"].unique()} or {""}), dtype="str")
    values = np.full((len(stations), last_day - first_day + 1, len(WEATHER_VARIABLES)), np.nan)
    forecasts = values.copy()
    places = pd.DataFrame({"station": stations.get_indexer(rows["station"]), "day": days - first_day}, rows.index)
    inside, is_forecast = (days >= first_day) & (days <= last_day), rows["known_on"].notna()
    issued = rows.join(places["day"])[inside & is_forecast].sort_values("known_on")
    newest = issued.groupby([places["station"], "day"])[list(WEATHER_VARIABLES)].last()
    forecasts[tuple(newest.index.get_level_values(level).astype(int) for level in (0, 1))] = newest.to_numpy()
    observed = inside & ~is_forecast.to_numpy()
    values[tuple(places.to_numpy()[observed].T)] = rows[list(WEATHER_VARIABLES)].to_numpy()[observed]
    dates = pd.DatetimeIndex(dates_of(np.arange(first_day, last_day + 1)))
    months = np.asarray(dates.month - 1 + (dates.day - 1) / 31)
    suspects = suspect_values(values, months)
    accepted = records.accepted_weather
    cells = np.array(
        [
            stations.get_indexer(accepted["station"]),
            day_numbers(accepted["date"]) - first_day,
            pd.Index(WEATHER_VARIABLES).get_indexer(accepted["variable"]),
        ],
        int,
    )
    there = (cells >= 0).all(axis=0) & (cells[1] < values.shape[1])
    # What was accepted is one value. If a later import replaces it, the new one is judged afresh.
    suspects[*cells[:, there]] *= values[*cells[:, there]] != accepted["accepted_value"].to_numpy()[there]
    values[suspects > 0] = np.nan
    forecasts[suspect_values(forecasts, months, [impossible]) > 0] = np.nan
    values, forecasts = _with_stand_ins(values), _with_stand_ins(forecasts)
    present = ~np.isnan(values).all(axis=(0, 1))
    present[WEATHER_VARIABLES.index("sea_level_pressure_hpa")] = False
    variables = tuple(name for name, there in zip(WEATHER_VARIABLES, present, strict=True) if there)
    values, forecasts = values[..., present], forecasts[..., present]

    year_days = day_of_year(np.arange(first_day, last_day + 1))
    normals = _normals(values, year_days)
    nearby = nearby_stations(records, stations, (values - normals[:, year_days])[..., :1])
    filled, sources = values.copy(), np.zeros(values.shape, np.uint8)

    def fill(source: WeatherSource, substitute: np.ndarray, station: int | slice = slice(None)) -> None:
        gaps = np.isnan(filled[station])
        np.copyto(filled[station], substitute, where=gaps)
        sources[station][gaps] = source

    # Rain does not carry over from one day to the next, so a neighbour knows better than yesterday and tomorrow.
    between = _between_days(values)
    fill(WeatherSource.INTERPOLATED, np.where(np.array(variables, str) == "rainfall_mm", np.nan, between))
    for station, others in enumerate(nearby):
        for other in others:
            fill(WeatherSource.NEARBY, _adjusted(values[other], values[station], variables), station)
    fill(WeatherSource.INTERPOLATED, between)
    # Again, because a new station's neighbours know its climate better than the whole workspace does.
    normals = _normals(filled, year_days)
    fill(WeatherSource.FORECAST, forecasts)
    fill(WeatherSource.NORMAL, normals[:, year_days])
    return DailyWeather(int(first_day), stations, variables, filled, sources, suspects, normals, nearby)


def _with_stand_ins(values: np.ndarray) -> np.ndarray:
    """Mean temperature from the extremes, and sea-level pressure for a station that has no other."""
    mean, low, high, pressure, at_sea = (
        values[..., WEATHER_VARIABLES.index(name)]
        for name in (
            "temperature_c",
            "temperature_min_c",
            "temperature_max_c",
            "pressure_hpa",
            "sea_level_pressure_hpa",
        )
    )
    np.copyto(mean, (low + high) / 2, where=np.isnan(mean))
    np.copyto(pressure, at_sea, where=np.isnan(pressure).all(axis=1, keepdims=True))
    return values


def _between_days(values: np.ndarray) -> np.ndarray:
    between = np.full(values.shape, np.nan)
    between[:, 1:-1] = (values[:, :-2] + values[:, 2:]) / 2
    return between


def _adjusted(other: np.ndarray, own: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
    """A neighbour's days, less its usual difference from the station."""
    both = ~np.isnan(other + own)
    count = both.sum(axis=0)
    own_sum, other_sum = own.sum(axis=0, where=both), other.sum(axis=0, where=both)
    factor = np.where(count >= 365, ((own_sum + 1) / (np.abs(other_sum) + 1)).clip(0.5, 2), 1)
    offset = np.where(count >= _MIN_OVERLAP_DAYS, (own_sum - other_sum) / np.maximum(count, 1), 0)
    adjusted = np.where(np.isin(variables, PROPORTIONAL), other * factor, other + offset)
    return np.where(np.array(variables, str) == "humidity_pct", adjusted.clip(0, 100), adjusted)


def _normals(values: np.ndarray, year_days: np.ndarray) -> np.ndarray:
    """The mean around each day of the year: the station's, else the workspace's, else that of the nearest season."""
    there = ~np.isnan(values)
    apart = np.abs(np.arange(365)[:, None] - np.arange(365))
    near = (np.minimum(apart, 365 - apart) <= _NORMAL_WINDOW_DAYS // 2).astype(float)
    order = np.argsort(year_days, kind="stable")
    seen, starts = np.unique(year_days[order], return_index=True)
    sums, counts = (
        near[:, seen] @ np.add.reduceat(part[:, order], starts, axis=1, dtype=float)
        for part in (np.where(there, values, 0.0), there)
    )
    with np.errstate(invalid="ignore"):
        own, shared = sums / counts, sums.sum(axis=0) / counts.sum(axis=0)
    for variable in shared.T:
        covered = np.flatnonzero(~np.isnan(variable))
        variable[:] = np.interp(np.arange(365), covered, variable[covered], period=365)
    return np.where(counts > 0, own, shared)
