"""A crop's sown cycles, and what the timing rules would have said of each from the cycles that were cut before."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.thermal_time import DegreeDays, fit_degree_days
from cropyield_desktop.forecasting.time_to_cut import HABITS_OF, Outcomes, TimeToCut
from cropyield_desktop.forecasting.timing_rules import FittedRules, Rule, Rules, TimedCycles
from cropyield_desktop.records.cuts import typed_cuts
from cropyield_desktop.records.days import DAYS_IN_YEAR, dates_of, day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, recorded_days, with_estimated_days
from cropyield_desktop.records.tables import TRANSPLANTING
from cropyield_desktop.records.yearly_crops import HALF_YEAR_DAYS, usual_yearly_sowing
from cropyield_desktop.samples.cycles import Seasons, measured_seasons
from cropyield_desktop.samples.samples import last_training_days
from cropyield_desktop.training.evidence import pooled_deviation, recency_weights
from cropyield_desktop.weather.daily import daily_weather

# A season is given room for this many times its usual length, since a cold one takes far longer.
LONGEST_SEASON_FACTOR = 2

# The numbers below are judgements.
# Until errors tell, days to the first cut vary by at least this times their root: 4 in 30, 14 in 300.
_PRIOR_AGE_DEVIATION = 0.8
# Older cycles than these add time, and next to nothing to the pace.
_MOST_CYCLES = 3000
# These fits are quick, so there are more folds than for yields. They cover about three quarters of the cycles.
_FOLDS = 5
# With fewer independent sowings, a fitted base and ceiling would be chance.
_MIN_SOWINGS_FOR_SCALE = 20
# How far the calendar is favoured for a yearly crop, and half as far with warmth. One that stands through the winter
# ripens with the length of the day, whenever it was sown.
_CALENDAR_COUNT = 2
_CALENDAR_COUNT_OVER_WINTER = 10


@dataclass(frozen=True, eq=False)
class PaceHistory:
    """All that a crop's pace is learnt from."""

    traits: pd.DataFrame
    """By id, for all of the crop's cycles: `began_as_transplant`, and a code from 0 for each of `HABITS_OF`."""
    rules: Rules
    """In the measured weather."""
    cycles: pd.DataFrame
    """The facts of the latest sown cycles, in the order of the arrays."""
    timed_cycles: TimedCycles
    first_cuts: np.ndarray
    """Day numbers. NaN for a cycle that is not cut yet, or has only been thinned, or failed, or was given up."""
    typed_days: float
    """To the first cut, for when no cycle can tell."""
    age_deviation: float
    """How much the days to the first cut vary, in this crop and the others, over their square root."""

    @classmethod
    def of(cls, known: Known, crop: str, calendar: PhaseCalendar) -> "PaceHistory":
        """The history as it was known. A cycle that is still being picked has had its first cut, and counts."""
        all_cycles = known.cycles[known.cycles["crop"] == crop]
        traits = _traits(known, all_cycles)
        cycles = all_cycles.dropna(subset="sown").sort_values(["sown", "cycle"]).iloc[-_MOST_CYCLES:]
        typed_days = typed_cuts(known.records, crop).days_to_first
        first_cuts = _telling_first_cuts(known, cycles)
        recorded = recorded_days(known, cycles, calendar)
        # A skipped operation must not be placed by the harvest, which a forecast would not know.
        recorded[:, -1] = np.nan
        days = with_estimated_days(recorded, calendar)[:, :-1]

        usual_sowing_day = usual_yearly_sowing(known, crop, calendar.usual_days)
        planting_out = calendar.operations.index(TRANSPLANTING) if TRANSPLANTING in calendar.operations else 0
        rules = Rules((Rule(),), usual_sowing_day, planting_out).in_weather(np.zeros(0), (), 0)
        series = np.zeros(len(cycles), int)
        if np.isfinite(first_cuts).any():
            seasons = _seasons_with_room(known, cycles, calendar)
            series = seasons.series
            rules = replace(rules, rules=_rules_that_suit(seasons, days, first_cuts, calendar, usual_sowing_day))
            rules = rules.in_weather(seasons.daily, seasons.variables, seasons.first_day)
        typed_days = calendar.usual_days if np.isnan(typed_days) else typed_days
        return cls(
            traits,
            rules,
            cycles,
            _timed_cycles(traits, cycles, days, series[:, None]),
            first_cuts,
            typed_days,
            _age_deviation(known, crop),
        )

    def timed(self, cycles: pd.DataFrame, days: np.ndarray, series: np.ndarray) -> TimedCycles:
        """Any of the crop's cycles, with their settled `days` and their `series` as in `TimedCycles`."""
        return _timed_cycles(self.traits, cycles, days, series)

    @cached_property
    def batches(self) -> np.ndarray:
        """For each cycle, a code that it shares with those sown at its station in its week."""
        return _codes_of_pairs(self.timed_cycles.stations, self.timed_cycles.sown // 7)

    @cached_property
    def fold_days(self) -> np.ndarray:
        """The last day that each fold learns from, in order."""
        cut = dates_of(self.first_cuts[np.isfinite(self.first_cuts)])
        return np.array([day_number(day) for day in last_training_days(cut, "cycles", _FOLDS)], float)

    def fit(self, last_day: float) -> list[FittedRules]:
        """For each boundary, the rules as learnt from the first cuts up to that day."""
        group_count = len(self.traits)
        fits = [FittedRules(0, [TimeToCut.always(self.typed_days, group_count)])]
        seasons = _codes_of_pairs(self.timed_cycles.stations, self.timed_cycles.sown // DAYS_IN_YEAR)
        for boundary, reached_on in enumerate(self.timed_cycles.days.T):
            rows = np.flatnonzero((self.first_cuts <= last_day) & (reached_on <= self.first_cuts))
            if not len(rows):
                # The boundary before serves for one that no cycle reached.
                fits.append(fits[-1])
                continue
            cut = self.first_cuts[rows]
            outcomes = Outcomes(cut, recency_weights(cut), self.batches[rows], seasons[rows])
            fits.append(FittedRules.learn(self.rules, self.timed_cycles.take(rows), boundary, outcomes, group_count))
        return fits[1:]

    def first_cuts_by(self, fits: list[FittedRules]) -> np.ndarray:
        """Cycle × boundary × rule: the day that the fits give, in the weather as it was. NaN where not reached."""
        days = np.full((*self.timed_cycles.days.shape, len(self.rules.rules)), np.nan)
        for boundary, fit in enumerate(fits):
            reached = np.isfinite(self.timed_cycles.days[:, boundary])
            days[reached, boundary] = fit.first_cuts(self.rules, self.timed_cycles.take(reached))[:, 0]
        return days


def _telling_first_cuts(known: Known, cycles: pd.DataFrame) -> np.ndarray:
    only_thinned = cycles["harvest"].isna() & (cycles["first_cut"] < known.thinning_until[cycles.index])
    return day_numbers(cycles["first_cut"].where((cycles["outcome"] == "harvested") & ~only_thinned))


def _age_deviation(known: Known, crop: str) -> float:
    cycles = known.cycles.dropna(subset=["sown", "first_cut"])
    # Twice a square root moves by the change in days over that root.
    roots = 2 * np.sqrt((cycles["first_cut"] - cycles["sown"]).dt.days.clip(lower=0))
    return max(_PRIOR_AGE_DEVIATION, pooled_deviation(roots, cycles["crop"], crop, _PRIOR_AGE_DEVIATION))


def _traits(known: Known, cycles: pd.DataFrame) -> pd.DataFrame:
    named = cycles.assign(variety=known.records.cycles["variety"])
    operations = known.records.operations
    transplanted_on = operations[operations["operation"] == TRANSPLANTING].groupby("cycle")["date"].min()
    began_as_transplant = transplanted_on.reindex(cycles["cycle"]).to_numpy() == cycles["sown"].to_numpy()
    # A plan does not say how its cycle will begin, so it is taken to begin as most have.
    is_sown = cycles["sown"].notna().to_numpy()
    usual_start = 2 * began_as_transplant.sum() > is_sown.sum()
    codes = {name: pd.factorize(named[name], use_na_sentinel=False)[0] for name in HABITS_OF}
    return pd.DataFrame(codes, index=cycles.index).assign(
        began_as_transplant=np.where(is_sown, began_as_transplant, usual_start)
    )


def _timed_cycles(traits: pd.DataFrame, cycles: pd.DataFrame, days: np.ndarray, series: np.ndarray) -> TimedCycles:
    of_cycles = traits.loc[cycles.index]
    return TimedCycles(days, of_cycles["began_as_transplant"].to_numpy(), of_cycles[list(HABITS_OF)].to_numpy(), series)


def _codes_of_pairs(codes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """A code from 0 for each distinct pair."""
    code_count = codes.max(initial=0) + 1
    return np.unique(numbers * code_count + codes, return_inverse=True)[1]


def _seasons_with_room(known: Known, cycles: pd.DataFrame, calendar: PhaseCalendar) -> Seasons:
    """The cycles in weather that lasts beyond any day on which they were, or could have been, cut."""
    sown = day_numbers(cycles["sown"])
    last_day = np.fmax(day_numbers(cycles["last_operation"]), sown + LONGEST_SEASON_FACTOR * calendar.usual_days)
    return measured_seasons(daily_weather(known), cycles, np.column_stack([sown, last_day + 1]))


def _rules_that_suit(
    seasons: Seasons, days: np.ndarray, first_cuts: np.ndarray, calendar: PhaseCalendar, usual_sowing_day: float | None
) -> tuple[Rule, ...]:
    scales: list[DegreeDays | None] = [None]
    if "temperature_c" in seasons.variables:
        scales.append(_degree_days(seasons, days, first_cuts, calendar))
    rules = [Rule(scale) for scale in scales]
    if usual_sowing_day is not None:
        prior_count = _CALENDAR_COUNT_OVER_WINTER if calendar.usual_days >= HALF_YEAR_DAYS else _CALENDAR_COUNT
        rules += [Rule(scale, True, prior_count / (2 if scale else 1)) for scale in scales]
    return tuple(rules)


def _degree_days(seasons: Seasons, days: np.ndarray, first_cuts: np.ndarray, calendar: PhaseCalendar) -> DegreeDays:
    cut = np.isfinite(first_cuts)
    if len(np.unique(_codes_of_pairs(seasons.series[cut], days[cut, 0] // 7))) < _MIN_SOWINGS_FOR_SCALE:
        return DegreeDays()
    bounds = with_estimated_days(np.column_stack([days, first_cuts])[cut], calendar)
    bounds = np.minimum(bounds, bounds[:, -1:]).astype(int)
    return fit_degree_days(replace(seasons, cycles=seasons.cycles[cut], bounds=bounds, series=seasons.series[cut]))
