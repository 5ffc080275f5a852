"""Completing seasons that have not ended: each open cycle as it may turn out, in every draw of the weather."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.records.days import day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import recorded_days, with_estimates
from cropyield_desktop.samples.cycles import Seasons, measured_seasons
from cropyield_desktop.training.ranges import even_draws
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.draws import DRAWS, WeatherChange, drawn_weather

# A plan or a crop is given this long past its date before it is flagged and left out of the supply.
GRACE_DAYS = 14
_STATIONS_AT_ONCE = 12


@dataclass(frozen=True, eq=False)
class Progress:
    """How far the open cycles of one crop have come."""

    cycles: pd.DataFrame
    """Their facts, and `stage`: planned, unsown, growing, overdue or cut."""
    days: np.ndarray
    """Cycle × boundary: the days that are settled, by record, estimate or plan. NaN for the rest."""
    skipped: np.ndarray
    """Cycle × boundary: which of those days stand in for an operation that was not recorded."""
    repeated: np.ndarray

    def take(self, rows: np.ndarray) -> "Progress":
        return Progress(self.cycles.iloc[rows], self.days[rows], self.skipped[rows], self.repeated[rows])


def progress_of(known: Known, cycles: pd.DataFrame, model: CropModel) -> Progress:
    calendar, today = model.history.calendar, day_number(known.as_of)
    recorded = recorded_days(known, cycles, calendar)
    days = with_estimates(recorded, calendar)
    plan, planned_harvest, last_seen = day_numbers(cycles[["planned_sowing", "planned_harvest", "last_operation"]]).T
    unstarted = np.isnan(days[:, 0]) & np.isnan(last_seen)
    # A harvest that is planned on its own speaks of a crop that is in the ground by its usual time.
    intended = np.where(np.isnan(plan), planned_harvest - np.round(calendar.usual_days), plan)
    unstarted &= ~(np.isnan(plan) & (intended <= today))
    forgotten = unstarted & (intended < today - GRACE_DAYS)
    # A cycle with work on record but no sowing is taken to have begun as planned, or half a season before.
    begun = np.fmin(np.where(np.isnan(intended), last_seen - np.round(calendar.usual_days / 2), intended), last_seen)
    start = np.where(unstarted, np.where(forgotten, intended, np.maximum(intended, today + 1)), begun)
    days[:, 0] = np.where(np.isnan(days[:, 0]), start, days[:, 0])
    skipped = np.isnan(recorded) & ~np.isnan(days) & ~unstarted[:, None]
    stage = np.select([~np.isnan(days[:, -1]), forgotten, unstarted], ["cut", "unsown", "planned"], "growing")
    done = known.records.operations
    twice = done[done["cycle"].isin(cycles["cycle"])].loc[lambda rows: rows.duplicated(["cycle", "operation"])]
    repeated = np.column_stack(
        [cycles["cycle"].isin(twice["cycle"][twice["operation"] == name]) for name in calendar.operations]
    )
    progress = Progress(cycles.assign(stage=stage), days, skipped, repeated)
    attended = np.fmax(planned_harvest, last_seen) >= today - GRACE_DAYS
    late = (stage == "growing") & ~attended
    if late.any():
        late[late] = _is_overdue(known, progress.take(late), model)
    return replace(progress, cycles=cycles.assign(stage=np.where(late, "overdue", stage)))


def completed_seasons(
    known: Known, progress: Progress, model: CropModel, change: WeatherChange | None = None
) -> Iterator[tuple[np.ndarray, Seasons]]:
    """Batches of row positions with their seasons: `DRAWS` in a row for each, or one where nothing is left to draw."""
    cycles, today = progress.cycles, day_number(known.as_of)
    drawn = cycles["stage"].isin(["growing", "planned"]).to_numpy()
    if len(rows := np.flatnonzero(~drawn)):
        yield (
            rows,
            measured_seasons(
                daily_weather(known), cycles.iloc[rows], _expected_bounds(known, progress.take(rows), model)
            ),
        )
    stations = daily_weather(known).stations.get_indexer(cycles["station"])
    # Batches bound the memory, whatever the number of stations and however far ahead the plans run.
    batches = [stations // _STATIONS_AT_ONCE, np.maximum(progress.days[:, 0] - today, 0) // 365]
    for _key, group in pd.Series(np.arange(len(cycles)))[drawn].groupby([key[drawn] for key in batches]):
        rows = group.to_numpy()
        yield rows, _drawn_seasons(known, progress.take(rows), stations[rows], model, change)


def _drawn_seasons(
    known: Known, progress: Progress, stations: np.ndarray, model: CropModel, change: WeatherChange | None
) -> Seasons:
    weather, today, settled = daily_weather(known), day_number(known.as_of), progress.days
    plan = day_numbers(progress.cycles["planned_harvest"])
    last_day = np.nanmax([max(today, settled[:, 0].max()) + 2 * model.history.calendar.usual_days + 30, *plan])
    days = np.arange(min(today, settled[:, 0].min()), last_day + 1, dtype=int)
    used, places = np.unique(stations, return_inverse=True)
    drawn, sources = zip(*(drawn_weather(weather, station, days) for station in used), strict=True)
    daily, series = np.concatenate(drawn), places[:, None] * DRAWS + np.arange(DRAWS)
    if change:
        daily = change.applied(daily, weather.variables, days > today)
    clock = _Clock(model.pace.rates(daily, weather.variables), int(days[0]))
    bounds = np.repeat(settled[:, None], DRAWS, axis=1)
    for last, rows in _by_last_operation(settled):
        reached = clock.read(series[rows, :, None], bounds[rows, :, : last + 1])
        waited = (clock.read(series[rows], np.array(today + 0.5)) - reached[..., -1]).mean(axis=1)
        cycles = progress.cycles.iloc[rows]
        chances = even_draws(cycles["cycle"], DRAWS, "pace")
        remaining = model.pace.remaining(
            cycles, settled[rows, 0], (reached - reached[..., :1]).mean(axis=1), waited, chances
        )
        later = clock.day_of(series[rows, :, None], reached[..., -1:] + remaining)
        since = settled[rows, last, None, None]
        later[..., -1:] = np.maximum(later[..., -1:], np.maximum(since, today) + 1)
        # A planned harvest date is followed, and the operations before it keep their places in proportion.
        planned = plan[rows, None, None]
        stretch = np.where(planned > np.maximum(since, today), (planned - since) / (later[..., -1:] - since), 1)
        bounds[rows, :, last + 1 :] = since + np.round((later - since) * stretch)
    bounds = np.minimum(np.maximum.accumulate(bounds, axis=2), bounds[..., -1:]).reshape(-1, settled.shape[1])
    repeated = progress.cycles.iloc[np.repeat(np.arange(len(settled)), DRAWS)]
    return Seasons(
        repeated,
        bounds.astype(int),
        series.ravel(),
        daily,
        np.repeat(sources, DRAWS, axis=0),
        int(days[0]),
        weather.variables,
    )


def _expected_bounds(known: Known, progress: Progress, model: CropModel) -> np.ndarray:
    """The boundaries that were to be expected, whether or not those days have passed."""
    bounds = progress.days.copy()
    if not np.isnan(bounds).any():
        return bounds
    reach = np.column_stack([bounds[:, 0], np.fmax.reduce(bounds, axis=1) + 2 * model.history.calendar.usual_days])
    seasons = measured_seasons(daily_weather(known), progress.cycles, reach)
    clock = _Clock(model.pace.rates(seasons.daily, seasons.variables), seasons.first_day)
    for last, rows in _by_last_operation(progress.days):
        series = seasons.series[rows, None]
        reached = clock.read(series, bounds[rows, : last + 1])
        expected = model.pace.stages[last].expected(
            progress.cycles.iloc[rows], bounds[rows, 0], reached - reached[:, :1]
        )
        bounds[rows, last + 1 :] = clock.day_of(series, reached[:, -1:] + expected)
    return np.maximum.accumulate(bounds, axis=1)


def _is_overdue(known: Known, progress: Progress, model: CropModel) -> np.ndarray:
    bounds = _expected_bounds(known, progress, model)
    allowance_days = np.maximum(GRACE_DAYS, 0.4 * (bounds[:, -1] - bounds[:, 0]))
    return day_number(known.as_of) > bounds[:, -1] + allowance_days


def _by_last_operation(days: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    last = (~np.isnan(days)).sum(axis=1) - 1
    for boundary in np.unique(last[last < days.shape[1] - 1]):
        yield int(boundary), np.flatnonzero(last == boundary)


class _Clock:
    """Thermal time along several series of days, and its inverse."""

    def __init__(self, rates: np.ndarray, first_day: int) -> None:
        # One running total through all series in turn rises throughout, so one interpolation serves them all.
        self._times, self._first_day, self._days = np.append(0, rates.cumsum()), first_day, rates.shape[1]
        self._places = np.arange(len(self._times), dtype=float)

    def read(self, series: np.ndarray, days: np.ndarray) -> np.ndarray:
        return np.interp(series * self._days + days - self._first_day, self._places, self._times)

    def day_of(self, series: np.ndarray, times: np.ndarray) -> np.ndarray:
        places = np.round(np.interp(times, self._times, self._places)) - series * self._days
        return self._first_day + places.clip(0, self._days - 1)
