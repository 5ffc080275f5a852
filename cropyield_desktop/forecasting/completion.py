"""Completing the seasons of growing crops: each open cycle as it may turn out, in every draw of the weather."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.cut_draws import CutDraws, draw_cuts
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar
from cropyield_desktop.forecasting.pace import FirstCuts
from cropyield_desktop.forecasting.pace_history import LONGEST_SEASON_FACTOR
from cropyield_desktop.forecasting.progress import STANDING_STAGES, Progress, expected_bounds, expected_first_cuts
from cropyield_desktop.records.days import day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import with_estimated_days
from cropyield_desktop.samples.cycles import Seasons, measured_seasons
from cropyield_desktop.training.draws import even_draws
from cropyield_desktop.weather.daily import DailyWeather, daily_weather
from cropyield_desktop.weather.draws import DRAWS, WeatherChange, drawn_weather

# The numbers in this file are judgements.
# Batches bound the memory, whatever the number of stations and however far ahead the plans run.
_STATIONS_PER_BATCH = 12
_SOWING_DAYS_PER_BATCH = 365
# A month's weather to spare after the longest season, which matters most to a quick crop.
_SPARE_DAYS = 30
# An operation that was due within these days is still to come. One that was due earlier has been skipped.
_OPERATION_GRACE_DAYS = 7


class Completion(NamedTuple):
    """The whole seasons of some cycles: `DRAWS` in a row for each, or a single one where nothing is left to draw."""

    rows: np.ndarray
    """The cycles' positions in the `Progress`."""
    seasons: Seasons
    first_cuts: FirstCuts


def completed_seasons(
    known: Known, progress: Progress, model: CropModel, change: WeatherChange | None = None
) -> Iterator[Completion]:
    """The cycles in batches. `change` alters the weather of the days to come, in the drawn seasons."""
    to_draw = progress.cycles["stage"].isin(STANDING_STAGES).to_numpy()
    if not to_draw.all():
        rows = np.flatnonzero(~to_draw)
        yield Completion(rows, *_undrawn_seasons(known, progress.take(rows), model))
    for rows in _batches(known, progress, np.flatnonzero(to_draw)):
        yield Completion(rows, *_drawn_seasons(known, progress.take(rows), model, change))


def drawn_cuts(
    progress: Progress, model: CropModel, first_cuts: FirstCuts, expected_kg_ha: np.ndarray, count: int
) -> CutDraws:
    """So many draws of the cycles' remaining cuts. `expected_kg_ha` is the model's yield of each, or NaN."""
    cycles = progress.cycles
    today = day_number(model.known.as_of)
    # A cycle that is no longer taken to be standing may have been cut at any time, without a record.
    latest_settled = np.fmax.reduce(progress.settled_days[:, :-1], axis=1)
    is_standing = np.asarray(cycles["stage"].isin(STANDING_STAGES))
    uncut_on = np.maximum(latest_settled, np.where(is_standing, today, -np.inf))
    draws = draw_cuts(
        model.patterns,
        CutsSoFar.of_cycles(cycles, model.cuts),
        due_days=first_cuts.drawn(model.pace.sharing.even_draws(cycles, count, "pace"), uncut_on),
        expected=model.expecting(expected_kg_ha),
        chances=even_draws(cycles["cycle"], count, "pattern"),
        today=today,
    )
    if cycles["planned_harvest"].isna().all():
        return draws
    slips_days = np.quantile(model.plan_slips_days, even_draws(cycles["cycle"], count, "plan"), method="nearest")
    return draws.following_plans(day_numbers(cycles[["planned_harvest"]]) + slips_days, uncut_on)


def _undrawn_seasons(known: Known, progress: Progress, model: CropModel) -> tuple[Seasons, FirstCuts]:
    """One season for each cycle, on its recorded or expected days, in the weather as it was."""
    first_cuts = expected_first_cuts(known, progress, model)
    bounds = expected_bounds(progress, model, first_cuts)
    return measured_seasons(daily_weather(known), progress.cycles, bounds), first_cuts


def _batches(known: Known, progress: Progress, rows: np.ndarray) -> list[np.ndarray]:
    """The positions `rows`, in groups of few stations whose sowings are near in time."""
    stations = daily_weather(known).stations.get_indexer(progress.cycles["station"])[rows]
    days_to_sowing = np.maximum(progress.settled_days[rows, 0] - day_number(known.as_of), 0)
    groups = pd.Series(rows).groupby([stations // _STATIONS_PER_BATCH, days_to_sowing // _SOWING_DAYS_PER_BATCH])
    return [group.to_numpy() for _key, group in groups]


def _drawn_seasons(
    known: Known, progress: Progress, model: CropModel, change: WeatherChange | None
) -> tuple[Seasons, FirstCuts]:
    """`DRAWS` seasons in a row for each cycle: the weather is drawn first, and the cuts follow from it."""
    today = day_number(known.as_of)
    days = _days_to_cover(progress, model.history.calendar.usual_days, today)
    seasons = _in_drawn_weather(daily_weather(known), progress.cycles, days)
    if change:
        seasons = replace(seasons, daily=change.applied(seasons.daily, seasons.variables, on_days=days > today))

    series = seasons.series.reshape(-1, DRAWS)
    first_cuts = model.pace.first_cuts(progress.cycles, progress.settled_days[:, :-1], series, seasons, today)
    # The model's yields depend on these seasons, so they have no say here.
    no_yields = np.full(len(progress.cycles), np.nan)
    last_cuts = drawn_cuts(progress, model, first_cuts, no_yields, DRAWS).last_day
    return replace(seasons, bounds=_bounds_up_to(np.minimum(last_cuts, days[-1]), progress, model, today)), first_cuts


def _days_to_cover(progress: Progress, usual_days: float, today: int) -> np.ndarray:
    """The day numbers from the first sowing, or today, to the last day on which any of the cycles could be cut."""
    sown = progress.settled_days[:, 0]
    latest_harvest = max(today, sown.max()) + LONGEST_SEASON_FACTOR * usual_days + _SPARE_DAYS
    last_day = np.nanmax([latest_harvest, *day_numbers(progress.cycles["planned_harvest"])])
    return np.arange(min(today, sown.min()), last_day + 1, dtype=int)


def _in_drawn_weather(weather: DailyWeather, cycles: pd.DataFrame, days: np.ndarray) -> Seasons:
    """Each cycle `DRAWS` times, as yet with no bounds. Cycles at one station share their series."""
    stations, station_of_cycle = np.unique(weather.stations.get_indexer(cycles["station"]), return_inverse=True)
    daily = []
    sources = []
    for station in stations:
        daily_of_station, sources_of_station = drawn_weather(weather, station, days)
        daily.append(daily_of_station)
        sources.append(sources_of_station)
    return Seasons(
        cycles=cycles.iloc[np.repeat(np.arange(len(cycles)), DRAWS)],
        bounds=np.zeros((len(cycles) * DRAWS, 0), int),
        series=(station_of_cycle[:, None] * DRAWS + np.arange(DRAWS)).ravel(),
        daily=np.concatenate(daily),
        sources=np.repeat(sources, DRAWS, axis=0),
        first_day=int(days[0]),
        variables=weather.variables,
    )


def _bounds_up_to(last_cuts: np.ndarray, progress: Progress, model: CropModel, today: int) -> np.ndarray:
    """Season × boundary: the settled days, and each remaining operation at its usual place before the last cut.

    The operations follow the harvest, and never the other way, so one that a cycle may never get does not hold it back.
    """
    settled_days = np.repeat(progress.settled_days, DRAWS, axis=0)
    settled_days[:, -1] = last_cuts.ravel()
    bounds = with_estimated_days(settled_days, model.history.calendar)
    just_due = np.isnan(settled_days) & (bounds < today) & (bounds >= today - _OPERATION_GRACE_DAYS)
    return np.where(just_due, today, bounds).astype(int)
