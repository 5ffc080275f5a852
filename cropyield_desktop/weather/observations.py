"""The weather table as arrays of station × day × variable, with suspect values left out and gaps still open."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import dates_of, day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.weather.checks import REASONS, impossible, suspect_marks

# Draws look back this many years at most. Older weather, or a mistyped year, would only take up memory.
MAX_YEARS_BACK = 20
# For the same reason, a weather forecast is read no more than a year ahead.
_MAX_DAYS_AHEAD = 366
_LONGEST_MONTH_DAYS = 31


@dataclass(frozen=True, eq=False)
class Observations:
    """What the stations measured, and what was forecast for them. NaN is a gap."""

    stations: pd.Index
    """Those with weather or with cycles. The empty name stands for plots that name no station."""
    days: np.ndarray
    """Consecutive day numbers."""
    variables: tuple[str, ...]
    """Those that some station has measured, in the order of `WEATHER_VARIABLES`."""
    values: np.ndarray
    """Station × day × variable."""
    forecasts: np.ndarray
    """Station × day × variable: the newest imported weather forecast."""
    suspects: np.ndarray
    """Station × day × `WEATHER_VARIABLES`: the marks of `checks.suspect_marks`, above 0 where a value was left out."""


def checked_observations(known: Known) -> Observations:
    """The known weather, without the suspect values that nobody has accepted."""
    stations = _station_names(known)
    days = _days_covered(known)
    values = _observed(known.records.weather, stations, days)
    forecasts = _newest_forecasts(known.records.weather, stations, days)

    months = _months_into_year(days)
    suspects = suspect_marks(values, months)
    suspects[_listed_cells(known.records.flagged_weather, "flagged_value", values, stations, days)] = len(REASONS)
    suspects[_listed_cells(known.records.accepted_weather, "accepted_value", values, stations, days)] = 0
    values[suspects > 0] = np.nan
    forecasts[suspect_marks(forecasts, months, [impossible]) > 0] = np.nan

    _derive_missing_variables(values)
    _derive_missing_variables(forecasts)
    measured = ~np.isnan(values).all(axis=(0, 1))
    # It has served as the pressure where there was no other, and is no variable of its own.
    measured[WEATHER_VARIABLES.index("sea_level_pressure_hpa")] = False
    return Observations(
        stations=stations,
        days=days,
        variables=tuple(name for name, is_measured in zip(WEATHER_VARIABLES, measured, strict=True) if is_measured),
        values=values[..., measured],
        forecasts=forecasts[..., measured],
        suspects=suspects,
    )


def suspects_among(weather: pd.DataFrame) -> pd.DataFrame:
    """The `station`, `date`, `variable`, `value` and `reason` of each that the checks doubt, in these rows alone."""
    stations = pd.Index(weather["station"].unique())
    recorded = day_numbers(weather["date"]).astype(int)
    recorded = recorded[np.abs(recorded - np.quantile(recorded, 0.5, method="lower")) <= MAX_YEARS_BACK * 365]
    days = np.arange(recorded.min(), recorded.max() + 1)
    values = _observed(weather, stations, days)
    marks = suspect_marks(values, _months_into_year(days))
    cells = np.nonzero(marks)
    station_positions, day_positions, variable_positions = cells
    return pd.DataFrame(
        {
            "station": stations[station_positions],
            "date": dates_of(days[day_positions]),
            "variable": np.array(WEATHER_VARIABLES)[variable_positions],
            "value": values[cells],
            "reason": np.array(REASONS)[marks[cells] - 1],
        }
    )


def _station_names(known: Known) -> pd.Index:
    names = {*known.records.weather["station"].unique(), *known.cycles["station"].unique()}
    return pd.Index(sorted(names or {""}), dtype="str")


def _days_covered(known: Known) -> np.ndarray:
    """The day numbers from the first weather that can be of use to the last. There is always at least one."""
    today = day_number(known.as_of)
    recorded = day_numbers(known.records.weather["date"]).astype(int)
    first_cycle_day = int(np.nanmin(day_numbers(known.cycles[["sown", "harvest"]]), initial=today))
    first_day = max(recorded.min(initial=today), first_cycle_day - MAX_YEARS_BACK * 365)
    last_day = recorded[recorded <= today + _MAX_DAYS_AHEAD].max(initial=first_day)
    return np.arange(first_day, last_day + 1)


def _observed(weather: pd.DataFrame, stations: pd.Index, days: np.ndarray) -> np.ndarray:
    is_forecast = weather["known_on"].notna()
    return _as_array(weather[~is_forecast] if is_forecast.any() else weather, stations, days)


def _newest_forecasts(weather: pd.DataFrame, stations: pd.Index, days: np.ndarray) -> np.ndarray:
    forecasts = weather.dropna(subset="known_on").sort_values("known_on")
    return _as_array(forecasts.groupby(["station", "date"], as_index=False).last(), stations, days)


def _as_array(weather: pd.DataFrame, stations: pd.Index, days: np.ndarray) -> np.ndarray:
    """Station × day × `WEATHER_VARIABLES`. Each variable lies together in memory, since it is checked on its own."""
    codes, names = pd.factorize(weather["station"])
    day_positions = day_numbers(weather["date"]).astype(int) - days[0]
    covered = (day_positions >= 0) & (day_positions < len(days))
    places = (stations.get_indexer(names)[codes] * len(days) + day_positions)[covered]
    values = np.full((len(WEATHER_VARIABLES), len(stations) * len(days)), np.nan)
    for of_variable, name in zip(values, WEATHER_VARIABLES, strict=True):
        of_variable[places] = weather[name].to_numpy(float)[covered]
    return np.moveaxis(values.reshape(-1, len(stations), len(days)), 0, -1)


def _months_into_year(days: np.ndarray) -> np.ndarray:
    """Each day's time of year, from 0 on 1 January to just under 12."""
    dates = pd.DatetimeIndex(dates_of(days))
    return np.asarray(dates.month - 1 + (dates.day - 1) / _LONGEST_MONTH_DAYS)


def _listed_cells(
    rows: pd.DataFrame, value_column: str, values: np.ndarray, stations: pd.Index, days: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The station, day and variable positions in `values` of those that were accepted, or flagged."""
    station_positions = stations.get_indexer(rows["station"])
    day_positions = day_numbers(rows["date"]) - days[0]
    variable_positions = pd.Index(WEATHER_VARIABLES).get_indexer(rows["variable"])
    cells = np.array([station_positions, day_positions, variable_positions], int)
    covered = (cells >= 0).all(axis=0) & (day_positions < len(days))
    cells = cells[:, covered]
    # Each row is about one value. If a later import replaces that, the new one is judged afresh.
    unchanged = values[tuple(cells)] == rows[value_column].to_numpy()[covered]
    return tuple(cells[:, unchanged])


def _derive_missing_variables(values: np.ndarray) -> None:
    """In place: mean temperature from the extremes, and sea-level pressure for a station that has no other."""
    by_name = dict(zip(WEATHER_VARIABLES, np.moveaxis(values, -1, 0), strict=True))
    mean_c = by_name["temperature_c"]
    midpoint_c = (by_name["temperature_min_c"] + by_name["temperature_max_c"]) / 2
    np.copyto(mean_c, midpoint_c, where=np.isnan(mean_c))

    pressure_hpa = by_name["pressure_hpa"]
    never_measured = np.isnan(pressure_hpa).all(axis=1, keepdims=True)
    np.copyto(pressure_hpa, by_name["sea_level_pressure_hpa"], where=never_measured)
