"""Daily terms for the stresses and the growth that a phase's means and plain sums hide.

The first paper has none of them. Their thresholds are judgements: round figures that serve every crop, and leave it to
the model to learn how much each term matters.
"""

from collections.abc import Iterator

import numpy as np

# What a day has above these counts as a storm. The wind is the day's mean, which is far below its gusts.
STORM_LIMITS = {"rainfall_mm": 40.0, "wind_speed_m_s": 4.0}
# The terms that are averaged over a phase. The others are summed.
AVERAGED_TERMS = ("vapour_deficit_kpa",)

# A day with this much rain counts as one whole wet day, and a day with less as a part of one.
_WET_DAY_MM = 5
# From the mean to the lowest and the highest temperature, for a station that records neither.
_HALF_DAILY_RANGE_C = 4
# Growth starts at the base, and gains nothing more above the ceiling.
_GROWTH_BASE_C = 5
_GROWTH_CEILING_C = 30
_HEAT_ABOVE_C = 30
_COLD_BELOW_C = 10
# Warm, damp days favour disease. A day counts in part between each pair, and in full above both.
_MUGGY_HUMIDITY_PCT = (80, 90)
_MUGGY_TEMPERATURE_C = (15, 25)
# Crops differ in the temperature that they like, so light is weighed three ways.
_BEST_TEMPERATURES_C = {"cool": 14, "mild": 21, "warm": 28}
# The distance between those, so that each way fades as the next takes over.
_LIGHT_USE_WIDTH_C = 7


def stress_and_growth_terms(weather: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """The name and the values of each term that these variables allow, in their shape. One is made at a time."""
    if "rainfall_mm" in weather:
        yield "storm_rain_mm", np.maximum(weather["rainfall_mm"] - STORM_LIMITS["rainfall_mm"], 0)
        yield "wet_days", (weather["rainfall_mm"] / _WET_DAY_MM).clip(0, 1)
    if "wind_speed_m_s" in weather:
        yield "gale_m_s_days", np.maximum(weather["wind_speed_m_s"] - STORM_LIMITS["wind_speed_m_s"], 0)
    if "temperature_c" not in weather:
        return
    mean_c = weather["temperature_c"]
    lowest_c = weather.get("temperature_min_c", mean_c - _HALF_DAILY_RANGE_C)
    highest_c = weather.get("temperature_max_c", mean_c + _HALF_DAILY_RANGE_C)
    yield "growing_c_days", (mean_c - _GROWTH_BASE_C).clip(0, _GROWTH_CEILING_C - _GROWTH_BASE_C)
    yield "heat_c_days", np.maximum(highest_c - _HEAT_ABOVE_C, 0)
    yield "cold_c_days", np.maximum(_COLD_BELOW_C - lowest_c, 0)
    if "humidity_pct" in weather:
        humidity_pct = weather["humidity_pct"]
        yield "vapour_deficit_kpa", _saturation_pressure_kpa(mean_c) * (1 - humidity_pct / 100)
        yield "muggy_days", _ramp(humidity_pct, *_MUGGY_HUMIDITY_PCT) * _ramp(mean_c, *_MUGGY_TEMPERATURE_C)
    if "radiation_mj_m2" in weather:
        for name, best_c in _BEST_TEMPERATURES_C.items():
            yield f"{name}_light_mj_m2", weather["radiation_mj_m2"] * _share_of_light_used(mean_c, best_c)


def _saturation_pressure_kpa(temperature_c: np.ndarray) -> np.ndarray:
    """Tetens' formula, as in FAO Irrigation and Drainage Paper 56. The three numbers are its coefficients."""
    return 0.6108 * np.exp(17.27 * temperature_c / (temperature_c + 237.3))


def _ramp(values: np.ndarray, start: int, end: int) -> np.ndarray:
    """0 up to `start`, 1 from `end`, and a straight line between."""
    return ((values - start) / (end - start)).clip(0, 1)


def _share_of_light_used(temperature_c: np.ndarray, best_c: int) -> np.ndarray:
    """A bell curve that is 1 at the best temperature: light counts only as far as a crop can use it."""
    return np.exp(-(((temperature_c - best_c) / _LIGHT_USE_WIDTH_C) ** 2))
