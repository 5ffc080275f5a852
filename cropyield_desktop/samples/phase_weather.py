"""Weather summed or averaged over phases, for all cycles at once: each sum is a difference of running totals."""

from collections.abc import Iterator

import numpy as np

from cropyield_desktop.samples.daily_terms import AVERAGED_TERMS, stress_and_growth_terms

# The first paper's six, in the order of its Table 2.
PAPER_VARIABLES = ("temperature_c", "rainfall_mm", "humidity_pct", "radiation_mj_m2", "wind_speed_m_s", "pressure_hpa")
# Every other quantity is summed.
_AVERAGED = ("temperature_c", "humidity_pct", "wind_speed_m_s", "pressure_hpa", *AVERAGED_TERMS)
# Judgements: rain can wash out seed or fertilizer for a few days, and the last week's weather can spoil a ripe crop.
_AFTER_OPERATION_DAYS = 3
_LAST_WEEK_DAYS = 7
_LAST_WEEK_QUANTITIES = ("rainfall_mm", "heat_c_days", "storm_rain_mm", "temperature_c")
# Running totals leave rounding dust that depends on where the record starts, and trees would split on it.
_FEATURE_DECIMALS = 6


class RunningTotals:
    """Running totals of a daily quantity, series × day, read for rows that each follow one series.

    `first` and `after_last` are row × stretch, and hold positions along the days. The results have their shape.
    """

    def __init__(self, daily: np.ndarray, series: np.ndarray) -> None:
        self._daily = daily
        self._series = series[:, None]
        self._running = np.pad(daily.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))

    def sums(self, first: np.ndarray, after_last: np.ndarray) -> np.ndarray:
        """The sum over each stretch. One of no days has zero."""
        return self._running[self._series, after_last] - self._running[self._series, first]

    def means(self, first: np.ndarray, after_last: np.ndarray) -> np.ndarray:
        """The mean over each stretch. One of no days takes the value of the day itself."""
        days = after_last - first
        return np.where(days > 0, self.sums(first, after_last) / np.maximum(days, 1), self._daily[self._series, first])


def phase_column(quantity: str, phase: int) -> str:
    """The name of a quantity's column for a phase that is counted from 0, such as `rainfall_mm_p1`."""
    return f"{quantity}_p{phase + 1}"


def phase_features(
    daily: np.ndarray, variables: tuple[str, ...], series: np.ndarray, bounds: np.ndarray
) -> dict[str, np.ndarray]:
    """Named columns with a value for each cycle: each quantity by phase, over the season, and some in the last week.

    `daily` is series × day × variable, and `series` gives each cycle's position along its first axis. `bounds` is
    cycle × boundary, and holds positions along its days. A phase runs from a boundary to the day before the next.
    """
    first = bounds[:, :-1]
    after_last = bounds[:, 1:]
    sown = bounds[:, :1]
    harvest = bounds[:, -1:]
    last_week_start = np.maximum(sown, harvest - _LAST_WEEK_DAYS)
    columns = _phase_and_season_columns("days", (after_last - first).astype(float), (harvest - sown).astype(float))
    for name, quantity in _daily_quantities(daily, variables):
        totals = RunningTotals(quantity, series)
        summary = totals.means if name in _AVERAGED else totals.sums
        columns |= _phase_and_season_columns(name, summary(first, after_last), summary(sown, harvest))
        if name in _LAST_WEEK_QUANTITIES:
            columns[f"{name}_last_week"] = summary(last_week_start, harvest)[:, 0]
        if name == "rainfall_mm":
            rain_mm = totals.sums(first, np.minimum(first + _AFTER_OPERATION_DAYS, harvest))
            columns |= _phase_and_season_columns("rain_after_operation_mm", rain_mm, rain_mm.sum(axis=1, keepdims=True))
    return {name: values.round(_FEATURE_DECIMALS) for name, values in columns.items()}


def _phase_and_season_columns(name: str, by_phase: np.ndarray, season: np.ndarray) -> dict[str, np.ndarray]:
    """From arrays of cycle × phase and cycle × 1."""
    columns = {phase_column(name, phase): values for phase, values in enumerate(by_phase.T)}
    return columns | {f"{name}_season": season[:, 0]}


def _daily_quantities(daily: np.ndarray, variables: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    """The paper's variables, then the terms made from them: each one's name, and its values as series × day."""
    weather = dict(zip(variables, np.moveaxis(daily, -1, 0), strict=True))
    for name in PAPER_VARIABLES:
        if name in weather:
            yield name, weather[name]
    yield from stress_and_growth_terms(weather)
