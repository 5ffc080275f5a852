"""A crop's phases, and the days on which each cycle passed from one to the next.

A phase runs from an operation to the day before the next. A cycle's boundaries are the days of its sowing, of the
operation that opens each later phase, and of its harvest: one more than it has phases.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.cuts import typed_cuts
from cropyield_desktop.records.cycles import GUESSED_SEASON_DAYS
from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.records.frames import DATE_TYPE
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import CUTS, PLANS, SOWING, STARTS

# A judgement. The first paper has four, and each further phase adds a column for every weather feature.
MAX_PROPOSED_PHASES = 6
# An operation is proposed as a phase when more than this share of the crop's cycles have it.
_COMMON_SHARE = 0.5
# Free-text diaries can hold thousands of distinct operations, of which only common ones can be phases.
_MAX_CANDIDATE_OPERATIONS = 100
# For a crop that was never harvested: the longest `expected_days`, so that its operations fall inside the season.
_UNKNOWN_SEASON_DAYS = 1000.0
# Keeps a division defined where two operations usually fall on the same day.
_SMALLEST_SPAN = 1e-9


@dataclass(frozen=True, eq=False)
class PhaseCalendar:
    """A crop's phases, and when they usually begin."""

    operations: tuple[str, ...]
    """The operation that opens each phase. The harvest closes the last."""
    fractions: np.ndarray
    """How far through the season each boundary usually comes, from 0 for the sowing to 1 for the harvest."""
    usual_days: float
    """From sowing to the last cut. NaN with no history, no typed duration and nothing cut."""
    is_guessed: bool = False
    """Whether the crop has cuts, and nothing says how long after a sowing they come."""

    @property
    def can_time_uncut(self) -> bool:
        """Whether anything says when a cycle that has not been cut will be."""
        return bool(np.isfinite(self.usual_days)) and not self.is_guessed


def crop_calendar(known: Known, crop: str) -> PhaseCalendar:
    """The phases that the user set for the crop, or else those that its records suggest."""
    records = known.records
    cycles = _cycles_to_go_by(known, crop)
    operations = records.operations[records.operations["cycle"].isin(cycles["cycle"])]
    season_days = day_numbers(cycles["harvest"]) - day_numbers(cycles["sown"])
    if (season_days >= 0).any():
        usual_days = max(1.0, float(np.nanmedian(season_days)))
    else:
        usual_days = _days_without_history(known, crop, cycles)
    is_guessed = bool(np.isnan(usual_days) and known.cycles["first_cut"][known.cycles["crop"] == crop].notna().any())
    if is_guessed:
        usual_days = GUESSED_SEASON_DAYS
    start = _usual_start(operations)
    fractions = _season_fractions(operations, start, cycles, season_days, usual_days)
    set_by_user = records.phases[records.phases["crop"] == crop].sort_values("phase")["operation"]
    if len(set_by_user):
        later_operations = [name for name in set_by_user.unique() if name not in (start, SOWING, *CUTS)]
    else:
        later_operations = _proposed_operations(fractions)
    return PhaseCalendar(
        operations=(start, *later_operations),
        fractions=_usual_fractions(fractions, later_operations),
        usual_days=usual_days,
        is_guessed=is_guessed,
    )


def recorded_days(known: Known, cycles: pd.DataFrame, calendar: PhaseCalendar) -> np.ndarray:
    """Cycle × boundary: the day of the sowing, of each phase's operation and of the harvest. NaN if not recorded."""
    operations = known.records.operations
    later_operations = list(calendar.operations[1:])
    of_cycles = operations[operations["cycle"].isin(cycles["cycle"])]
    between = day_numbers(_first_dates(of_cycles, cycles, later_operations))
    sown = day_numbers(cycles[["sown"]])
    harvest = day_numbers(cycles[["harvest"]])
    # An operation from after the harvest, or from before the one ahead of it, opens no phase.
    days = np.hstack([sown, np.where(between > harvest, np.nan, between), harvest])
    return np.where(days < np.fmax.accumulate(days, axis=1), np.nan, days)


def with_estimated_days(days: np.ndarray, calendar: PhaseCalendar) -> np.ndarray:
    """The `recorded_days`, cycle × boundary, with missing sowings and skipped operations put in.

    Boundaries after a cycle's last recorded one stay NaN.
    """
    return np.round(_with_skipped_operations(_with_missing_sowings(days, calendar), calendar))


def _with_missing_sowings(days: np.ndarray, calendar: PhaseCalendar) -> np.ndarray:
    """Count back the usual time from each recorded boundary, and take the earliest day that gives."""
    usual_age_days = calendar.fractions * np.nan_to_num(calendar.usual_days)
    implied_sowing = np.fmin.reduce(days - usual_age_days, axis=1)
    filled = days.copy()
    filled[:, 0] = np.where(np.isnan(days[:, 0]), implied_sowing, days[:, 0])
    return filled


def _with_skipped_operations(days: np.ndarray, calendar: PhaseCalendar) -> np.ndarray:
    """A skipped operation gets its usual place between the recorded ones."""
    recorded = ~np.isnan(days)
    boundaries = np.arange(days.shape[1])
    # Cycle × boundary: the nearest recorded boundary on either side.
    before = np.maximum.accumulate(np.where(recorded, boundaries, 0), axis=1)
    after = np.minimum.accumulate(np.where(recorded, boundaries, boundaries[-1])[:, ::-1], axis=1)[:, ::-1]
    day_before = np.take_along_axis(days, before, axis=1)
    day_after = np.take_along_axis(days, after, axis=1)
    fractions = calendar.fractions
    span = np.maximum(fractions[after] - fractions[before], _SMALLEST_SPAN)
    estimated = day_before + (day_after - day_before) * (fractions - fractions[before]) / span
    return np.where(recorded, days, estimated)


def _cycles_to_go_by(known: Known, crop: str) -> pd.DataFrame:
    """The facts of the crop's finished cycles, or of all its sown ones while none has finished."""
    finished = known.finished(crop).dropna(subset=["sown", "harvest"])
    if not finished.empty:
        return finished
    return known.cycles[(known.cycles["crop"] == crop) & known.cycles["sown"].notna()]


def _days_without_history(known: Known, crop: str, sown_cycles: pd.DataFrame) -> float:
    """The typed days to the last cut, or else the days to the first cuts that there have been."""
    typed = typed_cuts(known.records, crop)
    if not np.isnan(typed.days_to_first):
        return typed.days_to_first + typed.days_after_first[-1]
    days_to_first_cut = (sown_cycles["first_cut"] - sown_cycles["sown"]).dt.days
    return float(days_to_first_cut.clip(lower=1).astype(float).median())


def _usual_start(operations: pd.DataFrame) -> str:
    """Sowing or transplanting, whichever begins more cycles."""
    starts = operations[operations["operation"].isin(STARTS)].sort_values(["date", "operation"])
    commonest = starts.drop_duplicates("cycle")["operation"].mode()
    return commonest.iloc[0] if len(commonest) else SOWING


def _season_fractions(
    operations: pd.DataFrame, start: str, cycles: pd.DataFrame, season_days: np.ndarray, usual_days: float
) -> pd.DataFrame:
    """Cycle × operation: how far through its season it came. NaN if it was not done, or not within the season."""
    # Seedlings that are raised and then planted out begin a new phase.
    candidates = operations[~operations["operation"].isin([start, SOWING, *CUTS, *PLANS])]
    names = sorted(candidates["operation"].value_counts().index[:_MAX_CANDIDATE_OPERATIONS])
    first_dates = _first_dates(candidates, cycles, names)
    age_days = day_numbers(first_dates) - day_numbers(cycles["sown"])[:, None]
    assumed_days = usual_days if usual_days > 0 else _UNKNOWN_SEASON_DAYS
    length_days = np.where(season_days > 0, season_days, assumed_days)
    fractions = pd.DataFrame(age_days / length_days[:, None], columns=first_dates.columns)
    return fractions.where((fractions >= 0) & (fractions <= 1))


def _first_dates(operations: pd.DataFrame, cycles: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Cycle × named operation: its date. A repeated operation counts the first time."""
    named = operations[operations["operation"].isin(names)]
    first_dates = named.groupby(["cycle", "operation"])["date"].min().unstack()
    return first_dates.reindex(index=cycles["cycle"], columns=names).astype(DATE_TYPE)


def _proposed_operations(fractions: pd.DataFrame) -> list[str]:
    """The operations that most cycles have, in their usual order, thinned evenly where they are many."""
    common = fractions.loc[:, fractions.notna().mean() > _COMMON_SHARE]
    usual = common.median().sort_values(kind="stable")
    usual = usual[(usual > 0) & (usual < 1)].drop_duplicates()
    if len(usual) >= MAX_PROPOSED_PHASES:
        even_fractions = np.arange(1, MAX_PROPOSED_PHASES) / MAX_PROPOSED_PHASES
        nearest = np.abs(usual.to_numpy()[:, None] - even_fractions).argmin(axis=0)
        usual = usual.iloc[np.unique(nearest)]
    return list(usual.index)


def _usual_fractions(fractions: pd.DataFrame, later_operations: list[str]) -> np.ndarray:
    """For each boundary, its median fraction, never going back. One that was never recorded lies between the others."""
    medians = fractions.median().reindex(later_operations)
    return pd.Series([0.0, *medians, 1.0]).interpolate().cummax().to_numpy()
