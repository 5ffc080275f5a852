"""Yield and harvest date for every open cycle, with the joint draws behind their ranges."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import Progress, completed_seasons, progress_of
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.notes import cycle_notes, weather_notes
from cropyield_desktop.records.days import dates_of, day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.phase_weather import STORM_LIMITS
from cropyield_desktop.training.ranges import RANGE_QUANTILES, normal_draws
from cropyield_desktop.weather.draws import DRAWS

YIELD_COLUMNS = ["yield_kg_ha", "yield_low_kg_ha", "yield_high_kg_ha"]
DATE_COLUMNS = ["harvest_date", "harvest_early", "harvest_late"]
FORECAST_COLUMNS = ["cycle", "plot", "crop", *YIELD_COLUMNS, *DATE_COLUMNS, "note"]
EXTRA_COLUMNS = ["stage", "area_ha", "model_yield_kg_ha", "loss_pct"]
# Each draw of the weather is met by this many draws of the model's error.
_ERROR_DRAWS = 8
JOINT_DRAWS = DRAWS * _ERROR_DRAWS
_STORM_DAYS = 7


@dataclass(frozen=True, eq=False)
class Outlook:
    known: Known
    models: dict[str, CropModel]
    cycles: pd.DataFrame
    """The open cycles' facts with their forecasts. `bounds` has each one's expected phase boundaries."""
    yield_draws_kg_ha: np.ndarray
    """Cycle × draw. One draw is one possible future for all cycles together."""
    harvest_draws: np.ndarray

    def table(self) -> pd.DataFrame:
        return self.cycles[FORECAST_COLUMNS + EXTRA_COLUMNS].sort_values(["harvest_date", "cycle"])


def make_outlook(known: Known, models: dict[str, CropModel], job: Job, only: pd.Index | None = None) -> Outlook:
    """Forecast the open cycles, or `only` those with these ids."""
    cycles = known.open_cycles if only is None else known.open_cycles.filter(only, axis="index")
    yields, harvests = np.full((2, len(cycles), JOINT_DRAWS), np.nan)
    unknown = dict.fromkeys(YIELD_COLUMNS, np.nan) | dict.fromkeys(DATE_COLUMNS, np.datetime64("NaT", "s"))
    table = cycles.assign(**unknown, stage="unknown", model_yield_kg_ha=np.nan, loss_pct=np.nan, bounds=None, note="")
    for crop, rows in cycles.groupby("crop").indices.items():
        job.check()
        if np.isnan(models[crop].history.calendar.usual_days):
            table.loc[cycles.index[rows], "note"] = _(
                "This crop has no history. Enter its expected yield and days to harvest under Records."
            )
            continue
        part, yields[rows], harvests[rows] = _crop_forecast(
            known, progress_of(known, cycles.iloc[rows], models[crop]), models[crop], job
        )
        table.loc[part.index, part.columns] = part
    return Outlook(known, models, table, yields, harvests)


def _crop_forecast(
    known: Known, progress: Progress, model: CropModel, job: Job
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    cycles = progress.cycles
    own, bounds = np.zeros((len(cycles), DRAWS)), np.zeros((len(cycles), DRAWS, progress.days.shape[1]))
    of_weather = np.full(len(cycles), "", object)
    for rows, seasons in completed_seasons(known, progress, model):
        own[rows] = model.predict(cycle_samples(seasons, known.attributes), job).reshape(len(rows), -1)
        bounds[rows] = seasons.bounds.reshape(len(rows), -1, bounds.shape[2])
        of_weather[rows] = weather_notes(seasons, len(rows), day_number(known.as_of))
    expected, loss_pct = _after_damage(known, progress, model, own, job)
    shared = model.errors.shared
    normal = np.sqrt(shared) * normal_draws([model.history.crop], JOINT_DRAWS, "shared error")
    normal = normal + np.sqrt(1 - shared) * normal_draws(cycles["cycle"], JOINT_DRAWS, "error")
    picked_kg_ha = (cycles["weighed_kg"] / cycles["area_ha"]).fillna(0).to_numpy()[:, None]
    # A loss strikes what is still standing, and no crop can end below what has been picked from it.
    standing = np.maximum(model.errors.added(np.tile(expected, _ERROR_DRAWS), normal) - picked_kg_ha, 0)
    kept = 1 - np.nan_to_num(loss_pct)[:, None] / 100
    yields, harvests = picked_kg_ha + standing * kept, np.tile(bounds[..., -1], _ERROR_DRAWS)
    middle = (picked_kg_ha + np.maximum(expected - picked_kg_ha, 0) * kept).mean(axis=1)
    low, high = np.quantile(yields, RANGE_QUANTILES, axis=1)
    days = np.quantile(bounds[..., -1], [0.5, *RANGE_QUANTILES], axis=1, method="nearest")
    table = pd.DataFrame(
        dict(zip(YIELD_COLUMNS, np.round([middle, np.minimum(low, middle), np.maximum(high, middle)], 1), strict=True))
        | dict(zip(DATE_COLUMNS, dates_of(days), strict=True)),
        cycles.index,
    ).assign(
        stage=cycles["stage"],
        model_yield_kg_ha=own.mean(axis=1).round(1),
        loss_pct=loss_pct,
        bounds=list(np.quantile(bounds, 0.5, axis=1, method="nearest")),
    )
    return table.assign(note=cycle_notes(progress, model, table, of_weather)), yields, harvests


def _after_damage(
    known: Known, progress: Progress, model: CropModel, own: np.ndarray, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """Each cycle's reported loss, and the yields to take it from: those without the storm, or it would count twice."""
    reports = known.records.damage
    expected, kept, names = (
        own.copy(),
        (1 - reports["loss_pct"] / 100).groupby(reports["cycle"]).prod(),
        progress.cycles["cycle"],
    )
    dates = (
        names.map(reports.groupby("cycle")["date"].agg(lambda days: tuple(sorted(map(day_number, days)))))
        if len(reports)
        else names[:0]
    )
    for days, damaged in dates.groupby(dates).indices.items():
        for rows, seasons in completed_seasons(known, progress.take(damaged), model):
            calm = cycle_samples(_without_storms(seasons, days), known.attributes)
            expected[damaged[rows]] = np.maximum(own[damaged[rows]], model.predict(calm, job).reshape(len(rows), -1))
    return expected, (100 * (1 - kept.reindex(names).to_numpy())).round(1)


def _without_storms(seasons: Seasons, report_days: tuple[int, ...]) -> Seasons:
    before_report = np.subtract.outer(report_days, seasons.first_day + np.arange(seasons.daily.shape[1]))
    stormy = np.asarray(((before_report >= 0) & (before_report < _STORM_DAYS)).any(axis=0))
    limits = [STORM_LIMITS.get(name, np.inf) for name in seasons.variables]
    return replace(seasons, daily=np.where(stormy[:, None], np.minimum(seasons.daily, limits), seasons.daily))
