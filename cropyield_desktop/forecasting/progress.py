"""How far each cycle has come: the days that are settled, and whether it is planned, growing, overdue or cut."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar
from cropyield_desktop.forecasting.pace import FirstCuts
from cropyield_desktop.forecasting.pace_history import LONGEST_SEASON_FACTOR
from cropyield_desktop.records.days import day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, recorded_days, with_estimated_days
from cropyield_desktop.samples.cycles import measured_seasons
from cropyield_desktop.weather.daily import daily_weather

# The numbers in this file are judgements. A fortnight allows for a wet week and a clerk who is behind.
_PLANNED_SOWING_LAPSES_DAYS = 14
# A crop is overdue when it is this share of its expected length past its harvest, and at least these days.
_OVERDUE_SHARE = 0.4
_OVERDUE_MIN_DAYS = 14
# Nor is it overdue within this many scales of the crop's usual error, which only one cycle in fifty passes.
_OVERDUE_SCALES = 3.9
# It is not overdue while its last operation, or its planned harvest, is as recent as this.
RECENTLY_TENDED_DAYS = 14

# The other stages have no future to draw: they are cut, or nobody knows what became of them.
STANDING_STAGES = ("growing", "planned")


@dataclass(frozen=True, eq=False)
class Progress:
    """How far some cycles of one crop have come. A boundary is the sowing, a phase's operation or the harvest."""

    cycles: pd.DataFrame
    """Their facts, and `stage`, which is one of these.

    - planned: its sowing is still to come.
    - unsown: its planned sowing has lapsed.
    - growing: it is in the ground.
    - overdue: it is far past its expected harvest, and nothing says what became of it.
    - cut: its harvest is recorded.
    """
    settled_days: np.ndarray
    """Cycle × boundary: the day numbers that are settled, by record, estimate or plan. NaN for the rest."""
    estimated: np.ndarray
    """Cycle × boundary: which of those days stand in for an operation that was not recorded."""
    repeated: np.ndarray
    """Cycle × phase: whether the operation that opens it was recorded more than once."""

    def take(self, rows: np.ndarray) -> "Progress":
        """The cycles at these positions, or where this mask is true."""
        return Progress(
            cycles=self.cycles.iloc[rows],
            settled_days=self.settled_days[rows],
            estimated=self.estimated[rows],
            repeated=self.repeated[rows],
        )


class _Sowings(NamedTuple):
    """What is taken to be each cycle's sowing."""

    day: np.ndarray
    not_yet: np.ndarray
    """True where the crop is not in the ground."""
    lapsed: np.ndarray
    """True where, besides, its planned day is long past."""


def progress_of(known: Known, cycles: pd.DataFrame, model: CropModel) -> Progress:
    """How far these cycles of the model's crop had come on the as-of date."""
    calendar = model.history.calendar
    recorded = recorded_days(known, cycles, calendar)
    settled_days = with_estimated_days(recorded, calendar)
    sowings = _sowings(cycles, settled_days[:, 0], calendar.usual_days, day_number(known.as_of))
    settled_days[:, 0] = sowings.day

    harvested = ~np.isnan(settled_days[:, -1])
    stages = np.select([harvested, sowings.lapsed, sowings.not_yet], ["cut", "unsown", "planned"], "growing")
    progress = Progress(
        cycles=cycles.assign(stage=stages),
        settled_days=settled_days,
        estimated=np.isnan(recorded) & ~np.isnan(settled_days) & ~sowings.not_yet[:, None],
        repeated=_repeated_operations(known, cycles, calendar),
    )
    stages = np.where(_is_overdue(known, progress, model), "overdue", stages)
    return replace(progress, cycles=cycles.assign(stage=stages))


def expected_first_cuts(known: Known, progress: Progress, model: CropModel) -> FirstCuts:
    """In the weather as it was, and as it usually is on the days to come."""
    days = progress.settled_days[:, :-1]
    last_possible_day = np.fmax.reduce(days, axis=1) + LONGEST_SEASON_FACTOR * model.history.calendar.usual_days
    seasons = measured_seasons(daily_weather(known), progress.cycles, np.column_stack([days[:, 0], last_possible_day]))
    return model.pace.first_cuts(progress.cycles, days, seasons.series[:, None], seasons, day_number(known.as_of))


def expected_bounds(progress: Progress, model: CropModel, first_cuts: FirstCuts) -> np.ndarray:
    """Cycle × boundary: the settled days, and the rest as they were to be expected, even if those days have passed."""
    bounds = progress.settled_days.copy()
    first_cut = first_cuts.days[:, 0]
    if model.patterns.is_repeated:
        recorded = CutsSoFar.of_cycles(progress.cycles, model.cuts).first_day
        first_cut = np.where(np.isnan(recorded), first_cut, recorded)
    last_cut = np.fmax(np.round(first_cut + model.patterns.usual_span_days), np.fmax.reduce(bounds, axis=1))
    bounds[:, -1] = np.where(np.isnan(bounds[:, -1]), last_cut, bounds[:, -1])
    return with_estimated_days(bounds, model.history.calendar)


def overdue_after(
    model: CropModel, sown: np.ndarray, first_cuts: FirstCuts, recorded_first_cut: np.ndarray
) -> np.ndarray:
    """For each cycle, the last day on which it is taken to be growing without a sign of life.

    One that was never cut is judged by its first cut, and the others by their last.
    """
    due = np.round(first_cuts.days[:, 0])
    was_cut = np.isfinite(recorded_first_cut)
    due = np.where(was_cut, np.fmax(recorded_first_cut, due) + model.patterns.usual_span_days, due)
    allowance_days = np.maximum(_OVERDUE_SHARE * (due - sown), _OVERDUE_SCALES * first_cuts.scale_days)
    return due + np.maximum(allowance_days, _OVERDUE_MIN_DAYS)


def _sowings(cycles: pd.DataFrame, sown: np.ndarray, usual_days: float, today: int) -> _Sowings:
    """A day of sowing for every cycle. `sown` has those that the records give, and NaN for the rest."""
    planned_sowing = day_numbers(cycles["planned_sowing"])
    last_operation = day_numbers(cycles["last_operation"])
    # A harvest that is planned on its own speaks of a crop that is in the ground by its usual time.
    implied_sowing = day_numbers(cycles["planned_harvest"]) - np.round(usual_days)
    implied_to_be_sown = np.isnan(planned_sowing) & (implied_sowing <= today)
    intended = np.where(np.isnan(planned_sowing), implied_sowing, planned_sowing)

    not_yet = np.isnan(sown) & np.isnan(last_operation) & ~implied_to_be_sown
    lapsed = not_yet & (intended < today - _PLANNED_SOWING_LAPSES_DAYS)

    # A cycle with work on record but no sowing is taken to have begun as planned, or half a season before that work.
    worked_on = np.fmin(day_numbers(cycles["first_cut"]), last_operation)
    unrecorded = np.where(np.isnan(intended), worked_on - np.round(usual_days / 2), intended)
    unrecorded = np.fmin(unrecorded, worked_on)
    tomorrow_or_later = np.maximum(intended, today + 1)
    day = np.select([~np.isnan(sown), lapsed, not_yet], [sown, intended, tomorrow_or_later], unrecorded)
    return _Sowings(day=day, not_yet=not_yet, lapsed=lapsed)


def _repeated_operations(known: Known, cycles: pd.DataFrame, calendar: PhaseCalendar) -> np.ndarray:
    """`Progress.repeated`."""
    operations = known.records.operations
    operations = operations[operations["cycle"].isin(cycles["cycle"])]
    repeats = operations[operations.duplicated(["cycle", "operation"])]
    return np.column_stack(
        [cycles["cycle"].isin(repeats["cycle"][repeats["operation"] == name]) for name in calendar.operations]
    )


def _is_overdue(known: Known, progress: Progress, model: CropModel) -> np.ndarray:
    """For each cycle, whether it is growing, untended and far past its expected harvest."""
    today = day_number(known.as_of)
    cycles = progress.cycles
    last_sign_of_life = np.fmax(day_numbers(cycles["planned_harvest"]), day_numbers(cycles["last_operation"]))
    tended = last_sign_of_life >= today - RECENTLY_TENDED_DAYS
    untended = (cycles["stage"] == "growing").to_numpy() & ~tended

    overdue = np.zeros(len(cycles), bool)
    if untended.any():
        silent = progress.take(untended)
        first_cuts = expected_first_cuts(known, silent, model)
        recorded = CutsSoFar.of_cycles(silent.cycles, model.cuts).first_day
        overdue[untended] = today > overdue_after(model, silent.settled_days[:, 0], first_cuts, recorded)
    return overdue
