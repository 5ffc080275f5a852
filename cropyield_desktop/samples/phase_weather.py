"""Weather summed or averaged over phases, for all cycles at once: each sum is a difference of running totals."""

from collections.abc import Iterator

import numpy as np

# The paper's six, in the order of its Table 2.
PAPER_VARIABLES = ("temperature_c", "rainfall_mm", "humidity_pct", "radiation_mj_m2", "wind_speed_m_s", "pressure_hpa")
_MEANS = (
    "temperature_c",
    "humidity_pct",
    "wind_speed_m_s",
    "pressure_hpa",
    "temperature_range_c",
    "vapour_deficit_kpa",
)
STORM_LIMITS = {"rainfall_mm": 40.0, "wind_speed_m_s": 4.0}
_AFTER_OPERATION_DAYS = 3
_BEFORE_HARVEST_DAYS = 7


class Totals:
    """Running totals of a daily quantity, series × day, read for rows that each follow one series."""

    def __init__(self, daily: np.ndarray, series: np.ndarray) -> None:
        self._daily, self._series = daily, series[:, None]
        self._running = np.pad(daily.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))

    def sums(self, first: np.ndarray, after_last: np.ndarray) -> np.ndarray:
        return self._running[self._series, after_last] - self._running[self._series, first]

    def means(self, first: np.ndarray, after_last: np.ndarray) -> np.ndarray:
        """A stretch of no days takes the value of the day itself."""
        days = after_last - first
        return np.where(days > 0, self.sums(first, after_last) / np.maximum(days, 1), self._daily[self._series, first])


def phase_features(
    daily: np.ndarray, variables: tuple[str, ...], series: np.ndarray, bounds: np.ndarray
) -> dict[str, np.ndarray]:
    """Named columns for rows whose phases lie between `bounds`, which index the days of `daily[series]`."""
    first, after_last = bounds[:, :-1], bounds[:, 1:]
    sown, harvest = bounds[:, :1], bounds[:, -1:]
    last_week = np.maximum(sown, harvest - _BEFORE_HARVEST_DAYS)
    columns: dict[str, np.ndarray] = {}

    def add(name: str, by_phase: np.ndarray, season: np.ndarray) -> None:
        columns.update({f"{name}_p{phase + 1}": values for phase, values in enumerate(by_phase.T)})
        columns[f"{name}_season"] = season[:, 0]

    add("days", (after_last - first).astype(float), (harvest - sown).astype(float))
    for name, quantity in _daily_quantities(dict(zip(variables, np.moveaxis(daily, -1, 0), strict=True))):
        totals = Totals(quantity, series)
        over = totals.means if name in _MEANS else totals.sums
        add(name, over(first, after_last), over(sown, harvest))
        if name in ("rainfall_mm", "heat_c_days", "storm_rain_mm", "temperature_c"):
            columns[f"{name}_last_week"] = over(last_week, harvest)[:, 0]
        if name == "rainfall_mm":
            soaked = totals.sums(first, np.minimum(first + _AFTER_OPERATION_DAYS, harvest))
            add("rain_after_operation_mm", soaked, soaked.sum(axis=1, keepdims=True))
    # Running totals leave rounding dust that depends on where the record starts, and trees would split on it.
    return {name: values.round(6) for name, values in columns.items()}


def _daily_quantities(weather: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """The paper's variables, then the stresses and growth terms that means and plain sums hide."""
    yield from ((name, weather[name]) for name in PAPER_VARIABLES if name in weather)
    if (rain := weather.get("rainfall_mm")) is not None:
        yield "storm_rain_mm", np.maximum(rain - STORM_LIMITS["rainfall_mm"], 0)
        yield "wet_days", (rain / 5).clip(0, 1)
    if (wind := weather.get("wind_speed_m_s")) is not None:
        yield "gale_m_s_days", np.maximum(wind - STORM_LIMITS["wind_speed_m_s"], 0)
    if (mean := weather.get("temperature_c")) is None:
        return
    low, high = weather.get("temperature_min_c", mean - 4), weather.get("temperature_max_c", mean + 4)
    yield "growing_c_days", (mean - 5).clip(0, 25)
    yield "heat_c_days", np.maximum(high - 30, 0)
    yield "cold_c_days", np.maximum(10 - low, 0)
    if (humidity := weather.get("humidity_pct")) is not None:
        # Tetens' saturation pressure, as in FAO Irrigation and Drainage Paper 56.
        yield "vapour_deficit_kpa", 0.6108 * np.exp(17.27 * mean / (mean + 237.3)) * (1 - humidity / 100)
        yield "muggy_days", ((humidity - 80) / 10).clip(0, 1) * ((mean - 15) / 10).clip(0, 1)
    if (radiation := weather.get("radiation_mj_m2")) is not None:
        # Light counts only as far as the temperature lets a crop use it, and crops differ in what they like.
        for name, best_c in (("cool", 14), ("mild", 21), ("warm", 28)):
            yield f"{name}_light_mj_m2", radiation * np.exp(-(((mean - best_c) / 7) ** 2))
