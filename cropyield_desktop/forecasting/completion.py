"""Completing the seasons of growing crops: each open cycle as it may turn out, in every draw of the weather."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.pace import Pace
from cropyield_desktop.forecasting.progress import LONGEST_SEASON_FACTOR, Progress, expected_bounds
from cropyield_desktop.forecasting.thermal_time import ThermalClock
from cropyield_desktop.records.days import day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.samples.cycles import Seasons, measured_seasons
from cropyield_desktop.training.ranges import even_draws
from cropyield_desktop.weather.daily import DailyWeather, daily_weather
from cropyield_desktop.weather.draws import DRAWS, WeatherChange, drawn_weather

# The other stages have no future to draw: they are cut, or nobody knows what became of them.
_DRAWN_STAGES = ("growing", "planned")
# Batches bound the memory, whatever the number of stations and however far ahead the plans run. Sizes by judgement.
_STATIONS_PER_BATCH = 12
_SOWING_DAYS_PER_BATCH = 365
# A month's weather to spare after the longest season, which matters most to a quick crop.
_SPARE_DAYS = 30
# By noon of the as-of date: its operations may or may not have been written down yet.
_PART_OF_TODAY_PASSED = 0.5


@dataclass(frozen=True, eq=False)
class _Draws:
    """The weather of some cycles' stations. A series is one station's weather in one draw."""

    daily: np.ndarray
    """Series × day × variable."""
    sources: np.ndarray
    """Series × day × variable."""
    series: np.ndarray
    """Cycle × draw: the series in which the cycle grows."""


def completed_seasons(
    known: Known, progress: Progress, model: CropModel, change: WeatherChange | None = None
) -> Iterator[tuple[np.ndarray, Seasons]]:
    """Batches of positions in `progress`, each with those cycles' whole seasons.

    A cycle has `DRAWS` seasons in a row, or a single one where nothing is left to draw. `change` alters the weather of
    the days to come, in the drawn seasons.
    """
    to_draw = progress.cycles["stage"].isin(_DRAWN_STAGES).to_numpy()
    if not to_draw.all():
        rows = np.flatnonzero(~to_draw)
        yield rows, _undrawn_seasons(known, progress.take(rows), model)
    for rows in _batches(known, progress, np.flatnonzero(to_draw)):
        yield rows, _drawn_seasons(known, progress.take(rows), model, change)


def _undrawn_seasons(known: Known, progress: Progress, model: CropModel) -> Seasons:
    """One season for each cycle, on its recorded or expected days, in the weather as it was."""
    return measured_seasons(daily_weather(known), progress.cycles, expected_bounds(known, progress, model))


def _batches(known: Known, progress: Progress, rows: np.ndarray) -> list[np.ndarray]:
    """The positions `rows`, in groups of few stations whose sowings are near in time."""
    stations = daily_weather(known).stations.get_indexer(progress.cycles["station"])[rows]
    days_to_sowing = np.maximum(progress.settled_days[rows, 0] - day_number(known.as_of), 0)
    groups = pd.Series(rows).groupby([stations // _STATIONS_PER_BATCH, days_to_sowing // _SOWING_DAYS_PER_BATCH])
    return [group.to_numpy() for _key, group in groups]


def _drawn_seasons(known: Known, progress: Progress, model: CropModel, change: WeatherChange | None) -> Seasons:
    """`DRAWS` seasons in a row for each cycle: the weather is drawn first, and the operations follow from it."""
    weather = daily_weather(known)
    today = day_number(known.as_of)

    days = _days_to_cover(progress, model.history.calendar.usual_days, today)
    draws = _draw_weather(weather, progress.cycles["station"], days)
    if change:
        draws = replace(draws, daily=change.applied(draws.daily, weather.variables, on_days=days > today))
    clock = model.pace.clock(draws.daily, weather.variables, int(days[0]))
    bounds = _draw_bounds(progress, model.pace, clock, draws.series, today)

    cycle_of_season = np.repeat(np.arange(len(progress.cycles)), DRAWS)
    return Seasons(
        cycles=progress.cycles.iloc[cycle_of_season],
        bounds=bounds.reshape(len(cycle_of_season), -1).astype(int),
        series=draws.series.ravel(),
        daily=draws.daily,
        sources=draws.sources,
        first_day=int(days[0]),
        variables=weather.variables,
    )


def _days_to_cover(progress: Progress, usual_days: float, today: int) -> np.ndarray:
    """The day numbers from the first sowing, or today, to the last day on which any of the cycles could be cut."""
    sown = progress.settled_days[:, 0]
    latest_harvest = max(today, sown.max()) + LONGEST_SEASON_FACTOR * usual_days + _SPARE_DAYS
    last_day = np.nanmax([latest_harvest, *day_numbers(progress.cycles["planned_harvest"])])
    return np.arange(min(today, sown.min()), last_day + 1, dtype=int)


def _draw_weather(weather: DailyWeather, station_names: pd.Series, days: np.ndarray) -> _Draws:
    """`DRAWS` series for each station that is named. Cycles at one station share them."""
    stations, station_of_cycle = np.unique(weather.stations.get_indexer(station_names), return_inverse=True)
    daily = []
    sources = []
    for station in stations:
        daily_of_station, sources_of_station = drawn_weather(weather, station, days)
        daily.append(daily_of_station)
        sources.append(sources_of_station)
    return _Draws(
        daily=np.concatenate(daily),
        sources=np.repeat(sources, DRAWS, axis=0),
        series=station_of_cycle[:, None] * DRAWS + np.arange(DRAWS),
    )


def _draw_bounds(progress: Progress, pace: Pace, clock: ThermalClock, series: np.ndarray, today: int) -> np.ndarray:
    """Cycle × draw × boundary: the settled days, followed by drawn ones."""
    bounds = np.repeat(progress.settled_days[:, None], DRAWS, axis=1)
    for latest, rows in progress.by_latest_boundary():
        cycles = progress.cycles.iloc[rows]
        settled_days = progress.settled_days[rows, : latest + 1]
        remaining_days = _draw_remaining_days(cycles, settled_days, pace, clock, series[rows], today)
        bounds[rows, :, latest + 1 :] = _follow_planned_harvest(cycles, settled_days, remaining_days, today)
    return _in_order(bounds)


def _draw_remaining_days(
    cycles: pd.DataFrame, settled_days: np.ndarray, pace: Pace, clock: ThermalClock, series: np.ndarray, today: int
) -> np.ndarray:
    """Cycle × draw × later boundary: the days of the remaining operations, by the thermal time of each draw.

    `settled_days` is cycle × boundary, up to the latest settled one. `series` is cycle × draw.
    """
    # Cycle × draw × settled boundary. The draws differ here only by the gaps in the past weather.
    times = clock.time_at(series[..., None], settled_days[:, None])
    time_now = clock.time_at(series, today + _PART_OF_TODAY_PASSED)
    latest = settled_days.shape[1] - 1
    to_go = pace.time_to_go[latest].drawn(
        cycles,
        sown=settled_days[:, 0],
        so_far=(times - times[..., :1]).mean(axis=1),
        waited=(time_now - times[..., -1]).mean(axis=1),
        chances=even_draws(cycles["cycle"], DRAWS, "pace"),
    )
    days = clock.day_at(series[..., None], times[..., -1:] + to_go)
    earliest_harvest = np.maximum(settled_days[:, -1:], today) + 1
    days[..., -1] = np.maximum(days[..., -1], earliest_harvest)
    return days


def _follow_planned_harvest(
    cycles: pd.DataFrame, settled_days: np.ndarray, remaining_days: np.ndarray, today: int
) -> np.ndarray:
    """`remaining_days`, stretched to end on the planned harvest where one lies ahead. The rest keep in proportion."""
    latest_day = settled_days[:, -1, None, None]
    planned_harvest = day_numbers(cycles["planned_harvest"])[:, None, None]
    days_after_latest = remaining_days - latest_day
    lies_ahead = planned_harvest > np.maximum(latest_day, today)
    stretch = np.where(lies_ahead, (planned_harvest - latest_day) / days_after_latest[..., -1:], 1)
    return latest_day + np.round(days_after_latest * stretch)


def _in_order(bounds: np.ndarray) -> np.ndarray:
    """Cycle × draw × boundary, with no boundary before the one ahead of it, and none after the harvest."""
    return np.minimum(np.maximum.accumulate(bounds, axis=2), bounds[..., -1:])
