"""Suspect weather: values that are probably faults of the sensor. Each check is named for the fault that it finds.

The thresholds are judgements, made to let real storms and cold snaps through.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from cropyield_desktop.records.tables import WEATHER_VARIABLES

ByVariable = dict[str, np.ndarray]
"""For each variable, station × day."""
Check = Callable[[ByVariable, np.ndarray], ByVariable]
"""Takes the weather and each day's time of year, in months from 0. Returns true where a value is suspect."""

_MEAN = "temperature_c"
_MINIMUM = "temperature_min_c"
_MAXIMUM = "temperature_max_c"
_TEMPERATURES = (_MEAN, _MINIMUM, _MAXIMUM)
_RADIATION = "radiation_mj_m2"

# Any one of these may be zero on a real day, but hardly three at once, or both where there are only two.
_OUTAGE_VARIABLES = (*_TEMPERATURES, "humidity_pct", "pressure_hpa")
_OUTAGE_ZEROS = 3
_OUTAGE_MIN_ZEROS = 2

# A little beyond anything measured where crops grow.
POSSIBLE = dict.fromkeys(_TEMPERATURES, (-70, 57)) | {
    "rainfall_mm": (0, 1900),
    "humidity_pct": (1, 101),
    _RADIATION: (0, 42),
    "wind_speed_m_s": (0, 50),
    "pressure_hpa": (500, 1090),
    "sea_level_pressure_hpa": (870, 1090),
}

# A spike is at least this far from the days on both sides, in the variable's unit.
_SPIKE_SIZES = dict.fromkeys(_TEMPERATURES, 13) | {"pressure_hpa": 60, "sea_level_pressure_hpa": 60}
# At a changeable station, it is also this many times the usual change from day to day.
_SPIKE_USUAL_CHANGES = 6
# A real cold snap moves all three temperatures, which excuses up to this much more.
_COLD_SNAP_ALLOWANCE_C = 8

# A mean and its extremes may be taken over different hours, so they need not agree exactly.
_MEAN_OUTSIDE_EXTREMES_C = 3

# A bright day for the season is the upper quartile of those on which the sensor gave anything.
_BRIGHT_QUANTILE = 0.75
_WORKING_SENSOR_MJ_M2 = 0.5
# Where even bright days have less, as in a northern winter, darkness is no fault.
_MIN_BRIGHT_MJ_M2 = 5
# A single day is too dark when it is below both this amount and this share of a bright day.
_DARK_DAY_MJ_M2 = 0.35
_DARK_DAY_SHARE = 0.025
# A dim day is suspect amid a dark spell, whose median, over enough measured days, is far below a bright day.
_DIM_DAY_SHARE = 0.25
_DARK_SPELL_SHARE = 0.05
_DARK_SPELL_DAYS = 9
_DARK_SPELL_MIN_DAYS = 3

# The season's 95th percentile stands for a clear sky, once there is more than one month's record of it.
_CLEAR_SKY_QUANTILE = 0.95
_CLEAR_SKY_MIN_DAYS = 45
# Too bright is a quarter above that, and a margin more for the darkest seasons.
_TOO_BRIGHT_FACTOR = 1.25
_TOO_BRIGHT_MARGIN_MJ_M2 = 1

# Humidity and wind are reported coarsely, so they repeat by chance for longer.
_STUCK_DAYS = dict.fromkeys(POSSIBLE, 7) | {"humidity_pct": 10, "wind_speed_m_s": 12}
# Dry spells and polar nights repeat themselves, and gridded data repeats a drizzle. Below these, a run is no fault.
_MAY_REPEAT_BELOW = {"rainfall_mm": 2, _RADIATION: 2}
# A series with this share in long runs was typed as round figures, not measured by a sensor that stuck.
_ROUND_FIGURES_SHARE = 0.4


def suspect_marks(values: np.ndarray, months: np.ndarray, checks: list[Check] | None = None) -> np.ndarray:
    """For station × day × `WEATHER_VARIABLES`: 0, or the number of the first check that objects, counting from 1.

    The checks are by default all `CHECKS`.
    """
    weather = {
        name: values[..., position].copy()
        for position, name in enumerate(WEATHER_VARIABLES)
        if not np.isnan(values[..., position]).all()
    }
    marks = np.zeros(values.shape, np.uint8)
    for number, check in enumerate(checks or CHECKS, 1):
        for name, suspect in check(weather, months).items():
            marks_of_variable = marks[..., WEATHER_VARIABLES.index(name)]
            marks_of_variable[suspect & ~np.isnan(weather[name])] = number
            # Later checks compare days with each other, and must not be misled by these.
            weather[name][suspect] = np.nan
    return marks


def outage(weather: ByVariable, _months: np.ndarray) -> ByVariable:
    """The zeros of a day on which the logger was off, and wrote them in every column, rain included."""
    zeros = [weather[name] == 0 for name in _OUTAGE_VARIABLES if name in weather]
    zeros_needed = np.clip(len(zeros), _OUTAGE_MIN_ZEROS, _OUTAGE_ZEROS)
    logger_off = np.sum(zeros, axis=0) >= zeros_needed
    return {name: logger_off & (values == 0) for name, values in weather.items()}


def impossible(weather: ByVariable, _months: np.ndarray) -> ByVariable:
    """Values beyond what has been measured where crops grow."""
    suspects = {}
    for name, values in weather.items():
        lowest, highest = POSSIBLE[name]
        suspects[name] = (values < lowest) | (values > highest)
    return suspects


def spike(weather: ByVariable, _months: np.ndarray) -> ByVariable:
    """Temperatures and pressures far from the days on both sides, by more than the station's weather ever jumps."""
    jumps = {name: _jumps(weather[name]) for name in _SPIKE_SIZES if name in weather}
    suspects = {}
    for name in jumps:
        daily_changes = pd.DataFrame(np.abs(np.diff(weather[name])))
        usual_change = daily_changes.mean(axis="columns").to_numpy()[:, None]
        limit = np.fmax(_SPIKE_SIZES[name], _SPIKE_USUAL_CHANGES * usual_change)
        suspects[name] = jumps[name] > limit + _cold_snap_allowance_c(name, jumps)
    return suspects


def contradiction(weather: ByVariable, _months: np.ndarray) -> ByVariable:
    """A minimum temperature above the maximum, or a mean well outside them."""
    if _MINIMUM not in weather or _MAXIMUM not in weather:
        return {}
    crossed = weather[_MINIMUM] > weather[_MAXIMUM]
    suspects = {_MINIMUM: crossed, _MAXIMUM: crossed}
    if _MEAN in weather:
        too_low = weather[_MEAN] < weather[_MINIMUM] - _MEAN_OUTSIDE_EXTREMES_C
        too_high = weather[_MEAN] > weather[_MAXIMUM] + _MEAN_OUTSIDE_EXTREMES_C
        suspects[_MEAN] = ~crossed & (too_low | too_high)
    return suspects


def dark_sensor(weather: ByVariable, months: np.ndarray) -> ByVariable:
    """Radiation near zero for the season. Even a typhoon lets some light through, and does not last for a week."""
    if _RADIATION not in weather:
        return {}
    radiation = weather[_RADIATION]
    while_working = np.where(radiation > _WORKING_SENSOR_MJ_M2, radiation, np.nan)
    bright = _seasonal_quantile(while_working, months, _BRIGHT_QUANTILE, min_days=1)
    dark_day = radiation < np.minimum(_DARK_DAY_MJ_M2, _DARK_DAY_SHARE * bright)

    spells = pd.DataFrame(radiation.T).rolling(_DARK_SPELL_DAYS, center=True, min_periods=_DARK_SPELL_MIN_DAYS)
    median_of_spell = spells.median().to_numpy().T
    dark_spell = median_of_spell < _DARK_SPELL_SHARE * bright
    dim_day = radiation < _DIM_DAY_SHARE * bright
    return {_RADIATION: (bright > _MIN_BRIGHT_MJ_M2) & (dark_day | (dark_spell & dim_day))}


def brighter_than_clear_sky(weather: ByVariable, months: np.ndarray) -> ByVariable:
    """Radiation that is too bright for the season."""
    if _RADIATION not in weather:
        return {}
    radiation = weather[_RADIATION]
    clear_sky = _seasonal_quantile(radiation, months, _CLEAR_SKY_QUANTILE, min_days=_CLEAR_SKY_MIN_DAYS)
    return {_RADIATION: radiation > _TOO_BRIGHT_FACTOR * clear_sky + _TOO_BRIGHT_MARGIN_MJ_M2}


def stuck(weather: ByVariable, _months: np.ndarray) -> ByVariable:
    """One value for days on end, in a series that otherwise varies."""
    suspects = {}
    for name, values in weather.items():
        in_long_run = _run_lengths(values) >= _STUCK_DAYS[name]
        if name in _MAY_REPEAT_BELOW:
            in_long_run &= values >= _MAY_REPEAT_BELOW[name]
        nonzero_days = (np.nan_to_num(values) != 0).sum(axis=1)
        otherwise_varies = in_long_run.sum(axis=1) < _ROUND_FIGURES_SHARE * nonzero_days
        suspects[name] = in_long_run & otherwise_varies[:, None]
    return suspects


# The plainest faults come first, since a value is reported under the first check that finds it.
CHECKS: list[Check] = [outage, impossible, spike, contradiction, dark_sensor, brighter_than_clear_sky, stuck]
REASONS = (*(check.__name__ for check in CHECKS), "flagged")
"""For each mark, counting from 1. The last is for a value that its own source doubts."""


def _jumps(values: np.ndarray) -> np.ndarray:
    """Station × day: how far a value stands above both the day before and the day after, or below both. Else 0."""
    above_before = np.diff(values, prepend=np.nan)
    above_after = -np.diff(values, append=np.nan)
    # Beside a gap, the one side that there is has to decide.
    above_before = np.where(np.isnan(above_before), above_after, above_before)
    above_after = np.where(np.isnan(above_after), above_before, above_after)
    stands_out = above_before * above_after > 0
    return np.where(stands_out, np.minimum(np.abs(above_before), np.abs(above_after)), 0)


def _cold_snap_allowance_c(name: str, jumps: ByVariable) -> np.ndarray | float:
    """Station × day: how much of a temperature's jump is excused because the other temperatures jumped too."""
    others = [jumps[other] for other in _TEMPERATURES if other != name and other in jumps]
    if name not in _TEMPERATURES or not others:
        return 0.0
    return np.minimum(np.min(others, axis=0), _COLD_SNAP_ALLOWANCE_C)


def _run_lengths(values: np.ndarray) -> np.ndarray:
    """Station × day: the length of the run of equal values that each day is part of."""
    starts_run = np.diff(values, prepend=np.nan) != 0
    run_numbers = starts_run.ravel().cumsum()
    return np.bincount(run_numbers)[run_numbers].reshape(values.shape)


def _seasonal_quantile(values: np.ndarray, months: np.ndarray, quantile: float, min_days: int) -> np.ndarray:
    """Station × day: the quantile for the day's calendar month, or NaN where that has fewer than `min_days`.

    In the half of a month that borders a brighter one, it is raised half way to that month's.
    """
    own_month = months.astype(int) % 12
    by_month = pd.DataFrame(values.T).groupby(own_month)
    quantiles = by_month.quantile(quantile).where(by_month.count() >= min_days).reindex(range(12)).to_numpy()

    in_first_half = months % 1 < 0.5
    bordering_month = np.where(in_first_half, months - 1, months + 1).astype(int) % 12
    own = quantiles[own_month]
    bordering = np.where(np.isnan(quantiles[bordering_month]), own, quantiles[bordering_month])
    return np.maximum(own, (own + bordering) / 2).T
