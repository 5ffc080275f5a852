"""Rules for the day of a cycle's first cut: by days or by warmth, from its sowing or by the calendar."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.thermal_time import Clock, DegreeDays, PlainClock, ThermalClock
from cropyield_desktop.forecasting.time_to_cut import HABITS_OF, Clues, Outcomes, TimeToCut
from cropyield_desktop.records.days import days_apart_in_year
from cropyield_desktop.records.yearly_crops import SOWING_WINDOW_DAYS

# By judgement, a yearly crop is never expected more than this many days outside the dates on which it was ever cut. At
# one station it may be later by the second number as well, over the number of seasons that the station has had.
_BEYOND_PAST_DAYS = 14
_BEYOND_ONE_SEASON_DAYS = 21


@dataclass(frozen=True, eq=False)
class TimedCycles:
    """Some cycles of one crop, as the rules see them. A boundary is the sowing or a phase's operation."""

    days: np.ndarray
    """Cycle × boundary: day numbers, NaN after the latest that is settled."""
    began_as_transplant: np.ndarray
    groups: np.ndarray
    """As in `Clues`."""
    series: np.ndarray
    """Cycle × draw: the series of weather in which it grows."""

    @property
    def sown(self) -> np.ndarray:
        """Day numbers."""
        return self.days[:, 0]

    @property
    def stations(self) -> np.ndarray:
        """Their codes."""
        return self.groups[:, HABITS_OF.index("station")]

    def take(self, rows: np.ndarray) -> "TimedCycles":
        """The cycles at these positions, or where this mask is true."""
        return TimedCycles(self.days[rows], self.began_as_transplant[rows], self.groups[rows], self.series[rows])


class Rule(NamedTuple):
    """A way to count the time to the first cut."""

    scale: DegreeDays | None = None
    """None counts plain days."""
    by_calendar: bool = False
    """Whether to count from the same day in every year, by which a yearly crop is always sown."""
    prior_count: float = 0.5
    """How far it is favoured before any error is seen, as a count of a Dirichlet distribution less 1."""


@dataclass(frozen=True, eq=False)
class Rules:
    """The rules that suit a crop, in some weather."""

    rules: tuple[Rule, ...]
    usual_sowing_day: float | None
    """Of a yearly crop."""
    planting_out: int
    """The boundary at which seedlings are transplanted, or 0. Time counts from it, once it has come."""
    clocks: tuple[Clock, ...] = ()

    def in_weather(self, daily: np.ndarray, variables: tuple[str, ...], first_day: int) -> "Rules":
        """The rules with their clocks in this weather, series × day × variable from the day number `first_day`."""
        clocks = [
            ThermalClock(rule.scale.daily_rates(daily, variables), first_day) if rule.scale else PlainClock()
            for rule in self.rules
        ]
        return replace(self, clocks=tuple(clocks))

    def start_times(self, place: int, timed_cycles: TimedCycles, boundary: int) -> np.ndarray:
        """Cycle × draw: the time from which the rule at that place counts."""
        if self.rules[place].by_calendar:
            days = self.usual_sowings(timed_cycles) + SOWING_WINDOW_DAYS
        else:
            days = timed_cycles.days[:, self.planting_out if boundary >= self.planting_out else 0]
        return self.clocks[place].time_at(timed_cycles.series, days[:, None])

    def clues(self, place: int, timed_cycles: TimedCycles, boundary: int) -> Clues:
        """What the rule at that place knows of cycles that have reached the boundary."""
        # The draws differ in the past only by its gaps, so the first serves for all.
        sown, latest = self.clocks[place].time_at(timed_cycles.series[:, :1], timed_cycles.days[:, [0, boundary]]).T
        return Clues(timed_cycles.sown, timed_cycles.began_as_transplant, latest - sown, timed_cycles.groups)

    def usual_sowings(self, timed_cycles: TimedCycles) -> np.ndarray:
        """For each cycle of a yearly crop, its season's usual day of sowing. One sown out of season has its own."""
        assert self.usual_sowing_day is not None
        days_late = days_apart_in_year(timed_cycles.sown, self.usual_sowing_day)
        return timed_cycles.sown - np.where(np.abs(days_late) <= SOWING_WINDOW_DAYS, days_late, 0)


@dataclass(frozen=True, eq=False)
class FittedRules:
    """The rules, as learnt from past cycles that had reached one boundary."""

    boundary: int
    times_to_cut: list[TimeToCut]
    """For each rule."""
    limits_days: np.ndarray | None = None
    """For a yearly crop, station × 2: the earliest and the latest first cut to expect, after the usual sowing."""

    @classmethod
    def learn(
        cls, rules: Rules, timed_cycles: TimedCycles, boundary: int, first_cuts: Outcomes, group_count: int
    ) -> "FittedRules":
        """From cycles with one series each. The times of `first_cuts` are day numbers."""
        times_to_cut = []
        for place, clock in enumerate(rules.clocks):
            taken = clock.time_at(timed_cycles.series, first_cuts.times[:, None]) - rules.start_times(
                place, timed_cycles, boundary
            )
            outcomes = first_cuts._replace(times=taken[:, 0])
            times_to_cut.append(TimeToCut.learn(rules.clues(place, timed_cycles, boundary), outcomes, group_count))
        if rules.usual_sowing_day is None:
            return cls(boundary, times_to_cut)
        days_into_season = first_cuts.times - rules.usual_sowings(timed_cycles)
        return cls(
            boundary,
            times_to_cut,
            _limits_days(days_into_season, timed_cycles.stations, first_cuts.seasons, group_count),
        )

    def first_cuts(self, rules: Rules, timed_cycles: TimedCycles) -> np.ndarray:
        """Cycle × draw × rule: the day numbers, with their fractions."""
        by_rule = []
        for place, (clock, time_to_cut) in enumerate(zip(rules.clocks, self.times_to_cut, strict=True)):
            to_go = time_to_cut.expected(rules.clues(place, timed_cycles, self.boundary))
            by_rule.append(
                clock.day_at(
                    timed_cycles.series, rules.start_times(place, timed_cycles, self.boundary) + to_go[:, None]
                )
            )
        days = np.stack(by_rule, axis=-1)
        if self.limits_days is None:
            return days
        # In a cold place the crop never gets its warmth, and is harvested before the winter all the same.
        earliest, latest = rules.usual_sowings(timed_cycles) + self.limits_days[timed_cycles.stations].T
        return days.clip(earliest[:, None, None], latest[:, None, None])


def _limits_days(days: np.ndarray, stations: np.ndarray, seasons: np.ndarray, group_count: int) -> np.ndarray:
    """`FittedRules.limits_days`, from each past cycle's day in its season, and the codes of its station and season."""
    by_station = pd.DataFrame({"day": days, "season": seasons}).groupby(stations)
    latest_there = by_station["day"].max() + _BEYOND_ONE_SEASON_DAYS / by_station["season"].nunique()
    latest = np.fmin(latest_there.reindex(range(group_count)).to_numpy(), days.max())
    return np.column_stack([np.full(group_count, days.min() - _BEYOND_PAST_DAYS), latest + _BEYOND_PAST_DAYS])
