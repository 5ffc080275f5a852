"""When the remaining operations will come: from thermal time, the plot's habits, and how the cycle has gone so far."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import DAYS_IN_YEAR
from cropyield_desktop.records.phases import PhaseCalendar
from cropyield_desktop.samples.cycles import Seasons
from cropyield_desktop.samples.phase_weather import Totals

# Base and ceiling in °C. None counts plain days, which suits crops that are harvested by the calendar.
_CLOCKS = (None, *((base, ceiling) for base in (-10, -4, 0, 2, 4, 6, 8, 10) for ceiling in (22, 24, 26, 28, 30, 34)))
_CLOCKS_AVERAGED = 5
_SLOWEST_C = 1.0
_MIN_CYCLES = 8
_KEPT_RESIDUALS = 300
_PRIOR_SPREAD = 0.12
# The weight of futures in which the next operation should have come already: it was skipped, or not written down.
_UNRECORDED_CHANCE = 0.05
Clock = tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Stage:
    """The thermal time from one operation to each later one."""

    slopes: np.ndarray
    habits: dict[str, pd.DataFrame]
    residuals: np.ndarray

    def expected(self, cycles: pd.DataFrame, sown: np.ndarray, reached: np.ndarray) -> np.ndarray:
        habits = sum(table.reindex(cycles[key], fill_value=0.0).to_numpy() for key, table in self.habits.items())
        return _regressors(sown, reached) @ self.slopes + habits


@dataclass(frozen=True, eq=False)
class Pace:
    clock: Clock
    stages: list[Stage]
    """One for each operation that can be the last one recorded."""

    @classmethod
    def learn(cls, past: Seasons | None, calendar: PhaseCalendar) -> "Pace":
        timed = _harvested_with_dates(past.cycles) if past else np.zeros(0, bool)
        if past is None or timed.sum() < _MIN_CYCLES:
            return cls(None, [_guessed_stage(calendar, last) for last in range(len(calendar.operations))])
        cycles, bounds = past.cycles[timed], past.bounds[timed]
        places = bounds - past.first_day

        many_per_plot = len(cycles) >= _MIN_CYCLES * cycles["plot"].nunique()
        places_alike = pd.factorize(cycles["plot" if many_per_plot else "station"])[0]

        def times_by(clock: Clock) -> tuple[np.ndarray, np.ndarray]:
            totals = Totals(cls(clock, []).rates(past.daily, past.variables), past.series[timed])
            late_rate = totals.means(np.maximum(places - 10, places[:, :1]), places)
            return totals.sums(places[:, :1], places), late_rate

        def misfit(clock: Clock) -> float:
            # Every operation is evidence of the crop's clock, and the harvest alone leaves it in doubt.
            times, late_rate = times_by(clock)
            usual = pd.DataFrame(times).groupby(places_alike).transform("mean").to_numpy()
            return float(np.log((((times - usual) / late_rate)[:, 1:] ** 2).mean(axis=0) + 1e-6).sum())

        ranked = sorted(_CLOCKS if "temperature_c" in past.variables else [None], key=misfit)
        # Neighbouring clocks fit almost alike, so the middle of the best is steadier than the very best.
        base_c, ceiling_c = np.mean([each for each in ranked[:_CLOCKS_AVERAGED] if each] or [(0, 0)], axis=0)
        clock = ranked[0] and (base_c, ceiling_c)
        times, late_rate = times_by(clock)
        return cls(
            clock,
            [
                _learnt_stage(cycles, bounds[:, 0], times, late_rate[:, -1:], last)
                for last in range(len(calendar.operations))
            ],
        )

    def rates(self, daily: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
        """The thermal time that each day adds."""
        if self.clock is None:
            return np.ones(daily.shape[:-1])
        base_c, ceiling_c = self.clock
        return np.maximum(np.minimum(daily[..., variables.index("temperature_c")], ceiling_c) - base_c, _SLOWEST_C)

    def remaining(
        self, cycles: pd.DataFrame, sown: np.ndarray, reached: np.ndarray, waited: np.ndarray, chances: np.ndarray
    ) -> np.ndarray:
        """Cycle × draw × later operation: thermal times from the last recorded one, given that none has come yet.

        `reached` has the thermal times from sowing to each recorded operation, and `waited` the time since the last.
        """
        stage = self.stages[reached.shape[1] - 1]
        futures = stage.expected(cycles, sown, reached)[:, None] + stage.residuals
        open_still = futures > waited[:, None, None]
        weights = (open_still[..., -1] * np.where(open_still[..., 0], 1, _UNRECORDED_CHANCE)).cumsum(axis=1)
        picks = (weights[:, None] < (chances * weights[:, -1:])[..., None]).sum(axis=2)
        drawn = np.take_along_axis(futures, picks[..., None], axis=1)
        # A crop later than any before it is expected within a few more errors' length.
        late = waited[:, None] - np.log1p(-chances) * stage.residuals[:, -1].std()
        drawn[..., -1] = np.where(weights[:, -1:] > 0, drawn[..., -1], late)
        return drawn


def _harvested_with_dates(cycles: pd.DataFrame) -> np.ndarray:
    return (cycles["sown"].notna() & cycles["harvest"].notna() & (cycles["outcome"] == "harvested")).to_numpy()


def _regressors(sown: np.ndarray, reached: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * sown / DAYS_IN_YEAR
    return np.column_stack([np.ones(len(sown)), np.sin(angle), np.cos(angle), reached[:, 1:]])


def _learnt_stage(cycles: pd.DataFrame, sown: np.ndarray, times: np.ndarray, late_rate: np.ndarray, last: int) -> Stage:
    inputs, targets = _regressors(sown, times[:, : last + 1]), times[:, last + 1 :] - times[:, [last]]
    seasons = len(set(zip(cycles["station"], sown // 7, strict=True)))
    # Few independent sowings leave the slopes near zero, and so does a crop that is always sown in the same weeks.
    penalty = np.diag([0, 0.5, 0.5, *(inputs[:, 3:].var(axis=0) + 1e-6)]) * len(sown) * 3 / seasons
    # An error in thermal time costs more days in the cold, so those cycles count for more.
    weights = np.minimum(np.median(late_rate) / late_rate, 2) ** 2
    habit, habits = np.zeros_like(targets), {}
    for _sweep in range(3):
        slopes = np.linalg.solve(inputs.T @ (weights * inputs) + penalty, inputs.T @ (weights * (targets - habit)))
        left, habit = pd.DataFrame(targets - inputs @ slopes), np.zeros_like(targets)
        for key in ("station", "plot"):
            sums, counts = (
                part.groupby(cycles[key].to_numpy()).sum()
                for part in ((left - habit) * weights, pd.Series(weights[:, 0]))
            )
            habits[key] = sums.div(counts + _prior_cycles(sums.iloc[:, -1] / counts, counts, left.iloc[:, -1]), axis=0)
            habit += habits[key].loc[cycles[key]].to_numpy()
    residuals = (left.to_numpy() - habit) * np.sqrt(1 + (4 + 2 * cycles["station"].nunique()) / seasons)
    ranks = np.linspace(0, len(residuals) - 1, _KEPT_RESIDUALS).round().astype(int)
    return Stage(slopes, habits, residuals[np.argsort(residuals[:, -1], kind="stable")[ranks]])


def _prior_cycles(means: pd.Series, counts: pd.Series, errors: pd.Series) -> float:
    """How many cycles it takes to believe half of a habit: many, where the means differ no more than by chance."""
    within = errors.var() + 1e-9
    return float(within / max((means**2 - within / counts).mean(), within / 100))


def _guessed_stage(calendar: PhaseCalendar, last: int) -> Stage:
    days = (calendar.fractions[last + 1 :] - calendar.fractions[last]) * calendar.usual_days
    spread = np.sort(np.random.default_rng(0).normal(0, _PRIOR_SPREAD, _KEPT_RESIDUALS))
    return Stage(np.vstack([days, np.zeros((2 + last, len(days)))]), {}, np.outer(spread - np.median(spread), days))
