"""A crop's phases, and the days on which each cycle passed from one to the next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import CUTS, PLANS, SOWING, STARTS

MAX_PROPOSED_PHASES = 6


@dataclass(frozen=True, eq=False)
class PhaseCalendar:
    operations: tuple[str, ...]
    """The operation that opens each phase. The harvest closes the last."""
    fractions: np.ndarray
    """How far through the season each operation usually comes, from 0 for the sowing to 1 for the harvest."""
    usual_days: float
    """From sowing to harvest. NaN with neither history nor a typed duration."""


def crop_calendar(known: Known, crop: str) -> PhaseCalendar:
    """The phases that the user set for the crop, or else those that its records suggest."""
    records = known.records
    cycles = known.finished(crop).dropna(subset=["sown", "harvest"])
    if cycles.empty:
        cycles = known.cycles[(known.cycles["crop"] == crop) & known.cycles["sown"].notna()]
    sown = day_numbers(cycles["sown"])
    lengths = day_numbers(cycles["harvest"]) - sown
    typed_days = records.crops.set_index("crop")["expected_days"].get(crop, np.nan)
    usual_days = max(1.0, float(np.nanmedian(lengths))) if (lengths >= 0).any() else typed_days
    done = records.operations[records.operations["cycle"].isin(cycles["cycle"])]
    starts = done["operation"][done["operation"].isin(STARTS)].mode()
    first_dates = _first_dates(done[~done["operation"].isin([*STARTS, *CUTS, *PLANS])], cycles)
    season_days = np.where(lengths > 0, lengths, usual_days if usual_days > 0 else 1000.0)
    shares = pd.DataFrame(
        (day_numbers(first_dates) - sown[:, None]) / season_days[:, None], columns=first_dates.columns
    )
    shares = shares.where((shares >= 0) & (shares <= 1))
    stored = records.phases[records.phases["crop"] == crop].sort_values("phase")["operation"]
    middle = [name for name in stored.unique() if name not in (*STARTS, *CUTS)] if len(stored) else _proposed(shares)
    fractions = pd.Series([0.0, *shares.median().reindex(middle), 1.0]).interpolate().cummax()
    return PhaseCalendar((starts.iloc[0] if len(starts) else SOWING, *middle), fractions.to_numpy(), usual_days)


def recorded_days(known: Known, cycles: pd.DataFrame, calendar: PhaseCalendar) -> np.ndarray:
    """Cycle × boundary: the day of the sowing, of each phase's operation and of the harvest. NaN if not recorded."""
    operations = known.records.operations
    wanted = operations["operation"].isin(calendar.operations[1:]) & operations["cycle"].isin(cycles["cycle"])
    middle = day_numbers(_first_dates(operations[wanted], cycles, list(calendar.operations[1:])))
    sown, harvest = day_numbers(cycles[["sown"]]), day_numbers(cycles[["harvest"]])
    # An operation from before the one ahead of it, or from after the harvest, opens no phase.
    days = np.hstack([sown, np.where(middle > harvest, np.nan, middle), harvest])
    return np.where(days < np.fmax.accumulate(days, axis=1), np.nan, days)


def with_estimates(days: np.ndarray, calendar: PhaseCalendar) -> np.ndarray:
    """Give a missing sowing the usual duration, and skipped operations their usual place between recorded ones."""
    days, boundaries = days.copy(), np.arange(days.shape[1])
    from_later = np.fmin.reduce(days - calendar.fractions * np.nan_to_num(calendar.usual_days), axis=1)
    days[:, 0] = np.where(np.isnan(days[:, 0]), from_later, days[:, 0])
    there = ~np.isnan(days)
    before = np.maximum.accumulate(np.where(there, boundaries, 0), axis=1)
    after = np.minimum.accumulate(np.where(there, boundaries, boundaries[-1])[:, ::-1], axis=1)[:, ::-1]
    early, late = np.take_along_axis(days, before, 1), np.take_along_axis(days, after, 1)
    span = np.maximum(calendar.fractions[after] - calendar.fractions[before], 1e-9)
    return np.round(
        np.where(there, days, early + (late - early) * (calendar.fractions - calendar.fractions[before]) / span)
    )


def _first_dates(operations: pd.DataFrame, cycles: pd.DataFrame, names: list[str] | None = None) -> pd.DataFrame:
    if names is None:
        # Free-text diaries can hold thousands of distinct operations, of which only common ones can be phases.
        names = sorted(operations["operation"].value_counts().index[:100])
    first = operations[operations["operation"].isin(names)].groupby(["cycle", "operation"])["date"].min().unstack()
    return first.reindex(index=cycles["cycle"], columns=names).astype("datetime64[s]")


def _proposed(shares: pd.DataFrame) -> list[str]:
    """The operations that most cycles have, in their usual order, thinned evenly where they are many."""
    usual = shares.loc[:, shares.notna().mean() > 0.5].median().sort_values(kind="stable")
    usual = usual[(usual > 0) & (usual < 1)].drop_duplicates()
    if len(usual) >= MAX_PROPOSED_PHASES:
        targets = np.arange(1, MAX_PROPOSED_PHASES) / MAX_PROPOSED_PHASES
        usual = usual.iloc[np.unique(np.abs(usual.to_numpy()[:, None] - targets).argmin(axis=0))]
    return list(usual.index)
