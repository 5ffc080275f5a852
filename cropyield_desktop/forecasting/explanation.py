"""Why a cycle's forecast differs from normal, and how it would move. Both only ask a model for predictions."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import completed_seasons, progress_of
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.records.days import dates_of
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.draws import DRAWS, WeatherChange, drawn_weather

_MARGIN_DAYS = 60


@dataclass(frozen=True, eq=False)
class Explanation:
    normal_kg_ha: float
    """The same days in earlier years' weather, on a plot of which nothing is known."""
    plot_kg_ha: float
    weather_kg_ha: pd.DataFrame
    """Phase × variable. With the two above, it adds up to the model's yield."""

    @property
    def yield_kg_ha(self) -> float:
        return self.normal_kg_ha + self.plot_kg_ha + float(self.weather_kg_ha.to_numpy().sum())

    def sentence(self) -> str:
        gap, normal = self.yield_kg_ha / max(self.normal_kg_ha, 1) - 1, amount("yield_kg_ha", self.normal_kg_ha)
        parts = {
            _(
                "{variable} after {operation}", variable=without_unit(variable).lower(), operation=label(phase).lower()
            ): value
            for (phase, variable), value in self.weather_kg_ha.stack().items()
        } | {_("the plot's own record"): self.plot_kg_ha}
        if abs(gap) < 0.02:
            return _("Close to the normal {normal} for these dates.", normal=normal)
        reason = max(parts, key=lambda name: parts[name] * gap)
        values = {
            "gap": abs(gap),
            "normal": normal,
            "reason": reason,
            "effect": amount("yield_kg_ha", parts[reason], "+"),
        }
        if gap > 0:
            return _(
                "{gap:.0%} above the normal {normal} for these dates, most of all with {reason} ({effect}).", **values
            )
        return _("{gap:.0%} below the normal {normal} for these dates, most of all with {reason} ({effect}).", **values)


@dataclass(frozen=True)
class WhatIf:
    weather: WeatherChange = field(default_factory=WeatherChange)
    """For the rest of the season, or for the whole of one that has ended."""
    moved_days: dict[int, int] = field(default_factory=dict)
    """By boundary: 1 is the operation that opens the second phase, and the last is the harvest."""
    attributes: dict[str, object] = field(default_factory=dict)


def explain(known: Known, model: CropModel, cycle_id: int, job: Job) -> Explanation:
    """Shapley values by sampling: each draw turns normal weather into the real one, a phase and variable at a time."""
    seasons = _seasons(known, model, cycle_id, WeatherChange())
    rows = np.arange(DRAWS) % len(seasons.bounds)
    bounds, real = seasons.bounds[rows], seasons.daily[seasons.series[rows]]
    days = seasons.first_day + np.arange(real.shape[1])
    station = daily_weather(known).stations.get_loc(seasons.cycles["station"].iloc[0])
    usual = drawn_weather(daily_weather(known), station, days, every_day=True)[0]
    variables, phases = [name for name in PAPER_VARIABLES if name in seasons.variables], bounds.shape[1] - 1
    # The extremes of temperature go with its mean.
    of_variable = [variables.index(name) if name in variables else 0 for name in seasons.variables]
    of_day = (days[:, None] >= bounds[:, None, 1:-1]).sum(axis=2)
    cell_count = phases * len(variables)
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(cell_count), (len(rows), 1)), axis=1)
    cell_turns = turns[
        np.arange(len(rows))[:, None, None], of_day[..., None] * len(variables) + np.array(of_variable, int)
    ]
    switched = cell_turns[:, None] < np.arange(cell_count + 1)[:, None, None]
    # Days still to come are normal already, and must not differ by the luck of the draw.
    drawn = np.ptp(real, axis=0) > 0
    daily = np.where(switched | drawn, real[:, None], usual[:, None]).reshape(
        len(rows) * (cell_count + 1), *real.shape[1:]
    )
    cycles = seasons.cycles.iloc[np.zeros(len(daily), int)]
    paths = replace(
        seasons,
        cycles=cycles,
        bounds=np.repeat(bounds, cell_count + 1, axis=0),
        series=np.arange(len(daily)),
        daily=daily,
    )
    samples = cycle_samples(paths, known.attributes)
    predicted = model.predict(samples, job).reshape(len(rows), -1)
    effects = np.take_along_axis(np.diff(predicted), turns, axis=1).mean(axis=0).reshape(phases, len(variables))
    starts = samples.take(np.arange(len(rows)) * (cell_count + 1))
    normal = model.predict(replace(starts, keys=starts.keys.assign(site="")), job).mean()
    return Explanation(
        normal, predicted[:, 0].mean() - normal, pd.DataFrame(effects, model.history.calendar.operations, variables)
    )


def predict_what_if(
    known: Known, model: CropModel, cycle_id: int, supposition: WhatIf, job: Job
) -> tuple[float, pd.Timestamp]:
    """The model's yield in kg/ha and the harvest date, had things been so. An association, not a cause."""
    seasons = _seasons(known, model, cycle_id, supposition.weather)
    bounds = seasons.bounds + [supposition.moved_days.get(place, 0) for place in range(seasons.bounds.shape[1])]
    bounds = np.maximum.accumulate(np.minimum(bounds, bounds[:, -1:]).clip(seasons.bounds[:, :1]), axis=1)
    bounds = np.minimum(bounds, seasons.first_day + seasons.daily.shape[1] - 1)
    attributes = known.attributes.copy()
    for name, value in supposition.attributes.items():
        attributes.loc[cycle_id, name] = value
    predicted = model.predict(cycle_samples(replace(seasons, bounds=bounds), attributes), job)
    return float(predicted.mean()), pd.Timestamp(dates_of(np.quantile(bounds[:, -1], 0.5, method="nearest")))


def _seasons(known: Known, model: CropModel, cycle_id: int, change: WeatherChange) -> Seasons:
    if model.trained is None:
        raise Refusal(_("This crop has no history, so there is nothing to compare with."))
    progress = progress_of(known, known.cycles.loc[[cycle_id]], model)
    ((_rows, seasons),) = completed_seasons(known, progress, model, change)
    if len(seasons.bounds) > 1:
        return seasons
    # With room for a harvest that is moved later.
    days = seasons.first_day + np.arange(seasons.daily.shape[1] + _MARGIN_DAYS)
    daily, sources = daily_weather(known).window(
        daily_weather(known).stations.get_loc(seasons.cycles["station"].iloc[0]), days
    )
    return replace(
        seasons, daily=change.applied(daily[None], seasons.variables, days >= days[0]), sources=sources[None]
    )
