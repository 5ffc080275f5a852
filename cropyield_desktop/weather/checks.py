"""Weather values that are probably faults of the sensor. Each check is named for the fault that it finds."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from cropyield_desktop.records.tables import WEATHER_VARIABLES

Weather = dict[str, np.ndarray]
"""By variable, station × day."""
Check = Callable[[Weather, np.ndarray], Weather]
"""Takes the weather, and each day's place in the year in months from 0."""
_MEAN, _LOW, _HIGH = _TEMPERATURES = ("temperature_c", "temperature_min_c", "temperature_max_c")
_RADIATION = "radiation_mj_m2"
# A little beyond anything measured where crops grow.
_LIMITS = dict.fromkeys(_TEMPERATURES, (-70, 57)) | {
    "rainfall_mm": (0, 1900),
    "humidity_pct": (1, 101),
    _RADIATION: (0, 42),
    "wind_speed_m_s": (0, 50),
    "pressure_hpa": (500, 1090),
    "sea_level_pressure_hpa": (870, 1090),
}
_STUCK_DAYS = dict.fromkeys(_LIMITS, 7) | {"humidity_pct": 10, "wind_speed_m_s": 12}
_SPIKES = dict.fromkeys(_TEMPERATURES, 13) | {"pressure_hpa": 60, "sea_level_pressure_hpa": 60}
_MIN_DAYS_FOR_SEASON = 45


def suspect_values(values: np.ndarray, months: np.ndarray, checks: list[Check] | None = None) -> np.ndarray:
    """For station × day × `WEATHER_VARIABLES`: 0, or one more than the place in `CHECKS` of the first that objects."""
    weather = {
        name: values[..., place].copy()
        for place, name in enumerate(WEATHER_VARIABLES)
        if not np.isnan(values[..., place]).all()
    }
    marks = np.zeros(values.shape, np.uint8)
    for code, check in enumerate(checks or CHECKS, 1):
        for name, found in check(weather, months).items():
            marks[..., WEATHER_VARIABLES.index(name)][found & ~np.isnan(weather[name])] = code
            # Later checks compare days with each other, and must not be misled by these.
            weather[name][found] = np.nan
    return marks


def outage(weather: Weather, _months: np.ndarray) -> Weather:
    """A logger that was off writes zeros in every column, rain included."""
    telling = [weather[name] == 0 for name in (*_TEMPERATURES, "humidity_pct", "pressure_hpa") if name in weather]
    off = np.sum(telling, axis=0) >= min(3, max(2, len(telling)))
    return {name: off & (values == 0) for name, values in weather.items()}


def impossible(weather: Weather, _months: np.ndarray) -> Weather:
    return {name: (values < _LIMITS[name][0]) | (values > _LIMITS[name][1]) for name, values in weather.items()}


def spike(weather: Weather, _months: np.ndarray) -> Weather:
    """Far from the days on both sides, by more than this station's weather ever jumps. Rain has no spikes."""
    jumps = {name: _jump(weather[name]) for name in _SPIKES if name in weather}
    found = {}
    for name, jump in jumps.items():
        usual = pd.DataFrame(np.abs(np.diff(weather[name]))).mean(axis="columns").to_numpy()[:, None]
        # A real cold snap moves all three temperatures.
        others = [jumps[other] for other in _TEMPERATURES if other != name and other in jumps and name in _TEMPERATURES]
        shared = np.min(np.abs(others), axis=0) if others else 0
        found[name] = np.abs(jump) > np.fmax(_SPIKES[name], 6 * usual) + np.minimum(shared, 8)
    return found


def contradiction(weather: Weather, _months: np.ndarray) -> Weather:
    if _LOW not in weather or _HIGH not in weather:
        return {}
    crossed = weather[_LOW] > weather[_HIGH]
    found = {_LOW: crossed, _HIGH: crossed}
    if _MEAN in weather:
        found[_MEAN] = ~crossed & ((weather[_MEAN] < weather[_LOW] - 3) | (weather[_MEAN] > weather[_HIGH] + 3))
    return found


def dark_sensor(weather: Weather, months: np.ndarray) -> Weather:
    """Even a typhoon lets some light through, and never so little for days on end."""
    if _RADIATION not in weather:
        return {}
    light = weather[_RADIATION]
    bright = _by_season(np.where(light > 0.5, light, np.nan), months, 0.75, 1)
    around = pd.DataFrame(light.T).rolling(9, center=True, min_periods=3).median().to_numpy().T
    dead = (around < 0.05 * bright) & (light < 0.25 * bright)
    return {_RADIATION: (bright > 5) & ((light < np.minimum(0.35, 0.025 * bright)) | dead)}


def brighter_than_clear_sky(weather: Weather, months: np.ndarray) -> Weather:
    if _RADIATION not in weather:
        return {}
    light = weather[_RADIATION]
    return {_RADIATION: light > 1.25 * _by_season(light, months, 0.95, _MIN_DAYS_FOR_SEASON) + 1}


def stuck(weather: Weather, _months: np.ndarray) -> Weather:
    found = {}
    for name, values in weather.items():
        runs = (np.diff(values, prepend=np.nan) != 0).ravel().cumsum()
        long = (np.bincount(runs)[runs] >= _STUCK_DAYS[name]).reshape(values.shape)
        # Dry spells and polar nights repeat themselves, and gridded data repeats a drizzle.
        long &= (values >= 2) | (name not in ("rainfall_mm", _RADIATION))
        # A series that hardly ever varies was typed as round figures, not measured by a sensor that stuck.
        found[name] = long & (long.sum(axis=1) < 0.4 * (np.nan_to_num(values) != 0).sum(axis=1))[:, None]
    return found


CHECKS: list[Check] = [outage, impossible, spike, contradiction, dark_sensor, brighter_than_clear_sky, stuck]


def _jump(values: np.ndarray) -> np.ndarray:
    """The smaller of the differences from the day before and the day after, if they agree in sign."""
    before, after = np.diff(values, prepend=np.nan), -np.diff(values, append=np.nan)
    before, after = np.where(np.isnan(before), after, before), np.where(np.isnan(after), before, after)
    return np.where(before * after > 0, np.sign(before) * np.minimum(np.abs(before), np.abs(after)), 0)


def _by_season(values: np.ndarray, months: np.ndarray, quantile: float, min_days: int) -> np.ndarray:
    """Each station's quantile for the time of year, from the brighter of its month and the next nearest."""
    grouped = pd.DataFrame(values.T).groupby(months.astype(int) % 12)
    monthly = grouped.quantile(quantile).where(grouped.count() >= min_days).reindex(range(12)).to_numpy()
    nearest = np.where(months % 1 < 0.5, months - 1, months + 1).astype(int) % 12
    own = monthly[months.astype(int) % 12]
    return np.maximum(own, (own + np.where(np.isnan(monthly[nearest]), own, monthly[nearest])) / 2).T
