"""Yield and harvest date for every open cycle, with the joint draws behind their ranges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import completed_seasons
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.losses import reported_loss_pct, yields_before_loss
from cropyield_desktop.forecasting.notes import cycle_notes, no_history_note, weather_notes
from cropyield_desktop.forecasting.progress import Progress, progress_of
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.days import dates_of, day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.cycles import cycle_samples
from cropyield_desktop.training.ranges import RANGE_QUANTILES, normal_draws, range_around
from cropyield_desktop.weather.draws import DRAWS

YIELD_COLUMNS = ["yield_kg_ha", "yield_low_kg_ha", "yield_high_kg_ha"]
DATE_COLUMNS = ["harvest_date", "harvest_early", "harvest_late"]
# What the outlook adds to the facts of each open cycle.
OUTLOOK_CYCLE_COLUMNS: Columns = {
    "yield_kg_ha": "The expected yield, with what is picked so far and after any reported loss",
    "yield_low_kg_ha": "The low end of its 80% range",
    "yield_high_kg_ha": "The high end of its 80% range",
    "harvest_date": "The median date of the last cut",
    "harvest_early": "The early end of its 80% range",
    "harvest_late": "The late end of its 80% range",
    "stage": "As in `Progress.cycles`, or `unknown` for a crop with no history and no typed duration",
    "model_yield_kg_ha": "What the model alone gives, which knows nothing of pickings and reported losses",
    "loss_pct": "The reported loss. NaN with no report",
    "bounds": "An array of the median day number of each phase boundary. None where the stage is unknown",
    "note": "What a reader should know about how the forecast was made",
}
# A forecast, as it is issued and backtested.
FORECAST_COLUMNS: Columns = {
    "cycle": "The cycle's name",
    "plot": "The plot's name",
    "crop": "The crop's name",
    **{name: OUTLOOK_CYCLE_COLUMNS[name] for name in (*YIELD_COLUMNS, *DATE_COLUMNS, "note")},
}
OUTLOOK_TABLE_COLUMNS: Columns = {
    **FORECAST_COLUMNS,
    "stage": OUTLOOK_CYCLE_COLUMNS["stage"],
    "area_ha": "The cycle's area, or else its plot's",
    "model_yield_kg_ha": OUTLOOK_CYCLE_COLUMNS["model_yield_kg_ha"],
    "loss_pct": OUTLOOK_CYCLE_COLUMNS["loss_pct"],
}

# Each draw of the weather is met by this many draws of the model's error. These need no prediction, so they are a cheap
# way to steady the ends of a range.
_ERRORS_PER_DRAW = 8
JOINT_DRAWS = DRAWS * _ERRORS_PER_DRAW


@dataclass(frozen=True, eq=False)
class Outlook:
    """The forecasts for one as-of date. A joint draw is one possible future for all cycles together."""

    known: Known
    models: dict[str, CropModel]
    cycles: pd.DataFrame
    """By cycle id, the open cycles' facts with `OUTLOOK_CYCLE_COLUMNS`."""
    yield_draws_kg_ha: np.ndarray
    """Cycle × joint draw."""
    harvest_draws: np.ndarray
    """Cycle × joint draw, as day numbers."""

    def table(self) -> pd.DataFrame:
        """By cycle id, the forecasts with `OUTLOOK_TABLE_COLUMNS`, the next harvest first."""
        return self.cycles[list(OUTLOOK_TABLE_COLUMNS)].sort_values(["harvest_date", "cycle"])


class _Completions(NamedTuple):
    """What came of completing the seasons of one crop's cycles."""

    predicted_kg_ha: np.ndarray
    """Cycle × draw."""
    bounds: np.ndarray
    """Cycle × draw × boundary."""
    weather_notes: np.ndarray
    """A text for each cycle."""


class _CropForecast(NamedTuple):
    """One crop's part of an `Outlook`."""

    cycles: pd.DataFrame
    """With `OUTLOOK_CYCLE_COLUMNS` alone."""
    yield_draws_kg_ha: np.ndarray
    harvest_draws: np.ndarray


def make_outlook(known: Known, models: dict[str, CropModel], job: Job, only: pd.Index | None = None) -> Outlook:
    """Forecast the open cycles, or `only` those with these ids."""
    cycles = known.open_cycles if only is None else known.open_cycles.filter(only, axis="index")
    table = _with_blank_forecasts(cycles)
    yield_draws_kg_ha = np.full((len(cycles), JOINT_DRAWS), np.nan)
    harvest_draws = np.full((len(cycles), JOINT_DRAWS), np.nan)
    for crop, rows in cycles.groupby("crop").indices.items():
        job.check()
        if np.isnan(models[crop].history.calendar.usual_days):
            table.loc[cycles.index[rows], "note"] = no_history_note()
            continue
        forecast = _forecast_crop(known, cycles.iloc[rows], models[crop], job)
        table.loc[forecast.cycles.index, forecast.cycles.columns] = forecast.cycles
        yield_draws_kg_ha[rows] = forecast.yield_draws_kg_ha
        harvest_draws[rows] = forecast.harvest_draws
    return Outlook(known, models, cycles=table, yield_draws_kg_ha=yield_draws_kg_ha, harvest_draws=harvest_draws)


def _with_blank_forecasts(cycles: pd.DataFrame) -> pd.DataFrame:
    return cycles.assign(
        **dict.fromkeys(YIELD_COLUMNS, np.nan),
        **dict.fromkeys(DATE_COLUMNS, np.datetime64("NaT", "s")),
        stage="unknown",
        model_yield_kg_ha=np.nan,
        loss_pct=np.nan,
        bounds=None,
        note="",
    )


def _forecast_crop(known: Known, cycles: pd.DataFrame, model: CropModel, job: Job) -> _CropForecast:
    progress = progress_of(known, cycles, model)
    completions = _complete_and_predict(known, progress, model, job)
    before_loss_kg_ha = yields_before_loss(known, progress, model, completions.predicted_kg_ha, job)
    loss_pct = reported_loss_pct(known, cycles)

    expected_kg_ha = _after_picking_and_loss(before_loss_kg_ha, cycles, loss_pct).mean(axis=1)
    with_errors_kg_ha = _with_model_errors(before_loss_kg_ha, cycles, model)
    yield_draws_kg_ha = _after_picking_and_loss(with_errors_kg_ha, cycles, loss_pct)
    harvest_days = completions.bounds[..., -1]

    table = pd.DataFrame(
        {
            **_yield_columns(expected_kg_ha, yield_draws_kg_ha),
            **_date_columns(harvest_days),
            "stage": progress.cycles["stage"],
            "model_yield_kg_ha": completions.predicted_kg_ha.mean(axis=1).round(1),
            "loss_pct": loss_pct,
            "bounds": list(np.quantile(completions.bounds, 0.5, axis=1, method="nearest")),
        },
        index=cycles.index,
    )
    table["note"] = cycle_notes(progress, model, table, completions.weather_notes)
    return _CropForecast(table, yield_draws_kg_ha, harvest_draws=np.tile(harvest_days, _ERRORS_PER_DRAW))


def _complete_and_predict(known: Known, progress: Progress, model: CropModel, job: Job) -> _Completions:
    cycle_count, boundary_count = progress.settled_days.shape
    predicted_kg_ha = np.zeros((cycle_count, DRAWS))
    bounds = np.zeros((cycle_count, DRAWS, boundary_count))
    notes = np.full(cycle_count, "", object)
    for rows, seasons in completed_seasons(known, progress, model):
        samples = cycle_samples(seasons, known.attributes)
        # A cycle with a single season has it in every draw.
        predicted_kg_ha[rows] = model.predict(samples, job).reshape(len(rows), -1)
        bounds[rows] = seasons.bounds.reshape(len(rows), -1, boundary_count)
        notes[rows] = weather_notes(seasons, len(rows), day_number(known.as_of))
    return _Completions(predicted_kg_ha, bounds, notes)


def _with_model_errors(yields_kg_ha: np.ndarray, cycles: pd.DataFrame, model: CropModel) -> np.ndarray:
    """Cycle × joint draw, from cycle × draw: each completion with errors like those of the model's validation.

    All cycles of the crop share a part of each error, or a week's total would seem surer than it is.
    """
    correlation = model.errors.week_correlation
    shared = normal_draws([model.history.crop], JOINT_DRAWS, "shared error")
    own = normal_draws(cycles["cycle"], JOINT_DRAWS, "error")
    normal = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    return model.errors.possible_yields(np.tile(yields_kg_ha, _ERRORS_PER_DRAW), normal)


def _after_picking_and_loss(yields_kg_ha: np.ndarray, cycles: pd.DataFrame, loss_pct: np.ndarray) -> np.ndarray:
    """Cycle × draw. No crop can end below what has been picked from it, and a loss strikes what is still standing."""
    picked_kg_ha = (cycles["weighed_kg"] / cycles["area_ha"]).fillna(0).to_numpy()[:, None]
    standing_kg_ha = np.maximum(yields_kg_ha - picked_kg_ha, 0)
    share_left = 1 - np.nan_to_num(loss_pct)[:, None] / 100
    return picked_kg_ha + standing_kg_ha * share_left


def _yield_columns(expected_kg_ha: np.ndarray, draws_kg_ha: np.ndarray) -> dict[str, np.ndarray]:
    low_kg_ha, high_kg_ha = range_around(expected_kg_ha, draws_kg_ha)
    return {
        "yield_kg_ha": expected_kg_ha.round(1),
        "yield_low_kg_ha": low_kg_ha.round(1),
        "yield_high_kg_ha": high_kg_ha.round(1),
    }


def _date_columns(harvest_days: np.ndarray) -> dict[str, np.ndarray]:
    median, early, late = dates_of(np.quantile(harvest_days, [0.5, *RANGE_QUANTILES], axis=1, method="nearest"))
    return {"harvest_date": median, "harvest_early": early, "harvest_late": late}
