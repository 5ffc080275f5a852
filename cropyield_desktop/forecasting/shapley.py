"""Sampled Shapley values of the switch from earlier years' weather to the real one, by phase and variable.

A part is one variable in one phase. Each draw starts from an earlier year's weather and switches the parts to the real
weather one by one, in an order of its own. A part's value is the mean change in the yield at its turn. The dates of the
operations stay as they are throughout.
"""

from dataclasses import dataclass, replace

import numpy as np

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.draws import DRAWS, drawn_weather


@dataclass(frozen=True, eq=False)
class WeatherEffects:
    """What one cycle's weather did to its yield."""

    variables: list[str]
    effects_kg_ha: np.ndarray
    """Phase × variable."""
    unswitched: Samples
    """For each draw, the cycle in an earlier year's weather."""
    unswitched_kg_ha: float
    """The mean yield of those. With the effects, it adds up to the yield in the real weather."""


def weather_effects(known: Known, model: CropModel, seasons: Seasons, job: Job) -> WeatherEffects:
    """The Shapley values for one cycle, whose `seasons` are either `DRAWS` completions or its one real season."""
    variables = [name for name in PAPER_VARIABLES if name in seasons.variables]
    phase_count = seasons.bounds.shape[1] - 1
    part_count = phase_count * len(variables)
    step_count = part_count + 1

    season_of_draw = np.arange(DRAWS) % len(seasons.bounds)
    bounds = seasons.bounds[season_of_draw]
    real = seasons.daily[seasons.series[season_of_draw]]
    days = seasons.first_day + np.arange(real.shape[1])
    earlier = _earlier_years(known, seasons.cycles["station"].iloc[0], days)

    turns = _random_turns(part_count)
    parts = _part_of_each_value(days, bounds, seasons.variables, variables)
    daily = _switched_step_by_step(earlier, real, parts, turns)
    samples = cycle_samples(_season_for_each_step(seasons, bounds, daily), known.attributes)
    predicted_kg_ha = model.predict(samples, job).reshape(DRAWS, step_count)

    change_by_turn_kg_ha = np.diff(predicted_kg_ha)
    change_by_part_kg_ha = np.take_along_axis(change_by_turn_kg_ha, turns, axis=1)
    return WeatherEffects(
        variables=variables,
        effects_kg_ha=change_by_part_kg_ha.mean(axis=0).reshape(phase_count, len(variables)),
        unswitched=samples.take(np.arange(DRAWS) * step_count),
        unswitched_kg_ha=predicted_kg_ha[:, 0].mean(),
    )


def _earlier_years(known: Known, station: str, days: np.ndarray) -> np.ndarray:
    """Draw × day × variable: earlier years' weather on all of these days, also those that were measured."""
    weather = daily_weather(known)
    daily, _sources = drawn_weather(weather, weather.stations.get_loc(station), days, every_day=True)
    return daily


def _random_turns(part_count: int) -> np.ndarray:
    """Draw × part: the turn, from 0, at which the part is switched. A fixed seed keeps an explanation steady."""
    in_order = np.tile(np.arange(part_count), (DRAWS, 1))
    return np.random.default_rng(0).permuted(in_order, axis=1)


def _part_of_each_value(
    days: np.ndarray, bounds: np.ndarray, all_variables: tuple[str, ...], explained: list[str]
) -> np.ndarray:
    """Draw × day × variable: the part that each value belongs to. Parts are numbered phase by phase."""
    phase_of_day = (days[:, None] >= bounds[:, None, 1:-1]).sum(axis=2)
    # The only other variables are the extremes of temperature. They go with its mean, which is the first.
    part_within_phase = [explained.index(name) if name in explained else 0 for name in all_variables]
    return phase_of_day[..., None] * len(explained) + np.array(part_within_phase, int)


def _switched_step_by_step(earlier: np.ndarray, real: np.ndarray, parts: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Draw × step × day × variable: the earlier weather at step 0, and one more part of the real one at each step."""
    turn_of_value = turns[np.arange(DRAWS)[:, None, None], parts]
    steps = np.arange(turns.shape[1] + 1)
    switched = turn_of_value[:, None] < steps[:, None, None]
    # Days still to come are from earlier years already, and must not differ by the luck of the draw.
    already_drawn = np.ptp(real, axis=0) > 0
    return np.where(switched | already_drawn, real[:, None], earlier[:, None])


def _season_for_each_step(seasons: Seasons, bounds: np.ndarray, daily: np.ndarray) -> Seasons:
    """The cycle once for each draw and step of `daily`, on that draw's `bounds`."""
    step_count = daily.shape[1]
    season_count = DRAWS * step_count
    return replace(
        seasons,
        cycles=seasons.cycles.iloc[np.zeros(season_count, int)],
        bounds=np.repeat(bounds, step_count, axis=0),
        series=np.arange(season_count),
        daily=daily.reshape(season_count, *daily.shape[2:]),
    )
