"""Reported losses. One is taken from the yield without the storm that caused it, or that storm would count twice."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import completed_seasons
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.progress import Progress
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.daily_terms import STORM_LIMITS

# By judgement, damage is reported within a week of its storm.
_STORM_DAYS_BEFORE_REPORT = 7


def reported_loss_pct(known: Known, cycles: pd.DataFrame) -> np.ndarray:
    """Each cycle's whole loss, or NaN with no report. A second report takes its share of what the first one left."""
    reports = known.records.damage
    share_left = (1 - reports["loss_pct"] / 100).groupby(reports["cycle"]).prod()
    return (100 * (1 - share_left.reindex(cycles["cycle"]).to_numpy())).round(1)


def yields_before_loss(
    known: Known, progress: Progress, model: CropModel, predicted_kg_ha: np.ndarray, job: Job
) -> np.ndarray:
    """Cycle × draw, in kg/ha: the model's yields, raised for damaged cycles to what it gives without their storms."""
    before_loss_kg_ha = predicted_kg_ha.copy()
    for report_days, damaged in _by_report_days(known, progress.cycles).items():
        for batch, seasons, _first_cuts in completed_seasons(known, progress.take(damaged), model):
            rows = damaged[batch]
            calm = cycle_samples(_without_storms(seasons, report_days), known.attributes)
            calm_kg_ha = model.predict(calm, job).reshape(len(rows), -1)
            before_loss_kg_ha[rows] = np.maximum(predicted_kg_ha[rows], calm_kg_ha)
    return before_loss_kg_ha


def _by_report_days(known: Known, cycles: pd.DataFrame) -> dict[tuple[int, ...], np.ndarray]:
    """The positions of the damaged cycles, by the days of their reports. Those of one storm can be redone together."""
    reports = known.records.damage
    reports = reports[reports["cycle"].isin(cycles["cycle"])]
    report_days = {name: tuple(sorted(map(day_number, dates))) for name, dates in reports.groupby("cycle")["date"]}
    positions = defaultdict(list)
    for position, name in enumerate(cycles["cycle"]):
        if name in report_days:
            positions[report_days[name]].append(position)
    return {days: np.array(rows) for days, rows in positions.items()}


def _without_storms(seasons: Seasons, report_days: tuple[int, ...]) -> Seasons:
    """The seasons with rain and wind held to `STORM_LIMITS` in the week up to each report."""
    days = seasons.first_day + np.arange(seasons.daily.shape[1])
    days_to_report = np.subtract.outer(report_days, days)
    before_a_report = ((days_to_report >= 0) & (days_to_report < _STORM_DAYS_BEFORE_REPORT)).any(axis=0)
    limits = [STORM_LIMITS.get(name, np.inf) for name in seasons.variables]
    calm = np.minimum(seasons.daily, limits)
    return replace(seasons, daily=np.where(np.reshape(before_a_report, (-1, 1)), calm, seasons.daily))
